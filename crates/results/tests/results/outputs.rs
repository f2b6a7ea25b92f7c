//! Outputs of solved problems, against known values.

use std::f64::consts::PI;

use seamline_results::{OutputValue, outputs};

use crate::Solved;

const SQUARE: &str = "coordinates: [x, y]\ndomain: {box: {x: [0, 1], y: [0, 1]}}\n";
/// `u = r^(2/3) sin(2 theta/3)`, whose gradient is infinite at the origin.
const L_SHAPE: &str = "
coordinates: [x, y]
domain: {polygon: [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]}
equations: [lap(u) = 0]
boundary: [{condition: 'u = (x^2 + y^2)^(1/3)*sin(2/3*(atan2(-x - y, y - x) + 3*pi/4))'}]
";

fn outputs_of(text: &str, tolerance: f64) -> Vec<OutputValue> {
    let Solved { problem, model, richer } = Solved::new(text, tolerance);
    outputs(&problem, &model, Some(&richer))
}

/// Each error covers the true one, and is itself within `most` of the value.
#[track_caller]
fn assert_covered(found: &[OutputValue], exact: &[f64], most: f64) {
    assert_eq!(found.len(), exact.len());
    for (output, exact) in found.iter().zip(exact) {
        println!("{output:?} is off by {:.1e}", output.value - exact);
    }
    for (output, exact) in found.iter().zip(exact) {
        let error = output.error.unwrap_or(f64::INFINITY);
        assert!((output.value - exact).abs() <= error && error <= most * exact.abs(), "{output:?}, expected {exact}");
    }
}

#[test]
fn a_cantilever_on_springs_has_its_tip_deflection_and_root_moment() {
    let text = "
coordinates: [x]
domain: {box: {x: [0, 2]}}
equations: [u_xxxx + 4*u = 0]
boundary:
  - {where: x == 0, condition: [u = 0, u_x = 0]}
  - {condition: [u_xx = 0, u_xxx = -1]}
outputs: {tip: {value: u, at: [2]}, moment: {value: u_xx, at: [0]}, shear: {integral: u_xxx, over: x == 2}}";
    // With Krylov's functions, u = a*k3 + b*k4, and k1' = -4*k4.
    let x = 2f64;
    let k1 = x.cosh() * x.cos();
    let k2 = (x.cosh() * x.sin() + x.sinh() * x.cos()) / 2.0;
    let k3 = x.sinh() * x.sin() / 2.0;
    let k4 = (x.cosh() * x.sin() - x.sinh() * x.cos()) / 4.0;
    let b = -1.0 / (k1 + 4.0 * k4 * k2 / k1);
    let a = -b * k2 / k1;
    for (tolerance, most) in [(1e-2, 0.5), (1e-8, 1e-3)] {
        assert_covered(&outputs_of(text, tolerance), &[a * k3 + b * k4, a, -1.0], most);
    }
}

#[test]
fn a_plate_has_its_heat_flow_mean_and_extremes() {
    let text = format!(
        "{SQUARE}equations: [lap(u) = 0]
boundary: [{{where: y == 1, condition: u = sin(pi*x)}}, {{condition: u = 0}}]
outputs:
  heat: {{integral: dn(u), over: y == 1}}
  part: {{integral: dn(u), over: y == 1 and x + y < 1.3}}
  mean: {{mean: u}}
  inside: {{value: u, at: [0.5, 0.5]}}
  hottest: {{max: u}}
  flux: {{min: dn(u), over: y == 0}}"
    );
    let exact = [
        2.0 / PI.tanh(),
        (1.0 - (0.3 * PI).cos()) / PI.tanh(),
        2.0 * (PI / 2.0).tanh() / (PI * PI),
        (PI / 2.0).sinh() / PI.sinh(),
        1.0,
        -PI / PI.sinh(),
    ];
    for (tolerance, most) in [(1e-2, 0.5), (1e-5, 1e-2), (1e-9, 1e-5)] {
        assert_covered(&outputs_of(&text, tolerance), &exact, most);
    }
}

/// Schäfer and Turek's case 2D-1, with the coefficients of John and Matthies.
#[test]
fn a_cylinder_has_its_drag_and_lift() {
    let text = "
coordinates: [x, y]
fields: [u, v, p]
parameters: {nu: 0.001}
domain:
  difference:
    - {box: {x: [0, 2.2], y: [0, 0.41]}}
    - {ball: {center: [0.2, 0.2], radius: 0.05}, name: cylinder}
equations: [u*u_x + v*u_y + p_x = nu*lap(u), u*v_x + v*v_y + p_y = nu*lap(v), u_x + v_y = 0]
boundary:
  - {where: x == 0, condition: [u = 1.2*y*(0.41 - y)/0.41^2, v = 0]}
  - {where: x == 2.2, condition: [nu*u_x - p = 0, v_x = 0]}
  - {condition: [u = 0, v = 0]}
outputs:
  drag: {integral: -500*(nu*dn(u) - p*nx), over: cylinder}
  lift: {integral: -500*(nu*dn(v) - p*ny), over: cylinder}";
    let found = outputs_of(text, 1e-2);
    assert_covered(&found[..1], &[5.579535], 0.05);
    assert_covered(&found[1..], &[0.010619], 10.0);
}

#[test]
fn narrow_peaks_ridges_and_curved_walls_are_searched() {
    let text = "
coordinates: [x, y]
domain: {ball: {center: [0, 0], radius: 1}}
equations: [lap(u) = 0]
boundary: [{condition: u = x}]
outputs:
  peak: {max: 'u + 3*exp(-((x + 0.31)^2 + (y - 0.2)^2)/1e-12)'}
  ridge: {max: 'u/1000 + 1 - (hypot(x, y) - 0.5)^2'}
  wall: {max: 0.003*u + 0.004*y + x^2 + y^2}
  load: {integral: 'u*exp(-((x + 0.31)^2 + (y - 0.2)^2)/1e-6)'}";
    let exact = [2.69, 1.0005 + 0.25e-6, 1.005, -0.31e-6 * PI];
    assert_covered(&outputs_of(text, 1e-8), &exact, 1e-3);
}

#[test]
fn a_threshold_on_a_field_is_found_beside_the_edge_of_a_cell() {
    let text = "
coordinates: [x]
domain: {box: {x: [0, 1]}}
equations: [u_xx = 0]
boundary: [{condition: u = x}]
outputs: {hot: {integral: 'if(u > 0.5004, 1, 0)'}}";
    assert_covered(&outputs_of(text, 1e-8), &[0.4996], 1e-7);
}

#[test]
fn outputs_are_taken_at_their_times() {
    let text = "
coordinates: [x]
time: {t: [0, 0.3]}
domain: {box: {x: [0, 1]}}
equations: [u_t = u_xx]
initial: [u = sin(pi*x)]
boundary: [{condition: u = 0}]
outputs: {first: {mean: u, time: 0}, between: {max: u, time: 0.1}, last: {value: u, at: [0.5]}}";
    assert_covered(&outputs_of(text, 1e-6), &[2.0 / PI, (-0.1 * PI * PI).exp(), (-0.3 * PI * PI).exp()], 1e-3);
    let decay =
        "coordinates: []\ntime: {t: [0, 2]}\nequations: [u_t = -u]\ninitial: [u = 1]\noutputs: {end: {value: u}}";
    assert_covered(&outputs_of(decay, 1e-6), &[(-2f64).exp()], 1e-4);
}

#[test]
fn a_singular_corner_has_a_finite_flux_but_no_largest_gradient() {
    let text = format!(
        "{L_SHAPE}outputs:
  flux: {{integral: dn(u), over: y == 0}}
  steepest: {{max: 'hypot(u_x, u_y)'}}
  corner: {{value: u_x, at: [0, 0]}}
  curvature: {{integral: u_xy^2}}"
    );
    for tolerance in [1e-3, 1e-6] {
        let found = outputs_of(&text, tolerance);
        assert_covered(&found[..1], &[-1.0], 0.2);
        assert!(found[1..].iter().all(|output| output.error.is_none()), "{found:?}");
    }
}

#[test]
fn the_slow_convergence_at_the_tip_of_a_crack_is_covered() {
    let text = "
coordinates: [x, y]
domain: {box: {x: [-1, 1], y: [0, 1]}}
equations: [lap(u) = 0]
boundary:
  - {where: y == 0 and x > 0, condition: u = 0}
  - {where: y == 0, condition: u_y = 0}
  - {condition: 'u = sqrt((hypot(x, y) - x)/2)'}
outputs: {flux: {integral: u_y, over: y == 0 and x > 0}, tip: {value: 1 + u, at: [0, 0]}, least: {min: 1 + u}}";
    for tolerance in [1e-2, 1e-3, 1e-5] {
        assert_covered(&outputs_of(text, tolerance), &[1.0; 3], 0.5);
    }
}

#[test]
fn what_is_infinite_or_undefined_has_no_error() {
    let text = format!(
        "{SQUARE}equations: [lap(u) = 0]
boundary: [{{where: y == 1, condition: u = 1}}, {{condition: u = 0}}]
outputs:
  heat: {{integral: dn(u), over: y == 1}}
  pole: {{max: '-log(hypot(x - 0.3, y - 0.4))'}}
  divergent: {{integral: 1/x, over: y == 0}}
  undefined: {{mean: sqrt(u - 0.5)}}
  partly: {{max: sqrt(u - 0.5)}}"
    );
    let found = outputs_of(&text, 1e-3);
    assert!(found.iter().all(|output| output.error.is_none()), "{found:?}");
    let read: OutputValue = serde_json::from_str(&serde_json::to_string(&found[3]).unwrap()).unwrap();
    assert!(read.value.is_nan());
}

#[test]
fn there_is_no_error_without_a_richer_model() {
    let text =
        format!("{SQUARE}equations: [lap(u) = 0]\nboundary: [{{condition: u = x}}]\noutputs: {{m: {{mean: u}}}}");
    let Solved { problem, model, richer } = Solved::new(&text, 1e-6);
    let found = outputs(&problem, &model, None).remove(0);
    assert!((found.value - 0.5).abs() < 1e-6 && found.error.is_none(), "{found:?}");
    assert_covered(&outputs(&problem, &model, Some(&richer)), &[0.5], 1e-5);
}

#[test]
fn a_narrow_window_or_a_small_island_of_a_field_is_found() {
    let text = "
coordinates: [x, y]
domain: {box: {x: [0, 1], y: [0, 1]}}
equations: [lap(u) = 4]
boundary: [{condition: u = (x - 0.43)^2 + (y - 0.56)^2}]
outputs:
  island: {integral: 'if(u < 1e-4, 1, 0)'}
  ring: {integral: 'if(u > 0.1 and u < 0.104, 1, 0)'}
  crest: {max: 'exp(-((u - 0.1)/1e-3)^2)'}
";
    assert_covered(&outputs_of(text, 1e-6), &[1e-4 * PI, 4e-3 * PI, 1.0], 0.1);
}
