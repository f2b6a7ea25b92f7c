//! Cuts a line into panels, graded towards the places where a [`Watch`] reaches a level.
//!
//! A place on the line is an angle from 0 to π, whose cosine is the position. Equal panels then crowd at the ends, as
//! Gauss points do.

use std::f64::consts::PI;

use seamline_expr::{Onset, Watch};

/// A panel is halved at most so often, which leaves about the rounding of a position.
const MOST_HALVINGS: i32 = 40;

/// A lone jump or kink is found to within a panel that has been halved so often.
const HALVINGS_AT_A_SWITCH: i32 = 10;

/// A line is not cut into more panels than this. Its misfit is then rough at the site's own points too.
const MOST_PANELS: usize = 2000;

/// The end of a panel.
pub(super) struct End {
    pub(super) angle: f64,
    /// The operand of each watch.
    pub(super) operands: Vec<f64>,
}

/// The angles that cut a line into so many equal panels.
pub(super) fn equal_angles(panels: usize) -> Vec<f64> {
    (0..=panels).map(|end| PI * end as f64 / panels as f64).collect()
}

/// Halves equal panels until none may hide anything. `ends_at` finds the operands at some angles.
pub(super) fn graded(watches: &[Watch], mut ends: Vec<End>, ends_at: impl Fn(&[f64]) -> Vec<End>) -> Vec<End> {
    let first_width = ends[1].angle;
    while ends.len() <= MOST_PANELS {
        let widths = Vec::from_iter(ends.windows(2).map(|pair| (pair[1].angle - pair[0].angle) / first_width));
        let is_wider = |panel: usize, halvings: i32| widths[panel] > 1.5 * 0.5f64.powi(halvings);
        let needs_halving = |&panel: &usize| {
            // The skirts of a peak reach into the panels beside it, so those may be only twice as wide.
            let neighbours = &widths[panel.saturating_sub(1)..widths.len().min(panel + 2)];
            let is_unbalanced = neighbours.iter().any(|other| widths[panel] > 3.0 * other);
            is_unbalanced || is_wider(panel, halvings_wanted(watches, &ends, panel))
        };
        let middles = (0..widths.len()).filter(needs_halving).map(|at| ends[at].angle.midpoint(ends[at + 1].angle));
        let middles = Vec::from_iter(middles);
        if middles.is_empty() {
            break;
        }
        ends.extend(ends_at(&middles));
        ends.sort_by(|a, b| a.angle.total_cmp(&b.angle));
    }
    ends
}

/// How often a panel should have been halved, given what may lie in it.
fn halvings_wanted(watches: &[Watch], ends: &[End], panel: usize) -> i32 {
    let mut switches = 0;
    for (number, watch) in watches.iter().enumerate() {
        let operand = |end: usize| ends.get(end).map_or(f64::NAN, |end| end.operands[number]);
        let may_turn_at = |end: usize| watch.may_turn(operand(end), &[operand(end.wrapping_sub(1)), operand(end + 1)]);
        if may_turn_at(panel) || may_turn_at(panel + 1) {
            return MOST_HALVINGS;
        }
        if watch.onset == Onset::Switch {
            switches += watch.crossings(operand(panel), operand(panel + 1));
        }
    }
    // Two switches in one panel may have a narrow piece between them.
    [0, HALVINGS_AT_A_SWITCH, MOST_HALVINGS][switches.min(2)]
}
