//! A subdomain's share of the domain.

use seamline_geometry::{Decomposition, Interface, Point, Region, Surface};

/// A subdomain, and the earlier ones that overlap it. What they leave of it is where its fields apply.
pub(crate) struct Part<'a> {
    pub(crate) region: &'a Region,
    pub(crate) shadows: Vec<&'a Region>,
    pub(crate) boundary: &'a [Surface],
    /// Where it touches a neighbour, each with the sign that turns the normal outwards.
    pub(crate) seams: Vec<(&'a Surface, f64)>,
    pub(crate) tolerance: f64,
}

impl<'a> Part<'a> {
    pub(crate) fn new(geometry: &'a Decomposition, subdomain: usize) -> Self {
        let interfaces = || geometry.interfaces().iter().filter(|interface| interface.between.contains(&subdomain));
        let shadows = interfaces().filter(|interface| interface.overlap.is_some() && interface.between[1] == subdomain);
        let seams = |interface: &'a Interface| {
            let sign = if interface.between[0] == subdomain { 1.0 } else { -1.0 };
            interface.surfaces.iter().map(move |surface| (surface, sign))
        };
        Self {
            region: &geometry.regions()[subdomain],
            shadows: shadows.map(|interface| &geometry.regions()[interface.between[0]]).collect(),
            boundary: geometry.boundary(subdomain),
            seams: interfaces().flat_map(seams).collect(),
            tolerance: geometry.tolerance(),
        }
    }

    pub(crate) fn is_shadowed(&self, point: &Point) -> bool {
        self.shadows.iter().any(|shadow| shadow.contains(point))
    }

    pub(crate) fn contains(&self, point: &Point) -> bool {
        self.region.contains(point) && !self.is_shadowed(point)
    }

    /// Whether it fills its bounds.
    pub(crate) fn is_box(&self) -> bool {
        self.region.as_box().is_some() && self.shadows.is_empty()
    }

    /// The coordinates along an axis at which a face or an overlap begins or ends, ascending and with the ends of the
    /// bounds. If they make more than `most` intervals, only flat faces count, or else none.
    pub(crate) fn marks(&self, axis: usize, most: usize) -> Vec<f64> {
        let bounds = self.region.bounds();
        let gap = 100.0 * self.tolerance;
        let [lower, upper] = [bounds.lower[axis], bounds.upper[axis]];
        let of = |is_counted: &dyn Fn(&Surface) -> bool| {
            let surfaces = self.boundary.iter().chain(self.seams.iter().map(|seam| seam.0));
            let boxes = surfaces.filter(|surface| is_counted(surface)).map(Surface::bounds);
            let boxes = boxes.chain(self.shadows.iter().map(|shadow| shadow.bounds()));
            let ends = boxes.flat_map(|own| [own.lower[axis], own.upper[axis]]);
            let mut marks = Vec::from_iter(ends.filter(|end| (lower + gap..upper - gap).contains(end)));
            marks.sort_by(f64::total_cmp);
            marks.dedup_by(|next, kept| *next - *kept < gap);
            Some(marks).filter(|marks| marks.len() < most && !self.is_box())
        };
        let inner = of(&|_| true).or_else(|| of(&|surface| surface.as_box().is_some())).unwrap_or_default();
        [vec![lower], inner, vec![upper]].concat()
    }
}

/// Narrows down where a test that holds at `yes` stops holding, to two values at most `width` apart.
pub(crate) fn bisect([mut yes, mut no]: [f64; 2], width: f64, test: impl Fn(f64) -> bool) -> [f64; 2] {
    for _ in 0..((no - yes).abs() / width).log2().ceil().min(60.0) as usize {
        let middle = yes.midpoint(no);
        *(if test(middle) { &mut yes } else { &mut no }) = middle;
    }
    [yes, no]
}

/// The marks, with equal steps of at most `step` between each two.
pub(crate) fn subdivide(marks: &[f64], step: f64) -> Vec<f64> {
    let between = |pair: &[f64]| {
        let start = pair[0];
        let length = pair[1] - pair[0];
        let count = (length / step - 1e-6).ceil().max(1.0);
        (0..count as usize).map(move |index| start + length * index as f64 / count)
    };
    marks.windows(2).flat_map(between).chain(marks.last().copied()).collect()
}
