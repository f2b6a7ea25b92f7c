//! Seeded random networks and objectives that between them take every path through an engine.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use seamline_engine::{Objective, Patch, Points};
use seamline_expr::{Expr, Field, Scope, Var};
use seamline_nets::{Architecture, Basis, Corner, Frame, Kind, Network};
use seamline_sampling::{Cloud, Grid};

/// Residuals of one network: linear and not, with constant and varying coefficients, up to fourth order.
const RESIDUALS: [&str; 10] = [
    "u - 1",
    "lap(u) + 3*u - sin(2*x)*exp(Y)",
    "sin(u) - lap(u) - x*Y",
    "div((1 + x^2*Y^2)*grad(u)) + 2*v_x",
    "u*u_x + v*diff(u, Y) - 0.1*lap(v)",
    "lap(lap(u)) - cos(x + Y)",
    "diff(u_x, Y) + x*u_xxx",
    "exp(u)*tanh(v_x) + sqrt(1 + u^2)/(2 + cos(v))",
    "if(x > 0, u, 2*v) + max(u_x, 0.1) + atan(u)",
    "u_xx/(3 + x*Y) + log(2 + x)",
];

pub(crate) fn formula(text: &str, dimension: usize) -> Expr {
    let axes = ["x", "y", "z"].map(String::from);
    let scope = Scope::new(&axes[..dimension], &["u".into(), "v".into()]);
    scope.formula(&text.replace('Y', &axes[dimension - 1])).unwrap()
}

/// The same formula of the second network.
pub(crate) fn across(formula: &Expr) -> Expr {
    formula
        .substitute(|var| if let Var::Field(f) = var { Some(Var::Field(Field { side: 1, ..f }).into()) } else { None })
}

pub(crate) fn network(dimension: usize, separable: bool, rng: &mut ChaCha8Rng) -> (Network, Vec<f64>) {
    let kind = if separable { Kind::Separable { rank: rng.random_range(1..20) } } else { Kind::Dense };
    let hidden = (0..rng.random_range(1..4)).map(|_| rng.random_range(1..20)).collect();
    let basis = *[Basis::Tanh, Basis::Tanh, Basis::Sine, Basis::Chebyshev(3), Basis::Rbf(4)].choose(rng).unwrap();
    let mut architecture = Architecture::new(kind, hidden, basis);
    architecture.frequency = rng.random_bool(0.2).then_some(2.0);
    architecture.features = if rng.random_bool(0.3) { vec![1.0, 2.5] } else { Vec::new() };
    if !separable && dimension > 1 && rng.random_bool(0.5) {
        let exponent = *[0.0, 0.6, 2.0].choose(rng).unwrap();
        architecture.corners.push(Corner {
            axes: [0, 1],
            apex: [-1.5, 0.2],
            inward: [3.0, 0.5],
            shortness: 1.0,
            exponent,
            ends: [None; 2],
        });
    }
    let frames = (0..dimension).map(|_| Frame::spanning(-rng.random_range(0.8..2.0), 1.0)).collect();
    let (network, parameters) = architecture.build(frames, 2, rng);
    (network, parameters.into_iter().map(|value| value + rng.random_range(-0.1..0.1)).collect())
}

fn coordinates(count: usize, rng: &mut ChaCha8Rng) -> Vec<f64> {
    (0..count).map(|_| rng.random_range(-1.0..1.0)).collect()
}

pub(crate) fn cloud(dimension: usize, count: usize, rng: &mut ChaCha8Rng) -> Cloud {
    Cloud::new((0..dimension).map(|_| coordinates(count, rng)).collect())
}

fn points(dimension: usize, rng: &mut ChaCha8Rng) -> Points {
    let count = rng.random_range(1..150);
    match rng.random_range(0..5) {
        0 => Points::Scattered(cloud(dimension, count, rng)),
        1 => Points::Weighted(cloud(dimension, count, rng), (0..count).map(|_| rng.random()).collect()),
        _ => {
            let sizes = if dimension == 3 { [1, 2, 5, 18] } else { [1, 7, 16, 41] };
            Points::Grid(Grid { axes: (0..dimension).map(|_| coordinates(*sizes.choose(rng).unwrap(), rng)).collect() })
        }
    }
}

/// Two networks and four terms, the last of which joins them.
pub(crate) fn objective(seed: u64) -> (Objective, Vec<f64>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let dimension = *[1, 2, 2, 3].choose(rng).unwrap();
    let (networks, parameters): (Vec<_>, Vec<_>) =
        (0..2).map(|_| network(dimension, rng.random_bool(0.7), rng)).unzip();
    let mut patches = Vec::new();
    for (term, sides) in [(0, vec![0]), (1, vec![0]), (1, vec![0]), (2, vec![1]), (3, vec![1, 0])] {
        let residual = |text: &&str| match (formula(text, dimension), sides.len()) {
            (own, 1) => own,
            (own, _) => &own - across(&own) * 0.5,
        };
        let count = rng.random_range(1..3);
        let residuals = RESIDUALS.sample(rng, count).map(residual).collect();
        let (points, weight) = (points(dimension, rng), rng.random_range(0.5..20.0));
        patches.push(Patch { term, networks: sides, points, residuals, weight });
    }
    (Objective { networks, terms: 4, patches }, parameters.concat())
}

/// One to three of an [`objective`] side by side. They have the same shapes, and other parameters, points and constants.
pub(crate) fn repeated_objective(seed: u64) -> (Objective, Vec<f64>) {
    let (one, own) = objective(seed);
    let (mut all, mut parameters) = (one.clone(), own.clone());
    for copy in 1..=seed as usize % 3 {
        let factor = 1.0 - 0.1 * copy as f64;
        let stretched = |var| match var {
            Var::Field(field) => Some(Expr::var(var) * factor.powi(1 + i32::from(field.partial.0[0]))),
            _ => None,
        };
        let fewer = |cloud: &Cloud| cloud.select(&Vec::from_iter(copy.min(cloud.len() - 1)..cloud.len()));
        all.patches.extend(one.patches.iter().map(|patch| Patch {
            term: all.terms + patch.term,
            networks: patch.networks.iter().map(|network| all.networks.len() + network).collect(),
            points: match &patch.points {
                Points::Grid(Grid { axes }) => Points::Grid(Grid {
                    axes: axes.iter().map(|axis| axis.iter().map(|x| x * factor).collect()).collect(),
                }),
                Points::Scattered(cloud) | Points::Weighted(cloud, _) => Points::Scattered(fewer(cloud)),
            },
            residuals: patch.residuals.iter().map(|residual| residual.substitute(stretched)).collect(),
            weight: patch.weight * factor,
        }));
        all.terms += one.terms;
        all.networks.extend_from_slice(&one.networks);
        parameters.extend(own.iter().map(|value| value * factor));
    }
    (all, parameters)
}
