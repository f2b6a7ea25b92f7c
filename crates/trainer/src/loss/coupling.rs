//! The jumps across an interface that are to vanish.

use seamline_expr::{Equation, Expr, Field, Var};
use seamline_pde_zoo::{Coupling, Problem};

use super::{Misfit, Role, order};
use crate::model::field;

/// Values and normal fluxes. For a second-order equation nothing less fixes the solution, unless subdomains overlap.
pub(crate) fn default_couplings() -> &'static [Coupling] {
    &[Coupling::Value, Coupling::Flux]
}

/// The misfits between two subdomains: on a surface with normals, or else throughout an overlap.
pub(crate) fn jumps(problem: &Problem, between: [usize; 2], couplings: &[Coupling], on_surface: bool) -> Vec<Misfit> {
    let (fields, axes) = (0..problem.fields.len(), 0..problem.coordinates.len());
    let same = |quantity: Expr| [quantity.clone(), quantity];
    let partials = |order: usize| {
        let along = |index, axis| same((0..order).fold(field(index), |u, _| u.diff(axis)));
        fields.clone().flat_map(|index| axes.clone().map(move |axis| along(index, axis))).collect()
    };
    let equations = between.map(|subdomain| problem.subdomains[subdomain].equations.as_slice());
    let mut misfits = Vec::new();
    for coupling in couplings {
        let (role, pairs): (_, Vec<[Expr; 2]>) = match coupling {
            Coupling::Value => (Role::ValueJump, fields.clone().map(field).map(same).collect()),
            Coupling::Flux if on_surface => (Role::DerivativeJump, fluxes(equations, fields.len(), axes.len())),
            Coupling::Flux | Coupling::Gradient => (Role::DerivativeJump, partials(1)),
            Coupling::Hessian => (Role::DerivativeJump, partials(2)),
            Coupling::Residual => {
                let pairs = equations[0].iter().zip(equations[1]).map(|(a, b)| [a.residual(), b.residual()]);
                (Role::ResidualJump, pairs.collect())
            }
            Coupling::Formula(formulas) => (Role::DerivativeJump, vec![between.map(|q| formulas[q].clone())]),
        };
        misfits.extend(pairs.into_iter().map(|[near, far]| Misfit { role, formula: near - across(&far) }));
    }
    misfits
}

/// The same formula of the network on the far side.
fn across(formula: &Expr) -> Expr {
    formula.substitute(|var| match var {
        Var::Field(field) => Some(Var::Field(Field { side: 1, ..field }).into()),
        _ => None,
    })
}

/// The normal flux of each equation that has one, and each field's normal derivatives up to one below its order,
/// less the highest where a flux stands in for it.
fn fluxes(equations: [&[Equation]; 2], fields: usize, dimension: usize) -> Vec<[Expr; 2]> {
    let along_normal = |vector: &[Expr]| vector.iter().zip(0..).map(|(f, axis)| f * Expr::var(Var::Normal(axis))).sum();
    let normal_derivative = |u: &Expr| along_normal(&Vec::from_iter((0..dimension).map(|axis| u.diff(axis))));
    let mut pairs: Vec<[Expr; 2]> = Vec::new();
    for (near, far) in equations[0].iter().zip(equations[1]) {
        let Some(written) = near.flux.as_ref().or(far.flux.as_ref()) else { continue };
        // Beside `div(k*grad(u))`, a side that is written with `lap(u)` has the flux `grad(u)`.
        let leader = (0..fields).rev().max_by_key(|&index| order(written, Some(index))).unwrap_or(0);
        let flux = |equation: &Equation| {
            equation.flux.as_deref().map_or_else(|| normal_derivative(&field(leader)), along_normal)
        };
        pairs.push([flux(near), flux(far)]);
    }
    let (residuals, matched) = (Vec::from_iter(equations.concat().iter().map(Equation::residual)), pairs.concat());
    for index in 0..fields {
        let highest = order(&residuals, Some(index)).saturating_sub(1);
        let derivatives = std::iter::successors(Some(field(index)), |u| Some(normal_derivative(u))).skip(1);
        let count = highest.saturating_sub(usize::from(order(&matched, Some(index)) == highest));
        pairs.extend(derivatives.take(count).map(|derivative| [derivative.clone(), derivative]));
    }
    pairs
}
