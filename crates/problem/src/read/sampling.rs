//! The `sampling` key.

use super::{Layers, Reader};
use crate::diagnostics::Report;
use crate::settings::{GridSettings, InteriorSampling, SamplingSettings, SurfaceSampling};
use crate::yaml::Node;
use crate::{format, limits, specification as spec};

impl Reader<'_> {
    pub(super) fn sampling(&self, layers: Layers<'_>) -> SamplingSettings {
        layers.check(self.report, spec::Sampling::RECORD);
        if let Some(entry) = layers.own.and_then(|own| own.entry("interface")) {
            let error = entry.error("the points of an interface belong to both its subdomains");
            self.report.add(error.with_help("move this to the top-level `sampling`"));
        }
        let interface = layers.shared.and_then(|shared| shared.get("interface"));
        SamplingSettings {
            interior: layers.get("interior").and_then(|node| self.interior(node)),
            boundary: layers.get("boundary").and_then(|node| self.surface(node)),
            interface: interface.and_then(|node| self.surface(node)),
            sequence: layers.get("sequence").and_then(|node| self.report.word(node, &format::SEQUENCES)),
        }
    }

    fn interior(&self, node: &Node) -> Option<InteriorSampling> {
        if !node.is_map() {
            return self.scattered(node).map(InteriorSampling::Scattered);
        }
        let map = self.report.record(node, spec::Grid::RECORD)?;
        let dimension = self.file.variables.len();
        let points = map.require("grid").and_then(|grid| match grid.items() {
            [count] => self.axis_points(count).map(|count| vec![count; dimension]),
            _ => self.report.list(grid, "counts", dimension..=dimension, |n| self.axis_points(n)),
        });
        let blocks = match map.get("blocks") {
            Some(blocks) => self.counts_by_axis(blocks, limits::GRIDS),
            None => Some(vec![1; dimension]),
        };
        let pool = map.get("pool").and_then(|pool| self.count(pool, 1..=limits::GRIDS));
        let batch = map.get("batch").and_then(|batch| {
            map.require("pool")?;
            self.count(batch, 1..=pool?)
        });
        let grid = GridSettings { points: points?, blocks: blocks?, pool, batch };
        self.report.limit_grid(node, grid.points.iter().chain(&grid.blocks).copied())?;
        Some(InteriorSampling::Grid(grid))
    }

    fn surface(&self, node: &Node) -> Option<SurfaceSampling> {
        if !node.is_map() {
            return self.scattered(node).map(SurfaceSampling::Scattered);
        }
        let grid = self.report.record(node, spec::FaceGrid::RECORD)?.require("grid")?;
        let count = self.axis_points(grid)?;
        self.report.limit_grid(grid, std::iter::repeat_n(count, self.file.variables.len() - 1))?;
        Some(SurfaceSampling::Grid(count))
    }

    /// A count of scattered points.
    fn scattered(&self, node: &Node) -> Option<usize> {
        let count = self.count(node, 1..=limits::SCATTERED_POINTS)?;
        let has_phases = self.file.root.get("training").is_some_and(|training| training.get("phases").is_some());
        if count > limits::POOLED_POINTS && !has_phases {
            let error = node.expected(&format!("at most {} points without `training.phases`", limits::POOLED_POINTS));
            return self.report.refuse(error.with_help("the solver draws eight times as many, and chooses among them"));
        }
        Some(count)
    }

    /// The points along one axis of a grid, which includes both its ends.
    fn axis_points(&self, node: &Node) -> Option<usize> {
        self.count(node, 2..=limits::AXIS_POINTS)
    }
}

impl Report {
    /// Refuses a grid whose points, the product of the factors, are too many.
    pub(super) fn limit_grid(&self, node: &Node, factors: impl Iterator<Item = usize>) -> Option<()> {
        let total = factors.map(|n| n as u128).product::<u128>();
        let most = limits::GRID_POINTS;
        if total > most as u128 {
            let message = format!("expected a grid of at most {most} points, found {total}");
            return self.refuse(node.error(message));
        }
        Some(())
    }
}
