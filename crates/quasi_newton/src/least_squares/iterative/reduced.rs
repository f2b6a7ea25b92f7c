//! The system in the modes of all groups, and conjugate gradients on what the coarse level leaves of it.
//!
//! Its diagonal blocks are the identity. The block of two neighbours is the product of their traces.

use faer::{Mat, MatRef};
use rayon::prelude::*;
use seamline_communicator::Partition;

use super::coarse::{Assembly, Coarse};
use super::dense::{add_image, add_product, dot, product};
use super::group::Reduction;

/// The iteration ends when the squared residual is this share of the solution's square, in the norm of the matrix.
const TOLERANCE: f64 = 1e-5;

/// An unfinished solve still points downhill, and the gain ratio judges it.
const MOST_ITERATIONS: u64 = 2000;

pub(super) struct Reduced {
    /// This rank's own.
    groups: Vec<Reduction>,
    couplings: Vec<Couplings>,
    coarse: Coarse,
}

pub(super) struct Solution {
    /// By own group.
    pub(super) groups: Vec<Vec<f64>>,
    pub(super) common: Vec<f64>,
    pub(super) iterations: u64,
}

/// Entries for each group that a rank holds, by place: one a mode, or one a parameter of the common group.
type Vector = Vec<Vec<f64>>;

/// The place of each neighbour of a group, and the block of the two.
type Couplings = Vec<(usize, Mat<f64>)>;

impl Reduced {
    /// `corner` is this rank's part of the common group's diagonal block. `None` if the coarse level is not numerically
    /// positive definite.
    pub(super) fn new(
        partition: &Partition,
        mut groups: Vec<Reduction>,
        mut corner: Mat<f64>,
        lambda: f64,
        operations: &mut u64,
    ) -> Option<Self> {
        let (items, is_leader) = (partition.items(), partition.ranks().is_leader());
        let couplings = couple(partition, &mut groups);
        let own_work: u64 = groups.iter().map(|group| group.operations).sum();
        *operations += own_work;

        let mut weak = vec![0.0; partition.total() - usize::from(partition.common().is_some())];
        groups.iter().zip(items).for_each(|(group, &item)| weak[item] = group.weak as f64);
        partition.ranks().sum(&mut weak);
        let weak = Vec::from_iter(weak.into_iter().map(|count| count as usize));
        let budget = partition.ranks().total(own_work as f64);
        let mut assembly = Assembly::new(partition, &weak, partition.common().map(|_| corner.ncols()), budget);

        for ((group, couplings), &item) in groups.iter_mut().zip(&couplings).zip(items) {
            group.weak = assembly.size(item);
            for (other, block) in couplings.iter().filter(|(other, _)| item < items[*other]) {
                assembly.set([item, items[*other]], block.transpose());
            }
        }
        if let Some(common) = partition.common().map(|place| items[place]) {
            for (group, &item) in groups.iter().zip(items) {
                assembly.set([item, common], group.border.transpose());
                add_product(corner.as_mut(), -1.0, group.inner_border.transpose(), group.inner_border.as_ref());
            }
            (0..corner.ncols()).filter(|_| is_leader).for_each(|index| corner[(index, index)] += lambda);
            assembly.set([common; 2], corner.as_ref());
        }
        let mut repeated = 0;
        let coarse = assembly.factorise(partition, &mut repeated);
        // What every rank repeats is counted once.
        *operations += u64::from(is_leader) * repeated;
        let has_failed = partition.ranks().any(coarse.is_none());
        Some(Self { groups, couplings, coarse: coarse.filter(|_| !has_failed)? })
    }

    pub(super) fn coarse_unknowns(&self) -> usize {
        self.coarse.unknowns()
    }

    /// Solves for the right side of each `own` group and, on the leader, that of the `common` one.
    pub(super) fn solve(
        &self,
        partition: &Partition,
        own: &[&[f64]],
        common: &[f64],
        operations: &mut u64,
    ) -> Solution {
        let (mut b, inner): (Vector, Vector) = self.groups.par_iter().zip(own).map(|(group, b)| group.split(b)).unzip();
        if partition.common().is_some() {
            let mut part = if partition.ranks().is_leader() { common.to_vec() } else { vec![0.0; common.len()] };
            for (group, inner) in self.groups.iter().zip(&inner) {
                add_image(&mut part, -1.0, group.inner_border.transpose(), inner);
            }
            b.push(part);
        }
        let known: f64 = inner.iter().map(|inner| dot(inner, inner)).sum();
        let (x, iterations) = self.iterate(partition, &b, known, operations);
        let common = partition.common().map_or_else(Vec::new, |place| x[place].clone());
        let parts = self.groups.par_iter().zip(&x).zip(inner);
        let groups = parts.map(|((group, along), inner)| group.join(along, &common, inner)).collect();
        *operations += self.groups.iter().map(Reduction::solve_operations).sum::<u64>();
        Solution { groups, common, iterations }
    }

    /// Conjugate gradients on the Schur complement of the coarse level. `known` is this rank's part of the square of the
    /// solution apart from the modes.
    fn iterate(&self, partition: &Partition, b: &Vector, known: f64, operations: &mut u64) -> (Vector, u64) {
        let (ranks, own) = (partition.ranks(), self.groups.len());
        let inner_product = |a: &[Vec<f64>], b: &[Vec<f64>]| a.iter().zip(b).map(|(a, b)| dot(a, b)).sum::<f64>();
        let zeros = Vec::from_iter(self.groups.iter().map(|group| vec![0.0; group.modes()]));
        let (mut x, image) = self.complete(partition, &zeros, Some(b), operations);
        let mut residual = b[..own].to_vec();
        self.groups.iter().zip(&mut residual).for_each(|(group, residual)| residual[..group.weak].fill(0.0));
        add_scaled(&mut residual, -1.0, &image);
        let [mut square, mut energy] =
            ranks.totals([inner_product(&residual, &residual), known + inner_product(b, &x)]);
        let (mut fine, mut iterations) = (residual.clone(), 0);
        while square > TOLERANCE * energy && iterations < MOST_ITERATIONS {
            let (direction, image) = self.complete(partition, &fine, None, operations);
            let length = square / ranks.total(inner_product(&fine, &image));
            if !(length > 0.0 && length.is_finite()) {
                break;
            }
            add_scaled(&mut x[..b.len()], length, &direction);
            add_scaled(&mut residual, -length, &image);
            let next = ranks.total(inner_product(&residual, &residual));
            fine.iter_mut().flatten().zip(residual.iter().flatten()).for_each(|(p, r)| *p = r + next / square * *p);
            (energy, square, iterations) = (energy + length * square, next, iterations + 1);
        }
        (x, iterations)
    }

    /// Takes entries for the own groups that are zero in the weak modes. Gives the vector that also has those of the
    /// ghosts, and the coarse entries that satisfy the coarse rows for the right side `b`, or zero. Gives too its image
    /// in the other rows.
    fn complete(
        &self,
        partition: &Partition,
        fine: &Vector,
        b: Option<&Vector>,
        operations: &mut u64,
    ) -> (Vector, Vector) {
        let (ranges, common) =
            (Vec::from_iter(partition.items().iter().map(|&i| &self.coarse.ranges[i])), partition.common());
        let mut x = fine.clone();
        x.resize(ranges.len(), Vec::new());
        for ([_, ghost], values) in partition.exchange(|[own, _]| fine[own][ranges[own].len()..].to_vec()) {
            x[ghost] = [vec![0.0; ranges[ghost].len()], values].concat();
        }

        let pull = |(place, couplings): (usize, &Couplings)| {
            let mut pull = vec![0.0; ranges[place].len()];
            for (other, block) in couplings {
                let (rows, weak) = (pull.len(), ranges[*other].len());
                add_image(&mut pull, -1.0, block.get(..rows, weak..), &x[*other][weak..]);
            }
            pull
        };
        let mut pulls: Vector = self.couplings.par_iter().enumerate().map(pull).collect();
        pulls.extend(common.map(|place| {
            let mut pull = vec![0.0; ranges[place].len()];
            self.groups.iter().zip(fine).for_each(|(group, x)| add_image(&mut pull, -1.0, group.border.transpose(), x));
            pull
        }));
        b.into_iter().for_each(|b| add_scaled(&mut pulls, 1.0, b));
        let mut coarse = vec![0.0; self.coarse.unknowns()];
        pulls.iter().zip(&ranges).for_each(|(pull, &range)| coarse[range.clone()].copy_from_slice(pull));
        *operations += u64::from(partition.ranks().is_leader()) * self.coarse.solve(partition, &mut coarse);
        for (x, &range) in x.iter_mut().zip(&ranges) {
            x.resize(x.len().max(range.len()), 0.0);
            x[..range.len()].copy_from_slice(&coarse[range.clone()]);
        }

        let image = |((group, couplings), fine): ((&Reduction, &Couplings), &Vec<f64>)| {
            let mut image = fine.clone();
            let blocks = couplings.iter().map(|(other, block)| (*other, block));
            for (other, block) in blocks.chain(common.map(|place| (place, &group.border))) {
                add_image(&mut image[group.weak..], 1.0, block.get(group.weak.., ..), &x[other]);
            }
            image
        };
        let image = self.groups.par_iter().zip(&self.couplings).zip(fine).map(image).collect();
        *operations += self.couplings.iter().flatten().map(|(_, b)| 2 * (b.nrows() * b.ncols()) as u64).sum::<u64>();
        (x, image)
    }
}

/// The blocks between each own group and its neighbours. It uses up the groups' traces.
fn couple(partition: &Partition, groups: &mut [Reduction]) -> Vec<Couplings> {
    let mut traces = Vec::from_iter(groups.iter_mut().map(|group| std::mem::take(&mut group.traces)));
    traces.resize(partition.items().len(), Default::default());
    // The columns come first, since a trace may have no rows.
    let flatten = |trace: &Mat<f64>| {
        let entries = trace.col_iter().flat_map(|column| column.iter().copied());
        Vec::from_iter(std::iter::once(trace.ncols() as f64).chain(entries))
    };
    for ([own, ghost], message) in partition.exchange(|[own, ghost]| traces[own].get(&ghost).map_or(vec![0.0], flatten))
    {
        let Some(rows) = traces[own].get(&ghost).map(Mat::nrows) else { continue };
        traces[ghost].insert(own, MatRef::from_column_major_slice(&message[1..], rows, message[0] as usize).to_owned());
    }
    let blocks = |(place, group): (usize, &mut Reduction)| {
        let block = |(&other, own): (&usize, &Mat<f64>)| {
            group.operations += 2 * (own.nrows() * own.ncols() * traces[other][&place].ncols()) as u64;
            (other, product(own.transpose(), traces[other][&place].as_ref()))
        };
        traces[place].iter().map(block).collect()
    };
    groups.par_iter_mut().enumerate().map(blocks).collect()
}

/// `y += factor * x`, as far as both go.
fn add_scaled(y: &mut [Vec<f64>], factor: f64, x: &[Vec<f64>]) {
    y.iter_mut().zip(x).for_each(|(y, x)| y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x));
}
