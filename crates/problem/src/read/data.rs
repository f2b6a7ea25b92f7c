//! The `data` key.

use std::collections::BTreeMap;

use super::layout::Layout;
use super::noise::Noise;
use super::observes::ObservedColumn;
use super::outputs::OutputReader;
use super::tables::{Columns, TableSource};
use super::{File, Reader};
use crate::subdomain::Observations;
use crate::table::Table;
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
    pub(super) fn data(&self, sections: &[Reader<'_>], layout: Option<&Layout>) -> Option<Data> {
        let mut data = Data::default();
        let Some(node) = self.file.root.get("data") else { return Some(data) };
        let mut indices = 0..;
        self.report.list(node, "tables", 0..=limits::DATA_TABLES, |item| {
            let source =
                self.table_source(item, spec::Data::RECORD, format!("the table `data.{}`", indices.next()?))?;
            let reader = OutputReader { file: self.file, top: self, sections, layout: layout? };
            let observed = reader.observed_columns(item.get("observes"))?;
            self.add_table(&mut data, &source, &observed, item.get("noise"), layout?)
        })?;
        Some(data)
    }

    /// Reads one table into `data`.
    fn add_table(
        &self,
        data: &mut Data,
        source: &TableSource<'_>,
        observed: &[ObservedColumn<'_>],
        noise: Option<&Node>,
        layout: &Layout,
    ) -> Option<()> {
        let headings = Vec::from_iter(observed.iter().map(|column| column.entry.key.as_str()));
        let quantities = [self.file.field_names(), headings.clone()].concat();
        let written_noise = self.written_noise(noise, &quantities)?;
        let mut table = self.open_table(source, &headings, &written_noise.possible_columns(self.file), true)?;
        if let Some(ObservedColumn { entry, .. }) = observed.iter().find(|column| !table.has(&column.entry.key)) {
            return self.report.refuse(entry.error(format!("{} has no column `{}`", source.label, entry.key)));
        }
        let noise = self.noise(&written_noise, &table, source)?;
        let mut readings = Readings::new(self.file, layout, &quantities, observed, &table, noise);
        while let Some(row) = self.of_table(source, table.next_row())?.map(<[f64]>::to_vec) {
            data.rows += 1;
            let added = match data.rows {
                ..=limits::DATA_ROWS => readings.add(&row, table.row()),
                _ => Err(format!("`data` is past the limit of {} rows in all", limits::DATA_ROWS)),
            };
            if let Err(cause) = added {
                return self.report.refuse(source.error(format!("row {}: {cause}", table.row())));
            }
        }
        if readings.sets.is_empty() {
            let cause = if readings.skipped == 0 { "it has no rows" } else { "all its readings are blank or NaN" };
            return self.report.refuse(source.error(cause));
        }
        data.warnings.extend(readings.gaps().map(|gaps| format!("{}: {gaps}", source.label)));
        data.sets.extend(readings.into_sets(observed));
        Some(())
    }
}

/// The rows of one table so far, sorted into sets that have no gaps.
struct Readings<'a> {
    file: &'a File<'a>,
    layout: &'a Layout,
    /// The names of the fields, and then of the columns of `observes`. Below, each of these counts as a field.
    quantities: &'a [&'a str],
    observed: &'a [ObservedColumn<'a>],
    /// The indices of the fields that the table has.
    measured: Vec<usize>,
    /// By field, how to find the noise of a reading.
    noise: Vec<Option<Noise>>,
    /// All rows, with NaN for each missing reading.
    columns: Columns,
    /// By field, the standard deviation in each row.
    deviations: Vec<Option<Vec<f64>>>,
    /// The indices of the rows, by subdomain and field. The field is `None` for the rows that have all their readings.
    sets: BTreeMap<(usize, Option<usize>), Vec<usize>>,
    /// The number of missing readings.
    skipped: usize,
    /// The line of the first of them.
    first_gap: Option<u64>,
}

impl<'a> Readings<'a> {
    fn new(
        file: &'a File<'a>,
        layout: &'a Layout,
        quantities: &'a [&'a str],
        observed: &'a [ObservedColumn<'a>],
        table: &Table<'_>,
        noise: Vec<Option<Noise>>,
    ) -> Self {
        Self {
            file,
            layout,
            quantities,
            observed,
            measured: (0..quantities.len()).filter(|&field| table.has(quantities[field])).collect(),
            columns: Columns::new(table, file.variables.len(), quantities),
            deviations: noise.iter().map(|noise| noise.as_ref().map(|_| Vec::new())).collect(),
            noise,
            sets: BTreeMap::new(),
            skipped: 0,
            first_gap: None,
        }
    }

    /// Adds the row on that line of the table, or says why it is refused.
    fn add(&mut self, row: &[f64], line: u64) -> Result<(), String> {
        let index = self.columns.points.len();
        let noise_cells = self.columns.push(row);
        let (point, cells) = row.split_at(self.file.variables.len());
        let readings = self.measured.iter().zip(cells);
        let present = Vec::from_iter(readings.filter(|(_, reading)| !reading.is_nan()).map(|(&field, _)| field));
        self.add_noise(noise_cells, &present)?;

        let missing = self.measured.len() - present.len();
        self.skipped += missing;
        if missing > 0 {
            self.first_gap.get_or_insert(line);
        }
        if present.is_empty() {
            return Ok(());
        }
        let subdomain =
            nearby(self.layout, point).ok_or_else(|| format!("{} is outside the domain", self.file.describe(point)))?;
        let (name, section) = &self.layout.subdomains[subdomain];
        let needed = present.iter().flat_map(|&quantity| match quantity.checked_sub(self.file.fields.len()) {
            Some(column) => self.observed[column].formulas[subdomain].fields().map(|field| field.index).collect(),
            None => vec![quantity],
        });
        if let Some(field) = needed.into_iter().find(|&field| !self.file.lives[*section][field]) {
            return Err(format!(
                "`{}` does not live in the subdomain `{name}`, which holds this point",
                self.file.owner(field)
            ));
        }
        let fields = if missing == 0 { vec![None] } else { present.into_iter().map(Some).collect() };
        for field in fields {
            self.sets.entry((subdomain, field)).or_default().push(index);
        }
        Ok(())
    }

    /// Adds a row's standard deviations. Only the fields that are `present` in it need a valid one.
    fn add_noise(&mut self, cells: &[f64], present: &[usize]) -> Result<(), String> {
        for (field, (noise, deviations)) in self.noise.iter().zip(&mut self.deviations).enumerate() {
            let Some((noise, deviations)) = noise.as_ref().zip(deviations.as_mut()) else { continue };
            let deviation = noise.in_row(cells);
            let is_valid = deviation > 0.0 && deviation.is_finite();
            if present.contains(&field) && !is_valid {
                let found = if deviation.is_nan() { "none".to_owned() } else { format!("{deviation:?}") };
                return Err(format!("expected a noise above 0 for `{}`, found {found}", self.quantities[field]));
            }
            deviations.push(deviation);
        }
        Ok(())
    }

    /// A sentence that counts the missing readings, if there are any.
    fn gaps(&self) -> Option<String> {
        let total = self.columns.points.len() * self.measured.len();
        Some(format!(
            "skipped {} of {total} readings as blank or NaN, the first in row {}",
            self.skipped, self.first_gap?
        ))
    }

    /// Each set, with the index of its subdomain.
    fn into_sets(self, observed: &[ObservedColumn<'_>]) -> impl Iterator<Item = (usize, Observations)> {
        let Columns { points, values } = self.columns;
        let all = Observations { points, derived: Vec::new(), values, noise: self.deviations };
        self.sets.into_iter().map(move |((subdomain, field), rows)| {
            let derived = observed.iter().map(|column| (column.entry.key.clone(), column.formulas[subdomain].clone()));
            (subdomain, Observations { derived: derived.collect(), ..restrict(all.select(&rows), field) })
        })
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
