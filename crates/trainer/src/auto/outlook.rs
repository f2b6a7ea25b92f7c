//! What training shows of a problem that its data did not, and the new start that this calls for.

use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::TRIAL_ROUNDS;
use super::contender::Contender;
use crate::scales::mean_and_deviation;
use crate::stage::Stage;
use crate::trainer::Trainer;
use crate::{Error, Term, UnknownScale};

const MOST_RESTARTS: usize = 5;

/// An unknown's parameter moves this far, a factor of ten, before the units of the misfits are found again.
/// Its new start is at most twice as far, since it may only be passing by.
const FAR: f64 = 2.3;

/// Noisy observations lose this factor of their weight at a time, down to its square. The equations then hold closely,
/// and the networks no longer bend to the noise.
const DISCOUNT: f64 = 1e-2;

/// What has been revised.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Outlook {
    offsets: Vec<f64>,
    unknowns: Vec<UnknownScale>,
    data_share: f64,
    restarts: usize,
}

impl Outlook {
    pub(super) fn new(trainer: &Trainer) -> Self {
        let offsets = trainer.scales.fields.iter().map(|scale| scale.offset).collect();
        Self { offsets, unknowns: trainer.stage.unknowns.clone(), data_share: trainer.data_share, restarts: 0 }
    }

    pub(super) fn apply(&self, trainer: &mut Trainer) -> Result<(), Error> {
        trainer.enter(Stage { unknowns: self.unknowns.clone(), ..trainer.stage.clone() })?;
        trainer.scales.fields.iter_mut().zip(&self.offsets).for_each(|(scale, &offset)| scale.offset = offset);
        trainer.data_share = self.data_share;
        Ok(())
    }

    /// The contenders to go on with, if the one that has just had a round leads and shows a need for change.
    pub(super) fn revise(
        &mut self,
        trainer: &mut Trainer,
        latest: &mut Contender,
        best: &Contender,
        rng: &mut ChaCha8Rng,
    ) -> Result<Option<Vec<Contender>>, Error> {
        if latest.rounds < TRIAL_ROUNDS || latest.misfit > 1.1 * best.misfit || trainer.has_halted {
            return Ok(None);
        }
        let (mut model, may_restart) = (latest.model.clone(), self.restarts < MOST_RESTARTS);
        let (keeps_model, starts_afresh) = if may_restart && self.recentre(trainer, latest)? {
            (false, true)
        } else if may_restart && self.follow_unknowns(latest) {
            let range = model.unknowns_range();
            model.parameters[range].fill(0.0);
            model.unknowns.clone_from(&self.unknowns);
            (true, true)
        } else if self.data_share > 2.0 * DISCOUNT.powi(2) && is_held_up_by_noise(trainer, latest)? {
            self.data_share *= DISCOUNT;
            (true, false)
        } else {
            return Ok(None);
        };
        self.restarts += usize::from(starts_afresh);
        self.apply(trainer)?;
        let mut contenders = if starts_afresh { Contender::all(trainer, rng)? } else { Vec::new() };
        if keeps_model {
            contenders.insert(0, Contender::new(trainer, model, latest.pedigree.clone(), rng)?);
        }
        Ok(Some(contenders))
    }

    /// Moves the offset of each field that has settled far from it, and says whether any had. That happens where a body
    /// is only weakly tied to its surroundings. A network that has strained to reach such a level is best begun again.
    fn recentre(&mut self, trainer: &Trainer, contender: &mut Contender) -> Result<bool, Error> {
        let first = contender.loss(trainer)?.objective.patches.first().filter(|patch| patch.term == 0);
        let points = first.map(|patch| patch.points.cloud().into_owned());
        let (values, mut has_moved) = (points.map(|points| contender.model.fields(0).at(&points)), false);
        for (field, (offset, scale)) in self.offsets.iter_mut().zip(&trainer.scales.fields).enumerate() {
            // One rank has the points.
            let own = values.as_ref().map_or([0.0; 2], |values| mean_and_deviation(&values[field]).into());
            let [mean, deviation] = trainer.ranks.totals(own);
            if (mean - *offset).abs() > 20.0 * scale.size.max(deviation) {
                (*offset, has_moved) = (mean, true);
            }
        }
        Ok(has_moved)
    }

    /// Moves the start of every unknown towards its present value, if any has gone far.
    fn follow_unknowns(&mut self, Contender { model, .. }: &Contender) -> bool {
        let parameters = &model.parameters[model.unknowns_range()];
        let has_moved = parameters.iter().any(|parameter| parameter.abs() > FAR);
        for (scale, parameter) in self.unknowns.iter_mut().zip(parameters).filter(|_| has_moved) {
            let start = scale.at(parameter.clamp(-2.0 * FAR, 2.0 * FAR));
            if ![scale.min, scale.max].contains(&Some(start)) {
                scale.start = start;
            }
        }
        has_moved
    }
}

/// Whether most of the loss is a misfit to the observations that has stopped falling, and is small enough to be noise.
fn is_held_up_by_noise(trainer: &Trainer, contender: &mut Contender) -> Result<bool, Error> {
    let is_data = Vec::from_iter(contender.loss(trainer)?.terms.iter().map(|term| matches!(term, Term::Data(_))));
    let data: f64 = contender.terms.iter().zip(is_data).filter(|(_, is_data)| *is_data).map(|(loss, _)| loss).sum();
    let is_small = data < 0.1 * trainer.weights().data.unwrap_or(0.0);
    Ok(is_small && data > 0.5 * contender.misfit.powi(2) && contender.has_not_gained(2, 1.2))
}
