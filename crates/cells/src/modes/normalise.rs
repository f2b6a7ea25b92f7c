//! Gives modes their size and sign, and makes those of one eigenvalue orthogonal.

use seamline_expr::Partial;
use seamline_nets::cells::Products;
use seamline_problem::Problem;

use super::Mode;
use crate::dense::{add_scaled, dot, flat_product, view};
use crate::measure::position_of_largest;
use crate::space::Space;

/// The integral over the body of the sum of the fields' products.
pub(super) struct InnerProduct<'s> {
    space: &'s Space<'s>,
    /// By cell, the integrals of the products of its polynomials.
    matrices: Vec<Vec<f64>>,
}

/// Whether all fields are complex. Each mode `u` then has a twin `i u`, and a solver of real fields finds both.
pub(super) fn is_complex(problem: &Problem) -> bool {
    problem.declared_fields.iter().all(|field| field.shape.is_complex)
}

impl<'s> InnerProduct<'s> {
    pub(super) fn new(space: &'s Space) -> Self {
        let in_cell = |cell: usize| {
            let rule = &space.sites[cell].rule;
            let cell = &space.mesh[cell].cell;
            let coordinates = &rule.points.coordinates;
            let radii = space.formulation.problem.axisymmetric.map(|radial| &coordinates[radial]);
            let weight = |point: usize| {
                rule.measure * rule.moments.weights[point] * radii.map_or(1.0, |own| std::f64::consts::TAU * own[point])
            };
            let values = Products::new(&cell.space, cell.degree, 0, rule.len, coordinates).columns(Partial::VALUE);
            let weighted =
                Vec::from_iter(values.iter().enumerate().map(|(index, value)| value * weight(index % rule.len)));
            flat_product(view(&values, rule.len).transpose(), view(&weighted, rule.len))
        };
        Self { space, matrices: (0..space.mesh.len()).map(in_cell).collect() }
    }

    fn of(&self, a: &[f64], b: &[f64]) -> f64 {
        let in_cell = |(cell, matrix): (usize, &Vec<f64>)| {
            let size = self.space.mesh[cell].cell.size();
            let range = self.space.range(cell);
            dot(&a[range.clone()], &flat_product(view(matrix, size), view(&b[range], size)))
        };
        self.matrices.iter().enumerate().map(in_cell).sum()
    }

    /// A function less its parts along some orthonormal ones.
    fn rest<'a>(&self, function: &[f64], others: impl Iterator<Item = &'a Vec<f64>>) -> Vec<f64> {
        let mut rest = function.to_vec();
        for other in others {
            let part = self.of(&rest, other);
            add_scaled(&mut rest, -part, other);
        }
        rest
    }

    /// That rest, with a norm of one and a positive peak.
    pub(super) fn normalised<'a>(&self, function: &[f64], others: impl Iterator<Item = &'a Vec<f64>>) -> Vec<f64> {
        let rest = self.rest(function, others);
        let ends = Vec::from_iter(self.space.spreads(&rest).into_iter().flat_map(|spread| spread.range));
        let peak = ends[position_of_largest(&Vec::from_iter(ends.iter().map(|end| end.abs())))];
        let factor = peak.signum() / self.of(&rest, &rest).sqrt();
        rest.iter().map(|coefficient| factor * coefficient).collect()
    }

    /// Half of the real modes of a [complex](is_complex) problem, none of which is a twin of the others. The first stays.
    pub(super) fn without_twins(&self, modes: &[Mode]) -> Vec<Mode> {
        let mut kept: Vec<(Mode, [Vec<f64>; 2])> = Vec::new();
        for mode in modes.iter().step_by(2) {
            let earlier = kept.iter().filter(|(other, _)| other.shares_eigenvalue(mode)).flat_map(|(_, twins)| twins);
            let candidates = modes.iter().filter(|other| other.shares_eigenvalue(mode));
            let rests = Vec::from_iter(candidates.map(|other| self.rest(&other.model.coefficients, earlier.clone())));
            let sizes = Vec::from_iter(rests.iter().map(|rest| self.of(rest, rest)));
            let newest = if kept.is_empty() { 0 } else { position_of_largest(&sizes) };
            let function = self.normalised(&rests[newest], std::iter::empty());
            let twin = self.times_i(&function);
            kept.push((Mode { model: self.space.model(function.clone()), ..*mode }, [function, twin]));
        }
        kept.into_iter().map(|(mode, _)| mode).collect()
    }

    /// The fields come as a real and an imaginary part in turn.
    fn times_i(&self, function: &[f64]) -> Vec<f64> {
        let mut result = function.to_vec();
        for (cell, element) in self.space.mesh.iter().enumerate() {
            let size = element.cell.size();
            for parts in result[self.space.range(cell)].chunks_mut(2 * size) {
                parts.rotate_left(size);
                parts[..size].iter_mut().for_each(|coefficient| *coefficient = -*coefficient);
            }
        }
        result
    }
}
