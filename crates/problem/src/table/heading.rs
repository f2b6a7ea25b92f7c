//! The parts of one column's heading, as in `T (degC) @ t=0.5`, and which headings answer to a name.

use super::units::unbracketed;

/// Words that say that a column is an uncertainty.
const UNCERTAINTY_WORDS: [&str; 17] = [
    "sigma",
    "σ",
    "sd",
    "std",
    "stdev",
    "stddev",
    "stderr",
    "se",
    "sem",
    "err",
    "error",
    "errors",
    "unc",
    "uncertainty",
    "noise",
    "deviation",
    "±",
];
/// Words that may go with those, besides the name of what is uncertain.
const QUALIFIERS: [&str; 7] = ["standard", "dev", "of", "in", "abs", "absolute", "measurement"];

/// The heading of one column.
#[derive(Clone, Debug)]
pub(super) struct Heading {
    /// All of it.
    pub(super) text: String,
}

impl Heading {
    /// What comes before any unit or `@`.
    fn name(&self) -> &str {
        let start = self.end_of_part();
        self.text[..self.text[start..].find(['(', '[', '@']).map_or(self.text.len(), |end| start + end)].trim()
    }

    /// The length of a leading `real(psi)` or `imag(psi)`, whose brackets hold no unit.
    fn end_of_part(&self) -> usize {
        let is_part = |word: &str| self.text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        self.text.find(')').filter(|_| is_part("real(") || is_part("imag(")).map_or(0, |end| end + 1)
    }

    /// What comes before a slash too, as in `x/m`.
    pub(super) fn name_before_slash(&self) -> &str {
        self.name().split('/').next().unwrap_or_default().trim()
    }

    /// The unit in brackets or after a slash. Brackets that list some of the `arguments`, as in `u(x, t)`, hold none.
    pub(super) fn unit(&self, arguments: &[&str]) -> Option<&str> {
        let text = self.text[self.end_of_part()..].split('@').next().unwrap_or_default();
        let (name, mut rest) = text.split_at(text.find(['(', '[', '/'])?);
        if let Some((list, after)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'))
            && !name.ends_with(' ')
            && list.split([',', ';']).all(|argument| arguments.contains(&argument.trim()))
        {
            rest = after.trim_start();
        }
        unbracketed(rest.strip_prefix('/').unwrap_or(rest))
    }

    /// What follows `variable=` after the `@`, which is how COMSOL says when a column holds.
    pub(super) fn setting(&self, variable: &str) -> Option<&str> {
        let (_, settings) = self.text.split_once('@')?;
        let mut pairs = settings.split([',', ';', ':']).filter_map(|setting| setting.split_once('='));
        let is_wanted = |name: &str| name == variable || name == "t" || name.eq_ignore_ascii_case("time");
        pairs.find(|(name, _)| is_wanted(name.trim())).map(|(_, value)| value.trim())
    }

    /// Whether it plainly names an uncertainty, as `sigma`, `u_err` and `std. dev. (K)` do and `sigma_xx` does not.
    pub(super) fn is_uncertainty(&self, quantities: &[&str]) -> bool {
        let mut name = self.name().replace("+/-", "±").replace('±', " ± ").to_lowercase();
        if let Some((before, _unit)) = name.split_once('/') {
            name = before.to_owned();
        }
        let words = |text: &str| Vec::from_iter(text.split([' ', '_', '.', '-']).map(str::to_lowercase));
        let of_quantities = Vec::from_iter(quantities.iter().flat_map(|quantity| words(quantity)));
        let is_uncertainty = |word: &String| UNCERTAINTY_WORDS.contains(&word.as_str());
        let fits = |word: &String| {
            word.is_empty()
                || is_uncertainty(word)
                || QUALIFIERS.contains(&word.as_str())
                || of_quantities.contains(word)
        };
        words(&name).iter().any(is_uncertainty) && words(&name).iter().all(fits)
    }
}

/// The indices of the headings that answer to a name, under the strictest reading that finds any.
///
/// Letter case counts only where it tells two of the `wanted` names apart, and `time` does for `t`.
pub(super) fn matches(headings: &[Heading], name: &str, wanted: &[&str]) -> Vec<usize> {
    let lower_case = name.to_lowercase();
    let is_caseless = |found: &str, word: &str| found.to_lowercase() == word && !wanted.contains(&found);
    let spellings: [&dyn Fn(&str) -> bool; 3] =
        [&|found| found == name, &|found| name == "t" && is_caseless(found, "time"), &|found| {
            is_caseless(found, &lower_case)
        }];
    for part in [Heading::name, Heading::name_before_slash, |heading: &Heading| heading.text.as_str()]
        as [fn(&Heading) -> &str; 3]
    {
        for is_spelt in spellings {
            let found = Vec::from_iter((0..headings.len()).filter(|&index| is_spelt(part(&headings[index]))));
            if !found.is_empty() {
                return found;
            }
        }
    }
    Vec::new()
}
