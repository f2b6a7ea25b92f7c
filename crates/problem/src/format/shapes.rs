//! The keys of shapes.

use super::Form::{Either, List, Map, Named, Scalar};
use super::{Choice, Record};

pub(crate) static SHAPE: Record = Record {
    name: "shape",
    keys: &[
        ("box", Named(&List(&Scalar)), "An interval for each coordinate: `{x: [0, 1], y: [0, 2]}`."),
        ("ball", Map(&BALL), "An interval, a disc or a ball."),
        ("cylinder", Map(&CYLINDER), "A cylinder in 3D, between two points or about a centre."),
        ("polygon", List(&List(&Scalar)), "Vertices in 2D, in either winding."),
        ("polar", Map(&POLAR), "A star-shaped region in 2D."),
        ("mesh", Either(&[Scalar, Map(&MESH)]), "The path of an STL solid or a Gmsh mesh."),
        ("union", List(&Map(&SHAPE)), "What any of these shapes holds."),
        ("intersection", List(&Map(&SHAPE)), "What all of these shapes hold."),
        ("difference", List(&Map(&SHAPE)), "The first shape less the others."),
        ("name", Scalar, "A name for `where` to use."),
    ],
};

pub(crate) static REST: Choice<()> =
    Choice { name: "shape", words: &[("rest", (), "What the other subdomains leave of the domain.")] };

pub(crate) static BALL: Record = Record {
    name: "ball",
    keys: &[("center", List(&Scalar), "A number for each coordinate."), ("radius", Scalar, "A number above 0.")],
};

pub(crate) static CYLINDER: Record = Record {
    name: "cylinder",
    keys: &[
        ("from", List(&Scalar), "The centre of one cap."),
        ("to", List(&Scalar), "The centre of the other cap."),
        ("center", List(&Scalar), "The middle of its axis, in place of `from` and `to`."),
        ("axis", List(&Scalar), "With `center`: a coordinate's name, or a direction."),
        ("height", Scalar, "With `center`: the distance between the caps."),
        ("radius", Scalar, "A number above 0."),
    ],
};

pub(crate) static POLAR: Record = Record {
    name: "polar",
    keys: &[
        ("center", List(&Scalar), "A number for each coordinate."),
        ("radius", Scalar, "A positive and periodic formula of `theta`."),
    ],
};

pub(crate) static MESH: Record = Record {
    name: "mesh",
    keys: &[
        ("file", Scalar, "The path of an STL solid or a Gmsh mesh."),
        ("region", Scalar, "One physical group of a Gmsh mesh, in place of all of it."),
        ("scale", Scalar, "A factor on every coordinate, such as 0.001 for a file in millimetres."),
    ],
};
