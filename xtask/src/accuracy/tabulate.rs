//! Prints, as JSON, a problem's reference at scattered points, and timed finite-element solutions at the same points.
//!
//! It is a program of its own so that it is timed in a release build, and so that `xtask` builds without the solvers.

use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_fem::Resolution;
use seamline_pde_zoo::{Reference, Source};
use seamline_sampling::{Cloud, Sequence, Spread};
use seamline_trainer::Oracle;
use serde_json::json;

/// Seamline scores itself on these while its clock runs, so they are few.
const POINTS_PER_SUBDOMAIN: usize = 2000;
/// The mesh that stands in for an exact solution. It must be much finer than any that is scored against it.
const REFERENCE_REFINEMENT: f64 = 3.0;

#[derive(Parser)]
struct Args {
    problem: String,
    #[arg(long)]
    set: Vec<String>,
    /// A multiple of the default resolution to solve at.
    #[arg(long)]
    mesh: Vec<f64>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let problem = args.set.iter().fold(Source::open(&args.problem), Source::set).load()?;
    let solve = |factor| seamline_fem::solve(&problem, Resolution::default().refined(factor));

    let (mut points, rng) = (Cloud::default(), &mut ChaCha8Rng::seed_from_u64(0));
    let (mut clouds, spread) = (Vec::new(), Spread { sequence: Sequence::LowDiscrepancy, span: problem.span() });
    for region in problem.geometry.regions() {
        let cloud = seamline_sampling::interior(region, POINTS_PER_SUBDOMAIN, spread, rng)?;
        points.append(cloud.clone());
        clouds.push(cloud);
    }

    let (source, values) = if matches!(problem.reference, Some(Reference::Fem)) {
        (format!("a {REFERENCE_REFINEMENT}x finer mesh"), vec![solve(REFERENCE_REFINEMENT)?.at(&points)])
    } else {
        let (oracle, mut values) = (Oracle::new(&problem)?, vec![Vec::new(); problem.fields.len()]);
        for (subdomain, cloud) in clouds.iter().enumerate() {
            for (column, exact) in values.iter_mut().zip(oracle.at(subdomain, cloud)) {
                column.extend(exact.context("the reference must be `fem`, or a formula for every field")?);
            }
        }
        ("the exact solution".to_owned(), values)
    };

    let mut meshes = Vec::new();
    for &factor in &args.mesh {
        let started = Instant::now();
        let solution = solve(factor)?;
        meshes.push(json!({"seconds": started.elapsed().as_secs_f64(), "values": solution.at(&points)}));
    }
    let table = json!({
        "source": source,
        "header": Vec::from_iter(problem.variables().iter().chain(&problem.fields)),
        "points_per_subdomain": POINTS_PER_SUBDOMAIN,
        "coordinates": points.coordinates,
        "values": values,
        "meshes": meshes,
    });
    println!("{table}");
    Ok(())
}
