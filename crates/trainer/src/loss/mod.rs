//! From a problem to the loss of eq. 4: which terms there are, where each is evaluated, and how it is weighted.

mod coupling;
mod given;
mod seams;
mod sites;

use std::ops::Range;

pub(crate) use coupling::Couplings;
pub(crate) use given::state_site;
use rayon::prelude::*;
use seamline_engine::{Objective, Patch, Points, Probe};
use seamline_expr::{Expr, Field, Var};
use seamline_pde_zoo::{Problem, Weights};
pub(crate) use sites::{Counts, draw};

use crate::scales::Scales;
use crate::share::Share;
use crate::{Error, Model};

/// A term of the loss. Surgery on a subdomain's parameters combines the terms that involve it (Table 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    /// The equations in a subdomain.
    Equation(usize),
    /// The boundary and point conditions of a subdomain.
    Boundary(usize),
    /// The coupling of two subdomains. It is one term, which both share.
    Interface([usize; 2]),
    /// The state of a subdomain at the first time of a slab.
    Initial(usize),
    /// The observations in a subdomain.
    Data(usize),
}

impl Term {
    /// The subdomains whose networks the term involves.
    pub fn subdomains(&self) -> &[usize] {
        match self {
            Self::Equation(q) | Self::Boundary(q) | Self::Initial(q) | Self::Data(q) => std::slice::from_ref(q),
            Self::Interface(pair) => pair,
        }
    }

    /// The names of its subdomains, such as `left|right`.
    pub fn place(&self, problem: &Problem) -> String {
        Vec::from_iter(self.subdomains().iter().map(|&q| problem.subdomains[q].name.as_str())).join("|")
    }

    /// A name such as `equation left` or `interface left|right`.
    pub fn name(&self, problem: &Problem) -> String {
        let kind = match self {
            Self::Equation(_) => "equation",
            Self::Boundary(_) => "boundary",
            Self::Interface(_) => "interface",
            Self::Initial(_) => "initial",
            Self::Data(_) => "data",
        };
        format!("{kind} {}", self.place(problem))
    }
}

/// What a misfit measures, which decides its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Equation,
    Condition,
    Initial,
    Observation,
    ValueJump,
    DerivativeJump,
    ResidualJump,
}

impl Role {
    /// Whether it says what the fields are somewhere, rather than how they change.
    pub(crate) fn is_given(self) -> bool {
        matches!(self, Self::Condition | Self::Initial | Self::Observation)
    }

    /// A jump in value is measured from the two sides' average (eq. 7), which quarters its square.
    pub(crate) fn weight(self, weights: &Weights) -> f64 {
        match self {
            Self::Equation => weights.equation.unwrap_or(1.0),
            Self::Condition => weights.boundary.unwrap_or(20.0),
            Self::Initial => weights.initial.unwrap_or(20.0),
            Self::Observation => weights.data.unwrap_or(20.0),
            Self::ValueJump => weights.interface.unwrap_or(20.0) / 4.0,
            Self::DerivativeJump => weights.interface_derivatives.unwrap_or(1.0),
            Self::ResidualJump => weights.interface_residual.unwrap_or(1.0),
        }
    }
}

/// A formula, in the problem's units, that the solution makes zero.
#[derive(Clone, Debug)]
pub(crate) struct Misfit {
    pub(crate) role: Role,
    pub(crate) formula: Expr,
}

/// Points of one term at which the same misfits apply.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) term: Term,
    /// Any values that are given point by point follow the coordinates, and formulas read them as such.
    pub(crate) points: Points,
    pub(crate) misfits: Vec<Misfit>,
    /// For a grid of an mSPINN pool, how many of its term's grids a step uses.
    pub(crate) batch: Option<usize>,
}

/// Grids of which each Adam step uses `batch`, drawn at random (Algorithm 2).
#[derive(Clone, Debug)]
pub(crate) struct Pool {
    pub(crate) grids: usize,
    pub(crate) batch: usize,
    /// None on a rank that does not hold them.
    pub(crate) patches: Range<usize>,
}

/// Sites in the form that engines take.
#[derive(Clone)]
pub(crate) struct Loss {
    /// All terms, but only the networks that this rank holds, by place, and the patches of its own subdomains.
    pub(crate) objective: Objective,
    pub(crate) terms: Vec<Term>,
    pub(crate) pools: Vec<Pool>,
    pub(crate) share: Share,
}

impl Loss {
    /// Each term is a mean over all its points, except that all observations count alike. `sites` are in the order of
    /// their terms; without `scales`, misfits stay in the problem's units.
    pub(crate) fn new(sites: &[Site], model: &Model, scales: Option<&Scales>, weights: &Weights, share: Share) -> Self {
        let (mut terms, mut held, mut pools) = (Vec::new(), Vec::new(), Vec::new());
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
            let (residuals, weight) =
                (site.misfits.iter().map(residual).collect(), site.points.count() as f64 / points as f64);
            Patch { term, networks, points: site.points.clone(), residuals, weight }
        };
        let (patches, all) = (held.into_par_iter().map(patch).collect(), model.trained_networks());
        let networks = share.partition.items().iter().map(|&network| all[network].clone()).collect();
        Self { objective: Objective { networks, terms: terms.len(), patches }, terms, pools, share }
    }

    /// Formulas of a patch's networks at its points, one column each.
    pub(crate) fn probe(&self, patch: &Patch, formulas: &[Expr], model: &Model) -> Vec<Vec<f64>> {
        let side =
            |&place: &usize| (&self.objective.networks[place], &model.parameters[self.share.ranges[place].clone()]);
        let (networks, parameters): (Vec<_>, Vec<_>) = patch.networks.iter().map(side).unzip();
        Probe::new(&networks, formulas).evaluate(&parameters, &patch.points.cloud())
    }

    /// Restates an engine's complaint about a patch in the problem's words.
    pub(crate) fn explain(&self, problem: &Problem, error: seamline_engine::Error) -> Error {
        let seamline_engine::Error::Patch { patch, source } = error else { return error.into() };
        let term = self.terms[self.objective.patches[patch].term].name(problem);
        match *source {
            seamline_engine::Error::NotFinite { point } => {
                Error::NotFinite { term, point: describe_point(problem, &point) }
            }
            source @ seamline_engine::Error::TooManyPoints { .. } => Error::TooManyPoints { term, source },
            other => other.into(),
        }
    }
}

/// The fields and derivatives in a formula.
pub(crate) fn fields_of(formula: &Expr) -> impl Iterator<Item = Field> + use<> {
    formula.vars().into_iter().filter_map(|var| if let Var::Field(field) = var { Some(field) } else { None })
}

/// The highest order of derivative in `dimension` axes of space in some formulas, of one field or of any.
pub(crate) fn order<'a>(formulas: impl IntoIterator<Item = &'a Expr>, field: Option<usize>, dimension: usize) -> usize {
    let fields =
        formulas.into_iter().flat_map(fields_of).filter(|found| field.is_none_or(|index| index == found.index));
    fields.map(|found| found.partial.0[..dimension].iter().sum::<u8>().into()).max().unwrap_or(0)
}

/// Such as `x = 0.5, y = 1`.
pub(crate) fn describe_point(problem: &Problem, point: &[f64]) -> String {
    let rounded = |x: f64| format!("{x:.4e}").parse().unwrap_or(x);
    Vec::from_iter(problem.variables().iter().zip(point).map(|(name, &x)| format!("{name} = {}", rounded(x))))
        .join(", ")
}
