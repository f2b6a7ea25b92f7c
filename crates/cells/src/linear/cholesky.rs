//! The multifrontal Cholesky factorisation of the normal equations. It is quick, but it squares their condition number.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::factor::{Factor, PANEL, panels};
use super::ordering::Front;
use crate::budget::{Budget, Failure};
use crate::dense::{add_scaled, norm};

/// What is added to the diagonal, as a share of it. It is the size of rounding errors, and keeps the pivots positive.
const SHIFT: f64 = 1e-15;

/// The factor is kept if the shift is at most this share of any mode's diagonal. Each step of a solve then gains that factor.
const MOST_HIDDEN: f64 = 0.5;

/// The chance that a random vector has so little of a hidden mode that [`hides_a_mode`] misses it.
const CHANCE: f64 = 1e-3;

/// A symmetric matrix, by blocks.
pub(super) struct Blocks {
    /// The lower triangle of the block of each cell.
    pub(super) diagonal: Vec<Mat<f64>>,
    /// Blocks with the rows of one cell and the columns of another. A pair may occur several times, and they add up.
    pub(super) couplings: Vec<([usize; 2], Mat<f64>)>,
}

/// Gives a factor its columns, unless rounding would hide a mode of the matrix from it. Says whether it has.
pub(super) fn factorise(factor: &mut Factor, blocks: &Blocks, budget: &Budget) -> Result<bool, Failure> {
    let mut couplings_of = vec![Vec::new(); blocks.diagonal.len()];
    for (number, (pair, _)) in blocks.couplings.iter().enumerate() {
        pair.iter().for_each(|&cell| couplings_of[cell].push(number));
    }
    budget.spend(factor.work())?;
    let columns = factor.eliminate_all(|front, updates| {
        let mut dense = DenseFront::new(factor, front);
        dense.add_blocks(blocks, &couplings_of);
        front.children.iter().for_each(|&child| dense.add_update(&factor.fronts[child], &updates[child]));
        dense.eliminate(budget)
    });
    match columns {
        Err(Failure::Diverged) => return Ok(false),
        other => factor.columns = other?,
    }
    hides_a_mode(factor, blocks, budget).map(|hides| !hides)
}

/// What is added to an entry of the diagonal. An unknown that nothing constrains has none, but still needs a pivot.
fn shift(entry: f64) -> f64 {
    SHIFT * entry.max(1.0)
}

/// Whether the matrix `N` has a mode that is weaker than the shift `S`.
///
/// A solve would leave such a mode out and not notice, since its misfits are tiny too. The bending of a thin body can be one.
/// It is an eigenvalue near one of `S^½ (N + S)⁻¹ S^½`, so a random vector does not die away under that matrix.
fn hides_a_mode(factor: &Factor, blocks: &Blocks, budget: &Budget) -> Result<bool, Failure> {
    let diagonal = blocks.diagonal.iter().flat_map(|block| block.diagonal().column_vector().iter());
    let roots = Vec::from_iter(diagonal.map(|&entry| shift(entry).sqrt()));
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut vector = Vec::from_iter(roots.iter().map(|_| rng.random_range(-1.0..1.0)));
    let scale = |vector: &mut [f64]| vector.iter_mut().zip(&roots).for_each(|(entry, root)| *entry *= root);
    let mut length = norm(&vector);
    while length > CHANCE {
        budget.spend(20.0 * factor.entries())?;
        scale(&mut vector);
        factor.solve(&mut vector);
        scale(&mut vector);
        let ratio = norm(&vector) / length;
        if ratio > MOST_HIDDEN || ratio.is_nan() {
            return Ok(true);
        }
        length *= ratio;
    }
    Ok(false)
}

/// The lower triangle of one front, as the columns of its pivots and the rest.
struct DenseFront<'a> {
    front: &'a Front,
    /// Where each of its cells starts in it.
    starts: Vec<usize>,
    columns: Mat<f64>,
    update: Mat<f64>,
}

impl<'a> DenseFront<'a> {
    fn new(factor: &Factor, front: &'a Front) -> Self {
        let starts = factor.starts_in(front);
        let [rows, pivots] = [starts[front.cells.len()], starts[front.pivots]];
        Self { front, starts, columns: Mat::zeros(rows, pivots), update: Mat::zeros(rows - pivots, rows - pivots) }
    }

    /// A column from a row down. Neither lies before the diagonal.
    fn column(&mut self, row: usize, column: usize) -> &mut [f64] {
        let pivots = self.columns.ncols();
        match column.checked_sub(pivots) {
            None => &mut self.columns.col_as_slice_mut(column)[row..],
            Some(column) => &mut self.update.col_as_slice_mut(column)[row - pivots..],
        }
    }

    fn add_blocks(&mut self, blocks: &Blocks, couplings_of: &[Vec<usize>]) {
        let cells = &self.front.cells;
        for (position, &cell) in cells[..self.front.pivots].iter().enumerate() {
            let block = &blocks.diagonal[cell];
            let start = self.starts[position];
            for column in 0..block.ncols() {
                let target = self.column(start + column, start + column);
                add_scaled(target, 1.0, &block.col_as_slice(column)[column..]);
                target[0] += shift(block[(column, column)]);
            }
            for &(pair, ref block) in couplings_of[cell].iter().map(|&number| &blocks.couplings[number]) {
                let (other, block) =
                    if pair[1] == cell { (pair[0], block.as_ref()) } else { (pair[1], block.transpose()) };
                if let Some(later) = cells[position..].iter().position(|&known| known == other) {
                    let mut target =
                        self.columns.submatrix_mut(self.starts[position + later], start, block.nrows(), block.ncols());
                    target += block;
                }
            }
        }
    }

    fn add_update(&mut self, child: &Front, update: &Mat<f64>) {
        // The child's cells come in the same order here, so its rows are a few runs of ours.
        let mut runs: Vec<[usize; 3]> = Vec::new();
        let mut position = 0;
        let mut source = 0;
        for cell in &child.cells[child.pivots..] {
            position += self.front.cells[position..]
                .iter()
                .position(|own| own == cell)
                .expect("a parent has its child's cells");
            let [target, end] = [self.starts[position], self.starts[position + 1]];
            match runs.last_mut() {
                Some([_, start, length]) if *start + *length == target => *length += end - target,
                _ => runs.push([source, target, end - target]),
            }
            source += end - target;
        }
        for (index, &[source, target, length]) in runs.iter().enumerate() {
            for offset in 0..length {
                let values = update.col_as_slice(source + offset);
                let top = target + offset;
                let column = self.column(top, top);
                add_scaled(column, 1.0, &values[source + offset..source + length]);
                for &[source, target, length] in &runs[index + 1..] {
                    add_scaled(&mut column[target - top..], 1.0, &values[source..source + length]);
                }
            }
        }
    }

    /// The columns of the factor, and the update for the parent.
    fn eliminate(mut self, budget: &Budget) -> Result<(Mat<f64>, Mat<f64>), Failure> {
        let pivots = self.columns.ncols();
        for start in (0..pivots).step_by(PANEL) {
            budget.check()?;
            let width = PANEL.min(pivots - start);
            let (mut corner, _, mut below, trailing) =
                self.columns.get_mut(start.., start..).split_at_mut(width, width);
            let mut buffer = MemBuffer::new(cholesky_in_place_scratch::<f64>(width, Par::Seq, Default::default()));
            cholesky_in_place(
                corner.as_mut(),
                Default::default(),
                Par::Seq,
                MemStack::new(&mut buffer),
                Default::default(),
            )
            .map_err(|_| Failure::Diverged)?;
            let solve = |panel: MatMut<f64>| solve_lower_triangular_in_place(corner.as_ref(), panel, Par::Seq);
            panels(below.as_mut().transpose_mut()).into_par_iter().for_each(solve);
            subtract_gram(trailing, below.as_ref());
        }
        subtract_gram(self.update.as_mut(), self.columns.get(pivots.., ..));
        Ok((self.columns, self.update))
    }
}

/// Subtracts `factor * factorᵀ` from the lower triangle of `target`, which may lack its last columns.
fn subtract_gram(target: MatMut<f64>, factor: MatRef<f64>) {
    use BlockStructure::{Rectangular, TriangularLower};
    panels(target).into_par_iter().enumerate().for_each(|(number, panel)| {
        let width = panel.ncols();
        let (square, below) = panel.get_mut(number * PANEL.., ..).split_at_row_mut(width);
        let (own, later) = factor.get(number * PANEL.., ..).split_at_row(width);
        triangular::matmul(
            square,
            TriangularLower,
            Accum::Add,
            own,
            Rectangular,
            own.transpose(),
            Rectangular,
            -1.0,
            Par::Seq,
        );
        matmul(below, Accum::Add, later, own.transpose(), -1.0, Par::Seq);
    });
}
