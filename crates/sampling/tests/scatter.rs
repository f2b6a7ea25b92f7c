//! Scattered points: their number, place and evenness.

use std::f64::consts::TAU;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_geometry::{Decomposition, Point, Shape};
use seamline_sampling::Sequence::{Grid, LatinHypercube, LowDiscrepancy, Sobol, Uniform};
use seamline_sampling::{Cloud, Error, MAX_POINTS, Spread, interior, surface, surfaces};

fn rng() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(0)
}

fn whole(shape: Result<Shape, seamline_geometry::Error>) -> Decomposition {
    Decomposition::new(Some(shape.unwrap()), vec![]).unwrap()
}

fn shell(dimension: usize, inner: f64) -> Decomposition {
    let balls = [1.0, inner].map(|radius| Shape::ball(&[0.0; 3][..dimension], radius).unwrap());
    whole(Shape::difference(balls.into()))
}

fn mean(cloud: &Cloud, f: impl Fn(Point) -> f64) -> f64 {
    (0..cloud.len()).map(|i| f(cloud.point(i))).sum::<f64>() / cloud.len() as f64
}

#[test]
fn interior_points_are_uniform_by_volume() {
    for dimension in 1..=3 {
        let (found, d) = (shell(dimension, 0.5), dimension as f64);
        let expected = d / (d + 2.0) * (1.0 - 0.5_f64.powf(d + 2.0)) / (1.0 - 0.5_f64.powf(d));
        for (sequence, accuracy) in
            [(Uniform, 1e-2), (LowDiscrepancy, 2e-3), (Sobol, 2e-3), (LatinHypercube, 1e-2), (Grid, 1e-2)]
        {
            let cloud = interior(&found.regions()[0], 10_000, sequence, &mut rng()).unwrap();
            assert_eq!((cloud.len(), cloud.coordinates.len()), (10_000, dimension));
            assert!((0..cloud.len()).all(|i| (0.5..=1.0).contains(&cloud.point(i).norm())));
            assert!((mean(&cloud, |point| point.norm_squared()) - expected).abs() < accuracy);
        }
    }
}

#[test]
fn draws_differ_but_a_seed_repeats() {
    let found = shell(2, 0.5);
    for sequence in [Uniform, LowDiscrepancy, Sobol, LatinHypercube, Grid] {
        let draw = |rng: &mut ChaCha8Rng| {
            let inside = interior(&found.regions()[0], 5, sequence, rng).unwrap();
            (inside, surface(&found.boundary(0)[0], 5, sequence, rng).unwrap())
        };
        let mut shared = rng();
        let (first, second) = (draw(&mut shared), draw(&mut shared));
        assert!(first.0 != second.0 && first.1 != second.1);
        assert_eq!(first, draw(&mut rng()));
    }
}

#[test]
fn a_thin_ring_is_sampled_and_a_sliver_refused() {
    let draw = |inner| interior(&shell(2, inner).regions()[0], 1000, LowDiscrepancy, &mut rng());
    assert_eq!(draw(0.999).unwrap().len(), 1000);
    assert!(matches!(draw(1.0 - 1e-7), Err(Error::Sliver { count: 1000, .. })));
}

#[test]
fn too_many_points_are_refused() {
    let (found, count) = (shell(2, 0.5), MAX_POINTS + 1);
    let error = Error::TooManyPoints { count };
    assert_eq!(interior(&found.regions()[0], count, Uniform, &mut rng()), Err(error.clone()));
    assert_eq!(surfaces(found.boundary(0), count, 0, Uniform, &mut rng()), Err(error));
}

#[test]
fn points_on_a_curve_are_evenly_spaced() {
    let petals = |t: f64| [1.0 + 0.3 * (3.0 * t).cos(), -0.9 * (3.0 * t).sin()];
    let found = whole(Shape::polar([0.0; 2], petals));
    let curve = &found.boundary(0)[0];
    let cloud = surface(curve, 2000, LowDiscrepancy, &mut rng()).unwrap();
    for i in 0..2000 {
        let (point, chord) = (cloud.point(i), cloud.point((i + 1) % 2000) - cloud.point(i));
        assert!((2000.0 * chord.norm() / curve.measure() - 1.0).abs() < 1e-4);
        assert!((point.norm() - petals(point.y.atan2(point.x) + TAU)[0]).abs() < 1e-14);
    }
}

#[test]
fn points_on_trimmed_faces_are_uniform_by_area() {
    let half = Shape::cuboid(&[[0.0, 2.0], [-2.0, 2.0], [-2.0, 2.0]]).unwrap();
    let ball = Shape::ball(&[0.0; 3], 1.0).unwrap().named("dome");
    let found = whole(Shape::intersection(vec![ball, half]));
    assert_eq!(found.boundary(0).len(), 2);
    for face in found.boundary(0) {
        let cloud = surface(face, 4000, LowDiscrepancy, &mut rng()).unwrap();
        assert_eq!(cloud.len(), 4000);
        let is_dome = face.has_name("dome");
        for i in 0..cloud.len() {
            let (point, normal) = (cloud.point(i), if is_dome { cloud.point(i) } else { -Point::x() });
            assert!((cloud.normal(i) - normal).norm() < 1e-15 && point.x >= 0.0);
        }
        let expected = if is_dome { 1.0 / 3.0 } else { 0.25 };
        for axis in [1, 2] {
            assert!((mean(&cloud, |point| point[axis].powi(2)) - expected).abs() < 2e-3);
        }
    }
}

#[test]
fn points_are_shared_by_measure() {
    let found = whole(Shape::cuboid(&[[0.0, 9.0], [0.0, 1.0]]));
    let counts = |count, at_least| -> Vec<_> {
        let clouds = surfaces(found.boundary(0), count, at_least, Uniform, &mut rng()).unwrap();
        clouds.iter().map(Cloud::len).collect()
    };
    assert_eq!(counts(100, 0), [5, 5, 45, 45]);
    assert_eq!(counts(100, 10), [10, 10, 40, 40]);
    assert_eq!(counts(5, 3), [3; 4]);
    for count in 0..50 {
        assert_eq!(counts(count, 2).iter().sum::<usize>(), count.max(8));
    }
}

#[test]
fn an_end_point_gives_one_point() {
    let found = whole(Shape::cuboid(&[[2.0, 3.0]]));
    let end = |x, normal| Cloud { coordinates: vec![vec![x]], normals: vec![vec![normal]] };
    let clouds = surfaces(found.boundary(0), 100, 4, Uniform, &mut rng()).unwrap();
    assert_eq!(clouds, [end(2.0, -1.0), end(3.0, 1.0)]);
}

#[test]
fn times_are_even_and_independent_of_places() {
    for (dimension, sequence) in (1..=3).flat_map(|d| [LowDiscrepancy, Sobol, LatinHypercube].map(|s| (d, s))) {
        let (found, spread) = (shell(dimension, 0.5), Spread { sequence, span: Some([2.0, 4.0]) });
        let inside = interior(&found.regions()[0], 4000, spread, &mut rng()).unwrap();
        for cloud in [inside, surface(&found.boundary(0)[0], 4000, spread, &mut rng()).unwrap()] {
            let (x, times) = (&cloud.coordinates[0], &cloud.coordinates[dimension]);
            let moment = |f: &dyn Fn(usize) -> f64| (0..4000).map(f).sum::<f64>() / 4000.0;
            assert!(cloud.len() == 4000 && times.iter().all(|time| (2.0..=4.0).contains(time)));
            assert!((moment(&|i| (times[i] - 3.0).powi(2)) - 1.0 / 3.0).abs() < 2e-2, "{dimension} {sequence:?}");
            assert!(moment(&|i| x[i] * (times[i] - 3.0)).abs() < 3e-2, "{dimension} {sequence:?}");
        }
    }
}

#[test]
fn without_space_only_time_varies() {
    let space = Decomposition::point();
    let draw = |span| interior(&space.regions()[0], 8, Spread { sequence: Sobol, span }, &mut rng()).unwrap();
    assert_eq!(draw(Some([0.0, 1.0])).len(), 8);
    assert_eq!(draw(Some([2.0, 2.0])).coordinates, [[2.0]]);
}
