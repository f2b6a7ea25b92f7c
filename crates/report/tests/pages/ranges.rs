//! Reports of runs with ranges.

use seamline_report::{compare, draw_fields, report};

use crate::{cells_after, outline, parse, solved, svg, texts};

/// `u = q x (2 L - x)/2`, whose tip is at `q L^2/2`.
const ROD: &str = "
coordinates: [x]
ranges: {L: [1, 3], q: {from: 1, to: 100, scale: log}}
domain: {box: {x: [0, L]}}
equations: [-u_xx = q]
boundary: [{where: x == 0, condition: u = 0}, {condition: dn(u) = 0}]
outputs: {tip: {max: u}}
training: {tolerance: 1e-4}";

/// What the page's script reads.
fn data(html: &str) -> serde_json::Value {
    serde_json::from_str(&texts(html, "script")[0]).unwrap()
}

#[test]
fn each_range_has_a_slider_and_the_outputs_follow() {
    let run = solved(ROD);
    let document = report(&run);
    assert_eq!(outline(&document), "fields ranges geometry");
    let html = document.to_html();
    assert_eq!(texts(&html, "output"), ["L = 2", "q = 10"]);
    assert_eq!(cells_after(&document, "q", 3), ["1", "100", "log"]);
    assert!(svg(&document, "fields").contains("u at L = 2, q = 10"));

    let data = data(&html);
    let labels =
        |name: &str| Vec::from_iter(data["labels"][name].as_array().unwrap().iter().map(|own| own.as_str().unwrap()));
    let number = |text: &str| text.rsplit(' ').next().unwrap().parse::<f64>().unwrap();
    let mut frames = data["tables"][0]["frames"].as_array().unwrap().iter();
    for length in labels("L") {
        for load in labels("q") {
            let frame = frames.next().unwrap();
            assert!(frame["caption"].as_str().unwrap().contains(&format!("{length}, {load}.")), "{frame}");
            let [value, error] = [1, 2].map(|cell| number(frame["cells"][cell].as_str().unwrap()));
            assert!((value - number(load) * number(length).powi(2) / 2.0).abs() <= error, "{frame}");
        }
    }
    assert!(frames.next().is_none());

    assert!(draw_fields(&run).to_svg().contains("u at L = 2, q = 10"));
    let comparison = compare(&[("a".to_owned(), run.clone()), ("b".to_owned(), run)]).to_html();
    assert!(texts(&comparison, "th").contains(&"b at L = 2, q = 10".to_owned()));
}

#[test]
fn many_ranges_move_alone_and_keep_the_page_small() {
    let names = ["a", "b", "c", "d", "f", "g", "h", "k"];
    let ranges = names.map(|name| format!("{name}: [0, 1]")).join(", ");
    let text = format!(
        "time: {{t: [0, 1]}}\nranges: {{{ranges}}}\nequations: [u_t = {}]\ninitial: [u = 0]",
        names.join(" + ")
    );
    let html = report(&solved(&text)).to_html();
    assert_eq!(parse(&html).descendants().filter(|node| node.attribute("type") == Some("range")).count(), 8);
    assert_eq!(data(&html)["alone"], serde_json::json!(names));
    assert!(html.len() < 5_000_000, "{}", html.len());
}
