//! What can be wrong with a shape or a decomposition.

use crate::{MAX_DEPTH, MAX_OVERLAPPING, MAX_PARTS, MAX_PRIMITIVES, MAX_VERTICES};

/// Why a shape or a decomposition was refused. Axes, vertices and parts are counted from zero.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("expected a shape with 1, 2 or 3 dimensions, found {found}")]
    Dimension { found: usize },
    #[error("expected all shapes to have {expected} dimensions, found one with {found}")]
    MixedDimensions { expected: usize, found: usize },
    #[error("expected a finite number for {what}, found {found}")]
    NotFinite { what: &'static str, found: f64 },
    #[error("the interval [{lower}, {upper}] is empty: expected its first end below its second")]
    EmptyInterval { axis: usize, lower: f64, upper: f64 },
    #[error("expected a positive radius, found {found}")]
    Radius { found: f64 },
    #[error("expected the ends of a cylinder to differ, found both at {}", coordinates(point))]
    FlatCylinder { point: Vec<f64> },

    #[error("expected a polygon with 3 to {MAX_VERTICES} distinct vertices, found {found}")]
    VertexCount { found: usize },
    #[error("the polygon has no area: its vertices lie on one line")]
    DegeneratePolygon,
    #[error("the polygon intersects itself at {}", coordinates(point))]
    SelfIntersection { point: Vec<f64> },

    #[error("expected a positive, finite polar radius, found {found} at theta = {theta:.6}")]
    PolarRadius { theta: f64, found: f64 },
    #[error("the polar radius is not periodic: it is {start} at theta = 0 and {end} at 2*pi")]
    NotPeriodic { start: f64, end: f64 },
    #[error("the polar radius jumps, or has no finite slope, near theta = {theta:.6}")]
    Discontinuous { theta: f64 },

    #[error("expected at least one shape in the {operation}, found none")]
    NoOperands { operation: &'static str },
    #[error("the intersection is empty: its shapes lie apart")]
    EmptyIntersection,
    #[error("expected at most {MAX_DEPTH} levels of set operations, found more")]
    TooDeep,
    #[error("expected at most {MAX_PRIMITIVES} primitives in a shape, found {found}")]
    TooManyPrimitives { found: usize },
    #[error(
        "the shape around {} is too thin to resolve: expected widths above {least:.1e}, \
         given the size of the domain and its distance from the origin",
        coordinates(point)
    )]
    TooThin { point: Vec<f64>, least: f64 },

    #[error("expected a domain or at least one subdomain, found neither")]
    NoDomain,
    #[error("the domain is empty")]
    EmptyDomain,
    #[error("subdomain {part} is empty: nothing of the domain is left for it")]
    EmptyPart { part: usize },
    #[error("the subdomains leave a gap: none covers the point {}", coordinates(point))]
    Gap { point: Vec<f64> },
    #[error("expected at most one `rest`, found subdomains {first} and {second}")]
    TwoRests { first: usize, second: usize },
    #[error("subdomain {part} is the `rest` of the domain, but there is no domain")]
    RestWithoutDomain { part: usize },
    #[error("expected at most {MAX_PARTS} subdomains, found {found}")]
    TooManyParts { found: usize },
    #[error("more than {MAX_OVERLAPPING} subdomains overlap at {}", coordinates(point))]
    TooManyOverlapping { point: Vec<f64> },
    #[error("expected a positive count of cells for each of {dimension} axes, found {found:?}")]
    SplitCounts { dimension: usize, found: Vec<usize> },
}

/// Writes a point to twelve significant digits, which hides rounding noise.
pub(crate) fn coordinates(point: &[f64]) -> String {
    let rounded = |x: &f64| format!("{:?}", format!("{x:.11e}").parse().unwrap_or(*x));
    format!("({})", point.iter().map(rounded).collect::<Vec<_>>().join(", "))
}

pub(crate) fn check_finite(what: &'static str, values: &[f64]) -> Result<(), Error> {
    match values.iter().find(|value| !value.is_finite()) {
        Some(&found) => Err(Error::NotFinite { what, found }),
        None => Ok(()),
    }
}
