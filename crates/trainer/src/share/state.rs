//! The ranks' parts of an optimizer's state, joined for a checkpoint that any number of ranks can resume.

use std::collections::BTreeMap;

use seamline_quasi_newton::State;

use super::Share;

impl Share {
    /// On the leader, the entries of all ranks' states, whose names differ unless their values are the same. Collective.
    pub(crate) fn collect_state<'a>(&self, mut state: State<'a>) -> State<'a> {
        let ranks = self.ranks();
        if ranks.is_alone() {
            return state;
        }
        let lengths = Vec::from_iter(state.arrays.iter().map(|(name, array)| (name, array.len())));
        let index = serde_json::to_vec(&(&state.scalars, lengths)).expect("names and integers are JSON");
        let entries = Vec::from_iter(state.arrays.values().flat_map(|array| array.iter().copied()));
        for (index, entries) in ranks.collect(index).into_iter().zip(ranks.collect(entries)) {
            let (scalars, lengths): (BTreeMap<String, u64>, Vec<(String, usize)>) =
                serde_json::from_slice(&index).expect("every rank writes its index so");
            let mut entries = entries.into_iter();
            state.scalars.extend(scalars);
            state
                .arrays
                .extend(lengths.into_iter().map(|(name, length)| (name, entries.by_ref().take(length).collect())));
        }
        state
    }

    /// A function that gives the leader the whole of a vector from each rank's own entries, and the others nothing.
    /// Both this method and the function are collective.
    pub(crate) fn collector(&self) -> impl Fn(&[f64]) -> Vec<f64> {
        let indices = self.ranks().collect(self.own_entries().collect()).concat();
        move |own| {
            let values = self.ranks().collect(own.to_vec()).concat();
            let mut whole = vec![0.0; indices.len()];
            indices.iter().zip(values).for_each(|(&index, value)| whole[index] = value);
            whole
        }
    }
}
