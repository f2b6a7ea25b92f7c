//! What `solve` refuses. The reader's tests cover each obstacle that the formulas show.

use seamline_fem::Resolution;
use seamline_pde_zoo::Source;

const PLATE: &str = "
coordinates: [x, y]
domain: {box: {x: [0, 1], y: [0, 1]}}
equations: lap(u) = 1
boundary: [{where: x == 0, condition: u = 0}, {condition: dn(u) = 0}]";

fn refusal(text: &str, overrides: &[&str], factor: f64) -> String {
    let source = overrides.iter().fold(Source::from_text("test.yaml", text, ""), |source, change| source.set(*change));
    let solved = seamline_fem::solve(&source.load().unwrap(), Resolution::default().refined(factor));
    solved.map(|solution| solution.unknowns()).unwrap_err().to_string()
}

#[test]
fn faults_are_refused_with_their_place_and_cause() {
    let cases: [(&[&str], &str); 6] = [
        (&["equations=lap(u) = u^2"], "the equation in `domain`: expected it to be linear"),
        (
            &["domain={union: [{box: {x: [0, 1], y: [0, 1]}}, {box: {x: [2, 3], y: [0, 1]}}]}"],
            "nothing fixes the level of the solution in the part that holds x = 2.",
        ),
        // Nothing flows in or out, so the equation fixes no total.
        (&["equations=lap(u) + u_x = 0", "boundary={condition: dn(u) + nx*u = 0}"], "the problem is singular"),
        (&["points={at: [1, 0.5], condition: u = 7}"], "at x = 1.0, y = 0.5 contradicts"),
        (&["boundary.0.condition=u = sqrt(y - 1e-7)"], "one is not at x = 0.0, y = 0.0"),
        (&["boundary.1.where=x > 0 and x + y > 1e-5"], "no condition covers the boundary at"),
    ];
    for (overrides, phrase) in cases {
        let factor = if phrase.starts_with("no condition") { 1.5 } else { 0.25 };
        let message = refusal(PLATE, overrides, factor);
        assert!(message.contains(phrase), "{message}");
    }
}

#[test]
fn resolutions_are_limited() {
    for factor in [0.0, -1.0, 9.0, f64::NAN] {
        assert!(refusal(PLATE, &[], factor).contains("from 1/16 to 8 times"));
    }
    assert!(refusal("extends: poisson3d", &[], 8.0).contains("at most 4000000 nodes"));
}
