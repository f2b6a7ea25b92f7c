//! Values averaged over the cells of a box.

use std::collections::BTreeMap;

use seamline_sampling::Cloud;

pub(super) fn extent([lower, upper]: [f64; 2]) -> f64 {
    upper - lower
}

/// The root mean square of `values` once each is replaced by the mean in its cell, with `2^level` cells an axis.
pub(super) fn coarsened(values: &[f64], cloud: &Cloud, span: &[[f64; 2]], level: i32) -> f64 {
    let (mut cells, across) = (BTreeMap::new(), 2f64.powi(level));
    for (point, value) in values.iter().enumerate() {
        let along = |axis: usize| (cloud.coordinates[axis][point] - span[axis][0]) / extent(span[axis]) * across;
        let cell = (0..span.len()).fold(0, |cell, axis| cell << level | along(axis).min(across - 1.0) as u64);
        let (sum, count) = cells.entry(cell).or_insert((0.0, 0.0));
        (*sum, *count) = (*sum + value, *count + 1.0);
    }
    (cells.values().map(|(sum, count): &(f64, f64)| sum * sum / count).sum::<f64>() / values.len() as f64).sqrt()
}
