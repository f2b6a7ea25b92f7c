//! The words for the enums that both a specification and a compiled problem have.

use seamline_surgery::Method;

use super::Choice;
use crate::settings::{NetKind, Precision, Scaling, Sequence};

pub(crate) static NET_KINDS: Choice<NetKind> = Choice {
    name: "kind",
    words: &[
        ("separable", NetKind::Separable, "A sum of products of one body for each axis (SPINN)."),
        ("dense", NetKind::Dense, "One network of all the coordinates."),
    ],
};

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

pub(crate) static SCALINGS: Choice<Scaling> = Choice {
    name: "scaling",
    words: &[("auto", Scaling::Auto, "Brings them to order one."), ("none", Scaling::None, "Uses them as written.")],
};

pub(crate) static SURGERIES: Choice<Method> = Choice {
    name: "surgery",
    words: &[
        method(Method::Sum, "The plain sum."),
        method(Method::PcGrad, "Projects each gradient off those that it conflicts with."),
        method(Method::NormPcGrad, "PCGrad with each projection scaled to unit length."),
        method(Method::DampedPcGrad, "Norm-PCGrad, with a smaller share for a term that nears a minimum above zero."),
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
