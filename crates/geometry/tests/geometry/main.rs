//! Tests of the public interface. Expected values are closed forms unless a comment says otherwise.

mod cylinders;
mod errors;
mod layouts;
mod measures;
mod meshes;
mod names;
mod quadrature;
mod random;

use std::borrow::Borrow;

use seamline_geometry::{Bounds, Decomposition, Mesh, Part, Point, Shape, Surface};

const UNIT: [f64; 2] = [0.0, 1.0];

fn cuboid(intervals: &[[f64; 2]]) -> Shape {
    Shape::cuboid(intervals).unwrap()
}

fn ball(center: &[f64], radius: f64) -> Shape {
    Shape::ball(center, radius).unwrap()
}

fn cylinder(from: [f64; 3], to: [f64; 3], radius: f64) -> Shape {
    Shape::cylinder(from, to, radius).unwrap()
}

/// A polar shape whose radius is a mean plus terms `amplitude * cos(frequency * theta - phase)`.
fn wavy(center: [f64; 2], mean: f64, terms: Vec<[f64; 3]>) -> Shape {
    let radius = move |theta: f64| {
        terms.iter().fold([mean, 0.0], |[radius, slope], [amplitude, frequency, phase]| {
            let (sin, cos) = (frequency * theta - phase).sin_cos();
            [radius + amplitude * cos, slope - amplitude * frequency * sin]
        })
    };
    Shape::polar(center, radius).unwrap()
}

/// A Gmsh file of format 2.2, from the lines of its two lists.
fn msh(nodes: &[impl Borrow<str>], elements: &[impl Borrow<str>]) -> Vec<u8> {
    let section = |name, count, lines| format!("${name}\n{count}\n{lines}\n$End{name}\n");
    let nodes = section("Nodes", nodes.len(), nodes.join("\n"));
    let elements = section("Elements", elements.len(), elements.join("\n"));
    format!("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n{nodes}{elements}").into_bytes()
}

fn minus(kept: Shape, removed: Shape) -> Shape {
    Shape::difference(vec![kept, removed]).unwrap()
}

fn whole(domain: Shape) -> Decomposition {
    Decomposition::new(Some(domain), vec![]).unwrap()
}

fn joined(shapes: impl IntoIterator<Item = Shape>) -> Decomposition {
    Decomposition::new(None, shapes.into_iter().map(Part::Shape).collect()).unwrap()
}

/// The rest comes first, and then the shapes.
fn rest_and(domain: Shape, shapes: impl IntoIterator<Item = Shape>) -> Decomposition {
    let parts = [Part::Rest].into_iter().chain(shapes.into_iter().map(Part::Shape));
    Decomposition::new(Some(domain), parts.collect()).unwrap()
}

fn measure<'a>(surfaces: impl IntoIterator<Item = &'a Surface>) -> f64 {
    surfaces.into_iter().map(Surface::measure).sum()
}

/// Evenly spread points of a surface, with their normals.
fn samples(surface: &Surface, count: u32) -> impl Iterator<Item = (Point, Point)> {
    let fractions = move |i| [(f64::from(i) + 0.5) / f64::from(count), (0.3 + f64::from(i) * 0.618_034).fract()];
    (0..count).filter_map(move |i| surface.at(fractions(i)))
}

fn plane(x: f64, y: f64) -> Point {
    Point::new(x, y, 0.0)
}

/// Asserts that the surfaces are exactly these boxes, in any order.
#[track_caller]
fn assert_boxes<const N: usize>(surfaces: &[Surface], expected: &[[[f64; 2]; N]]) {
    let found: Vec<_> = surfaces.iter().map(|surface| surface.as_box().unwrap().0).collect();
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for intervals in expected {
        assert!(found.contains(&Bounds::from_intervals(intervals)), "no {intervals:?} in {found:?}");
    }
}
