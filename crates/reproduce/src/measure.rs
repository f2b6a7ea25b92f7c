//! A run, reduced to the numbers that tables and claims are made of.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use seamline_collocation::{Counts, Couplings, Slab, Stream};
use seamline_pde_zoo::{Contact, Coupling};
use seamline_plot::statistics::mean;
use seamline_sampling::Grid;
use seamline_trainer::{Oracle, Run, Solution, Stop, Term};
use serde::{Deserialize, Serialize};

use crate::experiment::Experiment;

/// The nodes along each axis of a subdomain, for [`Measure::NodeError`].
const NODES: usize = 51;

/// The points inside a subdomain, to which those for [`Measure::FluxJump`] are in proportion.
const FRESH_POINTS: usize = 8192;

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Measure {
    /// Eq. 22, at the last step.
    #[default]
    Error,
    /// Eq. 22, at the record with the least loss.
    #[serde(rename = "best-loss error")]
    BestLossError,
    /// Eq. 22, on a grid that includes the subdomain's edges and corners.
    #[serde(rename = "node error")]
    NodeError,
    /// Eq. 23.
    Jump,
    /// The root mean square of the jump in the normal flux, over the sum of those of its terms.
    #[serde(rename = "flux jump")]
    FluxJump,
    /// The mean square of the equations' residuals.
    #[serde(rename = "equation loss")]
    EquationLoss,
    /// The mean square of the boundary's misfits.
    #[serde(rename = "boundary loss")]
    BoundaryLoss,
    /// Eq. 10, before surgery: its mean over pairs of terms and over training.
    #[serde(rename = "term cosine")]
    TermCosine,
    /// Milliseconds a step. It belongs to a row, and is measured apart from the runs.
    Time,
}

/// What is kept of one run.
#[derive(Deserialize, Serialize)]
pub(crate) struct Record {
    pub(crate) row: String,
    pub(crate) seed: u64,
    pub(crate) steps: usize,
    pub(crate) stop: Stop,
    /// A value for each subdomain, or for each interface.
    pub(crate) measures: BTreeMap<Measure, Vec<f64>>,
}

impl Record {
    /// A measure in the subdomain or interface numbered `part` from 0, or else its mean over all.
    pub(crate) fn value(&self, measure: Measure, part: Option<usize>) -> Option<f64> {
        let parts = self.measures.get(&measure)?;
        part.map_or(Some(mean(parts)), |part| parts.get(part).copied())
    }
}

pub(crate) fn record(experiment: &Experiment, label: &str, run: &Run) -> Result<Record> {
    let summary = &run.solution.summary;
    let mut measures = BTreeMap::new();
    for measure in experiment.measures().filter(|&measure| measure != Measure::Time) {
        let values = measure.of(run).filter(|values| values.iter().all(|value| value.is_finite()));
        let values = values.with_context(|| format!("`{label}`, seed {}, has no {}", summary.seed, measure.name()))?;
        measures.insert(measure, values.into_iter().map(rounded).collect());
    }
    Ok(Record { row: label.to_owned(), seed: summary.seed, steps: summary.steps, stop: summary.stop_reason, measures })
}

/// To four significant digits, which keeps the files small.
pub(crate) fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().expect("a number was written")
}

impl Measure {
    /// As the files spell it.
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().expect("a measure is written as its name").to_owned()
    }

    fn of(self, run: &Run) -> Option<Vec<f64>> {
        let Run { problem, solution: Solution { summary, history, .. } } = run;
        let subdomains = 0..problem.subdomains.len();
        let weights = problem.training.weights;
        let scores = |scores: &[(String, Option<f64>)]| scores.iter().map(|&(_, score)| score).collect();
        let losses = |term: fn(usize) -> Term, weight: Option<f64>| {
            let index = |subdomain| history.terms.iter().position(|name| *name == term(subdomain).name(problem));
            subdomains.clone().map(|q| Some(history.records.last()?.losses[index(q)?] / weight?)).collect()
        };
        match self {
            Self::Error => scores(&summary.scores.as_ref()?.relative_l2),
            Self::Jump => scores(&summary.scores.as_ref()?.interface_l2),
            Self::BestLossError => {
                let totals = history.records.iter().map(|record| (record.losses.iter().sum::<f64>(), record));
                Some(totals.min_by(|a, b| a.0.total_cmp(&b.0))?.1.relative_l2.clone())
            }
            Self::NodeError => subdomains.map(|subdomain| node_error(run, subdomain)).collect(),
            Self::FluxJump => flux_jumps(run),
            Self::EquationLoss => losses(Term::Equation, weights.equation),
            Self::BoundaryLoss => losses(Term::Boundary, weights.boundary),
            Self::TermCosine => {
                let cosines = |q: usize| Vec::from_iter(history.records.iter().map(|r| r.conflicts[q].between_terms));
                Some(subdomains.map(|subdomain| mean(&cosines(subdomain))).collect())
            }
            Self::Time => None,
        }
    }
}

fn node_error(run: &Run, subdomain: usize) -> Option<f64> {
    let bounds = run.problem.geometry.regions()[subdomain].as_box()?;
    let nodes = Grid::even(&bounds, &vec![NODES; bounds.dimension]).to_cloud();
    let exact = Oracle::new(&run.problem).ok()?.at(subdomain, &nodes).swap_remove(0)?;
    let found = run.solution.model.fields(subdomain).at(&nodes).swap_remove(0);
    let misfit: f64 = found.iter().zip(&exact).map(|(found, exact)| (found - exact).powi(2)).sum();
    Some((misfit / exact.iter().map(|exact| exact * exact).sum::<f64>()).sqrt())
}

/// The first flux jump of each interface, on points that training never saw, and whatever it matched.
fn flux_jumps(Run { problem, solution }: &Run) -> Option<Vec<f64>> {
    let slab = Slab::whole(problem);
    let counts = vec![Counts::scattered(slab.axes(), FRESH_POINTS); problem.subdomains.len()];
    let rng = &mut Stream::Verdict.rng(solution.summary.seed);
    let sites = seamline_collocation::draw(&slab, &counts, Couplings::Defining, rng).ok()?;
    let root_mean_square = |values: &Vec<f64>| mean(&Vec::from_iter(values.iter().map(|value| value * value))).sqrt();
    let jump = |between: [usize; 2], is_overlap: bool| {
        let site = sites.iter().find(|site| site.term == Term::Interface(between))?;
        let contact = if is_overlap { Contact::Overlap } else { Contact::Surface };
        let jump = problem.coupling_conditions(between, contact, &Coupling::Flux).into_iter().next()?.formula;
        let formulas = Vec::from_iter([jump.clone()].into_iter().chain(jump.addends()));
        let columns = solution.model.sampler(&between, &formulas).at(&site.points.cloud());
        Some(root_mean_square(&columns[0]) / columns[1..].iter().map(root_mean_square).sum::<f64>())
    };
    problem.geometry.interfaces().iter().map(|interface| jump(interface.between, interface.overlap.is_some())).collect()
}
