//! The kinds of figure that the paper has, drawn from finished runs.

mod curves;
mod planes;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use seamline_plot::Figure;
use seamline_results::Located;
use seamline_trainer::{Oracle, Run};
use serde::Deserialize;

use crate::experiment::Experiment;

/// A figure, as an experiment's notes ask for it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sketch {
    pub(crate) name: String,
    pub(crate) caption: String,
    #[serde(with = "serde_yaml::with::singleton_map")]
    kind: Kind,
    pub(crate) rows: Vec<String>,
    /// For a 3D problem: slices such as `{y: 0.5}`.
    #[serde(default)]
    planes: Vec<BTreeMap<String, f64>>,
    /// Whether the page in `docs` shows it too.
    #[serde(default)]
    key: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Points,
    /// The points in a rectangle of the plane that is small enough to show every one.
    #[serde(rename = "close-up")]
    CloseUp([[f64; 2]; 2]),
    Solution,
    Errors,
    Profile {
        from: Vec<f64>,
        to: Vec<f64>,
    },
    Cosines,
    Convergence,
    Seeds,
}

pub(crate) struct Drawn<'a> {
    pub(crate) sketch: &'a Sketch,
    pub(crate) figure: Figure,
}

/// A row with the runs of its first seeds.
struct Row<'a> {
    label: &'a str,
    runs: Vec<&'a Run>,
}

/// Those of the experiment's figures whose rows have the runs of all the first seeds.
pub(crate) fn draw_all<'a>(experiment: &'a Experiment, runs: &[(&str, Run)]) -> Result<Vec<Drawn<'a>>> {
    let mut drawn = Vec::new();
    for sketch in &experiment.notes.figures {
        let seeds = experiment.first_seeds();
        let runs_of = |label: &str| {
            let own = runs.iter().filter(|(other, _)| *other == label).map(|(_, run)| run);
            own.filter(|run| seeds.contains(&run.solution.summary.seed)).collect()
        };
        let rows = Vec::from_iter(sketch.rows.iter().map(|label| Row { label, runs: runs_of(label) }));
        if !rows.is_empty() && rows.iter().all(|row| row.runs.len() == seeds.len()) {
            drawn.push(Drawn { sketch, figure: sketch.draw(&rows).with_context(|| sketch.name.clone())? });
        }
    }
    Ok(drawn)
}

impl Sketch {
    fn draw(&self, rows: &[Row]) -> Result<Figure> {
        let planes = || planes::Slice::each(&rows[0].runs[0].problem, &self.planes);
        match &self.kind {
            Kind::Points => planes::points(rows, &planes()?[0], [[f64::MIN, f64::MAX]; 2]),
            Kind::CloseUp(window) => planes::points(rows, &planes()?[0], *window),
            Kind::Solution => planes::solutions(rows, &planes()?),
            Kind::Errors => planes::errors(rows, &planes()?),
            Kind::Profile { from, to } => curves::profiles(rows, from, to),
            Kind::Cosines => Ok(curves::cosines(rows)),
            Kind::Convergence => Ok(curves::convergence(rows)),
            Kind::Seeds => Ok(curves::seeds(rows)),
        }
    }

    /// The caption, and how to read a figure of this kind.
    pub(crate) fn legend(&self) -> String {
        let reading = match self.kind {
            Kind::Cosines => {
                "Above: the mean cosine between pairs of terms' gradients, before surgery. Below: that between each \
                 gradient and the update. Up to three seeds are pooled over training, and rules mark the means."
            }
            Kind::Seeds => "Each curve is one seed's error, averaged over the subdomains.",
            _ => "The first seed is shown.",
        };
        format!("{} {reading}", self.caption)
    }

    /// Its file, from the folder `docs`.
    pub(crate) fn link(&self) -> String {
        format!("figures/reproduction/{}.svg", self.name)
    }

    pub(crate) fn is_committed(&self) -> bool {
        self.key && crate::root().join("docs").join(self.link()).exists()
    }
}

impl Drawn<'_> {
    /// Writes a key figure to its file.
    pub(crate) fn commit(&self) -> Result<()> {
        if self.sketch.key {
            crate::write(&format!("docs/{}", self.sketch.link()), &self.figure.to_svg())
        } else {
            Ok(())
        }
    }
}

/// The reference's first field at the points.
fn reference(run: &Run, oracle: &Oracle, points: &Located) -> Vec<f64> {
    seamline_report::reference(&run.problem, oracle, points).swap_remove(0)
}
