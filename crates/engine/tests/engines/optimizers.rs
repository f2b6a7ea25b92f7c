//! The optimizers' matrices on a device, against those in memory.

use seamline_engine::{Backend, Device, Gradients, LeastSquares, Objective, Patch, Points};
use seamline_nets::{Architecture, Basis, Frame, Kind};
use seamline_quasi_newton::least_squares::{self, Algebra, Cholesky, LevenbergMarquardt, Scaling};
use seamline_quasi_newton::{Method, Minimizer, Options};

use crate::{ON_GRIDS, assert_close, random};

const STAND_IN: Backend = Backend::Torch(Device::StandIn);

/// The random objectives that have few parameters.
fn small_objectives() -> impl Iterator<Item = (u64, Objective, Vec<f64>)> {
    let all = crate::SEEDS.map(|seed| (seed, random::repeated_objective(seed)));
    all.map(|(seed, (objective, start))| (seed, objective, start)).filter(|(.., start)| start.len() < 1200)
}

#[test]
fn a_dense_method_takes_the_same_steps_and_resumes_on_either_storage() {
    for (seed, objective, start) in small_objectives().take(4) {
        let mut engine = ON_GRIDS.engine::<f64>(&objective, Gradients::Total).unwrap();
        let mut run = |on_device: [bool; 3]| {
            let (mut x, mut state, n) = (start.clone(), None, start.len());
            for on_device in on_device {
                let matrix = if on_device { Some(STAND_IN.matrix(n).unwrap().unwrap()) } else { None };
                let mut minimizer = Minimizer::with_matrix(Method::SsBroyden, n, Options::default(), matrix).unwrap();
                state.iter().for_each(|state| minimizer.restore(state).unwrap());
                for _ in 0..3 {
                    let loss = |x: &[f64], gradient: &mut [f64]| {
                        let evaluation = engine.evaluate(x)?;
                        gradient.copy_from_slice(&evaluation.gradients.concat().concat());
                        Ok::<_, seamline_engine::Error>(evaluation.losses.iter().sum())
                    };
                    assert_eq!(minimizer.step(&mut x, loss).unwrap(), None);
                }
                state = Some(minimizer.state().into_owned());
            }
            Vec::from_iter(x.iter().zip(&start).map(|(x, start)| x - start))
        };
        let expected = run([false; 3]);
        assert_close(&run([true, false, true]), &expected, 1e-6, seed);
    }
}

type Solver = LevenbergMarquardt<dyn Algebra<LeastSquares> + Send>;

/// With the backend's own algebra, or else the one in memory.
fn gauss_newton(backend: Backend, objective: &Objective, scaling: Scaling) -> (Box<LeastSquares>, Solver) {
    let problem = backend.least_squares(objective).unwrap();
    let algebra = backend.algebra(objective).unwrap();
    assert_eq!(algebra.is_some(), backend == STAND_IN);
    let algebra = algebra.unwrap_or_else(|| Box::new(Cholesky::new(problem.structure()).unwrap()));
    let options = least_squares::Options { scaling, ..Default::default() };
    let solver = Solver::with_algebra(problem.structure(), options, algebra).unwrap();
    (problem, solver)
}

#[test]
fn gauss_newton_takes_the_same_steps() {
    let mut spaces = Vec::new();
    for (seed, objective, start) in small_objectives().take(8) {
        let scaling = if seed % 2 == 0 { Scaling::Identity } else { Scaling::Marquardt { floor: 1e-6 } };
        let [found, expected] = [STAND_IN, ON_GRIDS].map(|backend| {
            let ((mut problem, mut solver), mut x) = (gauss_newton(backend, &objective, scaling), start.clone());
            (0..3).for_each(|_| assert_eq!(solver.step(&mut x, &mut *problem).unwrap(), None));
            Vec::from_iter(x.iter().zip(&start).map(|(x, start)| x - start))
        });
        assert_close(&found, &expected, 1e-8, seed);
        spaces.push(STAND_IN.algebra(&objective).unwrap().unwrap().space());
    }
    assert!(spaces.iter().any(|space| *space != spaces[0]), "both normal matrices are to be tried");
}

/// Both algebras get the same residuals, because the native engine pads its own with rows of zeros.
#[test]
fn gauss_newton_counts_the_same_work_on_the_device_and_on_the_host() {
    for (seed, objective, start) in small_objectives().take(8) {
        let mut problem = STAND_IN.least_squares(&objective).unwrap();
        let on_device = STAND_IN.algebra(&objective).unwrap().unwrap();
        let on_host: Box<dyn Algebra<LeastSquares> + Send> = Box::new(Cholesky::new(problem.structure()).unwrap());
        let [found, expected] = [on_device, on_host].map(|algebra| {
            let mut solver = Solver::with_algebra(problem.structure(), Default::default(), algebra).unwrap();
            assert_eq!(solver.step(&mut start.clone(), &mut *problem).unwrap(), None);
            solver.operations() as f64
        });
        assert!((found / expected - 1.0).abs() < 0.05, "seed {seed}: {found} operations against {expected}");
    }
}

/// The network is so small that the points determine every parameter.
#[test]
fn gauss_newton_gives_the_same_covariance() {
    let rng = &mut rand::SeedableRng::seed_from_u64(1);
    let points = Points::Scattered(random::cloud(2, 50, rng));
    let (network, _) = Architecture::new(Kind::Dense, vec![1], Basis::Tanh).build(vec![Frame::IDENTITY; 2], 1, rng);
    let patch = Patch { term: 0, networks: vec![0], points, residuals: vec![random::formula("u - x", 2)], weight: 1.0 };
    let objective = Objective { networks: vec![network], terms: 1, patches: vec![patch] };
    let [found, expected] = [STAND_IN, ON_GRIDS].map(|backend| {
        let ((mut problem, mut solver), mut sides) =
            (gauss_newton(backend, &objective, Scaling::Identity), [vec![1.0; 5]]);
        solver.solve_normal(&[1.5, -1.0, 0.3, 2.0, 0.1], &mut *problem, &mut sides).unwrap().unwrap();
        sides.concat()
    });
    assert_close(&found, &expected, 1e-8, "the product with ones");
}
