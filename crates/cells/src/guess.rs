//! A first guess for a nonlinear problem: the problem's `guess`, or else a constant that is taken from its conditions.

use seamline_expr::{Partial, Program};
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};

use crate::budget::{Budget, Failure};
use crate::misfits::{at_points, space_order};
use crate::sites::{Kind, Site};
use crate::space::{Loads, Space, fields_of};
use crate::steady::drives;

/// The most sites that are asked for each field.
const MOST_SITES: usize = 64;

/// Stable constants are looked for at so many sizes in each power of ten, up to this power and down to its inverse.
const SIZES_A_DECADE: i32 = 8;
const DECADES: i32 = 18;

/// Fields from which Newton's method can start.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    /// By field, its constant. A missing one is zero.
    pub(crate) constants: Vec<f64>,
    /// Whether each field also rises across the domain, by half of its constant.
    is_tilted: bool,
}

impl Start {
    pub(crate) fn constant(constants: Vec<f64>) -> Self {
        Self { constants, is_tilted: false }
    }

    /// The plainest start at which every misfit is finite and, in a steady problem, every equation has its full order.
    ///
    /// Where zero will not do, as in `log(u)` or `div(u*grad(u))`, a field starts at one. Where a constant will not do,
    /// as for a power law in the gradient, the fields are tilted.
    pub(crate) fn new(space: &Space, unknowns: &[f64], budget: &Budget) -> Result<Self, Failure> {
        let loads = Loads { unknowns: unknowns.to_vec(), offsets: Vec::new() };
        let stated = constants(space, unknowns);
        let nonzero = Vec::from_iter(stated.iter().map(|&value| if value == 0.0 { 1.0 } else { value }));
        let mut stated = Self::constant(stated);
        space.formulation.unknown_fields.iter().for_each(|&field| stated.constants[field] = nonzero[field]);
        let mut outcomes = Vec::new();
        for start in [stated, Self::constant(nonzero.clone()), Self { constants: nonzero, is_tilted: true }] {
            let function = start.function(space);
            match space.residuals(&function, &loads, budget) {
                Ok(_) if space.formulation.problem.time.is_some() || has_full_order(space, &function, unknowns) => {
                    return Ok(start);
                }
                outcome => outcomes.push(outcome.map(|_| start)),
            }
        }
        outcomes
            .into_iter()
            .reduce(|first, next| first.or_else(|fault| next.or(Err(fault))))
            .expect("some starts were tried")
    }

    /// Other starts, for when the path from this one has ended short of the problem: the stable constants, zero, and
    /// half of these constants. If it `is_stuck` at its very start, as with `T^4` at zero, any zero is also raised.
    pub(crate) fn alternatives(&self, space: &Space, is_stuck: bool) -> Vec<Self> {
        if space.formulation.problem.has_guess() {
            return Vec::new();
        }
        let mapped = |map: &dyn Fn(f64) -> f64| Vec::from_iter(self.constants.iter().map(|&constant| map(constant)));
        let stable = self.stable_constants(space).into_iter().map(|constant| vec![constant]);
        let lowered = [0.0, 0.5].map(|factor| mapped(&|constant| factor * constant));
        let raised = [1.0, 1e3].map(|size| mapped(&|constant| if constant == 0.0 { size } else { constant }));
        let all = stable.chain(lowered).chain(raised.into_iter().filter(|_| is_stuck));
        all.filter(|constants| *constants != self.constants).map(|constants| Self { constants, ..*self }).collect()
    }

    /// The constants to which the sources of one equation of second order would return its field, on average. They are the
    /// nearest above this start and the nearest below it, and the nearer of those comes first.
    pub(crate) fn stable_constants(&self, space: &Space) -> Vec<f64> {
        if !crate::steady::has_maximum_principle(space.formulation) {
            return Vec::new();
        }
        let cells = (0..space.mesh.len()).step_by(space.mesh.len().div_ceil(MOST_SITES));
        let drive = |constant: f64| {
            let in_cell = |cell: usize| {
                let site = &space.sites[cell];
                let mut values = site.values_without_fields(&[]);
                site.hold(&mut values, 0, constant);
                let rates = Vec::from_iter(drives(site, &values, 0).iter().map(|drive| drive.rate()));
                space.shares[cell] * site.mean(&rates, |rate| rate)
            };
            cells.clone().map(in_cell).sum::<f64>()
        };
        let most = DECADES * SIZES_A_DECADE;
        // The half step keeps the sizes off round numbers, at which a source often vanishes.
        let sizes = (-most..most).map(|step| 10f64.powf((f64::from(step) + 0.5) / f64::from(SIZES_A_DECADE)));
        let tried = Vec::from_iter(sizes.clone().rev().map(|size| -size).chain(sizes).map(|own| (own, drive(own))));
        let root = |pair: &[(f64, f64)]| {
            let mut bracket = [pair[0].0, pair[1].0];
            for _ in 0..12 {
                let middle = bracket[0].midpoint(bracket[1]);
                bracket[usize::from(drive(middle) < 0.0)] = middle;
            }
            // At a pole the sign changes too.
            (drive(bracket[0]) <= pair[0].1).then_some(bracket[0])
        };
        let own = self.constants[0];
        let is_restoring = |pair: &&[(f64, f64)]| pair[0].1 > 0.0 && pair[1].1 < 0.0;
        let (below, above): (Vec<_>, Vec<_>) = tried.windows(2).filter(is_restoring).partition(|pair| pair[1].0 < own);
        let nearest = [above.into_iter().find_map(root), below.into_iter().rev().find_map(root)];
        let mut nearest = Vec::from_iter(nearest.into_iter().flatten());
        nearest.sort_by(|one, other| (one - own).abs().total_cmp(&(other - own).abs()));
        nearest
    }

    pub(crate) fn function(&self, space: &Space) -> Vec<f64> {
        let is_guessed = space.formulation.problem.has_guess() && !space.is_linear();
        if is_guessed { self.with_guess(space) } else { self.without_guess(space) }
    }

    /// The problem's guess, and this start for the fields that have none.
    pub(crate) fn with_guess(&self, space: &Space) -> Vec<f64> {
        let own = space.model(self.without_guess(space));
        let own = fields_of(&own);
        let subdomains = &space.formulation.problem.subdomains;
        let compiled = |guess: &Option<_>| guess.as_ref().map(|formula| Program::new(std::slice::from_ref(formula)));
        let programs = Vec::from_iter(subdomains.iter().map(|own| Vec::from_iter(own.guess.iter().map(compiled))));
        space.project(&|subdomain, points: &Cloud| {
            let column = |(own, guess): (Vec<f64>, &Option<Program>)| {
                guess.as_ref().map_or(own, |guess| at_points(guess, points).concat())
            };
            own(subdomain, points).into_iter().zip(&programs[subdomain]).map(column).collect()
        })
    }

    fn without_guess(&self, space: &Space) -> Vec<f64> {
        if !self.is_tilted {
            return space.constant(&self.constants);
        }
        let bounds = space.formulation.geometry.bounds();
        space.project(&|_, points: &Cloud| {
            let share = |point: usize, axis: usize| {
                (points.coordinates[axis][point] - bounds.lower[axis]) / bounds.extent(axis)
            };
            let rise = |point| {
                (0..bounds.dimension).map(|axis| share(point, axis)).sum::<f64>() / bounds.dimension.max(1) as f64
            };
            let field = |constant: &f64| (0..points.len()).map(|point| constant * (1.0 + rise(point) / 2.0)).collect();
            self.constants.iter().map(field).collect()
        })
    }
}

/// Whether each equation, linearised about a function, keeps one of its highest derivatives somewhere.
fn has_full_order(space: &Space, function: &[f64], unknowns: &[f64]) -> bool {
    let totals = space.totals(function, unknowns);
    space.sites[..space.mesh.len()].iter().all(|site| {
        let slopes = site.misfits.slopes(&totals.given_to(site, space.values_at(site, function, unknowns)));
        site.misfits.list.iter().enumerate().all(|(index, misfit)| {
            let mut terms = site.misfits.terms.iter().zip(&slopes).filter(|(term, _)| term.misfit == index);
            terms.any(|(term, slopes)| {
                space_order(term.input.partial, space.formulation.dimension) == misfit.space_order
                    && slopes.iter().any(|&x| x != 0.0)
            })
        })
    })
}

/// By field, the median of the constants that satisfy its conditions on average, or else its equations, or else zero.
fn constants(space: &Space, unknowns: &[f64]) -> Vec<f64> {
    let of_field = |field: usize| {
        let roots = |kinds: &[Kind]| {
            let reads =
                |site: &&Site| site.misfits.inputs.iter().any(|f| f.index == field && f.partial == Partial::VALUE);
            let sites = Vec::from_iter(space.sites.iter().filter(|site| kinds.contains(&site.kind)).filter(reads));
            let some = sites.iter().step_by(sites.len().div_ceil(MOST_SITES).max(1));
            Vec::from_iter(some.flat_map(|site| roots_at(site, field, unknowns)))
        };
        let stated = roots(&[Kind::Initial, Kind::Wall, Kind::Point, Kind::Observation]);
        median(if stated.is_empty() { roots(&[Kind::Equation]) } else { stated })
    };
    (0..space.formulation.fields).map(of_field).collect()
}

/// For each misfit that reads the field's value, the constant nearest to zero at which its mean changes sign.
fn roots_at(site: &Site, field: usize, unknowns: &[f64]) -> Vec<f64> {
    let misfits = site.misfits;
    let value = misfits.inputs.iter().position(|input| input.index == field && input.partial == Partial::VALUE);
    let Some(value) = value else { return Vec::new() };
    let root = |misfit: usize| {
        let mean = |constant: f64| {
            let mut values = site.values_without_fields(unknowns);
            values.inputs[value].fill(constant);
            site.mean(&misfits.residuals(&values)[misfit], |residual| residual) - site.observed
        };
        if mean(0.0) == 0.0 {
            return Some(0.0);
        }
        let changes_sign = |[a, b]: &[f64; 2]| mean(*a) * mean(*b) <= 0.0;
        let brackets = [1.0, -1.0]
            .into_iter()
            .flat_map(|sign| (-6..6).map(move |power| [power, power + 1].map(|power| sign * 1e3f64.powi(power))));
        let mut bracket = brackets.into_iter().find(changes_sign)?;
        for _ in 0..16 {
            let middle = bracket[0].signum() * (bracket[0] * bracket[1]).sqrt();
            bracket[usize::from(changes_sign(&[bracket[0], middle]))] = middle;
        }
        Some(bracket[0])
    };
    let reading = misfits.terms.iter().filter(|term| term.input == misfits.inputs[value]);
    reading.filter_map(|term| root(term.misfit)).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => 0.0,
        count => (values[(count - 1) / 2] + values[count / 2]) / 2.0,
    }
}
