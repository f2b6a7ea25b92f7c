//! The YAML form of a plan.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use seamline_pde_zoo::builtins;
use serde::Deserialize;
use serde_yaml::{Mapping, Value};

use crate::plan::assignment;
use crate::{Error, Plan, Row};

/// The longest file, in bytes.
const LONGEST: usize = 1 << 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with keys such as `problem` and `rows`")]
struct Written {
    problem: String,
    seeds: Option<Vec<u64>>,
    #[serde(default)]
    set: Mapping,
    rows: Option<Vec<WrittenRow>>,
    #[serde(default)]
    vary: Mapping,
    #[serde(default)]
    notes: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with `label` and `set`")]
struct WrittenRow {
    label: String,
    #[serde(default)]
    set: Mapping,
    #[serde(default)]
    notes: Value,
}

type Cause = Box<dyn std::error::Error>;

impl Plan {
    /// Reads a plan. A problem file that it names is relative to it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        read(path).map_err(|cause| Error::File { path: path.to_owned(), cause: cause.to_string() })
    }
}

fn read(path: &Path) -> Result<Plan, Cause> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(LONGEST as u64 + 1).read_to_end(&mut bytes)? > LONGEST {
        return Err(format!("it is past the limit of {LONGEST} bytes").into());
    }
    let Written { problem, seeds, set, rows, vary, notes } =
        serde_yaml::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?;

    let is_builtin = builtins().iter().any(|builtin| builtin.name() == problem);
    let mut plan = Plan::new(if is_builtin { problem.into() } else { path.with_file_name("").join(problem) });
    plan.notes = notes;
    plan.seeds = seeds.unwrap_or(plan.seeds);
    let row = |WrittenRow { label, set, notes }| Ok(Row { label, assignments: assignments(&set)?, notes });
    plan.rows = rows.map_or(Ok(plan.rows), |rows| rows.into_iter().map(row).collect::<Result<_, Cause>>())?;
    let shared = assignments(&set)?;
    for row in &mut plan.rows {
        row.assignments.splice(..0, shared.iter().cloned());
    }
    for (key, values) in &vary {
        let key = key_path(key)?;
        plan.vary(key, values.as_sequence().ok_or(format!("vary: expected a list of values for `{key}`"))?)?;
    }
    Ok(plan)
}

fn assignments(set: &Mapping) -> Result<Vec<String>, Cause> {
    set.iter().map(|(key, value)| Ok(assignment(key_path(key)?, value)?)).collect()
}

fn key_path(key: &Value) -> Result<&str, Cause> {
    Ok(key.as_str().ok_or(format!("expected a key such as `net.rank`, found {key:?}"))?)
}
