//! Why there is no solution.

use seamline_pde_zoo::elliptic::Unfit;

use crate::MAX_NODES;

/// Why a problem was not solved. A `place` is a point, such as `x = 0.5, y = 1.0`.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Error {
    #[error(transparent)]
    Unfit(#[from] Unfit),
    #[error("expected from 1/16 to 8 times the default resolution, found {factor}")]
    Resolution { factor: f64 },
    #[error("expected a finite-element mesh of at most {MAX_NODES} nodes, found that it needs more")]
    TooLarge,
    #[error("the shapes cannot be meshed near {place}")]
    Mesh { place: String },
    #[error("no condition covers the boundary at {place}")]
    Uncovered { place: String },
    #[error("finite elements need finite coefficients and data, and one is not at {place}")]
    NotFinite { place: String },
    #[error("the problem is singular: nothing fixes the level of the solution in the part that holds {place}")]
    Floating { place: String },
    #[error("the point condition at {place} contradicts the equation and the boundary conditions")]
    Contradiction { place: String },
    #[error("the finite-element system of {unknowns} unknowns is singular, or too ill-conditioned to solve")]
    Unsolved { unknowns: usize },
}
