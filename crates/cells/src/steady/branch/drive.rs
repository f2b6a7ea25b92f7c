//! Which way the misfits would push a field, if the problem were the steady state of a diffusion.

use seamline_expr::Partial;

use crate::misfits::Values;
use crate::sites::{Kind, Site};
use crate::space::Space;

/// One misfit at one point.
pub(crate) struct Drive {
    /// Its position among the values of the site's misfits.
    pub(super) row: usize,
    /// 1 if a positive misfit raises the field, as in `lap(u) + f = 0`, and -1 if it lowers it. Else 0.
    pub(super) orientation: f64,
    misfit: f64,
}

impl Drive {
    /// Positive where the field would rise.
    pub(crate) fn rate(&self) -> f64 {
        self.orientation * self.misfit
    }

    /// Whether it surely does not lower the field, for a `side` of 1, or raise it, for -1. A misfit within `slack` is none.
    pub(super) fn allows(&self, side: f64, slack: f64) -> bool {
        self.misfit.abs() <= slack || side * self.rate() > 0.0
    }
}

/// The drives of those misfits of a site that have the field among their highest derivatives, misfit after misfit.
pub(crate) fn drives(site: &Site, values: &Values, field: usize) -> Vec<Drive> {
    let (misfits, slopes) = (site.misfits.residuals(values), site.misfits.slopes(values));
    let mut drives = Vec::new();
    for (index, misfit) in site.misfits.list.iter().enumerate() {
        let terms = site.misfits.terms.iter().zip(&slopes).filter(|(term, _)| {
            term.misfit == index && term.input.index == field && term.input.partial.order() == misfit.space_order
        });
        let terms = Vec::from_iter(terms);
        for point in (0..site.len()).filter(|_| !terms.is_empty()) {
            let each = terms.iter().map(|(term, slopes)| slopes[point] * factor(site, term.input.partial, point));
            let sum: f64 = each.sum();
            let orientation = if sum == 0.0 { 0.0 } else { sum.signum() };
            drives.push(Drive { row: index * site.len() + point, orientation, misfit: misfits[index][point] });
        }
    }
    drives
}

/// The part that the coefficient of a highest derivative has in a misfit's orientation.
fn factor(site: &Site, partial: Partial, point: usize) -> f64 {
    let axis = partial.0.iter().position(|&order| order > 0);
    match (site.kind, partial.order(), axis) {
        (Kind::Equation, 2, Some(axis)) => f64::from(partial.0[axis] == 2),
        (Kind::Wall, 1, Some(axis)) => -site.rule.points.normals[axis][point],
        (Kind::Wall, 0, _) => -1.0,
        _ => 0.0,
    }
}

/// By cell, the values of a field at the points where its equations hold.
pub(super) fn in_cells(space: &Space, function: &[f64], field: usize) -> Vec<Vec<f64>> {
    space.sites[..space.mesh.len()]
        .iter()
        .enumerate()
        .map(|(cell, site)| site.field(&function[space.range(cell)], field))
        .collect()
}
