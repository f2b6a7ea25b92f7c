//! What was recorded along the way.

use seamline_problem::Problem;

use crate::error::Cause;

/// Records at intervals through a solve.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// The names of the loss terms. Cells have one for each field, such as `error u`, which is its estimated error.
    pub terms: Vec<String>,
    /// The records, in order of step.
    pub records: Vec<Record>,
}

/// The state of a solve after one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Steps so far, in all phases.
    pub step: usize,
    /// The time since the start.
    pub seconds: f64,
    /// The optimizer at work, `cells`, or `networks` for networks that were measured in a trial against cells.
    pub phase: String,
    /// The value of each term, weight included.
    pub losses: Vec<f64>,
    /// The gradients' conflicts by subdomain; empty for a solver that has no gradients.
    pub conflicts: Vec<Conflict>,
    /// The relative L2 error by subdomain, on a small set of points; empty without a reference.
    pub relative_l2: Vec<f64>,
}

/// How the gradients of a subdomain's terms lie to each other (eq. 10).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conflict {
    /// The mean cosine between pairs of gradients, before surgery.
    pub between_terms: f64,
    /// The mean cosine between each gradient and their combination by the phase's surgery, or their sum.
    pub with_update: f64,
}

/// The first words of the CSV columns' names. The name of a term or a subdomain follows.
const LOSS: &str = "loss ";
const TERM_COSINE: &str = "term cosine ";
const UPDATE_COSINE: &str = "update cosine ";
const ERROR: &str = "relative_l2 ";

impl History {
    /// Adds a record whose losses are those of `terms`. A term that some records lack has the loss zero in them.
    pub fn push(&mut self, terms: &[String], mut record: Record) {
        if self.terms != terms {
            let new_terms = Vec::from_iter(terms.iter().filter(|term| !self.terms.contains(term)).cloned());
            self.terms.extend(new_terms);
            self.records.iter_mut().for_each(|earlier| earlier.losses.resize(self.terms.len(), 0.0));
            let loss_of = |term| terms.iter().position(|own| own == term).map_or(0.0, |index| record.losses[index]);
            record.losses = self.terms.iter().map(loss_of).collect();
        }
        self.records.push(record);
    }

    /// Whether any record has the gradients' conflicts.
    pub fn has_conflicts(&self) -> bool {
        self.records.iter().any(|record| !record.conflicts.is_empty())
    }

    /// Whether any record has errors against a reference.
    pub fn has_errors(&self) -> bool {
        self.records.iter().any(|record| !record.relative_l2.is_empty())
    }

    /// A header, then a row a record. Users' names never start a cell, so no spreadsheet takes one for a formula.
    pub fn to_csv(&self, problem: &Problem) -> String {
        let bytes = self.write_csv(problem).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("every cell is text")
    }

    fn write_csv(&self, problem: &Problem) -> std::io::Result<Vec<u8>> {
        let names_if = |is_present: bool| if is_present { &problem.subdomains[..] } else { &[] };
        let with_conflicts = names_if(self.has_conflicts());
        let with_errors = names_if(self.has_errors());

        let mut header = ["step", "seconds", "phase"].map(String::from).to_vec();
        header.extend(self.terms.iter().map(|term| format!("{LOSS}{term}")));
        for (prefix, subdomains) in
            [(TERM_COSINE, with_conflicts), (UPDATE_COSINE, with_conflicts), (ERROR, with_errors)]
        {
            header.extend(subdomains.iter().map(|subdomain| format!("{prefix}{}", subdomain.name)));
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(header)?;
        for Record { step, seconds, phase, losses, conflicts, relative_l2 } in &self.records {
            let between = padded(conflicts.iter().map(|conflict| conflict.between_terms), with_conflicts.len());
            let with_update = padded(conflicts.iter().map(|conflict| conflict.with_update), with_conflicts.len());
            let errors = padded(relative_l2.iter().copied(), with_errors.len());
            writer.serialize((step, seconds, phase, losses, between, with_update, errors))?;
        }
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    /// Reads what [`to_csv`](Self::to_csv) wrote.
    pub fn from_csv(bytes: &[u8]) -> Result<Self, Cause> {
        let mut reader = csv::Reader::from_reader(bytes);
        let header = reader.headers()?;
        let terms = Vec::from_iter(header.iter().filter_map(|name| name.strip_prefix(LOSS)).map(String::from));
        let conflict_count = header.iter().filter(|name| name.starts_with(TERM_COSINE)).count();
        let mut records = Vec::new();
        for row in reader.deserialize() {
            let (step, seconds, phase, numbers): (_, _, _, Vec<f64>) = row?;
            let mut rest = &numbers[..];
            let mut take = |count| rest.split_off(..count).ok_or("a row is too short");
            let losses = take(terms.len())?.to_vec();
            let cosines = take(conflict_count)?.iter().zip(take(conflict_count)?);
            let conflicts = cosines.map(|(&between_terms, &with_update)| Conflict { between_terms, with_update });
            let conflicts = conflicts.collect();
            records.push(Record { step, seconds, phase, losses, conflicts, relative_l2: rest.to_vec() });
        }
        Ok(Self { terms, records })
    }
}

/// `count` cells: the values, and NaN for those that a record lacks.
fn padded(values: impl Iterator<Item = f64>, count: usize) -> Vec<f64> {
    values.chain(std::iter::repeat(f64::NAN)).take(count).collect()
}

#[cfg(test)]
mod tests {
    use seamline_pde_zoo::Source;

    use super::*;

    #[test]
    fn records_of_solvers_with_different_terms_share_one_table() {
        let problem = Source::open("paper/poisson2d").load().unwrap();
        let record = |losses: &[f64]| Record {
            step: 1,
            seconds: 0.5,
            phase: "adam".to_owned(),
            losses: losses.to_vec(),
            conflicts: Vec::new(),
            relative_l2: Vec::new(),
        };
        let mut history = History::default();
        history.push(&["a".to_owned(), "b".to_owned()], record(&[1.0, 2.0]));
        history.push(&["c".to_owned(), "a".to_owned()], record(&[3.0, 4.0]));
        assert_eq!(history.terms, ["a", "b", "c"]);
        assert_eq!(history.records, [record(&[1.0, 2.0, 0.0]), record(&[4.0, 0.0, 3.0])]);
        assert_eq!(History::from_csv(history.to_csv(&problem).as_bytes()).unwrap(), history);
    }
}
