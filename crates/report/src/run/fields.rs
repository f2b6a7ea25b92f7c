//! The fields, their residuals and their errors.

use seamline_expr::{Equation, Program};
use seamline_fem::Oracle;
use seamline_model::Run;
use seamline_pde_zoo::{Problem, Reference, Subdomain};
use seamline_plot::{Axis, Figure, Lines, Series};
use seamline_results::{Located, Quantities};
use seamline_sampling::Cloud;

use super::scene::{Columns, Layer, MOST_QUANTITIES, Scene};
use crate::Document;
use crate::values::{distances, pairs, reference};

/// The most operations of formulas that the residuals' figures may take: a few seconds' worth.
const MOST_OPERATIONS: usize = 500_000_000;

pub(super) fn describe(document: &mut Document, run: &Run) {
    let problem = &run.problem;
    let scene = Scene::new(problem);
    let fields = Quantities::fields(run);
    let oracle = Oracle::new(problem);
    document.page.heading("Fields");
    solution(document, run, &scene, &fields, oracle.as_ref().ok());

    document.page.heading(if problem.reference.is_some() { "Residuals and errors" } else { "Residuals" });
    residuals(document, run, &scene);
    match &oracle {
        Ok(oracle) => errors(document, problem, &scene, &fields, oracle),
        Err(error) => drop(document.page.paragraph(&format!("The errors are not shown: {error}."))),
    }
}

/// The fields in one figure. Where the report has a slider, this is the frame that it shows first.
pub fn draw_fields(run: &Run) -> Figure {
    let mut scene = Scene::new(&run.problem);
    scene.frames = vec![scene.frames.swap_remove(scene.start)];
    let fields = Quantities::fields(run);
    let (label, figure) = scene.draw(Layer::new(fields.names(), false, &|located| fields.at(located))).swap_remove(0);
    if label.is_empty() { figure } else { figure.note(label) }
}

fn residuals(document: &mut Document, run: &Run, scene: &Scene) {
    let length = |subdomain: &Subdomain| {
        Program::new(&Vec::from_iter(subdomain.equations.iter().map(Equation::residual))).instructions().len()
    };
    let points: usize = scene.frames.iter().flat_map(|(_, views)| views).map(|view| view.located().points.len()).sum();
    if run.problem.subdomains.iter().any(|subdomain| length(subdomain) * points > MOST_OPERATIONS) {
        document.page.paragraph("The residuals are not shown: the equations are too long to evaluate at every pixel.");
        return;
    }
    if run.problem.subdomains.iter().flat_map(|own| &own.equations).any(|own| own.residual().has_integrals()) {
        document.page.paragraph("The residuals are not shown: the equations have integrals.");
        return;
    }
    let residuals = Quantities::residuals(run);
    let titles = Vec::from_iter(residuals.names().iter().map(|name| format!("Residual of {name}")));
    let magnitudes = |located: &Located| {
        residuals.at(located).iter().map(|column| column.iter().map(|value| value.abs()).collect()).collect()
    };
    let mut caption =
        "The magnitude of each equation's left side less its right side, in the problem's units.".to_owned();
    if run.solution.model.as_networks().is_none() {
        caption += " It averages out over each cell, so a large residual need not mean a large error.";
    }
    document.frames("residuals", &caption, scene.draw(Layer::new(&titles, true, &magnitudes)), scene.start);
}

fn solution(document: &mut Document, run: &Run, scene: &Scene, fields: &Quantities, oracle: Option<&Oracle>) {
    let problem = &run.problem;
    let values = |located: &Located| fields.at(located);
    let observed = observations(problem);
    let exact = oracle.map(|oracle| move |located: &Located| reference(problem, oracle, located));
    let plain =
        Layer { reference: exact.as_ref().map(|exact| exact as _), ..Layer::new(fields.names(), false, &values) };
    let is_flat = problem.variables().len() <= 2;
    let samples = observed.as_ref().filter(|_| is_flat).map(|(points, columns)| ("observed", points, columns));
    let mut caption = "The model.".to_owned();
    if samples.is_some() {
        caption += " Dots are observations, on the same scale.";
    }
    if problem.fields.len() > MOST_QUANTITIES {
        caption += &format!(" Figures show the first {MOST_QUANTITIES} fields.");
    }
    document.frames("fields", &caption, scene.draw(Layer { samples, ..plain }), scene.start);
    if problem.coordinates.len() == 1 && problem.time.is_some() {
        let scene = Scene::sliding(problem);
        document.frames("profiles", "The model at one time.", scene.draw(plain), scene.start);
    }
    if let Some((points, columns)) = observed {
        let found = fields.at(&Located::new(problem, points));
        let measured = (0..found.len()).filter(|&field| columns[field].iter().any(|value| value.is_finite()));
        let panel = |field: usize| {
            let misfits =
                Vec::from_iter(columns[field].iter().zip(&found[field]).map(|(observed, found)| observed - found));
            Lines::new(
                format!("Misfit of {}", problem.fields[field]),
                Axis::linear("model"),
                Axis::linear("observed − model"),
            )
            .series(Series::new("", pairs(&found[field], &misfits)).scattered())
        };
        let caption = "Each observation against the model. Noise scatters evenly about zero; a pattern suggests that the equations miss something.";
        document.figure("observations", caption, Figure::of(measured.take(MOST_QUANTITIES).map(panel)));
    }
}

/// All the observed points, and a column for each field with NaN where it was not measured.
fn observations(problem: &Problem) -> Option<(Cloud, Columns)> {
    let mut points = Cloud::default();
    let mut columns = vec![Vec::new(); problem.fields.len()];
    for data in problem.subdomains.iter().flat_map(|subdomain| &subdomain.data) {
        points.append(data.points.clone());
        for (column, values) in columns.iter_mut().zip(&data.values) {
            column.extend(values.iter().flatten());
            column.resize(points.len(), f64::NAN);
        }
    }
    (!points.is_empty()).then_some((points, columns))
}

fn errors(document: &mut Document, problem: &Problem, scene: &Scene, fields: &Quantities, oracle: &Oracle) {
    let is_known = |field: &usize| match &problem.reference {
        Some(Reference::Table { values, .. }) => values[*field].is_some(),
        Some(Reference::Exact) => problem.subdomains.iter().any(|subdomain| subdomain.exact[*field].is_some()),
        other => other.is_some(),
    };
    let known = Vec::from_iter((0..problem.fields.len()).filter(is_known));
    let titles = Vec::from_iter(known.iter().map(|&field| format!("Error of {}", problem.fields[field])));
    let against = |exact: &Columns, located: &Located| {
        let found = fields.at(located);
        Vec::from_iter(known.iter().map(|&field| distances(&found[field], &exact[field])))
    };
    match &problem.reference {
        None => {}
        Some(Reference::Table { points, values }) => {
            let exact = Vec::from_iter(values.iter().cloned().map(Option::unwrap_or_default));
            let errors = against(&exact, &Located::new(problem, points.clone()));
            let blank = |located: &Located| vec![vec![f64::NAN; located.subdomains.len()]; known.len()];
            let layer = Layer { samples: Some(("", points, &errors)), ..Layer::new(&titles, true, &blank) };
            let caption = "The distance from the reference, at up to 4,000 points of its table, each placed by the variables on the axes alone.";
            document.frames("errors", caption, Scene::flat(problem).draw(layer), 0);
        }
        Some(_) => {
            let errors = |located: &Located| against(&reference(problem, oracle, located), located);
            let caption = "The distance from the reference, which played no part in solving or in the verdict.";
            document.frames("errors", caption, scene.draw(Layer::new(&titles, true, &errors)), scene.start);
        }
    }
}
