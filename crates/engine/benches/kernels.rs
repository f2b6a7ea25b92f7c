//! One loss and gradient through each path of the native engine, on one thread. An element is a floating-point
//! operation of a matrix product, so the throughput reads as FLOP/s.
#![allow(missing_docs, reason = "criterion's macros make public items")]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_engine::{Backend, Gradients, GridFree, Objective, Patch, Points, Real};
use seamline_expr::Scope;
use seamline_nets::{Architecture, Basis, Frame, Kind};
use seamline_sampling::Grid;

fn path<T: Real>(criterion: &mut Criterion, name: &str, architecture: &Architecture, points: usize, residual: &str) {
    let (network, parameters) = architecture.build(vec![Frame::IDENTITY; 3], 1, &mut ChaCha8Rng::seed_from_u64(0));
    let parameters: Vec<T> = parameters.into_iter().map(T::of).collect();
    let residuals = vec![Scope::new(&["x", "y", "z"].map(String::from), &["u".into()]).formula(residual).unwrap()];
    let points = Points::Grid(Grid { axes: vec![(0..points).map(|i| i as f64 / points as f64).collect(); 3] });
    let patches = vec![Patch { term: 0, networks: vec![0], points, residuals, weight: 1.0 }];
    let objective = Objective { networks: vec![network], terms: 1, patches };
    let mut engine = Backend::Native(GridFree::WhenCheaper).engine::<T>(&objective, Gradients::Total).unwrap();
    engine.evaluate(&parameters).unwrap();
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(engine.operations().unwrap() as u64));
    group.bench_function(std::any::type_name::<T>(), |bencher| {
        bencher.iter(|| engine.evaluate(&parameters).unwrap().losses[0])
    });
}

fn paths<T: Real>(criterion: &mut Criterion) {
    for width in [20, 32, 128] {
        let dense = Architecture::new(Kind::Dense, vec![width; 4], Basis::Tanh);
        path::<T>(criterion, &format!("dense {width}"), &dense, 8, "lap(u)");
    }
    path::<T>(
        criterion,
        "dense chebyshev",
        &Architecture::new(Kind::Dense, vec![13; 2], Basis::Chebyshev(2)),
        8,
        "lap(u)",
    );
    let separable = Architecture::new(Kind::Separable { rank: 32 }, vec![32; 3], Basis::Tanh);
    path::<T>(criterion, "grid", &separable, 32, "sin(u) - lap(u)");
    path::<T>(criterion, "grid-free", &separable, 64, "lap(u) - x*y");
}

fn all(criterion: &mut Criterion) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap();
    paths::<f32>(criterion);
    paths::<f64>(criterion);
    drop(pool);
}

criterion_group!(benches, all);
criterion_main!(benches);
