//! One family's model as it is trained, round after round.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::family::{Family, Pedigree};
use super::{FEW_SUBDOMAINS, points};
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

/// Stands for a misfit that is not finite, or not known, which JSON could not hold.
const NO_MISFIT: f64 = f64::MAX;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Contender {
    /// `None` for a model from elsewhere, which cannot grow.
    pub(super) pedigree: Option<Pedigree>,
    pub(super) model: Model,
    /// Interior residuals for each parameter.
    density: f64,
    /// The seed and the density of the points for the next round.
    points: (u64, f64),
    /// The loss on those points.
    #[serde(skip)]
    loss: Option<Loss>,
    /// Each term's value at fresh points.
    pub(super) terms: Vec<f64>,
    /// The root of their sum.
    pub(super) misfit: f64,
    /// The misfit after each round since the model last grew.
    recent: Vec<f64>,
    damping: Option<f64>,
    pub(super) rounds: usize,
    /// The operations spent on it.
    pub(super) work: f64,
}

/// What the steps of one round came to.
pub(super) struct Round {
    parameters: Vec<f64>,
    damping: f64,
    /// The misfit at the points that were trained on.
    misfit: f64,
    /// Its operations, or with many subdomains those of as many as count as few.
    pub(super) work: f64,
}

impl Contender {
    /// An untrained model of each family that suits the problem.
    pub(super) fn all(trainer: &Trainer, rng: &mut impl Rng) -> Result<Vec<Self>, Error> {
        let subdomains = trainer.problem.subdomains.len();
        let untrained = |family: Family| {
            let model = trainer.model((0..subdomains).map(|q| family.build(trainer, q, 0, rng)));
            Self::new(trainer, model, Some(Pedigree { family, levels: vec![0; subdomains] }), rng)
        };
        Family::candidates(trainer.problem).into_iter().map(untrained).collect()
    }

    pub(super) fn new(
        trainer: &Trainer,
        model: Model,
        pedigree: Option<Pedigree>,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let mut contender = Self {
            pedigree,
            model,
            density: DENSITY[0],
            points: (0, 0.0),
            loss: None,
            terms: Vec::new(),
            misfit: NO_MISFIT,
            recent: Vec::new(),
            damping: None,
            rounds: 0,
            work: 0.0,
        };
        contender.draw(trainer, rng)?;
        // Data that is not finite is the problem's fault, and is reported as such.
        if !contender.is_finite() {
            contender.stepper(trainer)?;
        }
        Ok(contender)
    }

    pub(super) fn is_finite(&self) -> bool {
        self.misfit < NO_MISFIT
    }

    /// A copy without the points.
    pub(super) fn without_loss(&mut self) -> Self {
        let loss = self.loss.take();
        let copy = self.clone();
        self.loss = loss;
        copy
    }

    /// A copy that any other beats.
    pub(super) fn unscored(&mut self) -> Self {
        Self { misfit: NO_MISFIT, ..self.without_loss() }
    }

    /// The loss for the next round.
    pub(super) fn loss(&mut self, trainer: &Trainer) -> Result<&Loss, Error> {
        let loss = match self.loss.take() {
            Some(loss) => loss,
            None => {
                let (seed, density) = self.points;
                let (loss, terms) = points::draw(trainer, &self.model, density, &mut ChaCha8Rng::seed_from_u64(seed))?;
                self.misfit = terms.iter().sum::<f64>().sqrt().min(NO_MISFIT);
                self.terms = terms.into_iter().map(|term| term.min(NO_MISFIT)).collect();
                loss
            }
        };
        Ok(self.loss.insert(loss))
    }

    fn draw(&mut self, trainer: &Trainer, rng: &mut impl Rng) -> Result<(), Error> {
        (self.points, self.loss) = ((rng.random(), self.density), None);
        self.loss(trainer).map(drop)
    }

    fn stepper(&mut self, trainer: &Trainer) -> Result<GaussNewton, Error> {
        let (model, damping) = (self.model.clone(), self.damping);
        GaussNewton::new(trainer, self.loss(trainer)?, &model, damping)
    }

    /// Takes a round's steps on the points in hand, and leaves the model as it is.
    pub(super) fn train(&mut self, trainer: &mut Trainer) -> Result<Round, Error> {
        let mut stepper = self.stepper(trainer)?;
        trainer.advance(&mut stepper, STEPS_A_ROUND)?;
        let Loss { objective, terms, share, .. } = self.loss(trainer)?;
        let counted = objective.patches.iter().filter(|patch| share.counts(terms[patch.term]));
        let points = trainer.ranks.total(counted.map(|patch| patch.points.count() as f64).sum());
        let allowance = (trainer.problem.subdomains.len() as f64 / FEW_SUBDOMAINS as f64).max(1.0);
        Ok(Round {
            parameters: stepper.parameters(),
            damping: stepper.damping().min(1.0),
            misfit: stepper.loss().sqrt(),
            work: (stepper.operations().unwrap_or(0.0) + POINT_COST * points) / allowance,
        })
    }

    /// Takes a round's result, and draws the points for the next.
    pub(super) fn absorb(
        &mut self,
        trainer: &Trainer,
        round: Round,
        budget: f64,
        rng: &mut impl Rng,
    ) -> Result<(), Error> {
        (self.model.parameters, self.damping) = (round.parameters, Some(round.damping));
        (self.rounds, self.work) = (self.rounds + 1, self.work + round.work);
        self.draw(trainer, rng)?;
        self.recent.push(self.misfit);
        if self.misfit > 2.0 * round.misfit && self.density < DENSITY[1] {
            // The model has learnt its points rather than the solution.
            self.density *= 1.25;
        } else if self.has_not_gained(ROUNDS_TO_HALVE, 2.0) && budget > 30.0 * round.work && self.grow(trainer, rng)? {
            // A wider model's rounds cost about six times as much, and it needs several to pay off.
            self.recent.clear();
            self.draw(trainer, rng)?;
        }
        Ok(())
    }

    /// Whether so many rounds at its present size have failed to lower the misfit by a factor.
    pub(super) fn has_not_gained(&self, rounds: usize, factor: f64) -> bool {
        self.recent.iter().nth_back(rounds).is_some_and(|&earlier| self.misfit > earlier / factor)
    }

    /// Widens the networks of the subdomains that hold much of the loss, and says whether any could be.
    fn grow(&mut self, trainer: &Trainer, rng: &mut impl Rng) -> Result<bool, Error> {
        let (mut shares, terms) = (vec![0.0; self.model.networks.len()], self.loss(trainer)?.terms.clone());
        for (term, loss) in terms.iter().zip(&self.terms) {
            term.subdomains().iter().for_each(|&subdomain| shares[subdomain] += loss);
        }
        let Some(Pedigree { family, levels }) = &mut self.pedigree else { return Ok(false) };
        let (largest, mut has_grown) = (shares.iter().copied().fold(0.0, f64::max), false);
        let (ranges, mut all) = (self.model.ranges(), Vec::new());
        for (subdomain, level) in levels.iter_mut().enumerate() {
            let (old, mut own) =
                (&self.model.networks[subdomain], self.model.parameters[ranges[subdomain].clone()].to_vec());
            if shares[subdomain] >= 0.2 * largest && Family::can_grow(trainer.problem, subdomain, *level) {
                let (mut network, mut parameters) = family.build(trainer, subdomain, *level + 1, rng);
                if network.follow(old) {
                    network.imitate(&mut parameters, old, &own);
                    (self.model.networks[subdomain], own, *level, has_grown) = (network, parameters, *level + 1, true);
                }
            }
            all.extend(own);
        }
        self.model.parameters.splice(..ranges[levels.len()].start, all);
        Ok(has_grown)
    }
}
