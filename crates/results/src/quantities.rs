//! Formulas of a run, anywhere in its domain.

use seamline_expr::{Expr, Scope};
use seamline_model::{Run, Sampler};
use seamline_pde_zoo::{Problem, Subdomain};

use crate::{Error, Located, Role};

/// Named formulas, each with the fields and the parameters of whichever subdomain holds a point.
pub struct Quantities<'a> {
    names: Vec<String>,
    /// By subdomain.
    samplers: Vec<Sampler<'a>>,
}

impl<'a> Quantities<'a> {
    /// The fields and then the `formulas`, each named by its text.
    pub fn new(run: &'a Run, formulas: &[String]) -> Result<Self, Error> {
        Self::without_fields(run, &[&run.problem.fields, formulas].concat())
    }

    /// The `formulas` alone, each named by its text.
    pub fn without_fields(run: &'a Run, formulas: &[String]) -> Result<Self, Error> {
        let problem = &run.problem;
        let names = Vec::from_iter(formulas.iter().map(|text| text.trim().to_owned()));
        let sampler = |subdomain| {
            let parsed = names.iter().map(|text| parse(problem, subdomain, (text, Role::Column), Scope::formula));
            Ok(run.solution.model.sampler(&[subdomain], &parsed.collect::<Result<Vec<_>, _>>()?))
        };
        let samplers = (0..problem.subdomains.len()).map(sampler).collect::<Result<_, Error>>()?;
        Ok(Self { names: distinct(&names), samplers })
    }

    /// The fields.
    pub fn fields(run: &'a Run) -> Self {
        let samplers = (0..run.problem.subdomains.len()).map(|q| run.solution.model.fields(q)).collect();
        Self { names: run.problem.fields.clone(), samplers }
    }

    /// The residual of each equation, named like `equation 1`. It is NaN in a subdomain that has fewer, or if it has an integral.
    pub fn residuals(Run { problem, solution }: &'a Run) -> Self {
        let sampler = |(index, subdomain): (usize, &Subdomain)| {
            let residuals = subdomain.equations.iter().map(|own| own.residual());
            let residuals = residuals.map(|own| if own.has_integrals() { f64::NAN.into() } else { own });
            solution.model.sampler(&[index], &Vec::from_iter(residuals))
        };
        let count = problem.subdomains.iter().map(|subdomain| subdomain.equations.len()).max().unwrap_or(0);
        let names = (1..=count).map(|number| format!("equation {number}")).collect();
        Self { names, samplers: problem.subdomains.iter().enumerate().map(sampler).collect() }
    }

    /// One a column.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// One column a formula, with NaN outside the domain.
    pub fn at(&self, located: &Located) -> Vec<Vec<f64>> {
        located.gather(self.names.len(), |subdomain, points| self.samplers[subdomain].at(points))
    }
}

/// Reads a text with the parameters of one subdomain.
pub(crate) fn parse(
    problem: &Problem,
    subdomain: usize,
    (text, role): (&str, Role),
    read: impl Fn(&Scope, &str) -> Result<Expr, seamline_expr::Error>,
) -> Result<Expr, Error> {
    let own = &problem.subdomains[subdomain];
    read(&own.scope, text).map_err(|source| {
        let holds_elsewhere = problem.subdomains.iter().any(|other| read(&other.scope, text).is_ok());
        Error::Formula {
            text: text.to_owned(),
            role,
            subdomain: holds_elsewhere.then(|| own.name.clone()),
            source: source.into(),
        }
    })
}

/// The names, with a number after each repeat, so that a reader which finds columns by name loses none.
fn distinct(names: &[String]) -> Vec<String> {
    let numbered = |(index, name): (usize, &String)| match names[..index].iter().filter(|other| *other == name).count()
    {
        0 => name.clone(),
        earlier => format!("{name} ({})", earlier + 1),
    };
    names.iter().enumerate().map(numbered).collect()
}
