//! Points, sorted into the subdomains that hold them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use seamline_problem::Problem;
use seamline_sampling::Cloud;

/// Points, each with the subdomain whose model and parameters apply there.
#[derive(Clone, Debug)]
pub struct Located {
    /// One column for each of the problem's [inputs](Problem::inputs).
    pub points: Cloud,
    /// `None` outside the domain, or outside a range.
    pub subdomains: Vec<Option<usize>>,
}

impl Located {
    /// Gives each point the first subdomain that holds it.
    pub fn new(problem: &Problem, points: Cloud) -> Self {
        let subdomains = match problem.ranges.is_empty() {
            true => (0..points.len()).into_par_iter().map(|point| problem.locate(&points.row(point))).collect(),
            false => locate_with_ranges(problem, &points),
        };
        Self { points, subdomains }
    }

    /// Columns over all the points, from those that `evaluate` gives for each subdomain's share. The rest is NaN.
    pub fn gather(&self, columns: usize, evaluate: impl Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync) -> Vec<Vec<f64>> {
        gather(&self.points, self.subdomains.iter().copied(), columns, evaluate)
    }
}

/// Locates each point in the domain that its own values of the ranges give.
fn locate_with_ranges(problem: &Problem, points: &Cloud) -> Vec<Option<usize>> {
    let axes = problem.variables().len();
    let mut subdomains = vec![None; points.len()];
    let Some(columns) = points.coordinates.get(axes..axes + problem.ranges.len()) else { return subdomains };
    let ranges = || problem.ranges.iter().zip(columns);
    let mut by_shape = BTreeMap::<Vec<u64>, Vec<usize>>::new();
    for point in (0..points.len()).filter(|&point| ranges().all(|(range, column)| range.contains(column[point]))) {
        let moving = ranges().filter(|(range, _)| range.moves_shapes);
        by_shape.entry(moving.map(|(_, column)| column[point].to_bits()).collect()).or_default().push(point);
    }
    let locate = |(shape, members): (&Vec<u64>, &Vec<usize>)| {
        let own = (!shape.is_empty()).then(|| problem.at(&points.row(members[0])[axes..][..columns.len()]));
        let Ok(own) = own.transpose() else { return Vec::new() };
        let own = own.as_ref().unwrap_or(problem);
        members.par_iter().map(|&point| (point, own.locate(&points.row(point)[..axes]))).collect()
    };
    let found: Vec<Vec<_>> = by_shape.par_iter().map(locate).collect();
    found.into_iter().flatten().for_each(|(point, subdomain)| subdomains[point] = subdomain);
    subdomains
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
