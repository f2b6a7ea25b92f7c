//! Reports of every kind of problem. The pages are XML too, so a strict parser can read them.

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

fn parse(text: &str) -> Xml<'_> {
    Xml::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() }).unwrap()
}

/// The names of the figures, with one for all the frames of a slider. The page must fetch nothing.
fn outline(document: &Document) -> String {
    let html = document.to_html();
    let page = parse(&html);
    let mut addresses = page.descendants().filter_map(|node| node.attribute("href").or(node.attribute("src")));
    assert!(addresses.all(|address| address.starts_with('#') || address.starts_with("data:")));
    for slider in
        page.descendants().filter(|node| node.attribute("class").is_some_and(|class| class.starts_with("slider")))
    {
        let frames = Vec::from_iter(slider.children().filter(|node| node.has_attribute("data-label")));
        let input = slider.descendants().find(|node| node.has_tag_name("input")).unwrap();
        let [last, start] = ["max", "value"].map(|name| input.attribute(name).unwrap().parse::<usize>().unwrap());
        assert_eq!(frames.len(), last + 1);
        assert!(frames.iter().enumerate().all(|(index, frame)| frame.has_attribute("hidden") == (index != start)));
    }
    let name = |(name, _): &(String, _)| name.split_once('-').map_or(name.clone(), |(stem, _)| format!("{stem}*"));
    let mut names = Vec::from_iter(document.figures().iter().map(name));
    names.dedup();
    names.join(" ")
}

#[test]
fn each_kind_of_problem_gets_its_own_figures() {
    for (parts, expected) in [
        (&[ODE][..], "fields residuals errors training conflicts"),
        (&[LINE, STEADY], "geometry fields residuals interfaces training conflicts"),
        (&[LINE, HEAT], "geometry fields profiles* residuals interfaces training conflicts"),
        (&[SOLID, STEADY], "geometry fields* residuals* training conflicts"),
    ] {
        assert_eq!(outline(&report(&run(parts))), expected);
    }
}

#[test]
fn a_run_on_cells_shows_its_refinement_and_its_outputs_and_no_collocation_points() {
    let (of_time, of_space) = ("outputs: {peak: {value: u, time: 0}}", "outputs: {peak: {max: u}}");
    for (parts, expected) in [
        (&[ODE, of_time][..], "fields residuals errors refinement"),
        (&[LINE, STEADY, of_space], "geometry fields residuals interfaces refinement"),
        (&[LINE, HEAT, of_space], "geometry fields profiles* residuals interfaces refinement"),
    ] {
        let text = parts.join("\n") + "\ntraining: {tolerance: 1e-2}";
        let problem = Source::from_text("test", &text, ".").load().unwrap();
        let document = report(&Run { solution: solve(&problem, &Options::default(), &mut ()).unwrap(), problem });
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
        assert!(!page.descendants().any(|node| node.tag_name().name() == "script"));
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
    assert_eq!(outline(&report(&run)), "geometry fields profiles* residuals interfaces");
}

#[test]
fn only_runs_of_the_same_variables_share_a_figure_of_fields() {
    let [line, ode] =
        [("line", run(&[LINE, STEADY])), ("ode", run(&[ODE]))].map(|(label, run)| (label.to_owned(), run));
    assert_eq!(outline(&compare(&[line.clone(), ode.clone()])), "training");
    assert_eq!(outline(&compare(&[line.clone(), ode, line])), "training field*");
}
