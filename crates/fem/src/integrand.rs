//! Formulas at the points of a cell or of one of its sides.

use nalgebra::{Matrix4x5, Vector4};
use seamline_expr::{Expr, Partial, Program, Var};
use seamline_geometry::Point;
use seamline_pde_zoo::elliptic::unknown;
use seamline_pde_zoo::{Problem, describe};
use seamline_sampling::Cloud;

use crate::Error;
use crate::element::{Element, Shape};
use crate::mesh::{Mesh, hull};

/// The column of the coefficients that multiplies no unknown.
pub(crate) const KNOWN: usize = 4;

/// Weighted points of the reference cell or of a side, with the shape functions that do not vanish there.
pub(crate) struct Rule {
    points: Vec<(f64, Vec<Shape>)>,
    vector_area: Option<Point>,
}

/// A point of a rule, mapped into a cell.
pub(crate) struct Sample {
    point: Point,
    normal: Point,
    pub weight: f64,
    /// Local nodes, each with the value and the gradient of its shape function.
    pub jets: Vec<(usize, Vector4<f64>)>,
}

/// What multiplies the value and the gradient of a test function, each linear in those of the unknown.
pub(crate) struct Integrand {
    program: Program,
    /// The row and the column of each output of the program.
    entries: Vec<(usize, usize)>,
}

impl Rule {
    pub(crate) fn new(element: Element, side: Option<usize>, points: Vec<(Point, f64)>) -> Self {
        let tabulate = |(local, weight)| {
            let mut shapes = element.shapes(&local);
            shapes.retain(|shape| shape.value != 0.0 || shape.gradient != Point::zeros());
            (weight, shapes)
        };
        Self { points: points.into_iter().map(tabulate).collect(), vector_area: side.map(|s| element.vector_area(s)) }
    }

    pub(crate) fn samples(&self, mesh: &Mesh, cell: usize) -> Vec<Sample> {
        let sample = |(weight, shapes): &(f64, Vec<Shape>)| {
            let (point, jacobian) = mesh.map(cell, shapes);
            // A collapsed cell has no weight, so any finite matrix serves.
            let pullback = jacobian.try_inverse().unwrap_or_default().transpose();
            // Nanson's formula.
            let area = self.vector_area.map(|area| pullback * area);
            let weight = weight * jacobian.determinant() * area.map_or(1.0, |area| area.norm());
            let jet = |shape: &Shape| (shape.node, (pullback * shape.gradient).insert_row(0, shape.value));
            let normal = area.map_or(Point::zeros(), |area| area.normalize());
            Sample { point, normal, weight, jets: shapes.iter().map(jet).collect() }
        };
        self.points.iter().map(sample).collect()
    }
}

impl Integrand {
    /// `rows` multiply the test function, and then its derivative along each axis.
    pub(crate) fn new(rows: &[Expr]) -> Self {
        let coefficient = |row: &Expr, column| match column {
            0 => row.derivative(unknown(Partial::VALUE)),
            KNOWN => row.substitute(|var| matches!(var, Var::Field(_)).then(|| 0.0.into())),
            _ => row.derivative(unknown(Partial::along(column - 1))),
        };
        let entries = (0..rows.len()).flat_map(|row| (0..=KNOWN).map(move |column| (row, column)));
        let formulas = entries.map(|(row, column)| ((row, column), coefficient(&rows[row], column)));
        let (entries, formulas): (Vec<_>, Vec<_>) = formulas.filter(|(_, formula)| !formula.is_zero()).unzip();
        Self { program: Program::new(&formulas), entries }
    }

    /// The coefficients at the samples of one cell or side.
    pub(crate) fn at(&self, problem: &Problem, samples: &[Sample]) -> Result<Vec<Matrix4x5<f64>>, Error> {
        // A formula may jump at the edge, and is to be read from within. The step is longer than `==` allows.
        let step = 4.0 * problem.geometry.tolerance();
        let center = hull(3, samples.iter().map(|sample| sample.point)).center();
        let within = |sample: &Sample| sample.point + (center - sample.point).map(|gap| gap.clamp(-step, step));
        let points = Cloud::from_points(3, samples.iter().map(within)).coordinates;
        let normals = Cloud::from_points(3, samples.iter().map(|sample| sample.normal)).coordinates;
        let columns = self.program.evaluate(samples.len(), |var| match var {
            Var::Coordinate(axis) => &points[axis],
            Var::Normal(axis) => &normals[axis],
            _ => unreachable!("the coefficients of a linear formula are free of fields"),
        });
        let mut matrices = vec![Matrix4x5::zeros(); samples.len()];
        for (&entry, column) in self.entries.iter().zip(columns) {
            if let Some(index) = column.iter().position(|value| !value.is_finite()) {
                return Err(Error::NotFinite { place: describe(&problem.coordinates, &samples[index].point) });
            }
            matrices.iter_mut().zip(column).for_each(|(matrix, value)| matrix[entry] = value);
        }
        Ok(matrices)
    }
}
