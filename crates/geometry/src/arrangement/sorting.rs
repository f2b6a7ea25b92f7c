//! Sorts pieces into outlines, outer boundaries and interfaces, by what lies on their two sides.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Arrangement, Piece};
use crate::index::Index;
use crate::scene::Scene;
use crate::set::{Membership, Set};
use crate::{Bounds, Error, MAX_OVERLAPPING, Point, Surface};

/// The surfaces of a decomposition, not yet merged.
pub(crate) struct Sorted {
    /// All around each part.
    pub outlines: Vec<Vec<Surface>>,
    /// Each part's share of the outer boundary.
    pub boundaries: Vec<Vec<Surface>>,
    pub contacts: BTreeMap<[usize; 2], Contact>,
}

/// What two parts have in common.
#[derive(Default)]
pub(crate) struct Contact {
    /// Where they touch, facing from the first into the second.
    pub seam: Vec<Surface>,
    /// All around their overlap.
    pub overlap: Vec<Surface>,
}

/// Finds all surfaces of the parts, which must lie within the domain and cover it.
pub(crate) fn sort(scene: &Scene, domain: &Arc<Set>, parts: &[Arc<Set>]) -> Result<Sorted, Error> {
    let arrangement = Arrangement::new(scene);
    let index = Index::new(parts.iter().map(|part| part.bounds));
    let lists = vec![Vec::new(); parts.len()];
    let mut sorted = Sorted { outlines: lists.clone(), boundaries: lists, contacts: BTreeMap::new() };
    for piece in (0..scene.primitives.len()).flat_map(|id| arrangement.pieces(id)) {
        let place = Bounds::around(piece.point, scene.resolution(), scene.bounds.dimension);
        let mut near: Vec<_> = index.near(place).collect();
        near.sort_unstable();
        let owners = piece
            .sides
            .each_ref()
            .map(|inside| near.iter().copied().filter(|&q| parts[q].holds(&place, inside)).collect::<Vec<_>>());
        let names = names(scene, &piece, &place);
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            if owners[side].is_empty() && domain.holds(&place, &piece.sides[side]) {
                let gap = Set::difference([std::slice::from_ref(domain), parts].concat());
                return Err(Error::Gap { point: witness(scene, &gap, piece.point, -sign * piece.normal) });
            }
            if owners[side].len() > MAX_OVERLAPPING {
                return Err(Error::TooManyOverlapping { point: scene.coordinates(&piece.point) });
            }
            let surface =
                Surface { patch: piece.patch.clone(), sign, names: names.clone(), tolerance: scene.tolerance };
            sorted.add(&surface, &owners[side], &owners[1 - side]);
        }
    }
    Ok(sorted)
}

impl Sorted {
    /// Files a surface under the parts that end at it, given those behind it and those ahead.
    fn add(&mut self, surface: &Surface, behind: &[usize], ahead: &[usize]) {
        for &q in behind.iter().filter(|q| !ahead.contains(q)) {
            self.outlines[q].push(surface.clone());
            if ahead.is_empty() {
                self.boundaries[q].push(surface.clone());
            }
            for &r in ahead.iter().filter(|&&r| q < r && !behind.contains(&r)) {
                self.contacts.entry([q, r]).or_default().seam.push(surface.clone());
            }
            // If both parts end here, the first of them files the surface.
            for &r in behind.iter().filter(|&&r| q < r || ahead.contains(&r)) {
                self.contacts.entry([q.min(r), q.max(r)]).or_default().overlap.push(surface.clone());
            }
        }
    }
}

/// The names of the shapes whose boundary the piece lies on, and those that meshes give it.
fn names(scene: &Scene, piece: &Piece, place: &Bounds) -> BTreeSet<String> {
    let [behind, ahead] = &piece.sides;
    let named = piece.faces.iter().flat_map(|&id| &scene.names[id]);
    let bounded = named.filter(|(_, set)| set.holds(place, behind) != set.holds(place, ahead));
    bounded.map(|(name, _)| name).chain(piece.names.iter().flat_map(|names| names.iter())).cloned().collect()
}

/// A point well inside a set, found by ever shorter steps inwards from a point of its outline.
fn witness(scene: &Scene, set: &Set, start: Point, inwards: Point) -> Vec<f64> {
    let longest = (scene.bounds.upper - scene.bounds.lower).dot(&inwards.abs());
    let steps = std::iter::successors(Some(longest / 2.0), |step| Some(step / 2.0));
    let inside = steps
        .take_while(|&step| step > scene.tolerance)
        .map(|step| start + step * inwards)
        .find(|point| set.locate(point, scene.tolerance) == Membership::In);
    scene.coordinates(&inside.unwrap_or(start))
}
