//! The networks of all subdomains, in the problem's own units.

use std::ops::Range;

use seamline_engine::Probe;
use seamline_expr::{Expr, Field, Partial, Var};
use seamline_nets::Network;
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};

/// A field is `offset + size * output`, so that networks work with numbers near one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldScale {
    /// The field where the network gives zero.
    pub offset: f64,
    /// The field's change for a unit of the network's output.
    pub size: f64,
}

impl FieldScale {
    pub(crate) const IDENTITY: Self = Self { offset: 0.0, size: 1.0 };
}

/// An approximate solution.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// One a subdomain.
    pub networks: Vec<Network>,
    /// Those of each network in turn.
    pub parameters: Vec<f64>,
    /// One a field.
    pub scales: Vec<FieldScale>,
}

impl Model {
    pub(crate) fn new(networks: impl IntoIterator<Item = (Network, Vec<f64>)>, scales: Vec<FieldScale>) -> Self {
        let (networks, parameters): (Vec<_>, Vec<_>) = networks.into_iter().unzip();
        Self { networks, parameters: parameters.concat(), scales }
    }

    /// Where the parameters of a subdomain's network lie.
    pub fn range(&self, subdomain: usize) -> Range<usize> {
        let start = self.networks[..subdomain].iter().map(Network::parameters).sum();
        start..start + self.networks[subdomain].parameters()
    }

    /// Compiles formulas whose fields on side `i` are those of `subdomains[i]`. Parsed formulas have side 0 alone.
    pub fn sampler(&self, subdomains: &[usize], formulas: &[Expr]) -> Sampler<'_> {
        let networks: Vec<&Network> = subdomains.iter().map(|&q| &self.networks[q]).collect();
        let formulas: Vec<Expr> = formulas.iter().map(|formula| self.in_outputs(formula)).collect();
        let parameters = subdomains.iter().map(|&q| &self.parameters[self.range(q)]).collect();
        Sampler { probe: Probe::new(&networks, &formulas), parameters }
    }

    /// A sampler of the fields of one subdomain.
    pub fn fields(&self, subdomain: usize) -> Sampler<'_> {
        self.sampler(&[subdomain], &Vec::from_iter((0..self.scales.len()).map(field)))
    }

    /// A formula of the fields, restated in the networks' outputs.
    pub(crate) fn in_outputs(&self, formula: &Expr) -> Expr {
        formula.substitute(|var| {
            let Var::Field(Field { index, partial, .. }) = var else { return None };
            let FieldScale { offset, size } = self.scales[index];
            Some(Expr::var(var) * size + if partial == Partial::VALUE { offset } else { 0.0 })
        })
    }
}

/// The value of a field.
pub(crate) fn field(index: usize) -> Expr {
    Expr::var(Var::Field(Field { side: 0, index, partial: Partial::VALUE }))
}

/// Formulas of a model, ready to evaluate.
pub struct Sampler<'a> {
    probe: Probe,
    parameters: Vec<&'a [f64]>,
}

impl Sampler<'_> {
    /// One column a formula. Nothing checks that the points lie in the subdomain.
    pub fn at(&self, points: &Cloud) -> Vec<Vec<f64>> {
        self.probe.evaluate(&self.parameters, points)
    }
}
