//! An affine layer's derivatives by its parameters, from its input and its output's adjoint.

use fearless_simd::prelude::*;

use super::{Vector, is_roomy, line, load, read, splat, store, vectorised};
use crate::Real;

/// A tile's jets, laid out as `[channel][row][point]`.
#[derive(Clone, Copy)]
pub(crate) struct Jets<'a, T> {
    values: &'a [T],
    channels: usize,
    rows: usize,
    points: usize,
}

impl<'a, T> Jets<'a, T> {
    pub(crate) fn new(values: &'a [T], channels: usize, rows: usize, points: usize) -> Self {
        assert!(rows > 0 && points.is_multiple_of(line::<T>()));
        Self { values: &values[..channels * rows * points], channels, rows, points }
    }
}

/// Adds the sum over the tile's points to `gradient`, which is laid out as the layer's parameters.
pub(crate) fn add_weight_gradient<T: Real>(adjoint: Jets<T>, input: Jets<T>, gradient: &mut [T]) {
    vectorised!(simd => add_weight_gradient_with(simd, adjoint, input, gradient));
}

#[inline(always)]
pub(super) fn add_weight_gradient_with<T: Real, S: Simd>(simd: S, adjoint: Jets<T>, input: Jets<T>, out: &mut [T]) {
    assert!(adjoint.channels == input.channels && adjoint.points == input.points);
    let (weights, biases) = out.split_at_mut(adjoint.rows * input.rows);
    let mut row = 0;
    while row < adjoint.rows {
        row += match adjoint.rows - row {
            1 => add_rows::<T, S, 1, 8>(simd, adjoint, input, row, weights),
            _ if input.rows == 1 => add_rows::<T, S, 8, 1>(simd, adjoint, input, row, weights),
            3.. if is_roomy::<S>() => add_rows::<T, S, 4, 4>(simd, adjoint, input, row, weights),
            _ => add_rows::<T, S, 2, 4>(simd, adjoint, input, row, weights),
        };
    }
    for (bias, values) in biases[..adjoint.rows].iter_mut().zip(adjoint.values.chunks_exact(adjoint.points)) {
        let mut sum = splat::<T, S>(simd, 0.0);
        for vector in values.chunks_exact(Vector::<T, S>::LEN) {
            sum += load(simd, vector, 0);
        }
        *bias += sum.reduce_sum();
    }
}

/// Adds `ROWS` rows of dot products to `weights`, in blocks of `COLUMNS`, and gives `ROWS`.
/// A block that overhangs the matrix repeats its last row or column, and drops the repeats.
#[inline(always)]
fn add_rows<T: Real, S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    adjoint: Jets<T>,
    input: Jets<T>,
    row: usize,
    weights: &mut [T],
) -> usize {
    let (lanes, points, zero) = (Vector::<T, S>::LEN, input.points, splat::<T, S>(simd, 0.0));
    let lefts: [usize; ROWS] = std::array::from_fn(|i| (row + i).min(adjoint.rows - 1) * points);
    for column in (0..input.rows).step_by(COLUMNS) {
        let rights: [usize; COLUMNS] = std::array::from_fn(|j| (column + j).min(input.rows - 1) * points);
        let mut sums = [zero; 16];
        for channel in 0..input.channels {
            let a = adjoint.values.as_ptr().wrapping_add(channel * adjoint.rows * points);
            let b = input.values.as_ptr().wrapping_add(channel * input.rows * points);
            let mut point = 0;
            while point < points {
                let mut vectors = [zero; COLUMNS];
                for (vector, right) in vectors.iter_mut().zip(rights) {
                    // SAFETY: the channel, row and point are within the sizes that `Jets::new` checked.
                    *vector = unsafe { read(simd, b.add(right + point)) };
                }
                for (i, left) in lefts.into_iter().enumerate() {
                    // SAFETY: as above.
                    let factor = unsafe { read(simd, a.add(left + point)) };
                    for (j, &vector) in vectors.iter().enumerate() {
                        sums[i * COLUMNS + j] = factor.mul_add(vector, sums[i * COLUMNS + j]);
                    }
                }
                point += lanes;
            }
        }
        let totals = lane_totals::<T, S>(sums, ROWS * COLUMNS);
        for i in 0..ROWS.min(adjoint.rows - row) {
            let (totals, at) = (&totals[i * COLUMNS..][..COLUMNS], (row + i) * input.rows + column);
            if column + COLUMNS <= input.rows {
                weights[at..at + COLUMNS].iter_mut().zip(totals).for_each(|(weight, &total)| *weight += total);
            } else {
                weights[at..at + input.rows - column].iter_mut().zip(totals).for_each(|(w, &total)| *w += total);
            }
        }
    }
    ROWS
}

/// The sum of the lanes of each of the first `count` vectors. Folding them in pairs takes three operations a vector.
#[inline(always)]
fn lane_totals<T: Real, S: Simd>(mut vectors: [Vector<T, S>; 16], mut count: usize) -> [T; 16] {
    let lanes = Vector::<T, S>::LEN;
    for _ in 0..lanes.ilog2() {
        count = count.div_ceil(2);
        for pair in 0..8 {
            if pair < count {
                let (even, odd) = vectors[2 * pair].deinterleave(vectors[2 * pair + 1]);
                vectors[pair] = even + odd;
            }
        }
    }
    let mut totals = [T::ZERO; 16];
    for (index, &vector) in vectors[..count].iter().enumerate() {
        store::<T, S>(vector, &mut totals, index * lanes);
    }
    totals
}

/// Writes each point's own derivative: parameter `i` gets `points` values at `out[i * stride]`.
pub(crate) fn weight_jacobian<T: Real>(adjoint: Jets<T>, input: Jets<T>, out: &mut [T], stride: usize) {
    vectorised!(simd => weight_jacobian_with(simd, adjoint, input, out, stride));
}

#[inline(always)]
fn weight_jacobian_with<T: Real, S: Simd>(simd: S, adjoint: Jets<T>, input: Jets<T>, out: &mut [T], stride: usize) {
    let points = input.points;
    for row in 0..adjoint.rows {
        for column in 0..input.rows {
            for point in (0..points).step_by(Vector::<T, S>::LEN) {
                let mut sum = splat::<T, S>(simd, 0.0);
                for channel in 0..input.channels {
                    let a = load(simd, adjoint.values, (channel * adjoint.rows + row) * points + point);
                    sum = a.mul_add(load(simd, input.values, (channel * input.rows + column) * points + point), sum);
                }
                store::<T, S>(sum, out, (row * input.rows + column) * stride + point);
            }
        }
        let bias = (adjoint.rows * input.rows + row) * stride;
        out[bias..bias + points].copy_from_slice(&adjoint.values[row * points..][..points]);
    }
}
