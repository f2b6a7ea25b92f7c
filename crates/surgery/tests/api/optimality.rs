//! The methods that solve a problem, against conditions that only its solution meets.

use nalgebra::DMatrix;
use proptest::prelude::*;
use seamline_surgery::{Method, Surgeon};

use crate::common::{Vector, assert_close, combine, combine_with, config, random_rows};

const TOLERANCE: f64 = 1e-9;

prop_compose! {
    /// Often more rows than columns, so that they are dependent and may surround the origin.
    fn rows()(count in 1..14_usize, len in 1..14_usize, repeats in 0..3_usize, seed: u64) -> Vec<Vector> {
        let mut rows = random_rows(count, len, seed);
        rows.extend_from_within(..repeats.min(count));
        rows
    }
}

fn mean(rows: &[Vector]) -> Vector {
    rows.iter().sum::<Vector>() / rows.len() as f64
}

/// The weights, the update, and the size of the parts whose rounding errors it holds.
fn solve(mut surgeon: Surgeon, rows: &[Vector]) -> (Vec<f64>, Vector, f64) {
    let update = combine_with(&mut surgeon, rows);
    let size = rows.iter().zip(surgeon.weights()).map(|(row, weight)| row.norm() * weight.abs()).sum();
    (surgeon.weights().to_vec(), update, size)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..config() })]

    #[test]
    fn no_point_of_the_hull_is_shorter_than_mgda(rows in rows()) {
        let (weights, update, size) = solve(Surgeon::new(Method::Mgda, 0), &rows);
        prop_assert!(weights.iter().all(|&weight| weight >= 0.0));
        prop_assert!((weights.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        for row in &rows {
            prop_assert!(row.dot(&update) >= update.norm_squared() - TOLERANCE * row.norm() * size);
        }
    }

    /// The Karush-Kuhn-Tucker conditions of the projection.
    #[test]
    fn dualproj_adds_only_gradients_that_it_ends_orthogonal_to(rows in rows()) {
        let (weights, update, size) = solve(Surgeon::new(Method::DualProj, 0), &rows);
        for (row, weight) in rows.iter().zip(weights) {
            let (added, along) = (weight - 1.0 / rows.len() as f64, row.normalize().dot(&update) / size);
            prop_assert!(added > -1e-12 && along > -TOLERANCE);
            prop_assert!(added < 1e-12 || along < TOLERANCE);
        }
    }

    #[test]
    fn upgrad_is_the_mean_of_the_projections(rows in rows()) {
        let project = |row| {
            let only = Vec::from_iter((0..rows.len()).map(|other| f64::from(other == row)));
            combine_with(&mut Surgeon::with_preferences(Method::DualProj, &only).unwrap(), &rows)
        };
        let (_, update, size) = solve(Surgeon::new(Method::UpGrad, 0), &rows);
        prop_assert!((&update - mean(&Vec::from_iter((0..rows.len()).map(project)))).norm() < TOLERANCE * size);
        prop_assert!(rows.iter().all(|row| row.normalize().dot(&update) > -TOLERANCE * size));
    }

    /// For any `h` in the hull, no point of the ball gains more on every term than `h . m + r |h|`.
    #[test]
    fn cagrad_closes_the_duality_gap(rows in rows(), radius in 0.01..3.0_f64) {
        let (weights, update, size) = solve(Surgeon::cagrad(radius).unwrap(), &rows);
        let (mean, radius) = (mean(&rows), radius * mean(&rows).norm());
        let step = &update - &mean;
        prop_assert!(step.norm() <= radius + 1e-6 * size);

        let added = Vec::from_iter(weights.iter().map(|weight| weight - 1.0 / rows.len() as f64));
        prop_assert!(added.iter().all(|&added| added > -1e-12));
        // Short of the sphere, the hull holds the origin and no update gains on every term.
        let on_sphere = step.norm() > radius * (1.0 - 1e-6);
        let hull = step / added.iter().sum::<f64>();
        let best = if on_sphere { hull.dot(&mean) + radius * hull.norm() } else { 0.0 };
        for row in &rows {
            prop_assert!(row.dot(&update) >= best - 1e-6 * row.norm() * size);
        }
    }

    #[test]
    fn aligned_mtl_levels_the_singular_values(count in 1..10_usize, len in 1..10_usize, rank in 1..10_usize, seed: u64) {
        let rank = rank.min(count).min(len);
        let orthonormal = |len, seed| DMatrix::from_columns(&random_rows(rank, len, seed)).qr().q();
        let (left, right) = (orthonormal(len, seed), orthonormal(count, !seed).transpose());
        let values = Vector::from_fn(rank, |k, _| 0.5_f64.powi(k as i32));
        let columns = &left * DMatrix::from_diagonal(&values) * &right;
        let rows = Vec::from_iter(columns.column_iter().map(|column| column.into_owned()));
        let expected = (left * right).column_mean() * values.min();
        prop_assert!((combine(Method::AlignedMtl, &rows) - expected).norm() < TOLERANCE * values.min());
    }
}

#[test]
fn cagrad_without_a_radius_is_the_mean() {
    let rows = random_rows(4, 6, 0);
    assert_close(&combine_with(&mut Surgeon::cagrad(0.0).unwrap(), &rows), &mean(&rows), 1e-15);
}
