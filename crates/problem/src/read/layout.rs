//! The `domain`, `subdomains` and `split` keys.

use seamline_geometry::{Convex, Decomposition, Error, Part, Shape};

use super::{File, Reader, names};
use crate::diagnostics::{Diagnostic, Report, all, optional};
use crate::format::Map;
use crate::problem::{Partition, Time, locate};
use crate::yaml::{Entry, Node};
use crate::{limits, specification as spec};

/// An entry of `subdomains`. A file without them has one section, with no entry.
#[derive(Default)]
pub(super) struct Section<'a> {
    /// Its position among the sections.
    pub(super) index: usize,
    pub(super) entry: Option<&'a Entry>,
    pub(super) parameters: Vec<&'a Entry>,
}

impl<'a> Section<'a> {
    pub(super) fn get(&self, key: &str) -> Option<&'a Node> {
        self.entry?.node.get(key)
    }
}

/// The geometry, and how it relates to the file.
pub(super) struct Layout {
    pub(super) geometry: Decomposition,
    /// With more than three coordinates, what takes the geometry's place.
    pub(super) convex: Option<Convex>,
    /// For each region, its name and the index of its section.
    pub(super) subdomains: Vec<(String, usize)>,
    pub(super) partition: Partition,
    /// The names that the file gives to shapes.
    pub(super) shape_names: Vec<String>,
    pub(super) time: Option<Time>,
}

impl Layout {
    /// The layout of a domain that is not divided.
    pub(super) fn whole(geometry: Decomposition, shape_names: Vec<String>) -> Self {
        Self {
            geometry,
            convex: None,
            subdomains: vec![("domain".to_owned(), 0)],
            partition: Partition::Whole,
            shape_names,
            time: None,
        }
    }

    pub(super) fn span(&self) -> Option<[f64; 2]> {
        self.time.as_ref().map(|time| time.span)
    }

    /// Each subdomain's name and index.
    pub(super) fn indices_by_name(&self) -> Vec<(&str, usize)> {
        self.subdomains.iter().map(|(name, _)| name.as_str()).zip(0..).collect()
    }

    pub(super) fn locate(&self, point: &[f64]) -> Option<usize> {
        locate(&self.geometry, self.convex.as_ref(), self.span(), point)
    }

    /// The distance below which two places count as the same.
    pub(super) fn tolerance(&self) -> f64 {
        self.convex.as_ref().map_or(self.geometry.tolerance(), Convex::tolerance)
    }
}

/// The sections of a file: one for each entry of `subdomains`, or else one for the whole domain.
pub(super) fn sections<'a>(root: &Map<'a>, time: Option<&Entry>, report: &'a Report) -> Option<Vec<Section<'a>>> {
    let Some(node) = root.get("subdomains") else { return Some(vec![Section::default()]) };
    let entries = report.named(node, "subdomains", limits::SUBDOMAINS)?;
    if entries.is_empty() {
        return Some(vec![Section::default()]);
    }
    let is_in_time = |axis: &Entry| time.is_some_and(|time| time.key == axis.key) || axis.node.is_null();
    let cuts_space = |split: &&Entry| !split.node.is_map() || !split.node.entries().iter().all(is_in_time);
    if let Some(split) = root.node.entry("split").filter(cuts_space) {
        report
            .add(split.error("`split` cannot go with `subdomains`").with_help("keep one of them, or split time alone"));
    }
    all(entries.into_iter().enumerate().map(|(index, entry)| {
        // A missing shape is reported here, but need not stop the reading of the rest.
        report.record(&entry.node, spec::Subdomain::RECORD)?.require("shape");
        Some(Section { index, entry: Some(entry), parameters: names::parameters(&entry.node, report)? })
    }))
}

impl File<'_> {
    pub(super) fn layout(&self, top: &Reader<'_>) -> Option<Layout> {
        let counts = self.root.get("split").map(|node| top.counts_by_axis(node, limits::SLABS));
        let time =
            self.time.as_ref().map(|entry| top.time(entry, counts.as_ref().and_then(|counts| counts.as_deref())));
        let layout = self.space(top, optional(counts)?);
        Some(Layout { time: optional(time)?, ..layout? })
    }

    /// The layout without its time. `counts` are those of `split`, by axis.
    fn space(&self, top: &Reader<'_>, counts: Option<Vec<usize>>) -> Option<Layout> {
        if self.coordinates.is_empty() {
            let given = |key| self.root.node.entry(key).filter(|entry| !entry.node.is_empty());
            if let Some(entry) = ["domain", "subdomains", "boundary"].into_iter().find_map(given) {
                let error = entry.error(format!("a problem without `coordinates` has no `{}`", entry.key));
                return self.report.refuse(error.with_help("name the coordinates, or use `initial` and `points`"));
            }
            return Some(Layout::whole(Decomposition::point(), Vec::new()));
        }
        if self.has_many_coordinates() {
            return self.convex_layout(top);
        }
        let domain = self.root.get("domain").map(|node| top.shape(node));
        let entries: Vec<&Entry> = self.sections.iter().filter_map(|section| section.entry).collect();
        if entries.is_empty() {
            let domain = domain.or_else(|| self.root.lacks("`domain` or `subdomains`"))?;
            return self.split(domain?, counts);
        }
        let parts = all(self.sections.iter().map(|section| self.part(section)))?;
        let domain = optional(domain)?;
        let shapes = parts.iter().filter_map(|part| match part {
            Part::Shape(shape) => Some(shape),
            Part::Rest => None,
        });
        let shape_names = names_of(domain.iter().chain(shapes));
        let geometry = self.built(Decomposition::new(domain, parts), &entries)?;
        let subdomains = entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
        Some(Layout { geometry, convex: None, subdomains, partition: Partition::Named, shape_names, time: None })
    }

    /// A section's `shape`.
    fn part(&self, section: &Section<'_>) -> Option<Part> {
        let shape = section.get("shape")?;
        match shape.as_text() {
            Some(word) if spec::Region::WORDS.has(word) => Some(Part::Rest),
            _ => self.reader(Some(section), 0.0).shape(shape).map(Part::Shape),
        }
    }

    /// The domain whole, or in the equal cells of `split`.
    fn split(&self, domain: Shape, counts: Option<Vec<usize>>) -> Option<Layout> {
        let shape_names = names_of([&domain]);
        let cuts_space = |node: &&Node| self.coordinates.iter().any(|axis| node.get(axis).is_some());
        let Some((node, mut counts)) = self.root.get("split").filter(cuts_space).zip(counts) else {
            return Some(Layout::whole(self.built(Decomposition::new(Some(domain), Vec::new()), &[])?, shape_names));
        };
        counts.truncate(self.coordinates.len());
        let total = counts.iter().product::<usize>();
        let most = limits::SUBDOMAINS;
        if total > most {
            return self.report.refuse(node.error(format!("expected at most {most} subdomains, found {total}")));
        }
        let (geometry, cells) = self.built(Decomposition::split(domain, &counts), &[])?;
        let name = |cell: &Vec<usize>| {
            let indices = self.coordinates.iter().zip(cell);
            indices.map(|(axis, index)| format!("{axis}{index}")).collect::<Vec<_>>().join("-")
        };
        Some(Layout {
            geometry,
            convex: None,
            subdomains: cells.iter().map(|cell| (name(cell), 0)).collect(),
            partition: Partition::Split,
            shape_names,
            time: None,
        })
    }

    /// What the geometry built, or else its error as a diagnostic. `parts` are the entries of `subdomains`.
    fn built<T>(&self, result: Result<T, Error>, parts: &[&Entry]) -> Option<T> {
        result.map_err(|error| self.report.add(self.explain(&error, parts))).ok()
    }

    /// Says in the file's terms why a decomposition was refused.
    fn explain(&self, error: &Error, parts: &[&Entry]) -> Diagnostic {
        let at_key = |keys: [&str; 2]| match keys.iter().find_map(|key| self.root.node.entry(key)) {
            Some(entry) => entry.error(error.to_string()),
            None => Diagnostic::new(error.to_string()),
        };
        match *error {
            Error::EmptyPart { part } if part < parts.len() => {
                parts[part].error(format!("nothing of the domain is left for `{}`", parts[part].key))
            }
            Error::TwoRests { first, second } => {
                parts[second].error(format!("only one subdomain can be the `rest`, and `{}` is", parts[first].key))
            }
            Error::RestWithoutDomain { part } => {
                parts[part].error("`rest` is what the others leave of the `domain`, but there is no `domain`")
            }
            Error::Gap { .. } => {
                at_key(["subdomains", "domain"]).with_help("extend a subdomain, or add one with `shape: rest`")
            }
            Error::TooManyOverlapping { .. } => at_key(["subdomains", "domain"]),
            _ => at_key(["domain", "subdomains"]),
        }
    }
}

fn names_of<'a>(shapes: impl IntoIterator<Item = &'a Shape>) -> Vec<String> {
    shapes.into_iter().flat_map(Shape::names).map(str::to_owned).collect()
}
