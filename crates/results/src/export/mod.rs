//! A run's values on a mesh or a grid, as files that other programs read.

mod files;
mod mesh;
mod npz;
mod vtu;

use std::collections::BTreeSet;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use mesh::Mesh;
use seamline_model::Run;
use seamline_pde_zoo::Problem;
use seamline_sampling::{Cloud, Grid};

use crate::part::subdivide;
use crate::{Error, Located, Quantities, csv_line, csv_rows};

/// The name of the column of each point's or cell's subdomain.
const SUBDOMAIN: &str = "subdomain";
/// By dimension, the default number of cells along the longest side.
const CELLS: [usize; 4] = [1, 1000, 200, 40];
/// By dimension, the default number of times.
const TIMES: [usize; 4] = [1001, 101, 21, 11];
/// The most points in a mesh, or in a grid over space and time.
const MOST_POINTS: usize = 20_000_000;
/// The most files in a series.
const MOST_FILES: usize = 10_000;
/// The rows of a table that are in memory as text at once.
const BLOCK: usize = 1 << 16;

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Cells that fill the domain, for ParaView and VisIt. Several times make a series, with a `.pvd` file.
    Vtu,
    /// The points of a regular grid that lie in the domain, one a row.
    Csv,
    /// That grid as NumPy arrays, with NaN outside the domain.
    Npz,
}

/// What to export.
#[derive(Clone, Debug)]
pub struct Export {
    /// The kind of file.
    pub format: Format,
    /// Formulas to add after the fields.
    pub formulas: Vec<String>,
    /// The cells along the domain's longest side; by default 1000, 200 or 40 in one, two or three dimensions.
    pub cells: Option<usize>,
    /// The times. Without any, they are spread evenly from the first to the last.
    pub times: Vec<f64>,
    /// How many such times; by default 1001, 101, 21 or 11 in zero to three dimensions.
    pub frames: Option<usize>,
    /// Whether files that exist may be replaced.
    pub force: bool,
}

impl Export {
    /// The fields at the default resolution, replacing nothing.
    pub fn new(format: Format) -> Self {
        Self { format, formulas: Vec::new(), cells: None, times: Vec::new(), frames: None, force: false }
    }

    /// Writes the files, and gives the one to open: `path`, or for a series of VTU files, `path` ending in `.pvd`.
    pub fn write(&self, run: &Run, path: &Path) -> Result<PathBuf, Error> {
        let problem = &run.problem;
        Error::check_no_ranges(problem)?;
        if problem.convex.is_some() {
            return Err(Error::ManyCoordinates(problem.coordinates.len()));
        }
        let quantities = Quantities::new(run, &self.formulas)?;
        // A VTU file has no arrays for the variables, and the subdomains are an array of its cells.
        let others = if self.format == Format::Vtu {
            Vec::new()
        } else {
            [problem.variables(), vec![SUBDOMAIN.to_owned()]].concat()
        };
        let mut seen = BTreeSet::new();
        if let Some(name) = others.iter().chain(quantities.names()).find(|name| !seen.insert(*name)) {
            return Err(Error::SameName(name.clone()));
        }
        let times = self.times(problem)?;
        let bounds = problem.geometry.bounds();
        let cells = self.cells.unwrap_or(CELLS[bounds.dimension]).max(1);
        check_size("cells along a side", cells as f64, MOST_POINTS)?;
        let step = (bounds.upper - bounds.lower).max() / cells as f64;
        if self.format == Format::Vtu {
            return self.write_meshes(problem, &quantities, step, &times, path);
        }
        let space = (0..bounds.dimension).map(|axis| subdivide(&[bounds.lower[axis], bounds.upper[axis]], step));
        let grid = Grid { axes: space.chain(problem.span().map(|_| times)).collect() };
        check_size("points", count(&grid), MOST_POINTS)?;
        files::write_all(&[path.to_owned()], self.force, |_, file| {
            let located = Located::new(problem, grid.to_cloud());
            match self.format {
                Format::Npz => write_arrays(file, problem, &quantities, &grid, &located),
                _ => write_table(file, problem, &quantities, &located),
            }
        })?;
        Ok(path.to_owned())
    }

    /// The times to export, in ascending order. A steady problem has none.
    fn times(&self, problem: &Problem) -> Result<Vec<f64>, Error> {
        self.times.iter().try_for_each(|&time| Error::check_time(problem.span(), time))?;
        let Some([first, last]) = problem.span() else {
            return self.frames.map_or(Ok(Vec::new()), |_| Err(Error::Steady));
        };
        let frames = self.frames.unwrap_or(TIMES[problem.coordinates.len()]);
        check_size("times", frames as f64, MOST_POINTS)?;
        let mut times = match frames {
            _ if !self.times.is_empty() => self.times.clone(),
            ..=1 => vec![last],
            _ => subdivide(&[first, last], (last - first) / (frames - 1) as f64),
        };
        times.sort_by(f64::total_cmp);
        times.dedup();
        Ok(times)
    }

    fn write_meshes(
        &self,
        problem: &Problem,
        quantities: &Quantities,
        step: f64,
        times: &[f64],
        path: &Path,
    ) -> Result<PathBuf, Error> {
        if problem.coordinates.is_empty() {
            return Err(Error::NoSpace("a VTU file, unlike CSV and NPZ,"));
        }
        check_size("times", times.len() as f64, MOST_FILES)?;
        let grids = mesh::grids(&problem.geometry, step);
        check_size("points", grids.iter().map(|(_, grid)| count(grid)).sum(), MOST_POINTS)?;
        let mesh = Some(Mesh::new(&grids)).filter(|mesh| !mesh.types.is_empty()).ok_or(Error::NoCells)?;
        let arrays = vtu::Array::all(quantities, problem.coordinates.len());
        let write_grid = |file: &mut _, time: Option<f64>| {
            let mut points = Cloud::from_points(problem.coordinates.len(), mesh.points.iter().copied());
            points.coordinates.extend(time.map(|time| vec![time; mesh.points.len()]));
            let located = Located { points, subdomains: mesh.subdomains.iter().copied().map(Some).collect() };
            vtu::write_grid(file, &mesh, &arrays, &quantities.at(&located), time)
        };
        if times.len() <= 1 && path.extension().is_none_or(|extension| extension != "pvd") {
            files::write_all(&[path.to_owned()], self.force, |_, file| write_grid(file, times.first().copied()))?;
            return Ok(path.to_owned());
        }
        problem.span().ok_or(Error::Steady)?;
        let name = |index: usize| format!("{}-{index:04}.vtu", path.file_stem().unwrap_or_default().to_string_lossy());
        let steps = (0..times.len()).map(|index| path.with_file_name(name(index)));
        let paths = Vec::from_iter([path.with_extension("pvd")].into_iter().chain(steps));
        files::write_all(&paths, self.force, |index, file| match index {
            0 => vtu::write_series(file, times.iter().copied().zip((0..).map(name))),
            _ => write_grid(file, Some(times[index - 1])),
        })?;
        Ok(paths[0].clone())
    }
}

/// The number of a grid's points, as a float so that it cannot overflow.
fn count(grid: &Grid) -> f64 {
    grid.axes.iter().map(|axis| axis.len() as f64).product()
}

fn check_size(what: &'static str, found: f64, limit: usize) -> Result<(), Error> {
    if found <= limit as f64 { Ok(()) } else { Err(Error::TooLarge { what, found, limit }) }
}

fn write_table(out: &mut impl Write, problem: &Problem, quantities: &Quantities, located: &Located) -> io::Result<()> {
    out.write_all(&csv_line(
        problem.variables().iter().chain(quantities.names()).map(String::as_str).chain([SUBDOMAIN]),
    ))?;
    let inside = Vec::from_iter((0..located.subdomains.len()).filter(|&point| located.subdomains[point].is_some()));
    for block in inside.chunks(BLOCK) {
        let subdomains = Vec::from_iter(block.iter().map(|&point| located.subdomains[point]));
        let indices = subdomains.iter().flatten().map(|&subdomain| subdomain as f64).collect();
        let block = Located { points: located.points.select(block), subdomains };
        out.write_all(&csv_rows(&block, &[quantities.at(&block), vec![indices]].concat()))?;
    }
    Ok(())
}

fn write_arrays(
    out: impl Write + Seek,
    problem: &Problem,
    quantities: &Quantities,
    grid: &Grid,
    located: &Located,
) -> io::Result<()> {
    let mut archive = zip::ZipWriter::new(out);
    let shape = Vec::from_iter(grid.axes.iter().map(Vec::len));
    let mut add = |name: &str, shape: &[usize], values: &[f64]| {
        npz::add(&mut archive, name, ("<f8", shape), values.iter().map(|value| value.to_le_bytes()))
    };
    problem.variables().iter().zip(&grid.axes).try_for_each(|(name, axis)| add(name, &[axis.len()], axis))?;
    quantities.names().iter().zip(quantities.at(located)).try_for_each(|(name, values)| add(name, &shape, &values))?;
    let indices = located.subdomains.iter().map(|subdomain| subdomain.map_or(-1, |index| index as i32).to_le_bytes());
    npz::add(&mut archive, SUBDOMAIN, ("<i4", &shape), indices)?;
    archive.finish().map(drop).map_err(Into::into)
}
