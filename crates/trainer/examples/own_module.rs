//! Solves a rod whose left half has a network written with `tch`, and whose right half has one of Seamline's.
//!
//! `cargo xtask torch -- run --example own_module --package seamline-trainer --features torch`

use std::error::Error;

use seamline_trainer::{Form, Options, Problem, Run, Statement, solve, tch_module};
use serde_json::json;
use tch::nn::{self, VarStore};

fn rod() -> Result<Problem, Box<dyn Error>> {
    Ok(Statement::new(&["x"])
        .subdomain("left", Form::cuboid(&[[0.0, 0.25]]), &[])
        .subdomain("right", Form::cuboid(&[[0.25, 1.0]]), &[])
        .equation("-u_xx = pi^2*sin(pi*x)")
        .elsewhere(&["u = 0"])
        .set(&["net", "hidden"], json!([8]))
        .set(&["sampling", "interior"], 32)
        .set(
            &["training", "phases"],
            json!([{"optimizer": "adam", "steps": 20}, {"optimizer": "ssbroyden", "steps": 200}]),
        )
        .load()?)
}

/// The largest error at a point in each half.
fn train(outputs: i64) -> Result<f64, Box<dyn Error>> {
    tch::manual_seed(1);
    let mut store = VarStore::new(tch::Device::Cpu);
    let network = nn::seq()
        .add(nn::linear(store.root() / "hidden", 1, 8, Default::default()))
        .add_fn(|x| x.silu())
        .add(nn::linear(store.root() / "output", 8, outputs, Default::default()));
    store.double();

    let mut problem = rod()?;
    problem.subdomains[0].net.module = Some(tch_module(&store, network)?);
    let solution = solve(&problem, &Options::default(), &mut ())?;
    println!("verdict: {}", solution.summary.verdict.name());
    let errors = Run { problem, solution }.evaluate("abs(u - sin(pi*x))", &[[0.1], [0.6]])?;
    Ok(errors.into_iter().flatten().max_by(f64::total_cmp).ok_or("both points are outside")?)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("error: {:.1e}", train(1)?);
    Ok(())
}

#[test]
fn a_module_trains_beside_an_ordinary_network_and_a_misshapen_one_is_refused() {
    assert!(train(1).unwrap() < 1e-3);
    assert!(train(0).unwrap_err().to_string().contains("a column a field"));
}
