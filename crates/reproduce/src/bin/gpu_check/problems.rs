//! The problems that are trained, as changes to the paper's.

use anyhow::{Result, anyhow};
use seamline_pde_zoo::{Problem, Source};

/// Makes `poisson2d` 16 equal subdomains, each with a small dense network.
pub(crate) const SIXTEEN: &[&str] = &[
    "subdomains=null",
    "domain={box: {x: [0, 1], y: [0, 1]}}",
    "split={x: 4, y: 4}",
    "net={kind: dense, hidden: [8, 8]}",
    "sampling={interior: 128, boundary: 16, interface: 16}",
];

/// A problem of the paper with one phase, and with no reference to compute.
pub(crate) fn load(name: &str, changes: &[&str], phase: &str) -> Result<Problem> {
    let source =
        Source::open(format!("paper/{name}")).set("reference=null").set(format!("training.phases=[{{{phase}}}]"));
    changes.iter().copied().fold(source, Source::set).load().map_err(|diagnostics| anyhow!("{diagnostics}"))
}
