//! The `data` key.

use std::collections::BTreeMap;

use super::layout::Layout;
use super::tables::{Columns, TableSource};
use super::{File, Reader};
use crate::subdomain::Observations;
use crate::yaml::Node;
use crate::{limits, specification as spec};

/// How far outside the domain an observation may lie, as a share of its size: a point on a curved side, rounded.
const SLACK: f64 = 1e-4;

/// What `data` holds.
#[derive(Default)]
pub(super) struct Data {
    /// Sets of observations, each with the index of its subdomain.
    pub(super) sets: Vec<(usize, Observations)>,
    /// A sentence for each table that has readings missing.
    pub(super) warnings: Vec<String>,
    /// The rows of the tables so far.
    rows: usize,
}

impl File<'_> {
    pub(super) fn has_data(&self) -> bool {
        self.root.get("data").is_some_and(|data| !data.is_empty())
    }
}

impl Reader<'_> {
    pub(super) fn data(&self, layout: Option<&Layout>) -> Option<Data> {
        let mut data = Data::default();
        let Some(node) = self.file.root.get("data") else { return Some(data) };
        let mut indices = 0..;
        self.report.list(node, "tables", 0..=limits::DATA_TABLES, |item| {
            let source = self.data_source(item, indices.next()?)?;
            self.add_table(&mut data, &source, item.get("noise"), layout?)
        })?;
        Some(data)
    }

    /// The table that an item of `data` names or holds.
    fn data_source<'n>(&'n self, item: &'n Node, index: usize) -> Option<TableSource<'n>> {
        if !item.is_map() {
            return self.table_file(item, None);
        }
        let entry = self.report.record(item, spec::Data::RECORD)?.one_of(&["file", "table"])?;
        match entry.key.as_str() {
            "file" => self.table_file(&entry.node, item.get("units")),
            _ => self.table_text(&entry.node, item.get("units"), format!("the table `data.{index}`")),
        }
    }

    fn add_table(
        &self,
        data: &mut Data,
        source: &TableSource<'_>,
        noise: Option<&Node>,
        layout: &Layout,
    ) -> Option<()> {
        let file = self.file;
        let fields = file.field_names();
        let written_noise = self.written_noise(noise)?;
        let noise_columns = written_noise.possible_columns(file);
        let mut table = self.open_table(source, &noise_columns, true)?;
        let noise = self.noise(&written_noise, &table, source)?;

        let mut columns = Columns::new(&table, file.variables.len(), &fields);
        let mut deviations = Vec::from_iter(noise.iter().map(|noise| noise.as_ref().map(|_| Vec::new())));
        let measured = Vec::from_iter((0..fields.len()).filter(|&field| columns.values[field].is_some()));
        // The rows by subdomain, and by the one field that they are taken for if another is missing in them.
        let mut sets = BTreeMap::<(usize, Option<usize>), Vec<usize>>::new();
        let mut skipped_readings = 0;
        let mut first_gap = None;
        while let Some(row) = self.of_table(source, table.next_row())?.map(<[f64]>::to_vec) {
            let refuse = |cause: String| self.report.refuse(source.error(format!("row {}: {cause}", table.row())));
            data.rows += 1;
            if data.rows > limits::DATA_ROWS {
                return refuse(format!("`data` is past the limit of {} rows in all", limits::DATA_ROWS));
            }
            let index = columns.points.len();
            let noise_cells = columns.push(&row);
            let (point, readings) = row.split_at(file.variables.len());
            let mut present = Vec::new();
            for (&field, reading) in measured.iter().zip(readings) {
                present.extend((!reading.is_nan()).then_some(field));
                let Some((noise, deviations)) = noise[field].as_ref().zip(deviations[field].as_mut()) else { continue };
                let deviation = noise.in_row(noise_cells);
                if !reading.is_nan() && !(deviation > 0.0 && deviation.is_finite()) {
                    let found = if deviation.is_nan() { "none".to_owned() } else { format!("{deviation:?}") };
                    return refuse(format!("expected a noise above 0 for `{}`, found {found}", fields[field]));
                }
                deviations.push(deviation);
            }
            let is_whole = present.len() == measured.len();
            skipped_readings += measured.len() - present.len();
            first_gap = first_gap.or((!is_whole).then(|| table.row()));
            if present.is_empty() {
                continue;
            }
            let Some(owner) = nearby(layout, point) else {
                return refuse(format!("{} is outside the domain", file.describe(point)));
            };
            let parts = if is_whole { vec![None] } else { present.into_iter().map(Some).collect() };
            parts.into_iter().for_each(|part| sets.entry((owner, part)).or_default().push(index));
        }
        if sets.is_empty() {
            let cause = if columns.points.is_empty() { "it has no rows" } else { "all its readings are blank or NaN" };
            return self.report.refuse(source.error(cause));
        }
        if let Some(row) = first_gap {
            let total = columns.points.len() * measured.len();
            data.warnings.push(format!(
                "{}: skipped {skipped_readings} of {total} readings as blank or NaN, the first in row {row}",
                source.label
            ));
        }
        let all = Observations { points: columns.points, values: columns.values, noise: deviations };
        data.sets.extend(sets.into_iter().map(|((owner, field), rows)| (owner, restrict(all.select(&rows), field))));
        Some(())
    }
}

/// The observations of one field alone, if one is given.
fn restrict(mut observations: Observations, field: Option<usize>) -> Observations {
    for other in (0..observations.values.len()).filter(|&other| field.is_some_and(|field| field != other)) {
        observations.values[other] = None;
        observations.noise[other] = None;
    }
    observations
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
