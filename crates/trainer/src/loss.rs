//! The loss of the paper's eq. 4: sites, scaled and weighted, in the form that engines take.

use std::ops::Range;

use rayon::prelude::*;
use seamline_collocation::{Misfit, Site};
use seamline_engine::{Objective, Patch, Probe};
use seamline_expr::{Expr, Var};
use seamline_model::{Networks, Term};
use seamline_pde_zoo::{Problem, Weights, describe};

use crate::error::Error;
use crate::scales::Scales;
use crate::share::Share;

/// Grids of which each Adam step uses `batch`, drawn at random (Algorithm 2).
#[derive(Clone, Debug)]
pub(crate) struct Pool {
    pub(crate) grids: usize,
    pub(crate) batch: usize,
    /// The grids' patches. The range is empty on a rank that does not hold them.
    pub(crate) patches: Range<usize>,
}

/// Sites in the form that engines take.
#[derive(Clone)]
pub(crate) struct Loss {
    /// All terms, but only the networks that this rank holds, in the share's order, and the patches of its own subdomains.
    pub(crate) objective: Objective,
    pub(crate) terms: Vec<Term>,
    pub(crate) pools: Vec<Pool>,
    pub(crate) share: Share,
}

impl Loss {
    /// The loss of a model at `sites`, which are in the order of their terms. Each term is a mean over all its points,
    /// except that all observations count alike. Without `scales`, misfits stay in the problem's units.
    pub(crate) fn new(
        sites: &[Site],
        model: &Networks,
        scales: Option<&Scales>,
        weights: &Weights,
        share: Share,
    ) -> Self {
        let mut terms = Vec::new();
        let mut held = Vec::new();
        let mut pools = Vec::new();
        let is_data = |site: &&Site| matches!(site.term, Term::Data(_));
        let observations: usize = sites.iter().filter(is_data).map(|site| site.points.count()).sum();
        for sites in sites.chunk_by(|a, b| a.term == b.term) {
            let points = if is_data(&&sites[0]) { observations } else { sites.iter().map(|s| s.points.count()).sum() };
            let first = held.len();
            held.extend(sites.iter().filter(|site| share.holds(site.term)).map(|site| (site, terms.len(), points)));
            pools.extend(sites[0].batch.map(|batch| Pool { grids: sites.len(), batch, patches: first..held.len() }));
            terms.push(sites[0].term);
        }
        let patch = |(site, term, points): (&Site, usize, usize)| {
            let mut networks = Vec::from_iter(site.term.subdomains().iter().filter_map(|&q| share.partition.place(q)));
            let constants = networks.len();
            let mut vars = site.misfits.iter().flat_map(|misfit| misfit.formula.vars());
            networks.extend(share.partition.common().filter(|_| vars.any(|var| matches!(var, Var::Unknown(_)))));
            let residual = |misfit: &Misfit| {
                let unit = scales.map_or(1.0, |scales| scales.unit(site, &misfit.formula));
                model.in_outputs(&misfit.formula, 0, constants) * (misfit.role.weight(weights).sqrt() / unit)
            };
            let residuals = site.misfits.iter().map(residual).collect();
            let weight = site.points.count() as f64 / points as f64;
            Patch { term, networks, points: site.points.clone(), residuals, weight }
        };
        let patches = held.into_par_iter().map(patch).collect();
        let all = model.trained_networks();
        let networks = share.partition.items().iter().map(|&network| all[network].clone()).collect();
        Self { objective: Objective { networks, terms: terms.len(), patches }, terms, pools, share }
    }

    /// Formulas of a patch's networks at its points, one column each.
    pub(crate) fn probe(&self, patch: &Patch, formulas: &[Expr], model: &Networks) -> Vec<Vec<f64>> {
        let side =
            |&place: &usize| (&self.objective.networks[place], &model.parameters[self.share.ranges[place].clone()]);
        let (networks, parameters): (Vec<_>, Vec<_>) = patch.networks.iter().map(side).unzip();
        Probe::new(&networks, formulas).evaluate(&parameters, &patch.points.cloud())
    }

    /// A sentence on where a model's residuals or their slopes are not finite, or else largest: the loss may have
    /// overflowed only in a lower precision, or only once squared. Collective, and only the leader is told the place.
    pub(crate) fn trace_overflow(&self, problem: &Problem, model: &Networks) -> String {
        let mut largest = 0.0;
        let mut place = String::new();
        for patch in &self.objective.patches {
            let slopes = patch.residuals.iter().flat_map(|r| r.fields().map(|field| r.derivative(Var::Field(field))));
            let formulas = Vec::from_iter(patch.residuals.iter().cloned().chain(slopes));
            let cloud = patch.points.cloud();
            for (index, column) in self.probe(patch, &formulas, model).iter().enumerate() {
                for (point, &value) in column.iter().enumerate() {
                    let size = if value.is_nan() { f64::INFINITY } else { value.abs() };
                    if size > largest {
                        let term = self.terms[patch.term].name(problem);
                        let what = if index < patch.residuals.len() { "residual" } else { "slope of the residual" };
                        let point = describe(&problem.variables(), &cloud.row(point));
                        largest = size;
                        place = format!(": in `{term}` the {what} became {value:.1e} at {point}");
                    }
                }
            }
        }
        let place = self.share.text_of_largest(largest, place);
        format!("the loss stopped being finite{place}; the last good model is kept")
    }

    /// Restates an engine's complaint about a patch in the problem's words.
    pub(crate) fn explain(&self, problem: &Problem, error: seamline_engine::Error) -> Error {
        let seamline_engine::Error::Patch { patch, source } = error else { return error.into() };
        let term = self.terms[self.objective.patches[patch].term].name(problem);
        match *source {
            seamline_engine::Error::NotFinite { point } => {
                Error::NotFinite { term, point: describe(&problem.variables(), &point) }
            }
            source @ seamline_engine::Error::TooManyPoints { .. } => Error::TooManyPoints { term, source },
            other => other.into(),
        }
    }
}
