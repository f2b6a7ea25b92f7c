//! From faces in any order and of any winding to a polyhedron.

use super::MeshError;
use super::sides::{self, Side};
use crate::primitive::{Facet, Names, Polyhedron, Triangle};
use crate::{MAX_TRIANGLES, Point};

/// The triangle across an edge, and whether it winds the other way.
type Neighbour = (usize, bool);

/// The faces of a volume mesh are `wound` alike already, and more than two of them may meet in an edge.
pub(super) fn polyhedron(
    nodes: &[Point],
    faces: &[(Side, Names)],
    wound: bool,
    precision: f64,
) -> Result<Polyhedron, MeshError> {
    let halves = faces.iter().flat_map(|(side, names)| sides::triangles(*side).map(move |corners| (corners, names)));
    let (mut triangles, names): (Vec<_>, Vec<_>) = halves.unzip();
    if triangles.len() > MAX_TRIANGLES {
        return Err(MeshError::TooManyTriangles { found: triangles.len() });
    }
    let shells = if wound { vec![0; triangles.len()] } else { wind(nodes, &mut triangles)? };
    let facets = triangles.iter().zip(names).zip(shells).filter_map(|((corners, names), shell)| {
        Some(Facet { triangle: Triangle::new(corners.map(|node| nodes[node as usize]))?, names: names.clone(), shell })
    });
    Polyhedron::new(&Vec::from_iter(facets), precision)
}

/// Winds each triangle like its neighbours, and numbers it by the first triangle of its shell.
fn wind(nodes: &[Point], triangles: &mut [[u32; 3]]) -> Result<Vec<usize>, MeshError> {
    let neighbours = neighbours(nodes, triangles)?;
    let mut visits: Vec<Option<(usize, bool)>> = vec![None; triangles.len()];
    for shell in 0..triangles.len() {
        let mut pending = Vec::from_iter(visits[shell].is_none().then_some((shell, false)));
        while let Some((triangle, flip)) = pending.pop() {
            match visits[triangle] {
                None => {
                    visits[triangle] = Some((shell, flip));
                    pending.extend(neighbours[triangle].map(|(next, differs)| (next, flip != differs)));
                }
                Some((_, flipped)) if flipped == flip => {}
                // A closed surface with only one side passes through itself.
                Some(_) => {
                    return Err(MeshError::Overlap {
                        point: nodes[triangles[triangle][0] as usize].as_slice().to_vec(),
                    });
                }
            }
        }
    }
    let settle = |(triangle, (shell, flip)): (&mut [u32; 3], _)| {
        if flip {
            triangle.reverse();
        }
        shell
    };
    Ok(triangles.iter_mut().zip(visits.into_iter().flatten()).map(settle).collect())
}

/// Refuses a surface unless each edge has exactly two triangles.
fn neighbours(nodes: &[Point], triangles: &[[u32; 3]]) -> Result<Vec<[Neighbour; 3]>, MeshError> {
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for (triangle, &[a, b, c]) in triangles.iter().enumerate() {
        let sides = [(a, b), (b, c), (c, a)].into_iter().enumerate();
        edges.extend(sides.map(|(side, (from, to))| ([from.min(to), from.max(to)], triangle, side, from < to)));
    }
    edges.sort_unstable_by_key(|edge| edge.0);
    let mut neighbours = vec![[(0, false); 3]; triangles.len()];
    for twins in edges.chunk_by(|a, b| a.0 == b.0) {
        let &[(_, first, first_side, first_rises), (_, second, second_side, second_rises)] = twins else {
            let [from, to] = twins[0].0.map(|node| nodes[node as usize].as_slice().to_vec());
            return Err(match twins.len() {
                1 => MeshError::Open { from, to },
                triangles => MeshError::NonManifold { triangles, from, to },
            });
        };
        neighbours[first][first_side] = (second, first_rises == second_rises);
        neighbours[second][second_side] = (first, first_rises == second_rises);
    }
    Ok(neighbours)
}
