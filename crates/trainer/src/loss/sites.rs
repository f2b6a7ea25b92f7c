//! Draws the collocation points of every term.

use rand::Rng;
use seamline_engine::Points;
use seamline_expr::{Equation, Expr, Var};
use seamline_geometry::{Bounds, Interface, Point, Surface};
use seamline_pde_zoo::{
    Coupling, GridSettings, InteriorSampling, Problem, SamplingSettings, Subdomain, SurfaceSampling,
};
use seamline_sampling::{Cloud, Grid, Sequence};

use super::{Misfit, Role, Site, Term, jumps, single};
use crate::Error;

/// The fewest points that a piece of a boundary gets where the settings leave the count open, so that none is missed.
const FEWEST_A_SURFACE: usize = 16;

/// How many points a subdomain gets, and how they lie.
#[derive(Clone, Debug)]
pub(crate) struct Counts {
    interior: InteriorSampling,
    boundary: SurfaceSampling,
    interface: SurfaceSampling,
    fewest: usize,
    sequence: Sequence,
}

impl Counts {
    /// About `interior` scattered points, and as many on surfaces as suits that.
    pub(crate) fn scattered(dimension: usize, interior: usize) -> Self {
        let across = (interior as f64).powf(1.0 - 1.0 / dimension as f64);
        let on_surfaces = SurfaceSampling::Scattered((across * if dimension == 3 { 8.0 } else { 12.0 }) as usize);
        Self {
            interior: InteriorSampling::Scattered(interior),
            boundary: on_surfaces,
            interface: on_surfaces,
            fewest: FEWEST_A_SURFACE,
            sequence: Sequence::LowDiscrepancy,
        }
    }

    /// `points` along each axis of every grid.
    pub(crate) fn grids(dimension: usize, points: usize) -> Self {
        let grid =
            GridSettings { points: vec![points; dimension], blocks: vec![1; dimension], pool: None, batch: None };
        let on_surfaces = SurfaceSampling::Grid(points);
        Self {
            interior: InteriorSampling::Grid(grid),
            boundary: on_surfaces,
            interface: on_surfaces,
            ..Self::scattered(1, 0)
        }
    }

    /// The same scattered points, `factor` times as dense.
    pub(crate) fn times(mut self, factor: usize) -> Self {
        if let InteriorSampling::Scattered(count) = &mut self.interior {
            *count *= factor;
        }
        for sampling in [&mut self.boundary, &mut self.interface] {
            if let SurfaceSampling::Scattered(count) = sampling {
                *count *= factor;
            }
        }
        Self { fewest: self.fewest * factor, ..self }
    }

    /// These counts, except where the settings say otherwise.
    pub(crate) fn unless(self, settings: &SamplingSettings) -> Self {
        Self {
            interior: settings.interior.clone().unwrap_or(self.interior),
            boundary: settings.boundary.unwrap_or(self.boundary),
            interface: settings.interface.unwrap_or(self.interface),
            fewest: if settings.boundary.is_some() { 1 } else { self.fewest },
            sequence: settings.sequence.unwrap_or(self.sequence),
        }
    }
}

/// The sites of every term, in the terms' order, given the counts of each subdomain.
pub(crate) fn draw(
    problem: &Problem,
    counts: &[Counts],
    couplings: &[Coupling],
    rng: &mut impl Rng,
) -> Result<Vec<Site>, Error> {
    let mut sites = Vec::new();
    for (index, counts) in counts.iter().enumerate() {
        sites.extend(interior(problem, index, counts, rng)?);
        sites.extend(boundary(problem, index, counts, rng)?);
    }
    for interface in problem.geometry.interfaces() {
        let size = |counts: &&Counts| match counts.interface {
            SurfaceSampling::Grid(count) | SurfaceSampling::Scattered(count) => count,
        };
        let counts = interface.between.iter().map(|&subdomain| &counts[subdomain]).max_by_key(size);
        sites.extend(seam(problem, interface, counts.expect("an interface has two sides"), couplings, rng)?);
    }
    sites.retain(|site| !site.misfits.is_empty() && site.points.count() > 0);
    sites.sort_by_key(|site| site.term);
    Ok(sites)
}

fn misfits(role: Role, equations: &[Equation]) -> Vec<Misfit> {
    equations.iter().map(|equation| Misfit { role, formula: equation.residual() }).collect()
}

impl Site {
    fn new(term: Term, points: Points, misfits: Vec<Misfit>) -> Self {
        Self { term, points, misfits, batch: None }
    }

    /// A grid on a flat face. The normal goes into the formulas, which leaves only the derivatives across the face.
    fn on_face(term: Term, face: (Bounds, Point), count: usize, mut misfits: Vec<Misfit>) -> Self {
        let normal = |var| if let Var::Normal(axis) = var { Some(Expr::constant(face.1[axis])) } else { None };
        misfits.iter_mut().for_each(|misfit| misfit.formula = misfit.formula.substitute(normal));
        Self::new(term, Points::Grid(Grid::even(&face.0, &vec![count; face.0.dimension])), misfits)
    }
}

fn interior(problem: &Problem, index: usize, counts: &Counts, rng: &mut impl Rng) -> Result<Vec<Site>, Error> {
    let region = &problem.geometry.regions()[index];
    let site = |points| {
        Site::new(Term::Equation(index), points, misfits(Role::Equation, &problem.subdomains[index].equations))
    };
    let settings = match &counts.interior {
        &InteriorSampling::Scattered(count) => {
            return Ok(vec![site(Points::Scattered(seamline_sampling::interior(
                region,
                count,
                counts.sequence,
                rng,
            )?))]);
        }
        InteriorSampling::Grid(settings) => settings,
    };
    let mut sites = Vec::new();
    for block in blocks(region.bounds(), &settings.blocks) {
        let grids = match settings.pool {
            Some(pool) => Grid::staggered(&block, &settings.points, pool, rng),
            None => vec![Grid::even(&block, &settings.points)],
        };
        let batch = settings.batch.map(|batch| batch * settings.blocks.iter().product::<usize>());
        sites.extend(grids.into_iter().map(|grid| Site { batch, ..site(Points::Grid(grid)) }));
    }
    Ok(sites)
}

/// Equal boxes that fill `whole`, `counts[axis]` of them along each axis.
fn blocks(whole: Bounds, counts: &[usize]) -> Vec<Bounds> {
    counts.iter().enumerate().fold(vec![whole], |blocks, (axis, &count)| {
        let cut = |mut block: Bounds, index: usize| {
            block.lower[axis] = whole.interpolate(axis, index as f64 / count as f64);
            block.upper[axis] = whole.interpolate(axis, (index + 1) as f64 / count as f64);
            block
        };
        blocks.into_iter().flat_map(|block| (0..count).map(move |index| cut(block, index))).collect()
    })
}

fn boundary(problem: &Problem, index: usize, counts: &Counts, rng: &mut impl Rng) -> Result<Vec<Site>, Error> {
    let (subdomain, surfaces, term) =
        (&problem.subdomains[index], problem.geometry.boundary(index), Term::Boundary(index));
    let conditions = |rule: usize| misfits(Role::Condition, &subdomain.boundary[rule].conditions);
    let (mut sites, mut by_rule) = (Vec::new(), vec![Cloud::default(); subdomain.boundary.len()]);
    for (surface, cloud) in surfaces.iter().zip(scatter(surfaces, counts.boundary, counts, rng)?) {
        if let (SurfaceSampling::Grid(count), Some(face)) = (counts.boundary, surface.as_box())
            && let Some(rule) = only_rule(subdomain, surface, &cloud)
        {
            sites.push(Site::on_face(term, face, count, conditions(rule)));
            continue;
        }
        let rules = subdomain.rules_at(surface, &cloud);
        for (rule, points) in by_rule.iter_mut().enumerate() {
            points.append(cloud.select(&Vec::from_iter((0..cloud.len()).filter(|&point| rules[point] == Some(rule)))));
        }
    }
    sites.extend(
        by_rule.into_iter().zip(0..).map(|(cloud, rule)| Site::new(term, Points::Scattered(cloud), conditions(rule))),
    );
    for point in &subdomain.points {
        let (cloud, misfits) = (single(problem, point.at), misfits(Role::Condition, &point.conditions));
        let is_twin = |site: &&mut Site| site.misfits.iter().map(|m| &m.formula).eq(misfits.iter().map(|m| &m.formula));
        match sites.last_mut().filter(is_twin) {
            Some(Site { points: Points::Scattered(earlier), .. }) if earlier.normals.is_empty() => {
                earlier.append(cloud)
            }
            _ => sites.push(Site::new(term, Points::Scattered(cloud), misfits)),
        }
    }
    Ok(sites)
}

/// The rule for a whole face, judged at points inside it. Its rim then follows the face, whatever holds next door.
fn only_rule(subdomain: &Subdomain, surface: &Surface, inside: &Cloud) -> Option<usize> {
    let rules = subdomain.rules_at(surface, inside);
    rules.first().copied().flatten().filter(|&first| rules.iter().all(|&rule| rule == Some(first)))
}

fn seam(
    problem: &Problem,
    interface: &Interface,
    counts: &Counts,
    couplings: &[Coupling],
    rng: &mut impl Rng,
) -> Result<Vec<Site>, Error> {
    let (term, dimension) = (Term::Interface(interface.between), problem.coordinates.len());
    let misfits = |on_surface| jumps(problem, interface.between, couplings, on_surface);
    let (mut sites, mut scattered) = (Vec::new(), Cloud::default());
    for (surface, cloud) in interface.surfaces.iter().zip(scatter(&interface.surfaces, counts.interface, counts, rng)?)
    {
        match (counts.interface, surface.as_box()) {
            (SurfaceSampling::Grid(count), Some(face)) => sites.push(Site::on_face(term, face, count, misfits(true))),
            _ => scattered.append(cloud),
        }
    }
    sites.push(Site::new(term, Points::Scattered(scattered), misfits(true)));
    if let Some(overlap) = &interface.overlap {
        let mut scatter =
            |count| seamline_sampling::interior(overlap, count, counts.sequence, rng).map(Points::Scattered);
        let points = match (counts.interface, overlap.as_box()) {
            (SurfaceSampling::Grid(count), Some(bounds)) => Points::Grid(Grid::even(&bounds, &vec![count; dimension])),
            (SurfaceSampling::Grid(count), None) => scatter(count.pow(dimension as u32))?,
            (SurfaceSampling::Scattered(count), _) => scatter(count.max(FEWEST_A_SURFACE))?,
        };
        sites.push(Site::new(term, points, misfits(false)));
    }
    Ok(sites)
}

/// A cloud for each surface. Where grids are asked for, each has as many points as a grid would.
fn scatter(
    surfaces: &[Surface],
    sampling: SurfaceSampling,
    counts: &Counts,
    rng: &mut impl Rng,
) -> Result<Vec<Cloud>, Error> {
    Ok(match sampling {
        SurfaceSampling::Scattered(count) => {
            seamline_sampling::surfaces(surfaces, count, counts.fewest, counts.sequence, rng)?
        }
        SurfaceSampling::Grid(count) => {
            let points = |surface: &Surface| count.pow(surface.dimension() as u32 - 1);
            let cloud = |surface| seamline_sampling::surface(surface, points(surface), counts.sequence, rng);
            surfaces.iter().map(cloud).collect::<Result<_, _>>()?
        }
    })
}
