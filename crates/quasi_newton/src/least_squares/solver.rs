//! The iteration: one Jacobian, then damping trials until the loss falls.

use seamline_communicator::Partition;

use super::algebra::{self, Algebra};
use super::checks;
use super::cholesky::Cholesky;
use super::damping::Damping;
use super::options::{Options, Scaling};
use super::problem::{Problem, Structure};
use super::scales::Scales;
use super::tally::Tally;
use crate::{Error, State};

/// The finite-difference step for the second directional derivative, as a fraction of the velocity.
const PROBE: f64 = 0.1;
/// The second-order term of a step is used while it is shorter than this fraction of the first-order term.
const LARGEST_BEND: f64 = 0.75;
/// A trial with this gain ratio lowers the damping about as far as any could, so it is not corrected further.
const GOOD_GAIN: f64 = 0.9;
/// About the rounding error of JᵀJ, relative to its mean diagonal entry.
const LEAST_DAMPING: f64 = 1e-14;

/// Why no further step can be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// The loss is zero.
    ZeroLoss,
    /// No damping gives a step that lowers the loss: `x` is stationary to rounding error, or the Jacobian is wrong.
    NoDecrease,
    /// The loss or the Jacobian at `x` is not finite.
    NonFinite,
    /// The length of `x`, or the problem's structure, is not the one that the solver was made for.
    WrongShape,
}

/// Levenberg-Marquardt with geodesic acceleration (Transtrum and Sethna, 2012).
pub struct LevenbergMarquardt<A: ?Sized = Cholesky> {
    options: Options,
    damping: Damping,
    operations: u64,
    structure: Structure,
    scales: Scales,
    tally: Tally,
    algebra: Box<A>,
    current: Point,
    trial: Point,
    /// A correction of `trial` that may replace it.
    corrected: Point,
    /// Held negated, as is the acceleration, so that each solves a least-squares problem with no change of sign.
    velocity: Vec<f64>,
    acceleration: Vec<f64>,
    /// J times `velocity`: what the linear model takes off each residual.
    reduction: Vec<f64>,
}

/// Parameters with their residuals.
#[derive(Clone)]
struct Point {
    x: Vec<f64>,
    residuals: Vec<f64>,
    loss: f64,
}

impl Point {
    fn evaluate<P: Problem + ?Sized>(&mut self, problem: &mut P, tally: &Tally) -> Result<(), P::Error> {
        self.loss = f64::NAN;
        problem.residuals(&self.x, &mut self.residuals)?;
        self.loss = tally.over_residuals(|row| self.residuals[row] * self.residuals[row]);
        Ok(())
    }
}

impl LevenbergMarquardt {
    /// A solver for problems of this structure.
    ///
    /// # Errors
    ///
    /// If an option is out of range, and those of [`Cholesky::new`].
    pub fn new(structure: &Structure, options: Options) -> Result<Self, Error> {
        checks::options(&options)?;
        Self::with_algebra(structure, options, Box::new(Cholesky::new(structure)?))
    }
}

impl<A: ?Sized> LevenbergMarquardt<A> {
    /// A solver that leaves its linear algebra to an [`Algebra`] made for this structure.
    ///
    /// # Errors
    ///
    /// If an option is out of range.
    pub fn with_algebra(structure: &Structure, options: Options, algebra: Box<A>) -> Result<Self, Error> {
        checks::options(&options)?;
        let (parameters, residuals) = (structure.parameters(), structure.residuals());
        let point = Point { x: vec![0.0; parameters], residuals: vec![f64::NAN; residuals], loss: f64::NAN };
        Ok(Self {
            options,
            damping: Damping::new(options.damping),
            operations: 0,
            structure: structure.clone(),
            scales: Scales(vec![1.0; parameters]),
            tally: Tally::whole(structure),
            algebra,
            current: point.clone(),
            trial: point.clone(),
            corrected: point,
            velocity: vec![0.0; parameters],
            acceleration: vec![0.0; parameters],
            reduction: vec![0.0; residuals],
        })
    }

    /// Makes it one rank's part of a solver, with an algebra made
    /// [`among`](super::ConjugateGradients::among) the same ranks. They must all make the same calls, with the same
    /// values for the groups that several hold, and those stay the same.
    ///
    /// # Errors
    ///
    /// For [`Scaling::Marquardt`] on more than one rank.
    pub fn among(self, partition: &Partition) -> Result<Self, Error> {
        match (self.options.scaling, partition.ranks().size()) {
            (Scaling::Identity, _) | (_, 1) => Ok(Self { tally: Tally::new(&self.structure, partition), ..self }),
            (_, ranks) => {
                Err(Error::Setting { name: "the ranks for this scaling", expected: "1", found: ranks as f64 })
            }
        }
    }

    /// Its linear algebra.
    pub fn algebra(&self) -> &A {
        &self.algebra
    }

    /// Moves `x` to a point of lower loss, or leaves it as it is and says why.
    ///
    /// If `x` is where the last step left it, its residuals are not evaluated again: a problem whose residuals have
    /// changed needs a new solver.
    ///
    /// # Errors
    ///
    /// Those of the problem and the algebra, with `x` left as it is.
    pub fn step<P: Problem + ?Sized>(&mut self, x: &mut [f64], problem: &mut P) -> Result<Option<StopReason>, P::Error>
    where
        A: Algebra<P>,
    {
        if x.len() != self.current.x.len() || *problem.structure() != self.structure {
            return Ok(Some(StopReason::WrongShape));
        }
        if self.current.loss.is_nan() || self.current.x != x {
            self.current.x.copy_from_slice(x);
            self.current.evaluate(problem, &self.tally)?;
        }
        if !self.current.loss.is_finite() {
            return Ok(Some(StopReason::NonFinite));
        }
        if self.current.loss == 0.0 {
            return Ok(Some(StopReason::ZeroLoss));
        }
        let (trace, operations) = self.linearise(x, problem)?;
        self.operations += operations;
        if !trace.is_finite() {
            return Ok(Some(StopReason::NonFinite));
        }
        if trace == 0.0 || !self.search(trace / self.tally.all_parameters, problem)? {
            return Ok(Some(StopReason::NoDecrease));
        }
        std::mem::swap(&mut self.current, &mut self.trial);
        x.copy_from_slice(&self.current.x);
        Ok(None)
    }

    /// The sum of squares where the last step left `x`. Before the first step it is NaN.
    pub fn loss(&self) -> f64 {
        self.current.loss
    }

    /// The residuals where the last step left `x`. Before the first step they are NaN.
    pub fn residuals(&self) -> &[f64] {
        &self.current.residuals
    }

    /// The damping that the next step will try first, in the units of [`Options::damping`].
    pub fn damping(&self) -> f64 {
        self.damping.value()
    }

    /// The floating-point operations so far in products and factorisations, which do not depend on the number of
    /// threads. The problem's own work is not counted.
    pub fn operations(&self) -> u64 {
        self.operations
    }

    /// Replaces each right side `b` by (JᵀJ + λD)⁻¹`b`, with J at `x` and D as in [`Scaling`], and returns λ. The steps
    /// to come are not affected.
    ///
    /// λ is 1e-14 of the mean diagonal entry of D⁻¹JᵀJ, raised until the matrix factorises. So at a minimum, a unit
    /// vector gives a column of the parameters' covariance over the variance of a residual. With D = I, a diagonal
    /// entry near 1 / λ is that of a parameter which the residuals do not determine.
    ///
    /// # Errors
    ///
    /// The outer one is the problem's. The inner one says that a length or the structure is not the solver's, or that
    /// J is zero or not finite. Both leave the right sides as they are.
    pub fn solve_normal<P: Problem + ?Sized>(
        &mut self,
        x: &[f64],
        problem: &mut P,
        right_sides: &mut [Vec<f64>],
    ) -> Result<Result<f64, Error>, P::Error>
    where
        A: Algebra<P>,
    {
        if let Err(error) = checks::shapes(&self.structure, problem.structure(), x, right_sides) {
            return Ok(Err(error));
        }
        let (trace, _) = self.linearise(x, problem)?;
        let Some(lambda) = self.factorise_barely(trace / self.tally.all_parameters)? else {
            return Ok(Err(Error::Setting {
                name: "the trace of JᵀJ", expected: "positive and finite", found: trace
            }));
        };
        for b in right_sides {
            self.scales.apply(b);
            algebra::solve_normal(&mut *self.algebra, self.current.residuals.len(), lambda, b)?;
            self.scales.apply(b);
        }
        Ok(Ok(lambda))
    }

    /// The damping, the latest point and the count of operations, for [`restore`](Self::restore).
    pub fn state(&self) -> State<'_> {
        let state = State::new("levenberg-marquardt")
            .with_count("operations", self.operations)
            .with_float("loss", self.current.loss)
            .with_array("x", &self.current.x)
            .with_array("residuals", &self.current.residuals);
        self.damping.save(state)
    }

    /// Continues from a saved [`state`](Self::state). The [`Options`] but for the damping stay this solver's own.
    ///
    /// # Errors
    ///
    /// If it is not that of a solver for as many parameters and residuals. Nothing changes then.
    pub fn restore(&mut self, state: &State) -> Result<(), Error> {
        state.check_against(&self.state())?;
        (self.damping, self.operations) = (Damping::restored(state)?, state.count("operations")?);
        self.current.loss = state.float("loss");
        state.copy_to("x", &mut self.current.x);
        state.copy_to("residuals", &mut self.current.residuals);
        Ok(())
    }

    /// Forms the normal equations at `x`. Returns their trace, and the operations that it took.
    fn linearise<P: Problem + ?Sized>(&mut self, x: &[f64], problem: &mut P) -> Result<(f64, u64), P::Error>
    where
        A: Algebra<P>,
    {
        self.algebra.evaluate(x, problem)?;
        if let Scaling::Marquardt { floor } = self.options.scaling {
            let mut squares = vec![0.0; x.len()];
            self.algebra.column_squares(&mut squares)?;
            self.scales = Scales::equilibrating(&squares, floor);
            self.algebra.scale_columns(&self.scales.0)?;
        }
        let mut operations = 0;
        Ok((self.algebra.assemble(&mut operations)?, operations))
    }

    /// Factorises with as little damping as will do, and returns it.
    fn factorise_barely<P: Problem + ?Sized>(&mut self, mean_diagonal: f64) -> Result<Option<f64>, P::Error>
    where
        A: Algebra<P>,
    {
        for lambda in (0..16).map(|power| LEAST_DAMPING * 10_f64.powi(power) * mean_diagonal) {
            if lambda.is_normal() && self.algebra.factorise(lambda, &mut 0)? {
                return Ok(Some(lambda));
            }
        }
        Ok(None)
    }

    /// Raises the damping until `trial` has a lower loss. If it never does, the damping stays as it was.
    fn search<P: Problem + ?Sized>(&mut self, mean_diagonal: f64, problem: &mut P) -> Result<bool, P::Error>
    where
        A: Algebra<P>,
    {
        let mut damping = self.damping;
        while !damping.is_exhausted() {
            if !self.algebra.factorise(damping.value() * mean_diagonal, &mut self.operations)? {
                damping.reject_as_indefinite();
                continue;
            }
            self.propose(problem)?;
            if self.trial.loss < self.current.loss {
                damping.accept(self.gain());
                self.damping = damping;
                return Ok(true);
            }
            damping.reject();
        }
        Ok(false)
    }

    /// Makes `trial` the best point that the current factorisation offers.
    fn propose<P: Problem + ?Sized>(&mut self, problem: &mut P) -> Result<(), P::Error>
    where
        A: Algebra<P>,
    {
        algebra::solve(&mut *self.algebra, &self.current.residuals, &mut self.velocity, &mut self.operations)?;
        self.algebra.apply(&self.velocity, &mut self.reduction, &mut self.operations)?;
        // Where the acceleration is too large to trust, the plain step is still worth one evaluation.
        let bent = self.options.geodesic && self.accelerate(problem)?;
        self.place_trial(1.0);
        if !bent {
            return self.trial.evaluate(problem, &self.tally);
        }
        self.scales.subtract(0.5, &self.acceleration, &mut self.trial.x);
        self.trial.evaluate(problem, &self.tally)?;
        for _ in 0..self.options.corrections {
            if !self.trial.loss.is_finite() || self.gain() > GOOD_GAIN || !self.correct(problem)? {
                break;
            }
        }
        Ok(())
    }

    /// Finds the acceleration, and returns whether it is small enough to use.
    fn accelerate<P: Problem + ?Sized>(&mut self, problem: &mut P) -> Result<bool, P::Error>
    where
        A: Algebra<P>,
    {
        self.place_trial(PROBE);
        self.trial.evaluate(problem, &self.tally)?;
        // The second directional derivative is about 2 (r(x + hv) - r - hJv) / h².
        self.solve_for_defect(PROBE, 2.0 / (PROBE * PROBE))?;
        let [acceleration, velocity] = self.tally.norms([&self.acceleration, &self.velocity]);
        Ok(0.5 * acceleration < LARGEST_BEND * velocity)
    }

    /// One chord iteration on r(trial) = r + Jv, which the acceleration satisfies only to second order. Following the
    /// curve further allows less damping for the same gain. Returns whether `trial` improved.
    fn correct<P: Problem + ?Sized>(&mut self, problem: &mut P) -> Result<bool, P::Error>
    where
        A: Algebra<P>,
    {
        self.solve_for_defect(1.0, 1.0)?;
        self.corrected.x.copy_from_slice(&self.trial.x);
        self.scales.subtract(1.0, &self.acceleration, &mut self.corrected.x);
        self.corrected.evaluate(problem, &self.tally)?;
        let improved = self.corrected.loss < self.trial.loss;
        if improved {
            std::mem::swap(&mut self.trial, &mut self.corrected);
        }
        Ok(improved)
    }

    /// Sets `acceleration` to cancel `factor` times what the linear model misses at `trial`, `along` velocities away.
    fn solve_for_defect<P: Problem + ?Sized>(&mut self, along: f64, factor: f64) -> Result<(), P::Error>
    where
        A: Algebra<P>,
    {
        let defect = &mut self.corrected.residuals;
        for (row, defect) in defect.iter_mut().enumerate() {
            *defect = factor * (self.trial.residuals[row] - self.current.residuals[row] + along * self.reduction[row]);
        }
        algebra::solve(&mut *self.algebra, defect, &mut self.acceleration, &mut self.operations)
    }

    fn place_trial(&mut self, along: f64) {
        self.trial.x.copy_from_slice(&self.current.x);
        self.scales.subtract(along, &self.velocity, &mut self.trial.x);
    }

    /// The decrease of the loss at `trial` over the predicted |r|² - |r + Jv|², which only rounding can make negative.
    fn gain(&self) -> f64 {
        let (residuals, reduction) = (&self.current.residuals, &self.reduction);
        let predicted = self.tally.over_residuals(|row| reduction[row] * (2.0 * residuals[row] - reduction[row]));
        (self.current.loss - self.trial.loss) / predicted.max(f64::MIN_POSITIVE)
    }
}
