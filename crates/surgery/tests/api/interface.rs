//! Names, error messages, statistics, checkpoints and allocation.

use approx::assert_abs_diff_eq;
use seamline_surgery::{MAX_ROWS, Method, Momentum, Surgeon};

use crate::common::{combine_with, random_rows};

#[test]
fn names_round_trip() {
    let names = Method::ALL.map(|method| method.to_string());
    assert_eq!(
        names,
        ["sum", "pcgrad", "norm-pcgrad", "config", "imtl-g", "mgda", "upgrad", "dualproj", "cagrad", "aligned-mtl"]
    );
    assert_eq!(names.map(|name| name.parse()), Method::ALL.map(Ok));
    assert_eq!("none".parse(), Ok(Method::Sum));
    assert_eq!(
        "krum".parse::<Method>().unwrap_err().to_string(),
        "unknown gradient surgery method `krum`; \
         expected one of sum, pcgrad, norm-pcgrad, config, imtl-g, mgda, upgrad, dualproj, cagrad, aligned-mtl"
    );
}

#[cfg(feature = "serde")]
#[test]
fn serde_uses_the_same_names() {
    for method in Method::ALL {
        assert_eq!(serde_json::to_value(method).unwrap(), method.name());
        assert_eq!(serde_json::from_value::<Method>(method.name().into()).unwrap(), method);
    }
    assert_eq!(serde_json::from_value::<Method>("none".into()).unwrap(), Method::Sum);
}

#[test]
fn errors_name_the_row_and_the_cause() {
    let message =
        |rows: &[&[f64]]| Surgeon::new(Method::PcGrad, 0).combine(rows, &mut [0.0; 2]).unwrap_err().to_string();
    let good: &[f64] = &[1.0, 2.0];
    assert_eq!(message(&[]), "expected 1 to 1024 gradients, found 0");
    assert_eq!(message(&[good; MAX_ROWS + 1]), "expected 1 to 1024 gradients, found 1025");
    assert_eq!(message(&[good, &[1.0]]), "gradient 1 has 1 entries, but the update has 2");
    assert_eq!(message(&[good, &[0.0, f64::NAN]]), "gradient 1 is not finite: entry 1 is NaN");
    let overflow = "gradient 1 is finite, but its norm or its weight is not";
    assert_eq!(message(&[good, &[f64::MAX, f64::MAX]]), overflow);
    assert_eq!(message(&[&[1e200, 0.0], &[-1e-200, 1e-200]]), overflow);
}

#[test]
fn bad_settings_are_refused() {
    let message = |method, preferences: &[f64]| Surgeon::with_preferences(method, preferences).unwrap_err().to_string();
    let expected = "`mgda` takes no preferences; expected one of config, upgrad, dualproj, aligned-mtl";
    assert_eq!(message(Method::Mgda, &[1.0]), expected);
    assert_eq!(message(Method::UpGrad, &[1.0, -2.0]), "expected a preference to be finite and at least 0, found -2");
    assert_eq!(message(Method::UpGrad, &[0.0]), "expected the sum of the preferences to be above 0, found 0");
    let error = Surgeon::with_preferences(Method::ConFig, &[1.0, 2.0]).unwrap().combine(&[[1.0]], &mut [0.0]);
    assert_eq!(error.unwrap_err().to_string(), "expected 2 gradients, one for each preference, found 1");
    let error = Surgeon::cagrad(f64::NAN).unwrap_err();
    assert_eq!(error.to_string(), "expected the radius of CAGrad to be finite and at least 0, found NaN");
    let error = Momentum::with_betas(2, 1, [0.9, 1.0]).unwrap_err();
    assert_eq!(error.to_string(), "expected a decay rate to be at least 0 and below 1, found 1");
}

#[test]
fn momentum_refuses_a_bad_gradient_and_forgets_it() {
    let mut momentum = Momentum::new(1, 2).unwrap();
    let mut message = |term, gradient: &[f32]| momentum.record(term, gradient).unwrap_err().to_string();
    assert_eq!(message(1, &[1.0, 1.0]), "expected a term below 1, found 1");
    assert_eq!(message(0, &[1.0]), "gradient 0 has 1 entries, but the update has 2");
    assert_eq!(message(0, &[1.0, f32::INFINITY]), "gradient 0 is not finite: entry 1 is inf");

    // Adam's first step is the sign of the gradient.
    let mut update = [0.0_f32; 2];
    momentum.record(0, &[-3.0, 5.0]).unwrap();
    momentum.combine(&mut Surgeon::new(Method::ConFig, 0), &mut update).unwrap();
    assert_eq!(update, [-1.0, 1.0]);
}

#[cfg(feature = "serde")]
#[test]
fn a_restored_momentum_goes_on_bit_for_bit() {
    let mut original = Momentum::new(2, 5).unwrap();
    for (step, gradient) in random_rows(8, 5, 0).iter().enumerate() {
        let mut restored: Momentum = serde_json::from_str(&serde_json::to_string(&original).unwrap()).unwrap();
        let [expected, found] = [&mut original, &mut restored].map(|momentum| {
            let mut update = [0.0_f64; 5];
            momentum.record(step % 2, gradient.as_slice()).unwrap();
            momentum.combine(&mut Surgeon::new(Method::ConFig, 0), &mut update).unwrap();
            update
        });
        assert_eq!(found, expected);
    }
}

/// The pairs' cosines are -0.6, 0 and 0.8, and the sum is `(-2, 9)`.
#[test]
fn conflict_matches_a_worked_example() {
    let mut surgeon = Surgeon::new(Method::Sum, 0);
    surgeon.combine(&[[1.0, 0.0], [-3.0, 4.0], [0.0, 5.0]], &mut [0.0; 2]).unwrap();
    let (conflict, length) = (surgeon.conflict(), 85_f64.sqrt());
    for (found, expected) in [
        (conflict.conflicting_share, 1.0 / 3.0),
        (conflict.mean_pair_cosine, 0.2 / 3.0),
        (conflict.least_pair_cosine, -0.6),
        (conflict.magnitude_similarity, (10.0 / 26.0 + 10.0 / 26.0 + 1.0) / 3.0),
        (conflict.mean_update_cosine, (-2.0 + 8.4 + 9.0) / length / 3.0),
        (conflict.least_update_cosine, -2.0 / length),
    ] {
        assert_abs_diff_eq!(found, expected, epsilon = 1e-15);
    }

    surgeon.combine(&[[0.0]], &mut [0.0]).unwrap();
    assert_eq!([surgeon.conflict().mean_pair_cosine, surgeon.conflict().least_update_cosine], [0.0; 2]);
}

#[test]
fn a_restored_surgeon_goes_on_bit_for_bit() {
    for method in Method::ALL {
        let mut original = Surgeon::new(method, 1);
        for step in 0..20 {
            let mut restored = Surgeon::new(method, 2);
            restored.restore(&original.state()).unwrap();
            let rows = random_rows(7, 9, step);
            assert_eq!(combine_with(&mut restored, &rows), combine_with(&mut original, &rows), "{method}");
        }
    }
    let error = Surgeon::new(Method::PcGrad, 0).restore(&[]).unwrap_err();
    assert_eq!(error.to_string(), "expected a saved state of 2 words for this method, found 0");
}

#[test]
fn the_projecting_methods_allocate_only_at_first() {
    let rows = [[1.0_f32; 300], [-0.5; 300], [0.0; 300], std::array::from_fn(|k| k as f32)];
    let mut update = [0.0; 300];
    for method in [Method::Sum, Method::PcGrad, Method::NormPcGrad] {
        let mut surgeon = Surgeon::new(method, 0);
        let mut allocations = |rows: &[[f32; 300]]| {
            allocation_counter::measure(|| surgeon.combine(rows, &mut update).unwrap()).count_total
        };
        assert!(allocations(&rows) > 0);
        assert_eq!([allocations(&rows[..2]), allocations(&rows)], [0, 0], "{method}");
    }
}
