//! The keys that say how to solve a problem.

use seamline_surgery::Method;

use super::Form::{Either, List, Map, Named, Scalar, Word};
use super::{Choice, Record};
use crate::settings::{AdamSettings, Basis, NetKind, Optimizer, Precision, Scaling, Sequence};

pub(crate) static NET: Record = Record {
    name: "net",
    keys: &[
        ("kind", Word(&NET_KINDS), "How the network depends on the coordinates."),
        ("hidden", List(&Scalar), "The widths of the hidden layers."),
        ("rank", Scalar, "The outputs of each separable body, for each field."),
        ("basis", Either(&[Word(&ACTIVATIONS), Map(&KAN)]), "The activation of an MLP, or the basis of a KAN."),
        ("frequency", Scalar, "Makes an MLP's first layer `sin(frequency * w.x + b)`."),
        ("features", List(&Scalar), "The frequencies `f` of a fixed first map to `x`, `sin(f x)`, `cos(f x)`."),
    ],
};

pub(crate) static NET_KINDS: Choice<NetKind> = Choice {
    name: "kind",
    words: &[
        ("separable", NetKind::Separable, "A sum of products of one body for each axis (SPINN)."),
        ("dense", NetKind::Dense, "One network of all the coordinates."),
    ],
};

pub(crate) static ACTIVATIONS: Choice<Basis> = Choice {
    name: "basis",
    words: &[("tanh", Basis::Tanh, "An MLP of hyperbolic tangents."), ("sine", Basis::Sine, "An MLP of sines.")],
};

pub(crate) static KAN: Record = Record {
    name: "kan",
    keys: &[
        ("chebyshev", Scalar, "The degree of Chebyshev polynomials."),
        ("rbf", Scalar, "The number of radial basis functions."),
    ],
};

pub(crate) static SAMPLING: Record = Record {
    name: "sampling",
    keys: &[
        ("interior", Either(&[Scalar, Map(&GRID)]), "A count of scattered points or, in a box, a grid."),
        ("boundary", Either(&[Scalar, Map(&FACE_GRID)]), "A count for a subdomain's boundary, or a grid a face."),
        ("interface", Either(&[Scalar, Map(&FACE_GRID)]), "A count or a grid for each interface. Top level only."),
        ("sequence", Word(&SEQUENCES), "How scattered points are drawn."),
    ],
};

pub(crate) static GRID: Record = Record {
    name: "grid",
    keys: &[
        ("grid", List(&Scalar), "The points along every axis, or along each."),
        ("blocks", Named(&Scalar), "How many such grids lie side by side: `{x: 2}`."),
        ("pool", Scalar, "The number of staggered grids that mSPINN draws from."),
        ("batch", Scalar, "How many grids of the pool a step uses."),
    ],
};

pub(crate) static FACE_GRID: Record =
    Record { name: "face-grid", keys: &[("grid", Scalar, "The points along each axis of each face.")] };

pub(crate) static SEQUENCES: Choice<Sequence> = Choice {
    name: "sequence",
    words: &[
        ("uniform", Sequence::Uniform, "Independent and uniform."),
        ("low-discrepancy", Sequence::LowDiscrepancy, "A Kronecker sequence, without clumps or holes."),
        ("sobol", Sequence::Sobol, "Sobol's sequence, with a random digital shift."),
        ("latin-hypercube", Sequence::LatinHypercube, "One point in each slice of every axis."),
        ("grid", Sequence::Grid, "Points of a regular lattice, shifted within its cells."),
    ],
};

pub(crate) static TRAINING: Record = Record {
    name: "training",
    keys: &[
        ("tolerance", Scalar, "The relative L2 error to reach in every field."),
        ("scaling", Word(&SCALINGS), "Whether coordinates, fields and residuals are rescaled."),
        ("weights", Map(&WEIGHTS), "The weight of each kind of loss term, 0 or more."),
        ("phases", List(&Map(&PHASE)), "Optimizers to run in order, in place of the default solver."),
    ],
};

pub(crate) static SCALINGS: Choice<Scaling> = Choice {
    name: "scaling",
    words: &[("auto", Scaling::Auto, "Brings them to order one."), ("none", Scaling::None, "Uses them as written.")],
};

pub(crate) static WEIGHTS: Record = Record {
    name: "weights",
    keys: &[
        ("equation", Scalar, "On the residuals of the equations."),
        ("boundary", Scalar, "On boundary and point conditions."),
        ("initial", Scalar, "On initial conditions."),
        ("data", Scalar, "On observations."),
        ("interface", Scalar, "On jumps in value."),
        ("interface_derivatives", Scalar, "On jumps in derivatives and fluxes."),
        ("interface_residual", Scalar, "On jumps in the residuals."),
    ],
};

pub(crate) static PHASE: Record = Record {
    name: "phase",
    keys: &[
        ("optimizer", Word(&OPTIMIZERS), "What takes the steps."),
        ("steps", Scalar, "The most steps to take."),
        ("learning_rate", Scalar, "Adam's rate at the first step."),
        ("final_learning_rate", Scalar, "Adam's rate at the last step, reached by exponential decay."),
        ("surgery", Word(&SURGERIES), "How Adam combines the gradients of a subdomain's loss terms."),
        ("precision", Word(&PRECISIONS), "The floating-point type of the networks under Adam."),
    ],
};

const PLAIN_ADAM: AdamSettings =
    AdamSettings { learning_rate: None, final_learning_rate: None, surgery: None, precision: None };

pub(crate) static OPTIMIZERS: Choice<Optimizer> = Choice {
    name: "optimizer",
    words: &[
        ("adam", Optimizer::Adam(PLAIN_ADAM), "Adam, with or without gradient surgery."),
        ("ssbroyden", Optimizer::SsBroyden, "Self-scaled Broyden."),
        ("ssbfgs", Optimizer::SsBfgs, "Self-scaled BFGS."),
        ("bfgs", Optimizer::Bfgs, "BFGS."),
        ("lbfgs", Optimizer::Lbfgs, "Limited-memory BFGS."),
        ("gauss-newton", Optimizer::GaussNewton, "Gauss-Newton with Levenberg-Marquardt damping."),
    ],
};

pub(crate) static SURGERIES: Choice<Method> = Choice {
    name: "surgery",
    words: &[
        method(Method::Sum, "The plain sum."),
        method(Method::PcGrad, "Projects each gradient off those that it conflicts with."),
        method(Method::NormPcGrad, "PCGrad with each projection scaled to unit length."),
        method(Method::ConFig, "The direction at an equal angle to every gradient."),
        method(Method::ImtlG, "The direction of ConFIG, from weights whose sum has magnitude one."),
        method(Method::Mgda, "The shortest vector in the convex hull of the gradients."),
        method(Method::UpGrad, "The mean, after each gradient is projected to where it conflicts with none."),
        method(Method::DualProj, "The mean, projected to where it conflicts with no gradient."),
        method(Method::CaGrad, "The update near the mean that is best for the term that gains least."),
        method(Method::AlignedMtl, "The mean, after the gradients are made orthogonal and equally long."),
        ("none", Method::Sum, "The same as `sum`."),
    ],
};

const fn method(method: Method, meaning: &'static str) -> (&'static str, Method, &'static str) {
    (method.name(), method, meaning)
}

pub(crate) static PRECISIONS: Choice<Precision> = Choice {
    name: "precision",
    words: &[("f32", Precision::F32, "Single precision."), ("f64", Precision::F64, "Double precision.")],
};
