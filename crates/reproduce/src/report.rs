//! The sections of a report, and its three forms: for a terminal, as HTML, and as the page in `docs`.

use anyhow::{Context, Result};
use seamline_plot::text::render;
use seamline_plot::{Page, Table};

use crate::claims::{Claim, Verdict};
use crate::experiment::{self, Budget, Experiment};
use crate::figures::{Drawn, Sketch};
use crate::results::{Findings, Results};
use crate::{counts, tables};

pub(crate) const PAGE: &str = "docs/reproduction.md";
/// The page is written by hand down to this line.
const MARKER: &str = "<!-- `cargo xtask reproduce --update page` writes the rest. -->\n";

const SHORT: &str = "Shortened budget: one seed, and the steps that each table shows. These errors are not comparable \
                     with the paper's, and decide none of its claims. docs/reproduction.md has the full results.";
const FULL: &str = "Full budget. Errors are relative L2 errors at the last step: the mean and the sample deviation \
                    over the seeds.";

pub(crate) struct Report<'a> {
    budget: Budget,
    sections: Vec<Section<'a>>,
}

pub(crate) struct Section<'a> {
    name: &'a str,
    title: String,
    text: String,
    table: Table,
    /// Each with its verdict and the evidence.
    claims: Vec<(&'a Claim, Verdict, String)>,
    sketches: &'a [Sketch],
}

impl<'a> Section<'a> {
    pub(crate) fn plain(name: &'a str, title: &str, text: &str, table: Table) -> Self {
        Self { name, title: title.to_owned(), text: text.to_owned(), table, claims: Vec::new(), sketches: &[] }
    }

    fn new(experiment: &'a Experiment, findings: Findings, budget: Budget) -> Self {
        let notes = &experiment.notes;
        let mut section = Self::plain(&experiment.name, &notes.title, &notes.text, tables::table(experiment, findings));
        section.sketches = &notes.figures;
        section.text.extend(findings.times.map(|times| format!(" Our times are of {}.", times.machine)));
        if budget == Budget::Full {
            let judge = |claim: &'a Claim| (claim, claim.verdict(findings), claim.evidence(findings));
            section.claims = notes.claims.iter().map(judge).collect();
        } else if experiment.is_trained() {
            section.title += " (shortened budget)";
        }
        section
    }

    fn markdown(&self) -> String {
        let mut text =
            format!("## {}\n\n{}\n\n{}", self.title, self.text, render(&self.table.header, &self.table.rows));
        if !self.claims.is_empty() {
            text += "\n";
        }
        for &(claim, verdict, ref evidence) in &self.claims {
            text += &format!("- **{}** ({}). {}\n  {evidence}\n", word(claim, verdict), source(claim), claim.says);
        }
        text
    }
}

fn word(claim: &Claim, verdict: Verdict) -> &'static str {
    match (verdict, &claim.section) {
        (Verdict::Holds, Some(_)) => "Reproduced",
        (Verdict::Fails, Some(_)) => "Not reproduced",
        (Verdict::Holds, None) => "Holds",
        (Verdict::Fails, None) => "Does not hold",
        (Verdict::NoDifference, _) => "No difference",
        (Verdict::NoGain, _) => "No gain",
        (Verdict::Inconclusive, _) => "Inconclusive",
    }
}

fn source(claim: &Claim) -> &str {
    claim.section.as_deref().unwrap_or("ours")
}

impl<'a> Report<'a> {
    pub(crate) fn new(
        experiments: &'a [Experiment],
        results: &Results,
        budget: Budget,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut sections = Vec::from(counts::sections(experiments)?);
        sections.extend(experiments.iter().map(|experiment| Section::new(experiment, results.of(experiment), budget)));
        sections.retain(|section| is_chosen(section.name));
        sections.sort_by_key(|section| experiment::place(section.name));
        Ok(Self { budget, sections })
    }

    fn preface(&self) -> &'static str {
        if self.budget == Budget::Full { FULL } else { SHORT }
    }

    pub(crate) fn text(&self) -> String {
        self.sections.iter().map(|section| format!("\n{}", section.markdown())).collect::<String>()
            + "\n"
            + self.preface()
    }

    pub(crate) fn html(&self, drawn: &[Drawn]) -> String {
        let mut page = Page::new("Seamline: the paper's experiments");
        page.paragraph(self.preface());
        for Section { title, text, table, claims, sketches, .. } in &self.sections {
            page.heading(title).table(text, table);
            for &(claim, verdict, ref evidence) in claims {
                page.paragraph(&format!("{} ({}). {} {evidence}", word(claim, verdict), source(claim), claim.says));
            }
            for figure in drawn.iter().filter(|drawn| sketches.iter().any(|sketch| sketch.name == drawn.sketch.name)) {
                page.figure(&figure.sketch.legend(), &figure.figure);
            }
        }
        page.to_html()
    }

    /// The committed page, with all that follows its marker written anew.
    pub(crate) fn page(&self) -> Result<String> {
        let committed = crate::read(PAGE)?;
        let (head, _) = committed.split_once(MARKER).with_context(|| format!("{PAGE} needs the line {MARKER}"))?;
        let mut page = format!("{head}{MARKER}\n## The paper's claims, counted\n\n{}", self.tally());
        for section in &self.sections {
            page += &format!("\n{}", section.markdown());
            for sketch in section.sketches.iter().filter(|sketch| sketch.is_committed()) {
                page += &format!("\n![{}]({})\n\n{}\n", sketch.caption, sketch.link(), sketch.legend());
            }
        }
        Ok(page)
    }

    fn tally(&self) -> String {
        let row = |section: &Section| {
            let papers = Vec::from_iter(section.claims.iter().filter(|(claim, ..)| claim.section.is_some()));
            let count = |verdict| papers.iter().filter(|(_, found, _)| *found == verdict).count().to_string();
            let counts =
                [Verdict::Holds, Verdict::Fails, Verdict::NoGain, Verdict::NoDifference, Verdict::Inconclusive]
                    .map(count);
            (!papers.is_empty()).then(|| [section.title.clone()].into_iter().chain(counts).collect())
        };
        render(
            &["", "Reproduced", "Not reproduced", "No gain", "No difference", "Inconclusive"],
            &Vec::from_iter(self.sections.iter().filter_map(row)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_follows_from_the_committed_results() {
        let experiments = Experiment::load_all(Budget::Full).unwrap();
        let results = Results::committed(&experiments).unwrap();
        let page = Report::new(&experiments, &results, Budget::Full, |_| true).unwrap().page().unwrap();
        assert!(page == crate::read(PAGE).unwrap(), "{PAGE} is stale: run `cargo xtask reproduce --update page`");
    }
}
