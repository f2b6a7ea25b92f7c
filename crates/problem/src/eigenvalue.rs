//! What an eigenvalue problem asks for.

/// The modes to find. The eigenvalue itself is the problem's one [unknown constant](crate::ProblemParts::unknowns).
///
/// Every equation and condition is `A u = eigenvalue * B u`, with `A` and `B` linear in the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eigenvalue {
    /// How many modes. A multiple eigenvalue counts once for each of its modes.
    pub count: usize,
    /// The value to which they are the nearest. Without one, they are the lowest.
    pub near: Option<f64>,
}
