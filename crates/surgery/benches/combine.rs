//! Times each method on `f32` gradients, and the memory traffic that they cannot avoid. Prints
//! microseconds as JSON.
//!
//! `cargo bench --bench combine -- COUNT LENGTH`, or without arguments the size of a small subdomain.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use fearless_simd::{Level, dispatch};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_surgery::{Method, Momentum, Surgeon};
use serde_json::json;

const SECONDS: f64 = 0.1;
const LEAST_CALLS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let sizes = std::env::args().skip(1).filter(|argument| argument != "--bench").map(|size| size.parse());
    let (count, len) = match sizes.collect::<Result<Vec<usize>, _>>()?[..] {
        [] => (3, 1_700),
        [count, len] => (count, len),
        _ => return Err("expected the number of gradients and their length".into()),
    };
    let mut momentum = Momentum::new(count, len)?;
    let (rows, mut update) = (gradients(count, len), vec![0.0; len]);

    let mut times = serde_json::Map::new();
    for method in Method::ALL {
        let mut surgeon = Surgeon::without_statistics(method, 0);
        let time = microseconds(|| surgeon.combine(black_box(&rows), &mut update).unwrap());
        times.insert(method.to_string(), time.into());
    }
    let mut surgeon = Surgeon::new(Method::ConFig, 0);
    (1..count).try_for_each(|term| momentum.record(term, &rows[term]))?;
    let mut term = 0;
    let time = microseconds(|| {
        momentum.record(term, &rows[term]).and_then(|()| momentum.combine(&mut surgeon, &mut update)).unwrap();
        term = (term + 1) % count;
    });
    times.insert("m-config".into(), time.into());

    // One core reads fastest from some number of places at once, which depends on the processor.
    let reads = [read::<1>, read::<2>, read::<4>, read::<8>].map(|read| microseconds(|| read(black_box(&rows))));
    let read = reads.into_iter().fold(f64::INFINITY, f64::min);
    let write = microseconds(|| black_box(&mut update).fill(black_box(1.0)));
    println!("{}", json!({"read": read, "write": write, "times": times}));
    Ok(())
}

/// Noise, plus a common vector whose sign alternates, so that about half the pairs conflict.
fn gradients(count: usize, len: usize) -> Vec<Vec<f32>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let common = Vec::from_iter((0..len).map(|_| rng.random_range(-0.5..0.5)));
    let mut row = |sign: f32| common.iter().map(|entry: &f32| sign * entry + rng.random_range(-1.0..1.0)).collect();
    (0..count).map(|index| row([1.0, -1.0][index % 2])).collect()
}

/// The median time of a call.
fn microseconds(mut call: impl FnMut()) -> f64 {
    let (mut times, begun) = (Vec::new(), Instant::now());
    while begun.elapsed().as_secs_f64() < SECONDS || times.len() < LEAST_CALLS {
        let start = Instant::now();
        call();
        times.push(1e6 * start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    times[(times.len() - 1) / 2]
}

/// Loads each row in `STREAMS` parts at once, with next to no arithmetic.
fn read<const STREAMS: usize>(rows: &[Vec<f32>]) {
    for row in rows {
        let len = row.len() / STREAMS;
        let parts: [&[f32]; STREAMS] = std::array::from_fn(|part| &row[part * len..][..len]);
        black_box(dispatch!(Level::new(), _ => {
            (0..len).fold(0, |bits, k| parts.iter().fold(bits, |bits, part| bits ^ part[k].to_bits()))
        }));
    }
}
