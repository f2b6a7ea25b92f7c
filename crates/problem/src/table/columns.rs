//! Which cells of a row give the wanted values, and in what units.

use super::header::Header;
use super::heading::matches;
use super::units::{self, Conversion};
use super::{Request, TableError, number};

/// One wanted value of a row.
#[derive(Clone)]
pub(super) struct Column {
    /// The name that it was asked for by.
    pub(super) name: String,
    pub(super) origin: Origin,
    /// The unit that the table gives it.
    pub(super) unit: Option<String>,
    pub(super) conversion: Conversion,
    /// Whether a cell may be blank, and is then NaN.
    pub(super) allows_gaps: bool,
}

/// Where a [`Column`] has its number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// In the cell under the heading with this index.
    Cell(usize),
    /// In a heading, as the time is in `T @ t=0.5`.
    Heading(f64),
}

/// The wanted columns that the table has, in the order asked for.
///
/// There is one such list, unless the table has a column for each time. Then each time has its own.
pub(super) fn select(header: &Header, request: &Request<'_>) -> Result<Vec<Vec<Column>>, TableError> {
    let wanted = request.wanted();
    let candidates = Vec::from_iter(wanted.iter().map(|name| matches(&header.headings, name, &wanted)));
    let selection = Selection { header, request };
    let mut names = wanted.iter().zip(&candidates);
    let Some((time, _)) = names.find(|(name, indices)| request.time == Some(name) && indices.is_empty()) else {
        let columns = wanted.iter().zip(&candidates).filter(|(_, indices)| !indices.is_empty());
        return Ok(vec![columns.map(|(name, indices)| selection.column(name, indices)).collect::<Result<_, _>>()?]);
    };

    let settings = Vec::from_iter(header.headings.iter().map(|heading| heading.setting(time)));
    let mut instants = Vec::new();
    for setting in candidates.iter().flatten().filter_map(|&index| settings[index]) {
        if !instants.contains(&setting) {
            instants.push(setting);
        }
    }
    let column_at = |instant: &str, name: &str, indices: &[usize]| {
        if name == *time {
            return selection.instant(name, instant);
        }
        let holds_then = |index: &usize| settings[*index].is_none_or(|setting| setting == instant);
        match &Vec::from_iter(indices.iter().copied().filter(holds_then))[..] {
            [] => {
                Err(TableError::MissingInstant { row: header.row, column: name.to_owned(), time: instant.to_owned() })
            }
            indices => selection.column(name, indices),
        }
    };
    let columns_at = |instant: &str| {
        let present = wanted.iter().zip(&candidates).filter(|(name, indices)| *name == time || !indices.is_empty());
        present.map(|(name, indices)| column_at(instant, name, indices)).collect()
    };
    instants.into_iter().map(columns_at).collect()
}

/// Makes the wanted columns from the headings of one header.
struct Selection<'a> {
    header: &'a Header,
    request: &'a Request<'a>,
}

impl Selection<'_> {
    /// The column of a name, given the headings that answer to it. More than one is a fault.
    fn column(&self, name: &str, indices: &[usize]) -> Result<Column, TableError> {
        let Self { header, request } = self;
        if let [first, second, ..] = *indices {
            return Err(TableError::AmbiguousColumn {
                row: header.row,
                column: name.to_owned(),
                first: header.headings[first].text.clone(),
                second: header.headings[second].text.clone(),
            });
        }
        let index = indices[0];
        let is_axis = request.is_axis(name);
        let arguments = if is_axis { Vec::new() } else { request.wanted() };
        let in_heading = header.headings[index].unit(&arguments);
        let in_row = header.units.get(index).and_then(|cell| units::unbracketed(cell));
        if let Some((first, second)) = in_heading.zip(in_row).filter(|(first, second)| first != second) {
            let units = [first.to_owned(), second.to_owned()];
            return Err(TableError::TwoUnits { row: header.last_row, column: name.to_owned(), units });
        }
        let of_lengths = header.length_unit.as_deref().filter(|_| is_axis && request.time != Some(name));
        self.with_unit(name, Origin::Cell(index), in_heading.or(in_row).or(of_lengths))
    }

    /// The time of the columns whose headings end like `@ t=0.5` or `@ t=2 min`, from what follows the `=`.
    fn instant(&self, name: &str, setting: &str) -> Result<Column, TableError> {
        let (digits, unit) = setting.split_at(setting.find([' ', '(', '[']).unwrap_or(setting.len()));
        let Some(time) = number::read(digits.as_bytes()) else {
            let cause = number::not_a_number(setting.as_bytes());
            return Err(TableError::Cell { row: self.header.row, column: name.to_owned(), cause });
        };
        self.with_unit(name, Origin::Heading(time), units::unbracketed(unit))
    }

    fn with_unit(&self, name: &str, origin: Origin, unit: Option<&str>) -> Result<Column, TableError> {
        let request = self.request;
        let is_axis = request.is_axis(name);
        let is_plain = if is_axis { units::is_plain_for_an_axis } else { units::is_plain };
        let given = request.units.iter().find(|(known, _)| Some(*known) == unit);
        let mut conversion = match (given, unit) {
            (Some(&(_, conversion)), _) => conversion,
            (None, Some(unit)) if !is_plain(unit) && !request.takes_any_unit => {
                return Err(TableError::Unit { column: name.to_owned(), unit: unit.to_owned() });
            }
            (None, _) => Conversion::IDENTITY,
        };
        if request.differences.contains(&name) {
            conversion.offset = 0.0;
        }
        let allows_gaps = request.allows_gaps && !is_axis;
        Ok(Column { name: name.to_owned(), origin, unit: unit.map(str::to_owned), conversion, allows_gaps })
    }
}
