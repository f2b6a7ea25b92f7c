//! The table of `--points`, block by block, with the columns that `--at` stands for.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use seamline_pde_zoo::table::{Conversion, Request, Table, TableError};
use seamline_sampling::Cloud;

use crate::failure::Failure;

/// The rows in memory at once.
const BLOCK: usize = 1 << 16;

/// What to read of a table.
pub(super) struct Points<'a> {
    pub(super) path: &'a Path,
    pub(super) units: &'a [(String, Conversion)],
    /// The name of each column, with its value if that is fixed and so not in the table.
    pub(super) columns: Vec<(String, Option<f64>)>,
    /// The name of any time.
    pub(super) time: Option<&'a str>,
}

impl Points<'_> {
    /// Gives `take` the numbers of each block's lines and its points, until the table ends or `take` gives false.
    pub(super) fn read(&self, mut take: impl FnMut(&[u64], Cloud) -> Result<bool, Failure>) -> Result<(), Failure> {
        let bytes: Box<dyn Read> = match self.reads_stdin() {
            true => Box::new(io::stdin().lock()),
            false => Box::new(File::open(self.path).map_err(|error| self.unreadable(error))?),
        };
        let names = |is_fixed: bool| {
            let columns = self.columns.iter().filter(|(_, value)| value.is_some() == is_fixed);
            Vec::from_iter(columns.map(|(name, _)| name.as_str()))
        };
        let fixed = names(true);
        let request = Request {
            required: &names(false),
            optional: &fixed,
            time: self.time,
            units: &Vec::from_iter(self.units.iter().map(|(unit, conversion)| (unit.as_str(), *conversion))),
            ..Request::default()
        };
        let mut table = Table::open(bytes, &request).map_err(|error| match &error {
            TableError::Unit { unit, .. } => self.unreadable(format!(
                "{error}; add `--unit '{unit}=SIZE'` with its size in the problem's own unit, which may be 1"
            )),
            _ => self.unreadable(error),
        })?;
        if let Some((idle, _)) = self.units.iter().find(|(unit, _)| !table.units().any(|found| found == unit)) {
            return Err(self.unreadable(format!("`--unit` names `{idle}`, and no column that is read has that unit")));
        }
        if let Some(name) = fixed.iter().find(|name| table.has(name)) {
            return Err(self.unreadable(format!("it has a column for `{name}`, and `--at` gives that too")));
        }
        loop {
            let (lines, points) = self.block(&mut table).map_err(|error| self.unreadable(error))?;
            if !take(&lines, points)? || lines.len() < BLOCK {
                return Ok(());
            }
        }
    }

    /// The next points, each with the number of its line.
    fn block(&self, table: &mut Table) -> Result<(Vec<u64>, Cloud), TableError> {
        let mut lines = Vec::new();
        let mut columns = vec![Vec::new(); self.columns.len()];
        while lines.len() < BLOCK
            && let Some(cells) = table.next_row()?
        {
            let mut cells = cells.iter().copied();
            for (column, (_, fixed)) in columns.iter_mut().zip(&self.columns) {
                column.extend(fixed.or_else(|| cells.next()));
            }
            lines.push(table.row());
        }
        Ok((lines, Cloud::new(columns)))
    }

    fn reads_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    fn unreadable(&self, cause: impl Display) -> Failure {
        let name = if self.reads_stdin() { "standard input".to_owned() } else { self.path.display().to_string() };
        Failure::BadInput(format!("cannot read {name}: {cause}"))
    }
}
