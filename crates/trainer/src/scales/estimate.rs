//! Estimates offsets, wavenumbers and sizes by balancing the terms of the equations and the conditions.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_collocation::{Counts, Couplings, Role, Site, Slab};
use seamline_expr::{Expr, Field, Partial, Var};
use seamline_model::{FieldScale, Term, with_unknowns};
use seamline_pde_zoo::Problem;

use super::sample::{SAMPLE, held, rms, sample};
use super::{LocalScales, Scales};
use crate::error::Error;

/// The most rounds of the iteration for the fields' sizes.
const MOST_ROUNDS: usize = 12;

/// The misfits of the conditions and observations if `are_given`, or else those of the equations, each with its site.
pub(super) fn misfits<'a>(sites: &[&'a Site], are_given: bool) -> Vec<(&'a Site, &'a Expr)> {
    let all = sites.iter().flat_map(|&site| site.misfits.iter().map(move |misfit| (site, misfit)));
    let is_wanted = |role: Role| if are_given { role.is_given() } else { role == Role::Equation };
    all.filter(|(_, misfit)| is_wanted(misfit.role)).map(|(site, misfit)| (site, &misfit.formula)).collect()
}

impl Scales {
    /// The scales of a slab. They do not depend on a run's seed.
    pub(crate) fn estimate(slab: &Slab) -> Result<Self, Error> {
        let problem = slab.problem;
        let axes = slab.axes();
        let counts = vec![Counts::scattered(axes, SAMPLE); problem.subdomains.len()];
        let mut sites = seamline_collocation::draw(slab, &counts, Couplings::None, &mut ChaCha8Rng::seed_from_u64(0))?;
        let guesses = Vec::from_iter(slab.unknowns.iter().map(|unknown| unknown.start));
        for misfit in sites.iter_mut().flat_map(|site| &mut site.misfits) {
            misfit.formula = with_unknowns(&misfit.formula, &guesses);
        }
        let sites = Vec::from_iter(&sites);
        let local = |subdomain: usize| {
            let slowest = Vec::from_iter(slab.intervals(subdomain).iter().map(|[lower, upper]| 2.0 / (upper - lower)));
            LocalScales {
                wavenumbers: slowest.clone(),
                slowest,
                oscillations: vec![0.0; axes],
                resonances: vec![0.0; axes],
                variation: 1.0,
            }
        };
        let subdomains = (0..problem.subdomains.len()).map(local).collect();
        let mut scales = Self { fields: vec![FieldScale::IDENTITY; problem.fields.len()], subdomains, guesses };
        for (index, field) in scales.fields.iter_mut().enumerate() {
            field.offset = offset(index, &sites).unwrap_or(0.0);
        }
        for (site, formula) in [false, true].into_iter().flat_map(|are_given| misfits(&sites, are_given)) {
            let evolves = slab.span.is_some() && formula.fields().any(|f| f.partial.0[slab.dimension()] > 0);
            (0..axes)
                .for_each(|axis| scales.estimate_wavenumber(site, formula, axis, !evolves || axis == slab.dimension()));
        }
        scales.estimate_wavenumbers_of_past(slab, &sites);
        scales.fields.iter_mut().zip(&slab.sizes).for_each(|(scale, &size)| scale.size = size);
        // A nonlinear misfit's slopes depend on the sizes, so these are found by damped iteration.
        for round in 0..MOST_ROUNDS {
            let mut has_settled = true;
            for (index, size) in scales.sizes(&sites) {
                let size = size.max(slab.sizes.get(index).copied().unwrap_or(0.0));
                let old = &mut scales.fields[index].size;
                has_settled &= (size / *old).ln().abs() < 0.1;
                *old = if round == 0 { size } else { old.powf(2.0 / 3.0) * size.cbrt() };
            }
            has_settled &= scales.balance_rates(slab, &sites);
            if has_settled {
                break;
            }
        }
        scales.balance_materials(problem, &sites);
        Ok(scales)
    }

    /// Raises a subdomain's wavenumber along an axis to what one misfit calls for. Its data `f` call for
    /// `mean |f''| / mean |f'|`. Where it `may_resonate`, an operator like `u_xx + k^2 u` calls for `k`.
    fn estimate_wavenumber(&mut self, site: &Site, formula: &Expr, axis: usize, may_resonate: bool) {
        let slope = held(formula, |field| self.at_rest(field)).diff(axis);
        let mut formulas = vec![slope.diff(axis), slope];
        for field in formula.fields().filter(|field| may_resonate && field.partial == Partial::along(axis).then(axis)) {
            let value = Field { partial: Partial::VALUE, ..field };
            formulas.push(formula.derivative(Var::Field(value)) / formula.derivative(Var::Field(field)));
        }
        let columns = sample(site, &formulas, |field| self.at_rest(field));
        let mean = |column: &[f64], f: fn(f64) -> f64| column.iter().map(|&x| f(x)).sum::<f64>() / column.len() as f64;
        let of_operator =
            columns[2..].iter().map(|squares| mean(squares, |square| square.max(0.0).sqrt())).fold(0.0, f64::max);
        let of_data =
            Some(mean(&columns[0], f64::abs) / mean(&columns[1], f64::abs)).filter(|k| k.is_finite()).unwrap_or(0.0);
        let is_everywhere =
            matches!(site.term, Term::Equation(_)) && mean(&columns[1], f64::abs) > 0.5 * rms(&columns[1]);
        let local = &mut self.subdomains[site.term.subdomains()[0]];
        local.resonances[axis] = local.resonances[axis].max(of_operator);
        local.wavenumbers[axis] = local.wavenumbers[axis].max(of_operator).max(of_data);
        local.oscillations[axis] =
            local.oscillations[axis].max(of_operator).max(if is_everywhere { of_data } else { 0.0 });
    }

    /// The size of each field that anything at `sites` drives. One that no data drive, such as a pressure, balances the
    /// other fields, and can be no larger than the tightest equation allows.
    fn sizes(&self, sites: &[&Site]) -> BTreeMap<usize, f64> {
        let mut sizes: BTreeMap<usize, f64> = BTreeMap::new();
        for are_given in [true, false] {
            let known = sizes.clone();
            let mut balances = BTreeMap::<usize, f64>::new();
            // A term that vanishes with a field does not drive it.
            let mut driven = self.clone();
            for (_, scale) in driven.fields.iter_mut().enumerate().filter(|(index, _)| !known.contains_key(index)) {
                scale.size = 0.0;
            }
            for (site, formula) in misfits(sites, are_given) {
                let wavenumbers = &self.subdomains[site.term.subdomains()[0]].wavenumbers;
                let sensitivity = self.sensitivity(site, formula);
                let data = rms(&sample(site, std::slice::from_ref(formula), |field| self.at_rest(field))[0]);
                let size_of = |index| known.get(&index).copied().unwrap_or(0.0);
                let are_some_known = (1..self.fields.len()).contains(&known.len());
                let others = if are_some_known {
                    driven.sensitivity(site, formula).response(0, size_of, wavenumbers)
                } else {
                    0.0
                };
                for index in 0..self.fields.len() {
                    let response = sensitivity.response(0, |other| f64::from(other == index), wavenumbers);
                    // Rounding noise in the data of a field that is constant on the boundary is no size.
                    let is_size = |size: &f64| size.is_finite() && *size > 1e-12 * self.fields[index].offset.abs();
                    let balances_others = !known.contains_key(&index) && others > 0.0;
                    let Some(size) =
                        Some(if balances_others { data.max(others) } else { data } / response).filter(is_size)
                    else {
                        continue;
                    };
                    if balances_others {
                        balances.entry(index).and_modify(|least| *least = least.min(size)).or_insert(size);
                    } else {
                        sizes.entry(index).and_modify(|largest| *largest = largest.max(size)).or_insert(size);
                    }
                }
            }
            for (index, size) in balances {
                sizes.entry(index).and_modify(|driven| *driven = driven.max(size)).or_insert(size);
            }
        }
        sizes
    }

    /// Sets each subdomain's share of the variation, where one field flows through materials of different conductivity.
    /// The flux is about the same in all, so the field varies less in the better conductors, and what is fed into one of
    /// those drives it across the poorest.
    fn balance_materials(&mut self, problem: &Problem, sites: &[&Site]) {
        let mut own = vec![Vec::new(); self.subdomains.len()];
        for &site in sites {
            if let &[subdomain] = site.term.subdomains() {
                own[subdomain].push(site);
            }
        }
        let conductivity = |q: usize| {
            let [equation] = &problem.subdomains[q].equations[..] else { return None };
            let sensitivity = self.sensitivity(own[q][0], equation.flux.as_ref()?.first()?);
            Some(sensitivity.response(0, |_| 1.0, &[1.0; 4])).filter(|k| k.is_normal())
        };
        let Some(conductivities) = (0..self.subdomains.len()).map(conductivity).collect::<Option<Vec<f64>>>() else {
            return;
        };
        let poorest = conductivities.iter().copied().fold(f64::INFINITY, f64::min);
        let mut own_sizes = Vec::new();
        let mut alone = self.clone();
        for (subdomain, conductivity) in conductivities.iter().enumerate() {
            let anchor = offset(0, &own[subdomain]);
            alone.fields.clone_from(&self.fields);
            alone.fields[0].offset = anchor.unwrap_or(self.fields[0].offset);
            own_sizes.push(alone.sizes(&own[subdomain]).get(&0).copied().unwrap_or(0.0));
            if anchor.is_none() {
                self.fields[0].size = self.fields[0].size.max(own_sizes[subdomain] * conductivity / poorest);
            }
        }
        for ((local, conductivity), own) in self.subdomains.iter_mut().zip(conductivities).zip(own_sizes) {
            local.variation = (poorest / conductivity).max(own / self.fields[0].size).min(1.0);
        }
    }
}

/// The constant that best meets the conditions on one field, by Newton's method: those that give its value if there
/// are any, else those that also involve its derivatives.
fn offset(index: usize, sites: &[&Site]) -> Option<f64> {
    let value = Var::Field(Field { side: 0, index, partial: Partial::VALUE });
    let mut conditions = misfits(sites, true);
    conditions
        .retain(|(_, formula)| formula.vars().contains(&value) && formula.fields().all(|field| field.index == index));
    let gives_value = |(_, formula): &(&Site, &Expr)| formula.fields().count() == 1;
    if conditions.iter().any(gives_value) {
        conditions.retain(gives_value);
    }
    let newton_step = |offset: f64, _| {
        let state = |field: Field| if field.partial == Partial::VALUE { offset } else { 0.0 };
        let steps =
            conditions.iter().flat_map(|&(site, formula)| sample(site, &[formula / formula.derivative(value)], state));
        let steps: Vec<f64> = steps.flatten().collect();
        offset - steps.iter().sum::<f64>() / steps.len() as f64
    };
    let steps = if conditions.iter().all(|(_, formula)| formula.linear_form().is_some()) { 1 } else { 100 };
    [0.0, 1.0].into_iter().map(|start| (0..steps).fold(start, newton_step)).find(|offset| offset.is_finite())
}
