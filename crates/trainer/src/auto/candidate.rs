//! One family's model as it is trained, round after round.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_model::Networks;
use serde::{Deserialize, Serialize};

use super::family::{Family, FamilyLevels};
use super::points;
use crate::discretisation::{Discretisation, FEW_SUBDOMAINS};
use crate::error::Error;
use crate::loss::Loss;
use crate::optimizers::{GaussNewton, Stepper};

/// The rounds that every candidate gets before any is judged.
pub(super) const TRIAL_ROUNDS: usize = 3;

/// A model grows when this many rounds have not halved its misfit.
const ROUNDS_TO_HALVE: usize = 4;

/// The operations that are counted for drawing and scoring one point of a round.
const POINT_COST: f64 = 3e6;

/// The residuals inside a subdomain for each parameter, at first and at most.
const FIRST_DENSITY: f64 = 2.5;
const MOST_DENSITY: f64 = 12.0;

/// A model is overfitted if its misfit at fresh points is this many times that at the points it was trained on.
/// Its next points are then denser by the second factor.
const OVERFITTING: f64 = 2.0;
const DENSITY_GROWTH: f64 = 1.25;

/// A model grows only if this many of its rounds are still affordable. A wider model's rounds cost about six times as
/// much, and it needs several to pay off.
const ROUNDS_TO_GROW: f64 = 30.0;

/// A subdomain's network grows if its loss is at least this share of the largest.
const GROWING_SHARE: f64 = 0.2;

/// Stands for a misfit that is not finite, or not known, which JSON could not hold.
const NO_MISFIT: f64 = f64::MAX;

/// A model that competes for the search's work.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Candidate {
    /// `None` for a model from elsewhere, which cannot grow.
    #[serde(alias = "pedigree")]
    pub(super) family: Option<FamilyLevels>,
    pub(super) model: Networks,
    /// The interior residuals for each parameter, in the next points that are drawn.
    density: f64,
    /// What determines the points for the next round.
    points: PointsRecipe,
    /// The loss on those points, once they have been drawn.
    #[serde(skip)]
    loss: Option<Loss>,
    /// Each loss term's value at fresh points.
    pub(super) terms: Vec<f64>,
    /// The root of the sum of the terms.
    pub(super) misfit: f64,
    /// The misfit after each round since the model last grew.
    recent: Vec<f64>,
    /// The damping with which the last round ended.
    damping: Option<f64>,
    pub(super) rounds: usize,
    /// The operations spent on this candidate.
    pub(super) work: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct PointsRecipe {
    seed: u64,
    density: f64,
}

impl Candidate {
    /// An untrained candidate of each family that suits the problem.
    pub(super) fn all(discretisation: &Discretisation, rng: &mut impl Rng) -> Result<Vec<Self>, Error> {
        let families = Family::candidates(discretisation.problem());
        families.into_iter().map(|family| Self::untrained(discretisation, family, rng)).collect()
    }

    /// The smallest networks of a family.
    pub(super) fn untrained(
        discretisation: &Discretisation,
        family: Family,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let subdomains = discretisation.problem().subdomains.len();
        let model = discretisation.model((0..subdomains).map(|q| family.build(discretisation, q, 0, rng)));
        Self::new(discretisation, model, Some(FamilyLevels { family, levels: vec![0; subdomains] }), rng)
    }

    /// Draws the first points for a model, and scores it on them.
    pub(super) fn new(
        discretisation: &Discretisation,
        model: Networks,
        family: Option<FamilyLevels>,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let mut candidate = Self {
            family,
            model,
            density: FIRST_DENSITY,
            points: PointsRecipe { seed: rng.random(), density: FIRST_DENSITY },
            loss: None,
            terms: Vec::new(),
            misfit: NO_MISFIT,
            recent: Vec::new(),
            damping: None,
            rounds: 0,
            work: 0.0,
        };
        candidate.draw_if_needed(discretisation)?;
        // Data that is not finite is the problem's fault, and setting up the optimizer reports it as such.
        if !candidate.is_finite() {
            candidate.optimizer(discretisation)?;
        }
        Ok(candidate)
    }

    pub(super) fn is_finite(&self) -> bool {
        self.misfit < NO_MISFIT
    }

    /// A copy without the points, which are large.
    pub(super) fn without_loss(&mut self) -> Self {
        let loss = self.loss.take();
        let copy = self.clone();
        self.loss = loss;
        copy
    }

    /// A copy that any scored candidate beats.
    pub(super) fn unscored(&mut self) -> Self {
        Self { misfit: NO_MISFIT, ..self.without_loss() }
    }

    /// The loss for the next round, and the model that it is to be evaluated with.
    pub(super) fn loss_and_model(&mut self, discretisation: &Discretisation) -> Result<(&Loss, &Networks), Error> {
        self.draw_if_needed(discretisation)?;
        Ok((self.loss.as_ref().expect("the points have been drawn"), &self.model))
    }

    /// Draws the points of the recipe, unless they are at hand, and scores the model on them.
    fn draw_if_needed(&mut self, discretisation: &Discretisation) -> Result<(), Error> {
        if self.loss.is_none() {
            let rng = &mut ChaCha8Rng::seed_from_u64(self.points.seed);
            let (loss, terms) = points::draw(discretisation, &self.model, self.points.density, rng)?;
            self.misfit = terms.iter().sum::<f64>().sqrt().min(NO_MISFIT);
            self.terms = terms.into_iter().map(|term| term.min(NO_MISFIT)).collect();
            self.loss = Some(loss);
        }
        Ok(())
    }

    fn draw_fresh_points(&mut self, discretisation: &Discretisation, rng: &mut impl Rng) -> Result<(), Error> {
        self.points = PointsRecipe { seed: rng.random(), density: self.density };
        self.loss = None;
        self.draw_if_needed(discretisation)
    }

    /// The optimizer for the next round. Its steps leave the candidate as it is until [`end_round`](Self::end_round).
    pub(super) fn optimizer(&mut self, discretisation: &Discretisation) -> Result<GaussNewton, Error> {
        let damping = self.damping;
        let (loss, model) = self.loss_and_model(discretisation)?;
        GaussNewton::new(discretisation, loss, model, damping)
    }

    /// The operations of a round. With many subdomains they are scaled down to those of [`FEW_SUBDOMAINS`].
    fn work_of_round(&mut self, discretisation: &Discretisation, optimizer: &GaussNewton) -> Result<f64, Error> {
        let (Loss { objective, terms, share, .. }, _) = self.loss_and_model(discretisation)?;
        let counted = objective.patches.iter().filter(|patch| share.counts(terms[patch.term]));
        let points = share.total(counted.map(|patch| patch.points.count() as f64).sum());
        let allowance = (discretisation.problem().subdomains.len() as f64 / FEW_SUBDOMAINS as f64).max(1.0);
        Ok((optimizer.operations().unwrap_or(0.0) + POINT_COST * points) / allowance)
    }

    /// Takes the optimizer's parameters, scores them on fresh points, and grows the model if it has stalled and
    /// `work_left` allows. Gives the round's operations.
    pub(super) fn end_round(
        &mut self,
        discretisation: &Discretisation,
        optimizer: &GaussNewton,
        work_left: f64,
        rng: &mut impl Rng,
    ) -> Result<f64, Error> {
        let work = self.work_of_round(discretisation, optimizer)?;
        self.model.parameters = optimizer.parameters();
        self.damping = Some(optimizer.damping().min(1.0));
        self.rounds += 1;
        self.work += work;
        self.draw_fresh_points(discretisation, rng)?;
        self.recent.push(self.misfit);

        let is_overfitted = self.misfit > OVERFITTING * optimizer.loss().sqrt();
        let can_afford_growth = work_left > ROUNDS_TO_GROW * work;
        if is_overfitted && self.density < MOST_DENSITY {
            self.density *= DENSITY_GROWTH;
        } else if self.has_not_gained(ROUNDS_TO_HALVE, 2.0) && can_afford_growth && self.grow(discretisation, rng)? {
            self.recent.clear();
            self.draw_fresh_points(discretisation, rng)?;
        }
        Ok(work)
    }

    /// Whether so many rounds at the model's present size have failed to lower the misfit by a factor.
    pub(super) fn has_not_gained(&self, rounds: usize, factor: f64) -> bool {
        self.recent.iter().nth_back(rounds).is_some_and(|&earlier| self.misfit > earlier / factor)
    }

    /// Widens the networks of the subdomains that hold much of the loss, and says whether any could be widened.
    fn grow(&mut self, discretisation: &Discretisation, rng: &mut impl Rng) -> Result<bool, Error> {
        let terms = self.loss_and_model(discretisation)?.0.terms.clone();
        let mut losses = vec![0.0; self.model.networks.len()];
        for (term, loss) in terms.iter().zip(&self.terms) {
            term.subdomains().iter().for_each(|&subdomain| losses[subdomain] += loss);
        }
        let Some(FamilyLevels { family, levels }) = &mut self.family else { return Ok(false) };
        let largest = losses.iter().copied().fold(0.0, f64::max);
        let ranges = self.model.ranges();
        let mut has_grown = false;
        let mut all_parameters = Vec::new();
        for (subdomain, level) in levels.iter_mut().enumerate() {
            let old = &self.model.networks[subdomain];
            let mut own_parameters = self.model.parameters[ranges[subdomain].clone()].to_vec();
            if losses[subdomain] >= GROWING_SHARE * largest
                && Family::can_grow(discretisation.problem(), subdomain, *level)
            {
                let (mut network, mut parameters) = family.build(discretisation, subdomain, *level + 1, rng);
                if network.follow(old) {
                    network.imitate(&mut parameters, old, &own_parameters);
                    self.model.networks[subdomain] = network;
                    own_parameters = parameters;
                    *level += 1;
                    has_grown = true;
                }
            }
            all_parameters.extend(own_parameters);
        }
        self.model.parameters.splice(..ranges[levels.len()].start, all_parameters);
        Ok(has_grown)
    }
}
