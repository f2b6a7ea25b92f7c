//! The values of the ranges at which their sliders stop.

use seamline_pde_zoo::Range;
use seamline_plot::Slider;

use super::label;

/// The fewest and the most positions of a slider.
const POSITIONS: [usize; 2] = [3, 21];

/// The sliders of some ranges, and each setting that a page holds.
pub(super) struct Settings {
    pub(super) sliders: Vec<Slider>,
    /// For each of [`Slider::settings`], the value of each range.
    pub(super) values: Vec<Vec<f64>>,
    /// The values that are shown first.
    pub(super) start: Vec<f64>,
    /// Whether moving one slider puts the others back.
    pub(super) move_alone: bool,
}

impl Settings {
    /// As many positions as give about `most` settings. If even the fewest would give more, the sliders move alone.
    pub(super) fn new(ranges: &[Range], most: usize) -> Self {
        // With an odd count, one position is in the middle.
        let counts = || (POSITIONS[0]..=POSITIONS[1]).rev().step_by(2);
        let together = counts().find(|count| count.saturating_pow(ranges.len() as u32) <= most);
        let count = together.or_else(|| counts().find(|count| count * ranges.len() <= most)).unwrap_or(POSITIONS[0]);
        let move_alone = together.is_none() && ranges.len() > 1;
        let stops = Vec::from_iter(ranges.iter().map(|range| stops(range, count)));
        let slider = |(range, stops): (&Range, &Vec<f64>)| {
            let labels = stops.iter().map(|&value| label(std::slice::from_ref(range), &[value])).collect();
            let slider = Slider::new(&range.name, labels, count / 2);
            if move_alone { slider.moving_alone() } else { slider }
        };
        let sliders = Vec::from_iter(ranges.iter().zip(&stops).map(slider));
        let at = |positions: &Vec<usize>| stops.iter().zip(positions).map(|(own, &position)| own[position]).collect();
        let values = Slider::settings(&sliders).iter().map(at).collect();
        Self { sliders, values, start: at(&vec![count / 2; ranges.len()]), move_alone }
    }
}

/// Values at even steps along a range's scale. Those between the ends are round, so that their labels are exact.
fn stops(range: &Range, count: usize) -> Vec<f64> {
    let step = 2.0 / (count - 1) as f64;
    let stop = |index: usize| {
        let value = range.value(index as f64 * step - 1.0);
        let gap = (step / range.slope(value)).min(if range.is_logarithmic { value } else { f64::INFINITY });
        let unit = 10f64.powf((gap / 4.0).log10().floor());
        Some((value / unit).round() * unit).filter(|&round| range.contains(round)).unwrap_or(value)
    };
    [range.span[0]].into_iter().chain((1..count - 1).map(stop)).chain([range.span[1]]).collect()
}
