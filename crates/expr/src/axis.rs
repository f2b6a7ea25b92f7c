//! Formulas of a body of revolution, on its axis.
//!
//! The hoop strain `u.r/r` is `0/0` on the axis. A computed `u.r` is not quite zero there, so the plain quotient would
//! magnify its error without bound, and l'Hôpital's rule is the better way. But that rule is wrong for a numerator that
//! does not vanish. So it is used only at points where the two ways agree to within the error of the plain one.

use crate::graph::Node;
use crate::operator::small_integer;
use crate::{Binary, Expr, Field, MAX_ORDER, Unary, Var};

/// The highest power of the radius in a denominator that is given a limit.
const MAX_POLE: usize = 4;
/// The highest derivative of a field that a limit may take. Networks supply one more than a problem may have.
const MAX_LIMIT_ORDER: usize = MAX_ORDER + 1;
/// The error of evaluating a formula, relative to the size of its terms.
const ROUNDING: f64 = 100.0 * f64::EPSILON;

impl Expr {
    /// The formula with its quotients by powers of `r` replaced by their limits, wherever `r < near` and the numerator
    /// is zero on the axis to within its error. Anywhere else it has the value that it had.
    ///
    /// `r` is the coordinate along `radial`. `error` bounds the error of a field or of one of its derivatives.
    #[must_use]
    pub fn with_limits_on_axis(&self, radial: usize, near: f64, error: &dyn Fn(Field) -> f64) -> Self {
        let axis = Axis { radial, radius: Var::Coordinate(radial).into(), near, error };
        axis.value(&self.fold(|_, node| axis.term(node)))
    }
}

/// `2*pi*r`: the factor that turns an integral over a section into one over the body of revolution.
pub fn circumference(radial: usize) -> Expr {
    Expr::var(Var::Coordinate(radial)) * std::f64::consts::TAU
}

/// The arguments of [`Expr::with_limits_on_axis`].
struct Axis<'a> {
    radial: usize,
    radius: Expr,
    near: f64,
    error: &'a dyn Fn(Field) -> f64,
}

/// A subformula, with its powers of the radius brought out.
#[derive(Clone)]
struct Term {
    /// The subformula with its own quotients as they were written.
    plain: Expr,
    form: Form,
}

#[derive(Clone)]
enum Form {
    /// `cofactor * r^power`. The power may be 0.
    Multiple {
        cofactor: Expr,
        power: usize,
    },
    Pole(Pole),
}

/// `regular + numerator/r^order`. The quotients of a sum are collected, since `u_r/r - u/r^2` has a limit only as a whole.
#[derive(Clone)]
struct Pole {
    regular: Expr,
    numerator: Expr,
    order: usize,
}

impl Term {
    /// A subformula in which no power of the radius shows.
    fn opaque(plain: Expr) -> Self {
        Self { form: Form::Multiple { cofactor: plain.clone(), power: 0 }, plain }
    }

    /// The subformula as a pole, whose order may be 0.
    fn as_pole(&self) -> Pole {
        match &self.form {
            Form::Pole(pole) => pole.clone(),
            Form::Multiple { .. } => Pole { regular: self.plain.clone(), numerator: 0.0.into(), order: 0 },
        }
    }

    fn has_fields_over_radius(&self) -> bool {
        matches!(&self.form, Form::Pole(pole) if pole.numerator.has_fields())
    }
}

impl Axis<'_> {
    fn term(&self, node: Node<&Term>) -> Term {
        match node {
            Node::Var(Var::Coordinate(axis)) if axis == self.radial => {
                Term { plain: self.radius.clone(), form: Form::Multiple { cofactor: 1.0.into(), power: 1 } }
            }
            Node::Unary(Unary::Neg, a) => self.product(&Term::opaque((-1.0).into()), a),
            Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) => self.sum(op, a, b),
            Node::Binary(Binary::Mul, a, b) => self.product(a, b),
            Node::Binary(Binary::Div, a, b) => self.quotient(a, &self.without_pole(b)),
            Node::Binary(Binary::Pow, base, exponent) => self.power(&self.without_pole(base), &self.value(exponent)),
            _ => Term::opaque(Expr::build(node.map(|operand| self.value(operand)).map(|value| value))),
        }
    }

    fn sum(&self, op: Binary, a: &Term, b: &Term) -> Term {
        let form = match (&a.form, &b.form) {
            (Form::Multiple { cofactor: f, power: m }, Form::Multiple { cofactor: g, power: n }) => {
                let power = *m.min(n);
                let cofactor = self.raised(f, m - power).combine(op, &self.raised(g, n - power));
                Form::Multiple { cofactor, power }
            }
            _ => {
                let [a, b] = [a, b].map(Term::as_pole);
                let order = a.order.max(b.order);
                let [f, g] = [&a, &b].map(|pole| self.raised(&pole.numerator, order - pole.order));
                Form::Pole(Pole { regular: a.regular.combine(op, &b.regular), numerator: f.combine(op, &g), order })
            }
        };
        Term { plain: a.plain.combine(op, &b.plain), form }
    }

    fn product(&self, a: &Term, b: &Term) -> Term {
        // Two limits take lower derivatives than that of their product. A closure has none to take.
        let takes_own_limit = |own: &Term, other: &Term| {
            own.has_fields_over_radius() && (other.has_fields_over_radius() || other.plain.closures().is_some())
        };
        let [a, b] = [(a, b), (b, a)]
            .map(|(own, other)| if takes_own_limit(own, other) { self.without_pole(own) } else { own.clone() });
        let form = match (&a.form, &b.form) {
            (Form::Multiple { cofactor: f, power: m }, Form::Multiple { cofactor: g, power: n }) => {
                Form::Multiple { cofactor: f * g, power: m.saturating_add(*n) }
            }
            _ => {
                let [a, b] = [&a, &b].map(Term::as_pole);
                let mixed = |a: &Pole, b: &Pole| self.raised(&(&a.regular * &b.numerator), a.order);
                let numerator = mixed(&a, &b) + mixed(&b, &a) + &a.numerator * &b.numerator;
                Form::Pole(Pole { regular: a.regular * b.regular, numerator, order: a.order.saturating_add(b.order) })
            }
        };
        Term { plain: a.plain * b.plain, form }
    }

    /// `b` has no pole.
    fn quotient(&self, a: &Term, b: &Term) -> Term {
        let plain = &a.plain / &b.plain;
        let Form::Multiple { cofactor, power } = &b.form else { return Term::opaque(plain) };
        let form = match (&a.form, *power) {
            (Form::Multiple { cofactor: f, power }, 0) => Form::Multiple { cofactor: f / cofactor, power: *power },
            (Form::Pole(Pole { regular, numerator, order }), 0) => {
                Form::Pole(Pole { regular: regular / cofactor, numerator: numerator / cofactor, order: *order })
            }
            (_, power) => {
                let Pole { regular, numerator, order } = a.as_pole();
                let numerator = (self.raised(&regular, order) + numerator) / cofactor;
                Form::Pole(Pole { regular: 0.0.into(), numerator, order: order.saturating_add(power) })
            }
        };
        Term { plain, form }
    }

    /// `base` has no pole.
    fn power(&self, base: &Term, exponent: &Expr) -> Term {
        let plain = base.plain.combine(Binary::Pow, exponent);
        let (Form::Multiple { cofactor, power: power @ 1.. }, Some(count)) =
            (&base.form, exponent.as_constant().and_then(small_integer))
        else {
            return Term::opaque(plain);
        };
        let cofactor = cofactor.pow(count.into());
        let power = power.saturating_mul(count.unsigned_abs() as usize);
        let form = match count {
            0.. => Form::Multiple { cofactor, power },
            _ => Form::Pole(Pole { regular: 0.0.into(), numerator: cofactor, order: power }),
        };
        Term { plain, form }
    }

    /// `formula * r^power`.
    fn raised(&self, formula: &Expr, power: usize) -> Expr {
        formula * self.radius.pow(power as f64)
    }

    /// The subformula with any limit taken.
    fn without_pole(&self, term: &Term) -> Term {
        match term.form {
            Form::Multiple { .. } => term.clone(),
            Form::Pole(_) => Term::opaque(self.value(term)),
        }
    }

    /// The limit where that holds, and the plain subformula elsewhere.
    fn value(&self, term: &Term) -> Expr {
        let Form::Pole(pole) = &term.form else { return term.plain.clone() };
        let Some((limit, holds)) = self.limit(pole) else { return term.plain.clone() };
        (self.radius.combine(Binary::Less, &self.near.into()) * holds).select(&(&pole.regular + limit), &term.plain)
    }

    /// The limit `L` of `f/r^m`, and the test that it holds. `None` if the derivatives for it cannot be taken.
    ///
    /// If `f` has a zero of order `m` on the axis, Taylor's theorem gives, for `j` from 1 to `m`,
    /// `f^(m-j)/r^j = (f^(m) - r f^(m+1) j/(j+1))/j! + O(r^2)`. The last of these is `L`. The test is that all of them
    /// hold, to within the errors of their left sides.
    fn limit(&self, Pole { numerator, order, .. }: &Pole) -> Option<(Expr, Expr)> {
        let order = *order;
        let can_be_taken = |formula: &Expr| formula.fields().all(|field| field.partial.order() <= MAX_LIMIT_ORDER);
        if order > MAX_POLE || numerator.closures().is_some() {
            return None;
        }
        let successive = std::iter::successors(Some(numerator.clone()), |lower| Some(lower.diff(self.radial)));
        let derivatives = Vec::from_iter(successive.take(order + 2));
        let leading = Some(&derivatives[order]).filter(|leading| can_be_taken(leading))?;
        let next = Some(&derivatives[order + 1]).filter(|next| can_be_taken(next));
        let quotient = |j: usize| {
            let correction = next.map_or(0.0.into(), |next| next * &self.radius * (j as f64 / (j + 1) as f64));
            (leading - correction) / (1..=j).product::<usize>() as f64
        };
        let agrees = |j: usize| {
            let derivative = &derivatives[order - j];
            let misfit = derivative - self.raised(&quotient(j), j);
            misfit.apply(Unary::Abs).combine(Binary::LessEqual, &self.error_of(derivative))
        };
        let holds = (1..=order).map(agrees).reduce(|all, one| all * one)?;
        Some((quotient(order), holds))
    }

    /// The error that the fields' errors cause in a formula, to first order, with that of rounding.
    fn error_of(&self, formula: &Expr) -> Expr {
        let share = |field: Field| formula.derivative(Var::Field(field)).apply(Unary::Abs) * (self.error)(field);
        formula.fields().map(share).sum::<Expr>() + size_of_terms(formula) * ROUNDING
    }
}

/// The magnitude that a formula would have if none of its terms cancelled.
fn size_of_terms(formula: &Expr) -> Expr {
    formula.fold(|own, sizes: Node<&Expr>| match (own.node(), sizes) {
        (_, Node::Unary(Unary::Neg, a)) => a.clone(),
        (_, Node::Binary(Binary::Add | Binary::Sub, a, b)) => a + b,
        (_, Node::Binary(Binary::Mul, a, b)) => a * b,
        (Node::Binary(Binary::Div, _, divisor), Node::Binary(_, a, _)) => a / divisor.apply(Unary::Abs),
        _ => own.apply(Unary::Abs),
    })
}
