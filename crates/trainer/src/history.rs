//! What was recorded along the way.

use seamline_pde_zoo::Problem;

use crate::run::Cause;

/// Records at intervals through training.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// The names of the loss terms.
    pub terms: Vec<String>,
    /// In order of step.
    pub records: Vec<Record>,
}

/// The state of training after one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Steps so far, in all phases.
    pub step: usize,
    /// The time since the start.
    pub seconds: f64,
    /// The optimizer at work.
    pub phase: String,
    /// The value of each term, weight included.
    pub losses: Vec<f64>,
    /// By subdomain.
    pub conflicts: Vec<Conflict>,
    /// The error of eq. 22 by subdomain, on a small set of points; empty without a reference.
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

const LOSS: &str = "loss ";

impl History {
    /// A header, then a row a record. Users' names never start a cell, so no spreadsheet takes one for a formula.
    pub(crate) fn to_csv(&self, problem: &Problem) -> String {
        let bytes = self.write_csv(problem).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("every cell is text")
    }

    fn write_csv(&self, problem: &Problem) -> std::io::Result<Vec<u8>> {
        let mut header = ["step", "seconds", "phase"].map(String::from).to_vec();
        header.extend(self.terms.iter().map(|term| format!("{LOSS}{term}")));
        let scored = self.records.iter().any(|record| !record.relative_l2.is_empty());
        for column in ["term cosine", "update cosine"].into_iter().chain(scored.then_some("relative_l2")) {
            header.extend(problem.subdomains.iter().map(|subdomain| format!("{column} {}", subdomain.name)));
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(header)?;
        for Record { step, seconds, phase, losses, conflicts, relative_l2 } in &self.records {
            let (between, with): (Vec<_>, Vec<_>) = conflicts.iter().map(|c| (c.between_terms, c.with_update)).unzip();
            writer.serialize((step, seconds, phase, losses, between, with, relative_l2))?;
        }
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    pub(crate) fn from_csv(problem: &Problem, bytes: &[u8]) -> Result<Self, Cause> {
        let mut reader = csv::Reader::from_reader(bytes);
        let terms: Vec<String> =
            reader.headers()?.iter().filter_map(|name| name.strip_prefix(LOSS)).map(String::from).collect();
        let (mut records, subdomains) = (Vec::new(), problem.subdomains.len());
        for row in reader.deserialize() {
            let (step, seconds, phase, numbers): (_, _, _, Vec<f64>) = row?;
            let mut rest = &numbers[..];
            let mut take = |count| rest.split_off(..count).ok_or("a row is too short");
            let (losses, between, with) = (take(terms.len())?.to_vec(), take(subdomains)?, take(subdomains)?);
            let conflict = |(&between_terms, &with_update)| Conflict { between_terms, with_update };
            let conflicts = between.iter().zip(with).map(conflict).collect();
            records.push(Record { step, seconds, phase, losses, conflicts, relative_l2: rest.to_vec() });
        }
        Ok(Self { terms, records })
    }
}
