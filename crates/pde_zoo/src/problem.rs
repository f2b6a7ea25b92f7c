//! A validated problem: what the solver is given.

use std::fmt;
use std::sync::Arc;

use seamline_expr::{Equation, Expr, Scope};
use seamline_geometry::{Decomposition, Point, Surface};
use seamline_sampling::Cloud;

use crate::selector::Selector;
use crate::settings::{InterfaceSettings, NetSettings, SamplingSettings, Training};

/// A steady boundary-value problem, cut into subdomains.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The file's `name`, or else the file's stem.
    pub name: String,
    /// The names of the one to three coordinates.
    pub coordinates: Vec<String>,
    /// The names of the unknown functions.
    pub fields: Vec<String>,
    /// The regions, their boundaries and their interfaces.
    pub geometry: Decomposition,
    /// In file order, as the geometry's regions. A lone domain is named `domain`, and the cells of
    /// a `split` are named like `x0-y1`.
    pub subdomains: Vec<Subdomain>,
    /// What to score a solution against.
    pub reference: Option<Reference>,
    /// What ties the subdomains together.
    pub interfaces: InterfaceSettings,
    /// The loss and the optimizers.
    pub training: Training,
    /// The problem as one YAML file, with `extends` and `--set` applied. It loads anywhere that has `files` beside it.
    pub text: String,
    /// The tables and meshes that the text names.
    pub files: Vec<Attachment>,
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
    /// As many as there are fields.
    pub equations: Vec<Equation>,
    /// All the file's rules, in order; some may select nothing in this subdomain.
    pub boundary: Vec<BoundaryRule>,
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
}

/// Conditions at one point.
#[derive(Clone, Debug)]
pub struct PointCondition {
    /// The point.
    pub at: Point,
    /// What holds there.
    pub conditions: Vec<Equation>,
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

impl Subdomain {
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
pub fn describe(coordinates: &[String], point: &Point) -> String {
    let rounded = |value: f64| format!("{value:.5e}").parse().unwrap_or(value) + 0.0;
    let parts = coordinates.iter().zip(point.iter());
    parts.map(|(axis, &value)| format!("{axis} = {:?}", rounded(value))).collect::<Vec<_>>().join(", ")
}
