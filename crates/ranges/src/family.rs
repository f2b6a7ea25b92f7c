//! The solutions at the nodes of a grid over the ranges, and the outputs between them.

use std::sync::{Arc, Mutex, OnceLock};

use seamline_nets::Cells;
use seamline_problem::Range;
use serde::{Deserialize, Serialize};

use crate::grid::{Degrees, Grid};
use crate::morph::Morph;
use crate::outline::Outline;

/// A solution for every value of some ranges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Family {
    ranges: Vec<Range>,
    /// The number of coordinates of space.
    pub(crate) dimension: usize,
    grid: Grid,
    /// One for each node of the grid.
    members: Vec<Member>,
    /// The different shapes that members have. The first is that at the middle of the ranges.
    pub(crate) outlines: Vec<Outline>,
    /// What fresh solves have shown of its error, once any have been made.
    pub accuracy: Option<Accuracy>,
    #[serde(skip)]
    pub(crate) cache: Cache,
}

/// The solution at one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The fields.
    pub cells: Cells,
    /// The value of each output; `None` if it has no finite one.
    pub outputs: Vec<Option<f64>>,
    /// The number of its outline.
    pub(crate) shape: usize,
}

/// The measured errors of a family.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// The number of fresh solves that it was compared with.
    pub checks: usize,
    /// The values of the ranges at which the fields' error is largest.
    pub worst: Vec<f64>,
    /// A bound for each output; `None` where it is not known.
    pub outputs: Vec<Option<OutputError>>,
}

/// A bound on the error of an output over all values of the ranges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputError {
    /// The largest error anywhere.
    pub absolute: f64,
    /// The largest ratio of the error to `|value| + floor`. It is the sharper bound where the output is small.
    pub relative: f64,
    /// A small size, which keeps that ratio finite where the output changes its sign.
    pub floor: f64,
}

impl OutputError {
    /// The bound where the output has this value.
    pub fn at(&self, value: f64) -> f64 {
        self.absolute.min(self.relative * (value.abs() + self.floor))
    }
}

/// What follows from the members, and is computed when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    /// For each node, the surplus of each output.
    surpluses: OnceLock<Vec<Vec<f64>>>,
    /// For each outline, the map to it from the first.
    morphs: OnceLock<Vec<OnceLock<Morph>>>,
    /// The latest outline between the nodes, with the map to it.
    pub(crate) latest: Mutex<Option<(Outline, Arc<Morph>)>>,
}

impl Clone for Cache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Cache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Family {
    /// A family without members, in so many dimensions of space.
    pub fn new(ranges: &[Range], dimension: usize) -> Self {
        Self {
            ranges: ranges.to_vec(),
            dimension,
            grid: Grid::new(ranges.len()),
            members: Vec::new(),
            outlines: Vec::new(),
            accuracy: None,
            cache: Cache::default(),
        }
    }

    /// Adds the solution at a node. The outline is empty unless a range moves shapes.
    pub fn push(&mut self, degrees: Degrees, cells: Cells, outputs: Vec<Option<f64>>, outline: Outline) {
        let shape = self.outlines.iter().position(|other| *other == outline).unwrap_or(self.outlines.len());
        if shape == self.outlines.len() {
            self.outlines.push(outline);
            self.cache.morphs.get_mut().into_iter().for_each(|morphs| morphs.push(OnceLock::new()));
        }
        self.grid.push(degrees);
        self.members.push(Member { cells, outputs, shape });
        self.cache.surpluses = OnceLock::new();
    }

    /// Keeps the first members.
    pub fn truncate(&mut self, len: usize) {
        self.grid.truncate(len);
        self.members.truncate(len);
        self.outlines.truncate(self.members.iter().map(|member| member.shape + 1).max().unwrap_or(0));
        self.cache = Cache::default();
    }

    /// The ranges.
    pub fn ranges(&self) -> &[Range] {
        &self.ranges
    }

    /// The nodes.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The solution at each node.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The member that lies nearest to some values of the ranges, or else the first.
    pub fn nearest(&self, values: Option<&[f64]>) -> &Member {
        let distance = |node: usize| {
            let pairs = self.ranges.iter().zip(values.unwrap_or_default()).zip(self.grid.node(node));
            pairs.map(|((range, &value), own)| (range.position(value) - own).powi(2)).sum::<f64>()
        };
        &self.members[(0..self.members.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)]
    }

    /// The coefficients of each member, which a file holds apart from the rest.
    pub fn coefficients_mut(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        self.members.iter_mut().map(|member| &mut member.cells.coefficients)
    }

    /// The values of the ranges at a node.
    pub fn values_at(&self, node: usize) -> Vec<f64> {
        Range::values(&self.ranges, &self.grid.node(node))
    }

    /// The outline of a member's shape.
    pub fn outline(&self, member: &Member) -> &Outline {
        &self.outlines[member.shape]
    }

    /// Whether any range moves the shapes.
    pub fn has_moving_shapes(&self) -> bool {
        self.ranges.iter().any(|range| range.moves_shapes)
    }

    /// Whether it can be the family of a problem with these ranges, coordinates and number of outputs. One that was read
    /// from a file may not be. The members' cells are not looked at.
    pub fn is_consistent(&self, ranges: &[Range], dimension: usize, outputs: usize) -> bool {
        let landmarks = self.outlines.first().map_or(0, Vec::len);
        let fits = |member: &Member| member.outputs.len() == outputs && member.shape < self.outlines.len();
        let is_whole = |own: &Accuracy| own.outputs.len() == outputs && own.worst.len() == ranges.len();
        let names = |ranges: &[Range]| Vec::from_iter(ranges.iter().map(|range| range.name.clone()));
        names(&self.ranges) == names(ranges)
            && (self.dimension, self.grid.axes(), self.grid.len()) == (dimension, ranges.len(), self.members.len())
            && self.grid.is_consistent()
            && !self.members.is_empty()
            && self.members.iter().all(fits)
            && self.outlines.iter().all(|outline| outline.len() == landmarks)
            && landmarks.is_multiple_of(dimension)
            && self.accuracy.iter().all(is_whole)
    }

    /// Each node's basis function at some values of the ranges, or its derivative by one of them. All are NaN outside
    /// the ranges.
    pub fn basis(&self, values: &[f64], by: Option<usize>) -> Vec<f64> {
        if values.len() != self.ranges.len() || !self.ranges.iter().zip(values).all(|(range, &x)| range.contains(x)) {
            return vec![f64::NAN; self.grid.len()];
        }
        let position = Vec::from_iter(self.ranges.iter().zip(values).map(|(range, &value)| range.position(value)));
        let mut basis = self.grid.basis(&position, by);
        if let Some(range) = by {
            let slope = self.ranges[range].slope(values[range]);
            basis.iter_mut().for_each(|value| *value *= slope);
        }
        basis
    }

    /// Each output at some values of the ranges, or its derivative by one of them. All are NaN outside the ranges.
    pub fn outputs(&self, values: &[f64], by: Option<usize>) -> Vec<f64> {
        let surpluses = self.cache.surpluses.get_or_init(|| {
            let mut surpluses = Vec::new();
            for member in &self.members {
                let outputs = member.outputs.iter().map(|output| output.unwrap_or(f64::NAN)).collect();
                surpluses.push(self.grid.surplus(&surpluses, outputs));
            }
            surpluses
        });
        let basis = self.basis(values, by);
        let output = |index: usize| basis.iter().zip(surpluses).map(|(factor, own)| factor * own[index]).sum();
        (0..self.members[0].outputs.len()).map(output).collect()
    }

    /// The bound on the error of an output that has this value, if it is known.
    pub fn output_error(&self, output: usize, value: f64) -> Option<f64> {
        let bound = self.accuracy.as_ref()?.outputs[output].filter(|_| value.is_finite())?;
        Some(bound.at(value))
    }

    /// The map from the shape at the middle of the ranges to one of the outlines.
    pub(crate) fn morph(&self, shape: usize) -> &Morph {
        let morphs = self.cache.morphs.get_or_init(|| vec![OnceLock::new(); self.outlines.len()]);
        morphs[shape].get_or_init(|| Morph::new(self.dimension, &self.outlines[0], &self.outlines[shape]))
    }
}
