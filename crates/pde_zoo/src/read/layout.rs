//! The `domain`, `subdomains` and `split` keys.

use seamline_geometry::{Decomposition, Error, Part, Shape};

use super::values::Map;
use super::{File, Reader, names};
use crate::diagnostics::{Diagnostic, Report, all};
use crate::limits;
use crate::yaml::{Entry, Node};

/// An entry of `subdomains`. A file without them has one section, with no entry.
#[derive(Default)]
pub(super) struct Section<'a> {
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
    /// For each region, its name and the index of its section.
    pub(super) subdomains: Vec<(String, usize)>,
    pub(super) shape_names: Vec<String>,
}

pub(super) fn sections<'a>(root: &Map<'a>, report: &'a Report) -> Option<Vec<Section<'a>>> {
    let Some(node) = root.get("subdomains") else { return Some(vec![Section::default()]) };
    let entries = report.named(node, "subdomains", limits::SUBDOMAINS)?;
    if entries.is_empty() {
        return Some(vec![Section::default()]);
    }
    if let Some(split) = root.node.entry("split") {
        report.add(split.error("`split` cannot go with `subdomains`").with_help("keep one of them"));
    }
    all(entries.into_iter().map(|entry| {
        let keys = ["shape", "parameters", "equations", "net", "sampling"];
        // A missing shape is reported here, but need not stop the reading of the rest.
        report.map(&entry.node, &keys)?.require("shape");
        Some(Section { entry: Some(entry), parameters: names::parameters(&entry.node, report)? })
    }))
}

impl File<'_> {
    pub(super) fn layout(&self, top: &Reader<'_>) -> Option<Layout> {
        let domain = self.root.get("domain").map(|node| top.shape(node));
        let entries: Vec<&Entry> = self.sections.iter().filter_map(|section| section.entry).collect();
        if entries.is_empty() {
            let domain = domain.or_else(|| self.root.lacks("`domain` or `subdomains`"))?;
            return self.split(top, domain?);
        }
        let parts = all(self.sections.iter().map(|section| self.part(section)))?;
        let domain = all(domain)?.pop();
        let shapes = parts.iter().filter_map(|part| match part {
            Part::Shape(shape) => Some(shape),
            Part::Rest => None,
        });
        let shape_names = names_of(domain.iter().chain(shapes));
        let geometry = self.built(Decomposition::new(domain, parts), &entries)?;
        let subdomains = entries.iter().map(|entry| entry.key.clone()).zip(0..).collect();
        Some(Layout { geometry, subdomains, shape_names })
    }

    fn part(&self, section: &Section<'_>) -> Option<Part> {
        let shape = section.get("shape")?;
        match shape.as_text() {
            Some("rest") => Some(Part::Rest),
            _ => self.reader(Some(section), 0.0).shape(shape).map(Part::Shape),
        }
    }

    /// The domain whole, or in the equal cells of `split`.
    fn split(&self, top: &Reader<'_>, domain: Shape) -> Option<Layout> {
        let shape_names = names_of([&domain]);
        let Some(node) = self.root.get("split") else {
            let geometry = self.built(Decomposition::new(Some(domain), Vec::new()), &[])?;
            return Some(Layout { geometry, subdomains: vec![("domain".to_owned(), 0)], shape_names });
        };
        let counts = top.counts_by_axis(node, limits::SUBDOMAINS)?;
        let (total, most) = (counts.iter().product::<usize>(), limits::SUBDOMAINS);
        if total > most {
            return self.report.refuse(node.error(format!("expected at most {most} subdomains, found {total}")));
        }
        let (geometry, cells) = self.built(Decomposition::split(domain, &counts), &[])?;
        let name = |cell: &Vec<usize>| {
            let indices = self.coordinates.iter().zip(cell);
            indices.map(|(axis, index)| format!("{axis}{index}")).collect::<Vec<_>>().join("-")
        };
        Some(Layout { geometry, subdomains: cells.iter().map(|cell| (name(cell), 0)).collect(), shape_names })
    }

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
