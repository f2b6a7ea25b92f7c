//! The numbers that a problem asks of its solution, each with a bound on its error.
//!
//! Let `d` be the formula's change from the model to a richer one. An output's error is a multiple of the output's own
//! change, since the richer model errs too. That change may vanish by chance, so some of the size of `d` is added: its
//! integral for an integral, and its largest value in the cell for a value at a point.

mod extremum;
mod simplex;

use seamline_expr::{Expr, Partial};
use seamline_geometry::Point;
use seamline_model::{Model, OutputValue, Pointwise};
use seamline_problem::{Output, OutputKind, Over, Problem, to_point};
use seamline_sampling::Cloud;

use crate::formula::{Formula, Scales, largest};
use crate::integral::{Integrand, TOLERANCE, Totals, checked_total, diverges, instant, may_jump};
use crate::pieces::{Body, Piece, Support, cut_at_features};

/// The factor on an output's change. It covers the true error if the richer model removes a third of it.
pub(crate) const SAFETY: f64 = 3.0;
/// The weight of the integral of `|d|` in the error of an integral.
const CANCELLATION: f64 = 0.25;
/// The error from rounding, relative to a formula's [response](Scales::response).
pub(crate) const ROUNDING: f64 = 1e-12;
/// A change below this share of a formula's response is no sign of a singularity.
const NOISE: f64 = 1e-6;
/// An integral that changes by more than this share of the integral of its magnitude may have no limit.
const UNSETTLED: f64 = 0.1;
/// The most points that refining one integral may take.
const BUDGET: usize = 300_000;

/// The problem's outputs, in file order. `richer` is a more accurate model of the same problem.
pub fn outputs(problem: &Problem, model: &Model, richer: Option<&Model>) -> Vec<OutputValue> {
    if problem.outputs.is_empty() {
        return Vec::new();
    }
    if let Some(convex) = &problem.convex {
        return crate::convex::outputs(problem, convex, model, richer);
    }
    let bodies = Body::all(problem, None).unwrap_or_default();
    let scales = Scales::new(problem, model, &bodies);
    let pointwise = Pointwise::new(problem, model, richer);
    let evaluate = |output: &Output| {
        let mut formulas = output.formulas.clone();
        if !matches!(output.kind, OutputKind::Integral(_) | OutputKind::Mean(_)) {
            formulas.iter_mut().flatten().for_each(|formula| *formula = pointwise.with_limits_on_axis(formula));
        }
        let responses = Vec::from_iter(formulas.iter().map(|own| own.as_ref().map(|own| scales.response(own))));
        let comparison = Comparison {
            problem,
            output,
            bodies: &bodies,
            model,
            // Only a model of cells has seams that the pieces must follow.
            mesh: richer.filter(|_| model.as_networks().is_some()).unwrap_or(model),
            formula: Formula::new(model, &formulas),
            richer: Formula::new(richer.unwrap_or(model), &formulas),
            response: Formula::new(model, &responses),
        };
        let Measured { value, error } = comparison.measure().unwrap_or(Measured { value: f64::NAN, error: f64::NAN });
        let is_known = richer.is_some() && value.is_finite() && error.is_finite();
        OutputValue { name: output.name.clone(), value, error: is_known.then_some(error) }
    };
    problem.outputs.iter().map(evaluate).collect()
}

/// A value, and an error that is not finite if it is not known.
struct Measured {
    value: f64,
    error: f64,
}

/// One output, of a model and of a richer one.
struct Comparison<'a> {
    problem: &'a Problem,
    output: &'a Output,
    /// The whole domain.
    bodies: &'a [Body],
    model: &'a Model,
    /// The model whose cells divide the domain.
    mesh: &'a Model,
    formula: Formula<'a>,
    richer: Formula<'a>,
    response: Formula<'a>,
}

impl Comparison<'_> {
    /// `None` if the model does not reach the output's place or time.
    fn measure(&self) -> Option<Measured> {
        match &self.output.kind {
            OutputKind::Value { at, subdomain } => self.value(&to_point(at), *subdomain),
            OutputKind::Integral(over) => self.integral(over).map(|(integral, _)| integral),
            OutputKind::Mean(over) => {
                let (Measured { value, error }, measure) = self.integral(over)?;
                Some(Measured { value: value / measure, error: error / measure })
            }
            OutputKind::Max(over) => self.extremum(over, 1.0),
            OutputKind::Min(over) => self.extremum(over, -1.0),
        }
    }

    fn pieces<'s>(&self, supports: &'s [Support]) -> Vec<Piece<'s>> {
        Piece::cover(supports, self.mesh, instant(self.problem, self.output.time))
    }

    /// What `over` selects. `with_outline` adds the faces of a volume.
    fn supports(&self, over: &Over, with_outline: bool) -> Option<Vec<Support>> {
        let alone = over.subdomain.map(|subdomain| Body::all(self.problem, Some(subdomain))).transpose().ok()?;
        let mut supports = Vec::new();
        for body in alone.as_deref().unwrap_or(self.bodies) {
            supports.extend(body.select(over));
            if with_outline && over.faces.is_none() {
                supports.extend_from_slice(&body.faces);
            }
        }
        supports.retain(|support| self.output.formulas[support.subdomain].is_some());
        Some(supports)
    }

    fn value(&self, at: &Point, subdomain: usize) -> Option<Measured> {
        let volume = &self.bodies.iter().find(|body| body.volume.subdomain == subdomain)?.volume;
        let mut pieces = self.pieces(std::slice::from_ref(volume));
        pieces.retain(|piece| piece.bounds.grown(2.0 * volume.tolerance).contains(at));
        let point = pieces.first()?.cloud_at(at);
        let value = self.formula.at(subdomain, &point)[0];
        let change = (self.richer.at(subdomain, &point)[0] - value).abs();
        let errors = pieces.iter().map(|piece| self.error_at_point(piece, value, change));
        Some(Measured { value, error: errors.max_by(f64::total_cmp)? })
    }

    /// The error of a value that is taken in a piece, given its change in the richer model.
    fn error_at_point(&self, piece: &Piece, value: f64, change: f64) -> f64 {
        /// At a singular point, each rise in degree changes a derivative by a fixed share of its range in the cell,
        /// however small the cell is. Elsewhere that share falls quickly.
        const UNRESOLVED: f64 = 0.03;
        /// From this share of its range on, a change may be that of a field at a singular point.
        const SLOW: f64 = 0.005;
        /// The least relative change that is taken for a sign of a singularity.
        const SIGNIFICANT: f64 = 1e-3;
        let subdomain = piece.support.subdomain;
        if self.is_at_a_singular_source(piece) {
            return f64::INFINITY;
        }
        let points = piece.nodes(piece.degree + 3).points;
        if points.is_empty() {
            return SAFETY * change;
        }
        let [values, changes, responses] = self.columns(subdomain, &points);
        let response = largest(&responses);
        let range = largest(&Vec::from_iter(values.iter().map(|other| other - value)));
        let formula = self.output.formulas[subdomain].iter();
        let has_derivatives = formula.flat_map(Expr::fields).any(|field| field.partial != Partial::VALUE);
        let threshold = (UNRESOLVED * range).max(SIGNIFICANT * value.abs()).max(NOISE * response);
        if has_derivatives && change > threshold {
            return f64::INFINITY;
        }
        // At the tip of `r^a` the error falls only as `degree^(-2a)`, so two more degrees remove about
        // `4a/(degree + 2)` of it. This factor covers the powers down to 1/4.
        let is_slow = change > SLOW * range;
        let safety = if is_slow { SAFETY.max(piece.degree as f64 + 2.0) } else { SAFETY };
        safety * change + largest(&changes) + ROUNDING * (response + value.abs())
    }

    /// Whether a piece lies at a point source, where the formula is finite only because the source has been spread.
    fn is_at_a_singular_source(&self, piece: &Piece) -> bool {
        let formula = self.output.formulas[piece.support.subdomain].as_ref().filter(|formula| formula.has_fields());
        let Some(order) = formula.map(|formula| formula.order_in_space(piece.bounds.dimension)) else { return false };
        let sources = self.problem.subdomains.iter().flat_map(|subdomain| &subdomain.point_sources);
        sources.filter(|source| source.is_singular(order)).any(|source| {
            let near = piece.bounds.grown(source.reach());
            source.planes.iter().all(|plane| (near.lower[plane.axis]..=near.upper[plane.axis]).contains(&plane.at()))
        })
    }

    /// The formula, its change in the richer model, and its response.
    fn columns(&self, subdomain: usize, points: &Cloud) -> [Vec<f64>; 3] {
        let values = self.formula.at(subdomain, points);
        let changes = self.richer.at(subdomain, points).iter().zip(&values).map(|(rich, own)| rich - own).collect();
        let mut responses = self.response.at(subdomain, points);
        responses.iter_mut().filter(|response| !response.is_finite()).for_each(|response| *response = 0.0);
        [values, changes, responses]
    }

    /// The integral, and the measure of what it is over.
    fn integral(&self, over: &Over) -> Option<(Measured, f64)> {
        let supports = self.supports(over, false)?;
        let (pieces, is_complete) = cut_at_features(self.pieces(&supports), self.model, &self.output.formulas);
        let columns = |subdomain, points: &Cloud| self.columns(subdomain, points).to_vec();
        let integrand = Integrand { columns: &columns, count: 3, may_jump: may_jump(&self.output.formulas) };
        let model_error =
            |total: &Totals| SAFETY * total.values[1].abs() + CANCELLATION * total.sizes[1] + ROUNDING * total.sizes[2];
        let shares = integrand.refine(&pieces, BUDGET, |total| TOLERANCE * total.sizes[0] + model_error(total) / 20.0);
        let total = Some(checked_total(&shares, &supports, 3)).filter(|total| total.measure > 0.0)?;
        let uncertainty = |share: &Totals| share.error + share.sizes[1] - NOISE * total.sizes[2];
        let has_settled = total.values[1].abs() <= UNSETTLED * total.sizes[0] + NOISE * total.sizes[2];
        let is_bounded = is_complete && has_settled && !diverges(&shares, &total, uncertainty);
        let error = if is_bounded { model_error(&total) + total.error } else { f64::INFINITY };
        Some((Measured { value: total.values[0], error }, total.measure))
    }

    /// The largest value if `sign` is 1, and the smallest if it is -1.
    fn extremum(&self, over: &Over, sign: f64) -> Option<Measured> {
        let supports = self.supports(over, true)?;
        let (pieces, is_complete) = cut_at_features(self.pieces(&supports), self.model, &self.output.formulas);
        let [own, rich] = [&self.formula, &self.richer].map(|formula| {
            let heights = |subdomain, points: &Cloud| formula.at(subdomain, points).iter().map(|x| sign * x).collect();
            extremum::highest(&pieces, &heights)
        });
        let own = own?;
        let rich = rich?;
        let change = (rich.height - own.height).abs();
        let value = sign * own.height;
        let in_models = [own.piece, rich.piece].map(|piece| self.error_at_point(&piece, value, change));
        let error = in_models[0].max(in_models[1]) + own.error + rich.error;
        Some(Measured { value, error: if is_complete { error } else { f64::INFINITY } })
    }
}
