//! The kinks and narrow features of tables, as places in the domain.

use super::{Feature, resolution};
use crate::graph::{Graph, Node};
use crate::interval::{Interval, Region};
use crate::{Expr, Tabulated, Unary, Var};

/// What the calls of tables add to a search.
#[derive(Default)]
pub(super) struct TableFeatures {
    /// The features of calls whose arguments are shifted and scaled coordinates.
    pub(super) found: Vec<Feature>,
    /// For other calls, formulas that have a kink or a peak wherever the call does.
    pub(super) stand_ins: Vec<Expr>,
}

/// An argument that is `slope*x[axis] + offset`.
#[derive(Clone, Copy)]
struct Affine {
    axis: usize,
    slope: f64,
    offset: f64,
}

impl TableFeatures {
    /// `axes` is the number of coordinates, time included.
    pub(super) fn new(graph: &Graph, domain: &Region, axes: usize) -> Self {
        let mut features = Self::default();
        let mut seen = Vec::new();
        for expr in &graph.exprs {
            let Node::Lookup(lookup, arguments) = expr.node() else { continue };
            // A table's derivatives have the same features as it has.
            let call = (&lookup.table.name, arguments);
            if !seen.contains(&call) {
                seen.push(call);
                features.add_call(&lookup.table, &arguments[..lookup.arity()], &domain[..axes]);
            }
        }
        features
    }

    fn add_call(&mut self, table: &Tabulated, arguments: &[Expr], domain: &[Interval]) {
        let whole = Vec::from_iter(domain.iter().map(|side| [side.low, side.high]));
        let is_known = |argument: &Expr| argument.vars().iter().all(|var| matches!(var, Var::Coordinate(_)));
        let maps = Vec::from_iter(arguments.iter().map(|argument| Affine::of(argument, domain.len())));
        for ((argument, map), kinks) in arguments.iter().zip(&maps).zip(&table.kinks) {
            match *map {
                Some(map) => {
                    let side = domain[map.axis];
                    let places = kinks.iter().map(|&kink| map.coordinate(kink));
                    let inside = places.filter(|at| (at - side.low).min(side.high - at) > resolution(side));
                    self.found.extend(inside.map(|at| Feature::Break { axis: map.axis, at, within: whole.clone() }));
                }
                None if is_known(argument) => {
                    self.stand_ins.extend(kinks.iter().map(|&kink| (argument - kink).apply(Unary::Abs)));
                }
                None => {}
            }
        }
        let is_direct = arguments.iter().zip(&maps).all(|(argument, map)| map.is_some() || !is_known(argument));
        for spot in &table.spots {
            if is_direct {
                self.found.extend(spot_in_domain(spot, &maps, &whole));
            } else {
                let known = arguments.iter().zip(spot).filter(|(argument, _)| is_known(argument));
                let distances =
                    known.map(|(argument, &[low, high])| (argument - low.midpoint(high)) * (2.0 / (high - low)));
                self.stand_ins.push((-distances.map(|distance| &distance * &distance).sum::<Expr>()).apply(Unary::Exp));
            }
        }
    }
}

/// The part of the domain in which the arguments lie in a box, unless that is none or all of it.
fn spot_in_domain(spot: &[[f64; 2]], maps: &[Option<Affine>], whole: &[[f64; 2]]) -> Option<Feature> {
    let mut bounds = whole.to_vec();
    for (interval, map) in spot.iter().zip(maps) {
        let Some(map) = map else { continue };
        let [a, b] = interval.map(|end| map.coordinate(end));
        let [low, high] = bounds[map.axis];
        bounds[map.axis] = [low.max(a.min(b)), high.min(a.max(b))];
    }
    let has_room = |(own, whole): (&[f64; 2], &[f64; 2])| own[0] < own[1] || own == whole;
    (bounds != whole && bounds.iter().zip(whole).all(has_room)).then_some(Feature::Spot { bounds })
}

impl Affine {
    fn of(argument: &Expr, axes: usize) -> Option<Self> {
        let [var @ Var::Coordinate(axis)] = Vec::from_iter(argument.vars())[..] else { return None };
        let slope = argument.derivative(var).as_constant().filter(|&slope| slope != 0.0 && !argument.may_jump())?;
        (axis < axes).then(|| Self { axis, slope, offset: argument.eval(|_| 0.0) })
    }

    fn coordinate(self, argument: f64) -> f64 {
        (argument - self.offset) / self.slope
    }
}
