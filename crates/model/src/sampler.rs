//! Formulas of a model at points of one subdomain or interface. Every value of a model comes from here.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rayon::prelude::*;
use seamline_engine::Probe;
use seamline_expr::{Expr, Field, Partial, Program, Var};
use seamline_nets::{Cells, Corner};
use seamline_sampling::Cloud;
use seamline_series::{Series, SeriesFormulas};

use crate::family::FamilySampler;
use crate::located::gather;
use crate::model::Model;
use crate::networks::Networks;
use crate::scale::with_unknowns;

/// Formulas of a model, ready to evaluate.
pub struct Sampler<'a>(Kind<'a>);

enum Kind<'a> {
    Networks(NetworkSampler<'a>),
    Cells(CellSampler<'a>),
    Family(FamilySampler<'a>),
    Series(&'a Series, SeriesFormulas),
}

impl Sampler<'_> {
    /// A column for each formula. Nothing checks that the points lie in the subdomain, or within the problem's time.
    pub fn at(&self, points: &Cloud) -> Vec<Vec<f64>> {
        match &self.0 {
            Kind::Networks(sampler) => sampler.at(points),
            Kind::Cells(sampler) => sampler.at(points),
            Kind::Family(sampler) => sampler.at(points),
            Kind::Series(series, formulas) => formulas.at(&series.coefficients, &points.coordinates, &points.normals),
        }
    }
}

impl Model {
    /// Compiles formulas whose fields on side `i` are those of `subdomains[i]`. Parsed formulas have side 0 alone.
    pub fn sampler(&self, subdomains: &[usize], formulas: &[Expr]) -> Sampler<'_> {
        match self {
            Self::Networks(networks) => networks.sampler(subdomains, formulas),
            Self::Cells { cells, unknowns } => {
                Sampler(Kind::Cells(CellSampler::new(cells, unknowns, subdomains, formulas)))
            }
            Self::Series(series) => Sampler(Kind::Series(series, SeriesFormulas::new(series, formulas))),
            Self::Family { family, values } => {
                Sampler(Kind::Family(FamilySampler::new(family, values.as_deref(), subdomains, formulas)))
            }
        }
    }

    /// A sampler of the fields of one subdomain.
    pub fn fields(&self, subdomain: usize) -> Sampler<'_> {
        match self {
            Self::Networks(networks) => networks.fields(subdomain),
            Self::Family { family, .. } => {
                self.sampler(&[subdomain], &Vec::from_iter((0..family.members()[0].cells.fields()).map(Expr::field)))
            }
            Self::Cells { cells, .. } => {
                self.sampler(&[subdomain], &Vec::from_iter((0..cells.fields()).map(Expr::field)))
            }
            Self::Series(_) => self.sampler(&[subdomain], &[Expr::field(0)]),
        }
    }
}

impl Networks {
    /// The same as [`Model::sampler`].
    pub fn sampler(&self, subdomains: &[usize], formulas: &[Expr]) -> Sampler<'_> {
        let inferred = self.inferred();
        Sampler(Kind::Networks(NetworkSampler {
            model: self,
            subdomains: subdomains.to_vec(),
            formulas: formulas.iter().map(|formula| with_unknowns(formula, &inferred)).collect(),
            slabs: (0..self.slabs()).map(|_| OnceLock::new()).collect(),
        }))
    }

    /// The same as [`Model::fields`].
    pub fn fields(&self, subdomain: usize) -> Sampler<'_> {
        self.sampler(&[subdomain], &Vec::from_iter((0..self.field_count()).map(Expr::field)))
    }
}

struct NetworkSampler<'a> {
    model: &'a Networks,
    subdomains: Vec<usize>,
    formulas: Vec<Expr>,
    /// The formulas of each slab are compiled when a point first falls in it.
    slabs: Vec<OnceLock<SlabProbe<'a>>>,
}

struct SlabProbe<'a> {
    probe: Probe,
    /// The parameters of the network on each side.
    parameters: Vec<&'a [f64]>,
}

impl<'a> NetworkSampler<'a> {
    fn at(&self, points: &Cloud) -> Vec<Vec<f64>> {
        if self.model.cuts.is_empty() || points.is_empty() {
            return self.in_slab(0, points);
        }
        let time_axis = self.model.networks[0].frames.len() - 1;
        let slabs = points.coordinates[time_axis].iter().map(|&time| Some(self.model.slab_at(time)));
        gather(points, slabs, self.formulas.len(), |slab, points| self.in_slab(slab, points))
    }

    fn in_slab(&self, slab: usize, points: &Cloud) -> Vec<Vec<f64>> {
        let SlabProbe { probe, parameters } = self.slabs[slab].get_or_init(|| self.compile(slab));
        let mut columns = probe.evaluate(parameters, points);
        for (column, (values, formula)) in columns.iter_mut().zip(&self.formulas).enumerate() {
            for (point, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
                if let Some(beside) = self.beside_corner(slab, formula, points, point) {
                    *value = probe.evaluate(parameters, &beside)[column][0];
                }
            }
        }
        columns
    }

    /// A point just inside the domain, if the given one is the apex of a corner at which a formula has a limit.
    ///
    /// A corner's input goes as `r^p` times a function of the angle. At the apex the angle has no derivative, so the
    /// input's derivatives are not numbers, although those of an order up to `p` grow no faster than `log r`.
    fn beside_corner(&self, slab: usize, formula: &Expr, points: &Cloud, point: usize) -> Option<Cloud> {
        /// The distance from the apex, as a fraction of the subdomain's size.
        const STEP: f64 = 1e-6;
        let networks = self.subdomains.iter().map(|&subdomain| &self.model.networks[self.model.index(slab, subdomain)]);
        let is_here = |corner: &&Corner| corner.axes.map(|axis| points.coordinates[axis][point]) == corner.apex;
        let corner = networks
            .flat_map(|network| &network.corners)
            .filter(is_here)
            .min_by(|a, b| a.exponent.total_cmp(&b.exponent))?;
        let order_across = |field: Field| corner.axes.iter().map(|&axis| field.partial.0[axis]).sum::<u8>();
        if f64::from(formula.fields().map(order_across).max()?) > corner.exponent {
            return None;
        }
        let mut beside = points.select(&[point]);
        for (axis, inward) in corner.axes.into_iter().zip(corner.inward) {
            beside.coordinates[axis][0] += STEP * inward;
        }
        Some(beside)
    }

    fn compile(&self, slab: usize) -> SlabProbe<'a> {
        let model = self.model;
        let sides = Vec::from_iter(self.subdomains.iter().map(|&subdomain| model.index(slab, subdomain)));
        let networks = Vec::from_iter(sides.iter().map(|&side| &model.networks[side]));
        let formulas = Vec::from_iter(self.formulas.iter().map(|formula| model.in_outputs(formula, slab, 0)));
        SlabProbe {
            probe: Probe::new(&networks, &formulas),
            parameters: sides.iter().map(|&side| &model.parameters[model.range(side)]).collect(),
        }
    }
}

struct CellSampler<'a> {
    cells: &'a Cells,
    sides: Vec<Side>,
    program: Program,
}

/// What formulas read of one subdomain.
struct Side {
    subdomain: usize,
    /// The fields and their derivatives, ascending.
    wanted: Vec<(usize, Partial)>,
}

impl<'a> CellSampler<'a> {
    /// The points that one thread takes at a time.
    const BLOCK: usize = 4096;

    fn new(cells: &'a Cells, unknowns: &[f64], subdomains: &[usize], formulas: &[Expr]) -> Self {
        let formulas = Vec::from_iter(formulas.iter().map(|formula| with_unknowns(formula, unknowns)));
        let side = |(side, &subdomain): (usize, &usize)| {
            let fields = formulas.iter().flat_map(Expr::fields).filter(|field| field.side == side);
            let wanted = BTreeSet::from_iter(fields.map(|field| (field.index, field.partial)));
            Side { subdomain, wanted: Vec::from_iter(wanted) }
        };
        Self { cells, sides: subdomains.iter().enumerate().map(side).collect(), program: Program::new(&formulas) }
    }

    fn at(&self, points: &Cloud) -> Vec<Vec<f64>> {
        if points.is_empty() {
            return vec![Vec::new(); self.program.outputs().len()];
        }
        if points.len() <= Self::BLOCK {
            return self.in_block(points);
        }
        // Along a Morton curve, a block meets few cells and has many points in each.
        let order = points.z_order(self.cells.cells()[0].bounds().len());
        let blocks: Vec<_> = order.par_chunks(Self::BLOCK).map(|block| self.in_block(&points.select(block))).collect();
        in_given_order(&order, &blocks, self.program.outputs().len())
    }

    fn in_block(&self, points: &Cloud) -> Vec<Vec<f64>> {
        // Any further coordinates are values given point by point, which only the formulas read.
        let axes = &points.coordinates[..self.cells.cells()[0].bounds().len()];
        let fields =
            Vec::from_iter(self.sides.iter().map(|side| self.cells.evaluate(side.subdomain, &side.wanted, axes)));
        self.program.evaluate(points.len(), |var| match var {
            Var::Coordinate(axis) => &points.coordinates[axis],
            Var::Normal(axis) => &points.normals[axis],
            Var::Field(field) => {
                let column = self.sides[field.side].wanted.binary_search(&(field.index, field.partial));
                &fields[field.side][column.expect("every field in the formulas is wanted")]
            }
            _ => unreachable!("the unknown constants have been replaced by their values"),
        })
    }
}

/// Joins the columns of blocks of points that were taken in some `order`.
pub(crate) fn in_given_order(order: &[usize], blocks: &[Vec<Vec<f64>>], columns: usize) -> Vec<Vec<f64>> {
    let column = |formula: usize| {
        let mut column = vec![f64::NAN; order.len()];
        let values = blocks.iter().flat_map(|block| &block[formula]);
        order.iter().zip(values).for_each(|(&point, &value)| column[point] = value);
        column
    };
    (0..columns).map(column).collect()
}

#[cfg(test)]
mod tests {
    use seamline_nets::{Frame, Layer, Network};

    use super::*;
    use crate::scale::FieldScale;

    /// The slope at the origin of `3x` plus the real part of a corner's input there.
    fn slope_at_apex(exponent: f64) -> f64 {
        let corner =
            Corner { axes: [0, 1], apex: [0.0; 2], inward: [1.0; 2], shortness: 0.0, exponent, ends: [None; 2] };
        let network = Network {
            kind: seamline_nets::Kind::Dense,
            frames: vec![Frame::IDENTITY; 2],
            corners: vec![corner],
            fields: 1,
            layers: vec![Layer::Affine { inputs: 4, outputs: 1 }],
            module: None,
        };
        let model = Networks::new([(network, vec![3.0, 0.0, 1.0, 0.0, 0.0])], vec![FieldScale::IDENTITY], Vec::new());
        model.sampler(&[0], &[Expr::field(0).diff(0)]).at(&Cloud::new(vec![vec![0.0]; 2]))[0][0]
    }

    #[test]
    fn a_derivative_at_a_corner_is_its_limit_unless_it_is_unbounded() {
        assert!((slope_at_apex(2.0) - 3.0).abs() < 1e-4);
        assert!(slope_at_apex(2.0 / 3.0).is_nan());
    }
}
