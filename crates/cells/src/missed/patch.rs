//! The box that a site stands for, and the integrals of its misfits over parts of that box.

use seamline_expr::{Expr, Var};

use crate::budget::{Budget, Failure};
use crate::dense::add_scaled;
use crate::misfits::Values;
use crate::sites::{Kind, Rule, Side, Site, cut_cell_quadrature, gauss_points, points_for};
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

    /// Parts of the box that resolve the peaks of its formulas. `None` if the box does so itself, or is a trimmed wall.
    pub(super) fn parts_at_peaks(&self) -> Option<Vec<Vec<[f64; 2]>>> {
        let is_divisible = self.site.rule.grid.is_some() || self.site.is_in_cut_cell();
        is_divisible.then(|| self.site.misfits.peaks.resolving_parts(&self.whole)).filter(|parts| parts.len() > 1)
    }

    /// By misfit, its mean over parts that make up the box, less that by one rule for all of it.
    pub(super) fn missed_in(
        &self,
        parts: &[Vec<[f64; 2]>],
        solution: Solution,
        budget: &Budget,
    ) -> Result<Vec<f64>, Failure> {
        let over = |part: &[[f64; 2]]| {
            self.rule_in_subdomain(part).map(|rule| self.integrals(part, rule, solution, None, budget)).transpose()
        };
        let Some((plain, measure)) = over(&self.whole)? else { return Ok(Vec::new()) };
        let mut means = Vec::from_iter(plain.iter().map(|integral| -integral / measure));
        for part in parts {
            if let Some((integrals, _)) = over(part)? {
                add_scaled(&mut means, 1.0 / measure, &integrals);
            }
        }
        Ok(means)
    }

    /// Gauss points on a part of the box.
    pub(super) fn rule_on(&self, part: &[[f64; 2]]) -> Rule {
        let cell = &self.site.sides[0].cell;
        let normal = (!self.site.rule.points.normals.is_empty()).then(|| self.site.rule.points.normal(0));
        Rule::on_box(part[..cell.space.len()].to_vec(), normal, 0, points_for(cell.degree, cell.space.len()))
    }

    /// Points on what the subdomain has of a part of the box, if it has anything.
    fn rule_in_subdomain(&self, part: &[[f64; 2]]) -> Option<Rule> {
        let cell = &self.site.sides[0].cell;
        if !self.site.is_in_cut_cell() || cell.space.is_empty() {
            return Some(self.rule_on(part));
        }
        let region = &self.space.formulation.parts[&cell.subdomain].region;
        let quadrature = cut_cell_quadrature(region, &part[..cell.space.len()], cell.degree);
        (!quadrature.points.is_empty()).then(|| Rule::on_surface(&quadrature, cell.space.len(), 0))
    }

    /// The integral over a part of the box of each misfit times the weight, and that of the weight.
    /// The rule is for the part's axes of space.
    pub(super) fn integrals(
        &self,
        part: &[[f64; 2]],
        rule: Rule,
        (function, values): Solution,
        weight: Option<&Expr>,
        budget: &Budget,
    ) -> Result<(Vec<f64>, f64), Failure> {
        let Side { index, cell } = &self.site.sides[0];
        let in_time = &part[cell.space.len()..];
        let duration: f64 = in_time.iter().map(|[first, last]| last - first).filter(|&length| length > 0.0).product();
        let measure = rule.measure * duration;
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
        let integral = |column: &Vec<f64>| {
            let weighted = Vec::from_iter(column.iter().zip(&weights).map(|(value, weight)| value * weight));
            measure * site.mean(&weighted, |value| if value.is_finite() { value } else { 0.0 })
        };
        Ok((site.misfits.residuals(&own).iter().map(integral).collect(), integral(&vec![1.0; count])))
    }
}
