//! What a problem was understood to say, for people and for programs.

use std::collections::BTreeMap;

use seamline_geometry::{Interface, Surface};
use seamline_pde_zoo::{
    Contact, Eigenvalue, Integral, Problem, ProblemParts, Range, Subdomain, SubdomainParts, Unknown,
};
use seamline_trainer::Term;
use serde_json::{Value, json};

/// The most lines of one section in the text.
const LISTED: usize = 60;

/// A line of text, and the same as JSON.
type Item = (String, Value);

pub(super) struct Outline<'a> {
    problem: &'a Problem,
    sections: [(&'static str, Vec<Item>); 11],
}

impl<'a> Outline<'a> {
    pub(super) fn new(problem: &'a Problem, terms: &[Term]) -> Self {
        let indices = 0..problem.subdomains.len();
        let subdomains = problem.subdomains.iter();
        let sections = [
            ("ranges", problem.ranges.iter().map(range).collect()),
            ("subdomains", indices.clone().map(|index| subdomain(problem, index)).collect()),
            ("faces", indices.flat_map(|index| faces(problem, index)).chain(convex_faces(problem)).collect()),
            ("interfaces", problem.geometry.interfaces().iter().map(|found| interface(problem, found)).collect()),
            ("points", subdomains.clone().flat_map(|subdomain| points(problem, subdomain)).collect()),
            ("terms", terms.iter().map(|term| term.name(problem)).map(|name| (name.clone(), json!(name))).collect()),
            ("unknowns", problem.unknowns.iter().filter(|_| problem.eigenvalue.is_none()).map(unknown).collect()),
            ("eigenvalues", problem.eigenvalue.iter().map(|asked| eigenvalue(problem, asked)).collect()),
            ("integrals", problem.integrals.iter().map(|own| integral(problem, own)).collect()),
            ("constraints", problem.constraints.iter().map(|own| (own.text.to_string(), json!(*own.text))).collect()),
            ("data", subdomains.flat_map(|subdomain| data(problem, subdomain)).collect()),
        ];
        Self { problem, sections }
    }

    pub(super) fn json(self) -> Value {
        let ProblemParts { name, coordinates, fields, time, .. } = &**self.problem;
        let time = time.as_ref().map(|time| json!({"name": time.name, "span": time.span, "slabs": time.slabs}));
        let mut object = json!({"name": name, "coordinates": coordinates, "time": time, "fields": fields});
        for (title, items) in self.sections {
            object[title] = items.into_iter().map(|(_, value)| value).collect();
        }
        object
    }

    pub(super) fn text(self) -> String {
        let ProblemParts { name, fields, time, .. } = &**self.problem;
        let mut lines = vec![format!("{name}: {} of {}", fields.join(", "), self.problem.variables().join(", "))];
        lines.extend(time.iter().map(|time| {
            let slabs = time.slabs.map_or(String::new(), |slabs| format!(", in {}", count(slabs, "slab")));
            format!("time: {}{slabs}", interval(&time.name, time.span))
        }));
        for (title, items) in self.sections.into_iter().filter(|(_, items)| !items.is_empty()) {
            let rest = items.len().saturating_sub(LISTED);
            lines.push(format!("{title}:"));
            lines.extend(items.into_iter().take(LISTED).map(|(line, _)| format!("  {line}")));
            lines.extend((rest > 0).then(|| format!("  and {rest} more, which --json lists")));
        }
        lines.join("\n")
    }
}

fn subdomain(problem: &Problem, index: usize) -> Item {
    let SubdomainParts { name, initial, .. } = &*problem.subdomains[index];
    let equations = problem.subdomains[index].own_equations();
    let region = &problem.geometry.regions()[index];
    let (place, bounds) = match &problem.convex {
        Some(convex) => extent(problem, |axis| convex.intervals()[axis], !convex.is_ball()),
        None => extent(problem, |axis| region.bounds().interval(axis), region.as_box().is_some()),
    };
    let mut parts = vec![place, count(equations.len(), "equation")];
    parts.extend(problem.time.as_ref().map(|_| count(initial.len(), "initial condition")));
    let own = &problem.subdomains[index];
    let loads = [(own.loads.len(), "plane load"), (own.point_sources.len(), "point source")];
    parts.extend(loads.into_iter().filter(|&(number, _)| number > 0).map(|(number, noun)| count(number, noun)));
    parts.retain(|part| !part.is_empty());
    let value = json!({"name": name, "bounds": bounds, "equations": equations.len(), "initial": initial.len()});
    (format!("{name}: {}", parts.join("; ")), value)
}

/// The walls, and then the faces across which the solution repeats.
fn faces(problem: &Problem, index: usize) -> impl Iterator<Item = Item> {
    let subdomain = &problem.subdomains[index];
    let geometry = &problem.geometry;
    let repeats = |surface: &&Surface| problem.periodic.iter().any(|&axis| geometry.end_of(surface, axis).is_some());
    let walls = subdomain.walls.iter().zip(&subdomain.shares).map(|(wall, shares)| (wall, Some(shares)));
    let periodic = geometry.boundary(index).iter().filter(repeats).map(|surface| (surface, None));
    walls.chain(periodic).map(move |(surface, shares)| {
        let extent = extent(problem, |axis| surface.bounds().interval(axis), surface.as_box().is_some());
        face(subdomain, extent, &Vec::from_iter(surface.names()), shares)
    })
}

/// The faces of the domain of a problem with more than three coordinates.
fn convex_faces(problem: &Problem) -> Vec<Item> {
    let Some(convex) = &problem.convex else { return Vec::new() };
    let subdomain = &problem.subdomains[0];
    let item = |(index, shares): (usize, _)| {
        let is_flat = |axis: usize| !convex.is_ball() && axis == index / 2;
        let along = |axis: usize| {
            if is_flat(axis) { [convex.intervals()[axis][index % 2]; 2] } else { convex.intervals()[axis] }
        };
        let (whole, bounds) = extent(problem, along, !convex.is_ball());
        let place = if convex.is_ball() { whole } else { interval(&problem.coordinates[index / 2], along(index / 2)) };
        face(subdomain, (place, bounds), &Vec::from_iter(convex.name.as_deref()), Some(shares))
    };
    subdomain.shares.iter().enumerate().map(item).collect()
}

/// A face with the shares of its rules, or with `None` one across which the solution repeats.
fn face(subdomain: &Subdomain, (place, bounds): Item, names: &[&str], shares: Option<&BTreeMap<usize, f64>>) -> Item {
    let (lines, rules): (Vec<_>, Vec<_>) = shares.into_iter().flat_map(|shares| rules(subdomain, shares)).unzip();
    let label = String::from_iter(names.iter().map(|name| format!("`{name}` ")));
    let held = if shares.is_some() { lines.join("; ") } else { "periodic".to_owned() };
    let value = json!({
        "subdomain": subdomain.name, "names": names, "bounds": bounds, "periodic": shares.is_none(), "rules": rules,
    });
    (format!("{}, {label}{place}: {held}", subdomain.name), value)
}

fn rules(subdomain: &Subdomain, shares: &BTreeMap<usize, f64>) -> impl Iterator<Item = Item> {
    shares.iter().map(|(&rule, &share)| {
        let Some(item) = subdomain.boundary[rule].item else {
            return ("the axis".to_owned(), json!({"rule": null, "conditions": [], "share": share}));
        };
        let mut conditions = subdomain.boundary[rule].written.clone();
        conditions.dedup();
        let held = if conditions.is_empty() { "free".to_owned() } else { conditions.join(", ") };
        let part = if shares.len() > 1 { format!(", on {:.1}%", 100.0 * share) } else { String::new() };
        (format!("{held} (boundary.{item}{part})"), json!({"rule": item, "conditions": conditions, "share": share}))
    })
}

fn interface(problem: &Problem, Interface { between, surfaces, overlap }: &Interface) -> Item {
    let names = between.map(|index| problem.subdomains[index].name.as_str());
    let mut matched = problem.interfaces.written.clone();
    if matched.is_empty() {
        let contact = if surfaces.is_empty() { Contact::Overlap } else { Contact::Surface };
        matched.extend(problem.interface_conditions(*between, contact).into_iter().map(|condition| condition.name));
    }
    matched.dedup();
    let jump = problem.interfaces.jumps.iter().position(|jump| jump.between.iter().all(|q| between.contains(q)));
    let contact = if overlap.is_some() { "overlap" } else { "touch" };
    let except = jump.map_or(String::new(), |index| format!(", but for interfaces.jumps.{index}"));
    let list = if matched.is_empty() { "nothing".to_owned() } else { matched.join(", ") };
    let line = format!("{}: {contact}; match {list}{except}", names.join("|"));
    (line, json!({"between": names, "overlap": overlap.is_some(), "match": matched, "jump": jump}))
}

fn points(problem: &Problem, subdomain: &Subdomain) -> impl Iterator<Item = Item> {
    subdomain.points.iter().map(|point| {
        let at = Vec::from_iter(point.at.iter().copied().take(problem.coordinates.len()).chain(point.instant));
        let place = seamline_pde_zoo::describe(&problem.variables(), &at);
        let conditions = point.conditions.len();
        let line = format!("{}, {place}: {}", subdomain.name, count(conditions, "condition"));
        (line, json!({"subdomain": subdomain.name, "at": at, "conditions": conditions}))
    })
}

fn range(Range { name, span, is_logarithmic, moves_shapes }: &Range) -> Item {
    let scale = if *is_logarithmic { "log" } else { "linear" };
    let shapes = if *moves_shapes { "; the shapes below are those at its middle" } else { "" };
    let object = json!({"name": name, "span": span, "scale": scale, "moves_shapes": moves_shapes});
    (format!("{}, on a {scale} scale{shapes}", interval(name, *span)), object)
}

fn unknown(Unknown { name, start, min, max }: &Unknown) -> Item {
    let bounds = [("above", min), ("below", max)];
    let bounds = bounds.iter().filter_map(|(side, bound)| Some(format!(", {side} {}", number((**bound)?))));
    let line = format!("{name}: starts at {}{}", number(*start), String::from_iter(bounds));
    (line, json!({"name": name, "start": start, "min": min, "max": max}))
}

fn eigenvalue(problem: &Problem, &Eigenvalue { count: modes, near }: &Eigenvalue) -> Item {
    let name = &problem.unknowns[0].name;
    let which = near.map_or("lowest".to_owned(), |near| format!("nearest to {}", number(near)));
    (format!("{name}: {}, the {which}", count(modes, "mode")), json!({"name": name, "count": modes, "near": near}))
}

fn integral(problem: &Problem, Integral { text, over, .. }: &Integral) -> Item {
    let place = match (&over.faces, over.subdomain) {
        (Some(_), _) => "faces",
        (None, Some(subdomain)) => &problem.subdomains[subdomain].name,
        (None, None) => "the domain",
    };
    (format!("{text}, over {place}"), json!({"integrand": text, "over": place}))
}

fn data(problem: &Problem, subdomain: &Subdomain) -> impl Iterator<Item = Item> {
    subdomain.data.iter().map(|observations| {
        let columns = observations.quantities(&problem.fields).zip(&observations.values);
        let fields = Vec::from_iter(columns.filter(|(_, values)| values.is_some()).map(|((name, _), _)| name));
        let rows = observations.points.len();
        let line = format!("{}: {} of {}", subdomain.name, count(rows, "row"), fields.join(", "));
        (line, json!({"subdomain": subdomain.name, "rows": rows, "fields": fields}))
    })
}

/// A box, or the box around some other shape.
fn extent(problem: &Problem, along: impl Fn(usize) -> [f64; 2], is_exact: bool) -> Item {
    let intervals = problem.coordinates.iter().enumerate().map(|(axis, name)| (name, along(axis)));
    let text = Vec::from_iter(intervals.clone().map(|(name, ends)| interval(name, ends))).join(", ");
    let value = intervals.map(|(name, ends)| (name, json!(ends))).collect();
    (if is_exact || text.is_empty() { text } else { format!("within {text}") }, value)
}

fn interval(name: &str, ends: [f64; 2]) -> String {
    let [low, high] = ends.map(number);
    if ends[0] == ends[1] { format!("{name} = {low}") } else { format!("{name} in [{low}, {high}]") }
}

/// To six significant digits. Adding zero turns -0 into 0.
fn number(value: f64) -> String {
    let rounded = format!("{value:.5e}").parse().unwrap_or(value) + 0.0;
    format!("{rounded:?}").trim_end_matches(".0").to_owned()
}

fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
