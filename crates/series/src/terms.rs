//! Which terms a series has: all those of low degree at first, and then the neighbours of the largest.

use crate::model::{Family, Series};
use rustc_hash::FxHashMap;

/// The first series has every term up to the highest total degree that gives at most this many.
const FIRST_TERMS: usize = 350;
/// Uniform points no longer determine a polynomial of a much higher degree along one axis.
const MOST_DEGREE: u8 = 48;
/// A step drops the smallest terms, up to this share of them and up to this share of the misfit in all.
const MOST_DROPPED: f64 = 0.5;
const NEGLIGIBLE: f64 = 0.12;
/// Coefficients below this share of the misfit say nothing of their neighbours.
const NOISE: f64 = 1e-3;
/// A coefficient is expected to be this share of the one that is a degree lower along an axis.
const DECAY: f64 = 0.2;

/// The series of zero with every term of a low total degree.
pub(crate) fn first(families: Vec<Family>) -> Series {
    let mut terms = vec![vec![0; families.len()]];
    let mut highest = terms.clone();
    loop {
        // Raising only the last axis that has a degree, or a later one, reaches each term once.
        let raised = |term: &Vec<u8>| {
            let last = term.iter().rposition(|&degree| degree > 0).unwrap_or(0);
            Vec::from_iter((last..term.len()).map(|axis| with_degree(term, axis, term[axis] + 1)))
        };
        highest = highest.iter().flat_map(raised).collect();
        if terms.len() + highest.len() > FIRST_TERMS {
            return Series { families, directions: Vec::new(), coefficients: vec![0.0; terms.len()], terms };
        }
        terms.extend(highest.iter().cloned());
    }
}

/// The `count` terms with the largest coefficients.
pub(crate) fn leading(series: &Series, count: usize) -> Series {
    let mut order = Vec::from_iter(0..series.terms.len());
    order.sort_by(|&a, &b| series.coefficients[b].abs().total_cmp(&series.coefficients[a].abs()));
    let (terms, coefficients) =
        order.iter().take(count).map(|&own| (series.terms[own].clone(), series.coefficients[own])).unzip();
    Series { families: series.families.clone(), directions: series.directions.clone(), terms, coefficients }
}

/// How many terms matter, in a series that was fitted with this misfit.
pub(crate) fn significant(series: &Series, misfit: f64) -> usize {
    let mut squares = Vec::from_iter(series.coefficients.iter().map(|own| own * own));
    squares.sort_by(f64::total_cmp);
    let mut room = (NEGLIGIBLE * misfit).powi(2);
    let smallest = squares.iter().take((MOST_DROPPED * squares.len() as f64) as usize);
    let fits = |square: &&f64| {
        room -= *square;
        room >= 0.0
    };
    squares.len() - smallest.take_while(fits).count()
}

/// A series of `count` terms: the [`significant`] ones, and those beside them whose coefficients are expected to be largest.
///
/// Steps of two degrees let it pass over the terms that a symmetry makes zero.
pub(crate) fn grown(series: &Series, count: usize, misfit: f64) -> Series {
    let noise = (NOISE * misfit).max(f64::MIN_POSITIVE);
    let sizes =
        FxHashMap::from_iter(series.terms.iter().zip(&series.coefficients).map(|(term, own)| (&term[..], own.abs())));
    let mut candidates = Vec::new();
    for term in &series.terms {
        for axis in 0..term.len() {
            let degrees = (term[axis] + 1..=term[axis] + 2).filter(|&degree| degree <= MOST_DEGREE);
            candidates.extend(degrees.map(|degree| with_degree(term, axis, degree)));
        }
    }
    candidates.sort_unstable();
    candidates.dedup();
    candidates.retain(|term| !sizes.contains_key(&term[..]));

    // Each axis of a term predicts its coefficient from those below it. This is the logarithm of their geometric mean.
    let expected = |term: &[u8]| {
        let below = |axis: usize, steps: u8| {
            let size = term[axis].checked_sub(steps).and_then(|degree| sizes.get(&with_degree(term, axis, degree)[..]));
            size.map_or(0.0, |size| size * DECAY.powi(steps.into()))
        };
        let axes = Vec::from_iter((0..term.len()).filter(|&axis| term[axis] > 0));
        axes.iter().map(|&axis| (below(axis, 1).max(below(axis, 2)) + noise).ln()).sum::<f64>() / axes.len() as f64
    };
    let mut ranked = Vec::from_iter(candidates.into_iter().map(|term| (expected(&term), term)));
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));

    let mut grown = leading(series, significant(series, misfit));
    let room = count.saturating_sub(grown.terms.len());
    grown.terms.extend(ranked.into_iter().take(room).map(|(_, term)| term));
    grown.coefficients.resize(grown.terms.len(), 0.0);
    grown
}

fn with_degree(term: &[u8], axis: usize, degree: u8) -> Vec<u8> {
    let mut changed = term.to_vec();
    changed[axis] = degree;
    changed
}
