//! Compiled formulas with their constants set apart, so that those which differ only in numbers compare equal.

use std::hash::{DefaultHasher, Hash, Hasher};

use seamline_expr::{Binary, Expr, Instruction, Program};

#[derive(Clone)]
pub(super) struct Code {
    /// Each constant here is zero.
    pub(super) instructions: Vec<Instruction>,
    pub(super) outputs: Vec<usize>,
    /// In the order of the instructions.
    pub(super) constants: Vec<f64>,
}

impl Code {
    pub(super) fn new(formulas: &[Expr]) -> Self {
        let program = Program::new(formulas);
        let ordered = with_factors_ordered(program.instructions());
        let (mut instructions, mut constants, mut places) = (Vec::new(), Vec::new(), vec![None; ordered.len()]);
        // Depth first from the outputs, so that the order of the instructions follows that of the operands.
        let mut pending = Vec::from_iter(program.outputs().iter().rev().copied());
        while let Some(&next) = pending.last() {
            match renumbered(ordered[next], |operand| places[operand].ok_or(operand)) {
                _ if places[next].is_some() => _ = pending.pop(),
                Err(operand) => pending.push(operand),
                Ok(mut instruction) => {
                    if let Instruction::Constant(value) = &mut instruction {
                        constants.push(std::mem::take(value));
                    }
                    places[next] = Some(instructions.len());
                    instructions.push(instruction);
                }
            }
        }
        let outputs = program.outputs().iter().filter_map(|&output| places[output]).collect();
        Self { instructions, outputs, constants }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (&self.instructions, &self.outputs) == (&other.instructions, &other.outputs)
    }
}

/// A formula orders the factors of a product by a hash that sees its constants. This orders them by one that does not.
fn with_factors_ordered(instructions: &[Instruction]) -> Vec<Instruction> {
    let (mut ordered, mut shapes) = (instructions.to_vec(), Vec::<u64>::new());
    for instruction in &mut ordered {
        if let Instruction::Binary(Binary::Mul, a, b) = instruction
            && shapes[*b] < shapes[*a]
        {
            std::mem::swap(a, b);
        }
        let shape = &mut DefaultHasher::new();
        match *instruction {
            Instruction::Constant(_) => {}
            Instruction::Load(var) => var.hash(shape),
            Instruction::Lookup(_, arguments) => arguments.map(|at| shapes[at]).hash(shape),
            Instruction::Unary(function, x) => (function, shapes[x]).hash(shape),
            Instruction::Binary(operator, a, b) => (operator, shapes[a], shapes[b]).hash(shape),
            Instruction::Select { test, then, otherwise } => [test, then, otherwise].map(|at| shapes[at]).hash(shape),
        }
        shapes.push(shape.finish());
    }
    ordered
}

fn renumbered<E>(instruction: Instruction, place: impl Fn(usize) -> Result<usize, E>) -> Result<Instruction, E> {
    Ok(match instruction {
        Instruction::Constant(_) | Instruction::Load(_) => instruction,
        Instruction::Lookup(lookup, [a, b, c, d]) => {
            Instruction::Lookup(lookup, [place(a)?, place(b)?, place(c)?, place(d)?])
        }
        Instruction::Unary(function, x) => Instruction::Unary(function, place(x)?),
        Instruction::Binary(operator, a, b) => Instruction::Binary(operator, place(a)?, place(b)?),
        Instruction::Select { test, then, otherwise } => {
            Instruction::Select { test: place(test)?, then: place(then)?, otherwise: place(otherwise)? }
        }
    })
}
