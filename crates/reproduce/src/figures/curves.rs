//! Figures of curves: profiles along a line, densities of cosines, and errors through training.

use anyhow::Result;
use seamline_plot::statistics::mean;
use seamline_plot::{Axis, Density, Figure, Lines, Series};
use seamline_report::{by_subdomain, curve_by_step, line, mark_phases};
use seamline_results::Located;
use seamline_trainer::{Conflict, Oracle, Run};

use super::{Row, reference};
use crate::tables::omega;

/// The intervals along a profile.
const INTERVALS: usize = 240;
/// The plots' black.
const REFERENCE_COLOUR: usize = 6;

/// Each subdomain's network, where it applies, along a line that is plotted by the coordinate that changes most.
pub(super) fn profiles(rows: &[Row], from: &[f64], to: &[f64]) -> Result<Figure> {
    let first = rows[0].runs[0];
    let change = |axis: usize| (to[axis] - from[axis]).abs();
    let axis = (0..from.len()).fold(0, |most, axis| if change(axis) > change(most) { axis } else { most });
    let located = Located::new(&first.problem, line(from, to, INTERVALS + 1));
    let exact = reference(first, &Oracle::new(&first.problem)?, &located);
    let points = &located.points;
    let curve = |label: String, values: &[f64]| {
        Series::new(label, points.coordinates[axis].iter().zip(values).map(|(&x, &u)| [x, u]))
    };
    let panel = |row: &Row| {
        let axes = Lines::new(row.label, Axis::linear(&first.problem.coordinates[axis]), Axis::linear("u"));
        let parts =
            (0..row.runs[0].problem.subdomains.len()).map(|q| (q, by_subdomain(row.runs[0], q, points).swap_remove(0)));
        let parts = parts.filter(|(_, values)| values.iter().any(|value| value.is_finite()));
        let lines = parts.fold(axes, |lines, (q, values)| lines.series(curve(omega(q), &values).colour(q)));
        lines.series(curve("reference".to_owned(), &exact).dashed().colour(REFERENCE_COLOUR))
    };
    Ok(Figure::of(rows.iter().map(panel)))
}

pub(super) fn cosines(rows: &[Row]) -> Figure {
    let subdomains = rows[0].runs[0].problem.subdomains.len();
    let panels = |quantity: &'static str, cosine: fn(&Conflict) -> f64| {
        (0..subdomains).map(move |subdomain| {
            rows.iter().fold(Density::new(omega(subdomain), quantity, [-1.0, 1.0]), |density, row| {
                let records = row.runs.iter().flat_map(|run| &run.solution.history.records);
                density.samples(row.label, records.map(|record| cosine(&record.conflicts[subdomain])))
            })
        })
    };
    Figure::new(subdomains)
        .panels(panels("cosine between terms", |conflict| conflict.between_terms))
        .panels(panels("cosine with the update", |conflict| conflict.with_update))
}

/// Each subdomain's error, with a rule where the optimizer changes.
pub(super) fn convergence(rows: &[Row]) -> Figure {
    let panel = |row: &Row| {
        let run = row.runs[0];
        let curves =
            (0..run.problem.subdomains.len()).map(|q| curve_by_step(omega(q), run, |record| record.relative_l2[q]));
        mark_phases(errors_by_step(rows, row, curves), run)
    };
    Figure::of(rows.iter().map(panel))
}

pub(super) fn seeds(rows: &[Row]) -> Figure {
    let curve =
        |run: &&Run| curve_by_step(format!("seed {}", run.solution.summary.seed), run, |r| mean(&r.relative_l2));
    Figure::of(rows.iter().map(|row| errors_by_step(rows, row, row.runs.iter().map(curve))))
}

/// One row's panel, on an axis that covers the errors of all rows.
fn errors_by_step(all: &[Row], row: &Row, curves: impl Iterator<Item = Series>) -> Lines {
    let records = all.iter().flat_map(|row| &row.runs).flat_map(|run| &run.solution.history.records);
    let errors = records.flat_map(|record| &record.relative_l2).copied();
    let range = [f64::min, f64::max].map(|pick| errors.clone().fold(f64::NAN, pick));
    curves.fold(Lines::new(row.label, Axis::linear("step"), Axis::log("relative L2 error").range(range)), Lines::series)
}
