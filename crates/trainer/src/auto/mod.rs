//! The default solver.

mod design;
mod points;

use design::Family;
use rand_chacha::ChaCha8Rng;
use seamline_engine::Points;

use crate::loss::{self, Counts, Loss};
use crate::phases::{GaussNewton, Stepper};
use crate::trainer::{Stream, Trainer};
use crate::{Error, Model, Stop};

pub(crate) fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(default)
}

fn draw(trainer: &Trainer, model: &Model, rng: &mut ChaCha8Rng) -> Result<(Loss, Vec<f64>), Error> {
    let problem = trainer.problem;
    let counts = |network: &seamline_nets::Network| {
        let interior = (knob("RATIO", 3.0) * network.parameters() as f64) as usize / problem.fields.len();
        Counts::scattered(problem.coordinates.len(), interior).times(points::POOL)
    };
    let mut sites = loss::draw(problem, &Vec::from_iter(model.networks.iter().map(counts)), trainer.couplings(), rng)?;
    for site in &mut sites {
        if let Points::Scattered(cloud) = &site.points {
            let order = loss::order(site.misfits.iter().map(|misfit| &misfit.formula), None);
            let taper = trainer.corners.taper(&problem.geometry.regions()[site.term.subdomains()[0]], cloud, order);
            site.points = Points::Weighted(cloud.clone(), taper.iter().map(|factor| factor * factor).collect());
        }
    }
    let mut loss = trainer.loss(&sites, model);
    let losses = points::thin(&mut loss, model, rng);
    Ok((loss, losses))
}

pub(crate) fn first_round(trainer: &Trainer) -> Result<(Model, Loss), Error> {
    let model = trainer.configured_model();
    let loss = trainer.loss(&trainer.configured_sites()?, &model);
    Ok((model, loss))
}

pub(crate) fn train(trainer: &mut Trainer) -> Result<(Model, Stop), Error> {
    let family = [Family::Deep, Family::Waves, Family::Separable][knob("FAM", 0.0) as usize];
    let (mut rng, mut level, mut damping) = (trainer.rng(Stream::Points), knob("LEVEL", 0.0) as i32, None);
    let build = |trainer: &Trainer, level, rng: &mut ChaCha8Rng| {
        Model::new(
            (0..trainer.problem.subdomains.len()).map(|q| family.build(trainer, q, level, rng)),
            trainer.field_scales(),
        )
    };
    let mut model = build(trainer, level, &mut rng);
    let (started, mut work, mut train, mut shown) = (std::time::Instant::now(), 0.0, 0.0, 0.12);
    for round in 1.. {
        if round % knob("GROW", 1000.0) as usize == 0 && level < knob("TOP", 3.0) as i32 {
            level += 1;
            let mut wider = build(trainer, level, &mut rng);
            for q in 0..model.networks.len() {
                let range = wider.range(q);
                wider.networks[q].imitate(
                    &mut wider.parameters[range],
                    &model.networks[q],
                    &model.parameters[model.range(q)],
                );
            }
            model = wider;
        }
        let (loss, losses) = draw(trainer, &model, &mut rng)?;
        let t = started.elapsed().as_secs_f64();
        if t > shown || trainer.is_out_of_time() {
            shown = t * knob("SHOW", 1.8);
            let errors = trainer.last_errors();
            eprintln!(
                "  t={t:.1} r={round} P={} GF={:.0} train={:.1e} fresh={:.1e} damp={:.0e} err={errors:.1e}",
                model.parameters.len(),
                work / 1e9,
                f64::sqrt(train),
                losses.iter().sum::<f64>().sqrt(),
                damping.unwrap_or(0.0)
            );
        }
        if trainer.is_out_of_time() || work > knob("GF", 1e9) * 1e9 {
            eprintln!(
                "  END r={round} P={} GF={:.0} train={:.1e} fresh={:.1e} err={:.1e}",
                model.parameters.len(),
                work / 1e9,
                f64::sqrt(train),
                losses.iter().sum::<f64>().sqrt(),
                trainer.last_errors()
            );
            break;
        }
        let mut stepper =
            GaussNewton::new(trainer, &loss, &model, damping.map(|d: f64| d.min(1.0) * knob("KICK", 1.0)))?;
        let steps = knob("STEPS", 20.0) as usize;
        trainer.drive(&mut stepper, &loss, &mut model, steps, steps)?;
        (damping, train) = (Some(stepper.damping()), stepper.loss());
        work += stepper.operations().unwrap_or(0.0);
    }
    Ok((model, Stop::TimeLimit))
}
