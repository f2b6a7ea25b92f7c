//! Cutting pieces at the jumps, kinks and narrow peaks that a formula has of its own.

use seamline_expr::{Expr, Feature, find_features};
use seamline_geometry::Bounds;
use seamline_model::Model;

use super::Piece;
use super::crossings::cut_at_crossings;

/// The most pieces that cutting may add.
const MOST_ADDED: usize = 100_000;

/// A [`Feature`] in space.
enum Mark {
    /// A plane at which to cut whatever meets a box.
    Plane { axis: usize, at: f64, within: Bounds },
    /// A box near which no piece may be wider than it.
    Spot(Bounds),
}

/// Cuts pieces at one instant, so that Gauss points see all of each subdomain's formula of a model, and of each face's test.
///
/// Also says whether all features were found and resolved.
pub(crate) fn cut_at_features<'a>(
    mut pieces: Vec<Piece<'a>>,
    model: &Model,
    formulas: &[Option<Expr>],
) -> (Vec<Piece<'a>>, bool) {
    let limit = pieces.len() + MOST_ADDED;
    let mut is_complete = true;
    let mut done = Vec::new();
    // All supports lie in one list, so their addresses are in that list's order.
    pieces.sort_by_key(|piece| std::ptr::from_ref(piece.support));
    for group in pieces.chunk_by(|a, b| std::ptr::eq(a.support, b.support)) {
        let (marks, is_all) = marks(&group[0], formulas[group[0].support.subdomain].as_ref());
        is_complete &= is_all;
        let mut open = Vec::from_iter(group.iter().map(|piece| (*piece, Vec::from_iter(&marks))));
        while let Some((piece, mut marks)) = open.pop() {
            marks.retain(|mark| mark.cut_of(&piece).is_some());
            // The middle mark leaves about half of the others to each part.
            match marks.get(marks.len() / 2).and_then(|mark| mark.cut_of(&piece)) {
                Some((axis, at)) if done.len() < limit => {
                    open.extend(piece.cut(axis, at).map(|part| (part, marks.clone())))
                }
                cut => {
                    is_complete &= cut.is_none();
                    done.push(piece);
                }
            }
        }
    }
    let (done, is_resolved) = cut_at_crossings(done, model, formulas);
    (done, is_complete && is_resolved)
}

/// The marks on all of a piece's support, and whether there are no others.
fn marks(piece: &Piece, formula: Option<&Expr>) -> (Vec<Mark>, bool) {
    let bounds = piece.support.bounds();
    let dimension = bounds.dimension;
    let face = piece.support.face.as_ref();
    let formulas = Vec::from_iter(formula.into_iter().chain(face.and_then(|face| face.test.as_ref())).cloned());
    let domain = Vec::from_iter((0..dimension).map(|axis| bounds.interval(axis)).chain(piece.time));
    let features = find_features(&formulas, &domain);
    let in_space = |intervals: &[[f64; 2]]| Bounds::from_intervals(&intervals[..dimension]);
    let mark = |feature: &Feature| match feature {
        Feature::Break { axis, at, within } => {
            (*axis < dimension).then(|| Mark::Plane { axis: *axis, at: *at, within: in_space(within) })
        }
        Feature::Spot { bounds } => Some(Mark::Spot(in_space(bounds))),
    };
    let mut marks = Vec::from_iter(features.found.iter().filter_map(mark));
    let time = piece.time.map_or(0.0, |[time, _]| time);
    for point in face.map_or(Vec::new(), |face| face.test_changes(time)) {
        let within = Bounds { lower: point, upper: point, dimension }.grown(piece.support.tolerance);
        marks.extend((0..dimension).map(|axis| Mark::Plane { axis, at: point[axis], within }));
    }
    (marks, features.is_complete)
}

impl Mark {
    /// The axis and the coordinate at which it asks for a piece to be cut.
    fn cut_of(&self, piece: &Piece) -> Option<(usize, f64)> {
        match *self {
            Self::Plane { axis, at, within } => {
                (within.meets(&piece.bounds) && piece.can_cut(axis, at)).then_some((axis, at))
            }
            Self::Spot(spot) => {
                // The tails of a peak reach beyond its box.
                let widths = spot.upper - spot.lower;
                let reach = Bounds { lower: spot.lower - widths, upper: spot.upper + widths, ..spot };
                let middle = piece.bounds.center();
                let is_too_wide = |&axis: &usize| {
                    widths[axis] > 0.0 && piece.bounds.extent(axis) > widths[axis] && piece.can_cut(axis, middle[axis])
                };
                let axis = (0..spot.dimension).find(is_too_wide).filter(|_| reach.meets(&piece.bounds))?;
                Some((axis, middle[axis]))
            }
        }
    }
}
