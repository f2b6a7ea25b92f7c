//! One body, forward and backward, on one tile of points.
//!
//! Every stage's jets are laid out as `[channel][row][point]`, so points fill the vector lanes whatever the widths.
//! The forward pass leaves them on a *tape*, which the backward pass reads.

use std::ops::Range;

use seamline_nets::{Function, Jet, Layer, Network};

use super::kernels::{self, Jets, Start, Strided, Sums};
use crate::Real;

/// Where a backward pass leaves the derivatives by the body's parameters.
pub(super) enum Sink<'a, T> {
    /// Added, summed over the points.
    Gradient(&'a mut [T]),
    /// Written point by point, the parameters `stride` apart.
    Jacobian { out: &'a mut [T], stride: usize },
}

/// A stage's jets on the tape.
#[derive(Clone, Copy)]
struct Planes {
    at: usize,
    rows: usize,
}

enum Step<T> {
    Affine { parameters: Range<usize> },
    Lift(Box<Lift<T>>),
}

struct Lift<T> {
    functions: Vec<Function>,
    /// The planes of derivatives that the tape has room for, and that this sweep fills, for each function.
    slopes_kept: usize,
    slopes_used: usize,
    forward: Sums<T>,
    backward: Sums<T>,
}

pub(super) struct Sweep<T> {
    points: usize,
    channels: usize,
    /// The input, then the output of each step.
    stages: Vec<Planes>,
    steps: Vec<Step<T>>,
    tape_len: usize,
}

impl<T: Real> Sweep<T> {
    /// A sweep over the first `channels` of `jet`. The tape's layout is that of the whole jet, so a sweep over fewer
    /// channels can go backward through the tape of one over more.
    pub(super) fn new(network: &Network, body: usize, jet: &Jet, channels: usize, points: usize) -> Self {
        let (inputs, all) = (network.inputs(body).len(), jet.channels().len());
        let (mut stages, mut steps) = (vec![Planes { at: 0, rows: inputs }], Vec::new());
        let (mut end, mut parameter) = (all * inputs * points, 0);
        for layer in &network.layers {
            let input = stages[steps.len()];
            let slopes_at = end;
            if let Layer::Lift(functions) = layer {
                end += functions.len() * (jet.order(all) + 1) * input.rows * points;
            }
            let output = Planes { at: end, rows: layer.outputs(input.rows) };
            steps.push(match layer {
                Layer::Affine { .. } => Step::Affine { parameters: parameter..parameter + layer.parameters() },
                Layer::Lift(functions) => {
                    Step::Lift(Lift::new(functions, jet, channels, input.rows * points, slopes_at - input.at).into())
                }
            });
            stages.push(output);
            end += all * output.rows * points;
            parameter += layer.parameters();
        }
        Self { points, channels, stages, steps, tape_len: end }
    }

    pub(super) fn tape_len(&self) -> usize {
        self.tape_len
    }

    /// The length of each of the two buffers that a backward pass needs.
    pub(super) fn adjoint_len(&self) -> usize {
        self.stages.iter().map(|stage| stage.rows).max().unwrap_or(0) * self.channels * self.points
    }

    /// The multiply-adds in the matrix products of a forward pass. A backward pass has twice as many.
    pub(super) fn cost(&self) -> usize {
        let weights = |(step, pair): (&Step<T>, &[Planes])| match step {
            Step::Affine { .. } => pair[0].rows * pair[1].rows,
            Step::Lift(_) => 0,
        };
        self.steps.iter().zip(self.stages.windows(2)).map(weights).sum::<usize>() * self.channels * self.points
    }

    /// Where a row of a channel of the output lies in an adjoint buffer.
    pub(super) fn adjoint_offset(&self, channel: usize, row: usize) -> usize {
        (channel * self.stages[self.steps.len()].rows + row) * self.points
    }

    /// Where a row of a channel of the output lies on the tape.
    pub(super) fn output_offset(&self, channel: usize, row: usize) -> usize {
        self.stages[self.steps.len()].at + self.adjoint_offset(channel, row)
    }

    /// Fills the tape from the jets of the body's inputs.
    pub(super) fn forward(&self, parameters: &[T], inputs: &[T], tape: &mut [T]) {
        tape[..inputs.len()].copy_from_slice(inputs);
        for (step, pair) in self.steps.iter().zip(self.stages.windows(2)) {
            let (before, out) = tape.split_at_mut(pair[1].at);
            let (input, plane) = (&mut before[pair[0].at..], pair[0].rows * self.points);
            match step {
                Step::Affine { parameters: range } => {
                    let (weights, bias) = affine(&parameters[range.clone()], pair);
                    for (channel, out) in out.chunks_mut(pair[1].rows * self.points).take(self.channels).enumerate() {
                        let start = if channel == 0 { Start::Bias(bias) } else { Start::Zero };
                        kernels::product(weights, &input[channel * plane..], self.points, start, out);
                    }
                }
                Step::Lift(lift) => lift.apply(input, plane, out),
            }
        }
    }

    /// Carries the output's adjoint, which is in the first of the two buffers, back to the parameters.
    pub(super) fn backward(&self, parameters: &[T], tape: &[T], buffers: [&mut [T]; 2], mut sink: Sink<T>) {
        let [mut adjoint, mut next] = buffers;
        for (step, pair) in self.steps.iter().zip(self.stages.windows(2)).rev() {
            let input = &tape[pair[0].at..];
            match step {
                Step::Affine { parameters: range } => {
                    let output = Jets::new(adjoint, self.channels, pair[1].rows, self.points);
                    let input = Jets::new(input, self.channels, pair[0].rows, self.points);
                    match &mut sink {
                        Sink::Gradient(out) => kernels::add_weight_gradient(output, input, &mut out[range.clone()]),
                        Sink::Jacobian { out, stride } => {
                            kernels::weight_jacobian(output, input, &mut out[range.start * *stride..], *stride);
                        }
                    }
                    if range.start == 0 {
                        return;
                    }
                    let weights = affine(&parameters[range.clone()], pair).0.transposed();
                    let outputs = adjoint.chunks(pair[1].rows * self.points).take(self.channels);
                    for (from, to) in outputs.zip(next.chunks_mut(pair[0].rows * self.points)) {
                        kernels::product(weights, from, self.points, Start::Zero, to);
                    }
                }
                Step::Lift(lift) => lift.backward.run(adjoint, input, next),
            }
            std::mem::swap(&mut adjoint, &mut next);
        }
    }
}

/// The weights and the bias of the affine layer between two stages.
fn affine<'a, T>(parameters: &'a [T], stages: &[Planes]) -> (Strided<'a, T>, &'a [T]) {
    let (inputs, outputs) = (stages[0].rows, stages[1].rows);
    (Strided::new(parameters, outputs, inputs, inputs), &parameters[outputs * inputs..])
}

impl<T: Real> Lift<T> {
    /// Lays the chain rule, and its adjoint, over planes of `plane` values. Offsets count from the lift's input,
    /// which the functions' derivatives follow at `slopes_at`.
    fn new(functions: &[Function], jet: &Jet, channels: usize, plane: usize, slopes_at: usize) -> Self {
        let slopes_kept = jet.order(jet.channels().len()) + 1;
        let rules: Vec<_> = (0..channels).map(|channel| jet.chain_rule(channel)).collect();
        let (mut forward, mut backward) = (Sums::new(plane), Sums::new(plane));
        for function in 0..functions.len() {
            let slope = |order: usize| slopes_at + (function * slopes_kept + order - 1) * plane;
            let output = |channel: usize| (channel * functions.len() + function) * plane;
            let offsets = |factors: &[usize]| factors.iter().map(|factor| factor * plane).collect::<Vec<_>>();
            for (channel, rule) in rules.iter().enumerate().skip(1) {
                forward.start(output(channel));
                rule.iter()
                    .for_each(|term| forward.add(term.coefficient, slope(term.factors.len()), offsets(&term.factors)));
            }
            for by in 0..channels {
                backward.start(by * plane);
                for (channel, term) in rules.iter().enumerate().flat_map(|(c, rule)| rule.iter().map(move |t| (c, t))) {
                    // The value enters a term through the function's derivative; the other channels as factors.
                    let (mut factors, order) = (term.factors.clone(), term.factors.len());
                    let (power, order) = match factors.iter().position(|&factor| factor == by) {
                        _ if by == 0 => (1, order + 1),
                        Some(place) => {
                            factors.remove(place);
                            (1 + factors.iter().filter(|&&factor| factor == by).count(), order)
                        }
                        None => continue,
                    };
                    let planes = offsets(&factors).into_iter().chain([slope(order)]);
                    backward.add(term.coefficient * power as f64, output(channel), planes);
                }
            }
        }
        Self { functions: functions.to_vec(), slopes_kept, slopes_used: jet.order(channels) + 1, forward, backward }
    }

    /// `input` runs from the lift's input to the end of its derivatives.
    fn apply(&self, input: &mut [T], plane: usize, out: &mut [T]) {
        let room = self.slopes_kept * plane;
        let (jets, slopes) = input.split_at_mut(input.len() - self.functions.len() * room);
        for ((&function, slopes), value) in
            self.functions.iter().zip(slopes.chunks_mut(room)).zip(out.chunks_mut(plane))
        {
            kernels::slopes(function, &jets[..plane], value, &mut slopes[..self.slopes_used * plane]);
        }
        self.forward.run(input, input, out);
    }
}
