//! The jumps across an interface that are to vanish.

use seamline_expr::{Equation, Expr, Field, Var};
use seamline_pde_zoo::{Coupling, Jump, Problem};

use super::{Misfit, Role, order};
use crate::model::field;

/// Values and normal fluxes. For a second-order equation nothing less fixes the solution, unless subdomains overlap.
pub(crate) fn default_couplings() -> &'static [Coupling] {
    &[Coupling::Value, Coupling::Flux]
}

/// Where two subdomains meet.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contact {
    Overlap,
    /// A surface, with normals from the first into the second.
    Surface,
    /// The upper end of a periodic axis. The subdomain on `side` lies one `period` below it.
    Period {
        axis: usize,
        period: f64,
        side: usize,
    },
}

/// The misfits between two subdomains.
pub(super) fn jumps(problem: &Problem, between: [usize; 2], couplings: &[Coupling], contact: Contact) -> Vec<Misfit> {
    let (fields, axes) = (0..problem.fields.len(), 0..problem.coordinates.len());
    let is_here = |jump: &&Jump| contact == Contact::Surface && jump.between.iter().all(|q| between.contains(q));
    let jump = problem.interfaces.jumps.iter().find(is_here);
    let same = |quantity: Expr| [quantity.clone(), quantity];
    let partials = |order: usize| {
        let along = |index, axis| same((0..order).fold(field(index), |u, _| u.diff(axis)));
        fields.clone().flat_map(|index| axes.clone().map(move |axis| along(index, axis))).collect()
    };
    let equations = between.map(|subdomain| problem.subdomains[subdomain].equations.as_slice());
    let mut misfits = Vec::new();
    for coupling in couplings {
        // What is prescribed for the first pairs, or for each.
        let mut prescribed: Vec<Option<&Expr>> = Vec::new();
        let (role, pairs): (_, Vec<[Expr; 2]>) = match coupling {
            Coupling::Value => {
                prescribed.extend(jump.iter().flat_map(|jump| &jump.values).map(Option::as_ref));
                (Role::ValueJump, fields.clone().map(field).map(same).collect())
            }
            Coupling::Flux if contact != Contact::Overlap => {
                let (owners, pairs): (Vec<_>, _) = fluxes(equations, fields.len(), axes.len()).into_iter().unzip();
                let is_first = |index: usize| !owners[..index].contains(&owners[index]);
                prescribed.extend((0..owners.len()).map(|i| jump?.fluxes[owners[i]].as_ref().filter(|_| is_first(i))));
                (Role::DerivativeJump, pairs)
            }
            Coupling::Flux | Coupling::Gradient => (Role::DerivativeJump, partials(1)),
            Coupling::Hessian => (Role::DerivativeJump, partials(2)),
            Coupling::Residual => {
                let pairs = equations[0].iter().zip(equations[1]).map(|(a, b)| [a.residual(), b.residual()]);
                (Role::ResidualJump, pairs.collect())
            }
            Coupling::Formula(formulas) => (Role::DerivativeJump, vec![between.map(|q| formulas[q].clone())]),
        };
        for (index, mut pair) in pairs.into_iter().enumerate() {
            if let Contact::Period { axis, period, side } = contact {
                pair[side] =
                    pair[side].substitute(|var| (var == Var::Coordinate(axis)).then(|| Expr::var(var) - period));
            }
            let step = match prescribed.get(index).copied().flatten() {
                None => Expr::constant(0.0),
                Some(step) if jump.is_some_and(|jump| jump.between == between) => step.clone(),
                // Seen from the other side, a jump in value changes its sign, and one in the normal flux keeps it.
                Some(step) => across(&reversed(step)) * if role == Role::ValueJump { -1.0 } else { 1.0 },
            };
            misfits.push(Misfit { role, formula: &pair[0] - across(&pair[1]) + step });
        }
    }
    misfits
}

/// The same formula with the opposite normal.
fn reversed(formula: &Expr) -> Expr {
    formula.substitute(|var| matches!(var, Var::Normal(_)).then(|| -Expr::var(var)))
}

/// The same formula of the network on the far side.
fn across(formula: &Expr) -> Expr {
    formula.substitute(|var| match var {
        Var::Field(field) => Some(Var::Field(Field { side: 1, ..field }).into()),
        _ => None,
    })
}

/// The normal flux of each equation that has one, and each field's normal derivatives up to one below its order,
/// less the highest where a flux stands in for it. Each comes with the field that it is about.
fn fluxes(equations: [&[Equation]; 2], fields: usize, dimension: usize) -> Vec<(usize, [Expr; 2])> {
    let along_normal = |vector: &[Expr]| vector.iter().zip(0..).map(|(f, axis)| f * Expr::var(Var::Normal(axis))).sum();
    let normal_derivative = |u: &Expr| along_normal(&Vec::from_iter((0..dimension).map(|axis| u.diff(axis))));
    let mut pairs: Vec<(usize, [Expr; 2])> = Vec::new();
    for (near, far) in equations[0].iter().zip(equations[1]) {
        let Some(written) = near.flux.as_ref().or(far.flux.as_ref()) else { continue };
        // Beside `div(k*grad(u))`, a side that is written with `lap(u)` has the flux `grad(u)`.
        let leader = (0..fields).rev().max_by_key(|&index| order(written, Some(index), dimension)).unwrap_or(0);
        let flux = |equation: &Equation| {
            equation.flux.as_deref().map_or_else(|| normal_derivative(&field(leader)), along_normal)
        };
        pairs.push((leader, [flux(near), flux(far)]));
    }
    let residuals = Vec::from_iter(equations.concat().iter().map(Equation::residual));
    let matched = Vec::from_iter(pairs.iter().flat_map(|(_, pair)| pair.clone()));
    for index in 0..fields {
        let highest = order(&residuals, Some(index), dimension).saturating_sub(1);
        let derivatives = std::iter::successors(Some(field(index)), |u| Some(normal_derivative(u))).skip(1);
        let count = highest.saturating_sub(usize::from(order(&matched, Some(index), dimension) == highest));
        pairs.extend(derivatives.take(count).map(|derivative| (index, [derivative.clone(), derivative])));
    }
    pairs
}
