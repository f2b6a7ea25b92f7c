//! A page with its figures, and the files that they become.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use seamline_plot::{Figure, Page};

/// The signature of a page or a figure lies within this many bytes of its start.
const HEAD_BYTES: u64 = 1024;

/// Why a document cannot be saved.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    /// Something else is in the way.
    #[error("`{}` exists and is not from an earlier report", .0.display())]
    Taken(PathBuf),
    /// The file system refused.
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
}

impl Document {
    pub(crate) fn new(title: &str) -> Self {
        Self { page: Page::new(title), figures: Vec::new() }
    }

    /// The `name` becomes that of a file, so none of it may come from the problem.
    pub(crate) fn figure(&mut self, name: &str, caption: &str, figure: Figure) {
        self.page.figure(caption, &figure);
        self.figures.push((name.to_owned(), figure));
    }

    /// A slider through labelled figures, or the figure if there is only one.
    pub(crate) fn frames(&mut self, name: &str, caption: &str, mut frames: Vec<(String, Figure)>, start: usize) {
        if frames.len() == 1 {
            return self.figure(name, caption, frames.swap_remove(0).1);
        }
        self.page.slider(&format!("{caption} The scale is the same wherever the slider stands."), &frames, start);
        let named =
            |(index, (label, figure)): (usize, (String, Figure))| (format!("{name}-{index:02}"), figure.note(label));
        self.figures.extend(frames.into_iter().enumerate().map(named));
    }

    /// The page.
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
        match taken {
            Some(taken) if !force && !is_page(path) => Err(SaveError::Taken(taken.to_owned())),
            _ => self.write(path, &folder).map_err(|source| SaveError::Write { path: path.to_owned(), source }),
        }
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
        fs::write(&staged, self.to_html())?;
        fs::rename(staged, path)?;
        fs::create_dir_all(folder)?;
        remove_figures(folder)?;
        self.figures
            .iter()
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

/// An empty file counts too, since a full disk leaves those.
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
