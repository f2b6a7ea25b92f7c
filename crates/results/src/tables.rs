//! Whether a solution keeps the arguments of each table within it, as `T` must be for `k(T)`.

use std::sync::Arc;

use seamline_expr::{Binary, Equation, Expr, TABLE_SLACK, Tabulated};
use seamline_model::Model;
use seamline_problem::{Contact, Problem, describe};
use seamline_sampling::Cloud;

use crate::pieces::{Body, Piece, Support};

/// An excess whose root mean square is below this, as a share of the table's extent, is that of an overshoot in the
/// smallest cells at a singularity.
const NEGLIGIBLE: f64 = 0.1 * TABLE_SLACK;

/// Sentences on the tables that a solution leaves.
#[derive(Clone, Debug, Default)]
pub struct TableUse {
    /// A sentence for each table whose range the solution leaves by enough to matter.
    pub doubts: Vec<String>,
    /// A sentence for each table whose range it leaves in too small a place to matter.
    pub notes: Vec<String>,
}

/// How far the formulas in one place ask for values outside a table.
#[derive(Default)]
struct Excess {
    largest: f64,
    /// Where it is largest.
    point: Vec<f64>,
    /// The integral of its square.
    square: f64,
    measure: f64,
}

struct Survey<'a> {
    problem: &'a Problem,
    model: &'a Model,
    table: &'a Arc<Tabulated>,
    /// One for each volume, face or point that has formulas with the table.
    found: Vec<Excess>,
}

/// Evaluates the arguments of every table in the problem's equations and conditions, on a solution.
pub fn check_tables(problem: &Problem, model: &Model) -> TableUse {
    let mut result = TableUse::default();
    if problem.functions.is_empty() {
        return result;
    }
    let Ok(bodies) = Body::all(problem, None) else {
        result.doubts.push("the solution could not be checked against the ranges of its tables".to_owned());
        return result;
    };
    for table in &problem.functions {
        let mut survey = Survey { problem, model, table, found: Vec::new() };
        bodies.iter().for_each(|body| survey.visit(body));
        survey.found.retain(|excess| excess.largest > TABLE_SLACK);
        let Some(worst) = survey.found.iter().max_by(|a, b| a.largest.total_cmp(&b.largest)) else { continue };
        let sentence = format!(
            "the solution asks for `{}` outside its table, by up to {:.2}% of its range near {}, and got the value at its edge",
            table.name,
            100.0 * worst.largest,
            describe(&problem.variables(), &worst.point)
        );
        if survey.found.iter().all(|excess| (excess.square / excess.measure).sqrt() < NEGLIGIBLE) {
            result.notes.push(format!("{sentence}; that place is too small to matter"));
        } else {
            result.doubts.push(format!("{sentence}; {}", table.advice()));
        }
    }
    result
}

impl Survey<'_> {
    fn visit(&mut self, body: &Body) {
        let problem = self.problem;
        let index = body.volume.subdomain;
        let subdomain = &problem.subdomains[index];
        let residuals = |equations: &[Equation]| Vec::from_iter(equations.iter().map(Equation::residual));
        let start = problem.span().map(|[first, _]| [first; 2]);
        let loads = subdomain.loads.iter().map(|load| load.strength.clone());
        let inside = Vec::from_iter(residuals(&subdomain.equations).into_iter().chain(loads));
        self.add(&body.volume, &[index], &inside, problem.span(), |_| None);
        self.add(&body.volume, &[index], &residuals(&subdomain.initial), start, |_| None);
        for integral in &problem.integrals {
            let integrand = Vec::from_iter(integral.integrands[index].clone());
            body.select(&integral.over)
                .iter()
                .for_each(|own| self.add(own, &[index], &integrand, problem.span(), |_| None));
        }
        for support in &body.faces {
            let Some(face) = &support.face else { continue };
            if let Some(other) = face.neighbour {
                let conditions = problem.interface_conditions([index, other], Contact::Surface).into_iter();
                let formulas = Vec::from_iter(conditions.map(|condition| condition.formula));
                self.add(support, &[index, other], &formulas, problem.span(), |_| None);
                continue;
            }
            for (number, rule) in subdomain.boundary.iter().enumerate() {
                let applies = |points: &Cloud| {
                    Some(subdomain.rules_at(&face.surface, points).iter().map(|&own| own == Some(number)).collect())
                };
                self.add(support, &[index], &residuals(&rule.conditions), problem.span(), applies);
            }
        }
        for point in &subdomain.points {
            let Some(excess) = self.excess(&residuals(&point.conditions)) else { continue };
            let time = point.instant.map(|instant| [instant; 2]).or(problem.span());
            let mut pieces = Piece::cover(std::slice::from_ref(&body.volume), self.model, time);
            pieces.retain(|piece| piece.bounds.grown(body.volume.tolerance).contains(&point.at));
            let sampler = self.model.sampler(&[index], &[excess]);
            let mut total = Excess::default();
            for points in pieces.iter().map(|piece| piece.cloud_at(&point.at)) {
                total.add(sampler.at(&points)[0][0], 1.0, || points.row(0));
            }
            self.found.push(total);
        }
    }

    /// The largest excess of any of some formulas; `None` if none of them calls the table.
    fn excess(&self, formulas: &[Expr]) -> Option<Expr> {
        let excesses = formulas.iter().map(|formula| formula.excess_over(self.table)).filter(|own| !own.is_zero());
        excesses.reduce(|a, b| a.combine(Binary::Max, &b))
    }

    /// Surveys formulas on a volume or a face. `applies` says at which points they hold, or gives `None` for all.
    fn add(
        &mut self,
        support: &Support,
        sides: &[usize],
        formulas: &[Expr],
        time: Option<[f64; 2]>,
        applies: impl Fn(&Cloud) -> Option<Vec<bool>>,
    ) {
        let Some(excess) = self.excess(formulas) else { return };
        let sampler = self.model.sampler(sides, &[excess]);
        let mut total = Excess::default();
        for piece in Piece::cover(std::slice::from_ref(support), self.model, time) {
            let nodes = piece.nodes(piece.degree + 2);
            if nodes.weights.is_empty() {
                continue;
            }
            let applies = applies(&nodes.points);
            for (index, (&excess, &weight)) in sampler.at(&nodes.points)[0].iter().zip(&nodes.weights).enumerate() {
                if applies.as_ref().is_none_or(|applies| applies[index]) {
                    total.add(excess, weight, || nodes.points.row(index));
                }
            }
        }
        self.found.push(total);
    }
}

impl Excess {
    fn add(&mut self, excess: f64, weight: f64, point: impl Fn() -> Vec<f64>) {
        if excess > self.largest {
            self.largest = excess;
            self.point = point();
        }
        self.square += weight * excess * excess;
        self.measure += weight;
    }
}
