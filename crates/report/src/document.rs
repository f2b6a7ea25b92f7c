//! A page with its figures, and the files that they become.

use std::ffi::OsStr;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use seamline_plot::{Figure, Frames, Page, Slider};

use crate::scene::Positions;

/// The signature of a page or a figure lies within this many bytes of its start.
const HEAD_BYTES: u64 = 1024;

/// Why a document cannot be saved.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    /// Something else is in the way.
    #[error("`{}` exists and is not from an earlier report", .0.display())]
    Taken(PathBuf),
    /// The file system refused, or the name is that of another format, which is [`io::ErrorKind::InvalidInput`].
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The page.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

/// A self-contained HTML page, and each of its figures by itself.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) page: Page,
    figures: Vec<(String, Figure)>,
    /// The slider of time. A figure that follows it has a file for each of its positions.
    time: Option<Slider>,
}

impl Document {
    pub(crate) fn new(title: &str) -> Self {
        Self { page: Page::new(title), figures: Vec::new(), time: None }
    }

    /// Adds the sliders that move the figures below them.
    pub(crate) fn controls(&mut self, positions: &Positions) {
        self.page.controls(&positions.sliders());
        self.time = positions.times.as_ref().and_then(|times| times.slider());
    }

    /// Adds a figure, unless it has no panels. The `name` becomes that of a file, so none of it may come from the problem.
    pub(crate) fn figure(&mut self, name: &str, caption: &str, figure: Figure) {
        let frames = Vec::from_iter(figure.contents().iter().cloned().map(Frames::still));
        self.add(name, caption, figure, &frames);
    }

    /// The same for panels that follow the sliders.
    pub(crate) fn frames(&mut self, name: &str, caption: &str, frames: Vec<Frames>) {
        self.add(name, caption, Figure::of(frames.iter().map(|frames| frames.panel(None).clone())), &frames);
    }

    fn add(&mut self, name: &str, caption: &str, first: Figure, frames: &[Frames]) {
        if frames.is_empty() {
            return;
        }
        let columns = first.columns();
        self.figures.push((name.to_owned(), first));
        let time = self.time.as_ref().filter(|time| frames.iter().any(|frames| frames.follows(time)));
        let mut linked = self.figures.len() - 1;
        if let Some(time) = time {
            linked += 1;
            for position in 0..time.labels().len() {
                let panels = frames.iter().map(|frames| frames.panel(Some((time, position))).clone());
                self.figures.push((format!("{name}-{position:02}"), Figure::of(panels)));
            }
        }
        let files = self.figures[linked..].iter().map(|(name, _)| format!("{name}.svg")).collect();
        self.page.frames(caption, columns, frames, (files, time));
    }

    /// The page, without links to the figures' files.
    pub fn to_html(&self) -> String {
        self.page.to_html()
    }

    /// The figures in the page's order, each with a name such as `geometry`.
    pub fn figures(&self) -> &[(String, Figure)] {
        &self.figures
    }

    /// Writes the page to `NAME.html`, and its figures as SVG files into the folder `NAME-figures` beside it.
    ///
    /// An earlier document is replaced, with the figures that it wrote. Anything else needs `force`.
    pub fn save(&self, path: &Path, force: bool) -> Result<(), SaveError> {
        let folder = figures_folder(path);
        let taken = [path, &folder].into_iter().find(|path| path.symlink_metadata().is_ok());
        if let Some(taken) = taken.filter(|_| !force && !is_page(path)) {
            return Err(SaveError::Taken(taken.to_owned()));
        }
        let is_html = |extension: &OsStr| ["html", "htm"].iter().any(|own| extension.eq_ignore_ascii_case(own));
        let advice = "a report is an HTML page, so its name should end in .html; a browser can print it as a PDF";
        let written = match path.extension().is_none_or(is_html) {
            true => self.write(path, &folder),
            false => Err(io::Error::new(io::ErrorKind::InvalidInput, advice)),
        };
        written.map_err(|source| SaveError::Write { path: path.to_owned(), source })
    }

    /// Removes a page that [`save`](Self::save) wrote, with its figures. Any other file stays.
    pub fn remove(path: &Path) -> io::Result<()> {
        if !is_page(path) {
            return Ok(());
        }
        let folder = figures_folder(path);
        if folder.is_dir() {
            remove_figures(&folder)?;
            // This fails, as it should, if the folder holds anything else.
            let _ = fs::remove_dir(folder);
        }
        fs::remove_file(path)
    }

    /// The page goes first, since it is what marks the folder as ours.
    fn write(&self, path: &Path, folder: &Path) -> io::Result<()> {
        let parent = path.parent().unwrap_or(path);
        fs::create_dir_all(parent)?;
        let staging = tempfile::tempdir_in(parent)?;
        let staged = staging.path().join("page");
        fs::write(&staged, self.page.to_linked_html(folder.file_name().unwrap_or_default().as_encoded_bytes()))?;
        fs::rename(staged, path)?;
        fs::create_dir_all(folder)?;
        remove_figures(folder)?;
        self.figures
            .par_iter()
            .try_for_each(|(name, figure)| fs::write(folder.join(format!("{name}.svg")), figure.to_svg()))
    }
}

fn figures_folder(page: &Path) -> PathBuf {
    let mut name = page.file_stem().unwrap_or_default().to_owned();
    name.push("-figures");
    page.with_file_name(name)
}

/// Removes the figures that a document wrote into a folder.
fn remove_figures(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "svg") && is_figure(&path) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn is_page(path: &Path) -> bool {
    head(path).contains(Page::SIGNATURE)
}

/// Whether a file is a figure of an earlier report. An empty file counts too, since a full disk leaves those.
fn is_figure(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0)
        || Figure::is_own_svg(&head(path))
}

/// The start of a file; nothing if it is not a file that can be read.
fn head(path: &Path) -> String {
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = fs::File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
