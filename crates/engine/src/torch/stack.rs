//! Stacks: like things along the first axis of a tensor, so that one operation serves them all.

use std::cmp::Reverse;

use tch::{TchError, Tensor};

use super::Place;

/// Sorts items into stacks of like ones, each with its largest first. The others are padded to that size, so an item
/// joins a stack only if this adds at most a quarter, and a few points.
pub(super) fn sort<T>(mut items: Vec<T>, points: impl Fn(&T) -> usize, alike: impl Fn(&T, &T) -> bool) -> Vec<Vec<T>> {
    items.sort_by_key(|item| Reverse(points(item)));
    let mut stacks: Vec<Vec<T>> = Vec::new();
    for item in items {
        let most = points(&item) + points(&item) / 4 + 16;
        match stacks.iter_mut().find(|stack| points(&stack[0]) <= most && alike(&stack[0], &item)) {
            Some(stack) => stack.push(item),
            None => stacks.push(vec![item]),
        }
    }
    stacks
}

/// Whether two lists are as long, and alike item by item.
pub(super) fn all_alike<T>(these: &[T], those: &[T], alike: impl Fn(&T, &T) -> bool) -> bool {
    these.len() == those.len() && these.iter().zip(those).all(|(this, that)| alike(this, that))
}

/// A column's value at a point. Padding repeats the last point, where the formulas are known to be defined.
pub(super) fn padded(column: &[f64], point: usize) -> f64 {
    column.get(point).or(column.last()).copied().unwrap_or(0.0)
}

/// The members of a stack that an evaluation uses.
pub(super) struct Selection(Option<Tensor>);

impl Selection {
    pub(super) const ALL: Self = Self(None);

    pub(super) fn new(is_used: impl ExactSizeIterator<Item = bool>, place: Place) -> Result<Self, TchError> {
        let members = is_used.len();
        let used = Vec::from_iter(is_used.enumerate().filter_map(|(member, is_used)| is_used.then_some(member)));
        Ok(if used.len() == members { Self::ALL } else { Self(Some(place.upload_indices(used)?)) })
    }

    /// Their part of a stacked tensor. A scalar belongs to every member.
    pub(super) fn of(&self, stacked: &Tensor) -> Result<Tensor, TchError> {
        match &self.0 {
            Some(used) if stacked.dim() > 0 => stacked.f_index_select(0, used),
            _ => Ok(stacked.shallow_clone()),
        }
    }

    pub(super) fn of_each(&self, stacked: &[Tensor]) -> Result<Vec<Tensor>, TchError> {
        stacked.iter().map(|tensor| self.of(tensor)).collect()
    }
}

/// A factor for each member of a stack. It costs no operation where they are all one.
pub(super) struct Factors(Option<Tensor>);

impl Factors {
    /// For tensors of `axes` axes.
    pub(super) fn new(values: &[f64], axes: usize, place: Place) -> Result<Self, TchError> {
        let is_needed = values.iter().any(|&value| value != 1.0);
        Ok(Self(is_needed.then(|| place.upload_constants(values, axes)).transpose()?))
    }

    pub(super) fn times(&self, tensor: &Tensor, selection: &Selection) -> Result<Tensor, TchError> {
        self.0.as_ref().map_or_else(|| Ok(tensor.shallow_clone()), |factors| tensor.f_mul(&selection.of(factors)?))
    }
}
