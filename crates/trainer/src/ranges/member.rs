//! One ordinary solve, at given values of the ranges.

use seamline_cells::{Answer, Settings, Solver, Stop, TRUSTED};
use seamline_model::{Model, OutputValue};
use seamline_pde_zoo::Problem;
use seamline_pde_zoo::Range;
use seamline_ranges::{Family, Landmarks, Outline};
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
    ///
    /// It starts from the mesh of the first member of `earlier` that has the same shapes, if there is one. On one mesh
    /// the error is a smooth function of the ranges, which interpolation does not magnify.
    pub(super) fn solve(
        &self,
        position: &[f64],
        earlier: Option<&Family>,
        is_halted: IsHalted,
    ) -> Result<Option<Solved>, Error> {
        let values = Range::values(&self.problem.ranges, position);
        let with = Range::describe(&self.problem.ranges, &values);
        let problem = self.problem.at(&values)?;
        let outline = self.outline(&problem).ok_or_else(|| Error::OtherFaces(with.clone()))?;
        let mut solver = Solver::new(&problem, self.settings)?;
        let alike = earlier.and_then(|family| family.members().iter().find(|own| *family.outline(own) == outline));
        alike.into_iter().for_each(|member| solver.take_mesh(&member.cells));
        if std::iter::repeat_with(|| solver.step(is_halted)).flatten().next() == Some(Stop::Halted) {
            return Ok(None);
        }
        let answer = solver.answer();
        if alike.is_some() && answer.estimate.worst() > self.settings.good_enough {
            // A doubt must not rest on a borrowed mesh.
            let afresh = self.solve(position, None, is_halted)?;
            return Ok(afresh.map(|solved| Solved { work: solved.work + solver.work(), ..solved }));
        }

        let [poorer, richer] =
            [&answer.model, &answer.richer].map(|cells| Model::Cells { cells: cells.clone(), unknowns: Vec::new() });
        let mut doubts = problem.missing_conditions();
        doubts.extend(answer.estimate.doubts.iter().map(ToString::to_string));
        doubts.extend(seamline_results::check_tables(&problem, &richer).doubts);
        if doubts.is_empty() && answer.estimate.worst() > TRUSTED {
            doubts
                .push("the problem could not be solved to 1%; solving it for those values alone shows why".to_owned());
        }
        Ok(Some(Solved {
            values,
            outputs: seamline_results::outputs(&problem, &richer, Some(&poorer)),
            answer,
            outline,
            doubts: doubts.iter().map(|doubt| format!("with {with}: {doubt}")).collect(),
            work: solver.work() + OVERHEAD,
        }))
    }

    /// The family of a run that has ended before it had a member. Its fields are zero.
    pub(super) fn blank(&self) -> Result<Family, Error> {
        let problem = self.problem;
        let mut family = Family::new(&problem.ranges, problem.coordinates.len());
        let cells = Solver::new(problem, self.settings)?.answer().model;
        let outline = self.outline(problem).expect("the landmarks are those of this geometry");
        family.push(vec![0; problem.ranges.len()], cells, vec![None; problem.outputs.len()], outline);
        Ok(family)
    }

    fn outline(&self, problem: &Problem) -> Option<Outline> {
        self.landmarks.as_ref().map_or(Some(Outline::new()), |landmarks| landmarks.outline(&problem.geometry))
    }
}
