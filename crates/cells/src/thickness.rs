//! How thick the body is around each cell. A misfit on the side of a thin body has nowhere to go but along it.

use crate::mesh::Element;
use crate::sites::{Kind, Site};

/// By cell and by axis of space, the least distance through it from wall to wall.
pub(crate) fn thicknesses(mesh: &[Element], sites: &[Site]) -> Vec<[f64; 3]> {
    let mut thicknesses = vec![[f64::INFINITY; 3]; mesh.len()];
    for axis in 0..mesh[0].cell.space.len() {
        let is_across = |site: &&Site| site.kind == Kind::Face && site.normal_axis() == Some(axis);
        let ordered = |site: &Site| {
            let mut pair = [site.sides[0].index, site.sides[1].index];
            pair.sort_by(|&a, &b| mesh[a].middle(axis).total_cmp(&mesh[b].middle(axis)));
            pair
        };
        let mut pairs =
            Vec::from_iter(sites.iter().filter(is_across).map(ordered).filter(|[lower, upper]| lower != upper));
        pairs.sort_by(|a, b| mesh[a[0]].middle(axis).total_cmp(&mesh[b[0]].middle(axis)));
        let below = depths(mesh, axis, pairs.iter().copied());
        pairs.sort_by(|a, b| mesh[b[1]].middle(axis).total_cmp(&mesh[a[1]].middle(axis)));
        let above = depths(mesh, axis, pairs.iter().map(|&[lower, upper]| [upper, lower]));
        for (cell, thickness) in thicknesses.iter_mut().enumerate() {
            thickness[axis] = below[cell] + mesh[cell].width(axis) + above[cell];
        }
    }
    thicknesses
}

/// By cell, the least distance to a wall on one side, given each cell with the next one from that wall onwards.
fn depths(mesh: &[Element], axis: usize, pairs: impl Iterator<Item = [usize; 2]>) -> Vec<f64> {
    let mut depths = vec![None::<f64>; mesh.len()];
    for [nearer, further] in pairs {
        let through = depths[nearer].unwrap_or(0.0) + mesh[nearer].width(axis);
        depths[further] = Some(depths[further].map_or(through, |known| known.min(through)));
    }
    depths.into_iter().map(|depth| depth.unwrap_or(0.0)).collect()
}
