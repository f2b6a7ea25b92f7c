//! What a number is taken over: the volume of a subdomain, or one of its faces.

use seamline_expr::{Expr, Var};
use seamline_geometry::{Bounds, Decomposition, Point, Quadrature, Region, Surface, bisect};
use seamline_problem::{Over, Problem, Selector};

use crate::Error;

/// The steps in which a curve is scanned for where a test starts or stops holding.
const SCAN_STEPS: u32 = 4096;

/// The volume of a subdomain, or one of its faces.
#[derive(Clone)]
pub(crate) struct Support {
    pub(crate) subdomain: usize,
    pub(crate) region: Region,
    /// `None` for the volume.
    pub(crate) face: Option<Face>,
    /// Whether it includes an overlap that belongs to an earlier subdomain, and so has no cells of this one.
    pub(crate) is_shadowed: bool,
    pub(crate) tolerance: f64,
    /// In a body of revolution, the coordinate that is the distance from the axis.
    pub(crate) radial: Option<usize>,
}

/// A face of a subdomain.
#[derive(Clone)]
pub(crate) struct Face {
    pub(crate) surface: Surface,
    /// The factor that turns the surface's normal outwards.
    sign: f64,
    /// The subdomain on the other side, if the face is an interface.
    pub(crate) neighbour: Option<usize>,
    /// Only the part where this is not zero counts.
    pub(crate) test: Option<Expr>,
}

/// The volume of one subdomain, and all its faces.
pub(crate) struct Body {
    pub(crate) volume: Support,
    pub(crate) faces: Vec<Support>,
}

impl Body {
    /// One subdomain with all of its volume, or else every subdomain less what earlier ones cover.
    pub(crate) fn all(problem: &Problem, only: Option<usize>) -> Result<Vec<Self>, Error> {
        if let Some(subdomain) = only {
            let identity = Vec::from_iter(0..problem.subdomains.len());
            return Ok(vec![Self::new(&problem.geometry, subdomain, &identity, problem.axisymmetric)]);
        }
        let (geometry, subdomains) = problem.geometry.without_overlaps().map_err(Error::Overlap)?;
        Ok((0..subdomains.len()).map(|part| Self::new(&geometry, part, &subdomains, problem.axisymmetric)).collect())
    }

    /// `subdomains` has the problem's subdomain for each part of the geometry.
    fn new(geometry: &Decomposition, part: usize, subdomains: &[usize], radial: Option<usize>) -> Self {
        let interfaces = || geometry.interfaces().iter().filter(|interface| interface.between.contains(&part));
        let volume = Support {
            subdomain: subdomains[part],
            region: geometry.regions()[part].clone(),
            face: None,
            is_shadowed: interfaces().any(|interface| interface.overlap.is_some() && interface.between[1] == part),
            tolerance: geometry.tolerance(),
            radial,
        };
        let face = |surface: &Surface, sign, neighbour| Support {
            face: Some(Face { surface: surface.clone(), sign, neighbour, test: None }),
            ..volume.clone()
        };
        let mut faces = Vec::from_iter(geometry.boundary(part).iter().map(|surface| face(surface, 1.0, None)));
        for interface in interfaces() {
            let [first, second] = interface.between;
            let sign = if first == part { 1.0 } else { -1.0 };
            let neighbour = subdomains[first + second - part];
            faces.extend(interface.surfaces.iter().map(|surface| face(surface, sign, Some(neighbour))));
        }
        Self { volume, faces }
    }

    /// The volume, or the faces that are selected.
    pub(crate) fn select(&self, over: &Over) -> Vec<Support> {
        let Some(selectors) = &over.faces else { return vec![self.volume.clone()] };
        let select = |support: &Support| {
            let mut face = support.face.clone().filter(|face| face.neighbour.is_none() || over.subdomain.is_some())?;
            match selectors[support.subdomain].as_ref()? {
                Selector::Named(name) if !face.surface.has_name(name) => return None,
                Selector::Test(test) => face.test = Some(test.clone()),
                Selector::Named(_) | Selector::All => {}
            }
            Some(Support { face: Some(face), ..self.volume.clone() })
        };
        self.faces.iter().filter_map(select).collect()
    }
}

impl Support {
    /// The number of directions in which it extends.
    pub(crate) fn axes(&self) -> usize {
        self.region.bounds().dimension - usize::from(self.face.is_some())
    }

    /// Whether it lies on the axis of a body of revolution, where it has no area and a flux may be `0/0`.
    pub(crate) fn is_on_axis(&self) -> bool {
        self.radial.is_some_and(|radial| self.bounds().upper[radial] <= self.tolerance)
    }

    /// Its length, area or volume, whatever its test selects.
    pub(crate) fn measure(&self) -> f64 {
        self.face.as_ref().map_or(self.region.volume(), |face| face.surface.measure())
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.face.as_ref().map_or(self.region.bounds(), |face| face.surface.bounds())
    }

    /// The part of a box that matters. A flat face that lies between two boxes belongs to the one behind it.
    pub(crate) fn within(&self, cell: &Bounds) -> Option<Bounds> {
        let Some(face) = self.face.as_ref().filter(|face| !face.surface.is_faceted()) else {
            return cell.meets(&self.bounds().grown(self.tolerance)).then_some(*cell);
        };
        let own = face.surface.bounds();
        let part = cell.intersection(own.grown(self.tolerance))?;
        let Some(axis) = (0..own.dimension).find(|&axis| own.extent(axis) <= self.tolerance) else {
            return (0..own.dimension).all(|axis| !part.is_flat(axis)).then_some(part);
        };
        let (_, normal) = [[0.37, 0.61], [0.73, 0.29]].into_iter().find_map(|fractions| face.at(fractions))?;
        let flat = part.with_interval(axis, [own.lower[axis]; 2]);
        let has_measure = (0..own.dimension).all(|other| other == axis || !part.is_flat(other));
        (has_measure && !self.faces_into(cell, &own.lower, &normal)).then_some(flat)
    }

    /// Whether a point lies on a side of a box, with a normal that points straight into the box.
    fn faces_into(&self, cell: &Bounds, point: &Point, normal: &Point) -> bool {
        let axis = normal.iamax();
        let side = if normal[axis] > 0.0 { cell.lower[axis] } else { cell.upper[axis] };
        normal[axis].abs() > 1.0 - 1e-12 && (point[axis] - side).abs() <= self.tolerance.min(cell.extent(axis) / 8.0)
    }

    /// A rule for its part in a box, with outward normals. The test is not applied.
    pub(crate) fn quadrature(&self, cell: &Bounds, count: usize) -> Quadrature {
        let Some(face) = &self.face else {
            return match cell.dimension {
                0 => Quadrature { points: vec![Point::zeros()], weights: vec![1.0], normals: Vec::new() },
                _ => self.region.quadrature(cell, count),
            };
        };
        let whole = face.surface.quadrature(cell, count);
        let mut rule = Quadrature::default();
        for ((point, weight), normal) in whole.points.into_iter().zip(whole.weights).zip(whole.normals) {
            let normal = face.sign * normal;
            if !(face.surface.is_faceted() && self.faces_into(cell, &point, &normal)) {
                rule.points.push(point);
                rule.weights.push(weight);
                rule.normals.push(normal);
            }
        }
        rule
    }
}

impl Face {
    fn at(&self, fractions: [f64; 2]) -> Option<(Point, Point)> {
        self.surface.at(fractions).map(|(point, normal)| (point, self.sign * normal))
    }

    /// Whether the test selects a point with its normal.
    pub(crate) fn selects(&self, point: &Point, normal: &Point, time: f64) -> bool {
        let value = |var| match var {
            Var::Coordinate(axis) if axis < self.surface.dimension() => point[axis],
            Var::Normal(axis) => normal[axis],
            _ => time,
        };
        self.test.as_ref().is_none_or(|test| test.eval(value) != 0.0)
    }

    /// On a curve in the plane, the points at which the test starts or stops holding.
    pub(crate) fn test_changes(&self, time: f64) -> Vec<Point> {
        if self.surface.dimension() != 2 || self.test.is_none() {
            return Vec::new();
        }
        let holds = |u: f64| self.at([u, 0.0]).is_some_and(|(point, normal)| self.selects(&point, &normal, time));
        // The very ends are left out, since they belong to the neighbouring faces too.
        let fractions = (0..=SCAN_STEPS).map(|step| (f64::from(step) / f64::from(SCAN_STEPS)).clamp(1e-7, 1.0 - 1e-7));
        let scan = Vec::from_iter(fractions.map(|u| (u, holds(u))));
        let changes = scan.windows(2).filter(|pair| pair[0].1 != pair[1].1);
        let fractions = changes.map(|pair| bisect(pair[0].0, pair[1].0, |u| holds(u) == pair[0].1));
        fractions.filter_map(|u| self.at([u, 0.0])).map(|(point, _)| point).collect()
    }
}
