//! The `data` key, and the tables that it and `reference` name.

use std::collections::BTreeMap;
use std::sync::Arc;

use seamline_sampling::Cloud;

use super::File;
use super::layout::Layout;
use crate::diagnostics::quoted;
use crate::problem::Observations;
use crate::table::{Table, TableError};
use crate::yaml::{Entry, Node};
use crate::{format, limits};

/// How far outside the domain an observation may lie, as a share of its size: a point on a curved side, rounded.
const SLACK: f64 = 1e-4;

/// Why a table is of no use.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("expected a column for a field ({0}), found none")]
    NoField(String),
    #[error("it has no rows")]
    Empty,
    #[error("row {0}: {1}")]
    Row(u64, String),
}

impl File<'_> {
    pub(super) fn has_data(&self) -> bool {
        self.root.get("data").is_some_and(|data| !data.is_empty())
    }

    /// The observations of each table in each subdomain.
    pub(super) fn data(&self, layout: Option<&Layout>) -> Option<Vec<(usize, Observations)>> {
        let Some(node) = self.root.get("data") else { return Some(Vec::new()) };
        let mut room = 0..limits::DATA_ROWS;
        let tables = self.report.list(node, "tables", 0..=limits::DATA_TABLES, |item| {
            let ((node, bytes), layout) = (self.contents(item)?, layout?);
            let (mut owners, mut rows) = (BTreeMap::<usize, Vec<usize>>::new(), 0..);
            let table = self.table(node, &bytes, |point| {
                room.next().ok_or_else(|| format!("`data` is past the limit of {} rows in all", limits::DATA_ROWS))?;
                let owner =
                    nearby(layout, point).ok_or_else(|| format!("{} is outside the domain", self.describe(point)))?;
                owners.entry(owner).or_default().extend(rows.next());
                Ok(())
            })?;
            Some(Vec::from_iter(owners.into_iter().map(|(owner, rows)| (owner, table.select(&rows)))))
        })?;
        Some(tables.concat())
    }

    /// The table that an item of `data` names or holds, with the node that does so.
    fn contents<'n>(&'n self, item: &'n Node) -> Option<(&'n Node, Arc<[u8]>)> {
        if !item.is_map() {
            return Some((item, self.attach(item)?));
        }
        let Entry { key, node, .. } = self.report.record(item, &format::DATA)?.one_of(&format::DATA.keys())?;
        match key.as_str() {
            "file" => Some((node, self.attach(node)?)),
            _ => Some((node, self.report.text(node, "a table as a block of text")?.as_bytes().into())),
        }
    }

    /// The table that a node names or holds. `visit` sees each row's point, and may refuse it.
    pub(super) fn table(
        &self,
        node: &Node,
        bytes: &[u8],
        mut visit: impl FnMut(&[f64]) -> Result<(), String>,
    ) -> Option<Observations> {
        let names = self.field_names();
        let mut read = || {
            let mut table = Table::new(bytes, &self.variables, &names)?;
            let mut values = Vec::from_iter(names.iter().map(|field| table.has(field).then(Vec::new)));
            if values.iter().all(Option::is_none) {
                return Err(Fault::NoField(quoted(&names)));
            }
            let mut points = Cloud::new(vec![Vec::new(); self.variables.len()]);
            while let Some(row) = table.next_row()? {
                let columns = points.coordinates.iter_mut().chain(values.iter_mut().flatten());
                columns.zip(row).for_each(|(column, &x)| column.push(x));
                visit(&row[..self.variables.len()]).map_err(|cause| Fault::Row(table.row(), cause))?;
            }
            if points.is_empty() { Err(Fault::Empty) } else { Ok(Observations { points, values }) }
        };
        let path = node.as_text().filter(|text| text.as_bytes() != bytes);
        let name = path.map_or("this table".to_owned(), |path| format!("`{path}`"));
        read().map_err(|fault| self.report.add(node.error(format!("{name}: {fault}")))).ok()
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
