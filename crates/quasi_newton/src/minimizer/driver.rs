//! The iteration: search along the direction, move, learn from the step, and decide whether to stop.

use std::{fmt, mem};

use seamline_communicator::Ranks;

use super::broyden::{self, Member};
use super::dense::Dense;
use super::inverse_hessian::{InverseHessian, Secant};
use super::lbfgs::Lbfgs;
use super::line_search::{self, Line, Outcome, Sample};
use super::storage::{Matrix, Storage};
use super::triangle::Triangle;
use super::vector::{dot, set_combination, set_scaled};
use super::{Method, Options, StopReason, history};
use crate::state::mismatch;
use crate::{Error, State, memory};

/// A quasi-Newton method, one iteration at a time. It allocates only when it is made.
///
/// ```
/// use seamline_quasi_newton::{Method, Minimizer, Options};
///
/// let objective = |x: &[f64], gradient: &mut [f64]| {
///     gradient[0] = x[0].exp() - 2.0;
///     Ok::<_, std::io::Error>(x[0].exp() - 2.0 * x[0])
/// };
///
/// let mut x = [0.0];
/// let mut minimizer = Minimizer::new(Method::Lbfgs { memory: 10 }, x.len(), Options::default())?;
/// while minimizer.step(&mut x, objective)?.is_none() {
///     println!("{} after {} evaluations", minimizer.loss(), minimizer.evaluations());
/// }
/// assert!((x[0] - 2_f64.ln()).abs() < 1e-7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Minimizer {
    method: Method,
    options: Options,
    ranks: Ranks,
    inverse_hessian: Box<dyn InverseHessian>,
    /// Whether `H` is still the identity.
    fresh: bool,
    /// Whether `current` and `direction` belong to the objective that the next step will be given.
    evaluated: bool,
    current: Point,
    best: Point,
    trial: Point,
    direction: Vec<f64>,
    /// What the latest Wolfe step took off the loss, or 0 if there has been none from this start.
    decrease: f64,
    iterations: usize,
    evaluations: usize,
}

#[derive(Clone)]
struct Point {
    x: Vec<f64>,
    gradient: Vec<f64>,
    loss: f64,
}

impl Minimizer {
    /// A minimizer for `n` parameters.
    ///
    /// # Errors
    /// If `n` or the memory of L-BFGS is zero, the gradient tolerance is negative or NaN, or the inverse Hessian would
    /// not fit in [`Options::memory_limit`].
    pub fn new(method: Method, n: usize, options: Options) -> Result<Self, Error> {
        Self::with_matrix(method, n, options, None)
    }

    /// As [`new`](Self::new), but a dense method keeps its inverse Hessian in `matrix`, of `n` rows, if there is one.
    /// Call [`check_matrix`](Self::check_matrix) after each step. A [`state`](Self::state) is then a copy, which a
    /// minimizer with or without a matrix continues from, to rounding.
    ///
    /// # Errors
    /// Those of [`new`](Self::new), and the matrix's.
    pub fn with_matrix(
        method: Method,
        n: usize,
        options: Options,
        matrix: Option<Box<dyn Matrix>>,
    ) -> Result<Self, Error> {
        Self::build(method, n, options, matrix, &Ranks::default())
    }

    /// One rank's part of a minimizer, for its own `n` parameters. All ranks must make the same calls, and their
    /// objectives must return the same value: that of the whole.
    ///
    /// # Errors
    /// Those of [`new`](Self::new), and for a dense method on more than one rank.
    pub fn among(ranks: &Ranks, method: Method, n: usize, options: Options) -> Result<Self, Error> {
        let can_share = ranks.is_alone() || matches!(method, Method::Lbfgs { .. });
        require("the ranks of a dense method", "1", ranks.size() as f64, can_share)?;
        Self::build(method, n, options, None, ranks)
    }

    fn build(
        method: Method,
        n: usize,
        options: Options,
        matrix: Option<Box<dyn Matrix>>,
        ranks: &Ranks,
    ) -> Result<Self, Error> {
        require("the number of parameters", "at least 1", n as f64, n > 0)?;
        require("the gradient tolerance", "0 or more", options.gradient_tolerance, options.gradient_tolerance >= 0.0)?;
        let inverse_hessian = inverse_hessian(method, n, options.memory_limit, matrix, ranks)?;
        let point = Point { x: vec![0.0; n], gradient: vec![0.0; n], loss: f64::NAN };
        Ok(Self {
            method,
            options,
            ranks: ranks.clone(),
            inverse_hessian,
            fresh: true,
            evaluated: false,
            current: point.clone(),
            best: point.clone(),
            trial: point,
            direction: vec![0.0; n],
            decrease: 0.0,
            iterations: 0,
            evaluations: 0,
        })
    }

    /// Takes one iteration from `x`, and returns the reason if there should be no other. The loss at `x` never rises.
    ///
    /// `objective(x, gradient)` fills the gradient, which it gets as zeros, and returns the value. Where either is not
    /// finite, the step is shortened. If `x` is where the last step left it, it is not evaluated again, so a step
    /// typically calls `objective` once; see [`objective_changed`](Self::objective_changed).
    ///
    /// # Errors
    /// Those of `objective`. Then `x` is as it was, and the step can be tried again.
    pub fn step<E>(
        &mut self,
        x: &mut [f64],
        mut objective: impl FnMut(&[f64], &mut [f64]) -> Result<f64, E>,
    ) -> Result<Option<StopReason>, E> {
        if x.len() != self.direction.len() {
            return Ok(Some(StopReason::WrongLength));
        }
        if !(self.evaluated && self.current.x == x) {
            self.start_at(x, &mut objective)?;
            if !self.evaluated {
                return Ok(Some(StopReason::NonFiniteStart));
            }
        }
        if let Some(reason) = self.reason_to_stop() {
            return Ok(Some(reason));
        }

        let start = self.current.sample(0.0, &self.direction, &self.ranks);
        let alpha = self.first_step_length(start.slope);
        let outcome = line_search::search(&mut Ray { minimizer: self, objective }, start, alpha)?;
        let stuck = self.advance(outcome);
        x.copy_from_slice(&self.current.x);
        Ok(if stuck { Some(StopReason::LineSearchFailed) } else { self.reason_to_stop() })
    }

    /// Says whether a [`Matrix`] has failed. Later steps have no inverse Hessian to go by.
    ///
    /// # Errors
    /// The first failure.
    pub fn check_matrix(&self) -> Result<(), Error> {
        self.inverse_hessian.failure().cloned().map_or(Ok(()), Err)
    }

    /// Says that the next step gets a different objective, such as the same loss on newly drawn points. That step
    /// evaluates its start again, so that no update compares gradients of two objectives. The inverse Hessian is kept.
    pub fn objective_changed(&mut self) {
        self.evaluated = false;
    }

    /// The loss where the latest step left `x`. It is NaN before the first.
    pub fn loss(&self) -> f64 {
        self.current.loss
    }

    /// The gradient where the latest step left `x`. It is zero before the first.
    pub fn gradient(&self) -> &[f64] {
        &self.current.gradient
    }

    /// The number of line searches so far.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// The number of calls of the objective so far.
    pub fn evaluations(&self) -> usize {
        self.evaluations
    }

    /// The inverse Hessian, the latest point and the counts, for [`restore`](Self::restore). Nothing large is copied.
    pub fn state(&self) -> State<'_> {
        let state = State::new(self.method.name())
            .with_count("iterations", self.iterations as u64)
            .with_count("evaluations", self.evaluations as u64)
            .with_count("fresh", self.fresh.into())
            .with_count("evaluated", self.evaluated.into())
            .with_float("loss", self.current.loss)
            .with_float("decrease", self.decrease)
            .with_array("x", &self.current.x)
            .with_array("gradient", &self.current.gradient)
            .with_array("direction", &self.direction);
        self.inverse_hessian.save(state)
    }

    /// Continues from a saved [`state`](Self::state). The [`Options`] stay this minimizer's own.
    ///
    /// # Errors
    /// If it is not that of the same method for as many parameters. Nothing changes then.
    pub fn restore(&mut self, state: &State) -> Result<(), Error> {
        state.check_against(&self.state())?;
        let counts = (state.count("iterations")? as usize, state.count("evaluations")? as usize);
        self.inverse_hessian.restore(state)?;
        (self.iterations, self.evaluations) = counts;
        (self.fresh, self.evaluated) = (state.flag("fresh"), state.flag("evaluated"));
        (self.current.loss, self.decrease) = (state.float("loss"), state.float("decrease"));
        state.copy_to("x", &mut self.current.x);
        state.copy_to("gradient", &mut self.current.gradient);
        state.copy_to("direction", &mut self.direction);
        Ok(())
    }

    /// Replaces each vector of `n` parameters in a state of L-BFGS by what `recut` makes of it. That joins the ranks'
    /// states into one, or takes a rank's part out of it.
    ///
    /// # Errors
    /// If the state is not one for `n` parameters.
    pub fn recut(state: &mut State, n: usize, mut recut: impl FnMut(&[f64]) -> Vec<f64>) -> Result<(), Error> {
        for (name, array) in state.arrays.iter_mut().filter(|(name, _)| *name != "gram") {
            *array = match array.len() {
                length if name == "history" && n > 0 && length % n == 0 => history::recut(array, n, &mut recut).into(),
                length if length == n => recut(array).into(),
                length => return Err(mismatch(&format!("the length of `{name}`"), n, length)),
            };
        }
        Ok(())
    }

    /// Where the latest step left `x`.
    #[cfg(feature = "tch")]
    pub(super) fn point(&self) -> &[f64] {
        &self.current.x
    }

    fn evaluate_trial<E>(&mut self, objective: &mut impl FnMut(&[f64], &mut [f64]) -> Result<f64, E>) -> Result<(), E> {
        self.evaluations += 1;
        self.trial.gradient.fill(0.0);
        self.trial.loss = objective(&self.trial.x, &mut self.trial.gradient)?;
        Ok(())
    }

    fn start_at<E>(
        &mut self,
        x: &[f64],
        objective: &mut impl FnMut(&[f64], &mut [f64]) -> Result<f64, E>,
    ) -> Result<(), E> {
        self.trial.x.copy_from_slice(x);
        self.evaluate_trial(objective)?;
        mem::swap(&mut self.current, &mut self.trial);
        self.decrease = 0.0;
        let Point { x, gradient, loss } = &self.current;
        self.evaluated = loss.is_finite() && !self.ranks.any(x.iter().chain(gradient).any(|entry| !entry.is_finite()));
        if self.evaluated {
            self.inverse_hessian.descend(gradient, &mut self.direction);
        }
        Ok(())
    }

    fn first_step_length(&self, slope: f64) -> f64 {
        if self.fresh {
            // The identity knows nothing of the loss's scale, so its step starts at unit length.
            self.ranks.total(dot(&self.direction, &self.direction)).sqrt().recip()
        } else if self.decrease > 0.0 {
            // Expect as much as the last step gained (Nocedal and Wright, equation 3.60). Self-scaling keeps `H` on the
            // large side, so that always trying 1 first would take nearly two evaluations an iteration.
            (1.01 * 2.0 * self.decrease / -slope).min(1.0)
        } else {
            1.0
        }
    }

    /// Moves to what the search found and sets the next direction. Returns whether there is nothing left to try.
    fn advance(&mut self, outcome: Outcome) -> bool {
        self.iterations += 1;
        if outcome != Outcome::NoProgress {
            mem::swap(&mut self.current, &mut self.best);
        }
        if let Outcome::Wolfe(alpha) = outcome {
            self.decrease = self.best.loss - self.current.loss;
            self.learn(alpha);
            return false;
        }
        set_scaled(&mut self.direction, -1.0, &self.current.gradient);
        let was_fresh = mem::replace(&mut self.fresh, true);
        if !was_fresh {
            self.inverse_hessian.reset();
        }
        was_fresh
    }

    /// Updates `H` with the step that led from `best` to `current`.
    fn learn(&mut self, alpha: f64) {
        let (old, new) = (&self.best.gradient, &self.current.gradient);
        // The trial point is not in use between searches.
        let Point { x: s, gradient: y, .. } = &mut self.trial;
        set_scaled(s, alpha, &self.direction);
        set_combination(y, 1.0, new, -1.0, old);
        match Secant::new(s, y, alpha, old, &self.ranks) {
            Some(secant) => {
                self.inverse_hessian.update(&secant, new, &mut self.direction);
                self.fresh = false;
            }
            None => self.inverse_hessian.descend(new, &mut self.direction),
        }
    }

    fn reason_to_stop(&self) -> Option<StopReason> {
        if !self.ranks.any(!self.current.gradient.iter().all(|entry| entry.abs() <= self.options.gradient_tolerance)) {
            return Some(StopReason::GradientTolerance);
        }
        (self.iterations >= self.options.max_iterations).then_some(StopReason::IterationCap)
    }
}

impl fmt::Debug for Minimizer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Minimizer")
            .field("loss", &self.loss())
            .field("iterations", &self.iterations)
            .field("evaluations", &self.evaluations)
            .finish_non_exhaustive()
    }
}

impl Point {
    /// The slope is not finite if any entry of the gradient is not.
    fn sample(&self, alpha: f64, direction: &[f64], ranks: &Ranks) -> Sample {
        Sample { alpha, loss: self.loss, slope: ranks.total(dot(&self.gradient, direction)) }
    }
}

/// The objective along a minimizer's direction.
struct Ray<'a, F> {
    minimizer: &'a mut Minimizer,
    objective: F,
}

impl<E, F: FnMut(&[f64], &mut [f64]) -> Result<f64, E>> Line for Ray<'_, F> {
    type Error = E;

    fn sample(&mut self, alpha: f64) -> Result<Sample, E> {
        let minimizer = &mut *self.minimizer;
        set_combination(&mut minimizer.trial.x, 1.0, &minimizer.current.x, alpha, &minimizer.direction);
        minimizer.evaluate_trial(&mut self.objective)?;
        Ok(minimizer.trial.sample(alpha, &minimizer.direction, &minimizer.ranks))
    }

    fn keep(&mut self) {
        mem::swap(&mut self.minimizer.best, &mut self.minimizer.trial);
    }
}

fn require(name: &'static str, expected: &'static str, found: f64, holds: bool) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting { name, expected, found }) }
}

fn inverse_hessian(
    method: Method,
    n: usize,
    limit: Option<u64>,
    matrix: Option<Box<dyn Matrix>>,
    ranks: &Ranks,
) -> Result<Box<dyn InverseHessian>, Error> {
    let member: Member = match method {
        Method::SsBroyden => broyden::ss_broyden,
        Method::SsBfgs => broyden::ss_bfgs,
        Method::Bfgs => broyden::bfgs,
        Method::Lbfgs { memory } => {
            require("the memory of L-BFGS", "at least 1", memory as f64, memory > 0)?;
            memory::check("the history of L-BFGS", Lbfgs::bytes(memory, n), limit, "remember fewer steps")?;
            return Ok(Box::new(Lbfgs::new(memory, n, ranks.clone())));
        }
    };
    if let Some(matrix) = matrix {
        return Ok(Box::new(Dense::new(member, Storage::elsewhere(matrix, n)?, n)));
    }
    memory::check("the dense inverse Hessian", Triangle::bytes(n), limit, "use L-BFGS, or fewer parameters")?;
    Ok(Box::new(Dense::new(member, Storage::Memory(Triangle::identity(n)), n)))
}
