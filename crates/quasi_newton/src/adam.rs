//! Adam (Kingma and Ba 2015, "Adam: A Method for Stochastic Optimization", Algorithm 1).

use fearless_simd::{Level, dispatch};

use crate::{Error, State};

const BETA1: f64 = 0.9;
const BETA2: f64 = 0.999;
const EPSILON: f64 = 1e-8;

/// The type of the parameters that [`Adam`] updates: `f32` or `f64`.
pub trait Scalar: sealed::Kernel {}

/// Adam with the constants of optax and PyTorch: decay rates 0.9 and 0.999, and epsilon 1e-8.
///
/// ```
/// use seamline_quasi_newton::Adam;
///
/// let mut x = [3.0_f32, -2.0];
/// let mut adam = Adam::new(x.len(), 0.1);
/// for _ in 0..300 {
///     let gradient = x.map(|x| 2.0 * x);
///     adam.step(&mut x, &gradient)?;
/// }
/// assert!(x.iter().all(|x| x.abs() < 1e-4));
/// # Ok::<(), seamline_quasi_newton::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Adam<T> {
    learning_rate: f64,
    /// The decay rates to the power of the number of steps taken.
    decay: (f64, f64),
    mean: Vec<T>,
    mean_square: Vec<T>,
}

impl<T: Scalar> Adam<T> {
    /// An optimizer for `len` parameters.
    pub fn new(len: usize, learning_rate: f64) -> Self {
        let zeros = vec![T::NO_MOMENT; len];
        Self { learning_rate, decay: (1.0, 1.0), mean: zeros.clone(), mean_square: zeros }
    }

    /// Sets the learning rate of the steps to come. The moments are kept.
    pub fn set_learning_rate(&mut self, learning_rate: f64) {
        self.learning_rate = learning_rate;
    }

    /// Moves `params` one step against `gradient`.
    ///
    /// # Errors
    /// If either slice does not have the length given to [`new`](Self::new). Nothing changes then.
    pub fn step(&mut self, params: &mut [T], gradient: &[T]) -> Result<(), Error> {
        let expected = self.mean.len();
        for (what, found) in [("parameters", params.len()), ("gradient entries", gradient.len())] {
            if found != expected {
                return Err(Error::Length { what, expected, found });
            }
        }
        // Flushed for the same reason as the moments, long after they stop mattering.
        let decayed = |power: f64, rate: f64| if power < 1e-30 { 0.0 } else { power * rate };
        self.decay = (decayed(self.decay.0, BETA1), decayed(self.decay.1, BETA2));

        // Folding both bias corrections into two scalars leaves one root and one division an entry.
        let root = (1.0 - self.decay.1).sqrt();
        let rate = self.learning_rate * root / (1.0 - self.decay.0);
        T::adam_pass(params, gradient, &mut self.mean, &mut self.mean_square, rate, EPSILON * root);
        Ok(())
    }

    /// The moments and the learning rate, for [`restore`](Self::restore).
    pub fn state(&self) -> State<'_, T> {
        State::new("adam")
            .with_float("learning_rate", self.learning_rate)
            .with_float("mean_decay", self.decay.0)
            .with_float("mean_square_decay", self.decay.1)
            .with_array("mean", &self.mean)
            .with_array("mean_square", &self.mean_square)
    }

    /// Continues from a saved [`state`](Self::state).
    ///
    /// # Errors
    /// If it is not that of Adam for as many parameters. Nothing changes then.
    pub fn restore(&mut self, state: &State<T>) -> Result<(), Error> {
        state.check_against(&self.state())?;
        self.learning_rate = state.float("learning_rate");
        self.decay = (state.float("mean_decay"), state.float("mean_square_decay"));
        state.copy_to("mean", &mut self.mean);
        state.copy_to("mean_square", &mut self.mean_square);
        Ok(())
    }
}

mod sealed {
    /// Written once a type, not generically, so that the loop is compiled with this crate's
    /// optimisation level and not its caller's.
    pub trait Kernel: Copy + 'static {
        const NO_MOMENT: Self;

        /// Its bits.
        fn to_word(self) -> u64;

        fn from_word(word: u64) -> Self;

        fn adam_pass(
            params: &mut [Self],
            gradient: &[Self],
            mean: &mut [Self],
            mean_square: &mut [Self],
            rate: f64,
            epsilon: f64,
        );
    }
}

macro_rules! impl_scalar {
    ($scalar:ty) => {
        impl Scalar for $scalar {}

        impl sealed::Kernel for $scalar {
            const NO_MOMENT: Self = 0.0;

            fn to_word(self) -> u64 {
                self.to_bits().into()
            }

            fn from_word(word: u64) -> Self {
                Self::from_bits(word as _)
            }

            fn adam_pass(
                params: &mut [Self],
                gradient: &[Self],
                mean: &mut [Self],
                mean_square: &mut [Self],
                rate: f64,
                epsilon: f64,
            ) {
                /// A moment whose gradient stays zero would decay into the subnormal numbers and
                /// stick there, where many CPUs are far slower. It is flushed well above them.
                #[inline(always)]
                fn average(old: $scalar, sample: $scalar, decay: f64) -> $scalar {
                    let new = decay as $scalar * old + (1.0 - decay) as $scalar * sample;
                    if new.abs() < <$scalar>::MIN_POSITIVE / <$scalar>::EPSILON { 0.0 } else { new }
                }

                dispatch!(Level::new(), _ => {
                    let (rate, epsilon) = (rate as Self, epsilon as Self);
                    let moments = mean.iter_mut().zip(mean_square);
                    for ((param, &g), (m, v)) in params.iter_mut().zip(gradient).zip(moments) {
                        let (new_m, new_v) = (average(*m, g, BETA1), average(*v, g * g, BETA2));
                        *param -= rate * (new_m / (new_v.sqrt() + epsilon));
                        (*m, *v) = (new_m, new_v);
                    }
                });
            }
        }
    };
}

impl_scalar!(f32);
impl_scalar!(f64);

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    /// Runs both precisions beside Algorithm 1 as printed. The length leaves a vector remainder,
    /// and the gradients span sizes on both sides of epsilon.
    #[test]
    fn follows_the_published_algorithm() {
        const LEN: usize = 77;
        let (mut single, mut double) = (Adam::new(LEN, 0.0), Adam::new(LEN, 0.0));
        let (mut x32, mut x64) = ([0.0_f32; LEN], [0.0_f64; LEN]);
        let (mut x, mut m, mut v) = ([0.0; LEN], [0.0; LEN], [0.0; LEN]);
        for t in 1..=1000 {
            let rate = 1e-2 / f64::from(t).sqrt();
            let g: [f64; LEN] =
                std::array::from_fn(|i| (f64::from(t) * 0.1 + i as f64).sin() * 10_f64.powi(i as i32 % 14 - 11));
            for i in 0..LEN {
                m[i] = 0.9 * m[i] + 0.1 * g[i];
                v[i] = 0.999 * v[i] + 0.001 * g[i] * g[i];
                let m_hat = m[i] / (1.0 - 0.9_f64.powi(t));
                let v_hat = v[i] / (1.0 - 0.999_f64.powi(t));
                x[i] -= rate * m_hat / (v_hat.sqrt() + 1e-8);
            }
            single.set_learning_rate(rate);
            single.step(&mut x32, &g.map(|g| g as f32)).unwrap();
            double.set_learning_rate(rate);
            double.step(&mut x64, &g).unwrap();
        }
        assert_abs_diff_eq!(x64[..], x[..], epsilon = 1e-13);
        assert_abs_diff_eq!(x32.map(f64::from)[..], x[..], epsilon = 1e-6);
    }

    #[test]
    fn moments_reach_zero_without_becoming_subnormal() {
        let mut adam = Adam::new(1, 1e-3);
        let mut x = [1.0_f32];
        adam.step(&mut x, &[1.0]).unwrap();
        for _ in 0..100_000 {
            adam.step(&mut x, &[0.0]).unwrap();
            assert!(!adam.mean[0].is_subnormal() && !adam.mean_square[0].is_subnormal());
        }
        assert_eq!((adam.mean[0], adam.mean_square[0], adam.decay), (0.0, 0.0, (0.0, 0.0)));
    }

    #[test]
    fn wrong_lengths_are_refused() {
        let mut adam = Adam::new(2, 1e-3);
        let mut message = |x: &mut [f64], g: &[f64]| adam.step(x, g).unwrap_err().to_string();
        assert_eq!(message(&mut [0.0; 3], &[0.0; 2]), "expected 2 parameters, found 3");
        assert_eq!(message(&mut [0.0; 2], &[0.0; 1]), "expected 2 gradient entries, found 1");
    }
}
