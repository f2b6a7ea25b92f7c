//! Shapes.

use seamline_expr::Scope;
use seamline_geometry::{Error, MAX_PRIMITIVES, MAX_VERTICES, Shape};

use super::Reader;
use crate::diagnostics::all;
use crate::yaml::{Entry, Node};

const KINDS: [&str; 9] = ["box", "ball", "polygon", "polar", "union", "intersection", "difference", "cylinder", "mesh"];

impl Reader<'_> {
    pub(super) fn shape(&self, node: &Node) -> Option<Shape> {
        if !node.is_map() {
            return self.report.refuse(node.expected("a shape, such as `{box: {x: [0, 1]}}`"));
        }
        let map = self.report.map(node, &[&KINDS[..], &["name"]].concat())?;
        let name = map.get("name").and_then(|name| self.report.text(name, "a name"));
        let shape = self.unnamed(map.one_of(&KINDS)?)?;
        Some(name.into_iter().fold(shape, Shape::named))
    }

    /// A point, as one number for each coordinate.
    pub(super) fn point(&self, node: &Node) -> Option<Vec<f64>> {
        let dimension = self.file.coordinates.len();
        self.report.list(node, "coordinates", dimension..=dimension, |x| self.number(x))
    }

    fn unnamed(&self, entry: &Entry) -> Option<Shape> {
        let Entry { key, place, node } = entry;
        let dimension = self.file.coordinates.len();
        let operands = || self.report.list(node, "shapes", 1..=MAX_PRIMITIVES, |n| self.shape(n));
        let built = match key.as_str() {
            "polygon" | "polar" if dimension != 2 => {
                let message = format!("a `{key}` needs 2 coordinates, and the problem has {dimension}");
                return self.report.refuse(entry.error(message));
            }
            "box" => Shape::cuboid(&self.intervals(node)?),
            "ball" => self.ball(node)?,
            "polygon" => {
                let vertex = |vertex| self.point(vertex).map(|xy| [xy[0], xy[1]]);
                Shape::polygon(&self.report.list(node, "vertices", 3..=MAX_VERTICES, vertex)?)
            }
            "polar" => self.polar(node)?,
            "union" => Shape::union(operands()?),
            "intersection" => Shape::intersection(operands()?),
            "difference" => Shape::difference(operands()?),
            _ => return self.report.unsupported(place, key),
        };
        let report = |error: Error| {
            let culprit = match error {
                Error::EmptyInterval { axis, .. } => node.get(&self.file.coordinates[axis]),
                _ => node.get("radius"),
            };
            let message = error.to_string();
            self.report.add(culprit.map_or_else(|| entry.error(&message), |n| n.error(&message)));
        };
        built.map_err(report).ok()
    }

    fn intervals(&self, node: &Node) -> Option<Vec<[f64; 2]>> {
        let axes = self.axes();
        let map = self.report.map(node, &axes)?;
        all(axes.iter().map(|axis| {
            let ends = self.report.list(map.require(axis)?, "ends", 2..=2, |end| self.number(end))?;
            Some([ends[0], ends[1]])
        }))
    }

    fn ball(&self, node: &Node) -> Option<Result<Shape, Error>> {
        let map = self.report.map(node, &["center", "radius"])?;
        let center = map.require("center").and_then(|center| self.point(center));
        let radius = self.number(map.require("radius")?)?;
        Some(Shape::ball(&center?, radius))
    }

    fn polar(&self, node: &Node) -> Option<Result<Shape, Error>> {
        let map = self.report.map(node, &["center", "radius"])?;
        let center = map.require("center").and_then(|center| self.point(center));
        let mut scope = Scope::new(&["theta".to_owned()], &[]);
        for (name, value) in &self.names.constants {
            scope.define(name, (*value).into());
        }
        let radius = self.parse(map.require("radius")?, "a formula of `theta`", |r| scope.formula(r))?;
        let (center, curve) = (center?, [radius.clone(), radius.diff(0)]);
        let curve = move |theta| curve.each_ref().map(|formula| formula.eval(|_| theta));
        Some(Shape::polar([center[0], center[1]], curve))
    }
}
