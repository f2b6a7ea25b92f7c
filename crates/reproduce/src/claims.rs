//! Claims that one thing is lower than another, and the one rule that judges them all.

use std::num::NonZeroUsize;

use seamline_plot::statistics::deviation;
use seamline_plot::text::figure;
use serde::Deserialize;

use crate::measure::Measure;
use crate::results::Findings;

/// Three values all fall below three others of the same distribution once in 20 times. Fewer decide nothing.
const FEWEST_SEEDS: usize = 3;
/// A time is taken to be right within this factor.
const TIME_MARGIN: f64 = 1.1;
/// Likewise for a deviation. Of three normal values each, one is 2.09² times the other once in 20 times: F(2, 2) = 19.
const DEVIATION_MARGIN: f64 = 2.09;

/// That each of `lower`, times `factor`, is below each of `than`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Claim {
    /// Where the paper makes it. A claim with no section is this project's own.
    pub(crate) section: Option<String>,
    pub(crate) says: String,
    #[serde(default)]
    pub(crate) measure: Measure,
    /// The subdomain, numbered from 1; by default, the mean over all.
    part: Option<NonZeroUsize>,
    /// Whether it is about the measure's deviation over the seeds.
    #[serde(default)]
    deviation: bool,
    lower: Vec<Operand>,
    than: Vec<Operand>,
    factor: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Operand {
    Constant(f64),
    Row(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    Holds,
    Fails,
    Inconclusive,
}

impl Claim {
    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        self.lower.iter().chain(&self.than).filter_map(|operand| match operand {
            Operand::Constant(_) => None,
            Operand::Row(label) => Some(label.as_str()),
        })
    }

    /// It holds if every pair is in order whichever seeds are compared, and fails if some pair never is.
    pub(crate) fn verdict(&self, findings: Findings) -> Verdict {
        let factor = self.factor.unwrap_or(1.0);
        let compare = |lower, than| match self.range(lower, findings).zip(self.range(than, findings)) {
            Some(([_, high], [least, _])) if high * factor < least => Verdict::Holds,
            Some(([low, _], [_, most])) if low * factor > most => Verdict::Fails,
            _ => Verdict::Inconclusive,
        };
        let pairs = self.lower.iter().flat_map(|lower| self.than.iter().map(move |than| compare(lower, than)));
        let pairs = Vec::from_iter(pairs);
        [Verdict::Fails, Verdict::Inconclusive]
            .into_iter()
            .find(|worst| pairs.contains(worst))
            .unwrap_or(Verdict::Holds)
    }

    /// The comparison, with the numbers that decide it.
    pub(crate) fn evidence(&self, findings: Findings) -> String {
        let side = |operands: &[Operand]| {
            Vec::from_iter(operands.iter().map(|operand| self.describe(operand, findings))).join("; ")
        };
        let subject = if self.deviation { "The deviation of the" } else { "The" };
        let place = self.part.map_or(String::new(), |part| format!(" in Ω{part}"));
        let factor = self.factor.map_or(String::new(), |factor| format!(", times {factor},"));
        let measure = self.measure.name();
        let lower = side(&self.lower);
        let than = side(&self.than);
        format!("{subject} {measure}{place} of {lower}{factor} should be below {than}.")
    }

    fn values(&self, label: &str, findings: Findings) -> Vec<f64> {
        findings.values(label, self.measure, self.part.map(|part| part.get() - 1))
    }

    /// Where an operand lies, if enough was measured to tell.
    fn range(&self, operand: &Operand, findings: Findings) -> Option<[f64; 2]> {
        let within = |value: f64, margin: f64| [value / margin, value * margin];
        let values = match operand {
            &Operand::Constant(value) => return Some([value; 2]),
            Operand::Row(label) => self.values(label, findings),
        };
        match self.measure {
            Measure::Time => Some(within(*values.first()?, TIME_MARGIN)),
            _ if values.len() < FEWEST_SEEDS => None,
            _ if self.deviation => Some(within(deviation(&values)?, DEVIATION_MARGIN)),
            _ => Some(extremes(&values)),
        }
    }

    fn describe(&self, operand: &Operand, findings: Findings) -> String {
        let label = match operand {
            Operand::Constant(value) => return value.to_string(),
            Operand::Row(label) => label,
        };
        let values = self.values(label, findings);
        let numbers = match (&values[..], deviation(&values).filter(|_| self.deviation)) {
            ([], _) => "not measured".to_owned(),
            (&[only], _) | (_, Some(only)) => figure(only),
            _ => extremes(&values).map(figure).join(" to "),
        };
        format!("{label} ({numbers})")
    }
}

fn extremes(values: &[f64]) -> [f64; 2] {
    values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &value| [low.min(value), high.max(value)])
}

#[cfg(test)]
mod tests {
    use seamline_trainer::Stop;

    use super::*;
    use crate::measure::Record;

    /// The second subdomain's error is always 1.
    fn judge(claim: &str) -> Verdict {
        let rows: [(&str, &[f64]); 4] =
            [("a", &[0.1, 0.11, 0.12]), ("b", &[0.2, 0.3, 0.4]), ("c", &[0.11, 0.5, 0.9]), ("few", &[5.0, 6.0])];
        let record = |row: &str, error| {
            let measures = [(Measure::Error, vec![error, 1.0])].into();
            Record { row: row.to_owned(), seed: 0, steps: 0, stop: Stop::Steps, measures }
        };
        let records = Vec::from_iter(rows.iter().flat_map(|(row, errors)| errors.iter().map(|&e| record(row, e))));
        let claim: Claim = serde_yaml::from_str(&format!("{{says: it, {claim}}}")).unwrap();
        claim.verdict(Findings { records: &records, times: None })
    }

    #[test]
    fn only_ranges_that_are_apart_decide() {
        assert_eq!(judge("lower: [a], than: [b]"), Verdict::Holds);
        assert_eq!(judge("lower: [b], than: [a]"), Verdict::Fails);
        assert_eq!(judge("lower: [a], than: [b, c]"), Verdict::Inconclusive);
        assert_eq!(judge("lower: [b], than: [c, a]"), Verdict::Fails);
        assert_eq!(judge("lower: [a], than: [few]"), Verdict::Inconclusive);
        assert_eq!(judge("lower: [a], than: [b], measure: time"), Verdict::Inconclusive);
    }

    #[test]
    fn a_claim_may_have_a_factor_a_part_a_constant_or_a_deviation() {
        assert_eq!(judge("lower: [a], than: [b], part: 1, factor: 1.5"), Verdict::Holds);
        assert_eq!(judge("lower: [a], than: [b], part: 1, factor: 5"), Verdict::Fails);
        assert_eq!(judge("lower: [a], than: [0.5], part: 1"), Verdict::Holds);
        assert_eq!(judge("lower: [a], than: [0.5]"), Verdict::Fails);
        assert_eq!(judge("lower: [a], than: [c], deviation: true"), Verdict::Holds);
        assert_eq!(judge("lower: [b], than: [c], deviation: true"), Verdict::Inconclusive);
    }
}
