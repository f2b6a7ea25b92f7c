//! Takes the delta functions out of the equations. [`crate::load`] says what they become.

use seamline_expr::{Equation, Expr, Plane, Var};
use seamline_geometry::{Decomposition, Point, Surface};

use super::layout::Layout;
use super::{File, Reader};
use crate::interface::Fault;
use crate::limits;
use crate::load::{PlaneLoad, PointSource};
use crate::problem::Problem;
use crate::yaml::Node;

/// The width of a point source as a share of the domain's least extent, indexed by the number of its delta functions.
/// A source then covers about a millionth of a square or a cube. Cells below that share of the domain count less in
/// the norm of the error.
const WIDTHS: [f64; 4] = [0.0, 0.0, 1e-4, 1e-3];
/// Two planes are either the same, or this share of the domain's size apart.
const LEAST_GAP: f64 = 1e-6;

/// The delta functions of some equations.
#[derive(Default)]
pub(super) struct Loads {
    pub(super) on_planes: Vec<PlaneLoad>,
    pub(super) at_points: Vec<PointSource>,
}

/// A product of delta functions, with what multiplies it.
struct Term {
    planes: Vec<Plane>,
    strength: Expr,
}

impl Reader<'_> {
    /// Leaves the equations of a list without delta functions.
    pub(super) fn take_loads(&self, list: &Node, equations: &mut [Equation], layout: Option<&Layout>) -> Option<Loads> {
        let mut loads = Loads::default();
        for (index, equation) in equations.iter_mut().enumerate() {
            let residual = equation.residual();
            let node = &list.items()[equation.item];
            let count = residual.deltas().count();
            if count > 0 && self.file.has_many_coordinates() {
                return self.file.refuse_with_many(&node.place, "`delta`");
            }
            if count > limits::DELTAS {
                return self.report.refuse(
                    node.error(format!("expected at most {} planes of `delta`, found {count}", limits::DELTAS)),
                );
            }
            if [&equation.left, &equation.right].iter().all(|side| side.deltas().next().is_none()) {
                continue;
            }
            let without_deltas = |side: &Expr| side.substitute(|var| matches!(var, Var::Delta(_)).then(|| 0.0.into()));
            equation.left = without_deltas(&equation.left);
            equation.right = without_deltas(&equation.right);
            let Some(terms) = terms(&residual) else {
                return self
                    .report
                    .refuse(node.error("this is not linear in a `delta`, or has two along one axis in a product"));
            };
            for term in terms {
                self.check_strength(node, &term)?;
                match term.planes[..] {
                    [plane] => loads.on_planes.push(PlaneLoad { equation: index, plane, strength: term.strength }),
                    _ => {
                        let order = residual.order_in_space(self.file.coordinates.len());
                        let source = self.point_source(node, term.planes, order, &layout?.geometry)?;
                        equation.left = &equation.left + term.strength * source.density();
                        loads.at_points.push(source);
                    }
                }
            }
        }
        Some(loads)
    }

    fn check_strength(&self, node: &Node, Term { planes, strength }: &Term) -> Option<()> {
        let has_closure = strength.vars().iter().any(|var| matches!(var, Var::Closure(_)));
        let fault = match planes.len() {
            1 if strength.order_in_space(self.file.coordinates.len()) > 0 => {
                "a `delta` multiplies a derivative in space"
            }
            2.. if strength.has_fields() => "a point source multiplies a field",
            2.. if has_closure => "a point source multiplies a closure",
            _ if strength.as_constant().is_some_and(|size| !size.is_finite()) => {
                "what multiplies a `delta` is not finite at it"
            }
            _ => return Some(()),
        };
        self.report.refuse(node.error(fault).with_help("give the load a width, as with a narrow Gaussian"))
    }

    fn point_source(
        &self,
        node: &Node,
        planes: Vec<Plane>,
        order: usize,
        geometry: &Decomposition,
    ) -> Option<PointSource> {
        let bounds = geometry.bounds();
        let extent = planes.iter().map(|plane| bounds.extent(plane.axis)).fold(f64::INFINITY, f64::min);
        let source = PointSource { width: WIDTHS[planes.len()] * extent, planes, order };
        // A line has to lie clear of the boundary at one place at least.
        let is_clear_at = |share: f64| {
            let mut centre = bounds.at(&[share; 3][..bounds.dimension]);
            source.planes.iter().for_each(|plane| centre[plane.axis] = plane.at());
            let steps = source.planes.iter().map(|plane| Point::ith(plane.axis, source.reach()));
            steps.flat_map(|step| [centre - step, centre + step]).all(|point| geometry.locate(&point).is_some())
        };
        if !(1..64).any(|step| is_clear_at(f64::from(step) / 64.0)) {
            let message =
                format!("this has a point source that is not inside the domain by {:.1e} or more", source.reach());
            let help = "on the boundary or on an axis of symmetry, give the flux through a small patch or a small ball instead";
            return self.report.refuse(node.error(message).with_help(help));
        }
        Some(source)
    }
}

/// The terms with delta functions, each with its strength where they all act. `None` unless it is linear in each.
fn terms(residual: &Expr) -> Option<Vec<Term>> {
    let mut terms = Vec::new();
    let mut pending = vec![Term { planes: Vec::new(), strength: residual.clone() }];
    while let Some(Term { planes, strength }) = pending.pop() {
        let Some(next) = strength.deltas().next() else {
            let on_planes =
                |var| planes.iter().find(|plane| var == Var::Coordinate(plane.axis)).map(|plane| plane.at().into());
            let strength = strength.substitute(on_planes);
            terms.extend((!planes.is_empty() && !strength.is_zero()).then_some(Term { planes, strength }));
            continue;
        };
        let slope = strength.derivative(Var::Delta(next));
        if slope.is_zero() || slope.deltas().any(|other| other.axis == next.axis) {
            return None;
        }
        pending.push(Term { planes: [&planes[..], &[next]].concat(), strength: slope });
        let rest = strength.substitute(|var| (var == Var::Delta(next)).then(|| 0.0.into()));
        pending.push(Term { planes, strength: rest });
    }
    Some(terms)
}

impl File<'_> {
    /// Refuses the loads on planes that no condition between cells would hold.
    pub(super) fn check_loads(&self, problem: &Problem, layout: &Layout) {
        for (index, subdomain) in problem.subdomains.iter().enumerate() {
            let section = &self.sections[layout.subdomains[index].1];
            for load in &subdomain.loads {
                let Some(list) = self.equations(section) else { continue };
                let node = &list.items()[subdomain.equations[load.equation].item];
                let fault = misplaced(problem, index, load.plane).or_else(|| problem.load_fault(index, load));
                if let Some(Fault { message, help }) = fault {
                    self.report.add_once_here(node.error(message).with_help(help));
                }
            }
        }
    }
}

/// Why a subdomain cannot have a load on a plane.
fn misplaced(problem: &Problem, subdomain: usize, plane: Plane) -> Option<Fault> {
    let geometry = &problem.geometry;
    let gap = LEAST_GAP * geometry.bounds().diagonal();
    let place = format!("{} = {:?}", problem.coordinates[plane.axis], plane.at());
    let lies_on =
        |surface: &Surface| surface.bounds().interval(plane.axis).iter().all(|end| (end - plane.at()).abs() < gap);
    let mut interfaces = geometry.interfaces().iter().filter(|interface| interface.between.contains(&subdomain));
    let mut others =
        problem.subdomains[subdomain].loads.iter().map(|load| load.plane).filter(|other| other.axis == plane.axis);
    let [lower, upper] = geometry.bounds().interval(plane.axis);
    let (message, help) = if problem.trains_networks() {
        ("trained networks cannot hold a load on a plane".to_owned(), "remove `net` and `phases`, to solve on cells")
    } else if geometry.boundary(subdomain).iter().any(lies_on) {
        (format!("the load at {place} lies on the boundary"), "give it as the flux in a boundary condition")
    } else if !(lower..upper).contains(&plane.at()) {
        (format!("the load at {place} lies outside the domain"), "compare it with the shapes")
    } else if interfaces.any(|own| own.surfaces.iter().any(lies_on) && !problem.holds_loads(own.between)) {
        (format!("the load at {place} lies between two materials"), "give it in `interfaces`, as a jump in the flux")
    } else if others.any(|other| (geometry.tolerance()..gap).contains(&(other.at() - plane.at()).abs())) {
        (format!("two loads near {place} are too close to tell apart"), "join them, or move them apart")
    } else {
        return None;
    };
    Some(Fault { message, help: help.to_owned() })
}
