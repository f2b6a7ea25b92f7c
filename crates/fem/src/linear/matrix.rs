//! Square sparse matrices, stored by rows.

use std::ops::Range;

use faer::sparse::{SparseRowMatRef, SymbolicSparseRowMatRef};

/// Sums this much smaller than their terms are zero but for rounding.
const ROUNDING: f64 = 1e-13;
/// The entries by which a full row grows: what a box adds along one axis.
const GROWTH: usize = crate::element::DEGREE;

/// A matrix under assembly: in each row, columns in ascending order with their entries.
pub(crate) struct Rows(Vec<Vec<(u32, f64)>>);

/// Compressed rows, each with its diagonal entry and with columns in ascending order.
pub(crate) struct Matrix {
    starts: Vec<u32>,
    pub(super) columns: Vec<u32>,
    pub(super) entries: Vec<f64>,
}

impl Rows {
    pub(crate) fn new(size: usize) -> Self {
        Self((0..size as u32).map(|row| vec![(row, 0.0)]).collect())
    }

    pub(crate) fn entry(&mut self, row: usize, column: usize) -> &mut f64 {
        let (row, column) = (&mut self.0[row], column as u32);
        let position = row.binary_search_by_key(&column, |entry| entry.0).unwrap_or_else(|position| {
            // Doubling would waste more than the compressed matrix takes.
            if row.len() == row.capacity() {
                row.reserve_exact(GROWTH);
            }
            row.insert(position, (column, 0.0));
            position
        });
        &mut row[position].1
    }

    pub(crate) fn compress(self) -> Matrix {
        let count = self.0.iter().map(Vec::len).sum();
        let (mut starts, mut stored) = (vec![0], (Vec::with_capacity(count), Vec::with_capacity(count)));
        for row in self.0 {
            stored.extend(row);
            starts.push(stored.0.len() as u32);
        }
        Matrix { starts, columns: stored.0, entries: stored.1 }
    }
}

impl Matrix {
    pub(super) fn size(&self) -> usize {
        self.starts.len() - 1
    }

    /// Where a row is stored.
    pub(super) fn span(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    /// Where an entry is stored, if it is.
    pub(super) fn position(&self, row: usize, column: usize) -> Option<usize> {
        let span = self.span(row);
        self.columns[span.clone()].binary_search(&(column as u32)).ok().map(|offset| span.start + offset)
    }

    pub(super) fn view(&self) -> SparseRowMatRef<'_, u32, f64> {
        let pattern = SymbolicSparseRowMatRef::new_checked(self.size(), self.size(), &self.starts, None, &self.columns);
        SparseRowMatRef::new(pattern, &self.entries)
    }

    pub(super) fn is_symmetric(&self) -> bool {
        let entry = |row, column| self.position(row, column).map_or(0.0, |position| self.entries[position]);
        (0..self.size()).all(|row| {
            let size: f64 = self.row(row).map(|(_, value)| value.abs()).sum();
            self.row(row).all(|(column, value)| (value - entry(column, row)).abs() <= ROUNDING * size)
        })
    }

    /// An unknown of a connected block in which all rows, or all columns, sum to zero. Such a block is singular.
    pub(crate) fn floating_unknown(&self) -> Option<usize> {
        let mut sums = vec![[0.0; 3]; self.size()];
        for row in 0..self.size() {
            for (column, value) in self.row(row) {
                sums[row][0] += value;
                sums[column][1] += value;
                sums[row][2] += value.abs();
            }
        }
        let mut seen = vec![false; self.size()];
        (0..self.size()).find(|&first| {
            let (mut pending, mut balanced) = (vec![first], [!seen[first]; 2]);
            while let Some(row) = pending.pop() {
                if !std::mem::replace(&mut seen[row], true) {
                    balanced = [0, 1].map(|way| balanced[way] && sums[row][way].abs() <= ROUNDING * sums[row][2]);
                    pending.extend(self.row(row).map(|(column, _)| column).filter(|&column| !seen[column]));
                }
            }
            balanced.contains(&true)
        })
    }

    fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.span(row).map(|position| (self.columns[position] as usize, self.entries[position]))
    }
}
