use std::fmt;

use crate::gram::{DotProducts, Rows, largest_entry};
use crate::rules::{CaGrad, Order, Preferences};
use crate::{Error, Gram, Method, Rule, Scalar};

/// The most gradients that one call combines. Finding their weights costs the cube of their number,
/// and for UPGrad the fourth power.
pub const MAX_ROWS: usize = 1024;
/// Up to this many, a shorter list of the gradients is quicker to set up.
const FEW_ROWS: usize = 16;
/// The columns that are summed at a time, and that one thread takes. Their update stays in cache.
pub(crate) const PIECE: usize = 1 << 14;

/// Combines the gradients of a loss's terms into one update, and says what it did.
///
/// Keep one for a whole run: it owns the generator and the working memory, so that the sum, PCGrad
/// and Norm-PCGrad allocate only when the number of gradients grows. The accessors describe the
/// latest gradients that it combined, provided that the call succeeded.
pub struct Surgeon {
    rule: Box<dyn Rule>,
    /// The number of preferences, if there are any.
    expected_rows: Option<usize>,
    /// Whether this is the plain sum, and no one will ask for its statistics.
    skips_gram: bool,
    /// For a method that needs losses, how many it has been given since the last call.
    given_losses: Option<usize>,
    gram: Gram,
    weights: Vec<f64>,
}

impl Surgeon {
    /// PCGrad and Norm-PCGrad draw their order of projection from `seed`, anew for each gradient
    /// and each call. The other methods ignore it.
    pub fn new(method: Method, seed: u64) -> Self {
        Self::with_order(method, Order::shuffled(seed))
    }

    /// As [`new`](Self::new), for a caller who wants the update and no norms or cosines. The plain
    /// sum then forms no Gram matrix, and reads the gradients once. It finds an entry that is not
    /// finite only by adding it, so after that error the update has been overwritten.
    pub fn without_statistics(method: Method, seed: u64) -> Self {
        Self { skips_gram: method == Method::Sum, ..Self::new(method, seed) }
    }

    /// PCGrad and Norm-PCGrad project against gradients 0, 1, 2, ... in turn.
    pub fn with_fixed_order(method: Method) -> Self {
        Self::with_order(method, Order::Fixed)
    }

    fn with_order(method: Method, order: Order) -> Self {
        let rule = method.rule(order, Preferences::default());
        Self { given_losses: method.needs_losses().then_some(0), ..Self::from_boxed(rule) }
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
        Self {
            rule,
            expected_rows: None,
            skips_gram: false,
            given_losses: None,
            gram: Gram::default(),
            weights: Vec::new(),
        }
    }

    /// Gives the value of each term, in the order of the next call's gradients. A term is a sum or
    /// mean of squares. Of the built-in methods, only [`Method::DampedPcGrad`] reads them.
    ///
    /// # Errors
    /// If a loss is negative or not finite.
    pub fn set_losses(&mut self, losses: &[f64]) -> Result<(), Error> {
        losses.iter().try_for_each(|&loss| Error::check_not_negative("a loss", loss))?;
        self.rule.set_losses(losses);
        self.given_losses = self.given_losses.and(Some(losses.len()));
        Ok(())
    }

    /// Overwrites `update` with a weighted sum of `rows`, which hold one gradient each.
    ///
    /// # Errors
    /// If there are no rows or more than [`MAX_ROWS`], they are not as many as the preferences or losses, or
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
        let mut is_sound = true;
        for (index, piece) in update.chunks_mut(PIECE).enumerate() {
            is_sound &= self.sum_piece(slices, index, piece);
        }
        if is_sound { Ok(()) } else { check_finite(slices) }
    }

    /// Writes one piece of the update. It gives false if that shows a row to be suspect, which only
    /// happens where no Gram matrix has checked the rows.
    pub(crate) fn sum_piece<T: Scalar>(&self, rows: &[&[T]], index: usize, piece: &mut [T]) -> bool {
        T::weighted_sum(rows, &self.weights, index * PIECE, piece);
        !self.skips_gram || T::are_finite(piece)
    }

    /// The weight of each gradient, from their dot products alone, for gradients that are kept
    /// elsewhere, such as on a GPU. The update is the sum of the gradients times their weights.
    ///
    /// `products` is the row-major matrix of `count` rows, and `bits` the size of the gradients' own
    /// floating-point type, which decides what is taken for rounding noise.
    ///
    /// ```
    /// use seamline_surgery::{Method, Surgeon};
    ///
    /// // Of the gradients (2, 0) and (0, 5).
    /// let mut surgeon = Surgeon::new(Method::NormPcGrad, 0);
    /// assert_eq!(surgeon.weigh_dot_products(2, &[4.0, 0.0, 0.0, 25.0], 64)?, [0.5, 0.2]);
    /// # Ok::<(), seamline_surgery::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`combine`](Self::combine) for the count. Also if `products` is not square, or a squared
    /// norm is neither 0 nor between 1e-270 and 1e270; `combine` can rescale such gradients.
    pub fn weigh_dot_products(&mut self, count: usize, products: &[f64], bits: usize) -> Result<&[f64], Error> {
        self.check_count(count)?;
        let is_square = |length| length == (count * count) as f64;
        Error::check_setting("the number of dot products", "the count squared", products.len() as f64, is_square)?;
        self.weigh(&DotProducts { count, products, bits })?;
        Ok(&self.weights)
    }

    /// False for the plain sum [without statistics](Self::without_statistics), whose weights need no
    /// dot products.
    pub fn forms_gram_matrix(&self) -> bool {
        !self.skips_gram
    }

    /// Says whether so many gradients can be combined, before they are computed.
    ///
    /// # Errors
    /// If there are none or more than [`MAX_ROWS`], or they are not as many as the preferences.
    pub fn check_count(&self, found: usize) -> Result<(), Error> {
        match self.expected_rows {
            Some(expected) if expected != found => Err(Error::PreferenceCount { expected, found }),
            _ => check_count(found),
        }
    }

    pub(crate) fn weigh(&mut self, rows: &impl Rows) -> Result<(), Error> {
        self.weights.clear();
        if self.skips_gram {
            self.weights.resize(rows.count(), 1.0);
            return Ok(());
        }
        if let Some(found) = self.given_losses.as_mut().map(std::mem::take)
            && found != rows.count()
        {
            return Err(Error::LossCount { expected: rows.count(), found });
        }
        self.gram.measure(rows)?;
        self.weights.resize(rows.count(), 0.0);
        self.rule.weigh(&self.gram, &mut self.weights);
        Error::check_overflow(&self.weights)
    }

    /// What the method remembers from one call to the next, for a checkpoint: the place of the
    /// generator for the three forms of PCGrad, and the damped one's largest slopes.
    pub fn state(&self) -> Vec<u64> {
        self.rule.state()
    }

    /// Goes on, bit for bit, from the [`state`](Self::state) of a surgeon with the same method.
    ///
    /// # Errors
    /// If `state` is not as long as this surgeon's own. That of Damped PCGrad may be longer.
    pub fn restore(&mut self, state: &[u64]) -> Result<(), Error> {
        let (expected, found) = (self.state().len(), state.len());
        let may_grow = self.given_losses.is_some();
        if found < expected || (found > expected && !may_grow) {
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

/// Names the first entry that is not finite, if there is one.
pub(crate) fn check_finite<T: Scalar>(rows: &[&[T]]) -> Result<(), Error> {
    rows.iter().enumerate().try_for_each(|(row, entries)| largest_entry(row, entries).map(drop))
}

pub(crate) fn check_length(row: usize, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { row, expected, found }) }
}
