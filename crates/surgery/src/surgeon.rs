use std::fmt;

use crate::rules::Order;
use crate::{Error, Gram, Method, Rule, Scalar, kernels};

/// The most gradients that one call combines. Every method costs the cube of their number.
pub const MAX_ROWS: usize = 1024;

/// Combines the gradients of a loss's terms into one update, and says what it did.
///
/// Keep one for a whole run: it owns the generator and the working memory, so that the sum, PCGrad
/// and Norm-PCGrad allocate only when the number of gradients grows. The accessors describe the
/// latest call of [`combine`](Self::combine), provided that it succeeded.
pub struct Surgeon {
    rule: Box<dyn Rule>,
    gram: Gram,
    weights: Vec<f64>,
}

impl Surgeon {
    /// PCGrad and Norm-PCGrad draw their order of projection from `seed`, anew for each gradient
    /// and each call. The other methods ignore it.
    pub fn new(method: Method, seed: u64) -> Self {
        Self::from_boxed(method.rule(Order::shuffled(seed)))
    }

    /// PCGrad and Norm-PCGrad project against gradients 0, 1, 2, ... in turn.
    pub fn with_fixed_order(method: Method) -> Self {
        Self::from_boxed(method.rule(Order::Fixed))
    }

    /// Uses a method of your own.
    pub fn with_rule(rule: impl Rule + 'static) -> Self {
        Self::from_boxed(Box::new(rule))
    }

    fn from_boxed(rule: Box<dyn Rule>) -> Self {
        Self { rule, gram: Gram::default(), weights: Vec::new() }
    }

    /// Overwrites `update` with a weighted sum of `rows`, which hold one gradient each.
    ///
    /// # Errors
    /// If there are no rows or more than [`MAX_ROWS`], or a row is not finite or not as long as
    /// `update`. Then `update` is left as it was.
    pub fn combine<T: Scalar>(&mut self, rows: &[impl AsRef<[T]>], update: &mut [T]) -> Result<(), Error> {
        check_shape(rows, update.len())?;
        self.gram.measure(rows)?;
        self.weights.clear();
        self.weights.resize(rows.len(), 0.0);
        self.rule.weigh(&self.gram, &mut self.weights);
        Error::check_overflow(&self.weights)?;
        kernels::weighted_sum(rows, &self.weights, update);
        Ok(())
    }

    /// What the method remembers from one call to the next, for a checkpoint: the place of the
    /// generator for PCGrad and Norm-PCGrad, and nothing for the other built-in methods.
    pub fn state(&self) -> Vec<u64> {
        self.rule.state()
    }

    /// Goes on, bit for bit, from the [`state`](Self::state) of a surgeon with the same method.
    ///
    /// # Errors
    /// If `state` is not as long as this surgeon's own.
    pub fn restore(&mut self, state: &[u64]) -> Result<(), Error> {
        let (expected, found) = (self.state().len(), state.len());
        if found != expected {
            return Err(Error::State { expected, found });
        }
        self.rule.restore(state);
        Ok(())
    }

    /// The weight of each gradient in the update.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The Euclidean norm of each gradient.
    pub fn norms(&self) -> &[f64] {
        self.gram.norms()
    }

    /// The cosine between two gradients before surgery: negative if they conflict, 0 if one is zero.
    ///
    /// # Panics
    /// If there is no such gradient.
    pub fn pair_cosine(&self, first: usize, second: usize) -> f64 {
        self.gram.cosines(first)[second]
    }

    /// The cosine between the update and a gradient: negative if a step against the update raises
    /// that term, 0 if the gradient is zero or the update has cancelled to rounding noise.
    ///
    /// # Panics
    /// If there is no such gradient.
    pub fn update_cosine(&self, row: usize) -> f64 {
        let update: Vec<f64> = self.weights.iter().zip(self.norms()).map(|(w, d)| w * d).collect();
        let component = self.gram.component(row, &update);
        self.gram.length(&update).map_or(0.0, |length| (component / length).clamp(-1.0, 1.0))
    }
}

impl fmt::Debug for Surgeon {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Surgeon").field("weights", &self.weights).finish_non_exhaustive()
    }
}

fn check_shape<T>(rows: &[impl AsRef<[T]>], expected: usize) -> Result<(), Error> {
    if !(1..=MAX_ROWS).contains(&rows.len()) {
        return Err(Error::RowCount { found: rows.len() });
    }
    let mut lengths = rows.iter().map(|row| row.as_ref().len()).enumerate();
    match lengths.find(|&(_, found)| found != expected) {
        Some((row, found)) => Err(Error::Length { row, expected, found }),
        None => Ok(()),
    }
}
