//! Cuts that follow from the problem, and not from an error.

use super::Element;
use super::refine::halved;
use crate::dense::largest;
use crate::formulation::Formulation;

/// The mesh with each cell halved along its own list of axes.
pub(crate) fn halve_along(formulation: &Formulation, mesh: &[Element], axes: &[Vec<usize>]) -> Vec<Element> {
    mesh.iter().zip(axes).flat_map(|(element, axes)| halved(formulation, element.clone(), axes)).collect()
}

/// The mesh with the widest cells halved, along the axes on which they are so wide.
pub(crate) fn halve_widest(formulation: &Formulation, mesh: &[Element]) -> Vec<Element> {
    let axes = 0..formulation.dimension;
    let widest = largest(mesh.iter().flat_map(|element| axes.clone().map(|axis| element.width(axis))));
    let of_cell = |element: &Element| Vec::from_iter(axes.clone().filter(|&axis| element.width(axis) > 0.7 * widest));
    halve_along(formulation, mesh, &Vec::from_iter(mesh.iter().map(of_cell)))
}
