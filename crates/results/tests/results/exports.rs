use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use seamline_geometry::Point;
use seamline_results::{Export, Format, Located, Quantities};
use seamline_sampling::Cloud;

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
