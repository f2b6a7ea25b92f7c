use std::fmt;

use crate::gram::Rows;
use crate::rules::{CaGrad, Order, Preferences};
use crate::{Error, Gram, Method, Rule, Scalar};

/// The most gradients that one call combines. Finding their weights costs the cube of their number,
/// and for UPGrad the fourth power.
pub const MAX_ROWS: usize = 1024;
/// Up to this many, a shorter list of the gradients is quicker to set up.
const FEW_ROWS: usize = 16;

/// Combines the gradients of a loss's terms into one update, and says what it did.
///
/// Keep one for a whole run: it owns the generator and the working memory, so that the sum, PCGrad
/// and Norm-PCGrad allocate only when the number of gradients grows. The accessors describe the
/// latest gradients that it combined, provided that the call succeeded.
pub struct Surgeon {
    rule: Box<dyn Rule>,
    /// The number of preferences, if there are any.
    expected_rows: Option<usize>,
    gram: Gram,
    weights: Vec<f64>,
}

impl Surgeon {
    /// PCGrad and Norm-PCGrad draw their order of projection from `seed`, anew for each gradient
    /// and each call. The other methods ignore it.
    pub fn new(method: Method, seed: u64) -> Self {
        Self::from_boxed(method.rule(Order::shuffled(seed), Preferences::default()))
    }

    /// PCGrad and Norm-PCGrad project against gradients 0, 1, 2, ... in turn.
    pub fn with_fixed_order(method: Method) -> Self {
        Self::from_boxed(method.rule(Order::Fixed, Preferences::default()))
    }

    /// Makes each gradient count as much as its preference. For ConFIG these are the direction
    /// weights: the update's cosines with the gradients are in their proportions. For UPGrad,
    /// DualProj and Aligned-MTL, they replace the equal weights of the mean.
    ///
    /// ```
    /// use seamline_surgery::{Method, Surgeon};
    ///
    /// let mut surgeon = Surgeon::with_preferences(Method::ConFig, &[3.0, 1.0])?;
    /// surgeon.combine(&[[1.0, 0.0], [-20.0, 50.0]], &mut [0.0; 2])?;
    /// assert!((surgeon.update_cosine(0) / surgeon.update_cosine(1) - 3.0).abs() < 1e-12);
    /// # Ok::<(), seamline_surgery::Error>(())
    /// ```
    ///
    /// # Errors
    /// For any other method, or if a preference is negative or not finite, or none is positive.
    pub fn with_preferences(method: Method, preferences: &[f64]) -> Result<Self, Error> {
        if !method.takes_preferences() {
            return Err(Error::NoPreferences { found: method });
        }
        let rule = method.rule(Order::Fixed, Preferences::new(preferences)?);
        Ok(Self { expected_rows: Some(preferences.len()), ..Self::from_boxed(rule) })
    }

    /// CAGrad with its `c`: how far the update may be from the mean gradient, as a share of that
    /// mean's length. At 0 it is the mean, and from 1 up it conflicts with no gradient.
    ///
    /// # Errors
    /// If `radius` is negative or not finite.
    pub fn cagrad(radius: f64) -> Result<Self, Error> {
        Error::check_not_negative("the radius of CAGrad", radius)?;
        Ok(Self::with_rule(CaGrad { radius }))
    }

    /// Uses a method of your own.
    pub fn with_rule(rule: impl Rule + 'static) -> Self {
        Self::from_boxed(Box::new(rule))
    }

    fn from_boxed(rule: Box<dyn Rule>) -> Self {
        Self { rule, expected_rows: None, gram: Gram::default(), weights: Vec::new() }
    }

    /// Overwrites `update` with a weighted sum of `rows`, which hold one gradient each.
    ///
    /// # Errors
    /// If there are no rows or more than [`MAX_ROWS`], they are not as many as the preferences, or
    /// a row is not finite or not as long as `update`. Then `update` is left as it was.
    pub fn combine<T: Scalar>(&mut self, rows: &[impl AsRef<[T]>], update: &mut [T]) -> Result<(), Error> {
        self.check_count(rows.len())?;
        if rows.len() <= FEW_ROWS {
            self.combine_at_most::<T, FEW_ROWS>(rows, update)
        } else {
            self.combine_at_most::<T, MAX_ROWS>(rows, update)
        }
    }

    /// The kernels are not generic, so they take plain slices, which are listed on the stack.
    fn combine_at_most<T: Scalar, const MOST: usize>(
        &mut self,
        rows: &[impl AsRef<[T]>],
        update: &mut [T],
    ) -> Result<(), Error> {
        let mut slices: [&[T]; MOST] = [&[]; MOST];
        for (row, entries) in rows.iter().enumerate() {
            slices[row] = entries.as_ref();
            check_length(row, slices[row].len(), update.len())?;
        }
        let slices = &slices[..rows.len()];
        self.weigh(&slices)?;
        T::weighted_sum(slices, &self.weights, update);
        Ok(())
    }

    pub(crate) fn check_count(&self, found: usize) -> Result<(), Error> {
        match self.expected_rows {
            Some(expected) if expected != found => Err(Error::PreferenceCount { expected, found }),
            _ => check_count(found),
        }
    }

    pub(crate) fn weigh(&mut self, rows: &impl Rows) -> Result<(), Error> {
        self.gram.measure(rows)?;
        self.weights.clear();
        self.weights.resize(rows.count(), 0.0);
        self.rule.weigh(&self.gram, &mut self.weights);
        Error::check_overflow(&self.weights)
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
        self.update_cosines()(row)
    }

    pub(crate) fn update_cosines(&self) -> impl Fn(usize) -> f64 {
        let update: Vec<f64> = self.weights.iter().zip(self.norms()).map(|(w, d)| w * d).collect();
        let length = self.gram.length(&update);
        move |row| {
            let component = self.gram.component(row, &update);
            length.map_or(0.0, |length| (component / length).clamp(-1.0, 1.0))
        }
    }
}

impl fmt::Debug for Surgeon {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Surgeon").field("weights", &self.weights).finish_non_exhaustive()
    }
}

pub(crate) fn check_count(found: usize) -> Result<(), Error> {
    if (1..=MAX_ROWS).contains(&found) { Ok(()) } else { Err(Error::RowCount { found }) }
}

pub(crate) fn check_length(row: usize, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { row, expected, found }) }
}
