use std::f64::consts::PI;

use seamline_results::{Error, Extent, Integral};
use seamline_trainer::Run;

use crate::{COOLING, HOLED_PLATE, HOLLOW_CUBE, NOTCHED, OVERLAPPING, run, run_with_cells};

fn on(face: &str) -> Extent<'_> {
    Extent { face: Some(face), ..Extent::default() }
}

/// The estimate covers the true error, and is itself within `bound`.
#[track_caller]
fn assert_integral(run: &Run, formula: &str, extent: Extent, exact: f64, bound: f64) {
    let found = Integral::new(run, formula, extent).unwrap();
    assert!((found.value - exact).abs() <= found.error && found.error <= bound, "{found:?}, expected {exact}");
}

#[test]
fn holes_of_any_size_are_left_out() {
    let (plate, [large, small]) = (run(HOLED_PLATE), [0.25f64, 0.001].map(|radius| PI * radius * radius));
    assert_integral(&plate, "x", Extent::default(), 2.0 - 0.7 * large - 1.501 * small, 1e-7);
    assert_integral(&plate, "x*nx", on("hole"), -large, 1e-10);
    let cavity = 4.0 / 3.0 * PI * 0.027;
    let cube = run(HOLLOW_CUBE);
    assert_integral(&cube, "z", Extent::default(), 0.5 - 0.55 * cavity, 1e-4);
    assert_integral(&cube, "z*nz", on("cavity"), -cavity, 1e-9);
}

#[test]
fn the_divergence_theorem_holds_for_a_network() {
    for layout in [HOLED_PLATE, NOTCHED, HOLLOW_CUBE] {
        let run = run(layout);
        let outflow = Integral::new(&run, "dn(u)", on("boundary")).unwrap();
        assert!(outflow.value.abs() > 1e-3 && outflow.error < 1e-8, "{outflow:?}");
        assert_integral(&run, "lap(u)", Extent::default(), outflow.value, 1e-4);
    }
}

#[test]
fn a_test_cuts_a_face_where_it_says() {
    assert_integral(&run(NOTCHED), "y", on("x == 0 and y > 0.3"), 0.455, 1e-8);
    assert_integral(&run(HOLLOW_CUBE), "1", on("z == 1 and x > 0.21 and y < 0.77"), 0.79 * 0.77, 1e-7);
}

#[test]
fn the_estimate_allows_for_a_trimmed_face() {
    let bitten = run(&HOLLOW_CUBE.replace("0.55]", "1.1]"));
    let disc = PI * 0.08;
    assert_integral(&bitten, "y^2", on("z == 1"), 1.0 / 3.0 - disc * (0.25 + 0.02), 1e-4);
}

#[test]
fn an_overlap_counts_once() {
    let run = run(OVERLAPPING);
    assert_integral(&run, "x", Extent::default(), 0.5, 1e-7);
    assert_integral(&run, "x", on("y == 0"), 0.5, 1e-7);
    assert_integral(&run, "1", Extent { subdomain: Some("right"), ..Extent::default() }, 0.7, 1e-12);
}

#[test]
fn time_is_the_last_unless_it_is_given() {
    let (run, at) = (run(COOLING), |time| Extent { time: Some(time), ..Extent::default() });
    assert_integral(&run, "t*x", Extent::default(), 1.0, 1e-12);
    assert_integral(&run, "t*x", at(0.5), 0.25, 1e-12);
    assert!(matches!(Integral::new(&run, "u", at(2.1)), Err(Error::OutOfTime { .. })));
}

#[test]
fn cells_cover_each_volume_and_face_once() {
    let plate = run_with_cells(HOLED_PLATE);
    let [large, small] = [0.25f64, 0.001].map(|radius| PI * radius * radius);
    assert_integral(&plate, "x", Extent::default(), 2.0 - 0.7 * large - 1.501 * small, 1e-9);
    assert_integral(&plate, "x*nx", on("boundary"), 2.0 - large - small, 1e-9);
    assert_integral(&run_with_cells(NOTCHED), "1", on("boundary"), 4.0, 1e-12);
    let overlapping = run_with_cells(OVERLAPPING);
    assert_integral(&overlapping, "x", on("y == 0"), 0.5, 1e-8);
    assert_integral(&overlapping, "1", Extent { subdomain: Some("right"), ..Extent::default() }, 0.7, 1e-12);
    let cube = run_with_cells(HOLLOW_CUBE);
    let cavity = 4.0 / 3.0 * PI * 0.027;
    assert_integral(&cube, "z", Extent::default(), 0.5 - 0.55 * cavity, 1e-7);
    assert_integral(&cube, "z*nz", on("cavity"), -cavity, 1e-8);
}

#[test]
fn the_integral_of_cells_is_that_of_their_mean_values() {
    let run = run_with_cells(&NOTCHED.replace("0.37", "0.5").replace("0.61", "0.5"));
    let seamline_model::Model::Cells { cells, .. } = &run.solution.model else { unreachable!() };
    // The first coefficient of a cell is its mean over its box.
    let mut first = 0;
    let mut sum = 0.0;
    for cell in cells.cells() {
        sum += cells.coefficients[first] * cell.space.iter().map(|[lower, upper]| upper - lower).product::<f64>();
        first += cell.size();
    }
    assert_integral(&run, "u", Extent::default(), sum, 1e-12 * sum.abs());
}

#[test]
fn a_singular_formula_is_integrated_unless_it_diverges() {
    let run = run(NOTCHED);
    assert_integral(&run, "1/sqrt(x)", on("y == 0"), 2.0, 1e-3);
    assert_eq!(Integral::new(&run, "1/x", on("y == 0")).unwrap().error, f64::INFINITY);
}
