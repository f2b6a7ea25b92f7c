//! Eigenvalue problems with known spectra.

use std::f64::consts::PI;

use seamline_cells::{Answer, Doubt, Mode, Solver, State};
use seamline_expr::Partial;

use crate::{aiming_at, load, true_error};

const LINE: &str = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\n";
const SQUARE: &str = "coordinates: [x, y]\ndomain: {box: {x: [0, 1], y: [0, 1]}}\n";
const FIXED: &str = "boundary: [{condition: u = 0}]\n";

fn solve(text: &str, tolerance: f64) -> (Answer, Vec<Mode>) {
    let problem = load(text);
    let mut solver = Solver::new(&problem, aiming_at(tolerance)).unwrap();
    solver.run();
    (solver.answer(), solver.modes().to_vec())
}

/// Asserts that the lowest eigenvalues are these, each within its stated error, and gives the modes.
#[track_caller]
fn assert_spectrum(text: &str, tolerance: f64, exact: &[f64]) -> Vec<Mode> {
    assert_spectrum_with(text, "", tolerance, exact)
}

/// The same, with more keys in `eigenvalue`.
#[track_caller]
fn assert_spectrum_with(text: &str, keys: &str, tolerance: f64, exact: &[f64]) -> Vec<Mode> {
    let (answer, modes) = solve(&format!("{text}\neigenvalue: {{name: lam, count: {}{keys}}}", exact.len()), tolerance);
    assert!(answer.estimate.worst() <= tolerance, "{:?}", answer.estimate);
    assert_eq!(modes.len(), exact.len());
    let largest = exact.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    for (Mode { eigenvalue, error, .. }, exact) in modes.iter().zip(exact) {
        assert!((eigenvalue - exact).abs() <= *error, "{eigenvalue} ± {error:e} is not {exact}");
        assert!(*error <= 2.0 * tolerance * largest, "{eigenvalue} ± {error:e}");
    }
    modes
}

fn times_pi_squared(multiples: &[f64]) -> Vec<f64> {
    multiples.iter().map(|multiple| multiple * PI * PI).collect()
}

#[test]
fn repeated_eigenvalues_have_orthonormal_modes() {
    let text = format!("{SQUARE}{FIXED}equations: [-lap(u) = lam*u]");
    let modes = assert_spectrum(&text, 1e-4, &times_pi_squared(&[2.0, 5.0, 5.0, 8.0, 10.0, 10.0]));
    // The midpoint rule is exact for products of these sines.
    let along =
        |axis: u32| Vec::from_iter((0..100).map(|point| (f64::from(point / 10i32.pow(axis) % 10) + 0.5) / 10.0));
    let values = |mode: &Mode| mode.model.evaluate(0, &[(0, Partial::VALUE)], &[along(0), along(1)]).remove(0);
    for (a, b) in (0..6).flat_map(|a| (0..6).map(move |b| (a, b))) {
        let integral: f64 = values(&modes[a]).iter().zip(values(&modes[b])).map(|(a, b)| a * b / 100.0).sum();
        assert!((integral - f64::from(a == b)).abs() < 1e-3, "modes {a} and {b}: {integral}");
    }
}

#[test]
fn a_singular_corner_is_covered_by_the_errors() {
    // Trefethen and Betcke, Computed eigenmodes of planar regions (2006).
    let text = "coordinates: [x, y]\ndomain: {polygon: [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]}\n";
    let exact = [9.6397238, 15.1972519, 2.0 * PI * PI];
    assert_spectrum(&format!("{text}{FIXED}equations: [-lap(u) = lam*u]"), 1e-3, &exact);
}

#[test]
fn the_quantum_dot_has_its_levels_and_its_ground_state() {
    let problem = seamline_pde_zoo::Source::open("quantum-dot").load().unwrap();
    let mut solver = Solver::new(&problem, aiming_at(1e-3)).unwrap();
    solver.run();
    let energies = Vec::from_iter(solver.modes().iter().map(|mode| (1e3 * mode.eigenvalue).round() / 1e3));
    assert_eq!(energies, [1.0, 2.0, 2.0, 3.0, 3.0, 3.0]);
    assert!(true_error(&problem, &solver.answer()) <= solver.answer().estimate.worst());
}

#[test]
fn eigenvalues_far_below_zero_are_the_lowest() {
    let narrow_well = "coordinates: [x]\ndomain: {box: {x: [-10, 10]}}
equations: [-u_xx - 6*2500*sech(50*(x - 3))^2*u = lam*u]";
    assert_spectrum(&format!("{FIXED}{narrow_well}"), 1e-5, &[-1e4, -2500.0]);
    let hydrogen = "coordinates: [r]\ndomain: {box: {r: [0, 100]}}\nequations: [-u_rr/2 - u/r = lam*u]";
    assert_spectrum(&format!("{FIXED}{hydrogen}"), 1e-5, &[-0.5, -0.125, -0.5 / 9.0]);
    let clinging =
        "equations: [-u_xx = lam*u]\nboundary: [{where: x == 0, condition: dn(u) = 300*u}, {condition: u = 0}]";
    assert_spectrum(&format!("{LINE}{clinging}"), 1e-5, &[-9e4]);
}

#[test]
fn the_lowest_modes_do_not_depend_on_the_sign_or_the_units() {
    let text = format!("{LINE}{FIXED}equations: [1e-30*u_xx = lam*u]");
    assert_spectrum(&text, 1e-6, &times_pi_squared(&[-1e-30, -4e-30, -9e-30]));
}

#[test]
fn rigid_motions_have_the_eigenvalue_zero() {
    let text = format!("{LINE}equations: [u_xxxx = lam*u]\nboundary: [{{condition: [u_xx = 0, u_xxx = 0]}}]");
    // The first root of `cos(k) cosh(k) = 1`.
    assert_spectrum(&text, 1e-5, &[0.0, 0.0, 4.730040744862704f64.powi(4)]);
}

#[test]
fn the_eigenvalue_may_multiply_a_derivative_or_stand_on_the_boundary() {
    let buckling = "equations: [u_xxxx + lam*u_xx = 0]\nboundary: [{condition: [u = 0, u_xx = 0]}]";
    assert_spectrum(&format!("{LINE}{buckling}"), 1e-5, &times_pi_squared(&[1.0, 4.0]));
    let steklov = "coordinates: [x, y]\ndomain: {ball: {center: [0, 0], radius: 1}}
equations: [lap(u) = 0]\nboundary: [{condition: dn(u) = lam*u}]";
    assert_spectrum(steklov, 1e-4, &[0.0, 1.0, 1.0, 2.0]);
}

#[test]
fn a_field_without_mass_may_be_far_larger_than_the_others() {
    let plate = "fields: [u, m]\nequations: [-lap(u) = m, -lap(m) = lam*u]\nboundary: [{condition: [u = 0, m = 0]}]";
    assert_spectrum(&format!("{SQUARE}{plate}"), 1e-3, &[4.0 * PI.powi(4)]);
}

#[test]
fn a_pressure_has_no_modes_of_its_own() {
    let stokes = "fields: {u: vector, p: scalar}\nequations: [-lap(u) + grad(p) = lam*u, div(u) = 0]";
    // This is also the buckling load of a clamped square plate.
    assert_spectrum(&format!("{SQUARE}{FIXED}{stokes}"), 1e-2, &[52.344691]);
}

#[test]
fn a_complex_mode_counts_once() {
    // Bloch waves of the wavenumber 50 have the eigenvalues `(50 - 2 π n)²`, far below that of a constant.
    let bloch = "fields: {u: complex}\nperiodic: [x]\nequations: [-u_xx - 100*i*u_x + 2500*u = lam*u]";
    let exact = [8.0, 7.0, 9.0].map(|n| (50.0 - 2.0 * PI * n).powi(2));
    assert_spectrum(&format!("{LINE}{bloch}"), 1e-4, &exact);

    let ring = "fields: {u: complex}\nperiodic: [x]\nequations: [-u_xx = lam*u]";
    let modes = assert_spectrum(&format!("{LINE}{ring}"), 1e-4, &times_pi_squared(&[0.0, 4.0, 4.0]));
    let points = [Vec::from_iter((0..8).map(|point| (f64::from(point) + 0.5) / 8.0))];
    let [a, b] = [1, 2].map(|mode| modes[mode].model.evaluate(0, &[(0, Partial::VALUE), (1, Partial::VALUE)], &points));
    let mean = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b / 8.0).sum::<f64>();
    let product = [mean(&a[0], &b[0]) + mean(&a[1], &b[1]), mean(&a[0], &b[1]) - mean(&a[1], &b[0])];
    assert!(product[0].hypot(product[1]) < 1e-3, "{product:?}");
}

#[test]
fn a_mode_of_a_body_of_revolution_is_normalised_over_the_body() {
    let disc = "coordinates: [r]\naxisymmetric: r\ndomain: {box: {r: [0, 1]}}\nequations: [-lap(u) = lam*u]";
    // The mode is `J0(k r) / (√π J1(k))`, with `k` the first zero of `J0`.
    let modes = assert_spectrum(&format!("{FIXED}{disc}"), 1e-6, &[2.404825557695773f64.powi(2)]);
    let centre = modes[0].model.evaluate(0, &[(0, Partial::VALUE)], &[vec![0.0]])[0][0];
    assert!((centre * PI.sqrt() * 0.5191474973 - 1.0).abs() < 1e-4, "{centre}");
}

#[test]
fn near_may_be_an_eigenvalue_itself() {
    let text = format!("{LINE}{FIXED}equations: [-u_xx = lam*u]");
    assert_spectrum_with(&text, ", near: 900*pi^2", 1e-5, &times_pi_squared(&[841.0, 900.0, 961.0]));
}

#[test]
fn what_has_no_such_modes_is_doubted() {
    let doubts =
        |text: &str| solve(&format!("{LINE}eigenvalue: {{name: lam, count: 3}}\n{text}"), 1e-4).0.estimate.doubts;
    let drifting = doubts("periodic: [x]\nequations: [-u_xx + 3*u_x = lam*u]");
    assert!(
        matches!(drifting[..], [Doubt::ComplexEigenvalue(_, part)] if (part - 6.0 * PI).abs() < 0.1),
        "{drifting:?}"
    );
    let conjugated = doubts(&format!("{FIXED}fields: {{u: complex}}\nequations: [-u_xx + conj(u) = lam*u]"));
    assert_eq!(conjugated, [Doubt::NotComplexLinear]);
    assert_eq!(doubts("equations: [u_xx = 0]\nboundary: [{condition: dn(u) = lam*u}]"), [Doubt::TooFewModes(3)]);
    let open = doubts("equations: [-u_xx = lam*u]\nboundary: [{where: x == 0, condition: u = 0}, {condition: []}]");
    assert!(matches!(open[..], [Doubt::NotUnique { .. }]), "{open:?}");
}

#[test]
fn a_resumed_search_ends_with_the_same_bits() {
    let text = format!("{LINE}{FIXED}equations: [-u_xx + 1000*x*u = lam*u]\neigenvalue: {{name: lam, count: 4}}");
    let problem = load(&text);
    let mut solver = Solver::new(&problem, aiming_at(1e-8)).unwrap();
    assert_eq!(solver.step(&|| false), None);
    let state: State = serde_json::from_str(&serde_json::to_string(solver.state()).unwrap()).unwrap();
    let mut resumed = Solver::resume(&problem, aiming_at(1e-8), state).unwrap();
    resumed.run();
    assert_eq!(resumed.modes(), solve(&text, 1e-8).1);
}
