//! The problem linearised about a function: a sparse least-squares problem with constraints, factorised.
//!
//! Each cell first meets its own conditions ([`local`]). What they leave free is found from all other moments, by
//! conjugate gradients on the rows themselves. The Cholesky factor of the normal equations is only the preconditioner,
//! so the digits that it loses are won back. Where it would lose a mode altogether, a QR factorisation takes its place.

mod balance;
mod block;
mod border;
mod cholesky;
mod factor;
mod kernel;
mod local;
mod ordering;
mod qr;
mod solve;
mod weights;

use border::Border;
use cholesky::Blocks;
use factor::Factor;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, Par};
use local::Local;
use qr::Reflections;
use rayon::prelude::*;
pub(crate) use solve::{Correction, WeakestMode};
pub(crate) use weights::{Role, RowWeights, Weights, reach_of_mean};

use crate::budget::{Budget, Failure};
use crate::dense::{columns_mut, product, starts};
use crate::sites::{Side, Site};
use crate::space::Space;

/// The linearised problem.
pub(crate) struct Linearised<'s> {
    pub(crate) space: &'s Space<'s>,
    /// By cell, the scale of each field.
    pub(crate) scales: Vec<Vec<f64>>,
    /// By site.
    pub(crate) rows: Vec<Rows>,
    locals: Vec<Local<'s>>,
    /// Where the free unknowns of each cell start.
    starts: Vec<usize>,
    factor: Factor,
    /// The orthogonal factor, if the rows were too ill-conditioned for their normal equations.
    reflections: Option<Reflections>,
    /// What integrals add, if there are any.
    border: Option<Border>,
    /// The work of one product with the rows and their transpose, and one solve with the factor.
    sweep_work: f64,
    /// The violation of the constraints that a solve may leave without further work.
    pub(crate) allowed_violation: f64,
}

/// The weighted moments of one site that are not [local](Role::Local).
pub(crate) struct Rows {
    pub(crate) weights: Weights,
    /// By side, their derivatives by the cell's coefficients: a column for each moment.
    by_coefficient: Vec<Mat<f64>>,
    /// By side, their derivatives by the cell's free unknowns.
    by_unknown: Vec<Mat<f64>>,
}

/// How a problem is linearised.
#[derive(Clone, Copy)]
pub(crate) struct About<'a> {
    pub(crate) function: &'a [f64],
    pub(crate) unknowns: &'a [f64],
    /// By field, the least scale.
    pub(crate) least_scales: &'a [f64],
    /// By how many degrees the space is richer than the one whose weights it is to share.
    pub(crate) enrichment: usize,
}

impl<'s> Linearised<'s> {
    pub(crate) fn new(space: &'s Space, about: About, budget: &Budget) -> Result<Self, Failure> {
        let fields = space.formulation.fields;
        let width = |site: &Site| site.sides.iter().map(|side| fields * side.cell.size()).sum::<usize>() as f64;
        let row_entries: f64 = space.sites.iter().map(|site| site.rows() as f64 * width(site)).sum();
        let squares: f64 = (0..space.mesh.len()).map(|cell| (space.range(cell).len() as f64).powi(2)).sum();
        let held = 1.5 * (row_entries + squares);
        budget.reserve(held)?;
        budget.spend(2.0 * space.evaluation_work() + 100.0 * row_entries + 50.0 * squares)?;

        let totals = space.totals(about.function, about.unknowns);
        let slopes = |site: &Site| {
            site.slopes(&match site.misfits.is_linear {
                true => site.values_without_fields(about.unknowns),
                false => totals.given_to(site, space.values_at(site, about.function, about.unknowns)),
            })
        };
        let slopes: Vec<_> = space.sites.par_iter().map(slopes).collect();
        let scales = |cell: usize| {
            weights::field_scales(&space.sites[cell], &slopes[cell], about.least_scales, about.enrichment)
        };
        let scales: Vec<_> = (0..space.mesh.len()).into_par_iter().map(scales).collect();
        let assemble = |(site, slopes): (&Site, Vec<Vec<f64>>)| {
            budget.check()?;
            Ok(Rows::new(site, &slopes, Weights::new(space, site, &slopes, &scales, about.enrichment), fields))
        };
        let assembled: Vec<_> = space.sites.par_iter().zip(slopes).map(assemble).collect::<Result<_, _>>()?;
        let (mut rows, conditions): (Vec<_>, Vec<_>) = assembled.into_iter().unzip();

        let mut by_cell = vec![Vec::new(); space.mesh.len()];
        space.sites.iter().zip(conditions).for_each(|(site, own)| by_cell[site.sides[0].index].push(own));
        let by_cell = by_cell.into_par_iter().map(side_by_side).collect();
        let locals = Local::all(space, by_cell, &scales, budget)?;
        let sizes = Vec::from_iter(locals.iter().map(|local| local.free().ncols()));
        let faces = space.sites.iter().filter(|site| site.sides.len() == 2);
        let mut factor = Factor::plan(&sizes, faces.map(|site| [site.sides[0].index, site.sides[1].index]));
        budget.reserve(held + factor.peak_entries())?;
        let mut reduced_entries = 0.0;
        for (site, rows) in space.sites.iter().zip(&rows) {
            for (side, matrix) in site.sides.iter().zip(&rows.by_coefficient) {
                let entries = (matrix.ncols() * sizes[side.index]) as f64;
                reduced_entries += entries;
                budget.spend(entries * 2.0 * (matrix.nrows() + sizes[side.index]) as f64)?;
            }
        }
        space.sites.par_iter().zip(&mut rows).for_each(|(site, rows)| {
            let sides = site.sides.iter().zip(&rows.by_coefficient);
            rows.by_unknown =
                sides.map(|(side, matrix)| product(matrix.transpose(), locals[side.index].free())).collect();
        });
        let mut reflections = None;
        if !cholesky::factorise(&mut factor, &normal_matrix(space, &rows, &sizes), budget)? {
            budget.reserve(held + qr::MEMORY_RATIO * factor.peak_entries())?;
            let strips = space.sites.iter().zip(&rows).map(|(site, rows)| {
                site.sides.iter().zip(&rows.by_unknown).map(|(side, block)| (side.index, block.as_ref())).collect()
            });
            reflections = Some(qr::factorise(&mut factor, &Vec::from_iter(strips), budget)?);
        }
        let sweep_work = 40.0 * (reduced_entries + factor.entries()) + 3e4 * space.sites.len() as f64;
        let sparse = Self {
            space,
            scales,
            rows,
            locals,
            starts: starts(sizes),
            factor,
            reflections,
            border: None,
            sweep_work,
            allowed_violation: f64::INFINITY,
        };
        sparse.with_border(about, budget)
    }

    /// The root mean square of a function, with each field divided by its scale in each cell.
    pub(crate) fn norm(&self, function: &[f64]) -> f64 {
        let in_cell = |(cell, scales): (usize, &Vec<f64>)| {
            let squares = self.space.mean_squares(cell, function).into_iter().zip(scales);
            self.space.shares[cell] * squares.map(|(square, scale)| square / (scale * scale)).sum::<f64>()
        };
        self.scales.iter().enumerate().map(in_cell).sum::<f64>().sqrt()
    }

    /// By field, the mean of its scales over the domain.
    pub(crate) fn mean_scales(&self) -> Vec<f64> {
        let mean =
            |field: usize| self.scales.iter().zip(&self.space.shares).map(|(own, share)| share * own[field]).sum();
        (0..self.space.formulation.fields).map(mean).collect()
    }
}

impl Rows {
    /// Also gives the derivatives of the local moments, with a column for each.
    fn new(site: &Site, slopes: &[Vec<f64>], weights: Weights, fields: usize) -> (Self, Mat<f64>) {
        let local_count = weights.rows.iter().filter(|(role, _)| *role == Role::Local).count();
        let zeros = |side: &Side, count: usize| Mat::zeros(fields * side.cell.size(), count);
        // Only a site with one side has local moments.
        let mut conditions = zeros(&site.sides[0], local_count);
        let of_side = |(number, side): (usize, &Side)| {
            let mut matrix = zeros(side, weights.rows.len() - local_count);
            let mut columns = [conditions.as_mut(), matrix.as_mut()].map(columns_mut);
            let place = |&(role, weight): &(Role, f64)| {
                (weight, columns[usize::from(role != Role::Local)].next().expect("each moment has a column"))
            };
            site.add_jacobian(number, slopes, &mut Vec::from_iter(weights.rows.iter().map(place)));
            drop(columns);
            matrix
        };
        let by_coefficient = site.sides.iter().enumerate().map(of_side).collect();
        (Self { weights, by_coefficient, by_unknown: Vec::new() }, conditions)
    }

    /// The weighted moments of a site's residuals: the local ones, and those of these rows.
    fn moments(&self, site: &Site, residuals: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (mut local, mut other) = (Vec::new(), Vec::new());
        for (moment, &(role, weight)) in site.moments(residuals).into_iter().zip(&self.weights.rows) {
            if role == Role::Local { &mut local } else { &mut other }.push(weight * moment);
        }
        (local, other)
    }

    /// The [effect](Weights::effects) of each of these rows.
    fn effects(&self) -> impl Iterator<Item = f64> {
        self.weights
            .rows
            .iter()
            .zip(&self.weights.effects)
            .filter(|((role, _), _)| *role != Role::Local)
            .map(|(_, &effect)| effect)
    }

    /// The relative error of the fields that what is left of these constraints stands for.
    pub(crate) fn violation(&self, left: &[f64]) -> f64 {
        self.effects().zip(left).map(|(effect, left)| effect * left.abs()).sum()
    }

    /// The role and weight of each of these rows.
    pub(crate) fn roles(&self) -> impl Iterator<Item = &(Role, f64)> {
        self.weights.rows.iter().filter(|(role, _)| *role != Role::Local)
    }
}

/// One or more matrices with the same number of rows, as one.
fn side_by_side(mut matrices: Vec<Mat<f64>>) -> Mat<f64> {
    let mut whole = matrices.remove(0);
    whole.reserve(whole.nrows(), whole.ncols() + matrices.iter().map(Mat::ncols).sum::<usize>());
    for matrix in &matrices {
        matrix.col_iter().for_each(|column| whole.push_col(column));
    }
    whole
}

/// The transpose of the rows times the rows, in the free unknowns.
fn normal_matrix(space: &Space, rows: &[Rows], sizes: &[usize]) -> Blocks {
    use BlockStructure::{Rectangular, TriangularLower};
    let diagonal = |cell: usize| {
        let mut block = Mat::zeros(sizes[cell], sizes[cell]);
        let mut add = |left: &Mat<f64>, right: &Mat<f64>| {
            let (left, right) = (left.transpose(), right.as_ref());
            triangular::matmul(
                block.as_mut(),
                TriangularLower,
                Accum::Add,
                left,
                Rectangular,
                right,
                Rectangular,
                1.0,
                Par::Seq,
            );
        };
        for &(site, side) in &space.sites_of[cell] {
            // A cell that spans a period is both sides of one face.
            let sides = space.sites[site].sides.iter().zip(&rows[site].by_unknown);
            sides
                .filter(|(other, _)| other.index == cell)
                .for_each(|(_, other)| add(&rows[site].by_unknown[side], other));
        }
        block
    };
    let coupling = |(site, rows): (&Site, &Rows)| match (&site.sides[..], &rows.by_unknown[..]) {
        ([near, far], [left, right]) if near.index != far.index => {
            Some(([near.index, far.index], product(left.transpose(), right.as_ref())))
        }
        _ => None,
    };
    Blocks {
        diagonal: (0..sizes.len()).into_par_iter().map(diagonal).collect(),
        couplings: space.sites.par_iter().zip(rows).filter_map(coupling).collect(),
    }
}
