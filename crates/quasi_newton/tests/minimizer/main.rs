//! Every quasi-Newton method on every test problem, through the public interface.

mod convergence;
mod guards;
mod problems;
mod resources;
mod state;
#[cfg(feature = "tch")]
mod var_store;

use seamline_quasi_newton::Method;

const METHODS: [Method; 4] = [Method::SsBroyden, Method::SsBfgs, Method::Bfgs, Method::Lbfgs { memory: 10 }];
