//! The part of a problem that is trained at once: all of it, or one slab of its time.

use seamline_expr::Expr;
use seamline_model::{Networks, UnknownScale};
use seamline_nets::{Frame, Repeat};
use seamline_problem::{Problem, Scaling};
use seamline_sampling::{Sequence, Spread};

/// A problem over one interval of its time, or the whole of a steady problem.
#[derive(Clone)]
pub struct Slab<'a> {
    /// The whole problem.
    pub problem: &'a Problem,
    /// The slab's first and last time.
    pub span: Option<[f64; 2]>,
    /// The slab before, whose last state stands in for the initial conditions.
    pub past: Option<Networks>,
    /// By field, the size that the slabs before suggest; empty without any.
    pub sizes: Vec<f64>,
    /// Where the search for each unknown constant starts.
    pub unknowns: Vec<UnknownScale>,
}

impl<'a> Slab<'a> {
    /// The slab that covers all the problem's time.
    pub fn whole(problem: &'a Problem) -> Self {
        Self {
            problem,
            span: problem.span(),
            past: None,
            sizes: Vec::new(),
            unknowns: problem.unknowns.iter().map(Into::into).collect(),
        }
    }

    /// Whether the slab reaches the end of time, if there is any.
    pub fn is_last(&self) -> bool {
        self.span.map(|[_, last]| last) == self.problem.span().map(|[_, end]| end)
    }

    /// The number of axes of space, which is also the index of the time axis.
    pub fn dimension(&self) -> usize {
        self.problem.coordinates.len()
    }

    /// The number of axes of space and time.
    pub fn axes(&self) -> usize {
        self.dimension() + usize::from(self.span.is_some())
    }

    /// The box around a subdomain, in space and time.
    pub fn intervals(&self, subdomain: usize) -> Vec<[f64; 2]> {
        let bounds = self.problem.geometry.regions()[subdomain].bounds();
        (0..bounds.dimension).map(|axis| [bounds.lower[axis], bounds.upper[axis]]).chain(self.span).collect()
    }

    /// How points of a sequence are spread over the slab's time.
    pub fn spread(&self, sequence: Sequence) -> Spread {
        Spread { sequence, span: self.span }
    }

    /// Whether networks see scaled coordinates and fields, as they do unless the problem says `scaling: none`.
    pub fn is_scaled(&self) -> bool {
        self.problem.training.scaling != Some(Scaling::None)
    }

    /// The maps from the coordinates to the inputs of a subdomain's network.
    pub fn frames(&self, subdomain: usize) -> Vec<Frame> {
        let geometry = &self.problem.geometry;
        let frame = |(axis, [lower, upper]): (usize, [f64; 2])| {
            let period = if axis < self.dimension() { geometry.bounds().extent(axis) } else { upper - lower };
            match self.problem.periodic.contains(&axis) {
                true if upper - lower >= period - 4.0 * geometry.tolerance() => Frame::circling(lower, upper),
                true => Frame { repeat: Some(Repeat::Every(period)), ..Frame::spanning(lower, upper) },
                false if self.is_scaled() => Frame::spanning(lower, upper),
                false => Frame::IDENTITY,
            }
        };
        self.intervals(subdomain).into_iter().enumerate().map(frame).collect()
    }

    /// What one slab hands to the next: each field and its rates, below its order in time.
    pub fn state(&self, subdomain: usize) -> Vec<Expr> {
        let subdomain = &self.problem.subdomains[subdomain];
        let time = self.dimension();
        let rates = |index: usize| {
            std::iter::successors(Some(Expr::field(index)), move |rate| Some(rate.diff(time)))
                .take(subdomain.order(index, time))
        };
        (0..self.problem.fields.len()).flat_map(rates).collect()
    }
}
