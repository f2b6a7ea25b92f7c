//! The families of problems in `benchmarks/calibration`: problem files in which `${...}` stands for a random number.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::workspace::{self, entries};

pub(super) struct Family {
    /// The name of its folder.
    kind: String,
    name: String,
    template: String,
}

pub(super) struct Problem {
    pub(super) kind: String,
    pub(super) family: String,
    /// The family's name and the round.
    pub(super) name: String,
    /// How many problems of the family came before it.
    pub(super) round: usize,
    pub(super) seed: u64,
    /// A number from 0 to 1, for the choices of how it is run.
    pub(super) chance: f64,
    pub(super) text: String,
}

pub(super) fn load_all() -> Result<Vec<Family>> {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut families = Vec::new();
    for folder in entries(&workspace::root().join("benchmarks/calibration"))?.iter().filter(|path| path.is_dir()) {
        for file in entries(folder)? {
            let template = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
            families.push(Family { kind: stem(folder), name: stem(&file), template });
        }
    }
    Ok(families)
}

/// Those of the first `count` problems whose kind or family is in `only`, or all of them if that is empty.
pub(super) fn generate(families: &[Family], seed: u64, count: usize, only: &[String]) -> Result<Vec<Problem>> {
    for wanted in only {
        let known = families.iter().any(|family| family.is_called(wanted));
        ensure!(known, "--only: expected a folder or a file's stem in benchmarks/calibration; found `{wanted}`");
    }
    let turns = families.iter().cycle().take(count).enumerate();
    turns
        .filter(|(_, family)| only.is_empty() || only.iter().any(|wanted| family.is_called(wanted)))
        .map(|(index, family)| family.draw(seed, index / families.len()).with_context(|| family.name.clone()))
        .collect()
}

impl Family {
    fn is_called(&self, name: &str) -> bool {
        self.kind == name || self.name == name
    }

    /// The problem depends on the family's name and not on its place, so a new family leaves the others as they were.
    fn draw(&self, seed: u64, round: usize) -> Result<Problem> {
        let name = format!("{}-{}", self.name, round + 1);
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(name.bytes().fold(0, |stream: u64, byte| stream.wrapping_mul(131).wrapping_add(byte.into())));
        let chance = rng.random();
        let text = fill(&self.template, &mut rng)?;
        Ok(Problem { kind: self.kind.clone(), family: self.name.clone(), name, round, seed, chance, text })
    }
}

fn fill(template: &str, rng: &mut ChaCha8Rng) -> Result<String> {
    let mut parts = template.split("${");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (distribution, rest) = part.split_once('}').context("expected `}` after `${`")?;
        text += &number(distribution, rng).with_context(|| format!("cannot draw from `{distribution}`"))?;
        text += rest;
    }
    Ok(text)
}

fn number(distribution: &str, rng: &mut ChaCha8Rng) -> Result<String> {
    let share: f64 = rng.random();
    let value = match Vec::from_iter(distribution.split_whitespace())[..] {
        ["uniform", low, high] => (1.0 - share) * low.parse::<f64>()? + share * high.parse::<f64>()?,
        ["log", low, high] => low.parse::<f64>()?.powf(1.0 - share) * high.parse::<f64>()?.powf(share),
        ["one-of", ref choices @ ..] if !choices.is_empty() => {
            return Ok(choices[(share * choices.len() as f64) as usize].to_owned());
        }
        _ => bail!("expected `uniform LOW HIGH`, `log LOW HIGH` or `one-of A B ...`"),
    };
    Ok(format!("{value:.3e}"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use seamline_pde_zoo::Source;

    use super::*;

    #[test]
    fn every_family_has_its_own_name_and_gives_a_valid_problem() {
        let families = load_all().unwrap();
        let problems = generate(&families, 1, families.len(), &[]).unwrap();
        assert_eq!(BTreeSet::from_iter(problems.iter().map(|problem| &problem.name)).len(), families.len());
        let folder = tempfile::tempdir().unwrap();
        for problem in problems {
            let file = folder.path().join(format!("{}.yaml", problem.name));
            fs::write(&file, &problem.text).unwrap();
            assert!(Source::open(file).load().unwrap().reference.is_some(), "{}", problem.name);
        }
    }

    #[test]
    fn a_problem_depends_on_its_seed_and_not_on_the_selection() {
        let families = load_all().unwrap();
        let second_rail = |seed, only: &[String]| {
            let problems = generate(&families, seed, 300, only).unwrap();
            problems.into_iter().find(|problem| problem.name == "rail-2").unwrap().text
        };
        assert_eq!(second_rail(1, &[]), second_rail(1, &["fourth-order".into()]));
        assert_ne!(second_rail(1, &[]), second_rail(2, &[]));
        assert!(generate(&families, 1, 300, &["nothing".into()]).is_err());
    }
}
