//! Networks and formulas on a tile of scattered points: bodies, contraction, pointwise program, and back.

use std::ops::Range;

use seamline_expr::Program;
use seamline_nets::Network;
use seamline_sampling::Cloud;

use super::kernels::{Sums, line, padded};
use super::pointwise::Pointwise;
use super::scratch::{Aligned, Scratch, zeros};
use super::sweep::{Sink, Sweep};
use crate::Real;
use crate::plan::{Formulas, Reading, evaluate_data};

/// One body of the network on one side.
struct Station<T> {
    side: usize,
    /// Its parameters among its network's.
    parameters: Range<usize>,
    /// Its rows of a tile.
    rows: Range<usize>,
    tape: Range<usize>,
    sweep: Sweep<T>,
    /// For each backward pass, the adjoint of the body's output from the slopes by the inputs.
    pulls: Vec<Sums<T>>,
}

/// A program's outputs must end in groups of one slope an input. Each group starts one backward pass.
pub(super) struct Stencil<T> {
    points: usize,
    /// The first rows of a tile: the jets of each body's inputs. The data columns and the weights follow them.
    seeds: Program,
    stations: Vec<Station<T>>,
    contraction: Sums<T>,
    pointwise: Pointwise,
}

/// The state of one tile between its forward and backward passes.
pub(super) struct Tile<'a, T> {
    stencil: &'a Stencil<T>,
    sides: &'a [&'a [T]],
    tape: &'a mut [T],
    registers: &'a mut [T],
    adjoints: [&'a mut [T]; 2],
}

impl<T: Real> Stencil<T> {
    /// A stencil for about `count` points.
    pub(super) fn new(sides: &[&Network], formulas: &Formulas, program: &Program, passes: usize, count: usize) -> Self {
        let readings =
            Vec::from_iter(sides.iter().zip(0..).map(|(network, side)| Reading::new(network, side, &formulas.inputs)));
        // A tile of few channels takes more points, so that the sums in its weights' gradients are as long.
        let channels = readings.iter().flat_map(|reading| &reading.jets).map(|jet| jet.channels().len()).max();
        let points = padded::<T>(count.max(1)).min(if channels == Some(1) { 16 } else { 4 } * line::<T>());
        let pointwise = Pointwise::new(formulas, program);
        let inputs = formulas.inputs.len();
        let slopes = &pointwise.outputs()[pointwise.outputs().len() - passes * inputs..];
        let (mut seeds, mut stations, mut contraction) = (Vec::new(), Vec::<Station<T>>::new(), Sums::new(points));
        for (side, (network, reading)) in sides.iter().zip(readings).enumerate() {
            let first = stations.len();
            for (body, jet) in reading.jets.iter().enumerate() {
                let sweep = Sweep::new(network, body, jet, jet.channels().len(), points);
                let (row, tape) = (seeds.len(), stations.last().map_or(0, |station| station.tape.end));
                seeds.extend(jet.of(&network.inputs(body)));
                let (rows, tape) = (row..seeds.len(), tape..tape + sweep.tape_len());
                let parameters = network.body_parameters(body);
                stations.push(Station { side, parameters, rows, tape, sweep, pulls: Vec::new() });
            }
            let bodies = &mut stations[first..];
            contract(&reading, network.rank(), bodies, points, &mut contraction);
            for body in 0..bodies.len() {
                let pull = |pass| pull(&reading, network, bodies, body, &slopes[pass * inputs..], points);
                bodies[body].pulls = (0..passes).map(pull).collect();
            }
        }
        Self { points, seeds: Program::new(&seeds), stations, contraction, pointwise }
    }

    /// The points in a tile.
    pub(super) fn points(&self) -> usize {
        self.points
    }

    /// The values in a tile.
    pub(super) fn tile_len(&self) -> usize {
        (self.seeds.outputs().len() + self.pointwise.columns()) * self.points
    }

    /// The multiply-adds of a tile's forward pass.
    pub(super) fn cost(&self) -> usize {
        self.stations.iter().map(|station| station.sweep.cost()).sum()
    }

    /// Tiles for a cloud, given its data columns and weights. The last is filled up with repeats that have no weight.
    pub(super) fn tiles(&self, cloud: &Cloud, columns: &[Vec<f64>]) -> Aligned<T> {
        let seeds = evaluate_data(&self.seeds, cloud);
        let mut tiles = zeros(cloud.len().div_ceil(self.points) * self.tile_len());
        for (tile, first) in tiles.chunks_exact_mut(self.tile_len()).zip((0..).step_by(self.points)) {
            for (row, column) in tile.chunks_exact_mut(self.points).zip(seeds.iter().chain(columns)) {
                row.iter_mut().zip(first..).for_each(|(slot, point)| *slot = T::of(column[point.min(cloud.len() - 1)]));
            }
        }
        let repeats = cloud.len().next_multiple_of(self.points) - cloud.len();
        tiles.iter_mut().rev().take(repeats).for_each(|weight| *weight = T::ZERO);
        tiles
    }

    /// Runs the bodies and the program on a tile, given the parameters of each side.
    pub(super) fn forward<'a>(&'a self, sides: &'a [&'a [T]], tile: &[T], scratch: &'a mut Scratch<T>) -> Tile<'a, T> {
        let tape_len = self.stations.last().map_or(0, |station| station.tape.end);
        let adjoint_len = self.stations.iter().map(|station| station.sweep.adjoint_len()).max().unwrap_or(0);
        let [tape, registers, first, second] =
            scratch.narrow.split([tape_len, self.pointwise.registers() * self.points, adjoint_len, adjoint_len]);
        for station in &self.stations {
            let inputs = &tile[station.rows.start * self.points..station.rows.end * self.points];
            let parameters = &sides[station.side][station.parameters.clone()];
            station.sweep.forward(parameters, inputs, &mut tape[station.tape.clone()]);
        }
        self.contraction.run(tape, tape, registers);
        self.pointwise.run(&tile[self.seeds.outputs().len() * self.points..], self.points, registers);
        Tile { stencil: self, sides, tape, registers, adjoints: [first, second] }
    }
}

impl<T: Real> Tile<'_, T> {
    /// An output of the program at each of the tile's points.
    pub(super) fn output(&self, index: usize) -> &[T] {
        &self.registers[self.stencil.pointwise.outputs()[index] * self.stencil.points..][..self.stencil.points]
    }

    /// Carries one group of slopes back to the parameters of one side.
    pub(super) fn backward(&mut self, pass: usize, side: usize, mut sink: Sink<T>) {
        for station in self.stencil.stations.iter().filter(|station| station.side == side) {
            let [first, second] = &mut self.adjoints;
            station.pulls[pass].run(self.registers, self.tape, first);
            let own = station.parameters.clone();
            let sink = match &mut sink {
                Sink::Gradient(out) => Sink::Gradient(&mut out[own.clone()]),
                Sink::Jacobian { out, stride } => {
                    Sink::Jacobian { out: &mut out[own.start * *stride..], stride: *stride }
                }
            };
            station.sweep.backward(&self.sides[side][own], &self.tape[station.tape.clone()], [first, second], sink);
        }
    }
}

impl<T: Real> Station<T> {
    fn output(&self, channel: usize, row: usize) -> usize {
        self.tape.start + self.sweep.output_offset(channel, row)
    }
}

/// Extends `table` with the sums that give one side's inputs from its bodies' outputs.
fn contract<T: Real>(reading: &Reading, rank: usize, bodies: &[Station<T>], points: usize, table: &mut Sums<T>) {
    for product in &reading.products {
        table.start(product.input * points);
        for row in product.field * rank..(product.field + 1) * rank {
            let mut planes = bodies.iter().zip(&product.channels).map(|(body, &channel)| body.output(channel, row));
            table.add(product.coefficient, planes.next().expect("a network has a body"), planes);
        }
    }
}

/// The adjoint of [`contract`] for one body, given the register of the slope by each input.
fn pull<T: Real>(
    reading: &Reading,
    network: &Network,
    bodies: &[Station<T>],
    body: usize,
    slopes: &[usize],
    points: usize,
) -> Sums<T> {
    let mut table = Sums::new(points);
    for channel in 0..reading.jets[body].channels().len() {
        for row in 0..network.fields * network.rank() {
            table.start(bodies[body].sweep.adjoint_offset(channel, row));
            for product in &reading.products {
                if product.channels[body] == channel && product.field == row / network.rank() {
                    let others = (0..bodies.len()).filter(|&other| other != body);
                    let planes = others.map(|other| bodies[other].output(product.channels[other], row));
                    table.add(product.coefficient, slopes[product.input] * points, planes);
                }
            }
        }
    }
    table
}
