//! Damped PCGrad, which reads the losses as well as their gradients.

use approx::assert_abs_diff_eq;
use seamline_surgery::{Method, Surgeon};

fn update(surgeon: &mut Surgeon, losses: &[f64], rows: &[[f64; 2]]) -> [f64; 2] {
    let mut update = [0.0; 2];
    surgeon.set_losses(losses).unwrap();
    surgeon.combine(rows, &mut update).unwrap();
    update
}

/// The updates at two points in turn, for the terms `weight (x² + floor)` and `y²`.
fn second_update(method: Method, weight: f64, floor: f64) -> [f64; 2] {
    let mut surgeon = Surgeon::new(method, 0);
    let mut at = |x: f64, y: f64| {
        update(&mut surgeon, &[weight * (x * x + floor), y * y], &[[2.0 * weight * x, 0.0], [0.0, 2.0 * y]])
    };
    assert_abs_diff_eq!(at(1.0, 3.0)[..], [1.0, 1.0], epsilon = 1e-12);
    at(1e-3, 1e-5)
}

#[test]
fn only_a_term_at_a_floor_loses_its_share() {
    assert_abs_diff_eq!(second_update(Method::NormPcGrad, 1.0, 1.0)[..], [1.0, 1.0], epsilon = 1e-12);
    for weight in [1e-100, 1.0, 1e100] {
        let damped = |floor| second_update(Method::DampedPcGrad, weight, floor);
        assert_abs_diff_eq!(damped(0.0)[..], [1.0, 1.0], epsilon = 1e-12);
        assert_abs_diff_eq!(damped(1.0)[..], [2f64.sqrt() * 1e-3, 1.0], epsilon = 1e-8);
    }
}

#[test]
fn conflicts_are_projected_as_in_norm_pcgrad() {
    let rows = [[10.0, 0.0], [-0.5, 0.75f64.sqrt()]];
    let first = update(&mut Surgeon::new(Method::DampedPcGrad, 0), &[7.0, 0.1], &rows);
    assert_abs_diff_eq!(first[..], [0.866025, 1.5], epsilon = 1e-6);
}

#[test]
fn a_loss_of_zero_takes_no_share_and_leaves_no_trace() {
    let mut surgeon = Surgeon::new(Method::DampedPcGrad, 0);
    let rows = [[1.0, 0.0], [0.0, 1.0]];
    assert_eq!(update(&mut surgeon, &[0.0, 1.0], &rows), [0.0, 1.0]);
    assert_eq!(update(&mut surgeon, &[1.0, 1.0], &rows), [1.0, 1.0]);
}

#[test]
fn a_checkpoint_holds_the_peaks() {
    let rows = [[1.0, 0.2], [-0.7, 1.0], [0.1, -1.0]];
    let mut original = Surgeon::new(Method::DampedPcGrad, 1);
    update(&mut original, &[1.0, 2.0, 3.0], &rows);
    let mut resumed = Surgeon::new(Method::DampedPcGrad, 2);
    resumed.restore(&original.state()).unwrap();
    assert_eq!(update(&mut resumed, &[9.0, 1.0, 4.0], &rows), update(&mut original, &[9.0, 1.0, 4.0], &rows));
    assert!(resumed.restore(&[0]).is_err());
}

#[test]
fn each_call_needs_its_losses() {
    let mut surgeon = Surgeon::new("damped-pcgrad".parse().unwrap(), 0);
    update(&mut surgeon, &[1.0], &[[1.0, 0.0]]);
    let error = surgeon.combine(&[[1.0, 0.0]], &mut [0.0; 2]).unwrap_err();
    assert_eq!(error.to_string(), "`damped-pcgrad` needs the loss of each of the 1 gradients, and was given 0");
    let error = surgeon.set_losses(&[-1.0]).unwrap_err();
    assert_eq!(error.to_string(), "expected a loss to be finite and at least 0, found -1");
}
