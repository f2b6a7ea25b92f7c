//! Extra inputs that give a dense network the singular shapes that solutions take at a corner.

use seamline_expr::{Binary, Expr, Unary, Var};
use serde::{Deserialize, Serialize};

/// A corner of a plane domain, or an edge of a solid that runs along the third axis.
///
/// With `w` the complex position relative to the corner, solutions of elliptic equations behave there like
/// `w^exponent`, or like `w^exponent log w` if the exponent is whole. A jump in the data has exponent zero.
/// Exponent -1 stands for the centre of a hole, around which they behave like `log |w|` and `1 / w`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Corner {
    /// The two axes of its plane.
    pub axes: [usize; 2],
    /// Its position along them.
    pub apex: [f64; 2],
    /// Points into the domain along the bisector. Its length is the distance at which `|w|` is about one.
    pub inward: [f64; 2],
    /// The branch cut runs from the apex against `inward`. This is one over its length in units of `inward`, so zero
    /// for a cut without end. A short one stays inside a hole.
    pub shortness: f64,
    /// The power of `w`.
    pub exponent: f64,
    /// Where an edge begins and ends along the third axis, if the solid goes on beyond. Its inputs vanish there.
    pub ends: [Option<f64>; 2],
}

impl Corner {
    /// The real and imaginary parts of the singular function; for a jump, the angle alone.
    pub fn inputs(&self) -> Vec<Expr> {
        let [x, y] = [0, 1].map(|i| Expr::var(Var::Coordinate(self.axes[i])) - self.apex[i]);
        let mut inputs = self.in_plane(&x, &y);
        for (end, direction) in self.ends.into_iter().zip([1.0, -1.0]).filter_map(|(end, sign)| Some((end?, sign))) {
            // The cube of the cosine of the angle to the edge, seen from its end, fades with two derivatives.
            let along = (Expr::var(Var::Coordinate(3 - self.axes[0] - self.axes[1])) - end) * direction;
            let distance = (&x * &x + &y * &y + &along * &along + 1e-60).apply(Unary::Sqrt);
            let cosine = along.combine(Binary::Max, &0.0.into()) / distance;
            inputs.iter_mut().for_each(|input| *input = &*input * &cosine * &cosine * &cosine);
        }
        inputs
    }

    fn in_plane(&self, x: &Expr, y: &Expr) -> Vec<Expr> {
        let [c, s] = self.inward.map(|component| component / self.inward[0].hypot(self.inward[1]).powi(2));
        let (along, across) = (x * c + y * s, y * c - x * s);
        // w = z / (1 + shortness z). The tiny term keeps the logarithm finite at the apex.
        let polar =
            |re: &Expr, im: &Expr| ((re * re + im * im + 1e-60).apply(Unary::Log) * 0.5, im.combine(Binary::Atan2, re));
        let (top, bottom) =
            (polar(&along, &across), polar(&(&along * self.shortness + 1.0), &(&across * self.shortness)));
        let (log_radius, angle) = (top.0 - bottom.0, top.1 - bottom.1);
        if self.exponent == 0.0 {
            return vec![angle];
        }
        let power = (&log_radius * self.exponent).apply(Unary::Exp);
        let [re, im] = [Unary::Cos, Unary::Sin].map(|wave| &power * (&angle * self.exponent).apply(wave));
        if self.exponent < 0.0 {
            return vec![log_radius, re, im];
        }
        if self.exponent.fract() == 0.0 {
            return vec![&re * &log_radius - &im * &angle, &im * &log_radius + &re * &angle];
        }
        vec![re, im]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_are_harmonic_and_finite_at_the_apex() {
        for (exponent, shortness) in [(0.0, 0.0), (0.0, 4.0), (2.0 / 3.0, 3.0), (2.0, 0.0), (-1.0, 0.0)] {
            let corner =
                Corner { axes: [0, 1], apex: [0.3, -0.2], inward: [0.5, 1.0], shortness, exponent, ends: [None; 2] };
            for input in corner.inputs() {
                let at =
                    |formula: &Expr, point: [f64; 2]| formula.eval(|var| point[usize::from(var == Var::Coordinate(1))]);
                let [xx, yy] = [0, 1].map(|axis| at(&input.diff(axis).diff(axis), [0.7, 0.4]));
                assert!(xx.abs() > 1e-3 && (xx + yy).abs() < 1e-12, "{corner:?}: {xx} {yy}");
                assert!(at(&input, corner.apex).is_finite());
            }
        }
    }
}
