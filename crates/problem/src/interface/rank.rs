//! Whether one condition follows from others, decided by the rank of their linearisations.
//!
//! Near a flat interface, the derivative along axis `i` is `n_i*d/dn` plus a derivative along the interface. In a wave
//! along the interface the latter is a number, and so is a derivative in time. A linearised condition is then a row of
//! numbers, with a column for each normal derivative of each field on each side. The numbers that stand for the state
//! and the wave are arbitrary and unrelated, so that only an identity makes rows depend on each other.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use seamline_expr::{Expr, Field, Var};
use seamline_geometry::{Point, Surface};

use crate::problem::Problem;

/// Two numbers that agree to this share of their size cancel.
const CANCELLATION: f64 = 1e-9;

/// Where along a surface or a box probes lie. None is a simple fraction, at which a formula might switch or vanish.
const FRACTIONS: [[f64; 2]; 4] = [[0.43, 0.59], [0.07, 0.31], [0.93, 0.83], [0.69, 0.11]];

/// A field's derivative of some order along the normal, on one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trace {
    pub(super) order: usize,
    pub(super) field: usize,
    pub(super) side: usize,
}

/// The entries that are not zero, by column.
pub(super) type Row<Column = Trace> = BTreeMap<Column, f64>;

/// A point with a normal, at which the fields and their derivatives have arbitrary values, the same on both sides.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    /// The coordinates, and then any time.
    pub(super) point: Vec<f64>,
    pub(super) normal: Point,
    dimension: usize,
    /// Whether it stands for all points and normals. A coefficient that happens to vanish here then still counts.
    is_generic: bool,
}

impl Probe {
    pub(super) fn at(problem: &Problem, position: &Point, normal: Point) -> Self {
        let dimension = problem.coordinates.len();
        let time = problem.span().map(|[first, last]| first + FRACTIONS[0][0] * (last - first));
        let point = position.iter().copied().take(dimension).chain(time).collect();
        Self { point, normal, dimension, is_generic: false }
    }

    /// A probe with an oblique normal, and then one with the normal along each axis.
    pub(super) fn anywhere(problem: &Problem) -> Vec<Self> {
        let dimension = problem.coordinates.len();
        let position = problem.geometry.bounds().at(&[0.43, 0.59, 0.31][..dimension]);
        let oblique = Point::from_fn(|axis, _| if axis < dimension { arbitrary(("normal", axis)) } else { 0.0 });
        let generic = Self { is_generic: true, ..Self::at(problem, &position, oblique.normalize()) };
        let along = |axis| Self::at(problem, &position, Point::ith(axis, 1.0));
        std::iter::once(generic).chain((0..dimension).map(along)).collect()
    }

    /// A few probes on each of some surfaces.
    pub(super) fn on(problem: &Problem, surfaces: &[Surface]) -> Vec<Self> {
        let points = surfaces.iter().flat_map(|surface| FRACTIONS.map(|fractions| surface.at(fractions))).flatten();
        points.map(|(position, normal)| Self::at(problem, &position, normal)).collect()
    }

    pub(super) fn eval(&self, formula: &Expr) -> f64 {
        formula.eval(|var| match var {
            Var::Coordinate(axis) => self.point[axis],
            Var::Normal(axis) => self.normal[axis],
            Var::Field(field) => arbitrary((field.index, field.partial)),
            _ => arbitrary(var),
        })
    }

    /// The value of a coefficient, or an arbitrary one where the true one would mislead.
    pub(super) fn coefficient(&self, formula: &Expr) -> f64 {
        let value = self.eval(formula);
        let vanishes_by_chance = value == 0.0 && self.is_generic && !formula.is_zero();
        if value.is_finite() && !vanishes_by_chance { value } else { arbitrary(formula) }
    }

    /// A formula's linearisation, for a disturbance that does not vary along the interface.
    pub(super) fn row(&self, slopes: &Slopes) -> Row {
        self.row_in_wave(slopes, &Point::zeros())
    }

    /// A formula's linearisation, for a disturbance that varies along the interface.
    pub(super) fn wavy_row(&self, slopes: &Slopes) -> Row {
        let wave = Point::from_fn(|axis, _| if axis < self.dimension { arbitrary(("wave", axis)) } else { 0.0 });
        // In one dimension nothing is left of the wave, but for rounding.
        let tangent =
            (wave - self.normal * self.normal.dot(&wave)).map(|x| if x.abs() < CANCELLATION { 0.0 } else { x });
        self.row_in_wave(slopes, &tangent)
    }

    fn row_in_wave(&self, slopes: &Slopes, wave: &Point) -> Row {
        let mut row = Row::new();
        for (field, slope) in &slopes.0 {
            // The coefficients of a polynomial in d/dn, from the lowest power.
            let mut powers = vec![self.coefficient(slope)];
            for axis in field.partial.axes() {
                let [along, across] =
                    if axis < self.dimension { [wave[axis], self.normal[axis]] } else { [arbitrary("time"), 0.0] };
                let power = |order: usize| powers.get(order).copied().unwrap_or(0.0);
                let next = |order: usize| along * power(order) + across * order.checked_sub(1).map_or(0.0, power);
                powers = (0..=powers.len()).map(next).collect();
            }
            for (order, value) in powers.into_iter().enumerate() {
                add(&mut row, Trace { order, field: field.index, side: field.side }, value);
            }
        }
        row
    }
}

/// A formula's derivatives by the fields and derivatives in it.
pub(super) struct Slopes(Vec<(Field, Expr)>);

impl Slopes {
    pub(super) fn of(formula: &Expr) -> Self {
        Self(formula.fields().map(|field| (field, formula.derivative(Var::Field(field)))).collect())
    }
}

/// A number between 0.3 and 0.9 that depends on nothing but `key`.
fn arbitrary(key: impl Hash) -> f64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    0.3 + 0.6 * (hasher.finish() as f64 / u64::MAX as f64)
}

/// Whether two numbers differ by more than rounding. One that is not finite differs from none.
pub(super) fn differ(a: f64, b: f64) -> bool {
    (a - b).abs() > CANCELLATION * a.abs().max(b.abs())
}

/// Adds to an entry. Each entry cancels on its own scale, so the problem's units do not matter.
pub(super) fn add<Column: Ord>(row: &mut Row<Column>, column: Column, value: f64) {
    let before = row.remove(&column).unwrap_or(0.0);
    if differ(before, -value) {
        row.insert(column, before + value);
    }
}

/// The span of some rows, in echelon form: each row is filed under its last column.
pub(super) struct Span<Column = Trace>(BTreeMap<Column, Row<Column>>);

impl<Column: Ord + Copy> Span<Column> {
    pub(super) fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Adds a row, and says whether it was independent of the others.
    pub(super) fn insert(&mut self, row: Row<Column>) -> bool {
        let row = self.reduce(row);
        let Some((&last, _)) = row.last_key_value() else { return false };
        self.0.insert(last, row);
        true
    }

    /// Whether the rows make the unknown of one column zero.
    pub(super) fn forces(&self, column: Column) -> bool {
        self.reduce(Row::from([(column, 1.0)])).is_empty()
    }

    fn reduce(&self, mut row: Row<Column>) -> Row<Column> {
        while let Some((&last, &value)) = row.last_key_value() {
            let Some(pivot) = self.0.get(&last) else { break };
            let multiple = value / pivot[&last];
            pivot.iter().for_each(|(&column, entry)| add(&mut row, column, -multiple * entry));
            row.remove(&last);
        }
        row
    }
}

/// Drops each item whose formula follows from those before it at all the probes.
pub(super) fn keep_independent<T>(items: &mut Vec<T>, formula: impl Fn(&T) -> Expr, probes: &[Probe]) {
    let mut spans = Vec::from_iter(probes.iter().map(|_| Span::new()));
    items.retain(|item| {
        let slopes = Slopes::of(&formula(item));
        let mut is_independent = false;
        for (span, probe) in spans.iter_mut().zip(probes) {
            is_independent |= span.insert(probe.wavy_row(&slopes));
        }
        is_independent
    });
}
