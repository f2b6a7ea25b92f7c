//! What the observations say of a solution: their noise, whether it fits them, and how far the noise moves it.
//!
//! An unknown field is kept smooth by a penalty on its first and second derivatives. The penalty's weight is the one under
//! which the observations are most likely (MacKay, Bayesian Interpolation, 1992), so it follows their noise.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_sampling::Cloud;

use crate::TRUSTED;
use crate::answer::Doubt;
use crate::budget::{Budget, Failure};
use crate::dense::{add_scaled, dot, norm};
use crate::formulation::Formulation;
use crate::guess::Start;
use crate::newton::Root;
use crate::sites::{Kind, Site};

/// The random draws of noise whose effect is solved for.
const DRAWS: usize = 8;

/// A penalty changes by no more than this factor from one level to the next, so that Newton's method can follow.
const MOST_CHANGE: f64 = 30.0;

/// A solution that misses by this share of the observations' variation explains too little of them.
const POOR_FIT: f64 = 0.3;

/// What the noise of the observations does to a solution.
pub(super) struct Uncertainty {
    /// By field, the standard deviation, relative to its scale.
    pub(super) errors: Vec<f64>,
    /// By unknown field, the weight that its roughness should have.
    pub(super) penalties: Vec<f64>,
}

impl Uncertainty {
    /// Solves for random changes of the observations, and of the penalised rows, each of the size of the noise.
    pub(super) fn new(root: &Root, penalties: &[f64], scales: &[f64], budget: &Budget) -> Result<Self, Failure> {
        let linearised = &root.linearised;
        let space = linearised.space;
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut variances = vec![0.0; scales.len()];
        // How many of the observations' degrees of freedom the solution takes up.
        let mut absorbed = 0.0;
        for kind in [Kind::Observation, Kind::Roughness].into_iter().take(1 + usize::from(!penalties.is_empty())) {
            for _ in 0..DRAWS {
                let mut draw = |site: &Site| {
                    if site.kind != kind {
                        0.0
                    } else if rng.random() {
                        1.0
                    } else {
                        -1.0
                    }
                };
                let sites = space.sites.iter().zip(&root.last.left);
                let change = Vec::from_iter(sites.map(|(site, rows)| Vec::from_iter(rows.iter().map(|_| draw(site)))));
                let (function, left) = linearised.respond(change.clone(), budget)?;
                add_scaled(
                    &mut variances,
                    1.0 / DRAWS as f64,
                    &Vec::from_iter(space.norms(&function).iter().map(|x| x * x)),
                );
                if kind == Kind::Observation {
                    let taken = change.iter().zip(&left).map(|(change, left)| dot(change, change) - dot(change, left));
                    absorbed += taken.sum::<f64>() / DRAWS as f64;
                }
            }
        }
        // Observations that the solution takes up entirely cannot show their noise, so a percent is assumed.
        let noise = noise(root, absorbed + space.formulation.problem.unknowns.len() as f64);
        let noise = noise.unwrap_or_else(|| TRUSTED * weight_of_one(space.formulation));
        // The penalty pulls the fields away from the truth by about as much as it would pull them again.
        let is_penalised = |site: &Site| f64::from(site.kind == Kind::Roughness);
        let pulls = space
            .sites
            .iter()
            .zip(&root.last.left)
            .map(|(site, rows)| rows.iter().map(|row| row * is_penalised(site)).collect());
        let biases = space.norms(&linearised.respond(pulls.collect(), budget)?.0);
        let error =
            |((variance, bias), scale): ((&f64, f64), &f64)| (noise * variance.sqrt()).hypot(2.0 * bias) / scale;
        // Misfits that are not noise mean too much smoothing. Taken for noise, they would call for still more.
        let is_too_smooth = misses(root).iter().any(|miss| miss.systematic > 0.0);
        let most_rise = if is_too_smooth { 0.1 } else { MOST_CHANGE };
        let penalty = |(&field, &penalty): (&usize, &f64)| {
            let own = |site: &Site| site.kind == Kind::Roughness && site.misfits.inputs[0].index == field;
            let rows = space.sites.iter().zip(&root.last.left).filter(|(site, _)| own(site));
            let roughness = rows.map(|(_, left)| dot(left, left)).sum::<f64>().sqrt() / penalty;
            let likeliest =
                noise * (absorbed / penalties.len() as f64).max(1.0).sqrt() / roughness.max(0.1 * scales[field]);
            likeliest.max(penalty / MOST_CHANGE).min(penalty * most_rise).max(1e-9 / scales[field])
        };
        Ok(Self {
            errors: variances.iter().zip(biases).zip(scales).map(error).collect(),
            penalties: space.formulation.unknown_fields.iter().zip(penalties).map(penalty).collect(),
        })
    }
}

/// Penalties for noise of a tenth of the observations' variation, and fields that bend by their own size.
pub(super) fn first_penalties(formulation: &Formulation, start: &Start) -> Vec<f64> {
    let size =
        |field: usize| start.constants.get(field).map(|value| value.abs()).filter(|&size| size > 0.0).unwrap_or(1.0);
    formulation.unknown_fields.iter().map(|&field| 0.1 * weight_of_one(formulation) / size(field)).collect()
}

/// The row of one observation that is missed by the whole of the observations' variation.
fn weight_of_one(formulation: &Formulation) -> f64 {
    formulation.weights.observations / (formulation.observations.list.len() as f64).sqrt()
}

/// Each observation's site, with its weighted misfit.
fn observed<'a>(root: &'a Root) -> impl Iterator<Item = (&'a Site<'a>, f64)> {
    let sites = root.linearised.space.sites.iter().zip(&root.last.left);
    sites.filter(|(site, _)| site.kind == Kind::Observation).map(|(site, left)| (site, left[0]))
}

fn sum_of_squares(root: &Root) -> f64 {
    observed(root).map(|(_, left)| left * left).sum()
}

/// The standard deviation of an observation's row, when the fit has taken up some degrees of freedom.
/// It is the one that the file states, or their scatter if that is more.
pub(super) fn noise(root: &Root, absorbed: f64) -> Option<f64> {
    let formulation = root.linearised.space.formulation;
    let freedom = observed(root).count() as f64 - absorbed;
    let scatter = (freedom > 0.5).then(|| (sum_of_squares(root) / freedom).sqrt());
    let stated = formulation.observations.stated_noise.map(|noise| formulation.weights.observations * noise);
    stated.into_iter().chain(scatter).reduce(f64::max)
}

/// The scatter of the observations about a solution, relative to their variation.
pub(super) fn scatter(root: &Root) -> f64 {
    sum_of_squares(root).sqrt() / root.linearised.space.formulation.weights.observations
}

/// How a solution misses the observations of one quantity, relative to their variation.
struct Miss {
    name: String,
    /// The root mean square.
    whole: f64,
    /// The part that neighbouring observations share beyond chance, which is not noise.
    systematic: f64,
}

fn misses(root: &Root) -> Vec<Miss> {
    let formulation = root.linearised.space.formulation;
    let of_quantity = |name: &String| {
        let mut points = Cloud::default();
        let mut misfits = Vec::new();
        for (site, left) in observed(root).filter(|(site, _)| site.misfits.list[0].name == *name) {
            points.append(site.points());
            misfits.push(left / weight_of_one(formulation));
        }
        let count = misfits.len() as f64;
        let order = points.z_order(points.coordinates.len());
        let shared: f64 = order.windows(2).map(|pair| misfits[pair[0]] * misfits[pair[1]]).sum();
        // The correlation of n independent neighbours has a standard deviation of 1 / sqrt(n).
        let by_chance = 3.0 * dot(&misfits, &misfits) / count.sqrt();
        let systematic = ((shared - by_chance).max(0.0) / count).sqrt();
        (!misfits.is_empty()).then_some(Miss { name: name.clone(), whole: norm(&misfits) / count.sqrt(), systematic })
    };
    let names = BTreeSet::from_iter(formulation.observations.formulas.iter().map(|(name, _)| name));
    names.into_iter().filter_map(of_quantity).collect()
}

/// The quantities whose observations a solution misses by more than noise, or by so much that it explains little of them.
pub(super) fn poor_fits(root: &Root) -> Vec<Doubt> {
    let formulation = root.linearised.space.formulation;
    let stated_noise = formulation.observations.stated_noise.unwrap_or(0.0) * (observed(root).count() as f64).sqrt();
    let is_poor = |miss: &Miss| miss.systematic > TRUSTED || miss.whole > POOR_FIT.max(2.0 * stated_noise);
    let doubt = |miss: Miss| Doubt::PoorFit(miss.name, miss.whole);
    misses(root).into_iter().filter(is_poor).map(doubt).collect()
}
