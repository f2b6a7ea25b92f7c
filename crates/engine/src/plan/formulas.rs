//! Splits formulas into what the networks supply, what is known beforehand, and the pointwise rest.

use seamline_expr::{Expr, Field, Partial, Program, Var};
use seamline_nets::Operator;
use seamline_sampling::Cloud;

use super::intern;
use crate::Error;

/// A linear operator applied to one field of the network on one side.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Input {
    pub(crate) side: usize,
    pub(crate) field: usize,
    pub(crate) operator: Operator,
}

/// Formulas restated in terms of [inputs](Formulas::input) and data columns.
pub(crate) struct Formulas {
    pub(crate) inputs: Vec<Input>,
    /// What each `Var::Column` stands for: a formula of the point alone.
    pub(crate) data: Vec<Expr>,
    pub(crate) outputs: Vec<Expr>,
}

impl Formulas {
    pub(crate) fn new(formulas: &[Expr]) -> Self {
        let (mut inputs, mut data) = (Vec::new(), Vec::new());
        let outputs = formulas.iter().map(|formula| collapse(&formula.extract_data(&mut data), &mut inputs)).collect();
        Self { inputs, data, outputs }
    }

    /// The data columns at training points, where the outputs must be able to be finite.
    pub(crate) fn training_data(&self, cloud: &Cloud) -> Result<Vec<Vec<f64>>, Error> {
        let columns = evaluate_data(&Program::new(&self.data), cloud);
        let is_bad = |&point: &usize| {
            // A column may be undefined where an `if` does not use it, so the outputs decide.
            let value = |var| if let Var::Column(column) = var { columns[column][point] } else { 0.5 };
            columns.iter().any(|column| !column[point].is_finite())
                && self.outputs.iter().any(|output| !output.eval(value).is_finite())
        };
        if let Some(point) = (0..cloud.len()).find(is_bad) {
            return Err(Error::NotFinite { point: cloud.row(point) });
        }
        let or_zero = |column: Vec<f64>| column.into_iter().map(|x| if x.is_nan() { 0.0 } else { x }).collect();
        Ok(columns.into_iter().map(or_zero).collect())
    }

    /// The variable that stands for an input in the outputs.
    pub(crate) fn input(index: usize) -> Var {
        Var::Field(Field { side: 0, index, partial: Partial::VALUE })
    }

    /// The variable for one more column after the data, which holds each point's weight.
    pub(crate) fn weight(&self) -> Expr {
        Expr::var(Var::Column(self.data.len()))
    }

    /// Each output times the weight, then the derivatives of each of those by each input.
    pub(crate) fn residuals_and_slopes(&self) -> Program {
        let residuals: Vec<Expr> = self.outputs.iter().map(|output| output * self.weight()).collect();
        let slopes =
            residuals.iter().flat_map(|r| (0..self.inputs.len()).map(|input| r.derivative(Self::input(input))));
        Program::new(&residuals.iter().cloned().chain(slopes).collect::<Vec<_>>())
    }

    /// A point's weighted loss, then its derivative by each input.
    pub(crate) fn loss_and_slopes(&self) -> Program {
        let weighted: Vec<Expr> = self.outputs.iter().map(|output| output * self.weight()).collect();
        let pairs = || weighted.iter().zip(&self.outputs);
        let slope = |input| pairs().map(|(w, output)| w * (output.derivative(Self::input(input)) * 2.0)).sum();
        let loss = pairs().map(|(w, output)| w * output).sum();
        Program::new(&[loss].into_iter().chain((0..self.inputs.len()).map(slope)).collect::<Vec<Expr>>())
    }
}

/// Replaces partials that a formula uses only through one linear combination by a single input.
///
/// Two partials with equal slopes enter through their sum alone, and those with constant slopes through the
/// combination with those coefficients. Slopes do not see a jump, so a formula that has one is left as it is.
fn collapse(formula: &Expr, inputs: &mut Vec<Input>) -> Expr {
    let has_jump = formula.may_jump();
    let (mut keys, mut groups) = (Vec::new(), Vec::<Vec<(Field, f64)>>::new());
    for var in formula.vars() {
        let Var::Field(field) = var else { continue };
        let slope = formula.derivative(var);
        let (shape, coefficient) = match slope.as_constant() {
            _ if has_jump => (Expr::var(var), 1.0),
            Some(constant) if constant != 0.0 => (Expr::constant(1.0), constant),
            _ => (slope, 1.0),
        };
        let group = intern(&mut keys, (field.side, field.index, shape));
        groups.resize(keys.len(), Vec::new());
        groups[group].push((field, coefficient));
    }
    let mut leaders = Vec::new();
    for group in groups {
        let (leader, _) = group[0];
        let (operator, _) = Operator(group.iter().map(|&(field, c)| (field.partial, c)).collect()).normalised();
        leaders.push((leader, intern(inputs, Input { side: leader.side, field: leader.index, operator })));
    }
    formula.substitute(|var| {
        let Var::Field(field) = var else { return None };
        let input = leaders.iter().find(|(leader, _)| *leader == field);
        Some(input.map_or(Expr::constant(0.0), |&(_, input)| Expr::var(Formulas::input(input))))
    })
}

/// The outputs of a program of coordinates and normals, a column each.
pub fn evaluate_data(program: &Program, cloud: &Cloud) -> Vec<Vec<f64>> {
    program.evaluate(cloud.len(), |var| match var {
        Var::Coordinate(axis) => &cloud.coordinates[axis],
        Var::Normal(axis) => &cloud.normals[axis],
        _ => unreachable!("data depends on the point alone"),
    })
}

/// The values of formulas of one coordinate, a column each.
pub(crate) fn evaluate_along(formulas: &[Expr], points: &[f64]) -> Vec<Vec<f64>> {
    Program::new(formulas).evaluate(points.len(), |_| points)
}

#[cfg(test)]
mod tests {
    use seamline_expr::Scope;

    use super::*;

    fn operator_sizes(formula: &str) -> Vec<usize> {
        let scope = Scope::new(&["x".into(), "y".into()], &["u".into()]);
        let formulas = Formulas::new(&[scope.formula(formula).unwrap()]);
        let mut sizes: Vec<usize> = formulas.inputs.iter().map(|input| input.operator.0.len()).collect();
        sizes.sort_unstable();
        sizes
    }

    #[test]
    fn partials_that_enter_together_become_one_input() {
        assert_eq!(operator_sizes("3*u_xx + u_yy + u - sin(x)"), [3]);
        assert_eq!(operator_sizes("sin(u) - lap(u)"), [1, 2]);
        assert_eq!(operator_sizes("(1 + x*y)*lap(u)"), [2]);
        assert_eq!(operator_sizes("x*u_xx + y*u_yy"), [1, 1]);
    }

    #[test]
    fn a_jump_keeps_partials_apart() {
        assert_eq!(operator_sizes("u_xx + u_x + sign(u_x)"), [1, 1]);
    }
}
