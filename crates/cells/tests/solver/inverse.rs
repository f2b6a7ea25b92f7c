//! Unknown constants and fields.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_cells::Doubt;

use crate::{load, solve, true_error};

fn table(header: &str, rows: impl Iterator<Item = [f64; 2]>) -> String {
    format!(
        "data: {{table: \"{header}\\n{}\"}}\n",
        String::from_iter(rows.map(|[at, value]| format!("{at}, {value}\\n")))
    )
}

/// The model is linear in its constant, so the estimate and its standard error have closed forms.
#[test]
fn a_constant_and_its_standard_error_are_those_of_least_squares() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for count in [3, 4, 10, 50] {
        let times = Vec::from_iter((1..=count).map(|index| 2.0 * f64::from(index) / f64::from(count)));
        let shapes = Vec::from_iter(times.iter().map(|time| 1.0 - (-time).exp()));
        let readings = Vec::from_iter(shapes.iter().map(|shape| 3.0 * shape + rng.random_range(-0.1..0.1)));
        let information: f64 = shapes.iter().map(|shape| shape * shape).sum();
        let best = shapes.iter().zip(&readings).map(|(shape, reading)| shape * reading).sum::<f64>() / information;
        let squares: f64 = shapes.iter().zip(&readings).map(|(shape, reading)| (reading - best * shape).powi(2)).sum();
        let standard_error = (squares / f64::from(count - 1) / information).sqrt();

        let data = table("t, u", times.iter().zip(&readings).map(|(&time, &reading)| [time, reading]));
        let problem = load(&format!(
            "time: {{t: [0, 2]}}\nunknowns: {{s: 1}}\nequations: [u_t = s - u]\ninitial: [u = 0]\n{data}"
        ));
        let found = solve(&problem, 1e-6).unknowns[0];
        assert!((found.value - best).abs() < 0.01 * standard_error, "{found:?} for {best}");
        assert!((found.standard_error.unwrap() / standard_error - 1.0).abs() < 0.01, "{found:?} for {standard_error}");
    }
}

#[test]
fn a_condition_too_many_fixes_a_constant() {
    let problem = load(
        "time: {t: [0, 1]}\nunknowns: {r: 1}\nequations: [u_t = -r*u]\ninitial: [u = 1]\npoints: [{at: 1, condition: u = 0.1}]",
    );
    let answer = solve(&problem, 1e-8);
    assert!((answer.unknowns[0].value - 10f64.ln()).abs() < 1e-6, "{:?}", answer.unknowns);
    assert!(answer.estimate.worst() < 1e-6, "{:?}", answer.estimate);
}

#[test]
fn a_best_fit_beyond_a_bound_is_a_doubt() {
    let data = table("t, u", (1..6).map(|index| [f64::from(index), (-0.5 * f64::from(index)).exp()]));
    let problem = load(&format!(
        "time: {{t: [0, 5]}}\nunknowns: {{r: {{min: 0.1, max: 0.45}}}}\nequations: [u_t = -r*u]\ninitial: [u = 1]\n{data}"
    ));
    assert!(solve(&problem, 1e-6).estimate.doubts.contains(&Doubt::AtBound("r".into(), 0.45)));
}

#[test]
fn an_unknown_field_is_found_as_well_as_the_noise_allows() {
    for (noise, expected) in [(0.0, 1e-3), (1e-3, 0.05)] {
        let mut rng = ChaCha8Rng::seed_from_u64(5);
        let places = (0..=80).map(|index| f64::from(index) / 80.0);
        let data = table("x, u", places.map(|x| [x, x.atan() + noise * rng.random_range(-1.0..1.0)]));
        let problem = load(&format!(
            "
coordinates: [x]
fields: [u, k]
domain: {{box: {{x: [0, 1]}}}}
equations: [div(k*grad(u)) = 0]
boundary: [{{where: x == 0, condition: [u = 0, k = 1]}}, {{condition: []}}]
reference: {{exact: {{u: atan(x), k: 1 + x^2}}}}
{data}"
        ));
        let answer = solve(&problem, 1e-5);
        let [error, estimate] = [true_error(&problem, &answer), answer.estimate.worst()];
        assert!(estimate < expected && error < 3.0 * estimate, "noise {noise}: error {error:e}, {:?}", answer.estimate);
    }
}
