//! A validated problem: what the solver is given.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use seamline_expr::{Closure, Equation, Expr, Scope, Var};
use seamline_geometry::{Decomposition, Point, Surface};
use seamline_sampling::Cloud;

use crate::output::Output;
use crate::selector::Selector;
use crate::settings::{InterfaceSettings, NetSettings, SamplingSettings, Training};

/// Equations with their conditions, cut into subdomains.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The file's `name`, or else the file's stem.
    pub name: String,
    /// The names of the coordinates of space, at most three.
    pub coordinates: Vec<String>,
    /// `None` for a steady problem.
    pub time: Option<Time>,
    /// The axes along which the solution repeats, among [`Problem::variables`].
    pub periodic: Vec<usize>,
    /// The names of the unknown functions.
    pub fields: Vec<String>,
    /// The constants to infer.
    pub unknowns: Vec<Unknown>,
    /// The regions, their boundaries and their interfaces.
    pub geometry: Decomposition,
    /// In file order, as the geometry's regions. A lone domain is named `domain`, and the cells of
    /// a `split` are named like `x0-y1`.
    pub subdomains: Vec<Subdomain>,
    /// What to score a solution against.
    pub reference: Option<Reference>,
    /// The numbers to report of the solution, in file order.
    pub outputs: Vec<Output>,
    /// What ties the subdomains together.
    pub interfaces: InterfaceSettings,
    /// The loss and the optimizers.
    pub training: Training,
    /// The problem as one YAML file, with `extends` and `--set` applied. It loads anywhere that has `files` beside it.
    pub text: String,
    /// The tables and meshes that the text names.
    pub files: Vec<Attachment>,
    /// The functions that the text names and Rust code gives.
    pub closures: Vec<(String, Closure)>,
    /// Sentences that each say why the problem, though valid, may not be the one that was meant.
    pub warnings: Vec<String>,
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
    /// Its path in [`Problem::text`], such as `files/0-part.stl`: unique, and safe on any file system.
    pub name: String,
    /// Its contents.
    pub bytes: Arc<[u8]>,
}

impl fmt::Debug for Attachment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({} bytes)", self.name, self.bytes.len())
    }
}

/// The equations, conditions and settings of one region, with its own parameters substituted.
#[derive(Clone, Debug)]
pub struct Subdomain {
    /// Its key in the file.
    pub name: String,
    /// The names that a formula may use here.
    pub scope: Scope,
    /// As many as there are fields, or fewer if data are to determine the rest.
    pub equations: Vec<Equation>,
    /// All the file's rules, in order; some may select nothing in this subdomain.
    pub boundary: Vec<BoundaryRule>,
    /// Where those rules apply: its share of the boundary, less the faces across which the solution repeats.
    pub walls: Vec<Surface>,
    /// For each wall, the indices of the rules that apply there, each with its share of the wall as probing finds it.
    pub shares: Vec<BTreeMap<usize, f64>>,
    /// What holds at the first time.
    pub initial: Vec<Equation>,
    /// The observations that lie in this subdomain, by table. Rows with gaps come apart, in a set for each field.
    pub data: Vec<Observations>,
    /// The point conditions that the geometry locates in this subdomain.
    pub points: Vec<PointCondition>,
    /// The top-level `net`, with the subdomain's keys laid over it.
    pub net: NetSettings,
    /// The top-level `sampling`, with the subdomain's keys laid over it.
    pub sampling: SamplingSettings,
    /// The exact solution, by field.
    pub exact: Vec<Option<Expr>>,
}

/// Conditions on a part of the boundary.
#[derive(Clone, Debug)]
pub struct BoundaryRule {
    /// The part, less whatever an earlier rule takes.
    pub selector: Selector,
    /// What holds there; empty where the file leaves the boundary free.
    pub conditions: Vec<Equation>,
    /// Those conditions as the file writes them.
    pub written: Vec<String>,
}

/// Conditions at one point.
#[derive(Clone, Debug)]
pub struct PointCondition {
    /// The point.
    pub at: Point,
    /// The one time at which they hold, if they do not at all times.
    pub instant: Option<f64>,
    /// What holds there.
    pub conditions: Vec<Equation>,
}

/// Measured values of some fields.
#[derive(Clone, Debug)]
pub struct Observations {
    /// Where and when.
    pub points: Cloud,
    /// By field, a value for each point; `None` for a field that was not measured.
    pub values: Vec<Option<Vec<f64>>>,
    /// By field, the standard deviation of each value's noise, which is above 0; `None` where the file gives none.
    pub noise: Vec<Option<Vec<f64>>>,
}

/// A known solution, for scoring only.
#[derive(Clone, Debug)]
pub enum Reference {
    /// Formulas, which are in [`Subdomain::exact`].
    Exact,
    /// A finite-element solution, which `seamline-fem` computes.
    Fem,
    /// Values at points.
    Table {
        /// Where the solution is known.
        points: Cloud,
        /// By field, a value for each point; `None` for a field that the table lacks.
        values: Vec<Option<Vec<f64>>>,
    },
}

impl Observations {
    /// Those at some of the points.
    pub fn select(&self, indices: &[usize]) -> Self {
        let pick = |column: &Vec<f64>| indices.iter().map(|&index| column[index]).collect();
        let pick_each = |columns: &[Option<Vec<f64>>]| columns.iter().map(|column| column.as_ref().map(pick)).collect();
        Self { points: self.points.select(indices), values: pick_each(&self.values), noise: pick_each(&self.noise) }
    }
}

impl Problem {
    /// The coordinates, and then any time. Points and derivatives have their axes in this order.
    pub fn variables(&self) -> Vec<String> {
        self.coordinates.iter().chain(self.time.as_ref().map(|time| &time.name)).cloned().collect()
    }

    /// The first and the last time.
    pub fn span(&self) -> Option<[f64; 2]> {
        self.time.as_ref().map(|time| time.span)
    }

    /// The first subdomain that holds a point, given a value for each of the [variables](Self::variables).
    pub fn locate(&self, point: &[f64]) -> Option<usize> {
        locate(&self.geometry, self.span(), point)
    }

    /// Whether any subdomain's network is a module.
    pub fn has_modules(&self) -> bool {
        self.subdomains.iter().any(|subdomain| subdomain.net.module.is_some())
    }

    /// Whether there are observations.
    pub fn has_data(&self) -> bool {
        self.subdomains.iter().any(|subdomain| !subdomain.data.is_empty())
    }

    /// Whether each time follows from those before it, so that the problem can be solved slab after slab.
    pub fn is_causal(&self) -> bool {
        let has_instant = self.subdomains.iter().flat_map(|q| &q.points).any(|point| point.instant.is_some());
        let repeats = self.periodic.contains(&self.coordinates.len());
        self.time.is_some() && self.unknowns.is_empty() && !(self.has_data() || has_instant || repeats)
    }
}

pub(crate) fn locate(geometry: &Decomposition, span: Option<[f64; 2]>, point: &[f64]) -> Option<usize> {
    let (position, time) = point.split_at(geometry.dimension());
    let is_during = |[first, last]: [f64; 2]| {
        let slack = 1e-9 * (last - first) + f64::EPSILON * first.abs().max(last.abs());
        (first - slack..=last + slack).contains(&time[0])
    };
    geometry.locate(&to_point(position)).filter(|_| span.is_none_or(is_during))
}

pub(crate) fn to_point(position: &[f64]) -> Point {
    Point::from_fn(|axis, _| position.get(axis).copied().unwrap_or(0.0))
}

impl Subdomain {
    /// The highest derivative of a field along an axis in the equations.
    pub fn order(&self, field: usize, axis: usize) -> usize {
        let vars = self.equations.iter().flat_map(|equation| equation.residual().vars());
        let order = |var| match var {
            Var::Field(found) if found.index == field => found.partial.0[axis].into(),
            _ => 0,
        };
        vars.map(order).max().unwrap_or(0)
    }

    /// For each point of a cloud on that surface, the index of the first rule that matches.
    pub fn rules_at(&self, surface: &Surface, points: &Cloud) -> Vec<Option<usize>> {
        let mut rules = vec![None; points.len()];
        for (index, rule) in self.boundary.iter().enumerate() {
            for (slot, selected) in rules.iter_mut().zip(rule.selector.select(surface, points)) {
                if selected {
                    slot.get_or_insert(index);
                }
            }
        }
        rules
    }
}

/// A point as `x = 0.25, y = 1.0`, to six significant digits.
pub fn describe<'a>(coordinates: &[String], point: impl IntoIterator<Item = &'a f64>) -> String {
    let rounded = |value: f64| format!("{value:.5e}").parse().unwrap_or(value) + 0.0;
    let parts = coordinates.iter().zip(point);
    parts.map(|(axis, &value)| format!("{axis} = {:?}", rounded(value))).collect::<Vec<_>>().join(", ")
}
