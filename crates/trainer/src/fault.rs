//! Traces a loss that is not finite to a term and a point.

use seamline_expr::Var;
use seamline_pde_zoo::Problem;

use crate::Model;
use crate::loss::{Loss, describe_point, fields_of};

/// A sentence on where a model's residuals or their slopes are not finite, or else largest: the loss may have
/// overflowed only in a lower precision, or only once squared. Only the leader is told where.
pub(crate) fn trace(problem: &Problem, loss: &Loss, model: &Model) -> String {
    let mut worst = (0.0, String::new());
    for patch in &loss.objective.patches {
        let slopes = patch.residuals.iter().flat_map(|r| fields_of(r).map(|field| r.derivative(Var::Field(field))));
        let (formulas, cloud) = (Vec::from_iter(patch.residuals.iter().cloned().chain(slopes)), patch.points.cloud());
        for (index, column) in loss.probe(patch, &formulas, model).iter().enumerate() {
            for (point, &value) in column.iter().enumerate() {
                let size = if value.is_nan() { f64::INFINITY } else { value.abs() };
                if size > worst.0 {
                    let (term, place) =
                        (loss.terms[patch.term].name(problem), describe_point(problem, &cloud.row(point)));
                    let what = if index < patch.residuals.len() { "residual" } else { "slope of the residual" };
                    worst = (size, format!(": in `{term}` the {what} became {value:.1e} at {place}"));
                }
            }
        }
    }
    let ranks = loss.share.ranks();
    let found = ranks.collect(vec![worst.0]).concat().into_iter().zip(ranks.collect(worst.1.into_bytes()));
    let place = found.max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Vec::new, |(_, place)| place);
    format!("the loss stopped being finite{}; the last good model is kept", String::from_utf8_lossy(&place))
}
