//! The sites that join two cells: within a subdomain, between two, across a period, and in time.

use seamline_geometry::{Point, Quadrature};
use seamline_nets::Cell;
use seamline_nets::cells::BoxTree;

use super::walls::{copy_point, face_in, facing, leaves};
use super::{Kind, Rule, Side, Site, points_for, shared, times_for, to_bounds};
use crate::formulation::Formulation;
use crate::mesh::Element;
use crate::misfits::Misfits;

/// The faces on which a cell is the first side. Each face of the mesh has one such cell.
pub(crate) fn faces<'f>(formulation: &'f Formulation, mesh: &[Element], tree: &BoxTree, index: usize) -> Vec<Site<'f>> {
    let near = &mesh[index];
    let tolerance = formulation.geometry.tolerance();
    let mut reach = Vec::from_iter(near.cell.space.iter().map(|[lower, upper]| [lower - tolerance, upper + tolerance]));
    reach.extend(near.cell.time);
    let pair = |other: usize, far: Cell| {
        let sides = [Side { index, cell: near.cell.clone() }, Side { index: other, cell: far }];
        Pair::new(formulation, sides, near.is_full && mesh[other].is_full)
    };
    let mut sites = Vec::new();
    for other in tree.meeting(&reach).into_iter().filter(|&other| other != index) {
        let far = &mesh[other].cell;
        let between = [near.cell.subdomain, far.subdomain];
        if between[0] == between[1] {
            sites.extend(pair(other, far.clone()).and_then(|pair| pair.within(&formulation.parts[&between[0]].cut)));
        } else if formulation.seams.contains_key(&between) {
            sites.extend(pair(other, far.clone()).and_then(Pair::on_seam));
        }
    }
    for &axis in &formulation.problem.periodic {
        let is_time = axis == formulation.dimension;
        let whole = formulation.problem.span().filter(|_| is_time);
        let [lower, upper] = whole.unwrap_or_else(|| formulation.geometry.bounds().interval(axis));
        if reach[axis][1] < upper {
            continue;
        }
        let mut opposite = reach.clone();
        opposite[axis] = [lower, if is_time { lower } else { lower + tolerance }];
        for other in tree.meeting(&opposite) {
            let mut far = mesh[other].cell.clone();
            let between = [near.cell.subdomain, far.subdomain];
            let interval = far.space.get_mut(axis).or(far.time.as_mut()).expect("a periodic axis is one of the cell's");
            *interval = [upper, upper + (interval[1] - interval[0])];
            let misfits = match is_time {
                true => Some(&formulation.state_jumps).filter(|_| between[0] == between[1]),
                false => formulation.periods.get(&(axis, between)),
            };
            sites.extend(misfits.zip(pair(other, far)).and_then(|(misfits, pair)| pair.across_period(misfits, axis)));
        }
    }
    sites.retain(|site| !site.misfits.list.is_empty());
    sites
}

/// Two cells whose boxes meet.
struct Pair<'f> {
    formulation: &'f Formulation<'f>,
    sides: [Side; 2],
    /// What their boxes share in space.
    space: Vec<[f64; 2]>,
    /// What they share in time.
    time: Option<[f64; 2]>,
    are_full: bool,
}

impl<'f> Pair<'f> {
    fn new(formulation: &'f Formulation, sides: [Side; 2], are_full: bool) -> Option<Self> {
        let tolerance = formulation.geometry.tolerance();
        let [near, far] = [&sides[0].cell, &sides[1].cell];
        let space = near.space.iter().zip(&far.space).map(|(&a, &b)| shared(a, b, tolerance)).collect::<Option<_>>()?;
        let time = match near.time.zip(far.time) {
            Some((a, b)) => Some(shared(a, b, 0.0)?),
            None => None,
        };
        Some(Self { formulation, sides, space, time, are_full })
    }

    fn degree(&self) -> usize {
        self.sides[0].cell.degree.max(self.sides[1].cell.degree)
    }

    fn count(&self) -> usize {
        points_for(self.degree(), self.formulation.dimension)
    }

    /// The one axis, of space or time, along which the boxes only touch, if the first cell is the lower one on it.
    fn normal_axis(&self) -> Option<usize> {
        let mut flat = self.space.iter().chain(&self.time).enumerate().filter(|(_, [lower, upper])| lower == upper);
        let (axis, _) = flat.next().filter(|_| flat.next().is_none())?;
        (self.sides[0].cell.bounds()[axis][0] < self.sides[1].cell.bounds()[axis][0]).then_some(axis)
    }

    fn site(self, misfits: &'f Misfits, rule: Rule) -> Site<'f> {
        let time_degree = self.sides[0].cell.time_degree.max(self.sides[1].cell.time_degree);
        let times = times_for(self.time, time_degree);
        Site::new(Kind::Face, misfits, self.sides.into(), rule, times)
    }

    fn scattered(self, misfits: &'f Misfits, quadrature: &Quadrature) -> Option<Site<'f>> {
        let has_points = !quadrature.points.is_empty();
        let rule = has_points.then(|| Rule::on_surface(quadrature, self.formulation.dimension, self.degree()))?;
        Some(self.site(misfits, rule))
    }

    /// The face between two cells of one subdomain.
    fn within(self, misfits: &'f Misfits) -> Option<Site<'f>> {
        let axis = self.normal_axis()?;
        let normal = (axis < self.formulation.dimension).then(|| Point::ith(axis, 1.0));
        let misfits = if normal.is_some() { misfits } else { &self.formulation.state_jumps };
        let grid = Rule::on_box(self.space.clone(), normal, self.degree(), self.count());
        if self.are_full {
            return Some(self.site(misfits, grid));
        }
        let region = &self.formulation.parts[&self.sides[0].cell.subdomain].region;
        let mut section = region.quadrature(&to_bounds(&self.space), self.count() + 1);
        if section.weights.iter().sum::<f64>() >= (1.0 - 1e-12) * grid.measure {
            return Some(self.site(misfits, grid));
        }
        section.normals = normal.map_or(Vec::new(), |normal| vec![normal; section.points.len()]);
        self.scattered(misfits, &section)
    }

    /// The face between the two ends of a periodic axis. The second cell has been moved beyond the upper end.
    fn across_period(self, misfits: &'f Misfits, axis: usize) -> Option<Site<'f>> {
        self.normal_axis().filter(|&found| found == axis)?;
        if self.are_full || axis == self.formulation.dimension {
            return self.within(misfits);
        }
        let geometry = &self.formulation.geometry;
        let region = self.formulation.parts.keys().position(|&subdomain| subdomain == self.sides[0].cell.subdomain)?;
        let mut points = Quadrature::default();
        for end in geometry.boundary(region).iter().filter(|surface| geometry.end_of(surface, axis) == Some(1)) {
            let found = end.quadrature(&to_bounds(&self.space), self.count() + 1);
            for (index, point) in found.points.iter().enumerate() {
                let opposite = point - Point::ith(axis, geometry.bounds().extent(axis));
                if self.formulation.locate(&opposite) == Some(self.sides[1].cell.subdomain) {
                    copy_point(&mut points, &found, index);
                }
            }
        }
        self.scattered(misfits, &points)
    }

    /// The part of the interface between two subdomains that both cells hold.
    fn on_seam(self) -> Option<Site<'f>> {
        if self.time.is_some_and(|[first, last]| first == last) {
            return None;
        }
        let [near, far] = [&self.sides[0].cell, &self.sides[1].cell];
        let seam = &self.formulation.seams[&[near.subdomain, far.subdomain]];
        let tolerance = self.formulation.geometry.tolerance();
        let bounds = to_bounds(&self.space);
        if self.space.iter().filter(|[lower, upper]| lower == upper).count() > 1 {
            return None;
        }
        let surfaces = Vec::from_iter(seam.surfaces.iter().filter(|s| s.bounds().meets(&bounds.grown(tolerance))));
        let face = |surface| {
            let (own, normal) = face_in(surface, near, tolerance)?;
            let axis = normal.iamax();
            let both =
                own.iter().zip(&far.space).map(|(&a, &b)| shared(a, b, tolerance)).collect::<Option<Vec<_>>>()?;
            let has_area = both.iter().filter(|[lower, upper]| lower == upper).count() == 1;
            (has_area && !leaves(far, axis, own[axis][0], normal[axis], tolerance)).then_some((both, normal))
        };
        let mut faces = Vec::from_iter(surfaces.iter().filter_map(|surface| face(surface)));
        if surfaces.iter().all(|surface| surface.as_box().is_some()) && faces.len() <= 1 {
            let (face, normal) = faces.pop()?;
            let rule = Rule::on_box(face, Some(normal), self.degree(), self.count());
            return Some(self.site(&seam.conditions, rule));
        }
        let mut points = Quadrature::default();
        for surface in surfaces {
            let found = facing(surface.quadrature(&bounds, self.count() + 1), [Some(near), Some(far)], tolerance);
            (0..found.points.len()).for_each(|index| copy_point(&mut points, &found, index));
        }
        self.scattered(&seam.conditions, &points)
    }
}
