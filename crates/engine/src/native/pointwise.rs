//! Runs a compiled formula on planes of points.

use seamline_expr::{Instruction, Lookup, Program, Var};

use super::kernels::{self, Elementwise};
use crate::Real;
use crate::plan::Formulas;

/// A program over *registers*: planes of one length that hold the inputs, the data, the points' weights and then one
/// result an instruction.
pub(super) struct Pointwise {
    inputs: usize,
    columns: usize,
    /// The instructions that compute something, with registers for operands.
    instructions: Vec<Instruction>,
    outputs: Vec<usize>,
    lookups: Vec<Lookup>,
}

impl Pointwise {
    pub(super) fn new(formulas: &Formulas, program: &Program) -> Self {
        let (inputs, columns) = (formulas.inputs.len(), formulas.data.len() + 1);
        let (mut instructions, mut registers) = (Vec::new(), Vec::<usize>::new());
        for &instruction in program.instructions() {
            let at = |operand: usize| registers[operand];
            let placed = match instruction {
                Instruction::Load(var) => {
                    registers.push(match var {
                        Var::Field(input) => input.index,
                        Var::Column(column) => inputs + column,
                        _ => unreachable!("the point enters through data alone"),
                    });
                    continue;
                }
                Instruction::Constant(_) => instruction,
                Instruction::Unary(function, x) => Instruction::Unary(function, at(x)),
                Instruction::Binary(operator, a, b) => Instruction::Binary(operator, at(a), at(b)),
                Instruction::Select { test, then, otherwise } => {
                    Instruction::Select { test: at(test), then: at(then), otherwise: at(otherwise) }
                }
                Instruction::Lookup(lookup, arguments) => Instruction::Lookup(lookup, arguments.map(at)),
            };
            registers.push(inputs + columns + instructions.len());
            instructions.push(placed);
        }
        let outputs = program.outputs().iter().map(|&output| registers[output]).collect();
        Self { inputs, columns, instructions, outputs, lookups: program.lookups().to_vec() }
    }

    pub(super) fn registers(&self) -> usize {
        self.inputs + self.columns + self.instructions.len()
    }

    /// The data columns and the weights.
    pub(super) fn columns(&self) -> usize {
        self.columns
    }

    /// The register of each output.
    pub(super) fn outputs(&self) -> &[usize] {
        &self.outputs
    }

    /// Runs on planes of `len` values, given the inputs in their registers and the columns one after the other.
    pub(super) fn run<T: Real>(&self, columns: &[T], len: usize, registers: &mut [T]) {
        registers[self.inputs * len..][..self.columns * len].copy_from_slice(columns);
        for (index, &instruction) in self.instructions.iter().enumerate() {
            let (earlier, out) = registers.split_at_mut((self.inputs + self.columns + index) * len);
            let (plane, out) = (|register: usize| &earlier[register * len..][..len], &mut out[..len]);
            let operation = match instruction {
                Instruction::Constant(value) => {
                    out.fill(T::of(value));
                    continue;
                }
                Instruction::Unary(function, x) => Elementwise::Unary(function, plane(x)),
                Instruction::Binary(operator, a, b) => Elementwise::Binary(operator, plane(a), plane(b)),
                Instruction::Select { test, then, otherwise } => {
                    Elementwise::Select(plane(test), plane(then), plane(otherwise))
                }
                Instruction::Lookup(lookup, arguments) => {
                    for (point, value) in out.iter_mut().enumerate() {
                        *value = T::of(self.lookups[lookup].apply(arguments.map(|own| plane(own)[point].wide())));
                    }
                    continue;
                }
                Instruction::Load(_) => unreachable!("a load is only a register's name"),
            };
            kernels::elementwise(operation, out);
        }
    }
}
