use crate::stage::Stage;
use crate::trainer::Trainer;
use crate::verdict::Drift;
use crate::{Error, Model, Stop, Verdict, auto, phases};

pub(crate) fn train(trainer: &mut Trainer) -> Result<(Model, Stop, Verdict), Error> {
    let problem = trainer.problem;
    let count = problem.time.as_ref().and_then(|time| time.slabs).unwrap_or(1);
    let (mut whole, mut verdict, mut drift, mut stop) =
        (None::<Model>, Verdict::default(), Drift::default(), Stop::Steps);
    for slab in 0..count {
        let span = problem.span().map(|[a, b]| [slab, slab + 1].map(|k| a + (b - a) * k as f64 / count as f64));
        if count > 1 {
            trainer.enter(Stage { span, past: whole.as_ref().map(|m| m.slab(slab - 1)), ..Stage::whole(problem) })?;
        }
        let model;
        (model, stop) = match &problem.training.phases {
            Some(phases) => phases::train(trainer, phases)?,
            None => auto::train(trainer)?,
        };
        let mut own = Verdict::new(trainer, &model)?;
        drift.carry(trainer, &model, &mut own)?;
        verdict.merge(own);
        match &mut whole {
            Some(whole) => whole.extend(span.unwrap()[0], model),
            None => whole = Some(model),
        }
    }
    Ok((whole.unwrap(), stop, verdict))
}
