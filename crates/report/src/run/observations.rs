//! What was measured, beside what the model gives.

use seamline_model::Run;
use seamline_plot::{Axis, Figure, Lines, Series};
use seamline_sampling::Cloud;

use crate::Document;
use crate::shown::{Columns, MOST_QUANTITIES, Shown};

/// Measured values: the points, and a column for each quantity with NaN where it was not measured.
pub(super) type Observed = (Cloud, Columns);

/// The observations of the fields, unless there are none.
pub(super) fn of_quantities(shown: &Shown) -> Option<Observed> {
    let problem = &shown.run.problem;
    let mut points = Cloud::default();
    let mut columns = vec![Vec::new(); problem.fields.len()];
    for data in problem.subdomains.iter().flat_map(|subdomain| &subdomain.data) {
        points.append(data.points.clone());
        for (column, values) in columns.iter_mut().zip(&data.values) {
            column.extend(values.iter().flatten());
            column.resize(points.len(), f64::NAN);
        }
    }
    columns.iter().flatten().any(|value| value.is_finite()).then(|| (points, shown.with_quantities(columns)))
}

/// A panel for each field or formula that was observed, with each misfit against the model's value.
pub(super) fn misfits(document: &mut Document, Run { problem, solution }: &Run) {
    let mut by_name: Vec<(&str, Vec<[f64; 2]>)> = Vec::new();
    for (index, subdomain) in problem.subdomains.iter().enumerate() {
        for data in &subdomain.data {
            for ((name, formula), values) in data.quantities(&problem.fields).zip(&data.values) {
                let Some(values) = values.as_ref().filter(|_| !formula.has_integrals()) else { continue };
                let found = solution.model.sampler(&[index], &[formula]).at(&data.points).swap_remove(0);
                let misfits = found.into_iter().zip(values).map(|(found, observed)| [found, observed - found]);
                match by_name.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, known)) => known.extend(misfits),
                    None => by_name.push((name, misfits.collect())),
                }
            }
        }
    }
    let panel = |(name, misfits)| {
        Lines::new(format!("Misfit of {name}"), Axis::linear("model"), Axis::linear("observed − model"))
            .series(Series::new("", misfits).scattered())
    };
    let caption = "Each observation against the model. Noise scatters evenly about zero; a pattern suggests that the equations miss something.";
    document.figure("observations", caption, Figure::of(by_name.into_iter().take(MOST_QUANTITIES).map(panel)));
}
