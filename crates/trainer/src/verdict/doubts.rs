//! What the statement of a problem shows to be wrong, however well it is solved.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_collocation::{self as collocation, Counts, Couplings, Misfit, Site, Slab};
use seamline_engine::evaluate_data;
use seamline_expr::{Expr, Field, Partial, Program, Var};
use seamline_model::{Term, Verdict, with_unknowns};
use seamline_pde_zoo::Problem;

use crate::error::Error;
use crate::scales::held;

/// The points inside a subdomain. They serve to find which conditions apply, and few would do.
const POINTS: usize = 16;

/// What is wrong with a problem that is valid, as far as that shows without solving it.
pub fn doubts_before_training(problem: &Problem) -> Result<Verdict, Error> {
    let mut verdict = of_statement(problem)?;
    if problem.convex.is_some() {
        return Ok(verdict);
    }
    let sites = sites(problem)?;
    let integrands = problem.integrals.iter().flat_map(|integral| integral.integrands.iter().flatten());
    let integrated = Vec::from_iter(integrands.flat_map(Expr::fields).filter(|field| field.partial == Partial::VALUE));
    let fields =
        problem.fields.iter().enumerate().filter(|(index, _)| integrated.iter().all(|own| own.index != *index));
    for (_, name) in fields.filter(|&(index, _)| !sites.iter().any(|site| sets_level(site, index))) {
        verdict.notes.push(format!(
            "only derivatives of {name} are given, so its level is arbitrary, and a solution exists only if its sources \
             balance its flux through the boundary; a value in `points` fixes the level"
        ));
    }
    Ok(verdict)
}

/// The doubts and warnings that measuring the error does not repeat.
pub(crate) fn of_statement(problem: &Problem) -> Result<Verdict, Error> {
    let doubts = problem.missing_conditions();
    let notes = problem.warnings.iter().filter(|warning| !doubts.contains(warning)).cloned().collect();
    let mut verdict = Verdict { doubts, notes, checks: Vec::new() };
    // Modes are the solutions other than zero, and a constraint rules zero out. The cells see if a guess leads there.
    let may_be_zero = problem.eigenvalue.is_none() && problem.constraints.is_empty() && !problem.has_guess();
    if may_be_zero && is_solved_by_zero(problem)? {
        let zero = Vec::from_iter(problem.fields.iter().map(|name| format!("{name} = 0"))).join(", ");
        verdict.doubts.push(format!(
            "{zero} satisfies every condition and equation, so any other solution is not unique; \
             to find one, give its value at a point with `points`, or a `guess` if the problem is steady and nonlinear"
        ));
    }
    Ok(verdict)
}

fn sites(problem: &Problem) -> Result<Vec<Site>, Error> {
    let slab = Slab::whole(problem);
    let counts = vec![Counts::scattered(slab.axes(), POINTS); problem.subdomains.len()];
    Ok(collocation::draw(&slab, &counts, Couplings::Defining, &mut ChaCha8Rng::seed_from_u64(0))?)
}

/// Whether every misfit vanishes with the fields. A formula of the coordinates is taken not to, since points could miss
/// a narrow source.
fn is_solved_by_zero(problem: &Problem) -> Result<bool, Error> {
    let starts = Vec::from_iter(problem.unknowns.iter().map(|unknown| unknown.start));
    let at_zero = |formula| held(&with_unknowns(&formula, &starts), |_| 0.0);
    let mut equations = problem.subdomains.iter().flat_map(|subdomain| &subdomain.equations);
    let mut loads = problem.subdomains.iter().flat_map(|subdomain| &subdomain.loads);
    if !equations.all(|equation| at_zero(equation.residual()).is_zero())
        || !loads.all(|load| at_zero(load.strength.clone()).is_zero())
    {
        return Ok(false);
    }
    if problem.convex.is_some() {
        return Ok(problem.subdomains[0].stated_equations().all(|equation| at_zero(equation.residual()).is_zero()));
    }
    let vanishes = |site: &Site, misfit: &Misfit| {
        let rest = at_zero(misfit.formula.clone());
        // A site keeps the columns of a table as further coordinates of its points.
        let is_column = |var: &Var| matches!(var, Var::Coordinate(axis) if *axis >= problem.variables().len());
        let is_zero_in_table = || {
            let values = evaluate_data(&Program::new(std::slice::from_ref(&rest)), &site.points.cloud());
            values[0].iter().all(|&value| value == 0.0)
        };
        rest.is_zero() || (rest.vars().iter().all(is_column) && is_zero_in_table())
    };
    Ok(sites(problem)?.iter().all(|site| site.misfits.iter().all(|misfit| vanishes(site, misfit))))
}

/// Whether adding a constant to a field changes a site's misfits.
fn sets_level(site: &Site, index: usize) -> bool {
    let value = Field { side: 0, index, partial: Partial::VALUE };
    !matches!(site.term, Term::Interface(_)) && site.misfits.iter().any(|m| m.formula.fields().any(|f| f == value))
}
