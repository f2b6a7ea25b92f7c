//! The weight of each moment of a site, and which moments are held at zero.
//!
//! A misfit is divided by the size of its terms for a change of one scale in each field, at the finest wavelength that
//! the cell resolves. So every row measures a relative error of the fields, whatever the units and the materials.

use seamline_expr::{MAX_AXES, Partial};
use seamline_nets::Cell;
use seamline_nets::cells::total_degree;

use super::balance::balance;
use crate::formulation::Formulation;
use crate::mesh::{ENRICHMENT, time_enrichment};
use crate::misfits::Misfit;
use crate::sites::{Kind, Side, Site};
use crate::space::Space;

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

/// The power of the degree by which the weight of a value's moments falls. The mean square calls for 1/2 (see
/// [`smoothing`]). More keeps the misfit at a singular corner from polluting the rest, as orthogonality does in Galerkin's method.
const LEAST_SMOOTHING: f64 = 1.25;

/// What is left of a misfit is mostly its highest moments, which are about this many times shorter than the face.
const HIGH_MOMENTS: f64 = 5.0;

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
    /// By misfit, the size at which it causes a relative error of one in its cell. That is less on the side of a thin body.
    pub(crate) felt: Vec<f64>,
    /// How many times further than its thinner cell a disturbance reaches from a face.
    pub(crate) depth: f64,
    /// By moment.
    pub(crate) rows: Vec<(Role, f64)>,
    /// By moment, the relative error of the fields that a unit of its row stands for if it is a constraint, or else zero.
    pub(crate) effects: Vec<f64>,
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
    pub(super) fn new(space: &Space, site: &Site, slopes: &[Vec<f64>], scales: &[Vec<f64>], enrichment: usize) -> Self {
        let formulation = space.formulation;
        let own = Vec::from_iter(site.sides.iter().map(|side| wavenumbers(&side.cell, enrichment)));
        let means = Vec::from_iter(slopes.iter().map(|slopes| site.mean(slopes, f64::abs)));
        let sizes_at = |wavenumbers: &[Wavenumbers]| {
            let mut sizes = vec![0.0; site.misfits.list.len()];
            for (term, mean) in site.misfits.terms.iter().zip(&means) {
                let input = term.input;
                let scale = scales[site.sides[input.side].index][input.index];
                sizes[term.misfit] += mean * scale * power(&wavenumbers[input.side], input.partial);
            }
            sizes
        };
        let sizes = sizes_at(&own);
        let of_face = face_wavenumbers(site, &own, formulation.dimension);
        let along_face = sizes_at(&vec![of_face; own.len()]);
        let depth = depth(site, &own, formulation.dimension);
        let slenderness = slenderness(space, site);
        let cover = cover(site);
        let energy = energy(formulation, site);
        let moments = &site.rule.moments;
        let mut weights =
            Self { felt: Vec::new(), depth, rows: Vec::with_capacity(site.rows()), effects: Vec::new(), sizes };
        for (index, misfit) in site.misfits.list.iter().enumerate() {
            let size = weights.sizes[index];
            let (weight, boost) = match site.kind {
                Kind::Observation => (formulation.weights.observations * site.weight, 1.0),
                Kind::Roughness => (site.weight, 1.0),
                _ if along_face[index] > 0.0 => (site.weight / size, size / along_face[index]),
                _ => (0.0, 1.0),
            };
            let is_flux = misfit.space_order > 0;
            weights.felt.push(size / (boost.min(depth) * slenderness / HIGH_MOMENTS).max(1.0).powi(is_flux.into()));
            let boost = if is_flux { boost * slenderness } else { boost };
            let constraint = formulation.weights.constraints;
            let (role, degree) = match boost > constraint && spans_body(space, site) {
                // No weight is large enough for the sides of so thin a body, so the cell meets their conditions itself.
                true => (Role::Local, site.sides[0].cell.degree.checked_sub(formulation.space_order + 1)),
                false => held(formulation, site, index, misfit),
            };
            let boost = boost.min(constraint / 10.0);
            let reach = reach(formulation, site, misfit, &own);
            for time_moment in 0..site.times.len() {
                for (mode, strength) in moments.modes.iter().zip(&moments.strengths) {
                    let own_degree = total_degree(mode);
                    let is_held =
                        time_moment < site.time_moments[index].held && degree.is_some_and(|top| own_degree <= top);
                    let free =
                        boost * cover.sqrt() * (strength * smoothing(site, misfit, own_degree, enrichment)).max(1.0);
                    let (role, factor) = match role {
                        Role::Local if is_held => (role, 1.0),
                        Role::Constraint if is_held => (role, free.max(constraint * strength * cover * cover)),
                        _ => (Role::Free, free),
                    };
                    let factor = energy * factor;
                    let counts = role == Role::Constraint && weight > 0.0;
                    weights.rows.push((role, weight * factor));
                    weights.effects.push(if counts { reach * strength / (factor * site.weight) } else { 0.0 });
                }
            }
        }
        weights
    }
}

/// The factor that makes the square of a row an energy.
///
/// A relative error in a cell of size `h` has an energy of `h^(d - m)`, with `d` axes and equations of order `m`.
/// Without this, the small cells of a plate would count for too little, and those of a solid for too much.
fn energy(formulation: &Formulation, site: &Site) -> f64 {
    if formulation.dimension < 2 || !matches!(site.kind, Kind::Equation | Kind::Wall | Kind::Face) {
        return 1.0;
    }
    let longest = |side: &Side| side.cell.space.iter().map(|[lower, upper]| upper - lower).fold(0.0, f64::max);
    let size = site.sides.iter().map(longest).fold(f64::INFINITY, f64::min) / formulation.geometry.bounds().diagonal();
    size.powf((formulation.dimension as f64 - formulation.space_order.max(2) as f64) / 2.0)
}

/// How many times wider a flat face is than its thinner cell is thick, or one.
fn depth(site: &Site, own: &[Wavenumbers], dimension: usize) -> f64 {
    let finest = |axis: usize| own.iter().map(|side| side[axis]).fold(0.0, f64::max);
    let Some(normal) = site.normal_axis().filter(|_| dimension > 1) else { return 1.0 };
    let along = (0..dimension).filter(|&axis| axis != normal).map(finest).fold(0.0, f64::max);
    (finest(normal) / along).max(1.0)
}

/// How many times longer a face is than the body behind it is thick, or one.
fn slenderness(space: &Space, site: &Site) -> f64 {
    let dimension = space.formulation.dimension;
    if dimension < 2 || !matches!(site.kind, Kind::Wall | Kind::Face) {
        return 1.0;
    }
    let of_side = |side: &Side| {
        let element = &space.mesh[side.index];
        let normal = site.normal_axis();
        let along = (0..dimension).filter(|&axis| Some(axis) != normal).map(|axis| element.width(axis));
        let thickness = match normal {
            Some(axis) => space.thicknesses[side.index][axis],
            // A slanted cell whose only wide sides are walls is as thick as its volume over their area.
            None if site.kind == Kind::Wall => 20.0 * space.sites[side.index].rule.measure / site.rule.measure,
            None => f64::INFINITY,
        };
        along.fold(f64::INFINITY, f64::min) / thickness.max(f64::MIN_POSITIVE)
    };
    site.sides.iter().map(of_side).fold(f64::INFINITY, f64::min).clamp(1.0, 1e12)
}

/// Whether a site is a flat wall of a cell that reaches the opposite wall.
fn spans_body(space: &Space, site: &Site) -> bool {
    let cell = site.sides[0].index;
    let is_whole = |axis: usize| space.thicknesses[cell][axis] <= space.mesh[cell].width(axis);
    site.kind == Kind::Wall && site.rule.grid.is_some() && site.normal_axis().is_some_and(is_whole)
}

/// The relative error over the whole domain that a mean misfit of the size of its terms causes.
///
/// A flux that is lost on a face of area `A` must be conducted along the domain, whose length is `L` and whose section is
/// `V / L`. A gradient of `k` on the face then changes the field by `k A L^2 / V`. In a thin body that is huge.
fn reach(formulation: &Formulation, site: &Site, misfit: &Misfit, wavenumbers: &[Wavenumbers]) -> f64 {
    if !matches!(site.kind, Kind::Wall | Kind::Face) || formulation.dimension == 0 {
        return 1.0;
    }
    let length = formulation.geometry.bounds().diagonal();
    let across = |axis: usize| site.rule.points.normals.get(axis).map_or(0.0, |normal| normal[0].abs());
    let along_normal = |side: &Wavenumbers| (0..formulation.dimension).map(|axis| across(axis) * side[axis]).sum();
    let wavenumber = wavenumbers.iter().map(along_normal).fold(0.0, f64::max);
    // In time, a loss is made up from what is stored nearby before it can bend the whole body.
    let order = if formulation.problem.time.is_some() { misfit.space_order.min(1) } else { misfit.space_order };
    let area = if wavenumber > 0.0 { site.rule.measure * length } else { site.rule.measure };
    area / formulation.volume * (wavenumber * length).max(1.0).powi(order as i32)
}

/// The same as [`reach`] for a site of a richer space, which may be a cell's inside. What is lost there is a source.
pub(crate) fn reach_of_mean(formulation: &Formulation, site: &Site, misfit: &Misfit) -> f64 {
    let own = wavenumbers(&site.sides[0].cell, ENRICHMENT);
    if site.kind == Kind::Wall || formulation.dimension == 0 {
        return reach(formulation, site, misfit, &[own]);
    }
    let wavenumber = own[..formulation.dimension].iter().copied().fold(0.0, f64::max);
    let order = if formulation.problem.time.is_some() { misfit.space_order.min(2) } else { misfit.space_order };
    let length = formulation.geometry.bounds().diagonal();
    site.rule.measure / formulation.volume * (wavenumber * length).max(1.0).powi(order as i32)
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
/// 1 / k^(1/2) for a value, and a further 1 / k for each derivative.
fn smoothing(site: &Site, misfit: &Misfit, degree: usize, enrichment: usize) -> f64 {
    if !matches!(site.kind, Kind::Wall | Kind::Face) {
        return 1.0;
    }
    let top = site.sides.iter().map(|side| side.cell.degree.saturating_sub(enrichment)).min().unwrap_or(0);
    ((top + 1) as f64 / (degree + 1) as f64).powf(LEAST_SMOOTHING + misfit.space_order as f64)
}

/// How the low moments of a misfit are held, and up to which degree in space.
fn held(formulation: &Formulation, site: &Site, index: usize, misfit: &Misfit) -> (Role, Option<usize>) {
    let cell = &site.sides[0].cell;
    match site.kind {
        // An operator of order m maps the polynomials of degree p onto those of degree p - m.
        Kind::Equation => (Role::Local, cell.degree.checked_sub(misfit.space_order)),
        // A condition too many cannot be met by the cell alone. It may serve to fit an unknown constant.
        Kind::Initial if index >= formulation.state.list.len() => (Role::Constraint, Some(0)),
        Kind::Initial | Kind::Start => {
            let orders = &formulation.parts[&cell.subdomain].evolution_orders;
            let terms = site.misfits.terms.iter().filter(|term| term.misfit == index);
            let order = terms.map(|term| orders[term.input.index]).max().unwrap_or(0);
            (Role::Local, cell.degree.checked_sub(order.max(misfit.space_order)))
        }
        // A jump in value loses nothing, unless the value is itself a flux, as a velocity is of mass. Holding it would
        // only use up polynomials, which a cell among many smaller ones lacks.
        Kind::Face if misfit.space_order == 0 && site.rule.points.normals.len() > 1 && !formulation.has_first_order => {
            (Role::Free, None)
        }
        // A flux does work on a rigid motion, which is of degree one. A jump in value does work on a uniform flux.
        Kind::Wall | Kind::Face => {
            let has_rotations = formulation.fields > 1 || formulation.space_order > 2;
            (Role::Constraint, Some(usize::from(misfit.space_order > 0 && has_rotations)))
        }
        Kind::Point | Kind::Constraint => (Role::Constraint, Some(0)),
        Kind::Observation | Kind::Roughness | Kind::Pin => (Role::Free, None),
    }
}

/// The finest that a cell resolves along each axis, which takes about 4.5 degrees a wavelength. A richer space uses those of the space that it checks.
fn wavenumbers(cell: &Cell, enrichment: usize) -> Wavenumbers {
    let mut wavenumbers = [0.0; MAX_AXES];
    let dimension = cell.space.len();
    let time_degree = cell.time_degree.saturating_sub(enrichment.min(time_enrichment(dimension)));
    let degrees = std::iter::repeat_n(cell.degree.saturating_sub(enrichment), dimension).chain([time_degree]);
    for ((wavenumber, [lower, upper]), degree) in wavenumbers.iter_mut().zip(cell.bounds()).zip(degrees) {
        *wavenumber = 1.4 * degree as f64 / (upper - lower);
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
