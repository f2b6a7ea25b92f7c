//! Corrects the scales that were estimated from a problem's data, once training shows them to be wrong.

use rand_chacha::ChaCha8Rng;
use seamline_collocation::Slab;
use seamline_model::{Networks, Term, UnknownScale};
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, TRIAL_ROUNDS};
use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::scales::mean_and_deviation;

/// The most times that the search on one slab begins again with untrained networks.
const MOST_RESTARTS: usize = 5;

/// An unknown's parameter moves this far, a factor of ten, before the units of the misfits are found again.
/// Its new start is at most twice as far, since it may only be passing by.
const FAR: f64 = 2.3;

/// Noisy observations lose this factor of their weight at a time, down to its square. The equations then hold closely,
/// and the networks no longer bend to the noise.
const DISCOUNT: f64 = 1e-2;

/// The scales that training may correct, as they now stand.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Rescaling {
    /// The offset of each field.
    offsets: Vec<f64>,
    /// The start of each unknown constant.
    unknowns: Vec<UnknownScale>,
    /// The share of their weight that the observations have.
    data_share: f64,
    restarts: usize,
}

/// A discretisation with corrected scales, and the candidates to go on with.
pub(super) struct Restart<'a> {
    pub(super) discretisation: Discretisation<'a>,
    pub(super) candidates: Vec<Candidate>,
}

/// What the search goes on with once a scale has been corrected.
#[derive(Clone, Copy, PartialEq)]
enum GoesOn {
    UntrainedCandidates,
    LatestModel,
    Both,
}

impl Rescaling {
    /// The scales as they were estimated.
    pub(super) fn new(discretisation: &Discretisation) -> Self {
        Self {
            offsets: discretisation.scales.fields.iter().map(|scale| scale.offset).collect(),
            unknowns: discretisation.slab.unknowns.clone(),
            data_share: discretisation.data_share,
            restarts: 0,
        }
    }

    /// The discretisation of the same slab with these scales.
    pub(super) fn apply<'a>(&self, old: &Discretisation<'a>) -> Result<Discretisation<'a>, Error> {
        let mut new = old.on(Slab { unknowns: self.unknowns.clone(), ..old.slab.clone() })?;
        new.scales.fields.iter_mut().zip(&self.offsets).for_each(|(scale, &offset)| scale.offset = offset);
        new.data_share = self.data_share;
        Ok(new)
    }

    /// Corrects a scale, if the candidate that has just had a round leads and shows a need for that.
    pub(super) fn revise<'a>(
        &mut self,
        discretisation: &Discretisation<'a>,
        latest: &mut Candidate,
        best: &Candidate,
        rng: &mut ChaCha8Rng,
    ) -> Result<Option<Restart<'a>>, Error> {
        if latest.rounds < TRIAL_ROUNDS || latest.misfit > 1.1 * best.misfit {
            return Ok(None);
        }
        let may_restart = self.restarts < MOST_RESTARTS;
        let mut model = latest.model.clone();
        let goes_on = if may_restart && self.recentre(discretisation, latest)? {
            GoesOn::UntrainedCandidates
        } else if may_restart && self.follow_unknowns(&model) {
            let range = model.unknowns_range();
            model.parameters[range].fill(0.0);
            model.unknowns.clone_from(&self.unknowns);
            GoesOn::Both
        } else if self.data_share > 2.0 * DISCOUNT.powi(2) && is_held_up_by_noise(discretisation, latest)? {
            self.data_share *= DISCOUNT;
            GoesOn::LatestModel
        } else {
            return Ok(None);
        };
        let starts_afresh = goes_on != GoesOn::LatestModel;
        self.restarts += usize::from(starts_afresh);
        let discretisation = self.apply(discretisation)?;
        let mut candidates = if starts_afresh { Candidate::all(&discretisation, rng)? } else { Vec::new() };
        if goes_on != GoesOn::UntrainedCandidates {
            candidates.insert(0, Candidate::new(&discretisation, model, latest.family.clone(), rng)?);
        }
        Ok(Some(Restart { discretisation, candidates }))
    }

    /// Moves the offset of each field that has settled far from it, and says whether any had. That happens where a body
    /// is only weakly tied to its surroundings. A network that has strained to reach such a level is best begun again.
    fn recentre(&mut self, discretisation: &Discretisation, candidate: &mut Candidate) -> Result<bool, Error> {
        let (loss, model) = candidate.loss_and_model(discretisation)?;
        // Only one rank has the interior points of the first subdomain.
        let interior = loss.objective.patches.first().filter(|patch| patch.term == 0);
        let values = interior.map(|patch| model.fields(0).at(&patch.points.cloud()));
        let mut has_moved = false;
        for (field, (offset, scale)) in self.offsets.iter_mut().zip(&discretisation.scales.fields).enumerate() {
            let mut moments = values.as_ref().map_or([0.0; 2], |values| mean_and_deviation(&values[field]).into());
            loss.share.add_up(&mut moments);
            let [mean, deviation] = moments;
            if (mean - *offset).abs() > 20.0 * scale.size.max(deviation) {
                *offset = mean;
                has_moved = true;
            }
        }
        Ok(has_moved)
    }

    /// Moves the start of every unknown towards its present value if any has gone far, and says whether one had.
    fn follow_unknowns(&mut self, model: &Networks) -> bool {
        let parameters = &model.parameters[model.unknowns_range()];
        if !parameters.iter().any(|parameter| parameter.abs() > FAR) {
            return false;
        }
        for (scale, parameter) in self.unknowns.iter_mut().zip(parameters) {
            let start = scale.at(parameter.clamp(-2.0 * FAR, 2.0 * FAR));
            if ![scale.min, scale.max].contains(&Some(start)) {
                scale.start = start;
            }
        }
        true
    }
}

/// Whether most of the loss is a misfit to the observations that has stopped falling, and is small enough to be noise.
fn is_held_up_by_noise(discretisation: &Discretisation, candidate: &mut Candidate) -> Result<bool, Error> {
    let terms = candidate.loss_and_model(discretisation)?.0.terms.clone();
    let of_data = terms.iter().zip(&candidate.terms).filter(|(term, _)| matches!(term, Term::Data(_)));
    let data_loss: f64 = of_data.map(|(_, loss)| loss).sum();
    let is_small = data_loss < 0.1 * discretisation.weights().data.unwrap_or(0.0);
    Ok(is_small && data_loss > 0.5 * candidate.misfit.powi(2) && candidate.has_not_gained(2, 1.2))
}
