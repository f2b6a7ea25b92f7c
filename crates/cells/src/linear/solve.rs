//! Solves with a linearised problem: corrections, the sources of an error, and the weakest mode.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Linearised, Rows};
use crate::budget::{Budget, Failure};
use crate::dense::{add_product, add_scaled, dot, moved, norm};
use crate::sites::Site;
use crate::space::AtSites;

/// Conjugate gradients need one step, and a few more where a mode is nearly as weak as the factor's shift.
const MOST_STEPS: usize = 40;

/// Tightening the constraints takes about one step for each way in which they leak.
const MOST_TIGHTENINGS: usize = 8;

/// A solve finds a mode in time if the rows make up this share of what the factor has for it. The rest is the factor's shift.
const LEAST_SEEN: f64 = 0.1;

/// For each site, a number for each of its [`Rows`].
pub(crate) type ByRow = Vec<Vec<f64>>;

/// The change of a function that brings some residuals to their least.
pub(crate) struct Correction {
    pub(crate) function: Vec<f64>,
    /// The weighted moments that are left after it.
    pub(crate) left: ByRow,
    /// The part of it by which each cell meets its own conditions.
    pub(super) local: Vec<f64>,
    /// The weighted moments before it.
    pub(super) before: ByRow,
}

/// The function that changes the misfits least for its size.
pub(crate) struct WeakestMode {
    /// The norm of its rows over its own norm.
    pub(crate) singular_value: f64,
    /// It has a norm of one.
    pub(crate) function: Vec<f64>,
    pub(crate) rows: ByRow,
    /// Whether it is lost in the rounding of the factor, so that a solve may leave any amount of it.
    pub(crate) is_hidden: bool,
}

impl Linearised<'_> {
    /// The correction for some residuals, to within `accuracy` of its own size.
    pub(crate) fn solve(&self, residuals: &AtSites, accuracy: f64, budget: &Budget) -> Result<Correction, Failure> {
        let space = self.space;
        budget.spend(2.0 * self.sweep_work)?;
        let moments = |((site, rows), residuals): ((&Site, &Rows), &Vec<f64>)| rows.moments(site, residuals);
        let (conditions, before): (ByRow, ByRow) =
            space.sites.par_iter().zip(&self.rows).zip(residuals).map(moments).unzip();
        let in_cell = |cell: usize| {
            let own = space.sites_of[cell].iter().flat_map(|&(site, _)| &conditions[site]);
            self.locals[cell].correction(&Vec::from_iter(own.copied()))
        };
        let local = (0..space.mesh.len()).into_par_iter().map(in_cell).collect::<Vec<_>>().concat();
        let mut left = before.clone();
        space.sites.par_iter().zip(&self.rows).zip(&mut left).for_each(|((site, rows), left)| {
            for (side, matrix) in site.sides.iter().zip(&rows.by_coefficient) {
                add_product(left, 1.0, matrix.transpose(), &local[space.range(side.index)]);
            }
        });
        let mut unknowns = self.least_squares(&mut left, accuracy, budget)?;
        // Constraints that the border is yet to mend must not be tightened.
        if self.border.is_none() {
            self.tighten(&mut unknowns, &mut left, budget)?;
        }
        Ok(self.completed(Correction {
            function: moved(&local, 1.0, &self.function_of(&unknowns)),
            left,
            local,
            before,
        }))
    }

    /// Removes what the finite weight leaves of the constraints, where that matters, as across a thin neck.
    ///
    /// This is the augmented Lagrangian method, with its multipliers found by conjugate residuals. Constraints that
    /// contradict each other cannot be helped, and are left as they were.
    fn tighten(&self, unknowns: &mut Vec<f64>, left: &mut ByRow, budget: &Budget) -> Result<(), Failure> {
        let violation = |left: &ByRow| self.rows.iter().zip(left).map(|(rows, left)| rows.violation(left)).sum::<f64>();
        let constraints = |all: &ByRow| -> ByRow {
            let own = |(rows, all): (&Rows, &Vec<f64>)| {
                rows.effects().zip(all).map(|(effect, x)| if effect > 0.0 { *x } else { 0.0 }).collect()
            };
            self.rows.iter().zip(all).map(own).collect()
        };
        let mut best = violation(left);
        if best <= self.allowed_violation {
            return Ok(());
        }
        let mut trial = (unknowns.clone(), left.clone());
        let mut directions: Vec<(Vec<f64>, ByRow)> = Vec::new();
        while directions.len() < MOST_TIGHTENINGS && best > self.allowed_violation {
            let mut direction = self.least_squares(&mut constraints(&trial.1), 1e-6, budget)?;
            let mut change = constraints(&self.times(&direction));
            for (other, its_change) in &directions {
                let shared = inner(&change, its_change) / inner(its_change, its_change);
                add_scaled(&mut direction, -shared, other);
                change.iter_mut().zip(its_change).for_each(|(change, other)| add_scaled(change, -shared, other));
            }
            let length = inner(&change, &trial.1) / inner(&change, &change);
            let is_rounding =
                inner(&change, &change).sqrt() < 1e-10 * self.space.formulation.weights.constraints * norm(&direction);
            if !length.is_finite() || is_rounding {
                break;
            }
            add_scaled(&mut trial.0, -length, &direction);
            trial
                .1
                .iter_mut()
                .zip(self.times(&direction))
                .for_each(|(left, change)| add_scaled(left, -length, &change));
            if violation(&trial.1) < best / 3.0 {
                best = violation(&trial.1);
                (*unknowns, *left) = trial.clone();
            }
            directions.push((direction, change));
        }
        Ok(())
    }

    /// The function that best removes some rows, and what it leaves of them.
    pub(crate) fn respond(&self, mut rows: ByRow, budget: &Budget) -> Result<(Vec<f64>, ByRow), Failure> {
        let unknowns = self.least_squares(&mut rows, 1e-4, budget)?;
        let sparse = Correction { function: self.function_of(&unknowns), left: rows, local: vec![], before: vec![] };
        let Correction { function, left, .. } = self.completed(sparse);
        Ok((function, left))
    }

    /// Preconditioned conjugate gradients for least squares. `left` becomes what the unknowns leave of it.
    fn least_squares(&self, left: &mut ByRow, accuracy: f64, budget: &Budget) -> Result<Vec<f64>, Failure> {
        let mut unknowns = vec![0.0; self.starts[self.locals.len()]];
        let mut direction = unknowns.clone();
        let mut last_slope = f64::INFINITY;
        for _ in 0..MOST_STEPS {
            budget.spend(self.sweep_work)?;
            let gradient = self.transposed_times(left);
            let mut step = gradient.clone();
            match &self.reflections {
                Some(reflections) => reflections.least_squares(&self.factor, left, &mut step),
                None => self.factor.solve(&mut step),
            }
            let slope = dot(&gradient, &step);
            if slope.is_nan() || slope <= 0.0 || norm(&step) <= accuracy * norm(&unknowns) {
                break;
            }
            direction = moved(&step, slope / last_slope, &direction);
            last_slope = slope;
            let change = self.times(&direction);
            let length = inner(&change, left) / inner(&change, &change);
            if !length.is_finite() {
                break;
            }
            add_scaled(&mut unknowns, -length, &direction);
            left.iter_mut().zip(&change).for_each(|(left, change)| add_scaled(left, -length, change));
        }
        Ok(unknowns)
    }

    /// By cell, how much its residuals add to the inner product of a correction with `gradient`.
    ///
    /// This is the dual-weighted residual of Becker and Rannacher (2001). It finds the cells that cause an error, such as
    /// those at a corner, and not merely those in which it shows.
    pub(crate) fn sources(
        &self,
        correction: &Correction,
        gradient: &[f64],
        budget: &Budget,
    ) -> Result<Vec<f64>, Failure> {
        let space = self.space;
        budget.spend(2.0 * self.sweep_work)?;
        let mut adjoint = self.unknowns_gradient(gradient);
        self.factor.solve(&mut adjoint);
        let multipliers = self.times(&adjoint);
        let in_cell = |cell: usize| {
            let local = &correction.local[space.range(cell)];
            let through_site = |&(site, side): &(usize, usize)| {
                let share = 1.0 / space.sites[site].sides.len() as f64;
                let mut moments = Vec::from_iter(correction.before[site].iter().map(|moment| share * moment));
                add_product(&mut moments, 1.0, self.rows[site].by_coefficient[side].transpose(), local);
                dot(&multipliers[site], &moments)
            };
            dot(&gradient[space.range(cell)], local) - space.sites_of[cell].iter().map(through_site).sum::<f64>()
        };
        Ok((0..space.mesh.len()).into_par_iter().map(in_cell).collect())
    }

    /// Finds the weakest mode. Its norm is that of the fields over their `scales`.
    pub(crate) fn weakest_mode(&self, scales: &[f64], budget: &Budget) -> Result<WeakestMode, Failure> {
        let sparse = self.weakest_sparse_mode(scales, budget)?;
        let bordered = self.border.as_ref().and_then(|border| border.weakest_mode(self.space, scales));
        Ok(bordered.filter(|own| own.singular_value < sparse.singular_value && !sparse.is_hidden).unwrap_or(sparse))
    }

    /// That of the sparse problem, by inverse iteration.
    fn weakest_sparse_mode(&self, scales: &[f64], budget: &Budget) -> Result<WeakestMode, Failure> {
        let count = self.starts[self.locals.len()];
        if count == 0 {
            // Every cell is fixed by its own conditions, as in an ordinary differential equation.
            let function = vec![0.0; self.space.len()];
            return Ok(WeakestMode { singular_value: 1.0, function, rows: self.times(&[]), is_hidden: false });
        }
        budget.spend(3.0 * self.sweep_work)?;
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut unknowns = Vec::from_iter((0..count).map(|_| rng.random_range(-1.0..1.0)));
        let mut weighted = self.mass_times(&unknowns, scales);
        // The square of the mode's rows as the factor has them, shift and all.
        let mut shifted_square = 0.0;
        for _ in 0..3 {
            unknowns.clone_from(&weighted);
            self.factor.solve(&mut unknowns);
            shifted_square = dot(&unknowns, &weighted);
            weighted = self.mass_times(&unknowns, scales);
            let size = dot(&unknowns, &weighted).sqrt();
            unknowns.iter_mut().chain(&mut weighted).for_each(|entry| *entry /= size);
            shifted_square /= size * size;
        }
        let rows = self.times(&unknowns);
        let square = inner(&rows, &rows);
        Ok(WeakestMode {
            singular_value: square.sqrt(),
            function: self.function_of(&unknowns),
            rows,
            is_hidden: square < LEAST_SEEN * shifted_square,
        })
    }

    /// Whether a mode may be [hidden](WeakestMode::is_hidden).
    pub(crate) fn is_ill_conditioned(&self) -> bool {
        self.reflections.is_some()
    }

    /// The gradient of half the squared norm of the function that some free unknowns stand for.
    fn mass_times(&self, unknowns: &[f64], scales: &[f64]) -> Vec<f64> {
        self.unknowns_gradient(&self.space.norm_gradient(&self.function_of(unknowns), scales))
    }

    fn unknowns_of<'a>(&self, cell: usize, unknowns: &'a [f64]) -> &'a [f64] {
        &unknowns[self.starts[cell]..self.starts[cell + 1]]
    }

    /// The function that the free unknowns stand for.
    fn function_of(&self, unknowns: &[f64]) -> Vec<f64> {
        let mut function = vec![0.0; self.space.len()];
        for (cell, local) in self.locals.iter().enumerate() {
            add_product(&mut function[self.space.range(cell)], 1.0, local.free(), self.unknowns_of(cell, unknowns));
        }
        function
    }

    /// A gradient by the coefficients as one by the free unknowns.
    fn unknowns_gradient(&self, gradient: &[f64]) -> Vec<f64> {
        let mut result = vec![0.0; self.starts[self.locals.len()]];
        for (cell, local) in self.locals.iter().enumerate() {
            let own = &mut result[self.starts[cell]..self.starts[cell + 1]];
            add_product(own, 1.0, local.free().transpose(), &gradient[self.space.range(cell)]);
        }
        result
    }

    /// The rows times the free unknowns.
    fn times(&self, unknowns: &[f64]) -> ByRow {
        let at_site = |(site, rows): (&Site, &Rows)| {
            let mut result = vec![0.0; rows.by_unknown[0].nrows()];
            for (side, matrix) in site.sides.iter().zip(&rows.by_unknown) {
                add_product(&mut result, 1.0, matrix.as_ref(), self.unknowns_of(side.index, unknowns));
            }
            result
        };
        self.space.sites.par_iter().zip(&self.rows).with_min_len(16).map(at_site).collect()
    }

    /// The transpose of the rows times a number for each.
    fn transposed_times(&self, values: &ByRow) -> Vec<f64> {
        let in_cell = |cell: usize| {
            let mut result = vec![0.0; self.locals[cell].free().ncols()];
            for &(site, side) in &self.space.sites_of[cell] {
                add_product(&mut result, 1.0, self.rows[site].by_unknown[side].transpose(), &values[site]);
            }
            result
        };
        (0..self.locals.len()).into_par_iter().with_min_len(8).map(in_cell).collect::<Vec<_>>().concat()
    }
}

fn inner(a: &ByRow, b: &ByRow) -> f64 {
    a.iter().zip(b).map(|(a, b)| dot(a, b)).sum()
}
