//! Functions of the coordinates that are given as Rust code.

use std::fmt;
use std::sync::Arc;

use crate::MAX_VARIABLES;
use crate::var::Var;

type Code = dyn Fn(&[f64]) -> f64 + Send + Sync;

/// A function of a point, which a formula can evaluate but not look into.
#[derive(Clone)]
pub struct Closure(Arc<Code>);

impl Closure {
    /// `function` is given the coordinates, and then any time.
    pub fn new(function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self(Arc::new(function))
    }
}

impl fmt::Debug for Closure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Closure")
    }
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// The closures of one scope. Every formula that has one of them carries them all.
#[derive(Debug, PartialEq)]
pub(crate) struct Closures {
    pub(crate) list: Vec<Closure>,
    /// How many coordinates each takes.
    pub(crate) axes: usize,
}

impl Closures {
    pub(crate) fn call(&self, index: usize, value: impl Fn(Var) -> f64) -> f64 {
        let mut point = [0.0; MAX_VARIABLES];
        (0..self.axes).for_each(|axis| point[axis] = value(Var::Coordinate(axis)));
        self.list[index].0(&point[..self.axes])
    }
}
