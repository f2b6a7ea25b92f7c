//! Slab after slab through time. A steady problem, or one whose times are tied together, is a single slab.
//!
//! Unless the problem fixes the slabs, the default solver tries a long one, cuts it short if it stays far from solved,
//! and lengthens the next if it was easy.

use seamline_sampling::Sequence;
use serde::{Deserialize, Serialize};

use crate::auto::{self, BUDGET, Goal, Outcome};
use crate::scales::mean_and_deviation;
use crate::stage::Stage;
use crate::trainer::{Stream, Trainer};
use crate::verdict::Drift;
use crate::{Error, FieldScale, Model, Stop, Verdict, phases};

/// The first slab is at most this many times as long as the fields take to change: eight periods of a wave.
const FIRST_LENGTH: f64 = 50.0;

/// The least share of the whole time for a first slab, and for any.
const LEAST_FIRST_SHARE: f64 = 1e-4;
const LEAST_SHARE: f64 = 1e-9;

/// The share of its largest size below which a field's does not fall, so that no work goes into resolving what is left
/// of one that has died away.
const LEAST_SIZE: f64 = 0.03;

/// How many times shorter a slab is tried again.
const CUT: f64 = 4.0;

/// The operations for all slabs together, and the least for one. At thrice the first, one last slab takes the rest.
const TOTAL_BUDGET: f64 = 2.0 * BUDGET;
const LEAST_BUDGET: f64 = 1e11;

/// How far the march has come.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct March {
    /// The slab in hand.
    span: Option<[f64; 2]>,
    /// The slabs before it.
    done: Option<Model>,
    /// By field, the deviation in the last of those, and the largest in any.
    deviations: Vec<[f64; 2]>,
    verdict: Verdict,
    drift: Drift,
    /// The worst way in which one of them ended.
    stop: Option<Stop>,
    /// The operations so far, those of slabs that were given up included.
    work: f64,
    /// The misfit of a longer slab from the same start that was given up.
    given_up: Option<f64>,
    /// Whether a shorter slab has proved no easier, so that the difficulty lies in space.
    is_cutting_futile: bool,
}

pub(crate) fn train(trainer: &mut Trainer) -> Result<(Model, Stop, Verdict), Error> {
    if trainer.march.span.is_none() {
        trainer.march.span = trainer.problem.span().map(|whole| first_span(trainer, whole));
    }
    loop {
        let March { span, done, deviations, .. } = &trainer.march;
        if *span != trainer.stage.span {
            let past = done.as_ref().map(|done| done.slab(done.slabs() - 1));
            let sizes = deviations.iter().map(|[last, largest]| last.max(LEAST_SIZE * largest)).collect();
            trainer.enter(Stage { span: *span, past, sizes, ..Stage::whole(trainer.problem) })?;
        }
        trainer.slab_share = 0.0;
        let (model, stop, growth) = match &trainer.problem.training.phases {
            Some(phases) => phases::train(trainer, phases).map(|(model, stop)| (model, stop, 1.0))?,
            None => match auto::train(trainer, &goal(trainer))? {
                Outcome { has_given_up: true, misfit, work, .. } => {
                    retry(trainer, misfit, work);
                    continue;
                }
                Outcome { model, stop, work, rounds, .. } => {
                    let march = &mut trainer.march;
                    march.work += work;
                    (model, stop, if march.given_up.take().is_some() { 1.0 } else { growth(stop, rounds) })
                }
            },
        };
        accept(trainer, model, stop)?;
        match next_span(trainer, growth) {
            Some(span) => trainer.march.span = Some(span),
            None => {
                let March { done, verdict, stop: worst, .. } = std::mem::take(&mut trainer.march);
                return Ok((done.expect("a slab has been accepted"), worst.unwrap_or(stop), verdict));
            }
        }
    }
}

fn fixed_slabs(trainer: &Trainer) -> Option<usize> {
    let problem = trainer.problem;
    let is_free = problem.is_causal() && problem.training.phases.is_none();
    problem.time.as_ref().and_then(|time| time.slabs).or((!is_free).then_some(1))
}

fn first_span(trainer: &Trainer, [first, last]: [f64; 2]) -> [f64; 2] {
    let rates = trainer.scales.subdomains.iter().map(|local| local.wavenumbers[trainer.stage.dimension()]);
    let by_rate = (rates.fold(0.0, f64::max) * (last - first) / FIRST_LENGTH).min(1.0 / LEAST_FIRST_SHARE);
    part([first, last], fixed_slabs(trainer).map_or(by_rate, |slabs| slabs as f64))
}

/// The first of about `count` equal parts.
fn part([first, last]: [f64; 2], count: f64) -> [f64; 2] {
    let count = (count - 0.25).ceil();
    [first, if count > 1.0 { first + (last - first) / count } else { last }]
}

/// `None` at the end of time.
fn next_span(trainer: &Trainer, growth: f64) -> Option<[f64; 2]> {
    let ([first, last], [_, end]) = trainer.stage.span.zip(trainer.problem.span())?;
    let is_spent = trainer.options.time_limit.is_none() && trainer.march.work > 3.0 * TOTAL_BUDGET;
    let count = match fixed_slabs(trainer) {
        _ if trainer.has_halted || trainer.march.stop == Some(Stop::NotFinite) => 1.0,
        Some(_) => (end - last) / (last - first),
        None if is_spent => 1.0,
        None => (end - last) / (last - first) / growth,
    };
    (last < end).then(|| part([last, end], count))
}

/// How much longer the next slab is than one that ended so, with that many rounds of its best network.
fn growth(stop: Stop, rounds: usize) -> f64 {
    match (stop, rounds) {
        (Stop::Converged, ..=8) => 4.0,
        (Stop::Converged, ..=20) => 2.0,
        (Stop::Converged, _) => 1.5,
        // Slabs that do not converge use up their budgets, so there must not be many.
        _ => 2.0,
    }
}

/// The share of the work and the time that are left which the slab in hand may take.
fn goal(trainer: &Trainer) -> Goal {
    let (March { done, work, is_cutting_futile, .. }, is_free) = (&trainer.march, fixed_slabs(trainer).is_none());
    let Some(([first, last], [start, end])) = trainer.stage.span.zip(trainer.problem.span()) else {
        return Goal::new(trainer, BUDGET, 1.0, false);
    };
    // Early slabs get more than their length's worth: they may be short because they are hard, and their errors last.
    let least = if is_free { 1.0 / (5 + done.as_ref().map_or(0, Model::slabs)) as f64 } else { 0.0 };
    let share = ((last - first) / (end - first)).max(least);
    let budget = (share * (TOTAL_BUDGET - work)).clamp(LEAST_BUDGET, BUDGET);
    let is_long = last - first > LEAST_SHARE * (end - start) + 1e-6 * first.abs();
    Goal::new(trainer, budget, share, is_free && is_long && !is_cutting_futile && *work < 3.0 * TOTAL_BUDGET)
}

/// Sets up another try after a slab was given up.
fn retry(trainer: &mut Trainer, misfit: f64, work: f64) {
    let (march, has_space) = (&mut trainer.march, !trainer.problem.coordinates.is_empty());
    march.is_cutting_futile = has_space && march.given_up.is_some_and(|longer| misfit > longer / 1.5);
    (march.work, march.given_up) = (march.work + work, Some(misfit));
    march.span =
        march.span.zip(trainer.problem.span()).map(|([first, last], [_, end])| match march.is_cutting_futile {
            true => part([first, end], (end - first) / (CUT * (last - first))),
            false => part([first, last], CUT),
        });
}

/// Judges a slab, and adds it to those before.
fn accept(trainer: &mut Trainer, model: Model, stop: Stop) -> Result<(), Error> {
    // Misfits are judged in the units that the inferred constants give them.
    trainer.scales.guesses = model.inferred();
    let (mut verdict, mut drift) = (Verdict::new(trainer, &model)?, std::mem::take(&mut trainer.march.drift));
    drift.carry(trainer, &model, &mut verdict)?;
    verdict.notes.extend(trainer.fault.take());
    let (deviations, march) = (deviations(trainer, &model)?, &mut trainer.march);
    march.deviations.resize(deviations.len(), [0.0; 2]);
    march.deviations.iter_mut().zip(deviations).for_each(|(pair, last)| *pair = [last, pair[1].max(last)]);
    march.verdict.merge(verdict);
    march.drift = drift;
    march.stop = march.stop.max(Some(stop));
    match (&mut march.done, march.span) {
        (Some(done), Some([first, _])) => done.extend(first, model),
        (done, _) => *done = Some(model),
    }
    Ok(())
}

/// How much each field varies over a slab that is not the last. None is zero or huge, whatever the model does.
fn deviations(trainer: &Trainer, model: &Model) -> Result<Vec<f64>, Error> {
    let (regions, rng) = (trainer.problem.geometry.regions(), &mut trainer.rng(Stream::Verdict));
    if trainer.stage.is_last() {
        return Ok(Vec::new());
    }
    let mut values = vec![Vec::new(); model.scales.len()];
    for (subdomain, region) in regions.iter().enumerate() {
        let points = seamline_sampling::interior(region, 256, trainer.stage.spread(Sequence::LowDiscrepancy), rng)?;
        values.iter_mut().zip(model.fields(subdomain).at(&points)).for_each(|(all, own)| all.extend(own));
    }
    let deviation = |(values, scale): (&Vec<f64>, &FieldScale)| {
        mean_and_deviation(values).1.max(1e-3 * scale.size).min(1e6 * scale.size)
    };
    Ok(values.iter().zip(&trainer.scales.fields).map(deviation).collect())
}
