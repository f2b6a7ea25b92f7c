//! A separable body on the union of the axis points of all its grids, evaluated once a step.

use std::collections::BTreeMap;
use std::ops::Range;

use seamline_nets::{Jet, Network};

use super::kernels::{self, line, padded};
use super::scratch::{Aligned, Scratch, zeros};
use super::sweep::{Sink, Sweep};
use crate::Real;
use crate::plan::AxisPoints;

/// What a grid reads from a table: one derivative of one field's factors at the points of one of its axes.
pub(super) struct Tap<T> {
    pub(super) table: usize,
    field: usize,
    order: usize,
    /// The place of each of the grid's points in the table.
    places: Vec<usize>,
    /// The loss's derivative by each value read, as `[point][padded rank]`.
    pub(super) adjoint: Aligned<T>,
}

impl<T> Tap<T> {
    pub(super) fn points(&self) -> usize {
        self.places.len()
    }
}

/// Collects what the grids ask of the bodies.
pub(super) struct Requests<'a> {
    networks: &'a [Network],
    index: BTreeMap<(usize, usize), usize>,
    tables: Vec<(usize, usize, AxisPoints)>,
}

impl<'a> Requests<'a> {
    pub(super) fn new(networks: &'a [Network]) -> Self {
        Self { networks, index: BTreeMap::new(), tables: Vec::new() }
    }

    pub(super) fn tap<T: Real>(
        &mut self,
        network: usize,
        axis: usize,
        field: usize,
        order: usize,
        at: &[f64],
    ) -> Tap<T> {
        let table = *self.index.entry((network, axis)).or_insert_with(|| {
            self.tables.push((network, axis, AxisPoints::default()));
            self.tables.len() - 1
        });
        let places = self.tables[table].2.request(at, order);
        Tap { table, field, order, places, adjoint: zeros(at.len() * padded::<T>(self.networks[network].rank())) }
    }

    pub(super) fn tables<T: Real>(self, layout: &[Range<usize>]) -> Vec<Table<T>> {
        let table = |(index, axis, points): (usize, usize, AxisPoints)| {
            Table::new(&self.networks[index], index, layout[index].start, axis, &points)
        };
        self.tables.into_iter().map(table).collect()
    }
}

pub(super) struct Table<T> {
    /// The index of the body's network.
    pub(super) network: usize,
    /// Where the network's parameters start, and the body's among them.
    offset: usize,
    parameters: Range<usize>,
    fields: usize,
    rank: usize,
    tile: usize,
    /// One sweep for each highest order.
    sweeps: Vec<Sweep<T>>,
    /// The jet of the body's input, tile by tile.
    inputs: Aligned<T>,
    tapes: Aligned<T>,
    /// `[order][field][point][padded rank]`: grids want the rank in the vector lanes.
    values: Aligned<T>,
    /// For each tile, how many channels the active grids read.
    wanted: Vec<usize>,
}

impl<T: Real> Table<T> {
    fn new(network: &Network, index: usize, offset: usize, axis: usize, union: &AxisPoints) -> Self {
        // Small tiles let a term's backward pass skip the points of other terms.
        let count = union.points.len();
        let lines = if count.div_ceil(line::<T>()) == 3 { 3 } else { 2 };
        let tile = padded::<T>(count).min(lines * line::<T>());
        let (tiles, jet) = (count.div_ceil(tile), Jet::along(axis, union.order));
        let sweeps: Vec<_> = (0..=union.order).map(|order| Sweep::new(network, axis, &jet, order + 1, tile)).collect();
        let seeds = union.seeds(network, axis);
        let mut inputs = zeros(tiles * seeds.len() * tile);
        for (index, row) in inputs.chunks_exact_mut(tile).enumerate() {
            let values = &seeds[index % seeds.len()][index / seeds.len() * tile..];
            row.iter_mut().zip(values).for_each(|(input, &value)| *input = T::of(value));
        }
        Self {
            network: index,
            offset,
            parameters: network.body_parameters(axis),
            fields: network.fields,
            rank: network.rank(),
            tile,
            tapes: zeros(tiles * sweeps[0].tape_len()),
            values: zeros(sweeps.len() * network.fields * tiles * tile * padded::<T>(network.rank())),
            wanted: vec![0; tiles],
            sweeps,
            inputs,
        }
    }

    /// Where the factors at a place start in `values`.
    fn at(&self, order: usize, field: usize, place: usize) -> usize {
        ((order * self.fields + field) * self.wanted.len() * self.tile + place) * padded::<T>(self.rank)
    }

    /// The factors at a tap's `point`, padded with zeros to whole lines.
    #[inline(always)]
    pub(super) fn row(&self, tap: &Tap<T>, point: usize) -> &[T] {
        &self.values[self.at(tap.order, tap.field, tap.places[point])..][..padded::<T>(self.rank)]
    }

    /// Fills `out` with a tap's rows, repeating the last.
    pub(super) fn gather(&self, tap: &Tap<T>, out: &mut [T]) {
        for (point, out) in out.chunks_exact_mut(padded::<T>(self.rank)).enumerate() {
            out.copy_from_slice(self.row(tap, point.min(tap.points() - 1)));
        }
    }

    pub(super) fn want_nothing(&mut self) {
        self.wanted.fill(0);
    }

    /// Has forward passes compute what `taps` read, and sets `channels` to how many they read of each tile.
    pub(super) fn want<'a>(&mut self, taps: impl Iterator<Item = &'a Tap<T>>, channels: &mut Vec<usize>) {
        channels.clear();
        channels.resize(self.wanted.len(), 0);
        for tap in taps {
            for tile in tap.places.iter().map(|place| place / self.tile) {
                channels[tile] = channels[tile].max(tap.order + 1);
            }
        }
        self.wanted.iter_mut().zip(channels).for_each(|(wanted, channels)| *wanted = (*wanted).max(*channels));
    }

    /// The multiply-adds of a forward pass over so many channels of each tile.
    pub(super) fn cost(&self, channels: &[usize]) -> usize {
        channels.iter().sum::<usize>() * self.sweeps[0].cost()
    }

    pub(super) fn forward_cost(&self) -> usize {
        self.cost(&self.wanted)
    }

    fn own<'a>(&self, parameters: &'a [T]) -> &'a [T] {
        &parameters[self.offset..][self.parameters.clone()]
    }

    pub(super) fn forward(&mut self, parameters: &[T]) {
        let (parameters, tape_len) = (self.own(parameters), self.sweeps[0].tape_len());
        for (tile, &channels) in self.wanted.iter().enumerate().filter(|(_, channels)| **channels > 0) {
            let (sweep, first) = (&self.sweeps[channels - 1], tile * self.tile);
            let inputs = &self.inputs[first * self.sweeps.len()..][..channels * self.tile];
            sweep.forward(parameters, inputs, &mut self.tapes[tile * tape_len..]);
            for order in 0..channels {
                for field in 0..self.fields {
                    let from = &self.tapes[tile * tape_len + sweep.output_offset(order, field * self.rank)..];
                    let to = self.at(order, field, first);
                    kernels::transpose(from, self.rank, self.tile, &mut self.values[to..]);
                }
            }
        }
    }

    /// Adds to the network's `gradient` what the taps' adjoints give. `channels` is what [`Self::want`] gave.
    pub(super) fn backward<'a>(
        &self,
        parameters: &[T],
        taps: impl Iterator<Item = &'a Tap<T>>,
        channels: &[usize],
        gradient: &mut [T],
        scratch: &mut Scratch<T>,
    ) {
        let Some(order) = channels.iter().max().and_then(|most| most.checked_sub(1)) else { return };
        let (width, adjoint_len) = (padded::<T>(self.rank), self.sweeps[order].adjoint_len());
        let [sums, first, second] = scratch.narrow.split([self.at(order + 1, 0, 0), adjoint_len, adjoint_len]);
        sums.fill(T::ZERO);
        for tap in taps {
            let rows = &mut sums[self.at(tap.order, tap.field, 0)..];
            kernels::scatter_add(&tap.adjoint, &tap.places, width, rows);
        }
        for (tile, &channels) in channels.iter().enumerate().filter(|(_, channels)| **channels > 0) {
            let sweep = &self.sweeps[channels - 1];
            for order in 0..channels {
                for field in 0..self.fields {
                    let to = &mut first[sweep.adjoint_offset(order, field * self.rank)..];
                    kernels::transpose(&sums[self.at(order, field, tile * self.tile)..], self.tile, self.rank, to);
                }
            }
            let sink = Sink::Gradient(&mut gradient[self.parameters.clone()]);
            sweep.backward(self.own(parameters), &self.tapes[tile * sweep.tape_len()..], [first, second], sink);
        }
    }
}
