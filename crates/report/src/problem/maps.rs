//! Maps of the subdomains, the faces and the boundary rules.

use std::collections::{BTreeMap, BTreeSet};

use seamline_geometry::Surface;
use seamline_pde_zoo::{Problem, describe};
use seamline_plot::{Grid, Map};

use super::projection::{Projection, Trace};
use crate::plane::{OFF_CENTRE, Plane, SLICES, point_at};

const CELLS: usize = 300;
/// The most subdomains that have their names written on them.
const NAMED: usize = 16;
/// The plots have this many colours.
const MOST_CURVES: usize = 8;

/// Curves by label, in the order in which the labels first come. Those past the last colour share it.
#[derive(Default)]
struct Curves(Vec<(String, Vec<[f64; 2]>)>);

impl Curves {
    fn add(&mut self, label: String, curve: Vec<[f64; 2]>) {
        match self.0.iter().position(|(known, _)| *known == label) {
            _ if curve.is_empty() => {}
            Some(index) => self.0[index].1.extend(curve),
            None if self.0.len() < MOST_CURVES => self.0.push((label, curve)),
            None => {
                self.0[MOST_CURVES - 1].0 = "the others".to_owned();
                self.0[MOST_CURVES - 1].1.extend(curve);
            }
        }
    }

    fn draw(self, map: Map) -> Map {
        self.0.into_iter().fold(map, |map, (label, curve)| map.curve(label, curve))
    }
}

/// The boundary and the interfaces by their names, over the subdomains unless the problem is a solid.
pub(super) fn faces(problem: &Problem) -> Map {
    let projection = Projection::new(problem);
    let geometry = &problem.geometry;
    let mut curves = Curves::default();
    let mut add = |kind: &str, surface: &Surface| {
        let names = Vec::from_iter(surface.names()).join(", ");
        curves.add(
            if names.is_empty() { kind.to_owned() } else { format!("{kind}: {names}") },
            projection.curve(surface),
        );
    };
    (0..problem.subdomains.len()).flat_map(|q| geometry.boundary(q)).for_each(|surface| add("boundary", surface));
    geometry
        .interfaces()
        .iter()
        .flat_map(|interface| &interface.surfaces)
        .for_each(|surface| add("interface", surface));
    for bounds in geometry.interfaces().iter().filter_map(|interface| interface.overlap.as_ref()?.as_box()) {
        curves.add("overlap".to_owned(), projection.box_edges(&bounds));
    }
    if geometry.dimension() == 3 {
        return curves.draw(projection.map("Faces", CELLS));
    }
    let grid = projection.grid(CELLS);
    let variables = problem.variables().len();
    let middle = point_at(problem, 0.5);
    let locate = |[x, y]: [f64; 2]| problem.locate(&[x, y, middle[variables - 1]][..variables]);
    let regions = grid.centres().map(locate).collect();
    curves.draw(tinted(projection.map("Subdomains and faces", CELLS), problem, grid, regions))
}

/// The boundary, by the rule that applies.
pub(super) fn rules(problem: &Problem) -> Map {
    let projection = Projection::new(problem);
    let mut by_rule = BTreeMap::<_, Vec<_>>::new();
    for subdomain in &problem.subdomains {
        for wall in &subdomain.walls {
            let is_uniform =
                |trace: &Trace| subdomain.rules_at(wall, &trace.points).windows(2).all(|pair| pair[0] == pair[1]);
            let is_rough = projection.traces(wall, false).iter().all(is_uniform);
            for trace in projection.traces(wall, is_rough) {
                let rules = subdomain.rules_at(wall, &trace.points);
                for &rule in BTreeSet::from_iter(&rules) {
                    by_rule.entry(rule).or_default().extend(trace.curve(|point| rules[point] == rule));
                }
            }
        }
    }
    let label = |rule: usize| {
        let rule = &problem.subdomains[0].boundary[rule];
        let Some(item) = rule.item else { return "the axis".to_owned() };
        let mut written = rule.written.clone();
        written.dedup();
        let conditions = if written.is_empty() { "free".to_owned() } else { written.join("; ") };
        match &problem.specification.boundary[item].selector {
            Some(selector) => format!("{conditions} (where {selector})"),
            None => conditions,
        }
    };
    let mut curves = Curves::default();
    by_rule.into_iter().for_each(|(rule, curve)| curves.add(rule.map_or("no rule".to_owned(), label), curve));
    let map = projection.map("Boundary rules", CELLS);
    curves.draw(if problem.coordinates.len() < 3 { map.guide(projection.edges()) } else { map })
}

/// The subdomains of a solid, in a slice across each axis.
pub(super) fn slices(problem: &Problem) -> [Map; 3] {
    let through = point_at(problem, OFF_CENTRE);
    let variables = problem.variables();
    SLICES.map(|(axes, across)| {
        let Plane { labels, located, grid, aspect, .. } = Plane::new(problem, axes, &through, CELLS * 2 / 3);
        let map = Map::new(describe(&variables[across..], [&through[across]]), grid, labels, aspect);
        tinted(map, problem, grid, located.subdomains)
    })
}

fn tinted(map: Map, problem: &Problem, grid: Grid, regions: Vec<Option<usize>>) -> Map {
    let centres = Vec::from_iter(grid.centres());
    let named =
        if (2..=NAMED).contains(&problem.subdomains.len()) { deepest(&regions, grid.columns) } else { Vec::new() };
    let map = named.into_iter().fold(map, |map, (q, cell)| map.name(&problem.subdomains[q].name, centres[cell]));
    map.regions(regions).expect("each cell was located")
}

/// For each region in a raster, the middle one of the cells that lie deepest within it.
fn deepest(regions: &[Option<usize>], columns: usize) -> Vec<(usize, usize)> {
    // The side of the largest square of one region that has the cell as its last corner.
    let mut sides = vec![1; regions.len()];
    let mut best: BTreeMap<usize, (usize, Vec<usize>)> = BTreeMap::new();
    for (cell, region) in regions.iter().enumerate() {
        let Some(region) = *region else { continue };
        if cell >= columns && cell % columns > 0 {
            let side = |other: usize| if regions[other] == Some(region) { sides[other] } else { 0 };
            sides[cell] = 1 + side(cell - 1).min(side(cell - columns)).min(side(cell - columns - 1));
        }
        let (side, cells) = best.entry(region).or_default();
        if sides[cell] > *side {
            (*side, *cells) = (sides[cell], Vec::new());
        }
        if sides[cell] == *side {
            cells.push(cell - (*side - 1) / 2 * (columns + 1));
        }
    }
    best.into_iter().map(|(region, (_, cells))| (region, cells[cells.len() / 2])).collect()
}
