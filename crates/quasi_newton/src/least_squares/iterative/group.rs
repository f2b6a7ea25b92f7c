//! All that one group works out by itself.
//!
//! With its diagonal block L Lᵀ, and C its columns in the blocks that it shares, its *modes* are the right singular
//! vectors of C L⁻ᵀ. The square of a singular value is the share of a mode's square that lies in the shared residuals.

use std::collections::BTreeMap;

use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{ColMut, Mat, Par};
use seamline_communicator::Partition;

use super::dense::{self, add_image, add_product, product};
use crate::least_squares::Structure;
use crate::least_squares::jacobian::Jacobian;
use crate::least_squares::tiled::factorise_dense;

/// A direction with less of its square in the shared residuals is taken to have none there. The step changes by about
/// the root of this.
const LEAST_SHARE: f64 = 1e-4;

/// A mode with less of its square in the group's own residuals and the damping is weak.
const WEAK: f64 = 0.1;

pub(super) struct Group {
    place: usize,
    /// The blocks that involve it, and their rows together.
    blocks: Vec<usize>,
    rows: usize,
    /// By the place of each neighbour, the blocks that involve both.
    neighbours: BTreeMap<usize, Vec<usize>>,
    /// The lower triangle of its diagonal block of JᵀJ.
    gram: Mat<f64>,
    /// Its rows of the common group's columns of JᵀJ.
    border: Mat<f64>,
}

/// A group at one damping.
pub(super) struct Reduction {
    factor: Mat<f64>,
    /// Orthonormal columns, from the weakest.
    modes: Mat<f64>,
    /// How many of them belong to the coarse level.
    pub(super) weak: usize,
    /// By neighbour, what each mode does to the residuals that they share.
    pub(super) traces: BTreeMap<usize, Mat<f64>>,
    /// The common group's columns, along the modes and apart from them.
    pub(super) border: Mat<f64>,
    pub(super) inner_border: Mat<f64>,
    /// Those that it took.
    pub(super) operations: u64,
}

impl Group {
    /// A rank's own groups.
    pub(super) fn all(structure: &Structure, partition: &Partition) -> Vec<Self> {
        let common = partition.common().map_or(0, |common| structure.groups[common]);
        let mut groups = Vec::from_iter(structure.groups[..partition.own()].iter().zip(0..).map(|(&size, place)| {
            let (gram, border) = (Mat::zeros(size, size), Mat::zeros(size, common));
            Self { place, blocks: Vec::new(), rows: 0, neighbours: BTreeMap::new(), gram, border }
        }));
        for (index, block) in structure.blocks.iter().enumerate() {
            for &place in &block.groups {
                let Some(group) = groups.get_mut(place) else { continue };
                group.blocks.push(index);
                group.rows += block.rows;
                for &other in block.groups.iter().filter(|&&other| other != place && Some(other) != partition.common())
                {
                    group.neighbours.entry(other).or_default().push(index);
                }
            }
        }
        groups
    }

    pub(super) fn product_operations(&self) -> u64 {
        2 * (self.rows * self.gram.ncols()) as u64
    }

    pub(super) fn trace(&self) -> f64 {
        self.gram.diagonal().column_vector().sum()
    }

    /// Returns the operations that it took.
    pub(super) fn assemble(&mut self, jacobian: &Jacobian, common: Option<usize>) -> u64 {
        self.gram.as_mut().fill(0.0);
        self.border.as_mut().fill(0.0);
        for (block, own) in self.blocks.iter().filter_map(|&block| Some((block, jacobian.piece(block, self.place)?))) {
            dense::add_gram(self.gram.as_mut(), own);
            if let Some(common) = common.and_then(|common| jacobian.piece(block, common)) {
                add_product(self.border.as_mut(), 1.0, own.transpose(), common);
            }
        }
        (self.rows * self.gram.ncols().pow(2)) as u64
    }

    /// `None` if the damped block is not numerically positive definite.
    pub(super) fn reduce(&self, jacobian: &Jacobian, lambda: f64) -> Option<Reduction> {
        let (size, mut factor) = (self.gram.ncols(), self.gram.clone());
        factor.diagonal_mut().column_vector_mut().iter_mut().for_each(|entry| *entry += lambda);
        factorise_dense(factor.as_mut())?;

        // Each shared block once, with where its rows begin.
        let piece = |block: usize| jacobian.piece(block, self.place).expect("the block involves the group");
        let (mut firsts, mut rows) = (BTreeMap::from_iter(self.neighbours.values().flatten().map(|&b| (b, 0))), 0);
        for (&block, first) in &mut firsts {
            (*first, rows) = (rows, rows + piece(block).nrows());
        }
        let mut shared = Mat::zeros(rows, size);
        for (&block, &first) in &firsts {
            shared.as_mut().subrows_mut(first, piece(block).nrows()).copy_from(piece(block));
        }
        solve_lower_triangular_in_place(factor.as_ref(), shared.as_mut().transpose_mut(), Par::Seq);
        let (shares, modes) = dense::principal_axes(shared.as_ref(), LEAST_SHARE)?;
        let all_traces = product(shared.as_ref(), modes.as_ref());
        let trace = |(&neighbour, blocks): (&usize, &Vec<usize>)| {
            let rows = Vec::from_iter(blocks.iter().flat_map(|b| firsts[b]..firsts[b] + piece(*b).nrows()));
            (neighbour, Mat::from_fn(rows.len(), shares.len(), |row, mode| all_traces[(rows[row], mode)]))
        };

        let mut inner_border = self.border.clone();
        solve_lower_triangular_in_place(factor.as_ref(), inner_border.as_mut(), Par::Seq);
        let border = product(modes.transpose(), inner_border.as_ref());
        add_product(inner_border.as_mut(), -1.0, modes.as_ref(), border.as_ref());
        let count = shares.len();
        let operations = size.pow(3) / 3 + 2 * rows * size * (size + count) + (4 * size + 10 * count) * count.pow(2);
        Some(Reduction {
            weak: shares.partition_point(|share| 1.0 - share < WEAK),
            traces: self.neighbours.iter().map(trace).collect(),
            factor,
            modes,
            border,
            inner_border,
            operations: operations as u64,
        })
    }
}

impl Reduction {
    pub(super) fn modes(&self) -> usize {
        self.modes.ncols()
    }

    /// L⁻¹`b`, along the modes and apart from them.
    pub(super) fn split(&self, b: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (mut along, mut inner) = (vec![0.0; self.modes()], b.to_vec());
        solve_lower_triangular_in_place(
            self.factor.as_ref(),
            ColMut::from_slice_mut(&mut inner).as_mat_mut(),
            Par::Seq,
        );
        add_image(&mut along, 1.0, self.modes.transpose(), &inner);
        add_image(&mut inner, -1.0, self.modes.as_ref(), &along);
        (along, inner)
    }

    /// The group's part of the solution, given that of its modes and the common group, and the rest of its right side.
    pub(super) fn join(&self, along: &[f64], common: &[f64], mut inner: Vec<f64>) -> Vec<f64> {
        add_image(&mut inner, -1.0, self.inner_border.as_ref(), common);
        add_image(&mut inner, 1.0, self.modes.as_ref(), along);
        let column = ColMut::from_slice_mut(&mut inner).as_mat_mut();
        solve_upper_triangular_in_place(self.factor.transpose(), column, Par::Seq);
        inner
    }

    /// Those of one `split` and one `join`.
    pub(super) fn solve_operations(&self) -> u64 {
        (self.factor.nrows() * (2 * self.factor.nrows() + 6 * self.modes())) as u64
    }
}
