//! `seamline eval`.

mod points;

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use rayon::prelude::*;
use seamline_pde_zoo::table::Conversion;
use seamline_results::{DesignFormula, Extent, Integral, Located, Quantities, csv_line, csv_rows};
use seamline_sampling::Cloud;
use seamline_trainer::Run;

use self::points::Points;
use crate::failure::Failure;
use crate::options::RangeValues;
use crate::{output, summary};

#[derive(Args)]
#[command(group = ArgGroup::new("request").required(true).multiple(true).args(["points", "integrands", "outputs", "given"]))]
pub(crate) struct Eval {
    /// A folder that `seamline solve` wrote
    run: PathBuf,
    /// The mode of an eigenvalue problem, counted from 1 [default: 1]
    #[arg(long, value_name = "K")]
    mode: Option<usize>,
    #[command(flatten)]
    at: RangeValues,
    /// A table with a column for each coordinate, any time and any ranges; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "integrands")]
    points: Option<PathBuf>,
    /// Prints the outputs of a run with ranges, at the values of --at or for each row of --points
    #[arg(long, conflicts_with_all = ["integrands", "subdomain", "face", "times"])]
    outputs: bool,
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
    #[arg(long = "in", value_name = "SUBDOMAIN", conflicts_with = "points", requires = "integrands")]
    subdomain: Option<String>,
    /// Integrates over faces: a shape's name, a test such as 'x == 0', or boundary for all
    #[arg(
        long = "on",
        value_name = "FACE",
        allow_hyphen_values = true,
        conflicts_with = "points",
        requires = "integrands"
    )]
    face: Option<String>,
    /// The times at which to integrate, with commas between them [default: the last]
    #[arg(
        long = "time",
        value_name = "TIMES",
        value_delimiter = ',',
        allow_hyphen_values = true,
        conflicts_with = "points",
        requires = "integrands"
    )]
    times: Vec<f64>,
}

impl Eval {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let run = summary::open_run(&self.run, self.mode)?;
        match &self.points {
            Some(path) if !self.outputs => self.print_values(&run, path),
            None if !self.integrands.is_empty() => self.print_integrals(&self.at.fix(run)?),
            _ => self.print_outputs(&run),
        }
    }

    /// The table at a path, whose columns are these `variables` and then the ranges.
    fn points<'a>(&'a self, run: &'a Run, path: &'a Path, variables: Vec<String>) -> Result<Points<'a>, Failure> {
        let ranges = run.problem.ranges.iter().map(|range| range.name.clone()).zip(self.at.by_range(run)?);
        let time = run.problem.time.as_ref().map(|time| time.name.as_str()).filter(|_| !variables.is_empty());
        let columns = variables.into_iter().map(|name| (name, None)).chain(ranges).collect();
        Ok(Points { path, units: &self.units, columns, time })
    }

    fn print_values(&self, run: &Run, path: &Path) -> Result<(), Failure> {
        let quantities = Quantities::new(run, &self.formulas)?;
        let limits = if run.problem.ranges.is_empty() { "the domain" } else { "the domain or a range" };
        let mut printer = Printer::new(run.problem.inputs().iter().chain(quantities.names()), limits);
        self.points(run, path, run.problem.variables())?.read(|lines, points| {
            let located = Located::new(&run.problem, points);
            printer.print(lines, &located, &quantities.at(&located))
        })?;
        printer.warn();
        Ok(())
    }

    /// Prints a row for each set of values: the ranges, and each output and formula with its error.
    fn print_outputs(&self, run: &Run) -> Result<(), Failure> {
        let ranges = &run.problem.ranges;
        let outputs = run.problem.outputs.iter().map(|output| output.name.as_str());
        let texts = Vec::from_iter(outputs.chain(self.formulas.iter().map(|text| text.trim())));
        self.at.by_range(run)?;
        let formulas = texts.iter().map(|text| DesignFormula::new(run, text)).collect::<Result<Vec<_>, _>>()?;
        if formulas.is_empty() {
            return Err(Failure::BadInput("the problem has no `outputs`; give `--points` or `--integral`".to_owned()));
        }
        let names = texts.iter().flat_map(|text| [(*text).to_owned(), format!("error of {text}")]);
        let mut printer = Printer::new(ranges.iter().map(|range| range.name.clone()).chain(names), "a range");
        let mut print = |lines: &[u64], points: Cloud| {
            let rows = Vec::from_iter((0..points.len()).map(|point| points.row(point)));
            let with_errors = |formula: &DesignFormula| {
                let found = rows.par_iter().map(|values| formula.at(values));
                <[Vec<f64>; 2]>::from(found.map(|(value, error)| (value, error.unwrap_or(f64::NAN))).unzip())
            };
            let columns = Vec::from_iter(formulas.iter().flat_map(with_errors));
            let is_within = |values: &Vec<f64>| ranges.iter().zip(values).all(|(range, &value)| range.contains(value));
            let subdomains = rows.iter().map(|values| is_within(values).then_some(0)).collect();
            printer.print(lines, &Located { points, subdomains }, &columns)
        };
        match &self.points {
            Some(path) => self.points(run, path, Vec::new())?.read(print)?,
            None => drop(print(&[1], Cloud::new(self.at.all(run)?.into_iter().map(|value| vec![value]).collect()))?),
        }
        printer.warn();
        Ok(())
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

/// Prints a header, and then the rows of each block of points. The header waits for the first block, so that a short
/// table with a bad row prints nothing.
struct Printer {
    header: Option<Vec<u8>>,
    /// What the rows without values are outside of.
    limits: &'static str,
    /// The number of those rows, and the line of the first.
    outside: u64,
    first_outside: Option<u64>,
}

impl Printer {
    fn new(names: impl IntoIterator<Item = impl AsRef<str>>, limits: &'static str) -> Self {
        Self { header: Some(csv_line(names)), limits, outside: 0, first_outside: None }
    }

    /// Says whether anyone still reads the output.
    fn print(&mut self, lines: &[u64], located: &Located, columns: &[Vec<f64>]) -> Result<bool, Failure> {
        for (&line, _) in lines.iter().zip(&located.subdomains).filter(|(_, subdomain)| subdomain.is_none()) {
            self.outside += 1;
            self.first_outside.get_or_insert(line);
        }
        let header = self.header.take().unwrap_or_default();
        Ok(output::write(&header)? && output::write(&csv_rows(located, columns))?)
    }

    fn warn(&self) {
        let Some(line) = self.first_outside else { return };
        let limits = self.limits;
        output::note(match self.outside {
            1 => format!("warning: 1 point, in row {line}, is outside {limits} and has no values"),
            count => {
                format!("warning: {count} points, the first in row {line}, are outside {limits} and have no values")
            }
        });
    }
}
