//! A domain divided into subdomains, with their boundaries and interfaces.

use std::fmt;
use std::sync::Arc;

use crate::arrangement::{self, Contact, Sorted};
use crate::index::Index;
use crate::scene::Scene;
use crate::set::Set;
use crate::shape::check_same_dimension;
use crate::{Bounds, Error, MAX_PARTS, Point, Region, Shape, Surface};

/// How a subdomain is given.
#[derive(Clone, Debug)]
pub enum Part {
    /// What this shape covers of the domain.
    Shape(Shape),
    /// What no other part covers of the domain.
    Rest,
}

/// Where two subdomains touch or overlap. Contact in a point, or an edge in 3D, does not count.
#[derive(Clone, Debug)]
pub struct Interface {
    /// The two subdomains, ascending.
    pub between: [usize; 2],
    /// Where they touch without overlapping. Normals point from the first into the second.
    pub surfaces: Vec<Surface>,
    /// The volume that they share.
    pub overlap: Option<Region>,
}

/// Subdomains that cover a domain.
#[derive(Clone)]
pub struct Decomposition {
    bounds: Bounds,
    tolerance: f64,
    regions: Vec<Region>,
    boundaries: Vec<Vec<Surface>>,
    interfaces: Vec<Interface>,
    index: Arc<Index>,
    /// The shapes that the subdomains were made from.
    domain: Option<Shape>,
    parts: Arc<[Part]>,
}

impl Decomposition {
    /// Clips the parts to the domain, which by default is their union.
    ///
    /// With no parts, the domain is the one subdomain.
    pub fn new(domain: Option<Shape>, parts: Vec<Part>) -> Result<Self, Error> {
        if parts.is_empty() {
            return Self::whole(domain.as_ref().ok_or(Error::NoDomain)?);
        }
        Layout::new(domain.as_ref(), &parts)?.finish()
    }

    /// Cuts the domain along equal boxes over its bounds, `counts[axis]` along each axis.
    ///
    /// Cells that miss the domain are dropped, so each subdomain's cell index is returned too.
    /// The last axis varies fastest.
    pub fn split(domain: Shape, counts: &[usize]) -> Result<(Self, Vec<Vec<usize>>), Error> {
        let dimension = domain.dimension();
        if counts.len() != dimension || counts.contains(&0) {
            return Err(Error::SplitCounts { dimension, found: counts.to_vec() });
        }
        let total = counts.iter().fold(1, |total: usize, &count| total.saturating_mul(count));
        check_count(total)?;
        let bounds = Self::whole(&domain)?.bounds;
        let layout = |cells: &[Vec<usize>]| {
            let parts = cells.iter().map(|cell| cell_shape(&bounds, counts, cell).map(Part::Shape));
            Layout::new(Some(&domain), &parts.collect::<Result<Vec<_>, _>>()?)
        };
        let mut cells: Vec<_> = (0..total).map(|number| cell_index(number, counts)).collect();
        let mut found = layout(&cells)?;
        let mut outlines = found.sorted.outlines.iter();
        cells.retain(|_| outlines.next().is_some_and(|outline| !outline.is_empty()));
        if cells.len() < total {
            found = layout(&cells)?;
        }
        Ok((found.finish()?, cells))
    }

    /// Space without any axis, for a problem in time alone: one subdomain, with no boundary.
    pub fn point() -> Self {
        let region = Region::point();
        let (bounds, index) = (region.bounds(), Arc::new(Index::new([region.bounds()])));
        Self {
            bounds,
            tolerance: 0.0,
            regions: vec![region],
            boundaries: vec![vec![]],
            interfaces: vec![],
            index,
            domain: None,
            parts: Arc::new([]),
        }
    }

    /// The same subdomains in the same order, each less what earlier ones cover, so that all interfaces are surfaces.
    ///
    /// A subdomain that earlier ones cover wholly is dropped, so each one's former index is returned too.
    pub fn without_overlaps(&self) -> Result<(Self, Vec<usize>), Error> {
        let mut kept = Vec::from_iter(0..self.regions.len());
        let overlaps = self.interfaces.iter().filter(|interface| interface.overlap.is_some());
        let overlaps = Vec::from_iter(overlaps.map(|interface| interface.between));
        if overlaps.is_empty() {
            return Ok((self.clone(), kept));
        }
        let layout = |kept: &[usize]| Layout::trimmed(self.domain.as_ref(), &self.parts, &overlaps, kept);
        let mut found = layout(&kept)?;
        kept.retain(|&q| !found.sorted.outlines[q].is_empty());
        if kept.len() < self.regions.len() {
            found = layout(&kept)?;
        }
        Ok((found.finish()?, kept))
    }

    fn whole(domain: &Shape) -> Result<Self, Error> {
        Layout::new(Some(domain), &[Part::Rest])?.finish()
    }

    /// The number of axes.
    pub fn dimension(&self) -> usize {
        self.bounds.dimension
    }

    /// The box around all subdomains.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The distance below which two places count as the same.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// The subdomains, in the order of the parts.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// Subdomain `q`'s share of the domain's outer boundary, with outward normals.
    pub fn boundary(&self, q: usize) -> &[Surface] {
        &self.boundaries[q]
    }

    /// Which end of the bounds along an axis a surface lies flat in: 0 for the lower, and 1 for the upper.
    pub fn end_of(&self, surface: &Surface, axis: usize) -> Option<usize> {
        let own = (axis < self.dimension()).then(|| surface.bounds().interval(axis))?;
        self.bounds.interval(axis).iter().position(|end| own.iter().all(|x| (x - end).abs() <= self.tolerance))
    }

    /// One interface for each pair of subdomains that touch or overlap, in ascending order.
    pub fn interfaces(&self) -> &[Interface] {
        &self.interfaces
    }

    /// Every face of the boundary and of the interfaces, with the subdomains on its two sides. On the boundary, those
    /// are the same.
    pub fn faces(&self) -> impl Iterator<Item = ([usize; 2], &Surface)> {
        let outer = (0..self.regions.len()).flat_map(|q| self.boundary(q).iter().map(move |face| ([q, q], face)));
        outer.chain(self.interfaces().iter().flat_map(|own| own.surfaces.iter().map(|face| (own.between, face))))
    }

    /// The first subdomain that holds the point, within the tolerance.
    pub fn locate(&self, point: &Point) -> Option<usize> {
        let near = self.index.near(Bounds::around(*point, self.tolerance, self.dimension()));
        near.filter(|&q| self.regions[q].contains(point)).min()
    }
}

impl fmt::Debug for Decomposition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Decomposition")
            .field("regions", &self.regions)
            .field("boundaries", &self.boundaries)
            .field("interfaces", &self.interfaces)
            .finish_non_exhaustive()
    }
}

/// The parts as sets, and their surfaces. Some parts may be empty.
struct Layout {
    sets: Vec<Arc<Set>>,
    sorted: Sorted,
    tolerance: f64,
    domain: Option<Shape>,
    parts: Arc<[Part]>,
}

impl Layout {
    fn new(domain: Option<&Shape>, parts: &[Part]) -> Result<Self, Error> {
        Self::trimmed(domain, parts, &[], &Vec::from_iter(0..parts.len()))
    }

    /// Has only the parts `kept`. Of each pair in `overlaps`, the second part gives up what the first covers.
    fn trimmed(domain: Option<&Shape>, parts: &[Part], overlaps: &[[usize; 2]], kept: &[usize]) -> Result<Self, Error> {
        check_count(parts.len())?;
        let rest = find_rest(parts, domain.is_some())?;
        let shapes = parts.iter().filter_map(|part| match part {
            Part::Shape(shape) => Some(shape),
            Part::Rest => None,
        });
        let bounds = domain.map(Shape::bounds).or(shapes.clone().map(Shape::bounds).reduce(Bounds::union));
        let bounds = bounds.ok_or(Error::NoDomain)?;
        check_same_dimension(bounds.dimension, shapes.clone())?;

        let mut scene = Scene::new(bounds, domain.into_iter().chain(shapes.clone()))?;
        let whole = domain.map(|shape| scene.add(shape)).transpose()?;
        let mut sets = shapes.map(|shape| scene.add(shape)).collect::<Result<Vec<_>, _>>()?;
        let whole = match whole {
            Some(whole) => {
                sets = clip(sets, &whole, rest);
                whole
            }
            None => Set::union(sets.clone()),
        };
        let mut operands = Vec::from_iter(sets.iter().map(|set| vec![set.clone()]));
        overlaps.iter().for_each(|&[first, second]| operands[second].push(sets[first].clone()));
        let sets = Vec::from_iter(kept.iter().map(|&q| Set::difference(operands[q].clone())));
        let sorted = arrangement::sort(&scene, &whole, &sets)?;
        if sorted.outlines.iter().all(Vec::is_empty) {
            return Err(Error::EmptyDomain);
        }
        Ok(Self { sets, sorted, tolerance: scene.tolerance, domain: domain.cloned(), parts: parts.into() })
    }

    fn finish(self) -> Result<Decomposition, Error> {
        let Self { sets, sorted, tolerance, domain, parts } = self;
        let region = |(part, outline): (usize, _)| {
            Region::new(sets[part].clone(), outline, tolerance).ok_or(Error::EmptyPart { part })
        };
        let interface = |(between, contact): ([usize; 2], Contact)| {
            let shared = Set::intersection(between.map(|q| sets[q].clone()).to_vec());
            let overlap = Region::new(shared, contact.overlap, tolerance);
            Interface { between, surfaces: Surface::merge(contact.seam), overlap }
        };
        let regions: Vec<_> = sorted.outlines.into_iter().enumerate().map(region).collect::<Result<_, _>>()?;
        let boxes = regions.iter().map(Region::bounds);
        Ok(Decomposition {
            bounds: boxes.clone().fold(regions[0].bounds(), Bounds::union),
            index: Arc::new(Index::new(boxes)),
            tolerance,
            regions,
            boundaries: sorted.boundaries.into_iter().map(Surface::merge).collect(),
            interfaces: sorted.contacts.into_iter().map(interface).collect(),
            domain,
            parts,
        })
    }
}

/// Clips sets to the domain, and inserts what they leave of it at the index `rest`.
fn clip(sets: Vec<Arc<Set>>, domain: &Arc<Set>, rest: Option<usize>) -> Vec<Arc<Set>> {
    let clipped = sets.iter().map(|set| Set::intersection(vec![set.clone(), domain.clone()]));
    let mut clipped: Vec<_> = clipped.collect();
    if let Some(part) = rest {
        clipped.insert(part, Set::difference([vec![domain.clone()], sets].concat()));
    }
    clipped
}

fn check_count(found: usize) -> Result<(), Error> {
    if found > MAX_PARTS { Err(Error::TooManyParts { found }) } else { Ok(()) }
}

fn find_rest(parts: &[Part], has_domain: bool) -> Result<Option<usize>, Error> {
    let mut rests = (0..parts.len()).filter(|&q| matches!(parts[q], Part::Rest));
    match (rests.next(), rests.next()) {
        (Some(first), Some(second)) => Err(Error::TwoRests { first, second }),
        (Some(part), None) if !has_domain => Err(Error::RestWithoutDomain { part }),
        (rest, _) => Ok(rest),
    }
}

fn cell_index(number: usize, counts: &[usize]) -> Vec<usize> {
    let stride = |axis: usize| counts[axis + 1..].iter().product::<usize>();
    (0..counts.len()).map(|axis| number / stride(axis) % counts[axis]).collect()
}

fn cell_shape(bounds: &Bounds, counts: &[usize], cell: &[usize]) -> Result<Shape, Error> {
    let interval =
        |axis: usize| [cell[axis], cell[axis] + 1].map(|i| bounds.interpolate(axis, i as f64 / counts[axis] as f64));
    Shape::cuboid(&(0..counts.len()).map(interval).collect::<Vec<_>>())
}
