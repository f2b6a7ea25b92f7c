//! A bounding volume hierarchy, to find the few boxes near a place among many.

use crate::Bounds;

/// A binary tree of boxes, in depth-first order.
pub(crate) struct Index {
    nodes: Vec<Node>,
}

struct Node {
    bounds: Bounds,
    content: Content,
}

enum Content {
    Item(usize),
    /// The number of nodes that follow this one and lie under it.
    Descendants(usize),
}

impl Index {
    /// Items are numbered in the order given.
    pub(crate) fn new(boxes: impl IntoIterator<Item = Bounds>) -> Self {
        let mut items: Vec<_> = boxes.into_iter().enumerate().collect();
        let mut index = Self { nodes: Vec::with_capacity(2 * items.len()) };
        index.add(&mut items);
        index
    }

    fn add(&mut self, items: &mut [(usize, Bounds)]) {
        let Some(bounds) = items.iter().map(|item| item.1).reduce(Bounds::union) else { return };
        if let [(item, _)] = *items {
            self.nodes.push(Node { bounds, content: Content::Item(item) });
            return;
        }
        self.nodes.push(Node { bounds, content: Content::Descendants(2 * items.len() - 2) });
        let axis = (bounds.upper - bounds.lower).imax();
        items.sort_by(|a, b| a.1.center()[axis].total_cmp(&b.1.center()[axis]));
        let (first, second) = items.split_at_mut(items.len() / 2);
        self.add(first);
        self.add(second);
    }

    /// The items whose boxes meet `place`, in no particular order.
    pub(crate) fn near(&self, place: Bounds) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while let Some(node) = self.nodes.get(next) {
                next += 1;
                match (node.bounds.meets(&place), &node.content) {
                    (true, Content::Item(item)) => return Some(*item),
                    (false, Content::Descendants(count)) => next += count,
                    _ => {}
                }
            }
            None
        })
    }
}
