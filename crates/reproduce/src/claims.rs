//! Claims that one thing is lower than another, and the one rule that judges them all.

use std::num::NonZeroUsize;

use seamline_plot::text::figure;
use serde::Deserialize;

use crate::interval::{Interval, LOOKS, Look};
use crate::measure::Measure;
use crate::results::Findings;

/// A ratio within this factor of 1 is too small to matter.
const NEGLIGIBLE: f64 = 1.2;
/// A time is taken to be right within this factor.
const TIME_MARGIN: f64 = 1.1;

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

/// From the best for a claim to the worst.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Verdict {
    Holds,
    Inconclusive,
    /// Neither side is lower by a factor that matters.
    NoDifference,
    /// The side that should be lower is not so by a factor that matters, and may be higher by one.
    NoGain,
    Fails,
}

/// One operand of a claim's `lower`, against one of its `than`.
struct Comparison<'a> {
    lower: &'a Operand,
    than: &'a Operand,
    /// The seeds that both have.
    seeds: usize,
    /// On the logarithm of their ratio, or for cosines on their difference. The claim is that it is negative.
    interval: Option<Interval>,
    verdict: Verdict,
}

impl Operand {
    fn label(&self) -> Option<&str> {
        match self {
            Self::Constant(_) => None,
            Self::Row(label) => Some(label),
        }
    }
}

impl Claim {
    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        self.lower.iter().chain(&self.than).filter_map(Operand::label)
    }

    pub(crate) fn verdict(&self, findings: Findings) -> Verdict {
        self.worst(findings).map_or(Verdict::Inconclusive, |worst| worst.verdict)
    }

    /// The rows that keep the claim inconclusive, each with the number of seeds of its next look.
    pub(crate) fn next_looks(&self, findings: Findings) -> Vec<(&str, usize)> {
        let mut wanted = Vec::new();
        if self.measure != Measure::Time && self.verdict(findings) == Verdict::Inconclusive {
            for pair in self.comparisons(findings).filter(|pair| pair.verdict == Verdict::Inconclusive) {
                let labels = [pair.lower, pair.than].map(Operand::label).into_iter().flatten();
                wanted.extend(labels.filter_map(|label| Some((label, Look::next(pair.seeds)?.seeds))));
            }
        }
        wanted
    }

    /// The comparison that decides the verdict, in words.
    pub(crate) fn evidence(&self, findings: Findings) -> String {
        let Some(Comparison { lower, than, seeds, interval: Some(interval), .. }) = self.worst(findings) else {
            return format!("Too little has been measured: a verdict needs {} seeds.", LOOKS[0].seeds);
        };
        let name = |operand: &Operand| match operand {
            Operand::Constant(value) => value.to_string(),
            Operand::Row(label) => format!("“{label}”"),
        };
        let mut text = if self.deviation { "Deviation of the " } else { "The " }.to_owned() + &self.measure.name();
        text.extend(self.part.map(|part| format!(" in Ω{part}")));
        text += ": ";
        text.extend(self.factor.map(|factor| format!("{factor} times ")));
        let relation = if self.is_signed() { "minus" } else { "over" };
        let shown = |value: f64| figure(if self.is_signed() { value } else { value.exp() });
        let [centre, low, high] = [interval.centre, interval.low(), interval.high()].map(shown);
        text += &format!("{} {relation} {} is {centre} ({low} to {high})", name(lower), name(than));
        text.extend(Look::latest(seeds).map(|look| format!(", on {} seeds", look.seeds)));
        match self.lower.len() * self.than.len() {
            1 => text + ".",
            pairs => format!("{text}. That is the worst of {pairs} pairs."),
        }
    }

    /// Whether the measure may be negative, so that its ratios mean nothing.
    fn is_signed(&self) -> bool {
        self.measure == Measure::TermCosine
    }

    /// The pair with the worst verdict, and among those the one whose interval reaches highest.
    fn worst(&self, findings: Findings) -> Option<Comparison<'_>> {
        let reach = |pair: &Comparison| pair.interval.map_or(f64::INFINITY, Interval::high);
        self.comparisons(findings).max_by(|a, b| a.verdict.cmp(&b.verdict).then(reach(a).total_cmp(&reach(b))))
    }

    fn comparisons(&self, findings: Findings) -> impl Iterator<Item = Comparison<'_>> {
        self.lower.iter().flat_map(move |lower| self.than.iter().map(move |than| self.compare(lower, than, findings)))
    }

    fn compare<'a>(&self, lower: &'a Operand, than: &'a Operand, findings: Findings) -> Comparison<'a> {
        let pairs = self.paired(lower, than, findings);
        let interval = self.interval(&pairs);
        let is_plain_ratio = !self.is_signed() && self.factor.is_none() && lower.label().and(than.label()).is_some();
        let verdict = match interval {
            Some(interval) if interval.high() < 0.0 => Verdict::Holds,
            Some(interval) if interval.low() > 0.0 => Verdict::Fails,
            Some(interval) if is_plain_ratio && interval.low() > -NEGLIGIBLE.ln() => {
                if interval.high() < NEGLIGIBLE.ln() { Verdict::NoDifference } else { Verdict::NoGain }
            }
            _ => Verdict::Inconclusive,
        };
        Comparison { lower, than, seeds: pairs.len(), interval, verdict }
    }

    /// The two operands' values for each seed that both have, the first with the claim's factor. Times make one pair.
    fn paired(&self, lower: &Operand, than: &Operand, findings: Findings) -> Vec<(f64, f64)> {
        let part = self.part.map(|part| part.get() - 1);
        let value = |operand: &Operand, seed: Option<u64>| match (operand, seed) {
            (&Operand::Constant(value), _) => Some(value),
            (Operand::Row(label), None) => findings.time(label),
            (Operand::Row(label), Some(seed)) => findings.run(label, seed)?.value(self.measure, part),
        };
        let pair = |seed| Some((self.factor.unwrap_or(1.0) * value(lower, seed)?, value(than, seed)?));
        if self.measure == Measure::Time {
            return Vec::from_iter(pair(None));
        }
        let runs = lower.label().or(than.label()).into_iter().flat_map(|label| findings.runs(label));
        runs.filter_map(|record| pair(Some(record.seed))).collect()
    }

    fn interval(&self, pairs: &[(f64, f64)]) -> Option<Interval> {
        let contrast = |&(lower, than): &(f64, f64)| if self.is_signed() { lower - than } else { (lower / than).ln() };
        if self.measure == Measure::Time {
            return Some(Interval { centre: contrast(pairs.first()?), radius: 2.0 * TIME_MARGIN.ln() });
        }
        let look = Look::latest(pairs.len())?;
        if self.deviation {
            let (lower, than): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
            return Some(look.log_ratio_of_deviations(&lower, &than));
        }
        Some(look.mean(&Vec::from_iter(pairs.iter().map(contrast))))
    }
}

#[cfg(test)]
mod tests {
    use seamline_trainer::Stop;

    use super::*;
    use crate::measure::Record;

    /// A row's errors in the first subdomain, by seed. The seed matters more than the row.
    const ROWS: [(&str, &[f64]); 8] = [
        ("base", &[1.0, 10.0, 100.0, 1.0, 10.0]),
        ("double", &[2.0, 21.0, 190.0]),
        ("same", &[1.01, 9.9, 100.0]),
        ("no better", &[1.1, 12.0, 130.0]),
        ("noisy", &[0.5, 30.0, 100.0, 2.0]),
        ("slow to tell", &[1.5, 30.0, 200.0, 2.0, 25.0]),
        ("few", &[50.0, 500.0]),
        ("steady", &[1.0, 1.1, 1.2]),
    ];

    /// The second subdomain's error is always 1000. A cosine is the first error less 1.1.
    fn with<T>(claim: &str, query: impl Fn(&Claim, Findings) -> T) -> T {
        let mut records = Vec::new();
        for (row, errors) in ROWS {
            for (seed, &error) in (0..).zip(errors) {
                let measures = [(Measure::Error, vec![error, 1000.0]), (Measure::TermCosine, vec![error - 1.1])].into();
                records.push(Record { row: row.to_owned(), seed, steps: 0, stop: Stop::Steps, measures });
            }
        }
        // Pairs go by the seed, and not by the place in the file.
        let double = records.iter().position(|record| record.row == "double").unwrap();
        records.swap(double, double + 2);
        let claim = serde_yaml::from_str(&format!("{{says: it, {claim}}}")).unwrap();
        query(&claim, Findings { records: &records, times: None })
    }

    fn judge(lower: &str, than: &str, more: &str) -> Verdict {
        with(&format!("lower: [{lower}], than: [{than}], part: 1, {more}"), Claim::verdict)
    }

    #[test]
    fn the_interval_on_paired_ratios_decides() {
        assert_eq!(judge("base", "double", ""), Verdict::Holds);
        assert_eq!(judge("double", "base", ""), Verdict::Fails);
        assert_eq!(judge("same", "base", ""), Verdict::NoDifference);
        assert_eq!(judge("no better", "base", ""), Verdict::NoGain);
        assert_eq!(judge("base", "no better", ""), Verdict::Inconclusive);
        assert_eq!(judge("base", "slow to tell", ""), Verdict::Holds);
        assert_eq!(judge("base", "few", ""), Verdict::Inconclusive);
        assert_eq!(judge("base", "double", "measure: time"), Verdict::Inconclusive);
    }

    #[test]
    fn the_worst_pair_decides() {
        assert_eq!(judge("base", "double, noisy", ""), Verdict::Inconclusive);
        assert_eq!(judge("base", "same, noisy", ""), Verdict::NoDifference);
        assert_eq!(judge("double", "noisy, base", ""), Verdict::Fails);
        let evidence = with("lower: [base], than: [double, same], part: 1", Claim::evidence);
        assert!(evidence.contains("“base” over “same” is 1.00 (0.972 to 1.03), on 3 seeds"), "{evidence}");
    }

    #[test]
    fn a_claim_may_have_a_factor_a_constant_a_sign_or_a_deviation() {
        assert_eq!(judge("base", "double", "factor: 1.5"), Verdict::Holds);
        assert_eq!(judge("base", "double", "factor: 2"), Verdict::Inconclusive);
        assert_eq!(judge("base", "double", "factor: 5"), Verdict::Fails);
        assert_eq!(judge("steady", "2", ""), Verdict::Holds);
        assert_eq!(with("lower: [steady], than: [2]", Claim::verdict), Verdict::Fails);
        assert_eq!(judge("steady", "0.3", "measure: term cosine"), Verdict::Holds);
        assert_eq!(judge("steady", "0", "measure: term cosine"), Verdict::Inconclusive);
        assert_eq!(judge("steady", "base", "deviation: true"), Verdict::Holds);
        assert_eq!(judge("base", "double", "deviation: true"), Verdict::Inconclusive);
    }

    #[test]
    fn only_the_undecided_pairs_of_an_inconclusive_claim_want_seeds() {
        let wanted = |than: &str| {
            with(&format!("lower: [base], than: [{than}], part: 1"), |claim, findings| {
                format!("{:?}", claim.next_looks(findings))
            })
        };
        assert_eq!(wanted("double, noisy"), r#"[("base", 5), ("noisy", 5)]"#);
        assert_eq!(wanted("few"), r#"[("base", 3), ("few", 3)]"#);
        assert_eq!(wanted("same, noisy"), "[]");
    }
}
