//! The residuals of the equations, and the errors against any reference.

use seamline_expr::{Equation, Program};
use seamline_fem::Oracle;
use seamline_model::Run;
use seamline_pde_zoo::{Reference, Subdomain};
use seamline_results::{Located, Quantities};

use crate::Document;
use crate::scene::{Detail, Drawing, Positions, Samples, Scene, affordable};
use crate::shown::{Columns, MOST_QUANTITIES};
use crate::values::{SharedOracle, distances, reference};

/// About how many values the pictures of the residuals hold together, and as many those of the errors.
const VALUES: usize = 150_000;
/// The most operations of formulas that the residuals' figures may take: a few seconds' worth.
const MOST_OPERATIONS: usize = 500_000_000;
/// The most that a reference's formulas may take. The longer they are, the coarser the pictures of the errors.
const MOST_REFERENCE_OPERATIONS: usize = 50_000_000;

pub(super) fn describe(document: &mut Document, run: &Run, positions: &Positions, oracle: &SharedOracle) {
    let problem = &run.problem;
    // Slices that move as well as time would leave too few values for each picture.
    let positions = if problem.time.is_some() { &positions.with_fixed_slices() } else { positions };
    let detail = Detail {
        points: affordable(run, VALUES) / problem.fields.len().min(MOST_QUANTITIES),
        through: &[],
        window: None,
    };
    let scene = Scene::new(problem, positions, detail);
    document.page.heading(if problem.reference.is_some() { "Residuals and errors" } else { "Residuals" });
    residuals(document, run, &scene);
    match oracle.get() {
        Ok(oracle) if oracle.operations() * detail.points > MOST_REFERENCE_OPERATIONS => {
            let coarser = Detail { points: MOST_REFERENCE_OPERATIONS / oracle.operations(), ..detail };
            errors(document, run, &Scene::new(problem, positions, coarser), oracle);
        }
        Ok(oracle) => errors(document, run, &scene, oracle),
        Err(error) => drop(document.page.paragraph(&format!("The errors are not shown: {error}."))),
    }
}

fn residuals(document: &mut Document, run: &Run, scene: &Scene) {
    let length = |subdomain: &Subdomain| {
        Program::new(&Vec::from_iter(subdomain.equations.iter().map(Equation::residual))).instructions().len()
    };
    if run.problem.subdomains.iter().any(|subdomain| length(subdomain) * scene.points() > MOST_OPERATIONS) {
        document.page.paragraph("The residuals are not shown: the equations are too long to evaluate at every pixel.");
        return;
    }
    if run.problem.subdomains.iter().flat_map(|own| &own.equations).any(|own| own.residual().has_integrals()) {
        document.page.paragraph("The residuals are not shown: the equations have integrals.");
        return;
    }
    let residuals = Quantities::residuals(run);
    let values = scene.evaluate(|located| {
        residuals.at(located).iter().map(|column| column.iter().map(|value| value.abs()).collect()).collect()
    });
    let draw =
        |(column, name)| scene.draw(&values, &Drawing::new(format!("Residual of {name}"), &values, column, true));
    let mut caption =
        "The magnitude of each equation's left side less its right side, in the problem's units.".to_owned();
    if run.solution.model.as_networks().is_none() {
        caption += " It averages out over each cell, so a large residual need not mean a large error.";
    }
    document.frames("residuals", &caption, (0..MOST_QUANTITIES).zip(residuals.names()).flat_map(draw).collect());
}

fn errors(document: &mut Document, run: &Run, scene: &Scene, oracle: &Oracle) {
    let problem = &run.problem;
    let is_known = |field: &usize| match &problem.reference {
        Some(Reference::Table { values, .. }) => values[*field].is_some(),
        Some(Reference::Exact) => problem.subdomains.iter().any(|subdomain| subdomain.exact[*field].is_some()),
        other => other.is_some(),
    };
    let known = Vec::from_iter((0..problem.fields.len()).filter(is_known).take(MOST_QUANTITIES));
    let title = |column: usize| format!("Error of {}", problem.fields[known[column]]);
    let fields = Quantities::fields(run);
    let against = |exact: &Columns, located: &Located| {
        let found = fields.at(located);
        Vec::from_iter(known.iter().map(|&field| distances(&found[field], &exact[field])))
    };
    match &problem.reference {
        None => {}
        Some(Reference::Table { points, values }) => {
            let exact = Vec::from_iter(values.iter().cloned().map(Option::unwrap_or_default));
            let errors = against(&exact, &Located::new(problem, points.clone()));
            let scene = Scene::flat(problem, Detail { points: 0, through: &[], window: None });
            let blank = scene.evaluate(|located| vec![vec![f64::NAN; located.subdomains.len()]]);
            let draw = |column: usize| {
                let samples = Samples { label: "", points, values: &errors[column] };
                scene.draw(&blank, &Drawing::new(title(column), &blank, 0, true).with_samples(samples))
            };
            let caption = "The distance from the reference, at up to 4,000 points of its table, each placed by the variables on the axes alone.";
            document.frames("errors", caption, (0..known.len()).flat_map(draw).collect());
        }
        Some(_) => {
            let values = scene.evaluate(|located| against(&reference(problem, oracle, located), located));
            let draw = |column: usize| scene.draw(&values, &Drawing::new(title(column), &values, column, true));
            let caption = "The distance from the reference, which played no part in solving or in the verdict.";
            document.frames("errors", caption, (0..known.len()).flat_map(draw).collect());
        }
    }
}
