//! Where a problem comes from, and what is laid over it before it is read.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seamline_expr::Closure;

use crate::builtin::Builtin;
use crate::diagnostics::{Diagnostic, Diagnostics, quoted};
use crate::problem::Problem;
use crate::specification::{Part, Resources, Specification};
use crate::yaml::{self, Document, Node};
use crate::{limits, read};

/// A problem that is yet to be read, with any overrides. All errors wait for [`Loader::load`].
#[derive(Clone, Debug)]
pub struct Loader {
    origin: Origin,
    builtins: &'static [Builtin],
    /// The overrides, each `key.path=value`.
    assignments: Vec<String>,
    resources: Resources,
    /// Whether the problem comes from a run folder.
    is_saved: bool,
}

#[derive(Clone, Debug)]
enum Origin {
    /// A built-in's name, or a file's path.
    Named(PathBuf),
    Text(Arc<Document>),
    /// The keys of a specification.
    Keys(serde_yaml::Value),
}

impl Problem {
    /// The problem's text and files, to be loaded again with overrides and with no use of the disk.
    pub fn source(&self) -> Loader {
        Loader { resources: self.specification.resources.clone(), ..Loader::from_text(&self.name, &self.text, "") }
    }
}

impl From<Specification> for Loader {
    fn from(specification: Specification) -> Self {
        Self::from_keys(specification.write(), specification.resources)
    }
}

impl Loader {
    fn new(origin: Origin) -> Self {
        Self { origin, builtins: &[], assignments: Vec::new(), resources: Resources::default(), is_saved: false }
    }

    /// The built-in of that name, or else the file at that path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Self {
        Self::new(Origin::Named(name_or_path.as_ref().to_owned()))
    }

    /// A problem held in memory. Diagnostics call it `label`; its paths are relative to `base_dir`.
    pub fn from_text(label: &str, text: &str, base_dir: impl AsRef<Path>) -> Self {
        Self::new(Origin::Text(document(label, text.as_bytes(), base_dir.as_ref())))
    }

    /// A problem as a tree with the keys of a file, such as a Python dict. Its paths are relative to the working
    /// directory. Unlike a [`Specification`], it can hold a `null` that removes a key of what it `extends`.
    pub fn from_keys(keys: serde_yaml::Value, resources: Resources) -> Self {
        Self { resources, ..Self::new(Origin::Keys(keys)) }
    }

    /// With the built-in problems that [`Loader::open`] and `extends` may name. By default there are none.
    #[must_use]
    pub fn with_builtins(self, builtins: &'static [Builtin]) -> Self {
        Self { builtins, ..self }
    }

    /// Reads the problem of a run folder, which must open even if an earlier version solved it.
    ///
    /// The checks for ambiguous input are skipped. A table's numbers are taken as written whatever their unit, an
    /// unused column of uncertainties is ignored, and equations may leave it unclear what an interface is to match.
    #[must_use]
    pub fn saved(self) -> Self {
        Self { is_saved: true, ..self }
    }

    /// Overrides one value, as in `training.phases.0.steps=1000`. The value is YAML, and `null`
    /// removes the key.
    #[must_use]
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.assignments.push(assignment.into());
        self
    }

    /// Gives a name, for formulas to use, to a function of the coordinates and then any time. It cannot be
    /// differentiated, and a problem that has one cannot be saved.
    #[must_use]
    pub fn closure(
        mut self,
        name: impl Into<String>,
        function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.resources.closures.push((name.into(), Closure::new(function)));
        self
    }

    /// Reads and validates the problem.
    ///
    /// # Errors
    ///
    /// All the independent faults found, each with its place.
    pub fn load(&self) -> Result<Problem, Diagnostics> {
        let mut paths = Vec::new();
        let mut problem = read::problem(&self.tree(&mut paths)?, &self.resources, self.is_saved)?;
        // A run's own copy of its problem is replaced with the run.
        if !self.is_saved {
            problem.parts.read_from = paths;
        }
        Ok(problem)
    }

    /// The YAML, with `extends` and the overrides applied. The files that are read are added to `paths`.
    pub(crate) fn tree(&self, paths: &mut Vec<PathBuf>) -> Result<Node, Diagnostics> {
        let own = match &self.origin {
            Origin::Named(name) => parse(&fetch(name, Path::new(""), self.builtins, paths)?)?,
            Origin::Text(document) => parse(document)?,
            Origin::Keys(keys) => {
                let root = yaml::from_value(Specification::LABEL, keys)?;
                // A run folder holds the problem as a file, which must not be too long to read again.
                check_length(root.place.document())?;
                root
            }
        };
        let mut root = extend(own, 0, self.builtins, paths)?;
        for assignment in &self.assignments {
            yaml::assign(&mut root, assignment)?;
        }
        Ok(root)
    }
}

fn check_length(document: &Document) -> Result<(), Diagnostic> {
    if document.text.len() > limits::FILE_BYTES {
        return Err(Diagnostic::new(format!("`{}` is past the limit of {} bytes", document.label, limits::FILE_BYTES)));
    }
    Ok(())
}

fn parse(document: &Arc<Document>) -> Result<Node, Diagnostics> {
    check_length(document)?;
    let root = yaml::parse(document)?;
    if !root.is_map() {
        return Err(root.expected("a map with keys such as `coordinates` and `equations`").into());
    }
    Ok(root)
}

/// Lays a tree over whatever it extends. `depth` counts the files that extend this one.
fn extend(mut root: Node, depth: usize, builtins: &[Builtin], paths: &mut Vec<PathBuf>) -> Result<Node, Diagnostics> {
    let Some(parent) = root.remove("extends").filter(|parent| !parent.is_null()) else {
        return Ok(root);
    };
    let name = parent.as_text().ok_or_else(|| parent.expected("a built-in's name or a path"))?;
    if depth == limits::EXTENDS_DEPTH {
        let error = parent.error(format!("`extends` goes more than {depth} files deep"));
        return Err(error.with_help("no file may extend itself, even through others").into());
    }
    let directory = &parent.place.document().directory;
    let base = fetch(Path::new(name), directory, builtins, paths).map_err(|error| error.at(parent.place.clone()))?;
    let mut base = extend(parse(&base)?, depth + 1, builtins, paths)?;
    yaml::merge(&mut base, root);
    Ok(base)
}

/// The built-in of that name, or else the file at that path from the directory.
fn fetch(
    name: &Path,
    directory: &Path,
    builtins: &[Builtin],
    paths: &mut Vec<PathBuf>,
) -> Result<Arc<Document>, Diagnostic> {
    if let Some(builtin) = builtins.iter().find(|builtin| name.as_os_str() == builtin.name()) {
        return Ok(document(builtin.name(), builtin.file().as_bytes(), directory));
    }
    let path = directory.join(name);
    let label = path.display().to_string();
    paths.push(path.clone());
    let mut bytes = Vec::new();
    // Twice the limit and more, so that a long file is still too long once decoded from UTF-16.
    let most = 2 * limits::FILE_BYTES as u64 + 4;
    match File::open(&path).and_then(|file| file.take(most).read_to_end(&mut bytes)) {
        Ok(_) => Ok(document(&label, &bytes, path.parent().unwrap_or(directory))),
        Err(error) if error.kind() == io::ErrorKind::NotFound && !builtins.is_empty() => {
            let names: Vec<&str> = builtins.iter().map(Builtin::name).collect();
            Err(Diagnostic::new(format!("there is no file or built-in problem `{label}`"))
                .with_help(format!("the built-ins are {}", quoted(&names))))
        }
        Err(error) => Err(Diagnostic::new(format!("cannot read `{label}`: {error}"))),
    }
}

/// A document from bytes in UTF-8, or in UTF-16 with a byte order mark.
fn document(label: &str, bytes: &[u8], directory: &Path) -> Arc<Document> {
    let text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    Arc::new(Document { label: label.to_owned(), text, start: 0, directory: directory.to_owned() })
}
