//! The choices that a caller has.

/// Settings of [`LevenbergMarquardt`](super::LevenbergMarquardt).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The first damping, relative to the mean diagonal entry of JᵀJ. It must be positive. A caller that redraws its
    /// points starts the new solver from [`damping`](super::LevenbergMarquardt::damping) of the old one.
    pub damping: f64,
    /// Whether to bend each step by geodesic acceleration, at the price of one more evaluation of the residuals a trial.
    pub geodesic: bool,
    /// With `geodesic`, the most times that a trial which falls short of the linear model is bent further towards it.
    /// Each costs an evaluation of the residuals and a solve, but no Jacobian or factorisation.
    pub corrections: usize,
    /// The norm in which steps are damped.
    pub scaling: Scaling,
}

impl Default for Options {
    fn default() -> Self {
        Self { damping: 1.0, geodesic: true, corrections: 8, scaling: Scaling::Identity }
    }
}

/// The diagonal matrix D in (JᵀJ + λD) v = -Jᵀr.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scaling {
    /// Levenberg's D = I, which suits parameters of one scale such as the weights of a network.
    #[default]
    Identity,
    /// Marquardt's D = diag(JᵀJ), which makes steps independent of the units of the parameters.
    Marquardt {
        /// No entry of D is less than this fraction of the largest, so that a parameter with almost no effect is still
        /// damped. It must be positive and at most 1.
        floor: f64,
    },
}
