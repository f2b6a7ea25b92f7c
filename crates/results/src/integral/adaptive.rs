//! Adaptive Gauss quadrature over pieces: two rules in each, and halving where they differ most.

use rayon::prelude::*;
use seamline_geometry::Bounds;

use crate::pieces::{Columns, Nodes, Piece};

/// The finer rule has this many more points along each axis. The number is odd, so only one rule has a middle point.
const FINER_BY: usize = 3;
/// At a singularity the finer rule is not much better, so its error may be some times the difference between the two.
const SAFETY: f64 = 4.0;
/// How near to the corners of a box a jump is looked for, as a share of its width.
const CORNER: f64 = 1e-6;
/// The share of a box's width that lies beyond the outermost Gauss point is below this.
const RIM: f64 = 0.02;

/// Integrals over one piece, or over many.
#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    /// The integral of each column.
    pub(crate) values: Vec<f64>,
    /// The integral of each column's magnitude.
    pub(crate) sizes: Vec<f64>,
    /// The length, area or volume of the part in which the face's test holds, or of all if there is no test.
    pub(crate) measure: f64,
    /// That measure without the factor `2*pi*r` of a body of revolution.
    pub(crate) section: f64,
    /// The measure without that factor, whether the test holds or not.
    pub(crate) whole: f64,
    /// An estimate of the error in the first column.
    pub(crate) error: f64,
    /// The number of points in the rule.
    points: usize,
}

/// Columns to integrate. The first decides where to refine.
#[derive(Clone, Copy)]
pub(crate) struct Integrand<'a> {
    pub(crate) columns: Columns<'a>,
    pub(crate) count: usize,
    /// Whether the first column may jump at a place that is not known beforehand.
    pub(crate) may_jump: bool,
}

impl Totals {
    pub(crate) fn sum<'a>(count: usize, shares: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut total = Self { values: vec![0.0; count], sizes: vec![0.0; count], ..Self::default() };
        for share in shares {
            total.values.iter_mut().zip(&share.values).for_each(|(sum, value)| *sum += value);
            total.sizes.iter_mut().zip(&share.sizes).for_each(|(sum, size)| *sum += size);
            total.measure += share.measure;
            total.section += share.section;
            total.whole += share.whole;
            total.error += share.error;
            total.points += share.points;
        }
        total
    }
}

impl Integrand<'_> {
    /// Integrates each piece with one rule that suits its degree. No error is estimated.
    pub(crate) fn once(&self, pieces: &[Piece]) -> Totals {
        let share = |piece: &Piece| self.apply(piece, &piece.nodes(piece.degree + 2)).0;
        Totals::sum(self.count, &pieces.par_iter().map(share).collect::<Vec<_>>())
    }

    /// Refines until the error is within what `allowed` says of the totals, or `budget` more points are spent.
    pub(crate) fn refine<'p>(
        &self,
        pieces: &[Piece<'p>],
        budget: usize,
        allowed: impl Fn(&Totals) -> f64,
    ) -> Vec<(Piece<'p>, Totals)> {
        let integrate_all = |pieces: &[Piece<'p>]| -> Vec<_> {
            pieces
                .par_iter()
                .map(|piece| (*piece, self.with_error(piece)))
                .filter(|share| share.1.whole > 0.0)
                .collect()
        };
        let mut shares = integrate_all(pieces);
        let mut spent = 0;
        while spent < budget {
            let total = Totals::sum(self.count, shares.iter().map(|share| &share.1));
            let divisible = || shares.iter().filter(|(piece, _)| piece.can_halve()).map(|share| share.1.error);
            if !total.error.is_finite() || divisible().sum::<f64>() <= allowed(&total).max(total.error / 10.0) {
                break;
            }
            let threshold = divisible().fold(0.0, f64::max) / 8.0;
            let mut halves = Vec::new();
            shares.retain(|(piece, share)| {
                let is_halved = share.error >= threshold && piece.can_halve() && spent < budget;
                if is_halved {
                    let parts = piece.halves();
                    spent += parts.len() * share.points.max(64);
                    halves.extend(parts);
                }
                !is_halved
            });
            shares.extend(integrate_all(&halves));
        }
        shares
    }

    /// The totals of a piece by the finer rule, with an error from its difference to the coarser one.
    fn with_error(&self, piece: &Piece) -> Totals {
        let count = piece.degree + 2;
        let (coarse, _) = self.apply(piece, &piece.nodes(count));
        let (mut fine, first_column) = self.apply(piece, &piece.nodes(count + FINER_BY));
        fine.error = SAFETY * (fine.values[0] - coarse.values[0]).abs();
        if self.may_jump {
            fine.error += RIM * fine.measure * self.step_at_corners(piece, &first_column);
            if !piece.can_halve() {
                // The jump may lie anywhere in the smallest box, even where the two rules agree.
                let steps = first_column.iter().map(|value| (value - first_column[0]).abs());
                fine.error += fine.measure * steps.fold(0.0, f64::max);
            }
        }
        fine
    }

    /// The totals, and the values of the first column.
    fn apply(&self, piece: &Piece, nodes: &Nodes) -> (Totals, Vec<f64>) {
        let mut columns = match nodes.weights.is_empty() {
            true => vec![Vec::new(); self.count],
            false => (self.columns)(piece.support.subdomain, &nodes.points),
        };
        let integrals = |of: fn(f64) -> f64| {
            let integral =
                |column: &Vec<f64>| column.iter().zip(&nodes.weights).map(|(&x, weight)| of(x) * weight).sum();
            columns.iter().map(integral).collect()
        };
        let totals = Totals {
            values: integrals(|value| value),
            sizes: integrals(f64::abs),
            measure: nodes.weights.iter().sum(),
            section: nodes.section,
            whole: nodes.whole,
            error: 0.0,
            points: nodes.weights.len(),
        };
        (totals, columns.swap_remove(0))
    }

    /// How far the values at a box's corners lie from all those inside. Both rules miss a jump that is so near a side.
    fn step_at_corners(&self, piece: &Piece, inside: &[f64]) -> f64 {
        let bounds = piece.bounds;
        let corner = |bits: usize| -> Bounds {
            (0..bounds.dimension).fold(bounds, |corner, axis| {
                let fractions =
                    if bits >> axis & 1 == 0 { [CORNER, 2.0 * CORNER] } else { [1.0 - 2.0 * CORNER, 1.0 - CORNER] };
                corner.with_interval(axis, fractions.map(|fraction| bounds.interpolate(axis, fraction)))
            })
        };
        let at_corner = |bits| {
            let small = piece.narrowed(corner(bits));
            self.apply(&small, &small.nodes(1)).1
        };
        let lowest = inside.iter().copied().fold(f64::INFINITY, f64::min);
        let highest = inside.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let excess = |value: f64| (value - highest).max(lowest - value) - (highest - lowest);
        let steps = (0..1 << bounds.dimension).flat_map(at_corner).map(excess);
        steps.filter(|step| step.is_finite()).fold(0.0, f64::max)
    }
}
