//! A problem with its solution, in memory and as the files of a run folder.

use std::io;
use std::path::Path;

use seamline_pde_zoo::Source;
use seamline_problem::Problem;
use seamline_sampling::Cloud;

use crate::error::RunError;
use crate::folder::FolderWriter;
use crate::format::{self, CHECKPOINT, HISTORY, MANIFEST, PROBLEM, WEIGHTS};
use crate::history::History;
use crate::located::Located;
use crate::manifest::{self, Manifest};
use crate::model::Model;
use crate::summary::Summary;

/// What a solver gives back.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The approximate solution.
    pub model: Model,
    /// How solving ended, and how good the model is.
    pub summary: Summary,
    /// Losses, gradient conflicts and errors along the way.
    pub history: History,
    /// In an eigenvalue problem, the coefficients of each mode on the model's cells. The model is the first mode, and
    /// [`Run::mode`] gives any other.
    pub modes: Vec<Vec<f64>>,
}

/// A problem with its solution.
#[derive(Clone, Debug)]
pub struct Run {
    /// What was solved.
    pub problem: Problem,
    /// What came of it.
    pub solution: Solution,
}

impl Run {
    /// The files of a finished run, in the order in which they are put in place.
    pub const FILES: [&str; 4] = format::RUN_FILES;

    /// A formula, such as `u` or `-k*u_x`, at points that have a value for each of the problem's
    /// [inputs](Problem::inputs).
    /// `None` at a point that is outside the domain, or has another number of values.
    pub fn evaluate(
        &self,
        formula: &str,
        points: &[impl AsRef<[f64]>],
    ) -> Result<Vec<Option<f64>>, seamline_expr::Error> {
        let pointwise = self.pointwise();
        let mut samplers = Vec::new();
        for (index, subdomain) in self.problem.subdomains.iter().enumerate() {
            let own = pointwise.formula(index, &subdomain.scope.formula(formula)?);
            samplers.push(self.solution.model.sampler(&[index], &[own]));
        }
        let axes = self.problem.inputs().len();
        let whole_points = Vec::from_iter(points.iter().map(AsRef::as_ref).filter(|point| point.len() == axes));
        let column = |axis: usize| whole_points.iter().map(|point| point[axis]).collect();
        let located = Located::new(&self.problem, Cloud::new((0..axes).map(column).collect()));
        let values = located.gather(1, |subdomain, points| samplers[subdomain].at(points)).swap_remove(0);
        let mut found = located.subdomains.iter().zip(values).map(|(subdomain, value)| subdomain.and(Some(value)));
        Ok(points.iter().map(|point| if point.as_ref().len() == axes { found.next()? } else { None }).collect())
    }

    /// Writes the run into an existing folder, in place of any earlier run. It replaces no other file.
    pub fn save(&self, folder: &Path) -> Result<(), RunError> {
        let writer = FolderWriter::lock(folder)?;
        let replaces_other_problem = writer.holds_other_problem(&self.problem);
        self.save_with(&writer)?;
        // Resuming from that problem's checkpoint would put its run in place of this one.
        if replaces_other_problem { writer.remove_checkpoint() } else { Ok(()) }
    }

    /// The same as [`save`](Self::save), into a folder that is already locked. Any checkpoint stays.
    pub fn save_with(&self, writer: &FolderWriter) -> Result<(), RunError> {
        writer.put_run(&self.problem, || self.contents())
    }

    /// The bytes of each of the [files](Self::FILES).
    fn contents(&self) -> io::Result<[Vec<u8>; 4]> {
        let Solution { model, summary, history, modes } = &self.solution;
        Ok([
            self.problem.text.clone().into_bytes(),
            manifest::write_weights(model, modes)?,
            history.to_csv(&self.problem).into_bytes(),
            Manifest::write(model, summary)?,
        ])
    }

    /// Reads a run folder.
    pub fn open(folder: &Path) -> Result<Self, RunError> {
        if !folder.join(MANIFEST).exists() && folder.join(CHECKPOINT).exists() {
            return Err(RunError::Unfinished { path: folder.to_owned() });
        }
        let Manifest { mut model, summary } = format::read(folder, MANIFEST, Manifest::read)?;
        let problem = format::read(folder, PROBLEM, |_| {
            let problem = Source::open(folder.join(PROBLEM)).saved().load()?;
            match model.fits(&problem) {
                true => Ok(problem),
                false => Err(format!("it is not the problem of the model in {MANIFEST}").into()),
            }
        })?;
        let modes = format::read(folder, WEIGHTS, |bytes| {
            manifest::read_weights(&mut model, &problem, bytes)?;
            manifest::read_modes(summary.eigenvalues.len(), model.parameters().len(), bytes)
        })?;
        let history = format::read(folder, HISTORY, History::from_csv)?;
        Ok(Self { problem, solution: Solution { model, summary, history, modes } })
    }
}
