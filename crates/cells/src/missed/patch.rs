//! The box that a site stands for, and the integrals of its misfits over parts of that box.

use seamline_expr::{Expr, Var};

use crate::budget::{Budget, Failure};
use crate::dense::add_scaled;
use crate::misfits::Values;
use crate::sites::{Kind, Rule, Side, Site, gauss_points, points_for};
use crate::space::Space;

/// The box that a site stands for.
pub(super) struct Patch<'a> {
    pub(super) space: &'a Space<'a>,
    pub(super) site: &'a Site<'a>,
    /// An interval for each axis of space and time. Some may be flat.
    pub(super) whole: Vec<[f64; 2]>,
}

/// The function whose misfits are integrated, and its values at the site's own points.
pub(super) type Solution<'a> = (&'a [f64], &'a Values<'a>);

impl<'a> Patch<'a> {
    /// `None` unless the site is a cell or a flat wall.
    pub(super) fn new(space: &'a Space, site: &'a Site) -> Option<Self> {
        let cell = &site.sides[0].cell;
        let mut whole = site.rule.grid.as_ref().map_or(&cell.space, |grid| &grid.bounds).clone();
        if site.rule.grid.is_none() && !site.is_in_cut_cell() {
            let axis = site.normal_axis()?;
            whole[axis] = [site.rule.points.coordinates[axis][0]; 2];
        }
        whole.extend(cell.time.map(|span| if site.times.len() > 1 { span } else { [site.times[0]; 2] }));
        Some(Self { space, site, whole })
    }

    /// Parts of the box that resolve the peaks of its formulas. `None` if the box does so itself.
    ///
    /// Only a site that fills its box has any. What the box's points miss says nothing of the points of another.
    pub(super) fn parts_at_peaks(&self) -> Option<Vec<Vec<[f64; 2]>>> {
        self.site.rule.grid.as_ref()?;
        Some(self.site.misfits.peaks.resolving_parts(&self.whole)).filter(|parts| parts.len() > 1)
    }

    /// By misfit, its mean over parts that make up the box, less that at the box's own Gauss points.
    pub(super) fn missed_in(
        &self,
        parts: &[Vec<[f64; 2]>],
        solution: Solution,
        budget: &Budget,
    ) -> Result<Vec<f64>, Failure> {
        let (plain, measure) = self.integrals(&self.whole, solution, None, budget)?;
        let mut means = Vec::from_iter(plain.iter().map(|integral| -integral / measure));
        for part in parts {
            add_scaled(&mut means, 1.0 / measure, &self.integrals(part, solution, None, budget)?.0);
        }
        Ok(means)
    }

    /// The integral over a part of the box of each misfit times the weight, and that of the weight.
    pub(super) fn integrals(
        &self,
        part: &[[f64; 2]],
        (function, values): Solution,
        weight: Option<&Expr>,
        budget: &Budget,
    ) -> Result<(Vec<f64>, f64), Failure> {
        let Side { index, cell } = &self.site.sides[0];
        let (in_space, in_time) = part.split_at(cell.space.len());
        let normal = (!self.site.rule.points.normals.is_empty()).then(|| self.site.rule.points.normal(0));
        let rule = Rule::on_box(in_space.to_vec(), normal, 0, points_for(cell.degree, in_space.len()));
        let times = in_time.first().map_or(vec![0.0], |&span| gauss_points(span, self.site.times.len()));
        let sides = vec![Side { index: *index, cell: cell.clone() }];
        let mut site = Site::new(Kind::Equation, self.site.misfits, sides, rule, times);
        budget.spend(site.misfits.work_at(2 * site.len()))?;

        // What is known at the first site's points alone is held at its mean.
        let count = site.len();
        let held =
            |columns: &[Vec<f64>]| columns.iter().map(|column| vec![self.site.mean(column, |x| x); count]).collect();
        site.background = held(&self.site.background);
        let own =
            Values { integrals: held(&values.integrals), ..self.space.values_at(&site, function, values.unknowns) };
        let points = site.points();
        let at_point = |weight: &Expr, point: usize| {
            weight.eval(|var| if let Var::Coordinate(axis) = var { points.coordinates[axis][point] } else { 0.0 }).abs()
        };
        let weights = Vec::from_iter((0..count).map(|point| weight.map_or(1.0, |weight| at_point(weight, point))));
        let measure: f64 = part.iter().map(|[lower, upper]| upper - lower).filter(|&width| width > 0.0).product();
        let integral = |column: &Vec<f64>| {
            let weighted = Vec::from_iter(column.iter().zip(&weights).map(|(value, weight)| value * weight));
            measure * site.mean(&weighted, |value| if value.is_finite() { value } else { 0.0 })
        };
        Ok((site.misfits.residuals(&own).iter().map(integral).collect(), integral(&vec![1.0; count])))
    }
}
