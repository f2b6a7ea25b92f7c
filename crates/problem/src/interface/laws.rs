//! Equations as conservation laws, whose integrals give global balances.

use seamline_expr::{Derivative, Equation, Expr, Var};

use crate::problem::Problem;

/// An equation whose residual is a multiple of `div(flux) + rest`. The multiplier has no fields.
#[derive(Clone, Debug)]
pub struct ConservationLaw {
    /// One component for each coordinate of space.
    pub flux: Vec<Expr>,
    /// Storage, sources, and lower derivatives that are not those of a flux, such as `u*u_x`.
    pub rest: Expr,
}

impl Problem {
    /// Each equation of a subdomain as a conservation law, if its highest derivatives in space form a divergence and
    /// it has no integral.
    pub fn conservation_laws(&self, subdomain: usize) -> Vec<Option<ConservationLaw>> {
        let own = &self.subdomains[subdomain];
        let law = |(index, equation)| {
            // No formula holds a load on a plane.
            let is_loaded = own.loads.iter().any(|load| load.equation == index);
            ConservationLaw::new(equation, self.coordinates.len(), self.axisymmetric).filter(|_| !is_loaded)
        };
        own.equations.iter().enumerate().map(law).collect()
    }
}

impl ConservationLaw {
    fn new(equation: &Equation, dimension: usize, radial: Option<usize>) -> Option<Self> {
        if equation.residual().has_integrals() {
            return None;
        }
        let mut terms = Vec::from_iter(equation.derivatives.iter().filter(|term| term.axes.len() == 1));
        let highest = terms.iter().map(|term| term.order).max()?;
        let leading = Vec::from_iter(terms.iter().filter(|term| term.order == highest));
        let fits = |factor: &&Expr| !factor.has_fields() && leading.iter().all(|term| moves_inside(term, factor));
        // Where nothing has to be divided out, the flux keeps the equation's units: `k*lap(T)` has `k*grad(T)`.
        let one = Expr::constant(1.0);
        let factor = std::iter::once(&one).chain(leading.iter().map(|term| &term.coefficient)).find(fits)?.clone();
        terms.retain(|term| moves_inside(term, &factor));

        let component = |axis: usize| -> Expr {
            terms.iter().filter(|term| term.axes[0] == axis).map(|term| &term.operand * term.weight(&factor)).sum()
        };
        let flux = Vec::from_iter((0..dimension).map(component));
        let hoop_term = radial.map(|radial| &flux[radial] / Expr::var(Var::Coordinate(radial)));
        let divergence: Expr = flux.iter().enumerate().map(|(axis, own)| own.diff(axis)).chain(hoop_term).sum();
        // The highest derivatives cancel by construction.
        let is_highest = |var| matches!(var, Var::Field(field) if field.partial.order_in(dimension) > highest);
        let rest = (equation.residual() / &factor - divergence).substitute(|var| is_highest(var).then(|| 0.0.into()));
        Some(Self { flux, rest: rest.addends().into_iter().sum() })
    }
}

/// Whether a term's coefficient, divided by `factor`, is constant along the derivative's axis.
fn moves_inside(term: &Derivative, factor: &Expr) -> bool {
    let weight = term.weight(factor);
    let has_closure = weight.vars().iter().any(|var| matches!(var, Var::Closure(_)));
    weight.diff(term.axes[0]).is_zero() && !weight.may_jump() && !has_closure
}
