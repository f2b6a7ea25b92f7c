//! The Gram forms against the same methods on whole vectors, and against worked examples.

use nalgebra::DMatrix;
use proptest::prelude::*;
use seamline_surgery::{Method, Surgeon};

use crate::common::{Vector, assert_close, combine, combine_with, config, random_rows};

fn vector<const N: usize>(entries: [f64; N]) -> Vector {
    Vector::from_row_slice(&entries)
}

/// Lines 1 to 10 of Algorithm 1 for one row.
fn project(rows: &[Vector], row: usize, order: impl IntoIterator<Item = usize>) -> Vector {
    let mut projection = rows[row].clone();
    for other in order.into_iter().filter(|&other| other != row) {
        let dot = projection.dot(&rows[other]);
        if dot < 0.0 {
            projection -= &rows[other] * (dot / rows[other].norm_squared());
        }
    }
    projection
}

/// The shortest vector whose dot product with each of some independent unit gradients is one.
fn equal_angles(rows: &[Vector]) -> Vector {
    let units: Vec<Vector> = rows.iter().map(Vector::normalize).collect();
    let (q, r) = DMatrix::from_columns(&units).qr().unpack();
    q * r.tr_solve_upper_triangular(&Vector::repeat(rows.len(), 1.0)).unwrap()
}

fn vector_config(rows: &[Vector]) -> Vector {
    let direction = equal_angles(rows).normalize();
    &direction * rows.iter().map(|row| row.dot(&direction)).sum::<f64>()
}

prop_compose! {
    fn independent_rows()(
        count in 1..18_usize,
        spare in prop_oneof![2..6_usize, 6..900_usize],
        seed: u64,
    ) -> Vec<Vector> {
        random_rows(count, count + spare, seed)
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn pcgrad_and_norm_pcgrad_follow_algorithm_1(rows in independent_rows()) {
        let projections = || (0..rows.len()).map(|row| project(&rows, row, 0..rows.len()));
        assert_close(&combine(Method::PcGrad, &rows), &projections().sum(), 1e-12);
        let normalised = projections().map(|p| p.normalize()).sum();
        assert_close(&combine(Method::NormPcGrad, &rows), &normalised, 1e-12);
    }

    #[test]
    fn config_follows_the_pseudoinverse_form(rows in independent_rows()) {
        assert_close(&combine(Method::ConFig, &rows), &vector_config(&rows), 1e-10);
    }

    /// Nearly equal eigenvalues are the hard case for the eigensolver.
    #[test]
    fn config_is_accurate_on_nearly_orthogonal_rows(
        count in 2..7_usize,
        exponent in -18.0..-2.0_f64,
        seed: u64,
    ) {
        let mut rows = random_rows(count, count, seed);
        for (axis, row) in rows.iter_mut().enumerate() {
            *row *= 10_f64.powf(exponent);
            row[axis] += 1.0;
        }
        rows[0][1] += 0.5 * (seed % 2) as f64;
        assert_close(&combine(Method::ConFig, &rows), &vector_config(&rows), 1e-12);
    }

    #[test]
    fn imtl_g_descends_at_equal_angles_with_weights_that_sum_to_one(rows in independent_rows()) {
        let mut surgeon = Surgeon::with_fixed_order(Method::ImtlG);
        let update = combine_with(&mut surgeon, &rows);
        assert_close(&update.normalize(), &equal_angles(&rows).normalize(), 1e-10);
        prop_assert!((surgeon.weights().iter().sum::<f64>().abs() - 1.0).abs() < 1e-10);
    }
}

#[test]
fn shuffling_reaches_every_order_and_repeats_with_its_seed() {
    let rows = [vector([1.0, 0.1, 0.2]), vector([-0.6, 1.0, 0.3]), vector([-0.5, -0.9, 0.4])];
    let in_order =
        |choice: usize, row: usize| project(&rows, row, if choice >> row & 1 == 0 { [0, 1, 2] } else { [2, 1, 0] });
    let outcomes: Vec<Vector> = (0..8).map(|choice| (0..3).map(|row| in_order(choice, row)).sum()).collect();
    let draw = |seed| -> Vec<usize> {
        let mut surgeon = Surgeon::new(Method::PcGrad, seed);
        let updates = (0..100).map(|_| combine_with(&mut surgeon, &rows));
        updates.map(|u| outcomes.iter().position(|o| (o - &u).norm() < 1e-12).unwrap()).collect()
    };
    let drawn = draw(1);
    assert!((0..8).all(|choice| drawn.contains(&choice)));
    assert_eq!(drawn, draw(1));
    assert_ne!(drawn, draw(2));
}

/// Worked from the two-gradient formulas: `p1 = (0, sqrt 0.75)` and `p2 = (7.5, 5 sqrt 0.75)`.
#[test]
fn matches_a_worked_example_at_120_degrees() {
    let rows = [vector([10.0, 0.0]), vector([-0.5, 0.75_f64.sqrt()])];
    assert_close(&combine(Method::Sum, &rows), &vector([9.5, 0.866025]), 1e-6);
    assert_close(&combine(Method::PcGrad, &rows), &vector([7.5, 5.196152]), 1e-6);
    assert_close(&combine(Method::NormPcGrad, &rows), &vector([0.866025, 1.5]), 1e-6);
    assert_close(&combine(Method::ConFig, &rows), &vector([2.75, 4.763140]), 1e-6);
    assert_close(&combine(Method::ImtlG, &rows), &vector([0.454545, 0.787296]), 1e-6);
}

/// The third row lies between the others, so its weight is negative. Its norm sets the weights' sum.
#[test]
fn imtl_g_descends_when_its_weights_sum_to_zero_or_less() {
    let rows = |norm: f64| [vector([1.0, 0.0, 0.0]), vector([0.0, 1.0, 0.0]), vector([2.0, 2.0, 1.0]) * (norm / 3.0)];
    // With z = (3, 3, -3), the sum of z / d vanishes at norm 1/2.
    for (norm, sum) in [(1.0, 1.0), (0.5, 0.0), (0.1, -1.0)] {
        let mut surgeon = Surgeon::with_fixed_order(Method::ImtlG);
        let update = combine_with(&mut surgeon, &rows(norm));
        assert_close(&update.normalize(), &vector([1.0, 1.0, -1.0]).normalize(), 1e-12);
        assert!((surgeon.weights().iter().sum::<f64>() - sum).abs() < 1e-12);
    }
}
