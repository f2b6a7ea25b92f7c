//! Valid problems load, and mean what they say.

use std::f64::consts::PI;
use std::fs;

use seamline_expr::{Expr, Var};
use seamline_geometry::Point;
use seamline_pde_zoo::{
    Basis, Coupling, GridSettings, InteriorSampling, NetKind, Optimizer, Problem, Reference, Source, SurfaceSampling,
    builtins,
};
use seamline_sampling::Cloud;
use seamline_surgery::Method;

fn text(text: &str) -> Source {
    Source::from_text("test.yaml", text, "")
}

fn slab() -> Source {
    Source::open("two-layer-slab")
}

fn names(problem: &Problem) -> Vec<&str> {
    problem.subdomains.iter().map(|subdomain| subdomain.name.as_str()).collect()
}

/// The value of a formula at a point, with the exact solution in place of the fields, and 1 for any unknown.
fn at(formula: &Expr, exact: &[Option<Expr>], point: &[f64]) -> f64 {
    let solved = formula.substitute(|var| {
        let Var::Field(field) = var else { return None };
        let axes = (0..point.len()).flat_map(|axis| vec![axis; field.partial.0[axis].into()]);
        Some(axes.fold(exact[field.index].clone()?, |formula, axis| formula.diff(axis)))
    });
    solved.eval(|var| match var {
        Var::Coordinate(axis) => point[axis],
        Var::Unknown(_) => 1.0,
        _ => f64::NAN,
    })
}

#[test]
fn exact_solutions_satisfy_the_equations_as_read() {
    let problems = builtins().iter().map(|builtin| Source::open(builtin.name()).load().unwrap());
    for problem in problems.filter(|problem| matches!(problem.reference, Some(Reference::Exact))) {
        for (subdomain, region) in problem.subdomains.iter().zip(problem.geometry.regions()) {
            let position = region.bounds().at(&[0.31, 0.43, 0.57]);
            for (equations, fraction) in [(&subdomain.equations, 0.37), (&subdomain.initial, 0.0)] {
                let time = problem.span().map(|[first, last]| first + fraction * (last - first));
                let point = Vec::from_iter(position.iter().copied().take(problem.coordinates.len()).chain(time));
                for equation in equations {
                    let [left, right] =
                        [&equation.left, &equation.right].map(|side| at(side, &subdomain.exact, &point));
                    assert!((left - right).abs() < 1e-9 * (1.0 + left.abs()), "{}: {left} and {right}", problem.name);
                }
            }
        }
    }
}

#[test]
fn the_observations_of_the_inverse_problem_lie_on_its_exact_solution() {
    let subdomain = Source::open("inverse-diffusivity").load().unwrap().subdomains[0].clone();
    let (table, exact) = (&subdomain.data[0], subdomain.exact[0].as_ref().unwrap());
    assert_eq!(table.points.len(), 10);
    for (row, value) in table.values[0].iter().flatten().enumerate() {
        assert!((at(exact, &[], &table.points.row(row)) - value).abs() < 1e-11);
    }
}

#[test]
fn the_series_of_poisson2d_is_a_quarter_at_the_centre() {
    // By symmetry: the four rotations of the problem add up to the constant 1.
    let problem = Source::open("poisson2d").load().unwrap();
    let exact = problem.subdomains[1].exact[0].as_ref().unwrap();
    assert!((exact.eval(|_| 0.5) - 0.25).abs() < 1e-14);
}

#[test]
fn builtins_print_as_files_that_stand_alone() {
    for builtin in builtins() {
        let problem = Source::open(builtin.name()).load().unwrap();
        assert_eq!(problem.name, builtin.name());
        assert!(builtin.text().starts_with(&format!("# {}\n", builtin.summary())));
        assert!(!builtin.text().contains("extends"));
        assert_eq!(text(&builtin.text()).load().unwrap().text, problem.text);
    }
}

#[test]
fn the_paper_s_set_ups_reach_each_subdomain() {
    let helmholtz = Source::open("paper/helmholtz2d").load().unwrap();
    assert_eq!(names(&helmholtz), ["square", "rim"]);
    let [square, rim] = &helmholtz.subdomains[..] else { panic!() };
    assert_eq!((square.net.rank, square.net.frequency, square.points.len()), (Some(32), Some(100.0), 4));
    assert_eq!((rim.net.kind, rim.net.frequency), (Some(NetKind::Dense), Some(100.0)));
    assert_eq!(rim.sampling.interior, Some(InteriorSampling::Scattered(5312)));
    assert_eq!(rim.sampling.interface, Some(SurfaceSampling::Grid(128)));

    let towers = Source::open("paper/poisson3d").load().unwrap();
    let grid = |blocks| {
        let grid = GridSettings { points: vec![64; 3], blocks: vec![blocks, 1, 1], pool: None, batch: None };
        Some(InteriorSampling::Grid(grid))
    };
    let grids = towers.subdomains.iter().map(|subdomain| subdomain.sampling.interior.clone());
    assert!(grids.eq([grid(2), grid(1), grid(1)]));
    let phase = towers.training.phases.as_ref().unwrap()[0];
    let Optimizer::Adam(adam) = phase.optimizer else { panic!("{phase:?}") };
    assert_eq!((phase.steps, adam.learning_rate), (Some(150_000), Some(5e-4)));
    assert_eq!(adam.surgery, Some(Method::NormPcGrad));
}

#[test]
fn shared_formulas_see_each_subdomain_s_parameters() {
    let source = slab().set("parameters={quadruple: 2*double, double: 2*k, k: 7}");
    let problem = source.set("interfaces.match=[value, quadruple*T]").load().unwrap();
    let couplings = problem.interfaces.couplings.as_ref().unwrap();
    let [Coupling::Value, Coupling::Formula(sides)] = &couplings[..] else { panic!("{couplings:?}") };
    assert_eq!(sides.iter().map(|side| side.eval(|_| 1.0)).collect::<Vec<_>>(), [4.0 * 1.38, 1600.0]);
}

#[test]
fn the_first_matching_rule_wins() {
    let rules =
        "[{where: ny == -1 and x < 0.1 + 0.2, condition: T = 1}, {where: y == 0, condition: []}, {condition: T = 0}]";
    let problem = slab().set(format!("boundary={rules}")).load().unwrap();
    let rules_on = |normal: Point, points: [[f64; 2]; 2]| {
        let faces = problem.geometry.boundary(0);
        let face = faces.iter().find(|face| face.as_box().unwrap().1 == normal).unwrap();
        problem.subdomains[0].rules_at(face, &Cloud::from_points(2, points.map(|[x, y]| Point::new(x, y, 0.0))))
    };
    assert_eq!(rules_on(-Point::y(), [[0.2, 0.0], [0.4, 0.0]]), [Some(0), Some(1)]);
    assert_eq!(rules_on(-Point::x(), [[0.0, 1e-17], [0.0, 0.4]]), [Some(1), Some(2)]);
}

#[test]
fn split_names_its_cells_and_drops_those_outside() {
    let corner = "domain={polygon: [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]}";
    let whole = Source::open("kovasznay").set(corner);
    assert_eq!(names(&whole.load().unwrap()), ["domain"]);
    let source = whole.set("split={x: 2, y: 2}").set("points.0={at: [1.5, 0.5], condition: p = 0}");
    let problem = source.load().unwrap();
    assert_eq!(names(&problem), ["x0-y0", "x0-y1", "x1-y0"]);
    assert!(problem.subdomains.iter().map(|subdomain| subdomain.points.len()).eq([0, 0, 1]));
}

#[test]
fn extends_merges_maps_and_replaces_shapes() {
    let file = "
        extends: paper/helmholtz2d
        domain: {box: {x: [-1, 1], y: [-1, 1]}}
        net: {frequency: null, basis: {rbf: 5}, features: [2*pi]}
        reference: null";
    let problem = text(file).set("training.phases.1.optimizer=lbfgs").load().unwrap();
    let net = &problem.subdomains[0].net;
    assert_eq!((net.frequency, net.rank, net.basis), (None, Some(32), Some(Basis::Rbf(5))));
    assert_eq!(net.features, Some(vec![2.0 * PI]));
    assert!((problem.geometry.regions()[1].volume() - 2.0).abs() < 1e-12);
    assert!(problem.reference.is_none());
    assert_eq!(problem.training.phases.as_ref().unwrap()[1].optimizer, Optimizer::Lbfgs);
    assert_eq!(text(&problem.text).load().unwrap().training, problem.training);
}

#[test]
fn a_dense_subdomain_drops_an_inherited_rank() {
    let problem = Source::open("paper/poisson2d").set("subdomains.left.net.kind=dense").load().unwrap();
    assert!(problem.subdomains.iter().map(|subdomain| subdomain.net.rank).eq([None, Some(16)]));
}

#[test]
fn paths_are_relative_to_their_own_file_and_the_problem_carries_what_they_name() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("base")).unwrap();
    write("base/flow.yaml", "extends: kovasznay");
    write("base/scored.yaml", "extends: flow.yaml\nreference: {file: measured.csv}");
    write("base/measured.csv", "P;Y;X\n3,5;0;1\n4;0,5;0\n");
    write("mine.yaml", "\u{feff}extends: base/scored.yaml\r\nname: null\r\n");

    let problem = Source::open(folder.path().join("mine.yaml")).load().unwrap();
    let Some(Reference::Table { points, values }) = &problem.reference else { panic!() };
    assert_eq!(points.coordinates, [[1.0, 0.0], [0.0, 0.5]]);
    assert_eq!(values, &[None, None, Some(vec![3.5, 4.0])]);
    assert!(problem.text.contains("file: files/0-measured.csv"), "{}", problem.text);

    drop(folder);
    let again = problem.source().load().unwrap();
    assert!(again.name == "mine" && matches!(again.reference, Some(Reference::Table { .. })));
    assert_eq!((&again.text, &again.files), (&problem.text, &problem.files));
}

#[test]
fn problems_and_diagnostics_cross_threads() {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(|| value).join().unwrap()
    }
    assert_eq!(shared(slab().load()).unwrap().fields, ["T"]);
}

#[test]
fn merge_keys_yield_to_own_keys_and_to_earlier_maps() {
    let file = "
coordinates: [x]
subdomains:
  a: {shape: {box: {x: [0, 1]}}, parameters: &steel {k: 50, rho: 7800}}
  b: {shape: {box: {x: [1, 2]}}, parameters: &alloy {k: 40, <<: *steel}}
  c: {shape: {box: {x: [2, 3]}}, parameters: {<<: [{rho: 10}, *alloy]}}
equations: [u_xx = k + rho]
boundary: [{condition: u = 0}]";
    let problem = text(file).load().unwrap();
    let sums = problem.subdomains.iter().map(|subdomain| subdomain.equations[0].right.as_constant().unwrap());
    assert_eq!(Vec::from_iter(sums), [7850.0, 7840.0, 50.0]);
}
