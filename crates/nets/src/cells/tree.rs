//! A hierarchy of boxes, to find those near a point or another box.

use seamline_expr::MAX_AXES;

type Corners = [[f64; 2]; MAX_AXES];

/// A bounding-volume hierarchy over boxes with up to four axes.
#[derive(Clone, Debug, Default)]
pub struct BoxTree {
    /// In depth-first order, so that a node's first child follows it.
    nodes: Vec<Node>,
    axes: usize,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Corners,
    /// The position of the first node that is not below this one.
    end: usize,
    /// The number of the box, in a leaf.
    item: usize,
}

impl BoxTree {
    /// Indexes boxes, each with its number.
    pub fn new<'a>(boxes: impl IntoIterator<Item = (usize, &'a [[f64; 2]])>) -> Self {
        let mut tree = Self::default();
        let mut items = Vec::from_iter(boxes.into_iter().map(|(item, bounds)| {
            tree.axes = bounds.len();
            (item, std::array::from_fn(|axis| bounds.get(axis).copied().unwrap_or([0.0, 1.0])))
        }));
        if !items.is_empty() {
            tree.add(&mut items);
        }
        tree
    }

    fn add(&mut self, items: &mut [(usize, Corners)]) {
        let union = |a: Corners, b: Corners| std::array::from_fn(|i| [a[i][0].min(b[i][0]), a[i][1].max(b[i][1])]);
        let bounds = items.iter().map(|item| item.1).fold(items[0].1, union);
        let position = self.nodes.len();
        self.nodes.push(Node { bounds, end: 0, item: items[0].0 });
        if items.len() > 1 {
            // The axis along which the most boxes lie side by side separates them best.
            let crowding = |axis: usize| {
                let widths: f64 = items.iter().map(|item| item.1[axis][1] - item.1[axis][0]).sum();
                (bounds[axis][1] - bounds[axis][0]) / widths
            };
            let axis = (0..self.axes).max_by(|&a, &b| crowding(a).total_cmp(&crowding(b))).unwrap_or(0);
            let middle = |item: &(usize, Corners)| item.1[axis][0] + item.1[axis][1];
            let half = items.len() / 2;
            items.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)).then(a.0.cmp(&b.0)));
            let (lower, upper) = items.split_at_mut(half);
            self.add(lower);
            self.add(upper);
        }
        self.nodes[position].end = self.nodes.len();
    }

    /// The numbers of the boxes that touch or overlap `bounds`, ascending.
    pub fn meeting(&self, bounds: &[[f64; 2]]) -> Vec<usize> {
        let mut found = Vec::new();
        self.search(|node, is_leaf| {
            let meets = bounds.iter().zip(&node.bounds).all(|(a, b)| a[0] <= b[1] && b[0] <= a[1]);
            if meets && is_leaf {
                found.push(node.item);
            }
            meets
        });
        found.sort_unstable();
        found
    }

    /// The box nearest to a point, and its distance as a share of the extent of all boxes. Ties go to the lowest number.
    pub fn nearest(&self, point: &[f64]) -> Option<(usize, f64)> {
        let whole = &self.nodes.first()?.bounds;
        let distance = |bounds: &Corners| -> f64 {
            let gap = |axis: usize| (bounds[axis][0] - point[axis]).max(point[axis] - bounds[axis][1]).max(0.0);
            (0..self.axes).map(|axis| gap(axis) / (whole[axis][1] - whole[axis][0])).sum()
        };
        // Nearly every point lies in a box, and a search that allows no distance prunes far more.
        [0.0, f64::INFINITY].into_iter().find_map(|mut reach| {
            let mut best: Option<(usize, f64)> = None;
            self.search(|node, is_leaf| {
                let distance = distance(&node.bounds);
                if is_leaf && distance <= reach && best.is_none_or(|(item, _)| distance < reach || node.item < item) {
                    best = Some((node.item, distance));
                    reach = distance;
                }
                distance <= reach
            });
            best
        })
    }

    /// Visits nodes from the root down. `enter` is told whether a node is a leaf, and says whether to go below it.
    fn search(&self, mut enter: impl FnMut(&Node, bool) -> bool) {
        let mut position = 0;
        while let Some(node) = self.nodes.get(position) {
            position = if enter(node, node.end == position + 1) { position + 1 } else { node.end };
        }
    }
}
