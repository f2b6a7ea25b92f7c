//! The files that a problem file names, which the problem then carries.

use std::cell::RefCell;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::File;
use super::meshes::Meshes;
use crate::limits;
use crate::problem::Attachment;
use crate::yaml::{Node, Place, Value};

const FOLDER: &str = "files/";
/// How much of the end of a file's name is kept, so that the extension is.
const NAME_CHARACTERS: usize = 60;

/// The files read so far.
pub(super) struct Files<'a> {
    /// Found by their names, before anything on disk.
    in_memory: &'a [Attachment],
    records: RefCell<Vec<ReadFile>>,
    pub(super) meshes: Meshes,
}

/// One file that has been read.
struct ReadFile {
    path: PathBuf,
    /// The nodes that name it.
    places: Vec<Place>,
    attachment: Attachment,
}

impl File<'_> {
    /// The contents of the file whose path is at a node, relative to that node's document. Each file is read once.
    pub(super) fn attach(&self, node: &Node) -> Option<Arc<[u8]>> {
        let name = self.report.text(node, "a path")?;
        let path = node.place.document().directory.join(name);
        let mut records = self.files.records.borrow_mut();
        if let Some(record) = records.iter_mut().find(|record| record.path == path) {
            record.places.push(node.place.clone());
            return Some(record.attachment.bytes.clone());
        }
        let held = self.files.in_memory.iter().find(|attachment| attachment.name == name);
        let room = limits::ATTACHED_BYTES.saturating_sub(records.iter().map(|r| r.attachment.bytes.len() as u64).sum());
        let bytes = held.map_or_else(|| read(&path, room), |attachment| Ok(attachment.bytes.clone()));
        let report = |error| self.report.add(node.error(format!("cannot read `{}`: {error}", path.display())));
        let bytes = bytes.map_err(report).ok()?;
        let attachment = Attachment { name: portable_name(records.len(), name), bytes: bytes.clone() };
        records.push(ReadFile { path, places: vec![node.place.clone()], attachment });
        Some(bytes)
    }
}

impl<'a> Files<'a> {
    pub(super) fn new(in_memory: &'a [Attachment]) -> Self {
        Self { in_memory, records: RefCell::default(), meshes: Meshes::default() }
    }

    pub(super) fn attachments(&self) -> Vec<Attachment> {
        self.records.borrow().iter().map(|record| record.attachment.clone()).collect()
    }

    /// Replaces each path that was read by the name of its attachment.
    pub(super) fn rename(&self, node: &mut Node) {
        match &mut node.value {
            Value::Null => {}
            Value::Text(text) => {
                if let Some(record) = self.records.borrow().iter().find(|r| r.places.contains(&node.place)) {
                    text.clone_from(&record.attachment.name);
                }
            }
            Value::List(items) => items.iter_mut().for_each(|item| self.rename(item)),
            Value::Map(entries) => entries.iter_mut().for_each(|entry| self.rename(&mut entry.node)),
        }
    }
}

/// The contents of a regular file of at most `room` bytes.
fn read(path: &Path, room: u64) -> io::Result<Arc<[u8]>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > room {
        let limit = limits::ATTACHED_BYTES;
        return Err(io::Error::other(format!("it takes the problem's files past the limit of {limit} bytes")));
    }
    fs::read(path).map(Arc::from)
}

/// A name such as `files/0-part.stl`. Naming an attachment again changes at most its number.
fn portable_name(number: usize, path: &str) -> String {
    let numbered = path.strip_prefix(FOLDER).and_then(|name| name.split_once('-'));
    let path = numbered.filter(|(number, _)| number.parse::<usize>().is_ok()).map_or(path, |(_, name)| name);
    let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    let safe: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' }).collect();
    format!("{FOLDER}{number}-{}", &safe[safe.len().saturating_sub(NAME_CHARACTERS)..])
}
