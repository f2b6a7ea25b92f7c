//! Square sparse matrices, stored by rows.

use std::collections::VecDeque;
use std::ops::Range;

use faer::sparse::{SparseRowMatRef, SymbolicSparseRowMatRef};

/// Sums this much smaller than their terms are zero but for rounding.
const ROUNDING: f64 = 1e-13;
/// A matrix under assembly. Open rows take several times the memory of closed ones.
pub(crate) struct Rows {
    closed: Matrix,
    /// The rows that follow: columns in ascending order, with their entries.
    open: VecDeque<Vec<(u32, f64)>>,
}

/// Compressed rows, each with its diagonal entry and with columns in ascending order.
pub(crate) struct Matrix {
    starts: Vec<u32>,
    pub(super) columns: Vec<u32>,
    pub(super) entries: Vec<f64>,
}

impl Rows {
    pub(crate) fn new() -> Self {
        Self { closed: Matrix { starts: vec![0], columns: Vec::new(), entries: Vec::new() }, open: VecDeque::new() }
    }

    /// An entry of a row that is not closed.
    pub(crate) fn entry(&mut self, row: usize, column: usize) -> &mut f64 {
        for next in self.closed.size() + self.open.len()..=row {
            self.open.push_back(vec![(next as u32, 0.0)]);
        }
        let (row, column) = (&mut self.open[row - self.closed.size()], column as u32);
        let position = row.binary_search_by_key(&column, |entry| entry.0).unwrap_or_else(|position| {
            row.insert(position, (column, 0.0));
            position
        });
        &mut row[position].1
    }

    /// Compresses rows in order, for as long as they are complete.
    pub(crate) fn close_while(&mut self, is_complete: impl Fn(usize) -> bool) {
        while is_complete(self.closed.size()) {
            for (column, entry) in self.open.pop_front().unwrap_or_else(|| vec![(self.closed.size() as u32, 0.0)]) {
                self.closed.columns.push(column);
                self.closed.entries.push(entry);
            }
            self.closed.starts.push(self.closed.columns.len() as u32);
        }
    }

    /// The closed rows.
    pub(crate) fn finish(self) -> Matrix {
        self.closed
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
