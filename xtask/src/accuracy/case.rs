//! The rows of `benchmarks/accuracy.yaml`.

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
}

impl Table {
    pub(super) const ALL: [Self; 4] = [Self::Targets, Self::Cases, Self::Further, Self::DeepXde];

    /// As in the file, in `--only` and in the page's markers.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Targets => "targets",
            Self::Cases => "cases",
            Self::Further => "further",
            Self::DeepXde => "deepxde",
        }
    }

    pub(super) fn seeds(self) -> &'static [u64] {
        match self {
            Self::Targets => &[12, 123, 1234],
            Self::Cases | Self::Further | Self::DeepXde => &[12],
        }
    }
}

/// The head of the file explains the keys.
#[derive(Deserialize)]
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
}

impl Case {
    /// The arguments that state the problem.
    pub(super) fn arguments(&self) -> impl Iterator<Item = String> {
        [self.problem.clone()].into_iter().chain(self.set.iter().map(|assignment| format!("--set={assignment}")))
    }

    /// The comment on the first line of the problem's file.
    pub(super) fn description(&self) -> Result<String> {
        let path = &self.problem;
        let text = fs::read_to_string(workspace::root().join(path)).with_context(|| format!("cannot read {path}"))?;
        let comment = text.lines().next().and_then(|line| line.strip_prefix('#'));
        Ok(comment.with_context(|| format!("{path} must start with a comment that describes it"))?.trim().to_owned())
    }
}

pub(super) fn load_all() -> Result<Vec<Case>> {
    let tables: BTreeMap<Table, Vec<Case>> = workspace::read_data(&workspace::root().join("benchmarks/accuracy.yaml"))?;
    let label = |(table, cases): (Table, Vec<Case>)| cases.into_iter().map(move |case| Case { table, ..case });
    Ok(tables.into_iter().flat_map(label).collect())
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

    #[test]
    fn every_row_has_its_own_name_and_a_problem_with_a_reference() {
        let cases = load_all().unwrap();
        assert_eq!(BTreeSet::from_iter(cases.iter().map(|case| &case.name)).len(), cases.len());
        for case in &cases {
            let file = workspace::root().join(&case.problem);
            let source = if file.exists() { Source::open(file) } else { Source::open(&case.problem) };
            assert!(case.set.iter().fold(source, Source::set).load().unwrap().reference.is_some(), "{}", case.name);
            assert_eq!(case.deepxde.is_some(), case.table == Table::DeepXde, "{}", case.name);
            assert!(case.table != Table::Further || case.description().is_ok(), "{}", case.name);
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
