//! The keys that say how to solve a problem.

use indexmap::IndexMap;
use seamline_surgery::Method;
use serde_yaml::Value;

use super::part::{Part, alternatives, record};
use super::values::{Formula, Setting};
use crate::diagnostics::Report;
use crate::format::{self, Syntax};
use crate::settings::{NetKind, Precision, Scaling, Sequence};
use crate::yaml::Node;

record! {
    /// The networks of all subdomains, or of one.
    pub struct Net as "net" {
        /// How the network depends on the coordinates.
        pub kind: Setting<NetKind>,
        /// The widths of the hidden layers.
        pub hidden: Setting<Vec<Formula>>,
        /// The outputs of each separable body, for each field.
        pub rank: Setting<Formula>,
        /// The activation of an MLP, or the basis of a KAN.
        pub basis: Setting<Basis>,
        /// Makes an MLP's first layer `sin(frequency * w.x + b)`.
        pub frequency: Setting<Formula>,
        /// The frequencies `f` of a fixed first map to `x`, `sin(f x)`, `cos(f x)`.
        pub features: Setting<Vec<Formula>>,
    }
}

alternatives! {
    /// The univariate functions of a network.
    pub enum Basis {
        words "basis" {
            /// An MLP of hyperbolic tangents.
            Tanh = "tanh",
            /// An MLP of sines.
            Sine = "sine",
        }
        forms {
            /// A Kolmogorov-Arnold network.
            Kan(Kan),
        }
    }
}

record! {
    /// The basis of a Kolmogorov-Arnold network. One of the fields is given.
    pub struct Kan as "kan" {
        /// The degree of Chebyshev polynomials.
        pub chebyshev: Option<Formula>,
        /// The number of radial basis functions.
        pub rbf: Option<Formula>,
    }
}

record! {
    /// The collocation points of all subdomains, or of one.
    pub struct Sampling as "sampling" {
        /// A count of scattered points or, in a box, a grid.
        pub interior: Setting<InteriorPoints>,
        /// A count for a subdomain's boundary, or a grid for each face.
        pub boundary: Setting<SurfacePoints>,
        /// A count or a grid for each interface. Top level only.
        pub interface: Setting<SurfacePoints>,
        /// How scattered points are drawn.
        pub sequence: Setting<Sequence>,
    }
}

alternatives! {
    /// Points inside a subdomain.
    pub enum InteriorPoints {
        forms {
            /// This many scattered points.
            Scattered(Formula),
            /// Tensor grids, in a box.
            Grid(Grid),
        }
    }
}

alternatives! {
    /// Points on a boundary, on an interface or in an overlap.
    pub enum SurfacePoints {
        forms {
            /// This many scattered points.
            Scattered(Formula),
            /// A grid on each flat face.
            Grid(FaceGrid),
        }
    }
}

record! {
    /// Tensor grids that fill a box.
    pub struct Grid as "grid" {
        /// The points along every axis, or along each.
        pub grid: Vec<Formula>,
        /// How many such grids lie side by side: `{x: 2}`.
        pub blocks: IndexMap<String, Formula>,
        /// The number of staggered grids that mSPINN draws from.
        pub pool: Option<Formula>,
        /// How many grids of the pool a step uses.
        pub batch: Option<Formula>,
    }
}

record! {
    /// A tensor grid on each flat face.
    pub struct FaceGrid as "face-grid" {
        /// The points along each axis of each face.
        pub grid: Option<Formula>,
    }
}

record! {
    /// The loss and the optimizers.
    pub struct Training as "training" {
        /// The relative L2 error to reach in every field.
        pub tolerance: Option<Formula>,
        /// Whether coordinates, fields and residuals are rescaled.
        pub scaling: Option<Scaling>,
        /// The weight of each kind of loss term, 0 or more.
        pub weights: Weights,
        /// Optimizers to run in order, in place of the default solver.
        pub phases: Vec<Phase>,
    }
}

record! {
    /// The weight of each kind of loss term.
    pub struct Weights as "weights" {
        /// On the residuals of the equations.
        pub equation: Option<Formula>,
        /// On boundary and point conditions.
        pub boundary: Option<Formula>,
        /// On initial conditions.
        pub initial: Option<Formula>,
        /// On observations.
        pub data: Option<Formula>,
        /// On jumps in value.
        pub interface: Option<Formula>,
        /// On jumps in derivatives and fluxes.
        pub interface_derivatives: Option<Formula>,
        /// On jumps in the residuals.
        pub interface_residual: Option<Formula>,
    }
}

record! {
    /// One run of one optimizer.
    pub struct Phase as "phase" {
        /// What takes the steps.
        pub optimizer: Option<Optimizer>,
        /// The most steps to take.
        pub steps: Option<Formula>,
        /// Adam's rate at the first step.
        pub learning_rate: Option<Formula>,
        /// Adam's rate at the last step, reached by exponential decay.
        pub final_learning_rate: Option<Formula>,
        /// How Adam combines the gradients of a subdomain's loss terms.
        pub surgery: Option<Method>,
        /// The floating-point type of the networks under Adam.
        pub precision: Option<Precision>,
    }
}

alternatives! {
    /// The optimizer of a [`Phase`].
    pub enum Optimizer {
        words "optimizer" {
            /// Adam, with or without gradient surgery.
            Adam = "adam",
            /// Self-scaled Broyden.
            SsBroyden = "ssbroyden",
            /// Self-scaled BFGS.
            SsBfgs = "ssbfgs",
            /// BFGS.
            Bfgs = "bfgs",
            /// Limited-memory BFGS.
            Lbfgs = "lbfgs",
            /// Gauss-Newton with Levenberg-Marquardt damping.
            GaussNewton = "gauss-newton",
        }
    }
}

/// Lets an enum that the compiled problem has too be a part of the specification, through the words for its variants.
macro_rules! written_as_words {
    ($($type:ty => $choice:path),+ $(,)?) => {$(
        impl Part for $type {
            fn syntax() -> Syntax {
                $choice.syntax()
            }

            fn read(node: &Node, report: &Report) -> Option<Self> {
                report.word(node, &$choice)
            }

            fn write(&self) -> Value {
                $choice.word_for(self).into()
            }
        }
    )+};
}

written_as_words! {
    NetKind => format::NET_KINDS,
    Sequence => format::SEQUENCES,
    Scaling => format::SCALINGS,
    Method => format::SURGERIES,
    Precision => format::PRECISIONS,
}
