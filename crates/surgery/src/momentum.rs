//! M-ConFIG (Liu, Chu and Thuerey 2025, "ConFIG: Towards Conflict-free Training of Physics Informed
//! Neural Networks"), which conflictfree calls `PseudoMomentumOperator`.

use crate::surgeon::{check_count, check_length};
use crate::{Error, Scalar, Surgeon, gram};

/// Adam's guard against a zero denominator.
const EPSILON: f64 = 1e-8;

/// Surgery on a running mean of each term's gradients, so that a step needs the gradient of one
/// term only. With [`Method::ConFig`](crate::Method::ConFig), this is M-ConFIG.
///
/// It takes the place of Adam: subtract the update, times a learning rate, from the parameters.
/// It keeps three `f64` for each parameter, and one more for each term. For a checkpoint, clone it
/// or use the feature `serde`.
///
/// ```
/// use seamline_surgery::{Method, Momentum, Surgeon};
///
/// // Two terms, (x - 1)² and 100 (y + 2)², take turns.
/// let gradient = |term, [x, y]: [f64; 2]| [[2.0 * (x - 1.0), 0.0], [0.0, 200.0 * (y + 2.0)]][term];
/// let (mut point, mut update) = ([0.0; 2], [0.0; 2]);
/// let mut surgeon = Surgeon::new(Method::ConFig, 0);
/// let mut momentum = Momentum::new(2, point.len())?;
/// for step in 0..2000 {
///     let term: usize = step % 2;
///     momentum.record(term, &gradient(term, point))?;
///     momentum.combine(&mut surgeon, &mut update)?;
///     point = [0, 1].map(|k| point[k] - 0.01 * update[k]);
/// }
/// assert!((point[0] - 1.0).abs() < 0.01 && (point[1] + 2.0).abs() < 0.01);
/// # Ok::<(), seamline_surgery::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Momentum {
    terms: Vec<Average>,
    /// The mean of a stand-in gradient, which is chosen to make this the combination of `terms`.
    combined: Average,
    /// The mean square of that stand-in.
    squares: Average,
    /// Working memory.
    #[cfg_attr(feature = "serde", serde(skip))]
    latest: Vec<f64>,
}

/// An exponential average, without the bias of its start from zero.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Average {
    beta: f64,
    /// The total weight of the samples so far.
    mass: f64,
    values: Vec<f64>,
}

impl Average {
    /// Counts one more sample, and returns its share of the average.
    fn next_share(&mut self) -> f64 {
        self.mass = self.beta * self.mass + 1.0;
        self.mass.recip()
    }
}

impl AsRef<[f64]> for Average {
    fn as_ref(&self) -> &[f64] {
        &self.values
    }
}

impl Momentum {
    /// For `terms` gradients of `len` entries, with Adam's usual decay rates, 0.9 and 0.999.
    ///
    /// # Errors
    /// If there are no terms or more than [`MAX_ROWS`](crate::MAX_ROWS).
    pub fn new(terms: usize, len: usize) -> Result<Self, Error> {
        Self::with_betas(terms, len, [0.9, 0.999])
    }

    /// The same, with other decay rates for the means and for the mean square.
    ///
    /// # Errors
    /// Also if a rate is not at least 0 and below 1.
    pub fn with_betas(terms: usize, len: usize, betas: [f64; 2]) -> Result<Self, Error> {
        check_count(terms)?;
        for beta in betas {
            Error::check_setting("a decay rate", "at least 0 and below 1", beta, |beta| (0.0..1.0).contains(&beta))?;
        }
        let [combined, squares] = betas.map(|beta| Average { beta, mass: 0.0, values: vec![0.0; len] });
        Ok(Self { terms: vec![combined.clone(); terms], combined, squares, latest: Vec::new() })
    }

    /// Adds a gradient to the mean of `term`, which counts from 0.
    ///
    /// # Errors
    /// If there is no such term, or the gradient is not finite or has the wrong length. Then nothing changes.
    pub fn record<T: Scalar>(&mut self, term: usize, gradient: &[T]) -> Result<(), Error> {
        let count = self.terms.len();
        let mean = self.terms.get_mut(term).ok_or(Error::UnknownTerm { count, found: term })?;
        check_length(term, gradient.len(), mean.values.len())?;
        gram::largest_entry(term, gradient)?;
        let share = mean.next_share();
        for (value, entry) in mean.values.iter_mut().zip(gradient) {
            *value += share * (entry.widened() - *value);
        }
        Ok(())
    }

    /// Overwrites `update` with the next step. That is zero until every term has been recorded.
    ///
    /// # Errors
    /// As [`Surgeon::combine`].
    pub fn combine<T: Scalar>(&mut self, surgeon: &mut Surgeon, update: &mut [T]) -> Result<(), Error> {
        check_length(0, self.combined.values.len(), update.len())?;
        if self.terms.iter().any(|mean| mean.mass == 0.0) {
            update.fill(T::narrowed(0.0));
            return Ok(());
        }
        self.latest.resize(update.len(), 0.0);
        surgeon.combine(&self.terms, &mut self.latest)?;

        let (mass, share) = (self.combined.next_share().recip(), self.squares.next_share());
        let moments = self.combined.values.iter_mut().zip(&mut self.squares.values);
        for ((entry, &latest), (mean, square)) in update.iter_mut().zip(&self.latest).zip(moments) {
            let stand_in = *mean + mass * (latest - *mean);
            *mean = latest;
            *square += share * (stand_in * stand_in - *square);
            *entry = T::narrowed(latest / (square.sqrt() + EPSILON));
        }
        Ok(())
    }
}
