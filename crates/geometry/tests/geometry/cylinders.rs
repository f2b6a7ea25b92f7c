//! Cylinders alone and in set operations.

use std::f64::consts::{PI, TAU};

use approx::assert_relative_eq;
use seamline_geometry::Error;

use super::*;

const ORIGIN: [f64; 3] = [0.0; 3];

/// Checks the volume of the first subdomain, and the area of its outer boundary.
#[track_caller]
fn assert_measures(found: &Decomposition, volume: f64, area: f64) {
    assert_relative_eq!(found.regions()[0].volume(), volume, max_relative = 1e-6);
    assert_relative_eq!(measure(found.boundary(0)), area, max_relative = 1e-6);
}

#[test]
fn a_slanted_pipe_has_four_faces_with_true_normals() {
    let (end, axis) = ([1.0, 2.0, 2.0], Point::new(1.0, 2.0, 2.0) / 3.0);
    let pipe = whole(minus(cylinder(ORIGIN, end, 0.5), cylinder(ORIGIN, end, 0.4).named("bore")));
    assert_measures(&pipe, 3.0 * PI * 0.09, 3.0 * TAU * 0.9 + TAU * 0.09);
    assert_eq!(pipe.boundary(0).len(), 4);
    let bore = pipe.boundary(0).iter().find(|surface| surface.has_name("bore")).unwrap();
    let (point, normal) = bore.at([0.3, 0.7]).unwrap();
    assert_relative_eq!(point - point.dot(&axis) * axis, -0.4 * normal, epsilon = 1e-14);
}

#[test]
fn a_bore_may_end_flush_with_a_plate_or_pass_through() {
    for [bottom, top] in [[0.0, 0.1], [-1.0, 1.0]] {
        let bore = cylinder([0.3, 0.6, bottom], [0.3, 0.6, top], 0.002);
        let plate = whole(minus(cuboid(&[UNIT, UNIT, [0.0, 0.1]]), bore));
        assert_measures(&plate, 0.1 * (1.0 - PI * 4e-6), 2.4 - TAU * 4e-6 + TAU * 2e-4);
        assert_eq!(plate.boundary(0).len(), 7);
    }
}

#[test]
fn crossed_cylinders_share_steinmetzs_solid() {
    let rods = vec![cylinder([-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], 1.0), cylinder([0.0, -2.0, 0.0], [0.0, 2.0, 0.0], 1.0)];
    assert_measures(&whole(Shape::intersection(rods).unwrap()), 16.0 / 3.0, 16.0);
}

#[test]
fn balls_cap_a_cylinder_and_are_drilled_by_one() {
    let end = [0.0, 0.6, 0.8];
    let capsule = Shape::union(vec![ball(&ORIGIN, 0.5), cylinder(ORIGIN, end, 0.5), ball(&end, 0.5)]).unwrap();
    assert_relative_eq!(measure(whole(capsule).boundary(0)), TAU, max_relative = 1e-3);
    let ring = minus(ball(&ORIGIN, 1.0), cylinder([0.0, -1.2, -1.6], [0.0, 1.2, 1.6], 0.6));
    assert_measures(&whole(ring), PI * 1.6_f64.powi(3) / 6.0, TAU * 1.6 * 1.6);
}

#[test]
fn stacked_and_nested_cylinders_have_interfaces() {
    let rod = |from: f64, to: f64, radius| cylinder([from, 0.0, 0.0], [to, 0.0, 0.0], radius);
    let stacked = joined([rod(0.0, 1.0, 1.0), rod(1.0, 2.0, 0.5)]);
    assert_relative_eq!(measure(&stacked.interfaces()[0].surfaces), PI / 4.0, max_relative = 1e-6);
    let nested = rest_and(rod(0.0, 2.0, 1.0), [rod(0.0, 1.0, 0.5)]);
    assert_relative_eq!(measure(&nested.interfaces()[0].surfaces), PI + PI / 4.0, max_relative = 1e-6);
    assert_measures(&nested, 1.75 * PI, 5.75 * PI);
}

#[test]
fn a_cylinder_splits_into_equal_parts() {
    let (found, _) = Decomposition::split(cylinder(ORIGIN, [0.0, 0.0, 2.0], 1.0), &[2, 2, 2]).unwrap();
    assert_measures(&found, PI / 4.0, 0.75 * PI);
    assert_eq!((found.regions().len(), found.interfaces().len(), found.boundary(0).len()), (8, 12, 2));
}

#[test]
fn a_cylinder_needs_a_length() {
    assert_eq!(Shape::cylinder(ORIGIN, ORIGIN, 1.0).unwrap_err(), Error::FlatCylinder { point: ORIGIN.to_vec() });
}
