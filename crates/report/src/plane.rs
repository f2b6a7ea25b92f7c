//! Planes through a problem's space and time.

use seamline_pde_zoo::Problem;
use seamline_plot::{Aspect, Field, Grid};
use seamline_results::Located;
use seamline_sampling::Cloud;

/// A plane that is more elongated than this would be a sliver at equal aspect, so it is stretched.
const MOST_ELONGATION: f64 = 8.0;

/// The centres of the cells of a raster that spans two of a problem's variables.
#[derive(Clone, Debug)]
pub struct Plane {
    /// The indices of the two variables among [`Problem::variables`].
    pub axes: [usize; 2],
    /// Their names.
    pub labels: [String; 2],
    /// The centres, in the order of a field's values.
    pub located: Located,
    pub(crate) grid: Grid,
    pub(crate) aspect: Aspect,
}

impl Plane {
    /// The plane through a point that has a value for each variable, with `cells` along each side.
    pub fn new(problem: &Problem, axes: [usize; 2], through: &[f64], cells: usize) -> Self {
        Self::across(problem, &intervals(problem), axes, through, cells)
    }

    /// The same, but it spans given intervals of the variables, which may reach beyond the domain.
    pub(crate) fn across(
        problem: &Problem,
        intervals: &[[f64; 2]],
        axes: [usize; 2],
        through: &[f64],
        cells: usize,
    ) -> Self {
        let variables = problem.variables();
        let [x, y] = axes.map(|axis| intervals[axis]);
        let grid = Grid { x, y, columns: cells, rows: cells };
        let column = |(axis, &fixed): (usize, &f64)| {
            let own = axes.iter().position(|&own| own == axis);
            grid.centres().map(|centre| own.map_or(fixed, |own| centre[own])).collect()
        };
        let located = Located::new(problem, Cloud::new(through.iter().enumerate().map(column).collect()));
        Self {
            axes,
            labels: axes.map(|axis| variables[axis].clone()),
            located,
            grid,
            aspect: aspect_of(problem, intervals, axes),
        }
    }

    /// A raster of values at the centres.
    ///
    /// # Panics
    /// Without one value for each.
    pub fn field(&self, title: impl Into<String>, values: Vec<f64>) -> Field {
        let field = Field::new(title, self.grid, values).expect("there is a value for each centre");
        field.labels(&self.labels[0], &self.labels[1]).aspect(self.aspect)
    }
}

/// The range of each variable.
pub fn intervals(problem: &Problem) -> Vec<[f64; 2]> {
    problem.intervals()
}

/// The point that is the same `fraction` of the way along each variable.
pub(crate) fn point_at(problem: &Problem, fraction: f64) -> Vec<f64> {
    intervals(problem).into_iter().map(|interval| along(interval, fraction)).collect()
}

pub(crate) fn along([start, end]: [f64; 2], fraction: f64) -> f64 {
    start * (1.0 - fraction) + end * fraction
}

pub(crate) fn aspect(problem: &Problem, axes: [usize; 2]) -> Aspect {
    aspect_of(problem, &intervals(problem), axes)
}

fn aspect_of(problem: &Problem, intervals: &[[f64; 2]], axes: [usize; 2]) -> Aspect {
    let [width, height] = axes.map(|axis| intervals[axis][1] - intervals[axis][0]);
    let is_spatial = axes[1] < problem.coordinates.len();
    if is_spatial && (width / height).max(height / width) <= MOST_ELONGATION {
        Aspect::Equal
    } else {
        Aspect::Stretched
    }
}

/// The planes across each axis of a solid, as the two axes that they span and the one that they cross.
pub(crate) const SLICES: [([usize; 2], usize); 3] = [([0, 1], 2), ([0, 2], 1), ([1, 2], 0)];

/// How far along an axis a slice lies. Many solutions vanish in the very middle, and many interfaces lie there.
pub(crate) const OFF_CENTRE: f64 = 0.45;
