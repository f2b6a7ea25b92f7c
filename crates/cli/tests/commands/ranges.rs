//! Ranges of parameters, from the file to the optimum. Every answer is held against a closed form.

use std::f64::consts::TAU;

use assert_cmd::assert::Assert;
use serde_json::Value;

use crate::{Desk, assert_mentions, assert_refused, json, stderr, stdout};

/// A pin fin of fixed volume, for which `m = sqrt(4*h/(k*d))` and `T = 80*cosh(m*(L - x))/cosh(m*L)`.
const FIN: &str = "\
coordinates: [x]
fields: [T]
ranges: {L: {from: 0.04, to: 0.2, scale: log}, h: [30, 60]}
parameters: {k: 200, d: sqrt(8e-6/(pi*L)), m: sqrt(4*h/(k*d))}
domain: {box: {x: [0, L]}}
equations: [k*T_xx = 4*h/d*T]
boundary: [{where: x == 0, condition: T = 80}, {condition: dn(T) = 0}]
outputs: {heat: {integral: k*dn(T)*pi*d^2/4, over: x == 0}}
reference: {exact: {T: 80*cosh(m*(L - x))/cosh(m*L)}}
";

/// `-u'' = q`, where the changes give `q` and its ranges.
const LOADED: &str = "\
coordinates: [x]
ranges: {p: [0, 1]}
parameters: {q: p}
domain: {box: {x: [0, 1]}}
equations: [-u_xx = q]
boundary: [{condition: u = 0}]
outputs: {middle: {value: u, at: [0.5]}}
";

/// Conduction from a hole of radius `a` to the unit circle: `u = log(r)/log(a)`.
const RING: &str = "\
coordinates: [x, y]
ranges: {a: [0.3, 0.5]}
domain: {difference: [{ball: {center: [0, 0], radius: 1}}, {name: hole, ball: {center: [0, 0], radius: a}}]}
equations: [lap(u) = 0]
boundary: [{where: hole, condition: u = 1}, {condition: u = 0}]
outputs: {flow: {integral: dn(u), over: hole}}
";

fn desk_with(problem: &str) -> Desk {
    let desk = Desk::new();
    desk.write("problem.yaml", problem);
    desk
}

/// The numbers of the first row of a table, with NaN for any other cell.
fn first_row(printed: &Assert) -> Vec<f64> {
    stdout(printed).lines().nth(1).unwrap().split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() <= share, "{found} is not {expected}");
}

/// The fin's diameter and its `m`.
fn fin(length: f64, h: f64) -> [f64; 2] {
    let diameter = (16e-6 / (TAU * length)).sqrt();
    [diameter, (4.0 * h / (200.0 * diameter)).sqrt()]
}

fn temperature(x: f64, length: f64, h: f64) -> f64 {
    let [_, m] = fin(length, h);
    80.0 * (m * (length - x)).cosh() / (m * length).cosh()
}

fn heat(length: f64, h: f64) -> f64 {
    let [diameter, m] = fin(length, h);
    200.0 * TAU * diameter * diameter / 8.0 * 80.0 * m * (m * length).tanh()
}

fn slope(f: impl Fn(f64) -> f64, at: f64) -> f64 {
    (f(at * 1.000_01) - f(at * 0.999_99)) / (2e-5 * at)
}

#[test]
fn one_run_gives_fields_outputs_sensitivities_and_the_optimum() {
    let desk = desk_with(FIN);
    let summary = json(&desk.run("solve problem.yaml --out run --json").success());
    let estimate = number(&summary["estimated_error"]["T"]);
    assert!(number(&summary["relative_l2"]["domain"]) < estimate && estimate < 1e-4, "{summary}");
    assert!(summary["worst_values"]["L"].is_number() && summary["ranges"]["h"][1] == 60.0, "{summary}");

    // The second point is past the fin's end, and the third outside a range.
    desk.write("points.csv", "h,L,x\n41,0.13,0.11\n41,0.1,0.11\n61,0.13,0.11\n");
    let printed = desk.run("eval run --points points.csv --expr diff(T,L) --expr diff(h*T,h)").success();
    let row = first_row(&printed);
    assert_near(row[3], temperature(0.11, 0.13, 41.0), 1e-4);
    assert_near(row[4], slope(|length| temperature(0.11, length, 41.0), 0.13), 1e-3);
    assert_near(row[5], slope(|h| h * temperature(0.11, 0.13, h), 41.0), 1e-3);
    assert!(stdout(&printed).ends_with("0.11,0.1,41.0,,,\n0.11,0.13,61.0,,,\n"));
    assert_mentions(stderr(&printed), &["2 points, the first in row 3"]);

    let row = first_row(&desk.run("eval run --at L=0.13,h=41 --expr diff(heat,L)").success());
    assert!((row[2] - heat(0.13, 41.0)).abs() <= row[3] && row[3] < 1e-3, "{row:?}");
    assert_near(row[4], slope(|length| heat(length, 41.0), 0.13), 1e-3);
    let row = first_row(&desk.run("eval run --at L=0.13 --at h=41 --integral h*pi*d*T").success());
    assert_near(row[1], heat(0.13, 41.0), 1e-4);
    desk.run("export run --at L=0.13,h=41 --format csv").success();

    // The best fin has m*L = z, where 3*sinh(2*z) = 10*z, and m*L grows as the power 5/4 of the length.
    let best = 0.1 * (0.919_296_357 / (0.1 * fin(0.1, 41.0)[1])).powf(0.8);
    let optimum = json(&desk.run("optimize run --maximize heat --at h=41 --json --out best").success());
    assert_near(number(&optimum["values"]["L"]), best, 1e-3);
    assert_near(first_row(&desk.run("eval best --integral h*pi*d*T").success())[1], heat(best, 41.0), 1e-5);
    let bounded = format!("optimize run --minimize h --subject-to heat>={} --json", heat(best, 41.0));
    assert_near(number(&json(&desk.run(&bounded).success())["values"]["h"]), 41.0, 1e-4);
    assert_mentions(stdout(&desk.run("optimize run --minimize h --subject-to heat>=9").code(3)), &["miss `heat>=9`"]);

    for (command, phrase) in [
        ("eval run --at L=0.3,h=41", "expected `L` from 0.04 to 0.2, found 0.3"),
        ("eval run --at L=0.1 --integral T", "--at h=VALUE"),
        ("eval run --at L=0.1,h=41 --on x==0", "--integral"),
        ("export run", "--at L=VALUE"),
        ("eval run --at k=1", "there is no range `k`"),
        ("eval run --at h=41 --points points.csv", "`--at` gives that too"),
        ("eval run --points points.csv --expr diff(diff(T,h),L)", "only once"),
        ("optimize run --minimize heat --subject-to heat", "expected a bound"),
        ("optimize best --minimize heat", "`ranges`"),
        ("solve problem.yaml --from best", "`ranges`"),
    ] {
        assert_refused(desk.run(command), &[phrase]);
    }
}

#[test]
fn a_field_follows_a_hole_that_grows() {
    let desk = desk_with(RING);
    desk.run("solve problem.yaml --out run --tolerance 1e-3").success();
    // This point is inside the hole of most members.
    desk.write("points.csv", "x,y,a\n0.2,0.27,0.33\n");
    let row = first_row(&desk.run("eval run --points points.csv --expr diff(u,a)").success());
    let exact = |a: f64| 0.2_f64.hypot(0.27).ln() / a.ln();
    assert_near(row[3], exact(0.33), 1e-3);
    assert_near(row[4], slope(exact, 0.33), 1e-2);
    let row = first_row(&desk.run("eval run --at a=0.33").success());
    assert!((row[1] + TAU / 0.33_f64.ln()).abs() <= row[2] && row[2] < 1e-2, "{row:?}");
}

#[test]
fn a_source_may_vanish_within_its_range() {
    let desk = desk_with(LOADED);
    desk.run("solve problem.yaml --out run --set ranges.r=[-1,1] --set parameters.q=p*r").success();
    assert_near(first_row(&desk.run("eval run --at p=0.3,r=-0.7").success())[2], -0.21 / 8.0, 1e-6);
}

#[test]
fn what_happens_at_some_values_only_makes_the_run_untrusted() {
    let desk = desk_with(LOADED);
    for (change, phrase) in [
        ("parameters.q=1+5*exp(-((p-0.37)/0.001)^2)", "which is over 1e-2"),
        ("parameters.q=1+(abs(p-0.61)<0.002)", "p = 0.6"),
        ("equations=[u_xx+(2+2*p)^2*u=1]", "over 1e-2"),
        ("equations=[u_xx+(2+2*p)^2*u=sin(2*pi*x)+1e-6]", "resonance"),
        ("equations=[u_xx+(1+3*p)*exp(u)=0]", "with p = 1.0: the problem seems to have no solution"),
    ] {
        let printed = desk.run(&format!("solve problem.yaml --out run --force --set {change}")).code(3);
        assert_mentions(stdout(&printed), &[phrase]);
    }
}

#[test]
fn a_run_that_is_cut_short_is_untrusted_and_can_be_resumed() {
    let desk = desk_with(FIN);
    let summary = json(&desk.run("solve problem.yaml --out run --json --time-limit 1e-9").code(3));
    assert!(summary["estimated_error"]["T"].is_null(), "{summary}");
    let resumed = json(&desk.run("resume run --json").success());
    let whole = json(&desk.run("--threads 1 solve problem.yaml --out whole --json").success());
    assert_eq!(resumed["estimated_error"], whole["estimated_error"]);
    assert_eq!(desk.read("run/weights.safetensors"), desk.read("whole/weights.safetensors"));
}

#[test]
fn ranges_that_cannot_be_solved_are_refused() {
    let desk = desk_with(LOADED);
    for (change, phrase) in [
        ("ranges.p=[1,1]", "an end clearly above"),
        ("ranges.p=[0,q]", "expected a constant"),
        ("ranges.x=[0,1]", "already a coordinate"),
        ("parameters.p=1", "both a parameter and a range"),
        ("domain.box.x=[p,0.8]", "stop being valid at p = 0.8"),
        ("net.hidden=[8]", "cannot go with a `net`"),
    ] {
        assert_refused(desk.run(&format!("check problem.yaml --set {change}")), &[phrase]);
    }
    desk.write("ring.yaml", RING.replace("center: [0, 0], radius: a", "center: [0.55, 0], radius: a"));
    assert_refused(desk.run("check ring.yaml"), &["gain or lose a face at a = 0.45"]);
    desk.write("fin.yaml", FIN.replace("from: 0.04", "from: 0"));
    assert_refused(desk.run("check fin.yaml"), &["needs ends above 0"]);
}
