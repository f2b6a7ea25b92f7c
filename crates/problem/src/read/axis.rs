//! The `axisymmetric` key. The axis lies on the edge of the domain's section, but it is no boundary of the body.

use seamline_expr::{Binary, Expr, Var};
use seamline_geometry::Surface;
use seamline_sampling::Cloud;

use super::File;
use super::layout::Layout;
use crate::diagnostics::Report;
use crate::format::Map;
use crate::selector::Selector;
use crate::subdomain::{BoundaryRule, Subdomain};

/// The coordinate that is the distance from the axis; `Some(None)` if the problem is not axisymmetric.
pub(super) fn radial(root: &Map<'_>, coordinates: &[String], report: &Report) -> Option<Option<usize>> {
    let Some(node) = root.get("axisymmetric") else { return Some(None) };
    if !(1..=2).contains(&coordinates.len()) {
        let error =
            node.error(format!("a body of revolution has 1 or 2 coordinates, and this has {}", coordinates.len()));
        return report.refuse(error.with_help("keep the distance from the axis, and the position along it"));
    }
    let names = Vec::from_iter(coordinates.iter().map(String::as_str).zip(0..));
    report.choice(node, "coordinate", &names).map(Some)
}

impl File<'_> {
    /// Refuses a domain that reaches across the axis, or that repeats along the radius.
    pub(super) fn check_radius(&self, layout: &Layout, periodic: &[usize]) -> Option<()> {
        let Some((radial, node)) = self.radial.zip(self.root.get("axisymmetric")) else { return Some(()) };
        let name = &self.coordinates[radial];
        let least = layout.geometry.bounds().lower[radial];
        let crosses = |region: usize| {
            let is_beyond = |surface: &Surface| surface.bounds().lower[radial] < -100.0 * layout.geometry.tolerance();
            layout.geometry.boundary(region).iter().any(is_beyond)
        };
        if (0..layout.subdomains.len()).any(crosses) {
            let error =
                node.error(format!("`{name}` is a distance from the axis, but the domain reaches {name} = {least:?}"));
            let help = format!("keep the half where `{name}` is positive, by an `intersection` with a box");
            return self.report.refuse(error.with_help(help));
        }
        if periodic.contains(&radial) {
            return self
                .report
                .refuse(node.error(format!("`{name}` is a distance from the axis, and cannot be periodic")));
        }
        Some(())
    }

    /// Keeps the boundary rules off the axis, by inserting before them a rule that selects the axis and has no
    /// condition. A rule that selects the axis and nothing else is moved ahead of it, and so still applies.
    /// `probes` has a cloud for each wall of each subdomain.
    pub(super) fn free_the_axis(&self, layout: &Layout, subdomains: &mut [Subdomain], probes: &[Vec<Cloud>]) {
        let Some(radial) = self.radial else { return };
        let tolerance = layout.geometry.tolerance();
        let is_axis = |wall: &Surface| wall.bounds().upper[radial] <= 100.0 * tolerance;
        if !subdomains.iter().flat_map(|subdomain| &subdomain.walls).any(is_axis) {
            return;
        }
        let selects = |rule: usize, on_axis: bool| {
            subdomains.iter().zip(probes).any(|(subdomain, clouds)| {
                let mut walls = subdomain.walls.iter().zip(clouds).filter(|(wall, _)| is_axis(wall) == on_axis);
                walls.any(|(wall, points)| subdomain.boundary[rule].selector.select(wall, points).contains(&true))
            })
        };
        let (for_axis, others): (Vec<_>, Vec<_>) =
            (0..subdomains[0].boundary.len()).partition(|&rule| selects(rule, true) && !selects(rule, false));
        // A face that ends on the axis keeps its own rule up to there, since its normal differs.
        let is_near = Expr::var(Var::Coordinate(radial)).combine(Binary::LessEqual, &tolerance.into());
        let faces_axis = Expr::var(Var::Normal(radial)).combine(Binary::Less, &(-0.999).into());
        let selector = Selector::Test(is_near * faces_axis);
        let free = BoundaryRule { selector, conditions: Vec::new(), written: Vec::new(), item: None };
        for subdomain in subdomains {
            let pick = |rules: &[usize]| Vec::from_iter(rules.iter().map(|&rule| subdomain.boundary[rule].clone()));
            subdomain.parts.boundary = [pick(&for_axis), vec![free.clone()], pick(&others)].concat();
        }
    }
}
