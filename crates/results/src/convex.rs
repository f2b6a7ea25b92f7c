//! Integrals and outputs of a problem with more than three coordinates, by quasi-Monte Carlo quadrature.
//!
//! The quadrature's error is measured by the scatter among separate draws. The model's error in an output is a multiple
//! of the formula's change to a perturbed model, whose distance from the model is the measured error.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use seamline_expr::Expr;
use seamline_geometry::Convex;
use seamline_model::{Model, OutputValue};
use seamline_problem::{Output, OutputKind, Over, Problem};
use seamline_sampling::{Cloud, Stratum};
use seamline_series::{Suspects, climb};

use crate::formula::largest;
use crate::integral::{Integral, instant};
use crate::outputs::{ROUNDING, SAFETY};

/// The separate draws of a quadrature, and the standard errors that its error counts for: Student's 99.9% for so many.
const DRAWS: usize = 16;
const STANDARD_ERRORS: f64 = 4.1;
/// The points of one integral, at least and at most, and of all outputs together.
const POINTS: [usize; 2] = [1 << 13, 1 << 18];
const OUTPUT_POINTS: usize = 1 << 21;
/// The points at which a formula is surveyed, and those of them from which an extreme is sought.
const SURVEY: usize = 4096;
const CLIMBS: usize = 8;
/// The neighbourhood of a point: its share of the domain's width, and its points.
const NEAR: f64 = 0.1;
const NEIGHBOURS: usize = 32;
/// The factor on the change at a point. In a corner the error is many times its mean, by a ratio that varies with its shape.
const POINT_SAFETY: f64 = 10.0;

/// A formula of a model, on a part of the domain at one time.
pub(crate) struct Restricted<'a> {
    model: &'a Model,
    formula: &'a Expr,
    volume: Stratum<'a>,
    /// The volume, or all faces.
    strata: Vec<Stratum<'a>>,
    /// Selects the part of them.
    test: Expr,
}

impl<'a> Restricted<'a> {
    pub(crate) fn new(
        problem: &Problem,
        convex: &'a Convex,
        (model, formula): (&'a Model, &'a Expr),
        over: &Over,
        time: Option<f64>,
    ) -> Self {
        let volume = Stratum::volume(convex, instant(problem, time));
        let (strata, test) = match over.faces.iter().flatten().flatten().next() {
            Some(selector) => (Stratum::faces(convex, volume.span).collect(), selector.test_on_convex()),
            None => (vec![volume], 1.0.into()),
        };
        Self { model, formula, volume, strata, test }
    }

    /// The integral. `None` if the test selects nothing.
    pub(crate) fn integral(&self) -> Option<Integral> {
        self.quadrature(POINTS[1], false)
    }

    /// A formula of a model at points, with `elsewhere` at those that the test leaves out.
    fn sampler<'m>(
        &self,
        model: &'m Model,
        formula: &Expr,
        elsewhere: f64,
    ) -> impl Fn(&Cloud) -> Vec<f64> + Sync + use<'m> {
        let sampler = model.sampler(&[0], &[self.test.select(formula, &elsewhere.into())]);
        move |points| sampler.at(points).swap_remove(0)
    }

    /// Points that the test selects on each stratum. Strata without any are left out.
    fn survey(&self) -> Vec<(Stratum<'a>, Cloud)> {
        let is_selected = self.sampler(self.model, &1.0.into(), 0.0);
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let selected = |stratum: &Stratum<'a>| {
            let points = stratum.even(SURVEY, rng);
            let tests = is_selected(&points);
            let chosen =
                Vec::from_iter((0..SURVEY).filter(|&point| tests[point] != 0.0).take(SURVEY / self.strata.len()));
            (!chosen.is_empty()).then(|| (*stratum, points.select(&chosen)))
        };
        self.strata.iter().filter_map(selected).collect()
    }

    /// Whether the formula has no feature that is too narrow for the points to meet.
    fn is_resolved(&self) -> bool {
        let suspects = Suspects::of(&self.test.select(self.formula, &0.0.into()), &self.volume);
        let values = self.sampler(self.model, self.formula, 0.0);
        suspects.is_some_and(|suspects| suspects.missed(&self.strata, 0.0, &values).is_none())
    }

    /// The integral or the mean, with the error of its quadrature.
    fn quadrature(&self, count: usize, is_mean: bool) -> Option<Integral> {
        let strata = Vec::from_iter(self.survey().into_iter().map(|(stratum, _)| stratum));
        let each = (count / DRAWS).checked_div(strata.len())?;
        let samplers = [self.formula, &1.0.into()].map(|formula| self.sampler(self.model, formula, 0.0));
        // The integrals of the formula, of 1 and of the formula's magnitude.
        let draw = |number: usize| {
            let rng = &mut ChaCha8Rng::seed_from_u64(1 + number as u64);
            strata.iter().fold([0.0; 3], |sums, stratum| {
                let points = stratum.even(each, rng);
                let [values, ones] = samplers.each_ref().map(|sampler| sampler(&points));
                let own: [f64; 3] =
                    [values.iter().sum(), ones.iter().sum(), values.iter().map(|value| value.abs()).sum()];
                std::array::from_fn(|index| {
                    sums[index] + own[index] / each as f64 * stratum.convex.measure(stratum.face)
                })
            })
        };
        let draws: Vec<[f64; 3]> = (0..DRAWS).into_par_iter().map(draw).collect();
        let [integral, measure, size] =
            std::array::from_fn(|index| draws.iter().map(|own| own[index]).sum::<f64>() / DRAWS as f64);
        let deviation = |own: &[f64; 3]| own[0] - integral * if is_mean { own[1] / measure } else { 1.0 };
        let variance = draws.iter().map(|own| deviation(own).powi(2)).sum::<f64>() / (DRAWS * (DRAWS - 1)) as f64;
        let error =
            if self.is_resolved() { STANDARD_ERRORS * variance.sqrt() + ROUNDING * size } else { f64::INFINITY };
        let divisor = if is_mean { measure } else { 1.0 };
        Some(Integral { value: integral / divisor, error: error / divisor, measure })
    }

    /// The size of the formula's change to another model at each of some points.
    fn changes(&self, other: &Model, points: &Cloud) -> Vec<f64> {
        let [own, others] = [self.model, other].map(|model| self.sampler(model, self.formula, 0.0)(points));
        own.iter().zip(others).map(|(own, other)| (own - other).abs()).collect()
    }

    /// The largest root mean square of the change on any stratum.
    fn typical_change(&self, other: &Model) -> f64 {
        let on_stratum = |(_, points): &(Stratum, Cloud)| {
            (self.changes(other, points).iter().map(|change| change * change).sum::<f64>() / points.len() as f64).sqrt()
        };
        largest(&Vec::from_iter(self.survey().iter().map(on_stratum)))
    }

    /// The change near a point. It may vanish there by chance, so it counts as no less than the typical one.
    fn change_near(&self, other: &Model, stratum: &Stratum, point: &[f64]) -> f64 {
        let around = stratum.random(NEIGHBOURS, &mut ChaCha8Rng::seed_from_u64(0));
        let neighbour = |index| point.iter().zip(around.row(index)).map(|(x, far)| x + NEAR * (far - x)).collect();
        let points = stratum.nearest((0..NEIGHBOURS).map(neighbour).chain([point.to_vec()]));
        largest(&self.changes(other, &points)).max(self.typical_change(other))
    }

    /// The value at a point and its error.
    fn value(&self, other: &Model, at: &[f64]) -> (f64, f64) {
        let point = Vec::from_iter(at.iter().copied().chain(self.volume.span.map(|[time, _]| time)));
        let value = self.sampler(self.model, self.formula, f64::NAN)(&self.volume.nearest([point.clone()]))[0];
        (value, POINT_SAFETY * self.change_near(other, &self.volume, &point))
    }

    /// The largest value of `sign` times the formula, found by climbing from the best points of a survey.
    fn extreme(&self, other: &Model, sign: f64) -> Option<(f64, f64)> {
        let height = self.sampler(self.model, &(self.formula * sign), f64::NAN);
        let survey = self.survey();
        let mut starts = Vec::new();
        for (stratum, points) in &survey {
            let heights = height(points).into_iter().enumerate().filter(|(_, height)| !height.is_nan());
            starts.extend(heights.map(|(index, height)| (height, stratum, points, index)));
        }
        starts.sort_by(|a, b| b.0.total_cmp(&a.0));
        starts.truncate(CLIMBS);
        let tops: Vec<_> = starts
            .into_par_iter()
            .map(|(_, stratum, points, index)| (stratum, climb(stratum, points.row(index), &height)))
            .collect();
        let (stratum, (point, top)) = tops.into_iter().max_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
        let error =
            if self.is_resolved() { POINT_SAFETY * self.change_near(other, stratum, &point) } else { f64::INFINITY };
        Some((sign * top, error))
    }
}

/// The outputs of a model. Without a `perturbed` model they have no errors.
pub(crate) fn outputs(
    problem: &Problem,
    convex: &Convex,
    model: &Model,
    perturbed: Option<&Model>,
) -> Vec<OutputValue> {
    let count = (OUTPUT_POINTS / problem.outputs.len()).clamp(POINTS[0], POINTS[1]);
    let other = perturbed.unwrap_or(model);
    let measure = |output: &Output| {
        let formula = output.formulas[0].as_ref()?;
        let on = |over: &Over| Restricted::new(problem, convex, (model, formula), over, output.time);
        match &output.kind {
            OutputKind::Value { at, .. } => Some(on(&Over::default()).value(other, at)),
            OutputKind::Integral(over) | OutputKind::Mean(over) => {
                let is_mean = matches!(output.kind, OutputKind::Mean(_));
                let Integral { value, error, measure } = on(over).quadrature(count, is_mean)?;
                Some((value, error + SAFETY * on(over).typical_change(other) * if is_mean { 1.0 } else { measure }))
            }
            OutputKind::Max(over) => on(over).extreme(other, 1.0),
            OutputKind::Min(over) => on(over).extreme(other, -1.0),
        }
    };
    let evaluate = |output: &Output| {
        let (value, error) = measure(output).unwrap_or((f64::NAN, f64::NAN));
        let error = Some(error + ROUNDING * value.abs()).filter(|error| perturbed.is_some() && error.is_finite());
        OutputValue { name: output.name.clone(), value, error }
    };
    problem.outputs.iter().map(evaluate).collect()
}
