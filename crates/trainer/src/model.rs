//! The networks of all subdomains, in the problem's own units.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use seamline_engine::Probe;
use seamline_expr::{Expr, Field, Partial, Unary, Var};
use seamline_nets::Network;
use seamline_pde_zoo::Unknown;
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

/// How an unknown constant follows from its parameter. It is `start` at zero, keeps within its bounds, and far from
/// `start` changes by a factor for each unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnknownScale {
    /// The value where the parameter is zero.
    pub start: f64,
    /// A lower bound.
    pub min: Option<f64>,
    /// An upper bound.
    pub max: Option<f64>,
}

impl From<&Unknown> for UnknownScale {
    fn from(&Unknown { start, min, max, .. }: &Unknown) -> Self {
        Self { start, min, max }
    }
}

impl UnknownScale {
    /// The value for a parameter.
    pub(crate) fn at(&self, parameter: f64) -> f64 {
        self.of(&field(0)).eval(|_| parameter)
    }

    /// How fast the value changes with the parameter.
    pub(crate) fn slope(&self, parameter: f64) -> f64 {
        self.of(&Var::Coordinate(0).into()).diff(0).eval(|_| parameter).abs()
    }

    pub(crate) fn of(&self, parameter: &Expr) -> Expr {
        let (start, decay) = (self.start, (-parameter).apply(Unary::Exp));
        match (self.min, self.max) {
            (Some(min), Some(max)) => Expr::constant(max - min) / (decay * ((max - start) / (start - min)) + 1.0) + min,
            (Some(min), None) => parameter.apply(Unary::Exp) * (start - min) + min,
            (None, Some(max)) => decay * (start - max) + max,
            (None, None) => parameter.apply(Unary::Sinh) * if start == 0.0 { 1.0 } else { start.abs() } + start,
        }
    }
}

/// An approximate solution.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// One a subdomain, for each slab in turn.
    pub networks: Vec<Network>,
    /// Those of each network in turn, and then two for each unknown constant.
    pub parameters: Vec<f64>,
    /// One a field, for each slab in turn.
    pub scales: Vec<FieldScale>,
    /// The times at which one slab ends and the next begins. A steady problem has one slab.
    pub cuts: Vec<f64>,
    /// One an unknown constant.
    pub unknowns: Vec<UnknownScale>,
}

impl Model {
    /// One slab, with each unknown at its start.
    pub(crate) fn new(
        networks: impl IntoIterator<Item = (Network, Vec<f64>)>,
        scales: Vec<FieldScale>,
        unknowns: Vec<UnknownScale>,
    ) -> Self {
        let (networks, mut parameters): (Vec<_>, Vec<_>) = networks.into_iter().unzip();
        parameters.push(vec![0.0; Network::constants(unknowns.len()).parameters()]);
        Self { networks, parameters: parameters.concat(), scales, cuts: Vec::new(), unknowns }
    }

    /// Adds a slab that begins at `time`. Neither model has unknowns.
    pub(crate) fn extend(&mut self, time: f64, slab: Self) {
        self.cuts.push(time);
        self.networks.extend(slab.networks);
        self.parameters.extend(slab.parameters);
        self.scales.extend(slab.scales);
    }

    /// The model of one slab alone.
    pub(crate) fn slab(&self, slab: usize) -> Self {
        let (count, fields) = (self.networks.len() / self.slabs(), self.networks[0].fields);
        let networks = self.networks.iter().zip(self.ranges()).skip(slab * count).take(count);
        let own = networks.map(|(network, range)| (network.clone(), self.parameters[range].to_vec()));
        Self::new(own, self.scales[slab * fields..][..fields].to_vec(), Vec::new())
    }

    /// The number of slabs in time.
    pub fn slabs(&self) -> usize {
        self.cuts.len() + 1
    }

    /// Where the parameters of a network lie. Those of the unknowns are as one more network.
    pub fn range(&self, network: usize) -> Range<usize> {
        let start = self.networks[..network].iter().map(Network::parameters).sum();
        start..self.networks.get(network).map_or(self.parameters.len(), |network| start + network.parameters())
    }

    /// The [range](Self::range) of every network, and last that of the unknowns.
    pub(crate) fn ranges(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let mut ranges = Vec::from_iter(self.networks.iter().map(|network| {
            end += network.parameters();
            end - network.parameters()..end
        }));
        ranges.push(end..self.parameters.len());
        ranges
    }

    /// All that is trained: the networks and, if there are unknowns, one more whose fields are their parameters.
    pub(crate) fn trained_networks(&self) -> Vec<Network> {
        let constants = (!self.unknowns.is_empty()).then(|| Network::constants(self.unknowns.len()));
        self.networks.iter().cloned().chain(constants).collect()
    }

    /// Where the parameter of each unknown lies.
    pub(crate) fn unknowns_range(&self) -> Range<usize> {
        self.parameters.len() - self.unknowns.len()..self.parameters.len()
    }

    /// The value of each unknown constant.
    pub fn inferred(&self) -> Vec<f64> {
        let value = |(scale, &parameter): (&UnknownScale, &f64)| scale.at(parameter);
        self.unknowns.iter().zip(&self.parameters[self.unknowns_range()]).map(value).collect()
    }

    /// Compiles formulas whose fields on side `i` are those of `subdomains[i]`. Parsed formulas have side 0 alone.
    pub fn sampler(&self, subdomains: &[usize], formulas: &[Expr]) -> Sampler<'_> {
        let inferred = self.inferred();
        let formulas = formulas.iter().map(|formula| with_unknowns(formula, &inferred)).collect();
        let slabs = (0..self.slabs()).map(|_| OnceLock::new()).collect();
        Sampler { model: self, subdomains: subdomains.to_vec(), formulas, slabs }
    }

    /// A sampler of the fields of one subdomain.
    pub fn fields(&self, subdomain: usize) -> Sampler<'_> {
        self.sampler(&[subdomain], &Vec::from_iter((0..self.networks[0].fields).map(field)))
    }

    /// A formula restated in the outputs of a slab's networks, of which that of the unknowns is on side `constants`.
    pub(crate) fn in_outputs(&self, formula: &Expr, slab: usize, constants: usize) -> Expr {
        formula.substitute(|var| match var {
            Var::Field(Field { index, partial, .. }) => {
                let FieldScale { offset, size } = self.scales[slab * self.networks[0].fields + index];
                Some(Expr::var(var) * size + if partial == Partial::VALUE { offset } else { 0.0 })
            }
            Var::Unknown(index) => Some(
                self.unknowns[index].of(&Var::Field(Field { side: constants, index, partial: Partial::VALUE }).into()),
            ),
            _ => None,
        })
    }
}

/// The value of a field.
pub(crate) fn field(index: usize) -> Expr {
    Expr::var(Var::Field(Field { side: 0, index, partial: Partial::VALUE }))
}

/// A formula with a number for each unknown constant.
pub(crate) fn with_unknowns(formula: &Expr, values: &[f64]) -> Expr {
    formula.substitute(|var| if let Var::Unknown(index) = var { Some(values[index].into()) } else { None })
}

/// Formulas of a model, ready to evaluate.
pub struct Sampler<'a> {
    model: &'a Model,
    subdomains: Vec<usize>,
    formulas: Vec<Expr>,
    /// Each is compiled when it is first needed.
    slabs: Vec<OnceLock<Compiled<'a>>>,
}

/// A probe, and the parameters of its sides.
type Compiled<'a> = (Probe, Vec<&'a [f64]>);

impl Sampler<'_> {
    /// One column a formula. Nothing checks that the points lie in the subdomain, or within the problem's time.
    pub fn at(&self, points: &Cloud) -> Vec<Vec<f64>> {
        if self.model.cuts.is_empty() || points.is_empty() {
            return self.in_slab(0, points);
        }
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (point, time) in points.coordinates[self.model.networks[0].frames.len() - 1].iter().enumerate() {
            members.entry(self.model.cuts.partition_point(|cut| cut < time)).or_default().push(point);
        }
        let mut columns = vec![vec![0.0; points.len()]; self.formulas.len()];
        for (slab, members) in members {
            for (column, values) in columns.iter_mut().zip(self.in_slab(slab, &points.select(&members))) {
                members.iter().zip(values).for_each(|(&point, value)| column[point] = value);
            }
        }
        columns
    }

    fn in_slab(&self, slab: usize, points: &Cloud) -> Vec<Vec<f64>> {
        let (probe, parameters) = self.slabs[slab].get_or_init(|| {
            let model = self.model;
            let sides = self.subdomains.iter().map(|q| slab * model.networks.len() / model.slabs() + q);
            let (networks, parameters): (Vec<_>, _) =
                sides.map(|side| (&model.networks[side], &model.parameters[model.range(side)])).unzip();
            let formulas = Vec::from_iter(self.formulas.iter().map(|formula| model.in_outputs(formula, slab, 0)));
            (Probe::new(&networks, &formulas), parameters)
        });
        probe.evaluate(parameters, points)
    }
}
