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
        // By their centres, since long slivers side by side cannot be parted along their length.
        let centers = items.iter().map(|item| item.1.center());
        let (lower, upper) =
            centers.fold((bounds.upper, bounds.lower), |(a, b), center| (a.inf(&center), b.sup(&center)));
        let axis = (upper - lower).imax();
        let middle = |item: &(usize, Bounds)| item.1.lower[axis] + item.1.upper[axis];
        items.select_nth_unstable_by(items.len() / 2, |a, b| middle(a).total_cmp(&middle(b)));
        let (first, second) = items.split_at_mut(items.len() / 2);
        self.add(first);
        self.add(second);
    }

    /// Numbers the items anew so that neighbours are near each other, and returns their old numbers in that order.
    pub(crate) fn renumber(&mut self) -> Vec<usize> {
        let items = self.nodes.iter_mut().filter_map(|node| match &mut node.content {
            Content::Item(item) => Some(item),
            Content::Descendants(_) => None,
        });
        items.zip(0..).map(|(item, number)| std::mem::replace(item, number)).collect()
    }

    /// The items whose boxes meet `place`, in no particular order.
    pub(crate) fn near(&self, place: Bounds) -> impl Iterator<Item = usize> {
        self.matching(move |bounds| bounds.meets(&place))
    }

    /// The items whose boxes pass a test that any box around them passes too.
    pub(crate) fn matching(&self, test: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while let Some(node) = self.nodes.get(next) {
                next += 1;
                match (test(&node.bounds), &node.content) {
                    (true, Content::Item(item)) => return Some(*item),
                    (false, Content::Descendants(count)) => next += count,
                    _ => {}
                }
            }
            None
        })
    }
}
