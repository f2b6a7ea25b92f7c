//! Fits the coefficients of a series by least squares at random points, with Gauss-Newton steps.

use std::ops::Range;

use crate::model::{Products, Series, SeriesFormulas};
use rand::Rng;
use rayon::prelude::*;
use seamline_quasi_newton::least_squares::NormalEquations;
use seamline_sampling::Cloud;

use crate::conditions::{Condition, Conditions, Place, evaluate};
use crate::directions::weighted_points;
use crate::estimate::Doubt;
use crate::{Failure, IsHalted};

/// The points for each term, in all places together.
const OVERSAMPLING: f64 = 3.0;
/// Each place gets so many points more.
const EXTRA_POINTS: usize = 1500;
/// The terms in a strip of the normal equations, and the points that are added to them at a time.
const STRIP: usize = 384;
const BLOCK: usize = 992;
/// The shares by which the diagonal is raised, in the order in which they are tried. Further steps undo their effect.
const DAMPINGS: [f64; 2] = [1e-14, 1e-9];
const MOST_STEPS: usize = 40;
/// The most factorisations in one fit. Their work is limited too.
const MOST_FACTORISATIONS: usize = 16;
const REFACTORING_WORK: f64 = 1e11;
/// A step that would lower the sum of squares by less than this share is not worth taking.
const SETTLED: f64 = 0.003;
/// The weight of a point is at most this many times the usual, where the equation degenerates.
const MOST_WEIGHT: f64 = 10.0;

/// What came of a fit.
pub(crate) struct Fitted {
    /// The root of the weighted sum of squares. It has the units of the field.
    pub(crate) misfit: f64,
    pub(crate) work: f64,
}

/// Roughly the operations that fitting so many terms takes in a linear problem.
pub(crate) fn work_for(terms: usize) -> f64 {
    let terms = terms as f64;
    (OVERSAMPLING * terms + 3.0 * EXTRA_POINTS as f64 + terms / 3.0) * terms * terms
}

/// The points of one condition.
struct Site<'a> {
    condition: &'a Condition,
    residual: SeriesFormulas,
    slopes: SeriesFormulas,
    /// For each strip of terms, the derivatives that the condition reads.
    products: Vec<Products>,
    blocks: Vec<Block>,
}

struct Block {
    points: Cloud,
    /// What multiplies the residual at each point.
    weights: Vec<f64>,
}

struct Fit<'a> {
    conditions: &'a Conditions<'a>,
    sites: Vec<Site<'a>>,
    strips: Vec<Range<usize>>,
    is_halted: IsHalted<'a>,
}

/// Improves the coefficients of a series, from those that it has.
pub(crate) fn fit(
    conditions: &Conditions,
    series: &mut Series,
    rng: &mut impl Rng,
    is_halted: IsHalted,
) -> Result<Fitted, Failure> {
    let count = series.terms.len();
    let strips = Vec::from_iter((0..count).step_by(STRIP).map(|start| start..count.min(start + STRIP)));
    let shares: f64 = conditions.stated().map(|condition| share(condition.place)).sum();
    let site = |condition: &'_ Condition| (OVERSAMPLING * count as f64 * share(condition.place) / shares) as usize;
    let sites = conditions.stated().map(|condition| {
        Site::new(
            condition,
            series,
            &strips,
            weighted_points(conditions, series, condition.place, site(condition) + EXTRA_POINTS, rng),
        )
    });
    let fit = Fit { conditions, sites: sites.collect(), strips, is_halted };

    let mut factor: Option<NormalEquations> = None;
    let mut factorisations = 0;
    let most_factorisations = ((REFACTORING_WORK / work_for(count)) as usize).clamp(2, MOST_FACTORISATIONS);
    let mut loss = fit.loss(&series.coefficients)?;
    let mut last_gain = f64::INFINITY;
    for _ in 0..MOST_STEPS {
        let is_fresh = factor.is_none();
        factorisations += usize::from(is_fresh);
        let Some((normal, gradient)) = fit.linearise(&series.coefficients, factor.take())? else { break };
        let mut step = gradient.clone();
        normal.solve(&mut step);
        let gain: f64 = step.iter().zip(&gradient).map(|(step, slope)| step * slope).sum();
        if gain <= SETTLED * loss {
            break;
        }
        let moved = fit.descend(&mut series.coefficients, &step, &mut loss)?;
        // A factor serves for as long as the steps that it gives shrink quickly.
        let is_stale = !moved || (!is_fresh && gain > last_gain / 4.0);
        let can_refactor = !conditions.is_linear() && factorisations < most_factorisations;
        if !moved && (is_fresh || !can_refactor) {
            break;
        }
        factor = Some(normal).filter(|_| !(is_stale && can_refactor));
        last_gain = gain;
    }
    Ok(Fitted { misfit: loss.sqrt(), work: factorisations as f64 * work_for(count) })
}

/// How the points are shared out among the places.
fn share(place: Place) -> f64 {
    [3.0, 4.0, 1.0][place as usize]
}

impl<'a> Site<'a> {
    /// Weighs each residual so that it stands for an error of the field, and the site so that its sum is a mean.
    fn new(
        condition: &'a Condition,
        series: &Series,
        strips: &[Range<usize>],
        (points, shares): (Cloud, Vec<f64>),
    ) -> Self {
        let slopes = SeriesFormulas::new(series, &condition.slopes);
        let columns = evaluate(&slopes, &series.coefficients, &points);
        let responses = Vec::from_iter((0..points.len()).map(|point| condition.response(&columns, point)));
        let mut usual = Vec::from_iter(responses.iter().copied().filter(|response| response.is_normal()));
        usual.sort_by(f64::total_cmp);
        let least = usual.get(usual.len() / 10).map_or(1.0, |usual| usual / MOST_WEIGHT);
        let weight = |&point: &usize| (shares[point] / points.len() as f64).sqrt() / responses[point].max(least);
        let block = |own: &[usize]| Block { points: points.select(own), weights: own.iter().map(weight).collect() };
        let products = |strip: &Range<usize>| Products::new(series, strip.clone(), &condition.partials);
        Self {
            condition,
            residual: SeriesFormulas::new(series, std::slice::from_ref(&condition.residual)),
            slopes,
            products: strips.iter().map(products).collect(),
            blocks: Vec::from_iter(0..points.len()).chunks(BLOCK).map(block).collect(),
        }
    }
}

impl Fit<'_> {
    /// Formulas on a block, each times the weights.
    fn weighted(
        &self,
        site: &Site,
        formulas: &SeriesFormulas,
        coefficients: &[f64],
        block: &Block,
    ) -> Result<Vec<Vec<f64>>, Failure> {
        if (self.is_halted)() {
            return Err(Failure::Halted);
        }
        let mut columns = evaluate(formulas, coefficients, &block.points);
        for column in &mut columns {
            column.iter_mut().zip(&block.weights).for_each(|(value, weight)| *value *= weight);
            if let Some(point) = column.iter().position(|value| !(value * value).is_finite()) {
                return Err(Failure::Doubt(Doubt::not_finite(
                    self.conditions,
                    site.condition.place,
                    &block.points.row(point),
                )));
            }
        }
        Ok(columns)
    }

    fn blocks(&self) -> impl Iterator<Item = (&Site<'_>, &Block)> {
        self.sites.iter().flat_map(|site| site.blocks.iter().map(move |block| (site, block)))
    }

    fn loss(&self, coefficients: &[f64]) -> Result<f64, Failure> {
        let in_block = |(site, block): (&Site, &Block)| {
            Ok(self.weighted(site, &site.residual, coefficients, block)?[0].iter().map(|value| value * value).sum())
        };
        let sums: Vec<Result<f64, Failure>> = Vec::from_iter(self.blocks()).into_par_iter().map(in_block).collect();
        sums.into_iter().sum()
    }

    /// The factor of `JᵀJ`, unless an earlier one is given, and `Jᵀr`. `None` if there is no factor.
    fn linearise(
        &self,
        coefficients: &[f64],
        earlier: Option<NormalEquations>,
    ) -> Result<Option<(NormalEquations, Vec<f64>)>, Failure> {
        if let Some(earlier) = earlier {
            return Ok(Some((earlier, self.gradient(coefficients, None)?)));
        }
        for damping in DAMPINGS {
            let mut normal = NormalEquations::new(self.strips.iter().cloned());
            let gradient = self.gradient(coefficients, Some(&mut normal))?;
            if normal.factorise(damping, self.is_halted) {
                return Ok(Some((normal, gradient)));
            }
        }
        if (self.is_halted)() { Err(Failure::Halted) } else { Ok(None) }
    }

    /// `Jᵀr`. The rows of `J` are also added to any normal equations.
    fn gradient(&self, coefficients: &[f64], mut normal: Option<&mut NormalEquations>) -> Result<Vec<f64>, Failure> {
        let mut gradient = vec![0.0; coefficients.len()];
        for (site, block) in self.blocks() {
            let (residuals, slopes) = rayon::join(
                || self.weighted(site, &site.residual, coefficients, block),
                || self.weighted(site, &site.slopes, coefficients, block),
            );
            let residuals = &residuals?[0];
            let slopes = &slopes?;
            let in_strip = |(products, gradient): (&Products, &mut [f64])| {
                let columns = products.apply(slopes, &block.points.coordinates);
                for (sum, column) in gradient.iter_mut().zip(columns.chunks(residuals.len())) {
                    *sum += column.iter().zip(residuals).map(|(entry, residual)| entry * residual).sum::<f64>();
                }
                columns
            };
            let parts: Vec<_> = site.products.par_iter().zip(gradient.par_chunks_mut(STRIP)).map(in_strip).collect();
            normal.iter_mut().for_each(|normal| normal.add_rows(&parts));
        }
        Ok(gradient)
    }

    /// Subtracts the longest of the step, a third of it and so on that lowers the loss, and says whether any did.
    fn descend(&self, coefficients: &mut Vec<f64>, step: &[f64], loss: &mut f64) -> Result<bool, Failure> {
        let trials = if self.conditions.is_linear() { 1 } else { 7 };
        for length in (0..trials).map(|trial| 3f64.powi(-trial)) {
            let trial = Vec::from_iter(coefficients.iter().zip(step).map(|(own, step)| own - length * step));
            match self.loss(&trial) {
                Ok(lower) if lower < *loss => {
                    *coefficients = trial;
                    *loss = lower;
                    return Ok(true);
                }
                Err(Failure::Halted) => return Err(Failure::Halted),
                Ok(_) | Err(Failure::Doubt(_)) => {}
            }
        }
        Ok(false)
    }
}
