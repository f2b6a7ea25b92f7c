//! How a whole problem is laid on paper.

use seamline_geometry::{Bounds, Point, Surface};
use seamline_pde_zoo::Problem;
use seamline_plot::{Aspect, Grid, Map, extent};
use seamline_sampling::Cloud;

use crate::plane::{along, aspect};

/// Across and up the paper, for a solid seen from above, in front and to the right.
const OBLIQUE: [Point; 2] = [Point::new(0.848, 0.530, 0.0), Point::new(-0.215, 0.345, 0.914)];
/// The steps along a curve.
const STEPS: usize = 96;
/// The most curves, across each of its two directions, on a curved surface.
const WIRES: usize = 8;
/// A mesh with more facets than this is shown by so many dots.
const MOST_FACETS: usize = 600;
const DOTS: usize = 3000;
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
/// How far inside a surface its curves end. The very rim belongs to the neighbouring faces too.
const RIM: f64 = 1e-6;
/// The same for the sides of a box, whose rims would otherwise hide each other.
const INSET: f64 = 0.025;
const GAP: [f64; 2] = [f64::NAN; 2];

/// A line lies along a strip, or against time; a plane is itself; a solid is seen obliquely.
pub(crate) struct Projection<'a> {
    problem: &'a Problem,
    bounds: Bounds,
    /// The steps along a curve that crosses the whole domain.
    steps: usize,
}

/// A curve on a surface. Its points have normals, and a time if the problem has one.
pub(crate) struct Trace {
    pub(crate) points: Cloud,
    /// Where each is drawn.
    pub(crate) marks: Vec<[f64; 2]>,
    /// Whether the curve jumps just before each, as it may on a surface with holes.
    pub(crate) jumps: Vec<bool>,
}

impl Trace {
    /// The marks of the points that are `kept`, with a gap for any others and at the end.
    pub(crate) fn curve(&self, is_kept: impl Fn(usize) -> bool) -> Vec<[f64; 2]> {
        let mut curve = Vec::new();
        for (point, &mark) in self.marks.iter().enumerate() {
            if (self.jumps[point] || !is_kept(point)) && curve.last().is_some_and(|[x, _]: &[f64; 2]| x.is_finite()) {
                curve.push(GAP);
            }
            curve.extend(is_kept(point).then_some(mark));
        }
        if !curve.is_empty() {
            curve.push(GAP);
        }
        curve
    }
}

impl<'a> Projection<'a> {
    /// For a problem with at least one coordinate.
    pub(crate) fn new(problem: &'a Problem) -> Self {
        Self { problem, bounds: problem.geometry.bounds(), steps: STEPS }
    }

    /// The same, with fewer steps along the many wires of a solid.
    pub(crate) fn coarse(self) -> Self {
        Self { steps: if self.bounds.dimension == 3 { STEPS / 4 } else { STEPS }, ..self }
    }

    /// Where a point with a value for each variable is drawn.
    pub(crate) fn mark(&self, point: &[f64]) -> [f64; 2] {
        match *point {
            [x, y, z, ..] if self.bounds.dimension == 3 => OBLIQUE.map(|direction| direction.dot(&Point::new(x, y, z))),
            _ => [point[0], point.get(1).copied().unwrap_or(0.5)],
        }
    }

    pub(crate) fn aspect(&self) -> Aspect {
        match (self.bounds.dimension, self.problem.span()) {
            (3, _) => Aspect::Bare,
            (1, None) => Aspect::Strip,
            _ => aspect(self.problem, [0, 1]),
        }
    }

    pub(crate) fn labels(&self) -> [String; 2] {
        let variables = self.problem.variables();
        [0, 1].map(|axis| variables.get(axis).cloned().unwrap_or_default())
    }

    /// The part of the paper that the problem takes up, with `cells` along each side.
    pub(crate) fn grid(&self, cells: usize) -> Grid {
        let Bounds { lower, upper, dimension } = self.bounds;
        let [x, y] = match dimension {
            1 => [[lower.x, upper.x], self.problem.span().unwrap_or([0.0, 1.0])],
            2 => [[lower.x, upper.x], [lower.y, upper.y]],
            _ => {
                let corners = (0..8).map(|corner| self.bounds.at(&[1, 2, 4].map(|bit| f64::from(corner & bit != 0))));
                let marks = Vec::from_iter(corners.map(|corner| self.mark(corner.as_slice())).chain(self.axis_names()));
                [0, 1].map(|axis| extent(marks.iter().map(|mark| mark[axis])).unwrap_or_default())
            }
        };
        Grid { x, y, columns: cells, rows: cells }
    }

    /// An empty map. That of a solid shows the directions of its axes.
    pub(crate) fn map(&self, title: &str, cells: usize) -> Map {
        self.map_of(title, self.grid(cells))
    }

    /// An empty map that also holds some marks.
    pub(crate) fn map_around<'m>(&self, title: &str, marks: impl Iterator<Item = &'m [f64; 2]> + Clone) -> Map {
        let grid = self.grid(1);
        let widened =
            |axis: usize, ends: [f64; 2]| extent(marks.clone().map(|mark| mark[axis]).chain(ends)).unwrap_or(ends);
        self.map_of(title, Grid { x: widened(0, grid.x), y: widened(1, grid.y), ..grid })
    }

    /// A curve with each point moved by a multiple of a vector, whose components are columns.
    pub(crate) fn displaced(&self, trace: &Trace, vector: &[Vec<f64>], factor: f64) -> Vec<[f64; 2]> {
        let moved = |point: usize| {
            let axes = trace.points.coordinates.iter().zip(vector);
            self.mark(&Vec::from_iter(axes.map(|(position, shift)| position[point] + factor * shift[point])))
        };
        let marks = (0..trace.marks.len()).map(moved).collect();
        Trace { points: Cloud::default(), marks, jumps: trace.jumps.clone() }.curve(|_| true)
    }

    fn map_of(&self, title: &str, grid: Grid) -> Map {
        let map = Map::new(title, grid, self.labels(), self.aspect());
        if self.bounds.dimension < 3 {
            return map;
        }
        self.axis_names().into_iter().zip(0..).fold(map, |map, (at, axis)| {
            map.guide([0.0, 0.09].map(|length| self.on_axis(axis, length))).name(&self.problem.coordinates[axis], at)
        })
    }

    fn axis_names(&self) -> [[f64; 2]; 3] {
        [0, 1, 2].map(|axis| self.on_axis(axis, 0.12))
    }

    /// A point of the little set of axes beside a solid. The length is a share of the solid's diagonal.
    fn on_axis(&self, axis: usize, length: f64) -> [f64; 2] {
        let offset = Point::ith(axis, length) - Point::new(0.07, 0.07, 0.12);
        self.mark((self.bounds.lower + offset * self.bounds.diagonal()).as_slice())
    }

    /// Curves that show a surface: itself in the plane, and its rim or a net of wires in space. `is_rough` says that a
    /// flat face needs only its corners.
    pub(crate) fn traces(&self, surface: &Surface, is_rough: bool) -> Vec<Trace> {
        if !surface.is_faceted() || self.bounds.dimension < 3 {
            let is_flat = is_rough && surface.as_box().is_some();
            self.wires(
                surface,
                is_flat,
                if self.bounds.dimension == 3 && surface.as_box().is_some() { INSET } else { RIM },
            )
        } else if surface.facets().nth(MOST_FACETS).is_none() {
            surface.facets().flat_map(|facet| self.wires(&facet, true, RIM)).collect()
        } else {
            let dot = |index: usize| [(index as f64 + 0.5) / DOTS as f64, (index as f64 * GOLDEN_RATIO).fract()];
            let dots = self.trace(surface, &Vec::from_iter((0..DOTS).map(dot)));
            vec![Trace { jumps: vec![true; dots.marks.len()], ..dots }]
        }
    }

    fn wires(&self, surface: &Surface, is_flat: bool, margin: f64) -> Vec<Trace> {
        let share = (surface.bounds().diagonal() / self.bounds.diagonal()).sqrt();
        let steps = if is_flat { 1 } else { ((self.steps as f64 * share) as usize).max(8) };
        let wires = if is_flat { 1 } else { ((2.0 * WIRES as f64 * share) as usize).clamp(2, WIRES) };
        let even =
            |count: usize| (0..=count).map(move |index| (index as f64 / count as f64).clamp(margin, 1.0 - margin));
        let trace = |place: &dyn Fn(f64) -> [f64; 2]| self.trace(surface, &Vec::from_iter(even(steps).map(place)));
        match self.bounds.dimension {
            3 => even(wires).flat_map(|v| [trace(&|u| [u, v]), trace(&|u| [v, u])]).collect(),
            _ => vec![trace(&|u| [u, 0.5])],
        }
    }

    /// In one dimension, the first fraction runs up the paper.
    fn trace(&self, surface: &Surface, fractions: &[[f64; 2]]) -> Trace {
        let dimension = self.bounds.dimension;
        let span = self.problem.span();
        let found = Vec::from_iter(fractions.iter().filter_map(|&at| Some((surface.at(at)?, at[0]))));
        let mut points = Cloud::from_points(dimension, found.iter().map(|((point, _), _)| *point));
        points.normals = Cloud::from_points(dimension, found.iter().map(|((_, normal), _)| *normal)).coordinates;
        let rise = |fraction: f64| if dimension == 1 { fraction } else { 0.5 };
        let times = found.iter().map(|&(_, fraction)| along(span.unwrap_or([0.0, 1.0]), rise(fraction)));
        points.coordinates.push(times.collect());
        let marks = (0..found.len()).map(|point| self.mark(&points.row(point))).collect();
        points.coordinates.truncate(self.problem.variables().len());
        let longest = 8.0 * surface.bounds().diagonal() / fractions.len() as f64;
        let jumps =
            |point: usize| dimension == 3 && point > 0 && (found[point].0.0 - found[point - 1].0.0).norm() > longest;
        Trace { points, marks, jumps: (0..found.len()).map(jumps).collect() }
    }

    /// All the edges of the subdomains, as one curve with gaps.
    pub(crate) fn edges(&self) -> Vec<[f64; 2]> {
        let geometry = &self.problem.geometry;
        let outer = (0..geometry.regions().len()).flat_map(|subdomain| geometry.boundary(subdomain));
        let surfaces = outer.chain(geometry.interfaces().iter().flat_map(|interface| &interface.surfaces));
        surfaces.flat_map(|surface| self.curve(surface)).collect()
    }

    /// The edges of a box, as one curve with gaps.
    pub(crate) fn box_edges(&self, bounds: &Bounds) -> Vec<[f64; 2]> {
        let axes = bounds.dimension.max(2);
        let rise = self.grid(1).y;
        let corner = |bits: usize| {
            let mut corner = bounds.at(&[1, 2, 4].map(|bit| f64::from(bits & bit != 0)));
            if bounds.dimension == 1 {
                corner.y = rise[bits >> 1];
            }
            self.mark(corner.as_slice())
        };
        let ends = (0..1 << axes).flat_map(|from| (0..axes).map(move |axis| (from, from | 1 << axis)));
        ends.filter(|(from, to)| from != to).flat_map(|(from, to)| [corner(from), corner(to), GAP]).collect()
    }

    /// A whole surface, as one curve with gaps.
    pub(crate) fn curve(&self, surface: &Surface) -> Vec<[f64; 2]> {
        self.traces(surface, true).iter().flat_map(|trace| trace.curve(|_| true)).collect()
    }
}
