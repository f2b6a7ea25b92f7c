//! Faulty problems are refused with their cause, at their place.

use std::fs;

use seamline_pde_zoo::{Diagnostics, Reference, Source};

const PLATE: &str = "\
coordinates: [x, y]
parameters: {k: 2}
domain: {box: {x: [0, 1], y: [0, 1]}}
equations:
  - k*lap(u) = 1
boundary:
  - {where: x == 0, condition: u = 1}
  - {condition: u = 0}
";

fn source(text: &str) -> Source {
    Source::from_text("plate.yaml", text, "")
}

fn refusal(text: &str) -> Diagnostics {
    source(text).load().map(drop).unwrap_err()
}

/// Asserts that there is one diagnostic, what it underlines, and a phrase of it.
#[track_caller]
fn assert_only(faults: &Diagnostics, underlined: &str, phrase: &str) {
    let [fault] = faults.iter().collect::<Vec<_>>()[..] else { panic!("{faults}") };
    assert_eq!(fault.location().unwrap().text(), underlined, "{faults}");
    assert!(format!("{} {}", fault.message(), fault.help().unwrap_or("")).contains(phrase), "{faults}");
}

#[test]
fn independent_faults_are_shown_together() {
    let text = PLATE.replace("k*lap(u)", "k*lapp(u)").replace("where", "wehre");
    let expected = "\
error: unknown function `lapp`
 --> plate.yaml:5:7
  |
5 |   - k*lapp(u) = 1
  |       ^^^^
  |
  = help: did you mean `lap`?

error: unknown key `wehre`
 --> plate.yaml:7:6
  |
7 |   - {wehre: x == 0, condition: u = 1}
  |      ^^^^^
  |
  = help: did you mean `where`?";
    assert_eq!(refusal(&text).to_string(), expected);
}

#[test]
fn faults_in_the_file_are_underlined() {
    // What to replace, with what, the text underlined and a phrase of the diagnostic.
    let cases = [
        ["equations", "equatoins", "equatoins", "did you mean `equations`?"],
        ["k*lap(u) = 1", "\"k*lap(u) = π*q\"", "q", "unknown name `q`"],
        ["k*lap(u) = 1", ">-\n    k*lap(u)\n    = 1 + q", "q", "unknown name `q`"],
        ["{k: 2}", "{k: 7,800}", "7", "YAML ends `7,800` at the comma"],
        ["{k: 2}", "{k: 1,000,000*x, h: 1}", "1", "`1,000,000*x` at the comma"],
        ["u = 1}", "{u: 1,5}}", "1", "a decimal point"],
        ["u = 1}", "u = 1,5}", "u = 1", "a decimal point"],
        ["{k: 2}", "{k: 2}\nunknowns: {c: 0,5}", "0", "`0,5` at the comma"],
        ["{k: 2}", "{k: 2, h:3}", "h:3", "a space after the colon"],
        ["{k: 2}", "{k: 2, h = 3}", "h = 3", "`name: value`"],
        ["{k: 2}", "{k: 2, W/m/K}", "W/m/K", "a key with no value"],
        ["{k: 2}", "{k: 2, <<: 3}", "3", "a map to merge"],
        ["{k: 2}", "{k: 2, k: 3}", "k", "given twice"],
        ["{k: 2}", "{k: 2*b, b: c, c: k}", "k", "cycle: b -> c -> k -> b"],
        ["{k: 2}", "{k: 2*q}", "q", "unknown name `q`"],
        ["{k: 2}", "{k: 2, x: 1}", "x", "already a coordinate"],
        ["u = 1}", "u = max(x, y)}", "u = max(x", "quotes: \"u = max(x, y)\""],
        ["u = 1}", "[u = min(x, 1, y), u_x = 0]}", "u = min(x", "\"u = min(x, 1, y)\""],
        ["u = 1}", "x = 1}", "x = 1", "depends on no field"],
        ["u = 1}", "u = 1/x}", "u = 1/x", "not a finite number at x = 0.0"],
        ["u = 1}", "u = 1, u_x = 0}", "u_x = 0", "square brackets"],
        ["u = 1}", "{u = 1}}", "u = 1", "square brackets"],
        ["{condition: u = 0}", "u = 0", "u = 0", "write `{condition: u = 0}`"],
        ["k*lap(u) = 1", "k*lap(u) = u_t", "u_t", "add `time: {t: [0, 1]}`"],
        ["parameters", "initial: u = 0\nparameters", "initial", "needs a `time`"],
        ["x == 0", "inlet", "inlet", "no shape is named `inlet`"],
        ["x == 0", "x == 0 and y == 0", "x == 0 and y == 0", "belongs in `points`"],
        ["x == 0", "u > 0", "u", "not known before solving"],
        ["  - {condition: u = 0}", "", "boundary", "no condition covers the boundary at x = "],
        ["x: [0, 1]", "x: [1, 0]", "[1, 0]", "is empty"],
        ["x: [0, 1]", "x: [0, 2*y]", "2*y", "expected a constant"],
        ["box", "cylinder", "cylinder", "needs 3 coordinates"],
        ["coordinates: ", "coordinates:\u{a0}", ":", "line 1 has a no-break space"],
        ["  - k*lap", "\t- k*lap", "\t", "spaces, not tabs"],
    ];
    for [old, new, underlined, phrase] in cases {
        assert_only(&refusal(&PLATE.replace(old, new)), underlined, phrase);
    }
}

#[test]
fn faults_in_an_override_point_at_the_argument() {
    let cases = [
        ["net.hiden=[4]", "hiden", "did you mean `hidden`?"],
        ["net.hidden=[16, 1e9]", "1e9", "from 1 to 2048"],
        ["net={kind: dense, rank: 4}", "rank", "no `rank`"],
        ["net={basis: {rbf: 5}, frequency: 9}", "frequency", "no `frequency`"],
        ["sampling.interior=1e12", "1e12", "from 1 to 10000000"],
        ["sampling.interior=1e7", "1e7", "at most 4000000 points without `training.phases`"],
        ["sampling.interior={grid: 16000}", "{grid: 16000}", "at most 134217728 points"],
        ["sampling.interior.grid=[8, 8, 8]", "[8, 8, 8]", "a list of 2"],
        ["sampling.interior={grid: 8, pool: 2, batch: 3}", "3", "from 1 to 2"],
        ["training.phases.0={optimizer: bfgs, surgery: pcgrad}", "surgery", "only `adam`"],
        ["training.phases.0.optimizer=adma", "adma", "did you mean `adam`?"],
        ["training.weights.boundary=-1", "-1", "0 or more"],
        ["interfaces.match=[valeu]", "valeu", "did you mean `value`?"],
        ["equations=[u_x = 0, u_y = 0]", "[u_x = 0, u_y = 0]", "for each field (`u`), found 2"],
        ["boundary.2={where: y == 1, condition: u = 2}", "y == 1", "the first match wins"],
        ["boundary.5.where=y == 1", "5", "a list of 2"],
        ["points=[{at: [2, 0], condition: u = 0}]", "[2, 0]", "x = 2.0, y = 0.0 is outside"],
        ["reference=fen", "fen", "did you mean `fem`?"],
        ["reference=known.csv", "known.csv", "`{file: path}`"],
        ["points={at: {x: 0}, condition: u = 0}", "{x: 0}", "in the order `[x, y]`"],
        ["reference.file=absent.csv", "absent.csv", "`absent.csv`"],
        ["split={x: 100, y: 100}", "{x: 100, y: 100}", "at most 4096 subdomains"],
        ["net.rank", "net.rank", "`key.path=value`"],
    ];
    for [argument, underlined, phrase] in cases {
        let faults = source(PLATE).set(argument).load().map(drop).unwrap_err();
        assert_only(&faults, underlined, phrase);
        assert!(faults.iter().all(|fault| fault.location().unwrap().file() == "--set"));
    }
}

#[test]
fn faults_of_time_periods_unknowns_data_and_jumps_are_underlined() {
    let (wave, ode, inverse, slab) = ("two-mode-wave", "fast-oscillator", "inverse-diffusivity", "two-layer-slab");
    // A built-in, overrides, the text underlined and a phrase of the diagnostic.
    let cases: &[(&str, &[&str], &str, &str)] = &[
        (wave, &["time=5"], "5", "such as `{t: [0, 1]}`"),
        (wave, &["time={start: 0, end: 1}"], "{start: 0, end: 1}", "one name with an interval"),
        (wave, &["time=[1, 0]"], "[1, 0]", "time runs forward"),
        (wave, &["time=[1e12, 1e12 + 1]"], "[1e12, 1e12 + 1]", "clearly after"),
        (wave, &["time={pi: [0, 1]}"], "pi", "already a constant"),
        (wave, &["coordinates=[t, x]"], "t", "`time` names it"),
        (wave, &["initial.0=sin(x)"], "sin(x)", "as in `u = sin(x)`"),
        (wave, &["initial_conditions=u = 0"], "initial_conditions", "did you mean `initial`?"),
        (wave, &["training.weights.interface_residuals=1"], "interface_residuals", "mean `interface_residual`?"),
        (wave, &["equations=du/dt = 1"], "du", "like `u_t`"),
        (wave, &["initial=null"], "t", "for `u` is missing"),
        (wave, &["initial.1=u = 0"], "u = 0", "gives this a value already"),
        (wave, &["initial.1=u_x = 0"], "initial", "for `u_t` is missing"),
        (wave, &["initial={u: 1/(t*x), u_t: 0}"], "1/(t*x)", "not a finite number"),
        (wave, &["initial={w: 0, u_t: 0}"], "w", "unknown name `w`"),
        (wave, &["initial={x: 0, u_t: 0}"], "0", "depends on no field"),
        (wave, &["initial.0={condition: u = 0}"], "condition", "list the equations themselves"),
        (wave, &["boundary.1={where: t == 0, condition: u = 1}"], "t == 0", "the first time has `initial`"),
        (wave, &["points={at: [0.5, 2], condition: u = 0}"], "[0.5, 2]", "t = 2.0 is outside"),
        (wave, &["split.t=2000"], "2000", "from 1 to 1024"),
        (wave, &["periodic=[x]"], "{condition: u = 0}", "`periodic` joins"),
        (wave, &["periodic=[y]", "boundary=null"], "y", "expected one of `x`, `t`"),
        (wave, &["guess={u: 1}"], "guess", "marched through time"),
        (slab, &["guess={T: 2*T}"], "T", "not known before solving"),
        (slab, &["guess={T: log(-1 - x)}"], "log(-1 - x)", "not a finite number"),
        (wave, &["reference=fem"], "{t: [0, 1]}", "`reference: fem` is for"),
        (ode, &["equations=u_t = lap(u)"], "lap(u)", "no coordinate of space"),
        (ode, &["boundary={where: t == 0, condition: u = 1}"], "boundary", "use `initial` and `points`"),
        (ode, &["initial=null", "points=[{at: 1, condition: u = 0}, {at: 1, condition: 2*u = 0}]"], "t", "`u_t`"),
        ("helmholtz2d", &["periodic=x"], "x", "no flat ends"),
        (
            "kovasznay",
            &["domain={polygon: [[0, 0], [1, 0], [1, 2], [0, 1]]}", "periodic=x"],
            "x",
            "nothing lies opposite",
        ),
        (inverse, &["unknowns=[C]"], "[C]", "first guesses"),
        (inverse, &["unknowns.C=[0, 9]"], "[0, 9]", "`start`, `min`, `max`"),
        (inverse, &["unknowns.C={min: 0}"], "{min: 0}", "`start` is missing"),
        (inverse, &["unknowns.C.start=0"], "0", "inside the bounds"),
        (inverse, &["unknowns.D=1"], "D", "no equation or condition depends on `D`"),
        (inverse, &["unknowns.x=1"], "x", "already a coordinate"),
        (inverse, &["parameters.C=1"], "C", "already an unknown"),
        (inverse, &["reference.exact.u=C*x"], "C", "not known before solving"),
        (inverse, &["split.t=2"], "t", "slab after slab"),
        (inverse, &["data=absent.csv"], "absent.csv", "cannot read"),
        (inverse, &["data.file=b.csv"], "file", "cannot go with `table`"),
        (inverse, &["data.table=x t u"], "x t u", "it has no rows"),
        (inverse, &["data.table=x t v"], "x t v", "a column for a field (`u`)"),
        (inverse, &["data.table=x u"], "x u", "with the columns `x`, `t`"),
        (inverse, &["data.table=|\n x t u\n 0 2 1"], "x t u\n 0 2 1", "row 2: x = 0.0, t = 2.0 is outside"),
        (slab, &["fields=[T, q]"], "- div(k*grad(T)) = 0", "needs `data`"),
        (slab, &["time=[0, 1]", "split={x: 2, t: 2}"], "split", "split time alone"),
        (slab, &["interfaces.jumps={between: [glas, copper], value: 1}"], "glas", "did you mean `glass`?"),
        (slab, &["interfaces.jumps={between: [glass, glass], value: 1}"], "[glass, glass]", "do not touch"),
        (slab, &["interfaces.jumps={between: [glass, copper]}"], "{between: [glass, copper]}", "`value` or `flux`"),
        (slab, &["interfaces={match: value, jumps: {between: [glass, copper], flux: 1}}"], "jumps", "with `match`"),
        (
            slab,
            &["interfaces.jumps=[{between: [glass, copper], flux: 1}, {between: [copper, glass], value: 1}]"],
            "[copper, glass]",
            "a jump already",
        ),
        (slab, &["equations=T_y = 1", "interfaces.jumps={between: [glass, copper], flux: 1}"], "flux", "has no flux"),
        ("sine-gordon3d", &["interfaces.jumps={between: [left, right], value: 1}"], "[left, right]", "overlap"),
    ];
    for (name, assignments, underlined, phrase) in cases {
        let source = assignments.iter().copied().fold(Source::open(name), Source::set);
        assert_only(&source.load().map(drop).unwrap_err(), underlined, phrase);
    }
}

#[test]
fn finite_elements_refuse_what_they_cannot_solve() {
    let plate = format!("{PLATE}reference: fem\n");
    let problem = source(&plate).load().unwrap();
    assert!(matches!(source(&problem.text).load().unwrap().reference, Some(Reference::Fem)));

    let anisotropic = "subdomains:
  a: {shape: {box: {x: [0, 0.5], y: [0, 1]}}}
  b: {shape: rest, equations: u_xx + 3*u_yy = 0}
interfaces: {match: [value, gradient]}
reference";
    let partitioned = "subdomains:
  a: {shape: {box: {x: [0, 0.5], y: [0, 1]}}, equations: lap(u) = 0}
  b: {shape: rest, equations: lap(3*u) = 0}
reference";
    let other_flux = anisotropic.replace("u_xx + 3*u_yy", "div(3*grad(u))");
    let cases = [
        ["reference", partitioned, "lap(3*u) = 0", "what is continuous beside `a`"],
        ["reference", &other_flux, "div(3*grad(u)) = 0", "what is continuous beside `a`"],
        ["k*lap(u) = 1", "u*lap(u) = 1", "u*lap(u) = 1", "found it nonlinear"],
        ["k*lap(u) = 1", "lap(lap(u)) = 1", "lap(lap(u)) = 1", "found order 4"],
        ["k*lap(u) = 1", "u_x = 1", "u_x = 1", "found order 1"],
        ["k*lap(u) = 1", "u_xx = u_y", "u_xx = u_y", "elliptic"],
        ["k*lap(u) = 1", "lap(u) = 3*u_xy", "lap(u) = 3*u_xy", "elliptic"],
        ["k*lap(u) = 1", "u_xx = (x - 0.5)*u_yy", "u_xx = (x - 0.5)*u_yy", "it is not at x = "],
        ["k*lap(u) = 1", "lap(u) = 1\n  - lap(v) = u\nfields: [u, v]", "[u, v]", "one field, found 2"],
        ["u = 1}", "dn(u) = u^4}", "dn(u) = u^4", "`boundary.0`: expected it to be linear"],
        ["u = 1}", "u_xx = 0}", "u_xx = 0", "at most first derivatives"],
        ["u = 1}", "u_y = 0}", "u_y = 0", "found neither at x = 0.0"],
        ["u = 1}", "[]}", "[]", "one condition, found 0"],
        ["u = 1}", "[u = 1, u_x = 0]}", "[u = 1, u_x = 0]", "one condition, found 2"],
        [
            "reference",
            "points: {at: [0.5, 0.5], condition: u = 1}\nreference",
            "{at: [0.5, 0.5], condition: u = 1}",
            "inside",
        ],
        [
            "reference",
            "points: {at: [0, 0], condition: u_x = 1}\nreference",
            "{at: [0, 0], condition: u_x = 1}",
            "derivative",
        ],
        ["reference", anisotropic, "u_xx + 3*u_yy = 0", "anisotropy differs from that in `a`"],
    ];
    for [old, new, underlined, phrase] in cases {
        assert_only(&refusal(&plate.replace(old, new)), underlined, phrase);
    }
    let overrides = [
        ["boundary={condition: dn(u) = 0}", "singular"],
        ["subdomains.east.shape={ball: {center: [1, 1, 0.5], radius: 0.2}}", "only boxes in 3D"],
    ];
    for [argument, phrase] in overrides {
        let faults = Source::open("poisson3d").set(argument).load().map(drop).unwrap_err();
        assert!(faults.to_string().contains(phrase), "{faults}");
    }
}

#[test]
fn subdomains_are_checked_against_their_settings() {
    let cases = [
        ["sampling.interior={grid: 8}", "{grid: 8}", "`rim` is not a box"],
        ["sampling.boundary={grid: 8}", "{grid: 8}", "boundary of `rim` is curved"],
        ["subdomains.rim.sampling.interface=8", "interface", "top-level `sampling`"],
        ["subdomains.extra.shape=rest", "extra", "`rim` is"],
        ["domain=null", "rim", "there is no `domain`"],
    ];
    for [argument, underlined, phrase] in cases {
        let faults = Source::open("helmholtz2d").set(argument).load().map(drop).unwrap_err();
        assert_only(&faults, underlined, phrase);
    }
    let slab = include_str!("../builtins/two-layer-slab.yaml").replace(", parameters: {k: 400}", "");
    let faults = refusal(&slab).to_string();
    assert!(faults.contains("needs `k`, which has no value in the subdomain `copper`"), "{faults}");
}

#[test]
fn ill_posed_files_are_refused_with_a_line_or_a_point() {
    let faults = refusal(include_str!("cases/refused/empty-selection.yaml"));
    assert_only(&faults, "x == 2", "selects no part of the boundary");
    assert!(faults.iter().all(|fault| fault.location().unwrap().line() == 6));
    assert_only(&refusal(include_str!("cases/refused/gap.yaml")), "subdomains", "the point (0.4");
    let faults = refusal(include_str!("cases/refused/not-a-number.yaml"));
    assert_only(&faults, "u_xx = sqrt(x)", "is not a finite number at x = -0.");
    assert_only(&refusal(include_str!("cases/refused/missing-velocity.yaml")), "initial", "such as `u_t = 0`");
}

#[test]
fn guarded_and_field_dependent_roots_are_not_refused() {
    for equation in ["lap(u) = sqrt(u - 300)", "lap(u) = if(x > 0.5, sqrt(x - 0.5)*u, 0)"] {
        source(PLATE).set(format!("equations.0={equation}")).load().unwrap();
    }
}

#[test]
fn oversized_input_is_refused() {
    let level = |n: usize| format!("a{}: &a{} [{}]\n", n + 1, n + 1, format!("*a{n},").repeat(9));
    let laughs = format!("a0: &a0 x\n{}", (0..12).map(level).collect::<String>());
    let echoes = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(20_000));
    let cases = [
        (laughs, "limit"),
        (echoes, "aliases expanded"),
        (format!("a: {}", "[".repeat(500_000)), "nest more than 64"),
        ("- ".repeat(5000), "recursion limit"),
        ("#".repeat(2 << 20), "past the limit"),
        (
            format!("extends: inverse-diffusivity\ndata: {{table: \"x t u{}\"}}", "\\n0 0 0".repeat(100_001)),
            "100000 rows",
        ),
        (format!("extends: inverse-diffusivity\ndata: [{}]", "a.csv,".repeat(65)), "0 to 64 tables"),
        (format!("{PLATE}unknowns: {{{}}}", String::from_iter((0..65).map(|n| format!("c{n}: 1,")))), "at most 64"),
    ];
    for (text, phrase) in cases {
        let faults = refusal(&text);
        assert!(faults.iter().all(|fault| fault.message().contains(phrase)), "{phrase}");
    }
}

#[test]
fn missing_and_circular_files_are_named() {
    assert_only(&refusal("extends: poison2d"), "poison2d", "`poisson2d`");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("loop.yaml");
    fs::write(&file, "extends: loop.yaml").unwrap();
    assert_only(&Source::open(file).load().map(drop).unwrap_err(), "loop.yaml", "extend itself");
}

/// A heated fluid over a solid, in which only the temperature lives.
const TWO_KINDS: &str = "\
coordinates: [x, y]
fields: {u: vector, T: scalar}
subdomains:
  fluid: {shape: {box: {x: [0, 1], y: [0, 1]}}, equations: [lap(u) = 0, lap(T) = u.x]}
  solid: {shape: {box: {x: [0, 1], y: [-1, 0]}}, fields: [T], equations: [lap(T) = 1]}
boundary:
  - {where: solid, condition: u = 0}
  - {where: y != 0, condition: [u = 0, T = 0]}
";

#[test]
fn shapes_of_values_must_match() {
    let vector = PLATE.replace("parameters", "fields: {u: vector}\nparameters").replace("= 1", "= 0");
    source(&vector).load().unwrap();
    assert_only(&refusal(&vector.replace("lap(u) = 0", "lap(u) = 1")), "k*lap(u) = 1", "the left side is a vector");
    assert_only(&refusal(&vector.replace("k*lap(u)", "u*lap(u)")), "u*lap(u)", "dot(a, b)");
    assert_only(&refusal(&vector.replace("k*lap(u)", "lap(u.z)")), ".z", "no component");
    assert_only(&refusal(&format!("{vector}reference: {{exact: {{u: x}}}}")), "x", "expected a real vector");
    assert_only(&refusal(&PLATE.replace("u = 1", "u = 1 + i")), "u = 1 + i", "complex");
}

#[test]
fn a_file_s_own_names_win_over_the_newer_built_in_ones() {
    let text =
        PLATE.replace("{k: 2}", "{k: i*norm*delta*identity*normal, i: 2, norm: 3, delta: 5, identity: 7, normal: 11}");
    assert_eq!(source(&text).load().unwrap().subdomains[0].scope.formula("k").unwrap().as_constant(), Some(2310.0));
}

#[test]
fn a_body_of_revolution_stays_on_one_side_of_its_axis() {
    let text = format!("{}axisymmetric: x", PLATE.replace("x: [0, 1]", "x: [-1, 1]"));
    assert_only(&refusal(&text), "x", "distance from the axis");
}

#[test]
fn a_field_is_used_only_where_it_lives() {
    source(TWO_KINDS).load().unwrap();
    let changed = |old, new| refusal(&TWO_KINDS.replace(old, new));
    assert_only(&changed("lap(T) = 1", "lap(T) = u.y"), "lap(T) = u.y", "does not live in the subdomain `solid`");
    assert_only(&changed("T = 0]", "T = u.x]"), "T = u.x", "does not live");
    assert_only(
        &changed("  - {where: solid, condition: u = 0}\n", ""),
        "boundary",
        "`u` ends where `fluid` meets `solid`",
    );
    assert_only(&changed("condition: u = 0", "condition: [u = 0, T = 5]"), "T = 5", "holds nowhere");
    assert_only(
        &refusal(&format!("{TWO_KINDS}outputs: {{a: {{value: u.x, at: [0.5, -0.5]}}}}")),
        "u.x",
        "does not live",
    );
}

#[test]
fn faulty_tables_of_functions_name_their_rows() {
    for (rows, call, phrase) in [
        ("x, q\\n0, 1\\n0.7, 1\\n0.5, 2\\n1, 1", "q(x)", "row 4: `x` is not sorted"),
        ("x, q\\n0, 1\\n0.5, 1\\n0.5, 2\\n1, 1", "q(x)", "row 4: x = 0.5 is repeated from row 3"),
        (
            "x, y, q\\n0, 0, 1\\n1, 0, 1\\n0, 1, 2\\n0, 0, 1",
            "q(x, y)",
            "row 5: x = 0.0, y = 0.0 is repeated from row 2",
        ),
        ("x, q\\n0, 1\\n0.9, 1", "q(x)", "outside its table"),
        ("x, y, q\\n0, 0, 1\\n1, 0, 1\\n0, 1, 2", "q(x, y)", "outside its table"),
        ("x, q\\n0, 1\\n1, 1", "q(2)", "outside the table"),
        ("x, q\\n0, 1\\n1, 1", "lap(q(x))", "only once"),
        ("y, x, q\\n0, 0, 1\\n1, 0, 1\\n0, 1, 2\\n1, 1, 1", "q(x, y)", "order of the columns"),
        ("x (mm), q\\n0, 1\\n1, 1", "q(x)", "not plain SI"),
        ("q, x\\n0, 0\\n1, 1", "q(x)", "not the last one"),
        ("0, 1\\n1, 1", "q(x)", "expected a header"),
    ] {
        let text =
            format!("{}functions: {{q: {{table: \"{rows}\"}}}}", PLATE.replace("u) = 1", &format!("u) = {call}")));
        let faults = refusal(&text);
        assert!(
            faults.to_string().contains(phrase) && faults.iter().all(|fault| fault.location().is_some()),
            "{faults}"
        );
    }
}

#[test]
fn a_delta_that_no_condition_could_hold_is_refused() {
    for (load, phrase) in [
        ("delta(x - 1)", "on the boundary"),
        ("delta(x - 2)", "outside the domain"),
        ("delta(x - y)", "slanted"),
        ("delta(x - 0.5)^2", "not linear"),
        ("diff(delta(x - 0.5), x)", "differentiates a `delta`"),
        ("u_x*delta(x - 0.5)", "multiplies a derivative"),
        ("delta(x - 0.5)*delta(y)", "not inside the domain"),
    ] {
        let faults = refusal(&PLATE.replace("u) = 1", &format!("u) = {load}")));
        assert!(faults.to_string().contains(phrase), "{faults}");
    }
    assert_only(&refusal(&PLATE.replace("u = 1", "u = delta(y - 0.5)")), "u = delta(y - 0.5)", "only in `equations`");
}

#[test]
fn wishes_that_cannot_be_met_get_a_hint() {
    assert_only(&refusal(&PLATE.replace("x: [0, 1]", "x: [0, .inf]")), ".inf", "cut an unbounded domain off");
    assert_only(&refusal(&format!("{PLATE}final: [u = 0]")), "final", "time that is left");
}
