//! How many points a subdomain gets, and the sites inside it and on its boundary.

use rand::Rng;
use seamline_engine::Points;
use seamline_expr::{Equation, Expr, Var};
use seamline_geometry::{Bounds, Point, Surface};
use seamline_model::Term;
use seamline_problem::{GridSettings, InteriorSampling, SamplingSettings, Subdomain, SurfaceSampling};
use seamline_sampling::{Cloud, Error, Grid, Sequence};

use crate::misfit::{Misfit, Role, Site};
use crate::slab::Slab;

/// The fewest points that a piece of a boundary gets where the settings leave the count open, so that none is missed.
pub(super) const FEWEST_A_SURFACE: usize = 16;

/// How many points a subdomain gets, and how they lie.
#[derive(Clone, Debug)]
pub struct Counts {
    interior: InteriorSampling,
    pub(super) boundary: SurfaceSampling,
    pub(super) interface: SurfaceSampling,
    /// The fewest scattered points on any one surface.
    pub(super) fewest: usize,
    pub(super) sequence: Sequence,
}

impl Counts {
    /// About `interior` scattered points in `dimension` axes of space and time, and as many on surfaces as suits that.
    pub fn scattered(dimension: usize, interior: usize) -> Self {
        /// By the number of axes, the points on all surfaces as a multiple of those in one section of the interior.
        const SECTIONS: [f64; 4] = [12.0, 12.0, 8.0, 5.0];
        let in_a_section = (interior as f64).powf(1.0 - 1.0 / dimension as f64);
        let on_surfaces = SurfaceSampling::Scattered((in_a_section * SECTIONS[dimension - 1]) as usize);
        Self {
            interior: InteriorSampling::Scattered(interior),
            boundary: on_surfaces,
            interface: on_surfaces,
            fewest: FEWEST_A_SURFACE,
            sequence: Sequence::LowDiscrepancy,
        }
    }

    /// `points` along each axis of every grid.
    pub fn grids(dimension: usize, points: usize) -> Self {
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

    /// The number of scattered points inside the subdomain, which is zero where it has grids.
    pub fn scattered_inside(&self) -> usize {
        if let InteriorSampling::Scattered(count) = self.interior { count } else { 0 }
    }

    /// The same scattered points, `factor` times as dense.
    pub fn times(mut self, factor: usize) -> Self {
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

    /// The same, with nearly one face's share of the scattered points that were meant for all faces of a box.
    pub fn for_single_faces(mut self, dimension: usize) -> Self {
        for sampling in [&mut self.boundary, &mut self.interface] {
            if let SurfaceSampling::Scattered(count) = sampling {
                *count = count.div_ceil(2 * dimension + 1);
            }
        }
        self
    }

    /// These counts, except where the settings say otherwise.
    pub fn overridden_by(self, settings: &SamplingSettings) -> Self {
        Self {
            interior: settings.interior.clone().unwrap_or(self.interior),
            boundary: settings.boundary.unwrap_or(self.boundary),
            interface: settings.interface.unwrap_or(self.interface),
            fewest: if settings.boundary.is_some() { 1 } else { self.fewest },
            sequence: settings.sequence.unwrap_or(self.sequence),
        }
    }
}

pub(super) fn misfits(role: Role, equations: &[Equation]) -> Vec<Misfit> {
    equations.iter().map(|equation| Misfit { role, formula: equation.residual() }).collect()
}

impl Site {
    pub(super) fn new(term: Term, points: Points, misfits: Vec<Misfit>) -> Self {
        Self { term, points, misfits, batch: None }
    }

    /// A grid on a flat face. The normal goes into the formulas, which leaves only the derivatives across the face.
    pub(super) fn on_face(
        slab: &Slab,
        term: Term,
        face: (Bounds, Point),
        count: usize,
        mut misfits: Vec<Misfit>,
    ) -> Self {
        let normal = |var| if let Var::Normal(axis) = var { Some(Expr::constant(face.1[axis])) } else { None };
        misfits.iter_mut().for_each(|misfit| misfit.formula = misfit.formula.substitute(normal));
        Self::new(term, Points::Grid(even_grid(&face.0, slab.span, count)), misfits)
    }
}

/// `count` points along each axis of a box, and of any span of time, that is not flat.
pub(super) fn even_grid(bounds: &Bounds, span: Option<[f64; 2]>, count: usize) -> Grid {
    let even = |bounds: &Bounds| Grid::even(bounds, &vec![count; bounds.dimension]);
    even(bounds).times(&even(&Bounds::from_intervals(span.as_slice())))
}

/// The sites of one subdomain's equations: one of scattered points, or one for each grid.
pub(super) fn interior(slab: &Slab, index: usize, counts: &Counts, rng: &mut impl Rng) -> Result<Vec<Site>, Error> {
    let problem = slab.problem;
    let region = &problem.geometry.regions()[index];
    let site = |points| {
        Site::new(Term::Equation(index), points, misfits(Role::Equation, &problem.subdomains[index].equations))
    };
    let settings = match &counts.interior {
        &InteriorSampling::Scattered(count) => {
            return Ok(vec![site(Points::Scattered(seamline_sampling::interior(
                region,
                count,
                slab.spread(counts.sequence),
                rng,
            )?))]);
        }
        InteriorSampling::Grid(settings) => settings,
    };
    let mut sites = Vec::new();
    let (points_in_space, points_in_time) = settings.points.split_at(slab.dimension());
    let (blocks_in_space, blocks_in_time) = settings.blocks.split_at(slab.dimension());
    let spans = blocks(Bounds::from_intervals(slab.span.as_slice()), blocks_in_time);
    for (block, span) in
        blocks(region.bounds(), blocks_in_space).iter().flat_map(|b| spans.iter().map(move |span| (b, span)))
    {
        let mut pool = |bounds: &Bounds, points: &[usize]| match settings.pool {
            Some(pool) => Grid::staggered(bounds, points, pool, rng),
            None => vec![Grid::even(bounds, points)],
        };
        let grids = pool(block, points_in_space)
            .into_iter()
            .zip(pool(span, points_in_time))
            .map(|(space, time)| space.times(&time));
        let batch = settings.batch.map(|batch| batch * settings.blocks.iter().product::<usize>());
        sites.extend(grids.map(|grid| Site { batch, ..site(Points::Grid(grid)) }));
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

/// The sites of one subdomain's boundary rules: one for each rule's scattered points, and one for each face's grid.
pub(super) fn boundary(slab: &Slab, index: usize, counts: &Counts, rng: &mut impl Rng) -> Result<Vec<Site>, Error> {
    let subdomain = &slab.problem.subdomains[index];
    let term = Term::Boundary(index);
    let conditions = |rule: usize| misfits(Role::Condition, &subdomain.boundary[rule].conditions);
    let mut sites = Vec::new();
    let mut by_rule = vec![Cloud::default(); subdomain.boundary.len()];
    for (surface, cloud) in subdomain.walls.iter().zip(scatter(slab, &subdomain.walls, counts.boundary, counts, rng)?) {
        if let (SurfaceSampling::Grid(count), Some(face)) = (counts.boundary, surface.as_box())
            && let Some(rule) = only_rule(subdomain, surface, &cloud)
        {
            sites.push(Site::on_face(slab, term, face, count, conditions(rule)));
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
    Ok(sites)
}

/// The rule for a whole face, judged at points inside it. Its rim then follows the face, whatever holds next door.
fn only_rule(subdomain: &Subdomain, surface: &Surface, inside: &Cloud) -> Option<usize> {
    let rules = subdomain.rules_at(surface, inside);
    rules.first().copied().flatten().filter(|&first| rules.iter().all(|&rule| rule == Some(first)))
}

/// A cloud for each surface. Where grids are asked for, each has as many points as a grid would.
pub(super) fn scatter(
    slab: &Slab,
    surfaces: &[Surface],
    sampling: SurfaceSampling,
    counts: &Counts,
    rng: &mut impl Rng,
) -> Result<Vec<Cloud>, Error> {
    let spread = slab.spread(counts.sequence);
    Ok(match sampling {
        SurfaceSampling::Scattered(count) => seamline_sampling::surfaces(surfaces, count, counts.fewest, spread, rng)?,
        SurfaceSampling::Grid(count) => {
            let cloud = |surface| seamline_sampling::surface(surface, count.pow(slab.axes() as u32 - 1), spread, rng);
            surfaces.iter().map(cloud).collect::<Result<_, _>>()?
        }
    })
}
