//! Figures in a plane: collocation points, solutions and errors.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use seamline_geometry::Point;
use seamline_pde_zoo::Problem;
use seamline_plot::{ColourScale, Field, Figure, Grid, Points};
use seamline_trainer::{Options, Oracle, Run, collocation_points};

use super::{Row, by_subdomain, figure_for, reference};

/// The cells along each side of a field.
const CELLS: usize = 120;
/// The span of an error's colour bar.
const DECADES: f64 = 4.0;

/// A 2D domain, or a slice of a 3D one.
pub(super) struct Plane {
    /// What a panel's title says of it.
    suffix: String,
    axes: [usize; 2],
    labels: [String; 2],
    grid: Grid,
    /// The centres of the grid's cells.
    points: Vec<Point>,
}

impl Plane {
    pub(super) fn each(problem: &Problem, slices: &[BTreeMap<String, f64>]) -> Result<Vec<Self>> {
        if slices.is_empty() {
            return Ok(vec![Self::new(problem, [0, 1], 0.0, String::new())]);
        }
        let slice = |(name, &offset): (&String, &f64)| {
            let across = problem.coordinates.iter().position(|axis| axis == name);
            let axes = [[1, 2], [0, 2], [0, 1]][across.with_context(|| format!("`{name}` is not a coordinate"))?];
            Ok(Self::new(problem, axes, offset, format!(", {name} = {offset}")))
        };
        slices.iter().flatten().map(slice).collect()
    }

    fn new(problem: &Problem, axes: [usize; 2], offset: f64, suffix: String) -> Self {
        let bounds = problem.geometry.bounds();
        let [x, y] = axes.map(|axis| [bounds.lower[axis], bounds.upper[axis]]);
        let grid = Grid { x, y, columns: CELLS, rows: CELLS };
        let place = |centre: [f64; 2]| {
            Point::from_fn(|axis, _| axes.iter().position(|&own| own == axis).map_or(offset, |index| centre[index]))
        };
        let labels = axes.map(|axis| problem.coordinates[axis].clone());
        Self { suffix, axes, labels, grid, points: grid.centres().map(place).collect() }
    }

    fn field(&self, title: &str, values: Vec<f64>) -> Result<Field> {
        Ok(Field::new(format!("{title}{}", self.suffix), self.grid, values)?.labels(&self.labels[0], &self.labels[1]))
    }

    /// At each point, the value of the first subdomain that holds it.
    fn solution(&self, run: &Run) -> Vec<f64> {
        let parts = by_subdomain(run, &self.points);
        let first = |point: usize| parts.iter().map(|part| part[point]).find(|value| !value.is_nan());
        (0..self.points.len()).map(|point| first(point).unwrap_or(f64::NAN)).collect()
    }
}

/// The points are projected on the plane, where those that coincide count once, and clipped to the window.
pub(super) fn points(rows: &[Row], plane: &Plane, window: [[f64; 2]; 2]) -> Result<Figure> {
    let mut figure = figure_for(rows.len());
    for Row { label, runs } in rows {
        let Run { problem, solution } = runs[0];
        let mut panel = Points::new(*label).labels(&plane.labels[0], &plane.labels[1]);
        for (term, cloud) in
            collocation_points(problem, &Options { seed: solution.summary.seed, ..Options::default() })?
        {
            let mut marks = Vec::from_iter((0..cloud.len()).map(|i| plane.axes.map(|axis| cloud.coordinates[axis][i])));
            marks.retain(|mark| mark.iter().zip(window).all(|(along, [low, high])| (low..=high).contains(along)));
            marks.sort_unstable_by_key(|mark| mark.map(f64::to_bits));
            marks.dedup();
            panel = panel.set(term.name(problem), marks);
        }
        figure = figure.panel(panel);
    }
    Ok(figure)
}

fn references(run: &Run, planes: &[Plane]) -> Result<Vec<Vec<f64>>> {
    let oracle = Oracle::new(&run.problem)?;
    planes.iter().map(|plane| reference(&oracle, run, &plane.points)).collect()
}

/// The reference and then each row, all in the reference's colours.
pub(super) fn solutions(rows: &[Row], planes: &[Plane]) -> Result<Figure> {
    let (exact, mut fields) = (references(rows[0].runs[0], planes)?, Vec::new());
    let range = |values: &[f64]| [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
    for (plane, exact) in planes.iter().zip(&exact) {
        fields.push(plane.field("Reference", exact.clone())?.range(range(exact)));
    }
    for Row { label, runs } in rows {
        for (plane, exact) in planes.iter().zip(&exact) {
            fields.push(plane.field(label, plane.solution(runs[0]))?.range(range(exact)));
        }
    }
    Ok(figure_for(fields.len()).panels(fields))
}

/// All panels share one logarithmic scale, which ends at the largest error.
pub(super) fn errors(rows: &[Row], planes: &[Plane]) -> Result<Figure> {
    let (exact, mut fields, mut largest) = (references(rows[0].runs[0], planes)?, Vec::new(), 0.0);
    for Row { label, runs } in rows {
        for (plane, exact) in planes.iter().zip(&exact) {
            let errors = Vec::from_iter(plane.solution(runs[0]).iter().zip(exact).map(|(u, exact)| (u - exact).abs()));
            largest = errors.iter().copied().fold(largest, f64::max);
            fields.push(plane.field(label, errors)?.scale(ColourScale::Logarithmic));
        }
    }
    let range = [largest / 10f64.powf(DECADES), largest];
    Ok(figure_for(fields.len()).panels(fields.into_iter().map(|field| field.range(range))))
}
