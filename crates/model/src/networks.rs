//! A model that is made of trained networks: one for each subdomain, in each slab of time.

use std::ops::Range;

use seamline_expr::{Expr, Field, Partial, Var};
use seamline_nets::Network;
use seamline_problem::Problem;
use serde::{Deserialize, Serialize};

use crate::scale::{FieldScale, UnknownScale};

/// The networks of all subdomains and slabs, with the scales that turn their outputs into the problem's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Networks {
    /// One network a subdomain, for each slab in turn.
    pub networks: Vec<Network>,
    /// The parameters of each network in turn, and then those of [`Network::constants`], which stands for the unknown
    /// constants. Its last parameters are the ones that count.
    #[serde(default)]
    pub parameters: Vec<f64>,
    /// One scale a field, for each slab in turn.
    pub scales: Vec<FieldScale>,
    /// The times at which one slab ends and the next begins. A steady problem has one slab.
    #[serde(default)]
    pub cuts: Vec<f64>,
    /// One scale an unknown constant.
    #[serde(default)]
    pub unknowns: Vec<UnknownScale>,
}

impl Networks {
    /// The model of one slab, from each subdomain's network and parameters. Each unknown is at its start.
    pub fn new(
        networks: impl IntoIterator<Item = (Network, Vec<f64>)>,
        scales: Vec<FieldScale>,
        unknowns: Vec<UnknownScale>,
    ) -> Self {
        let (networks, mut parameters): (Vec<_>, Vec<_>) = networks.into_iter().unzip();
        parameters.push(vec![0.0; Network::constants(unknowns.len()).parameters()]);
        Self { networks, parameters: parameters.concat(), scales, cuts: Vec::new(), unknowns }
    }

    /// Adds a slab that begins at `time`. A model with unknown constants has one slab only.
    pub fn push_slab(&mut self, time: f64, slab: Self) {
        self.cuts.push(time);
        self.networks.extend(slab.networks);
        self.parameters.extend(slab.parameters);
        self.scales.extend(slab.scales);
    }

    /// The model of one slab alone, with these unknown constants at their starts.
    pub fn slab(&self, slab: usize, unknowns: Vec<UnknownScale>) -> Self {
        let networks = self.networks.iter().zip(self.ranges()).skip(self.index(slab, 0)).take(self.subdomains());
        let networks = networks.map(|(network, range)| (network.clone(), self.parameters[range].to_vec()));
        let fields = self.field_count();
        Self::new(networks, self.scales[slab * fields..][..fields].to_vec(), unknowns)
    }

    /// The number of slabs in time.
    pub fn slabs(&self) -> usize {
        self.cuts.len() + 1
    }

    /// The slab that holds a time. A time on a cut belongs to the earlier slab.
    pub fn slab_at(&self, time: f64) -> usize {
        self.cuts.partition_point(|&cut| cut < time)
    }

    /// Where among [`networks`](Self::networks) a subdomain's network for one slab is.
    pub fn index(&self, slab: usize, subdomain: usize) -> usize {
        slab * self.subdomains() + subdomain
    }

    fn subdomains(&self) -> usize {
        self.networks.len() / self.slabs()
    }

    pub(crate) fn field_count(&self) -> usize {
        self.networks[0].fields
    }

    /// Where the parameters of one network lie.
    pub fn range(&self, network: usize) -> Range<usize> {
        Network::layout(&self.networks[..=network]).swap_remove(network)
    }

    /// Where the parameters of every network lie, and last those of the unknown constants.
    pub fn ranges(&self) -> Vec<Range<usize>> {
        Network::layout(self.networks.iter().chain([&Network::constants(self.unknowns.len())]))
    }

    /// All that is trained: the networks and, if there are unknown constants, one more whose outputs are their
    /// parameters.
    pub fn trained_networks(&self) -> Vec<Network> {
        let constants = (!self.unknowns.is_empty()).then(|| Network::constants(self.unknowns.len()));
        self.networks.iter().cloned().chain(constants).collect()
    }

    /// Where the parameter of each unknown constant lies.
    pub fn unknowns_range(&self) -> Range<usize> {
        self.parameters.len() - self.unknowns.len()..self.parameters.len()
    }

    /// The value of each unknown constant.
    pub fn inferred(&self) -> Vec<f64> {
        let parameters = &self.parameters[self.unknowns_range()];
        self.unknowns.iter().zip(parameters).map(|(scale, &parameter)| scale.at(parameter)).collect()
    }

    /// A formula restated in the outputs of a slab's networks. The network of the unknown constants is on the side
    /// `constants_side`.
    pub fn in_outputs(&self, formula: &Expr, slab: usize, constants_side: usize) -> Expr {
        formula.substitute(|var| match var {
            Var::Field(Field { index, partial, .. }) => {
                let FieldScale { offset, size } = self.scales[slab * self.field_count() + index];
                Some(Expr::var(var) * size + if partial == Partial::VALUE { offset } else { 0.0 })
            }
            Var::Unknown(index) => {
                let parameter = Field { side: constants_side, index, partial: Partial::VALUE };
                Some(self.unknowns[index].formula(&Var::Field(parameter).into()))
            }
            _ => None,
        })
    }

    /// Whether the networks are well formed, and have a problem's axes, subdomains, fields and unknowns.
    pub(crate) fn fits(&self, problem: &Problem) -> bool {
        let fits = |network: &Network| {
            network.frames.len() == problem.variables().len()
                && network.fields == problem.fields.len()
                && network.is_consistent()
        };
        self.networks.len() == self.slabs() * problem.subdomains.len()
            && self.scales.len() == self.slabs() * problem.fields.len()
            && self.unknowns.len() == problem.unknowns.len()
            && self.networks.iter().all(fits)
    }
}
