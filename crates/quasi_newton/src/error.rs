use crate::memory::format_bytes;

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
    /// A setting is outside its range.
    #[error("{name} must be {expected}, found {found}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its range.
        expected: &'static str,
        /// The value given.
        found: f64,
    },
    /// A block of residuals names a parameter group that does not exist, or names one twice.
    #[error("block {block} must name distinct groups below {groups}, found {found:?}")]
    Block {
        /// The index of the block.
        block: usize,
        /// The number of groups.
        groups: usize,
        /// The groups that it names.
        found: Vec<usize>,
    },
    /// A problem does not have the structure that the solver was made for.
    #[error("the problem's groups and blocks are not those that the solver was made for")]
    Structure,
    /// A saved [`State`](crate::State) is not one of this optimizer.
    #[error("{what} in the saved state must be {expected}, found {found}")]
    State {
        /// The part that does not fit.
        what: String,
        /// What this optimizer needs there.
        expected: String,
        /// What the state has.
        found: String,
    },
    /// A [`Matrix`](crate::Matrix) failed, for this reason.
    #[error("the dense inverse Hessian: {0}")]
    Matrix(String),
    /// The optimizer's state would not fit in memory, and was not allocated.
    #[error("{what} needs {} of memory, but {} is available; {advice}", format_bytes(*needed), format_bytes(*available))]
    Memory {
        /// What would not fit.
        what: &'static str,
        /// Its size in bytes.
        needed: u64,
        /// The bytes available, or the limit set in the options.
        available: u64,
        /// What to do instead.
        advice: &'static str,
    },
}
