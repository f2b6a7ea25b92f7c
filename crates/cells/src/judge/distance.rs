//! The distance between two models, in the norm in which errors are given.

use std::collections::BTreeMap;

use rayon::prelude::*;
use seamline_nets::{Cell, Cells};
use seamline_sampling::Cloud;

use crate::answer::{Answer, Source};
use crate::dense::{dot, largest, moved};
use crate::formulation::Formulation;
use crate::measure::position_of_largest;
use crate::mesh::Element;
use crate::norms::{Spread, Tally, fading};
use crate::sites::{self, Site};
use crate::solver::Fields;
use crate::space::fields_of;

/// How far apart two models are.
pub(crate) struct Distance {
    /// By field, the largest relative root mean square of their difference in any subdomain.
    pub(crate) by_field: Vec<f64>,
    /// The field and the place that add most to it.
    pub(super) source: Source,
}

/// What is known of some cells together.
#[derive(Default)]
struct Sums {
    weight: f64,
    /// By field, the spread of the solution and the mean square of the difference.
    fields: Vec<(Spread, f64)>,
}

impl Sums {
    fn add(&mut self, weight: f64, fields: &[(Spread, f64)]) {
        if self.weight == 0.0 {
            self.fields = fields.to_vec();
        } else if weight > 0.0 {
            let share = weight / (self.weight + weight);
            for ((spread, square), (new_spread, new_square)) in self.fields.iter_mut().zip(fields) {
                *spread = spread.with(new_spread, share);
                *square += share * (new_square - *square);
            }
        }
        self.weight += weight;
    }
}

impl Distance {
    /// That of any fields from the richer solution of an answer.
    pub(crate) fn from_answer(formulation: &Formulation, fields: Fields, answer: &Answer) -> Self {
        let interior = |cell: &Cell| sites::interior(formulation, 0, &Element::of(formulation, cell)).0;
        let sites: Vec<_> = answer.richer.cells().par_iter().map(interior).collect();
        Self::from_cells(formulation, &sites, fields, &answer.richer, &answer.estimate.scales)
    }

    /// That of any fields from some cells, whose interiors are the `sites`.
    pub(super) fn from_cells(
        formulation: &Formulation,
        sites: &[Site],
        fields: Fields,
        cells: &Cells,
        scales: &[f64],
    ) -> Self {
        let solution = fields_of(cells);
        let difference = |subdomain: usize, points: &Cloud| {
            let pairs = fields(subdomain, points).into_iter().zip(solution(subdomain, points));
            pairs.map(|(own, richer)| moved(&own, -1.0, &richer)).collect()
        };
        Self::new(formulation, sites, &difference, &solution, scales)
    }

    /// `sites` are the interiors of all cells of a mesh, and `difference` gives one model's fields less the other's.
    /// The fields' sizes are those of `solution`, whose `scales` over the whole domain are known.
    pub(super) fn new(
        formulation: &Formulation,
        sites: &[Site],
        difference: Fields,
        solution: Fields,
        scales: &[f64],
    ) -> Self {
        let sample = |fields: Fields| -> Vec<_> {
            sites.par_iter().map(|site| fields(site.sides[0].cell.subdomain, &site.points())).collect()
        };
        let mut differences = sample(difference);
        formulation.floating.iter().for_each(|&field| remove_levels(sites, &mut differences, field));
        let mut whole = Sums::default();
        let mut by_subdomain = BTreeMap::<usize, Sums>::new();
        let mut by_cell = Vec::new();
        for ((site, differences), values) in sites.iter().zip(&differences).zip(sample(solution)) {
            let cell = &site.sides[0].cell;
            let duration = cell.time.map_or(1.0, |[first, last]| last - first);
            let counted = fading(site.rule.measure / formulation.volume, formulation.dimension);
            let weight = counted * site.rule.measure * duration;
            let of_field = |(values, differences): (&Vec<f64>, &Vec<f64>)| {
                let mean = site.mean(values, |x| x);
                let spread = Spread::in_cell(mean, site.mean(values, |x| (x - mean).powi(2)));
                (spread, site.mean(differences, |x| x * x))
            };
            let fields = Vec::from_iter(values.iter().zip(differences).map(of_field));
            by_cell
                .push(weight * largest(fields.iter().zip(scales).map(|((_, square), scale)| square / (scale * scale))));
            whole.add(weight, &fields);
            by_subdomain.entry(cell.subdomain).or_default().add(weight, &fields);
        }
        let tally = Tally { subdomains: by_subdomain.into_values().map(|sums| sums.fields).collect() };
        let by_field = tally.relative(&Vec::from_iter(whole.fields.iter().map(|(spread, _)| *spread)), scales);
        let worst = position_of_largest(&by_cell);
        let field = position_of_largest(&by_field);
        let point = position_of_largest(&Vec::from_iter(differences[worst][field].iter().map(|x| x.abs())));
        let source = Source {
            misfit: format!("the value of {}", formulation.problem.fields[field]),
            subdomain: sites[worst].sides[0].cell.subdomain,
            place: formulation.describe(&sites[worst].points().row(point)),
        };
        Self { by_field, source }
    }

    /// The distance in the field that differs most.
    pub(super) fn largest(&self) -> f64 {
        largest(self.by_field.iter().copied())
    }
}

/// Subtracts from the differences in a field their mean over space, at each time.
fn remove_levels(sites: &[Site], differences: &mut [Vec<Vec<f64>>], field: usize) {
    let mut sums = BTreeMap::<u64, [f64; 2]>::new();
    for (site, differences) in sites.iter().zip(&*differences) {
        for (time, now) in site.times.iter().zip(differences[field].chunks(site.rule.len)) {
            let [sum, volume] = sums.entry(time.to_bits()).or_default();
            *sum += site.rule.measure * dot(now, &site.rule.moments.weights);
            *volume += site.rule.measure;
        }
    }
    for (site, differences) in sites.iter().zip(differences) {
        for (time, now) in site.times.iter().zip(differences[field].chunks_mut(site.rule.len)) {
            let [sum, volume] = sums[&time.to_bits()];
            now.iter_mut().for_each(|difference| *difference -= sum / volume);
        }
    }
}
