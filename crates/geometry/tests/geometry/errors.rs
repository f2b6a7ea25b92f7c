//! Each way of refusing input.

use seamline_geometry::{Error, MAX_DEPTH, MAX_OVERLAPPING, MAX_PARTS, MAX_PRIMITIVES, MAX_VERTICES};

use super::*;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

fn square() -> Shape {
    cuboid(&[UNIT; 2])
}

#[test]
fn bad_boxes_and_balls() {
    assert_refused(Shape::cuboid(&[]), "dimensions, found 0");
    assert_refused(Shape::ball(&[0.0; 4], 1.0), "dimensions, found 4");
    assert_refused(Shape::cuboid(&[UNIT, [1.0, 1.0]]), "[1, 1] is empty");
    assert_refused(Shape::cuboid(&[[0.0, f64::INFINITY]]), "found inf");
    assert_refused(Shape::ball(&[f64::NAN], 1.0), "center, found NaN");
    assert_refused(Shape::ball(&[0.0; 2], 0.0), "positive radius");
}

#[test]
fn bad_polygons() {
    assert_refused(Shape::polygon(&[]), "found 0");
    assert_refused(Shape::polygon(&[[0.0; 2], [1.0; 2], [0.0; 2]]), "found 2");
    assert_refused(Shape::polygon(&[[0.0; 2], [0.1, 0.3], [0.3, 0.9]]), "one line");
    assert_refused(Shape::polygon(&[[0.0; 2], [1.0; 2], [1.0, 0.0], UNIT]), "itself at (0.5, 0.5)");
    assert_refused(Shape::polygon(&[[0.0; 2], [2.0, 0.0], [1.0, 0.0], UNIT]), "itself at (1.0, 0.0)");
    let many: Vec<_> = (0..=MAX_VERTICES).map(|i| [i as f64, (i * i) as f64]).collect();
    assert_refused(Shape::polygon(&many), "found 10001");
}

#[test]
fn bad_polar_radii() {
    assert_refused(Shape::polar([0.0; 2], |t| [1.0 + t, 1.0]), "not periodic");
    assert_refused(Shape::polar([0.0; 2], |t| [t.cos(), -t.sin()]), "at theta = 1.57");
    assert_refused(Shape::polar([0.0; 2], |_| [f64::NAN, 0.0]), "found NaN");
    let notched = |t: f64| [if (1.0..2.0).contains(&t) { 0.5 } else { 1.0 }, 0.0];
    assert_refused(Shape::polar([0.0; 2], notched), "jumps");
}

#[test]
fn bad_set_operations() {
    assert_refused(Shape::difference(vec![]), "in the difference");
    assert_refused(Shape::union(vec![square(), cuboid(&[UNIT])]), "2 dimensions, found one with 1");
    assert_refused(Shape::intersection(vec![square(), ball(&[5.0; 2], 1.0)]), "lie apart");
    assert_refused(Shape::union(vec![square(); MAX_PRIMITIVES + 1]), "primitives");
    let deepest = (0..MAX_DEPTH).fold(square(), |shape, _| Shape::union(vec![shape]).unwrap());
    assert_eq!(whole(deepest.clone()).regions()[0].volume(), 1.0);
    assert_refused(Shape::union(vec![deepest]), "levels");
}

#[test]
fn a_gap_comes_with_a_point_inside_it() {
    let parts = [[0.0, 0.4], [0.5, 1.0]].map(|x| Part::Shape(cuboid(&[x, UNIT])));
    let error = Decomposition::new(Some(square()), parts.into()).unwrap_err();
    assert_eq!(error, Error::Gap { point: vec![0.45, 0.5] });

    let pierced = minus(cuboid(&[UNIT; 3]), ball(&[0.3; 3], 1e-5));
    let result = Decomposition::new(Some(cuboid(&[UNIT; 3])), vec![Part::Shape(pierced)]);
    let Err(Error::Gap { point }) = result else { panic!("{result:?}") };
    assert!((Point::from_vec(point) - Point::repeat(0.3)).norm() < 1e-5);
}

#[test]
fn bad_parts() {
    let build = |parts| Decomposition::new(Some(square()), parts);
    let all = || Part::Shape(square());
    let beside = Part::Shape(cuboid(&[[1.0, 2.0], UNIT]));
    assert_refused(build(vec![all(), beside]), "subdomain 1 is empty");
    assert_refused(build(vec![Part::Rest, all()]), "subdomain 0 is empty");
    assert_refused(build(vec![Part::Rest, all(), Part::Rest]), "subdomains 0 and 2");
    assert_refused(build(vec![Part::Shape(cuboid(&[UNIT]))]), "found one with 1");
    assert_refused(build(vec![all(); MAX_PARTS + 1]), "found 4097");
    assert_refused(build(vec![all(); MAX_OVERLAPPING + 1]), "overlap at");
    assert_refused(Decomposition::new(None, vec![all(), Part::Rest]), "no domain");
    assert_refused(Decomposition::new(None, vec![]), "found neither");
}

#[test]
fn bad_domains() {
    let build = |domain| Decomposition::new(Some(domain), vec![]);
    assert_refused(build(minus(square(), square())), "domain is empty");
    assert_refused(build(cuboid(&[UNIT, [0.0, 1e-12]])), "too thin");
    assert_refused(build(cuboid(&[[1e16, 1e16 + 2.0]])), "too thin");
    assert_refused(build(cuboid(&[[-1e308, 1e308]])), "size of the domain");
}

#[test]
fn bad_splits() {
    assert_refused(Decomposition::split(square(), &[2]), "2 axes, found [2]");
    assert_refused(Decomposition::split(square(), &[2, 0]), "found [2, 0]");
    assert_refused(Decomposition::split(square(), &[usize::MAX; 2]), "at most 4096");
}
