//! A problem as the cells see it: subdomains that do not overlap, and the compiled misfits of each place.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use seamline_expr::{Equation, Expr, Field, Partial, Program, Var};
use seamline_geometry::{Bounds, Decomposition, Point, Region, Surface};
use seamline_problem::{Contact, Integral, Problem, Selector, Subdomain};
use seamline_sampling::Cloud;

use crate::linear::RowWeights;
use crate::misfits::{Misfits, at_points, space_order};
use crate::observations::{self, Observations};
use crate::sites::to_intervals;
use crate::unknown_fields;

/// Everything about a problem that does not depend on the cells.
pub(crate) struct Formulation<'p> {
    pub(crate) problem: &'p Problem,
    pub(crate) dimension: usize,
    pub(crate) fields: usize,
    /// The problem's geometry, with each overlap given to the first subdomain.
    pub(crate) geometry: Decomposition,
    /// The length, area or volume of the domain.
    pub(crate) volume: f64,
    /// By subdomain, for those that keep a region.
    pub(crate) parts: BTreeMap<usize, Part<'p>>,
    /// The surfaces on which two subdomains touch, by the ascending pair.
    pub(crate) seams: BTreeMap<[usize; 2], Seam>,
    /// By periodic axis, and by the subdomains at its upper and its lower end, the conditions that join them.
    pub(crate) periods: BTreeMap<(usize, [usize; 2]), Misfits>,
    /// The highest order in space of any equation.
    pub(crate) space_order: usize,
    /// Whether any equation is of first order in space.
    pub(crate) has_first_order: bool,
    /// By field, the highest order of its derivatives in time.
    pub(crate) time_orders: Vec<usize>,
    /// The state that a slab takes from the one before: each field's derivatives in time, up to one below its order.
    pub(crate) state: Misfits,
    /// The jumps in that state between two cells that follow each other in time.
    pub(crate) state_jumps: Misfits,
    /// By field, the field alone.
    pub(crate) values: Vec<Misfits>,
    /// The fields that occur only in derivatives, so that a constant can be added to them.
    pub(crate) floating: Vec<usize>,
    pub(crate) observations: Observations,
    /// Each of the [formulas](Observations::formulas) that are observed.
    pub(crate) observed: Vec<Misfits>,
    /// The equations between integrals.
    pub(crate) constraints: Misfits,
    /// The fields that an integrand reads, ascending.
    pub(crate) integrated: Vec<usize>,
    /// The fields that only the observations determine, ascending.
    pub(crate) unknown_fields: Vec<usize>,
    /// For each of those, its first and second derivatives, in units of the size of the domain.
    pub(crate) roughness: Vec<Misfits>,
    pub(crate) weights: RowWeights,
}

/// One subdomain.
pub(crate) struct Part<'p> {
    pub(crate) subdomain: &'p Subdomain,
    pub(crate) region: Region,
    pub(crate) walls: Vec<Surface>,
    pub(crate) equations: Misfits,
    pub(crate) initial: Misfits,
    /// The conditions between two of its cells.
    pub(crate) cut: Misfits,
    /// Those of each point condition.
    pub(crate) points: Vec<Misfits>,
    /// By integral, its integrand, if the subdomain has a part in it.
    pub(crate) integrands: Vec<Option<Misfits>>,
    /// By field, the highest order in space of the equations that have its derivative in time.
    pub(crate) evolution_orders: Vec<usize>,
    /// Those of each boundary rule. There may be a thousand, so each is compiled when a wall needs it.
    rules: Vec<OnceLock<Misfits>>,
    /// The tests of the rules that have one.
    tests: OnceLock<Program>,
}

/// Where two subdomains touch.
pub(crate) struct Seam {
    /// Their normals point from the first subdomain into the second.
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) conditions: Misfits,
}

impl<'p> Formulation<'p> {
    pub(crate) fn new(problem: &'p Problem) -> Result<Self, seamline_geometry::Error> {
        let dimension = problem.coordinates.len();
        let fields = problem.fields.len();
        let unknown_fields = unknown_fields::find(problem);
        let (geometry, subdomains) = problem.geometry.without_overlaps()?;
        let part =
            |(region, &subdomain): (usize, &usize)| (subdomain, Part::new(problem, &geometry, region, subdomain));
        let parts = BTreeMap::from_iter(subdomains.iter().enumerate().map(part));
        let seams = geometry.interfaces().iter().map(|interface| {
            let between = interface.between.map(|region| subdomains[region]);
            let conditions = interface_misfits(problem, between, Contact::Surface);
            (between, Seam { surfaces: interface.surfaces.clone(), conditions })
        });
        let time_order = |field| {
            let inputs = parts.values().flat_map(|part| &part.equations.inputs).filter(|input| input.index == field);
            inputs.map(|input| usize::from(input.partial.0[dimension])).max().unwrap_or(0)
        };
        let time_orders = Vec::from_iter((0..fields).map(time_order));
        let state = |formula: &dyn Fn(Field) -> Expr| {
            let orders =
                time_orders.iter().enumerate().flat_map(|(index, &top)| (0..top).map(move |order| (index, order)));
            let named = |(index, order): (usize, usize)| {
                let partial = (0..order).fold(Partial::VALUE, |partial, _| partial.then(dimension));
                (
                    format!("the continuity in time of {}", problem.fields[index]),
                    formula(Field { side: 0, index, partial }),
                )
            };
            compile(problem, orders.map(named).collect())
        };
        let value = |(index, name): (usize, &String)| {
            compile(problem, vec![(name.clone(), expr(Field { side: 0, index, partial: Partial::VALUE }))])
        };
        let observations = Observations::new(problem);
        let integrated = BTreeSet::from_iter(integrands(problem).flat_map(Expr::fields).map(|field| field.index));
        let constraint = |index: usize| format!("the constraint `{}`", problem.constraints[index].text);
        Ok(Self {
            problem,
            dimension,
            fields,
            seams: seams.collect(),
            periods: periods(problem, &geometry, &parts),
            state: state(&expr),
            state_jumps: state(&|field| expr(field) - expr(Field { side: 1, ..field })),
            values: problem.fields.iter().enumerate().map(value).collect(),
            floating: (0..fields).filter(|&field| floats(problem, field)).collect(),
            space_order: parts.values().flat_map(|part| &part.equations.list).map(|e| e.space_order).max().unwrap_or(0),
            has_first_order: parts.values().flat_map(|part| &part.equations.list).any(|own| own.space_order == 1),
            observed: observations.formulas.iter().map(|own| compile(problem, vec![own.clone()])).collect(),
            observations,
            constraints: compile(problem, named(&problem.constraints, constraint)),
            integrated: integrated.into_iter().collect(),
            roughness: unknown_fields
                .iter()
                .map(|&field| compile(problem, unknown_fields::roughness(problem, field)))
                .collect(),
            weights: RowWeights::new(!unknown_fields.is_empty()),
            unknown_fields,
            volume: geometry.regions().iter().map(Region::volume).sum(),
            time_orders,
            geometry,
            parts,
        })
    }

    /// The conditions of a boundary rule, as a subdomain reads them.
    pub(crate) fn rule<'a>(&self, part: &'a Part, rule: usize) -> &'a Misfits {
        part.rules[rule].get_or_init(|| {
            let rule = &part.subdomain.boundary[rule];
            let name = |index: usize| format!("the boundary condition `{}`", rule.written[index]);
            compile(self.problem, named(&rule.conditions, name))
        })
    }

    /// The integrands of a subdomain, the tests that select their faces, and the constraints.
    pub(crate) fn formulas_of_integrals(&self, subdomain: usize) -> Vec<Expr> {
        let mut formulas = Vec::from_iter(self.problem.constraints.iter().map(Equation::residual));
        for Integral { integrands, over, .. } in &self.problem.integrals {
            formulas.extend(integrands[subdomain].clone());
            if let Some(Selector::Test(test)) = over.faces.as_ref().and_then(|faces| faces[subdomain].as_ref()) {
                formulas.push(test.clone());
            }
        }
        formulas
    }

    /// The subdomain whose cells hold a position.
    pub(crate) fn locate(&self, position: &Point) -> Option<usize> {
        self.geometry.locate(position).and_then(|region| self.parts.keys().nth(region).copied())
    }

    /// A point in the problem's own words, such as `x = 0.25, t = 1.0`.
    pub(crate) fn describe(&self, point: &[f64]) -> String {
        seamline_problem::describe(&self.problem.variables(), point)
    }
}

impl<'p> Part<'p> {
    fn new(problem: &'p Problem, geometry: &Decomposition, region: usize, index: usize) -> Self {
        let subdomain = &problem.subdomains[index];
        let dimension = problem.coordinates.len();
        let is_wall =
            |surface: &&Surface| problem.periodic.iter().all(|&axis| geometry.end_of(surface, axis).is_none());
        let evolution_order = |field: usize| {
            let inputs = subdomain.equations.iter().map(|equation| Vec::from_iter(equation.residual().fields()));
            let evolves = |inputs: &Vec<Field>| inputs.iter().any(|f| f.index == field && f.partial.0[dimension] > 0);
            inputs.filter(evolves).flatten().map(|input| space_order(input.partial, dimension)).max().unwrap_or(0)
        };
        let at_point = |conditions: &[Equation]| compile(problem, named(conditions, |_| "a point condition".into()));
        let integrand = |Integral { text, integrands, .. }: &Integral| {
            Some(compile(problem, vec![(format!("the integrand `{text}`"), integrands[index].clone()?)]))
        };
        Self {
            subdomain,
            integrands: problem.integrals.iter().map(integrand).collect(),
            region: geometry.regions()[region].clone(),
            walls: geometry.boundary(region).iter().filter(is_wall).cloned().collect(),
            equations: compile(problem, named(&subdomain.equations, |index| format!("equation {}", index + 1))),
            initial: compile(problem, named(&subdomain.initial, |index| format!("initial condition {}", index + 1))),
            cut: interface_misfits(problem, [index; 2], Contact::Surface),
            points: subdomain.points.iter().map(|point| at_point(&point.conditions)).collect(),
            evolution_orders: (0..problem.fields.len()).map(evolution_order).collect(),
            rules: subdomain.boundary.iter().map(|_| OnceLock::new()).collect(),
            tests: OnceLock::new(),
        }
    }

    /// The formulas by which boundary rules select their points.
    pub(crate) fn tests(&self) -> Vec<Expr> {
        let test = |selector: &Selector| if let Selector::Test(test) = selector { Some(test.clone()) } else { None };
        self.subdomain.boundary.iter().filter_map(|rule| test(&rule.selector)).collect()
    }

    /// For each point on a wall, the first boundary rule that selects it.
    pub(crate) fn rules_at(&self, wall: &Surface, points: &Cloud) -> Vec<Option<usize>> {
        let mut tests = at_points(self.tests.get_or_init(|| Program::new(&self.tests())), points).into_iter();
        let mut rules = vec![None; points.len()];
        for (index, rule) in self.subdomain.boundary.iter().enumerate() {
            let passes = match &rule.selector {
                Selector::All => vec![1.0; points.len()],
                Selector::Named(name) => vec![f64::from(wall.has_name(name)); points.len()],
                Selector::Test(_) => tests.next().expect("each test has a column"),
            };
            for (slot, _) in rules.iter_mut().zip(passes).filter(|(_, passes)| *passes != 0.0) {
                slot.get_or_insert(index);
            }
        }
        rules
    }
}

fn expr(field: Field) -> Expr {
    Var::Field(field).into()
}

fn named(equations: &[Equation], name: impl Fn(usize) -> String) -> Vec<(String, Expr)> {
    equations.iter().enumerate().map(|(index, equation)| (name(index), equation.residual())).collect()
}

fn compile(problem: &Problem, formulas: Vec<(String, Expr)>) -> Misfits {
    let domain = Vec::from_iter(to_intervals(&problem.geometry.bounds()).into_iter().chain(problem.span()));
    Misfits::new(formulas, &domain, problem.coordinates.len(), problem.unknowns.len())
}

fn interface_misfits(problem: &Problem, between: [usize; 2], contact: Contact) -> Misfits {
    let is_cut = between[0] == between[1];
    let conditions = problem.conserving_conditions(between, contact).into_iter();
    let mut formulas =
        Vec::from_iter(conditions.map(|found| (format!("the continuity of {}", found.name), found.formula)));
    if is_cut && problem.has_data() {
        formulas
            .extend(unknown_fields::find(problem).into_iter().flat_map(|field| unknown_fields::jumps(problem, field)));
    }
    compile(problem, formulas)
}

/// The conditions across each periodic axis of space. Side 0 is the subdomain at the upper end.
fn periods(
    problem: &Problem,
    geometry: &Decomposition,
    parts: &BTreeMap<usize, Part>,
) -> BTreeMap<(usize, [usize; 2]), Misfits> {
    let mut periods = BTreeMap::new();
    let whole = geometry.bounds();
    for &axis in problem.periodic.iter().filter(|&&axis| axis < whole.dimension) {
        let at_end = |end: usize| {
            let face = whole.with_interval(axis, [whole.interval(axis)[end]; 2]).grown(geometry.tolerance());
            let flattened = |bounds: Bounds| bounds.with_interval(axis, [0.0; 2]);
            let reaching = parts.iter().filter(|(_, part)| part.region.bounds().meets(&face));
            Vec::from_iter(reaching.map(|(&subdomain, part)| (subdomain, flattened(part.region.bounds()))))
        };
        let lower_ends = at_end(0);
        for (upper, upper_face) in at_end(1) {
            for (lower, _) in lower_ends.iter().filter(|(_, face)| face.meets(&upper_face)) {
                let contact = Contact::Period { axis, period: whole.extent(axis), side: 1 };
                periods.insert((axis, [upper, *lower]), interface_misfits(problem, [upper, *lower], contact));
            }
        }
    }
    periods
}

fn integrands(problem: &Problem) -> impl Iterator<Item = &Expr> {
    problem.integrals.iter().flat_map(|integral| integral.integrands.iter().flatten())
}

/// Whether no equation, condition, integral or observation reads the value of a field.
fn floats(problem: &Problem, field: usize) -> bool {
    let value = Var::Field(Field { side: 0, index: field, partial: Partial::VALUE });
    let reads_value = |formula: &Expr| formula.fields().any(|own| Var::Field(Field { side: 0, ..own }) == value);
    let ends = problem.subdomains.iter().flat_map(|subdomain| &subdomain.ends).map(|end| &end.formula);
    let loads = problem.subdomains.iter().flat_map(|subdomain| &subdomain.loads).map(|load| &load.strength);
    let mut others = integrands(problem).chain(ends).chain(loads);
    if others.any(reads_value) || observations::measured(problem).any(|own| reads_value(&own.formula)) {
        return false;
    }
    problem.subdomains.iter().all(|subdomain| {
        let rules = subdomain.shares.iter().flat_map(BTreeMap::keys).map(|&rule| &subdomain.boundary[rule]);
        let mut equations = (subdomain.own_equations().iter())
            .chain(rules.flat_map(|rule| &rule.conditions))
            .chain(&subdomain.initial)
            .chain(subdomain.points.iter().flat_map(|point| &point.conditions));
        !equations.any(|equation| reads_value(&equation.residual()))
    })
}
