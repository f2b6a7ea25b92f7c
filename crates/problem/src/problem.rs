//! A validated problem: what the solver is given.

use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use seamline_expr::{Closure, DeclaredField, Equation, Rank, Tabulated};
use seamline_geometry::{Convex, Decomposition, Point};
use seamline_sampling::Cloud;

use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::eigenvalue::Eigenvalue;
use crate::integral::Integral;
use crate::output::Output;
use crate::range::Range;
use crate::settings::{InterfaceSettings, Training};
use crate::specification::Specification;
use crate::subdomain::Subdomain;

/// Equations with their conditions, cut into subdomains: a [`Specification`], compiled.
///
/// It dereferences to its [parts](ProblemParts), which can be read and not changed, so it cannot come to differ from
/// the specification that a run folder saves. [`Problem::edit`] gives a changed problem.
///
/// ```compile_fail,E0594
/// fn loosen(problem: &mut seamline_problem::Problem) {
///     problem.training.tolerance = Some(0.1);
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Problem {
    /// In file order, as the geometry's regions. A lone domain is named `domain`, and the cells of a `split` are named
    /// like `x0-y1`. The [`module`](crate::SubdomainNet::module) of each is the one thing that is meant to be set.
    pub subdomains: Box<[Subdomain]>,
    pub(crate) parts: ProblemParts,
}

/// What can be read of a [`Problem`], besides its subdomains.
#[derive(Clone, Debug)]
pub struct ProblemParts {
    /// The file's `name`, or else the file's stem.
    pub name: String,
    /// The names of the coordinates of space, at most sixteen.
    pub coordinates: Vec<String>,
    /// `None` for a steady problem.
    pub time: Option<Time>,
    /// The axes along which the solution repeats, among [`Problem::variables`].
    pub periodic: Vec<usize>,
    /// In a body of revolution, the coordinate that is the distance from the axis.
    pub axisymmetric: Option<usize>,
    /// The names of the real unknown functions that solvers see, such as `T`, `u.x` and `imag(psi)`.
    pub fields: Vec<String>,
    /// The fields as the file declares them. Each has its shape, and the range of `fields` that are its components.
    pub declared_fields: Vec<DeclaredField>,
    /// The functions from tables.
    pub functions: Vec<Arc<Tabulated>>,
    /// The parameters for all of whose values it is solved. The other parts are then those at the ranges' middles, and
    /// [`Problem::at`] gives them at any values.
    pub ranges: Vec<Range>,
    /// The constants to infer. In an eigenvalue problem, the eigenvalue is the only one.
    pub unknowns: Vec<Unknown>,
    /// The modes to find, in an eigenvalue problem.
    pub eigenvalue: Option<Eigenvalue>,
    /// The integrals that formulas read.
    pub integrals: Vec<Integral>,
    /// Equations between integrals, which hold at all times.
    pub constraints: Vec<Equation>,
    /// The regions, their boundaries and their interfaces. With a [`convex`](Self::convex) it is one point.
    pub geometry: Decomposition,
    /// The domain of a problem with more than three coordinates, in place of the geometry.
    pub convex: Option<Convex>,
    /// Where the subdomains come from.
    pub partition: Partition,
    /// What to score a solution against.
    pub reference: Option<Reference>,
    /// The numbers to report of the solution, in file order.
    pub outputs: Vec<Output>,
    /// What ties the subdomains together.
    pub interfaces: InterfaceSettings,
    /// The loss and the optimizers.
    pub training: Training,
    /// What the problem was compiled from, with `extends` and `--set` applied, and with its files in memory.
    pub specification: Specification,
    /// The specification as one YAML file. It loads anywhere that has `files` beside it.
    pub text: String,
    /// The tables and meshes that the text names.
    pub files: Vec<Attachment>,
    /// The problem file and those that it extends, which a run must not overwrite.
    pub read_from: Vec<PathBuf>,
    /// The functions that the text names and Rust code gives.
    pub closures: Vec<(String, Closure)>,
    /// Sentences that each say why the problem, though valid, may not be the one that was meant.
    pub warnings: Vec<String>,
}

/// How a problem's domain is divided in space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Partition {
    /// Not at all: the one subdomain is the domain.
    Whole,
    /// Into the equal cells of `split`.
    Split,
    /// Into the named `subdomains`.
    Named,
}

/// The interval in which a problem evolves.
#[derive(Clone, Debug)]
pub struct Time {
    /// The variable.
    pub name: String,
    /// The first and the last time.
    pub span: [f64; 2],
    /// The equal slabs that `split` asks for. Without any, the solver chooses.
    pub slabs: Option<usize>,
}

/// A constant to infer.
#[derive(Clone, Debug, PartialEq)]
pub struct Unknown {
    /// Its key in the file.
    pub name: String,
    /// The first guess, strictly between the bounds.
    pub start: f64,
    /// A lower bound.
    pub min: Option<f64>,
    /// An upper bound.
    pub max: Option<f64>,
}

/// A file that a problem was read from, other than its YAML.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Attachment {
    /// Its path in [`ProblemParts::text`], such as `files/0-part.stl`: unique, and safe on any file system.
    pub name: String,
    /// Its contents.
    pub bytes: Arc<[u8]>,
}

impl fmt::Debug for Attachment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({} bytes)", self.name, self.bytes.len())
    }
}

/// A known solution, for scoring only.
#[derive(Clone, Debug)]
pub enum Reference {
    /// Formulas, which are in [`SubdomainParts::exact`](crate::SubdomainParts::exact).
    Exact,
    /// A finite-element solution, which `seamline-fem` computes.
    Fem,
    /// Values at points.
    Table {
        /// Where the solution is known, with a column for each of the problem's [inputs](Problem::inputs).
        points: Cloud,
        /// By field, a value for each point; `None` for a field that the table lacks.
        values: Vec<Option<Vec<f64>>>,
    },
}

impl Deref for Problem {
    type Target = ProblemParts;

    fn deref(&self) -> &ProblemParts {
        &self.parts
    }
}

impl Problem {
    /// The problem that results from a change to this one's specification. Modules stay with their subdomains, by name.
    ///
    /// # Errors
    ///
    /// As [`Specification::compile`], or if a subdomain that has a module is gone.
    pub fn edit(&self, change: impl FnOnce(&mut Specification)) -> Result<Self, Diagnostics> {
        let mut specification = self.specification.clone();
        change(&mut specification);
        let mut edited = specification.compile()?;
        edited.parts.read_from.clone_from(&self.read_from);
        for old in self.subdomains.iter().filter(|subdomain| subdomain.net.module.is_some()) {
            let Some(new) = edited.subdomains.iter_mut().find(|subdomain| subdomain.name == old.name) else {
                let error =
                    Diagnostic::new(format!("the edit removes the subdomain `{}`, which has a module", old.name));
                return Err(error.with_help("edit the problem first, and then give it its modules").into());
            };
            new.net.module.clone_from(&old.net.module);
        }
        Ok(edited)
    }

    /// The coordinates, and then any time. Points and derivatives have their axes in this order.
    pub fn variables(&self) -> Vec<String> {
        self.coordinates.iter().chain(self.time.as_ref().map(|time| &time.name)).cloned().collect()
    }

    /// Each real vector field, with the indices in [`fields`](ProblemParts::fields) of its components, by coordinate.
    pub fn vector_fields(&self) -> impl Iterator<Item = &DeclaredField> {
        self.declared_fields.iter().filter(|field| field.shape.rank == Rank::Vector && !field.shape.is_complex)
    }

    /// The first and the last time.
    pub fn span(&self) -> Option<[f64; 2]> {
        self.time.as_ref().map(|time| time.span)
    }

    /// The first subdomain that holds a point, given a value for each of the [variables](Self::variables).
    pub fn locate(&self, point: &[f64]) -> Option<usize> {
        locate(&self.geometry, self.convex.as_ref(), self.span(), point)
    }

    /// The least and the greatest value of each of the [variables](Self::variables).
    pub fn intervals(&self) -> Vec<[f64; 2]> {
        let bounds = self.geometry.bounds();
        let along =
            |axis| self.convex.as_ref().map_or_else(|| bounds.interval(axis), |convex| convex.intervals()[axis]);
        (0..self.coordinates.len()).map(along).chain(self.span()).collect()
    }

    /// Whether any subdomain's network is a module.
    pub fn has_modules(&self) -> bool {
        self.subdomains.iter().any(|subdomain| subdomain.net.module.is_some())
    }

    /// Whether it asks for trained networks, by giving a `net`, a module or `phases`. Any other is solved on cells.
    pub fn trains_networks(&self) -> bool {
        let gives_net = self.subdomains.iter().any(|subdomain| *subdomain.net != crate::NetSettings::default());
        gives_net || self.has_modules() || self.training.phases.is_some()
    }

    /// Whether there are observations.
    pub fn has_data(&self) -> bool {
        self.subdomains.iter().any(|subdomain| !subdomain.data.is_empty())
    }

    /// Whether any table `observes` a formula of the fields.
    pub fn observes_formulas(&self) -> bool {
        self.subdomains.iter().flat_map(|subdomain| &subdomain.data).any(|table| !table.derived.is_empty())
    }

    /// Whether it has anything that trained networks cannot take: an eigenvalue, an integral, an observed formula or a
    /// load on a plane.
    pub fn needs_cells(&self) -> bool {
        let has_loads = self.subdomains.iter().any(|subdomain| !subdomain.loads.is_empty());
        has_loads || self.eigenvalue.is_some() || !self.integrals.is_empty() || self.observes_formulas()
    }

    /// Whether each time follows from those before it, so that the problem can be solved slab after slab.
    pub fn is_causal(&self) -> bool {
        let has_instant = self.subdomains.iter().flat_map(|q| &q.points).any(|point| point.instant.is_some());
        let repeats = self.periodic.contains(&self.coordinates.len());
        self.time.is_some() && self.unknowns.is_empty() && !(self.has_data() || has_instant || repeats)
    }

    /// Whether some field has a first guess.
    pub fn has_guess(&self) -> bool {
        self.subdomains.iter().flat_map(|subdomain| &subdomain.guess).any(Option::is_some)
    }
}

/// The first region that holds a point of space and time. Rounding may take the time slightly out of its span.
pub(crate) fn locate(
    geometry: &Decomposition,
    convex: Option<&Convex>,
    span: Option<[f64; 2]>,
    point: &[f64],
) -> Option<usize> {
    let (position, time) = point.split_at(convex.map_or(geometry.dimension(), Convex::dimension));
    let is_during = |[first, last]: [f64; 2]| {
        let slack = 1e-9 * (last - first) + f64::EPSILON * first.abs().max(last.abs());
        (first - slack..=last + slack).contains(&time[0])
    };
    let region = match convex {
        Some(convex) => convex.contains(position).then_some(0),
        None => geometry.locate(&to_point(position)),
    };
    region.filter(|_| span.is_none_or(is_during))
}

/// A position as a point in 3D, with 0 for the coordinates that it lacks.
pub fn to_point(position: &[f64]) -> Point {
    Point::from_fn(|axis, _| position.get(axis).copied().unwrap_or(0.0))
}

/// A point as `x = 0.25, y = 1.0`, to six significant digits.
pub fn describe<'a>(coordinates: &[String], point: impl IntoIterator<Item = &'a f64>) -> String {
    // Adding 0 turns -0 into 0.
    let rounded = |value: f64| format!("{value:.5e}").parse().unwrap_or(value) + 0.0;
    let parts = coordinates.iter().zip(point);
    parts.map(|(axis, &value)| format!("{axis} = {:?}", rounded(value))).collect::<Vec<_>>().join(", ")
}
