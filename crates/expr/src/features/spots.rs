//! Boxes around narrow features, by branch and bound.
//!
//! Samples in and around a box give the band of values that a solver would notice there. If the formula's enclosure
//! lies in that band, the box hides nothing. Otherwise it is halved. A box is a spot if it hides nothing itself, but
//! its samples leave the band of a larger box: that proves that the enclosure was not merely too wide.

use std::array;

use rustc_hash::FxHashMap;

use super::suspects::{Probe, Suspects};
use super::{Budget, MAX_SPOTS, SAMPLES, resolution, sample_points};
use crate::interval::{Enclosure, Interval, Region, Tape};
use crate::{Binary, Expr, MAX_AXES};

/// The widest gap between 6 Gauss points is 0.24 of the cell, so they meet whatever is wider than this fraction of it.
const GAUSS_GAP: f64 = 0.25;

/// A formula counts as a layer across an axis if over this fraction of its change in a box is along that axis.
const DOMINANT: f64 = 0.8;

/// The least share of the samples that must see a value. With fewer, luck would decide.
const LEAST_SHARE: f64 = 0.1;

/// A peak counts as seen where the formula has this fraction of its height.
const VISIBLE: f64 = 0.02;

/// Beside the highest peak of a formula, one with this fraction of its height is ignored. That cuts off the tails.
const NEGLIGIBLE: f64 = 1e-6;

/// A box holds only the flank of a peak if it rises less than this fraction as high as its surroundings.
const FLANK: f64 = 0.25;

/// How often boxes are halved to look for a small piece of a region whose large piece the samples see.
const EXPLORED_DEPTH: usize = 12;

/// Once this many boxes of the smallest size are undecided, the formula is degenerate along a curve, as `x == y` is.
const MAX_DEAD_ENDS: usize = 64;

/// Towards the tip of a wedge, spots shrink without end. Those near it are dropped below this fraction of the domain.
const SMALLEST_AT_TIP: f64 = 1.0 / 256.0;

/// A spot is near the tip of a wedge if it is within this many of its own widths of it.
const TIP_DISTANCE: f64 = 64.0;

/// Each curved switch is intersected with this many of those that follow it in the formulas.
const PAIRED_SWITCHES: usize = 4;

/// A conjunction with more spots than this is long and thin. Then it lies between two breaks or two curved switches,
/// which mark it without these spots.
const MOST_IN_CONJUNCTION: usize = 256;

/// A box around something narrow, and the positions in the graph of the operations that make it.
pub(super) struct Spot {
    pub(super) region: Region,
    pub(super) sources: Vec<usize>,
}

/// The distinct spots of all the suspects.
pub(super) fn find(suspects: &Suspects, domain: &Region, budget: &mut Budget) -> Vec<Spot> {
    let mut spots: Vec<Spot> = Vec::new();
    let mut positions = FxHashMap::default();
    // Adds the spots of a formula, and tells whether it has any.
    let mut search = |formula: &Expr, kind: Kind, sources: &[usize]| {
        let regions = Search::run(formula, kind, domain, budget);
        for &region in &regions {
            let key = region.map(|side| [side.low.to_bits(), side.high.to_bits()]);
            let position = *positions.entry(key).or_insert(spots.len());
            match spots.get_mut(position) {
                Some(spot) => spot.sources.extend(sources),
                None => spots.push(Spot { region, sources: sources.to_vec() }),
            }
        }
        !regions.is_empty()
    };
    for probe in &suspects.peaks {
        search(&probe.formula, Kind::Plain, &probe.sources);
    }
    for probe in &suspects.conjunctions {
        search(&probe.formula, Kind::Conjunction, &probe.sources);
    }
    let sides = |switch: &Probe| {
        let zero = Expr::constant(0.0);
        [switch.formula.combine(Binary::Less, &zero), zero.combine(Binary::Less, &switch.formula)]
    };
    let mut wide_switches = Vec::new();
    for switch in &suspects.curved_switches {
        // Both sides are searched, because the formula may be zero throughout one of them.
        let has_spots =
            sides(switch).map(|side| search(&side, Kind::SideOf(Tape::new(&switch.formula)), &switch.sources));
        if has_spots == [false; 2] {
            wide_switches.push(switch);
        }
    }
    // Two wide regions may have a thin one in common, as in `1 < x + y < 1.001`.
    for (index, first) in wide_switches.iter().enumerate() {
        for second in wide_switches[index + 1..].iter().take(PAIRED_SWITCHES) {
            let sources = [&first.sources[..], &second.sources].concat();
            for a in sides(first) {
                for b in sides(second) {
                    search(&(&a * b), Kind::Plain, &sources);
                }
            }
        }
    }
    if spots.len() > MAX_SPOTS {
        spots.truncate(MAX_SPOTS);
        budget.has_given_up = true;
    }
    spots
}

/// What the samples in and around a box show.
struct Survey {
    /// From the least to the greatest sample.
    range: Interval,
    /// The values that would not come as a surprise to a solver whose cell is the box.
    band: Interval,
}

/// What a searched formula stands for.
enum Kind {
    Plain,
    /// The test that this switch is positive, or that it is negative.
    SideOf(Tape),
    Conjunction,
}

/// The search of one formula. Its methods return `None` to end it.
struct Search<'a> {
    tape: Tape,
    kind: Kind,
    domain: &'a Region,
    budget: &'a mut Budget,
    spots: Vec<Region>,
    /// The boxes that were undecided at the smallest size.
    dead_ends: Vec<Region>,
    /// The widest range that any survey saw.
    height: f64,
    values: Vec<f64>,
}

impl<'a> Search<'a> {
    fn run(formula: &Expr, kind: Kind, domain: &'a Region, budget: &'a mut Budget) -> Vec<Region> {
        if budget.is_spent() {
            return Vec::new();
        }
        let mut search = Self {
            tape: Tape::new(formula),
            kind,
            domain,
            budget,
            spots: Vec::new(),
            dead_ends: Vec::new(),
            height: 0.0,
            values: Vec::new(),
        };
        if let Some(enclosure) = search.enclose(domain) {
            search.visit(domain, &enclosure, None, 0);
        }
        search.spots.iter().filter(|spot| !search.is_at_tip(spot)).copied().collect()
    }

    fn enclose(&mut self, region: &Region) -> Option<Enclosure> {
        self.budget.spend(&self.tape, Budget::ENCLOSURE)?;
        Some(self.tape.enclose(region))
    }

    /// Searches a box. `expected` is the common band of the larger boxes that may hide something, if there are any.
    fn visit(&mut self, region: &Region, bounds: &Enclosure, expected: Option<Interval>, depth: usize) -> Option<()> {
        let values = bounds.values;
        let is_settled = match expected {
            Some(band) => excess(values, band) <= NEGLIGIBLE * self.height,
            None => values.width() == 0.0 || (depth > 0 && !self.may_have_islands(region, depth)),
        };
        if is_settled || values.is_empty() {
            return Some(());
        }
        let survey = self.survey(region, bounds)?;
        if excess(values, survey.band) > 0.0 {
            let band = expected.map_or(survey.band, |band| band.intersection(survey.band));
            return self.split(region, bounds, Some(band), depth);
        }
        match expected {
            Some(band) => {
                let surprise = excess(survey.range, band);
                if surprise > 0.0 && excess(values, band) >= FLANK * surprise {
                    self.report(region, bounds)
                } else {
                    Some(())
                }
            }
            None if self.may_have_islands(region, depth) => self.split(region, bounds, None, depth),
            None => Some(()),
        }
    }

    /// Whether the region of a test may have a separate piece in the box. It has none if the switch is monotonic.
    fn may_have_islands(&self, region: &Region, depth: usize) -> bool {
        let (Kind::SideOf(switch), ..EXPLORED_DEPTH) = (&self.kind, depth) else { return false };
        let enclosure = switch.enclose(region);
        !(0..MAX_AXES).any(|axis| region[axis].width() > 0.0 && enclosure.is_monotonic(axis))
    }

    /// Halves the box along the axis on which the formula may change most, and visits the more varied half first.
    fn split(&mut self, region: &Region, bounds: &Enclosure, expected: Option<Interval>, depth: usize) -> Option<()> {
        let changes = bounds.changes(region);
        let share = |axis: usize| region[axis].width() / self.domain[axis].width();
        let axis = (0..MAX_AXES)
            .filter(|&axis| changes[axis] > 0.0 && region[axis].width() > resolution(self.domain[axis]))
            .max_by(|&a, &b| changes[a].total_cmp(&changes[b]).then(share(a).total_cmp(&share(b))));
        let Some(axis) = axis else { return self.stop_at(region, bounds) };
        let mut halves = Vec::with_capacity(2);
        for side in region[axis].halves() {
            let mut half = *region;
            half[axis] = side;
            halves.push((half, self.enclose(&half)?));
        }
        halves.sort_by(|a, b| b.1.values.width().total_cmp(&a.1.values.width()));
        halves.iter().try_for_each(|(half, bounds)| self.visit(half, bounds, expected, depth + 1))
    }

    /// Deals with a box that may hide something but cannot be halved.
    fn stop_at(&mut self, region: &Region, bounds: &Enclosure) -> Option<()> {
        if bounds.values.is_bounded() { self.report(region, bounds) } else { self.abandon() }
    }

    /// Ends the search and forgets its spots. If the formula is infinite somewhere, they are the flanks of that pole.
    fn abandon<T>(&mut self) -> Option<T> {
        self.spots.clear();
        None
    }

    /// Records a spot, or a dead end if the box is of the smallest size along an axis and the formula not smooth in it.
    fn report(&mut self, region: &Region, bounds: &Enclosure) -> Option<()> {
        let is_smallest =
            |(side, whole): (&Interval, &Interval)| 0.0 < side.width() && side.width() <= resolution(*whole);
        if !bounds.is_lipschitz && region.iter().zip(self.domain).any(is_smallest) {
            self.dead_ends.push(*region);
            return (self.dead_ends.len() < MAX_DEAD_ENDS).then_some(());
        }
        self.spots.push(*region);
        if matches!(self.kind, Kind::Conjunction) && self.spots.len() > MOST_IN_CONJUNCTION {
            return self.abandon();
        }
        if self.spots.len() > MAX_SPOTS { self.budget.give_up() } else { Some(()) }
    }

    /// Samples the box with its neighbours, so that the corner of something wide is not taken for something narrow.
    fn survey(&mut self, region: &Region, bounds: &Enclosure) -> Option<Survey> {
        self.budget.spend(&self.tape, SAMPLES)?;
        let around: Region = array::from_fn(|axis| widened(region[axis], 1.0).intersection(self.domain[axis]));
        let values = sample_points(around).map(|point| self.tape.evaluate(&point, &mut self.values));
        let mut samples: Vec<_> = values.filter(|value| !value.is_nan()).collect();
        samples.sort_by(f64::total_cmp);
        let (Some(&least), Some(&greatest)) = (samples.first(), samples.last()) else {
            return Some(Survey { range: Interval::ZERO, band: Interval::ALL });
        };
        let range = Interval::new(least, greatest);
        if !range.is_bounded() {
            return self.abandon();
        }
        self.height = self.height.max(range.width());

        // A layer across one axis can lie in the gap between two rows of points, so it takes a larger share to be seen.
        let changes = bounds.changes(region);
        let layer_axis = (0..MAX_AXES).find(|&axis| changes[axis] > DOMINANT * changes.iter().sum::<f64>());
        let gap_share = layer_axis.map_or(0.0, |axis| GAUSS_GAP * region[axis].width() / around[axis].width());
        let rare = (gap_share.max(LEAST_SHARE) * samples.len() as f64) as usize;
        let common = Interval::new(samples[rare], samples[samples.len() - 1 - rare]);
        let rounding = 16.0 * f64::EPSILON * common.magnitude();
        Some(Survey { range, band: widened(common, 1.0 / VISIBLE) + Interval::new(-rounding, rounding) })
    }

    fn is_at_tip(&self, spot: &Region) -> bool {
        let is_small = (0..MAX_AXES).any(|axis| spot[axis].width() < SMALLEST_AT_TIP * self.domain[axis].width());
        let is_near = |tip: &Region| {
            (0..MAX_AXES).all(|axis| !widened(spot[axis], TIP_DISTANCE).intersection(tip[axis]).is_empty())
        };
        is_small && self.dead_ends.iter().any(is_near)
    }
}

/// The interval with `widths` times its width added at each end.
fn widened(interval: Interval, widths: f64) -> Interval {
    let margin = widths * interval.width();
    Interval::new(interval.low - margin, interval.high + margin)
}

/// How far `values` reach beyond `band`, or zero.
fn excess(values: Interval, band: Interval) -> f64 {
    (values.high - band.high).max(band.low - values.low).max(0.0)
}
