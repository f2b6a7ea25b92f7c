//! A network's structure and the layout of its parameters.

use std::ops::Range;

use seamline_expr::Expr;
use serde::{Deserialize, Serialize};

use crate::{Corner, Frame, Function, Opaque};

/// One step of a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    /// `W x + b`. Its parameters are `W`, one row an output, and then `b`.
    Affine {
        /// The columns of `W`.
        inputs: usize,
        /// The rows of `W`.
        outputs: usize,
    },
    /// Every function of every input: all inputs through the first function, then through the second.
    Lift(Vec<Function>),
}

impl Layer {
    /// How many parameters the layer has.
    pub fn parameters(&self) -> usize {
        match *self {
            Self::Affine { inputs, outputs } => (inputs + 1) * outputs,
            Self::Lift(_) => 0,
        }
    }

    /// How many values leave the layer when `width` enter it.
    pub fn outputs(&self, width: usize) -> usize {
        match self {
            Self::Affine { outputs, .. } => *outputs,
            Self::Lift(functions) => functions.len() * width,
        }
    }
}

/// How a network's bodies share the coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// One body sees every coordinate and gives the fields.
    Dense,
    /// One body an axis (SPINN): a field is a sum of products of the bodies' outputs.
    Separable {
        /// The number of products in a field.
        rank: usize,
    },
}

/// Field `f` is the sum over `r < rank` of the product over the bodies of their output `f * rank + r`.
/// A dense network is the case of one body and rank one.
///
/// The parameters are those of each body in turn, layer by layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// Dense or separable.
    pub kind: Kind,
    /// One frame an axis.
    pub frames: Vec<Frame>,
    /// Further inputs of a dense network, after the coordinates.
    pub corners: Vec<Corner>,
    /// The number of fields.
    pub fields: usize,
    /// The layers of each body.
    pub layers: Vec<Layer>,
    /// Code that stands in for the layers of a dense network, of which there are then none. It cannot be stored.
    #[serde(skip)]
    pub module: Option<Opaque>,
}

impl Network {
    /// A network that sees no coordinate. Its fields are its last `count` parameters, and the others have no effect.
    pub fn constants(count: usize) -> Self {
        let layers = vec![Layer::Affine { inputs: 1, outputs: count }];
        Self { kind: Kind::Dense, frames: Vec::new(), corners: Vec::new(), fields: count, layers, module: None }
    }

    /// A network that feeds a module with the coordinates in their frames, none of which may repeat.
    pub fn of_module(module: Opaque, frames: Vec<Frame>, fields: usize) -> Self {
        Self { frames, layers: Vec::new(), module: Some(module), ..Self::constants(fields) }
    }

    /// The number of bodies.
    pub fn bodies(&self) -> usize {
        match self.kind {
            Kind::Dense => 1,
            Kind::Separable { .. } => self.frames.len(),
        }
    }

    /// The number of products in a field.
    pub fn rank(&self) -> usize {
        match self.kind {
            Kind::Dense => 1,
            Kind::Separable { rank } => rank,
        }
    }

    /// The axes that a body sees.
    pub fn axes(&self, body: usize) -> Range<usize> {
        match self.kind {
            Kind::Dense => 0..self.frames.len(),
            Kind::Separable { .. } => body..body + 1,
        }
    }

    /// A body's inputs, as formulas of the coordinates. Zeros make up for a body that has fewer than another, or none.
    pub fn inputs(&self, body: usize) -> Vec<Expr> {
        let framed = self.axes(body).flat_map(|axis| self.frames[axis].inputs(axis));
        let mut inputs = Vec::from_iter(framed.chain(self.corners.iter().flat_map(Corner::inputs)));
        let widest = self.frames.iter().map(Frame::width).max().unwrap_or(1);
        inputs.resize(inputs.len().max(widest), Expr::constant(0.0));
        inputs
    }

    /// The number of parameters.
    pub fn parameters(&self) -> usize {
        self.body_parameters(self.bodies()).start
    }

    /// Where each network's parameters lie when those of all are concatenated.
    pub fn layout<'a>(networks: impl IntoIterator<Item = &'a Self>) -> Vec<Range<usize>> {
        let mut end = 0;
        let next = |network: &Self| {
            let start = end;
            end += network.parameters();
            start..end
        };
        networks.into_iter().map(next).collect()
    }

    /// Where a body's parameters lie among the network's.
    pub fn body_parameters(&self, body: usize) -> Range<usize> {
        let of_module = self.module.as_ref().map_or(0, |module| module.initial().len());
        let each = of_module + self.layers.iter().map(Layer::parameters).sum::<usize>();
        body * each..(body + 1) * each
    }

    /// Whether each layer takes what the one before gives, and the last gives the fields.
    /// A network that [`Architecture::build`](crate::Architecture::build) made always does; one read from a file may not.
    pub fn is_consistent(&self) -> bool {
        let is_in_plane = |corner: &Corner| {
            self.kind == Kind::Dense
                && corner.axes[0] < corner.axes[1]
                && corner.axes[1] < self.frames.len()
                && (corner.ends == [None; 2] || self.frames.len() >= 3)
        };
        if self.frames.is_empty() || !self.corners.iter().all(is_in_plane) {
            return false;
        }
        let width = self.layers.iter().try_fold(self.inputs(0).len(), |width, layer| match layer {
            Layer::Affine { inputs, outputs } => (*inputs == width).then_some(*outputs),
            Layer::Lift(functions) => functions.len().checked_mul(width),
        });
        width.is_some_and(|width| width > 0 && Some(width) == self.fields.checked_mul(self.rank()))
    }
}
