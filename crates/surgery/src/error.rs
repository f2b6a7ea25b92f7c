use crate::{MAX_ROWS, Method};

/// Why gradients could not be combined, or a method could not be named. Rows count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no rows, or more than [`MAX_ROWS`].
    #[error("expected 1 to {MAX_ROWS} gradients, found {found}")]
    RowCount {
        /// The number of rows given.
        found: usize,
    },
    /// A row is not as long as the update.
    #[error("gradient {row} has {found} entries, but the update has {expected}")]
    Length {
        /// The first such row.
        row: usize,
        /// The length of the update.
        expected: usize,
        /// The length of the row.
        found: usize,
    },
    /// A row holds an infinity or a NaN.
    #[error("gradient {row} is not finite: entry {index} is {value}")]
    NonFinite {
        /// The first such row.
        row: usize,
        /// Its first such entry.
        index: usize,
        /// The value of that entry.
        value: f64,
    },
    /// A row is finite, but its norm or the weight that the rule gave it is not.
    #[error("gradient {row} is finite, but its norm or its weight is not")]
    Overflow {
        /// The first such row.
        row: usize,
    },
    /// A saved state is not that of this method.
    #[error("expected a saved state of {expected} words for this method, found {found}")]
    State {
        /// The length of the method's state.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// A name is not that of a [`Method`].
    #[error(
        "unknown gradient surgery method `{found}`; expected one of {}",
        Method::ALL.map(Method::name).join(", ")
    )]
    UnknownMethod {
        /// The name given.
        found: String,
    },
}

impl Error {
    /// Checks values that belong to one row each.
    pub(crate) fn check_overflow(values: &[f64]) -> Result<(), Self> {
        let row = values.iter().position(|value| !value.is_finite());
        row.map_or(Ok(()), |row| Err(Self::Overflow { row }))
    }
}
