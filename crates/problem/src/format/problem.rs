//! The keys that state a problem.

use super::Form::{self, Either, List, Map, Named, Scalar, Word};
use super::{Choice, NET, REST, Record, SAMPLING, SHAPE, TRAINING};
use crate::settings::Coupling;

/// Equations, or maps from a left side to a right side.
static CONDITIONS: Form = Either(&[Scalar, Named(&Scalar)]);

pub(crate) static FILE: Record = Record {
    name: "file",
    keys: &[
        ("name", Scalar, "The problem's name; by default the file's stem."),
        ("extends", Scalar, "A built-in or a file to start from."),
        ("coordinates", List(&Scalar), "The names of up to three coordinates of space."),
        ("time", Either(&[Named(&List(&Scalar)), List(&Scalar)]), "The time and its interval: `{t: [0, 1]}`."),
        ("fields", List(&Scalar), "The unknown functions; `[u]` by default."),
        ("parameters", Named(&Scalar), "Names for numbers or formulas, in any order."),
        ("unknowns", Named(&Either(&[Map(&UNKNOWN), Scalar])), "Constants to infer: `{C: {start: 2, min: 0}}`."),
        ("domain", Map(&SHAPE), "A shape. Without it, the union of the subdomains."),
        ("subdomains", Named(&Map(&SUBDOMAIN)), "Parts of the domain by name, each with a network of its own."),
        ("split", Named(&Scalar), "Equal parts along coordinates, and slabs along time: `{x: 4, t: 2}`."),
        ("equations", List(&Scalar), "One `left = right` for each field."),
        ("boundary", List(&Map(&RULE)), "Rules. Each point of the boundary takes the first that matches it."),
        ("periodic", List(&Scalar), "The coordinates, or the time, along which the solution repeats."),
        ("initial", List(&CONDITIONS), "Equations that hold at the first time."),
        ("points", List(&Map(&POINT)), "Conditions at single points."),
        ("data", List(&Either(&[Map(&DATA), Scalar])), "Tables of observations."),
        ("reference", Either(&[Map(&REFERENCE), Word(&COMPUTED)]), "A known solution, for scoring only."),
        ("outputs", Named(&Map(&OUTPUT)), "Numbers to report of the solution, by name."),
        ("interfaces", Map(&INTERFACES), "What ties neighbouring subdomains together."),
        ("net", Map(&NET), "The networks."),
        ("sampling", Map(&SAMPLING), "The collocation points."),
        ("training", Map(&TRAINING), "The loss and the optimizers."),
    ],
};

pub(crate) static UNKNOWN: Record = Record {
    name: "unknown",
    keys: &[
        ("start", Scalar, "The first guess; by default the middle of the bounds."),
        ("min", Scalar, "A lower bound."),
        ("max", Scalar, "An upper bound."),
    ],
};

pub(crate) static SUBDOMAIN: Record = Record {
    name: "subdomain",
    keys: &[
        ("shape", Either(&[Map(&SHAPE), Word(&REST)]), "Its shape, which is clipped to the domain."),
        ("parameters", Named(&Scalar), "Values that override the top-level ones here."),
        ("equations", List(&Scalar), "Equations that replace the top-level ones here."),
        ("net", Map(&NET), "Keys to lay over the top-level `net`."),
        ("sampling", Map(&SAMPLING), "Keys to lay over the top-level `sampling`."),
    ],
};

pub(crate) static RULE: Record = Record {
    name: "rule",
    keys: &[
        ("where", Scalar, "A shape's name, or a test such as `x == 0`. Without it, all the rest."),
        ("condition", List(&CONDITIONS), "What holds there; `[]` leaves it free."),
    ],
};

pub(crate) static POINT: Record = Record {
    name: "point",
    keys: &[
        ("at", List(&Scalar), "The coordinates, and then a time if the condition holds at one instant."),
        ("condition", List(&CONDITIONS), "What holds there."),
    ],
};

pub(crate) static DATA: Record = Record {
    name: "data",
    keys: &[
        ("file", Scalar, "The path of a table with columns named after the coordinates, the time and some fields."),
        ("table", Scalar, "Such a table itself, as a block of text after `|`."),
        ("units", Named(&Either(&[Map(&CONVERSION), Scalar])), "How to take each unit of the table: `{min: 60}`."),
        (
            "noise",
            Either(&[Scalar, Named(&Scalar)]),
            "The readings' standard deviation: a number, a column or `unknown`.",
        ),
    ],
};

pub(crate) static CONVERSION: Record = Record {
    name: "conversion",
    keys: &[
        ("scale", Scalar, "The size of the table's unit in the problem's; 1 by default."),
        ("offset", Scalar, "The problem's value at the table's zero; 0 by default."),
    ],
};

pub(crate) static REFERENCE: Record = Record {
    name: "reference",
    keys: &[
        ("exact", Named(&Scalar), "A formula for each field that is to be scored."),
        ("file", Scalar, "The path of a table of the solution."),
        ("units", Named(&Either(&[Map(&CONVERSION), Scalar])), "How to take each unit of that table: `{mm: 1e-3}`."),
    ],
};

pub(crate) static COMPUTED: Choice<()> =
    Choice { name: "reference", words: &[("fem", (), "Finite elements, for scalar linear elliptic problems.")] };

pub(crate) static OUTPUT: Record = Record {
    name: "output",
    keys: &[
        ("value", Scalar, "A formula to evaluate `at` a point."),
        ("integral", Scalar, "A formula to integrate."),
        ("mean", Scalar, "A formula to average."),
        ("max", Scalar, "A formula whose largest value is wanted."),
        ("min", Scalar, "A formula whose smallest value is wanted."),
        ("at", List(&Scalar), "The point of a `value`."),
        ("over", Scalar, "A subdomain, or faces: a shape's name, a test or `boundary`. By default the domain."),
        ("in", Scalar, "One subdomain alone. Its faces include those where it touches a neighbour."),
        ("time", Scalar, "The instant; by default the last."),
    ],
};

pub(crate) static INTERFACES: Record = Record {
    name: "interfaces",
    keys: &[
        ("match", List(&Either(&[Word(&COUPLINGS), Scalar])), "What is to agree: `[value, flux]` by default."),
        ("jumps", List(&Map(&JUMP)), "Where the value or the flux is to differ instead."),
    ],
};

pub(crate) static COUPLINGS: Choice<Coupling> = Choice {
    name: "coupling",
    words: &[
        ("value", Coupling::Value, "Every field."),
        ("flux", Coupling::Flux, "The normal flux of the equations."),
        ("gradient", Coupling::Gradient, "All first derivatives."),
        ("hessian", Coupling::Hessian, "All pure second derivatives."),
        ("residual", Coupling::Residual, "The residuals of the equations."),
    ],
};

pub(crate) static JUMP: Record = Record {
    name: "jump",
    keys: &[
        ("between", List(&Scalar), "Two subdomains. Formulas are read in the first, with its outward normal."),
        ("value", Either(&[Scalar, Named(&Scalar)]), "The second one's value less the first one's, by field."),
        ("flux", Either(&[Scalar, Named(&Scalar)]), "The second one's normal flux less the first one's, by field."),
    ],
};
