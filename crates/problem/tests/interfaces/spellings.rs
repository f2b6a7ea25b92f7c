//! One conservation law in many spellings has one set of conditions.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{assert_conditions, case};

const AXES: [&str; 3] = ["x", "y", "z"];

/// The divergence of `k*m*grad(u) - b*u*[1, 2, 3]`, as addends.
fn addends(dimension: usize, rng: &mut ChaCha8Rng) -> Vec<String> {
    let each = |term: &dyn Fn(&str, usize) -> String| {
        Vec::from_iter(AXES[..dimension].iter().zip(1..).map(|(x, i)| term(x, i)))
    };
    let drift = format!("[{}]", each(&|_, i| i.to_string()).join(", "));
    let whole = |x: &str, i: usize| format!("k*m*u_{x} - {i}*b*u");
    match rng.random_range(0..7) {
        0 => vec![format!("div(k*m*grad(u) - b*u*{drift})")],
        1 => vec![format!("div([{}])", each(&whole).join(", "))],
        2 => each(&|x, i| format!("diff({}, {x})", whole(x, i))),
        3 => vec!["div(grad(u)*m*k)".to_owned(), format!("-div(b*u*{drift})")],
        4 => [each(&|x, _| format!("diff(m*k*diff(u, {x}), {x})")), each(&|x, i| format!("-{i}*diff(b*u, {x})"))]
            .concat(),
        5 => each(&|x, _| format!("-out{x}_{x}")),
        _ => vec!["diffusion".to_owned(), format!("-2*div(u*{drift}*b/2)")],
    }
}

/// The law with its addends in any order and on either side, times a factor.
fn spelling(dimension: usize, rng: &mut ChaCha8Rng) -> String {
    let mut addends = addends(dimension, rng);
    addends.push("s - s*u".to_owned());
    addends.shuffle(rng);
    let factor = ["", "*3", "*(-0.5)", "/x", "*(1 + x^2)", "/s"].choose(rng).unwrap();
    let (left, right) = addends.split_at(rng.random_range(0..=addends.len()));
    let side = |addends: &[String]| format!("(0 + {}){factor}", [addends, &["0".to_owned()]].concat().join(" + "));
    format!("{} = -{}", side(left), side(right))
}

#[test]
fn every_spelling_gives_the_same_conditions_with_and_without_splits() {
    let rng = &mut ChaCha8Rng::seed_from_u64(13);
    for _ in 0..100 {
        let dimension = rng.random_range(1..=3);
        let equation = spelling(dimension, rng);
        let outflows = AXES[..dimension].iter().zip(1..).map(|(x, i)| format!("out{x}: {i}*b*u - k*m*u_{x}"));
        let m = ["1", "x", "1 + u^2"].choose(rng).unwrap();
        let shared = format!(r#"m: {m}, diffusion: "div(k*m*grad(u))", {}"#, Vec::from_iter(outflows).join(", "));
        // Ones and zeros are folded away, and must not change what is derived.
        let mut material = |k: &[f64]| {
            let [k, b, s] = [k, &[0.0, 1.0, -2.5], &[1.0, 4.0]].map(|values| *values.choose(rng).unwrap());
            format!("k: {k}, b: {b}, s: {s}, {shared}")
        };
        let materials = [material(&[1.0, 0.3]), material(&[2.0, 50.0])];
        let expected = format!("u; k*m*dn(u) - b*u*({})", ["nx", "2*ny", "3*nz"][..dimension].join(" + "));

        let two = case(dimension, "u", &equation, [&materials[0], &materials[1]]);
        let problem = two.load();
        for between in [[0, 1], [1, 0], [0, 0], [1, 1]] {
            assert_conditions(&problem, between, &expected);
        }
        let geometry = format!("domain: {}\nsplit: {{x: 2}}\nparameters: {{{}}}", two.shape("[1, 3]"), materials[0]);
        assert_conditions(&two.load_on(&geometry).unwrap(), [0, 1], &expected);
    }
}
