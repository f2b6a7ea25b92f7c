//! The global balance of each conservation law: what enters, leaves, is made and is stored.

use seamline_expr::{Expr, Field, Var, along_normal};
use seamline_model::{Balance, Model, Sampler};
use seamline_problem::{ConservationLaw, Problem, Subdomain};
use seamline_sampling::Cloud;

use crate::formula::Scales;
use crate::integral::{Integrand, Totals};
use crate::pieces::{Body, Piece, Support};

/// Flows below this share of their [response](Scales::response) are noise, against which nothing is measured.
const NOISE: f64 = 1e-7;
/// For networks, the error of quadrature to aim at, relative to the integral of the magnitude.
const TOLERANCE: f64 = 1e-6;
/// For networks, the most points that refining one integral may take.
const BUDGET: usize = 50_000;

/// The balance of each equation that is a conservation law in every subdomain.
pub fn balances(problem: &Problem, model: &Model) -> Vec<Balance> {
    // Subdomains with different fields do not list the same law in the same place.
    if problem.convex.is_some() || problem.subdomains.iter().any(|subdomain| subdomain.lives.contains(&false)) {
        return Vec::new();
    }
    let laws = Vec::from_iter((0..problem.subdomains.len()).map(|subdomain| problem.conservation_laws(subdomain)));
    let in_all = |equation: usize| laws.iter().map(|own| own.get(equation)?.clone()).collect::<Option<Vec<_>>>();
    let conserved = Vec::from_iter((0..laws[0].len()).filter_map(|equation| Some((equation, in_all(equation)?))));
    let Some(bodies) = Body::all(problem, None).ok().filter(|_| !conserved.is_empty()) else { return Vec::new() };
    let balances = Balances { problem, model, scales: Scales::new(problem, model, &bodies), bodies };
    conserved.iter().map(|(equation, laws)| balances.balance(*equation, laws)).collect()
}

/// What the balances of all of a model's equations share.
struct Balances<'a> {
    problem: &'a Problem,
    model: &'a Model,
    bodies: Vec<Body>,
    scales: Scales,
}

/// One subdomain's law as `storage + div(flux) = sources`.
struct Terms {
    /// The flux along the outward normal.
    outflow: Expr,
    sources: Expr,
    storage: Expr,
}

impl Balances<'_> {
    /// `laws` has one for each subdomain.
    fn balance(&self, equation: usize, laws: &[ConservationLaw]) -> Balance {
        let terms =
            Vec::from_iter(laws.iter().enumerate().map(|(subdomain, law)| self.terms(subdomain, equation, law)));
        let volumes = Vec::from_iter(self.bodies.iter().map(|body| body.volume.clone()));
        let faces = |is_counted: &dyn Fn(usize, Option<usize>) -> bool| {
            let all = self.bodies.iter().flat_map(|body| &body.faces).filter(|face| !face.is_on_axis());
            let counts =
                |own: &&Support| own.face.as_ref().is_some_and(|face| is_counted(own.subdomain, face.neighbour));
            Vec::from_iter(all.filter(counts).cloned())
        };
        let walls = faces(&|_, neighbour| neighbour.is_none());
        let seams = faces(&|own, neighbour| neighbour.is_some_and(|other| self.may_jump([own, other])));

        let inside = self.integrate(&volumes, &terms, |own| [own.sources.clone(), own.storage.clone()]);
        let flux_and_response = |own: &Terms| [own.outflow.clone(), self.scales.response(&own.outflow)];
        let through = self.integrate(&walls, &terms, flux_and_response);
        let across = self.integrate(&seams, &terms, flux_and_response);

        // The integrals of the flux and of its magnitude give its negative and its positive part.
        let inflow = (through.sizes[0] - through.values[0]) / 2.0;
        let outflow = (through.sizes[0] + through.values[0]) / 2.0;
        let sources = inside.values[0];
        let storage = inside.values[1];
        // What flows out of both sides into an interface is consumed there.
        // Subtracting from zero avoids a result of -0.
        let jumps = 0.0 - across.values[0];
        let sizes = [inflow, outflow, inside.sizes[0], inside.sizes[1], jumps.abs(), NOISE * through.sizes[1]];
        let size = sizes.into_iter().fold(f64::MIN_POSITIVE, f64::max);
        let imbalance = (sources + jumps - storage - through.values[0]).abs() / size;
        Balance { equation: equation + 1, inflow, outflow, sources, jumps, storage, imbalance }
    }

    /// The number in front of a subdomain's highest derivative, if it is not the same in all, and otherwise 1.
    ///
    /// It is no part of the flux that is continuous between them, as `c` is not in `div(k*grad(u))/c`.
    fn own_factor(&self, subdomain: usize, equation: usize) -> f64 {
        let factor = |own: &Subdomain| {
            let outermost = own.equations[equation].derivatives.iter().filter(|term| term.axes.len() == 1);
            let leading = outermost.max_by_key(|term| term.order);
            leading
                .and_then(|term| term.coefficient.as_constant())
                .filter(|&number| number != 0.0)
                .map_or(1.0, f64::abs)
        };
        let own = factor(&self.problem.subdomains[subdomain]);
        let is_shared = self.problem.subdomains.iter().all(|other| factor(other) == own);
        if is_shared || self.problem.interfaces.couplings.is_some() { 1.0 } else { own }
    }

    /// Whether the problem lets a flux differ between two subdomains: by `jumps`, or by its own list in `match`.
    fn may_jump(&self, [first, second]: [usize; 2]) -> bool {
        let mut jumps = self.problem.interfaces.jumps.iter().filter(|jump| jump.fluxes.iter().any(Option::is_some));
        self.problem.interfaces.couplings.is_some()
            || jumps.any(|jump| jump.between == [first, second] || jump.between == [second, first])
    }

    fn terms(&self, subdomain: usize, equation: usize, law: &ConservationLaw) -> Terms {
        let time_axis = self.problem.coordinates.len();
        let factor = self.orientation(subdomain, law) / self.own_factor(subdomain, equation);
        let is_stored = |term: &Expr| term.fields().any(|field| field.partial.0[time_axis] > 0);
        let (stored, made): (Vec<_>, Vec<_>) = law.rest.addends().into_iter().partition(is_stored);
        Terms {
            outflow: along_normal(law.flux.iter().cloned()) * factor,
            sources: made.into_iter().sum::<Expr>() * -factor,
            storage: stored.into_iter().sum::<Expr>() * factor,
        }
    }

    /// The sign that makes the capacity positive, or in a steady problem, that makes the flux run down the gradient.
    fn orientation(&self, subdomain: usize, law: &ConservationLaw) -> f64 {
        // The coefficient of the highest derivatives along an axis, with their order.
        let leading = |formula: &Expr, axis: usize| {
            let order_of = |field: &Field| usize::from(field.partial.0[axis]);
            let pure = || formula.fields().filter(|field| order_of(field) == field.partial.order());
            let order = pure().map(|field| order_of(&field)).max().unwrap_or(0);
            let highest = pure().filter(|field| order > 0 && order_of(field) == order);
            (highest.map(|field| formula.derivative(Var::Field(field))).sum::<Expr>(), order)
        };
        let (capacity, _) = leading(&law.rest, law.flux.len());
        let conductivity = |(axis, component): (usize, &Expr)| {
            let (coefficient, order) = leading(component, axis);
            // The flux is `-k*u_x` in a conductor, and `EI*w_xxx` in a beam.
            if order == 1 { -coefficient } else { coefficient }
        };
        let positive = if capacity.is_zero() { law.flux.iter().enumerate().map(conductivity).sum() } else { capacity };
        let value = positive.as_constant().unwrap_or_else(|| self.typical_value(subdomain, &positive));
        if value < 0.0 { -1.0 } else { 1.0 }
    }

    /// The sum of a formula's values at a few points of a subdomain.
    fn typical_value(&self, subdomain: usize, formula: &Expr) -> f64 {
        let Some(body) = self.bodies.iter().find(|body| body.volume.subdomain == subdomain) else { return 0.0 };
        let pieces = Piece::cover(std::slice::from_ref(&body.volume), self.model, self.problem.span());
        let points = pieces.iter().map(|piece| piece.nodes(2).points).find(|points| !points.is_empty());
        let sampler = self.model.sampler(&[subdomain], std::slice::from_ref(formula));
        points.map_or(0.0, |points| sampler.at(&points)[0].iter().sum())
    }

    /// The integrals of two of the terms, over some supports and all of the time.
    fn integrate(&self, supports: &[Support], terms: &[Terms], pick: impl Fn(&Terms) -> [Expr; 2]) -> Totals {
        let formulas = Vec::from_iter(terms.iter().map(pick));
        if supports.is_empty() || formulas.iter().flatten().all(Expr::is_zero) {
            return Totals::sum(2, []);
        }
        let compile = |(subdomain, own): (usize, &[Expr; 2])| self.model.sampler(&[subdomain], own);
        let samplers: Vec<Sampler> = formulas.iter().enumerate().map(compile).collect();
        let columns = |subdomain: usize, points: &Cloud| samplers[subdomain].at(points);
        let integrand = Integrand { columns: &columns, count: 2, may_jump: false };
        let pieces = Piece::cover(supports, self.model, self.problem.span());
        if self.model.as_networks().is_none() {
            // The cells already resolve the equation's terms.
            return integrand.once(&pieces);
        }
        let shares = integrand.refine(&pieces, BUDGET, |total| TOLERANCE * total.sizes[0]);
        Totals::sum(2, shares.iter().map(|share| &share.1))
    }
}
