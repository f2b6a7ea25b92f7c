//! The other ways to an update agree with `combine`: with no Gram matrix, from dot products, and on threads.

use seamline_surgery::{Error, Method, Surgeon};

use crate::common::{Vector, assert_close, combine, combine_with, random_rows};

/// Longer than two of the pieces that are summed at a time, and no multiple of one.
const LONG: usize = 40_001;

#[test]
fn the_sum_without_a_gram_matrix_has_the_same_bits_and_names_a_bad_entry() {
    let mut rows = random_rows(3, LONG, 0);
    let mut surgeon = Surgeon::without_statistics(Method::Sum, 0);
    assert_eq!(combine_with(&mut surgeon, &rows), combine(Method::Sum, &rows));
    assert!(surgeon.norms().is_empty());

    rows[2][LONG - 1] = f64::INFINITY;
    let slices = Vec::from_iter(rows.iter().map(Vector::as_slice));
    let error = surgeon.combine(&slices, &mut vec![0.0; LONG]).unwrap_err();
    assert_eq!(error, Error::NonFinite { row: 2, index: LONG - 1, value: f64::INFINITY });
}

#[test]
fn dot_products_give_the_update_of_their_gradients() {
    let rows = random_rows(4, 9, 1);
    let products = Vec::from_iter(rows.iter().flat_map(|a| rows.iter().map(|b| a.dot(b))));
    for method in Method::ALL {
        let mut surgeon = Surgeon::with_fixed_order(method);
        let weights = surgeon.weigh_dot_products(4, &products, 64).unwrap();
        let update: Vector = rows.iter().zip(weights).map(|(row, &weight)| row * weight).sum();
        assert_close(&update, &combine(method, &rows), 1e-6);
        assert!(surgeon.weigh_dot_products(3, &products, 64).is_err());
        assert!(surgeon.weigh_dot_products(1, &[f64::NAN], 64).is_err());
    }
}

#[cfg(feature = "rayon")]
#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let rows = random_rows(3, LONG, 2);
    let slices = Vec::from_iter(rows.iter().map(Vector::as_slice));
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut surgeon = Surgeon::with_fixed_order(Method::ConFig);
        let mut update = Vector::repeat(LONG, f64::NAN);
        pool.install(|| surgeon.combine_in_parallel(&slices, update.as_mut_slice())).unwrap();
        update
    };
    assert_eq!(on_threads(1), on_threads(3));
    assert_close(&on_threads(3), &combine(Method::ConFig, &rows), 1e-12);
}
