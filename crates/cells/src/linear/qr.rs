//! The multifrontal QR factorisation of the rows themselves (George and Heath, 1980).
//!
//! It takes several times the work of Cholesky's method, but loses only half as many digits.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_sequence_transpose_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as reflect_in_place,
};
use faer::linalg::qr::no_pivoting::factor::{qr_in_place, qr_in_place_scratch};
use faer::{Conj, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::factor::{Factor, panels};
use super::ordering::Front;
use crate::budget::{Budget, Failure};
use crate::dense::{norm, view_mut};

/// The columns that are reflected together.
const WIDTH: usize = 32;

/// About how many times the work and the memory of Cholesky's method it takes.
const WORK_RATIO: f64 = 8.0;
pub(super) const MEMORY_RATIO: f64 = 4.0;

/// Some rows of the matrix: for each of the one or two cells that they read, the cell and its block.
pub(super) type Strip<'a> = Vec<(usize, MatRef<'a, f64>)>;

/// The orthogonal factor `Q` of `A = Q Lᵀ`.
pub(super) struct Reflections {
    fronts: Vec<FrontReflections>,
}

/// The part of `Q` that belongs to one front.
struct FrontReflections {
    /// The strips whose first cell is eliminated here.
    strips: Vec<usize>,
    /// For each row of those strips and then of the children's updates, its row in the front.
    positions: Vec<usize>,
    rows: usize,
    panels: Vec<Panel>,
}

/// The Householder reflections that make some columns triangular.
struct Panel {
    /// The first column, which is also the first row that they change.
    first: usize,
    vectors: Mat<f64>,
    coefficients: Mat<f64>,
}

/// Gives a factor its columns.
pub(super) fn factorise(factor: &mut Factor, strips: &[Strip], budget: &Budget) -> Result<Reflections, Failure> {
    budget.spend(WORK_RATIO * factor.work())?;
    factor.columns.clear();
    let mut strips_of = vec![Vec::new(); factor.fronts.iter().map(|front| front.pivots).sum()];
    for (number, strip) in strips.iter().enumerate() {
        strip.iter().for_each(|&(cell, _)| strips_of[cell].push(number));
    }
    let done = factor.eliminate_all(|front, updates| {
        // A strip that reads a cell outside the front went into an earlier one.
        let is_new = |&number: &usize| strips[number].iter().all(|(cell, _)| front.cells.contains(cell));
        let own = front.cells[..front.pivots].iter().flat_map(|&cell| strips_of[cell].iter().copied());
        let mut own = Vec::from_iter(own.filter(is_new));
        own.sort_unstable();
        own.dedup();
        Staircase::new(factor, front, own, strips, updates).eliminate(budget)
    })?;
    let (columns, fronts) = done.into_iter().unzip();
    factor.columns = columns;
    Ok(Reflections { fronts })
}

impl Reflections {
    /// The unknowns for which the rows come nearest to some values, which are given strip by strip.
    pub(super) fn least_squares(&self, factor: &Factor, values: &[Vec<f64>], unknowns: &mut [f64]) {
        let mut passed_on: Vec<Vec<f64>> = Vec::new();
        for ((front, own), columns) in factor.fronts.iter().zip(&self.fronts).zip(&factor.columns) {
            let of_strips = own.strips.iter().flat_map(|&strip| &values[strip]);
            let of_children = front.children.iter().flat_map(|&child| &passed_on[child]);
            let mut local = vec![0.0; own.rows];
            of_strips.chain(of_children).zip(&own.positions).for_each(|(&value, &row)| local[row] = value);
            own.panels.iter().for_each(|panel| panel.reflect(view_mut(&mut local, own.rows)));
            factor.scatter(&front.cells[..front.pivots], &local, unknowns);
            passed_on.push(local[columns.ncols()..columns.nrows()].to_vec());
        }
        factor.solve_backwards(unknowns);
    }
}

impl Panel {
    /// Reflects columns that have all the rows of the front.
    fn reflect(&self, columns: MatMut<f64>) {
        let [height, width] = [self.vectors.nrows(), self.vectors.ncols()];
        let mut buffer = MemBuffer::new(reflect_scratch::<f64>(height, width, columns.ncols()));
        let rows = columns.subrows_mut(self.first, height);
        let stack = MemStack::new(&mut buffer);
        reflect_in_place(self.vectors.as_ref(), self.coefficients.as_ref(), Conj::No, rows, Par::Seq, stack);
    }
}

/// The rows of one front, sorted by their first entry, so that a reflection skips those that start later.
struct Staircase {
    matrix: Mat<f64>,
    pivots: usize,
    /// By column, how many rows start in it or before it.
    heights: Vec<usize>,
    reflections: FrontReflections,
}

impl Staircase {
    fn new(factor: &Factor, front: &Front, own: Vec<usize>, strips: &[Strip], updates: &[Mat<f64>]) -> Self {
        let starts = factor.starts_in(front);
        let pivots = starts[front.pivots];
        let width = starts[front.cells.len()];
        let columns_of = |cell: &usize| {
            let position = front.cells.iter().position(|own| own == cell).expect("a front has the cells of its rows");
            starts[position]..starts[position + 1]
        };
        let of_child = |&child: &usize| {
            let child = &factor.fronts[child];
            Vec::from_iter(child.cells[child.pivots..].iter().flat_map(columns_of))
        };
        let of_children = Vec::from_iter(front.children.iter().map(of_child));

        let mut firsts = Vec::new();
        for strip in own.iter().map(|&number| &strips[number]) {
            let first = strip.iter().map(|(cell, _)| columns_of(cell).start).fold(width, usize::min);
            firsts.extend(std::iter::repeat_n(first, strip[0].1.nrows()));
        }
        firsts.extend(of_children.iter().flatten());
        let mut counts = vec![0; width + 1];
        firsts.iter().for_each(|&first| counts[first] += 1);
        // Each pivot has one more row, for its shift. Rows of zeros make up for fewer rows than columns.
        let mut heights = Vec::new();
        let mut next_rows = Vec::new();
        for (column, count) in counts.into_iter().enumerate() {
            let below = heights.last().copied().unwrap_or(0);
            next_rows.push(below);
            heights.push((below + count + usize::from(column < pivots)).max(column + 1));
        }
        let position = |&first: &usize| {
            next_rows[first] += 1;
            next_rows[first] - 1
        };
        let positions = Vec::from_iter(firsts.iter().map(position));

        let mut matrix = Mat::zeros(heights[width], width);
        let mut rest = &positions[..];
        let mut add = |rows: &[usize], column: usize, values: faer::ColRef<f64>| {
            let target = matrix.col_as_slice_mut(column);
            rows.iter().zip(values.iter()).for_each(|(&row, value)| target[row] += value);
        };
        for strip in own.iter().map(|&number| &strips[number]) {
            for (cell, block) in strip {
                columns_of(cell).zip(block.col_iter()).for_each(|(column, values)| add(rest, column, values));
            }
            rest = &rest[strip[0].1.nrows()..];
        }
        for (&child, columns) in front.children.iter().zip(&of_children) {
            for (index, (&column, values)) in columns.iter().zip(updates[child].col_iter()).enumerate() {
                add(&rest[..=index], column, values);
            }
            rest = &rest[columns.len()..];
        }
        // The dense factorisation passes over a column with less than 16 roundings a row of its own, and a pivot must stay.
        let share = 32.0 * f64::EPSILON * matrix.nrows() as f64;
        for column in 0..pivots {
            matrix[(heights[column] - 1, column)] = share * norm(matrix.col_as_slice(column)).max(1.0);
        }
        let reflections = FrontReflections { strips: own, positions, rows: matrix.nrows(), panels: Vec::new() };
        Self { matrix, pivots, heights, reflections }
    }

    /// The columns of the factor with their reflections, and the upper triangle that is left for the parent.
    #[expect(clippy::type_complexity, reason = "it is what `Factor::eliminate_all` asks for")]
    fn eliminate(mut self, budget: &Budget) -> Result<((Mat<f64>, FrontReflections), Mat<f64>), Failure> {
        let width = self.matrix.ncols();
        for first in (0..width).step_by(WIDTH) {
            budget.check()?;
            let count = WIDTH.min(width - first);
            let (own, trailing) = self.matrix.get_mut(.., first..).split_at_col_mut(count);
            let mut own = own.get_mut(first..self.heights[first + count - 1], ..);
            let mut coefficients = Mat::zeros(count, count);
            let scratch = qr_in_place_scratch::<f64>(own.nrows(), count, count, Par::Seq, Default::default());
            let mut buffer = MemBuffer::new(scratch);
            qr_in_place(own.as_mut(), coefficients.as_mut(), Par::Seq, MemStack::new(&mut buffer), Default::default());
            let panel = Panel { first, vectors: own.to_owned(), coefficients };
            panels(trailing).into_par_iter().for_each(|columns| panel.reflect(columns));
            self.reflections.panels.push(panel);
        }
        let pivots = self.pivots;
        let mut columns = Mat::zeros(width, pivots);
        columns.copy_from_triangular_lower(self.matrix.get(..pivots, ..).transpose());
        let mut update = Mat::zeros(width - pivots, width - pivots);
        update.copy_from_triangular_upper(self.matrix.get(pivots..width, pivots..));
        Ok(((columns, self.reflections), update))
    }
}
