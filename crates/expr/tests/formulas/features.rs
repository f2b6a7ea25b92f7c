//! The search for breaks and narrow features.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Feature, Features, MAX_BREAKS, MAX_SPOTS, Peaks, find_features};

use crate::{at, parse, scope};

type Bounds = Vec<[f64; 2]>;

const UNIT: [f64; 2] = [0.0, 1.0];

/// The Gauss-Legendre points of order 6 on [-1, 1].
const GAUSS: [f64; 6] = [-0.932_469_5, -0.661_209_4, -0.238_619_2, 0.238_619_2, 0.661_209_4, 0.932_469_5];

fn search(text: &str, domain: &[[f64; 2]]) -> Features {
    find_features(&[scope().with_tolerance(1e-9).formula(text).unwrap()], domain)
}

#[track_caller]
fn features(text: &str, domain: &[[f64; 2]]) -> Vec<Feature> {
    let features = search(text, domain);
    assert!(features.is_complete, "{text}: gave up with {} features", features.found.len());
    features.found
}

#[track_caller]
fn spots(text: &str, domain: &[[f64; 2]]) -> Vec<Bounds> {
    let as_spot = |feature| if let Feature::Spot { bounds } = feature { Some(bounds) } else { None };
    features(text, domain).into_iter().filter_map(as_spot).collect()
}

#[track_caller]
fn assert_breaks(text: &str, side: [f64; 2], expected: &[f64]) {
    let found = features(text, &[side]);
    assert_eq!(found.len(), expected.len(), "{text}: {found:?}");
    for (feature, expected) in found.iter().zip(expected) {
        let is_right = matches!(feature, Feature::Break { axis: 0, at, .. } if (at - expected).abs() < 1e-13 * side[1]);
        assert!(is_right, "{text}: expected {expected}, found {feature:?}");
    }
}

/// The smallest spot that holds `point`.
#[track_caller]
fn spot_at<'a>(spots: &'a [Bounds], point: &[f64], text: &str) -> &'a Bounds {
    let holds = |spot: &&Bounds| spot.iter().zip(point).all(|(side, x)| (side[0]..=side[1]).contains(x));
    let volume = |spot: &Bounds| spot.iter().map(|side| side[1] - side[0]).product::<f64>();
    let smallest = spots.iter().filter(holds).min_by(|a, b| volume(a).total_cmp(&volume(b)));
    smallest.unwrap_or_else(|| panic!("{text}: none of {} spots holds {point:?}", spots.len()))
}

#[test]
fn breaks_are_the_roots_of_switches() {
    assert_breaks("if(x > 100 and x < 100 + 1/60, 60, 0)", [0.0, 168.0], &[100.0, 100.0 + 1.0 / 60.0]);
    assert_breaks("abs(x - 0.37) < 5e-4", UNIT, &[0.3695, 0.3705]);
    assert_breaks("max(0, min(1, (x - 0.4)/1e-5)) * u_xx", UNIT, &[0.4, 0.40001]);
    assert_breaks("abs(x - 0.3)^3", UNIT, &[0.3]);
    assert_breaks("x^2 - 0.6*x + 0.09 < 1e-4", UNIT, &[0.29, 0.31]);
    assert_breaks("sqrt(x - 0.5) < 0.5", UNIT, &[0.5, 0.75]);
    assert_breaks("diff(min(sin(x), 0.5), x)", UNIT, &[PI / 6.0]);
    assert_breaks("x == 0.5", UNIT, &[0.5]);
    // The tolerance of `==` follows the size of the whole scene, so it may be wide beside a short axis.
    assert_breaks("x == 0 or x == 5e-5", [0.0, 1e-4], &[5e-5]);
    assert_breaks("if(x > 0.5, abs(x - 0.2), 1)", UNIT, &[0.5]);
    assert_breaks("floor(x)", [0.0, 5000.0], &Vec::from_iter((1..5000).map(f64::from)));
    assert_breaks("sign(sin(20*x))", [0.0, 100.0], &Vec::from_iter((1..637).map(|n| f64::from(n) * PI / 20.0)));
    let half = 0.99_f64.acos() / TAU;
    let pulses = (0..168).flat_map(|n| [-half, half].map(|offset| f64::from(n) + 0.25 + offset));
    assert_breaks("sin(2*pi*x) > 0.99", [0.0, 168.0], &Vec::from_iter(pulses));
}

#[test]
fn a_break_is_bounded_to_where_it_matters() {
    let found = features("if(0.3 < x < 0.4 and 0.5 < y < 0.7, u, 0)", &[UNIT; 2]);
    let across_x = |at| Feature::Break { axis: 0, at, within: vec![UNIT, [0.5, 0.7]] };
    let across_y = |at| Feature::Break { axis: 1, at, within: vec![[0.3, 0.4], UNIT] };
    assert_eq!(found, [across_x(0.3), across_x(0.4), across_y(0.5), across_y(0.7)]);
}

#[test]
fn on_a_face_a_slanted_test_is_a_break() {
    let face = vec![[0.25, 0.25], UNIT];
    assert_eq!(features("y < 2*x", &face), [Feature::Break { axis: 1, at: 0.5, within: face.clone() }]);
}

#[test]
fn smooth_and_singular_formulas_have_no_features() {
    let texts = "sin(10*pi*x); sin(1000*x*y)^2; x^6 - 3*x*y^2 + 1; exp(-10*(x^2 + y^2)); exp(sin(40*x)); sech(2*x); \
        asinh(x*y); tanh(3*x); 1/(2 + x*y); exp(x + y)*u; x == -1; if(y == 1, 1, x); x == y; x^2 + y^2 == 1; \
        x^2 + y^2 < 0.5; abs(x - y); x*y > 0; log(x^2 + y^2); 1/(x + 1); 1/hypot(x - 0.3, y - 0.1); 1/(x - y)^2; \
        sqrt(1 - x^2 - y^2); 1/sqrt(1 - x^2 - y^2); atan2(y, x); (x^2 + y^2)^(-1/3); tan(3*x); sin(x)/x; \
        u > x; sum(sin(n*x*y)/n^3, n, 1, 10000)";
    for text in texts.split("; ") {
        assert_eq!(features(text, &[[-1.0, 1.0]; 2]), [], "{text}");
    }
}

#[test]
fn a_cell_the_size_of_a_spot_sees_the_peak() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let shapes = ["exp(-#)", "1/(1 + #)", "(1 + #)^-2", "sech(sqrt(#))", "1 - tanh(#)", "# < 1", "max(0, 1 - #)"];
    for trial in 0..210 {
        let dimension = 1 + trial % 3;
        let centre = Vec::from_iter((0..dimension).map(|_| rng.random_range(0.05..0.95)));
        let widths = Vec::from_iter((0..dimension).map(|_| 10_f64.powf(rng.random_range(-6.0..-2.0))));
        let terms =
            (0..dimension).map(|axis| format!("(({} - {})/{})^2", ["x", "y", "z"][axis], centre[axis], widths[axis]));
        let shape = shapes[trial % shapes.len()];
        let text = shape.replace('#', &format!("({})", Vec::from_iter(terms).join(" + ")));
        if dimension == 1 && (shape.contains('<') || shape.contains("max")) {
            assert_breaks(&text, UNIT, &[centre[0] - widths[0], centre[0] + widths[0]]);
            continue;
        }
        let spots = spots(&text, &vec![UNIT; dimension]);
        assert!(spots.len() <= 200, "{text}: {} spots", spots.len());
        let spot = spot_at(&spots, &centre, &text);
        // The cell is the size of the spot, but placed at random over the peak.
        let formula = parse(&text);
        let mut point = [0.0; 3];
        for axis in 0..dimension {
            let size = spot[axis][1] - spot[axis][0];
            assert!(size > widths[axis] / 16.0, "{text}: {spot:?} is needlessly small");
            let middle = centre[axis] + size * rng.random_range(-0.5..0.5);
            let distance = |x: &f64| (x - centre[axis]).abs();
            let nodes = GAUSS.iter().map(|node| middle + node * size / 2.0);
            point[axis] = nodes.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
        }
        assert!(at(&formula, point) > 0.005, "{text}: {spot:?} sees {}", at(&formula, point));
    }
}

#[test]
fn peaks_and_fronts_are_found_among_other_terms() {
    let bell = "exp(-((x - 0.3)^2 + (y - 0.7)^2)/1e-8)";
    let island = "min(hypot(x - 0.7, y - 0.3) - 0.35, hypot(x - 0.3, y - 0.7) - 1e-4) < 0";
    for form in ["1000*sin(3*x*y) + 1e-3*#", "#*u", "sqrt(2 + x + #)", "u/(1e-8 + (x - 0.3)^2 + (y - 0.7)^2)", island] {
        let text = form.replace('#', bell);
        let spots = spots(&text, &[UNIT; 2]);
        assert!(spot_at(&spots, &[0.3, 0.7], &text).iter().all(|side| side[1] - side[0] < 5e-3), "{text}");
    }
    for (text, places) in [
        ("tanh((x - 0.3)/1e-5) - tanh((x - 0.31)/1e-5)", &[0.3, 0.31][..]),
        ("erf((x - 0.3)/1e-5)", &[0.3]),
        ("atan((x - 0.3)/1e-5)", &[0.3]),
        ("sech((x - 0.3)/1e-5)", &[0.3]),
        ("1/cosh((x - 0.3)/1e-5)^2", &[0.3]),
        ("1/(1 + exp((x - 0.3)/1e-5))", &[0.3]),
        ("1/(1 + exp((x - 0.3)/2e-3))", &[0.3]),
        ("1/(x*(1e-8 + (x - 0.5)^2))", &[0.5]),
        ("1/(x^2 - x + 0.25000001)", &[0.5]),
        ("10^(-1e8*(x - 0.3)^2)", &[0.3]),
        ("exp(-1e4*x)", &[0.0]),
        ("sin(10*x)^200", &[FRAC_PI_2 / 10.0, 3.0 * FRAC_PI_2 / 10.0, 5.0 * FRAC_PI_2 / 10.0]),
    ] {
        let spots = spots(text, &[UNIT; 2]);
        for &place in places {
            assert_eq!(spot_at(&spots, &[place], text)[1], UNIT, "{text}");
        }
        let is_near = |spot: &Bounds| places.iter().any(|place| (spot[0][0] - place).abs() < 0.2);
        assert!(spots.iter().all(is_near), "{text}: {spots:?}");
    }
    assert_eq!(spots("if(x > 0.5, exp(-(x - 0.3)^2/1e-8), 1)", &[UNIT]), [] as [Bounds; 0]);
}

#[test]
fn a_chain_of_spots_follows_a_thin_curve() {
    let line: fn(f64) -> [f64; 2] = |s| [s, s];
    let ring: fn(f64) -> [f64; 2] = |s| [0.5 + 0.3 * (TAU * s).cos(), 0.5 + 0.3 * (TAU * s).sin()];
    for (text, curve, thickness) in [
        ("exp(-(x - y)^2/1e-4)", line, 0.04),
        ("abs(x - y) < 1e-3", line, 2e-3),
        ("if(y < x - 1e-3, 0, if(y < x + 1e-3, 5, 0))", line, 2e-3),
        ("abs(hypot(x - 0.5, y - 0.5) - 0.3) < 1e-3", ring, 2e-3),
        ("0.299 < hypot(x - 0.5, y - 0.5) < 0.301", ring, 2e-3),
    ] {
        let spots = spots(text, &[UNIT; 2]);
        assert!((spots.len() as f64) < 8.0 / thickness, "{text}: {} spots", spots.len());
        let formula = parse(text);
        for step in 0..100 {
            let point = curve((f64::from(step) + 0.3) / 100.0);
            let spot = spot_at(&spots, &point, text);
            let [xs, ys] =
                [0, 1].map(|axis| GAUSS.map(|node| point[axis] + node * (spot[axis][1] - spot[axis][0]) / 2.0));
            let is_seen = xs.iter().any(|&x| ys.iter().any(|&y| at(&formula, [x, y, 0.0]) > 0.01));
            assert!(is_seen, "{text}: a cell the size of {spot:?} misses it at {point:?}");
        }
    }
}

#[test]
fn spots_do_not_shrink_without_end_at_the_tip_of_a_wedge() {
    for text in ["abs(y - 0.4) < 0.05*(x - 0.3)", "erfc(x/sqrt(4e-3*y))"] {
        let spots = spots(text, &[UNIT; 2]);
        assert!(!spots.is_empty() && spots.iter().flatten().all(|side| side[1] - side[0] > 1e-3), "{text}: {spots:?}");
    }
}

#[test]
fn a_small_region_between_wide_ones_is_found() {
    for (text, inside) in [
        ("x + y > 0.7 and y - x > 0.1 and 0.1*x + y < 0.431", [0.3, 0.4005]),
        ("u*(x > 0.3 and y > 0.4 and x + y < 0.701)", [0.3003, 0.4003]),
        ("hypot(x - 0.5, y - 0.5) < 0.3 and x > 0.7999", [0.79995, 0.5]),
    ] {
        let spots = spots(text, &[UNIT; 2]);
        let spot = spot_at(&spots, &inside, text);
        assert!(spot[0][1] - spot[0][0] < 5e-3, "{text}: {spot:?}");
    }
    // A thin layer inside a disc is long, and needs no short cells along its middle.
    let layer = "abs(y - 0.5) < 1e-5 and hypot(x - 0.5, y - 0.5) < 0.3";
    let spots = spots(layer, &[UNIT; 2]);
    let along = spot_at(&spots, &[0.45, 0.5], layer)[0];
    assert!(along[1] - along[0] > 0.1, "{spots:?}");
}

#[test]
fn a_box_is_divided_only_across_a_peak_that_it_is_too_wide_for() {
    let peaks = Peaks::new([&parse("y*exp(-((x - 0.37)/0.01)^2)")], &[UNIT; 2]);
    let parts = peaks.resolving_parts(&[UNIT; 2]);
    assert!(parts.iter().all(|part| part[1] == UNIT), "{parts:?}");
    assert_eq!(parts.iter().map(|part| part[0][1] - part[0][0]).sum::<f64>(), 1.0);
    let on_peak = spot_at(&parts, &[0.37, 0.5], "the peak")[0];
    assert!(on_peak[1] - on_peak[0] < 0.04, "{parts:?}");
    for side in [[0.36, 0.38], [0.6, 1.0]] {
        assert_eq!(peaks.resolving_parts(&[side, UNIT]), [[side, UNIT]]);
    }
}

#[test]
fn the_search_says_when_it_gives_up() {
    for text in ["floor(1e6*x)", "sin(1/x) > 0", "abs(x - y) < 1e-6"] {
        let features = search(text, &[UNIT; 2]);
        assert!(!features.is_complete && features.found.len() <= MAX_BREAKS.max(MAX_SPOTS), "{text}");
    }
}
