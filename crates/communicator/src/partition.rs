//! Items shared out among the ranks, and the messages between linked items on different ranks.

use std::collections::{BTreeMap, BTreeSet};

use bytemuck::Pod;

use crate::{Ranks, from_bytes};

/// One rank's view of numbered items, each with an owner, of which some pairs are linked.
///
/// A rank holds its own items, then the *common* item if there is one, and then its *ghosts*: the items of others that
/// are linked to its own. An item's index in that list is its *place*. The common item has the last number, counts as
/// linked to all, and belongs to the leader.
#[derive(Clone, Debug)]
pub struct Partition {
    ranks: Ranks,
    /// By place.
    items: Vec<usize>,
    /// By item.
    places: Vec<Option<usize>>,
    own: usize,
    has_common: bool,
    links: Vec<[usize; 2]>,
    /// By neighbouring rank, the places of each own item and ghost that are linked, in an order that both ranks find.
    cuts: BTreeMap<usize, Vec<[usize; 2]>>,
}

impl Partition {
    /// All ranks must give the same arguments, which leave out the common item.
    ///
    /// # Panics
    ///
    /// If a link names an item that has no owner.
    pub fn new(ranks: &Ranks, owners: &[usize], links: impl IntoIterator<Item = [usize; 2]>, has_common: bool) -> Self {
        let links = Vec::from_iter(BTreeSet::from_iter(links.into_iter().map(|[a, b]| [a.min(b), a.max(b)])));
        let is_own = |item: usize| owners[item] == ranks.rank();
        let cut = links.iter().filter(|&&[a, b]| is_own(a) != is_own(b));
        let cut = Vec::from_iter(cut.map(|&[a, b]| if is_own(a) { [a, b] } else { [b, a] }));
        let mut items = Vec::from_iter((0..owners.len()).filter(|&item| is_own(item)));
        let own = items.len();
        items.extend(has_common.then_some(owners.len()));
        items.extend(BTreeSet::from_iter(cut.iter().map(|&[_, ghost]| ghost)));
        let mut places = vec![None; owners.len() + usize::from(has_common)];
        items.iter().enumerate().for_each(|(place, &item)| places[item] = Some(place));
        let mut cuts = BTreeMap::<_, Vec<_>>::new();
        for pair in cut {
            cuts.entry(owners[pair[1]]).or_default().push(pair.map(|item| places[item].expect("both are held")));
        }
        Self { ranks: ranks.clone(), items, places, own, has_common, links, cuts }
    }

    /// The ranks that share the items.
    pub fn ranks(&self) -> &Ranks {
        &self.ranks
    }

    /// The item in each place.
    pub fn items(&self) -> &[usize] {
        &self.items
    }

    /// The number of items on all ranks, with the common one.
    pub fn total(&self) -> usize {
        self.places.len()
    }

    /// The place of an item that this rank holds.
    pub fn place(&self, item: usize) -> Option<usize> {
        self.places[item]
    }

    /// The number of this rank's own items, without the common one.
    pub fn own(&self) -> usize {
        self.own
    }

    /// The number of the first places that this rank answers for: its own and, on the leader, the common one.
    pub fn counted(&self) -> usize {
        self.own + usize::from(self.has_common && self.ranks.is_leader())
    }

    /// The place of the common item.
    pub fn common(&self) -> Option<usize> {
        self.has_common.then_some(self.own)
    }

    /// The links on all ranks, between items, each and all in ascending order.
    pub fn links(&self) -> &[[usize; 2]] {
        &self.links
    }

    /// For each link between an own item and a ghost, sends what `message` gives for their places to the ghost's owner.
    /// Returns those places again, each with what came back.
    pub fn exchange<T: Pod>(&self, message: impl Fn([usize; 2]) -> Vec<T>) -> Vec<([usize; 2], Vec<T>)> {
        let pack = |(&rank, pairs): (&usize, &Vec<[usize; 2]>)| {
            let mut bytes = Vec::new();
            for values in pairs.iter().map(|&pair| message(pair)) {
                bytes.extend((size_of_val(&values[..]) as u64).to_le_bytes());
                bytes.extend(bytemuck::cast_slice::<T, u8>(&values));
            }
            (rank, bytes)
        };
        let mut received = Vec::new();
        for (pairs, bytes) in self.cuts.values().zip(self.ranks.exchange(&Vec::from_iter(self.cuts.iter().map(pack)))) {
            let mut rest = &bytes[..];
            for &pair in pairs {
                let (length, tail) = rest.split_first_chunk().expect("both ranks have the same links");
                let values;
                (values, rest) = tail.split_at(u64::from_le_bytes(*length) as usize);
                received.push((pair, from_bytes(values)));
            }
        }
        received
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_end_of_a_cut_link_hears_from_the_other() {
        let (owners, links) = ([1, 0, 2, 0, 1], [[0, 1], [2, 1], [3, 0], [1, 3], [3, 4], [0, 1]]);
        let heard = Ranks::on_threads(3, |ranks| {
            let partition = Partition::new(&ranks, &owners, links, true);
            let items = |places: [usize; 2]| places.map(|place| partition.items()[place]);
            // Messages differ in length.
            let message = |[from, to]: [usize; 2]| vec![(10 * from + to) as f32; from];
            let replies = partition.exchange(|places| message(items(places)));
            for (places, reply) in &replies {
                let [own, ghost] = items(*places);
                assert_eq!(*reply, message([ghost, own]));
            }
            (partition.items().to_vec(), partition.counted(), replies.len())
        });
        assert_eq!(heard, [(vec![1, 3, 5, 0, 2, 4], 3, 4), (vec![0, 4, 5, 1, 3], 2, 3), (vec![2, 5, 1], 1, 1)]);
    }

    #[test]
    fn the_leader_collects_in_order_of_rank() {
        let collected = Ranks::on_threads(3, |ranks| ranks.collect(vec![7_u16; ranks.rank()]));
        assert_eq!(collected, [vec![vec![], vec![7], vec![7, 7]], vec![], vec![]]);
    }
}
