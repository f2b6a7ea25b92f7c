//! Cylinders and meshes in problem files.

use std::f64::consts::PI;
use std::fs;

use seamline_pde_zoo::{Problem, Source};

const MESHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../geometry/tests/meshes");

const BAR: &str = "
coordinates: [x, y, z]
subdomains:
  copper: {shape: {mesh: {file: bar-4.1.msh, region: copper, scale: 1e-3}}, parameters: {k: 400}}
  steel: {shape: {mesh: {file: bar-4.1.msh, region: steel, scale: 1e-3}}, parameters: {k: 50}}
equations: [div(k*grad(u)) = 0]
boundary:
  - {where: hot end, condition: u = 1}
  - {where: x == 0.002, condition: u = 0}
  - {condition: dn(u) = 0}";

fn on(domain: &str) -> Source {
    let text =
        format!("coordinates: [x, y, z]\ndomain: {domain}\nequations: [lap(u) = 1]\nboundary: [{{condition: u = 0}}]");
    Source::from_text("test.yaml", &text, MESHES)
}

#[track_caller]
fn assert_refused(source: Source, underlined: &str, phrase: &str) {
    let faults = source.load().map(drop).unwrap_err();
    let [fault] = Vec::from_iter(faults.iter())[..] else { panic!("{faults}") };
    assert_eq!(fault.location().unwrap().text(), underlined, "{faults}");
    assert!(faults.to_string().contains(phrase), "{faults}");
}

#[test]
fn a_cylinder_is_given_by_its_ends_or_by_its_centre() {
    let forms = [
        "from: [1, -2, 0], to: [1, 2, 0]",
        "center: [1, 0, 0], axis: y, height: 4",
        "center: [1, 0, 0], axis: [0, -7, 0], height: 4",
    ];
    for form in forms {
        let geometry = on(&format!("{{cylinder: {{{form}, radius: 0.5}}}}")).load().unwrap().geometry.clone();
        assert_eq!(geometry.bounds().upper.as_slice(), [1.5, 2.0, 0.5]);
        assert!((geometry.regions()[0].volume() - PI).abs() < 1e-9);
    }
}

#[test]
fn regions_of_one_mesh_are_subdomains_that_load_again_from_memory() {
    let problem = Source::from_text("bar.yaml", BAR, MESHES).load().unwrap();
    let again: Problem = problem.source().load().unwrap();
    assert_eq!(Vec::from_iter(again.files.iter().map(|file| &file.name)), ["files/0-bar-4.1.msh"]);
    assert!((again.geometry.interfaces()[0].surfaces[0].measure() - 1e-6).abs() < 1e-18);
}

#[test]
fn a_test_selects_a_face_that_a_file_stores_with_seven_digits() {
    let folder = tempfile::tempdir().unwrap();
    let wedge = fs::read_to_string(format!("{MESHES}/wedge.stl")).unwrap();
    let path = folder.path().join("third.stl");
    fs::write(&path, wedge.replace(" 1\n", " 3.333333e-01\n")).unwrap();
    let rules = "boundary=[{where: z == 1/3, condition: u = 1}, {condition: u = 0}]";
    on(&format!("{{mesh: '{}'}}", path.display())).set(rules).load().unwrap();
}

#[test]
fn faults_are_underlined() {
    let cases = [
        ["{cylinder: {from: [0, 0, 1], to: [0, 0, 1.0], radius: 1}}", "[0, 0, 1.0]", "ends of a cylinder to differ"],
        ["{cylinder: {center: [0, 0, 1], axis: [0, 0, 0], height: 1, radius: 1}}", "[0, 0, 0]", "a direction"],
        ["{mesh: absent.stl}", "absent.stl", "cannot read"],
        ["{mesh: .}", ".", "not a regular file"],
        ["{mesh: plate-4.1.msh}", "plate-4.1.msh", "the surface is open"],
        ["{mesh: {file: bar-2.2.msh, region: coper}}", "coper", "did you mean `copper`?"],
        ["{mesh: {file: wedge.stl, scale: 0}}", "0", "above 0"],
    ];
    for [domain, underlined, phrase] in cases {
        assert_refused(on(domain), underlined, phrase);
    }
}

#[test]
fn finite_elements_refuse_facets_and_cylinders() {
    let rod = "{cylinder: {from: [0, 0, 0], to: [0, 0, 1], radius: 1}}";
    assert_refused(on(rod).set("reference=fem"), rod, "curved face");
    let wedge = "{mesh: wedge.stl}";
    assert_refused(on(wedge).set("reference=fem"), wedge, "a mesh's facets");
    on("{mesh: plate-4.1.msh}").set("coordinates=[x, y]").set("reference=fem").load().unwrap();
}

#[test]
fn a_group_that_gmsh_dropped_is_blamed_on_save_all() {
    let rules = "boundary=[{where: hot, condition: u = 1}, {condition: u = 0}]";
    assert_refused(on("{mesh: cube-save-all.msh}").set(rules), "hot", "`Mesh.SaveAll = 0`");
}
