//! One step on a linear problem, against a dense solve of the damped normal equations in parameter space.

use std::convert::Infallible;

use faer::linalg::solvers::Solve;
use faer::{Col, ColRef, Mat};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_quasi_newton::least_squares::{
    Algebra, Block, Cholesky, ConjugateGradients, LevenbergMarquardt, Options, Problem, Scaling, Space, Structure, Work,
};

use crate::{dense, on_threads};

/// The residuals Ax - b, with A random wherever the structure allows.
struct Linear {
    structure: Structure,
    matrix: Mat<f64>,
    target: Col<f64>,
}

/// For each block, the row and column of its entries, in the order in which they are stored.
fn entries(structure: &Structure) -> Vec<Vec<(usize, usize)>> {
    let mut end = 0;
    let of_block = |block: &Block| {
        let rows = end..end + block.rows;
        end = rows.end;
        structure.columns(block).flat_map(|column| rows.clone().map(move |row| (row, column))).collect()
    };
    structure.blocks.iter().map(of_block).collect()
}

impl Linear {
    fn new(structure: Structure) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(7);
        let mut matrix = Mat::zeros(structure.residuals(), structure.parameters());
        for (row, column) in entries(&structure).into_iter().flatten() {
            matrix[(row, column)] = rng.random_range(-1.0..1.0) * (1 + column % 5) as f64;
        }
        Self { target: Col::from_fn(matrix.nrows(), |_| rng.random_range(-1.0..1.0)), structure, matrix }
    }

    /// The step from zero, and its operations.
    fn step(&mut self, options: Options) -> (Vec<f64>, u64) {
        let mut solver = LevenbergMarquardt::new(&self.structure, options).unwrap();
        let mut x = vec![0.0; self.matrix.ncols()];
        assert_eq!(solver.step(&mut x, self), Ok(None));
        (x, solver.operations())
    }

    fn dense_step(&self, options: Options) -> Col<f64> {
        let (matrix, count) = (&self.matrix, self.matrix.ncols());
        let mut normal = matrix.transpose() * matrix;
        let diagonal: Vec<_> = (0..count).map(|i| normal[(i, i)]).collect();
        let weight = |i: usize| match options.scaling {
            Scaling::Identity => 1.0,
            Scaling::Marquardt { floor } => diagonal[i].max(floor * diagonal.iter().copied().fold(0.0, f64::max)),
        };
        let mean = (0..count).map(|i| diagonal[i] / weight(i)).sum::<f64>() / count as f64;
        (0..count).for_each(|i| normal[(i, i)] += options.damping * mean * weight(i));
        normal.partial_piv_lu().solve(matrix.transpose() * &self.target)
    }
}

impl Problem for Linear {
    type Error = Infallible;

    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn residuals(&mut self, x: &[f64], out: &mut [f64]) -> Result<(), Infallible> {
        for (row, residual) in out.iter_mut().enumerate() {
            *residual = self.matrix.row(row).iter().zip(x).map(|(a, x)| a * x).sum::<f64>() - self.target[row];
        }
        Ok(())
    }

    fn jacobian(&mut self, _: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Infallible> {
        for (block, entries) in blocks.iter_mut().zip(entries(&self.structure)) {
            assert!(block.as_ptr().addr() % 64 == 0 && block.len() == entries.len());
            block.iter_mut().zip(entries).for_each(|(entry, index)| *entry = self.matrix[index]);
        }
        Ok(())
    }
}

/// Groups of unequal sizes, with a block inside each and one on each edge.
fn graph(groups: usize, size: usize, rows: usize, edges: impl Iterator<Item = [usize; 2]>) -> Structure {
    let inside = (0..groups).map(|group| Block { rows: rows + group, groups: vec![group] });
    let between = edges.map(|edge| Block { rows: rows / 3, groups: edge.to_vec() });
    Structure { groups: (0..groups).map(|group| size + 3 * group).collect(), blocks: inside.chain(between).collect() }
}

fn ring(groups: usize, size: usize, rows: usize) -> Structure {
    graph(groups, size, rows, (0..groups).map(|group| [(group + 1) % groups, group]))
}

fn grid(side: usize, size: usize, rows: usize) -> Structure {
    let edges = (0..side * side).flat_map(|group| {
        [(group % side > 0).then(|| [group, group - 1]), (group >= side).then(|| [group - side, group])]
    });
    graph(side * side, size, rows, edges.flatten())
}

fn matches_dense(structure: Structure) {
    let mut problem = Linear::new(structure);
    for (geodesic, scaling) in [(true, Scaling::Identity), (false, Scaling::Marquardt { floor: 0.1 })] {
        let options = Options { damping: 1e-3, geodesic, scaling, ..Options::default() };
        let ((x, _), expected) = (problem.step(options), problem.dense_step(options));
        let error = (ColRef::from_slice(&x) - &expected).norm_l2() / expected.norm_l2();
        assert!(error < 1e-9, "{options:?} is off by {error:e}");
    }
}

#[test]
fn one_group_of_several_tiles() {
    matches_dense(dense(301, 650));
}

#[test]
fn a_ring_and_a_grid_which_fill_in() {
    matches_dense(ring(6, 50, 90));
    matches_dense(grid(4, 5, 45));
}

#[test]
fn residual_space_gives_the_step_of_parameter_space() {
    for structure in [dense(400, 230), ring(6, 60, 24), grid(3, 30, 12)] {
        assert!(structure.residuals() < structure.parameters());
        matches_dense(structure);
    }
}

/// With few rows a group, its own block is singular and only its neighbours hold it.
#[test]
fn conjugate_gradients_give_the_step_of_a_dense_solve_on_any_number_of_threads() {
    for (rows, has_common) in [(18, false), (18, true), (90, true)] {
        let mut structure = grid(4, 5, rows);
        structure.blocks.push(Block { rows: 7, groups: vec![9, 2, 14] });
        if has_common {
            structure.blocks.iter_mut().step_by(2).for_each(|block| block.groups.push(16));
            structure.groups.push(3);
        }
        let (mut problem, options) = (Linear::new(structure), Options { damping: 1e-6, ..Options::default() });
        let [x, again] = [1, 3].map(|threads| {
            on_threads(threads, || {
                let algebra = Box::new(ConjugateGradients::new(&problem.structure, has_common).unwrap());
                let mut solver = LevenbergMarquardt::with_algebra(&problem.structure, options, algebra).unwrap();
                let mut x = vec![0.0; problem.matrix.ncols()];
                assert_eq!(solver.step(&mut x, &mut problem), Ok(None));
                x
            })
        });
        let expected = &problem.matrix * problem.dense_step(options);
        let error = (&problem.matrix * ColRef::from_slice(&x) - &expected).norm_l2() / expected.norm_l2();
        assert!(error < 1e-2 && x == again, "{rows} rows are off by {error:e}");
    }
}

#[test]
fn conjugate_gradients_are_cheaper_only_where_the_factor_fills_in() {
    let is_cheaper = |side| {
        let mut structure = grid(side, 0, 300);
        structure.groups.fill(200);
        ConjugateGradients::is_cheaper(&structure)
    };
    assert_eq!([2, 3, 6, 40].map(is_cheaper), [false, false, true, true]);
    assert!(!ConjugateGradients::is_cheaper(&ring(100, 200, 600)));
}

#[test]
fn empty_and_unused_groups_and_blocks() {
    for rows in [40, 300] {
        let block = |rows, groups: &[usize]| Block { rows, groups: groups.to_vec() };
        let blocks = vec![block(0, &[0, 3]), block(rows, &[3, 1, 0]), block(5, &[]), block(4, &[1]), block(rows, &[3])];
        matches_dense(Structure { groups: vec![120, 0, 9, 70], blocks });
    }
}

#[test]
fn sparsity_and_few_residuals_save_work() {
    let operations = |structure: Structure| Linear::new(structure).step(Options::default()).1;
    let ring = ring(12, 24, 48);
    let (parameters, rows) = (ring.parameters(), ring.residuals());
    let full = operations(dense(parameters, rows));
    let leading_terms = (rows * parameters.pow(2) + parameters.pow(3) / 3) as u64;
    assert!(leading_terms < full && full < leading_terms * 21 / 20);
    assert!(20 * operations(ring) < full);
    assert!(20 * operations(dense(parameters, parameters / 8)) < full);
}

#[test]
fn the_work_known_from_a_structure_is_that_counted_in_a_step() {
    for structure in [ring(7, 120, 200), ring(7, 200, 30), dense(300, 400), dense(300, 100)] {
        let expected = Work::new(&structure);
        let algebra: &mut dyn Algebra<Linear> = &mut Cholesky::new(&structure).unwrap();
        let mut parameters = vec![0.0; structure.parameters()];
        let mut residuals = vec![0.0; structure.residuals()];
        algebra.evaluate(&parameters, &mut Linear::new(structure)).unwrap();

        let mut counted = Work { assemble: 0, factorise: 0, divide: 0, apply: 0 };
        algebra.assemble(&mut counted.assemble).unwrap();
        assert!(algebra.factorise(1.0, &mut counted.factorise).unwrap());
        algebra.apply(&parameters, &mut residuals, &mut counted.apply).unwrap();
        let side = if algebra.space() == Space::Parameters { &mut parameters } else { &mut residuals };
        algebra.divide(side, &mut counted.divide).unwrap();
        // Each tile rounds its third of a cube down.
        assert!(counted.factorise.abs_diff(expected.factorise) < 50, "{counted:?}, {expected:?}");
        assert_eq!(Work { factorise: expected.factorise, ..counted }, expected);
    }
}

#[test]
fn bits_do_not_depend_on_the_number_of_threads() {
    for structure in [ring(4, 200, 300), ring(4, 300, 120)] {
        let mut problem = Linear::new(structure);
        let [one, two, five] = [1, 2, 5].map(|threads| on_threads(threads, || problem.step(Options::default())));
        assert!(one == two && one == five);
    }
}

#[test]
fn the_normal_equations_are_solved_almost_undamped() {
    for scaling in [Scaling::Identity, Scaling::Marquardt { floor: 0.1 }] {
        let mut problem = Linear::new(ring(6, 50, 90));
        let mut solver =
            LevenbergMarquardt::new(&problem.structure, Options { scaling, ..Options::default() }).unwrap();
        let (before, count) = (solver.state().scalars, problem.matrix.ncols());
        let expected = Mat::from_fn(count, 2, |i, j| ((i + j) as f64).sin());
        let products = problem.matrix.transpose() * (&problem.matrix * &expected);
        let mut sides = [0, 1].map(|j| products.col_as_slice(j).to_vec());
        solver.solve_normal(&vec![0.0; count], &mut problem, &mut sides).unwrap().unwrap();
        assert!((Mat::from_fn(count, 2, |i, j| sides[j][i]) - expected).norm_max() < 1e-9);
        assert_eq!(solver.state().scalars, before);
    }
}

/// The residuals mix the first 30 parameters, which they determine, and nothing depends on the others.
#[test]
fn variances_tell_determined_parameters_from_free_ones_in_both_spaces() {
    for count in [35, 60] {
        let mut problem = Linear::new(dense(count, 40));
        problem.matrix.subcols_mut(30, count - 30).fill(0.0);
        let used = problem.matrix.subcols(0, 30);
        let covariance = (used.transpose() * used).partial_piv_lu().solve(Mat::<f64>::identity(30, 30));

        let mut solver = LevenbergMarquardt::new(&problem.structure, Options::default()).unwrap();
        let mut sides = [3, 32].map(|j| (0..count).map(|i| f64::from(i == j)).collect());
        let lambda = solver.solve_normal(&vec![0.0; count], &mut problem, &mut sides).unwrap().unwrap();
        assert!((sides[0][3] / covariance[(3, 3)] - 1.0).abs() < 1e-8, "{count} parameters: {}", sides[0][3]);
        assert!((sides[1][32] * lambda - 1.0).abs() < 1e-8);
    }
}
