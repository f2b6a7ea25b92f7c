//! Where a diffusing field starts at odds with its surroundings, as a hot body does in a cold bath.
//!
//! A layer then grows from that side as `sqrt(diffusivity * t)`, and the equation's terms are unbounded at its birth.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_collocation::{Counts, Couplings, Site, Slab};
use seamline_engine::evaluate_data;
use seamline_expr::{Expr, Field, Partial, Program, Var};
use seamline_geometry::{Point, Region};
use seamline_model::{Term, with_unknowns};
use seamline_sampling::Cloud;

use crate::error::Error;
use crate::scales::Scales;

/// The sides are probed at as many points as suit this number of interior points.
const PROBES: usize = 200;

/// The least mismatch that counts, relative to the field's size.
const MISMATCH: f64 = 1e-3;

/// One point in this many is moved towards the place and time at which a layer starts.
const DRAWN: usize = 3;
/// The least factor by which the distance of such a point is multiplied.
const CLOSEST: f64 = 1e-4;

/// A point of a side at which a layer starts.
#[derive(Clone, Copy)]
struct Source {
    point: Point,
    normal: Point,
    /// The distance within which the neighbouring probes lie.
    spacing: f64,
}

/// The layers of one subdomain.
pub(super) struct Onset {
    sources: Vec<Source>,
    /// The exponent of the taper on an equation's residual near a source. Too large a one would let a spurious heat
    /// source go unseen there. A wall with a Dirichlet condition absorbs most of that heat, and so allows a larger one.
    power: f64,
    /// When the layers start.
    time: f64,
    diffusivity: f64,
    /// The square of the width from which a layer is no longer thin.
    reach: f64,
}

/// The layers of each subdomain, or `None` where it has none. The list is empty in a steady problem.
pub(super) fn find(slab: &Slab, scales: &Scales) -> Result<Vec<Option<Onset>>, Error> {
    let problem = slab.problem;
    let dimension = slab.dimension();
    let Some([first, last]) = slab.span.filter(|_| dimension > 0) else { return Ok(Vec::new()) };
    let counts = vec![Counts::scattered(dimension, PROBES); problem.subdomains.len()];
    let instant = Slab { span: Some([first; 2]), ..slab.clone() };
    let sites = seamline_collocation::draw(&instant, &counts, Couplings::Defining, &mut ChaCha8Rng::seed_from_u64(0))?;
    let onset = |site: &Site| {
        let bounds = problem.geometry.regions()[site.term.subdomains()[0]].bounds();
        let thickness = bounds.upper - bounds.lower;
        let diffusivity = diffusivity(slab, scales, site)?;
        let reach = (thickness.rows(0, dimension).min().powi(2) / 4.0).min(diffusivity * (last - first));
        Some(Onset { sources: Vec::new(), power: 1.0, time: first, diffusivity, reach })
    };
    let mut onsets = Vec::from_iter(sites.iter().filter(|site| matches!(site.term, Term::Equation(_))).map(onset));
    for site in sites.iter().filter(|site| !site.points.cloud().normals.is_empty()) {
        let cloud = site.points.cloud();
        let at = |point: usize| cloud.position(point, dimension);
        let spacing = |point: usize| {
            let others = (0..cloud.len()).filter(|&other| other != point && dimension > 1);
            others.map(|other| (at(other) - at(point)).norm()).reduce(f64::min).unwrap_or(0.0) * 1.5
        };
        for misfit in &site.misfits {
            let Some(formula) = at_start(slab, site, &with_unknowns(&misfit.formula, &scales.guesses)) else {
                continue;
            };
            let values = evaluate_data(&Program::new(&[formula]), &cloud);
            let unit = scales.unit(site, &misfit.formula);
            let mismatched = (0..cloud.len()).filter(|&point| values[0][point].abs() > MISMATCH * unit);
            let source = |point| Source { point: at(point), normal: cloud.normal(point), spacing: spacing(point) };
            let sources = Vec::from_iter(mismatched.map(source));
            let gives_value = matches!(site.term, Term::Boundary(_))
                && seamline_collocation::order([&misfit.formula], None, dimension) == 0;
            for &subdomain in site.term.subdomains().iter().filter(|_| !sources.is_empty()) {
                if let Some(onset) = &mut onsets[subdomain] {
                    onset.sources.extend(&sources);
                    onset.power = onset.power.min(if gives_value { 1.0 } else { 0.75 });
                }
            }
        }
    }
    Ok(onsets.into_iter().map(|onset| onset.filter(|onset| !onset.sources.is_empty())).collect())
}

/// The diffusivity of the first equation of a site which is of first order in time and of second in space.
fn diffusivity(slab: &Slab, scales: &Scales, site: &Site) -> Option<f64> {
    let time = slab.dimension();
    site.misfits.iter().find_map(|misfit| {
        let sensitivity = scales.sensitivity(site, &misfit.formula);
        let ratio = sensitivity.by(Partial::along(0).then(0)) / sensitivity.by(Partial::along(time));
        (ratio.is_normal() && sensitivity.by(Partial::along(time).then(time)) == 0.0).then_some(ratio)
    })
}

/// A misfit with each field replaced by the formula that the initial conditions give it, if they do.
fn at_start(slab: &Slab, site: &Site, formula: &Expr) -> Option<Expr> {
    let starts = Vec::from_iter(slab.unknowns.iter().map(|unknown| unknown.start));
    let given = |Field { side, index, partial }: Field| {
        let conditions = &slab.problem.subdomains[site.term.subdomains()[side]].initial;
        let mut forms = conditions.iter().filter_map(|given| with_unknowns(&given.residual(), &starts).linear_form());
        let value = Field { side: 0, index, partial: Partial::VALUE };
        let form = forms.find(|form| form.terms.len() == 1 && form.terms[0].0 == value)?;
        let axes = partial.0.iter().enumerate().flat_map(|(axis, &order)| std::iter::repeat_n(axis, order.into()));
        (partial.0[slab.dimension()] == 0).then(|| axes.fold(-form.rest / &form.terms[0].1, |u, axis| u.diff(axis)))
    };
    formula
        .fields()
        .all(|field| given(field).is_some())
        .then(|| formula.substitute(|var| if let Var::Field(field) = var { given(field) } else { None }))
}

impl Onset {
    /// The square of the distance to the side on which a layer starts, and the way there along its normal.
    fn nearest(&self, position: Point) -> (f64, Point) {
        let from = |Source { point: source, normal, spacing }: &Source| {
            let all = (source - position).norm_squared();
            let across = (source - position).dot(normal);
            let aside = ((all - across * across).max(0.0).sqrt() - spacing).max(0.0);
            (across * across + aside * aside, normal * across)
        };
        self.sources.iter().map(from).min_by(|a, b| a.0.total_cmp(&b.0)).expect("an onset has a source")
    }

    /// Moves some points towards a layer's birth, evenly over the scales, since a network could otherwise hide a source
    /// there between the points. Each one's factor falls with the root of the room that it then stands for.
    pub(super) fn crowd(&self, region: &Region, cloud: &mut Cloud, factors: &mut [f64], rng: &mut impl Rng) {
        let dimension = region.bounds().dimension;
        for point in (0..cloud.len()).step_by(DRAWN) {
            let position = cloud.position(point, dimension);
            let age = cloud.coordinates[dimension][point] - self.time;
            let shrink = CLOSEST.powf(rng.random());
            let is_inside = cloud.normals.is_empty();
            let moved = if is_inside { position + self.nearest(position).1 * (1.0 - shrink) } else { position };
            if !is_inside || region.contains(&moved) {
                (0..dimension).for_each(|axis| cloud.coordinates[axis][point] = moved[axis]);
                cloud.coordinates[dimension][point] = self.time + age * shrink * shrink;
                factors[point] *= shrink.powi(i32::from(is_inside) + 2 * i32::from(age > 0.0)).sqrt();
            }
        }
    }

    /// Lowers the factors of a term's points near a layer's birth. Each kind of term gets the power with which the
    /// same blur of the layer leaves the same misfit.
    pub(super) fn taper(&self, term: Term, order: usize, cloud: &Cloud, dimension: usize, factors: &mut [f64]) {
        let power = match term {
            Term::Equation(_) => self.power,
            Term::Initial(_) => self.power - 0.5,
            Term::Boundary(_) | Term::Interface(_) => self.power - 0.75 + order.min(1) as f64 / 2.0,
            Term::Data(_) => return,
        };
        for (point, factor) in factors.iter_mut().enumerate() {
            let position = cloud.position(point, dimension);
            let age = cloud.coordinates[dimension][point] - self.time;
            if self.diffusivity * age < self.reach {
                let width = self.diffusivity * age + self.nearest(position).0;
                *factor *= (width / self.reach).min(1.0).powf(power);
            }
        }
    }
}
