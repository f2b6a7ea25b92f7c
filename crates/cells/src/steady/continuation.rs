//! Continuation from constant fields to a nonlinear problem that Newton's method cannot solve at once.
//!
//! With `F` the misfits and `c` the constants, the path is `F(u) = (1 - s) F(c)` for a share `s` from 0 to 1. It raises
//! all sources and boundary values together, so in a driven flow it raises the Reynolds number. The mesh is refined
//! along the way.

use seamline_nets::Cells;
use serde::{Deserialize, Serialize};

use crate::answer::Doubt;
use crate::budget::{Budget, Failure};
use crate::guess::Start;
use crate::newton::{Newton, Root};
use crate::norms::Spread;
use crate::space::{Loads, Space, fields_of};

/// A solution is a point of the path only if it is resolved this well. A coarser one may be an artefact of the mesh.
const RESOLVED: f64 = 0.2;

/// The accuracy to which points along the path are resolved: at first, and after the path has seemed to end.
const ACCURACIES: [f64; 2] = [0.03, 3e-4];

/// The path has ended when a stride of this share of the way so far fails.
const SHORTEST_STRIDE: f64 = 1e-3;

/// How often the path is followed again from its start when a finer mesh loses the solution.
const MOST_RESTARTS: usize = 3;

/// How far the path has been followed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Continuation {
    /// The furthest solution, at the share `reached`.
    furthest: Option<Cells>,
    reached: f64,
    stride: f64,
    /// Whether the path has seemed to end once, and is now followed with more accuracy.
    is_careful: bool,
    restarts: usize,
    /// How many paths have ended short of the problem, and the doubt, the furthest solution and the start of the first.
    paths: usize,
    first_end: Option<Box<(Doubt, Option<Cells>, Start)>>,
    /// Where the path starts. It has no constants until it has been chosen.
    start: Start,
    /// The start of another path, if this one only looks for a second solution.
    #[serde(default)]
    origin: Option<Start>,
}

/// One try to solve at some share of the path.
pub(crate) struct Attempt<'s> {
    pub(crate) share: f64,
    pub(crate) loads: Loads,
    /// `None` if Newton's method failed.
    pub(crate) root: Option<Root<'s>>,
    /// What was not finite, if that is why.
    pub(crate) fault: Option<String>,
}

impl Continuation {
    /// A path that is skipped if Newton's method succeeds from `start`.
    pub(crate) fn new(start: Option<Cells>) -> Self {
        let reached = f64::from(start.is_some());
        Self {
            furthest: start,
            reached,
            stride: 1.0,
            is_careful: false,
            restarts: 0,
            paths: 0,
            first_end: None,
            start: Start::default(),
            origin: None,
        }
    }

    /// One path and no other. It keeps to the same side of any pole as the path from `origin`.
    pub(crate) fn only_from(start: Start, origin: Start) -> Self {
        Self { start, origin: Some(origin), ..Self::new(None) }
    }

    /// The start of the first path.
    pub(crate) fn first_start(&self) -> &Start {
        self.origin.as_ref().or(self.first_end.as_ref().map(|end| &end.2)).unwrap_or(&self.start)
    }

    fn share(&self) -> f64 {
        let share = self.reached + self.stride;
        if share > 1.0 - 0.1 * self.stride { 1.0 } else { share }
    }

    /// The accuracy that a point of the path needs.
    pub(crate) fn accuracy(&self) -> f64 {
        ACCURACIES[usize::from(self.is_careful)]
    }

    /// The loads at the next share.
    pub(crate) fn loads(&self, space: &Space, unknowns: &[f64], budget: &Budget) -> Result<Loads, Failure> {
        let mut loads = Loads { unknowns: unknowns.to_vec(), offsets: Vec::new() };
        if self.share() < 1.0 {
            loads.offsets = space.residuals(&self.start.function(space), &loads, budget)?;
            loads.offsets.iter_mut().flatten().for_each(|offset| *offset *= 1.0 - self.share());
        }
        Ok(loads)
    }

    /// Tries to solve at the next share.
    pub(crate) fn attempt<'s>(
        &self,
        newton: &Newton,
        space: &'s Space,
        unknowns: &[f64],
    ) -> Result<Attempt<'s>, Failure> {
        let loads = match self.loads(space, unknowns, newton.budget) {
            // A path from other constants may start where a formula has no value.
            Err(Failure::NotFinite(what)) => {
                let loads = Loads { unknowns: unknowns.to_vec(), offsets: Vec::new() };
                return Ok(Attempt { share: self.share(), loads, root: None, fault: Some(what) });
            }
            other => other?,
        };
        let mut attempt = Attempt { share: self.share(), loads, root: None, fault: None };
        match newton.solve(space, self.guess(space), &attempt.loads) {
            Ok(root) => attempt.root = Some(root),
            Err(Failure::Diverged) if !space.is_linear() => {}
            Err(Failure::NotFinite(what)) if !space.is_linear() => attempt.fault = Some(what),
            Err(failure) => return Err(failure),
        }
        Ok(attempt)
    }

    /// Where Newton's method starts.
    pub(crate) fn guess(&self, space: &Space) -> Vec<f64> {
        match self.furthest.as_ref().filter(|_| !space.is_linear()) {
            Some(furthest) => space.project(&fields_of(furthest)),
            None => self.start.function(space),
        }
    }

    pub(crate) fn start(&self) -> &Start {
        &self.start
    }

    /// Chooses where the path of a nonlinear problem starts, unless that has been done.
    pub(crate) fn choose_start(&mut self, space: &Space, unknowns: &[f64], budget: &Budget) -> Result<(), Failure> {
        if self.start.constants.is_empty() && !space.is_linear() {
            self.start = Start::new(space, unknowns, budget)?;
        }
        Ok(())
    }

    /// Solves a linear problem from the means of its fields from now on, so that an offset costs no digits.
    pub(crate) fn start_from(&mut self, spreads: &[Spread]) {
        if spreads.iter().all(|spread| spread.mean.is_finite()) {
            self.start = Start::constant(spreads.iter().map(|spread| spread.mean).collect());
        }
    }

    /// Takes in a solution at a share, whose error is `error`.
    pub(crate) fn advance(&mut self, share: f64, solution: &Cells, error: f64) {
        let stride = share - self.reached;
        if error < RESOLVED {
            self.furthest = Some(solution.clone());
            self.reached = share;
            self.stride =
                if error > 3.0 * self.accuracy() && self.is_careful { 0.0 } else { (2.0 * stride).max(0.01 * share) };
        } else if error.is_infinite() {
            self.stride = stride / 2.0;
        }
    }

    /// Takes in a failure at a share. Gives the doubt if there is no way on.
    pub(crate) fn retreat(&mut self, space: &Space, share: f64, fault: Option<String>) -> Option<Doubt> {
        let reached = self.reached;
        self.stride = (share - reached) / 3.0;
        if share == reached && self.restarts < MOST_RESTARTS {
            self.restarts += 1;
            self.start_again();
        } else if self.stride < SHORTEST_STRIDE * reached.max(SHORTEST_STRIDE) {
            if self.is_careful || reached == 0.0 || share == reached {
                return self.try_another_path(space, fault.map_or(Doubt::NoRoot(reached), Doubt::NotFinite));
            }
            self.is_careful = true;
            self.stride = 0.0;
        }
        None
    }

    /// Forgets the way so far.
    pub(crate) fn start_again(&mut self) {
        (self.furthest, self.reached, self.stride) = (None, 0.0, 0.5);
    }

    /// Starts again from other constants, since one path may turn back where another does not.
    /// When none are left, gives the doubt at the end of the first path, and goes back there.
    fn try_another_path(&mut self, space: &Space, doubt: Doubt) -> Option<Doubt> {
        let first_end =
            self.first_end.take().unwrap_or_else(|| (doubt, self.furthest.take(), self.start.clone()).into());
        let (doubt, furthest, first_start) = *first_end.clone();
        let others =
            if self.origin.is_some() { Vec::new() } else { first_start.alternatives(space, furthest.is_none()) };
        let Some(start) = others.into_iter().nth(self.paths) else {
            (self.furthest, self.start) = (furthest, first_start);
            return Some(doubt);
        };
        *self = Self { start, paths: self.paths + 1, first_end: Some(first_end), ..Self::new(None) };
        None
    }

    /// The furthest solution, or the start of the path.
    pub(crate) fn furthest(&self, space: &Space) -> Cells {
        self.furthest.clone().unwrap_or_else(|| space.model(self.start.function(space)))
    }
}
