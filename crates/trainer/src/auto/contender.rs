//! One family's model as it is trained, round after round.

use rand::Rng;

use super::family::Family;
use super::points;
use crate::loss::Loss;
use crate::phases::{GaussNewton, Stepper};
use crate::trainer::Trainer;
use crate::{Error, Model};

/// The Gauss-Newton steps on one set of points.
const STEPS_A_ROUND: usize = 10;

/// A model grows when this many rounds have not halved its misfit.
const ROUNDS_TO_HALVE: usize = 4;

/// What drawing and scoring the points of a round is counted as, in operations a point.
const POINT_COST: f64 = 3e6;

/// The residuals inside a subdomain for each parameter, at first and at most.
const DENSITY: [f64; 2] = [2.5, 12.0];

pub(super) struct Contender {
    family: Family,
    /// The size of each subdomain's network.
    levels: Vec<usize>,
    pub(super) model: Model,
    /// Interior residuals for each parameter.
    density: f64,
    /// The loss for the next round.
    pub(super) loss: Loss,
    /// Each term's value at fresh points.
    terms: Vec<f64>,
    /// The root of their sum.
    pub(super) misfit: f64,
    /// The misfit after each round since the model last grew.
    recent: Vec<f64>,
    damping: Option<f64>,
    pub(super) rounds: usize,
    /// The operations spent on it.
    pub(super) work: f64,
}

impl Contender {
    /// An untrained model of each family that suits the problem.
    pub(super) fn all(trainer: &Trainer, rng: &mut impl Rng) -> Result<Vec<Self>, Error> {
        Family::candidates(trainer.problem).into_iter().map(|family| Self::new(trainer, family, rng)).collect()
    }

    fn new(trainer: &Trainer, family: Family, rng: &mut impl Rng) -> Result<Self, Error> {
        let levels = vec![0; trainer.problem.subdomains.len()];
        let model = trainer.model((0..levels.len()).map(|q| family.build(trainer, q, 0, rng)));
        let (loss, terms) = points::draw(trainer, &model, DENSITY[0], rng)?;
        let (density, misfit) = (DENSITY[0], terms.iter().sum::<f64>().sqrt());
        // Data that is not finite is the problem's fault, and is reported as such.
        if !misfit.is_finite() {
            GaussNewton::new(trainer, &loss, &model, None)?;
        }
        Ok(Self {
            family,
            levels,
            model,
            density,
            loss,
            terms,
            misfit,
            recent: Vec::new(),
            damping: None,
            rounds: 0,
            work: 0.0,
        })
    }

    /// Trains on the points in hand, draws new ones, and gives the operations that this took.
    pub(super) fn run_round(&mut self, trainer: &mut Trainer, budget: f64, rng: &mut impl Rng) -> Result<f64, Error> {
        let mut stepper = GaussNewton::new(trainer, &self.loss, &self.model, self.damping)?;
        trainer.advance(&mut stepper, STEPS_A_ROUND)?;
        self.model.parameters = stepper.parameters();
        self.damping = Some(stepper.damping().min(1.0));
        let points: usize = self.loss.objective.patches.iter().map(|patch| patch.points.count()).sum();
        let (trained, work) = (stepper.loss().sqrt(), stepper.operations().unwrap_or(0.0) + POINT_COST * points as f64);
        drop(stepper);
        (self.rounds, self.work) = (self.rounds + 1, self.work + work);

        self.draw(trainer, rng)?;
        self.recent.push(self.misfit);
        let is_slow = self.recent.iter().nth_back(ROUNDS_TO_HALVE).is_some_and(|&earlier| self.misfit > earlier / 2.0);
        if self.misfit > 2.0 * trained && self.density < DENSITY[1] {
            // The model has learnt its points rather than the solution.
            self.density *= 1.25;
        } else if is_slow && budget > 30.0 * work && self.grow(trainer, rng) {
            // A wider model's rounds cost about six times as much, and it needs several to pay off.
            self.recent.clear();
            self.draw(trainer, rng)?;
        }
        Ok(work)
    }

    fn draw(&mut self, trainer: &Trainer, rng: &mut impl Rng) -> Result<(), Error> {
        (self.loss, self.terms) = points::draw(trainer, &self.model, self.density, rng)?;
        self.misfit = self.terms.iter().sum::<f64>().sqrt();
        Ok(())
    }

    /// Widens the networks of the subdomains that hold much of the loss, and says whether any could be.
    fn grow(&mut self, trainer: &Trainer, rng: &mut impl Rng) -> bool {
        let mut shares = vec![0.0; self.levels.len()];
        for (term, loss) in self.loss.terms.iter().zip(&self.terms) {
            term.subdomains().iter().for_each(|&subdomain| shares[subdomain] += loss);
        }
        let (largest, before) = (shares.iter().copied().fold(0.0, f64::max), self.levels.clone());
        let network = |(subdomain, level): (usize, &mut usize)| {
            let (old, learnt) = (&self.model.networks[subdomain], &self.model.parameters[self.model.range(subdomain)]);
            if shares[subdomain] < 0.2 * largest || !Family::can_grow(trainer.problem, subdomain, *level) {
                return (old.clone(), learnt.to_vec());
            }
            *level += 1;
            let (network, mut parameters) = self.family.build(trainer, subdomain, *level, rng);
            network.imitate(&mut parameters, old, learnt);
            (network, parameters)
        };
        let mut wider = trainer.model(self.levels.iter_mut().enumerate().map(network));
        let unknowns = wider.unknowns_range();
        wider.parameters[unknowns].copy_from_slice(&self.model.parameters[self.model.unknowns_range()]);
        self.model = wider;
        self.levels != before
    }
}
