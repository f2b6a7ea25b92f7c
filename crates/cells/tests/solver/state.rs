//! Stepping, halting and resuming, and the limits of a solve.

use std::sync::atomic::{AtomicUsize, Ordering};

use seamline_cells::{Settings, Solver, Stop};

use crate::{aiming_at, load, solve};

const CAVITY: &str = "extends: cavity";
const FRONT: &str = "extends: burgers";

#[test]
fn a_solve_that_is_halted_and_resumed_again_and_again_keeps_its_bits() {
    for (text, tolerance) in [(CAVITY, 1e-2), (FRONT, 1e-3)] {
        let problem = load(text);
        let mut solver = Solver::new(&problem, aiming_at(tolerance)).unwrap();
        loop {
            let asked = AtomicUsize::new(0);
            assert_eq!(solver.step(&|| asked.fetch_add(1, Ordering::Relaxed) > 12), Some(Stop::Halted));
            let state = serde_json::from_str(&serde_json::to_string(solver.state()).unwrap()).unwrap();
            solver = Solver::resume(&problem, aiming_at(tolerance), state).unwrap();
            if solver.step(&|| false).is_some() {
                break;
            }
        }
        assert_eq!(solver.answer(), solve(&problem, tolerance));
    }
}

#[test]
fn the_number_of_threads_does_not_change_a_bit() {
    let problem = load(CAVITY);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| solve(&problem, 1e-2))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn a_solve_that_runs_out_of_memory_keeps_its_best_model() {
    let problem = load(CAVITY);
    let mut solver = Solver::new(&problem, Settings { memory: 3e7, ..aiming_at(1e-9) }).unwrap();
    assert_eq!(solver.run(), Stop::Memory);
    assert!(solver.answer().estimate.worst() < 0.2, "{:?}", solver.answer().estimate);
}
