//! Integrals of a formula over subdomains or faces.

mod adaptive;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use adaptive::{Integrand, Totals};
use seamline_expr::{Expr, Scope};
use seamline_geometry::Surface;
use seamline_model::{Model, Run};
use seamline_problem::{Over, Problem, Selector};
use seamline_sampling::Cloud;

use crate::convex::Restricted;
use crate::formula::Formula;
use crate::pieces::{Body, Piece, Support, cut_at_features};
use crate::quantities::parse;
use crate::{Error, Role};

/// The face that stands for all of them, unless a shape has this name.
const ALL_FACES: &str = "boundary";
/// The error to aim at, relative to the integral of the formula's magnitude.
pub(crate) const TOLERANCE: f64 = 1e-10;
/// The most points that refining one integral may take.
const BUDGET: usize = 2_000_000;
/// The budget and the tolerance for a family, which costs a member's work at each point and has every member's seams.
const OF_A_FAMILY: (usize, f64) = (50_000, 1e-7);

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
    /// An estimate of the error of the quadrature. That of the model comes on top. It is infinite if the integral
    /// seems to diverge.
    pub error: f64,
    /// The length, area or volume that was integrated over, or the number of end points.
    pub measure: f64,
}

impl Integral {
    /// Integrates a formula. On faces it may use `dn` and the outward normal. Overlaps count once.
    pub fn new(run: &Run, formula: &str, extent: Extent) -> Result<Self, Error> {
        let problem = &run.problem;
        let model = &run.solution.model;
        Error::check_no_ranges(problem)?;
        if problem.coordinates.is_empty() {
            return Err(Error::NoSpace("an integral"));
        }
        extent.time.map(|time| Error::check_time(problem.span(), time)).transpose()?;
        let (formulas, over) = read(problem, formula, extent)?;
        if let Some((convex, formula)) = problem.convex.as_ref().zip(formulas[0].as_ref()) {
            let integral = Restricted::new(problem, convex, (model, formula), &over, extent.time).integral();
            return integral.ok_or_else(|| Error::NothingSelected(extent.face.unwrap_or_default().to_owned()));
        }
        let mut supports =
            Vec::from_iter(Body::all(problem, over.subdomain)?.iter().flat_map(|body| body.select(&over)));
        supports.retain(|support| formulas[support.subdomain].is_some());
        let pieces = Piece::cover(&supports, model, instant(problem, extent.time));
        let (pieces, is_complete) = cut_at_features(pieces, model, &formulas);

        let formula = Formula::new(model, &formulas);
        let columns = |subdomain, points: &Cloud| vec![formula.at(subdomain, points)];
        let integrand = Integrand { columns: &columns, count: 1, may_jump: may_jump(&formulas) };
        let (budget, tolerance) = if let Model::Family { .. } = model { OF_A_FAMILY } else { (BUDGET, TOLERANCE) };
        let shares = integrand.refine(&pieces, budget, |total| tolerance * total.sizes[0]);
        let total = checked_total(&shares, &supports, 1);
        let is_bounded = is_complete && !diverges(&shares, &total, |share| share.error);
        match extent.face {
            // A test of an edge, such as `x == 0` at the end of a wall, holds within the tolerance of it.
            Some(face) if total.section <= 1e3 * problem.geometry.tolerance() * rim(problem) => {
                Err(Error::NothingSelected(face.to_owned()))
            }
            _ => {
                let error = if is_bounded { total.error } else { f64::INFINITY };
                Ok(Self { value: total.values[0], error, measure: total.measure })
            }
        }
    }
}

/// An instant as an interval of no length; by default the last.
pub(crate) fn instant(problem: &Problem, time: Option<f64>) -> Option<[f64; 2]> {
    problem.span().map(|[first, last]| [time.unwrap_or(last).clamp(first, last); 2])
}

pub(crate) fn may_jump(formulas: &[Option<Expr>]) -> bool {
    formulas.iter().flatten().any(Expr::may_jump)
}

/// The sum of the shares at one instant, with the errors from rounding and from any part that the rules missed.
pub(crate) fn checked_total(shares: &[(Piece, Totals)], supports: &[Support], columns: usize) -> Totals {
    let mut total = Totals::sum(columns, shares.iter().map(|share| &share.1));
    // The geometry knows each measure. Whatever is missing of it counts as an error, at thrice the mean size.
    // A face on which a test holds nowhere has no part in that.
    let mut is_selected = BTreeMap::new();
    for (piece, share) in shares {
        *is_selected.entry(std::ptr::from_ref(piece.support)).or_insert(false) |= share.measure > 0.0;
    }
    let counts = |support: &Support| is_selected.get(&std::ptr::from_ref(support)) != Some(&false);
    let measure: f64 = supports.iter().filter(|support| counts(support)).map(Support::measure).sum();
    let covered: f64 = shares.iter().filter(|(piece, _)| counts(piece.support)).map(|share| share.1.whole).sum();
    let missed = (covered - measure).abs();
    // A test is only as sharp as the tolerance of the geometry.
    let tested = supports.iter().filter(|support| support.face.as_ref().is_some_and(|face| face.test.is_some()));
    let blur: f64 = tested
        .map(|own| own.tolerance * own.measure() / own.bounds().diagonal().max(f64::MIN_POSITIVE))
        .filter(|_| supports[0].axes() > 0)
        .sum();
    total.error += total.sizes[0] * (64.0 * f64::EPSILON + (3.0 * missed + blur) / total.section);
    total
}

/// Whether a tiny piece that is not resolved holds so much of the integral that it may well be infinite.
///
/// The part of a convergent integral within a distance `h` of a singular point falls as a power of `h`. That power is
/// 1/2 for the flux at the tip of a crack, and 0 for the flux beside a step in the boundary values, which diverges.
pub(crate) fn diverges(shares: &[(Piece, Totals)], total: &Totals, uncertainty: impl Fn(&Totals) -> f64) -> bool {
    /// The least power that is taken for convergence.
    const LEAST_POWER: f64 = 0.3;
    /// A piece is not resolved if its uncertainty is above this share of its integral.
    const UNRESOLVED: f64 = 0.02;
    /// A piece is tiny below this share of its subdomain's width.
    const TINY: f64 = 0.05;
    shares.iter().any(|(piece, share)| {
        let domain = piece.support.region.bounds();
        let widths = (0..domain.dimension).map(|axis| piece.bounds.extent(axis) / domain.extent(axis));
        let mut widths = Vec::from_iter(widths);
        // The narrowest width of a face is its thickness.
        widths.sort_by(f64::total_cmp);
        let Some(&width) = widths.get(domain.dimension - piece.support.axes()) else { return false };
        width < TINY
            && uncertainty(share) > UNRESOLVED * share.sizes[0]
            && share.sizes[0] > width.powf(LEAST_POWER) * total.sizes[0]
    })
}

/// Roughly the measure of the edges of the problem's faces: none on a line, a point in the plane and a length in space.
fn rim(problem: &Problem) -> f64 {
    [0.0, 1.0, problem.geometry.bounds().diagonal()][problem.coordinates.len() - 1]
}

/// The formula as each subdomain that has a part in the integral reads it, and what it is integrated over.
fn read(problem: &Problem, formula: &str, extent: Extent) -> Result<(Vec<Option<Expr>>, Over), Error> {
    let names = || problem.subdomains.iter().map(|subdomain| subdomain.name.as_str());
    let find = |name| names().position(|own| own == name).ok_or_else(|| Error::no_such("subdomain", name, names()));
    let chosen = extent.subdomain.map(find).transpose()?;
    let taking_part = || (0..problem.subdomains.len()).map(|own| chosen.is_none_or(|one| one == own).then_some(own));
    let read = |scope: &Scope, text: &str| {
        if extent.face.is_some() { scope.with_normals().formula(text) } else { scope.formula(text) }
    };
    let parsed = |subdomain| parse(problem, subdomain, (formula, Role::Integrand), read);
    let mut formulas = taking_part().map(|own| own.map(parsed).transpose()).collect::<Result<Vec<_>, _>>()?;
    for (own, subdomain) in formulas.iter_mut().zip(&problem.subdomains) {
        own.take_if(|own| subdomain.absent_field_in(own).is_some());
    }
    if formulas.iter().all(Option::is_none) {
        return Err(Error::AbsentField(formula.to_owned()));
    }
    let selectors = |face| taking_part().map(|own| own.map(|own| selector(problem, own, face)).transpose()).collect();
    Ok((formulas, Over { subdomain: chosen, faces: extent.face.map(selectors).transpose()? }))
}

fn selector(problem: &Problem, subdomain: usize, face: &str) -> Result<Selector, Error> {
    let geometry = &problem.geometry;
    let outer = (0..problem.subdomains.len()).flat_map(|subdomain| geometry.boundary(subdomain));
    let surfaces = outer.chain(geometry.interfaces().iter().flat_map(|interface| &interface.surfaces));
    let mut names = BTreeSet::from_iter(surfaces.flat_map(Surface::names));
    names.extend(problem.convex.iter().filter_map(|convex| convex.name.as_deref()));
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
