//! The dense border that integrals add to the sparse problem.
//!
//! Each integral at each instant is one more unknown, and so is the value at each pin. The sparse factorisation gives the
//! response of the fields to each of them. A small dense least-squares problem then finds their amounts, from the rows
//! that the responses leave and from one row for each integral, which says that it is the integral of the fields.
//! This is block elimination (Keller's bordering algorithm).

use faer::Mat;

use super::{About, Correction, Linearised, Role, WeakestMode};
use crate::budget::{Budget, Failure};
use crate::dense::{add_scaled, dot, flat_product, largest, norm, view};
use crate::sites::{Kind, Site};
use crate::space::{AtSites, Space};

/// A combination of the unknowns whose rows are this much smaller than those of its parts is left at zero.
const SMALLEST_SINGULAR_VALUE: f64 = 1e-15;

/// The border of one linearised problem.
pub(super) struct Border {
    /// By part of an integral, the slope of each term of its integrand.
    integrands: Vec<Vec<Vec<f64>>>,
    /// By integral and instant, how much it can change when each field changes by its scale.
    sizes: Vec<f64>,
    /// For each unknown, what a unit of it does.
    responses: Vec<Correction>,
    /// The singular values of the unknowns' rows, and their left vectors.
    values: Vec<f64>,
    left: Mat<f64>,
    /// The right vectors, as amounts of the unknowns.
    right: Mat<f64>,
}

impl Linearised<'_> {
    /// Adds the border, if the problem has integrals.
    pub(super) fn with_border(mut self, about: About, budget: &Budget) -> Result<Self, Failure> {
        let space = self.space;
        if space.integrals.parts.is_empty() {
            return Ok(self);
        }
        let totals = space.totals(about.function, about.unknowns);
        let slopes = |site: &Site| site.misfits.slopes(&space.values_at(site, about.function, about.unknowns));
        let integrands = Vec::from_iter(space.integrals.parts.iter().map(|part| slopes(&part.site)));
        let mut border = Border { sizes: self.sizes_of_integrals(&integrands), integrands, ..Border::empty() };
        let by_integrals = |site: &Site| match site.misfits.integrals.is_empty() {
            true => Vec::new(),
            false => {
                site.misfits.by_integrals(&totals.given_to(site, space.values_at(site, about.function, about.unknowns)))
            }
        };
        let by_integrals = Vec::from_iter(space.sites.iter().map(by_integrals));
        self.weigh_constraints(&by_integrals, &border.sizes);

        // While the border is empty, a solve is one of the sparse problem alone.
        self.border = Some(Border::empty());
        let zeros =
            || AtSites::from_iter(space.sites.iter().map(|site| vec![0.0; site.misfits.list.len() * site.len()]));
        let pins = space.sites.iter().enumerate().filter(|(_, site)| site.kind == Kind::Pin);
        let pins = Vec::from_iter(pins.flat_map(|(number, site)| (0..site.len()).map(move |time| (number, time))));
        let rows: usize = space.sites.iter().map(Site::rows).sum();
        budget.reserve(((totals.values.len() + pins.len()) * (2 * space.len() + 5 * rows)) as f64)?;
        for position in 0..totals.values.len() {
            let mut residuals = zeros();
            for ((site, slopes), residuals) in space.sites.iter().zip(&by_integrals).zip(&mut residuals) {
                for (&integral, slopes) in site.misfits.integrals.iter().zip(slopes) {
                    let blocks = residuals.chunks_mut(site.rule.len).zip(slopes.chunks(site.rule.len));
                    for ((block, slopes), &time) in blocks.zip(site.times.iter().cycle()) {
                        if totals.position(integral, time) == position {
                            block.copy_from_slice(slopes);
                        }
                    }
                }
            }
            border.responses.push(self.solve(&residuals, 1e-12, budget)?);
        }
        for (site, time) in pins {
            let mut residuals = zeros();
            residuals[site][time] = 1.0;
            border.responses.push(self.solve(&residuals, 1e-12, budget)?);
        }
        border.factorise(space, budget)?;
        self.border = Some(border);
        Ok(self)
    }

    /// A correction of the sparse problem, with what any integrals make of it.
    pub(super) fn completed(&self, mut correction: Correction) -> Correction {
        self.border.iter().for_each(|border| border.complete(self.space, &mut correction));
        correction
    }

    /// See [`Border::sizes`]. A derivative counts as that of a change across the whole domain and time.
    fn sizes_of_integrals(&self, slopes: &[Vec<Vec<f64>>]) -> Vec<f64> {
        let space = self.space;
        let length = space.formulation.geometry.bounds().diagonal();
        let sizes = space.integrate(|part, site| {
            let side = &site.sides[0];
            let duration = side.cell.time.map_or(1.0, |[first, last]| last - first);
            let mut sizes = vec![0.0; site.len()];
            for (term, slopes) in site.misfits.terms.iter().zip(&slopes[part]) {
                let in_time = i32::from(term.input.partial.0[space.formulation.dimension]);
                let in_space = term.input.partial.order() as i32 - in_time;
                let scale = self.scales[side.index][term.input.index] / length.powi(in_space) / duration.powi(in_time);
                sizes.iter_mut().zip(slopes).for_each(|(size, slope)| *size += scale * slope.abs());
            }
            sizes
        });
        sizes.values
    }

    /// Weighs each constraint by the size of its terms. Its rows have no part in the sparse factorisation.
    fn weigh_constraints(&mut self, by_integrals: &[Vec<Vec<f64>>], sizes: &[f64]) {
        let space = self.space;
        let weights = space.formulation.weights;
        // A constraint that is to fit an unknown constant is missed until that is done, and must not bend the fields.
        let weight =
            if space.formulation.problem.unknowns.is_empty() { weights.constraints } else { weights.observations };
        let size_of = |integral: usize| {
            let count = space.integrals.instants.len();
            largest(sizes[integral * count..][..count].iter().copied())
        };
        let sites = space.sites.iter().zip(by_integrals).zip(&mut self.rows);
        for ((site, slopes), rows) in sites.filter(|((site, _), _)| site.kind == Kind::Constraint) {
            for misfit in 0..site.misfits.list.len() {
                let own = misfit * site.len()..(misfit + 1) * site.len();
                let terms = site.misfits.integrals.iter().zip(slopes);
                let size: f64 = terms
                    .map(|(&integral, slopes)| size_of(integral) * site.mean(&slopes[own.clone()], f64::abs))
                    .sum();
                rows.weights.sizes[misfit] = size;
                rows.weights.felt[misfit] = size;
                for row in own.filter(|_| size > 0.0) {
                    let is_held = rows.weights.rows[row].0 == Role::Constraint;
                    rows.weights.rows[row].1 = if is_held { weight } else { 1.0 } / size;
                    rows.weights.effects[row] = if is_held { 1.0 / weight } else { 0.0 };
                }
            }
        }
    }
}

impl Border {
    fn empty() -> Self {
        Self {
            integrands: vec![],
            sizes: vec![],
            responses: vec![],
            values: vec![],
            left: Mat::new(),
            right: Mat::new(),
        }
    }

    /// The rows that a correction leaves, and then the rows of the integrals. `unit` is the integral that it raises by one.
    fn rows(&self, space: &Space, correction: &Correction, unit: Option<usize>) -> Vec<f64> {
        let mut changes = space.integrate(|part, site| {
            let inputs = space.values_at(site, &correction.function, &[]).inputs;
            let mut changes = vec![0.0; site.len()];
            // An integrand is one misfit, so its terms are its inputs.
            for (slopes, input) in self.integrands[part].iter().zip(inputs) {
                changes.iter_mut().zip(slopes).zip(input).for_each(|((change, slope), value)| *change += slope * value);
            }
            changes
        });
        if let Some(change) = unit.and_then(|unit| changes.values.get_mut(unit)) {
            *change -= 1.0;
        }
        let weight = space.formulation.weights.constraints;
        let weighted = changes.values.iter().zip(&self.sizes).map(|(change, &size)| match size > 0.0 {
            true => weight * change / size,
            false => 0.0,
        });
        correction.left.iter().flatten().copied().chain(weighted).collect()
    }

    fn factorise(&mut self, space: &Space, budget: &Budget) -> Result<(), Failure> {
        // An integral that the fields cannot change stays as it is.
        let is_free = |unknown: usize| self.sizes.get(unknown).is_none_or(|&size| size > 0.0);
        let responses = self.responses.iter().enumerate();
        let columns = Vec::from_iter(responses.map(|(unknown, response)| self.rows(space, response, Some(unknown))));
        let factor = |(unknown, column): (usize, &Vec<f64>)| match norm(column) {
            length if is_free(unknown) && length > 0.0 => 1.0 / length,
            _ => 0.0,
        };
        let factors = Vec::from_iter(columns.iter().enumerate().map(factor));
        let [rows, count] = [columns[0].len(), columns.len()];
        budget.spend(count as f64 * (space.evaluation_work() + (20 * rows * count) as f64))?;
        let matrix = Mat::from_fn(rows, count, |row, column| columns[column][row] * factors[column]);
        if !matrix.is_all_finite() {
            return Err(Failure::Diverged);
        }
        let decomposition = matrix.thin_svd().map_err(|_| Failure::Diverged)?;
        self.values = decomposition.S().column_vector().iter().copied().collect();
        self.left = decomposition.U().to_owned();
        self.right =
            Mat::from_fn(count, count, |unknown, index| decomposition.V()[(unknown, index)] * factors[unknown]);
        Ok(())
    }

    fn complete(&self, space: &Space, correction: &mut Correction) {
        if self.responses.is_empty() {
            return;
        }
        let rows = self.rows(space, correction, None);
        let parts = flat_product(self.left.transpose(), view(&rows, rows.len()));
        let amount = |(part, &value): (&f64, &f64)| if value > SMALLEST_SINGULAR_VALUE { -part / value } else { 0.0 };
        let parts = Vec::from_iter(parts.iter().zip(&self.values).map(amount));
        for (amount, response) in
            flat_product(self.right.as_ref(), view(&parts, parts.len())).iter().zip(&self.responses)
        {
            correction.add(*amount, response);
        }
    }

    /// The weakest combination of the responses. A function that changes no misfit is one, though the pins hide it from
    /// the sparse factorisation.
    pub(super) fn weakest_mode(&self, space: &Space, scales: &[f64]) -> Option<WeakestMode> {
        // Each of these combinations has rows with a norm of one, and the rows of any two are orthogonal.
        let combination = |index: usize| {
            let value = self.values[index].max(SMALLEST_SINGULAR_VALUE);
            Correction::sum(self.right.col(index).iter().map(|amount| amount / value), &self.responses)
        };
        let combinations = Vec::from_iter((0..self.values.len()).map(combination));
        let gradients = Vec::from_iter(combinations.iter().map(|own| space.norm_gradient(&own.function, scales)));
        let gram = Mat::from_fn(gradients.len(), gradients.len(), |a, b| dot(&gradients[a], &combinations[b].function));
        let decomposition = gram.self_adjoint_eigen(faer::Side::Lower).ok()?;
        let last = gradients.len().checked_sub(1)?;
        let size = Some(decomposition.S()[last].sqrt()).filter(|&size| size > 0.0)?;
        let mode = Correction::sum(decomposition.U().col(last).iter().map(|amount| amount / size), &combinations);
        Some(WeakestMode { singular_value: 1.0 / size, function: mode.function, rows: mode.left, is_hidden: false })
    }
}

impl Correction {
    /// A combination of one or more corrections.
    fn sum(amounts: impl Iterator<Item = f64>, parts: &[Self]) -> Self {
        let zeros = |like: &Vec<f64>| vec![0.0; like.len()];
        let rows = Vec::from_iter(parts[0].left.iter().map(zeros));
        let function = zeros(&parts[0].function);
        let mut sum = Self { local: function.clone(), function, before: rows.clone(), left: rows };
        amounts.zip(parts).for_each(|(amount, part)| sum.add(amount, part));
        sum
    }

    /// Adds a multiple of another.
    fn add(&mut self, factor: f64, other: &Self) {
        add_scaled(&mut self.function, factor, &other.function);
        add_scaled(&mut self.local, factor, &other.local);
        for (own, other) in [(&mut self.left, &other.left), (&mut self.before, &other.before)] {
            own.iter_mut().zip(other).for_each(|(own, other)| add_scaled(own, factor, other));
        }
    }
}
