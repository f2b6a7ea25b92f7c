//! Whether a model can be trusted, judged on fresh points and with no reference.
//!
//! The size of a misfit says little by itself: a rough one does far less harm than a smooth one. So each misfit is
//! averaged over ever finer cells, and each average is divided by the misfit that a wave of that length would cause.
//! The largest quotient estimates the error that the misfit leaves in the solution.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::fmt;

use rand::Rng;
use seamline_expr::Expr;
use seamline_geometry::{Bounds, Region};
use seamline_pde_zoo::Problem;
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};

use crate::corners::Corners;
use crate::loss::{self, Counts, Misfit, Role, Site, describe_point};
use crate::scales::{Scales, Sensitivity, least_positive, mean_and_deviation, rms};
use crate::{Error, Model, Term};

/// The estimated relative error from which a model is untrusted.
const TOLERANCE: f64 = 0.01;

/// The worst misfit of one kind in one loss term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// What is measured: `residual`, `misfit`, `value jump` or `flux jump`.
    pub quantity: String,
    /// The term's name.
    pub term: String,
    /// Its root mean square over that of its formula's terms.
    pub relative_size: f64,
    /// An estimate of the error that it causes, relative to the variation of the fields.
    pub effect: f64,
    /// Where it is largest.
    pub worst_at: String,
}

impl Check {
    /// Whether its effect is within the tolerance of 1%.
    pub fn passes(&self) -> bool {
        self.effect <= TOLERANCE
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { quantity, term, relative_size, effect, worst_at } = self;
        write!(formatter, "{term}: the {quantity} is {relative_size:.1e} of its terms and largest at {worst_at}; ")?;
        write!(formatter, "it may cause a relative error of {effect:.1e}")
    }
}

/// The checks of every term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// From the largest effect down.
    pub checks: Vec<Check>,
}

impl Verdict {
    /// Whether every check passes.
    pub fn is_converged(&self) -> bool {
        self.checks.iter().all(Check::passes)
    }

    /// `converged` or `untrusted`.
    pub fn name(&self) -> &'static str {
        if self.is_converged() { "converged" } else { "untrusted" }
    }

    /// Interfaces are checked for value and flux, whatever training matched.
    pub(crate) fn new(
        problem: &Problem,
        model: &Model,
        scales: &Scales,
        corners: &Corners,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let (dimension, subdomains) = (problem.coordinates.len(), problem.subdomains.len());
        let counts = Counts::scattered(dimension, (2048 << dimension).min(400_000 / subdomains));
        let sites = loss::draw(problem, &vec![counts; subdomains], loss::default_couplings(), rng)?;
        let (sizes, spans) = (variations(model, scales, &sites), spans(problem, &sites));
        let judge = Judge { problem, model, scales, corners, sizes, spans };
        let mut checks: Vec<Check> =
            sites.iter().flat_map(|site| site.misfits.iter().map(|m| judge.check(site, m))).collect();
        checks.sort_by(|a, b| b.effect.total_cmp(&a.effect));
        let mut seen = std::collections::BTreeSet::new();
        checks.retain(|check| seen.insert((check.term.clone(), check.quantity.clone())));
        Ok(Self { checks })
    }
}

/// By subdomain and field, what errors are measured against: the field's size, less any offset that all share.
fn variations(model: &Model, scales: &Scales, sites: &[Site]) -> Vec<Vec<f64>> {
    let inside = |site: &Site| {
        if let Term::Equation(q) = site.term { Some(model.fields(q).at(&site.points.cloud())) } else { None }
    };
    let values: Vec<Vec<Vec<f64>>> = sites.iter().filter_map(inside).collect();
    let deviation = |values: &[f64]| mean_and_deviation(values).1;
    let overall = |field: usize| deviation(&Vec::from_iter(values.iter().flat_map(|fields| &fields[field]).copied()));
    let overall: Vec<f64> = (0..scales.fields.len()).map(overall).collect();
    // A model that has grown far beyond what the data suggest does not get to excuse its misfits by its size.
    let size = |(field, own): (usize, &Vec<f64>)| {
        let expected = scales.fields[field].size;
        let share = rms(own).min(overall[field]).max(0.1 * overall[field]);
        deviation(own).max(share).clamp(1e-4 * expected, 30.0 * expected)
    };
    values.iter().map(|fields| fields.iter().enumerate().map(size).collect()).collect()
}

/// By subdomain, the box of the longest wave that an error can be. Where conditions on derivatives face an axis, as on
/// the sides of a fin, an error need not vary across it, however thin the subdomain is. The misfit of those conditions
/// offsets part of such a residual, so the box grows only to the geometric mean of its width and its length.
fn spans(problem: &Problem, sites: &[Site]) -> Vec<Bounds> {
    let is_loose =
        |site: &&Site| site.misfits.iter().any(|m| m.role == Role::Condition && loss::order([&m.formula], None) > 0);
    let mut spans = Vec::from_iter(problem.geometry.regions().iter().map(Region::bounds));
    for site in sites.iter().filter(is_loose) {
        let subdomain = site.term.subdomains()[0];
        let (span, own) = (&mut spans[subdomain], problem.geometry.regions()[subdomain].bounds());
        let longest = (own.upper - own.lower).max();
        for (axis, _) in site.points.cloud().normals.iter().enumerate().filter(|(_, normal)| rms(normal) > 0.5) {
            span.upper[axis] = span.lower[axis] + (own.extent(axis) * longest).sqrt();
        }
    }
    spans
}

struct Judge<'a> {
    problem: &'a Problem,
    model: &'a Model,
    scales: &'a Scales,
    corners: &'a Corners,
    sizes: Vec<Vec<f64>>,
    spans: Vec<Bounds>,
}

impl Judge<'_> {
    /// The misfit from a wave on one side of a site that is as large as the fields, with `2^level` crests an axis.
    fn response(&self, sensitivity: &Sensitivity, side: usize, subdomain: usize, level: i32) -> f64 {
        let bounds = self.spans[subdomain];
        let wavenumbers = Vec::from_iter((0..bounds.dimension).map(|axis| PI * 2f64.powi(level) / bounds.extent(axis)));
        let own = &self.scales.subdomains[subdomain].resonances;
        let along = |axis: usize| amplification(own[axis], wavenumbers[axis], bounds.extent(axis));
        let amplification = (0..bounds.dimension).map(along).fold(1.0, f64::max);
        sensitivity.response(side, |field| self.sizes[subdomain][field], &wavenumbers) / amplification
    }

    fn check(&self, site: &Site, misfit: &Misfit) -> Check {
        let (cloud, sides) = (site.points.cloud(), site.term.subdomains());
        let region = &self.problem.geometry.regions()[sides[0]];
        let formulas: Vec<Expr> = [misfit.formula.clone()].into_iter().chain(misfit.formula.addends()).collect();
        let taper = self.corners.taper(region, &cloud, loss::order(&formulas, None));
        let tapered =
            |column: &Vec<f64>| Vec::from_iter(column.iter().zip(&taper).map(|(value, factor)| value * factor));
        let columns = Vec::from_iter(self.model.sampler(sides, &formulas).at(&cloud).iter().map(tapered));
        let (values, sensitivity) = (&columns[0], self.scales.sensitivity(site, &misfit.formula));
        let response =
            |level| least_positive(sides.iter().zip(0..).map(|(&q, side)| self.response(&sensitivity, side, q, level)));
        // A wave on a surface reaches only as far into the subdomain as it is long.
        let reach = |level: i32| if cloud.normals.is_empty() { 1.0 } else { 0.5f64.powi(level).sqrt() };
        let effects = (0..10)
            .map(|level| coarsened(values, &cloud, self.spans[sides[0]], level) * reach(level) / response(level));
        // Where all its terms vanish, as in `u = 0`, a misfit is measured against the fields.
        let terms = columns[1..].iter().map(|column| rms(column)).sum::<f64>().max(response(0));
        let size = |point: &usize| if values[*point].is_nan() { f64::INFINITY } else { values[*point].abs() };
        let worst = (0..values.len()).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(0);
        Check {
            quantity: quantity(misfit.role).to_owned(),
            term: site.term.name(self.problem),
            relative_size: (rms(values) / terms).min(f64::MAX),
            effect: if size(&worst).is_finite() { effects.fold(0.0, f64::max).min(f64::MAX) } else { f64::MAX },
            worst_at: describe_point(self.problem, cloud.point(worst).as_slice()),
        }
    }
}

/// How much more than its terms' sizes suggest an equation with waves of its `own` responds to a `wave` that is not
/// much shorter: the terms cancel, down to the distance to the nearest eigenvalue, a part of their spacing.
fn amplification(own: f64, wave: f64, extent: f64) -> f64 {
    if wave < 2.0 * own { 3.0 * (own * extent / PI).powi(2) } else { 1.0 }
}

fn quantity(role: Role) -> &'static str {
    match role {
        Role::Equation | Role::ResidualJump => "residual",
        Role::Condition => "misfit",
        Role::ValueJump => "value jump",
        Role::DerivativeJump => "flux jump",
    }
}

/// The root mean square of `values` once each is replaced by the mean in its cell, with `2^level` cells an axis.
fn coarsened(values: &[f64], cloud: &Cloud, bounds: Bounds, level: i32) -> f64 {
    let (mut cells, across) = (BTreeMap::new(), 2f64.powi(level));
    for (point, value) in values.iter().enumerate() {
        let along = |axis: usize| (cloud.coordinates[axis][point] - bounds.lower[axis]) / bounds.extent(axis) * across;
        let cell = (0..bounds.dimension).fold(0, |cell, axis| cell << level | along(axis).min(across - 1.0) as u64);
        let (sum, count) = cells.entry(cell).or_insert((0.0, 0.0));
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    (cells.values().map(|(sum, count): &(f64, f64)| sum * sum / count).sum::<f64>() / values.len() as f64).sqrt()
}
