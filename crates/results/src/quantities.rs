//! Formulas of a run, anywhere in its domain.

use std::ops::Range;

use seamline_expr::{Expr, Scope, Shape, Value};
use seamline_model::{Run, Sampler};
use seamline_pde_zoo::{Problem, Subdomain};

use crate::{Error, Located, Role};

/// Named formulas, each with the fields and the parameters of whichever subdomain holds a point.
pub struct Quantities<'a> {
    names: Vec<String>,
    pub(crate) groups: Vec<Group>,
    /// A sampler for each subdomain.
    samplers: Vec<Sampler<'a>>,
}

/// One field or formula, which may have several real components.
pub(crate) struct Group {
    /// Its text.
    pub(crate) name: String,
    pub(crate) shape: Shape,
    /// Its columns, in the order of [`Scope::component_names`].
    pub(crate) columns: Range<usize>,
}

impl<'a> Quantities<'a> {
    /// The fields and then the `formulas`, each named by its text. A vector, a matrix or a complex number has a column
    /// for each real component.
    pub fn new(run: &'a Run, formulas: &[String]) -> Result<Self, Error> {
        let fields = run.problem.declared_fields.iter().map(|field| &field.name);
        Self::without_fields(run, &Vec::from_iter(fields.chain(formulas).cloned()))
    }

    /// The `formulas` alone, each named by its text.
    pub fn without_fields(run: &'a Run, formulas: &[String]) -> Result<Self, Error> {
        let problem = &run.problem;
        let scope = &problem.subdomains[0].scope;
        let pointwise = run.pointwise();
        let mut names = Vec::new();
        let mut groups = Vec::new();
        let mut columns = vec![Vec::new(); problem.subdomains.len()];
        for text in formulas.iter().map(|text| text.trim()) {
            let read = |subdomain| parse(problem, subdomain, (text, Role::Column), Scope::value);
            let values = (0..columns.len()).map(read).collect::<Result<Vec<_>, _>>()?;
            let shape = values.iter().map(Value::shape).fold(Shape::default(), Shape::join);
            let first = names.len();
            names.extend(scope.component_names(text, shape));
            groups.push(Group { name: text.to_owned(), shape, columns: first..names.len() });
            for (index, (own, value)) in columns.iter_mut().zip(&values).enumerate() {
                let subdomain = &problem.subdomains[index];
                // A field may not live in a subdomain, and a parameter may have another rank there.
                let has_fields = value.parts().all(|part| subdomain.absent_field_in(part).is_none());
                let components = scope.components(value, shape).filter(|_| has_fields).unwrap_or_default();
                own.extend(components.iter().map(|component| pointwise.formula(index, component)));
                own.resize(names.len(), f64::NAN.into());
            }
        }
        let sampler = |(subdomain, own): (usize, &Vec<Expr>)| run.solution.model.sampler(&[subdomain], own);
        Ok(Self { names: distinct(&names), groups, samplers: columns.iter().enumerate().map(sampler).collect() })
    }

    /// The fields.
    pub fn fields(run: &'a Run) -> Self {
        Self::new(run, &[]).expect("every subdomain knows the fields")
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
        Self { names, groups: Vec::new(), samplers: problem.subdomains.iter().enumerate().map(sampler).collect() }
    }

    /// The shape of each field and formula. Their columns come in the order of [`Scope::component_names`].
    pub fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.groups.iter().map(|group| group.shape)
    }

    /// The name of each column.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A column of values for each name, with NaN outside the domain.
    pub fn at(&self, located: &Located) -> Vec<Vec<f64>> {
        located.gather(self.names.len(), |subdomain, points| self.samplers[subdomain].at(points))
    }
}

/// Reads a text with the parameters of one subdomain.
pub(crate) fn parse<T>(
    problem: &Problem,
    subdomain: usize,
    (text, role): (&str, Role),
    read: impl Fn(&Scope, &str) -> Result<T, seamline_expr::Error>,
) -> Result<T, Error> {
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
