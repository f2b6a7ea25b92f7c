//! One region of a compiled problem, with what holds in it.

use std::collections::BTreeMap;
use std::ops::Deref;

use seamline_expr::{Equation, Expr, Scope, Var};
use seamline_geometry::{Point, Surface};
use seamline_nets::Opaque;
use seamline_sampling::Cloud;

use crate::load::{PlaneLoad, PointSource};
use crate::selector::{Selector, first_matches};
use crate::settings::{NetSettings, SamplingSettings};

/// The equations, conditions and settings of one region, with its own parameters substituted.
///
/// It dereferences to its [parts](SubdomainParts), which can be read and not changed.
#[derive(Clone, Debug)]
pub struct Subdomain {
    /// Its network.
    pub net: SubdomainNet,
    pub(crate) parts: SubdomainParts,
}

/// The network of a subdomain. It dereferences to the top-level `net`, with the subdomain's keys laid over it.
#[derive(Clone, Debug, PartialEq)]
pub struct SubdomainNet {
    /// Code that takes the place of the network that the settings describe. A problem that has any cannot be saved.
    pub module: Option<Opaque>,
    pub(crate) settings: NetSettings,
}

/// What can be read of a [`Subdomain`].
#[derive(Clone, Debug)]
pub struct SubdomainParts {
    /// Its key in the file.
    pub name: String,
    /// The names that a formula may use here.
    pub scope: Scope,
    /// Whether each real field lives here. One that does not is zero in a model, and has no meaning.
    pub lives: Vec<bool>,
    /// The conditions on its fields where they end at a neighbour.
    pub ends: Vec<EndCondition>,
    /// As many as there are fields, or fewer if data are to determine the rest. After those of the file comes
    /// `field = 0` for each field that does not live here.
    pub equations: Vec<Equation>,
    /// The loads on planes that have been taken out of the equations. The conditions between cells hold them.
    pub loads: Vec<PlaneLoad>,
    /// The point sources, which the equations have as narrow peaks.
    pub point_sources: Vec<PointSource>,
    /// The rules, in the order in which they are tried; some may select nothing in this subdomain.
    pub boundary: Vec<BoundaryRule>,
    /// Where those rules apply: its share of the boundary, less the faces across which the solution repeats.
    pub walls: Vec<Surface>,
    /// For each wall, the indices of the rules that apply there, each with its share of the wall as probing finds it.
    /// On a [`Convex`](seamline_geometry::Convex) there are no walls, and this is by face.
    pub shares: Vec<BTreeMap<usize, f64>>,
    /// What holds at the first time.
    pub initial: Vec<Equation>,
    /// The observations that lie in this subdomain, by table. Rows with gaps come apart, in a set for each field.
    pub data: Vec<Observations>,
    /// The point conditions that the geometry locates in this subdomain.
    pub points: Vec<PointCondition>,
    /// The top-level `sampling`, with the subdomain's keys laid over it.
    pub sampling: SamplingSettings,
    /// The first guess for a nonlinear problem, by field.
    pub guess: Vec<Option<Expr>>,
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
    /// For each of the conditions, the text that it comes from. A vector's components share theirs.
    pub written: Vec<String>,
    /// Its position in the file's list. `None` for the rule that leaves the axis of a body of revolution free.
    pub item: Option<usize>,
}

/// A condition on a field where it ends at a neighbouring subdomain.
#[derive(Clone, Debug)]
pub struct EndCondition {
    /// That subdomain.
    pub neighbour: usize,
    /// Vanishes on the interface. The normal points into the neighbour, whose fields have side 1.
    pub formula: Expr,
    /// The condition as the file writes it.
    pub written: String,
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

/// Measured values of some quantities. The quantities are the fields in order, and then the [derived](Self::derived) ones.
#[derive(Clone, Debug)]
pub struct Observations {
    /// Where and when.
    pub points: Cloud,
    /// The columns of `observes`, each with its formula as the subdomain reads it.
    pub derived: Vec<(String, Expr)>,
    /// By quantity, a value for each point; `None` for one that was not measured.
    pub values: Vec<Option<Vec<f64>>>,
    /// By quantity, the standard deviation of each value's noise, which is above 0; `None` where the file gives none.
    pub noise: Vec<Option<Vec<f64>>>,
}

impl Deref for Subdomain {
    type Target = SubdomainParts;

    fn deref(&self) -> &SubdomainParts {
        &self.parts
    }
}

impl Deref for SubdomainNet {
    type Target = NetSettings;

    fn deref(&self) -> &NetSettings {
        &self.settings
    }
}

impl PartialEq<NetSettings> for SubdomainNet {
    fn eq(&self, settings: &NetSettings) -> bool {
        self.module.is_none() && self.settings == *settings
    }
}

impl Observations {
    /// The observations at some of the points.
    pub fn select(&self, indices: &[usize]) -> Self {
        let pick = |column: &Vec<f64>| indices.iter().map(|&index| column[index]).collect();
        let pick_each = |columns: &[Option<Vec<f64>>]| columns.iter().map(|column| column.as_ref().map(pick)).collect();
        Self {
            points: self.points.select(indices),
            derived: self.derived.clone(),
            values: pick_each(&self.values),
            noise: pick_each(&self.noise),
        }
    }

    /// The name and the formula of each quantity, given the names of the fields.
    pub fn quantities<'a>(&'a self, fields: &'a [String]) -> impl Iterator<Item = (&'a str, Expr)> {
        let fields = fields.iter().enumerate().map(|(index, name)| (name.as_str(), Expr::field(index)));
        fields.chain(self.derived.iter().map(|(name, formula)| (name.as_str(), formula.clone())))
    }
}

impl Subdomain {
    /// Its equations, and its initial, point and boundary conditions.
    pub fn stated_equations(&self) -> impl Iterator<Item = &Equation> {
        let at_points = self.points.iter().flat_map(|point| &point.conditions);
        let on_walls = self.boundary.iter().flat_map(|rule| &rule.conditions);
        self.equations.iter().chain(&self.initial).chain(at_points).chain(on_walls)
    }

    /// The equations that the file states, without those that stand in for fields that do not live here.
    pub fn own_equations(&self) -> &[Equation] {
        &self.equations[..self.equations.len() - self.lives.iter().filter(|lives| !**lives).count()]
    }

    /// The first field in a formula that does not live here.
    pub fn absent_field_in(&self, formula: &Expr) -> Option<usize> {
        formula.fields().map(|field| field.index).find(|&field| !self.lives[field])
    }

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
        first_matches(self.boundary.iter().map(|rule| &rule.selector), &[(surface, points)]).remove(0)
    }
}
