//! A short way to state a problem in Rust.

use seamline_expr::Closure;
use serde_yaml::{Mapping, Value};

use crate::diagnostics::Diagnostics;
use crate::problem::Problem;
use crate::specification::{
    ByField, Condition, Data, Eigenvalue, FieldKind, Fields, Form, Formula, Function, IndexMap, Interpolation, Part,
    PointCondition, Region, Rule, Specification, Subdomain, Time, Unknown,
};

/// A [`Specification`], built up call by call. Each call is a key of the problem file, and all errors wait for
/// [`Self::load`].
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
pub struct Statement(Result<Specification, Diagnostics>);

impl Statement {
    /// With the names of the coordinates of space; none for a problem in time alone.
    pub fn new(coordinates: &[&str]) -> Self {
        let name = Some("problem".to_owned());
        Self(Ok(Specification { name, coordinates: owned(coordinates), ..Specification::default() }))
    }

    /// Changes any part of the specification.
    pub fn edit(mut self, change: impl FnOnce(&mut Specification)) -> Self {
        if let Ok(specification) = &mut self.0 {
            change(specification);
        }
        self
    }

    /// Sets any key of the problem file by its path, such as `["training", "weights", "boundary"]`.
    pub fn set(self, path: &[&str], value: impl Into<serde_json::Value>) -> Self {
        Self(self.0.and_then(|specification| {
            let mut root = specification.write();
            *slot(&mut root, path) = serde_yaml::to_value(value.into()).expect("every JSON value is one of YAML");
            Ok(Specification { resources: specification.resources, ..Specification::from_value(&root)? })
        }))
    }

    /// The variable of time, and its first and last value.
    pub fn time(self, name: &str, span: [f64; 2]) -> Self {
        self.edit(|problem| problem.time = Some(Time { name: name.to_owned(), span: span.map(Formula::from) }))
    }

    /// The unknown functions, if all are real scalars; `u` alone by default.
    pub fn fields(self, names: &[&str]) -> Self {
        self.edit(|problem| problem.fields = Some(Fields::Scalars(owned(names))))
    }

    /// One more unknown function, of any kind.
    pub fn field(self, name: &str, kind: FieldKind) -> Self {
        self.edit(|problem| {
            let mut kinds = match problem.fields.take() {
                Some(Fields::Kinds(kinds)) => kinds,
                Some(Fields::Scalars(names)) => names.into_iter().map(|name| (name, FieldKind::Scalar)).collect(),
                None => IndexMap::new(),
            };
            kinds.insert(name.to_owned(), kind);
            problem.fields = Some(Fields::Kinds(kinds));
        })
    }

    /// Makes the domain a section through a body of revolution, in which `radial` is the distance from the axis.
    pub fn axisymmetric(self, radial: &str) -> Self {
        self.edit(|problem| problem.axisymmetric = Some(radial.to_owned()))
    }

    /// A name for a number or a formula.
    pub fn parameter(self, name: &str, value: impl ToString) -> Self {
        self.edit(|problem| drop(problem.parameters.insert(name.to_owned(), value.to_string().into())))
    }

    /// A name for a function of the coordinates and then any time; see [`Loader::closure`](crate::Loader::closure).
    pub fn closure(self, name: &str, function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        self.edit(|problem| problem.resources.closures.push((name.to_owned(), Closure::new(function))))
    }

    /// A function from the text of a table, whose last column is its value.
    pub fn function(self, name: &str, table: &str, interpolation: Interpolation) -> Self {
        let function =
            Function { table: Some(table.to_owned()), interpolation: Some(interpolation), ..Function::default() };
        self.edit(|problem| drop(problem.functions.insert(name.to_owned(), function)))
    }

    /// A constant to infer, and the first guess at it.
    pub fn unknown(self, name: &str, start: f64) -> Self {
        self.edit(|problem| {
            let unknown: &mut Unknown = problem.unknowns.entry(name.to_owned()).or_default();
            unknown.start = Some(start.into());
        })
    }

    /// Makes it an eigenvalue problem, for the `count` lowest modes or for those `near` a value.
    pub fn eigenvalue(self, name: &str, count: usize, near: Option<f64>) -> Self {
        let count = Some(count.into());
        let eigenvalue = Eigenvalue { name: Some(name.to_owned()), count, near: near.map(Into::into) };
        self.edit(|problem| problem.eigenvalue = Some(eigenvalue))
    }

    /// One more equation between integrals, such as `integral(p) = 1`.
    pub fn constraint(self, equation: &str) -> Self {
        self.edit(|problem| problem.constraints.push(equation.into()))
    }

    /// The whole domain.
    pub fn domain(self, form: Form) -> Self {
        self.edit(|problem| problem.domain = Some(form))
    }

    /// A subdomain, with the parameters that it has of its own.
    pub fn subdomain(self, name: &str, form: Form, parameters: &[(&str, f64)]) -> Self {
        let parameters = parameters.iter().map(|&(name, value)| (name.to_owned(), value.into())).collect();
        let subdomain = Subdomain { shape: Some(Region::Shape(form)), parameters, ..Subdomain::default() };
        self.edit(|problem| drop(problem.subdomains.insert(name.to_owned(), subdomain)))
    }

    /// A subdomain in which only some of the fields live, with its own equations.
    pub fn subdomain_with(self, name: &str, form: Form, fields: &[&str], equations: &[&str]) -> Self {
        let shape = Some(Region::Shape(form));
        let subdomain =
            Subdomain { shape, fields: owned(fields), equations: Formula::list(equations), ..Subdomain::default() };
        self.edit(|problem| drop(problem.subdomains.insert(name.to_owned(), subdomain)))
    }

    /// One more equation, `left = right`.
    pub fn equation(self, equation: &str) -> Self {
        self.edit(|problem| problem.equations.push(equation.into()))
    }

    /// Conditions on the part of the boundary that a shape's name or a test selects, less what earlier calls took.
    pub fn boundary(self, place: &str, conditions: &[&str]) -> Self {
        self.rule(Some(place.to_owned()), conditions)
    }

    /// Conditions on all the rest of the boundary.
    pub fn elsewhere(self, conditions: &[&str]) -> Self {
        self.rule(None, conditions)
    }

    /// One more condition at the first time.
    pub fn initial(self, condition: &str) -> Self {
        self.edit(|problem| problem.initial.push(condition.into()))
    }

    /// A condition at one point, such as a measurement.
    pub fn point(self, at: &[f64], condition: &str) -> Self {
        let point = PointCondition { at: Formula::list(at), condition: vec![condition.into()] };
        self.edit(|problem| problem.points.push(point))
    }

    /// A table of observations as text. `observes` has the columns that hold a formula of the fields, with the formula.
    pub fn data(self, table: &str, observes: &[(&str, &str)], noise: Option<f64>) -> Self {
        let data = Data {
            table: Some(table.to_owned()),
            observes: observes.iter().map(|&(column, formula)| (column.to_owned(), formula.into())).collect(),
            noise: noise.map(|noise| ByField::All(noise.into())),
            ..Data::default()
        };
        self.edit(|problem| problem.data.push(data))
    }

    /// What has been stated so far.
    ///
    /// # Errors
    ///
    /// If [`Self::set`] was given a key that does not exist, or a value of the wrong form.
    pub fn specification(&self) -> Result<Specification, Diagnostics> {
        self.0.clone()
    }

    /// Validates the problem. A diagnostic shows its place in the statement written out as a file.
    ///
    /// # Errors
    ///
    /// All the independent faults found.
    pub fn load(&self) -> Result<Problem, Diagnostics> {
        self.specification()?.compile()
    }

    fn rule(self, selector: Option<String>, conditions: &[&str]) -> Self {
        let condition = Some(conditions.iter().copied().map(Condition::from).collect());
        self.edit(|problem| problem.boundary.push(Rule { selector, condition }))
    }
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// The value at a path. Whatever is in the way and is no map becomes one.
fn slot<'a>(root: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(root, |value, &key| {
        if !value.is_mapping() {
            *value = Value::Mapping(Mapping::new());
        }
        &mut value[key]
    })
}
