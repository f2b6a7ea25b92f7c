//! The algebra of vectors and matrices.
//!
//! In a body of revolution nothing moves around the axis, so a vector has no hoop component. A matrix then has one
//! entry besides those of the coordinates: the hoop entry on its diagonal.

use super::complex::Complex;
use super::value::{Rank, Value};
use super::{Error, Result, Span};
use crate::{Expr, Unary};

/// The space in which vectors and matrices live.
#[derive(Clone, Copy, Debug)]
pub(super) struct Space {
    pub(super) dimension: usize,
    /// In a body of revolution, the axis whose coordinate is the distance from the axis of symmetry.
    pub(super) radial: Option<usize>,
}

/// A function of one vector or matrix.
#[derive(Clone, Copy)]
pub(super) enum TensorFunction {
    Norm,
    Sym,
    Transpose,
    Trace,
    Det,
    Inv,
}

/// A product of two vectors or matrices.
#[derive(Clone, Copy)]
pub(super) enum Product {
    Dot,
    Inner,
    Outer,
    Cross,
}

impl Space {
    pub(super) fn identity(self) -> Value {
        Value::matrix(self.dimension, |row, column| f64::from(row == column).into(), self.radial.map(|_| 1.0.into()))
    }

    /// A vector from numbers, or a matrix from its rows.
    pub(super) fn literal(self, mut rows: Vec<Vec<Complex>>, is_matrix: bool, span: &Span) -> Result<Value> {
        let size = self.dimension;
        let has_hoop = is_matrix && self.radial.is_some() && rows.len() == size + 1;
        if rows.len() != size && !has_hoop {
            let item = if is_matrix { "row" } else { "component" };
            let message = format!("expected one {item} a coordinate ({size}), found {}", rows.len());
            return Err(Error::new(span, message).help("`[` makes a vector; group with `(`"));
        }
        if !is_matrix {
            return Ok(Value::vector(rows.concat()));
        }
        if let Some(row) = rows.iter().find(|row| row.len() != rows.len()) {
            let message = format!("expected {} entries in each row of the matrix, found {}", rows.len(), row.len());
            return Err(Error::new(span, message));
        }
        if has_hoop && !(0..size).all(|axis| rows[axis][size].is_zero() && rows[size][axis].is_zero()) {
            return Err(Error::new(span, "the hoop row and column must be 0 but for their diagonal entry")
                .help("they come last; a swirl about the axis is a scalar field with an equation of its own"));
        }
        let hoop = rows.get_mut(size).and_then(Vec::pop);
        Ok(Value::matrix(size, |row, column| rows[row][column].clone(), hoop))
    }

    pub(super) fn entry(self, matrix: &Value, row: usize, column: usize) -> Complex {
        matrix.entries[row * self.dimension + column].clone()
    }

    /// A vector's component, or a matrix's row.
    pub(super) fn component(self, value: &Value, axis: usize) -> Value {
        match value.rank {
            Rank::Matrix => Value::vector(self.axes().map(|column| self.entry(value, axis, column)).collect()),
            _ => value.entries[axis].clone().into(),
        }
    }

    /// The hoop entry, if the value is a matrix in a body of revolution.
    pub(super) fn hoop(self, value: &Value, span: &Span) -> Result<Option<Complex>> {
        if value.rank == Rank::Matrix && self.radial.is_some() && value.hoop.is_none() {
            return Err(Error::new(span, "this needs the hoop entry of a matrix that was written without one")
                .help("give the matrix one more row and column, as in `[[a, b, 0], [c, d, 0], [0, 0, hoop]]`"));
        }
        Ok(value.hoop.clone())
    }

    pub(super) fn apply(self, function: TensorFunction, value: &Value, span: &Span) -> Result<Value> {
        let entry = |row, column| self.entry(value, row, column);
        match function {
            TensorFunction::Norm => {
                let hoop = self.hoop(value, span)?;
                let square: Expr = value.entries.iter().chain(&hoop).map(Complex::squared_modulus).sum();
                Ok(square.apply(Unary::Sqrt).into())
            }
            _ if value.is_zero() && !matches!(function, TensorFunction::Inv) => Ok(value.clone()),
            _ if value.rank != Rank::Matrix => {
                Err(Error::new(span, format!("expected a matrix, found {}", value.rank.noun()))
                    .help("`grad` of a vector, `identity` and `[[a, b], [c, d]]` are matrices"))
            }
            TensorFunction::Transpose => Ok(Value::matrix(self.dimension, |i, j| entry(j, i), value.hoop.clone())),
            TensorFunction::Sym => {
                let mean = |i, j| if i == j { entry(i, i) } else { (&entry(i, j) + &entry(j, i)).map(|sum| sum * 0.5) };
                Ok(Value::matrix(self.dimension, |i, j| mean(i.min(j), i.max(j)), value.hoop.clone()))
            }
            TensorFunction::Trace => {
                Ok(self.axes().map(|axis| entry(axis, axis)).chain(self.hoop(value, span)?).sum::<Complex>().into())
            }
            TensorFunction::Det | TensorFunction::Inv if self.dimension > 3 => {
                Err(Error::new(span, "`det` and `inv` need at most three coordinates"))
            }
            TensorFunction::Det => {
                Ok((&self.determinant(value) * &self.hoop(value, span)?.unwrap_or(1.0.into())).into())
            }
            TensorFunction::Inv => {
                let determinant = self.determinant(value);
                let hoop = value.hoop.as_ref().map(|hoop| &Complex::from(1.0) / hoop);
                Ok(Value::matrix(self.dimension, |i, j| &self.cofactor(value, j, i) / &determinant, hoop))
            }
        }
    }

    pub(super) fn multiply(self, product: Product, [a, b]: [&Value; 2], span: &Span) -> Result<Value> {
        use Rank::{Matrix, Vector};
        let sum = |term: &dyn Fn(usize) -> Complex| self.axes().map(term).sum::<Complex>();
        let vector = |component: &dyn Fn(usize) -> Complex| Value::vector(self.axes().map(component).collect());
        let hoop = || a.hoop.as_ref().zip(b.hoop.as_ref()).map(|(a, b)| a * b);
        Ok(match (product, a.rank, b.rank) {
            _ if a.is_zero() || b.is_zero() => Expr::constant(0.0).into(),
            (Product::Dot | Product::Inner, Vector, Vector) => sum(&|k| &a.entries[k] * &b.entries[k]).into(),
            (Product::Dot, Matrix, Vector) => vector(&|i| sum(&|k| &self.entry(a, i, k) * &b.entries[k])),
            (Product::Dot, Vector, Matrix) => vector(&|j| sum(&|k| &a.entries[k] * &self.entry(b, k, j))),
            (Product::Dot, Matrix, Matrix) => {
                Value::matrix(self.dimension, |i, j| sum(&|k| &self.entry(a, i, k) * &self.entry(b, k, j)), hoop())
            }
            (Product::Inner, Matrix, Matrix) => {
                self.hoop(a, span).and(self.hoop(b, span))?;
                a.entries.iter().zip(&b.entries).map(|(a, b)| a * b).chain(hoop()).sum::<Complex>().into()
            }
            (Product::Outer, Vector, Vector) => {
                Value::matrix(self.dimension, |i, j| &a.entries[i] * &b.entries[j], self.radial.map(|_| 0.0.into()))
            }
            (Product::Cross, Vector, _) => self.cross(b, span, |axis, other| Ok(&a.entries[axis] * other))?,
            (Product::Cross, Rank::Scalar, Vector) => self.multiply(product, [b, a], span)?.map(|entry| -entry),
            _ => {
                let expected = match product {
                    Product::Dot => "vectors or matrices",
                    Product::Inner => "two vectors or two matrices",
                    Product::Outer | Product::Cross => "two vectors",
                };
                let message = format!("expected {expected}, found {} and {}", a.rank.noun(), b.rank.noun());
                return Err(Error::new(span, message).help("`grad(f)` and `[a, b]` are vectors"));
            }
        })
    }

    /// The cross product of a vector with `right`, where `times(axis, b)` is that vector's component times `b`.
    ///
    /// With two coordinates, a number stands for a vector at right angles to their plane: along `z` for `[x, y]`, and
    /// around the axis in a body of revolution.
    pub(super) fn cross(
        self,
        right: &Value,
        span: &Span,
        mut times: impl FnMut(usize, &Complex) -> Result<Complex>,
    ) -> Result<Value> {
        let mut minor = |i: usize, j: usize| Ok(&times(i, &right.entries[j])? - &times(j, &right.entries[i])?);
        // The directions (r, theta, z) are right-handed, so it is z and then r that turn into theta.
        let [first, second] = if self.radial == Some(0) { [1, 0] } else { [0, 1] };
        match (self.dimension, right.rank) {
            (3, Rank::Vector) => Ok(Value::vector(vec![minor(1, 2)?, minor(2, 0)?, minor(0, 1)?])),
            (2, Rank::Vector) => Ok(minor(first, second)?.into()),
            (2, Rank::Scalar) => {
                let mut entries = vec![Complex::from(0.0); 2];
                entries[first] = times(second, &right.entries[0])?;
                entries[second] = -&times(first, &right.entries[0])?;
                Ok(Value::vector(entries))
            }
            (2 | 3, rank) => Err(Error::new(span, format!("expected a vector, found {}", rank.noun()))),
            _ => Err(Error::new(span, "`cross` and `curl` need two or three coordinates")),
        }
    }

    pub(super) fn axes(self) -> std::ops::Range<usize> {
        0..self.dimension
    }

    /// The determinant without any hoop entry.
    fn determinant(self, matrix: &Value) -> Complex {
        self.axes().map(|column| &self.entry(matrix, 0, column) * &self.cofactor(matrix, 0, column)).sum()
    }

    fn cofactor(self, matrix: &Value, row: usize, column: usize) -> Complex {
        let after =
            |rows, columns| self.entry(matrix, (row + rows) % self.dimension, (column + columns) % self.dimension);
        match self.dimension {
            1 => 1.0.into(),
            2 if row == column => after(1, 1),
            2 => -&after(1, 1),
            _ => &(&after(1, 1) * &after(2, 2)) - &(&after(1, 2) * &after(2, 1)),
        }
    }
}
