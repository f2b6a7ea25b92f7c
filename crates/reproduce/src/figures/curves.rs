//! Figures of curves: profiles along a line, densities of cosines, and errors through training.

use anyhow::Result;
use seamline_geometry::Point;
use seamline_plot::{Axis, Density, Figure, Lines, Series};
use seamline_summary::statistics::mean;
use seamline_trainer::{Conflict, Oracle, Record, Run};

use super::{Row, by_subdomain, figure_for, reference};
use crate::tables::omega;

/// The intervals along a profile.
const INTERVALS: usize = 240;
/// The plots' black.
const REFERENCE_COLOUR: usize = 6;

/// Each subdomain's network, where it applies, along a line that is plotted by the coordinate that changes most.
pub(super) fn profiles(rows: &[Row], [from, to]: [Point; 2]) -> Result<Figure> {
    let points = Vec::from_iter((0..=INTERVALS).map(|index| from + (to - from) * (index as f64 / INTERVALS as f64)));
    let (first, axis) = (rows[0].runs[0], (to - from).iamax());
    let exact = reference(&Oracle::new(&first.problem)?, first, &points)?;
    let curve =
        |label: String, values: &[f64]| Series::new(label, points.iter().zip(values).map(|(p, &u)| [p[axis], u]));
    let panel = |row: &Row| {
        let axes = Lines::new(row.label, Axis::linear(&first.problem.coordinates[axis]), Axis::linear("u"));
        let parts = by_subdomain(row.runs[0], &points).into_iter().enumerate();
        let parts = parts.filter(|(_, values)| values.iter().any(|value| value.is_finite()));
        let lines = parts.fold(axes, |lines, (q, values)| lines.series(curve(omega(q), &values).colour(q)));
        lines.series(curve("reference".to_owned(), &exact).dashed().colour(REFERENCE_COLOUR))
    };
    Ok(figure_for(rows.len()).panels(rows.iter().map(panel)))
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
        let curves = (0..run.problem.subdomains.len()).map(|q| history(omega(q), run, |record| record.relative_l2[q]));
        let switches = run.solution.history.records.windows(2).filter(|pair| pair[0].phase != pair[1].phase);
        switches.fold(errors_by_step(rows, row, curves), |lines, pair| {
            lines.rule(format!("{} to {}", pair[0].phase, pair[1].phase), pair[0].step as f64)
        })
    };
    figure_for(rows.len()).panels(rows.iter().map(panel))
}

pub(super) fn seeds(rows: &[Row]) -> Figure {
    let curve = |run: &&Run| history(format!("seed {}", run.solution.summary.seed), run, |r| mean(&r.relative_l2));
    figure_for(rows.len()).panels(rows.iter().map(|row| errors_by_step(rows, row, row.runs.iter().map(curve))))
}

fn history(label: String, run: &Run, error: impl Fn(&Record) -> f64) -> Series {
    Series::new(label, run.solution.history.records.iter().map(|record| [record.step as f64, error(record)]))
}

/// One row's panel, on an axis that covers the errors of all rows.
fn errors_by_step(all: &[Row], row: &Row, curves: impl Iterator<Item = Series>) -> Lines {
    let records = all.iter().flat_map(|row| &row.runs).flat_map(|run| &run.solution.history.records);
    let errors = records.flat_map(|record| &record.relative_l2).copied();
    let range = [f64::min, f64::max].map(|pick| errors.clone().fold(f64::NAN, pick));
    curves.fold(Lines::new(row.label, Axis::linear("step"), Axis::log("relative L2 error").range(range)), Lines::series)
}
