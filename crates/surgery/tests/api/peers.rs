//! Values from TorchJD and conflictfree. The files say how they were made.

use std::collections::BTreeMap;

use seamline_surgery::{Method, Momentum, Surgeon};
use serde::Deserialize;

use crate::common::{Vector, assert_close, combine, combine_with};

#[derive(Deserialize)]
struct Peers {
    cases: Vec<Case>,
    momentum: Vec<Step>,
}

#[derive(Deserialize)]
struct Case {
    gradients: Vec<Vec<f64>>,
    preferences: Vec<f64>,
    plain: BTreeMap<String, Vec<f64>>,
    preferring: BTreeMap<String, Vec<f64>>,
    cagrad_2: Vec<f64>,
}

#[derive(Deserialize)]
struct Step {
    term: usize,
    gradient: Vec<f64>,
    update: Vec<f64>,
}

fn peers() -> Peers {
    let peers: Peers = serde_json::from_str(include_str!("../data/peers.json")).unwrap();
    assert!(!peers.cases.is_empty() && !peers.momentum.is_empty());
    peers
}

/// TorchJD iterates for these two, and its error is what the tolerance allows for.
fn tolerance(method: Method) -> f64 {
    match method {
        Method::Mgda => 2e-3,
        Method::CaGrad => 2e-4,
        _ => 1e-10,
    }
}

#[test]
fn each_method_matches_with_and_without_settings() {
    for case in peers().cases {
        let rows = Vec::from_iter(case.gradients.into_iter().map(Vector::from));
        for (name, expected) in case.plain {
            let method = name.parse().unwrap();
            assert_close(&combine(method, &rows), &expected.into(), tolerance(method));
        }
        for (name, expected) in case.preferring {
            let method = name.parse().unwrap();
            let mut surgeon = Surgeon::with_preferences(method, &case.preferences).unwrap();
            assert_close(&combine_with(&mut surgeon, &rows), &expected.into(), tolerance(method));
        }
        let wide = combine_with(&mut Surgeon::cagrad(2.0).unwrap(), &rows);
        assert_close(&wide, &case.cagrad_2.into(), tolerance(Method::CaGrad));
    }
}

#[test]
fn config_and_pcgrad_match() {
    #[derive(Deserialize)]
    struct File {
        cases: Vec<Case>,
    }
    #[derive(Deserialize)]
    struct Case {
        gradients: Vec<Vec<f64>>,
        config: Vec<f64>,
        pcgrad_in_order: Vec<f64>,
    }

    let file: File = serde_json::from_str(include_str!("../data/surgery.json")).unwrap();
    assert!(!file.cases.is_empty());
    for case in file.cases {
        let rows: Vec<Vector> = case.gradients.into_iter().map(Vector::from).collect();
        assert_close(&combine(Method::ConFig, &rows), &case.config.into(), 1e-10);
        assert_close(&combine(Method::PcGrad, &rows), &case.pcgrad_in_order.into(), 1e-12);
    }
}

#[test]
fn momentum_matches_step_by_step() {
    let (mut momentum, mut surgeon) = (Momentum::new(3, 4).unwrap(), Surgeon::new(Method::ConFig, 0));
    for step in peers().momentum {
        let mut update = Vector::repeat(4, f64::NAN);
        momentum.record(step.term, &step.gradient).unwrap();
        momentum.combine(&mut surgeon, update.as_mut_slice()).unwrap();
        assert_close(&update, &step.update.into(), 1e-10);
    }
}
