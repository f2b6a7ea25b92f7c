//! Rules on the parts of regions and surfaces in boxes, checked by measures and by the divergence theorem.

use std::f64::consts::{PI, TAU};

use approx::assert_relative_eq;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_geometry::{Quadrature, gauss_legendre};

use super::meshes::{solid, torus};
use super::random::{Shapes, outline};
use super::*;

fn total(rule: &Quadrature) -> f64 {
    rule.weights.iter().sum()
}

fn integral(rule: &Quadrature, f: impl Fn(&Point) -> f64) -> f64 {
    rule.points.iter().zip(&rule.weights).map(|(point, weight)| weight * f(point)).sum()
}

/// What the rules in some boxes were found to be like.
#[derive(Debug, Default)]
struct Findings {
    /// For each cut box, the mismatch in the divergence theorem, relative to the box's side.
    errors: Vec<f64>,
    /// For each cut box, the points in the volume as a multiple of those in a full box.
    multiples: Vec<f64>,
}

impl Findings {
    /// Checks subdomain `q` in one box, and returns its volume there.
    fn check(&mut self, found: &Decomposition, q: usize, cell: &Bounds, count: usize) -> f64 {
        let region = &found.regions()[q];
        let volume = region.quadrature(cell, count);
        let Some(clip) = region.clip(cell) else {
            assert!(volume.points.is_empty(), "{cell:?}");
            return 0.0;
        };
        let roomy = clip.bounds.grown(found.tolerance());
        assert!(!volume.points.is_empty() && volume.weights.iter().all(|&weight| weight > 0.0), "{cell:?}");
        assert!(volume.points.iter().all(|point| roomy.contains(point) && region.contains(point)), "{cell:?}");

        // The field is an exponential that points along each axis in turn.
        let scaled = |point: &Point, axis| 2.0 * (point[axis] - cell.center()[axis]) / cell.extent(axis);
        let linear = |point: &Point| 0.3 + (0..cell.dimension).map(|axis| scaled(point, axis)).sum::<f64>() / 3.0;
        let field = |point: &Point| linear(point).exp();
        let mut mismatch = Point::zeros();
        for (surface, sign) in outline(found, q) {
            let rule = surface.quadrature(cell, count);
            for ((point, weight), normal) in rule.points.iter().zip(&rule.weights).zip(&rule.normals) {
                assert!(cell.grown(4.0 * found.tolerance()).contains(point) && *weight > 0.0, "{point} in {cell:?}");
                // A face in a side of the box counts only if the region is on the box's side of it.
                let axis = normal.iamax();
                let behind = point[axis] - sign * normal[axis] * found.tolerance().min(cell.extent(axis) / 8.0) * 1.1;
                if normal[axis].abs() < 1.0 - 1e-12 || (cell.lower[axis]..cell.upper[axis]).contains(&behind) {
                    mismatch += sign * weight * field(point) * normal;
                }
            }
        }
        for axis in 0..cell.dimension {
            for (end, sign) in cell.interval(axis).into_iter().zip([-1.0, 1.0]) {
                mismatch[axis] +=
                    sign * integral(&region.quadrature(&cell.with_interval(axis, [end; 2]), count), field);
            }
            mismatch[axis] -= integral(&volume, |point| 2.0 / 3.0 * field(point) / cell.extent(axis));
            mismatch[axis] *= cell.extent(axis) / cell.measure();
        }
        if !clip.is_full || clip.bounds != *cell {
            self.errors.push(mismatch.amax());
            self.multiples.push(volume.points.len() as f64 / count.pow(cell.dimension as u32) as f64);
        } else {
            assert!(mismatch.amax() < 1e-2, "{mismatch} in {cell:?}");
        }
        total(&volume)
    }

    /// Checks every subdomain in the boxes of a random grid, whose volumes must add up.
    fn check_grid(&mut self, found: &Decomposition, rng: &mut ChaCha8Rng, count: usize, accuracy: f64) {
        for (q, region) in found.regions().iter().enumerate() {
            let mut cells = vec![region.bounds()];
            for axis in (0..found.dimension()).cycle().take(4) {
                let mut halves = |cell: &Bounds| {
                    let fraction = if rng.random() { 0.5 } else { rng.random_range(0.1..0.9) };
                    let cut = cell.interpolate(axis, fraction);
                    [[cell.lower[axis], cut], [cut, cell.upper[axis]]].map(|half| cell.with_interval(axis, half))
                };
                cells = cells.iter().flat_map(&mut halves).collect();
            }
            let volume: f64 = cells.iter().map(|cell| self.check(found, q, cell, count)).sum();
            let error = (volume - region.volume()).abs() / region.bounds().measure();
            assert!(error <= accuracy, "{volume} against {}", region.volume());
        }
    }

    #[track_caller]
    fn assert_within(mut self, median_error: f64, worst_error: f64, mean_multiple: f64) {
        self.errors.sort_by(f64::total_cmp);
        let [median, ninth, worst] =
            [0.5, 0.9, 1.0].map(|at| self.errors[(at * (self.errors.len() - 1) as f64) as usize]);
        let mean = self.multiples.iter().sum::<f64>() / self.multiples.len() as f64;
        let most = self.multiples.iter().copied().fold(0.0, f64::max);
        let boxes = self.errors.len();
        println!("{boxes} boxes: errors {median:.1e}, {ninth:.1e}, {worst:.1e}; multiples {mean:.1}, {most:.1}");
        assert!(median <= median_error && worst <= worst_error && mean <= mean_multiple);
    }
}

fn on_grids(found: &Decomposition, grids: u64, count: usize, accuracy: f64) -> Findings {
    let mut findings = Findings::default();
    (0..grids).for_each(|seed| findings.check_grid(found, &mut ChaCha8Rng::seed_from_u64(seed), count, accuracy));
    findings
}

fn on_random_shapes(dimension: usize, kinds: usize, seeds: u64, count: usize, accuracy: f64) -> Findings {
    let mut findings = Findings::default();
    for seed in 0..seeds {
        let Some(found) = Shapes::new(seed, dimension, kinds).decomposition() else { continue };
        let before = findings.errors.len();
        findings.check_grid(&found, &mut ChaCha8Rng::seed_from_u64(seed), count, accuracy);
        println!("seed {seed}: {:.1e}", findings.errors[before..].iter().copied().fold(0.0, f64::max));
    }
    findings
}

fn regular_polygon(vertices: usize, radius: impl Fn(usize) -> f64) -> Shape {
    let vertex = |i: usize| {
        let (sin, cos) = (TAU * i as f64 / vertices as f64).sin_cos();
        [radius(i) * cos, radius(i) * sin]
    };
    Shape::polygon(&Vec::from_iter((0..vertices).map(vertex))).unwrap()
}

#[test]
fn gauss_rules_are_exact_to_their_degree() {
    for count in [1, 2, 5, 16, 64, 512] {
        let (nodes, weights) = gauss_legendre(count);
        assert!(nodes.is_sorted());
        for degree in [0, 2 * count as i32 - 2] {
            let sum: f64 = nodes.iter().zip(weights).map(|(node, weight)| weight * node.powi(degree)).sum();
            assert_relative_eq!(sum, 2.0 / f64::from(degree + 1), max_relative = 1e-11);
        }
    }
}

#[test]
fn a_point_has_one_node() {
    let found = Decomposition::point();
    assert_eq!(found.regions()[0].quadrature(&found.bounds(), 5).weights, [1.0]);
}

#[test]
fn random_shapes_on_a_line() {
    on_random_shapes(1, 2, 60, 8, 1e-8).assert_within(1e-12, 1e-4, 2.0);
}

#[test]
fn random_shapes_in_the_plane() {
    on_random_shapes(2, 4, 150, 10, 1e-7).assert_within(1e-10, 1e-4, 3.0);
}

#[test]
fn a_disc_with_a_tiny_hole() {
    let found = whole(minus(ball(&[0.0, 0.0], 1.0), ball(&[0.3, 0.2], 1e-4)));
    on_grids(&found, 40, 10, 1e-11).assert_within(1e-12, 1e-10, 2.0);
    let around = Bounds::from_intervals(&[[0.0, 0.5], [0.0, 0.5]]);
    assert!(!found.regions()[0].clip(&around).unwrap().is_full);
    assert_relative_eq!(0.25 - total(&found.regions()[0].quadrature(&around, 10)), PI * 1e-8, max_relative = 1e-6);
}

#[test]
fn a_polar_curve() {
    on_grids(&whole(wavy([0.1, 0.2], 1.0, vec![[0.3, 5.0, 0.4]])), 40, 10, 1e-10).assert_within(1e-10, 1e-9, 4.0);
}

#[test]
fn polygons_of_many_vertices() {
    on_grids(&whole(regular_polygon(2000, |_| 1.0)), 5, 10, 1e-5).assert_within(1e-3, 1e-2, 4.0);
    on_grids(&whole(regular_polygon(2000, |i| [1.0, 0.99][i % 2])), 5, 10, 1e-2).assert_within(1.0, 1.0, 8.0);
}

#[test]
fn random_boxes_and_balls() {
    on_random_shapes(3, 2, 40, 8, 1e-2).assert_within(1e-8, 3e-2, 4.0);
}

#[test]
fn random_shapes_with_cylinders() {
    on_random_shapes(3, 3, 24, 8, 1e-2).assert_within(1e-8, 3e-2, 4.0);
}

#[test]
fn random_shapes_with_meshes() {
    on_random_shapes(3, 4, 24, 8, 1e-2).assert_within(1e-8, 3e-2, 5.0);
}

#[test]
fn a_ball() {
    on_grids(&whole(ball(&[0.1, 0.2, 0.3], 1.0)), 5, 8, 1e-6).assert_within(1e-6, 1e-3, 4.0);
}

#[test]
fn a_fine_mesh() {
    on_grids(&whole(solid(&torus(80))), 2, 8, 1e-3).assert_within(1e-2, 1e-1, 6.0);
}

/// Boxes that shrink towards a point of the boundary, down to 1e-8 of the domain.
fn shrinking_towards(found: &Decomposition, point: Point, count: usize) -> Findings {
    let mut findings = Findings::default();
    for power in 1..=8 {
        let size = 2.0 * 0.1_f64.powi(power);
        let intervals =
            Vec::from_iter((0..found.dimension()).map(|axis| [point[axis] - 0.4 * size, point[axis] + 0.6 * size]));
        let cell = Bounds::from_intervals(&intervals);
        let clip = found.regions()[0].clip(&cell).unwrap();
        assert!(!clip.is_full || clip.bounds != cell, "{cell:?}");
        findings.check(found, 0, &cell, count);
    }
    findings
}

#[test]
fn tiny_boxes() {
    let notched = Shape::polygon(&[[0.0, 0.0], [1.0, 0.0], [0.5, 0.4], [1.0, 1.0], [0.0, 1.0]]).unwrap();
    shrinking_towards(&whole(notched), plane(0.5, 0.4), 10).assert_within(1e-10, 1e-6, 4.0);
    let disc = whole(ball(&[0.0, 0.0], 1.0));
    for point in [plane(0.6, 0.8), plane(0.0, 1.0)] {
        shrinking_towards(&disc, point, 10).assert_within(1e-10, 1e-6, 4.0);
    }
    let sphere = whole(ball(&[0.0; 3], 1.0));
    for point in [Point::new(0.48, 0.64, 0.6), Point::x()] {
        shrinking_towards(&sphere, point, 8).assert_within(1e-6, 1e-4, 4.0);
    }
}

#[test]
fn tiny_holes_and_islands_are_never_missed() {
    let holes =
        [ball(&[0.3, 0.2, 0.6], 1e-4), cylinder([0.2, 0.3, -1.0], [0.4, 0.3, 2.0], 1e-4), ball(&[0.3, 0.2], 1e-6)];
    let volumes = [4.0 / 3.0 * PI * 1e-12, PI * 1e-8 * 3.0_f64.hypot(0.2) / 3.0, PI * 1e-12];
    for (hole, volume) in holes.into_iter().zip(volumes) {
        let found = rest_and(cuboid(&vec![UNIT; hole.dimension()]), [hole]);
        let [rest, island] = found.regions() else { panic!("expected two regions") };
        assert!(!rest.clip(&found.bounds()).unwrap().is_full);
        assert_relative_eq!(total(&island.quadrature(&found.bounds(), 8)), volume, max_relative = 1e-4);
        let surfaces = &found.interfaces()[0].surfaces;
        let area: f64 = surfaces.iter().map(|surface| total(&surface.quadrature(&found.bounds(), 8))).sum();
        assert_relative_eq!(area, measure(surfaces), max_relative = 1e-4);
    }
}

#[test]
fn a_clip_is_tight_and_contact_does_not_count() {
    let disc = whole(ball(&[0.0, 0.0], 1.0));
    let clip = disc.regions()[0].clip(&Bounds::from_intervals(&[[0.6, 2.0], [-2.0, 0.1]])).unwrap();
    assert_relative_eq!(clip.bounds.lower, plane(0.6, -0.8), epsilon = 1e-14);
    assert_relative_eq!(clip.bounds.upper, plane(1.0, 0.1), epsilon = 1e-14);
    assert!(disc.regions()[0].clip(&Bounds::from_intervals(&[[0.6, 1.0], [0.8, 1.0]])).is_none());

    let sphere = whole(ball(&[0.0; 3], 1.0));
    let clip = sphere.regions()[0].clip(&Bounds::from_intervals(&[[0.6, 2.0], [-2.0, 2.0], [-2.0, 0.1]])).unwrap();
    assert_relative_eq!(clip.bounds.lower, Point::new(0.6, -0.8, -0.8), epsilon = 1e-14);
    assert_relative_eq!(clip.bounds.upper, Point::new(1.0, 0.8, 0.1), epsilon = 1e-14);

    let ell = whole(minus(cuboid(&[[-1.0, 1.0]; 2]), cuboid(&[UNIT; 2])));
    let region = &ell.regions()[0];
    assert!(region.clip(&Bounds::from_intervals(&[UNIT; 2])).is_none());
    let clip = region.clip(&Bounds::from_intervals(&[[-1.0, 1.0], UNIT])).unwrap();
    assert!(clip.is_full && clip.bounds == Bounds::from_intervals(&[[-1.0, 0.0], UNIT]));
    let middle = Bounds::from_intervals(&[[0.0, 0.0], [-1.0, 1.0]]);
    assert_relative_eq!(integral(&region.quadrature(&middle, 3), |point| point.y), -0.5, epsilon = 1e-14);
    let on_walls = ell.boundary(0).iter().map(|wall| integral(&wall.quadrature(&middle, 3), |point| point.y));
    assert_relative_eq!(on_walls.sum::<f64>(), 0.5, epsilon = 1e-14);
}

#[test]
fn a_fine_surface_gets_few_points_and_keeps_its_measure() {
    for found in [whole(solid(&torus(80))), whole(regular_polygon(10_000, |_| 1.0))] {
        let [surface] = found.boundary(0) else { panic!("expected one surface") };
        let rule = surface.quadrature(&found.bounds(), 10);
        assert!(rule.points.len() <= 4 * 10_usize.pow(found.dimension() as u32 - 1));
        assert_relative_eq!(total(&rule), surface.measure(), max_relative = 1e-9);
    }
}

#[test]
fn corners_are_ends_and_sharp_turns() {
    let corners = |shape| Vec::from_iter(whole(shape).boundary(0).iter().flat_map(Surface::corners));
    assert!(corners(ball(&[0.0, 0.0], 1.0)).is_empty());
    assert!(corners(regular_polygon(500, |_| 1.0)).is_empty());
    assert!(corners(cuboid(&[UNIT; 3])).is_empty());
    let half = corners(minus(regular_polygon(500, |_| 1.0), cuboid(&[[-2.0, 2.0], [-2.0, 0.0]])));
    assert!(half.len() == 4 && half.iter().all(|corner| (corner.x.abs() - 1.0).abs() < 1e-9), "{half:?}");
    assert_eq!(corners(regular_polygon(500, |i| [1.0, 0.9][i % 2])).len(), 500);
}

#[test]
fn overlaps_go_to_the_earlier_subdomain() {
    let shapes = [cuboid(&[[0.0, 2.0], UNIT]), ball(&[1.0, 0.5], 0.2), cuboid(&[[1.0, 3.0], UNIT]).named("right")];
    let (found, kept) = joined(shapes).without_overlaps().unwrap();
    assert_eq!(kept, [0, 2]);
    assert_eq!(found.regions()[1].as_box(), Some(Bounds::from_intervals(&[[2.0, 3.0], UNIT])));
    let [interface] = found.interfaces() else { panic!("expected one interface") };
    assert!(interface.overlap.is_none());
    assert_boxes(&interface.surfaces, &[[[2.0, 2.0], UNIT]]);
    assert_relative_eq!(measure(found.boundary(1).iter().filter(|surface| surface.has_name("right"))), 3.0);
    assert_eq!(found.without_overlaps().unwrap().1, [0, 1]);
}

#[test]
fn thin_boxes() {
    for (shape, axis) in [(ball(&[0.0; 2], 1.0), 0), (ball(&[0.0; 3], 1.0), 1), (cylinder([0.0; 3], [1.0; 3], 0.5), 2)]
    {
        let found = whole(shape);
        let mut findings = Findings::default();
        for width in [1e-3, 1e-5, 1e-7] {
            let cell = found.bounds().with_interval(axis, [0.3, 0.3 + width]);
            assert!(findings.check(&found, 0, &cell, 10) > 0.0);
        }
        findings.assert_within(1e-5, 1e-4, 4.0);
    }
}

/// A rule that is spread well enough gives every product of Legendre polynomials a fair share of its true norm.
#[test]
fn the_points_on_a_meshed_face_determine_a_polynomial() {
    const COUNT: usize = 8;
    let legendre = |x: f64| {
        let mut values = vec![1.0, x];
        for n in 1..COUNT {
            values.push(((2 * n + 1) as f64 * x * values[n] - n as f64 * values[n - 1]) / (n + 1) as f64);
        }
        values
    };
    let degrees = Vec::from_iter((0..=COUNT - 2).flat_map(|i| (0..=COUNT - 2 - i).map(move |j| (i, j))));
    let found = whole(solid(&torus(160)));
    let cell = Bounds::from_intervals(&[[0.9, 1.2], [-0.2, 0.2], [0.0, 1.0]]);
    let rule = found.boundary(0)[0].quadrature(&cell, COUNT);
    let entry = |row: usize, column: usize| {
        let [x, y] = [0, 1].map(|axis| 2.0 * (rule.points[row][axis] - cell.center()[axis]) / cell.extent(axis));
        let (i, j) = degrees[column];
        let weight = ((2 * i + 1) * (2 * j + 1)) as f64 * rule.weights[row] / total(&rule);
        weight.sqrt() * legendre(x)[i] * legendre(y)[j]
    };
    let singular_values = nalgebra::DMatrix::from_fn(rule.points.len(), degrees.len(), entry).singular_values();
    assert!(singular_values.min() > 0.5 && singular_values.max() < 1.5, "{singular_values}");
}

#[test]
fn the_flat_sides_of_a_mesh_get_one_rule_each() {
    let found = whole(Mesh::read(include_bytes!("../meshes/cube-save-all.msh")).unwrap().shape(3, None, 1.0).unwrap());
    let rule = found.boundary(0)[0].quadrature(&Bounds::from_intervals(&[[0.0, 0.7], [0.1, 0.8], [0.2, 0.9]]), 6);
    assert_eq!(rule.points.len(), 36);
    assert_relative_eq!(integral(&rule, |point| point.y.powi(9)), 0.07 * (0.8_f64.powi(10) - 1e-10), epsilon = 1e-14);
}
