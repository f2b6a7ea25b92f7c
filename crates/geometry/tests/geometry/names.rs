//! Names through set operations and coinciding faces.

use std::f64::consts::TAU;

use approx::assert_relative_eq;

use super::*;

fn named(surfaces: &[Surface], name: &str) -> f64 {
    measure(surfaces.iter().filter(|surface| surface.has_name(name)))
}

#[test]
fn names_reach_every_face_below_them() {
    let hole = |x: f64| ball(&[x, 0.3], 0.1);
    let holes = Shape::union(vec![hole(-0.3).named("left"), hole(0.3)]).unwrap().named("holes");
    let plate = minus(cuboid(&[[-0.5, 0.5]; 2]).named("frame"), holes).named("plate");
    assert_eq!(plate.names(), ["frame", "holes", "left", "plate"]);
    let found = whole(plate);
    let lengths = [("frame", 4.0), ("left", 0.1 * TAU), ("holes", 0.2 * TAU), ("plate", 4.0 + 0.2 * TAU)];
    for (name, length) in lengths {
        assert_relative_eq!(named(found.boundary(0), name), length, epsilon = 1e-13);
    }
    let left = found.boundary(0).iter().find(|surface| surface.has_name("left")).unwrap();
    let (point, normal) = left.at([0.2, 0.0]).unwrap();
    assert!((point + 0.1 * normal - plane(-0.3, 0.3)).norm() < 1e-15, "points into the hole");
}

#[test]
fn coinciding_faces_have_both_names_and_count_once() {
    for dimension in [2, 3] {
        let domain = cuboid(&[UNIT; 3][..dimension]).named("wall");
        let half = cuboid(&[[0.0, 0.5], UNIT, UNIT][..dimension]).named("glass");
        let found = rest_and(domain, [half]);
        let outer = dimension as f64;
        assert_eq!(measure(found.boundary(1)), outer);
        assert_eq!(["wall", "glass"].map(|name| named(found.boundary(1), name)), [outer; 2]);
        assert_eq!(named(found.boundary(0), "glass"), 0.0);
        assert!(found.interfaces()[0].surfaces[0].names().eq(["glass"]));
    }
}

#[test]
fn a_name_covers_only_the_boundary_of_its_shape() {
    let quarter = Shape::intersection(vec![cuboid(&[UNIT; 2]), ball(&[0.0; 2], 0.5)]).unwrap();
    let found = rest_and(cuboid(&[UNIT; 2]), [quarter.named("quarter")]);
    assert_eq!(named(found.boundary(0), "quarter"), 0.0);
    assert_relative_eq!(named(found.boundary(1), "quarter"), 1.0, epsilon = 1e-15);
}
