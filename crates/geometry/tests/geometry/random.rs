//! Properties of random set operations, half of them on a lattice so that faces often coincide.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_geometry::Error;

use super::*;

pub(super) struct Shapes {
    rng: ChaCha8Rng,
    dimension: usize,
    /// How many of the kinds of primitive are drawn.
    kinds: usize,
    on_lattice: bool,
    scale: f64,
    shift: f64,
}

impl Shapes {
    pub(super) fn new(seed: u64, dimension: usize, kinds: usize) -> Self {
        let (scale, shift) = [(1.0, 0.0), (1e-6, 3e-6), (1e3, -7e6)][seed as usize % 3];
        Self {
            rng: ChaCha8Rng::seed_from_u64(seed),
            dimension,
            kinds,
            on_lattice: seed.is_multiple_of(2),
            scale,
            shift,
        }
    }

    fn length(&mut self) -> f64 {
        let tenths: f64 = self.rng.random_range(1.0..6.0);
        self.scale * 0.1 * if self.on_lattice { tenths.floor() } else { tenths }
    }

    fn position(&mut self) -> Vec<f64> {
        (0..self.dimension).map(|_| self.shift + self.length()).collect()
    }

    fn primitive(&mut self) -> Result<Shape, Error> {
        let center = self.position();
        match self.rng.random_range(0..self.kinds) {
            0 => {
                let sides: Vec<_> = center.iter().map(|x| [x - self.length(), x + self.length()]).collect();
                Shape::cuboid(&sides)
            }
            1 => Shape::ball(&center, self.length()),
            2 if self.dimension == 3 => {
                let from = [center[0], center[1], center[2]];
                let mut to = from;
                // Along an axis or slanted.
                (0..self.rng.random_range(1..3)).for_each(|_| to[self.rng.random_range(0..3)] += self.length());
                Shape::cylinder(from, to, self.length())
            }
            3 if self.dimension == 3 => Ok(self.wedge(&center)),
            2 => Shape::polygon(&[center, self.position(), self.position()].map(|p| [p[0], p[1]])),
            _ => {
                let (mean, lobes) = (self.length(), f64::from(self.rng.random_range(2..7)));
                Ok(wavy([center[0], center[1]], mean, vec![[0.25 * mean, lobes, 0.0]]))
            }
        }
    }

    /// A mesh of half a box, as one prism.
    fn wedge(&mut self, center: &[f64]) -> Shape {
        let [x, y, z] = [0, 1, 2].map(|axis| [center[axis] - self.length(), center[axis] + self.length()]);
        let corners = z.into_iter().flat_map(|z| [(x[0], y[0], z), (x[1], y[0], z), (x[0], y[1], z)]);
        let nodes = Vec::from_iter(corners.zip(1..).map(|((x, y, z), tag)| format!("{tag} {x} {y} {z}")));
        Mesh::read(&msh(&nodes, &["1 6 0 1 2 3 4 5 6"])).unwrap().shape(3, None, 1.0).unwrap()
    }

    fn shape(&mut self, depth: usize) -> Result<Shape, Error> {
        if depth == 0 {
            return self.primitive();
        }
        let operands = vec![self.shape(depth - 1)?, self.shape(depth - 1)?];
        [Shape::union, Shape::intersection, Shape::difference][self.rng.random_range(0..3)](operands)
    }

    /// The rest of a domain and one more part, unless one of the two happens to be empty.
    pub(super) fn decomposition(&mut self) -> Option<Decomposition> {
        let (domain, part) = (self.shape(2).ok()?, self.shape(1).ok()?);
        match Decomposition::new(Some(domain), vec![Part::Rest, Part::Shape(part)]) {
            Err(Error::EmptyDomain | Error::EmptyPart { .. }) => None,
            result => Some(result.unwrap()),
        }
    }
}

/// All surfaces around a subdomain, each with the sign that turns its normal outwards.
pub(super) fn outline(found: &Decomposition, q: usize) -> Vec<(&Surface, f64)> {
    let seams = found.interfaces().iter().flat_map(|interface| &interface.surfaces);
    let outer = found.boundary(q).iter().map(|surface| (surface, 1.0));
    outer.chain(seams.map(|seam| (seam, [1.0, -1.0][q]))).collect()
}

/// Normals are unit vectors that lead out of the subdomain, from points that belong to it.
fn check_normals(found: &Decomposition, q: usize) {
    let (region, step) = (&found.regions()[q], 4.0 * found.tolerance());
    for (surface, sign) in outline(found, q) {
        let mut leaving = 0;
        for (point, normal) in samples(surface, 8) {
            assert!((normal.norm() - 1.0).abs() < 1e-14 && region.contains(&point), "{surface:?}");
            let [behind, ahead] = [-step, step].map(|step| region.contains(&(point + sign * step * normal)));
            leaving += usize::from(behind && !ahead);
        }
        // Where two faces are tangent, a step can cross both.
        assert!(leaving >= 6, "{surface:?}");
    }
}

/// The divergence theorem for the fields `x_i e_j`: the integral of `x nᵀ` is the volume times the
/// identity. That of `n` alone is zero, which is true only of a closed outline.
fn check_divergence(found: &Decomposition, q: usize) {
    let (region, dimension) = (&found.regions()[q], found.dimension());
    let (mut closure, mut moments, mut total) = (Point::zeros(), nalgebra::Matrix3::zeros(), 0.0);
    for (surface, sign) in outline(found, q) {
        let weight = sign * surface.measure() / 1000.0;
        for (point, normal) in samples(surface, 1000) {
            closure += weight * normal;
            moments += weight * (point - region.bounds().center()) * normal.transpose();
        }
        total += surface.measure();
    }
    let accuracy = total * if dimension == 3 { 5e-3 } else { 2e-4 };
    assert!(closure.amax() <= accuracy, "{closure} of {total}");
    for axis in 0..dimension {
        moments[(axis, axis)] -= region.volume();
    }
    assert!(moments.amax() <= accuracy * region.bounds().diagonal(), "{moments} in {region:?}");
}

/// The share of random points in the bounds that the region holds matches its volume.
fn check_volume(found: &Decomposition, q: usize, rng: &mut ChaCha8Rng) {
    let (region, tries) = (&found.regions()[q], 4000);
    let points = (0..tries).map(|_| region.bounds().at(&rng.random::<[f64; 3]>()));
    let share = points.filter(|point| region.contains(point)).count() as f64 / f64::from(tries);
    let expected = region.volume() / region.bounds().measure();
    assert!((share - expected).abs() < 0.04, "{share} against {expected}");
}

fn check(dimension: usize, kinds: usize, seeds: u64) {
    let mut checked = 0;
    for seed in 0..seeds {
        let mut shapes = Shapes::new(seed, dimension, kinds);
        let Some(found) = shapes.decomposition() else { continue };
        println!("seed {seed}");
        assert!(found.interfaces().iter().all(|interface| interface.overlap.is_none()));
        for q in 0..2 {
            check_normals(&found, q);
            check_divergence(&found, q);
            check_volume(&found, q, &mut shapes.rng);
        }
        checked += 1;
    }
    assert!(checked > seeds / 8, "only {checked} shapes were not empty");
}

#[test]
fn on_a_line() {
    check(1, 2, 100);
}

#[test]
fn in_the_plane() {
    check(2, 4, 150);
}

#[test]
fn in_space() {
    check(3, 2, 60);
}

#[test]
fn with_cylinders() {
    check(3, 3, 24);
}

#[test]
fn with_meshes() {
    check(3, 4, 24);
}
