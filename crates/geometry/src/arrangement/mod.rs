//! Cuts the faces of all primitives into pieces that no other face crosses.

mod chains;
mod curves;
mod faces;
mod facets;
mod sorting;

pub(crate) use sorting::{Contact, Sorted, sort};

use crate::index::Index;
use crate::patch::Patch;
use crate::primitive::{Location, Names, Primitive};
use crate::scene::Scene;
use crate::{Bounds, Point};

/// The edges of a polygon with more than this many are joined into chains, as those of a plane mesh are.
const MOST_LONE_EDGES: usize = 128;

/// A patch that has the same primitives on each side all over.
struct Piece {
    patch: Patch,
    /// Some point of the patch, away from its edges.
    point: Point,
    normal: Point,
    /// The primitives that hold the space just behind the patch, and just ahead of it.
    sides: [Vec<usize>; 2],
    /// The primitives with a face here.
    faces: Vec<usize>,
    /// What the meshes among them call it.
    names: Vec<Names>,
}

struct Arrangement<'a> {
    scene: &'a Scene,
    index: Index,
}

impl<'a> Arrangement<'a> {
    fn new(scene: &'a Scene) -> Self {
        Self { scene, index: Index::new(scene.primitives.iter().map(Primitive::bounds)) }
    }

    /// The pieces of a primitive's faces. Where faces coincide, the first primitive has the piece, but a
    /// polyhedron goes before all others, since only it divides its faces by their names.
    fn pieces(&self, id: usize) -> impl Iterator<Item = Piece> {
        let mut pieces = match &self.scene.primitives[id] {
            Primitive::Cuboid(bounds) if bounds.dimension == 2 => self.cut_edges(id, &curves::sides(bounds)),
            Primitive::Cuboid(bounds) => self.cut_cuboid(bounds),
            Primitive::Polygon(outline) if outline.is_mesh() || outline.edges.len() > MOST_LONE_EDGES => {
                self.cut_outline(id, outline)
            }
            Primitive::Polygon(polygon) => self.cut_edges(id, &polygon.edges),
            Primitive::Polar(curve) => self.cut_polar(id, curve),
            Primitive::Ball(ball) => self.cut_sphere(ball),
            Primitive::Cylinder(cylinder) => self.cut_cylinder(id, cylinder),
            Primitive::Polyhedron(solid) => self.cut_polyhedron(id, solid),
        };
        let rank = |&&face: &&usize| (!matches!(self.scene.primitives[face], Primitive::Polyhedron(_)), face);
        pieces.retain(|piece| piece.faces.iter().min_by_key(rank) == Some(&id));
        pieces.into_iter()
    }

    /// The primitives that come within the tolerance of a place, in order.
    fn near(&self, place: Bounds) -> Vec<(usize, &'a Primitive)> {
        let mut ids: Vec<_> = self.index.near(place.grown(self.scene.tolerance)).collect();
        ids.sort_unstable();
        ids.into_iter().map(|id| (id, &self.scene.primitives[id])).collect()
    }
}

impl Piece {
    fn new(
        patch: Patch,
        (point, normal): (Point, Point),
        locations: impl IntoIterator<Item = (usize, Location)>,
    ) -> Self {
        let mut piece = Self { patch, point, normal, sides: Default::default(), faces: Vec::new(), names: Vec::new() };
        for (id, location) in locations {
            match location {
                Location::Outside => {}
                Location::Inside => piece.sides.iter_mut().for_each(|side| side.push(id)),
                Location::On(outward) => {
                    piece.sides[usize::from(outward.dot(&normal) < 0.0)].push(id);
                    piece.faces.push(id);
                }
            }
        }
        piece
    }
}
