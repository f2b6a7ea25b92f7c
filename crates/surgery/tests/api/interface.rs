//! Names, error messages, checkpoints and allocation.

use seamline_surgery::{MAX_ROWS, Method, Surgeon};

use crate::common::{combine_with, random_rows};

#[test]
fn names_round_trip() {
    let names = Method::ALL.map(|method| method.to_string());
    assert_eq!(names, ["sum", "pcgrad", "norm-pcgrad", "config", "imtl-g"]);
    assert_eq!(names.map(|name| name.parse()), Method::ALL.map(Ok));
    assert_eq!("none".parse(), Ok(Method::Sum));
    assert_eq!(
        "mgda".parse::<Method>().unwrap_err().to_string(),
        "unknown gradient surgery method `mgda`; \
         expected one of sum, pcgrad, norm-pcgrad, config, imtl-g"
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
