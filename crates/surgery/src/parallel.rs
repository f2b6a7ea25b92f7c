//! Both passes over long gradients, a piece of their columns to a thread.

use rayon::prelude::*;

use crate::gram::Rows;
use crate::kernels::Block;
use crate::surgeon::{PIECE, check_finite, check_length};
use crate::{Error, Scalar, Surgeon};

/// The most shares of the dot products that are held at once.
const MOST_SHARES: usize = 64;

impl Surgeon {
    /// As [`combine`](Self::combine), on the threads of the current rayon pool. That pays from about
    /// a million entries in all.
    ///
    /// The bits of the update do not depend on the number of threads, but may differ from those of
    /// `combine`, which adds the dot products in another order.
    ///
    /// # Errors
    /// As [`combine`](Self::combine).
    pub fn combine_in_parallel<T: Scalar>(&mut self, rows: &[impl AsRef<[T]>], update: &mut [T]) -> Result<(), Error> {
        self.check_count(rows.len())?;
        let rows = Vec::from_iter(rows.iter().map(AsRef::as_ref));
        for (row, entries) in rows.iter().enumerate() {
            check_length(row, entries.len(), update.len())?;
        }
        self.weigh(&InShares(&rows))?;
        let pieces = update.par_chunks_mut(PIECE).enumerate();
        let is_sound = pieces.map(|(index, piece)| self.sum_piece(&rows, index, piece)).reduce(|| true, |a, b| a & b);
        if is_sound { Ok(()) } else { check_finite(&rows) }
    }
}

/// Rows whose dot products are added up from those of ranges of their columns.
struct InShares<'a, T>(&'a [&'a [T]]);

impl<T: Scalar> Rows for InShares<'_, T> {
    fn count(&self) -> usize {
        self.0.count()
    }

    fn noise(&self) -> f64 {
        self.0.noise()
    }

    fn add_dot_products(&self, factors: &[f64], _: &mut Vec<Block>, products: &mut [f64]) -> Result<(), Error> {
        let length = self.0[0].len();
        let width = length.div_ceil(MOST_SHARES).max(1).next_multiple_of(PIECE);
        let share = |scratch: &mut Vec<Block>, first: usize| {
            let columns = Vec::from_iter(self.0.iter().map(|row| &row[first..length.min(first + width)]));
            let mut share = vec![0.0; products.len()];
            T::add_dot_products(&columns, factors, scratch, &mut share);
            share
        };
        let shares: Vec<_> = (0..length).into_par_iter().step_by(width).map_init(Vec::new, share).collect();
        for share in shares {
            products.iter_mut().zip(share).for_each(|(product, part)| *product += part);
        }
        Ok(())
    }

    fn largest_entry(&self, row: usize) -> Result<f64, Error> {
        self.0.largest_entry(row)
    }
}
