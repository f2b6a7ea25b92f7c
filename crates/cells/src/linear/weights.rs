//! The weight of each moment of a site, and which moments are held at zero.
//!
//! A misfit is divided by the size of its terms for a change of one scale in each field, at the finest wavelength that
//! the cell resolves. So every row measures a relative error of the fields, whatever the units and the materials.

use seamline_expr::{MAX_AXES, Partial};
use seamline_nets::Cell;
use seamline_nets::cells::total_degree;

use super::balance::balance;
use crate::formulation::Formulation;
use crate::mesh::time_enrichment;
use crate::misfits::Misfit;
use crate::sites::{Kind, Site};

/// The weights of two kinds of row, beside the free moments of the equations and conditions.
#[derive(Clone, Copy)]
pub(crate) struct RowWeights {
    /// That of a low moment. What it leaves of the moment falls with its square, and the normal equations lose as many digits.
    pub(crate) constraints: f64,
    /// That of all observations together. They bend the equations by its square times their noise.
    pub(crate) observations: f64,
}

impl RowWeights {
    /// The observations alone determine the many modes of an unknown field, so they must then not be lost in rounding.
    pub(crate) fn new(has_unknown_fields: bool) -> Self {
        match has_unknown_fields {
            false => Self { constraints: 1e4, observations: 1e-2 },
            true => Self { constraints: 1e2, observations: 1.0 },
        }
    }
}

/// How a moment enters the least-squares problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Its cell meets it exactly, before anything else is solved.
    Local,
    /// It is held at zero by a large weight. These give the balance of mass, heat, force and torque.
    Constraint,
    /// It is minimised.
    Free,
}

/// The weights of one site.
pub(crate) struct Weights {
    /// By misfit, the size of its terms.
    pub(crate) sizes: Vec<f64>,
    /// By moment.
    pub(crate) rows: Vec<(Role, f64)>,
}

type Wavenumbers = [f64; MAX_AXES];

/// The scale of each field in a cell, given the slopes of its equations and the least scales.
pub(super) fn field_scales(site: &Site, slopes: &[Vec<f64>], least: &[f64], enrichment: usize) -> Vec<f64> {
    let wavenumbers = wavenumbers(&site.sides[0].cell, enrichment);
    let mut sizes = vec![vec![0.0; least.len()]; site.misfits.list.len()];
    for (term, slopes) in site.misfits.terms.iter().zip(slopes) {
        sizes[term.misfit][term.input.index] += site.mean(slopes, f64::abs) * power(&wavenumbers, term.input.partial);
    }
    balance(&sizes, least)
}

impl Weights {
    /// `scales` has the scales of the fields in each cell.
    pub(super) fn new(
        formulation: &Formulation,
        site: &Site,
        slopes: &[Vec<f64>],
        scales: &[Vec<f64>],
        enrichment: usize,
    ) -> Self {
        let own = Vec::from_iter(site.sides.iter().map(|side| wavenumbers(&side.cell, enrichment)));
        let sizes_at = |wavenumbers: &[Wavenumbers]| {
            let mut sizes = vec![0.0; site.misfits.list.len()];
            for (term, slopes) in site.misfits.terms.iter().zip(slopes) {
                let input = term.input;
                let scale = scales[site.sides[input.side].index][input.index];
                sizes[term.misfit] +=
                    site.mean(slopes, f64::abs) * scale * power(&wavenumbers[input.side], input.partial);
            }
            sizes
        };
        let sizes = sizes_at(&own);
        let along_face = sizes_at(&vec![face_wavenumbers(site, &own, formulation.dimension); own.len()]);
        let cover = cover(site);
        let mut rows = Vec::with_capacity(site.rows());
        for (index, misfit) in site.misfits.list.iter().enumerate() {
            let weight = match site.kind {
                Kind::Observation => formulation.weights.observations * site.weight,
                Kind::Roughness => site.weight,
                _ if sizes[index] > 0.0 => site.weight / sizes[index],
                _ => 0.0,
            };
            let boost = (sizes[index] / along_face[index]).clamp(1.0, formulation.weights.constraints.sqrt());
            let boost = if boost.is_nan() || site.kind == Kind::Roughness { 1.0 } else { boost };
            let (role, degree) = held(formulation, site, index, misfit);
            let moments = &site.rule.moments;
            for time_moment in 0..site.times.len() {
                rows.extend(moments.modes.iter().zip(&moments.strengths).map(|(mode, strength)| {
                    let own_degree = total_degree(mode);
                    let is_held =
                        time_moment < site.time_moments[index].held && degree.is_some_and(|top| own_degree <= top);
                    let free =
                        boost * cover.sqrt() * (strength * smoothing(site, misfit, own_degree, enrichment)).max(1.0);
                    match role {
                        Role::Local if is_held => (role, weight),
                        Role::Constraint if is_held => {
                            (role, weight * free.max(formulation.weights.constraints * strength * cover))
                        }
                        _ => (Role::Free, weight * free),
                    }
                }));
            }
        }
        Self { sizes, rows }
    }
}

/// The share of a side of its smaller cell that a face or a wall takes up.
fn cover(site: &Site) -> f64 {
    let smallest_side = |cell: &Cell| {
        let widths = cell.space.iter().map(|[lower, upper]| upper - lower);
        widths.clone().product::<f64>() / widths.fold(0.0, f64::max)
    };
    let is_surface = matches!(site.kind, Kind::Wall | Kind::Face) && site.sides[0].cell.space.len() > 1;
    let side = site.sides.iter().map(|side| smallest_side(&side.cell)).fold(f64::MAX, f64::min);
    if is_surface { (site.rule.measure / side).min(1.0) } else { 1.0 }
}

/// How much more a moment of a face counts than its highest one.
///
/// A misfit of wavenumber k along a face disturbs the solution to a depth of 1 / k, and in the mean square that is
/// 1 / k^(1/2) for a value and 1 / k^(3/2) for a flux.
fn smoothing(site: &Site, misfit: &Misfit, degree: usize, enrichment: usize) -> f64 {
    if !matches!(site.kind, Kind::Wall | Kind::Face) {
        return 1.0;
    }
    let top = site.sides.iter().map(|side| side.cell.degree.saturating_sub(enrichment)).min().unwrap_or(0);
    ((top + 1) as f64 / (degree + 1) as f64)
        .powf(crate::knob("G0", 1.25) + crate::knob("G1", 1.0) * misfit.space_order as f64)
}

/// How the low moments of a misfit are held, and up to which degree in space.
fn held(formulation: &Formulation, site: &Site, index: usize, misfit: &Misfit) -> (Role, Option<usize>) {
    let cell = &site.sides[0].cell;
    match site.kind {
        // An operator of order m maps the polynomials of degree p onto those of degree p - m.
        Kind::Equation => (Role::Local, cell.degree.checked_sub(misfit.space_order + crate::knob("SL", 0.0) as usize)),
        // A condition too many cannot be met by the cell alone. It may serve to fit an unknown constant.
        Kind::Initial if index >= formulation.state.list.len() => (Role::Constraint, Some(0)),
        Kind::Initial | Kind::Start => {
            let orders = &formulation.parts[&cell.subdomain].evolution_orders;
            let terms = site.misfits.terms.iter().filter(|term| term.misfit == index);
            let order = terms.map(|term| orders[term.input.index]).max().unwrap_or(0);
            (Role::Local, cell.degree.checked_sub(order.max(misfit.space_order)))
        }
        // A flux does work on a rigid motion, which is of degree one. A jump in value does work on a uniform flux.
        Kind::Wall | Kind::Face => {
            let has_rotations = formulation.fields > 1 || formulation.space_order > 2;
            (Role::Constraint, Some(usize::from(misfit.space_order > 0 && has_rotations)))
        }
        Kind::Point => (Role::Constraint, Some(0)),
        Kind::Observation | Kind::Roughness => (Role::Free, None),
    }
}

/// The finest that a cell resolves along each axis. A richer space uses those of the space that it checks.
fn wavenumbers(cell: &Cell, enrichment: usize) -> Wavenumbers {
    let mut wavenumbers = [0.0; MAX_AXES];
    let dimension = cell.space.len();
    let time_degree = cell.time_degree.saturating_sub(enrichment.min(time_enrichment(dimension)));
    let degrees = std::iter::repeat_n(cell.degree.saturating_sub(enrichment), dimension).chain([time_degree]);
    for ((wavenumber, [lower, upper]), degree) in wavenumbers.iter_mut().zip(cell.bounds()).zip(degrees) {
        *wavenumber = 2.0 * crate::knob("KF", 0.7) * degree as f64 / (upper - lower);
    }
    wavenumbers
}

/// The wavenumbers of a disturbance that a face sends out. It reaches as far from the face as the face is wide, even if
/// the cell behind the face is thinner.
fn face_wavenumbers(site: &Site, own: &[Wavenumbers], dimension: usize) -> Wavenumbers {
    let mut least: Wavenumbers = std::array::from_fn(|axis| own.iter().map(|side| side[axis]).fold(f64::MAX, f64::min));
    let normal = site.rule.grid.as_ref().and_then(|grid| grid.bounds.iter().position(|[lower, upper]| lower == upper));
    if let Some(normal) = normal.filter(|_| dimension > 1 && matches!(site.kind, Kind::Wall | Kind::Face)) {
        let along = (0..dimension).filter(|&axis| axis != normal).map(|axis| least[axis]).fold(0.0, f64::max);
        least[normal] = least[normal].min(along);
    }
    least
}

fn power(wavenumbers: &Wavenumbers, partial: Partial) -> f64 {
    wavenumbers.iter().zip(partial.0).map(|(wavenumber, order)| wavenumber.powi(order.into())).product()
}
