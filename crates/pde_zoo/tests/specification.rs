//! One specification, however it was built, gives one problem, and a change to it is what gets saved.

use seamline_pde_zoo::specification::{Basis, Kan, Optimizer, Phase, Setting};
use seamline_pde_zoo::{Form, NetSettings, Partition, Problem, Source, Specification, Statement, builtins};
use serde_json::json;

fn rod() -> Statement {
    Statement::new(&["x"]).domain(Form::cuboid(&[[0.0, 1.0]])).equation("-u_xx = 1").elsewhere(&["u = 0"])
}

/// What a solver reads of a problem, as text that is the same for equal problems.
fn meaning(problem: &Problem) -> String {
    let subdomains = problem.subdomains.iter().map(|q| {
        let rules = Vec::from_iter(q.boundary.iter().map(|rule| (&rule.selector, &rule.conditions)));
        format!(
            "{:?}",
            (&q.name, &q.equations, rules, &q.shares, &q.initial, &q.data, &q.points, &q.net, &q.sampling, &q.exact)
        )
    });
    let settings = (&problem.training, &problem.interfaces.couplings, &problem.interfaces.jumps, &problem.outputs);
    let axes = (problem.variables(), &problem.time, &problem.periodic, problem.geometry.bounds());
    format!("{:?}", (Vec::from_iter(subdomains), settings, axes, &problem.unknowns, &problem.reference, &problem.files))
}

#[test]
fn a_files_specification_compiles_to_the_same_problem_and_survives_json() {
    let page = include_str!("../../../docs/problem-file.md");
    let examples = page.split("```yaml").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned());
    for text in examples.chain(builtins().iter().map(|builtin| builtin.text())) {
        let problem = Source::from_text("example", &text, "").load().unwrap();
        let again = problem.specification.compile().unwrap();
        assert_eq!(meaning(&again), meaning(&problem), "{text}");
        assert_eq!(again.specification, problem.specification, "{text}");
        assert_eq!(again.source().load().unwrap().specification, problem.specification, "{text}");

        let json = serde_json::to_string(&problem.specification).unwrap();
        assert_eq!(serde_json::from_str::<Specification>(&json).unwrap(), problem.specification, "{text}");
    }
}

#[test]
fn a_statement_is_the_specification_of_the_same_file() {
    let file = "
name: problem
coordinates: x
domain: {box: [[0.0, 1.0]]}
equations: -u_xx = 1
boundary: {condition: u = 0}
training: {phases: {optimizer: bfgs, steps: 5}}";
    let from_file = Source::from_text("rod.yaml", file, "").load().unwrap();
    let phase = Phase { optimizer: Some(Optimizer::Bfgs), steps: Some(5.into()), ..Phase::default() };
    let typed = rod().edit(|rod| rod.training.phases.push(phase));
    let by_path = rod().set(&["training", "phases"], json!([{"optimizer": "bfgs", "steps": 5}]));
    for statement in [typed, by_path] {
        assert_eq!(statement.specification().unwrap(), from_file.specification);
        assert_eq!(meaning(&statement.load().unwrap()), meaning(&from_file));
    }
}

#[test]
fn an_edit_reaches_the_compiled_problem_and_its_text() {
    let problem = Source::open("inverse-diffusivity").load().unwrap();
    let edited = problem
        .edit(|problem| {
            problem.unknowns["C"].start = Some((0.1 + 0.2).into());
            problem.split.insert("x".into(), 3.into());
            problem.net.basis = Setting::Given(Basis::Kan(Kan { rbf: Some(4.into()), ..Kan::default() }));
        })
        .unwrap();
    assert_eq!((problem.partition, edited.partition), (Partition::Whole, Partition::Split));
    assert_eq!((edited.unknowns[0].start, edited.subdomains.len()), (0.1 + 0.2, 3));
    assert_eq!(meaning(&Source::from_text("saved", &edited.text, "").load().unwrap()), meaning(&edited));
}

#[test]
fn an_edit_keeps_files_and_closures_with_no_use_of_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("readings.csv");
    std::fs::write(&path, "x,u\n0.5,2").unwrap();
    let stated = rod().closure("lift", |point| point[0]).point(&[0.5], "u = lift");
    let problem = stated.set(&["data"], path.to_str().unwrap()).load().unwrap();
    drop(folder);
    let edited = problem.edit(|rod| rod.name = Some("other".into())).unwrap();
    assert_eq!(meaning(&edited), meaning(&problem));
    assert_eq!((edited.name.as_str(), edited.closures.len()), ("other", 1));
}

#[test]
fn an_edit_remembers_the_files_that_a_run_must_not_overwrite() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("problem.yaml");
    std::fs::write(&path, "extends: robin").unwrap();
    let edited = Source::open(&path).load().unwrap().edit(|problem| problem.name = None).unwrap();
    assert_eq!(edited.read_from, [path]);
}

#[test]
fn a_subdomain_can_clear_a_top_level_setting() {
    let problem = Source::open("poisson2d").set("net.hidden=[4]").load().unwrap();
    let edited = problem.edit(|problem| problem.subdomains["left"].net.hidden = Setting::Cleared).unwrap();
    assert_eq!(*edited.subdomains[0].net, NetSettings::default());
    assert_eq!(edited.subdomains[1].net.hidden, Some(vec![4]));
}

#[test]
fn a_specification_may_extend_a_built_in() {
    let specification = Specification { extends: Some("robin".into()), ..Specification::default() };
    let problem = Source::from(specification).load().unwrap();
    assert_eq!(problem.text, Source::open("robin").load().unwrap().text);
}

#[test]
fn faults_are_underlined_in_the_specification_written_out() {
    let deep = (0..100).fold(Form::ball(&[0.0], 1.0), |form, _| form.named("a").union(Form::ball(&[0.0], 1.0)));
    assert!(rod().domain(deep).load().unwrap_err().to_string().contains("nests more than 64 deep"));
    let cases = [
        (rod().parameter("k", 2).initial("u = k*q"), "q", "unknown name `q`"),
        (rod().domain(Form::ball(&[0.0], -1.0)), "-1.0", "radius"),
        (rod().domain(Form::ball(&[f64::NAN], 1.0)), "NaN", "unknown name"),
        (rod().domain(Form::cuboid(&[[0.0, 1.0]; 2])), "- - 0.0", "a list of 1 intervals"),
        (rod().set(&["net", "hiden"], 4).equation("u = 0"), "hiden", "did you mean `hidden`?"),
        (rod().set(&["net", "basis"], "relu"), "relu", "one of `tanh`, `sine` or a map"),
    ];
    for (statement, underlined, phrase) in cases {
        let faults = statement.load().unwrap_err();
        assert_eq!(faults.iter().next().unwrap().location().unwrap().text(), underlined, "{faults}");
        assert!(faults.to_string().contains(phrase), "{faults}");
    }
    let unknown_key = serde_json::from_str::<Specification>(r#"{"equatoins": []}"#).unwrap_err();
    assert!(unknown_key.to_string().contains("did you mean `equations`?"), "{unknown_key}");
}
