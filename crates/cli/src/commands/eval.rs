//! `seamline eval`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use clap::Args;
use rayon::prelude::*;
use seamline_expr::{Expr, MAX_AXES};
use seamline_pde_zoo::table::{Table, TableError};
use seamline_pde_zoo::{Problem, Subdomain};
use seamline_sampling::Cloud;
use seamline_trainer::{Run, Sampler};

use crate::failure::Failure;
use crate::output;

/// The rows in memory at once.
const BLOCK: usize = 1 << 16;
/// The rows that one thread takes at a time.
const CHUNK: usize = 1 << 12;

#[derive(Args)]
pub(crate) struct Eval {
    /// A folder that `seamline solve` wrote
    run: PathBuf,
    /// A table with a column for each coordinate; - is standard input
    #[arg(long, value_name = "FILE")]
    points: PathBuf,
    /// A formula to add as a column, such as '-k*u_x'; may be repeated
    #[arg(long = "expr", value_name = "FORMULA", allow_hyphen_values = true)]
    formulas: Vec<String>,
}

impl Eval {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let run = Run::open(&self.run)?;
        let columns = Columns::new(&run, &self.formulas)?;
        let bytes = self.open_points().map_err(|error| self.unreadable(error))?;
        let mut table = Table::new(bytes, &columns.variables, &[]).map_err(|error| self.unreadable(error))?;
        // The header waits for the first block, so that a short table with a bad row prints nothing.
        let (mut header, mut outside) = (Some(columns.header()), Outside::default());
        loop {
            let rows = read_block(&mut table, &run.problem).map_err(|error| self.unreadable(error))?;
            rows.iter().filter(|row| row.subdomain.is_none()).for_each(|row| outside.add(row));
            let chunks: Vec<Vec<u8>> = rows.par_chunks(CHUNK).map(|rows| columns.csv(rows)).collect();
            for text in header.take().into_iter().chain(chunks) {
                if !output::write(&text)? {
                    return Ok(());
                }
            }
            if rows.len() < BLOCK {
                outside.warn();
                return Ok(());
            }
        }
    }

    fn reads_stdin(&self) -> bool {
        self.points.as_os_str() == "-"
    }

    fn open_points(&self) -> io::Result<Box<dyn Read>> {
        Ok(if self.reads_stdin() { Box::new(io::stdin().lock()) } else { Box::new(File::open(&self.points)?) })
    }

    fn unreadable(&self, cause: impl Display) -> Failure {
        let name = if self.reads_stdin() { "standard input".to_owned() } else { self.points.display().to_string() };
        Failure::BadInput(format!("cannot read {name}: {cause}"))
    }
}

/// A row of the input.
struct Row {
    line: u64,
    /// A value for each variable, and then zeros.
    point: [f64; MAX_AXES],
    subdomain: Option<usize>,
}

fn read_block(table: &mut Table, problem: &Problem) -> Result<Vec<Row>, TableError> {
    let mut rows = Vec::with_capacity(BLOCK);
    while rows.len() < BLOCK
        && let Some(coordinates) = table.next_row()?
    {
        let point = std::array::from_fn(|axis| coordinates.get(axis).copied().unwrap_or(0.0));
        rows.push(Row { line: table.row(), point, subdomain: None });
    }
    rows.par_iter_mut().for_each(|row| row.subdomain = problem.locate(&row.point));
    Ok(rows)
}

/// The rows that no subdomain holds.
#[derive(Default)]
struct Outside {
    count: u64,
    first_line: Option<u64>,
}

impl Outside {
    fn add(&mut self, row: &Row) {
        self.count += 1;
        self.first_line.get_or_insert(row.line);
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

/// The columns of the output.
struct Columns<'a> {
    variables: Vec<String>,
    /// The fields, then the formulas.
    values: Vec<&'a str>,
    /// Of the values, by subdomain.
    samplers: Vec<Sampler<'a>>,
}

impl<'a> Columns<'a> {
    fn new(Run { problem, solution }: &'a Run, formulas: &'a [String]) -> Result<Self, Failure> {
        let values = Vec::from_iter(problem.fields.iter().chain(formulas).map(|text| text.trim()));
        let sampler = |(index, subdomain)| {
            let parsed: Result<Vec<Expr>, _> = values.iter().map(|text| parse(text, subdomain, problem)).collect();
            Ok(solution.model.sampler(&[index], &parsed?))
        };
        let samplers = problem.subdomains.iter().enumerate().map(sampler).collect::<Result<_, Failure>>()?;
        Ok(Self { variables: problem.variables(), values, samplers })
    }

    fn header(&self) -> Vec<u8> {
        // A spreadsheet would run a cell that starts with a sign. In brackets it is text, and the same formula.
        let heading = |text: &&str| if text.starts_with(['+', '-']) { format!("({text})") } else { text.to_string() };
        let mut header = Vec::new();
        let headings = self.variables.iter().cloned().chain(self.values.iter().map(heading));
        csv::Writer::from_writer(&mut header).write_record(headings).expect("writing to memory cannot fail");
        header
    }

    /// A line for each row.
    fn csv(&self, rows: &[Row]) -> Vec<u8> {
        let (mut text, mut digits) = (Vec::new(), ryu::Buffer::new());
        for (row, values) in rows.iter().zip(self.evaluate(rows).chunks_exact(self.values.len())) {
            let coordinates = row.point.iter().take(self.variables.len()).copied().map(Some);
            for cell in coordinates.chain(values.iter().copied()) {
                text.extend_from_slice(cell.map_or("", |number| digits.format(number)).as_bytes());
                text.push(b',');
            }
            text.pop();
            text.push(b'\n');
        }
        text
    }

    /// The values of each row in turn; `None` outside the domain.
    fn evaluate(&self, rows: &[Row]) -> Vec<Option<f64>> {
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            if let Some(subdomain) = row.subdomain {
                members.entry(subdomain).or_default().push(index);
            }
        }
        let width = self.values.len();
        let mut cells = vec![None; rows.len() * width];
        for (subdomain, members) in members {
            let column = |axis| members.iter().map(|&index| rows[index].point[axis]).collect();
            let points = Cloud::new((0..self.variables.len()).map(column).collect());
            for (column, values) in self.samplers[subdomain].at(&points).into_iter().enumerate() {
                members.iter().zip(values).for_each(|(index, value)| cells[index * width + column] = Some(value));
            }
        }
        cells
    }
}

/// A formula, with the parameters that it has in one subdomain.
fn parse(text: &str, subdomain: &Subdomain, problem: &Problem) -> Result<Expr, Failure> {
    subdomain.scope.formula(text).map_err(|error| {
        let holds_elsewhere = problem.subdomains.iter().any(|other| other.scope.formula(text).is_ok());
        let place = if holds_elsewhere { format!(" in the subdomain `{}`", subdomain.name) } else { String::new() };
        let group = Group::with_title(Level::ERROR.primary_title(format!("{}{place}", error.message)))
            .element(Snippet::source(text).path("--expr").annotation(AnnotationKind::Primary.span(error.span)))
            .elements(error.help.map(|help| Level::HELP.message(help)));
        Failure::Annotated(Renderer::plain().render(&[group]))
    })
}
