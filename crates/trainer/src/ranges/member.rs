//! One ordinary solve, at given values of the ranges.

use seamline_cells::{Answer, Settings, Solver, Stop, TRUSTED};
use seamline_model::{Model, OutputValue};
use seamline_pde_zoo::Problem;
use seamline_pde_zoo::Range;
use seamline_ranges::{Landmarks, Outline};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::step::IsHalted;

/// The operations that stand for reading a problem and taking its outputs, which cells do not count.
const OVERHEAD: f64 = 2e8;

/// What came of one solve.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Solved {
    pub(super) values: Vec<f64>,
    /// Only its richer solution is used. The errors, which are the poorer one's, bound the richer one's too.
    pub(super) answer: Answer,
    pub(super) outputs: Vec<OutputValue>,
    pub(super) outline: Outline,
    /// Sentences that each say why it is not to be trusted, with the values.
    pub(super) doubts: Vec<String>,
    pub(super) work: f64,
}

/// Solves the members and the checks of a family.
pub(super) struct MemberSolver<'a> {
    pub(super) problem: &'a Problem,
    pub(super) settings: Settings,
    /// `None` unless a range moves shapes.
    landmarks: Option<Landmarks>,
}

impl<'a> MemberSolver<'a> {
    pub(super) fn new(problem: &'a Problem, settings: Settings) -> Self {
        let moves_shapes = problem.ranges.iter().any(|range| range.moves_shapes);
        Self { problem, settings, landmarks: moves_shapes.then(|| Landmarks::new(&problem.geometry)) }
    }

    /// Solves at a point of the cube of the ranges' positions. `None` if that was halted.
    pub(super) fn solve(&self, position: &[f64], is_halted: IsHalted) -> Result<Option<Solved>, Error> {
        let values = Range::values(&self.problem.ranges, position);
        let problem = self.problem.at(&values)?;
        let mut solver = Solver::new(&problem, self.settings)?;
        let stop = std::iter::repeat_with(|| solver.step(is_halted)).flatten().next();
        if stop == Some(Stop::Halted) {
            return Ok(None);
        }
        let mut solved = self.unsolved(&problem, &solver, values)?;
        let answer = &solved.answer;
        let [poorer, richer] =
            [&answer.model, &answer.richer].map(|cells| Model::Cells { cells: cells.clone(), unknowns: Vec::new() });
        let mut doubts = problem.missing_conditions();
        doubts.extend(answer.estimate.doubts.iter().map(ToString::to_string));
        doubts.extend(seamline_results::check_tables(&problem, &richer).doubts);
        if doubts.is_empty() && answer.estimate.worst() > TRUSTED {
            doubts
                .push("the problem could not be solved to 1%; solving it for those values alone shows why".to_owned());
        }
        let with = Range::describe(&self.problem.ranges, &solved.values);
        solved.doubts = doubts.iter().map(|doubt| format!("with {with}: {doubt}")).collect();
        solved.outputs = seamline_results::outputs(&problem, &richer, Some(&poorer));
        solved.work = solver.work() + OVERHEAD;
        Ok(Some(solved))
    }

    /// What stands for the solution at the middle of the ranges, before there is one.
    pub(super) fn blank(&self) -> Result<Solved, Error> {
        let values = Range::values(&self.problem.ranges, &vec![0.0; self.problem.ranges.len()]);
        self.unsolved(self.problem, &Solver::new(self.problem, self.settings)?, values)
    }

    /// A solver's answer, with nothing yet derived from it.
    fn unsolved(&self, problem: &Problem, solver: &Solver, values: Vec<f64>) -> Result<Solved, Error> {
        let outline = self.landmarks.as_ref().map_or(Some(Outline::new()), |own| own.outline(&problem.geometry));
        let outline = outline.ok_or_else(|| Error::OtherFaces(Range::describe(&self.problem.ranges, &values)))?;
        let unknown =
            |output: &seamline_pde_zoo::Output| OutputValue { name: output.name.clone(), value: f64::NAN, error: None };
        let outputs = problem.outputs.iter().map(unknown).collect();
        Ok(Solved { values, answer: solver.answer(), outputs, outline, doubts: Vec::new(), work: 0.0 })
    }
}
