//! The stored Jacobian, and products with it.

use aligned_vec::{AVec, ConstAlign};
use faer::linalg::matmul::matmul;
use faer::{Accum, ColMut, ColRef, MatRef, Par};
use rayon::prelude::*;

use super::problem::{Block, Problem, Structure};
use super::tiled::Tile;
use super::tiling::{Strip, starts};

/// One matrix for each block.
pub(super) struct Jacobian {
    structure: Structure,
    matrices: Vec<AVec<f64, ConstAlign<64>>>,
}

impl Jacobian {
    pub(super) fn new(structure: &Structure) -> Self {
        let zeros = |block: &Block| AVec::from_iter(64, std::iter::repeat_n(0.0, block.rows * structure.width(block)));
        Self { structure: structure.clone(), matrices: structure.blocks.par_iter().map(zeros).collect() }
    }

    pub(super) fn evaluate<P: Problem + ?Sized>(&mut self, x: &[f64], problem: &mut P) -> Result<(), P::Error> {
        problem.jacobian(x, &mut self.matrices.iter_mut().map(|matrix| &mut matrix[..]).collect::<Vec<_>>())
    }

    pub(super) fn column_squares(&self, out: &mut [f64]) {
        self.transposed().for_each_piece(out, |squares, piece, _| {
            squares.iter_mut().zip(piece.row_iter()).for_each(|(sum, row)| *sum += row.squared_norm_l2());
        });
    }

    pub(super) fn scale_columns(&mut self, scales: &[f64]) {
        self.matrices.par_iter_mut().zip(&self.structure.blocks).for_each(|(matrix, block)| {
            for (index, parameter) in self.structure.columns(block).enumerate() {
                let scale = scales[parameter];
                matrix[index * block.rows..][..block.rows].iter_mut().for_each(|entry| *entry *= scale);
            }
        });
    }

    /// The derivatives of a block by a group that it involves.
    pub(super) fn piece(&self, index: usize, group: usize) -> Option<MatRef<'_, f64>> {
        let (Block { rows, groups }, sizes) = (&self.structure.blocks[index], &self.structure.groups);
        let before: usize = groups[..groups.iter().position(|&own| own == group)?].iter().map(|&own| sizes[own]).sum();
        let entries = &self.matrices[index][rows * before..][..rows * sizes[group]];
        Some(MatRef::from_column_major_slice(entries, *rows, sizes[group]))
    }

    /// J, whose nodes are the blocks.
    pub(super) fn direct(&self) -> Operator<'_> {
        let mut operator = Operator::new(self.structure.block_sizes(), 512);
        let starts = starts(&self.structure.groups);
        for (block, group, matrix) in self.pieces() {
            operator.nodes[block].push(Piece { start: starts[group], matrix });
        }
        operator.nodes.iter_mut().for_each(|pieces| pieces.sort_by_key(|piece| piece.start));
        operator
    }

    /// Jᵀ, whose nodes are the groups.
    pub(super) fn transposed(&self) -> Operator<'_> {
        let mut operator = Operator::new(self.structure.groups.clone(), 64);
        let starts = starts(&self.structure.block_sizes());
        for (block, group, matrix) in self.pieces() {
            operator.nodes[group].push(Piece { start: starts[block], matrix: matrix.transpose() });
        }
        operator
    }

    /// Every block and group that meet, with the derivatives of the one by the other.
    fn pieces(&self) -> Vec<(usize, usize, MatRef<'_, f64>)> {
        let mut pieces = Vec::new();
        for (index, (block, matrix)) in self.structure.blocks.iter().zip(&self.matrices).enumerate() {
            let mut rest = &matrix[..];
            for &group in block.groups.iter().filter(|&&group| block.rows * self.structure.groups[group] > 0) {
                let columns = self.structure.groups[group];
                let entries;
                (entries, rest) = rest.split_at(block.rows * columns);
                pieces.push((index, group, MatRef::from_column_major_slice(entries, block.rows, columns)));
            }
        }
        pieces
    }
}

/// A dense part of one node's rows.
struct Piece<'a> {
    /// Its first column.
    start: usize,
    matrix: MatRef<'a, f64>,
}

/// A view A of J or of Jᵀ, with its rows gathered into nodes.
pub(super) struct Operator<'a> {
    sizes: Vec<usize>,
    /// The pieces of each node, sorted by column.
    nodes: Vec<Vec<Piece<'a>>>,
    /// Rows a task in a pass over A. Those of J are interleaved in memory, so a task takes many.
    task_rows: usize,
}

impl Operator<'_> {
    fn new(sizes: Vec<usize>, task_rows: usize) -> Self {
        Self { nodes: sizes.iter().map(|_| Vec::new()).collect(), sizes, task_rows }
    }

    /// Writes `out = A x`, and returns the operations that it took.
    pub(super) fn apply(&self, x: &[f64], out: &mut [f64]) -> u64 {
        self.for_each_piece(out, |out, piece, start| {
            let x = ColRef::from_slice(&x[start..][..piece.ncols()]);
            matmul(ColMut::from_slice_mut(out), Accum::Add, piece, x, 1.0, Par::Seq);
        });
        self.nodes.iter().flatten().map(|piece| 2 * (piece.matrix.nrows() * piece.matrix.ncols()) as u64).sum()
    }

    /// Writes one tile of AAᵀ, and returns the operations that it took.
    pub(super) fn gram(&self, strips: &[Strip], tile: &mut Tile) -> u64 {
        let (rows, columns) = (&strips[tile.row], &strips[tile.column]);
        let others = &self.nodes[columns.node];
        tile.clear();
        let add = |piece: &Piece| {
            let other = &others[others.binary_search_by_key(&piece.start, |other| other.start).ok()?];
            let left = piece.matrix.subrows(rows.offset, rows.range.len());
            Some(tile.add_product(1.0, left, other.matrix.subrows(columns.offset, columns.range.len())))
        };
        self.nodes[rows.node].iter().filter_map(add).sum()
    }

    /// Zeroes `out`, which has an entry a row. Then `add` sees each run of rows once for each piece, in order of column:
    /// their entries of `out`, their part of the piece, and its first column.
    fn for_each_piece(&self, mut out: &mut [f64], add: impl Fn(&mut [f64], MatRef<f64>, usize) + Sync) {
        let mut tasks = Vec::new();
        for (pieces, &size) in self.nodes.iter().zip(&self.sizes) {
            let rows;
            (rows, out) = out.split_at_mut(size);
            tasks.extend(rows.chunks_mut(self.task_rows).enumerate().map(|(index, out)| (pieces, index, out)));
        }
        tasks.into_par_iter().for_each(|(pieces, index, out)| {
            out.fill(0.0);
            for piece in pieces {
                add(out, piece.matrix.subrows(index * self.task_rows, out.len()), piece.start);
            }
        });
    }
}
