//! `seamline eval`.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use seamline_pde_zoo::table::{Conversion, Request, Table, TableError};
use seamline_results::{Extent, Integral, Located, Quantities, csv_line, csv_rows};
use seamline_sampling::Cloud;
use seamline_trainer::Run;

use crate::failure::Failure;
use crate::{output, summary};

/// The rows in memory at once.
const BLOCK: usize = 1 << 16;

#[derive(Args)]
#[command(group = ArgGroup::new("request").required(true).args(["points", "integrands"]))]
pub(crate) struct Eval {
    /// A folder that `seamline solve` wrote
    run: PathBuf,
    /// The mode of an eigenvalue problem, counted from 1 [default: 1]
    #[arg(long, value_name = "K")]
    mode: Option<usize>,
    /// A table with a column for each coordinate, and for any time; - is standard input
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// The size of one of the table's units in the problem's own, such as mm=1e-3; may be repeated
    #[arg(long = "unit", value_name = "UNIT=SIZE", value_parser = parse_unit, conflicts_with = "integrands")]
    units: Vec<(String, Conversion)>,
    /// A formula to add as a column, such as '-k*u_x'; may be repeated
    #[arg(long = "expr", value_name = "FORMULA", allow_hyphen_values = true, conflicts_with = "integrands")]
    formulas: Vec<String>,
    /// A formula to integrate, by default over the whole domain; may be repeated
    #[arg(long = "integral", value_name = "FORMULA", allow_hyphen_values = true)]
    integrands: Vec<String>,
    /// Integrates over this subdomain alone
    #[arg(long = "in", value_name = "SUBDOMAIN", conflicts_with = "points")]
    subdomain: Option<String>,
    /// Integrates over faces: a shape's name, a test such as 'x == 0', or boundary for all
    #[arg(long = "on", value_name = "FACE", allow_hyphen_values = true, conflicts_with = "points")]
    face: Option<String>,
    /// The times at which to integrate, with commas between them [default: the last]
    #[arg(
        long = "time",
        value_name = "TIMES",
        value_delimiter = ',',
        allow_hyphen_values = true,
        conflicts_with = "points"
    )]
    times: Vec<f64>,
}

impl Eval {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let run = summary::open_run(&self.run, self.mode)?;
        match &self.points {
            Some(path) => print_values(&run, &self.formulas, path, &self.units),
            None => self.print_integrals(&run),
        }
    }

    fn print_integrals(&self, run: &Run) -> Result<(), Failure> {
        let time = run.problem.time.as_ref();
        let mut text = csv_line(
            time.map(|time| time.name.as_str()).into_iter().chain(["formula", "integral", "error", "measure"]),
        );
        let times = match self.times[..] {
            [] => vec![time.map(|time| time.span[1])],
            _ => self.times.iter().copied().map(Some).collect(),
        };
        for time in times {
            for formula in &self.integrands {
                let extent = Extent { subdomain: self.subdomain.as_deref(), face: self.face.as_deref(), time };
                let Integral { value, error, measure } = Integral::new(run, formula, extent)?;
                text.extend(time.map(|time| format!("{time:?},")).unwrap_or_default().bytes());
                text.extend(csv_line([formula.trim()]).trim_ascii_end());
                text.extend(format!(",{value:?},{error:.1e},{measure:?}\n").bytes());
            }
        }
        output::write(&text).map(drop)
    }
}

fn parse_unit(argument: &str) -> Result<(String, Conversion), &'static str> {
    let (unit, size) = argument.rsplit_once('=').ok_or("expected a unit and its size, such as mm=1e-3")?;
    let scale = size.trim().parse().ok().filter(|&size: &f64| size > 0.0 && size.is_finite());
    Ok((unit.trim().to_owned(), Conversion { scale: scale.ok_or("expected a size above 0")?, offset: 0.0 }))
}

fn print_values(run: &Run, formulas: &[String], path: &Path, units: &[(String, Conversion)]) -> Result<(), Failure> {
    let quantities = Quantities::new(run, formulas)?;
    let variables = run.problem.variables();
    let reads_stdin = path.as_os_str() == "-";
    let unreadable = |cause: &dyn Display| {
        let name = if reads_stdin { "standard input".to_owned() } else { path.display().to_string() };
        Failure::BadInput(format!("cannot read {name}: {cause}"))
    };
    let bytes: Box<dyn Read> = match reads_stdin {
        true => Box::new(io::stdin().lock()),
        false => Box::new(File::open(path).map_err(|error| unreadable(&error))?),
    };
    let request = Request {
        required: &Vec::from_iter(variables.iter().map(String::as_str)),
        time: run.problem.time.as_ref().map(|time| time.name.as_str()),
        units: &Vec::from_iter(units.iter().map(|(unit, conversion)| (unit.as_str(), *conversion))),
        ..Request::default()
    };
    let mut table = Table::open(bytes, &request).map_err(|error| match &error {
        TableError::Unit { unit, .. } => unreadable(&format!(
            "{error}; add `--unit '{unit}=SIZE'` with its size in the problem's own unit, which may be 1"
        )),
        _ => unreadable(&error),
    })?;
    if let Some((idle, _)) = units.iter().find(|(unit, _)| !table.units().any(|found| found == unit)) {
        return Err(unreadable(&format!("`--unit` names `{idle}`, and no column that is read has that unit")));
    }
    // The header waits for the first block, so that a short table with a bad row prints nothing.
    let mut header = Some(csv_line(variables.iter().chain(quantities.names())));
    let mut outside = Outside::default();
    loop {
        let (lines, points) = read_block(&mut table, variables.len()).map_err(|error| unreadable(&error))?;
        let located = Located::new(&run.problem, points);
        lines
            .iter()
            .zip(&located.subdomains)
            .filter(|(_, subdomain)| subdomain.is_none())
            .for_each(|(&line, _)| outside.add(line));
        for text in header.take().into_iter().chain([csv_rows(&located, &quantities.at(&located))]) {
            if !output::write(&text)? {
                return Ok(());
            }
        }
        if lines.len() < BLOCK {
            outside.warn();
            return Ok(());
        }
    }
}

/// The next points, each with the number of its line.
fn read_block(table: &mut Table, variables: usize) -> Result<(Vec<u64>, Cloud), TableError> {
    let mut lines = Vec::new();
    let mut columns = vec![Vec::new(); variables];
    while lines.len() < BLOCK
        && let Some(coordinates) = table.next_row()?
    {
        columns.iter_mut().zip(coordinates).for_each(|(column, &coordinate)| column.push(coordinate));
        lines.push(table.row());
    }
    Ok((lines, Cloud::new(columns)))
}

/// The rows that no subdomain holds.
#[derive(Default)]
struct Outside {
    count: u64,
    first_line: Option<u64>,
}

impl Outside {
    fn add(&mut self, line: u64) {
        self.count += 1;
        self.first_line.get_or_insert(line);
    }

    fn warn(&self) {
        let Some(line) = self.first_line else { return };
        output::note(match self.count {
            1 => format!("warning: 1 point, in row {line}, is outside the domain and has no values"),
            count => {
                format!("warning: {count} points, the first in row {line}, are outside the domain and have no values")
            }
        });
    }
}
