//! The `outputs` key.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::Expr;
use seamline_geometry::{Decomposition, Point, Surface};
use seamline_sampling::Sequence;

use super::checks::{BOUNDARY_PROBES, least_probes};
use super::convex::selects_any;
use super::layout::Layout;
use super::{File, Reader};
use crate::diagnostics::{all, optional};
use crate::format::Map;
use crate::output::{Output, OutputKind, Over};
use crate::problem::to_point;
use crate::selector::Selector;
use crate::yaml::{Entry, Node};
use crate::{limits, specification as spec};

/// The keys that hold an output's formula, and so say what kind it is.
const KINDS: [&str; 5] = ["value", "integral", "mean", "max", "min"];
/// The `over` that stands for all faces, unless a shape or a subdomain has this name.
const ALL_FACES: &str = "boundary";

/// Reads outputs, each with the parameters of the subdomains that it concerns.
pub(super) struct OutputReader<'a> {
    pub(super) file: &'a File<'a>,
    pub(super) top: &'a Reader<'a>,
    pub(super) sections: &'a [Reader<'a>],
    pub(super) layout: &'a Layout,
}

impl File<'_> {
    pub(super) fn outputs(
        &self,
        top: &Reader<'_>,
        sections: &[Reader<'_>],
        layout: Option<&Layout>,
    ) -> Option<Vec<Output>> {
        let Some(node) = self.root.get("outputs").filter(|node| !node.is_empty()) else { return Some(Vec::new()) };
        let entries = self.report.named(node, "outputs", limits::OUTPUTS)?;
        let reader = OutputReader { file: self, top, sections, layout: layout? };
        let mut outputs = Vec::new();
        let mut room = limits::INSTANTS;
        all(entries.into_iter().map(|entry| {
            let output = reader.output(entry)?;
            match entry.node.entry("times") {
                Some(times) => outputs.extend(reader.curve(&output, &entry.node, times, &mut room)?),
                None => outputs.push(output),
            }
            Some(())
        }))?;
        Some(outputs)
    }
}

impl OutputReader<'_> {
    fn output(&self, entry: &Entry) -> Option<Output> {
        let report = self.file.report;
        if !entry.node.is_map() {
            let help = "for example, `{max: u}`, `{value: u, at: [0.5]}` or `{integral: dn(u), over: x == 0}`";
            return report.refuse(entry.node.expected("a map that says what to take of a formula").with_help(help));
        }
        let map = report.record(&entry.node, spec::Output::RECORD)?;
        let formula = map.one_of(&KINDS)?;
        let time = optional(entry.node.entry("time").map(|time| self.time(time)))?;
        let time = time.or(self.layout.span().map(|[_, last]| last));
        let kind: fn(Over) -> OutputKind = match formula.key.as_str() {
            "value" => return self.value(&entry.key, &map, &formula.node, time),
            "integral" => OutputKind::Integral,
            "mean" => OutputKind::Mean,
            "max" => OutputKind::Max,
            _ => OutputKind::Min,
        };
        if self.file.coordinates.is_empty() {
            let error = formula.error(format!("`{}` is taken over space, and this problem has none", formula.key));
            return report.refuse(error.with_help("ask for a `value`, at a `time`"));
        }
        if let Some(at) = entry.node.entry("at") {
            let error = at.error(format!("`at` cannot go with `{}`", formula.key));
            return report.refuse(error.with_help("`over` names a face or a subdomain, and `time` an instant"));
        }
        let mut over = self.over(&map, time)?;
        let mut formulas = self.formulas(&formula.node, over.subdomain, over.faces.is_some())?;
        self.confine(&formula.node, &mut formulas, &mut over, time)?;
        Some(Output { name: entry.key.clone(), kind: kind(over), formulas, time })
    }

    /// The value at a point. As in `points`, `at` may end with the time.
    fn value(&self, name: &str, map: &Map<'_>, formula: &Node, time: Option<f64>) -> Option<Output> {
        let report = self.file.report;
        if let Some(entry) = map.node.entry("over").or(map.node.entry("in")) {
            let error = entry.error(format!("`{}` cannot go with `value`", entry.key));
            return report.refuse(error.with_help("a value is taken `at` a point"));
        }
        let dimension = self.file.coordinates.len();
        let (point, subdomain) = match map.get("at") {
            None if dimension == 0 => (Vec::new(), 0),
            None => return map.lacks("`at`"),
            Some(at) => self.top.located_point(at, Some(self.layout))?,
        };
        let instant = point.get(dimension).copied();
        if let Some(second) = map.node.entry("time").filter(|_| instant.is_some()) {
            return report.refuse(second.error("`at` gives the time already").with_help("keep one of them"));
        }
        let at = point[..dimension].to_vec();
        let subdomain = self.holder(formula, &to_point(&at)).unwrap_or(subdomain);
        let mut formulas = self.formulas(formula, Some(subdomain), false)?;
        self.confine(formula, &mut formulas, &mut Over::default(), None)?;
        Some(Output {
            name: name.to_owned(),
            kind: OutputKind::Value { at, subdomain },
            formulas,
            time: instant.or(time),
        })
    }

    /// If some fields are confined, the first subdomain that holds a point and has the fields of a formula.
    fn holder(&self, formula: &Node, point: &Point) -> Option<usize> {
        let text = formula.as_text().filter(|_| self.file.has_confined_fields())?;
        self.layout.geometry.regions().iter().zip(&self.layout.subdomains).position(|(region, (_, section))| {
            let reader = &self.sections[*section];
            region.contains(point)
                && reader.names.scope.formula(text).is_ok_and(|own| reader.absent_field_in(&own).is_none())
        })
    }

    /// Leaves out the subdomains in which a field of the formula does not live. Refuses it if that leaves nothing.
    pub(super) fn confine(
        &self,
        node: &Node,
        formulas: &mut [Option<Expr>],
        over: &mut Over,
        time: Option<f64>,
    ) -> Option<()> {
        let mut error = None;
        for (index, (name, section)) in self.layout.subdomains.iter().enumerate() {
            if let Some(field) = formulas[index].as_ref().and_then(|own| self.sections[*section].absent_field_in(own)) {
                error.get_or_insert(self.file.absent_field(node, field, name));
                formulas[index] = None;
                over.faces.iter_mut().for_each(|selectors| selectors[index] = None);
            }
        }
        let is_left = || match &over.faces {
            Some(selectors) => self.selects_a_face(selectors, over.subdomain, time),
            None => formulas.iter().any(Option::is_some),
        };
        error.filter(|_| !is_left()).map_or(Some(()), |error| self.file.report.refuse(error))
    }

    fn time(&self, entry: &Entry) -> Option<f64> {
        let span = self.span(entry)?;
        if entry.node.is_list() || entry.node.is_map() {
            let help = "for a curve, write `times: [...]` or `times: {count: 21}`";
            return self.file.report.refuse(entry.node.expected("one instant").with_help(help));
        }
        self.instant(&entry.node, span)
    }

    /// The problem's interval of time, which this entry needs.
    pub(super) fn span(&self, entry: &Entry) -> Option<[f64; 2]> {
        let error = || entry.error(format!("this problem is steady, so its outputs have no `{}`", entry.key));
        self.layout.span().or_else(|| self.file.report.refuse(error()))
    }

    pub(super) fn instant(&self, node: &Node, [first, last]: [f64; 2]) -> Option<f64> {
        let what = format!("a time from {first:?} to {last:?}");
        self.top.number_that(node, &what, |time| (first..=last).contains(&time))
    }

    /// Reads `over` and `in`, which are `--on` and `--in` of `seamline eval`. `over` may name a subdomain too.
    fn over(&self, map: &Map<'_>, time: Option<f64>) -> Option<Over> {
        let report = self.file.report;
        let subdomains = self.layout.indices_by_name();
        let chosen = optional(map.get("in").map(|name| report.choice(name, "subdomain", &subdomains)))?;
        self.over_place(map.get("over"), chosen, time)
    }

    /// The part of the domain, or of the `chosen` subdomain, that a name or a test stands for.
    pub(super) fn over_place(&self, node: Option<&Node>, chosen: Option<usize>, time: Option<f64>) -> Option<Over> {
        let report = self.file.report;
        let subdomains = self.layout.indices_by_name();
        let Some(node) = node else { return Some(Over { subdomain: chosen, faces: None }) };
        let text = report.text(node, "a subdomain's name, a shape's name or a test")?.trim();
        let mut shapes = shape_names(&self.layout.geometry);
        shapes.extend(self.layout.convex.iter().filter_map(|convex| convex.name.as_deref()));
        let named = subdomains.iter().find(|(name, _)| *name == text && chosen.is_none());
        let faces = match named {
            Some(_) if shapes.contains(text) => {
                let error = node.error(format!("`{text}` is both a subdomain and a shape"));
                let help = format!("write `in: {text}` for the volume; for the faces, give the shape another name");
                return report.refuse(error.with_help(help));
            }
            Some(&(_, subdomain)) => return Some(Over { subdomain: Some(subdomain), faces: None }),
            None if shapes.contains(text) => self.by_subdomain(chosen, |_| Some(Selector::Named(text.to_owned())))?,
            None if text == ALL_FACES => self.by_subdomain(chosen, |_| Some(Selector::All))?,
            None => {
                let mut names = Vec::from_iter(subdomains.iter().map(|&(name, _)| name).filter(|_| chosen.is_none()));
                names.extend(shapes.into_iter().chain([ALL_FACES]));
                self.by_subdomain(chosen, |reader| self.test(reader, node, &names))?
            }
        };
        if !self.selects_a_face(&faces, chosen, time) {
            let help = "compare it with the shapes; for a face between subdomains, say which side to take with `in`";
            return report.refuse(node.error("this selects no face").with_help(help));
        }
        Some(Over { subdomain: chosen, faces: Some(faces) })
    }

    /// An `over` that is none of the `names` that it could be.
    fn test(&self, reader: &Reader<'_>, node: &Node, names: &[&str]) -> Option<Selector> {
        let text = node.as_text()?;
        let scope = reader.names.scope.with_normals().without_fields();
        if text.contains(['=', '<', '>']) || scope.test(text).is_ok() {
            return reader.parse(node, "a test", |text| scope.test(text)).map(Selector::Test);
        }
        self.file.report.refuse(node.error(format!("no face or subdomain is named `{text}`")).suggesting(text, names))
    }

    /// Whether the selectors take any of the points with which the boundary rules are probed too.
    fn selects_a_face(&self, selectors: &[Option<Selector>], chosen: Option<usize>, time: Option<f64>) -> bool {
        if let Some(convex) = &self.layout.convex {
            return selectors.iter().flatten().any(|own| selects_any(own, convex, time.map(|time| [time; 2])));
        }
        let geometry = &self.layout.geometry;
        let count = BOUNDARY_PROBES / chosen.map_or(selectors.len(), |_| 1);
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut selects = |selector: &Selector, surfaces: &[Surface], is_reversed: bool| {
            let clouds = seamline_sampling::surfaces(
                surfaces,
                count,
                least_probes(surfaces.len()),
                Sequence::LowDiscrepancy,
                &mut rng,
            );
            // A surface that cannot be probed is reported with its shape.
            let Ok(clouds) = clouds else { return true };
            let selector = if is_reversed { selector.with_reversed_normal() } else { selector.clone() };
            surfaces.iter().zip(clouds).any(|(surface, mut points)| {
                let length = points.len();
                points.coordinates.extend(time.map(|time| vec![time; length]));
                selector.select(surface, &points).contains(&true)
            })
        };
        selectors.iter().enumerate().any(|(subdomain, selector)| {
            let Some(selector) = selector else { return false };
            let mut interfaces =
                geometry.interfaces().iter().filter(|interface| interface.between.contains(&subdomain));
            selects(selector, geometry.boundary(subdomain), false)
                || chosen.is_some()
                    && interfaces
                        .any(|interface| selects(selector, &interface.surfaces, interface.between[1] == subdomain))
        })
    }

    fn formulas(&self, node: &Node, chosen: Option<usize>, is_on_faces: bool) -> Option<Vec<Option<Expr>>> {
        self.by_subdomain(chosen, |reader| {
            let scope = if is_on_faces { &reader.names.scope.with_normals() } else { &reader.names.scope };
            reader.parse(node, "a formula", |text| scope.formula(text))
        })
    }

    /// What the chosen subdomain reads, or else what each does. The cells of a `split` share one reading.
    pub(super) fn by_subdomain<T: Clone>(
        &self,
        chosen: Option<usize>,
        read: impl Fn(&Reader<'_>) -> Option<T>,
    ) -> Option<Vec<Option<T>>> {
        let sections = self.layout.subdomains.iter().map(|(_, section)| *section);
        if let Some(chosen) = chosen {
            let mut values = vec![None; sections.len()];
            values[chosen] = Some(read(&self.sections[self.layout.subdomains[chosen].1])?);
            return Some(values);
        }
        let by_section = all(self.sections.iter().map(read))?;
        Some(sections.map(|section| Some(by_section[section].clone())).collect())
    }
}

/// The names of the shapes that the boundary or an interface lies on.
fn shape_names(geometry: &Decomposition) -> BTreeSet<&str> {
    let outer = (0..geometry.regions().len()).flat_map(|subdomain| geometry.boundary(subdomain));
    let inner = geometry.interfaces().iter().flat_map(|interface| &interface.surfaces);
    outer.chain(inner).flat_map(Surface::names).collect()
}
