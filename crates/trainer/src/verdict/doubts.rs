//! Problems that have no solution, or more than one, however well they are trained.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_collocation::{self as collocation, Counts, Couplings, Site, Slab};
use seamline_expr::{Field, Partial};
use seamline_model::{Networks, Term, Verdict, with_unknowns};
use seamline_pde_zoo::Problem;

use crate::error::Error;
use crate::scales::{mean_and_deviation, sample};

/// What is wrong with a problem that is valid, as far as that shows without solving it.
pub fn doubts_before_training(problem: &Problem) -> Result<Verdict, Error> {
    let slab = Slab::whole(problem);
    let counts = vec![Counts::scattered(slab.axes(), 256); problem.subdomains.len()];
    let sites = collocation::draw(&slab, &counts, Couplings::Defining, &mut ChaCha8Rng::seed_from_u64(0))?;
    let mut verdict = Verdict::default();
    inspect(&slab, &sites, &mut verdict);
    Ok(verdict)
}

/// Adds those doubts, and the cause of a failure that has one.
pub(super) fn explain(slab: &Slab, model: &Networks, sites: &[Site], verdict: &mut Verdict) {
    let has_failed = !verdict.is_converged();
    if has_failed && let Some(name) = unbalanced(slab, model, sites) {
        return verdict.doubts.push(format!(
            "the problem seems to have no solution: the boundary sets only derivatives of {name}, so its flux there \
             must balance the sources inside, and it does not; give a value on some of the boundary, or mend the balance"
        ));
    }
    inspect(slab, sites, verdict);
}

fn inspect(slab: &Slab, sites: &[Site], verdict: &mut Verdict) {
    let (fields, missing) = (&slab.problem.fields, slab.problem.missing_conditions());
    verdict.notes.extend(slab.problem.warnings.iter().filter(|warning| !missing.contains(warning)).cloned());
    verdict.doubts.extend(missing);
    let starts = Vec::from_iter(slab.unknowns.iter().map(|unknown| unknown.start));
    let holds_at_zero = |site: &Site| {
        let formulas = Vec::from_iter(site.misfits.iter().map(|misfit| with_unknowns(&misfit.formula, &starts)));
        sample(site, &formulas, |_| 0.0).iter().all(|values| !values.is_empty() && values.iter().all(|&x| x == 0.0))
    };
    let is_whole = slab.span == slab.problem.span();
    if is_whole && sites.iter().all(holds_at_zero) {
        let zero = Vec::from_iter(fields.iter().map(|name| format!("{name} = 0"))).join(", ");
        verdict.doubts.push(format!(
            "{zero} satisfies every condition and equation, so any other solution is not unique; \
             to find one, give its value at a point with `points`"
        ));
    }
    for (_, name) in fields.iter().enumerate().filter(|&(index, _)| !sites.iter().any(|site| sets_level(site, index))) {
        verdict.notes.push(format!(
            "only derivatives of {name} are given, so its level is arbitrary, and a solution exists only if its sources \
             balance its flux through the boundary; a value in `points` fixes the level"
        ));
    }
}

/// Whether adding a constant to a field changes a site's misfits.
fn sets_level(site: &Site, index: usize) -> bool {
    let value = Field { side: 0, index, partial: Partial::VALUE };
    !matches!(site.term, Term::Interface(_)) && site.misfits.iter().any(|m| m.formula.fields().any(|f| f == value))
}

/// The name of a field whose level nothing but a point fixes, if an equation's residual is nearly the same everywhere.
/// That is the least-squares answer to sources that cannot leave.
fn unbalanced<'a>(slab: &Slab<'a>, model: &Networks, sites: &[Site]) -> Option<&'a String> {
    let is_at_points = |site: &Site| matches!(site.term, Term::Boundary(_)) && site.points.cloud().normals.is_empty();
    let floats = |&(index, _): &(usize, _)| !sites.iter().any(|site| sets_level(site, index) && !is_at_points(site));
    let (_, name) = slab.problem.fields.iter().enumerate().find(floats)?;
    let is_even = |site: &Site| {
        let formulas = Vec::from_iter(site.misfits.iter().map(|misfit| misfit.formula.clone()));
        let residuals = model.sampler(site.term.subdomains(), &formulas).at(&site.points.cloud());
        residuals.iter().map(|values| mean_and_deviation(values)).any(|(mean, deviation)| mean.abs() > 2.0 * deviation)
    };
    sites.iter().filter(|site| matches!(site.term, Term::Equation(_))).any(is_even).then_some(name)
}
