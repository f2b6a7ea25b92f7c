//! Quadrature and root finding in one variable.

use std::f64::consts::TAU;

use crate::quadrature::gauss_on;

/// Enough halvings to bring an interval down to rounding.
const HALVINGS: usize = 60;

/// The nodes and weights of the four-point Gauss-Legendre rule on an interval.
pub(crate) fn gauss(interval: [f64; 2]) -> impl Iterator<Item = (f64, f64)> {
    gauss_on(interval, 4)
}

/// Integrates by the Gauss-Legendre rule on equal panels.
pub(crate) fn integrate(interval: [f64; 2], panels: usize, f: impl Fn(f64) -> f64) -> f64 {
    divide(interval, panels).flat_map(gauss).map(|(x, weight)| weight * f(x)).sum()
}

/// Equal parts of an interval.
pub(crate) fn divide(interval: [f64; 2], parts: usize) -> impl Iterator<Item = [f64; 2]> {
    (0..parts).map(move |i| [i, i + 1].map(|end| lerp(interval, end as f64 / parts as f64)))
}

pub(crate) fn lerp([start, end]: [f64; 2], fraction: f64) -> f64 {
    start + fraction * (end - start)
}

/// The intervals between neighbouring values.
pub(crate) fn intervals<T: Copy>(cuts: &[T]) -> impl Iterator<Item = [T; 2]> {
    cuts.windows(2).map(|pair| [pair[0], pair[1]])
}

/// The ends of an interval and the cuts inside it, ascending and more than `gap` apart.
pub(crate) fn partition([start, end]: [f64; 2], cuts: impl IntoIterator<Item = f64>, gap: f64) -> Vec<f64> {
    let inside = cuts.into_iter().filter(|&cut| start + gap < cut && cut < end - gap);
    let mut cuts: Vec<_> = inside.chain([start, end]).collect();
    cuts.sort_by(f64::total_cmp);
    cuts.dedup_by(|next, kept| *next - *kept <= gap);
    cuts
}

/// The interval of an ascending table that holds `value`, and how far along it the value lies.
pub(crate) fn look_up(table: &[f64], value: f64) -> (usize, f64) {
    let i = table.partition_point(|&entry| entry <= value).clamp(1, table.len() - 1) - 1;
    (i, ((value - table[i]) / (table[i + 1] - table[i]).max(f64::MIN_POSITIVE)).min(1.0))
}

/// Where a test that holds at `yes` and fails at `no` changes, to rounding. The test holds at the result.
pub fn bisect(mut yes: f64, mut no: f64, test: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..HALVINGS {
        let middle = yes.midpoint(no);
        *(if test(middle) { &mut yes } else { &mut no }) = middle;
    }
    yes
}

/// The root of a smooth function whose `values` at the ends of an interval differ in sign.
///
/// This is regula falsi with the scaling of Anderson and Björck, which keeps the root bracketed.
pub(crate) fn find_root(interval: [f64; 2], values: [f64; 2], f: impl Fn(f64) -> f64) -> f64 {
    let [mut kept, mut latest] = interval;
    let [mut kept_value, mut latest_value] = values;
    let resolution = f64::EPSILON * kept.abs().max(latest.abs());
    for _ in 0..HALVINGS {
        if latest_value == 0.0 {
            break;
        }
        let next = lerp([latest, kept], latest_value / (latest_value - kept_value));
        if (next - latest).abs() <= resolution {
            return next;
        }
        let value = f(next);
        if (value < 0.0) == (latest_value < 0.0) {
            // Where the function is nearly level, the ratio says little, and the Illinois method's half is safer.
            let ratio = 1.0 - value / latest_value;
            kept_value *= ratio.max(0.5);
        } else {
            kept = latest;
            kept_value = latest_value;
        }
        latest = next;
        latest_value = value;
    }
    latest
}

/// The place of the minimum of a function with one valley, by ternary search.
pub(crate) fn minimise(mut interval: [f64; 2], f: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..HALVINGS {
        let (left, right) = (lerp(interval, 0.4), lerp(interval, 0.6));
        interval = if f(left) < f(right) { [interval[0], right] } else { [left, interval[1]] };
    }
    lerp(interval, 0.5)
}

/// The angles at which a periodic function changes sign, or starts or stops being zero.
///
/// `samples` are its values at equal steps from angle 0. Values within `tolerance` count as zero,
/// and merely touching zero is not a change.
pub(crate) fn sign_changes(samples: &[f64], tolerance: f64, f: impl Fn(f64) -> f64) -> Vec<f64> {
    let count = samples.len();
    let step = TAU / count as f64;
    let sign = |value: f64| if value.abs() <= tolerance { 0 } else { value.signum() as i8 };
    let mut changes = Vec::new();
    for i in 0..count {
        let values = [i + count - 1, i, i + 1].map(|j| samples[j % count]);
        let [before, here, after] = [-1.0, 0.0, 1.0].map(|shift| (i as f64 + shift) * step);
        let root = |from, to, side: i8| bisect(from, to, |x| f64::from(side) * f(x) > 0.0);
        let leaves_zero = |to| bisect(here, to, |x| sign(f(x)) == 0);
        match values.map(sign) {
            [_, side @ (-1 | 1), next] if next == -side => changes.push(root(here, after, side)),
            [0, 0, 0] => {}
            [0, 0, _] => changes.push(leaves_zero(after)),
            [_, 0, 0] => changes.push(leaves_zero(before)),
            [side, 0, next] if next == -side => changes.push(root(before, after, side)),
            [side, own, next] if next == side && own != -side && may_dip_to_zero(values) => {
                let height = |x| f64::from(side) * f(x);
                let bottom = minimise([before, after], height);
                if height(bottom) < -tolerance {
                    changes.extend([root(before, bottom, side), root(after, bottom, side)]);
                }
            }
            _ => {}
        }
    }
    changes.into_iter().map(|angle| angle.rem_euclid(TAU)).collect()
}

/// Whether the middle sample is a valley steep enough to hide a pair of roots.
fn may_dip_to_zero(values: [f64; 3]) -> bool {
    let [before, here, after] = values.map(f64::abs);
    here < before && here <= after && here < (before - here) + (after - here)
}

/// The item at a fraction of the total weight, and the fraction of the way through that item.
pub(crate) fn pick<T>(items: &[T], weight: impl Fn(&T) -> f64, fraction: f64) -> Option<(&T, f64)> {
    let (last, others) = items.split_last()?;
    let mut left = fraction * items.iter().map(&weight).sum::<f64>();
    for item in others {
        if left < weight(item) {
            return Some((item, left / weight(item)));
        }
        left -= weight(item);
    }
    Some((last, (left / weight(last)).min(1.0)))
}
