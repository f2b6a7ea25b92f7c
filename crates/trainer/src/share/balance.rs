//! Which rank gets which subdomains: compact sets of equal cost, by recursive coordinate bisection.

use seamline_collocation::Site;
use seamline_geometry::Point;
use seamline_model::Networks;
use seamline_pde_zoo::{Optimizer, Problem};

/// The work of one subdomain.
#[derive(Clone, Copy)]
struct Load {
    subdomain: usize,
    center: Point,
    cost: f64,
}

/// The rank of each subdomain, of which there are at least as many as ranks.
pub(super) fn owners(ranks: usize, problem: &Problem, sites: &[Site], model: &Networks) -> Vec<usize> {
    let regions = problem.geometry.regions().iter().enumerate();
    let mut loads = Vec::from_iter(regions.map(|(subdomain, region)| Load {
        subdomain,
        center: region.bounds().center(),
        cost: 0.0,
    }));
    // A point costs a pass through a network, or with Gauss-Newton a product of its row of the Jacobian with itself.
    let phases = problem.training.phases.as_ref();
    let has_products = phases.is_none_or(|phases| phases.iter().any(|phase| phase.optimizer == Optimizer::GaussNewton));
    for site in sites {
        for &subdomain in site.term.subdomains() {
            let each = (model.networks[subdomain].parameters() as f64).powi(if has_products { 2 } else { 1 });
            loads[subdomain].cost += each * site.points.count() as f64;
        }
    }
    let mut owners = vec![0; loads.len()];
    bisect(&mut loads, 0..ranks, &mut owners);
    owners
}

/// Cuts the loads across their longest axis, in proportion to the two halves of the ranks, and so on for each half.
fn bisect(loads: &mut [Load], ranks: std::ops::Range<usize>, owners: &mut [usize]) {
    if ranks.len() == 1 {
        return loads.iter().for_each(|load| owners[load.subdomain] = ranks.start);
    }
    let corner = |pick: fn(&Point, &Point) -> Point| loads.iter().fold(loads[0].center, |a, b| pick(&a, &b.center));
    let axis = (corner(Point::sup) - corner(Point::inf)).imax();
    loads.sort_by(|a, b| a.center[axis].total_cmp(&b.center[axis]).then(a.subdomain.cmp(&b.subdomain)));
    let half = ranks.len() / 2;
    let mut before = 0.0;
    let wanted = loads.iter().map(|load| load.cost).sum::<f64>() * half as f64 / ranks.len() as f64;
    let fits = |load: &&Load| {
        before += load.cost;
        before - load.cost / 2.0 <= wanted
    };
    let count = loads.iter().take_while(fits).count().clamp(half, loads.len() - (ranks.len() - half));
    let (lower, upper) = loads.split_at_mut(count);
    bisect(lower, ranks.start..ranks.start + half, owners);
    bisect(upper, ranks.start + half..ranks.end, owners);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners_of(across: usize, costs: &[f64], ranks: usize) -> Vec<usize> {
        let center = |q: usize| Point::new((q % across) as f64, (q / across) as f64, 0.0);
        let load = |(subdomain, &cost)| Load { subdomain, center: center(subdomain), cost };
        let mut owners = vec![0; costs.len()];
        bisect(&mut Vec::from_iter(costs.iter().enumerate().map(load)), 0..ranks, &mut owners);
        owners
    }

    #[test]
    fn ranks_get_compact_sets_of_equal_cost_and_none_is_idle() {
        assert_eq!(owners_of(4, &[1.0; 16], 4), [0, 0, 2, 2, 0, 0, 2, 2, 1, 1, 3, 3, 1, 1, 3, 3]);
        assert_eq!(owners_of(6, &[4.0, 1.0, 1.0, 2.0, 3.0, 1.0], 3), [0, 1, 1, 1, 2, 2]);
        assert_eq!(owners_of(3, &[100.0, 1.0, 1.0], 3), [0, 1, 2]);
    }
}
