//! The CPU engine. An evaluation has three rounds, each shared among the threads:
//!
//! 1. each separable body fills its [table](table);
//! 2. each [task](task) computes its loss, and its derivatives by the tables or by the parameters;
//! 3. each row of the gradients gathers its tasks' results, in order.
//!
//! How work is cut depends on the objective alone, so the bits do not depend on the number of threads.

mod expansion;
mod grid;
mod grid_free;
mod kernels;
mod pointwise;
mod probe;
mod residuals;
mod scattered;
mod scratch;
mod stencil;
mod sweep;
mod table;
mod task;

use std::ops::Range;

pub use probe::Probe;
use rayon::prelude::*;
pub(crate) use residuals::Residuals;
use scratch::{Scratch, Scratches};
use table::{Requests, Table, Tap};
use task::{Task, Work};

use crate::{Engine, Error, Evaluation, Gradients, GridFree, Objective, Real};

/// The networks that one patch may involve: two subdomains', and one of constants.
const MOST_SIDES: usize = 3;

/// Multiply-adds: the least that is worth a task of its own, and the least that is worth waking threads for.
const TASK_COST: usize = 2_000_000;
const PARALLEL_COST: usize = 4_000_000;
const MOST_TASKS_A_PATCH: usize = 32;

/// Cuts `count` items that cost `each` into even runs.
fn chunks(count: usize, each: usize) -> impl Iterator<Item = Range<usize>> {
    let parts = (count.saturating_mul(each) / TASK_COST).clamp(1, MOST_TASKS_A_PATCH).min(count);
    (0..parts).map(move |part| count * part / parts..count * (part + 1) / parts)
}

/// What one row of the gradients is made of.
#[derive(Clone, Default)]
struct Row {
    /// The task and the side of each finished gradient.
    gradients: Vec<(usize, usize)>,
    pulls: Vec<Pull>,
}

/// The taps that one row carries back through one table.
#[derive(Clone)]
struct Pull {
    table: usize,
    /// The task, and the tap's index in it.
    taps: Vec<(usize, usize)>,
    /// How many channels of each tile the active ones read.
    channels: Vec<usize>,
}

impl Pull {
    fn active_taps<'a, T: Real>(&'a self, tasks: &'a [Task<T>]) -> impl Iterator<Item = &'a Tap<T>> {
        self.taps.iter().filter(|&&(task, _)| tasks[task].active).map(|&(task, tap)| &tasks[task].work.taps()[tap])
    }
}

pub(crate) struct Native<T> {
    tables: Vec<Table<T>>,
    tasks: Vec<Task<T>>,
    /// Arranged as the evaluation's gradients.
    rows: Vec<Vec<Row>>,
    /// The multiply-adds of an evaluation; `None` until the active tasks have been scheduled.
    cost: Option<usize>,
    scratches: Scratches<T>,
    evaluation: Evaluation<T>,
}

impl<T: Real> Native<T> {
    pub(crate) fn new(objective: &Objective, gradients: Gradients, grid_free: GridFree) -> Result<Self, Error> {
        let (layout, mut requests, mut tasks) = (objective.layout(), Requests::new(&objective.networks), Vec::new());
        for (index, patch) in objective.patches.iter().enumerate() {
            assert!(patch.networks.len() <= MOST_SIDES, "a patch has at most three networks");
            let works =
                Work::split(objective, &layout, patch, grid_free, &mut requests).map_err(|e| e.in_patch(index))?;
            tasks.extend(works.into_iter().map(|work| Task {
                patch: index,
                term: patch.term,
                work,
                active: true,
                loss: 0.0,
            }));
        }
        let (tables, evaluation) = (requests.tables(&layout), Evaluation::zeros(objective, gradients));
        let mut rows: Vec<_> = evaluation.gradients.iter().map(|rows| vec![Row::default(); rows.len()]).collect();
        let terms = objective.terms_by_network();
        for (index, task) in tasks.iter().enumerate() {
            let row = |network: usize| gradients.row(&terms[network], task.term);
            let sides = objective.patches[task.patch].networks.iter().take(task.work.gradients().len());
            sides.enumerate().for_each(|(side, &network)| rows[network][row(network)].gradients.push((index, side)));
            for (place, tap) in task.work.taps().iter().enumerate() {
                let network = tables[tap.table].network;
                let pulls = &mut rows[network][row(network)].pulls;
                match pulls.iter_mut().find(|pull| pull.table == tap.table) {
                    Some(pull) => pull.taps.push((index, place)),
                    None => pulls.push(Pull { table: tap.table, taps: vec![(index, place)], channels: Vec::new() }),
                }
            }
        }
        Ok(Self { tables, tasks, rows, cost: None, scratches: Scratches::new(), evaluation })
    }

    /// Works out which tiles and channels of the tables the active tasks need, and gives the total cost.
    fn schedule(&mut self) -> usize {
        let mut cost: usize = self.tasks.iter().filter(|task| task.active).map(|task| task.work.cost()).sum();
        self.tables.iter_mut().for_each(Table::want_nothing);
        for pull in self.rows.iter_mut().flatten().flat_map(|row| &mut row.pulls) {
            let (table, mut channels) = (&mut self.tables[pull.table], std::mem::take(&mut pull.channels));
            table.want(pull.active_taps(&self.tasks), &mut channels);
            cost += 2 * table.cost(&channels);
            pull.channels = channels;
        }
        cost + self.tables.iter().map(Table::forward_cost).sum::<usize>()
    }
}

impl Row {
    fn gather<T: Real>(
        &self,
        parameters: &[T],
        tables: &[Table<T>],
        tasks: &[Task<T>],
        out: &mut [T],
        scratch: &mut Scratch<T>,
    ) {
        out.fill(T::ZERO);
        for &(task, side) in self.gradients.iter().filter(|&&(task, _)| tasks[task].active) {
            kernels::add_to(out, &tasks[task].work.gradients()[side]);
        }
        for pull in &self.pulls {
            tables[pull.table].backward(parameters, pull.active_taps(tasks), &pull.channels, out, scratch);
        }
    }
}

/// Does `job` for each item and its index.
fn for_each<I: Send>(parallel: bool, items: &mut [I], job: impl Fn(usize, &mut I) + Sync) {
    if parallel {
        items.par_iter_mut().with_max_len(1).enumerate().for_each(|(index, item)| job(index, item));
    } else {
        items.iter_mut().enumerate().for_each(|(index, item)| job(index, item));
    }
}

impl<T: Real> Engine<T> for Native<T> {
    fn evaluate(&mut self, parameters: &[T]) -> Result<&Evaluation<T>, Error> {
        let cost = self.cost.unwrap_or_else(|| self.schedule());
        self.cost = Some(cost);
        let parallel = cost * size_of::<T>() >= PARALLEL_COST * size_of::<f32>() && rayon::current_num_threads() > 1;
        let Self { tables, tasks, rows, scratches, evaluation, .. } = self;
        for_each(parallel, tables, |_, table| table.forward(parameters));
        for_each(parallel, tasks, |_, task| {
            task.loss =
                if task.active { scratches.with(|scratch| task.work.run(parameters, tables, scratch)) } else { 0.0 };
        });
        for_each(parallel, &mut evaluation.gradients, |network, gradients| {
            for_each(parallel, gradients, |row, out| {
                scratches.with(|scratch| rows[network][row].gather(parameters, tables, tasks, out, scratch));
            });
        });
        evaluation.losses.fill(0.0);
        tasks.iter().for_each(|task| evaluation.losses[task.term] += task.loss);
        Ok(evaluation)
    }

    fn set_active(&mut self, patch: usize, active: bool) {
        let first = self.tasks.partition_point(|task| task.patch < patch);
        self.tasks[first..].iter_mut().take_while(|task| task.patch == patch).for_each(|task| task.active = active);
        self.cost = None;
    }

    fn operations(&self) -> Option<f64> {
        self.cost.map(|multiply_adds| 2.0 * multiply_adds as f64)
    }
}
