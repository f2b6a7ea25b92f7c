//! The polynomials of a mesh, with all its sites. A function in it is one flat vector, laid out as in [`Cells`].

use std::ops::Range;

use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Mat, Par};
use rayon::prelude::*;
use seamline_expr::Partial;
use seamline_geometry::gauss_legendre;
use seamline_nets::Cells;
use seamline_nets::cells::BoxTree;
use seamline_sampling::Cloud;

use crate::budget::{Budget, Failure};
use crate::dense::{add_scaled, flat_product, starts, view, view_mut};
use crate::formulation::Formulation;
use crate::integrals::Integrals;
use crate::mesh::Element;
use crate::misfits::FORMULA_WORK;
use crate::sites::{self, Kind, Site};
use crate::thickness::thicknesses;

/// The work of setting up or visiting one site.
const SITE_WORK: f64 = 1e5;

/// For each site, each misfit's values in turn.
pub(crate) type AtSites = Vec<Vec<f64>>;

/// The piecewise polynomials on a mesh.
pub(crate) struct Space<'f> {
    pub(crate) formulation: &'f Formulation<'f>,
    pub(crate) mesh: Vec<Element>,
    /// First the equations of each cell in turn, and then all others.
    pub(crate) sites: Vec<Site<'f>>,
    /// By cell, the sites that read it, each with the side that it is there.
    pub(crate) sites_of: Vec<Vec<(usize, usize)>>,
    /// By cell, its share of the volume, and of any time.
    pub(crate) shares: Vec<f64>,
    /// For each cut cell, the upper triangle that takes its coefficients to those of orthonormal polynomials.
    pub(crate) triangles: Vec<Option<Mat<f64>>>,
    /// By cell and by axis, how thick the body is there.
    pub(crate) thicknesses: Vec<[f64; 3]>,
    pub(crate) integrals: Integrals<'f>,
    starts: Vec<usize>,
}

/// What the residuals depend on besides the fields.
#[derive(Clone)]
pub(crate) struct Loads {
    pub(crate) unknowns: Vec<f64>,
    /// What to subtract at each site. A missing or empty entry is zero.
    pub(crate) offsets: AtSites,
}

impl Loads {
    /// Adds to the residuals at each site.
    pub(crate) fn add(&mut self, residuals: &AtSites) {
        self.offsets.resize(residuals.len(), Vec::new());
        for (offsets, residuals) in self.offsets.iter_mut().zip(residuals) {
            offsets.resize(residuals.len(), 0.0);
            add_scaled(offsets, -1.0, residuals);
        }
    }
}

impl<'f> Space<'f> {
    pub(crate) fn new(formulation: &'f Formulation, mesh: Vec<Element>, budget: &Budget) -> Result<Self, Failure> {
        let starts = starts(mesh.iter().map(|element| formulation.fields * element.cell.size()));
        let boxes = Vec::from_iter(mesh.iter().map(|element| element.cell.bounds()));
        let tree = BoxTree::new(boxes.iter().map(Vec::as_slice).enumerate());
        let interior = |(index, element)| budget.check().map(|()| sites::interior(formulation, index, element));
        let interiors: Vec<_> = mesh.par_iter().enumerate().map(interior).collect::<Result<_, _>>()?;
        let (mut sites, triangles): (Vec<_>, Vec<_>) = interiors.into_iter().unzip();
        let around = |(index, element): (usize, &Element)| {
            budget.check()?;
            let mut sites = sites::walls(formulation, index, &element.cell);
            sites.extend(sites::faces(formulation, &mesh, &tree, index));
            Ok(sites)
        };
        let around: Vec<_> = mesh.par_iter().enumerate().map(around).collect::<Result<_, _>>()?;
        let others = sites::others_inside(formulation, &sites, &tree);
        sites.extend(around.into_iter().flatten().chain(others).filter(|site| site.rows() > 0));
        let work = |site: &Site| {
            let orthonormalising = if site.rule.grid.is_some() { 0 } else { 30 * site.rule.moments.modes.len().pow(2) };
            SITE_WORK
                + FORMULA_WORK * (site.len() * site.misfits.data_size()) as f64
                + (site.rule.len * orthonormalising) as f64
        };
        budget.spend(sites.iter().map(work).sum())?;

        let mut sites_of = vec![Vec::new(); mesh.len()];
        for (number, site) in sites.iter().enumerate() {
            site.sides.iter().enumerate().for_each(|(side, own)| sites_of[own.index].push((number, side)));
        }
        let duration = |element: &Element| element.cell.time.map_or(1.0, |[first, last]| last - first);
        let mut shares =
            Vec::from_iter(mesh.iter().zip(&sites).map(|(element, site)| site.rule.measure * duration(element)));
        let whole: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= whole);
        Ok(Self {
            thicknesses: thicknesses(&mesh, &sites),
            integrals: Integrals::new(formulation, &sites, mesh.len()),
            formulation,
            mesh,
            sites,
            sites_of,
            shares,
            triangles,
            starts,
        })
    }

    /// Gives the roughness of each unknown field a weight.
    pub(crate) fn penalise_roughness(&mut self, penalties: &[f64]) {
        for site in self.sites.iter_mut().filter(|site| site.kind == Kind::Roughness) {
            let field = self.formulation.unknown_fields.partition_point(|&field| field < site.misfits.inputs[0].index);
            site.weight = penalties[field] * self.shares[site.sides[0].index].sqrt();
        }
    }

    /// The number of coefficients.
    pub(crate) fn len(&self) -> usize {
        self.starts[self.mesh.len()]
    }

    /// Where the coefficients of a cell lie.
    pub(crate) fn range(&self, cell: usize) -> Range<usize> {
        self.starts[cell]..self.starts[cell + 1]
    }

    /// Whether every misfit is linear in the fields.
    pub(crate) fn is_linear(&self) -> bool {
        self.sites.iter().all(|site| site.misfits.is_linear) && self.integrals.is_linear()
    }

    /// The function as a model.
    pub(crate) fn model(&self, function: Vec<f64>) -> Cells {
        Cells::new(self.formulation.fields, self.mesh.iter().map(|element| element.cell.clone()).collect(), function)
    }

    /// The function whose fields are these constants.
    pub(crate) fn constant(&self, values: &[f64]) -> Vec<f64> {
        let mut function = vec![0.0; self.len()];
        for (cell, element) in self.mesh.iter().enumerate() {
            for (own, &value) in function[self.range(cell)].chunks_mut(element.cell.size()).zip(values) {
                own[0] = value;
            }
        }
        function
    }

    /// A function of a space with the same cells and no higher degrees.
    pub(crate) fn embed(&self, from: &Space, function: &[f64]) -> Vec<f64> {
        let mut embedded = vec![0.0; self.len()];
        for (cell, (own, other)) in self.mesh.iter().zip(&from.mesh).enumerate() {
            let targets = embedded[self.range(cell)].chunks_mut(own.cell.size());
            for (target, source) in targets.zip(function[from.range(cell)].chunks(other.cell.size())) {
                let by_time = target.chunks_mut(own.cell.modes().len()).zip(source.chunks(other.cell.modes().len()));
                by_time.for_each(|(target, source)| target[..source.len()].copy_from_slice(source));
            }
        }
        embedded
    }

    /// The nearest function in the mean square to any fields, given by their columns at points of a subdomain.
    pub(crate) fn project(&self, fields: &(dyn Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync)) -> Vec<f64> {
        let in_cell = |(cell, element): (usize, &Element)| {
            self.project_in(cell, &fields(element.cell.subdomain, &self.sites[cell].points()).concat())
        };
        self.mesh.par_iter().enumerate().map(in_cell).collect::<Vec<_>>().concat()
    }

    /// The same in one cell, given each field in turn at the points of the cell's equations.
    pub(crate) fn project_in(&self, index: usize, values: &[f64]) -> Vec<f64> {
        let site = &self.sites[index];
        let cell = &self.mesh[index].cell;
        let count = site.times.len();
        let in_time = cell.in_time(0, &site.times);
        let weights = gauss_legendre(count).1.iter().cycle();
        let in_time = Vec::from_iter(in_time.columns(0).iter().zip(weights).map(|(value, w)| value * w / 2.0));
        let in_space = flat_product(site.rule.moments.matrix.as_ref(), view(values, site.rule.len));
        let modes = cell.modes().len();
        let each = in_space.chunks(modes * count).flat_map(|own| flat_product(view(own, modes), view(&in_time, count)));
        let mut coefficients = Vec::from_iter(each);
        if let Some(triangle) = &self.triangles[index] {
            solve_upper_triangular_in_place(triangle.as_ref(), view_mut(&mut coefficients, modes), Par::Seq);
        }
        coefficients
    }

    /// The coefficients of a function in one cell, for polynomials that are orthonormal on the cell's part of its box.
    pub(crate) fn orthonormal(&self, cell: usize, function: &[f64]) -> Vec<f64> {
        let own = &function[self.range(cell)];
        match &self.triangles[cell] {
            Some(triangle) => flat_product(triangle.as_ref(), view(own, triangle.nrows())),
            None => own.to_vec(),
        }
    }

    /// The offsets that make a slab start in the state in which `past` ends.
    pub(crate) fn offsets_from(&self, past: &Cells) -> AtSites {
        let wanted = Vec::from_iter(self.formulation.state.inputs.iter().map(|input| (input.index, input.partial)));
        let at_site = |site: &Site| match site.kind {
            Kind::Start => past.evaluate(site.sides[0].cell.subdomain, &wanted, &site.points().coordinates).concat(),
            _ => Vec::new(),
        };
        self.sites.par_iter().map(at_site).collect()
    }

    /// The misfits of a function at all points.
    pub(crate) fn residuals(&self, function: &[f64], loads: &Loads, budget: &Budget) -> Result<AtSites, Failure> {
        budget.spend(self.evaluation_work())?;
        let totals = self.totals(function, &loads.unknowns);
        let at_site = |(number, site): (usize, &Site)| {
            if site.kind == Kind::Pin {
                return vec![0.0; site.len()];
            }
            let values = totals.given_to(site, self.values_at(site, function, &loads.unknowns));
            let mut residuals = site.residuals(values).concat();
            if let Some(offsets) = loads.offsets.get(number) {
                add_scaled(&mut residuals, -1.0, offsets);
            }
            residuals.iter_mut().for_each(|residual| *residual -= site.observed);
            residuals
        };
        let residuals: AtSites = self.sites.par_iter().enumerate().map(at_site).collect();
        for (site, residuals) in self.sites.iter().zip(&residuals) {
            if let Some(position) = residuals.iter().position(|residual| !residual.is_finite()) {
                let name = &site.misfits.list[position / site.len()].name;
                let place = self.formulation.describe(&site.points().row(position % site.len()));
                return Err(Failure::NotFinite(format!("{name} is not a finite number at {place}")));
            }
        }
        Ok(residuals)
    }

    /// The derivatives of the misfits by one unknown constant.
    pub(crate) fn by_unknown(&self, unknown: usize, function: &[f64], unknowns: &[f64]) -> AtSites {
        let totals = self.totals(function, unknowns);
        let at_site = |site: &Site| {
            site.misfits.by_unknown(unknown, &totals.given_to(site, self.values_at(site, function, unknowns))).concat()
        };
        let mut changes = self.sites.par_iter().map(at_site).collect();
        self.add_through_integrals(&mut changes, unknown, function, unknowns);
        changes
    }

    /// The work of evaluating all misfits once.
    pub(crate) fn evaluation_work(&self) -> f64 {
        let work = |site: &Site| {
            let tables = site.misfits.inputs.len() * site.rule.len * site.sides[0].cell.modes().len();
            0.5 * SITE_WORK
                + (tables * (8 + site.times.len())) as f64
                + FORMULA_WORK * (site.len() * site.misfits.size()) as f64
        };
        self.sites.iter().map(work).sum()
    }
}

/// The fields of a model, in the form that [`Space::project`] takes.
pub(crate) fn fields_of(model: &Cells) -> impl Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync {
    let wanted = Vec::from_iter((0..model.fields()).map(|field| (field, Partial::VALUE)));
    move |subdomain, points| model.evaluate(subdomain, &wanted, &points.coordinates)
}
