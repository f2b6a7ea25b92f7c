//! Halving pieces in which a formula of the fields may do something too narrow for their points to see.

use rayon::prelude::*;
use seamline_expr::{Expr, Onset, Var, Watch, find_watches};
use seamline_geometry::Point;
use seamline_model::{Model, Sampler};
use seamline_sampling::Cloud;

use super::Piece;

/// The most pieces that halving may add.
const MOST_ADDED: usize = 20_000;

/// Two switches that lie within this share of a step of each other are one.
const SAME_PLACE: f64 = 1e-6;

/// What is watched in one subdomain.
struct Watched<'a> {
    watches: Vec<Watch>,
    operands: Sampler<'a>,
}

/// Halves pieces at one instant, until Gauss points see every narrow peak or window of each subdomain's formula.
///
/// Also says whether that was reached.
pub(super) fn cut_at_crossings<'a>(
    mut pending: Vec<Piece<'a>>,
    model: &Model,
    formulas: &[Option<Expr>],
) -> (Vec<Piece<'a>>, bool) {
    let watched = |(subdomain, formula): (usize, &Option<Expr>)| {
        let mut watches = find_watches(formula.as_slice());
        // The pieces are sampled off their faces too, where there is no normal. Samples see a pole from afar.
        let has_normal = |watch: &Watch| watch.operand.vars().iter().any(|var| matches!(var, Var::Normal(_)));
        watches.retain(|watch| !has_normal(watch) && watch.onset != Onset::Pole);
        let operands = Vec::from_iter(watches.iter().map(|watch| watch.operand.clone()));
        (!watches.is_empty()).then(|| Watched { watches, operands: model.sampler(&[subdomain], &operands) })
    };
    let by_subdomain = Vec::from_iter(formulas.iter().enumerate().map(watched));
    let may_hide = |piece: &Piece| {
        by_subdomain[piece.support.subdomain].as_ref().is_some_and(|own| piece.can_halve() && own.may_hide_in(piece))
    };
    let limit = pending.len() + MOST_ADDED;
    let mut done = Vec::new();
    while !pending.is_empty() && done.len() + pending.len() <= limit {
        let (open, clear): (Vec<_>, Vec<_>) = pending.into_par_iter().partition(may_hide);
        done.extend(clear);
        pending = open.iter().flat_map(Piece::halves).collect();
    }
    let is_complete = pending.is_empty();
    done.extend(pending);
    (done, is_complete)
}

impl Watched<'_> {
    /// Follows the operands along each row of an even grid, which reaches one step beyond the piece.
    fn may_hide_in(&self, piece: &Piece) -> bool {
        let bounds = piece.bounds;
        let steps = piece.degree + 2;
        let is_open = |&axis: &usize| piece.can_cut(axis, bounds.center()[axis]);
        let axes = Vec::from_iter((0..bounds.dimension).filter(is_open));
        let count = steps + 3;
        let strides = Vec::from_iter((0..axes.len() as u32).map(|power| count.pow(power)));
        let position = |number: usize| {
            let mut point: Point = bounds.center();
            for (&axis, stride) in axes.iter().zip(&strides) {
                let fraction = ((number / stride % count) as f64 - 1.0) / steps as f64;
                point[axis] = bounds.lower[axis] + fraction * bounds.extent(axis);
            }
            point
        };
        let all = Vec::from_iter((0..count.pow(axes.len() as u32)).map(position));
        let inside = Vec::from_iter((0..all.len()).filter(|&number| piece.support.region.contains(&all[number])));
        let mut points = Cloud::from_points(bounds.dimension, inside.iter().map(|&number| all[number]));
        points.coordinates.extend(piece.time.map(|[time, _]| vec![time; inside.len()]));
        let mut columns = vec![vec![f64::NAN; all.len()]; self.watches.len()];
        for (column, values) in columns.iter_mut().zip(self.operands.at(&points)) {
            inside.iter().zip(values).for_each(|(&number, value)| column[number] = value);
        }
        strides.iter().any(|&stride| {
            let is_inner = |number: &usize| (1..count - 1).contains(&(number / stride % count));
            inside.iter().copied().filter(is_inner).any(|number| {
                self.may_hide_among(
                    columns.iter().map(|column| [number - stride, number, number + stride].map(|at| column[at])),
                )
            })
        })
    }

    /// Given each operand at three points in a row.
    fn may_hide_among(&self, triples: impl Iterator<Item = [f64; 3]>) -> bool {
        let mut crossing: Option<f64> = None;
        for (watch, triple @ [before, own, after]) in self.watches.iter().zip(triples) {
            // At a wall, a switch that the operand only reaches there hides nothing.
            let is_whole = !(before + after).is_nan() || watch.onset == Onset::Front;
            if is_whole && watch.may_turn(own, &triple) {
                return true;
            }
            if let (Onset::Switch, &[level]) = (watch.onset, &watch.levels[..])
                && watch.crossings(own, after) > 0
            {
                let share = (level - own) / (after - own);
                if (*crossing.get_or_insert(share) - share).abs() > SAME_PLACE {
                    return true;
                }
            }
        }
        false
    }
}
