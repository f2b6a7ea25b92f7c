//! The sites inside cells: equations, initial states, point conditions and observations.

use faer::Mat;
use seamline_geometry::{Point, Quadrature, Region};
use seamline_nets::cells::BoxTree;

use super::integrands::constraints_and_pins;
use super::{Kind, Rule, Side, Site, points_for, times_for, to_bounds};
use crate::formulation::Formulation;
use crate::mesh::Element;

/// The site of a cell's equations and, for a cut cell, the triangle that makes its polynomials orthonormal.
pub(crate) fn interior<'f>(
    formulation: &'f Formulation,
    index: usize,
    element: &Element,
) -> (Site<'f>, Option<Mat<f64>>) {
    let cell = &element.cell;
    let part = &formulation.parts[&cell.subdomain];
    let count = points_for(cell.degree, formulation.dimension);
    let whole_box = || Rule::on_box(cell.space.clone(), None, cell.degree, count);
    let (rule, triangle) = match (!element.is_full).then(|| cut_cell_quadrature(&part.region, &cell.space, cell.degree))
    {
        None => (whole_box(), None),
        // A sliver that is too thin for any point counts for nothing.
        Some(quadrature) if quadrature.points.is_empty() => (Rule { measure: 0.0, ..whole_box() }, None),
        Some(quadrature) => {
            let (rule, triangle) = Rule::on_cut_cell(cell, &quadrature);
            (rule, Some(triangle))
        }
    };
    let sides = vec![Side { index, cell: cell.clone() }];
    (Site::new(Kind::Equation, &part.equations, sides, rule, times_for(cell.time, cell.time_degree)), triangle)
}

/// Points for polynomials of some degree, in the part of a box that lies in a region.
pub(crate) fn cut_cell_quadrature(region: &Region, intervals: &[[f64; 2]], degree: usize) -> Quadrature {
    region.quadrature(&to_bounds(intervals), points_for(degree, intervals.len()) + 1)
}

/// The other sites inside the cells, given that of each cell's equations.
pub(crate) fn others_inside<'f>(formulation: &'f Formulation, interiors: &[Site], tree: &BoxTree) -> Vec<Site<'f>> {
    let finder = Finder { formulation, interiors, tree };
    let mut sites = starts(formulation, interiors);
    sites.extend(constraints_and_pins(formulation, interiors));
    for (misfits, interior) in
        formulation.roughness.iter().flat_map(|own| interiors.iter().map(move |site| (own, site)))
    {
        let Side { index, cell } = &interior.sides[0];
        let sides = vec![Side { index: *index, cell: cell.clone() }];
        sites.push(Site {
            weight: 0.0,
            ..Site::new(Kind::Roughness, misfits, sides, interior.rule.clone(), interior.times.clone())
        });
    }
    for part in formulation.parts.values() {
        for (point, misfits) in part.subdomain.points.iter().zip(&part.points) {
            for (side, times) in finder.sides(&point.at, point.instant) {
                sites.push(Site::new(Kind::Point, misfits, vec![side], finder.rule(&point.at), times));
            }
        }
    }
    // Nothing fixes the level of a floating field, so it is made zero at one point that is the same for all meshes.
    for &field in &formulation.floating {
        let Some(first) = formulation.parts.values().find(|part| part.subdomain.lives[field]) else { continue };
        let inside = first.region.quadrature(&first.region.bounds(), 3).points;
        let position = inside.get(inside.len() / 2).copied().unwrap_or_default();
        for (side, times) in finder.sides(&position, None) {
            sites.push(Site::new(Kind::Point, &formulation.values[field], vec![side], finder.rule(&position), times));
        }
    }
    for own in &formulation.observations.list {
        for (side, times) in finder.sides(&own.position, own.instant) {
            let site = Site::new(
                Kind::Observation,
                &formulation.observed[own.formula],
                vec![side],
                finder.rule(&own.position),
                times,
            );
            sites.push(Site { observed: own.value, weight: own.weight, ..site });
        }
    }
    sites
}

/// The initial conditions, or the state from the slab before, in each cell that begins when the mesh does.
fn starts<'f>(formulation: &'f Formulation, interiors: &[Site]) -> Vec<Site<'f>> {
    let Some([beginning, _]) = formulation.problem.span() else { return Vec::new() };
    let start_of = |site: &Site| site.sides[0].cell.time.map_or(beginning, |[start, _]| start);
    let first = interiors.iter().map(start_of).fold(f64::INFINITY, f64::min);
    let site = |interior: &Site| {
        let Side { index, cell } = &interior.sides[0];
        let (kind, misfits) = match first == beginning {
            true => (Kind::Initial, &formulation.parts[&cell.subdomain].initial),
            false => (Kind::Start, &formulation.state),
        };
        Site::new(kind, misfits, vec![Side { index: *index, cell: cell.clone() }], interior.rule.clone(), vec![first])
    };
    interiors.iter().filter(|interior| start_of(interior) == first).map(site).collect()
}

/// Finds the cells that hold a point.
struct Finder<'f, 'a> {
    formulation: &'f Formulation<'f>,
    interiors: &'a [Site<'a>],
    tree: &'a BoxTree,
}

impl Finder<'_, '_> {
    fn rule(&self, position: &Point) -> Rule {
        Rule::at_point(&position.as_slice()[..self.formulation.dimension])
    }

    /// The one cell that holds a position at an instant, or without one the cells that hold it one after another.
    /// Each comes with the times at which it is read.
    fn sides(&self, position: &Point, instant: Option<f64>) -> Vec<(Side, Vec<f64>)> {
        let position_in_space = &position.as_slice()[..self.formulation.dimension];
        let subdomain = self.formulation.locate(position);
        // Observations may lie a little outside the domain, and then the nearest cell takes them.
        let nearest =
            self.tree.nearest(&Vec::from_iter(position_in_space.iter().copied().chain(instant.or(Some(0.0)))));
        let margin = self.formulation.geometry.tolerance();
        let mut place = Vec::from_iter(position_in_space.iter().map(|x| [x - margin, x + margin]));
        place.extend(self.formulation.problem.time.as_ref().map(|_| instant.map_or([f64::MIN, f64::MAX], |t| [t; 2])));
        let cell = |index: usize| &self.interiors[index].sides[0].cell;
        let mut holders = self.tree.meeting(&place);
        holders.retain(|&index| subdomain.is_none_or(|subdomain| cell(index).subdomain == subdomain));
        if holders.is_empty() {
            holders.extend(nearest.map(|(index, _)| index));
        }
        let mut sides: Vec<(Side, Vec<f64>)> = Vec::new();
        for index in holders {
            let is_taken = |(side, _): &(Side, _)| match side.cell.time.zip(cell(index).time) {
                Some((a, b)) if instant.is_none() => a[0] < b[1] && b[0] < a[1],
                _ => true,
            };
            if !sides.iter().any(is_taken) {
                let times = instant.map_or_else(|| times_for(cell(index).time, cell(index).time_degree), |t| vec![t]);
                sides.push((Side { index, cell: cell(index).clone() }, times));
            }
        }
        sides
    }
}
