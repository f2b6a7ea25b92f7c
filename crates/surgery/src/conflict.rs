use crate::Surgeon;

/// How far some gradients disagree, and how well one update serves them. A cosine with a zero
/// vector counts as 0, and so does a statistic of pairs when there is only one gradient.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Conflict {
    /// The share of the pairs of gradients whose cosine is negative.
    pub conflicting_share: f64,
    /// The mean cosine over the pairs of gradients.
    pub mean_pair_cosine: f64,
    /// The least cosine of a pair of gradients.
    pub least_pair_cosine: f64,
    /// The mean over the pairs of `2 a b / (a² + b²)` for norms `a` and `b`: 1 if they are equal,
    /// and near 0 if one gradient drowns the other (Yu et al. 2020).
    pub magnitude_similarity: f64,
    /// The mean cosine between the update and a gradient.
    pub mean_update_cosine: f64,
    /// The least such cosine: negative if a step against the update raises some term.
    pub least_update_cosine: f64,
}

impl Surgeon {
    /// Statistics of the latest gradients and their update. They cost no pass over the entries.
    pub fn conflict(&self) -> Conflict {
        let norms = self.norms();
        let pairs = (0..norms.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
        let pair_cosines = pairs.clone().map(|(first, second)| self.pair_cosine(first, second));
        let update_cosines = self.update_cosines();
        Conflict {
            conflicting_share: mean(pair_cosines.clone().map(|cosine| f64::from(cosine < 0.0))),
            mean_pair_cosine: mean(pair_cosines.clone()),
            least_pair_cosine: pair_cosines.reduce(f64::min).unwrap_or(0.0),
            magnitude_similarity: mean(pairs.map(|(first, second)| similarity(norms[first], norms[second]))),
            mean_update_cosine: mean((0..norms.len()).map(&update_cosines)),
            least_update_cosine: (0..norms.len()).map(&update_cosines).reduce(f64::min).unwrap_or(0.0),
        }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0_f64), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}

fn similarity(a: f64, b: f64) -> f64 {
    if a > 0.0 && b > 0.0 { 2.0 / (a / b + b / a) } else { 0.0 }
}
