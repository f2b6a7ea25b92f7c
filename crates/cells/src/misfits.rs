//! Formulas that should vanish, compiled together with their derivatives by the fields.

use std::collections::BTreeSet;

use seamline_expr::{Divisors, Expr, Field, Partial, Peaks, Program, Var, Watch, find_watches};
use seamline_sampling::Cloud;

/// The work of one operation of a formula at one point.
pub(crate) const FORMULA_WORK: f64 = 20.0;

/// Unknown constants are compiled as the fields of this side, so that formulas which have them are not taken for data.
const UNKNOWNS: usize = 2;
/// So are integrals, as the fields of this side.
const INTEGRALS: usize = 3;

/// One formula that should vanish.
#[derive(Clone, Debug)]
pub(crate) struct Misfit {
    /// Plain words for it, such as `equation 2`.
    pub(crate) name: String,
    /// The highest order of its derivatives in space.
    pub(crate) space_order: usize,
    /// The highest order of its derivatives in time.
    pub(crate) time_order: usize,
}

/// One derivative of a field that a misfit depends on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) misfit: usize,
    pub(crate) input: Field,
}

/// The misfits that hold together somewhere, such as a subdomain's equations.
#[derive(Debug)]
pub(crate) struct Misfits {
    pub(crate) list: Vec<Misfit>,
    /// The derivatives of fields that any of them reads, in order.
    pub(crate) inputs: Vec<Field>,
    /// By misfit, and then in the order of the inputs.
    pub(crate) terms: Vec<Term>,
    /// The integrals that any of them reads, ascending.
    pub(crate) integrals: Vec<usize>,
    /// Whether they are linear in the fields and the integrals together.
    pub(crate) is_linear: bool,
    /// What shows where they may jump, kink or peak as functions of the fields.
    pub(crate) watches: Vec<Watch>,
    /// What shows where they may be infinite, and where their slopes may.
    pub(crate) divisors: Divisors,
    pub(crate) divisors_of_slopes: Divisors,
    /// What shows where they peak as functions of the coordinates.
    pub(crate) peaks: Peaks,
    /// Whether any slope varies with the coordinates themselves, as a coefficient makes it.
    pub(crate) has_data_in_slopes: bool,
    /// The operand of each watch.
    operands: Program,
    /// The parts that have no field, which are evaluated once for each site.
    data: Program,
    residuals: Program,
    /// The derivative of each term's misfit by its input.
    slopes: Program,
    /// For each unknown constant, the derivatives of the misfits by it.
    by_unknown: Vec<Program>,
    /// The same for each of their integrals.
    by_integral: Vec<Program>,
}

/// The values that misfits read at the points of a site.
pub(crate) struct Values<'a> {
    pub(crate) points: usize,
    /// A column for each of the [inputs](Misfits::inputs).
    pub(crate) inputs: Vec<Vec<f64>>,
    /// A column for each of the [integrals](Misfits::integrals). Without any, they are zero.
    pub(crate) integrals: Vec<Vec<f64>>,
    pub(crate) data: &'a [Vec<f64>],
    pub(crate) unknowns: &'a [f64],
}

impl Misfits {
    /// Compiles named formulas of a problem with `dimension` axes of space and some unknown constants.
    /// `domain` is the box around its space and time.
    pub(crate) fn new(formulas: Vec<(String, Expr)>, domain: &[[f64; 2]], dimension: usize, unknowns: usize) -> Self {
        let unknown = |index| Var::Field(Field { side: UNKNOWNS, index, partial: Partial::VALUE });
        let integral = |index| Var::Field(Field { side: INTEGRALS, index, partial: Partial::VALUE });
        let integrals_as_fields = |formula: &Expr| {
            formula.substitute(|var| if let Var::Integral(index) = var { Some(integral(index).into()) } else { None })
        };
        let integrals = BTreeSet::from_iter(formulas.iter().flat_map(|(_, formula)| formula.integrals()));
        let mut list = Vec::new();
        let mut terms = Vec::new();
        let mut data = Vec::new();
        let mut residuals = Vec::new();
        for (misfit, (name, formula)) in formulas.iter().enumerate() {
            let inputs = Vec::from_iter(formula.fields());
            let space_order = inputs.iter().map(|input| space_order(input.partial, dimension)).max().unwrap_or(0);
            let time_order = inputs.iter().map(|input| input.partial.0[dimension].into()).max().unwrap_or(0);
            list.push(Misfit { name: name.clone(), space_order, time_order });
            terms.extend(inputs.into_iter().map(|input| Term { misfit, input }));
            let as_field = |var| if let Var::Unknown(index) = var { Some(unknown(index).into()) } else { None };
            residuals.push(integrals_as_fields(formula).substitute(as_field).extract_data(&mut data));
        }
        let slopes = Vec::from_iter(terms.iter().map(|term| residuals[term.misfit].derivative(Var::Field(term.input))));
        let by = |var| Program::new(&Vec::from_iter(residuals.iter().map(|residual| residual.derivative(var))));
        let watches = find_watches(&residuals);
        let divisors = Divisors::new(formulas.iter().map(|(_, formula)| formula));
        let as_data = |var| if let Var::Column(column) = var { Some(data[column].clone()) } else { None };
        let whole_slopes = slopes.iter().filter(|_| !divisors.is_empty()).map(|slope| slope.substitute(as_data));
        let divisors_of_slopes = Divisors::new(&Vec::from_iter(whole_slopes));
        Self {
            list,
            operands: Program::new(&Vec::from_iter(watches.iter().map(|watch| watch.operand.clone()))),
            watches,
            divisors,
            divisors_of_slopes,
            has_data_in_slopes: slopes.iter().flat_map(Expr::vars).any(|var| matches!(var, Var::Column(_))),
            peaks: Peaks::new(formulas.iter().map(|(_, formula)| formula), domain),
            inputs: BTreeSet::from_iter(terms.iter().map(|term| term.input)).into_iter().collect(),
            terms,
            is_linear: formulas.iter().all(|(_, formula)| integrals_as_fields(formula).linear_form().is_some()),
            data: Program::new(&data),
            slopes: Program::new(&slopes),
            by_unknown: (0..unknowns).map(|index| by(unknown(index))).collect(),
            by_integral: integrals.iter().map(|&index| by(integral(index))).collect(),
            integrals: integrals.into_iter().collect(),
            residuals: Program::new(&residuals),
        }
    }

    /// The highest order of any derivative.
    pub(crate) fn order(&self) -> usize {
        self.inputs.iter().map(|input| input.partial.order()).max().unwrap_or(0)
    }

    /// The operations that the data take at one point.
    pub(crate) fn data_size(&self) -> usize {
        self.data.instructions().len()
    }

    /// The operations that the residuals take at one point.
    pub(crate) fn size(&self) -> usize {
        self.residuals.instructions().len()
    }

    /// The work of finding the data and the residuals at so many points.
    pub(crate) fn work_at(&self, points: usize) -> f64 {
        FORMULA_WORK * (points * (self.data_size() + self.size())) as f64
    }

    /// The columns of data at some points.
    pub(crate) fn data(&self, points: &Cloud) -> Vec<Vec<f64>> {
        at_points(&self.data, points)
    }

    /// A column for each misfit.
    pub(crate) fn residuals(&self, values: &Values) -> Vec<Vec<f64>> {
        self.run(&self.residuals, values)
    }

    /// A column for the operand of each watch.
    pub(crate) fn operands(&self, values: &Values) -> Vec<Vec<f64>> {
        self.run(&self.operands, values)
    }

    /// A column for each term. Where a formula has no derivative, as `sqrt(u^2)` at zero, the slope is zero.
    pub(crate) fn slopes(&self, values: &Values) -> Vec<Vec<f64>> {
        let mut slopes = self.run(&self.slopes, values);
        slopes.iter_mut().flatten().filter(|slope| !slope.is_finite()).for_each(|slope| *slope = 0.0);
        slopes
    }

    /// For each misfit, a column of its derivative by an unknown constant.
    pub(crate) fn by_unknown(&self, unknown: usize, values: &Values) -> Vec<Vec<f64>> {
        self.run(&self.by_unknown[unknown], values)
    }

    /// For each of their integrals, the derivative by it of each misfit in turn. It is zero where there is none.
    pub(crate) fn by_integrals(&self, values: &Values) -> Vec<Vec<f64>> {
        let mut slopes = Vec::from_iter(self.by_integral.iter().map(|program| self.run(program, values).concat()));
        slopes.iter_mut().flatten().filter(|slope| !slope.is_finite()).for_each(|slope| *slope = 0.0);
        slopes
    }

    fn run(&self, program: &Program, values: &Values) -> Vec<Vec<f64>> {
        let unknowns = Vec::from_iter(values.unknowns.iter().map(|&value| vec![value; values.points]));
        let zeros = vec![0.0; if self.integrals.is_empty() { 0 } else { values.points }];
        program.evaluate(values.points, |var| match var {
            Var::Field(Field { side: INTEGRALS, index, .. }) => {
                values.integrals.get(self.integrals.partition_point(|&other| other < index)).unwrap_or(&zeros)
            }
            Var::Field(Field { side: UNKNOWNS, index, .. }) => &unknowns[index],
            Var::Field(input) => &values.inputs[self.inputs.partition_point(|other| *other < input)],
            Var::Column(column) => &values.data[column],
            _ => unreachable!("all that has no field is in the data"),
        })
    }
}

/// The values of formulas of the coordinates and the normal. A normal that the points lack is zero.
pub(crate) fn at_points(program: &Program, points: &Cloud) -> Vec<Vec<f64>> {
    let zeros = vec![0.0; points.len()];
    program.evaluate(points.len(), |var| match var {
        Var::Coordinate(axis) => points.coordinates.get(axis).unwrap_or(&zeros),
        Var::Normal(axis) => points.normals.get(axis).unwrap_or(&zeros),
        _ => &zeros,
    })
}

/// The number of derivatives along the axes of space.
pub(crate) fn space_order(partial: Partial, dimension: usize) -> usize {
    partial.0[..dimension].iter().map(|&order| usize::from(order)).sum()
}
