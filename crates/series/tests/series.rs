//! Estimates against true errors, and the problems on which there must be no estimate.

use seamline_expr::Expr;
use seamline_problem::{Loader, Problem};
use seamline_sampling::Stratum;
use seamline_series::{Answer, Doubt, SeriesFormulas, Settings, Solver, State, Stop};

const SETTINGS: Settings = Settings {
    tolerance: 1e-6,
    good_enough: 1e-3,
    usual_work: 1e12,
    most_work: 1e12,
    is_unlimited: false,
    memory: f64::INFINITY,
    seed: 1,
};

/// A problem on the unit cube of five dimensions.
fn on_cube(keys: &str) -> Problem {
    let text = format!("coordinates: [a, b, c, d, f]\ndomain: {{box: {:?}}}\n{keys}", [[0, 1]; 5]);
    Loader::from_text("test", &text, ".").load().unwrap()
}

fn solver(problem: &Problem, state: State) -> Solver<'_> {
    Solver::new(problem, problem.convex.as_ref().unwrap(), SETTINGS, state)
}

fn first_answer(problem: &Problem) -> Answer {
    let mut solver = solver(problem, State::default());
    solver.step(f64::INFINITY, &|| false);
    solver.best().unwrap().clone()
}

#[test]
fn estimates_bound_the_error_closely() {
    for keys in [
        "parameters: {exact: 1/(1 + a + b*c + d + f^2)}
equations: [lap(u) + u_ab - 3*u_c = lap(exact) + exact_ab - 3*exact_c]
boundary: [{where: a == 0, condition: dn(u) + u = dn(exact) + exact}, {condition: u = exact}]",
        "parameters: {exact: tanh((a + b + c + d + f - 2)/sqrt(10))}
equations: [lap(u) + u - u^3 = 0]
boundary: [{condition: u = exact}]",
        "time: {t: [0, 0.05]}
parameters: {exact: exp((5 - pi^2)*t)*cos(pi*a)}
equations: [u_t = lap(u) + 5*u]
initial: [u = exact]
boundary: [{condition: dn(u) = 0}]",
    ] {
        let problem = on_cube(&format!("{keys}\nreference: {{exact: {{u: exact}}}}"));
        let Answer { series, estimate, .. } = first_answer(&problem);
        let estimate = estimate.unwrap();
        let rng = &mut <rand_chacha::ChaCha8Rng as rand::SeedableRng>::seed_from_u64(7);
        let points = Stratum::volume(problem.convex.as_ref().unwrap(), problem.span()).even(8000, rng);
        let difference = Expr::field(0) - problem.subdomains[0].exact[0].as_ref().unwrap();
        let errors = SeriesFormulas::new(&series, &[difference]).at(&series.coefficients, &points.coordinates, &[]);
        let error = (errors[0].iter().map(|error| error * error).sum::<f64>() / 8000.0).sqrt() / estimate.scale;
        assert!((error..2.0 * error).contains(&estimate.error), "{} for {error} in {keys}", estimate.error);
    }
}

/// In each of these, a polynomial of low degree meets every condition at every random point.
#[test]
fn a_perfect_fit_is_doubted_where_it_proves_nothing() {
    let doubt = |keys: &str| first_answer(&on_cube(keys)).estimate.unwrap_err();
    let fixed = |equation: &str| doubt(&format!("equations:\n  - {equation}\nboundary: [{{condition: u = a}}]"));
    let open = "equations: [lap(u) = 0]\nboundary: [{where: f == 1, condition: []}, {condition: u = a}]";
    assert!(matches!(doubt(open), Doubt::NoCondition(place) if place.ends_with("f = 1.0")));
    assert_eq!(fixed("lap(u) + 5*pi^2*(u - a) = 0"), Doubt::Growth);
    assert!(matches!(fixed("lap(u) = 2*u_ff"), Doubt::NoDiffusion(_)));
    assert!(matches!(fixed("lap(u) + 3*u_ab = 0"), Doubt::NoDiffusion(_)));
    for source in [
        "exp(-1e6*(a - 0.3)^2)*exp(-1e6*(b - 0.4)^2)*exp(-1e6*(f - 0.8)^2)",
        "if(a > 0.3 and a < 0.301 and d > 0.6 and d < 0.601, 1, 0)",
        "1/cosh(1e7*(a + b + f - 1.2))^2",
    ] {
        assert!(matches!(fixed(&format!("lap(u) = 1e7*{source}")), Doubt::Narrow(_)), "{source}");
    }
}

#[test]
fn a_halted_solve_goes_on_to_the_same_bits() {
    let problem = on_cube("equations: [lap(u) = 1]\nboundary: [{condition: u = 0}]");
    let mut whole = solver(&problem, State::default());
    whole.step(f64::INFINITY, &|| false);
    assert_eq!(whole.step(f64::INFINITY, &|| true), Some(Stop::Halted));
    let mut resumed = solver(&problem, whole.state().clone());
    whole.step(f64::INFINITY, &|| false);
    resumed.step(f64::INFINITY, &|| false);
    assert_eq!(whole.best(), resumed.best());
    assert_eq!(whole.work(), resumed.work());
}
