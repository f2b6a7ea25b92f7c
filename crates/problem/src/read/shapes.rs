//! The keys of shapes: from a `box`, a `ball` and so on to the geometry's [`Shape`].

use seamline_expr::Scope;
use seamline_geometry::{Error, MAX_PRIMITIVES, MAX_VERTICES, Point, Shape};

use super::Reader;
use crate::diagnostics::all;
use crate::yaml::{Entry, Node};
use crate::{limits, specification as spec};

impl Reader<'_> {
    pub(super) fn shape(&self, node: &Node) -> Option<Shape> {
        let (entry, name) = self.kind_and_name(node)?;
        Some(name.into_iter().fold(self.unnamed(entry)?, Shape::named))
    }

    /// The entry of a shape that says which kind it is, and any name.
    pub(super) fn kind_and_name<'n>(&'n self, node: &'n Node) -> Option<(&'n Entry, Option<&'n str>)> {
        if !node.is_map() {
            return self.report.refuse(node.expected("a shape, such as `{box: {x: [0, 1]}}`"));
        }
        let map = self.report.record(node, spec::Form::RECORD)?;
        let name = map.get("name").and_then(|name| self.report.text(name, "a name"));
        let kinds = Vec::from_iter(spec::Form::RECORD.keys().into_iter().filter(|&key| key != "name"));
        Some((map.one_of(&kinds)?, name))
    }

    /// A point, as one number for each coordinate.
    pub(super) fn point(&self, node: &Node) -> Option<Vec<f64>> {
        let dimension = self.file.coordinates.len();
        self.report.list(node, "coordinates", dimension..=dimension, |x| self.number(x))
    }

    /// The shape of the entry that says which kind it is.
    fn unnamed(&self, entry: &Entry) -> Option<Shape> {
        let Entry { key, node, .. } = entry;
        let dimension = self.file.coordinates.len();
        let operands = || self.report.list(node, "shapes", 1..=MAX_PRIMITIVES, |n| self.shape(n));
        let article = if key == "ellipse" { "an" } else { "a" };
        let needs = |count: usize| {
            self.report.refuse(
                entry.error(format!("{article} `{key}` needs {count} coordinates, and the problem has {dimension}")),
            )
        };
        let built = match key.as_str() {
            "polygon" | "polar" | "ellipse" if dimension != 2 => return needs(2),
            "cylinder" if dimension != 3 => return needs(3),
            "mesh" => return self.mesh(node),
            "cylinder" => self.cylinder(node)?,
            "box" => Shape::cuboid(&self.intervals(node)?),
            "ball" => self.ball(node, Shape::ball)?,
            "polygon" => {
                let vertex = |vertex| self.point(vertex).map(|xy| [xy[0], xy[1]]);
                Shape::polygon(&self.report.list(node, "vertices", 3..=MAX_VERTICES, vertex)?)
            }
            "ellipse" => self.ellipse(node)?,
            "polar" => self.polar(node)?,
            "union" => Shape::union(operands()?),
            "intersection" => Shape::intersection(operands()?),
            _ => Shape::difference(operands()?),
        };
        self.built(entry, built)
    }

    /// What the geometry made of a shape's entry, unless that has a fault.
    pub(super) fn built<T>(&self, entry: &Entry, built: Result<T, Error>) -> Option<T> {
        let node = &entry.node;
        let report = |error: Error| {
            let culprit = match error {
                Error::EmptyInterval { axis, .. } => node.get(&self.file.coordinates[axis]),
                Error::FlatCylinder { .. } => node.get("to"),
                _ => node.get("radius"),
            };
            let message = error.to_string();
            self.report.add(culprit.map_or_else(|| entry.error(&message), |n| n.error(&message)));
        };
        built.map_err(report).ok()
    }

    /// The intervals of a box, by the coordinates' names or in their order.
    pub(super) fn intervals(&self, node: &Node) -> Option<Vec<[f64; 2]>> {
        let axes = self.axes();
        let interval = |node: &Node| {
            let ends = self.report.list(node, "ends", 2..=2, |end| self.number(end))?;
            Some([ends[0], ends[1]])
        };
        if node.is_list() && node.items().iter().all(Node::is_list) {
            return self.report.list(node, "intervals", axes.len()..=axes.len(), interval);
        }
        let map = self.report.map(node, &axes)?;
        all(axes.iter().map(|axis| interval(map.require(axis)?)))
    }

    pub(super) fn ball<T>(&self, node: &Node, build: fn(&[f64], f64) -> T) -> Option<T> {
        let map = self.report.record(node, spec::Ball::RECORD)?;
        let center = map.require("center").and_then(|center| self.point(center));
        let radius = self.number(map.require("radius")?)?;
        Some(build(&center?, radius))
    }

    /// An ellipse, as the polar curve `r = 1/sqrt((cos(theta)/a)^2 + (sin(theta)/b)^2)`.
    fn ellipse(&self, node: &Node) -> Option<Result<Shape, Error>> {
        let map = self.report.record(node, spec::Ellipse::RECORD)?;
        let center = map.require("center").and_then(|center| self.point(center));
        let angle = map.get("angle").map_or(Some(0.0), |angle| self.number(angle));
        let list = map.require("radii")?;
        let radii = self.report.list(list, "semi-axes", 2..=2, |radius| self.positive(radius))?;
        let [a, b] = [radii[0], radii[1]];
        if (a / b).max(b / a) > limits::ELLIPSE_RATIO {
            let message = format!("expected semi-axes within a factor of {} of each other", limits::ELLIPSE_RATIO);
            return self.report.refuse(list.error(message));
        }
        let center = center?;
        let angle = angle?;
        let curve = move |theta: f64| {
            let (sin, cos) = (theta - angle).sin_cos();
            let radius = (cos / a).hypot(sin / b).recip();
            [radius, radius * sin * cos * ((radius / a).powi(2) - (radius / b).powi(2))]
        };
        Some(Shape::polar([center[0], center[1]], curve))
    }

    /// A cylinder between the centres of its caps, or about its own centre.
    fn cylinder(&self, node: &Node) -> Option<Result<Shape, Error>> {
        let is_centred = ["center", "axis", "height"].iter().any(|key| node.get(key).is_some());
        let mut keys = spec::Cylinder::RECORD.keys();
        keys.retain(|key| !(is_centred && ["from", "to"].contains(key)));
        let map = self.report.map(node, &keys)?;
        let point = |key| self.point(map.require(key)?).map(Point::from_vec);
        let radius = map.require("radius").and_then(|radius| self.number(radius));
        let [from, to] = if is_centred {
            let center = point("center");
            let axis = map.require("axis").and_then(|axis| self.direction(axis));
            let half = self.positive(map.require("height")?)? / 2.0 * axis?;
            [center? - half, center? + half]
        } else {
            let from = point("from");
            let to = point("to");
            [from?, to?]
        };
        Some(Shape::cylinder(from.into(), to.into(), radius?))
    }

    /// A unit vector in space, from a coordinate's name or from any vector.
    fn direction(&self, node: &Node) -> Option<Point> {
        if let [name] = node.items() {
            let axes = Vec::from_iter(self.axes().into_iter().zip(0..));
            return self.report.choice(name, "coordinate", &axes).map(|axis| Point::ith(axis, 1.0));
        }
        let direction = Point::from_vec(self.point(node)?).try_normalize(0.0);
        direction.or_else(|| self.report.refuse(node.error("expected a direction, found a vector of no length")))
    }

    fn polar(&self, node: &Node) -> Option<Result<Shape, Error>> {
        let map = self.report.record(node, spec::Polar::RECORD)?;
        let center = map.require("center").and_then(|center| self.point(center));
        let mut scope = Scope::new(&["theta".to_owned()], &[]);
        for (name, value) in &self.names.constants {
            scope.define(name, (*value).into());
        }
        let radius = self.parse(map.require("radius")?, "a formula of `theta`", |r| scope.formula(r))?;
        let center = center?;
        let radius_and_slope = [radius.clone(), radius.diff(0)];
        let curve = move |theta| radius_and_slope.each_ref().map(|formula| formula.eval(|_| theta));
        Some(Shape::polar([center[0], center[1]], curve))
    }
}
