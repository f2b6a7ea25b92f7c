//! A problem as it is stated, before any formula is parsed: one typed value with the keys of the problem file.
//!
//! A file, a [`Statement`](crate::Statement) or any serde format gives a [`Specification`], and
//! [`Specification::compile`] validates it and gives a [`Problem`], which cannot be changed. To change a problem,
//! [`Problem::edit`] changes its specification and compiles that again. So what is solved is always what is saved.
//!
//! ```
//! use seamline_problem::specification::{Output, Setting};
//! use seamline_problem::{Form, Statement};
//!
//! let rod = Statement::new(&["x"]).domain(Form::cuboid(&[[0.0, 1.0]])).equation("-u_xx = q");
//! let problem = rod.parameter("q", 1).elsewhere(&["u = 0"]).load()?;
//! let changed = problem.edit(|rod| {
//!     rod.parameters["q"] = "sin(pi*x)".into();
//!     rod.split.insert("x".into(), 2.into());
//!     rod.net.hidden = Setting::Given(vec![8.into()]);
//!     rod.outputs.insert("peak".into(), Output { max: Some("u".into()), ..Output::default() });
//! })?;
//! assert_eq!(changed.subdomains[1].net.hidden, Some(vec![8]));
//! assert!(changed.text.contains("q: sin(pi*x)"));
//! # Ok::<(), seamline_problem::Diagnostics>(())
//! ```

mod conditions;
mod numbers;
mod part;
mod settings;
mod shapes;
mod values;

pub use indexmap::IndexMap;
use seamline_expr::Closure;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_yaml::Value;

pub use self::conditions::{Condition, Interfaces, Jump, Matched, PointCondition, Rule, Time};
pub use self::numbers::{
    Conversion, Data, Eigenvalue, EvenInstants, Function, Instants, Interpolation, KnownSolution, Output, Range,
    RangeScale, Reference, ScaledRange, Unknown,
};
pub(crate) use self::part::Part;
use self::part::{alternatives, record};
pub use self::settings::{
    Basis, FaceGrid, Grid, InteriorPoints, Kan, Net, Optimizer, Phase, Sampling, SurfacePoints, Training, Weights,
};
pub use self::shapes::{Ball, Cylinder, Ellipse, Form, Intervals, Mesh, Polar, Region};
pub use self::values::{ByField, Formula, Setting};
use crate::diagnostics::{Diagnostics, Report};
use crate::loader::Loader;
use crate::problem::{Attachment, Problem};
use crate::yaml::{self, Node};

record! {
    /// A whole problem, with the settings of its solver. `docs/problem-file.md` explains each key.
    ///
    /// It serialises as the problem file does, without its [`Resources`]. Paths are relative to the working directory.
    pub struct Specification as "file" {
        /// The problem's name; by default the file's stem.
        pub name: Option<String>,
        /// A built-in or a file to start from.
        pub extends: Option<String>,
        /// The names of up to sixteen coordinates of space. More than three need a box or a ball.
        pub coordinates: Vec<String>,
        /// The time and its interval: `{t: [0, 1]}`.
        pub time: Option<Time>,
        /// The coordinate that is the distance from the axis, in a body of revolution.
        pub axisymmetric: Option<String>,
        /// The unknown functions: a list of scalars, or kinds by name, as in `{u: vector}`; `[u]` by default.
        pub fields: Option<Fields>,
        /// Names for numbers or formulas, in any order.
        pub parameters: IndexMap<String, Formula>,
        /// Parameters for all of whose values to solve at once: `{h: [10, 100]}`.
        pub ranges: IndexMap<String, Range>,
        /// Functions from tables: `{k: {file: k.csv}}`.
        pub functions: IndexMap<String, Function>,
        /// Constants to infer: `{C: {start: 2, min: 0}}`.
        pub unknowns: IndexMap<String, Unknown>,
        /// Makes it an eigenvalue problem: `{name: lam, count: 6}`.
        pub eigenvalue: Option<Eigenvalue>,
        /// A shape. Without it, the union of the subdomains.
        pub domain: Option<Form>,
        /// Parts of the domain by name, each with a network of its own.
        pub subdomains: IndexMap<String, Subdomain>,
        /// Equal parts along coordinates, and slabs along time: `{x: 4, t: 2}`.
        pub split: IndexMap<String, Formula>,
        /// One `left = right` for each field.
        pub equations: Vec<Formula>,
        /// Rules. Each point of the boundary takes the first that matches it.
        pub boundary: Vec<Rule>,
        /// The coordinates, or the time, along which the solution repeats.
        pub periodic: Vec<String>,
        /// Equations that hold at the first time.
        pub initial: Vec<Condition>,
        /// By field, a formula near the wanted solution of a nonlinear problem: `{u: sin(pi*x)}`.
        pub guess: IndexMap<String, Formula>,
        /// Conditions at single points.
        pub points: Vec<PointCondition>,
        /// Equations between integrals: `[integral(p) = 1]`.
        pub constraints: Vec<Formula>,
        /// Tables of observations.
        pub data: Vec<Data>,
        /// A known solution, for scoring only.
        pub reference: Option<Reference>,
        /// Numbers to report of the solution, by name.
        pub outputs: IndexMap<String, Output>,
        /// What ties neighbouring subdomains together.
        pub interfaces: Interfaces,
        /// The networks.
        pub net: Net,
        /// The collocation points.
        pub sampling: Sampling,
        /// The loss and the optimizers.
        pub training: Training,
    }
    unwritten {
        /// What the keys name and only memory holds.
        pub resources: Resources,
    }
}

record! {
    /// A named part of the domain.
    pub struct Subdomain as "subdomain" {
        /// Its shape, which is clipped to the domain.
        pub shape: Option<Region>,
        /// The fields that live here; by default all.
        pub fields: Vec<String>,
        /// Values that override the top-level ones here.
        pub parameters: IndexMap<String, Formula>,
        /// Equations that replace the top-level ones here.
        pub equations: Vec<Formula>,
        /// Keys to lay over the top-level `net`.
        pub net: Net,
        /// Keys to lay over the top-level `sampling`.
        pub sampling: Sampling,
    }
}

alternatives! {
    /// The unknown functions.
    pub enum Fields {
        forms {
            /// Each name with its kind.
            Kinds(IndexMap<String, FieldKind>),
            /// The names of real scalars.
            Scalars(Vec<String>),
        }
    }
}

alternatives! {
    /// What a field's value is.
    #[derive(Copy, Eq)]
    pub enum FieldKind {
        words "kind of field" {
            /// A real number.
            Scalar = "scalar",
            /// A real component for each coordinate.
            Vector = "vector",
            /// A complex number.
            Complex = "complex",
            /// A complex component for each coordinate.
            ComplexVector = "complex vector",
        }
    }
}

/// The files and functions that a [`Specification`] names and that are held in memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources {
    /// Tables and meshes. A path that is the name of one of them is not looked for on disk.
    pub files: Vec<Attachment>,
    /// Functions of the coordinates and then any time, by the names that formulas use.
    pub closures: Vec<(String, Closure)>,
}

impl Specification {
    /// What diagnostics call a specification, in place of a file's path.
    pub(crate) const LABEL: &str = "specification";

    /// Validates the problem, with the same checks as a file gets.
    ///
    /// # Errors
    ///
    /// All the independent faults found. Each shows its place in the specification written out as a file.
    pub fn compile(&self) -> Result<Problem, Diagnostics> {
        Loader::from(self.clone()).load()
    }

    /// From a tree with the keys of a problem file.
    pub(crate) fn from_tree(root: &Node) -> Result<Self, Diagnostics> {
        let report = Report::default();
        let specification = Self::read(root, &report);
        report.finish(specification)
    }

    pub(crate) fn from_value(value: &Value) -> Result<Self, Diagnostics> {
        Self::from_tree(&yaml::from_value(Self::LABEL, value)?)
    }
}

impl Serialize for Specification {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.write().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Specification {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_value(&Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
