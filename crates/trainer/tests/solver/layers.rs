//! The layers that `docs/architecture.md` promises.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

fn crates() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The text of a file, or of all files under a folder.
fn text_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| text_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The name that follows each `prefix` in a text.
fn names_after<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(prefix).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next())
}

#[test]
fn no_modules_of_the_trainer_import_each_other_in_a_circle() {
    let mut imports = BTreeMap::new();
    for entry in fs::read_dir(crates().join("trainer/src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let text = text_of(&path);
        let others = names_after(&text, "use crate::").filter(|name| *name != module).map(String::from);
        imports.insert(module.clone(), BTreeSet::from_iter(others));
    }
    assert!(imports["driver"].contains("method"));
    // A module that imports none of the rest is in no circle.
    let is_lowest = |used: &BTreeSet<String>, rest: &BTreeMap<_, _>| used.iter().all(|name| !rest.contains_key(name));
    while let Some(lowest) = imports.keys().find(|module| is_lowest(&imports[*module], &imports)).cloned() {
        imports.remove(&lowest);
    }
    assert!(imports.is_empty(), "there is a circle among {imports:#?}");
}

/// The crates of the workspace that one is built from, at any depth.
fn dependencies(name: &str) -> BTreeSet<String> {
    let manifest = text_of(&crates().join(name.replace('-', "_")).join("Cargo.toml"));
    let table = manifest.split("\n[").find(|table| table.starts_with("dependencies]")).unwrap_or_default();
    names_after(table, "\nseamline-")
        .flat_map(|direct| dependencies(direct).into_iter().chain([direct.into()]))
        .collect()
}

#[test]
fn results_and_reports_are_built_without_the_trainer() {
    for name in ["results", "report"] {
        let below = dependencies(name);
        assert!(below.contains("model") && !below.contains("trainer"), "{name}: {below:?}");
    }
}
