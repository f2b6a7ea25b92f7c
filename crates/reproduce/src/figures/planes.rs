//! Figures in a plane: collocation points, solutions and errors.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use seamline_pde_zoo::Problem;
use seamline_plot::{ColourScale, Field, Figure, Points, extent};
use seamline_report::{Plane, points_panel};
use seamline_results::{Located, Quantities};
use seamline_trainer::{Options, Oracle, Run, collocation_points};

use super::{Row, reference};

/// The cells along each side of a field.
const CELLS: usize = 120;
/// The span of an error's colour bar.
const DECADES: f64 = 4.0;

/// A 2D domain, or a slice of a 3D one.
pub(super) struct Slice {
    /// What a panel's title says of it.
    suffix: String,
    plane: Plane,
}

impl Slice {
    pub(super) fn each(problem: &Problem, slices: &[BTreeMap<String, f64>]) -> Result<Vec<Self>> {
        let plane = |axes, offset| Plane::new(problem, axes, &vec![offset; problem.coordinates.len()], CELLS);
        if slices.is_empty() {
            return Ok(vec![Self { suffix: String::new(), plane: plane([0, 1], 0.0) }]);
        }
        let slice = |(name, &offset): (&String, &f64)| {
            let across = problem.coordinates.iter().position(|axis| axis == name);
            let axes = [[1, 2], [0, 2], [0, 1]][across.with_context(|| format!("`{name}` is not a coordinate"))?];
            Ok(Self { suffix: format!(", {name} = {offset}"), plane: plane(axes, offset) })
        };
        slices.iter().flatten().map(slice).collect()
    }

    fn field(&self, title: &str, values: Vec<f64>) -> Field {
        self.plane.field(format!("{title}{}", self.suffix), values)
    }

    /// Each row has subdomains of its own.
    fn solution(&self, run: &Run) -> Vec<f64> {
        Quantities::fields(run).at(&Located::new(&run.problem, self.plane.located.points.clone())).swap_remove(0)
    }
}

/// The points are projected on the plane, and clipped to the window.
pub(super) fn points(rows: &[Row], Slice { plane, .. }: &Slice, window: [[f64; 2]; 2]) -> Result<Figure> {
    let is_in_window =
        |mark: &[f64; 2]| mark.iter().zip(window).all(|(along, [low, high])| (low..=high).contains(along));
    let panel = |Row { label, runs }: &Row| {
        let Run { problem, solution } = runs[0];
        let clouds = collocation_points(problem, &Options { seed: solution.summary.seed, ..Options::default() })?;
        Ok(points_panel(
            Points::new(*label).labels(&plane.labels[0], &plane.labels[1]),
            clouds.into_iter().map(|(term, cloud)| (term.name(problem), cloud)),
            |point| Some(plane.axes.map(|axis| point[axis])).filter(is_in_window),
        ))
    };
    Ok(Figure::of(rows.iter().map(panel).collect::<Result<Vec<_>>>()?))
}

fn references(run: &Run, slices: &[Slice]) -> Result<Vec<Vec<f64>>> {
    let oracle = Oracle::new(&run.problem)?;
    Ok(slices.iter().map(|slice| reference(run, &oracle, &slice.plane.located)).collect())
}

/// The reference and then each row, all in the reference's colours.
pub(super) fn solutions(rows: &[Row], slices: &[Slice]) -> Result<Figure> {
    let (exact, mut fields) = (references(rows[0].runs[0], slices)?, Vec::new());
    let range = |values: &[f64]| extent(values.iter().copied()).unwrap_or_default();
    for (slice, exact) in slices.iter().zip(&exact) {
        fields.push(slice.field("Reference", exact.clone()).range(range(exact)));
    }
    for Row { label, runs } in rows {
        for (slice, exact) in slices.iter().zip(&exact) {
            fields.push(slice.field(label, slice.solution(runs[0])).range(range(exact)));
        }
    }
    Ok(Figure::of(fields))
}

/// All panels share one logarithmic scale, which ends at the largest error.
pub(super) fn errors(rows: &[Row], slices: &[Slice]) -> Result<Figure> {
    let (exact, mut fields, mut largest) = (references(rows[0].runs[0], slices)?, Vec::new(), 0.0);
    for Row { label, runs } in rows {
        for (slice, exact) in slices.iter().zip(&exact) {
            let errors = Vec::from_iter(slice.solution(runs[0]).iter().zip(exact).map(|(u, exact)| (u - exact).abs()));
            largest = errors.iter().copied().fold(largest, f64::max);
            fields.push(slice.field(label, errors).scale(ColourScale::Logarithmic));
        }
    }
    let range = [largest / 10f64.powf(DECADES), largest];
    Ok(Figure::of(fields.into_iter().map(|field| field.range(range))))
}
