//! Runs compiled formulas on tensors.

use seamline_expr::{Binary, Instruction, Unary, Var};
use tch::{TchError, Tensor};

use super::Place;
use super::code::Code;
use super::stack::Selection;

/// A stack of like code.
pub(super) struct Programs {
    first: Code,
    constants: Vec<Tensor>,
}

impl Programs {
    /// For tensors of `axes` axes.
    pub(super) fn new(codes: &[&Code], axes: usize, place: Place) -> Result<Self, TchError> {
        let values = |index: usize| Vec::from_iter(codes.iter().map(|code| code.constants[index]));
        let constants = (0..codes[0].constants.len()).map(|index| place.upload_constants(&values(index), axes));
        Ok(Self { first: codes[0].clone(), constants: constants.collect::<Result<_, _>>()? })
    }

    /// The outputs. Each has the shape of the first column, even if it is a constant.
    pub(super) fn run(
        &self,
        inputs: &[Tensor],
        columns: &[Tensor],
        selection: &Selection,
    ) -> Result<Vec<Tensor>, TchError> {
        let (mut values, mut constants) = (Vec::<Tensor>::new(), self.constants.iter());
        for &instruction in &self.first.instructions {
            values.push(match instruction {
                Instruction::Constant(_) => selection.of(constants.next().expect("each constant was uploaded"))?,
                Instruction::Load(Var::Field(input)) => inputs[input.index].shallow_clone(),
                Instruction::Load(Var::Column(column)) => columns[column].shallow_clone(),
                Instruction::Load(_) => unreachable!("the point enters through data alone"),
                Instruction::Lookup(..) => {
                    return Err(TchError::Torch(
                        "a table cannot take a field as its argument; use `--engine native`".into(),
                    ));
                }
                Instruction::Unary(function, x) => unary(function, &values[x])?,
                Instruction::Binary(operator, a, b) => binary(operator, &values[a], &values[b])?,
                Instruction::Select { test, then, otherwise } => {
                    values[then].f_where_self(&values[test].f_ne(0.0)?, &values[otherwise])?
                }
            });
        }
        let shaped = |&output: &usize| match self.first.instructions[output] {
            Instruction::Constant(_) => values[output].f_expand_as(&columns[0]),
            _ => Ok(values[output].shallow_clone()),
        };
        self.first.outputs.iter().map(shaped).collect()
    }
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
        Unary::Erfc => x.f_erfc(),
    }
}

fn binary(operator: Binary, a: &Tensor, b: &Tensor) -> Result<Tensor, TchError> {
    match operator {
        Binary::Add => a.f_add(b),
        Binary::Sub => a.f_sub(b),
        Binary::Mul => a.f_mul(b),
        Binary::Div => a.f_div(b),
        Binary::Pow => a.f_pow(b),
        Binary::Min => a.f_fmin(b),
        Binary::Max => a.f_fmax(b),
        Binary::Atan2 => a.f_atan2(b),
        Binary::Less => a.f_lt_tensor(b)?.f_to_kind(a.f_kind()?),
        Binary::LessEqual => a.f_le_tensor(b)?.f_to_kind(a.f_kind()?),
    }
}
