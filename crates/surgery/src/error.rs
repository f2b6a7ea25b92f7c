use crate::{MAX_ROWS, Method};

/// Why gradients could not be combined, or a method could not be set up. Rows count from 0.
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
    /// The rows are not as many as the preferences.
    #[error("expected {expected} gradients, one for each preference, found {found}")]
    PreferenceCount {
        /// The number of preferences.
        expected: usize,
        /// The number of rows.
        found: usize,
    },
    /// The losses that [`Method::DampedPcGrad`] needs were not set, or are not as many as the rows.
    #[error("`damped-pcgrad` needs the loss of each of the {expected} gradients, and was given {found}")]
    LossCount {
        /// The number of rows.
        expected: usize,
        /// The number of losses.
        found: usize,
    },
    /// Preferences were given to a method that has none.
    #[error(
        "`{found}` takes no preferences; expected one of {}",
        Vec::from_iter(Method::ALL.into_iter().filter(|method| method.takes_preferences()).map(Method::name)).join(", ")
    )]
    NoPreferences {
        /// The method given.
        found: Method,
    },
    /// A setting is out of its range.
    #[error("expected {name} to be {expected}, found {found}")]
    Setting {
        /// Which setting.
        name: &'static str,
        /// Its range, in words.
        expected: &'static str,
        /// The value given.
        found: f64,
    },
    /// A [`Momentum`](crate::Momentum) has no such term.
    #[error("expected a term below {count}, found {found}")]
    UnknownTerm {
        /// The number of terms.
        count: usize,
        /// The term given.
        found: usize,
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
    /// A loss is not one number.
    #[cfg(feature = "tch")]
    #[error("expected loss {row} to be one number, found {found}")]
    LossShape {
        /// The first such loss.
        row: usize,
        /// Its number of entries.
        found: usize,
    },
    /// A parameter is complex.
    #[cfg(feature = "tch")]
    #[error("expected parameter {index} to be real, found a complex tensor")]
    ComplexParameter {
        /// Its place in the list.
        index: usize,
    },
    /// A parameter is listed twice, so it would be updated twice.
    #[cfg(feature = "tch")]
    #[error("parameters {first} and {second} are the same tensor; list it once")]
    RepeatedParameter {
        /// Its first place in the list.
        first: usize,
        /// Its second place.
        second: usize,
    },
    /// An operation of libtorch failed.
    #[cfg(feature = "tch")]
    #[error("{message}")]
    Torch {
        /// What `tch` reported.
        message: String,
    },
}

impl Error {
    pub(crate) fn check_setting(
        name: &'static str,
        expected: &'static str,
        found: f64,
        allowed: impl Fn(f64) -> bool,
    ) -> Result<(), Self> {
        if allowed(found) { Ok(()) } else { Err(Self::Setting { name, expected, found }) }
    }

    pub(crate) fn check_not_negative(name: &'static str, found: f64) -> Result<(), Self> {
        Self::check_setting(name, "finite and at least 0", found, |value| (0.0..f64::INFINITY).contains(&value))
    }

    /// Checks values that belong to one row each.
    pub(crate) fn check_overflow(values: &[f64]) -> Result<(), Self> {
        let row = values.iter().position(|value| !value.is_finite());
        row.map_or(Ok(()), |row| Err(Self::Overflow { row }))
    }
}
