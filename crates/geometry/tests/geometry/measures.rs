//! Volumes and perimeters against closed forms.

use std::f64::consts::{PI, TAU};

use approx::assert_relative_eq;

use super::*;

#[track_caller]
fn assert_measures(shape: Shape, volume: f64, surface: f64, accuracy: f64) {
    let found = whole(shape);
    assert_relative_eq!(found.regions()[0].volume(), volume, max_relative = accuracy, epsilon = 0.0);
    assert_relative_eq!(measure(found.boundary(0)), surface, max_relative = accuracy, epsilon = 0.0);
}

#[test]
fn polygons_of_either_winding() {
    let mut corner = vec![[0.0, 0.0], [4.0, 0.0], [4.0, 1.0], [1.0, 1.0], [0.0, 2.0], [0.0, 0.0]];
    for _ in 0..2 {
        assert_measures(Shape::polygon(&corner).unwrap(), 4.5, 10.0 + 2.0_f64.sqrt(), 1e-15);
        corner.reverse();
    }
}

#[test]
fn a_polygon_with_many_vertices() {
    let (count, step) = (2000.0, TAU / 2000.0);
    let vertices: Vec<_> = (0..=2000).map(|i| f64::from(i) * step).map(|t| [t.cos(), t.sin()]).collect();
    let (area, perimeter) = (count * step.sin() / 2.0, 2.0 * count * (step / 2.0).sin());
    assert_measures(Shape::polygon(&vertices).unwrap(), area, perimeter, 1e-12);
}

#[test]
fn a_lens_of_two_discs() {
    let lens = Shape::intersection(vec![ball(&[0.0, 0.0], 1.0), ball(&[0.6, 0.8], 1.0)]).unwrap();
    assert_measures(lens, TAU / 3.0 - 0.75_f64.sqrt(), 4.0 * PI / 3.0, 1e-13);
}

#[test]
fn a_stadium_whose_caps_are_tangent_to_its_sides() {
    let parts = vec![cuboid(&[[0.0, 2.0], [-0.3, 0.3]]), ball(&[0.0; 2], 0.3), ball(&[2.0, 0.0], 0.3)];
    let stadium = Shape::union(parts).unwrap();
    assert_eq!(whole(stadium.clone()).boundary(0).len(), 4);
    assert_measures(stadium, 1.2 + 0.09 * PI, 4.0 + 0.6 * PI, 1e-13);
}

#[test]
fn a_cap_too_shallow_for_the_scan_to_land_on() {
    let half_angle = 0.004_f64;
    let (sin, cos) = 0.7_f64.sin_cos();
    let rotate = |[x, y]: [f64; 2]| [cos * x - sin * y, sin * x + cos * y];
    let wedge = [[half_angle.cos(), -1.0], [2.0, 0.0], [half_angle.cos(), 1.0]].map(rotate);
    let cap = Shape::intersection(vec![ball(&[0.0; 2], 1.0), Shape::polygon(&wedge).unwrap()]);
    let area = half_angle - (2.0 * half_angle).sin() / 2.0;
    assert_measures(cap.unwrap(), area, 2.0 * (half_angle + half_angle.sin()), 1e-7);
}

/// A circle about a point off its centre, so that the radius varies but the answer is known.
#[test]
fn a_polar_curve_is_parametrised_by_arc_length() {
    let radius = |theta: f64| {
        let (sin, cos) = theta.sin_cos();
        let root = (1.0 - 0.36 * sin * sin).sqrt();
        [0.6 * cos + root, -0.6 * sin - 0.36 * sin * cos / root]
    };
    let circle = Shape::polar([-0.6, 0.0], radius).unwrap();
    assert_measures(circle.clone(), PI, TAU, 1e-13);
    let found = whole(circle.clone());
    assert_relative_eq!(found.bounds().upper.y, 1.0, epsilon = 1e-15);
    for fraction in [0.0, 0.13, 0.5, 0.77, 1.0] {
        let expected = plane((TAU * fraction).cos(), (TAU * fraction).sin());
        let (point, normal) = found.boundary(0)[0].at([fraction, 0.0]).unwrap();
        assert!((point - expected).norm() < 1e-12 && (normal - point).norm() < 1e-14);
    }
    assert_measures(Shape::union(vec![circle, ball(&[0.0; 2], 1.0)]).unwrap(), PI, TAU, 1e-13);
}

#[test]
fn balls_in_space() {
    let unit = || ball(&[0.0; 3], 1.0);
    assert_measures(unit(), 4.0 * PI / 3.0, 4.0 * PI, 1e-12);
    let octant = Shape::intersection(vec![unit(), cuboid(&[[0.0, 2.0]; 3])]).unwrap();
    assert_measures(octant, PI / 6.0, 1.25 * PI, 1e-10);
    let lens = Shape::intersection(vec![unit(), ball(&[0.36, 0.48, 0.8], 1.0)]).unwrap();
    assert_measures(lens, 5.0 * PI / 12.0, TAU, 1e-6);
}

#[test]
fn a_thin_dome() {
    let inner = 0.999_f64;
    let shell = minus(ball(&[0.0; 3], 1.0), ball(&[0.0; 3], inner));
    let dome = minus(shell, cuboid(&[[-2.0, 0.0], [-2.0, 2.0], [-2.0, 2.0]]));
    let area = TAU * (1.0 + inner * inner) + PI * (1.0 - inner * inner);
    assert_measures(dome, TAU / 3.0 * (1.0 - inner.powi(3)), area, 1e-6);
}

#[test]
fn a_small_dimple_in_a_cube() {
    let radius = 1e-4;
    let found = whole(minus(cuboid(&[UNIT; 3]), ball(&[0.3, 0.6, 1.0], radius).named("dimple")));
    assert_eq!(found.boundary(0).iter().filter_map(Surface::as_box).count(), 5);
    let dimple = found.boundary(0).iter().filter(|surface| surface.has_name("dimple"));
    assert_relative_eq!(measure(dimple), TAU * radius * radius, max_relative = 1e-9);
    assert_relative_eq!(measure(found.boundary(0)), 6.0 + PI * radius * radius, epsilon = 1e-11);
}

/// A strip a thousand times longer than wide, with a thin coating and a small hole through both.
#[test]
fn the_layout_is_the_same_at_any_scale_and_place() {
    for (scale, shift) in [(1.0, 0.0), (1e-6, 0.0), (1e3, 0.0), (1e-6, 1e-3), (1.0, -1e5)] {
        let at = |x: f64| shift + scale * x;
        let layer = |y: [f64; 2]| cuboid(&[[0.0, 1000.0].map(at), y.map(at)]);
        let hole = ball(&[at(700.0), at(0.99)], 0.005 * scale);
        let found = rest_and(minus(layer(UNIT), hole), [layer([0.99, 1.0])]);
        assert_eq!([0, 1].map(|q| found.boundary(q).len()), [4, 4]);
        let seam = &found.interfaces()[0].surfaces;
        assert_eq!(seam.len(), 2);
        assert_relative_eq!(measure(seam) / scale, 999.99, max_relative = 1e-10);
        let coating = found.regions()[1].volume() / (scale * scale);
        assert_relative_eq!(coating, 10.0 - PI * 0.005 * 0.005 / 2.0, max_relative = 1e-8);
    }
}
