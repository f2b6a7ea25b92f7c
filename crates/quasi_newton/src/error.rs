/// Why an optimizer could not be set up or called. Failing to converge is not an error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A slice does not have the length that the optimizer was made for.
    #[error("expected {expected} {what}, found {found}")]
    Length {
        /// What the slice holds.
        what: &'static str,
        /// The number of parameters of the optimizer.
        expected: usize,
        /// The length of the slice.
        found: usize,
    },
}
