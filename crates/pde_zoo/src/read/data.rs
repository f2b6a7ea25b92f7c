//! The `data` key, and the tables that it and `reference` name.

use std::collections::BTreeMap;

use seamline_sampling::Cloud;

use super::File;
use super::layout::Layout;
use crate::diagnostics::quoted;
use crate::limits;
use crate::problem::Observations;
use crate::table::{Table, TableError};
use crate::yaml::Node;

/// How far outside the domain an observation may lie, as a share of its size: a point on a curved side, rounded.
const SLACK: f64 = 1e-4;

/// Why a table is of no use.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("expected a column for a field ({0}), found none")]
    NoField(String),
    #[error("expected at most {0} rows, found more")]
    TooLong(usize),
    #[error("it has no rows")]
    Empty,
    #[error("row {0}: {1}")]
    Row(u64, String),
}

impl File<'_> {
    /// The observations of each file in each subdomain.
    pub(super) fn data(&self, layout: Option<&Layout>) -> Option<Vec<(usize, Observations)>> {
        let Some(node) = self.root.get("data") else { return Some(Vec::new()) };
        let mut room = limits::DATA_ROWS;
        let files = self.report.list(node, "files", 1..=limits::DATA_FILES, |item| {
            let (path, layout) = (self.report.map(item, &["file"])?.require("file")?, layout?);
            let (mut owners, mut rows) = (BTreeMap::<usize, Vec<usize>>::new(), 0..);
            let table = self.table(path, room, |point| {
                let owner =
                    nearby(layout, point).ok_or_else(|| format!("{} is outside the domain", self.describe(point)))?;
                owners.entry(owner).or_default().extend(rows.next());
                Ok(())
            })?;
            room -= table.points.len();
            Some(Vec::from_iter(owners.into_iter().map(|(owner, rows)| (owner, table.select(&rows)))))
        })?;
        Some(files.concat())
    }

    /// The table whose path is at a node. `visit` sees each row's point, and may refuse it.
    pub(super) fn table(
        &self,
        path: &Node,
        most: usize,
        mut visit: impl FnMut(&[f64]) -> Result<(), String>,
    ) -> Option<Observations> {
        let (bytes, name, names) = (self.attach(path)?, path.as_text()?, self.field_names());
        let mut read = || {
            let mut table = Table::new(&bytes[..], &self.variables, &names)?;
            let mut values = Vec::from_iter(names.iter().map(|field| table.has(field).then(Vec::new)));
            if values.iter().all(Option::is_none) {
                return Err(Fault::NoField(quoted(&names)));
            }
            let mut points = Cloud::new(vec![Vec::new(); self.variables.len()]);
            while let Some(row) = table.next_row()? {
                if points.len() == most {
                    return Err(Fault::TooLong(most));
                }
                let columns = points.coordinates.iter_mut().chain(values.iter_mut().flatten());
                columns.zip(row).for_each(|(column, &x)| column.push(x));
                visit(&row[..self.variables.len()]).map_err(|cause| Fault::Row(table.row(), cause))?;
            }
            if points.is_empty() { Err(Fault::Empty) } else { Ok(Observations { points, values }) }
        };
        read().map_err(|fault| self.report.add(path.error(format!("`{name}`: {fault}")))).ok()
    }
}

/// The subdomain that holds a point, or one a little way from it.
fn nearby(layout: &Layout, point: &[f64]) -> Option<usize> {
    let bounds = layout.geometry.bounds();
    let extents = (0..bounds.dimension).map(|axis| bounds.extent(axis)).chain(layout.span().map(|[a, b]| b - a));
    let nudged = |signs: usize| {
        let sign = |axis: usize| if signs >> axis & 1 == 0 { SLACK } else { -SLACK };
        Vec::from_iter(extents.clone().enumerate().map(|(axis, extent)| point[axis] + sign(axis) * extent))
    };
    layout.locate(point).or_else(|| (0..1 << point.len()).find_map(|signs| layout.locate(&nudged(signs))))
}
