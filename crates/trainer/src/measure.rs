//! Measures networks for the history: each term's loss, and how the terms' gradients conflict.

use seamline_engine::Engine;
use seamline_model::{Conflict, Model, Networks};
use seamline_surgery::Surgeon;

use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::Loss;
use crate::optimizers::Stepper;
use crate::step::Measurement;

/// The measurement of a model that `stepper` has trained, or `None` if a loss or a gradient is not finite.
/// The `engine` is one for `loss` that gives each term's gradient. Collective.
pub(crate) fn measure(
    discretisation: &Discretisation,
    engine: &mut dyn Engine<f64>,
    loss: &Loss,
    model: &Networks,
    stepper: &dyn Stepper,
) -> Result<Option<Measurement>, Error> {
    let evaluation = engine.evaluate(&loss.share.own(&model.parameters))?;
    let mut losses = evaluation.losses.clone();
    loss.share.add_up(&mut losses);
    if !losses.iter().all(|loss| loss.is_finite()) {
        return Ok(None);
    }
    let mut cosines = vec![[0.0; 2]; model.networks.len()];
    for (own, (&network, gradients)) in loss.share.own_networks().iter().zip(&evaluation.gradients).enumerate() {
        // The network of the unknown constants belongs to no subdomain.
        if let Some(pair) = cosines.get_mut(network) {
            *pair = conflict_cosines(gradients, stepper.surgeon(own, &losses)?).unwrap_or([f64::NAN; 2]);
        }
    }
    loss.share.add_up(cosines.as_flattened_mut());
    let is_finite = cosines.iter().all(|[between, _]| between.is_finite());
    Ok(is_finite.then(|| Measurement {
        phase: stepper.name(),
        terms: loss.terms.iter().map(|term| term.name(discretisation.problem())).collect(),
        losses,
        conflicts: cosines
            .iter()
            .map(|&[between_terms, with_update]| Conflict { between_terms, with_update })
            .collect(),
        model: Model::Networks(model.clone()),
        span: discretisation.slab.span,
    }))
}

/// The two cosines of a [`Conflict`], or `None` if a gradient is not finite.
fn conflict_cosines(gradients: &[Vec<f64>], mut surgeon: Surgeon) -> Option<[f64; 2]> {
    surgeon.combine(gradients, &mut vec![0.0; gradients[0].len()]).ok()?;
    let conflict = surgeon.conflict();
    Some([conflict.mean_pair_cosine, conflict.mean_update_cosine])
}
