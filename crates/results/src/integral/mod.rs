//! Integrals of a formula over subdomains or faces.

mod cube;
mod kronrod;

use std::collections::BTreeSet;

use cube::{Class, Cube, Fractions};
use kronrod::Totals;
use rayon::prelude::*;
use seamline_expr::{Expr, Scope, Var};
use seamline_geometry::{Point, Surface};
use seamline_model::{Run, Sampler};
use seamline_pde_zoo::{Problem, Selector};
use seamline_sampling::Cloud;

use crate::part::Part;
use crate::quantities::parse;
use crate::{Error, Role};

/// The face that stands for all of them, unless a shape has this name.
const ALL_FACES: &str = "boundary";
/// By the number of axes: the steps of a scan across a shape that fills its box, and across the thinnest.
const SCANS: [[f64; 2]; 3] = [[4096.0, 4096.0], [256.0, 4096.0], [24.0, 256.0]];
/// By the number of axes: the most pieces into which known faces cut an axis.
const PIECES: [usize; 3] = [4096, 64, 10];
/// The most facets of a face that are taken one by one. A finer mesh is taken whole, which is quicker and less exact.
const MOST_FACETS: usize = 20_000;
/// A bound on the relative error from the slightly uneven spread of points on a face with a curved trim.
const UNEVENNESS: f64 = 1e-4;

/// What to integrate over. The default is the whole domain, at the last time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent<'a> {
    /// One subdomain alone, by name. Its faces then include those where it touches a neighbour.
    pub subdomain: Option<&'a str>,
    /// Faces in place of the volume: a shape's name, a test such as `x == 0`, or `boundary` for all.
    pub face: Option<&'a str>,
    /// The instant.
    pub time: Option<f64>,
}

/// The integral of a formula.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integral {
    /// Its value.
    pub value: f64,
    /// An estimate of the error of the quadrature. That of the model comes on top.
    pub error: f64,
    /// The length, area or volume that was integrated over, or the number of end points.
    pub measure: f64,
}

impl Integral {
    /// Integrates a formula. On faces it may use `dn` and the outward normal. Overlaps count once.
    pub fn new(run: &Run, formula: &str, extent: Extent) -> Result<Self, Error> {
        let problem = &run.problem;
        if problem.coordinates.is_empty() {
            return Err(Error::NoSpace("an integral"));
        }
        extent.time.map(|time| Error::check_time(problem.span(), time)).transpose()?;
        let names = || problem.subdomains.iter().map(|subdomain| subdomain.name.as_str());
        let find = |name| names().position(|own| own == name).ok_or_else(|| Error::no_such("subdomain", name, names()));
        let chosen = extent.subdomain.map(find).transpose()?;
        let subdomains = chosen.map_or(0..problem.subdomains.len(), |subdomain| subdomain..subdomain + 1);
        let shares: Vec<_> =
            subdomains.into_par_iter().map(|subdomain| share(run, subdomain, formula, extent)).collect();
        let Totals { value, error, measure, size, .. } = shares.into_iter().sum::<Result<_, _>>()?;
        match extent.face {
            // A test of an edge, such as `x == 0` at the end of a wall, holds within the tolerance of it.
            Some(face) if measure <= 1e3 * problem.geometry.tolerance() * rim(problem) => {
                Err(Error::NothingSelected(face.to_owned()))
            }
            _ => Ok(Self { value, error: error + 16.0 * f64::EPSILON * size, measure }),
        }
    }
}

/// The order of the measure of the edges of the problem's faces.
fn rim(problem: &Problem) -> f64 {
    [0.0, 1.0, problem.geometry.bounds().diagonal()][problem.coordinates.len() - 1]
}

fn share(run: &Run, subdomain: usize, formula: &str, extent: Extent) -> Result<Totals, Error> {
    let problem = &run.problem;
    let mut part = Part::new(&problem.geometry, subdomain);
    match extent.subdomain {
        Some(_) => part.shadows.clear(),
        None if extent.face.is_some() => part.seams.clear(),
        None => {}
    }
    let read = |scope: &Scope, text: &str| {
        if extent.face.is_some() { scope.with_normals().formula(text) } else { scope.formula(text) }
    };
    let sampler =
        run.solution.model.sampler(&[subdomain], &[parse(problem, subdomain, (formula, Role::Integrand), read)?]);
    let time = problem.span().map(|[_, last]| extent.time.unwrap_or(last));
    let integrand = Integrand { sampler, dimension: problem.coordinates.len(), time };
    let Some(face) = extent.face else { return Ok(integrand.over_volume(&part)) };
    let selector = selector(problem, subdomain, face)?;
    let surfaces = part.boundary.iter().map(|surface| (surface, 1.0)).chain(part.seams.iter().copied());
    Ok(surfaces.map(|(surface, sign)| integrand.over_surface(&part, surface, sign, &selector)).sum())
}

fn selector(problem: &Problem, subdomain: usize, face: &str) -> Result<Selector, Error> {
    let geometry = &problem.geometry;
    let outer = (0..problem.subdomains.len()).flat_map(|subdomain| geometry.boundary(subdomain));
    let surfaces = outer.chain(geometry.interfaces().iter().flat_map(|interface| &interface.surfaces));
    let names = BTreeSet::from_iter(surfaces.flat_map(Surface::names));
    let read = |scope: &Scope, text: &str| scope.with_normals().without_fields().test(text);
    match face.trim() {
        name if names.contains(name) => Ok(Selector::Named(name.to_owned())),
        ALL_FACES => Ok(Selector::All),
        text => match parse(problem, subdomain, (text, Role::Face), read) {
            Err(_) if !text.contains(['=', '<', '>']) => {
                Err(Error::no_such("face", text, [ALL_FACES].into_iter().chain(names)))
            }
            test => test.map(Selector::Test),
        },
    }
}

/// A formula of one subdomain, at one time.
struct Integrand<'a> {
    sampler: Sampler<'a>,
    dimension: usize,
    time: Option<f64>,
}

impl Integrand<'_> {
    /// The values at points, each with its normal.
    fn at(&self, places: &[(Point, Point)]) -> Vec<f64> {
        let mut points = Cloud::from_points(self.dimension, places.iter().map(|place| place.0));
        points.coordinates.extend(self.time.map(|time| vec![time; places.len()]));
        points.normals = Cloud::from_points(self.dimension, places.iter().map(|place| place.1)).coordinates;
        self.sampler.at(&points).swap_remove(0)
    }

    fn over_volume(&self, part: &Part) -> Totals {
        let bounds = part.region.bounds();
        let volume = part.region.volume();
        let marks = |axis| {
            let marks = part.marks(axis, PIECES[self.dimension - 1]).into_iter();
            marks.map(|mark| (mark - bounds.lower[axis]) / bounds.extent(axis)).collect()
        };
        let classify = |fractions: Fractions| match bounds.at(&fractions) {
            point if !part.region.contains(&point) => Class::Outside,
            point if part.is_shadowed(&point) => Class::Skipped,
            _ => Class::Counted,
        };
        let integrand =
            |places: &[Fractions]| self.at(&Vec::from_iter(places.iter().map(|at| (bounds.at(at), Point::zeros()))));
        let [least, most] = SCANS[self.dimension - 1];
        let step = (!part.is_box()).then(|| 1.0 / (least * bounds.measure() / volume).min(most));
        let cube =
            Cube { marks: (0..self.dimension).map(marks).collect(), step, classify: &classify, integrand: &integrand };
        checked(cube.integrate() * bounds.measure(), volume)
    }

    fn over_surface(&self, part: &Part, surface: &Surface, sign: f64, selector: &Selector) -> Totals {
        let test = match selector {
            Selector::Named(name) if !surface.has_name(name) => return Totals::default(),
            Selector::Test(test) => Some(test),
            _ => None,
        };
        if surface.is_faceted() && surface.facets().nth(MOST_FACETS).is_none() {
            let facets = Vec::from_iter(surface.facets());
            let shares: Vec<_> =
                facets.par_iter().map(|facet| self.over_surface(part, facet, sign, selector)).collect();
            return shares.into_iter().sum();
        }
        let place = |[u, v, _]: Fractions| surface.at([u, v]).map(|(point, normal)| (point, sign * normal));
        let classify = |fractions| match place(fractions) {
            None => Class::Outside,
            Some(place) if part.is_shadowed(&place.0) || test.is_some_and(|test| !self.holds(test, place)) => {
                Class::Skipped
            }
            Some(_) => Class::Counted,
        };
        // Only the rare fractions at the tips of a trimmed face have no place.
        let integrand = |places: &[Fractions]| {
            let found = Vec::from_iter(places.iter().map(|&fractions| place(fractions)));
            let mut values = self.at(&Vec::from_iter(found.iter().flatten().copied())).into_iter();
            found.iter().map(|place| place.and_then(|_| values.next()).unwrap_or(0.0)).collect()
        };
        let axes = self.dimension - 1;
        let step = (test.is_some() || !part.shadows.is_empty()).then(|| 1.0 / SCANS[axes.saturating_sub(1)][0]);
        let cube = Cube { marks: vec![vec![0.0, 1.0]; axes], step, classify: &classify, integrand: &integrand };
        let totals = checked(cube.integrate() * surface.measure(), surface.measure());
        Totals { error: totals.error + if is_uneven(surface) { UNEVENNESS * totals.size } else { 0.0 }, ..totals }
    }

    fn holds(&self, test: &Expr, (point, normal): (Point, Point)) -> bool {
        let value = |var| match var {
            Var::Coordinate(axis) if axis < self.dimension => point[axis],
            Var::Normal(axis) => normal[axis],
            _ => self.time.unwrap_or(f64::NAN),
        };
        test.eval(value) != 0.0
    }
}

/// Whether the area that a small square of fractions maps to strays from its share, at any of a few places.
fn is_uneven(surface: &Surface) -> bool {
    const SIDE: f64 = 1e-6;
    let stray = |u: f64| {
        let [corner, along, across] =
            [[u, 0.37], [u + SIDE, 0.37], [u, 0.37 + SIDE]].map(|at| surface.at(at).map(|place| place.0));
        Some((along? - corner?).cross(&(across? - corner?)).norm() / (SIDE * SIDE * surface.measure()) - 1.0)
    };
    surface.dimension() == 3
        && (1..32).filter_map(|index| stray(f64::from(index) / 32.3)).any(|stray| stray.abs() > 1e-4)
}

/// The geometry knows each measure exactly. Whatever the scans missed of it counts as an error, at thrice the mean size.
fn checked(totals: Totals, measure: f64) -> Totals {
    let missed = (totals.whole - measure).abs();
    let error = match (totals.whole > 0.0, totals.measure > 0.0) {
        (false, _) => f64::INFINITY,
        (true, false) => 0.0,
        (true, true) => 3.0 * missed * totals.size / totals.measure,
    };
    Totals { error: totals.error + error, ..totals }
}
