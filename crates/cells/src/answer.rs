//! What a solve gives: a model, and what is known of its error.

use std::fmt;

use seamline_nets::Cells;
use serde::{Deserialize, Serialize};

/// A solution with its error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The solution.
    pub model: Cells,
    /// The solution with higher degrees against which the model's error was measured.
    /// The change of any quantity from the model to this one estimates the error of that quantity.
    pub richer: Cells,
    /// One for each unknown constant of the problem.
    pub unknowns: Vec<Inferred>,
    /// How good the model is.
    pub estimate: Estimate,
}

/// The value found for an unknown constant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inferred {
    /// The value that fits best.
    pub value: f64,
    /// The value that fits best with the [richer](Answer::richer) solution.
    pub richer: f64,
    /// From the noise of the observations. `None` if they do not determine it, or are too few to show their noise.
    pub standard_error: Option<f64>,
}

impl Inferred {
    pub(crate) fn unfitted(value: f64) -> Self {
        Self { value, richer: value, standard_error: None }
    }
}

/// The measured error of a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// By field, the relative L2 error, leaving out an offset. `None` if it could not be measured.
    pub errors: Option<Vec<f64>>,
    /// By field, the size to which its error is relative.
    pub scales: Vec<f64>,
    /// Where most of the error arises.
    pub source: Option<Source>,
    /// Why the model is not to be trusted, whatever its errors.
    pub doubts: Vec<Doubt>,
    /// Sentences on how to read an answer that may well be right.
    pub notes: Vec<String>,
}

impl Estimate {
    /// The largest error of any field. It is infinite if there is a doubt, or no measurement.
    pub fn worst(&self) -> f64 {
        let errors = self.errors.as_ref().filter(|_| self.doubts.is_empty());
        errors.map_or(f64::INFINITY, |errors| errors.iter().copied().fold(0.0, f64::max))
    }
}

/// A misfit at a place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// Plain words for it, such as `equation 2`.
    pub misfit: String,
    /// The subdomain.
    pub subdomain: usize,
    /// The place, such as `x = 0.25, y = 1.0`.
    pub place: String,
}

/// A reason not to trust a model that more work would not remove.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// The equations and conditions contradict each other, most of all here.
    Contradiction(Source),
    /// Continuation got only this share of the way to the problem as it is stated.
    NoRoot(f64),
    /// The solution could not be continued past this time, which is written out with its name.
    Breakdown(String),
    /// This field can change, most of all at this place, with next to no change of any misfit.
    NotUnique {
        /// The field's name.
        field: String,
        /// The place.
        place: String,
    },
    /// The solution is unstable, and there is another.
    Unstable {
        /// The field's name.
        field: String,
        /// The constant from which this solution was found.
        own: f64,
        /// One from which the other was.
        other: f64,
    },
    /// The problem's guess has led to fields of zero.
    OnlyZero,
    /// The wall has too few conditions at this place and time.
    MissingCondition(String),
    /// A jump stands still at this place and time, though waves would run away from it on both sides.
    StandingJump(String),
    /// Errors grow so fast that they swamp the solution from this time on.
    Sensitive(String),
    /// The shorter a disturbance is, the faster it grows.
    IllPosed,
    /// A formula has no finite value. The text says which, and where.
    NotFinite(String),
    /// The formulas have more narrow features than can be searched for.
    Unsearchable,
    /// A boundary rule, given by its conditions, holds on so small a part that no cell has seen it.
    Unseen(String),
    /// The observations do not determine these unknown constants, of which the text names the combination.
    Undetermined(String),
    /// This unknown constant ended at this bound.
    AtBound(String, f64),
    /// This unknown constant fits the observations better with this value.
    BetterFit(String, f64),
    /// The model misses the observations of this quantity by this share of their variation, and not by chance.
    PoorFit(String, f64),
    /// A wanted eigenvalue has this real part, and plus or minus this imaginary part.
    ComplexEigenvalue(f64, f64),
    /// A mode of complex fields is no longer one when it is multiplied by `i`.
    NotComplexLinear,
    /// No mesh has held this many modes.
    TooFewModes(usize),
}

impl fmt::Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Contradiction(Source { misfit, place, .. }) => write!(
                formatter,
                "the problem seems to have no solution: its equations and conditions could not all be met, and {misfit} \
                 misses most near {place}; look for a condition too many, or for sources that do not balance the flux \
                 through the boundary, or model a very thin part in fewer dimensions"
            ),
            Self::NoRoot(share) => write!(
                formatter,
                "the problem seems to have no solution near the one that was followed: as its sources and boundary \
                 values were raised, the solution ended at {:.3}% of them; lower them, or start from a similar run \
                 with `--from`",
                100.0 * share
            ),
            Self::Breakdown(time) => write!(
                formatter,
                "the solution could not be continued past {time}, where it seems to blow up or to lose its smoothness; \
                 end the time earlier, or add the diffusion that the physics has"
            ),
            Self::NotUnique { field, place } => write!(
                formatter,
                "the problem has many solutions, or is too sensitive to compute: {field} can change, most near {place}, \
                 with next to no change in any equation or condition; look for a missing condition or a resonance"
            ),
            Self::Unstable { field, own, other } => write!(
                formatter,
                "the problem has several solutions, and this one is unstable: it would not last in time; \
                 `guess: {{{field}: {other:.2e}}}` leads to another, and `guess: {{{field}: {own:.2e}}}` keeps this one"
            ),
            Self::OnlyZero => write!(
                formatter,
                "the `guess` has led to the solution zero; there may be no other, or it may need a closer guess"
            ),
            Self::MissingCondition(place) => write!(
                formatter,
                "the problem has many solutions: something enters through the boundary near {place}, and no condition \
                 says what; add one there"
            ),
            Self::StandingJump(place) => write!(
                formatter,
                "the problem has many solutions: a jump stands still near {place}, but any diffusion would spread it \
                 into a fan; add a little diffusion, or round the jump off"
            ),
            Self::Sensitive(time) => write!(
                formatter,
                "the problem is too sensitive to compute: small errors grow until they swamp the solution by {time}; \
                 end the time earlier"
            ),
            Self::IllPosed => write!(
                formatter,
                "the problem is ill-posed: the shorter a disturbance is, the faster it grows; check the sign of the \
                 terms with the highest derivatives"
            ),
            Self::NotFinite(what) => write!(formatter, "{what}; keep the formula finite for any value of the fields"),
            Self::Unsearchable => write!(
                formatter,
                "the formulas have too many jumps or narrow peaks to find them all, so one may have been missed; \
                 simplify them, or solve a smaller part of the problem"
            ),
            Self::Unseen(conditions) => write!(
                formatter,
                "the rule `{conditions}` holds on too small a part of the boundary to be found; select that part by its \
                 coordinates, or by a named shape"
            ),
            Self::Undetermined(which) => write!(
                formatter,
                "the conditions and data do not determine {which}: other values fit as well; fix a constant, or add \
                 observations of another kind"
            ),
            Self::AtBound(name, bound) => {
                write!(formatter, "{name} ended at its bound {bound}, so the best fit may lie beyond it")
            }
            Self::BetterFit(name, value) => {
                write!(
                    formatter,
                    "with the equations held exactly, the observations are fitted best by {name} = {value:.6e}"
                )
            }
            Self::ComplexEigenvalue(real, imaginary) => write!(
                formatter,
                "the problem has the complex eigenvalues {real:.6e} ± {imaginary:.6e}i, and only real ones can be \
                 reported; ask for fewer modes, or for those `near` another value"
            ),
            Self::NotComplexLinear => write!(
                formatter,
                "a mode times i is not a mode, as happens with `conj`, `real` or `imag` of a field; state the problem \
                 in real fields"
            ),
            Self::TooFewModes(count) => write!(
                formatter,
                "the problem seems not to have {count} isolated eigenvalues; lower `count`, or check the conditions"
            ),
            Self::PoorFit(field, share) => write!(
                formatter,
                "the solution misses the observations of {field} by {share:.1e} of their variation, which is not noise; \
                 check the equations and the units of the table, or give the unknowns other starts"
            ),
        }
    }
}
