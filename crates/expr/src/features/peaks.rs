//! The boxes that are too wide for a few Gauss points to integrate a peak or a front in them.

use super::suspects::Suspects;
use crate::graph::Graph;
use crate::interval::{Interval, Region, Tape};
use crate::{Expr, MAX_AXES};

/// A box is too wide if the bound on a peak's slope would cross the peak's range this many times in it.
/// That allows `exp(-x^2)` from -2 to 2, or `exp(-x)` from 0 to 16. Eight Gauss points find either area to 1e-4.
const MOST_CROSSINGS: f64 = 16.0;

/// A box holds only the tail of a peak if that changes in it by less than this share of its height.
const NEGLIGIBLE: f64 = 1e-6;

/// The most parts into which a box is divided.
const MOST_PARTS: usize = 32;

/// The subformulas of the coordinates alone that peak where some formulas have a peak, a dip or a front.
pub struct Peaks(Vec<Peak>);

struct Peak {
    tape: Tape,
    /// The width of its range over the domain.
    height: f64,
}

impl Peaks {
    /// `domain` has an interval for each coordinate, time included. A pole is no peak.
    pub fn new<'a>(formulas: impl IntoIterator<Item = &'a Expr>, domain: &[[f64; 2]]) -> Self {
        let domain = Interval::region(domain);
        let tapes = Suspects::new(&Graph::new(formulas), &domain).peaks.into_iter().map(|own| Tape::new(&own.formula));
        let peaks = tapes.map(|tape| Peak { height: tape.enclose(&domain).values.width(), tape });
        Self(peaks.filter(|peak| peak.height.is_finite()).collect())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A box divided into parts that resolve the peaks, as far as 32 parts can. A box that does so itself is its one part.
    pub fn resolving_parts(&self, intervals: &[[f64; 2]]) -> Vec<Vec<[f64; 2]>> {
        let with_need = |part: Region| (part, self.worst_axis(&part));
        let mut parts = vec![with_need(Interval::region(intervals))];
        while parts.len() < MOST_PARTS {
            let needs = parts.iter().enumerate().filter_map(|(index, (_, need))| Some((index, (*need)?)));
            let Some((index, (axis, _))) = needs.max_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b)) else { break };
            let (parent, _) = parts.swap_remove(index);
            for side in parent[axis].halves() {
                let mut half = parent;
                half[axis] = side;
                parts.push(with_need(half));
            }
        }
        let to_intervals = |part: &Region| part[..intervals.len()].iter().map(|side| [side.low, side.high]).collect();
        parts.iter().map(|(part, _)| to_intervals(part)).collect()
    }

    /// Of the axes along which a box is too wide, the one on which a peak may change by most of its height, and that share.
    fn worst_axis(&self, region: &Region) -> Option<(usize, f64)> {
        let of_peak = |peak: &Peak| {
            let enclosure = peak.tape.enclose(region);
            let (range, changes) = (enclosure.values.width(), enclosure.changes(region));
            let axis = (0..MAX_AXES).max_by(|&a, &b| changes[a].total_cmp(&changes[b]))?;
            let is_too_wide = changes[axis].is_finite() && changes[axis] > MOST_CROSSINGS * range;
            (is_too_wide && range > NEGLIGIBLE * peak.height).then_some((axis, changes[axis] / peak.height))
        };
        self.0.iter().filter_map(of_peak).max_by(|(_, a), (_, b)| a.total_cmp(b))
    }
}

impl std::fmt::Debug for Peaks {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} peaks", self.0.len())
    }
}
