//! Compiles a tree with the keys of a problem file to a [`Problem`]: one module for each part of the file, then the
//! checks that need them all.
//!
//! The tree is a parsed file or a [`Specification`], and its nodes know their places. So both get the same checks, and
//! a fault is shown where it was written. Reading goes on past a fault: a function that returns `None` has added its
//! reason to the [`Report`], and values are combined with `?` only after all of them have been read.
//!
//! A *section* is an entry of `subdomains`, or the whole domain if there are none. Each has a [`Reader`] with its own
//! parameters, which reads the shared formulas again. The cells of a `split` share one section.

mod axis;
mod checks;
mod conditions;
mod confined;
mod convex;
mod coverage;
mod curves;
mod data;
mod eigenvalue;
mod ends;
mod fields;
mod files;
mod formulas;
mod functions;
mod guess;
mod initial;
mod integrals;
mod interfaces;
mod layers;
mod layout;
mod loads;
mod meshes;
mod names;
mod net;
mod noise;
mod observes;
mod outputs;
mod periodic;
mod ranges;
mod reference;
mod sampling;
mod shapes;
mod tables;
mod time;
mod training;
mod unknowns;
mod validity;
mod values;
mod warnings;

use std::path::Path;
use std::sync::Arc;

use seamline_expr::{Integrals, Scope, Tabulated};
use seamline_geometry::Point;

use self::files::Files;
use self::layers::Layers;
use self::layout::{Layout, Section};
use self::names::Names;
use crate::diagnostics::{Diagnostic, Diagnostics, Report, all};
use crate::format::Map;
use crate::limits;
use crate::problem::{Problem, ProblemParts};
use crate::range::Range;
use crate::settings::Training;
use crate::specification::{Part, Resources, Specification};
use crate::subdomain::{Subdomain, SubdomainNet, SubdomainParts};
use crate::yaml::{self, Entry, Node, Value};

/// Compiles a tree. `is_saved` says whether the problem comes from a run folder; see [`crate::Loader::saved`].
pub(crate) fn problem(root: &Node, resources: &Resources, is_saved: bool) -> Result<Problem, Diagnostics> {
    match root.get("ranges").filter(|ranges| !ranges.is_empty()) {
        Some(_) => ranges::problem(root, resources, is_saved),
        None => at_values(root, resources, is_saved, &[], &[]),
    }
}

/// Compiles a tree with a value for each of its ranges.
fn at_values(
    root: &Node,
    resources: &Resources,
    is_saved: bool,
    ranges: &[Range],
    values: &[f64],
) -> Result<Problem, Diagnostics> {
    let report = Report::default();
    let file = File::new(root, resources, is_saved, &report);
    let problem = file.and_then(|file| file.with_ranges_at(ranges, values).completed()?.problem());
    report.finish(problem)
}

/// The top level of a problem file.
struct File<'a> {
    report: &'a Report,
    root: Map<'a>,
    coordinates: Vec<String>,
    /// The time's name and interval.
    time: Option<Entry>,
    /// The coordinates, and then any time.
    variables: Vec<String>,
    /// The coordinate that is the distance from the axis, in a body of revolution.
    radial: Option<usize>,
    /// The coordinates, the time and the fields, as formulas see them.
    declared: Scope,
    /// The real components of the fields.
    fields: Vec<String>,
    /// The names of any ranges, with the values at which the file is being read.
    ranges: Vec<(String, f64)>,
    /// The entries of `unknowns`, or one for the eigenvalue.
    unknowns: Vec<Entry>,
    /// The integrals that the formulas have called so far.
    integrals: Integrals,
    /// The functions from tables.
    functions: Vec<Arc<Tabulated>>,
    /// The top-level parameters.
    parameters: Vec<&'a Entry>,
    /// The entries of `subdomains`, or one that stands for the whole domain.
    sections: Vec<Section<'a>>,
    /// For each section, whether each real field lives in it.
    lives: Vec<Vec<bool>>,
    files: Files<'a>,
    resources: &'a Resources,
    /// Whether the problem comes from a run folder, so that what is only ambiguous must not be refused.
    is_saved: bool,
}

/// Reads values with the parameters of one section, or of the top level.
struct Reader<'a> {
    report: &'a Report,
    file: &'a File<'a>,
    names: Names,
    /// The section's key; empty at the top level.
    section_name: String,
    /// Whether each real field lives in the section.
    lives: Vec<bool>,
}

impl<'a> File<'a> {
    /// Reads the names that the file declares, which everything else needs.
    fn new(root: &'a Node, resources: &'a Resources, is_saved: bool, report: &'a Report) -> Option<Self> {
        let map = report.record(root, Specification::RECORD)?;
        if let Some(entry) = root.entry("extends") {
            report.add(entry.error("`extends` belongs in a file, and cannot be set"));
        }

        let time = time::entry(&map, report)?;
        let coordinates = names::coordinates(&map, time.as_ref(), report)?;
        let variables = Vec::from_iter(coordinates.iter().chain(time.iter().map(|entry| &entry.key)).cloned());
        let radial = axis::radial(&map, &coordinates, report)?;
        let space = radial.into_iter().fold(Scope::new(&coordinates, &[]), Scope::axisymmetric);
        let scope = fields::declare(&map, time.iter().fold(space, |scope, time| scope.with_time(&time.key)), report)?;
        let unknowns = unknowns::entries(root, &scope, report);
        let eigenvalue = eigenvalue::as_unknown(root, &scope, report);
        for fault in resources.closures.iter().filter_map(|(name, _)| scope.check_name(name).err()) {
            report.add(Diagnostic::new(format!("a closure's name: {}", fault.message)));
        }
        let parameters = names::parameters(root, report);
        let sections = layout::sections(&map, time.as_ref(), report);
        Some(Self {
            report,
            root: map,
            coordinates,
            time,
            variables,
            radial,
            fields: fields::component_names(&scope),
            declared: scope,
            ranges: Vec::new(),
            unknowns: unknowns?.into_iter().cloned().chain(eigenvalue?).collect(),
            integrals: Integrals::default(),
            functions: Vec::new(),
            parameters: parameters?,
            sections: sections?,
            lives: Vec::new(),
            files: Files::new(&resources.files),
            resources,
            is_saved,
        })
    }

    /// Reads the functions and where the fields live, which the formulas need too.
    fn completed(self) -> Option<Self> {
        self.check_keys_for_coordinates()?;
        let functions = self.reader_without_parameters().functions();
        let lives = self.where_fields_live()?;
        Some(Self { functions: functions?, lives, ..self })
    }

    fn problem(&self) -> Option<Problem> {
        let top = self.reader(None, 0.0);
        let layout = self.layout(&top);
        let tolerance = layout.as_ref().map_or(0.0, Layout::tolerance);
        let readers = Vec::from_iter(self.sections.iter().map(|section| self.reader(Some(section), tolerance)));

        let pairs = readers.iter().zip(&self.sections);
        let drafts = all(pairs.map(|(reader, section)| reader.draft(section, layout.as_ref())));
        let periodic = self.periodic(layout.as_ref());
        let points = top.points(&readers, layout.as_ref());
        let unknowns = top.unknowns();
        let eigenvalue = top.eigenvalue();
        let constraints = top.constraints();
        let integrals = self.integrals(&top, &readers, layout.as_ref());
        let data = top.data(&readers, layout.as_ref());
        let interfaces = self.interfaces(&readers, layout.as_ref());
        let reference = top.reference(layout.as_ref());
        let outputs = self.outputs(&top, &readers, layout.as_ref());
        let training = self.root.get("training").map_or(Some(Training::default()), |node| top.training(node));
        let name = self.name();

        let layout = layout?;
        let periodic = periodic?;
        self.check_radius(&layout, &periodic)?;
        let mut subdomains = subdomains(&layout, &drafts?, &periodic);
        self.check_by_probing(&layout, &mut subdomains);
        if self.has_confined_fields() {
            self.check_periodic_fields(&layout, &subdomains, &periodic);
            subdomains.iter_mut().for_each(confined::add_placeholders);
        }
        let points = points?;
        let positions = Vec::from_iter(points.iter().map(|(_, point)| point.at));
        for (subdomain, point) in points {
            subdomains[subdomain].parts.points.push(point);
        }
        let data = data?;
        for (subdomain, observations) in data.sets {
            subdomains[subdomain].parts.data.push(observations);
        }

        let name = name?;
        let portable = self.portable_tree(&name);
        let resources = Resources { files: self.files.attachments(), closures: self.resources.closures.clone() };
        let parts = ProblemParts {
            name,
            coordinates: self.coordinates.clone(),
            time: layout.time.clone(),
            periodic,
            axisymmetric: self.radial,
            fields: self.fields.clone(),
            functions: self.functions.clone(),
            declared_fields: self.declared.fields().to_vec(),
            ranges: Vec::new(),
            unknowns: unknowns?,
            eigenvalue: eigenvalue?,
            integrals: integrals?,
            constraints: constraints?,
            geometry: layout.geometry.clone(),
            convex: layout.convex.clone(),
            partition: layout.partition,
            reference: reference?,
            outputs: outputs?,
            interfaces: interfaces?,
            training: training?,
            // Both of these wait until the problem is known to be valid.
            specification: Specification::default(),
            warnings: Vec::new(),
            text: yaml::to_text(&portable),
            files: resources.files.clone(),
            read_from: Vec::new(),
            closures: resources.closures.clone(),
        };
        let mut problem = Problem { subdomains, parts };
        self.check_whole(&problem, &layout, &positions)?;
        problem.parts.specification = Specification { resources, ..Specification::read(&portable, self.report)? };
        problem.parts.warnings = [self.warnings(&problem), data.warnings].concat();
        Some(problem)
    }

    /// The checks that need the whole problem. `points` are those of the point conditions, in file order.
    fn check_whole(&self, problem: &Problem, layout: &Layout, points: &[Point]) -> Option<()> {
        self.check_orders(problem);
        self.check_slabs(problem);
        self.check_initial(problem);
        self.check_guess(problem);
        if !self.is_saved {
            self.check_jumps(problem);
            self.check_interfaces(problem, layout);
        }
        self.check_loads(problem, layout);
        self.check_unknowns(problem);
        self.check_eigenvalue(problem);
        self.check_integrals(problem);
        self.check_observes(problem);
        // A formula that is faulty already would be refused a second time, for a wrong reason.
        self.report.is_empty().then_some(())?;
        self.check_fem(problem, layout, points)
    }

    fn name(&self) -> Option<String> {
        if let Some(name) = self.root.get("name") {
            return self.report.text(name, "a name").map(str::to_owned);
        }
        let label = Path::new(&self.root.node.place.document().label);
        Some(label.file_stem().unwrap_or_default().to_string_lossy().into_owned())
    }

    /// The file's tree, less anything that depends on where it lies: with its name, and its paths as attachments' names.
    fn portable_tree(&self, name: &str) -> Node {
        let mut root = self.root.node.clone();
        self.files.rename(&mut root);
        root.remove("name");
        if let Value::Map(entries) = &mut root.value {
            let node = Node { value: Value::Text(name.to_owned()), place: root.place.clone() };
            entries.insert(0, Entry::new("name", root.place.clone(), node));
        }
        root
    }

    /// The top-level value of a key, and the section's.
    fn layers(&self, section: &Section<'a>, key: &str) -> Layers<'a> {
        Layers { shared: self.root.get(key), own: section.get(key) }
    }

    /// The list of equations that holds in a section.
    fn equations(&self, section: &Section<'a>) -> Option<&'a Node> {
        section.get("equations").or_else(|| self.root.require("equations"))
    }
}

/// The subdomain of each region, from the draft of its section.
fn subdomains(layout: &Layout, drafts: &[Subdomain], periodic: &[usize]) -> Box<[Subdomain]> {
    let subdomain = |(index, (name, section)): (usize, &(String, usize))| {
        let mut subdomain = drafts[*section].clone();
        subdomain.parts.name.clone_from(name);
        subdomain.parts.walls = periodic::walls(&layout.geometry, index, periodic);
        subdomain
    };
    layout.subdomains.iter().enumerate().map(subdomain).collect()
}

impl Reader<'_> {
    /// What the subdomains of a section have in common: all but what depends on their regions.
    fn draft(&self, section: &Section<'_>, layout: Option<&Layout>) -> Option<Subdomain> {
        let file = self.file;
        let equations = file.equations(section).and_then(|node| {
            let mut equations = self.equations(node)?;
            let loads = self.take_loads(node, &mut equations, layout)?;
            Some((equations, loads))
        });
        let boundary = file.root.get("boundary").map_or(Some(Vec::new()), |node| {
            let mut items = 0..;
            self.report.list(node, "rules", 0..=limits::RULES, |rule| self.rule(rule, items.next(), layout))
        });
        let initial = file.root.get("initial").map_or(Some(Vec::new()), |node| self.living_conditions(node));
        let guess = self.guess();
        let exact = self.exact();
        let net = SubdomainNet { module: None, settings: self.net(file.layers(section, "net")) };
        let sampling = self.sampling(file.layers(section, "sampling"));
        let (equations, loads) = equations?;
        let parts = SubdomainParts {
            name: String::new(),
            scope: self.names.scope.clone(),
            lives: self.lives.clone(),
            equations,
            loads: loads.on_planes,
            point_sources: loads.at_points,
            ends: Vec::new(),
            boundary: boundary?,
            walls: Vec::new(),
            shares: Vec::new(),
            initial: initial?,
            data: Vec::new(),
            points: Vec::new(),
            sampling,
            guess: guess?,
            exact: exact?,
        };
        Some(Subdomain { net, parts })
    }

    /// The names of the coordinates of space.
    fn axes(&self) -> Vec<&str> {
        self.file.coordinates.iter().map(String::as_str).collect()
    }
}
