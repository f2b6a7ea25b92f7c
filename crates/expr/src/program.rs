//! Formulas compiled to straight-line code, and its evaluation over columns of points.

use std::sync::Arc;

use crate::closure::Closures;
use crate::graph::{Graph, Node};
use crate::operator::{select, small_integer};
use crate::{Binary, Expr, Lookup, MAX_AXES, Unary, Var};

/// Points evaluated at a time. A register is then 2 KiB, and a dozen of them fit the L1 cache.
const BLOCK: usize = 256;

/// One step of a [`Program`]. Its operands are the positions of earlier instructions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    /// A number.
    Constant(f64),
    /// The value of a variable.
    Load(Var),
    /// An operation on one earlier result.
    Unary(Unary, usize),
    /// An operation on two earlier results.
    Binary(Binary, usize, usize),
    /// A choice between two earlier results. The one not chosen may be NaN, and has no effect.
    Select {
        /// What decides.
        test: usize,
        /// The result where `test` is not zero.
        then: usize,
        /// The result where `test` is zero.
        otherwise: usize,
    },
    /// One of the program's [lookups](Program::lookups), by its position, with its arguments.
    Lookup(usize, [usize; MAX_AXES]),
}

/// Straight-line code for several formulas, with their common subformulas computed once.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    instructions: Vec<Instruction>,
    outputs: Vec<usize>,
    /// Where `evaluate` keeps the result of each instruction.
    registers: Vec<usize>,
    closures: Option<Arc<Closures>>,
    lookups: Vec<Lookup>,
}

impl Program {
    /// Compiles `outputs`. Small integer powers become products.
    pub fn new(outputs: &[Expr]) -> Self {
        let closures = outputs.iter().find_map(Expr::closures).cloned();
        let outputs = Graph::new(outputs).fold(|_, node: Node<&Expr>| match node {
            Node::Binary(Binary::Pow, base, exponent) => {
                let count = exponent.as_constant().and_then(small_integer);
                count.map_or_else(|| Expr::build(node), |count| multiply_out(base, count))
            }
            _ => Expr::build(node),
        });
        let graph = Graph::new(&outputs);
        let mut lookups = Vec::new();
        let instructions = graph.nodes.iter().map(|node| match node.clone() {
            Node::Constant(number) => Instruction::Constant(number.get()),
            Node::Var(var) => Instruction::Load(var),
            Node::Unary(op, a) => Instruction::Unary(op, a),
            Node::Binary(op, a, b) => Instruction::Binary(op, a, b),
            Node::Select(test, then, otherwise) => Instruction::Select { test, then, otherwise },
            Node::Lookup(lookup, arguments) => {
                lookups.push(lookup);
                Instruction::Lookup(lookups.len() - 1, arguments)
            }
        });
        Self {
            instructions: instructions.collect(),
            registers: allocate_registers(&graph),
            outputs: graph.roots,
            closures,
            lookups,
        }
    }

    /// The code, in the order in which it runs. No variable is loaded twice.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The operations on tables that the instructions refer to.
    pub fn lookups(&self) -> &[Lookup] {
        &self.lookups
    }

    /// For each formula, the position of the instruction that gives its value.
    pub fn outputs(&self) -> &[usize] {
        &self.outputs
    }

    /// The values of each output at `len` points. `column` gives a variable's values there.
    ///
    /// # Panics
    ///
    /// If a column has fewer than `len` values.
    pub fn evaluate<'a>(&self, len: usize, column: impl Fn(Var) -> &'a [f64]) -> Vec<Vec<f64>> {
        let count = self.registers.iter().max().map_or(0, |last| last + 1);
        let mut registers = vec![Vec::new(); count];
        let mut columns: Vec<_> = self.outputs.iter().map(|_| Vec::with_capacity(len)).collect();
        for start in (0..len).step_by(BLOCK) {
            let end = len.min(start + BLOCK);
            for (&instruction, &target) in self.instructions.iter().zip(&self.registers) {
                let mut result = std::mem::take(&mut registers[target]);
                result.resize(end - start, 0.0);
                let operand = |position: usize| registers[self.registers[position]].as_slice();
                match (instruction, &self.closures) {
                    (Instruction::Load(Var::Closure(index)), Some(closures)) => {
                        fill(&mut result, (start..end).map(|point| closures.call(index, |var| column(var)[point])));
                    }
                    _ => run(instruction, &self.lookups, &mut result, operand, |var| &column(var)[start..end]),
                }
                registers[target] = result;
            }
            for (values, &output) in columns.iter_mut().zip(&self.outputs) {
                values.extend_from_slice(&registers[self.registers[output]]);
            }
        }
        columns
    }
}

fn multiply_out(base: &Expr, exponent: i32) -> Expr {
    match exponent {
        ..0 => multiply_out(base, -exponent).reciprocal(),
        0 => Expr::constant(1.0),
        _ => {
            let root = multiply_out(base, exponent / 2);
            let square = &root * &root;
            if exponent % 2 == 0 { square } else { square * base }
        }
    }
}

/// Gives each node a register that is none of its operands', and reuses it after its last reader.
fn allocate_registers(graph: &Graph) -> Vec<usize> {
    let mut readers = vec![0_usize; graph.nodes.len()];
    for &read in graph.nodes.iter().flat_map(Node::operands).chain(&graph.roots) {
        readers[read] += 1;
    }
    let (mut registers, mut free, mut count) = (Vec::new(), Vec::new(), 0);
    for node in &graph.nodes {
        registers.push(free.pop().unwrap_or_else(|| {
            count += 1;
            count - 1
        }));
        for &operand in node.operands() {
            readers[operand] -= 1;
            if readers[operand] == 0 {
                free.push(registers[operand]);
            }
        }
    }
    registers
}

fn run<'r, 'c>(
    instruction: Instruction,
    lookups: &[Lookup],
    result: &mut [f64],
    operand: impl Fn(usize) -> &'r [f64],
    column: impl Fn(Var) -> &'c [f64],
) {
    match instruction {
        Instruction::Constant(value) => result.fill(value),
        Instruction::Load(var) => result.copy_from_slice(column(var)),
        Instruction::Unary(op, a) => fill(result, operand(a).iter().map(|&a| op.apply(a))),
        Instruction::Binary(op, a, b) => {
            let pairs = operand(a).iter().zip(operand(b));
            // Arithmetic has loops of its own, so that they vectorise.
            match op {
                Binary::Add => fill(result, pairs.map(|(a, b)| a + b)),
                Binary::Sub => fill(result, pairs.map(|(a, b)| a - b)),
                Binary::Mul => fill(result, pairs.map(|(a, b)| a * b)),
                Binary::Div => fill(result, pairs.map(|(a, b)| a / b)),
                _ => fill(result, pairs.map(|(&a, &b)| op.apply(a, b))),
            }
        }
        Instruction::Select { test, then, otherwise } => {
            let choices = operand(test).iter().zip(operand(then)).zip(operand(otherwise));
            fill(result, choices.map(|((&test, &a), &b)| select(test, a, b)));
        }
        Instruction::Lookup(lookup, arguments) => {
            let arguments = arguments.map(operand);
            fill(result, (0..arguments[0].len()).map(|point| lookups[lookup].apply(arguments.map(|own| own[point]))));
        }
    }
}

fn fill(result: &mut [f64], values: impl Iterator<Item = f64>) {
    for (slot, value) in result.iter_mut().zip(values) {
        *slot = value;
    }
}
