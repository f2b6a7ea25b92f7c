//! Subdomains that overlap both solve their equations in the shared volume, so these have to be the same there.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Equation, Expr, Var};
use seamline_geometry::{Point, Region};
use seamline_sampling::{Sequence, Spread};

use super::faults::{Fault, Located};
use super::rank::{Probe, differ};
use crate::problem::{Problem, describe};

/// The points at which the equations are compared.
const PROBES: usize = 64;

impl Problem {
    /// The first equation of the second subdomain that the first one lacks somewhere in their overlap.
    pub(super) fn overlap_fault(&self, between: [usize; 2], overlap: &Region) -> Option<Located> {
        let spread = Spread { sequence: Sequence::LowDiscrepancy, span: self.span() };
        let cloud = seamline_sampling::interior(overlap, PROBES, spread, &mut ChaCha8Rng::seed_from_u64(0)).ok()?;
        let probes = Vec::from_iter((0..cloud.len()).map(|index| {
            let mut probe = Probe::at(self, &Point::zeros(), Point::zeros());
            probe.point = cloud.row(index);
            probe
        }));
        let [near, far] = between.map(|q| &self.subdomains[q]);
        let (index, probe) = far.equations.iter().enumerate().find_map(|(index, equation)| {
            let differences = near.equations.iter().map(|other| first_difference([equation, other], &probes));
            let differences: Vec<&Probe> = differences.collect::<Option<_>>()?;
            Some((index, *differences.get(index).or(differences.first())?))
        })?;
        let place = describe(&self.variables(), &probe.point);
        let message = format!(
            "`{}` and `{}` overlap, and this equation differs between them, as at {place}",
            near.name, far.name
        );
        let help = "give each point one material: for the outer one write `shape: {difference: [OUTER, INNER]}`, or \
                    `shape: rest` with a `domain`";
        Some((between[1], index, Fault { message, help: help.to_owned() }))
    }
}

/// Where two equations differ in more than their sign. Sources and coefficients are compared one by one, since a large
/// one would hide a small one in the sum.
fn first_difference<'a>(equations: [&Equation; 2], probes: &'a [Probe]) -> Option<&'a Probe> {
    let residuals = equations.map(Equation::residual);
    let source = |residual: &Expr| residual.substitute(|var| matches!(var, Var::Field(_)).then(|| 0.0.into()));
    let mut parts = vec![residuals.clone(), residuals.each_ref().map(source)];
    for field in residuals.iter().flat_map(Expr::fields) {
        parts.push(residuals.each_ref().map(|residual| residual.derivative(Var::Field(field))));
    }
    parts.retain(|[a, b]| a != b);
    probes.iter().find(|probe| parts.iter().any(|[a, b]| differ(probe.eval(a).abs(), probe.eval(b).abs())))
}
