//! The worker threads. Rayon's global pool is never given work, since a forked process would wait for it for ever.

use std::process;
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::errors::without_panic;

/// Starts so many workers, or for 0 one a core.
pub(crate) fn new_pool(threads: usize) -> PyResult<ThreadPool> {
    seamline_cli::thread_pool(threads).map_err(PyRuntimeError::new_err)
}

/// Does short work, such as evaluating a run, on the workers that all such work shares. Python's other threads go on.
pub(crate) fn on_workers<T: Send>(py: Python, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    let pool = shared_pool(py)?;
    without_panic(|| py.detach(|| pool.install(work)))
}

/// The caller holds the GIL, so no other thread forks while the lock here is held.
fn shared_pool(_: Python) -> PyResult<&'static ThreadPool> {
    /// The pool, with the process that started it. A forked child has none of its threads, and starts another.
    static SHARED: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    match *shared {
        Some((owner, pool)) if owner == process::id() => Ok(pool),
        _ => Ok(shared.insert((process::id(), Box::leak(Box::new(new_pool(0)?)))).1),
    }
}
