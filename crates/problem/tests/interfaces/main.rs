//! The conditions that are derived for interfaces, against those of the textbooks.

mod equations;
mod laws;
mod listed;
mod refused;
mod spellings;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Expr, Field, Var};
use seamline_problem::{Contact, Diagnostics, InterfaceCondition, Loader, Problem};

/// Two unit boxes, `a` and `b`, that meet at `x = 2`.
#[derive(Clone, Default)]
struct Case {
    dimension: usize,
    fields: String,
    equations: String,
    /// The contents of the maps of parameters of `a` and of `b`.
    parameters: [String; 2],
    /// The list of equations of `b`, if it has its own.
    far_equations: Option<String>,
    /// Further lines of the file.
    more: String,
}

fn case(dimension: usize, fields: &str, equations: &str, parameters: [&str; 2]) -> Case {
    let parameters = parameters.map(str::to_owned);
    Case { dimension, fields: fields.to_owned(), equations: equations.to_owned(), parameters, ..Case::default() }
}

impl Case {
    fn with(mut self, line: &str) -> Self {
        self.more = format!("{}\n{line}", self.more);
        self
    }

    fn evolving(self, initial: &str) -> Self {
        self.with(&format!("time: {{t: [0, 1]}}\ninitial: [{initial}]"))
    }

    fn beside(self, equations: &str) -> Self {
        Self { far_equations: Some(equations.to_owned()), ..self }
    }

    fn shape(&self, x: &str) -> String {
        format!("{{box: {{{}}}}}", [&format!("x: {x}"), "y: [1, 2]", "z: [1, 2]"][..self.dimension].join(", "))
    }

    /// The file with these lines for its geometry.
    fn load_on(&self, geometry: &str) -> Result<Problem, Diagnostics> {
        let text = format!(
            "coordinates: [{}]\nfields: [{}]\nequations: {}\nboundary: [{{condition: []}}]\n{geometry}{}",
            ["x", "y", "z"][..self.dimension].join(", "),
            self.fields,
            quoted(&self.equations),
            self.more
        );
        Loader::from_text("case.yaml", &text, ".").load()
    }

    fn try_load(&self) -> Result<Problem, Diagnostics> {
        let own = self.far_equations.as_ref().map_or(String::new(), |list| format!(", equations: {}", quoted(list)));
        self.load_on(&format!(
            "subdomains:\n  a: {{shape: {}, parameters: {{{}}}}}\n  b: {{shape: {}, parameters: {{{}}}{own}}}",
            self.shape("[1, 2]"),
            self.parameters[0],
            self.shape("[2, 3]"),
            self.parameters[1]
        ))
    }

    fn load(&self) -> Problem {
        self.try_load().unwrap_or_else(|faults| panic!("{faults}"))
    }

    /// Asserts that the interface has exactly as many conditions as `expected` lists, and equivalent ones.
    #[track_caller]
    fn has(&self, expected: &str) {
        assert_conditions(&self.load(), [0, 1], expected);
    }

    #[track_caller]
    fn is_refused(&self, phrases: &[&str]) {
        let message = self.try_load().expect_err(&self.equations).to_string();
        phrases.iter().for_each(|phrase| assert!(message.contains(phrase), "`{phrase}` is not in:\n{message}"));
    }
}

/// A YAML list of the items between semicolons.
fn quoted(items: &str) -> String {
    format!("{:?}", Vec::from_iter(items.split(';').map(str::trim)))
}

/// The jumps of the quantities between semicolons, each read with the parameters of either side.
fn jumps_of(problem: &Problem, between: [usize; 2], quantities: &str) -> Vec<Expr> {
    let jump = |text: &str| {
        let [near, far] = between.map(|q| problem.subdomains[q].scope.with_normals().formula(text).expect(text));
        near - far.substitute(|var| match var {
            Var::Field(field) => Some(Var::Field(Field { side: 1, ..field }).into()),
            _ => None,
        })
    };
    quantities.split_terminator(';').map(jump).collect()
}

fn formulas(conditions: &[InterfaceCondition]) -> Vec<Expr> {
    conditions.iter().map(|condition| condition.formula.clone()).collect()
}

#[track_caller]
fn assert_conditions(problem: &Problem, between: [usize; 2], expected: &str) {
    let conditions = problem.interface_conditions(between, Contact::Surface);
    let names = Vec::from_iter(conditions.iter().map(|condition| &condition.name));
    let context = format!("{names:?} against {expected}, in\n{}", problem.text);
    let wanted = jumps_of(problem, between, expected);
    assert_eq!(conditions.len(), wanted.len(), "{context}");
    let normals: &[[f64; 3]] = match problem.coordinates.len() {
        1 => &[[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]],
        2 => &[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.6, -0.8, 0.0]],
        _ => &[[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0]],
    };
    for normal in normals {
        assert!(are_equivalent(problem, &formulas(&conditions), &wanted, normal), "at {normal:?}: {context}");
    }
}

/// Whether two lists of conditions admit the same small disturbances of a smooth state.
fn are_equivalent(problem: &Problem, first: &[Expr], second: &[Expr], normal: &[f64; 3]) -> bool {
    let [first, second] =
        [first, second].map(|list| Vec::from_iter(list.iter().map(|f| responses(problem, f, normal))));
    let together = rank([first.clone(), second.clone()].concat());
    rank(first) == together && rank(second) == together
}

/// How a formula responds to each of some disturbances: of one field on one side, by a power of the distance from the
/// interface times an exponential along it and in time.
fn responses(problem: &Problem, formula: &Expr, normal: &[f64; 3]) -> Vec<f64> {
    const POINT: [f64; 4] = [2.0, 1.3, 1.7, 0.4];
    let dimension = problem.coordinates.len();
    let offset = |axis: usize| Expr::var(Var::Coordinate(axis)) - POINT[axis];
    let distance: Expr = (0..dimension).map(|axis| offset(axis) * normal[axis]).sum();
    let along = |axis: usize| offset(axis) - &distance * if axis < dimension { normal[axis] } else { 0.0 };
    let phase: Expr = (0..problem.variables().len()).map(|axis| along(axis) * [0.83, 0.41, 1.13, 0.67][axis]).sum();
    let state = |var| match var {
        Var::Coordinate(axis) => POINT[axis],
        Var::Normal(axis) => normal[axis],
        Var::Field(field) => {
            let seed = field.partial.0[..4].iter().fold(field.index as u64, |seed, &count| 5 * seed + u64::from(count));
            ChaCha8Rng::seed_from_u64(seed).random_range(0.5..1.5)
        }
        _ => 1.0,
    };
    let mut responses = vec![0.0; 2 * problem.fields.len() * 5];
    for var in formula.vars() {
        let Var::Field(field) = var else { continue };
        let slope = formula.derivative(var).eval(state);
        let mut disturbance = phase.apply(seamline_expr::Unary::Exp);
        for power in 0..5 {
            let derivative = field.partial.axes().fold(disturbance.clone(), |f, axis| f.diff(axis));
            responses[(2 * field.index + field.side) * 5 + power] += slope * derivative.eval(state);
            disturbance = disturbance * &distance;
        }
    }
    responses
}

/// The rank of some vectors, by Gram-Schmidt.
fn rank(vectors: Vec<Vec<f64>>) -> usize {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut basis = Vec::<Vec<f64>>::new();
    for mut vector in vectors {
        let size = dot(&vector, &vector).sqrt();
        for unit in &basis {
            let share = dot(&vector, unit);
            vector.iter_mut().zip(unit).for_each(|(entry, unit)| *entry -= share * unit);
        }
        let left = dot(&vector, &vector).sqrt();
        if left > 1e-9 * size.max(1e-3) {
            basis.push(vector.iter().map(|entry| entry / left).collect());
        }
    }
    basis.len()
}
