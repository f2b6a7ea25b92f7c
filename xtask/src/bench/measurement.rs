//! One row of `benchmarks/results.json`, and its cells in `docs/performance.md`.

use serde::{Deserialize, Serialize};

use crate::text::{BLANK, figure};

pub(super) const HEADER: [&str; 8] =
    ["Workload", "Ours, ms", "Peer, ms", "Peer", "Ratio", "Ratio on grids", "Share of peak", "Memory, MB"];

#[derive(Deserialize, Serialize)]
pub(super) struct Measurement {
    pub(super) ms: f64,
    pub(super) grid_ms: Option<f64>,
    pub(super) peer: Option<PeerTime>,
    pub(super) share_of_peak: Option<f64>,
    pub(super) peak_memory_mb: f64,
}

#[derive(Deserialize, Serialize)]
pub(super) struct PeerTime {
    pub(super) library: String,
    pub(super) ms: f64,
}

impl Measurement {
    pub(super) fn cells(&self, name: &str) -> Vec<String> {
        let peer = self.peer.as_ref();
        let ratio = |ms: Option<f64>| Some(format!("{}x", figure(peer?.ms / ms?)));
        let cells = [
            Some(format!("`{name}`")),
            Some(figure(self.ms)),
            peer.map(|peer| figure(peer.ms)),
            peer.map(|peer| peer.library.clone()),
            ratio(Some(self.ms)),
            ratio(self.grid_ms),
            self.share_of_peak.map(|share| format!("{:.0}%", 100.0 * share)),
            Some(format!("{:.0}", self.peak_memory_mb)),
        ];
        cells.into_iter().map(|cell| cell.unwrap_or(BLANK.into())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_are_the_peers_time_over_ours() {
        let peer = Some(PeerTime { library: "JAX".into(), ms: 10.0 });
        let mut row = Measurement { ms: 2.0, grid_ms: Some(4.0), peer, share_of_peak: Some(0.5), peak_memory_mb: 12.3 };
        assert_eq!(row.cells("a"), ["`a`", "2.00", "10.0", "JAX", "5.00x", "2.50x", "50%", "12"]);
        row.peer = None;
        assert_eq!(row.cells("a")[2..6], [BLANK; 4]);
    }
}
