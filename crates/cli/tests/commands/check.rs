use serde_json::json;

use crate::{Desk, assert_mentions, assert_refused, json, stderr, stdout};

#[test]
fn a_valid_problem_is_outlined_and_nothing_is_written() {
    let desk = Desk::new();
    let expected = "\
rod: u of x
subdomains:
  soft: x in [0, 1]; 1 equation
  hard: x in [1, 2]; 1 equation
faces:
  soft, x = 0: u = exact (boundary.0)
  hard, x = 2: u = exact (boundary.0)
interfaces:
  soft|hard: touch; match the value of u, the flux of equation 1
terms:
  equation soft
  equation hard
  boundary soft
  boundary hard
  interface soft|hard
";
    desk.run("check rod.yaml").success().stdout(expected).stderr("");
    assert_eq!(desk.list("."), ["rod.yaml"]);
}

#[test]
fn a_face_lists_each_rule_with_its_share() {
    let desk = Desk::new();
    let rules = "boundary: [{where: y == 0 and x < 0.01, condition: T = 400}, {condition: T = 300}]";
    desk.write("spot.yaml", format!("extends: cooling-plate\n{rules}"));
    let object = json(&desk.run("check spot.yaml --json").success());
    let is_floor = |face: &&serde_json::Value| face["bounds"]["y"] == json!([0.0, 0.0]);
    let rules = &object["faces"].as_array().unwrap().iter().find(is_floor).unwrap()["rules"];
    assert_eq!((&rules[0]["conditions"], &rules[1]["rule"]), (&json!(["T = 400"]), &json!(1)));
    assert!((rules[0]["share"].as_f64().unwrap() - 0.25).abs() < 0.01, "{rules}");
}

#[test]
fn unknowns_data_and_periods_are_listed() {
    let desk = Desk::new();
    let outcome = desk.run("check inverse-diffusivity --set periodic=x --set boundary=null").success();
    let phrases = ["time: t in [0, 1]", "x = -1: periodic", "C: starts at 2, above 0", "10 rows of u", "data domain"];
    assert_mentions(stdout(&outcome), &phrases);
}

#[test]
fn all_faults_come_at_once() {
    let desk = Desk::new();
    let faulty = "check rod.yaml --set net.hiden=4 --set equations.0=lapp(u)=0";
    assert_refused(desk.run(faulty), &["did you mean `hidden`?", "did you mean `lap`?"]);
    let object = json(&desk.run(&format!("{faulty} --json")).code(2));
    let first = json!({
        "message": "unknown function `lapp`", "help": "did you mean `lap`?", "file": "--set", "line": 1, "column": 13,
    });
    assert_eq!((&object["valid"], &object["errors"][0]), (&json!(false), &first));
    assert_eq!(object["errors"].as_array().unwrap().len(), 2);
}

#[test]
fn doubts_are_warnings() {
    let desk = Desk::new();
    let cases = [
        ["u_xx + pi^2*u = 0", "u = 0", "warning: u = 0 satisfies every condition"],
        ["-u_xx = 1", "dn(u) = 0", "warning: only derivatives of u are given"],
        ["u_xxxx = 1", "u = 0", "warning: equations of this order need 4 conditions"],
    ];
    for [equation, condition, warning] in cases {
        let rest = format!("equations: {equation}\nboundary: {{condition: {condition}}}");
        desk.write("doubtful.yaml", format!("coordinates: [x]\ndomain: {{box: {{x: [0, 1]}}}}\n{rest}"));
        let outcome = desk.run("check doubtful.yaml --json").success();
        assert_mentions(stderr(&outcome), &[warning]);
        assert_eq!(json(&outcome)["warnings"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_drawing_goes_to_a_picture_or_a_page_and_to_nothing_else() {
    let desk = Desk::new();
    for (name, tag) in [("rod.svg", "<svg"), ("rod.html", "<html")] {
        desk.run(&format!("check rod.yaml --draw {name}")).success();
        assert_mentions(str::from_utf8(&desk.read(name)).unwrap(), &[tag, "soft"]);
    }
    assert_refused(desk.run("check rod.yaml --draw rod.yaml"), &[".svg or .html"]);
    assert_refused(desk.run("check fast-oscillator --draw none.svg"), &["no geometry"]);
}

#[test]
fn the_schema_is_printed() {
    let schema = json(&Desk::new().run("schema").success());
    assert!(schema["properties"]["equations"]["description"].is_string());
}
