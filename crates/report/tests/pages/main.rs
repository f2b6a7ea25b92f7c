//! Reports of every kind of problem. The pages are XML too, so a strict parser can read them.

mod comparisons;
mod physics;
mod ranges;
mod values;

use roxmltree::{Document as Xml, Node, ParsingOptions};
use seamline_pde_zoo::Source;
use seamline_report::{Document, compare, report};
use seamline_trainer::{Model, Options, Run, solve};

const MARKUP: &str = "<script>alert(1)</script>";
const ODE: &str = "time: {t: [0, 1]}\nequations: [u_t = -u]\ninitial: [u = 1]\nreference: {exact: {u: exp(-t)}}";
const STEADY: &str = "equations: [lap(u) = 1]\nboundary: [{condition: u = 0}]";
const HEAT: &str = "time: {t: [0, 1]}\nequations: [u_t = lap(u)]\nboundary: [{condition: u = 0}]\ninitial: [u = 1]";
const LINE: &str = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\nsplit: {x: 2}";
const SOLID: &str = "coordinates: [x, y, z]\ndomain: {ball: {center: [0, 0, 0], radius: 1}}";

fn run(parts: &[&str]) -> Run {
    let settings = "net: {hidden: [4]}\nsampling: {interior: 32}\ntraining: {phases: [{optimizer: adam, steps: 3}]}";
    let problem = Source::from_text("test", &[parts, &[settings]].concat().join("\n"), ".").load().unwrap();
    Run { solution: solve(&problem, &Options::default(), &mut ()).unwrap(), problem }
}

/// A run on cells.
fn solved(text: &str) -> Run {
    let problem = Source::from_text("test", text, ".").load().unwrap();
    Run { solution: solve(&problem, &Options::default(), &mut ()).unwrap(), problem }
}

/// The text of each element with a tag.
fn texts(markup: &str, tag: &str) -> Vec<String> {
    let page = parse(markup);
    let nodes = page.descendants().filter(|node| node.has_tag_name(tag));
    nodes.map(|node| node.text().unwrap_or_default().trim().to_owned()).collect()
}

/// The `count` cells of a table that follow the first one with some text.
fn cells_after(document: &Document, first: &str, count: usize) -> Vec<String> {
    let cells = texts(&document.to_html(), "td");
    let start = cells.iter().position(|cell| cell == first).unwrap_or_else(|| panic!("no `{first}` in {cells:?}"));
    cells[start + 1..][..count].to_vec()
}

/// The minimum of a quantity and its place, and then the same of its maximum.
fn extremes(document: &Document, name: &str) -> Vec<String> {
    ["Minimum", "Maximum"].map(|kind| cells_after(document, &format!("{kind} of {name}"), 2)).concat()
}

fn svg(document: &Document, name: &str) -> String {
    document.figures().iter().find(|(own, _)| own == name).unwrap_or_else(|| panic!("no `{name}`")).1.to_svg()
}

fn parse(text: &str) -> Xml<'_> {
    Xml::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() }).unwrap()
}

/// The names of the figures, without those of the frames in time. The page must fetch nothing.
fn outline(document: &Document) -> String {
    let html = document.to_html();
    let page = parse(&html);
    let mut addresses = page.descendants().filter_map(|node| node.attribute("href").or(node.attribute("src")));
    assert!(addresses.all(|address| address.starts_with('#') || address.starts_with("data:")));
    let is_frame = |name: &&str| name.rsplit_once('-').is_some_and(|(_, number)| number.len() == 2);
    Vec::from_iter(document.figures().iter().map(|(name, _)| name.as_str()).filter(|name| !is_frame(name))).join(" ")
}

#[test]
fn each_kind_of_problem_gets_its_own_figures() {
    for (parts, expected) in [
        (&[ODE][..], "fields residuals errors training conflicts"),
        (&[LINE, STEADY], "fields residuals geometry interfaces training conflicts"),
        (&[LINE, HEAT], "fields profiles history residuals geometry interfaces training conflicts"),
        (&[SOLID, STEADY], "fields residuals geometry training conflicts"),
    ] {
        assert_eq!(outline(&report(&run(parts))), expected);
    }
}

#[test]
fn a_run_on_cells_shows_its_refinement_and_its_outputs_and_no_collocation_points() {
    let (of_time, of_space) = ("outputs: {peak: {value: u, time: 0}}", "outputs: {peak: {max: u}}");
    for (parts, expected) in [
        (&[ODE, of_time][..], "fields residuals errors refinement"),
        (&[LINE, STEADY, of_space], "fields residuals geometry interfaces refinement"),
        (&[LINE, HEAT, of_space], "fields profiles history residuals geometry interfaces refinement"),
    ] {
        let document = report(&solved(&(parts.join("\n") + "\ntraining: {tolerance: 1e-2}")));
        assert_eq!(outline(&document), expected);
        let html = document.to_html();
        assert!(
            html.contains("<td>peak</td>") && html.contains("within the tolerance") && !html.contains("Collocation")
        );
    }
}

#[test]
fn names_stay_text() {
    let plate = format!(
        "name: '{MARKUP}'
coordinates: [x, y]
domain: {{box: {{x: [0, 2], y: [0, 1]}}, name: '{MARKUP}'}}
subdomains:
  '{MARKUP}': {{shape: {{ball: {{center: [1, 0.5], radius: 0.3}}}}}}
  outer: {{shape: rest}}"
    );
    let run = run(&[&plate, STEADY]);
    for document in [report(&run), compare(&[(MARKUP.to_owned(), run.clone()), ("other".to_owned(), run.clone())])] {
        let html = document.to_html();
        let page = parse(&html);
        // The page's own are its data and its code.
        assert_eq!(texts(&html, "script").len(), 2);
        assert!(
            page.descendants().filter(Node::is_text).filter(|node| node.text().unwrap().contains(MARKUP)).count() > 3
        );
    }
}

#[test]
fn the_verdict_comes_first_with_its_reasons() {
    let mut run = run(&[ODE]);
    run.solution.summary.verdict.doubts.push("other values fit as well".to_owned());
    run.solution.summary.verdict.notes.push("the level is arbitrary".to_owned());
    let html = report(&run).to_html();
    let page = parse(&html);
    let banner = page.descendants().find(|node| node.has_tag_name("h1")).unwrap().next_sibling_element().unwrap();
    let text: String = banner.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect();
    assert!(
        ["Untrusted", "fit as well", "estimated error of u", "is arbitrary"].iter().all(|phrase| text.contains(phrase)),
        "{text}"
    );
}

#[test]
fn a_model_that_is_not_finite_is_still_drawn() {
    let mut run = run(&[LINE, HEAT]);
    let Model::Networks(networks) = &mut run.solution.model else { panic!("phases train networks") };
    networks.parameters.fill(f64::NAN);
    run.solution.history.records.clear();
    assert_eq!(outline(&report(&run)), "fields profiles residuals geometry interfaces");
}
