//! From a YAML tree to a [`Problem`]: one module for each part of the file, then the checks that
//! need them all.

mod checks;
mod conditions;
mod data;
mod files;
mod formulas;
mod initial;
mod interfaces;
mod layers;
mod layout;
mod meshes;
mod names;
mod net;
mod noise;
mod outputs;
mod periodic;
mod reference;
mod sampling;
mod shapes;
mod tables;
mod time;
mod training;
mod unknowns;
mod values;
mod warnings;

use std::path::Path;

use seamline_expr::{Closure, Scope};

use self::files::Files;
use self::layers::Layers;
use self::layout::{Layout, Section};
use self::names::Names;
use self::values::Map;
use crate::diagnostics::{Diagnostic, Diagnostics, Report, all};
use crate::problem::{Attachment, Problem, Subdomain};
use crate::settings::Training;
use crate::yaml::{self, Entry, Node, Value};
use crate::{format, limits};

/// What a problem is read with, besides its tree.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    /// Files that are found by their names, before anything on disk.
    pub(crate) files: &'a [Attachment],
    pub(crate) closures: &'a [(String, Closure)],
    /// Whether the problem comes from a run folder; see [`crate::Loader::saved`].
    pub(crate) is_saved: bool,
}

pub(crate) fn problem(root: &Node, context: Context<'_>) -> Result<Problem, Diagnostics> {
    let report = Report::default();
    let problem = File::new(root, context, &report).and_then(|file| file.problem());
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
    fields: Vec<String>,
    unknowns: Vec<&'a Entry>,
    /// The top-level parameters.
    parameters: Vec<&'a Entry>,
    /// The entries of `subdomains`, or one that stands for the whole domain.
    sections: Vec<Section<'a>>,
    files: Files<'a>,
    closures: &'a [(String, Closure)],
    /// Whether the problem comes from a run folder, so that what is only ambiguous must not be refused.
    is_saved: bool,
}

/// Reads values with the parameters of one section, or of the top level.
struct Reader<'a> {
    report: &'a Report,
    file: &'a File<'a>,
    names: Names,
}

impl<'a> File<'a> {
    fn new(root: &'a Node, context: Context<'a>, report: &'a Report) -> Option<Self> {
        let Context { files, closures, is_saved } = context;
        let map = report.record(root, &format::FILE)?;
        if let Some(entry) = root.entry("extends") {
            report.add(entry.error("`extends` belongs in a file, and cannot be set"));
        }

        let time = time::entry(&map, report)?;
        let coordinates = names::coordinates(&map, time.as_ref(), report)?;
        let variables = Vec::from_iter(coordinates.iter().chain(time.iter().map(|entry| &entry.key)).cloned());
        let fields = names::fields(&map, &variables, report)?;
        let unknowns = unknowns::entries(root, &Scope::new(&variables, &fields), report);
        for (name, _) in closures {
            let taken = Scope::new(&variables, &fields).check_name(name).err();
            taken
                .into_iter()
                .for_each(|fault| report.add(Diagnostic::new(format!("a closure's name: {}", fault.message))));
        }
        let parameters = names::parameters(root, report);
        let sections = layout::sections(&map, time.as_ref(), report);
        let (unknowns, parameters, sections, files) = (unknowns?, parameters?, sections?, Files::new(files));
        Some(Self {
            report,
            root: map,
            coordinates,
            time,
            variables,
            fields,
            unknowns,
            parameters,
            sections,
            files,
            closures,
            is_saved,
        })
    }

    fn problem(&self) -> Option<Problem> {
        let top = self.reader(None, 0.0);
        let layout = self.layout(&top);
        let tolerance = layout.as_ref().map_or(0.0, |layout| layout.geometry.tolerance());
        let readers: Vec<_> = self.sections.iter().map(|s| self.reader(Some(s), tolerance)).collect();

        let pairs = readers.iter().zip(&self.sections);
        let drafts = all(pairs.map(|(reader, section)| reader.draft(section, layout.as_ref())));
        let periodic = self.periodic(layout.as_ref());
        let points = top.points(&readers, layout.as_ref());
        let unknowns = top.unknowns();
        let data = top.data(layout.as_ref());
        let interfaces = self.interfaces(&readers, layout.as_ref());
        let reference = top.reference(layout.as_ref());
        let outputs = self.outputs(&top, &readers, layout.as_ref());
        let training = self.root.get("training").map_or(Some(Training::default()), |n| top.training(n));
        let name = self.name();

        let (layout, drafts, periodic) = (layout?, drafts?, periodic?);
        let place = |(index, (name, section)): (usize, &(String, usize))| Subdomain {
            name: name.clone(),
            walls: periodic::walls(&layout.geometry, index, &periodic),
            ..drafts[*section].clone()
        };
        let mut subdomains: Vec<_> = layout.subdomains.iter().enumerate().map(place).collect();
        self.check(&layout, &mut subdomains);
        let mut positions = Vec::new();
        for (subdomain, point) in points? {
            positions.push(point.at);
            subdomains[subdomain].points.push(point);
        }
        let data = data?;
        data.sets.into_iter().for_each(|(subdomain, observations)| subdomains[subdomain].data.push(observations));
        let problem = Problem {
            text: self.portable_text(name.as_deref()?),
            files: self.files.attachments(),
            closures: self.closures.to_vec(),
            name: name?,
            coordinates: self.coordinates.clone(),
            time: layout.time.clone(),
            periodic,
            fields: self.fields.clone(),
            unknowns: unknowns?,
            geometry: layout.geometry.clone(),
            subdomains,
            reference: reference?,
            outputs: outputs?,
            interfaces: interfaces?,
            training: training?,
            warnings: Vec::new(),
        };
        self.check_slabs(&problem);
        self.check_initial(&problem);
        if !self.is_saved {
            self.check_jumps(&problem);
            self.check_interfaces(&problem, &layout);
        }
        self.check_unknowns(&problem);
        // A formula that is faulty already would be refused a second time, for a wrong reason.
        if self.report.is_empty() {
            self.check_fem(&problem, &layout, &positions)?;
        }
        Some(Problem { warnings: [self.warnings(&problem), data.warnings].concat(), ..problem })
    }

    fn name(&self) -> Option<String> {
        if let Some(name) = self.root.get("name") {
            return self.report.text(name, "a name").map(str::to_owned);
        }
        let label = Path::new(&self.root.node.place.document().label);
        Some(label.file_stem().unwrap_or_default().to_string_lossy().into_owned())
    }

    /// The file, less anything that depends on where it lies.
    fn portable_text(&self, name: &str) -> String {
        let mut root = self.root.node.clone();
        self.files.rename(&mut root);
        root.remove("name");
        if let Value::Map(entries) = &mut root.value {
            let node = Node { value: Value::Text(name.to_owned()), place: root.place.clone() };
            entries.insert(0, Entry::new("name", root.place.clone(), node));
        }
        yaml::to_text(&root)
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

impl Reader<'_> {
    /// What the subdomains of a section have in common: all but what depends on their regions.
    fn draft(&self, section: &Section<'_>, layout: Option<&Layout>) -> Option<Subdomain> {
        let file = self.file;
        let equations = file.equations(section).and_then(|node| self.equations(node));
        let boundary = file.root.get("boundary").map_or(Some(Vec::new()), |node| {
            self.report.list(node, "rules", 0..=limits::RULES, |rule| self.rule(rule, layout))
        });
        let initial = file.root.get("initial").map_or(Some(Vec::new()), |n| self.conditions(n, &self.names.scope, 0));
        let exact = self.exact();
        let net = self.net(file.layers(section, "net"));
        let sampling = self.sampling(file.layers(section, "sampling"));
        Some(Subdomain {
            name: String::new(),
            scope: self.names.scope.clone(),
            equations: equations?,
            boundary: boundary?,
            walls: Vec::new(),
            shares: Vec::new(),
            initial: initial?,
            data: Vec::new(),
            points: Vec::new(),
            net,
            sampling,
            exact: exact?,
        })
    }

    fn axes(&self) -> Vec<&str> {
        self.file.coordinates.iter().map(String::as_str).collect()
    }
}
