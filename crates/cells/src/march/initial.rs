//! Makes the first slab begin with the initial values.
//!
//! A slab holds only the low moments of its initial conditions, and its walls bend the others. After a sudden start that
//! lasts only an instant, which a mean over time hardly sees. But it is an instant that users look at.

use seamline_expr::Partial;

use crate::dense::add_scaled;
use crate::sites::Kind;
use crate::space::Space;

/// A function, less what it misses of each initial condition that gives the value of one field.
///
/// The change fades as `(1 - s)^q` with the share `s` of the slab and its degree `q`. So the slab ends as it did.
pub(super) fn with_initial_values(space: &Space, function: &[f64]) -> Vec<f64> {
    let mut result = function.to_vec();
    for site in space.sites.iter().filter(|site| site.kind == Kind::Initial && site.misfits.integrals.is_empty()) {
        let side = &site.sides[0];
        let interior = &space.sites[side.index];
        let [start, end] = side.cell.time.expect("a slab has times");
        let fading = |time: &f64| ((end - time) / (end - start)).powi(side.cell.time_degree as i32);
        let values = space.values_at(site, function, &[]);
        let residuals = site.misfits.residuals(&values);
        let mut misses = vec![vec![0.0; interior.len()]; space.formulation.fields];
        for (term, slopes) in site.misfits.terms.iter().zip(site.misfits.slopes(&values)) {
            let is_alone = site.misfits.terms.iter().filter(|other| other.misfit == term.misfit).count() == 1;
            let miss = Vec::from_iter(residuals[term.misfit].iter().zip(slopes).map(|(left, slope)| left / slope));
            if is_alone && term.input.partial == Partial::VALUE && miss.iter().all(|miss| miss.is_finite()) {
                let at_times = interior.times.iter().map(fading).flat_map(|share| miss.iter().map(move |x| share * x));
                misses[term.input.index] = at_times.collect();
            }
        }
        add_scaled(&mut result[space.range(side.index)], -1.0, &space.project_in(side.index, &misses.concat()));
    }
    result
}
