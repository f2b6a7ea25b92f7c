//! Runs a compiled formula on tensors.

use seamline_expr::{Binary, Instruction, Program, Unary, Var};
use tch::{TchError, Tensor};

use super::Place;
use crate::Error;

/// The program's outputs. Each has the shape of the first column, even if it is a constant.
pub(super) fn run(
    program: &Program,
    inputs: &[Tensor],
    columns: &[Tensor],
    place: Place,
) -> Result<Vec<Tensor>, Error> {
    let mut values: Vec<Tensor> = Vec::with_capacity(program.instructions().len());
    for &instruction in program.instructions() {
        values.push(match instruction {
            Instruction::Constant(value) => Tensor::f_scalar_tensor(value, (place.0, place.1))?,
            Instruction::Load(Var::Field(input)) => inputs[input.index].shallow_clone(),
            Instruction::Load(Var::Column(column)) => columns[column].shallow_clone(),
            Instruction::Load(_) => unreachable!("the point enters through data alone"),
            Instruction::Unary(function, x) => unary(function, &values[x])?,
            Instruction::Binary(operator, a, b) => binary(operator, &values[a], &values[b], place)?,
            Instruction::Select { test, then, otherwise } => {
                values[then].f_where_self(&values[test].f_ne(0.0)?, &values[otherwise])?
            }
        });
    }
    let shaped = |&output: &usize| match values[output].dim() {
        0 => Ok(values[output].f_expand_as(&columns[0])?),
        _ => Ok(values[output].shallow_clone()),
    };
    program.outputs().iter().map(shaped).collect()
}

fn unary(function: Unary, x: &Tensor) -> Result<Tensor, TchError> {
    match function {
        Unary::Neg => x.f_neg(),
        Unary::Sin => x.f_sin(),
        Unary::Cos => x.f_cos(),
        Unary::Tan => x.f_tan(),
        Unary::Asin => x.f_asin(),
        Unary::Acos => x.f_acos(),
        Unary::Atan => x.f_atan(),
        Unary::Sinh => x.f_sinh(),
        Unary::Cosh => x.f_cosh(),
        Unary::Tanh => x.f_tanh(),
        Unary::Exp => x.f_exp(),
        Unary::Log => x.f_log(),
        Unary::Sqrt => x.f_sqrt(),
        Unary::Abs => x.f_abs(),
        Unary::Sign => x.f_sign(),
        Unary::Floor => x.f_floor(),
        Unary::Erf => x.f_erf(),
    }
}

fn binary(operator: Binary, a: &Tensor, b: &Tensor, place: Place) -> Result<Tensor, TchError> {
    match operator {
        Binary::Add => a.f_add(b),
        Binary::Sub => a.f_sub(b),
        Binary::Mul => a.f_mul(b),
        Binary::Div => a.f_div(b),
        Binary::Pow => a.f_pow(b),
        Binary::Min => a.f_fmin(b),
        Binary::Max => a.f_fmax(b),
        Binary::Atan2 => a.f_atan2(b),
        Binary::Less => a.f_lt_tensor(b)?.f_to_kind(place.0),
        Binary::LessEqual => a.f_le_tensor(b)?.f_to_kind(place.0),
    }
}
