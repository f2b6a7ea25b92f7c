//! The part of a problem that is trained at once: all of it, or one slab of its time.

use seamline_expr::Expr;
use seamline_nets::{Frame, Repeat};
use seamline_pde_zoo::Problem;
use seamline_sampling::{Sequence, Spread};

use crate::model::field;
use crate::{Model, UnknownScale};

#[derive(Clone)]
pub(crate) struct Stage<'a> {
    pub(crate) problem: &'a Problem,
    /// The slab's first and last time.
    pub(crate) span: Option<[f64; 2]>,
    /// The slab before, whose last state stands in for the initial conditions.
    pub(crate) past: Option<Model>,
    /// By field, the size that the slabs before suggest; empty without any.
    pub(crate) sizes: Vec<f64>,
    /// Where the search for each unknown constant starts.
    pub(crate) unknowns: Vec<UnknownScale>,
}

impl<'a> Stage<'a> {
    pub(crate) fn whole(problem: &'a Problem) -> Self {
        Self {
            problem,
            span: problem.span(),
            past: None,
            sizes: Vec::new(),
            unknowns: problem.unknowns.iter().map(Into::into).collect(),
        }
    }

    /// Whether it reaches the end of time, if there is any.
    pub(crate) fn is_last(&self) -> bool {
        self.span.map(|[_, last]| last) == self.problem.span().map(|[_, end]| end)
    }

    /// The axes of space. That of any time has this index.
    pub(crate) fn dimension(&self) -> usize {
        self.problem.coordinates.len()
    }

    /// The axes of space and time.
    pub(crate) fn axes(&self) -> usize {
        self.dimension() + usize::from(self.span.is_some())
    }

    /// The box around a subdomain, in space and time.
    pub(crate) fn intervals(&self, subdomain: usize) -> Vec<[f64; 2]> {
        let bounds = self.problem.geometry.regions()[subdomain].bounds();
        (0..bounds.dimension).map(|axis| [bounds.lower[axis], bounds.upper[axis]]).chain(self.span).collect()
    }

    pub(crate) fn spread(&self, sequence: Sequence) -> Spread {
        Spread { sequence, span: self.span }
    }

    /// The maps from the coordinates to the inputs of a subdomain's network.
    pub(crate) fn frames(&self, subdomain: usize, is_scaled: bool) -> Vec<Frame> {
        let geometry = &self.problem.geometry;
        let frame = |(axis, [lower, upper]): (usize, [f64; 2])| {
            let period = if axis < self.dimension() { geometry.bounds().extent(axis) } else { upper - lower };
            match self.problem.periodic.contains(&axis) {
                true if upper - lower >= period - 4.0 * geometry.tolerance() => Frame::circling(lower, upper),
                true => Frame { repeat: Some(Repeat::Every(period)), ..Frame::spanning(lower, upper) },
                false if is_scaled => Frame::spanning(lower, upper),
                false => Frame::IDENTITY,
            }
        };
        self.intervals(subdomain).into_iter().enumerate().map(frame).collect()
    }

    /// What one slab hands to the next: each field and its rates, below its order in time.
    pub(crate) fn state(&self, subdomain: usize) -> Vec<Expr> {
        let (subdomain, time) = (&self.problem.subdomains[subdomain], self.dimension());
        let rates = |index: usize| {
            std::iter::successors(Some(field(index)), move |rate| Some(rate.diff(time)))
                .take(subdomain.order(index, time))
        };
        (0..self.problem.fields.len()).flat_map(rates).collect()
    }
}
