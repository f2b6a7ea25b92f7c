//! Points, sorted into the subdomains that hold them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use seamline_pde_zoo::Problem;
use seamline_sampling::Cloud;

/// Points, each with the subdomain whose network and parameters apply there.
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
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (point, subdomain) in self.subdomains.iter().enumerate() {
            if let Some(subdomain) = subdomain {
                members.entry(*subdomain).or_default().push(point);
            }
        }
        let share = |(&subdomain, members): (&usize, &Vec<usize>)| evaluate(subdomain, &self.points.select(members));
        let shares: Vec<_> = members.par_iter().map(share).collect();
        let mut whole = vec![vec![f64::NAN; self.subdomains.len()]; columns];
        for (members, share) in members.values().zip(shares) {
            for (column, values) in whole.iter_mut().zip(share) {
                members.iter().zip(values).for_each(|(&point, value)| column[point] = value);
            }
        }
        whole
    }
}
