//! Elementwise sums of products of planes. The chain rule, the contraction at scattered points and the adjoints of
//! both are tables for this one loop.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{Vector, is_roomy, line, read, vectorised, write};
use crate::Real;

/// `coefficient * leads[lead] * others[factor] * ...`, where each number is the offset of a plane.
#[derive(Clone)]
struct Term<T> {
    coefficient: T,
    lead: usize,
    factors: Range<usize>,
}

#[derive(Clone)]
struct Sum {
    out: usize,
    terms: Range<usize>,
    adds: bool,
}

/// A table of sums over planes of one length.
#[derive(Clone)]
pub(crate) struct Sums<T> {
    len: usize,
    sums: Vec<Sum>,
    terms: Vec<Term<T>>,
    factors: Vec<usize>,
    /// How long the leads, the others and the output must be.
    reach: [usize; 3],
}

impl<T: Real> Sums<T> {
    pub(crate) fn new(len: usize) -> Self {
        assert!(len.is_multiple_of(line::<T>()));
        Self { len, sums: Vec::new(), terms: Vec::new(), factors: Vec::new(), reach: [0; 3] }
    }

    /// Starts a sum that is written at `out`, or added there if an earlier sum of this table wrote it.
    pub(crate) fn start(&mut self, out: usize) {
        let adds = out + self.len <= self.reach[2] && self.sums.iter().any(|sum| sum.out == out);
        self.reach[2] = self.reach[2].max(out + self.len);
        self.sums.push(Sum { out, terms: self.terms.len()..self.terms.len(), adds });
    }

    /// Adds a term to the last sum.
    pub(crate) fn add(&mut self, coefficient: f64, lead: usize, factors: impl IntoIterator<Item = usize>) {
        let first = self.factors.len();
        self.factors.extend(factors);
        self.reach[0] = self.reach[0].max(lead + self.len);
        self.reach[1] = self.factors[first..].iter().fold(self.reach[1], |reach, factor| reach.max(factor + self.len));
        self.terms.push(Term { coefficient: T::of(coefficient), lead, factors: first..self.factors.len() });
        self.sums.last_mut().expect("a sum was started").terms.end += 1;
    }

    pub(crate) fn run(&self, leads: &[T], others: &[T], out: &mut [T]) {
        if !self.sums.is_empty() {
            vectorised!(simd => self.run_with(simd, leads, others, out));
        }
    }

    #[inline(always)]
    fn run_with<S: Simd>(&self, simd: S, leads: &[T], others: &[T], out: &mut [T]) {
        assert!(self.reach[0] <= leads.len() && self.reach[1] <= others.len() && self.reach[2] <= out.len());
        let mut at = 0;
        while at < self.len {
            let planes = (leads.as_ptr(), others.as_ptr(), out.as_mut_ptr());
            // SAFETY: the block ends within `len`, and every plane of that length is within the reach.
            at += unsafe {
                match (self.len - at) / Vector::<T, S>::LEN {
                    8.. if is_roomy::<S>() => self.block::<S, 8>(simd, planes, at),
                    4.. => self.block::<S, 4>(simd, planes, at),
                    2.. => self.block::<S, 2>(simd, planes, at),
                    _ => self.block::<S, 1>(simd, planes, at),
                }
            };
        }
    }

    /// Runs the table on `N` vectors of each plane, which is long enough to hide the cost of reading the table.
    /// Gives the number of values done.
    ///
    /// # Safety
    /// Every plane of the table must hold `N` vectors from `at`.
    #[inline(always)]
    unsafe fn block<S: Simd, const N: usize>(&self, simd: S, planes: (*const T, *const T, *mut T), at: usize) -> usize {
        let (lanes, zero) = (Vector::<T, S>::LEN, Vector::<T, S>::splat(simd, T::ZERO));
        let (leads, others, out) = planes;
        // SAFETY: the caller's promise; the table's ranges index its own lists.
        unsafe {
            for sum in &self.sums {
                let out = out.add(sum.out + at);
                let mut totals = [zero; N];
                if sum.adds {
                    for (i, total) in totals.iter_mut().enumerate() {
                        *total = read(simd, out.add(i * lanes));
                    }
                }
                for term in self.terms.get_unchecked(sum.terms.clone()) {
                    let mut products = [Vector::<T, S>::splat(simd, term.coefficient); N];
                    for &factor in self.factors.get_unchecked(term.factors.clone()) {
                        for (i, product) in products.iter_mut().enumerate() {
                            *product *= read(simd, others.add(factor + at + i * lanes));
                        }
                    }
                    for (i, (total, product)) in totals.iter_mut().zip(products).enumerate() {
                        *total = product.mul_add(read(simd, leads.add(term.lead + at + i * lanes)), *total);
                    }
                }
                for (i, total) in totals.into_iter().enumerate() {
                    write::<T, S>(total, out.add(i * lanes));
                }
            }
        }
        N * lanes
    }
}
