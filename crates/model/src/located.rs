//! Points, sorted into the subdomains that hold them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use seamline_problem::Problem;
use seamline_sampling::Cloud;

/// Points, each with the subdomain whose model and parameters apply there.
#[derive(Clone, Debug)]
pub struct Located {
    /// One column for each of the problem's variables.
    pub points: Cloud,
    /// `None` outside the domain.
    pub subdomains: Vec<Option<usize>>,
}

impl Located {
    /// Gives each point the first subdomain that holds it.
    pub fn new(problem: &Problem, points: Cloud) -> Self {
        let subdomains = (0..points.len()).into_par_iter().map(|point| problem.locate(&points.row(point))).collect();
        Self { points, subdomains }
    }

    /// Columns over all the points, from those that `evaluate` gives for each subdomain's share. The rest is NaN.
    pub fn gather(&self, columns: usize, evaluate: impl Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync) -> Vec<Vec<f64>> {
        gather(&self.points, self.subdomains.iter().copied(), columns, evaluate)
    }
}

/// Sorts points into their `groups`, evaluates each group by itself, and puts the values back in the points' order.
/// A point in no group gets NaN.
pub(crate) fn gather(
    points: &Cloud,
    groups: impl Iterator<Item = Option<usize>>,
    columns: usize,
    evaluate: impl Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync,
) -> Vec<Vec<f64>> {
    let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (point, group) in groups.enumerate() {
        if let Some(group) = group {
            members.entry(group).or_default().push(point);
        }
    }
    let shares: Vec<_> = members.par_iter().map(|(&group, members)| evaluate(group, &points.select(members))).collect();
    let mut whole = vec![vec![f64::NAN; points.len()]; columns];
    for (members, share) in members.values().zip(shares) {
        for (column, values) in whole.iter_mut().zip(share) {
            members.iter().zip(values).for_each(|(&point, value)| column[point] = value);
        }
    }
    whole
}
