//! What must be continuous where two subdomains meet, derived from how the equations are written.
//!
//! # The rule
//!
//! If `g` jumps by `[g]` across a surface with the normal `n`, its derivative along axis `i` has the delta function
//! `n_i*[g]` on the surface. An equation holds across the surface only if the delta functions cancel. So an equation
//! whose outermost derivatives are `sum_k c_k*d_i(g_k)` requires
//!
//! ```text
//! sum_k c_k*n_i*[g_k] = 0,
//! ```
//!
//! which says that its normal flux is continuous. The operands `g_k` may hold derivatives themselves. Their delta
//! functions would be differentiated, so they have to cancel too, and so on inwards. Each depth of derivatives thus
//! gives each equation one sum, with one component of the normal for each derivative that a term stands under. For
//! `lap(EI*lap(w))` these are the shear `dn(EI*lap(w))`, the moment `EI*lap(w)`, the slope and the value. Derivatives
//! in time do not cross a surface that stands still, so they are moved inwards and add no depth.
//!
//! # Solving the sums
//!
//! The sums are solved from the deepest to the outermost (`side`). Those of one depth are linear equations for the
//! jumps of their operands:
//!
//! - An operand whose jump they force to zero is continuous. Its coefficients then no longer matter: the two sums of
//!   elasticity force both displacements, whatever the stiffness is on either side.
//! - A bare operand, which is a field or its derivative, drops out of all sums above once it is continuous. So
//!   `rho*c*b*u_x` adds nothing to the flux of a diffusing `u`, whereas `diff(b*u, x)` does.
//! - What remains of a sum is one condition, after dividing by its common factor. For Stokes flow that is the traction
//!   `nu*dn(u) - p*nx`. Nothing forces the pressure itself, and a field that is never differentiated is in no sum.
//! - If a second depth `d_i d_j M_ij` leaves `M` free to jump, but for `M_nn`, then the derivative of its delta
//!   function along the surface joins the flux. That is the twisting moment's part in Kirchhoff's shear of a plate.
//!
//! The quantities of the two sides are then paired (`pairs`), and each that follows from others is dropped (`rank`),
//! as the flux of `div([u, v]) = 0` does from the velocity.
//!
//! # What is ambiguous
//!
//! A delta function has no product with a coefficient that jumps at the same place. `k*lap(u) = 0` may be short for
//! `div(k*grad(u)) = 0` or for `lap(u) = 0`, which differ where `k` does. Such files are refused (`faults`), unless
//! they list the conditions themselves (`listed`).

mod faults;
mod laws;
mod listed;
mod loads;
mod overlap;
mod pairs;
mod rank;
mod side;

use seamline_expr::{Expr, Field, Partial, Unary, Var, along_normal};

pub(crate) use self::faults::Fault;
pub use self::laws::ConservationLaw;
pub use self::pairs::DerivedConditions;
use self::pairs::{Pair, Values};
use crate::load::distance_from;
use crate::problem::Problem;
use crate::settings::{Coupling, Jump};

/// How two subdomains meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contact {
    /// On a surface, with normals from the first into the second.
    Surface,
    /// In a volume that they share.
    Overlap,
    /// At the upper end of a periodic axis.
    Period {
        /// The periodic axis.
        axis: usize,
        /// Its length.
        period: f64,
        /// The side whose subdomain lies one period below the point.
        side: usize,
    },
}

/// Something that the solution satisfies where two subdomains meet.
#[derive(Clone, Debug)]
pub struct InterfaceCondition {
    /// Vanishes on the interface. The first subdomain's fields have side 0 and the second one's side 1, and the normal
    /// points from the first into the second. Prescribed jumps are included.
    pub formula: Expr,
    /// Plain words for messages, such as "the value of T" or "the flux of equation 2".
    pub name: String,
    /// What it compares.
    pub kind: ConditionKind,
}

/// What an [`InterfaceCondition`] compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionKind {
    /// The values of fields.
    Value,
    /// Fluxes, slopes or moments.
    Derivative,
}

impl Problem {
    /// The conditions that define the solution where two subdomains meet. None follows from the others.
    ///
    /// They are those of `interfaces.match` if that list is complete, and are derived from the equations otherwise.
    /// `between` may name one subdomain twice, for a cut inside it, where `match` and `jumps` do not apply.
    ///
    /// The list serves every normal. On a surface along which an equation only transports, as `u_t + u_x = 0` does on
    /// `y = 0`, a condition may be zero whatever the fields are, or follow from another.
    pub fn interface_conditions(&self, between: [usize; 2], contact: Contact) -> Vec<InterfaceCondition> {
        if contact == Contact::Overlap {
            return self.coupling_conditions(between, contact, &Coupling::Value);
        }
        let derived = self.derived_conditions(between, contact, Values::Required);
        let mut conditions = self.complete_list(between, contact, &derived).unwrap_or(derived);
        conditions.extend(self.end_conditions(between, contact));
        conditions
    }

    /// The [same conditions](Self::interface_conditions), in the form for a solver that meets them only in the mean.
    ///
    /// In one material, `u_nnn` is continuous exactly when the shear `dn(lap(u))` is. But only the mean of the shear
    /// passes on a force. So here fluxes and moments stay as the equations write them.
    pub fn conserving_conditions(&self, between: [usize; 2], contact: Contact) -> Vec<InterfaceCondition> {
        let [near, far] = between.map(|q| &self.subdomains[q]);
        let is_listed = between[0] != between[1] && self.interfaces.couplings.is_some();
        let is_smooth = near.equations == far.equations && self.jump(between, contact).is_none();
        match is_smooth && !is_listed && contact != Contact::Overlap {
            true => self.derived_conditions(between, contact, Values::Conserved),
            false => self.interface_conditions(between, contact),
        }
    }

    /// The formulas that enter the conditions on a subdomain's interfaces and cuts, besides its equations' own terms:
    /// prescribed jumps, conditions where fields end, and loads. A solver's cells should end wherever these formulas
    /// jump or kink. Each plane of a load is given as a formula with a kink there.
    pub fn interface_data(&self, subdomain: usize) -> Vec<Expr> {
        let jumps = self.interfaces.jumps.iter().filter(|jump| jump.between.contains(&subdomain));
        let steps = jumps.flat_map(|jump| jump.values.iter().chain(&jump.fluxes)).flatten();
        let own = &self.subdomains[subdomain];
        let kinks = own.loads.iter().map(|load| distance_from(load.plane).apply(Unary::Abs));
        let given =
            steps.chain(own.ends.iter().map(|end| &end.formula)).chain(own.loads.iter().map(|load| &load.strength));
        given.cloned().chain(kinks).collect()
    }

    /// The conditions on the fields of either side that end on the interface.
    fn end_conditions(&self, between: [usize; 2], contact: Contact) -> impl Iterator<Item = InterfaceCondition> {
        [0, 1].into_iter().filter(move |_| contact == Contact::Surface).flat_map(move |side| {
            let ends = self.subdomains[between[side]].ends.iter().filter(move |end| end.neighbour == between[1 - side]);
            ends.map(move |end| {
                let is_value = end.formula.order_in_space(self.coordinates.len()) == 0;
                InterfaceCondition {
                    formula: if side == 0 { end.formula.clone() } else { across(&end.formula.with_reversed_normal()) },
                    name: format!("the condition `{}`", end.written),
                    kind: if is_value { ConditionKind::Value } else { ConditionKind::Derivative },
                }
            })
        })
    }

    /// The conditions that a network's loss holds where the file has no `interfaces.match`. Beyond the defining ones
    /// they have some that those imply: the values of fields such as a pressure in one material, and gradients in an overlap.
    pub fn training_conditions(&self, between: [usize; 2], contact: Contact) -> Vec<InterfaceCondition> {
        if contact == Contact::Overlap {
            let couplings = [Coupling::Value, Coupling::Gradient];
            return couplings
                .iter()
                .flat_map(|coupling| self.coupling_conditions(between, contact, coupling))
                .collect();
        }
        let is_smooth = self.jump(between, contact).is_none();
        let values = if is_smooth { Values::Implied } else { Values::Required };
        self.derived_conditions(between, contact, values)
            .into_iter()
            .chain(self.end_conditions(between, contact))
            .collect()
    }

    fn jump(&self, between: [usize; 2], contact: Contact) -> Option<&Jump> {
        let is_here = |jump: &&Jump| jump.between == between || jump.between == [between[1], between[0]];
        self.interfaces.jumps.iter().find(is_here).filter(|_| contact == Contact::Surface)
    }

    /// Which values to match across a jump. In one material, a field such as a pressure may be given a jump of its own.
    fn values_across(&self, jump: &Jump) -> Values {
        let required = self.requirements(jump.between, Values::Required);
        let lacks_place =
            |field: usize| jump.values[field].is_some() && value_position(&required.pairs, field).is_none();
        if (0..self.fields.len()).any(lacks_place) { Values::Implied } else { Values::Required }
    }

    /// The conditions that follow from the two sides' equations, with any loads and prescribed jumps added.
    fn derived_conditions(&self, between: [usize; 2], contact: Contact, values: Values) -> Vec<InterfaceCondition> {
        let jump = self.jump(between, contact);
        let loads = self.loads_between(between, contact);
        let values = if loads.is_empty() { values } else { Values::UnderLoad };
        let pairs = &self.requirements(between, jump.map_or(values, |jump| self.values_across(jump))).pairs;
        let condition = |pair: &Pair| {
            let is_value = pair[0].order == 0 && !pair[0].is_flux;
            let kind = if is_value { ConditionKind::Value } else { ConditionKind::Derivative };
            InterfaceCondition::new([&pair[0].formula, &pair[1].formula], contact, self.name_of(pair), kind)
        };
        let mut conditions = Vec::from_iter(pairs.iter().map(condition));
        self.add_loads(loads, pairs, &mut conditions);
        let Some(jump) = jump else { return conditions };
        // Seen from the other side, a jump in value changes its sign, and one in the normal flux keeps it.
        let seen = |step: &Expr, sign: f64| {
            if jump.between == between { step.clone() } else { across(&step.with_reversed_normal()) * sign }
        };
        for field in 0..self.fields.len() {
            if let Some((step, position)) = jump.values[field].as_ref().zip(value_position(pairs, field)) {
                conditions[position] = self.value_condition(field, contact);
                conditions[position].formula = &conditions[position].formula + seen(step, -1.0);
            }
            if let Some((step, position)) = jump.fluxes[field].as_ref().zip(flux_position(pairs, field)) {
                conditions[position].formula = &conditions[position].formula + seen(step, 1.0);
            }
        }
        conditions
    }

    fn value_condition(&self, field: usize, contact: Contact) -> InterfaceCondition {
        let value = normal_derivative(field, 0, 0);
        let name = format!("the value of {}", self.fields[field]);
        InterfaceCondition::new([&value, &value], contact, name, ConditionKind::Value)
    }

    fn name_of(&self, [near, far]: &Pair) -> String {
        let field = &self.fields[near.field];
        let equation = near.equation + 1;
        match near.order {
            _ if near.is_flux => format!("the flux of equation {equation}"),
            0 if near.is_plain && far.is_plain => format!("the value of {field}"),
            0 => format!("the multiple of {field} that equation {equation} differentiates"),
            1 => format!("the slope of {field}"),
            _ => format!("the moment of equation {equation}"),
        }
    }
}

impl InterfaceCondition {
    /// The condition that a quantity, as each side writes it, is the same on both.
    fn new(sides: [&Expr; 2], contact: Contact, name: String, kind: ConditionKind) -> Self {
        let mut sides = sides.map(Expr::clone);
        if let Contact::Period { axis, period, side } = contact {
            sides[side] = sides[side].substitute(|var| (var == Var::Coordinate(axis)).then(|| Expr::var(var) - period));
        }
        Self { formula: &sides[0] - across(&sides[1]), name, kind }
    }
}

/// The condition in whose place a jump in a field's value goes: one on that field alone, without derivatives.
fn value_position(pairs: &[Pair], field: usize) -> Option<usize> {
    let is_of_value = |pair: &Pair| {
        let mut fields = pair.iter().flat_map(|quantity| quantity.formula.fields());
        fields.all(|found| found.index == field && found.partial == Partial::VALUE)
    };
    pairs.iter().position(is_of_value)
}

/// The condition to which a jump in a field's flux is added.
fn flux_position(pairs: &[Pair], field: usize) -> Option<usize> {
    pairs.iter().position(|[near, _]| near.is_flux && near.field == field)
}

/// A field, differentiated `order` times along the normal.
fn normal_derivative(field: usize, order: usize, dimension: usize) -> Expr {
    let value = Expr::field(field);
    (0..order).fold(value, |lower, _| along_normal((0..dimension).map(|axis| lower.diff(axis))))
}

/// The same formula, with the fields of each side exchanged for those of the other.
fn across(formula: &Expr) -> Expr {
    formula.substitute(|var| match var {
        Var::Field(field) => Some(Var::Field(Field { side: 1 - field.side, ..field }).into()),
        _ => None,
    })
}
