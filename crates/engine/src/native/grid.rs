//! A patch of separable networks on its tensor grid, one slab at a time.
//!
//! The longest axis runs along the vector *lanes*, the next down a slab's *rows*, and the *outer* axes pick the slab.
//! On a slab an input is a sum of matrix products: its row factors, scaled by the outer ones, times its lane factors.

use std::ops::Range;

use fearless_simd::Simd;
use seamline_nets::Network;
use seamline_sampling::Grid;

use super::chunks;
use super::kernels::{self, Start, Strided, add_product, multiply, padded, vectorised};
use super::pointwise::Pointwise;
use super::scratch::{Aligned, Scratch, zeros};
use super::table::{Requests, Table, Tap};
use crate::plan::{Formulas, intern};
use crate::{Error, Objective, Patch, Real};

/// About how many points a slab has, so that a program's registers stay in the nearest cache.
const SLAB: usize = 512;

/// The products of one input that share their lane factors, and so one matrix product.
struct Group<T> {
    input: usize,
    /// Whether it is the first of its input's groups.
    first: bool,
    rank: usize,
    lane_tap: usize,
    products: Vec<Product<T>>,
}

struct Product<T> {
    coefficient: T,
    row_tap: usize,
    outer_taps: Vec<usize>,
}

/// A part of a patch's grid.
pub(super) struct Slabs<T> {
    /// The number of points along each outer axis, down the rows and along the lanes.
    outer: Vec<usize>,
    rows: usize,
    lanes: usize,
    slab_rows: usize,
    /// The largest padded rank.
    width: usize,
    pub(super) taps: Vec<Tap<T>>,
    /// The taps along the lanes come first; these are their ranks.
    lane_ranks: Vec<usize>,
    groups: Vec<Group<T>>,
    pointwise: Pointwise,
    /// For each slab, its data columns and weights, as `[column][row][padded lane]`.
    data: Aligned<T>,
}

/// The multiply-adds that a patch takes on its grid.
pub(super) fn cost<T>(sides: &[&Network], formulas: &Formulas, grid: &Grid) -> usize {
    let lane = axes_by_length(grid)[grid.axes.len() - 1];
    let mut groups = Vec::new();
    for (index, input) in formulas.inputs.iter().enumerate() {
        for (partial, _) in &input.operator.0 {
            intern(&mut groups, (index, partial.0[lane], padded::<T>(sides[input.side].rank())));
        }
    }
    groups.iter().map(|&(.., width)| 3 * width).sum::<usize>().saturating_mul(grid.len())
}

fn axes_by_length(grid: &Grid) -> Vec<usize> {
    let mut axes = Vec::from_iter(0..grid.axes.len());
    axes.sort_by_key(|&axis| grid.axes[axis].len());
    axes
}

impl<T: Real> Slabs<T> {
    pub(super) fn split(
        objective: &Objective,
        patch: &Patch,
        grid: &Grid,
        formulas: &Formulas,
        requests: &mut Requests,
    ) -> Result<Vec<Self>, Error> {
        let axes = axes_by_length(grid);
        let cut = axes[..axes.len() - 1].iter().copied().find(|&axis| grid.axes[axis].len() > 1).unwrap_or(axes[0]);
        let (count, total) = (grid.axes[cut].len(), cost::<T>(&objective.sides(patch), formulas, grid));
        let part = |range: Range<usize>| {
            let mut part = grid.clone();
            part.axes[cut] = grid.axes[cut][range].to_vec();
            let mut slabs = Self::new(objective, patch, &part, &axes, formulas, requests);
            slabs.fill_data(&part, &axes, formulas, patch.weight / grid.len() as f64)?;
            Ok(slabs)
        };
        chunks(count, total / count).map(part).collect()
    }

    fn new(
        objective: &Objective,
        patch: &Patch,
        grid: &Grid,
        axes: &[usize],
        formulas: &Formulas,
        requests: &mut Requests,
    ) -> Self {
        let &[ref outer @ .., row, lane] = axes else { unreachable!("a separable grid has two axes or more") };
        let rank = |side: usize| objective.networks[patch.networks[side]].rank();
        let partials = || {
            let inputs = formulas.inputs.iter().enumerate();
            inputs
                .flat_map(|(index, input)| input.operator.0.iter().map(move |&(partial, c)| (index, input, partial, c)))
        };
        let (mut keys, mut groups) = (Vec::new(), Vec::<Group<T>>::new());
        for (_, input, partial, _) in partials() {
            intern(&mut keys, (input.side, input.field, lane, partial.0[lane]));
        }
        let lane_ranks: Vec<usize> = keys.iter().map(|&(side, ..)| rank(side)).collect();
        for (index, input, partial, coefficient) in partials() {
            let mut tap = |axis: usize| intern(&mut keys, (input.side, input.field, axis, partial.0[axis]));
            let (lane_tap, row_tap) = (tap(lane), tap(row));
            let outer_taps = outer.iter().map(|&axis| tap(axis)).collect();
            let product = Product { coefficient: T::of(coefficient), row_tap, outer_taps };
            let first = groups.iter().all(|group| group.input != index);
            match groups.iter_mut().find(|group| (group.input, group.lane_tap) == (index, lane_tap)) {
                Some(group) => group.products.push(product),
                None => groups.push(Group {
                    input: index,
                    first,
                    rank: rank(input.side),
                    lane_tap,
                    products: vec![product],
                }),
            }
        }
        let tap = |(side, field, axis, order): (usize, usize, usize, u8)| {
            requests.tap(patch.networks[side], axis, field, order.into(), &grid.axes[axis])
        };
        let (rows, lanes) = (grid.axes[row].len(), grid.axes[lane].len());
        Self {
            outer: outer.iter().map(|&axis| grid.axes[axis].len()).collect(),
            rows,
            lanes,
            slab_rows: rows.div_ceil(rows.div_ceil((SLAB / padded::<T>(lanes)).max(16))),
            width: padded::<T>(lane_ranks.iter().copied().max().unwrap_or(0)),
            taps: keys.into_iter().map(tap).collect(),
            lane_ranks,
            groups,
            pointwise: Pointwise::new(formulas, &formulas.loss_and_slopes()),
            data: zeros(0),
        }
    }

    /// Each slab's position along the outer axes, flattened, and its rows.
    fn slabs(&self) -> impl Iterator<Item = (usize, Range<usize>)> + use<T> {
        let (rows, step) = (self.rows, self.slab_rows);
        let slabs_at = move |outer| (0..rows).step_by(step).map(move |first| (outer, first..rows.min(first + step)));
        (0..self.outer.iter().product()).flat_map(slabs_at)
    }

    /// The lanes past the axis's end repeat its last point, with no weight.
    fn fill_data(&mut self, grid: &Grid, axes: &[usize], formulas: &Formulas, weight: f64) -> Result<(), Error> {
        let mut cloud = Grid { axes: axes.iter().map(|&axis| grid.axes[axis].clone()).collect() }.to_cloud();
        for (column, &axis) in cloud.coordinates.clone().into_iter().zip(axes) {
            cloud.coordinates[axis] = column;
        }
        let (columns, lanes) = (formulas.training_data(&cloud)?, self.lanes);
        for (outer, rows) in self.slabs() {
            for column in columns.iter().map(Some).chain([None]) {
                for first in rows.clone().map(|row| (outer * self.rows + row) * lanes) {
                    for lane in 0..padded::<T>(lanes) {
                        let weight = if lane < lanes { weight } else { 0.0 };
                        self.data.push(T::of(column.map_or(weight, |column| column[first + lane.min(lanes - 1)])));
                    }
                }
            }
        }
        self.data.shrink_to_fit();
        Ok(())
    }

    pub(super) fn cost(&self) -> usize {
        let points = self.outer.iter().product::<usize>() * self.rows * self.lanes;
        3 * points * self.groups.iter().map(|group| group.rank).sum::<usize>()
    }

    /// Gives the loss, and leaves the taps' adjoints.
    pub(super) fn run(&mut self, tables: &[Table<T>], scratch: &mut Scratch<T>) -> f64 {
        let (lanes, width, slab_rows) = (padded::<T>(self.lanes), self.width, self.slab_rows);
        let (lane_len, row_len) = (lanes * width, slab_rows * width);
        let [by_point, by_rank, row_factors, row_adjoint, registers, vectors] = scratch.narrow.split([
            self.lane_ranks.len() * lane_len,
            self.lane_ranks.len() * lane_len,
            self.groups.len() * row_len,
            row_len,
            self.pointwise.registers() * slab_rows * lanes,
            2 * width,
        ]);
        self.taps.iter_mut().for_each(|tap| tap.adjoint.fill(T::ZERO));
        for (index, (tap, &rank)) in self.taps.iter().zip(&self.lane_ranks).enumerate() {
            let by_point = &mut by_point[index * lane_len..];
            tables[tap.table].gather(tap, &mut by_point[..lanes * padded::<T>(rank)]);
            kernels::transpose(by_point, lanes, rank, &mut by_rank[index * lane_len..]);
        }
        let (mut loss, mut data) = (0.0, &self.data[..]);
        for (outer, rows) in self.slabs() {
            let (height, len) = (rows.len(), rows.len() * lanes);
            let slab = Slab { tables, outer_sizes: &self.outer, outer, rows };
            for (group, factors) in self.groups.iter().zip(row_factors.chunks_exact_mut(row_len)) {
                vectorised!(simd => slab.row_factors(simd, group, &self.taps, vectors, factors));
                let left = Strided::new(factors, height, group.rank, padded::<T>(group.rank));
                let start = if group.first { Start::Zero } else { Start::Output };
                let out = &mut registers[group.input * len..];
                kernels::product(left, &by_rank[group.lane_tap * lane_len..], lanes, start, out);
            }
            let columns = data.split_off(..self.pointwise.columns() * len).expect("each slab has its data");
            self.pointwise.run(columns, len, registers);
            let output = |index: usize| &registers[self.pointwise.outputs()[index] * len..][..len];
            loss += kernels::sum(output(0));
            for (group, factors) in self.groups.iter().zip(row_factors.chunks_exact(row_len)) {
                let (slopes, width) =
                    (Strided::new(output(1 + group.input), height, self.lanes, lanes), padded::<T>(group.rank));
                let lane_adjoint = &mut self.taps[group.lane_tap].adjoint;
                kernels::product(slopes.transposed(), factors, width, Start::Output, lane_adjoint);
                kernels::product(slopes, &by_point[group.lane_tap * lane_len..], width, Start::Zero, row_adjoint);
                vectorised!(simd => slab.spread(simd, group, &mut self.taps, vectors, row_adjoint));
            }
        }
        loss
    }
}

/// One slab's view of the tables.
struct Slab<'a, T> {
    tables: &'a [Table<T>],
    outer_sizes: &'a [usize],
    outer: usize,
    rows: Range<usize>,
}

impl<T: Real> Slab<'_, T> {
    /// The slab's point on an outer axis.
    #[inline(always)]
    fn outer_point(&self, axis: usize) -> usize {
        self.outer / self.outer_sizes[axis + 1..].iter().product::<usize>() % self.outer_sizes[axis]
    }

    /// Sets `scale` to a product's coefficient times its outer factors, leaving out that of axis `skip`.
    #[inline(always)]
    fn scale<S: Simd>(&self, simd: S, product: &Product<T>, taps: &[Tap<T>], skip: Option<usize>, scale: &mut [T]) {
        scale.fill(product.coefficient);
        for (axis, &tap) in product.outer_taps.iter().enumerate() {
            if Some(axis) != skip {
                multiply(simd, scale, self.tables[taps[tap].table].row(&taps[tap], self.outer_point(axis)));
            }
        }
    }

    /// The left operand of a group's matrix product, as `[row][padded rank]`.
    #[inline(always)]
    fn row_factors<S: Simd>(&self, simd: S, group: &Group<T>, taps: &[Tap<T>], vectors: &mut [T], out: &mut [T]) {
        let width = padded::<T>(group.rank);
        let scale = &mut vectors[..width];
        out[..self.rows.len() * width].fill(T::ZERO);
        for product in &group.products {
            self.scale(simd, product, taps, None, scale);
            let tap = &taps[product.row_tap];
            for (out, row) in out.chunks_exact_mut(width).zip(self.rows.clone()) {
                add_product(simd, out, scale, self.tables[tap.table].row(tap, row));
            }
        }
    }

    /// The adjoint of [`Self::row_factors`].
    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, group: &Group<T>, taps: &mut [Tap<T>], vectors: &mut [T], adjoint: &[T]) {
        let width = padded::<T>(group.rank);
        let (scale, scale_adjoint) = vectors[..2 * width].split_at_mut(width);
        for product in &group.products {
            self.scale(simd, product, taps, None, scale);
            scale_adjoint.fill(T::ZERO);
            let tap = &mut taps[product.row_tap];
            for (adjoint, row) in adjoint.chunks_exact(width).zip(self.rows.clone()) {
                add_product(simd, scale_adjoint, adjoint, self.tables[tap.table].row(tap, row));
                add_product(simd, &mut tap.adjoint[row * width..][..width], adjoint, scale);
            }
            for (axis, &tap) in product.outer_taps.iter().enumerate() {
                self.scale(simd, product, taps, Some(axis), scale);
                add_product(
                    simd,
                    &mut taps[tap].adjoint[self.outer_point(axis) * width..][..width],
                    scale,
                    scale_adjoint,
                );
            }
        }
    }
}
