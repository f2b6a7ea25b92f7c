//! What a solve may spend, and the ways in which a piece of it can fail.

use std::sync::atomic::{AtomicU64, Ordering};

/// Why a piece of work was given up.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Failure {
    /// The caller asked to stop.
    Halted,
    /// It would pass the limit on work.
    Work,
    /// It would need more memory than there is.
    Memory,
    /// A misfit is not a finite number. The text says which, and where.
    NotFinite(String),
    /// Newton's corrections do not shrink.
    Diverged,
}

/// Counts work, and watches the limits on it.
///
/// Work is counted in floating-point operations of large matrix products. Slower kinds of operation count several
/// times, so that the count follows the time but, unlike it, is the same on every machine.
pub(crate) struct Budget<'a> {
    spent: AtomicU64,
    most_work: f64,
    most_bytes: f64,
    is_halted: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Budget<'a> {
    pub(crate) fn new(most_work: f64, most_bytes: f64, is_halted: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { spent: AtomicU64::new(0), most_work, most_bytes, is_halted }
    }

    pub(crate) fn spent(&self) -> f64 {
        self.spent.load(Ordering::Relaxed) as f64
    }

    /// Counts work that is about to be done, unless it is too much.
    pub(crate) fn spend(&self, work: f64) -> Result<(), Failure> {
        self.spent.fetch_add(work as u64, Ordering::Relaxed);
        if self.spent() > self.most_work { Err(Failure::Work) } else { self.check() }
    }

    /// Fails if the caller has asked to stop.
    pub(crate) fn check(&self) -> Result<(), Failure> {
        if (self.is_halted)() { Err(Failure::Halted) } else { Ok(()) }
    }

    /// Fails unless this many numbers fit in memory.
    pub(crate) fn reserve(&self, numbers: f64) -> Result<(), Failure> {
        if numbers * size_of::<f64>() as f64 > self.most_bytes { Err(Failure::Memory) } else { Ok(()) }
    }
}
