//! The distance from a model that is costly to evaluate, on a few points in each cell.

use rayon::prelude::*;
use seamline_geometry::gauss_legendre;
use seamline_nets::{Cell, Cells};
use seamline_problem::Problem;
use seamline_sampling::Cloud;

use super::Distance;
use crate::answer::Answer;
use crate::formulation::Formulation;
use crate::mesh::Element;
use crate::norms::fading;
use crate::sites::{self, Site, points_for};
use crate::solver::{Error, Fields};

/// About how many points a sample has, unless there are so many cells that it needs more.
const POINTS: usize = 600;

/// The highest degree whose Gauss rule a cell of a sample gets.
const MOST_DEGREE: usize = 16;

/// Points of one subdomain, each with its share of the whole domain.
pub struct Sample {
    /// The subdomain.
    pub subdomain: usize,
    /// The points, with any time.
    pub points: Cloud,
    /// They add up to one over all subdomains.
    pub weights: Vec<f64>,
}

/// Points that see all that some cells resolve.
pub fn sample(problem: &Problem, cells: &Cells) -> Result<Vec<Sample>, Error> {
    let formulation = Formulation::new(problem)?;
    let new = |subdomain| Sample { subdomain, points: Cloud::default(), weights: Vec::new() };
    let mut samples = Vec::from_iter((0..problem.subdomains.len()).map(new));
    for site in sparse_sites(&formulation, cells) {
        let cell = &site.sides[0].cell;
        let duration = cell.time.map_or(1.0, |[first, last]| last - first);
        let counted = fading(site.rule.measure / formulation.volume, formulation.dimension);
        let own = &mut samples[cell.subdomain];
        own.points.append(site.points());
        for in_time in gauss_legendre(site.times.len()).1 {
            let factor = counted * site.rule.measure * duration * in_time;
            own.weights.extend(site.rule.moments.weights.iter().map(|weight| factor * weight.abs()));
        }
    }
    samples.retain(|sample| !sample.weights.is_empty());
    let total: f64 = samples.iter().flat_map(|sample| &sample.weights).sum();
    samples.iter_mut().flat_map(|sample| &mut sample.weights).for_each(|weight| *weight /= total);
    Ok(samples)
}

/// By field, the distance of any fields from the richer solution of an answer, measured as its errors are.
///
/// A field that is far smaller than its entry in `least_sizes` is measured against that.
pub fn distance(problem: &Problem, fields: Fields, answer: &Answer, least_sizes: &[f64]) -> Result<Vec<f64>, Error> {
    let formulation = Formulation::new(problem)?;
    let scales = Vec::from_iter(answer.estimate.scales.iter().zip(least_sizes).map(|(own, &least)| own.max(least)));
    let sites = sparse_sites(&formulation, &answer.richer);
    Ok(Distance::from_cells(&formulation, &sites, fields, &answer.richer, &scales).by_field)
}

/// The interior of each cell, with the Gauss rule of one degree for all.
fn sparse_sites<'f>(formulation: &'f Formulation, cells: &Cells) -> Vec<Site<'f>> {
    let dimension = formulation.dimension;
    let time_degree = |degree: usize| if formulation.problem.time.is_some() { degree + 1 } else { 0 };
    let in_cell = |degree: usize| points_for(degree, dimension).pow(dimension as u32) * (time_degree(degree) + 1);
    let degree = (0..=MOST_DEGREE).rfind(|&degree| cells.cells().len() * in_cell(degree) <= POINTS).unwrap_or(0);
    let interior = |cell: &Cell| {
        let cell = Cell { degree, time_degree: time_degree(degree), ..cell.clone() };
        sites::interior(formulation, 0, &Element::of(formulation, &cell)).0
    };
    cells.cells().par_iter().map(interior).collect()
}
