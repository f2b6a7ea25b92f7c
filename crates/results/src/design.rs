//! Formulas of the outputs, the ranges and the parameters of a run with ranges, such as `heat/(L*d^2)`.

use seamline_expr::{Expr, Field, Partial, Scope, Shape, Var};
use seamline_model::Run;
use seamline_ranges::Family;

use crate::{Error, Role};

/// One number for each value of the ranges. It may have a sensitivity, such as `diff(heat, L)`.
pub struct DesignFormula<'a> {
    family: &'a Family,
    formula: Expr,
    /// The sensitivities that it reads, with `None` for the outputs themselves.
    kinds: Vec<Option<usize>>,
    /// Each output that it reads, with its derivative by that.
    slopes: Vec<(Field, Expr)>,
}

impl<'a> DesignFormula<'a> {
    /// Reads a formula. An output's name hides a parameter's.
    pub fn new(run: &'a Run, text: &str) -> Result<Self, Error> {
        let family = run.family().ok_or(Error::NoRanges)?;
        let problem = &run.problem;
        let output = problem.outputs.iter().position(|output| output.name == text.trim());
        let formula = output.map_or_else(|| scope(run).formula(text), |output| Ok(Expr::field(output)));
        let formula = formula.map_err(|source| Error::Formula {
            text: text.to_owned(),
            role: Role::Column,
            subdomain: None,
            source: source.into(),
        })?;
        let mut kinds = Vec::from_iter(formula.fields().map(Field::sensitivity));
        kinds.dedup();
        let slopes = formula.fields().map(|field| (field, formula.derivative(Var::Field(field)))).collect();
        Ok(Self { family, formula: formula.within_tables(), kinds, slopes })
    }

    /// Its value at one value of each range, and a bound on its error. Both are NaN outside the ranges.
    ///
    /// The bound is `None` if that of an output is not known, as it never is for a sensitivity.
    pub fn at(&self, values: &[f64]) -> (f64, Option<f64>) {
        let columns = Vec::from_iter(self.kinds.iter().map(|&by| self.family.outputs(values, by)));
        let output = |field: Field| {
            let kind = self.kinds.iter().position(|&by| by == field.sensitivity());
            columns[kind.expect("the kinds are those of the formula's fields")][field.index]
        };
        let error = |field: Field| self.family.output_error(field.index, output(field));
        self.evaluate(values, output, |field| error(field).filter(|_| field.sensitivity().is_none()))
    }

    /// The same, with the outputs of an ordinary run at those values. It is NaN if it has a sensitivity.
    pub fn of_run(&self, values: &[f64], run: &Run) -> (f64, Option<f64>) {
        let output = |field: Field| field.sensitivity().is_none().then(|| &run.solution.summary.outputs[field.index]);
        self.evaluate(values, |field| output(field).map_or(f64::NAN, |own| own.value), |field| output(field)?.error)
    }

    /// Whether it differentiates an output by a range.
    pub fn has_sensitivities(&self) -> bool {
        self.kinds.iter().any(Option::is_some)
    }

    fn evaluate(
        &self,
        values: &[f64],
        output: impl Fn(Field) -> f64,
        error: impl Fn(Field) -> Option<f64>,
    ) -> (f64, Option<f64>) {
        let ranges = self.family.ranges();
        if values.len() != ranges.len() || !ranges.iter().zip(values).all(|(range, &value)| range.contains(value)) {
            return (f64::NAN, None);
        }
        let value = |var| match var {
            Var::Column(range) => values[range],
            Var::Field(field @ Field { partial: Partial::VALUE, .. }) => output(field),
            _ => unreachable!("the scope has only ranges and outputs"),
        };
        let terms = self.slopes.iter().map(|(field, slope)| Some(slope.eval(value).abs() * error(*field)?));
        (self.formula.eval(value), terms.sum::<Option<f64>>().filter(|error| error.is_finite()).map(f64::abs))
    }
}

/// The ranges, the parameters that need nothing else, and the outputs as fields.
fn scope(Run { problem, .. }: &Run) -> Scope {
    let names = Vec::from_iter(problem.ranges.iter().map(|range| range.name.clone()));
    let mut scope = Scope::new(&[], &[]).with_tables(&problem.functions).with_ranges(&names);
    let mut pending = Vec::from_iter(&problem.specification.parameters);
    let all = Vec::from_iter(pending.iter().map(|(name, _)| name.as_str()));
    // Parameters come in any order, so each pass defines those whose own are all defined.
    loop {
        let waiting = Vec::from_iter(pending.iter().map(|(name, _)| name.as_str()));
        let is_ready =
            |scope: &Scope, text: &str| scope.dependencies(text, &all).iter().all(|own| !waiting.contains(own));
        pending.retain(|(name, text)| {
            !(is_ready(&scope, text.as_str()) && scope.define_text(*name, text.as_str()).is_ok())
        });
        if pending.len() == waiting.len() {
            break;
        }
    }
    problem.outputs.iter().fold(scope, |scope, output| scope.with_field(&output.name, Shape::default()))
}
