//! Whether the shapes are valid, and keep their faces, for all values of the ranges.
//!
//! The shapes are built along lines from the middle of the ranges to each end and to each corner. Sizes and gaps are
//! nearly always monotonic in each range, so those are the values at which they vanish first.

use seamline_geometry::{Decomposition, Surface, bisect};

use super::{File, ranges};
use crate::diagnostics::{Diagnostics, Report};
use crate::range::Range;
use crate::specification::Resources;
use crate::yaml::Node;

/// The values that are tried on the way from the middle to each end of a range.
const STEPS: u32 = 8;

/// Refuses ranges within which the shapes stop being valid, or being like `middle`, and names the values.
pub(super) fn check_shapes(
    root: &Node,
    resources: &Resources,
    ranges: &[Range],
    middle: &Decomposition,
) -> Result<(), Diagnostics> {
    let geometry = |values: &[f64]| {
        let report = Report::default();
        let file = File::new(root, resources, false, &report).map(|file| file.with_ranges_at(ranges, values));
        let layout = file.and_then(File::completed).and_then(|file| file.layout(&file.reader(None, 0.0)));
        report.finish(layout).map(|layout| layout.geometry)
    };
    let expected = faces(middle);
    for (direction, steps) in directions(ranges) {
        let values = |share: f64| Range::values(ranges, &Vec::from_iter(direction.iter().map(|end| share * end)));
        let is_valid = |share: f64| geometry(&values(share)).is_ok_and(|found| faces(&found) == expected);
        let share = |step: u32| f64::from(step) / f64::from(steps);
        let Some(step) = (1..=steps).find(|&step| !is_valid(share(step))) else { continue };
        let limit = values(bisect(share(step - 1), share(step), is_valid));
        let moved = Vec::from_iter((0..ranges.len()).filter(|&index| direction[index] != 0.0));
        let those = Vec::from_iter(moved.iter().map(|&index| ranges[index].clone()));
        let limit = Range::describe(&those, &Vec::from_iter(moved.iter().map(|&index| limit[index])));
        return Err(match geometry(&values(share(step))) {
            Err(faults) => faults.prefixed(&format!("the shapes stop being valid at {limit}")),
            Ok(_) => ranges::entry(root, &those[0])
                .error(format!("the shapes gain or lose a face at {limit}, as when a hole reaches a wall"))
                .with_help("end the range before that value, and solve the rest in another run")
                .into(),
        });
    }
    Ok(())
}

/// The positions of the ends and then of the corners of the ranges that move shapes, each with its number of steps.
fn directions(ranges: &[Range]) -> Vec<(Vec<f64>, u32)> {
    let moving = Vec::from_iter((0..ranges.len()).filter(|&index| ranges[index].moves_shapes));
    let towards = |ends: &[(usize, f64)]| {
        let mut direction = vec![0.0; ranges.len()];
        ends.iter().for_each(|&(index, end)| direction[index] = end);
        direction
    };
    let ends = moving.iter().flat_map(|&index| [-1.0, 1.0].map(|end| (towards(&[(index, end)]), STEPS)));
    let corner = |bits: usize| {
        let end = |(bit, &index): (usize, &usize)| (index, if bits >> bit & 1 == 1 { 1.0 } else { -1.0 });
        (towards(&Vec::from_iter(moving.iter().enumerate().map(end))), 1)
    };
    ends.chain((0..1 << moving.len()).filter(|_| moving.len() > 1).map(corner)).collect()
}

/// What tells the faces of a geometry apart, whatever their sizes and places.
#[derive(PartialEq)]
struct Face {
    /// The subdomains on its two sides, which are the same on the boundary.
    between: [usize; 2],
    names: Vec<String>,
    /// Whether it is a curve without ends.
    is_loop: bool,
}

fn faces(geometry: &Decomposition) -> Vec<Face> {
    let face = |(between, surface): ([usize; 2], &Surface)| {
        let ends = surface.at([0.0; 2]).zip(surface.at([1.0; 2])).filter(|_| surface.dimension() == 2);
        let is_loop = ends.is_some_and(|((first, _), (last, _))| (first - last).norm() <= geometry.tolerance());
        Face { between, names: surface.names().map(str::to_owned).collect(), is_loop }
    };
    geometry.faces().map(face).collect()
}
