//! Writing a formula as a short sum of products of one-coordinate factors.

use std::array::from_fn;

use crate::graph::Node;
use crate::operator::small_integer;
use crate::{Binary, Expr, MAX_AXES, Unary, Var};

/// The most products that [`Expr::separate`] works with, whatever its limit.
pub const MAX_PRODUCTS: usize = 2048;

impl Expr {
    /// A formula of coordinates alone as a sum of at most `limit` products, in each of which factor
    /// `i` depends on coordinate `i` alone. Zero gives an empty list.
    ///
    /// Products and small integer powers of sums are multiplied out, `exp`, `sin` and `cos` of sums
    /// are split, and a divisor must be one product. A subformula of one coordinate stays whole,
    /// and products that differ on one axis are merged. Numbers go into the first factor.
    pub fn separate(&self, limit: usize) -> Option<Vec<[Expr; MAX_AXES]>> {
        // A part may need more products than the whole, as in exp(x + y).
        let algebra = Algebra { room: limit.saturating_mul(4).clamp(64, MAX_PRODUCTS) };
        let (_, sum) = self.try_fold(|expr, node: Node<&(u8, Vec<Product>)>| {
            let axes = match node {
                Node::Var(Var::Coordinate(axis)) if axis < MAX_AXES => 1 << axis,
                Node::Var(_) => return None,
                _ => node.operands().fold(0, |all, (axes, _)| all | axes),
            };
            let sum = match axes.count_ones() {
                0 => Product::along(0, expr).into_sum(),
                1 => Product::along(axes.trailing_zeros() as usize, expr).into_sum(),
                _ => algebra.operate(node.map(|(_, sum)| sum.as_slice()))?,
            };
            Some((axes, sum))
        })?;
        let usable = sum.len() <= limit && sum.iter().all(|product| product.scale.is_finite());
        usable.then(|| sum.into_iter().map(Product::into_factors).collect())
    }
}

/// A number times one factor for each axis. The number is kept apart so that multiples of one factor compare equal.
#[derive(Clone)]
struct Product {
    scale: f64,
    factors: [Expr; MAX_AXES],
}

impl Product {
    fn new(mut scale: f64, factors: [Expr; MAX_AXES]) -> Self {
        let factors = factors.map(|factor| {
            let (number, rest) = match factor.as_constant() {
                Some(number) => (number, &Expr::constant(1.0)),
                None => factor.split_factor(),
            };
            scale *= number;
            rest.clone()
        });
        Self { scale, factors }
    }

    fn along(axis: usize, factor: &Expr) -> Self {
        Self::new(1.0, from_fn(|i| if i == axis { factor.clone() } else { 1.0.into() }))
    }

    fn combine(&self, op: Binary, other: &Self) -> Self {
        let factors = from_fn(|i| self.factors[i].combine(op, &other.factors[i]));
        Self::new(op.apply(self.scale, other.scale), factors)
    }

    fn pow(&self, exponent: f64) -> Self {
        Self::new(self.scale.powf(exponent), from_fn(|i| self.factors[i].pow(exponent)))
    }

    /// The sum of the two, if they differ on one axis at most.
    fn merge(&self, other: &Self) -> Option<Self> {
        let mut differing = (0..MAX_AXES).filter(|&i| self.factors[i] != other.factors[i]);
        match (differing.next(), differing.next()) {
            (None, _) => Some(Self { scale: self.scale + other.scale, ..self.clone() }),
            (Some(axis), None) => {
                let mut factors = self.factors.clone();
                factors[axis] = &factors[axis] * self.scale + &other.factors[axis] * other.scale;
                Some(Self::new(1.0, factors))
            }
            _ => None,
        }
    }

    /// The axis and the whole product, if it depends on one coordinate at most.
    fn as_single_factor(&self) -> Option<(usize, Expr)> {
        let mut varying = (0..MAX_AXES).filter(|&i| self.factors[i].as_constant().is_none());
        let axis = varying.next().unwrap_or(0);
        varying.next().is_none().then(|| (axis, &self.factors[axis] * self.scale))
    }

    fn into_sum(self) -> Vec<Self> {
        if self.scale == 0.0 { Vec::new() } else { vec![self] }
    }

    fn into_factors(mut self) -> [Expr; MAX_AXES] {
        self.factors[0] = &self.factors[0] * self.scale;
        self.factors
    }
}

fn scaled(sum: &[Product], factor: f64) -> Vec<Product> {
    sum.iter().map(|product| Product { scale: product.scale * factor, ..product.clone() }).collect()
}

fn one() -> Vec<Product> {
    Product::along(0, &1.0.into()).into_sum()
}

fn as_number(sum: &[Product]) -> Option<f64> {
    let [product] = sum else { return None };
    product.as_single_factor()?.1.as_constant()
}

/// Arithmetic on sums of products. It gives `None` for a result of more than `room` products.
struct Algebra {
    room: usize,
}

impl Algebra {
    fn operate(&self, node: Node<&[Product]>) -> Option<Vec<Product>> {
        match node {
            Node::Unary(Unary::Neg, a) => Some(scaled(a, -1.0)),
            Node::Unary(Unary::Exp, a) => self.exp(a),
            Node::Unary(Unary::Sin, a) => Some(self.sin_cos(a)?.0),
            Node::Unary(Unary::Cos, a) => Some(self.sin_cos(a)?.1),
            Node::Binary(Binary::Add, a, b) => self.add(a.to_vec(), b.to_vec()),
            Node::Binary(Binary::Sub, a, b) => self.add(a.to_vec(), scaled(b, -1.0)),
            Node::Binary(Binary::Mul, a, b) => self.multiply(a, b),
            Node::Binary(Binary::Div, a, [divisor]) => {
                Some(a.iter().map(|product| product.combine(Binary::Div, divisor)).collect())
            }
            Node::Binary(Binary::Pow, a, b) => self.pow(a, b),
            _ => None,
        }
    }

    fn add(&self, mut sum: Vec<Product>, more: Vec<Product>) -> Option<Vec<Product>> {
        for mut product in more {
            // A merged product may in turn merge with another.
            while let Some((position, merged)) =
                sum.iter().enumerate().find_map(|(i, other)| Some((i, other.merge(&product)?)))
            {
                sum.remove(position);
                product = merged;
            }
            sum.extend(product.into_sum());
        }
        (sum.len() <= self.room).then_some(sum)
    }

    fn multiply(&self, a: &[Product], b: &[Product]) -> Option<Vec<Product>> {
        if a.len() * b.len() > self.room {
            return None;
        }
        let products = a.iter().flat_map(|a| b.iter().map(|b| a.combine(Binary::Mul, b)));
        self.add(Vec::new(), products.collect())
    }

    fn pow(&self, base: &[Product], exponent: &[Product]) -> Option<Vec<Product>> {
        if let Some(base) = as_number(base).filter(|&base| base > 0.0) {
            return self.exp(&scaled(exponent, base.ln()));
        }
        let exponent = as_number(exponent)?;
        match base {
            // Only for whole powers: x*y can be positive where both factors are negative.
            [product] if exponent.fract() == 0.0 => Some(product.pow(exponent).into_sum()),
            _ => {
                let count = u32::try_from(small_integer(exponent)?).ok()?;
                (0..count).try_fold(one(), |power, _| self.multiply(&power, base))
            }
        }
    }

    fn exp(&self, exponent: &[Product]) -> Option<Vec<Product>> {
        exponent.iter().try_fold(one(), |result, term| {
            let (axis, term) = term.as_single_factor()?;
            self.multiply(&result, &[Product::along(axis, &term.apply(Unary::Exp))])
        })
    }

    /// The addition theorems, one term of the angle at a time.
    fn sin_cos(&self, angle: &[Product]) -> Option<(Vec<Product>, Vec<Product>)> {
        angle.iter().try_fold((Vec::new(), one()), |(sin, cos), term| {
            let (axis, term) = term.as_single_factor()?;
            let times = |sum, op| self.multiply(sum, &[Product::along(axis, &term.apply(op))]);
            Some((
                self.add(times(&sin, Unary::Cos)?, times(&cos, Unary::Sin)?)?,
                self.add(times(&cos, Unary::Cos)?, scaled(&times(&sin, Unary::Sin)?, -1.0))?,
            ))
        })
    }
}
