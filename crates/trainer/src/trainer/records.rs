//! The records that training leaves in the history.

use seamline_engine::{Engine, Gradients};
use seamline_surgery::{Method, Surgeon};

use super::Trainer;
use crate::loss::Loss;
use crate::{Conflict, Error, Model, Record};

impl Trainer<'_> {
    pub(crate) fn record_once(&mut self, loss: &Loss, model: &Model) -> Result<bool, Error> {
        self.record(self.engine(loss, Gradients::PerTerm)?.as_mut(), loss, model, Method::Sum)
    }

    /// Adds to the history, unless a loss or a gradient is not finite; says whether it did.
    pub(crate) fn record(
        &mut self,
        monitor: &mut dyn Engine<f64>,
        loss: &Loss,
        model: &Model,
        surgery: Method,
    ) -> Result<bool, Error> {
        let (evaluation, count) = (monitor.evaluate(&loss.share.own(&model.parameters))?, model.networks.len());
        // By subdomain, the two cosines of its conflict and its error.
        let (mut losses, mut rows) = (evaluation.losses.clone(), vec![[0.0; 3]; count]);
        for (&subdomain, gradients) in
            loss.share.own_networks().iter().zip(&evaluation.gradients).filter(|(q, _)| **q < count)
        {
            let [between, with] = conflict(gradients, surgery).unwrap_or([f64::NAN; 2]);
            let error = self.targets.get(subdomain).map_or(0.0, |target| target.error(model, subdomain));
            rows[subdomain] = [between, with, error];
        }
        self.ranks.sum(&mut losses);
        self.ranks.sum(rows.as_flattened_mut());
        if !losses.iter().chain(rows.iter().map(|[between, ..]| between)).all(|value| value.is_finite()) {
            return Ok(false);
        }
        self.history.terms = loss.terms.iter().map(|term| term.name(self.problem)).collect();
        self.history.records.push(Record {
            step: self.steps,
            seconds: self.seconds(),
            phase: self.pace.0.clone(),
            losses,
            conflicts: rows
                .iter()
                .map(|&[between_terms, with_update, _]| Conflict { between_terms, with_update })
                .collect(),
            relative_l2: rows[..self.targets.len()].iter().map(|&[.., error]| error).collect(),
        });
        Ok(true)
    }
}

/// The cosines of a [`Conflict`]; `None` if a gradient is not finite.
fn conflict(rows: &[Vec<f64>], surgery: Method) -> Option<[f64; 2]> {
    let mut surgeon = Surgeon::with_fixed_order(surgery);
    surgeon.combine(rows, &mut vec![0.0; rows[0].len()]).ok()?;
    let conflict = surgeon.conflict();
    Some([conflict.mean_pair_cosine, conflict.mean_update_cosine])
}
