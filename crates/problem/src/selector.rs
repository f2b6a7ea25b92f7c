//! The `where` of a boundary rule.

use std::slice;

use seamline_expr::{Expr, Program, Var};
use seamline_geometry::Surface;
use seamline_sampling::Cloud;

/// A part of the boundary.
#[derive(Clone, Debug)]
pub enum Selector {
    /// All of it.
    All,
    /// What lies on the shape with this name.
    Named(String),
    /// Where this formula of the coordinates and the normal is not zero.
    Test(Expr),
}

impl Selector {
    /// The selector as it applies from the other side of a surface.
    pub(crate) fn with_reversed_normal(&self) -> Self {
        let Self::Test(test) = self else { return self.clone() };
        Self::Test(test.with_reversed_normal())
    }

    /// Whether each point of a cloud on that surface is selected.
    ///
    /// The cloud needs no normals if the surface is an axis-aligned face.
    pub fn select(&self, surface: &Surface, points: &Cloud) -> Vec<bool> {
        first_matches([self], &[(surface, points)])[0].iter().map(Option::is_some).collect()
    }

    /// The selector as a test on the boundary of a [`Convex`](seamline_geometry::Convex), whose name is that of all of it.
    pub fn test_on_convex(&self) -> Expr {
        if let Self::Test(test) = self { test.clone() } else { 1.0.into() }
    }

    /// Whether each of some points on that boundary is selected. They need their normals.
    pub fn select_on_convex(&self, points: &Cloud) -> Vec<bool> {
        evaluate(&[self.test_on_convex()], points)[0].iter().map(|&value| value != 0.0).collect()
    }
}

/// For each point on each of some surfaces, the index of the first selector that takes it.
///
/// Each test is compiled once and evaluated on all the surfaces together, and soon only on the points that are left. So
/// the cost stays modest with a thousand rules on a polygon of ten thousand sides.
pub(crate) fn first_matches<'a>(
    selectors: impl IntoIterator<Item = &'a Selector>,
    clouds: &[(&Surface, &Cloud)],
) -> Vec<Vec<Option<usize>>> {
    let mut matches = Vec::from_iter(clouds.iter().map(|(_, points)| vec![None; points.len()]));
    // The points still to test, and for each the index of its surface and its index there.
    let mut open = Cloud::default();
    let mut origins = Vec::new();
    for (index, (surface, points)) in clouds.iter().enumerate().filter(|(_, (_, points))| !points.is_empty()) {
        open.append(with_normals(surface, points));
        origins.extend((0..points.len()).map(|point| (index, point)));
    }
    let mut unmatched = origins.len();
    for (index, selector) in selectors.into_iter().enumerate() {
        if unmatched == 0 {
            break;
        }
        if unmatched < origins.len() / 2 {
            let left =
                Vec::from_iter((0..origins.len()).filter(|&row| matches[origins[row].0][origins[row].1].is_none()));
            open = open.select(&left);
            origins = left.iter().map(|&row| origins[row]).collect();
        }
        let selected = match selector {
            Selector::All => vec![true; origins.len()],
            Selector::Named(name) => {
                let is_named = Vec::from_iter(clouds.iter().map(|(surface, _)| surface.has_name(name)));
                origins.iter().map(|&(surface, _)| is_named[surface]).collect()
            }
            Selector::Test(test) => {
                evaluate(slice::from_ref(test), &open)[0].iter().map(|&value| value != 0.0).collect()
            }
        };
        for (&(surface, point), _) in origins.iter().zip(selected).filter(|&(_, is_selected)| is_selected) {
            let slot = &mut matches[surface][point];
            if slot.is_none() {
                *slot = Some(index);
                unmatched -= 1;
            }
        }
    }
    matches
}

/// The points, with the exact normal if their surface is an axis-aligned face.
fn with_normals(surface: &Surface, points: &Cloud) -> Cloud {
    let Some((_, normal)) = surface.as_box() else { return points.clone() };
    let normals = (0..surface.dimension()).map(|axis| vec![normal[axis]; points.len()]).collect();
    Cloud { coordinates: points.coordinates.clone(), normals }
}

/// The values of formulas on a cloud. A variable that the cloud lacks is not a number.
pub(crate) fn evaluate(formulas: &[Expr], points: &Cloud) -> Vec<Vec<f64>> {
    let lacking = vec![f64::NAN; points.len()];
    Program::new(formulas).evaluate(points.len(), |var| {
        let column = match var {
            Var::Coordinate(axis) => points.coordinates.get(axis),
            Var::Normal(axis) => points.normals.get(axis),
            _ => None,
        };
        column.unwrap_or(&lacking)
    })
}
