//! `seamline export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use seamline_results::Format;
use seamline_trainer::Run;

use crate::failure::Failure;
use crate::options::RangeValues;
use crate::{output, summary};

#[derive(Args)]
pub(crate) struct Export {
    /// A folder that `seamline solve` wrote
    run: PathBuf,
    /// The mode of an eigenvalue problem, counted from 1 [default: 1]
    #[arg(long, value_name = "K")]
    mode: Option<usize>,
    #[command(flatten)]
    at: RangeValues,
    /// The file to write [default: RUN/solution.vtu or RUN/mode-K.vtu, or .csv or .npz]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The kind of file [default: what FILE ends in, or else vtu; csv for a problem in time alone]
    #[arg(long, value_enum)]
    format: Option<FormatName>,
    /// A formula to add after the fields, such as '-k*u_x'; may be repeated
    #[arg(long = "expr", value_name = "FORMULA", allow_hyphen_values = true)]
    formulas: Vec<String>,
    /// Cells along the domain's longest side [default: 1000, 200 or 40 in 1D, 2D or 3D]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    cells: Option<u32>,
    /// The times, with commas between them
    #[arg(long = "time", value_name = "TIMES", value_delimiter = ',', allow_hyphen_values = true)]
    times: Vec<f64>,
    /// So many times, evenly from the first to the last [default: 1001, 101, 21 or 11 in 0D to 3D]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), conflicts_with = "times")]
    frames: Option<u32>,
    /// Replaces files that exist
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    #[value(alias = "pvd")]
    Vtu,
    Csv,
    Npz,
}

impl Export {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let run = self.at.fix(summary::open_run(&self.run, self.mode)?)?;
        let (format, extension) = match self.format_name(&run)? {
            FormatName::Vtu => (Format::Vtu, "vtu"),
            FormatName::Csv => (Format::Csv, "csv"),
            FormatName::Npz => (Format::Npz, "npz"),
        };
        let Self { formulas, times, force, .. } = self;
        let [cells, frames] = [self.cells, self.frames].map(|count| count.map(|count| count as usize));
        let stem = self.mode.map_or("solution".to_owned(), |number| format!("mode-{number}"));
        let path = self.out.unwrap_or_else(|| self.run.join(stem).with_extension(extension));
        let written = seamline_results::Export { format, formulas, cells, times, frames, force }.write(&run, &path)?;
        output::print(written.display())
    }

    fn format_name(&self, run: &Run) -> Result<FormatName, Failure> {
        match (self.format, &self.out) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(if run.problem.coordinates.is_empty() { FormatName::Csv } else { FormatName::Vtu }),
            (None, Some(path)) => FormatName::from_str(&path.extension().unwrap_or_default().to_string_lossy(), true)
                .map_err(|_| {
                    Failure::BadInput(format!(
                        "expected `--format`, or a file that ends in .vtu, .pvd, .csv or .npz; found `{}`",
                        path.display()
                    ))
                }),
        }
    }
}
