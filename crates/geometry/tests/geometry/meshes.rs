//! Meshes. The files in `tests/meshes` were written by Gmsh, from `make.py` there.

use std::f64::consts::{PI, TAU};

use approx::assert_relative_eq;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_geometry::MeshError;

use super::*;

const PLATES: [&[u8]; 2] = [include_bytes!("../meshes/plate-2.2.msh"), include_bytes!("../meshes/plate-4.1.msh")];
const BARS: [&[u8]; 2] = [include_bytes!("../meshes/bar-2.2.msh"), include_bytes!("../meshes/bar-4.1.msh")];
const WEDGES: [&[u8]; 2] = [include_bytes!("../meshes/wedge.msh"), include_bytes!("../meshes/wedge.stl")];

type Triangle = [[f64; 3]; 3];

fn read(bytes: &[u8], dimension: usize, region: Option<&str>) -> Result<Shape, MeshError> {
    Mesh::read(bytes)?.shape(dimension, region, 1.0)
}

/// A binary file that starts as an ASCII one does.
fn stl(triangles: &[Triangle]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid part").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        let numbers = [0.0; 3].iter().chain(triangle.as_flattened());
        bytes.extend(numbers.flat_map(|&x| (x as f32).to_le_bytes()).chain([0, 0]));
    }
    bytes
}

pub(super) fn solid(triangles: &[Triangle]) -> Shape {
    read(&stl(triangles), 3, None).unwrap()
}

/// The faces of a box, half of them wound inwards.
pub(super) fn brick(sides: [[f64; 2]; 3]) -> Vec<Triangle> {
    let corner = |bits: usize| [0, 1, 2].map(|axis| sides[axis][bits >> axis & 1]);
    let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]).collect()
}

/// A ring about the z axis, of radii 1 and 0.4.
pub(super) fn torus(steps: usize) -> Vec<Triangle> {
    let at = |(i, j): (usize, usize)| {
        let [around, tube] = [i, j].map(|step| TAU * step as f64 / steps as f64);
        let radius = 1.0 + 0.4 * tube.cos();
        [radius * around.cos(), radius * around.sin(), 0.4 * tube.sin()]
    };
    let halves = |(i, j)| [[(i, j), (i + 1, j), (i + 1, j + 1)], [(i, j), (i + 1, j + 1), (i, j + 1)]];
    (0..steps * steps).flat_map(|n| halves((n / steps, n % steps))).map(|corners| corners.map(at)).collect()
}

fn named(surfaces: &[Surface], name: &str) -> f64 {
    measure(surfaces.iter().filter(|surface| surface.has_name(name)))
}

#[test]
fn a_plane_mesh_has_regions_names_and_few_surfaces() {
    let (hole_area, hole_length) = (0.5 * (PI / 8.0).sin(), 8.0 * (PI / 16.0).sin());
    for file in PLATES {
        let plate = whole(read(file, 2, None).unwrap());
        assert_relative_eq!(plate.regions()[0].volume(), 2.0 - hole_area, epsilon = 1e-9);
        assert_eq!(plate.boundary(0).len(), 5);

        let found = joined(["copper", "steel"].map(|region| read(file, 2, Some(region)).unwrap()));
        assert_boxes(&found.interfaces()[0].surfaces, &[[[1.0, 1.0], UNIT]]);
        assert_eq!(named(found.boundary(0), "hot end"), 1.0);
        assert_relative_eq!(named(found.boundary(1), "hole"), hole_length, epsilon = 1e-9);

        let (cut, _) = Decomposition::split(read(file, 2, Some("metal")).unwrap(), &[4, 1]).unwrap();
        assert_relative_eq!(named(cut.boundary(3), "hole"), hole_length / 2.0, epsilon = 1e-9);
    }
}

#[test]
fn a_volume_mesh_has_regions_and_names() {
    for file in BARS {
        let parts = ["copper", "steel"].map(|region| Part::Shape(read(file, 3, Some(region)).unwrap()));
        let found = Decomposition::new(Some(read(file, 3, None).unwrap()), parts.to_vec()).unwrap();
        let [seam] = &found.interfaces()[0].surfaces[..] else { panic!("{found:?}") };
        assert_eq!((seam.measure(), seam.at([0.3, 0.3]).unwrap().1), (1.0, Point::x()));
        for (q, hot, surfaces) in [(0, 1.0, 3), (1, 0.0, 2)] {
            assert_relative_eq!(found.regions()[q].volume(), 1.0, epsilon = 1e-12);
            assert_relative_eq!(named(found.boundary(q), "floor"), 1.0, epsilon = 1e-12);
            assert_eq!((named(found.boundary(q), "hot end"), found.boundary(q).len()), (hot, surfaces));
        }
    }
    for file in WEDGES {
        let wedge = whole(Mesh::read(file).unwrap().shape(3, None, 2.0).unwrap());
        assert_relative_eq!(wedge.regions()[0].volume(), 4.0, epsilon = 1e-12);
    }
}

#[test]
fn the_solids_of_an_ascii_file_name_its_faces() {
    let facet = |triangle: &Triangle| {
        let vertices = String::from_iter(triangle.map(|[x, y, z]| format!("vertex {x:e} {y} {z}\r\n")));
        format!("facet normal 0 0 0\r\nouter loop\r\n{vertices}endloop\r\nendfacet\r\n")
    };
    let part =
        |name, faces: &[_]| format!("solid {name}\r\n{}endsolid\r\n", String::from_iter(faces.iter().map(facet)));
    let faces = brick([[0.0, 2.0], UNIT, UNIT]);
    let text = format!("\u{feff}{}{}", part("floor", &faces[..2]), part("", &faces[2..]).to_uppercase());
    let shape = read(text.as_bytes(), 3, None).unwrap();
    assert_eq!(shape.names(), ["floor"]);
    assert_eq!(named(whole(shape).boundary(0), "floor"), 2.0);
}

#[test]
fn normals_are_those_of_the_faces_and_lead_out_of_a_hollow_part() {
    let hollow = whole(solid(&[brick([[-2.0, 2.0]; 3]), brick([[-1.0, 1.0]; 3])].concat()));
    assert_relative_eq!(hollow.regions()[0].volume(), 56.0, epsilon = 1e-12);
    let [surface] = hollow.boundary(0) else { panic!("{hollow:?}") };
    for (point, normal) in samples(surface, 200) {
        let side = point[point.iamax()];
        assert_eq!(normal, Point::ith(point.iamax(), if side.abs() > 1.5 { side / 2.0 } else { -side }));
    }
    assert_eq!([0.0, 1.0, 1.5, 2.5].map(|x| hollow.locate(&Point::repeat(x)).is_some()), [false, true, true, false]);
}

#[test]
fn even_fractions_give_even_points() {
    let ring = whole(solid(&torus(64)));
    let mut octants = [0_i32; 8];
    for (point, _) in samples(&ring.boundary(0)[0], 800) {
        octants[(0..3).map(|axis| usize::from(point[axis] > 0.0) << axis).sum::<usize>()] += 1;
    }
    // Independent points would be off by 9 on average.
    assert!(octants.iter().all(|count| (count - 100).abs() <= 4), "{octants:?}");
}

#[test]
fn a_split_mesh_keeps_its_volume_and_area() {
    let ring = solid(&torus(24));
    let (one, (cut, _)) = (whole(ring.clone()), Decomposition::split(ring, &[3, 2, 2]).unwrap());
    let volume: f64 = cut.regions().iter().map(|region| region.volume()).sum();
    assert_relative_eq!(volume, one.regions()[0].volume(), max_relative = 1e-6);
    let boundaries = (0..12).flat_map(|q| cut.boundary(q));
    assert_relative_eq!(measure(boundaries.clone()), measure(one.boundary(0)), max_relative = 1e-9);
    assert_eq!(boundaries.count(), 12);
    assert!(cut.interfaces().iter().all(|interface| interface.surfaces.len() == 1));
}

#[test]
fn an_obstacle_stands_on_a_floor_that_single_precision_misses() {
    let obstacle = solid(&brick([[0.3, 0.7], [0.3, 0.7], [0.1, 0.6]])).named("obstacle");
    let room = whole(minus(cuboid(&[UNIT, UNIT, [0.1, 1.1]]), obstacle));
    assert_relative_eq!(room.regions()[0].volume(), 0.92, max_relative = 1e-6);
    assert_relative_eq!(named(room.boundary(0), "obstacle"), 0.96, max_relative = 1e-6);
    assert_relative_eq!(measure(room.boundary(0)), 6.8, max_relative = 1e-6);
}

#[test]
fn a_cylinder_drills_a_mesh() {
    let drilled = whole(minus(solid(&brick([UNIT; 3])), cylinder([0.5, 0.5, 0.0], [0.5, 0.5, 1.0], 0.25)));
    assert_relative_eq!(drilled.regions()[0].volume(), 1.0 - PI / 16.0, max_relative = 1e-6);
    assert_relative_eq!(measure(drilled.boundary(0)), 6.0 - PI / 8.0 + PI / 2.0, max_relative = 1e-6);
    assert_eq!(drilled.boundary(0).len(), 2);
}

#[test]
fn faulty_meshes_are_refused_with_a_place() {
    let cube = brick([UNIT; 3]);
    let beside = |sides| stl(&[cube.clone(), brick(sides)].concat());
    let edit = |file: &[u8], old, new| String::from_utf8_lossy(file).replacen(old, new, 1).into_bytes();
    let cases = [
        (stl(&cube[1..]), "open: only one triangle has the edge from (0.0, 0.0, 0.0) to (1.0, 1.0, 0.0)"),
        (beside([[1.0, 2.0], [1.0, 2.0], UNIT]), "4 triangles share the edge from (1.0, 1.0, 0.0) to (1.0, 1.0, 1.0)"),
        (beside([[0.9, 2.0]; 3]), "crosses or lies against itself near ("),
        (beside([[1.0, 2.0], [0.2, 0.8], [0.2, 0.8]]), "lies against itself near (1.0, "),
        (stl(&cube)[..600].to_vec(), "expected 684 bytes in a binary STL file of 12 triangles, found 600"),
        ([&[0; 80][..], &2_000_000_u32.to_le_bytes()].concat(), "at most 1000000 triangles"),
        (stl(&[[[f64::NAN; 3]; 3]]), "expected finite coordinates"),
        (edit(WEDGES[1], "outer", "inner"), "line 3: expected `outer`, found `inner`"),
        (include_bytes!("../meshes/bar-binary.msh").to_vec(), "`Mesh.Binary = 0`"),
        (edit(BARS[1], "4.1", "4"), "line 2: expected format 2.2 or 4.1, found `4`"),
        (edit(BARS[0], "$Nodes", "$Nodes\n99999999999"), "at most 4000000 nodes"),
        (b"x,y\n0,1".to_vec(), "found neither"),
    ];
    for (bytes, phrase) in cases {
        let error = read(&bytes, 3, None).unwrap_err().to_string();
        assert!(error.contains(phrase), "{error}");
    }
    assert!(matches!(read(BARS[1], 2, None), Err(MeshError::NotPlanar { .. })));
    assert!(matches!(read(PLATES[1], 3, None), Err(MeshError::Open { .. })));
}

#[test]
fn what_gmsh_left_out_is_named_as_the_cause() {
    let walls: [&[u8]; 2] = [include_bytes!("../meshes/walls-2.2.msh"), include_bytes!("../meshes/walls-4.1.msh")];
    for (bytes, region) in walls.into_iter().flat_map(|bytes| [(bytes, None), (bytes, Some("body"))]) {
        assert!(read(bytes, 3, region).unwrap_err().to_string().contains("add a `Physical Volume`"));
    }
    let cube = include_bytes!("../meshes/cube-save-all.msh");
    assert!(read(cube, 3, Some("hot")).unwrap_err().to_string().contains("`Mesh.SaveAll = 0`"));
    assert!(matches!(read(cube, 3, Some("warm")), Err(MeshError::UnknownRegion { .. })));
}

#[test]
fn parametric_nodes_are_read_in_both_formats() {
    let cube = include_bytes!("../meshes/cube-save-all.msh");
    assert!(String::from_utf8_lossy(cube).contains("$ParametricNodes"));
    for (bytes, volume) in [(&cube[..], 1.0), (WEDGES[0], 0.5)] {
        assert_relative_eq!(whole(read(bytes, 3, None).unwrap()).regions()[0].volume(), volume, epsilon = 1e-12);
    }
}

#[test]
fn an_outline_breaks_at_its_corners_unless_it_is_rough_all_over() {
    let surfaces = |count: usize, tooth: f64| {
        let node = |i: usize| {
            let (radius, (sin, cos)) = (1.0 + tooth * (i % 2) as f64, (TAU * i as f64 / count as f64).sin_cos());
            format!("{i} {} {} 0", radius * cos, radius * sin)
        };
        let nodes = Vec::from_iter((1..=count).map(node).chain(["0 0 0 0".to_owned()]));
        let fan = Vec::from_iter((1..=count).map(|i| format!("{i} 2 0 0 {i} {}", i % count + 1)));
        whole(read(&msh(&nodes, &fan), 2, None).unwrap()).boundary(0).len()
    };
    assert_eq!([surfaces(2000, 0.0), surfaces(20, 0.5), surfaces(2000, 0.01)], [1, 20, 1]);
}

#[test]
fn plane_bodies_that_touch_must_share_their_nodes() {
    let nodes = ["1 0 0 0", "2 0 1 0", "3 -1 0 0", "4 0 0.2 0", "5 0 0.8 0", "6 1 0 0"];
    let file = msh(&nodes, &["1 2 0 1 2 3", "2 2 0 4 5 6"]);
    assert!(matches!(read(&file, 2, None), Err(MeshError::Overlap { .. })));
}

fn mangle(file: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
    const WORDS: [&str; 9] = ["0", "1", "7", "-1", "3999999", "18446744073709551615", "1e49", "nan", "\n$Nodes\n"];
    let (mut bytes, start) = (file.to_vec(), rng.random_range(0..file.len()));
    let end = file.len().min(start + rng.random_range(0..60));
    match rng.random_range(0..6) {
        0 => bytes.truncate(start),
        1 => drop(bytes.drain(start..end)),
        2 => bytes[start] = rng.random(),
        3 => drop(bytes.splice(start..start, file[start..end].iter().copied())),
        _ => {
            let mut words = Vec::from_iter(file.split(|&byte| byte == b' '));
            let index = rng.random_range(0..words.len());
            words[index] = WORDS[rng.random_range(0..WORDS.len())].as_bytes();
            bytes = words.join(&b' ');
        }
    }
    bytes
}

#[test]
fn mangled_files_give_an_error_or_a_shape_with_unit_normals() {
    let (binary, mut rng) = (stl(&torus(4)), ChaCha8Rng::seed_from_u64(0));
    let solids = BARS.into_iter().chain(WEDGES).chain([&binary[..]]).map(|file| (file, 3));
    for (file, dimension) in PLATES.map(|file| (file, 2)).into_iter().chain(solids) {
        let mut refused = 0;
        for _ in 0..1000 {
            let shape = read(&mangle(file, &mut rng), dimension, None).ok();
            match shape.and_then(|shape| Decomposition::new(Some(shape), Vec::new()).ok()) {
                Some(found) => {
                    let mut normals = found.boundary(0).iter().flat_map(|surface| samples(surface, 4));
                    assert!(normals.all(|(_, normal)| (normal.norm() - 1.0).abs() < 1e-9));
                }
                None => refused += 1,
            }
        }
        assert!((300..1000).contains(&refused), "{refused}");
    }
}
