//! Takes back refinement that a march no longer needs, as when a front has moved on.

use std::collections::BTreeMap;

use super::{Element, Landmarks, Shape, lowest_degree};
use crate::formulation::Formulation;

/// Joins halves, or lowers degrees, where the tail would stay below `allowance`.
pub(crate) fn coarsen(
    formulation: &Formulation,
    landmarks: &Landmarks,
    mesh: &[Element],
    shapes: &[Shape],
    allowance: impl Fn(usize) -> f64,
) -> Vec<Element> {
    let mut parents = BTreeMap::<Vec<u64>, (Element, Vec<usize>)>::new();
    for (index, element) in mesh.iter().enumerate() {
        // Doubling a cell's width multiplies its tail by about 2^(degree + 1).
        let has_room = shapes[index].tails[0] * 2f64.powi(element.cell.degree as i32 + 1) < allowance(index);
        if let Some(&(axis, interval)) = element.ancestry.last().filter(|_| has_room && element.is_full) {
            let mut parent = element.clone();
            parent.ancestry.pop();
            *parent.interval_mut(axis) = interval;
            let key = parent.cell.space.iter().flatten().map(|end| end.to_bits()).chain([parent.cell.subdomain as u64]);
            parents.entry(key.collect()).or_insert((parent, Vec::new())).1.push(index);
        }
    }
    let mut coarser = Vec::from_iter(mesh.iter().enumerate().map(|(index, element)| {
        let Shape { tails, decay, .. } = &shapes[index];
        let mut element = element.clone();
        if element.cell.degree > lowest_degree(formulation) + 2 && tails[0] / decay[0].powi(2) < allowance(index) {
            element.cell.degree -= 1;
        }
        Some(element)
    }));
    for (mut parent, halves) in parents.into_values() {
        if let [first, second] = halves[..] {
            parent.cell.degree = mesh[first].cell.degree.max(mesh[second].cell.degree);
            if let [parent] = &landmarks.apply(formulation, vec![parent], formulation.dimension)[..] {
                coarser[first] = Some(parent.clone());
                coarser[second] = None;
            }
        }
    }
    coarser.into_iter().flatten().collect()
}
