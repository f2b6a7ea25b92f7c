//! The figures of vectors, complex fields, curves in time and modes.

use std::f64::consts::PI;

use seamline_report::{compare, report};

use crate::{cells_after, extremes, outline, solved, svg, texts};

const ROD: &str = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}";

#[test]
fn a_vector_has_its_length_with_arrows_and_a_deformed_shape() {
    let document = report(&solved(
        "coordinates: [x, y]
domain: {box: {x: [0, 4], y: [0, 3]}}
fields: {u: vector}
equations: [lap(u) = 0]
boundary: [{condition: [u.x = y/1000, u.y = x/1000]}]",
    ));
    assert_eq!(extremes(&document, "|u|")[2..], ["0.005", "x = 4, y = 3"]);
    assert_eq!(svg(&document, "fields").matches("class=\"arrows\"").count(), 1);
    // The diagonal is 5, and 0.15 of it is 150 times the longest vector.
    assert!(texts(&svg(&document, "deformation"), "text").contains(&"The domain moved by 100 × u".to_owned()));
}

#[test]
fn a_complex_field_has_its_modulus_and_no_arrows() {
    let wave = "fields: {p: complex}\nequations: [p_xx + 9*p = 0]\nboundary: [{condition: p = 2*exp(3*i*x)}]";
    let document = report(&solved(&format!("{ROD}\n{wave}")));
    assert_eq!(outline(&document), "fields residuals geometry refinement");
    for end in extremes(&document, "|p|").iter().step_by(2) {
        assert!((end.parse::<f64>().unwrap() - 2.0).abs() < 1e-4, "{end}");
    }
}

#[test]
fn an_output_with_times_is_a_curve_and_no_rows_of_the_table() {
    let run =
        solved(&format!("{}\noutputs: {{level: {{value: u, times: {{count: 5}}}}, last: {{value: u}}}}", crate::ODE));
    let document = report(&run);
    let html = document.to_html();
    assert!(texts(&svg(&document, "outputs"), "text").contains(&"level".to_owned()));
    assert!(html.contains("<td>last</td>") && !html.contains("<td>level"));
    let row = texts(&html, "pre")[0].lines().find(|line| line.starts_with("| 0.5 ")).unwrap().to_owned();
    assert!(row.contains("0.6065"), "{row}");
    assert!(outline(&compare(&[("one".to_owned(), run.clone()), ("other".to_owned(), run)])).starts_with("outputs"));
}

#[test]
fn each_mode_has_a_panel_under_its_eigenvalue() {
    let string = "eigenvalue: {name: lam, count: 3}\nequations: [-u_xx = lam*u]\nboundary: [{condition: u = 0}]";
    let document = report(&solved(&format!("{ROD}\n{string}")));
    let titles = texts(&svg(&document, "modes"), "text");
    for (mode, start) in [(1, "9.869"), (2, "39.47"), (3, "88.82")] {
        assert!(titles.iter().any(|title| title.starts_with(&format!("Mode {mode}, lam = {start}"))), "{titles:?}");
        let listed: f64 = cells_after(&document, &format!("of mode {mode}"), 1)[0].parse().unwrap();
        assert!((listed / (f64::from(mode) * PI).powi(2) - 1.0).abs() < 1e-5, "{listed}");
    }
}
