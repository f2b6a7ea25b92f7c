//! The error that quadrature makes where a field crosses the kink of a table.
//!
//! In `div(k(T)*grad(T))`, the slope of `k` jumps somewhere between two Gauss points, which cannot tell where. So they
//! do not integrate it to the change in `k` across the cell, and the flux errs by that defect. A richer space may make
//! the same error, so comparing the two does not show it.

use seamline_geometry::gauss_legendre;

use crate::sites::{Kind, Rule, Side, Site, points_for};
use crate::space::Space;

/// The relative error of a field, for a relative step of 1 in its flux. On an interval it is at most a quarter of the
/// field's range, whose root mean square is over half of that range.
const RESPONSE: f64 = 0.5;

/// The relative error that kinks cause in a full cell, from the defect along the line through its centre on each axis.
pub(crate) fn hidden_error(space: &Space, index: usize, function: &[f64], unknowns: &[f64]) -> f64 {
    let formulation = space.formulation;
    let dimension = formulation.dimension;
    let element = &space.mesh[index];
    let cell = &element.cell;
    let times = &space.sites[index].times;
    let pieces = &formulation.parts[&cell.subdomain].table_pieces;
    if pieces.list.is_empty() || !element.is_full || !space.sites[index].background.is_empty() {
        return 0.0;
    }
    let count = points_for(cell.degree, dimension);
    let weights = gauss_legendre(count).1;
    let along = |axis: usize, interval: [f64; 2]| {
        let mut line = Vec::from_iter((0..dimension).map(|other| [element.middle(other); 2]));
        line[axis] = interval;
        let sides = vec![Side { index, cell: cell.clone() }];
        let site = Site::new(Kind::Point, pieces, sides, Rule::on_box(line, None, 0, count), times.clone());
        pieces.residuals(&space.values_at(&site, function, unknowns))
    };
    let on_axis = |axis: usize| {
        let [lower, upper] = cell.space[axis];
        let [first, inside, last] = [[lower; 2], [lower, upper], [upper; 2]].map(|interval| along(axis, interval));
        let mut defect = 0.0;
        for value in (0..pieces.list.len()).step_by(dimension + 1) {
            for (time, slopes) in inside[value + 1 + axis].chunks(count).enumerate() {
                let mean_slope: f64 =
                    slopes.iter().zip(weights.iter()).map(|(slope, weight)| slope * weight / 2.0).sum();
                defect += (last[value][time] - first[value][time] - mean_slope * (upper - lower)).abs();
            }
        }
        // The flux errs only through this cell, so its share of a section through the domain counts.
        let share = |other: usize| element.width(other) / formulation.geometry.bounds().extent(other);
        defect / times.len() as f64 * (0..dimension).filter(|&other| other != axis).map(share).product::<f64>()
    };
    RESPONSE * (0..dimension).map(on_axis).sum::<f64>()
}
