//! What holds for every method.

use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use proptest::prelude::*;
use seamline_surgery::{Error, Method, Surgeon};

use crate::common::{Vector, assert_close, combine, combine_with, config, random_rows, unit_pair};

fn any_method() -> impl Strategy<Value = Method> {
    proptest::sample::select(&Method::ALL[..])
}

prop_compose! {
    fn any_rows()(count in 1..8_usize, len in 10..700_usize, seed: u64) -> Vec<Vector> {
        random_rows(count, len, seed)
    }
}

fn combine_in_f32(method: Method, rows: &[Vector]) -> Vector {
    let rows: Vec<Vec<f32>> = rows.iter().map(|row| row.iter().map(|&entry| entry as f32).collect()).collect();
    let mut update = vec![f32::NAN; rows[0].len()];
    Surgeon::with_fixed_order(method).combine(&rows, &mut update).unwrap();
    Vector::from_iterator(update.len(), update.into_iter().map(f64::from))
}

proptest! {
    #![proptest_config(config())]

    /// The range includes scales whose squares overflow and underflow.
    #[test]
    fn a_common_scale_carries_through(
        method in any_method(),
        rows in any_rows(),
        exponent in -290..290,
    ) {
        let scale = 10_f64.powi(exponent);
        let scaled: Vec<Vector> = rows.iter().map(|row| row * scale).collect();
        let factor = if method == Method::NormPcGrad { 1.0 } else { scale };
        assert_close(&combine(method, &scaled), &(combine(method, &rows) * factor), 1e-11);
    }

    #[test]
    fn norm_pcgrad_ignores_loss_weights(mut rows in any_rows(), exponent in -290..290) {
        let expected = combine(Method::NormPcGrad, &rows);
        rows[0] *= 10_f64.powi(exponent);
        assert_close(&combine(Method::NormPcGrad, &rows), &expected, 1e-12);
    }

    #[test]
    fn a_zero_row_has_no_weight_and_no_effect(
        method in any_method(),
        mut rows in any_rows(),
        place in 0..8_usize,
    ) {
        let expected = combine(method, &rows);
        let place = place.min(rows.len());
        rows.insert(place, Vector::zeros(expected.len()));
        let mut surgeon = Surgeon::with_fixed_order(method);
        assert_close(&combine_with(&mut surgeon, &rows), &expected, 1e-11);
        prop_assert_eq!(surgeon.weights()[place], 0.0);
        prop_assert_eq!(surgeon.update_cosine(place), 0.0);
    }

    #[test]
    fn zero_rows_give_a_zero_update(method in any_method(), count in 1..5_usize, len in 0..4_usize) {
        prop_assert_eq!(combine(method, &vec![Vector::zeros(len); count]), Vector::zeros(len));
    }

    #[test]
    fn a_row_that_is_not_finite_is_named(
        method in any_method(),
        rows in any_rows(),
        (row, index) in any::<(prop::sample::Index, prop::sample::Index)>(),
        value in proptest::sample::select(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY][..]),
    ) {
        let mut rows: Vec<Vec<f64>> = rows.iter().map(|row| row.as_slice().to_vec()).collect();
        let place = (row.index(rows.len()), index.index(rows[0].len()));
        rows[place.0][place.1] = value;
        let mut update = vec![7.0; rows[0].len()];
        let error = Surgeon::new(method, 0).combine(&rows, &mut update).unwrap_err();
        let named = matches!(error, Error::NonFinite { row, index, .. } if (row, index) == place);
        prop_assert!(named, "{error}");
        prop_assert!(update.iter().all(|&entry| entry == 7.0));
    }

    #[test]
    fn one_row_and_its_duplicates_keep_their_direction(
        method in any_method(),
        rows in any_rows(),
        copies in 1..6_usize,
    ) {
        let factor = match method {
            Method::Sum | Method::PcGrad | Method::ConFig => copies as f64,
            Method::NormPcGrad => copies as f64 / rows[0].norm(),
            Method::CaGrad => 1.5,
            _ => 1.0,
        };
        let duplicates = vec![rows[0].clone(); copies];
        assert_close(&combine(method, &duplicates), &(&rows[0] * factor), 1e-12);
    }

    #[test]
    fn opposite_rows_cancel(method in any_method(), rows in any_rows(), ratio in 0.1..10.0_f64) {
        let pair = [rows[0].clone(), &rows[0] * -ratio];
        let share = match method {
            Method::Sum => 1.0,
            Method::AlignedMtl => 0.5,
            Method::CaGrad => 0.25,
            _ => 0.0,
        };
        let expected = (&pair[0] + &pair[1]) * share;
        let size = pair[0].norm() + pair[1].norm();
        prop_assert!((combine(method, &pair) - &expected).norm() <= 1e-14 * size);
        prop_assert!((combine_in_f32(method, &pair) - &expected).norm() <= 2e-7 * size);
    }

    /// A Gram matrix accumulated in f32 is several percent wrong here.
    #[test]
    fn f32_rows_are_accurate_a_milliradian_from_opposite(
        method in any_method(),
        len in 2..3000_usize,
        seed: u64,
    ) {
        let [first, second] = unit_pair(len, PI - 1e-3, seed);
        let pair = [first, second * 3.0];
        assert_close(&combine_in_f32(method, &pair), &combine(method, &pair), 1e-3);
    }

    #[test]
    fn the_accessors_describe_the_vectors(method in any_method(), rows in any_rows(), seed: u64) {
        let mut surgeon = Surgeon::new(method, seed);
        // An earlier call of another shape must leave nothing behind.
        combine_with(&mut surgeon, &random_rows(5, 300, seed));
        assert_described(&mut surgeon, &rows);
    }
}

/// The kernels treat these differently: many rows, many columns, and more than the cache holds.
#[test]
fn the_accessors_describe_large_shapes() {
    for (count, len) in [(37, 600), (7, 9_000), (9, 120_001)] {
        assert_described(&mut Surgeon::new(Method::ConFig, 0), &random_rows(count, len, 0));
    }
}

fn assert_described(surgeon: &mut Surgeon, rows: &[Vector]) {
    let update = combine_with(surgeon, rows);
    let weighted = rows.iter().zip(surgeon.weights()).map(|(row, &w)| row * w).sum();
    assert_close(&update, &weighted, 1e-13);
    let cosine = |a: &Vector, b: &Vector| a.normalize().dot(&b.normalize());
    for (i, row) in rows.iter().enumerate() {
        assert_abs_diff_eq!(surgeon.norms()[i] / row.norm(), 1.0, epsilon = 1e-13);
        assert_abs_diff_eq!(surgeon.update_cosine(i), cosine(row, &update), epsilon = 1e-12);
        for (j, other) in rows.iter().enumerate() {
            assert_abs_diff_eq!(surgeon.pair_cosine(i, j), cosine(row, other), epsilon = 1e-13);
        }
    }
}
