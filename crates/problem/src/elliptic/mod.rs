//! A scalar linear elliptic problem in divergence form, which is what `reference: fem` needs.

mod form;
mod probes;

use seamline_expr::{Expr, Field, Partial, Var};
use seamline_geometry::{Interface, Point};

pub use self::form::{Condition, DivergenceForm};
use crate::problem::{Problem, describe};
use crate::subdomain::PointCondition;

/// The equations and conditions of a problem that finite elements can solve.
#[derive(Clone, Debug)]
pub struct Elliptic {
    /// By subdomain. Their normal fluxes agree on interfaces.
    pub equations: Vec<DivergenceForm>,
    /// By subdomain, and then by boundary rule.
    pub conditions: Vec<Vec<Condition>>,
    /// The values that point conditions prescribe.
    pub values: Vec<(Point, f64)>,
}

/// Why a problem is not one for finite elements, and where.
#[derive(Clone, Debug, thiserror::Error)]
#[error("finite elements cannot take {subject}: {cause}")]
pub struct Unfit {
    pub(crate) site: Site,
    subject: String,
    cause: String,
}

/// A part of a problem.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Site {
    Fields,
    /// The top-level key with this name, for a feature that finite elements lack.
    Key(&'static str),
    /// The shape of the subdomain with this index.
    Shape(usize),
    /// The equation of the subdomain with this index.
    Equation(usize),
    /// The boundary rules, taken together.
    Boundary,
    /// The boundary rule with this index.
    Rule(usize),
    /// The condition at this point.
    Point(Point),
}

impl Elliptic {
    /// Rewrites a problem, or finds the first obstacle.
    pub fn new(problem: &Problem) -> Result<Self, Unfit> {
        if problem.fields.len() != 1 {
            return Err(Site::Fields.unfit(problem, format!("expected one field, found {}", problem.fields.len())));
        }
        let beyond = [
            ("time", problem.time.is_some()),
            ("periodic", !problem.periodic.is_empty()),
            ("eigenvalue", problem.eigenvalue.is_some()),
            ("constraints", !problem.constraints.is_empty()),
            ("equations", !problem.integrals.is_empty()),
            ("unknowns", !problem.unknowns.is_empty()),
            ("data", problem.has_data()),
            ("interfaces", !problem.interfaces.jumps.is_empty()),
        ];
        if let Some((key, _)) = beyond.into_iter().find(|&(_, is_there)| is_there) {
            return Err(Site::Key(key).unfit(problem, "expected a plain boundary-value problem"));
        }
        let orientation = probes::orientation(problem)?;
        let mut elliptic = Self { equations: Vec::new(), conditions: Vec::new(), values: Vec::new() };
        for subdomain in &problem.subdomains {
            let equation = DivergenceForm::new(&subdomain.equations[0], problem.coordinates.len(), orientation);
            let conditions = subdomain.boundary.iter().enumerate().map(|(index, rule)| {
                // The rule that frees the axis of a body of revolution is not the file's. Nothing flows through a line.
                if rule.item.is_none() && rule.conditions.is_empty() {
                    return Ok(Condition::Flux(0.0.into()));
                }
                Condition::new(&rule.conditions, &equation).map_err(|cause| Site::Rule(index).unfit(problem, cause))
            });
            elliptic.conditions.push(conditions.collect::<Result<_, _>>()?);
            elliptic.equations.push(equation);
            for point in &subdomain.points {
                elliptic.values.push((point.at, boundary_value(problem, point)?));
            }
        }
        elliptic.check_shapes(problem)?;
        probes::check_conditions(problem, &elliptic)?;
        probes::check_interfaces(problem, &elliptic)?;
        if !involves_value(problem) {
            let cause = "expected one that involves the field's value, found only derivatives, so it is singular";
            return Err(Site::Boundary.unfit(problem, cause));
        }
        if let Some(radial) = problem.axisymmetric {
            elliptic.weigh_by_radius(radial);
        }
        Ok(elliptic)
    }

    /// Gives the weak form the weight `r` of a body of revolution, unless the equations were written with it. Then the
    /// axis needs no condition, and no coefficient of a Laplacian is singular there.
    fn weigh_by_radius(&mut self, radial: usize) {
        if self.equations.iter().all(|equation| equation.has_no_flux_at_zero(radial)) {
            return;
        }
        self.equations.iter_mut().for_each(|equation| equation.weigh_by(radial));
        for condition in self.conditions.iter_mut().flatten() {
            if let Condition::Flux(outflow) = condition {
                *outflow = &*outflow * Expr::var(Var::Coordinate(radial));
            }
        }
    }

    /// The interfaces across which the equation changes.
    pub fn material_interfaces<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = &'a Interface> {
        let interfaces = problem.geometry.interfaces().iter();
        interfaces.filter(|Interface { between: [q, r], .. }| self.equations[*q] != self.equations[*r])
    }

    /// Refuses the faces that cannot be meshed.
    fn check_shapes(&self, problem: &Problem) -> Result<(), Unfit> {
        let outer = (0..problem.subdomains.len()).map(|q| (q, problem.geometry.boundary(q)));
        let inner = self.material_interfaces(problem).map(|interface| (interface.between[0], &interface.surfaces[..]));
        for (q, surfaces) in outer.chain(inner) {
            if surfaces.iter().any(|surface| surface.dimension() == 3 && surface.is_faceted()) {
                return Err(Site::Shape(q).unfit(problem, "expected smooth faces, found one made of a mesh's facets"));
            }
            if surfaces.iter().any(|surface| surface.dimension() == 3 && surface.as_box().is_none()) {
                return Err(Site::Shape(q).unfit(problem, "expected only boxes in 3D, found a curved face"));
            }
        }
        Ok(())
    }
}

impl Site {
    fn unfit(self, problem: &Problem, cause: impl Into<String>) -> Unfit {
        let subject = match self {
            Self::Fields => "a system".to_owned(),
            Self::Shape(q) => format!("the shape of `{}`", problem.subdomains[q].name),
            Self::Equation(q) => format!("the equation in `{}`", problem.subdomains[q].name),
            Self::Boundary => "the boundary conditions".to_owned(),
            Self::Rule(index) => {
                // The rule that frees an axis is not in the file, and moves the others.
                format!("the condition of `boundary.{}`", problem.subdomains[0].boundary[index].item.unwrap_or(index))
            }
            Self::Key(key) => format!("this `{key}`"),
            Self::Point(at) => format!("the condition at {}", describe(&problem.coordinates, &at)),
        };
        Unfit { site: self, subject, cause: cause.into() }
    }
}

/// The one field, or a derivative of it.
pub fn unknown(partial: Partial) -> Var {
    Var::Field(Field { side: 0, index: 0, partial })
}

/// The value that a point condition prescribes, which must be on the boundary.
fn boundary_value(problem: &Problem, point: &PointCondition) -> Result<f64, Unfit> {
    let unfit = |cause| Site::Point(point.at).unfit(problem, cause);
    let residual = form::sole_condition(&point.conditions).map_err(unfit)?;
    let value =
        form::prescribed_value(&residual).ok_or_else(|| unfit("expected a value, found a derivative".into()))?;
    if !probes::is_on_boundary(problem, &point.at) {
        return Err(unfit("expected a point of the boundary, found one inside".into()));
    }
    Ok(value.eval(|var| if let Var::Coordinate(axis) = var { point.at[axis] } else { f64::NAN }))
}

/// Whether any equation or condition has the field's value. If none does, any constant can be added to a solution.
fn involves_value(problem: &Problem) -> bool {
    let has_value = |residual: Expr| !residual.derivative(unknown(Partial::VALUE)).is_zero();
    problem.subdomains.iter().any(|subdomain| {
        let rules = subdomain.boundary.iter().flat_map(|rule| &rule.conditions);
        !subdomain.points.is_empty() || subdomain.equations.iter().chain(rules).any(|each| has_value(each.residual()))
    })
}
