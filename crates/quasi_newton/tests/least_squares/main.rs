//! Levenberg-Marquardt through its public interface.

mod classic;
mod guards;
mod network;
mod sparse;
mod state;

use std::convert::Infallible;

use seamline_quasi_newton::least_squares::{Block, LevenbergMarquardt, Options, Problem, StopReason, Structure};

/// One group and one block.
fn dense(parameters: usize, rows: usize) -> Structure {
    Structure { groups: vec![parameters], blocks: vec![Block { rows, groups: vec![0] }] }
}

/// A small dense problem, with its Jacobian by central differences.
struct Formula {
    structure: Structure,
    residuals: fn(&[f64]) -> Vec<f64>,
}

impl Formula {
    fn new(start: &[f64], residuals: fn(&[f64]) -> Vec<f64>) -> Self {
        Self { structure: dense(start.len(), residuals(start).len()), residuals }
    }
}

impl Problem for Formula {
    type Error = Infallible;

    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn residuals(&mut self, x: &[f64], out: &mut [f64]) -> Result<(), Infallible> {
        out.copy_from_slice(&(self.residuals)(x));
        Ok(())
    }

    fn jacobian(&mut self, x: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Infallible> {
        for (index, column) in blocks[0].chunks_mut(self.structure.residuals()).enumerate() {
            let step = 1e-6 * x[index].abs().max(1e-3);
            let [above, below] = [step, -step].map(|shift| {
                let mut moved = x.to_vec();
                moved[index] += shift;
                (self.residuals)(&moved)
            });
            for (row, entry) in column.iter_mut().enumerate() {
                *entry = (above[row] - below[row]) / (2.0 * step);
            }
        }
        Ok(())
    }
}

struct Run {
    solver: LevenbergMarquardt,
    steps: usize,
    stop: Option<StopReason>,
}

/// Steps until the solver stops, the loss is below `goal` or `limit` steps are taken, and checks that each step lowers
/// the loss and that a stop leaves `x` alone.
fn minimise(
    problem: &mut impl Problem<Error = Infallible>,
    x: &mut [f64],
    options: Options,
    goal: f64,
    limit: usize,
) -> Run {
    let solver = LevenbergMarquardt::new(problem.structure(), options).unwrap();
    let mut run = Run { solver, steps: 0, stop: None };
    let mut loss = f64::INFINITY;
    while run.steps < limit && loss >= goal {
        let before = x.to_vec();
        run.stop = run.solver.step(x, problem).unwrap();
        if run.stop.is_some() {
            assert_eq!(x, before);
            break;
        }
        assert!(run.solver.loss() < loss);
        loss = run.solver.loss();
        run.steps += 1;
    }
    run
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
