//! The `periodic` key.

use seamline_geometry::{Decomposition, Surface};

use super::File;
use super::layout::Layout;
use crate::yaml::Node;

/// The points along each axis of a face that must have a counterpart on the opposite face.
const PROBES: usize = 16;

impl File<'_> {
    /// The periodic axes, ascending.
    pub(super) fn periodic(&self, layout: Option<&Layout>) -> Option<Vec<usize>> {
        let Some(node) = self.root.get("periodic") else { return Some(Vec::new()) };
        let names = Vec::from_iter(self.variables.iter().map(String::as_str).zip(0..));
        let mut axes = self.report.list(node, "coordinates", 0..=names.len(), |item| {
            let axis = self.report.choice(item, "coordinate", &names)?;
            if axis < self.coordinates.len() {
                self.check_faces(item, &layout?.geometry, axis)?;
            }
            Some(axis)
        })?;
        axes.sort_unstable();
        axes.dedup();
        Some(axes)
    }

    /// Refuses a domain whose two ends along an axis are not the same flat face.
    fn check_faces(&self, node: &Node, geometry: &Decomposition, axis: usize) -> Option<()> {
        let name = &self.coordinates[axis];
        let period = geometry.bounds().extent(axis);
        let surfaces = (0..geometry.regions().len()).flat_map(|subdomain| geometry.boundary(subdomain));
        let faces = Vec::from_iter(surfaces.filter(|surface| geometry.end_of(surface, axis).is_some()));
        if faces.is_empty() {
            return self.report.refuse(node.error(format!("the domain has no flat ends along `{name}` to join")));
        }
        // The offset is arbitrary, and keeps the probes off the lines where faces tend to meet.
        let fraction = |step: usize| (step as f64 + 0.43) / PROBES as f64;
        let fractions = (0..PROBES * PROBES).map(|step| [fraction(step % PROBES), fraction(step / PROBES)]);
        let mut probes = faces.iter().flat_map(|face| fractions.clone().filter_map(|fractions| face.at(fractions)));
        let Some((point, _)) = probes.find(|(point, normal)| geometry.locate(&(point - normal * period)).is_none())
        else {
            return Some(());
        };
        let place = self.describe(&point.as_slice()[..self.coordinates.len()]);
        self.report.refuse(node.error(format!("the two ends along `{name}` differ: nothing lies opposite {place}")))
    }
}

/// A subdomain's share of the boundary, less the ends of the periodic axes.
pub(super) fn walls(geometry: &Decomposition, subdomain: usize, periodic: &[usize]) -> Vec<Surface> {
    let is_wall = |surface: &&Surface| periodic.iter().all(|&axis| geometry.end_of(surface, axis).is_none());
    geometry.boundary(subdomain).iter().filter(is_wall).cloned().collect()
}
