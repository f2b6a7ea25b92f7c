//! What the driver needs of an update rule.

use seamline_communicator::Ranks;

use super::vector::dot;
use crate::{Error, State};

/// An approximation `H` of the inverse Hessian, which starts as the identity.
pub(super) trait InverseHessian: Send + Sync {
    /// Makes `H` the identity again.
    fn reset(&mut self);

    /// Sets `direction` to `-H gradient`.
    fn descend(&mut self, gradient: &[f64], direction: &mut [f64]);

    /// Learns from a step, then sets `direction` to `-H gradient`. It comes in as the direction of that step, and
    /// `gradient` is the one at its end.
    fn update(&mut self, secant: &Secant, gradient: &[f64], direction: &mut [f64]);

    /// Adds `H` to a state.
    fn save<'a>(&'a self, state: State<'a>) -> State<'a>;

    /// Takes `H` from a state that has the names and lengths that `save` gives. An error leaves `H` as it was.
    fn restore(&mut self, state: &State) -> Result<(), Error>;

    /// Why `H` is lost, if it is.
    fn failure(&self) -> Option<&Error> {
        None
    }
}

/// A step `s`, and the change `y` of the gradient along it.
pub(super) struct Secant<'a> {
    pub s: &'a [f64],
    pub y: &'a [f64],
    /// `y's`.
    pub curvature: f64,
    /// `s'Bs`, where `B` is the inverse of `H`: the curvature that `H` predicted.
    pub predicted: f64,
}

impl<'a> Secant<'a> {
    /// `s` is `-alpha H gradient`. `None` if the curvature is too small to learn from; the test is relative, because an
    /// absolute one would skip every step of a small loss.
    pub(super) fn new(s: &'a [f64], y: &'a [f64], alpha: f64, gradient: &[f64], ranks: &Ranks) -> Option<Self> {
        let [curvature, yy, ss, slope] = ranks.totals([dot(y, s), dot(y, y), dot(s, s), dot(s, gradient)]);
        (curvature > 1e-14 * yy.sqrt() * ss.sqrt()).then(|| Self { s, y, curvature, predicted: -alpha * slope })
    }
}
