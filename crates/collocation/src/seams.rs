//! The sites at which subdomains meet: where they touch, where they overlap, and across a period.

use std::collections::BTreeMap;

use rand::Rng;
use seamline_engine::Points;
use seamline_geometry::Interface;
use seamline_model::Term;
use seamline_problem::{Contact, SurfaceSampling};
use seamline_sampling::{Cloud, Error};

use crate::coupling::{Couplings, jumps};
use crate::misfit::Site;
use crate::sites::{Counts, FEWEST_A_SURFACE, even_grid, scatter};
use crate::slab::Slab;

/// The sites of every interface, and of every periodic axis of space.
pub(super) fn sites(
    slab: &Slab,
    counts: &[Counts],
    couplings: Couplings,
    rng: &mut impl Rng,
) -> Result<Vec<Site>, Error> {
    let problem = slab.problem;
    let mut sites = Vec::new();
    for interface in problem.geometry.interfaces() {
        let size = |counts: &&Counts| match counts.interface {
            SurfaceSampling::Grid(count) | SurfaceSampling::Scattered(count) => count,
        };
        let counts = interface.between.iter().map(|&subdomain| &counts[subdomain]).max_by_key(size);
        sites.extend(seam(slab, interface, counts.expect("an interface has two sides"), couplings, rng)?);
    }
    for &axis in problem.periodic.iter().filter(|&&axis| axis < slab.dimension()) {
        for (subdomain, counts) in counts.iter().enumerate() {
            sites.extend(across_period(slab, subdomain, axis, counts, couplings, rng)?);
        }
    }
    Ok(sites)
}

/// The sites of one interface: on its surfaces, and inside any overlap.
fn seam(
    slab: &Slab,
    interface: &Interface,
    counts: &Counts,
    couplings: Couplings,
    rng: &mut impl Rng,
) -> Result<Vec<Site>, Error> {
    let term = Term::Interface(interface.between);
    let surfaces = &interface.surfaces;
    let misfits = |contact| jumps(slab.problem, interface.between, couplings, contact);
    let mut sites = Vec::new();
    let mut scattered = Cloud::default();
    for (surface, cloud) in surfaces.iter().zip(scatter(slab, surfaces, counts.interface, counts, rng)?) {
        match (counts.interface, surface.as_box()) {
            (SurfaceSampling::Grid(count), Some(face)) => {
                sites.push(Site::on_face(slab, term, face, count, misfits(Contact::Surface)));
            }
            _ => scattered.append(cloud),
        }
    }
    sites.push(Site::new(term, Points::Scattered(scattered), misfits(Contact::Surface)));
    if let Some(overlap) = &interface.overlap {
        let spread = slab.spread(counts.sequence);
        let mut scatter = |count| seamline_sampling::interior(overlap, count, spread, rng).map(Points::Scattered);
        let points = match (counts.interface, overlap.as_box()) {
            (SurfaceSampling::Grid(count), Some(bounds)) => Points::Grid(even_grid(&bounds, slab.span, count)),
            (SurfaceSampling::Grid(count), None) => scatter(count.pow(slab.axes() as u32))?,
            (SurfaceSampling::Scattered(count), _) => scatter(count.max(FEWEST_A_SURFACE))?,
        };
        sites.push(Site::new(term, points, misfits(Contact::Overlap)));
    }
    Ok(sites)
}

/// Ties a subdomain at the upper end of a periodic axis to the others at the lower end, whose networks repeat.
/// One that reaches both ends agrees with itself by construction.
fn across_period(
    slab: &Slab,
    upper: usize,
    axis: usize,
    counts: &Counts,
    couplings: Couplings,
    rng: &mut impl Rng,
) -> Result<Vec<Site>, Error> {
    let geometry = &slab.problem.geometry;
    let period = geometry.bounds().extent(axis);
    let mut faces = geometry.boundary(upper).to_vec();
    faces.retain(|surface| geometry.end_of(surface, axis) == Some(1));
    let mut cloud = Cloud::default();
    let mut neighbours = BTreeMap::<usize, Vec<usize>>::new();
    scatter(slab, &faces, counts.interface, counts, rng)?.into_iter().for_each(|face| cloud.append(face));
    for point in 0..cloud.len() {
        let opposite = cloud.position(point, slab.dimension()) - cloud.normal(point) * period;
        if let Some(lower) = geometry.locate(&opposite).filter(|&lower| lower != upper) {
            neighbours.entry(lower).or_default().push(point);
        }
    }
    let site = |(lower, members): (usize, Vec<usize>)| {
        let mut points = cloud.select(&members);
        let between = [upper.min(lower), upper.max(lower)];
        points.normals[axis].fill(if upper < lower { 1.0 } else { -1.0 });
        let contact = Contact::Period { axis, period, side: usize::from(upper < lower) };
        Site::new(Term::Interface(between), Points::Scattered(points), jumps(slab.problem, between, couplings, contact))
    };
    Ok(neighbours.into_iter().map(site).collect())
}
