//! Where a problem comes from, and what is laid over it before it is read.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seamline_expr::Closure;

use crate::builtin::Builtin;
use crate::diagnostics::{Diagnostic, Diagnostics, quoted};
use crate::problem::{Attachment, Problem};
use crate::yaml::{self, Document, Node};
use crate::{limits, read};

/// A problem file that is yet to be read, with any overrides. All errors wait for [`Loader::load`].
#[derive(Clone, Debug)]
pub struct Loader {
    origin: Origin,
    builtins: &'static [Builtin],
    assignments: Vec<String>,
    files: Vec<Attachment>,
    closures: Vec<(String, Closure)>,
    is_saved: bool,
}

#[derive(Clone, Debug)]
enum Origin {
    Named(PathBuf),
    Text(Arc<Document>),
}

impl Problem {
    /// The problem's text and files, to be changed and loaded again with no use of the disk.
    pub fn source(&self) -> Loader {
        Loader {
            files: self.files.clone(),
            closures: self.closures.clone(),
            ..Loader::from_text(&self.name, &self.text, "")
        }
    }
}

impl Loader {
    /// The built-in of that name, or else the file at that path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Self {
        Self {
            origin: Origin::Named(name_or_path.as_ref().to_owned()),
            builtins: &[],
            assignments: Vec::new(),
            files: Vec::new(),
            closures: Vec::new(),
            is_saved: false,
        }
    }

    /// A problem held in memory. Diagnostics call it `label`; its paths are relative to `base_dir`.
    pub fn from_text(label: &str, text: &str, base_dir: impl AsRef<Path>) -> Self {
        let document = document(label, text.as_bytes(), base_dir.as_ref());
        Self {
            origin: Origin::Text(document),
            builtins: &[],
            assignments: Vec::new(),
            files: Vec::new(),
            closures: Vec::new(),
            is_saved: false,
        }
    }

    /// With the built-in problems that [`Loader::open`] and `extends` may name. By default there are none.
    #[must_use]
    pub fn with_builtins(self, builtins: &'static [Builtin]) -> Self {
        Self { builtins, ..self }
    }

    /// Reads the problem of a run folder, which must open even if an earlier version solved it.
    ///
    /// What a new file is refused for as ambiguous is let through. A table's numbers are taken as written whatever their
    /// unit, a column of uncertainties is ignored, and equations may leave it unclear what an interface is to match.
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
        self.closures.push((name.into(), Closure::new(function)));
        self
    }

    pub(crate) fn with_closures(self, closures: Vec<(String, Closure)>) -> Self {
        Self { closures, ..self }
    }

    /// Reads and validates the problem.
    ///
    /// # Errors
    ///
    /// All the independent faults found, each with its place.
    pub fn load(&self) -> Result<Problem, Diagnostics> {
        let context = read::Context { files: &self.files, closures: &self.closures, is_saved: self.is_saved };
        read::problem(&self.tree()?, context)
    }

    /// The YAML, with `extends` and the overrides applied.
    pub(crate) fn tree(&self) -> Result<Node, Diagnostics> {
        let document = match &self.origin {
            Origin::Named(name) => fetch(name, Path::new(""), self.builtins)?,
            Origin::Text(document) => Arc::clone(document),
        };
        let mut root = extend(&document, 0, self.builtins)?;
        for assignment in &self.assignments {
            yaml::assign(&mut root, assignment)?;
        }
        Ok(root)
    }
}

/// Parses a document, and lays it over whatever it extends.
fn extend(document: &Arc<Document>, depth: usize, builtins: &[Builtin]) -> Result<Node, Diagnostics> {
    if document.text.len() > limits::FILE_BYTES {
        let (label, limit) = (&document.label, limits::FILE_BYTES);
        return Err(Diagnostic::new(format!("`{label}` is past the limit of {limit} bytes")).into());
    }
    let mut root = yaml::parse(document)?;
    if !root.is_map() {
        return Err(root.expected("a map with keys such as `coordinates` and `equations`").into());
    }
    let Some(parent) = root.remove("extends").filter(|parent| !parent.is_null()) else {
        return Ok(root);
    };
    let name = parent.as_text().ok_or_else(|| parent.expected("a built-in's name or a path"))?;
    if depth == limits::EXTENDS_DEPTH {
        let error = parent.error(format!("`extends` goes more than {depth} files deep"));
        return Err(error.with_help("no file may extend itself, even through others").into());
    }
    let base = fetch(Path::new(name), &document.directory, builtins).map_err(|e| e.at(parent.place.clone()))?;
    let mut base = extend(&base, depth + 1, builtins)?;
    yaml::merge(&mut base, root);
    Ok(base)
}

fn fetch(name: &Path, directory: &Path, builtins: &[Builtin]) -> Result<Arc<Document>, Diagnostic> {
    if let Some(builtin) = builtins.iter().find(|builtin| name.as_os_str() == builtin.name()) {
        return Ok(document(builtin.name(), builtin.file().as_bytes(), directory));
    }
    let path = directory.join(name);
    let label = path.display().to_string();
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

fn document(label: &str, bytes: &[u8], directory: &Path) -> Arc<Document> {
    let text = encoding_rs::UTF_8.decode(bytes).0.into_owned();
    Arc::new(Document { label: label.to_owned(), text, start: 0, directory: directory.to_owned() })
}
