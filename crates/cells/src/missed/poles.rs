//! What a site's points miss of a source that is infinite in it, or just beside it.
//!
//! Of `x^-0.9`, an eighth lies within 1e-9 of the pole, and a few more Gauss points find next to none of that. The box
//! is halved towards the pole until its integral settles. Only the mean is kept, since the cells there end up tiny.

use seamline_expr::{Expr, Var, find_divisors};
use seamline_geometry::gauss_legendre;
use seamline_sampling::Cloud;

use crate::budget::{Budget, Failure};
use crate::dense::{add_scaled, largest};
use crate::misfits::Values;
use crate::sites::{Kind, Site, gauss_points, points_for, tensor, to_bounds};
use crate::space::Space;

/// A pole within this share of a box's width from it spoils its quadrature.
const NEAR: f64 = 0.125;

/// Halving ends when it changes the integral by this share of its change so far.
const SETTLED: f64 = 1e-3;

/// It also ends after so many rounds, or with so many boxes left, as along a curve of poles.
const MOST_ROUNDS: usize = 48;
const MOST_BOXES: usize = 64;

/// An interval for each axis of space and time. Some may be flat.
type Intervals = Vec<[f64; 2]>;

/// The formulas of the coordinates at whose zeros some misfits may be infinite.
#[derive(Debug)]
pub(crate) struct Divisors {
    of_sources: Vec<Expr>,
    of_coefficients: Vec<Expr>,
}

impl Divisors {
    /// Given the misfits' columns of data, and their derivatives by the fields.
    pub(crate) fn new(data: &[Expr], slopes: &[Expr]) -> Self {
        let mut is_coefficient = vec![false; data.len()];
        for var in slopes.iter().flat_map(Expr::vars) {
            if let Var::Column(column) = var {
                is_coefficient[column] = true;
            }
        }
        let of_kind = |wanted: bool| {
            let mut divisors =
                find_divisors((0..data.len()).filter(|&at| is_coefficient[at] == wanted).map(|at| &data[at]));
            divisors.retain(|divisor| divisor.vars().iter().all(|var| matches!(var, Var::Coordinate(_))));
            divisors
        };
        let mut of_coefficients = of_kind(true);
        // A field that is divided by a coordinate has the divisor itself for its column.
        let as_data = |var| if let Var::Column(column) = var { Some(data[column].clone()) } else { None };
        let divisors = find_divisors(slopes).into_iter().filter(|divisor| !divisor.has_fields());
        of_coefficients.extend(divisors.map(|divisor| divisor.substitute(as_data)));
        Self { of_sources: of_kind(false), of_coefficients }
    }
}

/// The box that a site stands for, with a source that may be infinite in it or beside it.
pub(super) struct Patch<'a> {
    site: &'a Site<'a>,
    whole: Intervals,
}

impl<'a> Patch<'a> {
    /// `None` unless the site has such a source, and is a cell or a flat wall.
    ///
    /// Where a coefficient is infinite too, the two may cancel, as they do in `u_r/r = 1/r`. Such a site does not count.
    pub(super) fn beside_a_pole(site: &'a Site) -> Option<Self> {
        let Divisors { of_sources, of_coefficients } = &site.misfits.divisors;
        of_sources.first()?;
        let cell = &site.sides[0].cell;
        let mut whole = site.rule.grid.as_ref().map_or(&cell.space, |grid| &grid.bounds).clone();
        if site.rule.grid.is_none() && site.kind != Kind::Equation {
            let axis = site.normal_axis()?;
            whole[axis] = [site.rule.points.coordinates[axis][0]; 2];
        }
        whole.extend(cell.time.map(|span| if site.times.len() > 1 { span } else { [site.times[0]; 2] }));
        let near = widened(&whole);
        (may_vanish(of_sources, &near) && !may_vanish(of_coefficients, &near)).then_some(Self { site, whole })
    }

    /// By misfit, its true mean over the box less that at its Gauss points. The fields are held at their means.
    pub(super) fn missed_means(&self, space: &Space, values: &Values, budget: &Budget) -> Result<Vec<f64>, Failure> {
        let divisors = &self.site.misfits.divisors.of_sources;
        let first = self.share_of_means(&self.whole, values, budget)?;
        let rounding = 1e3 * f64::EPSILON * largest(first.iter().map(|mean| mean.abs()));
        let mut missed = vec![0.0; first.len()];
        let mut pending = vec![(self.whole.clone(), first)];
        for _ in 0..MOST_ROUNDS {
            let mut change = vec![0.0; missed.len()];
            let mut parts = Vec::new();
            for (parent, means) in &pending {
                let Some(halves) = halved(divisors, parent) else { continue };
                add_scaled(&mut change, -1.0, means);
                for part in halves {
                    let means = self.share_of_means(&part, values, budget)?;
                    add_scaled(&mut change, 1.0, &means);
                    parts.extend(may_vanish(divisors, &widened(&part)).then_some((part, means)));
                }
            }
            add_scaled(&mut missed, 1.0, &change);
            let has_settled =
                change.iter().zip(&missed).all(|(new, all)| new.abs() <= rounding.max(SETTLED * all.abs()));
            if has_settled || parts.is_empty() || parts.len() > MOST_BOXES {
                break;
            }
            pending = parts;
        }
        // A cut cell's box may have a pole that the subdomain lacks, as in the middle of a hole.
        let is_cut = self.site.kind == Kind::Equation && self.site.rule.grid.is_none();
        let region = &space.formulation.parts[&self.site.sides[0].cell.subdomain].region;
        let is_inside =
            |(part, _): &(Intervals, _)| region.clip(&to_bounds(&part[..space.formulation.dimension])).is_some();
        Ok(if is_cut && !pending.iter().any(is_inside) { vec![0.0; missed.len()] } else { missed })
    }

    /// What a part of the box adds to the mean of each misfit.
    fn share_of_means(&self, part: &[[f64; 2]], values: &Values, budget: &Budget) -> Result<Vec<f64>, Failure> {
        let Self { site, whole } = self;
        let cell = &site.sides[0].cell;
        let along = |axis: usize| {
            let is_time = axis == cell.space.len();
            let count = if is_time { site.times.len() } else { points_for(cell.degree, cell.space.len()) };
            let points = gauss_points(part[axis], count);
            let [own, all] = [part, whole].map(|intervals| intervals[axis][1] - intervals[axis][0]);
            let share = if all > 0.0 { own / all } else { 1.0 };
            let weights = Vec::from_iter(gauss_legendre(points.len()).1.iter().map(|weight| share * weight / 2.0));
            (points, weights)
        };
        let (coordinates, weights): (Vec<_>, Vec<_>) = (0..part.len()).map(along).unzip();
        let factors = tensor(&weights);
        let count = factors[0].len();
        budget.spend(site.misfits.work_at(count))?;
        let normals = site.rule.points.normals.iter().map(|column| vec![column[0]; count]).collect();
        let held = |columns: &[Vec<f64>]| columns.iter().map(|column| vec![site.mean(column, |x| x); count]).collect();
        let residuals = site.misfits.residuals(&Values {
            points: count,
            inputs: held(&values.inputs),
            integrals: held(&values.integrals),
            data: &site.misfits.data(&Cloud { coordinates: tensor(&coordinates), normals }),
            unknowns: values.unknowns,
        });
        let weighted = |(point, value): (usize, &f64)| value * factors.iter().map(|axis| axis[point]).product::<f64>();
        let mean = |column: &Vec<f64>| column.iter().enumerate().map(weighted).filter(|term| term.is_finite()).sum();
        Ok(residuals.iter().map(mean).collect())
    }
}

fn widened(intervals: &[[f64; 2]]) -> Intervals {
    intervals.iter().map(|&[lower, upper]| [lower - NEAR * (upper - lower), upper + NEAR * (upper - lower)]).collect()
}

fn may_vanish(divisors: &[Expr], intervals: &[[f64; 2]]) -> bool {
    divisors.iter().any(|divisor| divisor.bounds(intervals).is_some_and(|[least, most]| least <= 0.0 && most >= 0.0))
}

/// A box halved along the axes that tell the poles' place, or else along all. `None` if rounding leaves no room.
fn halved(divisors: &[Expr], intervals: &[[f64; 2]]) -> Option<Vec<Intervals>> {
    let is_open = |&axis: &usize| {
        let [lower, upper] = intervals[axis];
        upper - lower > 1e3 * f64::EPSILON * lower.abs().max(upper.abs())
    };
    let has_a_clear_end = |&axis: &usize| {
        intervals[axis].iter().any(|&end| {
            let mut side = widened(intervals);
            side[axis] = [end; 2];
            !may_vanish(divisors, &side)
        })
    };
    let mut axes = Vec::from_iter((0..intervals.len()).filter(is_open));
    if axes.iter().any(has_a_clear_end) {
        axes.retain(has_a_clear_end);
    }
    let halve = |parts: Vec<Intervals>, &axis: &usize| {
        let [lower, upper] = intervals[axis];
        let halves = [[lower, lower.midpoint(upper)], [lower.midpoint(upper), upper]];
        parts.iter().flat_map(|part| halves.map(|half| [&part[..axis], &[half], &part[axis + 1..]].concat())).collect()
    };
    (!axes.is_empty()).then(|| axes.iter().fold(vec![intervals.to_vec()], halve))
}
