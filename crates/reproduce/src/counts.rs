//! Tables 1 and 9, counted from the loss terms that training builds for each problem.

use std::collections::BTreeMap;

use anyhow::Result;
use seamline_pde_zoo::{Coupling, Problem};
use seamline_plot::Table;
use seamline_plot::text::BLANK;
use seamline_trainer::{Options, Term, collocation_points};
use serde::Deserialize;

use crate::experiment::Experiment;
use crate::report::Section;

pub(crate) const NAMES: [&str; 2] = ["table1", "table9"];

/// What the paper counts for a problem.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Counts {
    conflicts: usize,
    /// By the term's name.
    points: BTreeMap<String, usize>,
}

/// The two tables, over the first row of each experiment that has the paper's counts.
pub(crate) fn sections(experiments: &[Experiment]) -> Result<[Section<'static>; 2]> {
    let mut overview = Table::new(["Problem", "Dimension", "Interfaces", "Matched", "Terms", "Conflicts", "Paper"]);
    let mut points = Table::new(["Problem", "Term", "Points", "Paper"]);
    for experiment in experiments {
        let Some(paper) = &experiment.notes.counts else { continue };
        let mut plan = experiment.unscored();
        plan.rows.truncate(1);
        let problem = &plan.problems()?[0];
        let clouds = collocation_points(problem, &Options::default())?;
        overview = overview.row(overview_row(problem, &Vec::from_iter(clouds.iter().map(|&(term, _)| term)), paper));
        for (term, cloud) in clouds {
            let name = term.name(problem);
            let published = paper.points.get(&name).map_or(BLANK.to_owned(), usize::to_string);
            points = points.row([problem.name.clone(), name, cloud.len().to_string(), published]);
        }
    }
    let conflicts = "Terms are by subdomain. As in the paper, each pair of a subdomain's terms is a possible conflict, \
                     and each interface is one more.";
    let sampling = "A face that lies inside a neighbour has no boundary points here. The paper's counts for 2D Poisson \
                    do not fit a square that is cut in two: they give Ω2 five edges, and the interface a 2D grid.";
    Ok([
        Section::plain(NAMES[0], "Table 1: the problems and their gradient conflicts", conflicts, overview),
        Section::plain(NAMES[1], "Table 9: collocation points", sampling, points),
    ])
}

fn overview_row(problem: &Problem, terms: &[Term], paper: &Counts) -> [String; 7] {
    let involving = |subdomain| terms.iter().filter(|term| term.subdomains().contains(&subdomain)).count();
    let counts = Vec::from_iter((0..problem.subdomains.len()).map(involving));
    let within: usize = counts.iter().map(|count| count * count.saturating_sub(1) / 2).sum();
    let interfaces = problem.geometry.interfaces();
    let overlapping = interfaces.iter().any(|interface| interface.overlap.is_some());
    [
        problem.name.clone(),
        problem.coordinates.len().to_string(),
        if overlapping { "overlapping" } else { "touching" }.to_owned(),
        Vec::from_iter(problem.interfaces.couplings.iter().flatten().map(coupling_name)).join(", "),
        Vec::from_iter(counts.iter().map(usize::to_string)).join(", "),
        format!("{within} + {} = {}", interfaces.len(), within + interfaces.len()),
        paper.conflicts.to_string(),
    ]
}

fn coupling_name(coupling: &Coupling) -> &'static str {
    match coupling {
        Coupling::Value => "value",
        Coupling::Flux => "flux",
        Coupling::Gradient => "gradient",
        Coupling::Hessian => "hessian",
        Coupling::Residual => "residual",
        Coupling::Formula(_) => "a formula",
    }
}
