//! The error that each misfit may cause.
//!
//! The size of a misfit says little by itself: a rough one does far less harm than a smooth one. So each misfit is
//! averaged over ever finer cells, and each average is divided by the misfit that a wave of that length would cause.
//! The largest quotient estimates the error that the misfit leaves in the solution.

use std::f64::consts::PI;

use rayon::prelude::*;
use seamline_collocation::{self as collocation, Counts, Couplings, Misfit, Role, Site, Slab, Stream};
use seamline_expr::Expr;
use seamline_model::{Check, Networks, Quantity, Term, Verdict};
use seamline_pde_zoo::describe;

use super::buildup::{self, Trend};
use super::coarsen::{coarsened, extent};
use super::{doubts, observations};
use crate::corners::Corners;
use crate::discretisation::{Discretisation, FEW_SUBDOMAINS};
use crate::error::Error;
use crate::scales::{Scales, Sensitivity, least_positive, mean_and_deviation, rms};

/// The verdict on one slab. Interfaces are checked for value and flux, whatever training matched.
pub(super) fn judge(discretisation: &Discretisation, model: &Networks) -> Result<Verdict, Error> {
    let (slab, subdomains) = (&discretisation.slab, discretisation.problem().subdomains.len());
    let counts = Counts::scattered(slab.axes(), (2048 << slab.axes()).min(400_000 / subdomains));
    let rng = &mut discretisation.rng(Stream::Verdict);
    let sites = collocation::draw(slab, &vec![counts; subdomains], Couplings::Defining, rng)?;
    let (sizes, mut scales) = (variations(discretisation, model, &sites), discretisation.scales.clone());
    // A field that was expected to be larger than it is would lend nonlinear terms a strength that they lack.
    for (field, scale) in scales.fields.iter_mut().enumerate() {
        scale.size = scale.size.min(2.0 * sizes.iter().map(|own| own[field]).fold(0.0, f64::max));
    }
    let judge = Judge { slab, corners: &discretisation.corners, model, scales, sizes, spans: spans(slab, &sites) };
    let misfits = Vec::from_iter(sites.iter().flat_map(|site| (0..site.misfits.len()).map(move |index| (site, index))));
    let (mut checks, trends): (Vec<_>, Vec<_>) =
        misfits.par_iter().map(|&(site, index)| judge.check(site, index)).unzip();
    if subdomains > FEW_SUBDOMAINS {
        checks.extend(buildup::checks(slab, checks.iter().zip(&trends).filter_map(|(c, t)| Some((c, t.as_ref()?)))));
    }
    let mut verdict = Verdict::default();
    verdict.merge(Verdict { checks, ..Verdict::default() });
    doubts::explain(slab, model, &sites, &mut verdict);
    Ok(verdict)
}

/// The share of a field's variation past which a misfit to the observations is not taken for noise.
const MOST_NOISE: f64 = 0.3;

/// The box of a wave, as an interval an axis.
type Span = Vec<[f64; 2]>;

/// By subdomain and field, what errors are measured against: the field's size, less any offset that all share.
pub(super) fn variations(discretisation: &Discretisation, model: &Networks, sites: &[Site]) -> Vec<Vec<f64>> {
    // What is left of a field that has died away counts against what it was.
    let (scales, least) = (&discretisation.scales, if discretisation.slab.past.is_some() { 0.1 } else { 1e-4 });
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
        deviation(own).max(share).clamp(least * expected, 30.0 * expected)
    };
    values.iter().map(|fields| fields.iter().enumerate().map(size).collect()).collect()
}

/// By subdomain, the box of the longest wave that an error can be. Where conditions on derivatives face an axis, as on
/// the sides of a fin, an error need not vary across it, however thin the subdomain is. The misfit of those conditions
/// offsets part of such a residual, so the box grows only to the geometric mean of its width and its length.
fn spans(slab: &Slab, sites: &[Site]) -> Vec<Span> {
    let is_loose = |misfit: &Misfit| {
        misfit.role == Role::Condition && collocation::order([&misfit.formula], None, slab.dimension()) > 0
    };
    let mut spans = Vec::from_iter((0..slab.problem.subdomains.len()).map(|subdomain| slab.intervals(subdomain)));
    for site in sites.iter().filter(|site| site.misfits.iter().any(is_loose)) {
        let subdomain = site.term.subdomains()[0];
        let own = slab.problem.geometry.regions()[subdomain].bounds();
        let longest = (own.upper - own.lower).max();
        for (axis, _) in site.points.cloud().normals.iter().enumerate().filter(|(_, normal)| rms(normal) > 0.5) {
            spans[subdomain][axis][1] = own.lower[axis] + (own.extent(axis) * longest).sqrt();
        }
    }
    spans
}

struct Judge<'a, 'b> {
    slab: &'a Slab<'b>,
    corners: &'a Corners,
    model: &'a Networks,
    scales: Scales,
    sizes: Vec<Vec<f64>>,
    spans: Vec<Span>,
}

impl Judge<'_, '_> {
    /// The misfit from a wave on one side of a site that is as large as the fields, with `2^level` crests an axis.
    /// Its box is at least `least_share` of the domain's.
    fn response(&self, sensitivity: &Sensitivity, side: usize, subdomain: usize, level: i32, least_share: f64) -> f64 {
        let extents = self.extents(subdomain, least_share);
        let wavenumbers = Vec::from_iter(extents.iter().map(|extent| PI * 2f64.powi(level) / extent));
        let own = &self.scales.subdomains[subdomain].resonances;
        let along =
            |axis: usize| amplification(own[axis], wavenumbers[axis], extents[axis], axis == self.slab.dimension());
        let amplification = (0..extents.len()).map(along).fold(1.0, f64::max);
        sensitivity.response(side, |field| self.sizes[subdomain][field], &wavenumbers) / amplification
    }

    fn extents(&self, subdomain: usize, least_share: f64) -> Vec<f64> {
        let (mut extents, domain) =
            (Vec::from_iter(self.spans[subdomain].iter().copied().map(extent)), self.slab.problem.geometry.bounds());
        (0..self.slab.dimension())
            .for_each(|axis| extents[axis] = extents[axis].max(least_share * domain.extent(axis)));
        extents
    }

    /// That of one of a site's misfits. Observations have no trend, since they are judged for noise.
    fn check(&self, site: &Site, index: usize) -> (Check, Option<Trend>) {
        let (cloud, sides, misfit) = (site.points.cloud(), site.term.subdomains(), &site.misfits[index]);
        let (Self { slab, corners, scales, .. }, problem) = (self, self.slab.problem);
        let formulas: Vec<Expr> = [misfit.formula.clone()].into_iter().chain(misfit.formula.addends()).collect();
        let taper = corners.taper(problem, site.term, &cloud, collocation::order(&formulas, None, slab.dimension()));
        let tapered =
            |column: &Vec<f64>| Vec::from_iter(column.iter().zip(&taper).map(|(value, factor)| value * factor));
        let columns = Vec::from_iter(self.model.sampler(sides, &formulas).at(&cloud).iter().map(tapered));
        let (values, sensitivity) = (&columns[0], scales.sensitivity(site, &misfit.formula));
        // Between several fields, fast reactions may hold an error back or cancel, so the response is taken midway.
        let may_cancel = slab.span.is_some() && problem.fields.len() > 1;
        let slow = if may_cancel { sensitivity.without_reactions(slab.dimension()) } else { sensitivity.clone() };
        let response_in = |level, share| {
            let of = |sensitivity| {
                least_positive(
                    sides.iter().zip(0..).map(|(&q, side)| self.response(sensitivity, side, q, level, share)),
                )
            };
            of(&sensitivity).sqrt() * of(&slow).sqrt()
        };
        let response = |level| response_in(level, 0.0);
        // A wave on a surface reaches only as far into the subdomain as it is long.
        let reach = |level: i32| if cloud.normals.is_empty() { 1.0 } else { 0.5f64.powi(level).sqrt() };
        let effects = (0..10)
            .map(|level| coarsened(values, &cloud, &self.spans[sides[0]], level) * reach(level) / response(level));
        // Where all its terms vanish, as in `u = 0`, a misfit is measured against the fields.
        let terms = columns[1..].iter().map(|column| rms(column)).sum::<f64>().max(response(0));
        let size = |point: &usize| if values[*point].is_nan() { f64::INFINITY } else { values[*point].abs() };
        let worst = (0..values.len()).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(0);
        let effect = match misfit.role {
            Role::Observation if rms(values) > MOST_NOISE * response(0) => rms(values) / response(0),
            Role::Observation => observations::systematic(values, &cloud, slab.axes()) / response(0),
            _ => effects.fold(0.0, f64::max),
        };
        let mean = mean_and_deviation(values).0;
        let long_wave = |level: usize| {
            // A long wave crosses many interfaces, and their jumps add up.
            let share = 0.5f64.powi(level as i32);
            let lengths = self.extents(sides[0], share).into_iter().zip(self.extents(sides[0], 0.0));
            let crossings =
                if sides.len() > 1 { lengths.map(|(long, own)| long / own / PI).fold(1.0, f64::max) } else { 1.0 };
            crossings * mean / response_in(0, share)
        };
        let trend = || Trend { misfit: index, subdomain: sides[0], effects: std::array::from_fn(long_wave) };
        let check = Check {
            quantity: quantity(misfit.role),
            term: site.term.name(problem),
            relative_size: (rms(values) / terms).min(f64::MAX),
            effect: if size(&worst).is_finite() { effect.min(f64::MAX) } else { f64::MAX },
            worst_at: describe(&problem.variables(), &cloud.row(worst)),
        };
        (check, (misfit.role != Role::Observation).then(trend))
    }
}

/// How much more than its terms' sizes suggest an equation with waves of its `own` responds to a `wave` that is not
/// much shorter: the terms cancel, down to the distance to the nearest eigenvalue, a part of their spacing.
/// In time, the response to a wave of its own grows with each period.
fn amplification(own: f64, wave: f64, extent: f64, is_time: bool) -> f64 {
    if wave < 2.0 * own { 3.0 * (own * extent / PI).powi(if is_time { 1 } else { 2 }) } else { 1.0 }
}

fn quantity(role: Role) -> Quantity {
    match role {
        Role::Equation | Role::ResidualJump => Quantity::Residual,
        Role::Condition | Role::Initial => Quantity::Misfit,
        Role::Observation => Quantity::SystematicMisfit,
        Role::ValueJump => Quantity::ValueJump,
        Role::DerivativeJump => Quantity::FluxJump,
    }
}
