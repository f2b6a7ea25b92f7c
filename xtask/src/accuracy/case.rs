//! The rows of `benchmarks/accuracy.yaml`, and those of the folders `hard` and `outside` beside it.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::deepxde;
use crate::workspace;

/// The tables of the docs page, in its order.
#[derive(Clone, Copy, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Table {
    #[default]
    Targets,
    Cases,
    Further,
    DeepXde,
    Speed,
    Hard,
    Outside,
}

impl Table {
    pub(super) const ALL: [Self; 7] =
        [Self::Targets, Self::Cases, Self::Further, Self::DeepXde, Self::Speed, Self::Hard, Self::Outside];

    /// As in the file, in `--only` and in the page's markers.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Targets => "targets",
            Self::Cases => "cases",
            Self::Further => "further",
            Self::DeepXde => "deepxde",
            Self::Speed => "speed",
            Self::Hard => "hard",
            Self::Outside => "outside",
        }
    }

    pub(super) fn has_descriptions(self) -> bool {
        matches!(self, Self::Further | Self::Outside)
    }
}

/// The head of the file explains the keys.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    pub(super) name: String,
    #[serde(skip)]
    pub(super) table: Table,
    pub(super) problem: String,
    #[serde(default)]
    set: Vec<String>,
    pub(super) offset: Option<f64>,
    pub(super) deepxde: Option<deepxde::Settings>,
    #[serde(default)]
    pub(super) meshes: Vec<f64>,
    pub(super) same_as: Option<String>,
}

impl Case {
    /// The arguments that state the problem.
    pub(super) fn arguments(&self) -> impl Iterator<Item = String> {
        [self.problem.clone()].into_iter().chain(self.set.iter().map(|assignment| format!("--set={assignment}")))
    }

    /// The problem's file.
    pub(super) fn text(&self) -> Result<String> {
        fs::read_to_string(workspace::root().join(&self.problem))
            .with_context(|| format!("cannot read {}", self.problem))
    }

    /// The comment on the first line of the problem's file.
    pub(super) fn description(&self) -> Result<String> {
        let path = &self.problem;
        let text = self.text()?;
        let comment = text.lines().next().and_then(|line| line.strip_prefix('#'));
        Ok(comment.with_context(|| format!("{path} must start with a comment that describes it"))?.trim().to_owned())
    }
}

pub(super) fn load_all() -> Result<Vec<Case>> {
    let tables: BTreeMap<Table, Vec<Case>> = workspace::read_data(&workspace::root().join("benchmarks/accuracy.yaml"))?;
    let label = |(table, cases): (Table, Vec<Case>)| cases.into_iter().map(move |case| Case { table, ..case });
    let mut cases = Vec::from_iter(tables.into_iter().flat_map(label));
    for table in [Table::Hard, Table::Outside] {
        let folder = format!("benchmarks/{}", table.name());
        for file in workspace::entries(&workspace::root().join(&folder))? {
            if let Some(stem) = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".yaml")) {
                let name = format!("{}-{stem}", table.name());
                cases.push(Case { name, table, problem: format!("{folder}/{stem}.yaml"), ..Case::default() });
            }
        }
    }
    Ok(cases)
}

/// The rows that `--only` names, where a table's name stands for all of its rows.
pub(super) fn select<'a>(cases: &'a [Case], only: &[String]) -> Result<Vec<&'a Case>> {
    let mut names = Vec::new();
    for wanted in only {
        let rows =
            Vec::from_iter(cases.iter().filter(|case| case.table.name() == wanted).map(|case| case.name.clone()));
        names.extend(if rows.is_empty() { vec![wanted.clone()] } else { rows });
    }
    workspace::select(cases, &names, |case| &case.name)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use seamline_pde_zoo::Source;

    use super::*;
    use crate::accuracy::score::Expected;

    #[test]
    fn every_row_has_its_own_name_and_a_problem_with_a_known_answer() {
        let cases = load_all().unwrap();
        assert_eq!(BTreeSet::from_iter(cases.iter().map(|case| &case.name)).len(), cases.len());
        for case in &cases {
            let file = workspace::root().join(&case.problem);
            let source = if file.exists() { Source::open(file) } else { Source::open(&case.problem) };
            let has_reference = case.set.iter().fold(source, Source::set).load().unwrap().reference.is_some();
            let needs_reference = match case.table {
                Table::Speed | Table::Hard | Table::Outside => Expected::read(case).unwrap().error.is_some(),
                _ => true,
            };
            assert!(has_reference || !needs_reference, "{}", case.name);
            assert!(case.same_as.iter().all(|name| cases.iter().any(|other| other.name == *name)), "{}", case.name);
            assert_eq!(case.deepxde.is_some(), case.table == Table::DeepXde, "{}", case.name);
            assert!(!case.table.has_descriptions() || case.description().is_ok(), "{}", case.name);
        }
    }

    #[test]
    fn only_takes_rows_and_tables() {
        let cases = load_all().unwrap();
        let chosen = select(&cases, &["deepxde".into(), "robin".into()]).unwrap();
        let names = Vec::from_iter(chosen.iter().map(|case| &case.name));
        assert_eq!(names, ["robin", "deepxde-l-shape", "deepxde-robin", "deepxde-cantilever", "deepxde-neumann-hole"]);
        assert!(select(&cases, &["nothing".into()]).is_err());
    }
}
