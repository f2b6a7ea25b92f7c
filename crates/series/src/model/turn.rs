//! The chain rule for a series whose axes are not those of the coordinates.

use std::collections::BTreeMap;

use seamline_expr::Partial;

/// Takes points and derivatives between the coordinates and a series' own axes.
pub(super) struct Turn {
    directions: Vec<Vec<f64>>,
    /// The derivatives along the series' axes that are needed.
    pub(super) partials: Vec<Partial>,
    /// Each wanted derivative as a combination of those.
    combinations: Vec<Vec<f64>>,
}

impl Turn {
    pub(super) fn new(directions: &[Vec<f64>], wanted: &[Partial]) -> Self {
        let differentiate = |sum: BTreeMap<Partial, f64>, axis: usize| {
            let mut next = BTreeMap::new();
            for (partial, factor) in sum {
                for (own, direction) in directions.iter().enumerate().filter(|(_, direction)| direction[axis] != 0.0) {
                    *next.entry(partial.then(own)).or_default() += factor * direction[axis];
                }
            }
            next
        };
        let expand = |partial: &Partial| partial.axes().fold(BTreeMap::from([(Partial::VALUE, 1.0)]), differentiate);
        let sums = Vec::from_iter(wanted.iter().map(expand));
        let mut partials = Vec::from_iter(sums.iter().flat_map(BTreeMap::keys).copied());
        partials.sort_unstable();
        partials.dedup();
        let factors =
            |sum: &BTreeMap<Partial, f64>| partials.iter().map(|own| sum.get(own).copied().unwrap_or(0.0)).collect();
        Self { directions: directions.to_vec(), combinations: sums.iter().map(factors).collect(), partials }
    }

    /// Points along the series' axes.
    pub(super) fn points(&self, points: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.directions.iter().map(|direction| combine(direction.iter().copied(), points)).collect()
    }

    /// The wanted derivatives, from a column for each of the [partials](Self::partials).
    pub(super) fn wanted(&self, derivatives: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.combinations.iter().map(|factors| combine(factors.iter().copied(), derivatives)).collect()
    }

    /// The weights on the [partials](Self::partials) that give the same operator as these on the wanted derivatives.
    pub(super) fn weights(&self, weights: &[Vec<f64>]) -> Vec<Vec<f64>> {
        (0..self.partials.len())
            .map(|own| combine(self.combinations.iter().map(|factors| factors[own]), weights))
            .collect()
    }
}

/// A linear combination of columns.
fn combine(factors: impl Iterator<Item = f64>, columns: &[Vec<f64>]) -> Vec<f64> {
    let mut sum = vec![0.0; columns[0].len()];
    for (factor, column) in factors.zip(columns).filter(|&(factor, _)| factor != 0.0) {
        sum.iter_mut().zip(column).for_each(|(sum, value)| *sum += factor * value);
    }
    sum
}
