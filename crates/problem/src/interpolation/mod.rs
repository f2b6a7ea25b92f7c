//! From the rows of a table to a function: a spline if they fill a grid, and otherwise a surface through scattered points.

mod grid;
mod roughness;
mod scattered;
mod spline;

use rustc_hash::FxHashMap;
use seamline_expr::Tabulated;

use self::grid::Grid;
use crate::problem::describe;

/// The numbers of a table.
pub(crate) struct Rows {
    /// The headings of the arguments.
    pub(crate) names: Vec<String>,
    /// A column for each argument.
    pub(crate) arguments: Vec<Vec<f64>>,
    pub(crate) values: Vec<f64>,
    /// The line of the file that each row is on.
    pub(crate) lines: Vec<u64>,
    /// Whether all arguments are coordinates of space, so that distances along them compare.
    pub(crate) are_positions: bool,
}

/// Why a table gives no function.
pub(crate) struct Unfit {
    pub(crate) cause: String,
    pub(crate) help: String,
}

impl Unfit {
    fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: help.into() }
    }
}

impl Rows {
    /// The function that passes through all rows.
    pub(crate) fn interpolate(&self, name: &str, is_smooth: bool) -> Result<Tabulated, Unfit> {
        let axes = Vec::from_iter(self.arguments.iter().map(|column| distinct(column)));
        if let Some((name, _)) = self.names.iter().zip(&axes).find(|(_, axis)| axis.len() < 2) {
            let help = "every column but the last is an argument; remove one that does not vary";
            return Err(Unfit::new(format!("expected at least 2 different values of `{name}`"), help));
        }
        if let Some((name, _)) =
            self.names.iter().zip(&axes).find(|(_, axis)| !(axis[axis.len() - 1] - axis[0]).is_normal())
        {
            return Err(Unfit::new(format!("the range of `{name}` is too large or too small"), "choose another unit"));
        }
        if axes.len() == 1 {
            self.check_order()?;
        }
        let size = axes.iter().map(Vec::len).fold(1, usize::saturating_mul);
        if size <= self.values.len() {
            return Ok(self.on_grid(axes)?.into_function(name, &self.names, is_smooth));
        }
        self.check_distinct()?;
        if axes.len() > 2 {
            let cause = format!("its {} rows do not fill the grid of {size} points that they span", self.values.len());
            return Err(Unfit::new(cause, "scattered points may have 2 arguments; with more, give every combination"));
        }
        scattered::function(name, self, is_smooth)
    }

    /// Refuses a lone argument that does not only rise or only fall, which is the sign of a slip or of a second curve.
    fn check_order(&self) -> Result<(), Unfit> {
        let column = &self.arguments[0];
        let steps = || column.windows(2).map(|pair| pair[1] - pair[0]);
        let rises = 2 * steps().filter(|&step| step > 0.0).count() >= steps().filter(|&step| step != 0.0).count();
        let Some(before) = steps().position(|step| step == 0.0 || (step > 0.0) != rises) else { return Ok(()) };
        if column[before] == column[before + 1] {
            return Err(self.repeat(before, before + 1));
        }
        let cause = format!(
            "row {}: `{}` is not sorted, as {:?} follows {:?}",
            self.lines[before + 1],
            self.names[0],
            column[before + 1],
            column[before]
        );
        Err(Unfit::new(cause, "check these rows for a slip, or sort the table by its first column"))
    }

    fn check_distinct(&self) -> Result<(), Unfit> {
        let mut seen = FxHashMap::default();
        for row in 0..self.values.len() {
            if let Some(earlier) = seen.insert(Vec::from_iter(self.arguments.iter().map(|own| key(own[row]))), row) {
                return Err(self.repeat(earlier, row));
            }
        }
        Ok(())
    }

    /// The rows in their places on a grid. There are at least as many as it has points.
    fn on_grid(&self, axes: Vec<Vec<f64>>) -> Result<Grid, Unfit> {
        let mut places = vec![0; self.values.len()];
        for (axis, column) in axes.iter().zip(&self.arguments) {
            let positions = FxHashMap::from_iter(axis.iter().map(|&value| key(value)).zip(0..));
            places.iter_mut().zip(column).for_each(|(place, &x)| *place = *place * axis.len() + positions[&key(x)]);
        }
        let mut values = vec![f64::NAN; axes.iter().map(Vec::len).product()];
        for (row, (&place, &value)) in places.iter().zip(&self.values).enumerate() {
            if !std::mem::replace(&mut values[place], value).is_nan() {
                return Err(self.repeat(places.iter().position(|&other| other == place).unwrap_or(row), row));
            }
        }
        Ok(Grid { axes, values })
    }

    fn repeat(&self, earlier: usize, later: usize) -> Unfit {
        let point = describe(&self.names, self.arguments.iter().map(|column| &column[later]));
        let cause = format!("row {}: {point} is repeated from row {}", self.lines[later], self.lines[earlier]);
        Unfit::new(cause, "a function has one value at each point; for a step, move one of the two points a little")
    }
}

/// A number as the key of a map. The bits are mixed, since round numbers differ only in their highest ones.
fn key(number: f64) -> u64 {
    // Adding zero turns -0 into 0.
    let bits = (number + 0.0).to_bits();
    bits ^ (bits >> 32)
}

/// The different values of a column, ascending.
fn distinct(column: &[f64]) -> Vec<f64> {
    let mut values =
        Vec::from_iter(FxHashMap::from_iter(column.iter().map(|&value| (key(value), value))).into_values());
    values.sort_by(f64::total_cmp);
    values
}

/// The least and the greatest of some numbers.
fn range(values: &[f64]) -> [f64; 2] {
    values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &value| [low.min(value), high.max(value)])
}
