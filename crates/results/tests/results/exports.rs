use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use seamline_geometry::Point;
use seamline_results::{Export, Format, Located, Quantities};
use seamline_sampling::Cloud;
use seamline_trainer::{Options, Run, solve};

use crate::{COOLING, HOLED_PLATE, HOLLOW_CUBE, NOTCHED, OVERLAPPING, run};

fn items<const N: usize, T>(bytes: &[u8], read: fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(read).collect()
}

/// The bytes of each array of a VTU file.
fn arrays(path: &Path) -> BTreeMap<String, Vec<u8>> {
    let text = fs::read_to_string(path).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let array = |node: roxmltree::Node| {
        Some((node.attribute("Name")?.to_owned(), BASE64_STANDARD.decode(node.text()?).unwrap().split_off(8)))
    };
    document.descendants().filter_map(array).collect()
}

/// The points, and the corners of each cell.
fn mesh(layout: &str, cells: usize) -> (Vec<Point>, Vec<Vec<usize>>) {
    let folder = tempfile::tempdir().unwrap();
    let export = Export { cells: Some(cells), ..Export::new(Format::Vtu) };
    let arrays = arrays(&export.write(&run(layout), &folder.path().join("mesh.vtu")).unwrap());
    let [corners, ends] =
        ["connectivity", "offsets"].map(|name| items(&arrays[name], |bytes| i32::from_le_bytes(bytes) as usize));
    let cells = [0].iter().chain(&ends).zip(&ends).map(|(&start, &end)| corners[start..end].to_vec()).collect();
    (items(&arrays["points"], f64::from_le_bytes).chunks(3).map(Point::from_column_slice).collect(), cells)
}

#[test]
fn cells_cover_a_plane_domain_once_and_anticlockwise() {
    let holed = 2.0 - std::f64::consts::PI / 16.0;
    for (layout, exact, bound) in
        [(NOTCHED, 0.61 + 0.39 * 0.37, 1e-12), (OVERLAPPING, 1.0, 1e-12), (HOLED_PLATE, holed, 1e-3)]
    {
        let (points, cells) = mesh(layout, 60);
        let area = |cell: &Vec<usize>| {
            (0..cell.len()).map(|i| points[cell[i]].cross(&points[cell[(i + 1) % cell.len()]]).z / 2.0).sum()
        };
        let areas: Vec<f64> = cells.iter().map(area).collect();
        let total: f64 = areas.iter().sum();
        assert!(areas.iter().all(|&area| area > 0.0) && (total - exact).abs() < bound, "{total} in {layout}");
    }
}

#[test]
fn tetrahedra_fill_a_solid_face_to_face() {
    let (points, cells) = mesh(HOLLOW_CUBE, 16);
    let (mut volume, mut faces) = (0.0, BTreeMap::new());
    for cell in cells {
        let [u, v, w] = [1, 2, 3].map(|corner| points[cell[corner]] - points[cell[0]]);
        assert!(u.cross(&v).dot(&w) > 0.0);
        volume += u.cross(&v).dot(&w) / 6.0;
        for opposite in 0..4 {
            let mut face = cell.clone();
            face.remove(opposite);
            face.sort_unstable();
            *faces.entry(face).or_insert(0) += 1;
        }
    }
    assert!((volume - (1.0 - 0.036 * std::f64::consts::PI)).abs() < 3e-3, "{volume}");
    let is_on_wall = |&point: &usize| {
        let point = points[point];
        point.min() == 0.0 || point.max() == 1.0 || ((point - Point::new(0.4, 0.5, 0.55)).norm() - 0.3).abs() < 1e-7
    };
    assert!(faces.iter().all(|(face, &count)| count == 2 || (count == 1 && face.iter().all(is_on_wall))));
}

#[test]
fn a_series_has_a_file_for_each_time() {
    let folder = tempfile::tempdir().unwrap();
    let export = Export { formulas: vec!["t*(x < 2)".into()], frames: Some(3), ..Export::new(Format::Vtu) };
    let series = fs::read_to_string(export.write(&run(COOLING), &folder.path().join("a&b.vtu")).unwrap()).unwrap();
    let series = roxmltree::Document::parse(&series).unwrap();
    let steps = Vec::from_iter(series.descendants().filter(|node| node.has_tag_name("DataSet")));
    assert_eq!(steps.len(), 3);
    for (step, time) in steps.iter().zip([0.0, 1.0, 2.0]) {
        assert_eq!(step.attribute("timestep").unwrap().parse(), Ok(time));
        let arrays = arrays(&folder.path().join(step.attribute("file").unwrap()));
        assert_eq!(items(&arrays["t*(x < 2)"], f64::from_le_bytes), vec![time; 1002]);
    }
}

#[test]
fn arrays_have_an_axis_for_each_variable() {
    let (folder, run) = (tempfile::tempdir().unwrap(), run(COOLING));
    let export = Export { cells: Some(2), times: vec![1.5, 0.25], ..Export::new(Format::Npz) };
    let path = export.write(&run, &folder.path().join("cooling.npz")).unwrap();
    let (mut archive, mut bytes) = (zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap(), Vec::new());
    archive.by_name("u.npy").unwrap().read_to_end(&mut bytes).unwrap();
    let (header, values) = bytes.split_at(10 + usize::from(bytes[8]));
    assert!(String::from_utf8_lossy(header).contains("'shape': (3,2,)") && header.len() % 64 == 0);
    let points = Cloud::new(vec![vec![0.0, 0.0, 0.5, 0.5, 1.0, 1.0], [0.25, 1.5].repeat(3)]);
    assert_eq!(items(values, f64::from_le_bytes), Quantities::fields(&run).at(&Located::new(&run.problem, points))[0]);
}

#[test]
fn vectors_and_matrices_are_vtk_s_own_and_an_absent_field_is_nan() {
    let text = "
coordinates: [x, y]
fields: {u: vector, T: scalar}
subdomains:
  a: {shape: {box: {x: [0, 1], y: [0, 1]}}, equations: [lap(u) = 0, lap(T) = 0]}
  b: {shape: {box: {x: [1, 2], y: [0, 1]}}, fields: [T], equations: [lap(T) = 0]}
boundary: [{condition: {u: [2*y, 3*x], T: x}}]";
    let problem = seamline_pde_zoo::Source::from_text("test", text, ".").load().unwrap();
    let run = Run { solution: solve(&problem, &Options::default(), &mut ()).unwrap(), problem };
    let folder = tempfile::tempdir().unwrap();
    let export = Export { cells: Some(4), formulas: vec!["grad(u)".to_owned()], ..Export::new(Format::Vtu) };
    let arrays = arrays(&export.write(&run, &folder.path().join("mesh.vtu")).unwrap());
    let [points, vectors, matrices] = ["points", "u", "grad(u)"].map(|name| items(&arrays[name], f64::from_le_bytes));
    assert_eq!((vectors.len(), matrices.len()), (points.len(), 3 * points.len()));
    for ((point, vector), matrix) in points.chunks(3).zip(vectors.chunks(3)).zip(matrices.chunks(9)) {
        let expected = [2.0 * point[1], 3.0 * point[0], 0.0, 0.0, 2.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        let is_right = vector.iter().chain(matrix).zip(expected).all(|(found, exact)| (found - exact).abs() < 1e-6);
        assert!(point[0] == 1.0 || if point[0] < 1.0 { is_right } else { vector[0].is_nan() }, "{point:?}: {vector:?}");
    }
}
