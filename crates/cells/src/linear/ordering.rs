//! The order in which cells are eliminated, and the dense fronts that follow from it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Cells that are eliminated together, in one dense matrix.
pub(super) struct Front {
    /// First the cells that are eliminated here, and then those that they are coupled to. Both are in order of elimination.
    pub(super) cells: Vec<usize>,
    /// How many of them are eliminated here.
    pub(super) pivots: usize,
    /// The fronts whose updates are added to this one.
    pub(super) children: Vec<usize>,
    /// One more than the greatest height of a child. Fronts of one height do not depend on each other.
    pub(super) height: usize,
}

/// The fronts of a graph whose nodes are blocks of these sizes, by rising height. Each step eliminates the block that is
/// coupled to the fewest unknowns (minimum degree).
pub(super) fn fronts(sizes: &[usize], edges: impl Iterator<Item = [usize; 2]>) -> Vec<Front> {
    let (order, mut coupled) = minimum_degree(sizes, edges);
    let mut rank = vec![0; sizes.len()];
    order.iter().enumerate().for_each(|(position, &cell)| rank[cell] = position);
    let mut fronts: Vec<Front> = Vec::new();
    // By cell, the fronts whose first cell after their pivots it is.
    let mut waiting = vec![Vec::new(); sizes.len()];
    for cell in order {
        let mut later = std::mem::take(&mut coupled[cell]);
        later.sort_unstable_by_key(|&other| rank[other]);
        let mut children: Vec<usize> = std::mem::take(&mut waiting[cell]);
        // A child that is coupled to just this cell and its neighbours takes the cell in.
        let is_same = |&child: &usize| fronts[child].cells.len() - fronts[child].pivots == later.len() + 1;
        let front = match children.iter().position(is_same) {
            Some(position) => children.remove(position),
            None => {
                fronts.push(Front {
                    cells: [&[cell], &later[..]].concat(),
                    pivots: 0,
                    children: Vec::new(),
                    height: 0,
                });
                fronts.len() - 1
            }
        };
        fronts[front].height =
            children.iter().map(|&child| fronts[child].height + 1).fold(fronts[front].height, usize::max);
        fronts[front].pivots += 1;
        fronts[front].children.extend(children);
        later.first().into_iter().for_each(|&parent| waiting[parent].push(front));
    }
    let mut numbered = Vec::from_iter(fronts.into_iter().enumerate());
    numbered.sort_by_key(|(_, front)| front.height);
    let mut position = vec![0; numbered.len()];
    numbered.iter().enumerate().for_each(|(new, (old, _))| position[*old] = new);
    let renumbered =
        |front: Front| Front { children: front.children.iter().map(|&old| position[old]).collect(), ..front };
    numbered.into_iter().map(|(_, front)| renumbered(front)).collect()
}

/// The order of elimination, and what each node is coupled to when its turn comes.
fn minimum_degree(sizes: &[usize], edges: impl Iterator<Item = [usize; 2]>) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut coupled = vec![Vec::new(); sizes.len()];
    for [a, b] in edges.filter(|[a, b]| a != b) {
        coupled[a].push(b);
        coupled[b].push(a);
    }
    for others in &mut coupled {
        others.sort_unstable();
        others.dedup();
    }
    let degree = |others: &[usize]| others.iter().map(|&other| sizes[other]).sum::<usize>();
    let mut degrees = Vec::from_iter(coupled.iter().map(|others| Some(degree(others))));
    let mut queue = BinaryHeap::from_iter(degrees.iter().copied().zip(0..).map(Reverse));
    let mut order = Vec::new();
    let mut seen_by = vec![usize::MAX; sizes.len()];
    while let Some(Reverse((queued, node))) = queue.pop() {
        if degrees[node] != queued {
            continue;
        }
        degrees[node] = None;
        order.push(node);
        let clique = std::mem::take(&mut coupled[node]);
        for &other in &clique {
            let own = &mut coupled[other];
            own.retain(|&known| known != node);
            own.iter().chain([&other]).for_each(|&known| seen_by[known] = other);
            own.extend(clique.iter().filter(|&&new| seen_by[new] != other));
            degrees[other] = Some(degree(own));
            queue.push(Reverse((degrees[other], other)));
        }
        coupled[node] = clique;
    }
    (order, coupled)
}
