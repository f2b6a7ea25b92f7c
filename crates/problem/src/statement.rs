//! A problem stated in Rust. It goes through the same reader and checks as a file.

use std::path::Path;

use seamline_expr::Closure;
use serde_json::{Map, Value, json};

use crate::{Diagnostics, Loader, Problem};

/// A problem, built up call by call. Each call is a key of the problem file, and all errors wait for [`Self::load`].
///
/// ```
/// use seamline_problem::{Form, Statement};
///
/// let plate = Form::cuboid(&[[0.0, 2.0], [0.0, 1.0]]).minus(Form::ball(&[1.0, 0.5], 0.2).named("hole"));
/// let problem = Statement::new(&["x", "y"])
///     .domain(plate)
///     .closure("heat", |point| point[0].sin())
///     .equation("-lap(u) = heat")
///     .boundary("hole", &["dn(u) = 0"])
///     .elsewhere(&["u = 0"])
///     .load()?;
/// assert_eq!(problem.subdomains.len(), 1);
/// # Ok::<(), seamline_problem::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Statement {
    coordinates: Vec<String>,
    keys: Map<String, Value>,
    closures: Vec<(String, Closure)>,
}

/// A shape in a [`Statement`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Form {
    body: Body,
    name: Option<String>,
}

#[derive(Clone, Debug)]
enum Body {
    /// Its keys are the statement's coordinates.
    Cuboid(Vec<[f64; 2]>),
    Primitive(&'static str, Value),
    Operation(&'static str, Vec<Form>),
}

impl Statement {
    /// With the names of the coordinates of space; none for a problem in time alone.
    pub fn new(coordinates: &[&str]) -> Self {
        let keys =
            Map::from_iter([("name".to_owned(), json!("problem")), ("coordinates".to_owned(), json!(coordinates))]);
        Self { coordinates: coordinates.iter().map(|&name| name.to_owned()).collect(), keys, closures: Vec::new() }
    }

    /// Sets any key of the problem file by its path, such as `["training", "weights", "boundary"]`.
    pub fn set(mut self, path: &[&str], value: impl Into<Value>) -> Self {
        *self.slot(path) = value.into();
        self
    }

    /// The variable of time, and its first and last value.
    pub fn time(self, name: &str, span: [f64; 2]) -> Self {
        self.set(&["time", name], span.as_slice())
    }

    /// The unknown functions; `u` alone by default.
    pub fn fields(self, names: &[&str]) -> Self {
        self.set(&["fields"], names)
    }

    /// A name for a number or a formula.
    pub fn parameter(self, name: &str, value: impl ToString) -> Self {
        self.set(&["parameters", name], value.to_string())
    }

    /// A name for a function of the coordinates and then any time; see [`Loader::closure`].
    pub fn closure(mut self, name: &str, function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        self.closures.push((name.to_owned(), Closure::new(function)));
        self
    }

    /// A constant to infer, and the first guess at it.
    pub fn unknown(self, name: &str, start: f64) -> Self {
        self.set(&["unknowns", name, "start"], start)
    }

    /// The whole domain.
    pub fn domain(self, form: Form) -> Self {
        let shape = form.to_value(&self.coordinates);
        self.set(&["domain"], shape)
    }

    /// A subdomain, with the parameters that it has of its own.
    pub fn subdomain(self, name: &str, form: Form, parameters: &[(&str, f64)]) -> Self {
        let shape = form.to_value(&self.coordinates);
        let own = Value::from_iter(parameters.iter().copied());
        self.set(&["subdomains", name], json!({"shape": shape, "parameters": own}))
    }

    /// One more equation, `left = right`.
    pub fn equation(self, equation: &str) -> Self {
        self.push("equations", equation.into())
    }

    /// Conditions on the part of the boundary that a shape's name or a test selects, less what earlier calls took.
    pub fn boundary(self, place: &str, conditions: &[&str]) -> Self {
        self.push("boundary", json!({"where": place, "condition": conditions}))
    }

    /// Conditions on all the rest of the boundary.
    pub fn elsewhere(self, conditions: &[&str]) -> Self {
        self.push("boundary", json!({"condition": conditions}))
    }

    /// One more condition at the first time.
    pub fn initial(self, condition: &str) -> Self {
        self.push("initial", condition.into())
    }

    /// A condition at one point, such as a measurement.
    pub fn point(self, at: &[f64], condition: &str) -> Self {
        self.push("points", json!({"at": at, "condition": condition}))
    }

    /// Validates the problem. A diagnostic shows its place in the statement written out as a file.
    ///
    /// # Errors
    ///
    /// All the independent faults found.
    pub fn load(&self) -> Result<Problem, Diagnostics> {
        let text = serde_json::to_string_pretty(&self.keys).expect("a map of values is JSON");
        Loader::from_text("statement", &text, "").with_closures(self.closures.clone()).load()
    }

    fn push(mut self, key: &str, item: Value) -> Self {
        match self.slot(&[key]) {
            Value::Array(items) => items.push(item),
            other => *other = json!([item]),
        }
        self
    }

    /// The value at a path. Whatever is in the way and is no map becomes one.
    fn slot(&mut self, path: &[&str]) -> &mut Value {
        let (first, rest) = path.split_first().unwrap_or((&"", &[]));
        rest.iter().fold(self.keys.entry(*first).or_insert(Value::Null), |value, key| {
            if !value.is_object() {
                *value = json!({});
            }
            &mut value[key]
        })
    }
}

impl Form {
    /// An axis-aligned box, from an interval a coordinate.
    pub fn cuboid(intervals: &[[f64; 2]]) -> Self {
        Self { body: Body::Cuboid(intervals.to_vec()), name: None }
    }

    /// An interval, a disc or a ball.
    pub fn ball(center: &[f64], radius: f64) -> Self {
        Self::primitive("ball", json!({"center": center, "radius": radius}))
    }

    /// A cylinder between the centres of its ends.
    pub fn cylinder(from: [f64; 3], to: [f64; 3], radius: f64) -> Self {
        Self::primitive("cylinder", json!({"from": from, "to": to, "radius": radius}))
    }

    /// A simple polygon.
    pub fn polygon(vertices: &[[f64; 2]]) -> Self {
        Self::primitive("polygon", json!(vertices))
    }

    /// An STL or Gmsh file.
    pub fn mesh(path: impl AsRef<Path>) -> Self {
        Self::primitive("mesh", path.as_ref().to_string_lossy().into())
    }

    /// What lies in this shape or the other.
    pub fn union(self, other: Self) -> Self {
        self.combine("union", other)
    }

    /// What lies in both.
    pub fn intersection(self, other: Self) -> Self {
        self.combine("intersection", other)
    }

    /// What lies in this shape and not in the other.
    pub fn minus(self, other: Self) -> Self {
        self.combine("difference", other)
    }

    /// With a name for [`Statement::boundary`] to use.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    fn primitive(kind: &'static str, value: Value) -> Self {
        Self { body: Body::Primitive(kind, value), name: None }
    }

    /// A chain of one operation is one list, so that its length is not limited as nesting is.
    fn combine(mut self, kind: &'static str, other: Self) -> Self {
        match &mut self.body {
            Body::Operation(own, forms) if *own == kind && self.name.is_none() => forms.push(other),
            _ => self = Self { body: Body::Operation(kind, vec![self, other]), name: None },
        }
        self
    }

    fn to_value(&self, coordinates: &[String]) -> Value {
        let (kind, value) = match &self.body {
            Body::Cuboid(intervals) => {
                // An interval too many gets a key that the reader refuses.
                let axis = |index: usize| coordinates.get(index).cloned().unwrap_or_else(|| format!("axis {index}"));
                ("box", intervals.iter().enumerate().map(|(index, interval)| (axis(index), json!(interval))).collect())
            }
            Body::Primitive(kind, value) => (*kind, value.clone()),
            Body::Operation(kind, forms) => (*kind, forms.iter().map(|form| form.to_value(coordinates)).collect()),
        };
        json!({kind: value, "name": self.name})
    }
}
