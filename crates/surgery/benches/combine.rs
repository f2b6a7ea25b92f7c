//! One call of `Surgeon::combine`, at the size of a small subdomain and at that of a large model.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_surgery::{Method, Surgeon};

fn bench_size(criterion: &mut Criterion, count: usize, len: usize, methods: &[Method]) {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let rows: Vec<Vec<f32>> = (0..count).map(|_| (0..len).map(|_| rng.random_range(-1.0..1.0)).collect()).collect();
    let mut update = vec![0.0; len];

    let mut group = criterion.benchmark_group(format!("{count}x{len}"));
    group.sample_size(20).throughput(Throughput::Elements((count * len) as u64));
    for &method in methods {
        let mut surgeon = Surgeon::new(method, 0);
        group.bench_function(method.name(), |bencher| {
            bencher.iter(|| surgeon.combine(black_box(&rows), &mut update).unwrap());
        });
    }
    group.finish();
}

fn combine(criterion: &mut Criterion) {
    bench_size(criterion, 3, 1_700, &Method::ALL);
    bench_size(criterion, 16, 10_000_000, &[Method::NormPcGrad]);
}

criterion_group!(benches, combine);
criterion_main!(benches);
