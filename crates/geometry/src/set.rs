//! Set operations over numbered primitives, evaluated in three-valued logic.

use std::sync::Arc;

use crate::index::Index;
use crate::primitive::{Location, Primitive};
use crate::{Bounds, Point};

/// Ordered so that a union is a maximum and an intersection a minimum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Membership {
    Out,
    /// Too close to some face for the primitives alone to decide.
    Unsure,
    In,
}

pub(crate) struct Set {
    /// Holds the set, but need not be tight.
    pub bounds: Bounds,
    node: Node,
}

enum Node {
    Primitive(usize, Primitive),
    Union(Vec<Arc<Set>>, Index),
    Intersection(Vec<Arc<Set>>),
    Difference(Arc<Set>, Arc<Set>),
}

impl Set {
    pub(crate) fn primitive(id: usize, primitive: Primitive) -> Arc<Self> {
        Arc::new(Self { bounds: primitive.bounds(), node: Node::Primitive(id, primitive) })
    }

    /// Needs at least one operand, like `intersection` and `difference`.
    pub(crate) fn union(sets: Vec<Arc<Self>>) -> Arc<Self> {
        let boxes = sets.iter().map(|set| set.bounds);
        let bounds = boxes.clone().fold(sets[0].bounds, Bounds::union);
        let index = Index::new(boxes);
        Arc::new(Self { bounds, node: Node::Union(sets, index) })
    }

    pub(crate) fn intersection(sets: Vec<Arc<Self>>) -> Arc<Self> {
        let narrow = |bounds: Bounds, set: &Arc<Self>| bounds.intersection(set.bounds).unwrap_or(bounds);
        let bounds = sets.iter().fold(sets[0].bounds, narrow);
        Arc::new(Self { bounds, node: Node::Intersection(sets) })
    }

    pub(crate) fn difference(mut sets: Vec<Arc<Self>>) -> Arc<Self> {
        let first = sets.remove(0);
        if sets.is_empty() {
            return first;
        }
        Arc::new(Self { bounds: first.bounds, node: Node::Difference(first, Self::union(sets)) })
    }

    pub(crate) fn locate(&self, point: &Point, tolerance: f64) -> Membership {
        let place = Bounds::around(*point, tolerance, self.bounds.dimension);
        self.evaluate(&place, &|_, primitive| match primitive.locate(point, tolerance) {
            Location::Inside => Membership::In,
            Location::On(_) => Membership::Unsure,
            Location::Outside => Membership::Out,
        })
    }

    /// Whether the set holds a spot within `place` that lies in just the primitives `inside`.
    pub(crate) fn holds(&self, place: &Bounds, inside: &[usize]) -> bool {
        let member = |id| if inside.contains(&id) { Membership::In } else { Membership::Out };
        self.evaluate(place, &|id, _| member(id)) == Membership::In
    }

    fn evaluate(&self, place: &Bounds, leaf: &impl Fn(usize, &Primitive) -> Membership) -> Membership {
        if !self.bounds.meets(place) {
            return Membership::Out;
        }
        match &self.node {
            Node::Primitive(id, primitive) => leaf(*id, primitive),
            Node::Union(sets, index) => {
                let near = index.near(*place).map(|i| sets[i].evaluate(place, leaf));
                near.fold(Membership::Out, Ord::max)
            }
            Node::Intersection(sets) => sets.iter().map(|set| set.evaluate(place, leaf)).fold(Membership::In, Ord::min),
            Node::Difference(kept, removed) => match kept.evaluate(place, leaf) {
                Membership::Out => Membership::Out,
                kept => match removed.evaluate(place, leaf) {
                    Membership::Out => kept,
                    Membership::Unsure => Membership::Unsure,
                    Membership::In => Membership::Out,
                },
            },
        }
    }
}
