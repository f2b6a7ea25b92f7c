//! Bounds on a formula and on its gradient in a box, tightened by the mean value theorem.

use std::array;
use std::f64::consts::FRAC_2_SQRT_PI;

use super::{Interval, product};
use crate::graph::{Graph, Node};
use crate::{Binary, Expr, Lookup, MAX_AXES, Unary, Var};

/// Stands for an unbounded slope. Being finite, it keeps the proportions of the slopes along the axes.
const STEEP: Interval = Interval::new(-1e30, 1e30);

/// A box. It is flat along the axes that the problem does not have.
pub(crate) type Region = [Interval; MAX_AXES];

/// What is known about a formula in a box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Enclosure {
    pub(crate) values: Interval,
    /// Bounds on the derivative along each axis if `is_lipschitz`. Otherwise only their proportions mean something.
    pub(crate) slopes: [Interval; MAX_AXES],
    /// Whether the formula is defined and continuous throughout, with bounded slopes.
    pub(crate) is_lipschitz: bool,
    at_centre: f64,
}

impl Enclosure {
    fn constant(value: f64) -> Self {
        let slopes = [Interval::ZERO; MAX_AXES];
        Self { values: Interval::point(value), slopes, is_lipschitz: value.is_finite(), at_centre: value }
    }

    fn variable(var: Var, region: &Region) -> Self {
        let Var::Coordinate(axis) = var else { return Self { values: Interval::ALL, ..Self::constant(f64::NAN) } };
        let values = region[axis];
        let mut enclosure = Self { values, ..Self::constant(values.low.midpoint(values.high)) };
        enclosure.slopes[axis] = Interval::ONE;
        enclosure
    }

    /// The chain rule. Each operand comes with bounds on the derivative of the result by it.
    fn chain(values: Interval, at_centre: f64, operands: &[(&Self, Interval)]) -> Self {
        let mut result = Self { values, ..Self::constant(at_centre) };
        if values.width() == 0.0 && !values.may_be_nan {
            return result;
        }
        result.is_lipschitz &= values.is_bounded() && !values.may_be_nan;
        for &(operand, derivative) in operands {
            result.is_lipschitz &= operand.is_lipschitz;
            for (sum, &slope) in result.slopes.iter_mut().zip(&operand.slopes) {
                if slope != Interval::ZERO {
                    result.is_lipschitz &= derivative.is_bounded();
                    *sum = *sum + slope * if derivative.is_bounded() { derivative } else { STEEP };
                }
            }
        }
        result
    }

    fn unary(op: Unary, operand: &Self) -> Self {
        let a = operand.values;
        let values = a.apply(op);
        let asin_slope = || (Interval::ONE - a.square()).apply(Unary::Sqrt).reciprocal();
        let derivative = match op {
            Unary::Neg => -Interval::ONE,
            Unary::Sin => a.apply(Unary::Cos),
            Unary::Cos => -a.apply(Unary::Sin),
            Unary::Tan => Interval::ONE + values.square(),
            Unary::Asin => asin_slope(),
            Unary::Acos => -asin_slope(),
            Unary::Atan => (Interval::ONE + a.square()).reciprocal(),
            Unary::Sinh => a.apply(Unary::Cosh),
            Unary::Cosh => a.apply(Unary::Sinh),
            Unary::Tanh => a.apply(Unary::Cosh).square().reciprocal(),
            Unary::Exp => values,
            Unary::Log => a.reciprocal(),
            Unary::Sqrt => values.reciprocal() * Interval::point(0.5),
            Unary::Abs => a.apply(Unary::Sign),
            Unary::Sign | Unary::Floor => Interval::ALL,
            Unary::Erf => (-a.square()).apply(Unary::Exp) * Interval::point(FRAC_2_SQRT_PI),
            Unary::Erfc => (-a.square()).apply(Unary::Exp) * Interval::point(-FRAC_2_SQRT_PI),
        };
        Self::chain(values, op.apply(operand.at_centre), &[(operand, derivative)])
    }

    fn binary(op: Binary, first: &Self, second: &Self) -> Self {
        let (a, b) = (first.values, second.values);
        let is_square = op == Binary::Mul && std::ptr::eq(first, second);
        let values = if is_square { a.square() } else { a.combine(op, b) };
        let [by_a, by_b] = match op {
            Binary::Add => [Interval::ONE; 2],
            Binary::Sub => [Interval::ONE, -Interval::ONE],
            Binary::Mul => [b, a],
            Binary::Div => [b.reciprocal(), -values * b.reciprocal()],
            Binary::Pow => [b * a.power(b - Interval::ONE), values * a.apply(Unary::Log)],
            Binary::Min => [a.combine(Binary::LessEqual, b), b.combine(Binary::LessEqual, a)],
            Binary::Max => [b.combine(Binary::LessEqual, a), a.combine(Binary::LessEqual, b)],
            Binary::Atan2 if !a.meets_branch_cut(b) => {
                let scale = (a.square() + b.square()).reciprocal();
                [b * scale, -a * scale]
            }
            Binary::Atan2 | Binary::Less | Binary::LessEqual => [Interval::ALL; 2],
        };
        Self::chain(values, op.apply(first.at_centre, second.at_centre), &[(first, by_a), (second, by_b)])
    }

    fn select(test: &Self, then: &Self, otherwise: &Self) -> Self {
        match test.values.decision() {
            Some(true) => *then,
            Some(false) => *otherwise,
            None => {
                let operands = [(test, Interval::ALL), (then, Interval::ONE), (otherwise, Interval::ONE)];
                let at_centre = crate::operator::select(test.at_centre, then.at_centre, otherwise.at_centre);
                Self::chain(then.values.hull(otherwise.values), at_centre, &operands)
            }
        }
    }

    fn lookup(lookup: &Lookup, arguments: [&Self; MAX_AXES]) -> Self {
        let first = arguments[0].values;
        let slope = lookup.by_argument(0).filter(|_| !lookup.jumps()).map_or(Interval::ALL, |own| own.bounds(first));
        let at_centre = lookup.apply(arguments.map(|argument| argument.at_centre));
        Self::chain(lookup.bounds(first), at_centre, &arguments.map(|argument| (argument, slope)))
    }

    /// Bounds on how much the formula changes along each axis of `region`.
    pub(crate) fn changes(&self, region: &Region) -> [f64; MAX_AXES] {
        array::from_fn(|axis| product(self.slopes[axis].magnitude(), region[axis].width()))
    }

    /// Whether the formula only rises, or only falls, along `axis`.
    pub(crate) fn is_monotonic(&self, axis: usize) -> bool {
        self.is_lipschitz && !self.slopes[axis].contains(0.0)
    }

    /// Applies `|f(x) - f(centre)| <= sum of |slope| * width / 2`, which is sharper where operands cancel.
    /// `operand_size` sets the allowance for rounding.
    fn tightened(self, region: &Region, operand_size: f64) -> Self {
        let rounding = 8.0 * f64::EPSILON * (operand_size + self.values.magnitude());
        let radius = self.changes(region).iter().sum::<f64>() / 2.0 + rounding;
        let values = self.values.intersection(Interval::new(self.at_centre - radius, self.at_centre + radius));
        if self.is_lipschitz && !values.is_empty() { Self { values, ..self } } else { self }
    }
}

/// The operations of some formulas, each after its operands, to be evaluated at a point or bounded in a box.
pub(crate) struct Tape(pub(crate) Vec<Node<usize>>);

impl Tape {
    /// The tape of one formula, which is its last operation.
    pub(crate) fn new(formula: &Expr) -> Self {
        Self(Graph::new([formula]).nodes)
    }

    /// The enclosure of every operation. A variable that is not a coordinate may have any value.
    pub(crate) fn enclose_all(&self, region: &Region) -> Vec<Enclosure> {
        let mut all: Vec<Enclosure> = Vec::with_capacity(self.0.len());
        for node in &self.0 {
            all.push(match node.map(|&operand| &all[operand]) {
                Node::Constant(number) => Enclosure::constant(number.get()),
                Node::Var(var) => Enclosure::variable(var, region),
                Node::Unary(op, a) => Enclosure::unary(op, a),
                Node::Binary(op, a, b) => {
                    Enclosure::binary(op, a, b).tightened(region, a.values.magnitude() + b.values.magnitude())
                }
                Node::Select(test, a, b) => Enclosure::select(test, a, b),
                Node::Lookup(lookup, arguments) => Enclosure::lookup(&lookup, arguments),
            });
        }
        all
    }

    /// The enclosure of the last operation.
    pub(crate) fn enclose(&self, region: &Region) -> Enclosure {
        self.enclose_all(region)[self.0.len() - 1]
    }

    /// Puts the value of every operation at `point` in `values`, and returns the last.
    /// A variable that is not a coordinate is NaN.
    pub(crate) fn evaluate(&self, point: &[f64; MAX_AXES], values: &mut Vec<f64>) -> f64 {
        let value_of = |var| if let Var::Coordinate(axis) = var { point[axis] } else { f64::NAN };
        values.clear();
        for node in &self.0 {
            values.push(node.map(|&operand| values[operand]).eval(value_of));
        }
        values[values.len() - 1]
    }
}

impl Expr {
    /// Bounds, to within rounding, on the formula's finite values in a box with one interval for each coordinate.
    /// They may be wider than its true range. Other variables may have any value. `None` if it is NaN throughout.
    pub fn bounds(&self, domain: &[[f64; 2]]) -> Option<[f64; 2]> {
        let values = Tape::new(self).enclose(&Interval::region(domain)).values;
        (!values.is_empty()).then_some([values.low, values.high])
    }
}

impl Interval {
    /// The box with these bounds along its first axes.
    pub(crate) fn region(bounds: &[[f64; 2]]) -> Region {
        array::from_fn(|axis| bounds.get(axis).map_or(Self::ZERO, |&[low, high]| Self::new(low, high)))
    }

    /// The lower and the upper half.
    pub(crate) fn halves(self) -> [Self; 2] {
        let middle = self.low.midpoint(self.high);
        [Self::new(self.low, middle), Self::new(middle, self.high)]
    }
}
