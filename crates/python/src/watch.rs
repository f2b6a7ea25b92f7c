//! A solve on threads of its own, while the calling thread shows its progress and listens for Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use seamline_cli::{Meter, Watcher};
use seamline_trainer::Observer;

use crate::errors::without_panic;
use crate::threads::new_pool;

/// How long a signal may wait for Python's handler.
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

/// How a caller follows a solve.
#[derive(FromPyObject)]
pub(crate) enum Display {
    /// Whether to show progress on standard error, as the command does.
    Terminal(bool),
    /// A function that takes each line of progress.
    Function(Py<PyAny>),
}

/// What a solve gives, and any exception that ended it early: from a signal's handler, or from the caller's display.
pub(crate) type Outcome<T> = (T, Option<PyErr>);

enum Message<T> {
    Progress(String),
    Finished(PyResult<T>),
}

/// Runs `solve` without the GIL. A first exception asks it to stop with the model that it has. A second is raised at
/// once, and leaves the solver to stop by itself.
pub(crate) fn watch<T: Send + 'static>(
    py: Python,
    display: Display,
    time_limit: Option<Duration>,
    threads: usize,
    solve: impl FnOnce(&mut dyn Observer) -> PyResult<T> + Send + 'static,
) -> PyResult<Outcome<T>> {
    let (sender, receiver) = mpsc::channel();
    let is_interrupted = Arc::new(AtomicBool::new(false));
    let meter = match display {
        Display::Terminal(is_shown) => is_shown.then(|| Meter::new(time_limit)),
        Display::Function(_) => {
            let sender = sender.clone();
            Some(Meter::printing_with(time_limit, move |line| drop(sender.send(Message::Progress(line)))))
        }
    };
    let mut watcher = Watcher { meter, is_interrupted: Arc::clone(&is_interrupted) };
    // With a pool of its own, a long solve cannot be stolen by a worker on which a short evaluation waits.
    let pool = new_pool(threads)?;
    pool.spawn(move || {
        let outcome = without_panic(|| solve(&mut watcher));
        // This clears the progress bar before Python prints anything.
        drop(watcher);
        drop(sender.send(Message::Finished(outcome)));
    });

    // What is lent to `detach` must be `Sync`, which a receiver is not.
    let receiver = Mutex::new(receiver);
    let mut exception = None;
    loop {
        let message = py.detach(|| receiver.lock().expect("only this thread locks it").recv_timeout(BETWEEN_LOOKS));
        let shown = match (message, &display) {
            (Ok(Message::Finished(run)), _) => {
                return match run {
                    Ok(run) => Ok((run, exception)),
                    Err(failure) => Err(exception.unwrap_or(failure)),
                };
            }
            (Ok(Message::Progress(line)), Display::Function(show)) if exception.is_none() => {
                show.call1(py, (line,)).map(drop)
            }
            (Err(mpsc::RecvTimeoutError::Disconnected), _) => {
                Err(PyRuntimeError::new_err("the solver's thread has gone"))
            }
            _ => Ok(()),
        };
        if let Err(raised) = shown.and_then(|()| py.check_signals()) {
            if is_interrupted.swap(true, Ordering::Relaxed) {
                return Err(raised);
            }
            exception = Some(raised);
        }
    }
}
