//! The PDE problem model, its YAML form and the built-in problems.
