//! Fits networks to the fields of another model, so that training can start from a run on cells.

use seamline_cells::Fields;
use seamline_collocation::{Role, Stream, tabulated};
use seamline_expr::Expr;
use seamline_model::{Networks, Term};
use seamline_pde_zoo::{Optimizer, Phase, Weights};
use seamline_sampling::Sequence;

use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::Loss;
use crate::optimizers::stepper;

/// The points of a subdomain with one axis. Each further axis has four times as many.
const POINTS_ON_A_LINE: usize = 128;

/// The steps of L-BFGS, which suits networks of any size. They give a start, and not an answer.
const STEPS: usize = 300;

/// The networks that the problem's `net` asks for, fitted to `fields` by least squares. Collective.
pub(crate) fn imitate(discretisation: &Discretisation, fields: Fields) -> Result<Networks, Error> {
    let slab = &discretisation.slab;
    let rng = &mut discretisation.rng(Stream::Points);
    let count = POINTS_ON_A_LINE << (2 * (slab.axes() - 1));
    let mut sites = Vec::new();
    for (subdomain, region) in slab.problem.geometry.regions().iter().enumerate() {
        let points = seamline_sampling::interior(region, count, slab.spread(Sequence::LowDiscrepancy), rng)?;
        let columns = (0..).map(Expr::field).zip(fields(subdomain, &points));
        sites.push(tabulated(Term::Data(subdomain), Role::Observation, points, columns));
    }
    // The unknown constants have no part in the fit.
    let model = discretisation.configured_model().slab(0, Vec::new());
    let share = discretisation.share(&sites, &model);
    let loss = Loss::new(&sites, &model, Some(&discretisation.scales), &Weights::default(), share);
    let mut optimizer = stepper(discretisation, &Phase { steps: None, optimizer: Optimizer::Lbfgs }, &loss, &model)?;
    for _ in 0..STEPS {
        if optimizer.step()?.is_some() {
            break;
        }
    }
    Ok(Networks { parameters: optimizer.parameters(), ..model })
}
