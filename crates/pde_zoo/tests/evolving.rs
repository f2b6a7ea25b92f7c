//! Time, periods, unknowns, observations and jumps are read as they are meant.

use std::fs;

use seamline_expr::Var;
use seamline_pde_zoo::{Problem, Sequence, Source, Unknown};

fn load(name: &str, assignments: &[&str]) -> Problem {
    assignments.iter().copied().fold(Source::open(name), Source::set).load().unwrap()
}

#[test]
fn time_follows_the_coordinates_however_it_is_written() {
    for spelling in ["time={t: [0, 1]}", "time=[0, 2/2]", "coordinates=[x, t]"] {
        let problem = load("two-mode-wave", &[spelling, "split={x: 2, t: 3}"]);
        assert_eq!(problem.variables(), ["x", "t"]);
        assert_eq!((problem.span(), problem.subdomains.len()), (Some([0.0, 1.0]), 2));
        assert_eq!(problem.time.as_ref().unwrap().slabs, Some(3));
        assert_eq!([[0.7, 1.0], [0.7, 1.1]].map(|point| problem.locate(&point)), [Some(1), None]);
    }
    let slab = load("two-layer-slab", &["time=[0, 1]", "split={t: 2}"]);
    assert_eq!((slab.subdomains.len(), slab.time.as_ref().unwrap().slabs), (2, Some(2)));
}

#[test]
fn conditions_may_be_maps() {
    let listed = load("two-mode-wave", &["initial=[u = sin(pi*x), u_t = 0]"]);
    for spelling in ["{u: sin(pi*x), u_t: 0, u_x: null}", "[u: sin(pi*x), u_t = 0]"] {
        let mapped = load("two-mode-wave", &[&format!("initial={spelling}"), "boundary.0.condition={u: 0}"]);
        let [listed, mapped] = [&listed, &mapped].map(|problem| &problem.subdomains[0]);
        assert_eq!(mapped.initial, listed.initial);
        assert_eq!(mapped.boundary[0].conditions, listed.boundary[0].conditions);
        assert_eq!(mapped.boundary[0].written, ["u = 0"]);
    }
}

#[test]
fn an_ode_needs_no_space_and_takes_conditions_at_any_instant() {
    assert!(load("fast-oscillator", &["coordinates=null", "boundary=[]", "data=[]", "unknowns=[]"]).is_causal());
    let problem = load("fast-oscillator", &["initial=u = 1", "points={at: 1, condition: u = 0}"]);
    assert_eq!(problem.subdomains[0].points[0].instant, Some(1.0));
    assert!(!problem.is_causal());
}

#[test]
fn initial_conditions_are_counted_by_what_they_can_set() {
    let enough: [&[&str]; 4] = [
        &["initial=[u + u_t = 1, u = 0]"],
        &["initial=null", "periodic=t"],
        &["fields=[u, p]", "equations=[u_t = p, p = -u]", "initial=u = 1"],
        &["fields=[u, v]", "equations=[u_t + v_t = -u, u = v]", "initial=u = 1"],
    ];
    for assignments in enough {
        assert!(load("fast-oscillator", assignments).warnings.is_empty());
    }
}

#[test]
fn periodic_ends_are_not_walls() {
    let problem = load("cooling-plate", &["periodic=[x]"]);
    let walls = &problem.subdomains[0].walls;
    assert_eq!((problem.periodic.clone(), walls.len()), (vec![0], 2));
    assert!(walls.iter().all(|wall| wall.as_box().unwrap().1.x == 0.0));
}

#[test]
fn a_rule_may_hold_for_a_while() {
    let problem = load("burgers", &["boundary=[{where: x == 1 and t < 0.25, condition: u = 1}, {condition: u = 0}]"]);
    let shares = &problem.subdomains[0].shares;
    assert_eq!(shares[0], [(1, 1.0)].into());
    assert!((shares[1][&0] - 0.25).abs() < 1e-3, "{shares:?}");
}

#[test]
fn unknowns_start_where_they_are_told_or_in_the_middle() {
    let cases = [
        ("3", 3.0, None, None),
        ("{min: 1, max: 1e4}", 100.0, Some(1.0), Some(1e4)),
        ("{min: 0, max: 3}", 1.5, Some(0.0), Some(3.0)),
        ("{start: 2, min: -.inf, max: .inf}", 2.0, None, None),
    ];
    for (written, start, min, max) in cases {
        let problem = load("inverse-diffusivity", &[&format!("unknowns.C={written}")]);
        assert_eq!(problem.unknowns, [Unknown { name: "C".to_owned(), start, min, max }]);
        assert!(problem.subdomains[0].equations[0].left.vars().contains(&Var::Unknown(0)));
    }
}

#[test]
fn observations_go_to_their_subdomains_and_travel_with_the_problem() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.csv"), "T,t,x,y\n310,1,0.03,0.01\n320,2,0.01,0.01\n").unwrap();
    fs::write(folder.path().join("b.csv"), "Time (s);X;Y;T (K)\n3;0,040001;0;300\n").unwrap();
    let file = "extends: cooling-plate\nsplit: {x: 2}\ndata: [a.csv, {file: b.csv}, {table: \"x y t T\\n0 0 0 1\"}]";
    let problem = Source::from_text("measured", file, folder.path()).load().unwrap();
    drop(folder);
    let problem = problem.source().load().unwrap();
    let rows = |index: usize| {
        let tables = problem.subdomains[index].data.iter();
        Vec::from_iter(tables.map(|table| (table.points.row(0)[2], table.values[0].clone().unwrap())))
    };
    assert_eq!(rows(0), [(2.0, vec![320.0]), (0.0, vec![1.0])]);
    assert_eq!(rows(1), [(1.0, vec![310.0]), (3.0, vec![300.0])]);
}

#[test]
fn a_field_with_data_needs_no_equation() {
    let problem = load("inverse-diffusivity", &["unknowns=null", "fields=[u, C]"]);
    let subdomain = &problem.subdomains[0];
    assert_eq!((subdomain.equations.len(), subdomain.data[0].values[1].as_ref()), (1, None));
}

#[test]
fn a_jump_is_read_in_the_first_subdomain() {
    let jumps = "interfaces.jumps={between: [copper, glass], value: k, flux: {T: 2*k}}";
    let jump = load("two-layer-slab", &[jumps, "reference=null"]).interfaces.jumps[0].clone();
    let [value, flux] = [jump.values, jump.fluxes].map(|formulas| formulas[0].as_ref().unwrap().as_constant());
    assert_eq!((jump.between, value, flux), ([1, 0], Some(400.0), Some(800.0)));
}

#[test]
fn sequences_and_weights_are_read() {
    for (word, sequence) in
        [("sobol", Sequence::Sobol), ("latin-hypercube", Sequence::LatinHypercube), ("grid", Sequence::Grid)]
    {
        let problem = load("robin", &[&format!("sampling.sequence={word}")]);
        assert_eq!(problem.subdomains[0].sampling.sequence, Some(sequence));
    }
    let weights = load("inverse-diffusivity", &["training.weights={initial: 2, data: 3}"]).training.weights;
    assert_eq!((weights.initial, weights.data, weights.boundary), (Some(2.0), Some(3.0), None));
}

#[test]
fn signs_of_an_ill_posed_problem_are_warnings() {
    let cases: [(&str, &[&str], &str); 6] = [
        ("cantilever", &["boundary={condition: w = 0}"], "need 4 conditions at the ends or at points, and there are 2"),
        (
            "neumann-hole",
            &["equations=lap(lap(u)) = 1", "boundary.0.condition=[u = 0, dn(u) = 0]"],
            "`boundary.1` has 1",
        ),
        ("cavity", &["boundary.0.condition=v = 0"], "need 2 conditions on each part"),
        ("inverse-diffusivity", &["data=null"], "nothing seems to determine `C`"),
        ("burgers", &["initial.1=u_t = 0"], "already decide `u_t`"),
        (
            "robin",
            &["coordinates=[x, t]", "domain.box.t=[0, 1]", "equations=u_t = lap(u)", "boundary.2={condition: []}"],
            "`lap`",
        ),
    ];
    for (name, assignments, phrase) in cases {
        let warnings = load(name, assignments).warnings.clone();
        assert!(matches!(&warnings[..], [warning] if warning.contains(phrase)), "{name}: {warnings:?}");
    }
}

#[test]
fn conditions_in_other_places_count() {
    let pinned = "points=[{at: 0.3, condition: w = 0}, {at: 0.6, condition: w = 0}]";
    let cases: [(&str, &[&str]); 3] = [
        ("cantilever", &["boundary={condition: w = 0}", pinned]),
        ("cantilever", &["boundary.0.condition.2=w_xx = 1", "boundary.1.condition=w_xxx = 0"]),
        ("inverse-diffusivity", &["data=null", "boundary.0.condition=[u = 0, u_x = -pi*exp(-t)]"]),
    ];
    for (name, assignments) in cases {
        assert_eq!(load(name, assignments).warnings, [""; 0]);
    }
}
