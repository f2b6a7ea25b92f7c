//! Point sets in the plane.

use rand::SeedableRng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;

use crate::axis::Span;
use crate::canvas::{Canvas, Pen, series_colour};
use crate::frame::{Aspect, Frame, Shape};
use crate::legend::{self, Entry};

/// The most marks that a panel holds.
pub(crate) const MARKS: usize = 4000;
const DIAMETER: i32 = 10;

/// Labelled point sets, by default at equal aspect. Large sets are thinned, and the legend says so.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    title: String,
    labels: [String; 2],
    aspect: Aspect,
    sets: Vec<(String, Vec<[f64; 2]>)>,
}

impl Points {
    /// A plot with no points yet, on axes named x and y.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), labels: ["x".into(), "y".into()], aspect: Aspect::Equal, sets: Vec::new() }
    }

    /// Names the axes.
    pub fn labels(self, x: impl Into<String>, y: impl Into<String>) -> Self {
        Self { labels: [x.into(), y.into()], ..self }
    }

    /// Chooses the shape of the frame.
    pub fn aspect(self, aspect: Aspect) -> Self {
        Self { aspect, ..self }
    }

    /// Adds the finite ones of `points`, on top of the earlier sets.
    pub fn set(mut self, label: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.sets.push((label.into(), points.into_iter().filter(|[x, y]| x.is_finite() && y.is_finite()).collect()));
        self
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let all = || self.sets.iter().flat_map(|(_, points)| points);
        let spans = [0, 1].map(|axis| Span::covering(all().map(|point| point[axis]), false).widened(1.06));
        let frame = Frame::new(canvas.width, spans, Shape::Plane(self.aspect));
        frame.draw(canvas, &self.title, self.labels.each_ref().map(String::as_str));
        let limit = self.limit();
        let mut entries = Vec::new();
        for (index, (label, points)) in self.sets.iter().enumerate() {
            let colour = series_colour(index);
            let dots: Vec<_> = thinned(points, limit).filter_map(|point| frame.place(point)).collect();
            canvas.dots(frame.rect, &dots, colour, DIAMETER);
            let label = match dots.len() < points.len() && !label.is_empty() {
                true => format!("{label} ({} of {})", dots.len(), points.len()),
                false => label.clone(),
            };
            entries.push(Entry { label, pen: Pen { colour, line: None, dot: Some(DIAMETER) } });
        }
        legend::draw(canvas, frame.rect, &entries);
    }

    /// The most marks that one set may have. Small sets stay whole and the large ones share the rest.
    fn limit(&self) -> usize {
        let total = |limit: usize| self.sets.iter().map(|(_, points)| points.len().min(limit)).sum::<usize>();
        (1..=MARKS).rfind(|&limit| total(limit) <= MARKS).unwrap_or(1)
    }
}

/// At most `limit` of `points`, the same ones every time. A regular choice would alias with grids and spirals.
pub(crate) fn thinned<T: Copy>(points: &[T], limit: usize) -> impl Iterator<Item = T> {
    let chosen = index::sample(&mut ChaCha8Rng::seed_from_u64(0), points.len(), limit.min(points.len()));
    chosen.into_iter().map(|index| points[index])
}
