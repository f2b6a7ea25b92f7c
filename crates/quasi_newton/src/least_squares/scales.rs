//! The units in which steps are damped.

/// What each column of J was multiplied by.
pub(super) struct Scales(pub(super) Vec<f64>);

impl Scales {
    /// Scales that give columns of these squared norms unit norm, except those below `floor` times the largest.
    pub(super) fn equilibrating(squares: &[f64], floor: f64) -> Self {
        let smallest = (floor * squares.iter().copied().fold(0.0, f64::max)).max(f64::MIN_POSITIVE);
        Self(squares.iter().map(|square| square.max(smallest).sqrt().recip()).collect())
    }

    /// Takes `factor * step`, which has an entry for each scaled column, from the parameters `x`.
    pub(super) fn subtract(&self, factor: f64, step: &[f64], x: &mut [f64]) {
        for (x, (scale, step)) in x.iter_mut().zip(self.0.iter().zip(step)) {
            *x -= factor * scale * step;
        }
    }

    /// Multiplies each entry by the scale of its column.
    pub(super) fn apply(&self, vector: &mut [f64]) {
        vector.iter_mut().zip(&self.0).for_each(|(entry, scale)| *entry *= scale);
    }
}
