//! The modes of an eigenvalue problem, each as a run of its own.

use seamline_nets::Cells;

use crate::model::Model;
use crate::run::{Run, Solution};

/// Why a run has no mode with some number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoSuchMode {
    /// Its problem has no `eigenvalue`.
    #[error("the run has no modes, since its problem has no `eigenvalue`")]
    NoEigenvalue,
    /// The number is 0, or past the last mode.
    #[error("there is no mode {asked}: they count from 1, and the run has {modes}")]
    OutOfRange {
        /// The number asked for.
        asked: usize,
        /// How many modes there are.
        modes: usize,
    },
}

impl Run {
    /// The run with one mode as its model, so that it can be evaluated, exported or drawn. Modes count from 1.
    ///
    /// In formulas, the eigenvalue's name then stands for that mode's. Outputs, balances and scores belong to the first
    /// mode, so any other has none.
    pub fn mode(&self, number: usize) -> Result<Self, NoSuchMode> {
        let Solution { model, summary, history, modes } = &self.solution;
        let (Some(_), Model::Cells { cells, .. }) = (self.problem.eigenvalue, model) else {
            return Err(NoSuchMode::NoEigenvalue);
        };
        let found = number.checked_sub(1).and_then(|index| modes.get(index).zip(summary.eigenvalues.get(index)));
        let (coefficients, eigenvalue) = found.ok_or(NoSuchMode::OutOfRange { asked: number, modes: modes.len() })?;
        let cells = Cells::new(cells.fields(), cells.cells().to_vec(), coefficients.clone());
        let model = Model::Cells { cells, unknowns: vec![eigenvalue.value] };
        let mut summary = summary.clone();
        if number > 1 {
            summary.outputs.clear();
            summary.balances.clear();
            summary.scores = None;
        }
        let solution = Solution { model, summary, history: history.clone(), modes: modes.clone() };
        Ok(Self { problem: self.problem.clone(), solution })
    }
}
