//! The units in a table's header, and how to bring a column to the problem's own.

/// The coherent SI units: those with no prefix, factor or offset. `C` and `F` are left out, as they are mostly degrees.
const SI_UNITS: [&str; 33] = [
    "m", "s", "kg", "K", "A", "mol", "cd", "rad", "sr", "Hz", "N", "Pa", "J", "W", "V", "ohm", "Ohm", "Ω", "S", "Wb",
    "T", "H", "lm", "lx", "Bq", "Gy", "Sv", "kelvin", "pascal", "newton", "watt", "joule", "volt",
];
/// Coulomb and farad, which are unmistakable in a product such as `C/m^2`.
const SI_UNITS_IN_PRODUCTS: [&str; 2] = ["C", "F"];
/// The SI units that a coordinate or a time can have, in the ways that people spell them.
const SI_AXIS_UNITS: [&str; 12] =
    ["m", "metre", "metres", "meter", "meters", "s", "sec", "secs", "second", "seconds", "rad", "radians"];
/// Other symbols for lengths and times. They tell a row of units in a comment from a remark.
const OTHER_AXIS_UNITS: [&str; 15] =
    ["km", "cm", "mm", "um", "µm", "μm", "nm", "in", "ft", "ms", "us", "min", "h", "d", "yr"];
/// The ways to say that a column has no unit.
const NO_UNIT: [&str; 7] = ["1", "-", "–", "a.u.", "dimensionless", "nondimensional", "unitless"];

/// How to take the numbers of a column: the problem's value is `scale * number + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    /// The size of the table's unit in the problem's, such as 60 for minutes in a problem that counts seconds.
    pub scale: f64,
    /// The problem's value at the table's zero, such as 273.15 for degrees Celsius in a problem in kelvins.
    pub offset: f64,
}

impl Conversion {
    /// Takes numbers as they are written.
    pub const IDENTITY: Self = Self { scale: 1.0, offset: 0.0 };

    pub(super) fn apply(self, number: f64) -> f64 {
        if self == Self::IDENTITY { number } else { self.scale * number + self.offset }
    }
}

/// Whether a coordinate or a time in this unit needs no conversion to SI. In `x/H`, `H` is a height and no henry.
pub(super) fn is_plain_for_an_axis(unit: &str) -> bool {
    SI_AXIS_UNITS.contains(&unit) || NO_UNIT.contains(&unit)
}

/// Whether a word is a common unit of length or time.
pub(super) fn is_symbol_of_an_axis(word: &str) -> bool {
    SI_AXIS_UNITS.contains(&word) || OTHER_AXIS_UNITS.contains(&word)
}

/// Whether a unit is a product of powers of coherent SI units, such as `W/(m^2 K)` or `kg m-3`.
pub(super) fn is_plain(unit: &str) -> bool {
    let unit = unit.replace("**", "^");
    let factors = Vec::from_iter(unit.split(['*', '/', '·', '⋅', '.', ' ', '(', ')']).filter(|part| !part.is_empty()));
    let is_si = |factor: &&str| {
        let symbol = factor.trim_end_matches(|c: char| c.is_numeric() || "^-−⁻{}".contains(c));
        *factor == "1"
            || SI_UNITS.contains(&symbol)
            || SI_AXIS_UNITS.contains(&symbol)
            || (factors.len() > 1 && SI_UNITS_IN_PRODUCTS.contains(&symbol))
    };
    NO_UNIT.contains(&unit.as_str()) || factors.iter().all(is_si)
}

/// A unit less the brackets around it, if they hold all of it. `None` if nothing is left.
pub(super) fn unbracketed(text: &str) -> Option<&str> {
    let text = text.trim();
    let round = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let square = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    // In `(a)/(b)`, the first bracket closes before the end.
    let is_whole = |inner: &&str| inner.find([')', ']']) >= inner.find(['(', '[']);
    Some(round.or(square).filter(is_whole).unwrap_or(text).trim()).filter(|unit| !unit.is_empty())
}
