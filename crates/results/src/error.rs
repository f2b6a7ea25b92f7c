//! Why a result cannot be had.

use std::io;
use std::path::PathBuf;

/// What a text was given as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A formula to evaluate at points.
    Column,
    /// A formula to integrate.
    Integrand,
    /// A test that selects faces.
    Face,
}

/// Why a result cannot be had. The request is at fault, except in [`Error::Write`].
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An integrand has a field that does not live where the integral is taken.
    #[error("`{0}` has a field that does not live where it is to be integrated")]
    AbsentField(String),
    /// A formula or a test has no meaning.
    #[error("{source}{}", subdomain.as_ref().map_or(String::new(), |name| format!(" in the subdomain `{name}`")))]
    Formula {
        /// What was given.
        text: String,
        /// What it was given as.
        role: Role,
        /// The subdomain in which it fails, if it holds in others.
        subdomain: Option<String>,
        /// The fault.
        source: Box<seamline_expr::Error>,
    },
    /// A subdomain or a face was asked for by a name that none has.
    #[error("there is no {kind} `{name}`; expected one of {expected}")]
    NoSuchName {
        /// `subdomain` or `face`.
        kind: &'static str,
        /// What was given.
        name: String,
        /// The names that there are.
        expected: String,
    },
    /// A name or a test selects nothing.
    #[error("`{0}` selects no part of the boundary; an interface counts only as a face of one subdomain")]
    NothingSelected(String),
    /// The geometry cannot trim the subdomains that overlap.
    #[error("cannot give each overlap to one subdomain: {0}")]
    Overlap(#[source] seamline_geometry::Error),
    /// The run has no ranges.
    #[error("this needs a run whose problem has `ranges`")]
    NoRanges,
    /// The run has a range, of this name, that has not been fixed.
    #[error("this needs one value of each range; give `{0}` one, as with `--at {0}=VALUE`")]
    FreeRange(String),
    /// The problem is in time alone.
    #[error("{0} needs coordinates, and the problem is in time alone")]
    NoSpace(&'static str),
    /// A grid cannot cover so many coordinates.
    #[error("an export needs at most 3 coordinates, and the problem has {0}; `eval` gives the values at any points")]
    ManyCoordinates(usize),
    /// A time was given for a steady problem.
    #[error("expected no time, since the problem is steady")]
    Steady,
    /// A time lies outside the problem's.
    #[error("expected a time from {} to {}, found {found}", span[0], span[1])]
    OutOfTime {
        /// What was given.
        found: f64,
        /// The first and the last time.
        span: [f64; 2],
    },
    /// Two columns of an export would have one name.
    #[error("two columns would be named `{0}`")]
    SameName(String),
    /// An export would be larger than is of any use.
    #[error("expected at most {limit} {what}, found {found:.0}")]
    TooLarge {
        /// What is counted.
        what: &'static str,
        /// How many there would be.
        found: f64,
        /// How many there may be.
        limit: usize,
    },
    /// The cells are too large for any to fit in the domain.
    #[error("no cell fits in the domain; ask for more cells")]
    NoCells,
    /// A file is in the way.
    #[error("`{}` exists", .0.display())]
    Exists(PathBuf),
    /// The file system refused.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

impl Error {
    /// Refuses a problem with ranges. [`Run::at`](seamline_model::Run::at) fixes them.
    pub(crate) fn check_no_ranges(problem: &seamline_problem::Problem) -> Result<(), Self> {
        problem.ranges.first().map_or(Ok(()), |range| Err(Self::FreeRange(range.name.clone())))
    }

    pub(crate) fn no_such<'a>(kind: &'static str, name: &str, names: impl Iterator<Item = &'a str>) -> Self {
        const LISTED: usize = 12;
        let mut names = Vec::from_iter(names.take(LISTED + 1).map(|name| format!("`{name}`")));
        if let Some(last) = names.get_mut(LISTED) {
            *last = "...".to_owned();
        }
        Self::NoSuchName { kind, name: name.to_owned(), expected: names.join(", ") }
    }

    pub(crate) fn check_time(span: Option<[f64; 2]>, found: f64) -> Result<(), Self> {
        let span @ [first, last] = span.ok_or(Self::Steady)?;
        let slack = 1e-9 * (last - first);
        if (first - slack..=last + slack).contains(&found) { Ok(()) } else { Err(Self::OutOfTime { found, span }) }
    }
}
