//! A function from values on a grid: a tensor product of linear or cubic splines.

use seamline_expr::{Interpolant, MAX_AXES, Partial, TABLE_SLACK, Tabulated};

use super::range;
use super::roughness::{self, RoughPoint};
use super::spline::{CUBIC, Splines};

/// By the number of arguments, the most kinks along an axis that all get the edge of a cell.
const FEW_KINKS: [usize; MAX_AXES + 1] = [0, 256, 32, 8, 4];
/// A smooth curve with at most this many inner rows gets the edge of a cell at each.
const FEW_JOINTS: usize = 16;
/// With more kinks than `FEW_KINKS`, a cell ends only where the values bend by over this share of their range.
const SHARP: f64 = 1e-3;
/// A curve with more sharp kinks than this gets the edge of a cell at none of them.
const MOST_SHARP_KINKS: usize = 4096;
/// A bend below this share of the range is rounding.
const STRAIGHT: f64 = 1e-12;

/// Values at all points of a grid.
pub(super) struct Grid {
    /// The values of each argument, ascending.
    pub(super) axes: Vec<Vec<f64>>,
    /// The last argument varies fastest.
    pub(super) values: Vec<f64>,
}

struct TensorSpline {
    axes: Vec<Axis>,
    coefficients: Vec<f64>,
}

struct Axis {
    splines: Splines,
    range: [f64; 2],
    /// The step in the coefficients from one spline to the next.
    stride: usize,
}

impl Grid {
    pub(super) fn into_function(mut self, name: &str, arguments: &[String], is_smooth: bool) -> Tabulated {
        let ranges = Vec::from_iter(self.axes.iter().map(|axis| range(axis)));
        let [least, greatest] = range(&self.values);
        let spread = greatest - least;
        let mut rough = Vec::new();
        let mut kinks = Vec::new();
        for axis in 0..self.axes.len() {
            let bends = self.largest_bends(axis);
            let (own, are_all) = self.kinks(axis, &bends, spread, is_smooth);
            kinks.push(own);
            if !are_all && range(&bends)[1] > roughness::SIGNIFICANT * spread {
                rough.extend(self.rough_points(axis, spread));
            }
        }

        let degree = if is_smooth { CUBIC } else { 1 };
        let mut axes = Vec::new();
        for (axis, sites) in self.axes.iter().enumerate() {
            let splines = Splines::new(sites, degree);
            let stride = self.stride(axis);
            if is_smooth {
                splines.solve(sites, &mut self.values, stride);
            }
            axes.push(Axis { splines, range: ranges[axis], stride });
        }
        Tabulated {
            name: name.to_owned(),
            arguments: arguments.to_vec(),
            spots: roughness::spots(rough, &ranges),
            knots: if axes.len() == 1 { self.axes.remove(0) } else { Vec::new() },
            interpolant: Box::new(TensorSpline { axes, coefficients: self.values }),
            highest_order: degree,
            ranges,
            kinks,
        }
    }

    fn stride(&self, axis: usize) -> usize {
        self.axes[axis + 1..].iter().map(Vec::len).product()
    }

    /// Visits each inner point along an axis with its position on that axis, its place among the values, and how far its
    /// value lies from the line through those of its two neighbours.
    fn for_each_bend(&self, axis: usize, mut visit: impl FnMut(usize, usize, f64)) {
        let sites = &self.axes[axis];
        let stride = self.stride(axis);
        for block in (0..self.values.len()).step_by(stride * sites.len()) {
            for site in 1..sites.len() - 1 {
                let share = (sites[site] - sites[site - 1]) / (sites[site + 1] - sites[site - 1]);
                for place in block + site * stride..block + (site + 1) * stride {
                    let [before, after] = [self.values[place - stride], self.values[place + stride]];
                    visit(site, place, (self.values[place] - before - share * (after - before)).abs());
                }
            }
        }
    }

    /// The largest bend at each position along an axis.
    fn largest_bends(&self, axis: usize) -> Vec<f64> {
        let mut bends = vec![0.0_f64; self.axes[axis].len()];
        self.for_each_bend(axis, |site, _, bend| bends[site] = bends[site].max(bend));
        bends
    }

    /// Where cells should end along an axis, and whether the function is a polynomial between those places.
    fn kinks(&self, axis: usize, bends: &[f64], spread: f64, is_smooth: bool) -> (Vec<f64>, bool) {
        let sites = &self.axes[axis];
        let above = |share: f64| {
            Vec::from_iter(sites.iter().zip(bends).filter(|(_, bend)| **bend > share * spread).map(|(site, _)| *site))
        };
        let is_curve = self.axes.len() == 1;
        if is_smooth {
            let are_few = is_curve && sites.len() <= FEW_JOINTS + 2;
            return (if are_few { sites[1..sites.len() - 1].to_vec() } else { Vec::new() }, are_few);
        }
        let few = FEW_KINKS[self.axes.len()];
        let all = above(STRAIGHT);
        if all.len() <= few {
            return (all, true);
        }
        let sharp = Some(above(SHARP)).filter(|sharp| sharp.len() <= if is_curve { MOST_SHARP_KINKS } else { few });
        (sharp.unwrap_or_default(), false)
    }

    fn rough_points(&self, axis: usize, spread: f64) -> Vec<RoughPoint> {
        let mut points = Vec::new();
        self.for_each_bend(axis, |_, place, bend| {
            let Some(mut point) = RoughPoint::new(Some(axis), bend / spread) else { return };
            for (other, sites) in self.axes.iter().enumerate() {
                let site = place / self.stride(other) % sites.len();
                point.position[other] = sites[site];
                point.volume *= (sites[(site + 1).min(sites.len() - 1)] - sites[site.saturating_sub(1)]) / 2.0;
            }
            points.push(point);
        });
        points
    }
}

impl Axis {
    fn excess(&self, x: f64) -> f64 {
        let [low, high] = self.range;
        (low - x).max(x - high).max(0.0) / (high - low)
    }
}

impl TensorSpline {
    /// The sum over the splines of the axes from `axis` on. `place` is the offset that the earlier axes give.
    fn sum(&self, splines: &[(usize, [f64; CUBIC + 1])], axis: usize, place: usize) -> f64 {
        let Some(own) = self.axes.get(axis) else { return self.coefficients[place] };
        let (first, weights) = &splines[axis];
        let term = |index: usize| weights[index] * self.sum(splines, axis + 1, place + (first + index) * own.stride);
        (0..=own.splines.degree).map(term).sum()
    }
}

impl Interpolant for TensorSpline {
    fn evaluate(&self, point: &[f64], partial: Partial) -> f64 {
        let mut splines = [(0, [0.0; CUBIC + 1]); MAX_AXES];
        for (index, (axis, &x)) in self.axes.iter().zip(point).enumerate() {
            let order = usize::from(partial.0[index]);
            let is_outside = axis.excess(x) > TABLE_SLACK;
            if is_outside && order > 0 {
                return 0.0;
            }
            // Just outside the table the last piece goes on, so that the end of the table is no kink.
            let slack = TABLE_SLACK * (axis.range[1] - axis.range[0]);
            splines[index] = axis.splines.at(x.clamp(axis.range[0] - slack, axis.range[1] + slack), order);
        }
        self.sum(&splines, 0, 0)
    }

    fn excess(&self, point: &[f64]) -> f64 {
        self.axes.iter().zip(point).map(|(axis, &x)| axis.excess(x)).fold(0.0, f64::max)
    }
}
