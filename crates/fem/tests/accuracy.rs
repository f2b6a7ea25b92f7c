//! Solutions against closed forms and published values.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Program, Var};
use seamline_fem::{Resolution, Solution};
use seamline_pde_zoo::{Problem, Source};
use seamline_sampling::{Cloud, Sequence};

const HOLED_DISC: &str = "
coordinates: [x, y]
domain:
  difference:
    - {polar: {center: [0, 0], radius: 1 + 0.1*cos(3*theta)}}
    - {ball: {center: [0.2, 0.1], radius: 0.3}, name: part}
parameters: {exact: exp(x)*sin(2*y + 0.3), k: 2 + x*y}";

const BRICK: &str = "
coordinates: [x, y, z]
domain: {box: {x: [0, 1], y: [0, 1], z: [0, 1]}}
parameters: {exact: exp(x)*sin(3*y + 0.3)*cos(4*z), k: 2 + x*y}";

fn load(text: &str) -> Problem {
    Source::from_text("test.yaml", text, "").load().unwrap()
}

/// A problem that the parameter `exact` solves. `@` stands for the field in the two operators.
fn manufactured(setting: &str, operator: &str, place: &str, condition: &str) -> Problem {
    let equation = |operator: &str| format!("{} = {}", operator.replace('@', "u"), operator.replace('@', "exact"));
    let (equation, condition) = (equation(operator), equation(condition));
    load(&format!(
        "{setting}\nequations: '{equation}'\nreference: {{exact: {{u: exact}}}}
boundary: [{{where: {place}, condition: '{condition}'}}, {{condition: u = exact}}]"
    ))
}

fn solve(problem: &Problem, factor: f64) -> Solution {
    seamline_fem::solve(problem, Resolution::default().refined(factor)).unwrap()
}

fn exact(problem: &Problem, subdomain: usize, points: &Cloud) -> Vec<f64> {
    let program = Program::new(&[problem.subdomains[subdomain].exact[0].clone().unwrap()]);
    let column = |var| if let Var::Coordinate(axis) = var { &points.coordinates[axis][..] } else { &[] };
    program.evaluate(points.len(), column).remove(0)
}

/// The relative L2 error over all subdomains.
fn error(problem: &Problem, factor: f64) -> f64 {
    let (solution, rng) = (solve(problem, factor), &mut ChaCha8Rng::seed_from_u64(0));
    let (mut error, mut norm) = (0.0, 0.0);
    for (subdomain, region) in problem.geometry.regions().iter().enumerate() {
        let points = seamline_sampling::interior(region, 4000, Sequence::LowDiscrepancy, rng).unwrap();
        for (found, exact) in solution.at(&points).into_iter().zip(exact(problem, subdomain, &points)) {
            error += (found - exact).powi(2);
            norm += exact * exact;
        }
    }
    (error / norm).sqrt()
}

/// Halves the cells, and checks the order of convergence and the error that remains.
#[track_caller]
fn assert_converges(problem: &Problem, coarse: f64, order: f64, bound: f64) {
    let errors = [coarse, 2.0 * coarse].map(|factor| error(problem, factor));
    let found = (errors[0] / errors[1]).log2();
    assert!(found > order - 0.4 && errors[1] < bound, "order {found}, errors {errors:?}");
}

#[test]
fn a_body_of_revolution_needs_no_condition_on_its_axis() {
    let rod = "coordinates: [r, z]\naxisymmetric: r\ndomain: {box: {r: [0, 1], z: [0, 1]}}";
    let even = format!("{rod}\nparameters: {{exact: cos(2*r)*exp(z)}}");
    let odd = format!("{rod}\nparameters: {{exact: sin(2*r)*exp(z)}}");
    for (setting, operator) in [
        (&even, "div((2 + z)*grad(@))"),
        (&even, "diff(r*diff(@, r), r) + r*diff(diff(@, z), z)"),
        (&odd, "lap(@) - @/r^2"),
    ] {
        let found = error(&manufactured(setting, operator, "z == 1", "dn(@) + @"), 0.3);
        assert!(found < 1e-4, "{operator}: {found:e}");
    }
    let wire = "coordinates: [r]\naxisymmetric: r\ndomain: {box: {r: [0, 1]}}\nequations: [lap(u) = -4]";
    let wire = load(&format!("{wire}\nboundary: [{{condition: u = 0}}]\nreference: fem"));
    assert!((solve(&wire, 1.0).at(&Cloud::new(vec![vec![0.0]]))[0] - 1.0).abs() < 1e-9);
}

#[test]
fn curved_triangles_are_of_third_order() {
    for condition in ["@", "dn(@)", "k*dn(@) + (3 + x)*@", "dn(@) + 0.3*(nx*diff(@, y) - ny*diff(@, x))"] {
        assert_converges(&manufactured(HOLED_DISC, "-div(k*grad(@))", "part", condition), 0.15, 3.0, 2e-5);
    }
}

#[test]
fn boxes_are_of_fifth_order() {
    for condition in ["@", "diff(@, x)", "k*dn(@) + (3 + y)*@"] {
        assert_converges(&manufactured(BRICK, "-div(k*grad(@))", "x == 1", condition), 0.25, 5.0, 5e-5);
    }
}

#[test]
fn any_linear_elliptic_operator_is_solved() {
    let operators = [
        "k*lap(@) + 3*diff(@, x) - y*diff(@, y) - @",
        "lap(@) + 35*@",
        "diff(diff(@, x), x) + k*lap(@) + x*diff(diff(@, x), y)",
        "k*div(-k*grad(@)) + @",
    ];
    for operator in operators {
        assert_converges(&manufactured(HOLED_DISC, operator, "part", "dn(@) + @"), 0.15, 3.0, 5e-5);
        assert_converges(&manufactured(BRICK, operator, "x == 1", "dn(@) + @"), 0.25, 5.0, 1e-4);
    }
}

#[test]
fn an_interval_is_solved_nearly_to_rounding() {
    let rod = "coordinates: [x]\ndomain: {box: {x: [0, 2]}}\nparameters: {exact: sin(5*x)}";
    assert!(error(&manufactured(rod, "div((1 + x)*grad(@)) + diff(@, x)", "x == 2", "dn(@) + @"), 1.0) < 1e-7);
}

/// A round inclusion in a uniform field, with `ratio` times the normal derivative outside as inside.
fn inclusion(equation: &str, ratio: f64) -> Problem {
    load(&format!(
        "coordinates: [x, y]
domain: {{ball: {{center: [0, 0], radius: 1}}}}
parameters: {{m: {ratio}}}
subdomains:
  core: {{shape: {{ball: {{center: [0, 0], radius: 0.5}}}}, parameters: {{k: 10, exact: 2*x/(1 + m)}}}}
  matrix: {{shape: rest, parameters: {{k: 1, exact: x*(1 + (1 - m)/(1 + m)/4/(x^2 + y^2))}}}}
equations: {equation}
boundary: {{condition: u = exact}}
reference: {{exact: {{u: exact}}}}"
    ))
}

#[test]
fn interfaces_match_the_written_flux_or_else_the_normal_derivative() {
    assert_converges(&inclusion("div(k*grad(u)) = 0", 10.0), 0.15, 3.0, 5e-5);
    assert!(error(&inclusion("k*lap(u) = 0\ninterfaces: {match: [value, gradient]}", 1.0), 0.15) < 1e-7);
}

#[test]
fn two_materials_meet_in_3d() {
    let setting = "
coordinates: [x, y, z]
subdomains:
  a: {shape: {box: {x: [0, 0.4], y: [0, 1], z: [0, 1]}}, parameters: {k: 1}}
  b: {shape: {box: {x: [0.4, 1], y: [0, 1], z: [0, 1]}}, parameters: {k: 50}}
parameters: {exact: (1 + sin(3*(x - 0.4))/k)*cos(3*y + 4*z)}";
    // The cells that are graded toward the interface do not quite halve.
    assert_converges(&manufactured(setting, "div(k*grad(@))", "y == 1", "dn(@)"), 0.5, 4.5, 2e-5);
}

/// The solution is the root of the distance from where the rule changes, in the middle of a side.
#[test]
fn meshes_follow_a_change_of_rule() {
    let exact = "parameters: {exact: 'sqrt(max(hypot(x - 0.37, y) - (x - 0.37), 0))'}
equations: lap(u) = 0
reference: {exact: {u: exact}}
boundary: [{where: y == 0 and x < 0.37, condition: dn(u) = 0}, {condition: u = exact}]";
    let square = load(&format!("coordinates: [x, y]\ndomain: {{box: {{x: [0, 1], y: [0, 1]}}}}\n{exact}"));
    let cube = load(&format!("coordinates: [x, y, z]\ndomain: {{box: {{x: [0, 1], y: [0, 1], z: [0, 1]}}}}\n{exact}"));
    let errors = [error(&square, 0.5), error(&cube, 1.0)];
    assert!(errors[0] < 1e-4 && errors[1] < 2e-3, "{errors:?}");
}

#[test]
fn awkward_shapes_are_meshed() {
    let shapes = [
        // A square with its corners on the boundary.
        "domain: {ball: {center: [0, 0], radius: 1}}
subdomains:
  a: {shape: {polygon: [[1, 0], [0, 1], [-1, 0], [0, -1]]}, equations: lap(u) = lap(exact)}
  b: {shape: rest}",
        // Cusps.
        "domain: {difference: [{box: {x: [-1, 1], y: [-1, 1]}}, {ball: {center: [0, 0], radius: 1}}]}",
        "domain: {difference: [{ball: {center: [0, 0], radius: 1}}, {ball: {center: [0.5, 0], radius: 0.5}}]}",
        // A sliver, a thin ring, and overlaps that share a part of the boundary.
        "domain: {polygon: [[0, 0], [1, 0], [1, 0.02]]}",
        "domain: {difference: [{ball: {center: [0, 0], radius: 1}}, {ball: {center: [0, 0], radius: 0.995}}]}",
        "domain: {ball: {center: [0, 0], radius: 1}}
subdomains: {a: {shape: {box: {x: [-1, 0.2], y: [-1, 1]}}}, b: {shape: {box: {x: [-0.2, 1], y: [-1, 1]}}}}",
    ];
    for shape in shapes {
        let setting = format!("coordinates: [x, y]\nparameters: {{exact: exp(x)*cos(2*y)}}\n{shape}");
        let error = error(&manufactured(&setting, "lap(@) - @", "x > 0.5", "dn(@)"), 0.3);
        assert!(error < 3e-5, "{error} for {shape}");
    }
}

#[test]
fn a_point_value_fixes_the_level_of_a_neumann_problem() {
    let conditions = "equations: lap(u) = lap(exact)
boundary: {condition: dn(u) = dn(exact)}
points: {at: [0.5, 0.1], condition: u = exact}
reference: {exact: {u: exact}}";
    assert!(error(&load(&format!("{HOLED_DISC}\n{conditions}")), 0.3) < 5e-5);
}

#[test]
fn curved_boundaries_have_values_and_the_outside_has_none() {
    let problem = manufactured(HOLED_DISC, "lap(@)", "part", "@");
    let (solution, rng) = (solve(&problem, 0.25), &mut ChaCha8Rng::seed_from_u64(0));
    for points in seamline_sampling::surfaces(problem.geometry.boundary(0), 2000, 1, Sequence::Uniform, rng).unwrap() {
        assert!(
            solution.at(&points).iter().zip(exact(&problem, 0, &points)).all(|(u, exact)| (u - exact).abs() < 2e-4)
        );
    }
    let outside = Cloud::new(vec![vec![0.2, 0.49, 1.11, -9.0, f64::NAN], vec![0.1; 5]]);
    assert!(solution.at(&outside).iter().all(|value| value.is_nan()));
}

#[test]
fn poisson2d_matches_its_series_every_time() {
    let problem = Source::open("poisson2d").load().unwrap();
    // Cell centres keep clear of the hot edge, where the truncated series rings.
    let mut points = seamline_sampling::Grid::centred(&problem.geometry.bounds(), &[60, 60]).to_cloud();
    let (found, series) = (solve(&problem, 1.0).at(&points), exact(&problem, 0, &points));
    let squares = |values: &mut dyn Iterator<Item = f64>| values.map(|value| value * value).sum::<f64>();
    let error = squares(&mut found.iter().zip(&series).map(|(a, b)| a - b)) / squares(&mut series.iter().copied());
    assert!(error.sqrt() < 1.5e-5, "{}", error.sqrt());

    points.append(Cloud::new(vec![vec![0.0], vec![0.0]]));
    let again = std::thread::scope(|scope| scope.spawn(|| solve(&problem, 1.0)).join().unwrap()).at(&points);
    assert_eq!(again[..found.len()], found);
    assert!((again[found.len()] - 0.5).abs() < 1e-12, "the corner takes the mean");
}

/// The values come from a sine series in y with finite differences in x and z at a spacing of
/// 1/400, and changed by under 4e-5 from 1/200.
#[test]
fn poisson3d_matches_finite_differences() {
    let table = [
        [0.5, 0.5, 0.25, 0.41036],
        [0.15, 0.5, 0.4, 0.09610],
        [0.85, 0.25, 0.4, 0.07498],
        [0.15, 0.5, 0.6, 0.01527],
        [0.15, 0.5, 0.8, 0.001739],
        [0.5, 0.1, 0.1, 0.47087],
    ];
    let points = Cloud::new((0..3).map(|axis| table.map(|row| row[axis]).to_vec()).collect());
    for (found, row) in solve(&Source::open("poisson3d").load().unwrap(), 1.0).at(&points).into_iter().zip(table) {
        assert!((found - row[3]).abs() < f64::min(1e-4, 1e-3 * row[3]), "{found} for {row:?}");
    }
}

#[test]
fn a_polygon_whose_edges_form_a_chain() {
    let vertex = |i: i32| (f64::from(i) * std::f64::consts::TAU / 150.0).sin_cos().into();
    let vertices: Vec<[f64; 2]> = (0..150).map(vertex).collect();
    let setting =
        format!("coordinates: [x, y]\ndomain: {{polygon: {vertices:?}}}\nparameters: {{exact: exp(x)*sin(y)}}");
    let error = error(&manufactured(&setting, "lap(@) - @", "x > 0.5", "dn(@) + @"), 1.0);
    assert!(error < 1e-5, "{error}");
}
