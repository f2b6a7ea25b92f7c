//! Times real training steps. It stands in for the driver, and so reads the clock and communicates.

use std::time::Instant;

use seamline_communicator::{Ranks, Traffic};
use seamline_pde_zoo::{Optimizer, Phase, Problem};
use serde::Serialize;

use crate::auto;
use crate::discretisation::Discretisation;
use crate::driver::check_ranks;
use crate::error::Error;
use crate::machine::{LinearSolver, Machine};
use crate::optimizers::{Stepper, stepper};
use crate::options::Options;
use crate::series::{Expansion, ExpansionState};

/// What [`bench`] measured.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Timing {
    /// The median, over ten equal stretches of steps, of the mean time of a step.
    pub ms_per_step: f64,
    /// The parameters of all networks.
    pub parameters: usize,
    /// The steps timed; fewer than were asked for if the optimizer stopped.
    pub steps: usize,
    /// The operations in the matrix products of a step, in billions, where the engine counts them.
    pub gflop_per_step: Option<f64>,
    /// The work of the linear solves, if Gauss-Newton solves by conjugate gradients.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conjugate_gradients: Option<Iterations>,
    /// The communication, if there are several ranks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<StepTraffic>,
}

/// The work of conjugate gradients.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Iterations {
    /// The mean number of systems in a step.
    pub solves_per_step: f64,
    /// The mean number of iterations on a system.
    pub iterations_per_solve: f64,
    /// The size of the coarse level in the last step.
    pub coarse_unknowns: usize,
}

/// What a rank hands over in a step, as a mean over ranks and steps.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct StepTraffic {
    /// The rounds of messages to neighbouring ranks.
    pub exchanges: f64,
    /// The bytes in them.
    pub sent_bytes: f64,
    /// The sums over all ranks.
    pub sums: f64,
    /// The bytes of the values summed.
    pub summed_bytes: f64,
}

/// Times real steps of a phase, by default the last, from the initial parameters.
/// Without a number of steps, it takes about two seconds' worth.
pub fn bench(
    problem: &Problem,
    options: &Options,
    phase: Option<usize>,
    steps: Option<usize>,
) -> Result<Timing, Error> {
    Bench { phase, steps, ..Bench::default() }.run(problem, options)
}

/// [`bench`] with further choices.
#[derive(Clone, Debug, Default)]
pub struct Bench {
    /// The phase to time.
    pub phase: Option<usize>,
    /// The steps to time.
    pub steps: Option<usize>,
    /// The ranks that share the subdomains. All must run it.
    pub ranks: Ranks,
    /// How Gauss-Newton solves its normal equations.
    pub linear_solver: LinearSolver,
}

impl Bench {
    /// Takes the steps.
    pub fn run(&self, problem: &Problem, options: &Options) -> Result<Timing, Error> {
        check_ranks(problem, options, &self.ranks)?;
        if let Some(convex) = problem.convex.as_ref().filter(|_| self.phase.is_none()) {
            let steps = self.steps.unwrap_or(3).max(1);
            let (ms_per_step, parameters) =
                Expansion::new(problem, convex, ExpansionState::default(), options).bench(steps);
            return Ok(Timing {
                ms_per_step,
                parameters,
                steps,
                gflop_per_step: None,
                conjugate_gradients: None,
                traffic: None,
            });
        }
        let machine = Machine { linear_solver: self.linear_solver, ..Machine::new(options.backend, &self.ranks) };
        let unknowns = problem.unknowns.iter().map(Into::into).collect();
        let discretisation = &Discretisation::new(problem, unknowns, options.seed, machine)?;
        let phases = problem.training.phases.as_deref();
        let count = phases.map_or(1, <[Phase]>::len);
        let index = self.phase.unwrap_or(count - 1);
        if index >= count {
            return Err(Error::NoSuchPhase { asked: index, phases: count });
        }
        let phase = phases.map_or(Phase { steps: None, optimizer: Optimizer::GaussNewton }, |phases| phases[index]);
        let (model, loss) = if phases.is_some() {
            let model = discretisation.configured_model();
            let loss = discretisation.loss(&discretisation.configured_sites()?, &model);
            (model, loss)
        } else {
            auto::first_round(discretisation)?
        };
        let mut stepper = stepper(discretisation, &phase, &loss, &model)?;
        // The first stretch warms the caches and is not counted.
        let (warm_up, first_pace) = self.stretch(stepper.as_mut(), self.steps.map(|steps| steps.div_ceil(10)))?;
        let traffic_before = self.ranks.traffic();
        let mut steps = 0;
        let mut paces = Vec::new();
        for index in 0..10 {
            let share = self.steps.map(|steps| steps / 10 + usize::from(index < steps % 10));
            let (done, pace) = self.stretch(stepper.as_mut(), share)?;
            paces.extend((done > 0).then_some(pace));
            steps += done;
        }
        paces.sort_by(f64::total_cmp);
        let taken = (warm_up + steps).max(1) as f64;
        Ok(Timing {
            ms_per_step: paces.get(paces.len() / 2).copied().unwrap_or(first_pace),
            parameters: model.parameters.len(),
            steps,
            traffic: (!self.ranks.is_alone()).then(|| self.traffic_since(traffic_before, steps)),
            gflop_per_step: stepper.operations().map(|operations| operations / 1e9 / taken),
            conjugate_gradients: stepper.effort().map(|effort| Iterations {
                solves_per_step: effort.solves as f64 / taken,
                iterations_per_solve: effort.iterations as f64 / effort.solves.max(1) as f64,
                coarse_unknowns: effort.coarse_unknowns,
            }),
        })
    }

    /// Takes so many steps, or a fifth of a second's worth. Gives their number and the milliseconds of each.
    fn stretch(&self, stepper: &mut dyn Stepper, steps: Option<usize>) -> Result<(usize, f64), Error> {
        let began = Instant::now();
        let mut done = 0;
        let has_time = || self.ranks.of_leader(began.elapsed().as_secs_f64()) < 0.2;
        while steps.map_or_else(has_time, |steps| done < steps) && stepper.step()?.is_none() {
            done += 1;
        }
        Ok((done, 1e3 * began.elapsed().as_secs_f64() / done.max(1) as f64))
    }

    fn traffic_since(&self, before: Traffic, steps: usize) -> StepTraffic {
        let counts = |traffic: Traffic| [traffic.exchanges, traffic.sent_bytes, traffic.sums, traffic.summed_bytes];
        let now = counts(self.ranks.traffic());
        let before = counts(before);
        let totals = self.ranks.totals(std::array::from_fn(|index| (now[index] - before[index]) as f64));
        let [exchanges, sent_bytes, sums, summed_bytes] =
            totals.map(|total| total / (self.ranks.size() * steps.max(1)) as f64);
        StepTraffic { exchanges, sent_bytes, sums, summed_bytes }
    }
}
