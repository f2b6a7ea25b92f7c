//! The best values of the ranges for a formula of outputs, confirmed by a fresh solve.
//!
//! The interpolated outputs cost microseconds. So the whole cube is sampled, and Powell's COBYLA descends from the best
//! samples that lie apart.

use cobyla::{RhoBeg, StopTols};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use seamline_model::Run;
use seamline_pde_zoo::Range;
use seamline_results::DesignFormula;

use crate::error::Error;
use crate::options::{Observer, Options};

const SAMPLES: usize = 20_000;
const STARTS: usize = 12;
const MOST_EVALUATIONS: usize = 3000;

/// Two starts differ by at least this much in the position of some range.
const APART: f64 = 0.3;

/// A bound holds if it is missed by less than this share of its sides' size, which is the search's own accuracy.
const SLACK: f64 = 1e-7;

/// What to optimise.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    /// A formula of outputs, ranges and parameters.
    pub objective: String,
    /// Whether it is to be greatest, and not least.
    pub maximizes: bool,
    /// Conditions such as `peak <= 350`, `heat >= 2` or `L*d = 1e-4`.
    pub bounds: Vec<String>,
    /// Ranges that are held at a value.
    pub fixed: Vec<(String, f64)>,
}

/// The best design that was found.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The value of each range.
    pub values: Vec<f64>,
    /// The objective there, as the run with ranges gives it.
    pub interpolated: f64,
    /// The objective by the fresh solve.
    pub objective: f64,
    /// A bound on the error of that, if it is known.
    pub error: Option<f64>,
    /// The fresh solve.
    pub run: Run,
    /// Sentences that each say why the optimum is not confirmed. It is confirmed if there are none.
    pub doubts: Vec<String>,
    /// Sentences on how to read it.
    pub notes: Vec<String>,
}

/// `smaller <= larger`, or else `smaller = larger`.
struct Bound<'a> {
    text: &'a str,
    smaller: DesignFormula<'a>,
    larger: DesignFormula<'a>,
    is_equality: bool,
}

/// The problem as the search sees it: over the positions of the ranges that are free, with numbers of about 1.
struct Search<'a> {
    ranges: &'a [Range],
    /// The value of each range that is fixed.
    fixed: Vec<Option<f64>>,
    objective: DesignFormula<'a>,
    bounds: Vec<Bound<'a>>,
    /// What the objective is multiplied by, so that it is to be least; and then the factor of each bound.
    factors: Vec<f64>,
}

/// Finds the best values of a run's ranges, and solves the problem afresh there.
pub fn optimize(run: &Run, goal: &Goal, options: &Options, observer: &mut dyn Observer) -> Result<Optimum, Error> {
    let mut search = Search::new(run, goal)?;
    let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
    let free = search.fixed.iter().filter(|value| value.is_none()).count();
    // Some coordinates lie at an end, where optima often do.
    let mut sample = || Vec::from_iter((0..free).map(|_| rng.random_range(-1.1..1.1_f64).clamp(-1.0, 1.0)));
    let samples = Vec::from_iter((0..SAMPLES).map(|_| sample()));
    search.scale(&samples[..SAMPLES / 20], goal.maximizes);
    let values = search.values(&search.best(samples));

    let problem = run.problem.at(&values)?;
    let solution = crate::solve(&problem, options, observer)?;
    Ok(search.confirm(values, run, Run { problem, solution }))
}

impl<'a> Bound<'a> {
    fn new(run: &'a Run, text: &'a str) -> Result<Self, Error> {
        let signs = ['<', '>', '='];
        let unreadable = || Error::Goal(format!("expected a bound such as `peak <= 350`, found `{text}`"));
        // The comparison is the one outside all brackets.
        let mut depth = 0;
        let outside = text.char_indices().filter(|&(_, letter)| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0 && signs.contains(&letter)
        });
        let places = Vec::from_iter(outside.map(|(place, _)| place));
        let (&first, &last) = places.first().zip(places.last()).ok_or_else(unreadable)?;
        let [left, right] = [&text[..first], &text[last + 1..]];
        let ([smaller, larger], is_equality) = match &text[first..=last] {
            "<=" | "<" => ([left, right], false),
            ">=" | ">" => ([right, left], false),
            "=" | "==" => ([left, right], true),
            _ => return Err(unreadable()),
        };
        Ok(Self { text, smaller: formula(run, smaller)?, larger: formula(run, larger)?, is_equality })
    }

    /// By how much it is missed, given its two sides. That is negative where it holds with room to spare.
    fn excess(&self, smaller: f64, larger: f64) -> f64 {
        if self.is_equality { (smaller - larger).abs() } else { smaller - larger }
    }
}

/// A formula that a fresh solve can confirm.
fn formula<'a>(run: &'a Run, text: &str) -> Result<DesignFormula<'a>, Error> {
    let formula = DesignFormula::new(run, text).map_err(|error| Error::Goal(format!("`{}`: {error}", text.trim())))?;
    match formula.has_sensitivities() {
        true => Err(Error::Goal(format!("`{}` has a sensitivity, which one solve cannot confirm", text.trim()))),
        false => Ok(formula),
    }
}

impl<'a> Search<'a> {
    fn new(run: &'a Run, goal: &'a Goal) -> Result<Self, Error> {
        let ranges = &run.problem.ranges;
        let objective = formula(run, &goal.objective)?;
        let fixed = Range::by_name(ranges, &goal.fixed)?;
        if fixed.iter().all(Option::is_some) {
            return Err(Error::Goal("every range is fixed, so nothing is left to choose".to_owned()));
        }
        let bounds: Vec<_> = goal.bounds.iter().map(|text| Bound::new(run, text)).collect::<Result<_, _>>()?;
        Ok(Self { ranges, fixed, objective, factors: vec![1.0; 1 + bounds.len()], bounds })
    }

    fn values(&self, position: &[f64]) -> Vec<f64> {
        let mut position = position.iter();
        let value = |(range, fixed): (&Range, &Option<f64>)| fixed.or_else(|| Some(range.value(*position.next()?)));
        self.ranges.iter().zip(&self.fixed).map_while(value).collect()
    }

    /// The objective (0), or the smaller side of a bound less the larger (from 1 on).
    fn term(&self, index: usize, position: &[f64]) -> f64 {
        let values = self.values(position);
        let difference = |bound: &Bound| bound.smaller.at(&values).0 - bound.larger.at(&values).0;
        let term =
            index.checked_sub(1).map_or_else(|| self.objective.at(&values).0, |own| difference(&self.bounds[own]));
        self.factors[index] * term
    }

    /// Divides each term by its median distance from its median over some samples.
    fn scale(&mut self, samples: &[Vec<f64>], maximizes: bool) {
        let median = |mut numbers: Vec<f64>| {
            numbers.retain(|number| number.is_finite());
            numbers.sort_by(f64::total_cmp);
            numbers.get(numbers.len() / 2).copied().unwrap_or(0.0)
        };
        for index in 0..self.factors.len() {
            let terms = Vec::from_iter(samples.iter().map(|sample| self.term(index, sample)));
            let middle = median(terms.clone());
            let spread = median(terms.iter().map(|term| (term - middle).abs()).collect()).max(1e-6 * middle.abs());
            self.factors[index] = if spread > 0.0 { 1.0 / spread } else { 1.0 };
        }
        self.factors[0] *= if maximizes { -1.0 } else { 1.0 };
    }

    /// How far the bounds are missed beyond some slack, and then the objective. The least is the best.
    fn rank(&self, position: &[f64], slack: f64) -> [f64; 2] {
        let missed = |(index, bound): (usize, &Bound)| bound.excess(self.term(index + 1, position), 0.0) - slack;
        let missed = self.bounds.iter().enumerate().map(missed).map(|own| if own < 0.0 { 0.0 } else { own });
        let rank = [missed.sum(), self.term(0, position)];
        if rank.iter().all(|number| number.is_finite()) { rank } else { [f64::INFINITY; 2] }
    }

    /// Positions from the best down.
    fn sorted(&self, positions: Vec<Vec<f64>>, slack: f64) -> Vec<Vec<f64>> {
        let mut ranked: Vec<_> = positions.into_par_iter().map(|own| (self.rank(&own, slack), own)).collect();
        ranked.sort_by(|(a, _), (b, _)| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        ranked.into_iter().map(|(_, position)| position).collect()
    }

    fn best(&self, samples: Vec<Vec<f64>>) -> Vec<f64> {
        /// No sample meets an equality, so those that come this near it count as meeting it.
        const NEAR: f64 = 0.05;
        let mut starts: Vec<Vec<f64>> = Vec::new();
        for sample in self.sorted(samples, NEAR) {
            let is_apart = |other: &Vec<f64>| other.iter().zip(&sample).any(|(a, b)| (a - b).abs() >= APART);
            if starts.len() < STARTS && starts.iter().all(is_apart) {
                starts.push(sample);
            }
        }
        let ends: Vec<_> = starts.par_iter().map(|start| self.descend(start)).collect();
        self.sorted([ends, starts].concat(), SLACK).swap_remove(0)
    }

    fn descend(&self, start: &[f64]) -> Vec<f64> {
        /// What stands for a value that is not finite.
        const LARGE: f64 = 1e30;
        let term = |index: usize, sign: f64| {
            move |position: &[f64], (): &mut ()| {
                Some(sign * self.term(index, position)).filter(|term| term.is_finite()).unwrap_or(sign * LARGE)
            }
        };
        // COBYLA keeps each constraint at or above zero.
        let signs = |bound: &Bound| if bound.is_equality { vec![-1.0, 1.0] } else { vec![-1.0] };
        let of_bound =
            |(index, bound): (usize, &Bound)| signs(bound).into_iter().map(move |sign| term(index + 1, sign));
        let constraints = Vec::from_iter(self.bounds.iter().enumerate().flat_map(of_bound));
        let cube = vec![(-1.0, 1.0); start.len()];
        let stop = StopTols { xtol_abs: vec![1e-9; start.len()], ..StopTols::default() };
        let radius = RhoBeg::All(APART / 3.0);
        // However it ends, it gives the best point that it has, and that is ranked afresh.
        match cobyla::minimize(term(0, 1.0), start, &cube, &constraints, (), MOST_EVALUATIONS, radius, Some(stop)) {
            Ok((_, position, _)) | Err((_, position, _)) => position,
        }
    }

    /// Holds the interpolated optimum against a fresh solve.
    fn confirm(&self, values: Vec<f64>, family: &Run, run: Run) -> Optimum {
        let first_doubt = |run: &Run| run.solution.summary.verdict.doubts.first().cloned();
        let mut doubts = Vec::from_iter(first_doubt(family).map(|doubt| format!("the run is untrusted: {doubt}")));
        doubts.extend(first_doubt(&run).map(|doubt| format!("the fresh solve is untrusted: {doubt}")));

        let (interpolated, interpolation_error) = self.objective.at(&values);
        let (objective, error) = self.objective.of_run(&values, &run);
        match interpolation_error.zip(error).filter(|_| objective.is_finite()) {
            None => doubts.push("the objective has no finite value there, or its error is not known".to_owned()),
            Some((one, other)) if (objective - interpolated).abs() > one + other => doubts.push(format!(
                "the fresh solve gives {objective:e} and the run {interpolated:e}, which differ by more than their errors"
            )),
            Some((one, _)) if one > seamline_cells::TRUSTED * objective.abs().max(self.factors[0].abs().recip()) => doubts.push(
                format!("the run knows the objective only to {one:.1e}, so other values may be better; narrow the ranges"),
            ),
            Some(_) => {}
        }
        for (bound, factor) in self.bounds.iter().zip(&self.factors[1..]) {
            let sides = [&bound.smaller, &bound.larger];
            let [smaller, larger] = sides.map(|side| side.of_run(&values, &run));
            let [at_smaller, at_larger] = sides.map(|side| side.at(&values));
            let excess = bound.excess(smaller.0, larger.0);
            let errors: Option<f64> = [smaller, larger, at_smaller, at_larger].into_iter().map(|side| side.1).sum();
            let allowed = errors.map(|errors| errors.min(seamline_cells::TRUSTED * smaller.0.abs().max(1.0 / factor)));
            let slack = 2.0 * SLACK / factor;
            if bound.excess(at_smaller.0, at_larger.0) > slack {
                doubts.push(format!(
                    "no values were found that meet all bounds; these miss `{}` by {excess:.1e}",
                    bound.text
                ));
            } else if !allowed.is_some_and(|allowed| excess <= allowed + slack) {
                doubts.push(format!("the fresh solve does not show that `{}` holds", bound.text));
            }
        }
        let at_end = |((range, fixed), &value): ((&Range, &Option<f64>), &f64)| {
            (fixed.is_none() && range.position(value).abs() > 1.0 - 1e-6)
                .then(|| format!("`{}` is at an end of its range, so a better value may lie beyond it", range.name))
        };
        let notes = self.ranges.iter().zip(&self.fixed).zip(&values).filter_map(at_end).collect();
        Optimum { values, interpolated, objective, error, run, doubts, notes }
    }
}
