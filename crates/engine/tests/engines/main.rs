//! The engines against finite differences, against each other, and against their own other paths.

#[cfg(feature = "torch")]
mod optimizers;
mod random;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use seamline_engine::{Backend, Error, Evaluation, Gradients, GridFree, Objective, Patch, Points, Probe, Real};
use seamline_expr::Expr;
use seamline_nets::{Architecture, Basis, Frame, Kind};
use seamline_sampling::{Cloud, Grid};

const SEEDS: std::ops::Range<u64> = 0..60;
const ON_GRIDS: Backend = Backend::Native(GridFree::Never);
const GRID_FREE: Backend = Backend::Native(GridFree::Always);

fn backends() -> Vec<Backend> {
    let torch = cfg!(feature = "torch").then_some(Backend::Torch(seamline_engine::Device::Cpu));
    [ON_GRIDS, GRID_FREE].into_iter().chain(torch).collect()
}

fn evaluate<T: Real>(backend: Backend, objective: &Objective, gradients: Gradients, at: &[f64]) -> Evaluation<T> {
    let parameters: Vec<T> = at.iter().map(|&value| T::of(value)).collect();
    let mut engine = backend.engine::<T>(objective, gradients).unwrap();
    // A first evaluation elsewhere would show in the second if any state leaked.
    engine.evaluate(&vec![T::of(0.1); at.len()]).unwrap();
    engine.evaluate(&parameters).unwrap().clone()
}

#[track_caller]
fn assert_close<T: Real>(found: &[T], expected: &[f64], tolerance: f64, what: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{what:?}");
    let norm = expected.iter().map(|x| x * x).sum::<f64>().sqrt();
    let error = found.iter().zip(expected).map(|(a, b)| (a.wide() - b).powi(2)).sum::<f64>().sqrt();
    assert!(error <= tolerance * norm, "{what:?}: off by {error:e} in {norm:e}");
}

#[track_caller]
fn assert_same<T: Real>(found: &Evaluation<T>, expected: &Evaluation<f64>, tolerance: f64, what: impl std::fmt::Debug) {
    for (found, expected) in found.losses.iter().zip(&expected.losses) {
        assert_close(&[*found], &[*expected], tolerance, ("loss", &what));
    }
    for (found, expected) in found.gradients.iter().flatten().zip(expected.gradients.iter().flatten()) {
        assert_close(found, expected, tolerance, ("gradient", &what));
    }
}

/// The fourth-order central difference of `f` at zero.
fn slope(f: impl Fn(f64) -> Vec<f64>, h: f64) -> Vec<f64> {
    let [a, b, c, d] = [-2.0, -1.0, 1.0, 2.0].map(|steps| f(steps * h));
    (0..a.len()).map(|i| (a[i] - 8.0 * b[i] + 8.0 * c[i] - d[i]) / (12.0 * h)).collect()
}

#[test]
fn derivatives_in_x_agree_with_finite_differences() {
    for seed in SEEDS {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let dimension = rng.random_range(1..=3);
        let (network, parameters) = random::network(dimension, rng.random(), rng);
        let points = random::cloud(dimension, 40, rng);
        let at = |formula: &Expr, points: &Cloud| {
            Probe::new(&[&network], std::slice::from_ref(formula)).evaluate(&[&parameters], points).remove(0)
        };
        for text in ["u", "v_x", "lap(u)", "diff(u_x, Y) + 2*v_xx", "diff(lap(v), Y)"] {
            let (formula, axis) = (random::formula(text, dimension), rng.random_range(0..dimension));
            let shifted = |h: f64| {
                let mut points = points.clone();
                points.coordinates[axis].iter_mut().for_each(|x| *x += h);
                at(&formula, &points)
            };
            assert_close(&at(&formula.diff(axis), &points), &slope(shifted, 1e-4), 1e-7, (seed, text));
        }
    }
}

#[test]
fn a_wider_network_can_imitate_a_narrow_one() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    for kinds in [[Kind::Dense; 2], [Kind::Separable { rank: 2 }, Kind::Separable { rank: 5 }]] {
        let mut build =
            |kind, hidden| Architecture::new(kind, hidden, Basis::Sine).build(vec![Frame::IDENTITY; 2], 2, rng);
        let ((narrow, mut learnt), (wide, mut parameters)) = (build(kinds[0], vec![3, 4]), build(kinds[1], vec![7, 6]));
        learnt.iter_mut().for_each(|value| *value += 0.1);
        wide.imitate(&mut parameters, &narrow, &learnt);
        let (formula, points) = ([random::formula("u + 2*v", 2)], random::cloud(2, 20, rng));
        let values = |network, parameters| Probe::new(&[network], &formula).evaluate(&[parameters], &points).remove(0);
        assert_close(&values(&wide, &parameters), &values(&narrow, &learnt), 1e-14, kinds);
    }
}

#[test]
fn losses_are_weighted_mean_squares_of_the_probed_residuals() {
    for seed in SEEDS {
        let (objective, parameters) = random::objective(seed);
        let mut expected = vec![0.0; objective.terms];
        for patch in &objective.patches {
            let sides: Vec<_> = patch.networks.iter().map(|&n| &objective.networks[n]).collect();
            let own: Vec<_> = patch.networks.iter().map(|&n| &parameters[objective.layout()[n].clone()]).collect();
            let weight = |i: usize| if let Points::Weighted(_, weights) = &patch.points { weights[i] } else { 1.0 };
            for residual in Probe::new(&sides, &patch.residuals).evaluate(&own, &patch.points.cloud()) {
                let sum: f64 = residual.iter().enumerate().map(|(i, r)| weight(i) * r * r).sum();
                expected[patch.term] += patch.weight * sum / residual.len() as f64;
            }
        }
        assert_close(
            &evaluate::<f64>(ON_GRIDS, &objective, Gradients::Total, &parameters).losses,
            &expected,
            1e-12,
            seed,
        );
    }
}

#[test]
fn each_terms_gradient_agrees_with_finite_differences() {
    for seed in SEEDS.step_by(2) {
        let (objective, parameters) = random::objective(seed);
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let direction: Vec<f64> = parameters.iter().map(|_| rng.random_range(-1.0..1.0)).collect();
        let evaluation = evaluate::<f64>(ON_GRIDS, &objective, Gradients::PerTerm, &parameters);
        let mut slopes = vec![0.0; objective.terms];
        for ((rows, terms), range) in
            evaluation.gradients.iter().zip(objective.terms_by_network()).zip(objective.layout())
        {
            for (row, term) in rows.iter().zip(terms) {
                slopes[term] += row.iter().zip(&direction[range.clone()]).map(|(g, d)| g * d).sum::<f64>();
            }
        }
        let losses = |h: f64| {
            let moved: Vec<f64> = parameters.iter().zip(&direction).map(|(p, d)| p + h * d).collect();
            evaluate::<f64>(ON_GRIDS, &objective, Gradients::Total, &moved).losses
        };
        for (found, expected) in slopes.into_iter().zip(slope(losses, 1e-7)) {
            assert_close(&[found], &[expected], 1e-5, seed);
        }
    }
}

#[test]
fn all_backends_agree_on_every_loss_and_gradient() {
    for seed in SEEDS {
        let (objective, parameters) = random::repeated_objective(seed);
        let per_term = evaluate::<f64>(ON_GRIDS, &objective, Gradients::PerTerm, &parameters);
        let summed =
            |rows: &Vec<Vec<f64>>| vec![(0..rows[0].len()).map(|i| rows.iter().map(|row| row[i]).sum()).collect()];
        let total = Evaluation { gradients: per_term.gradients.iter().map(summed).collect(), ..per_term.clone() };
        for backend in backends() {
            for (gradients, expected) in [(Gradients::PerTerm, &per_term), (Gradients::Total, &total)] {
                let what = (seed, backend, gradients);
                assert_same(&evaluate::<f64>(backend, &objective, gradients, &parameters), expected, 1e-10, what);
                assert_same(&evaluate::<f32>(backend, &objective, gradients, &parameters), expected, 1e-3, what);
            }
        }
    }
}

#[test]
fn the_jacobian_gives_the_gradient() {
    for (seed, backend) in SEEDS.step_by(2).flat_map(|seed| backends().into_iter().skip(1).map(move |b| (seed, b))) {
        let (objective, parameters) = random::repeated_objective(seed);
        let mut problem = backend.least_squares(&objective).unwrap();
        let (blocks, layout) = (problem.structure().blocks.clone(), objective.layout());
        let columns = |groups: &[usize]| groups.iter().flat_map(|&group| layout[group].clone()).collect::<Vec<_>>();
        let mut residuals = vec![f64::NAN; blocks.iter().map(|block| block.rows).sum()];
        let mut matrices: Vec<_> = blocks.iter().map(|b| vec![f64::NAN; b.rows * columns(&b.groups).len()]).collect();
        problem.residuals(&parameters, &mut residuals).unwrap();
        problem.jacobian(&parameters, &mut matrices.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>()).unwrap();

        let (mut gradient, mut rest) = (vec![0.0; parameters.len()], &residuals[..]);
        for (block, matrix) in blocks.iter().zip(&matrices) {
            let rows = rest.split_off(..block.rows).unwrap();
            for (parameter, column) in columns(&block.groups).into_iter().zip(matrix.chunks(block.rows)) {
                gradient[parameter] += 2.0 * column.iter().zip(rows).map(|(j, r)| j * r).sum::<f64>();
            }
        }
        let expected = evaluate::<f64>(ON_GRIDS, &objective, Gradients::Total, &parameters);
        let loss: f64 = residuals.iter().map(|r| r * r).sum();
        assert_close(&[loss], &[expected.losses.iter().sum()], 1e-10, (seed, backend));
        assert_close(&gradient, &expected.gradients.concat().concat(), 1e-10, (seed, backend));
    }
}

#[test]
fn an_inactive_patch_is_as_good_as_absent() {
    for (seed, backend) in SEEDS.step_by(4).flat_map(|seed| backends().into_iter().map(move |b| (seed, b))) {
        let (mut objective, parameters) = random::repeated_objective(seed);
        let mut engine = backend.engine::<f64>(&objective, Gradients::PerTerm).unwrap();
        let whole = engine.evaluate(&parameters).unwrap().clone();
        engine.set_active(1, false);
        objective.patches.remove(1);
        let without = evaluate::<f64>(backend, &objective, Gradients::PerTerm, &parameters);
        assert_same(engine.evaluate(&parameters).unwrap(), &without, 1e-12, (seed, backend));
        engine.set_active(1, true);
        assert_same(engine.evaluate(&parameters).unwrap(), &whole, 1e-14, (seed, backend));
    }
}

/// One term of two equal separable networks on an even grid.
fn twins(dimension: usize, points: usize, residual: Expr) -> (Objective, Vec<f64>) {
    let architecture = Architecture::new(Kind::Separable { rank: 6 }, vec![24, 24], Basis::Tanh);
    let (network, mut parameters) =
        architecture.build(vec![Frame::IDENTITY; dimension], 2, &mut ChaCha8Rng::seed_from_u64(3));
    parameters.iter_mut().zip(0..).for_each(|(value, i)| *value += 0.2 * f64::from(i).sin());
    let points = Points::Grid(Grid { axes: vec![(0..points).map(|i| i as f64 / points as f64).collect(); dimension] });
    let patch = Patch { term: 0, networks: vec![0, 1], points, residuals: vec![residual], weight: 1.0 };
    (Objective { networks: vec![network; 2], terms: 1, patches: vec![patch] }, parameters.repeat(2))
}

/// The loss is 1e-16 of its terms' squares here, so Gram matrices alone would give no digit of it.
#[test]
fn the_grid_free_loss_holds_close_to_convergence() {
    for dimension in [2, 3] {
        let own = random::formula("lap(u) + x*u", dimension);
        let (objective, mut parameters) = twins(dimension, 40, &own - random::across(&own));
        parameters.iter_mut().zip(0..).for_each(|(value, i)| *value += 1e-9 * f64::from(i * i % 17).cos());
        let on_grid = evaluate::<f64>(ON_GRIDS, &objective, Gradients::PerTerm, &parameters);
        assert!(on_grid.losses[0] > 0.0 && on_grid.losses[0] < 1e-14);
        assert_same(
            &evaluate::<f64>(GRID_FREE, &objective, Gradients::PerTerm, &parameters),
            &on_grid,
            1e-5,
            dimension,
        );
    }
}

#[test]
fn a_linear_residual_costs_in_proportion_to_the_points_on_an_axis() {
    let operations = |points| {
        let (objective, parameters) = twins(3, points, random::formula("lap(u) - sin(x)*Y", 3));
        let mut engine = Backend::Native(GridFree::default()).engine::<f64>(&objective, Gradients::Total).unwrap();
        engine.evaluate(&parameters).unwrap();
        engine.operations().unwrap()
    };
    assert_eq!(operations(1024), 16.0 * operations(64));
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let (mut objective, parameters) = twins(3, 48, random::formula("sin(u) - lap(v)", 3));
    let cloud = random::cloud(3, 3000, &mut ChaCha8Rng::seed_from_u64(1));
    objective.patches.push(Patch { points: Points::Scattered(cloud), ..objective.patches[0].clone() });
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| evaluate::<f32>(ON_GRIDS, &objective, Gradients::PerTerm, &parameters))
    };
    assert_eq!(on(1), on(2));
    assert_eq!(on(1), on(5));
}

#[test]
fn data_that_is_not_finite_is_refused_with_its_point() {
    let (objective, _) = twins(2, 4, random::formula("u - 1/(x - 0.25)", 2));
    for backend in backends() {
        let Err(Error::Patch { patch: 0, source }) = backend.engine::<f64>(&objective, Gradients::Total) else {
            panic!("{backend:?} took it");
        };
        assert!(matches!(*source, Error::NotFinite { ref point } if point[0] == 0.25), "{source}");
    }
}
