//! The `net` key.

use super::{Layers, Reader};
use crate::settings::{Basis, NetKind, NetSettings};
use crate::yaml::Node;
use crate::{format, limits, specification as spec};

impl Reader<'_> {
    pub(super) fn net(&self, layers: Layers<'_>) -> NetSettings {
        let report = self.report;
        layers.check(report, spec::Net::RECORD);
        let width = |node: &Node| self.count(node, 1..=limits::WIDTH);
        let features = |node| report.list(node, "frequencies", 1..=limits::BASIS_FUNCTIONS, |f| self.positive(f));
        let mut net = NetSettings {
            kind: layers.get("kind").and_then(|node| report.word(node, &format::NET_KINDS)),
            hidden: layers.get("hidden").and_then(|node| report.list(node, "widths", 1..=limits::LAYERS, width)),
            rank: layers.get("rank").and_then(width),
            basis: layers.get("basis").and_then(|node| self.basis(node)),
            frequency: layers.get("frequency").and_then(|node| self.positive(node)),
            features: layers.get("features").and_then(features),
        };
        if net.kind == Some(NetKind::Dense) && net.rank.take().is_some() {
            self.refuse_clash(layers, "rank", "kind", "a dense network has no `rank`");
        }
        let is_kan = matches!(net.basis, Some(Basis::Chebyshev(_) | Basis::Rbf(_)));
        if is_kan && net.frequency.take().is_some() {
            let cause = "a KAN has no `frequency`; it takes frequencies as `features`";
            self.refuse_clash(layers, "frequency", "basis", cause);
        }
        net
    }

    /// Refuses a key that another rules out, unless a subdomain's choice displaces an inherited key.
    fn refuse_clash(&self, layers: Layers<'_>, key: &str, chosen: &str, cause: &str) {
        let is_displaced = layers.is_own(chosen) && !layers.is_own(key);
        if let Some(entry) = layers.entry(key).filter(|_| !is_displaced) {
            let help = format!("remove `{key}`, or set it to `null`");
            self.report.add(entry.error(cause).with_help(help));
        }
    }

    fn basis(&self, node: &Node) -> Option<Basis> {
        let kans = spec::Kan::RECORD.keys();
        if let Some(word) = node.as_text().filter(|word| kans.contains(word)) {
            let error = node.error(format!("the basis `{word}` needs a size"));
            return self.report.refuse(error.with_help(format!("for example, `{{{word}: 5}}`")));
        }
        if !node.is_map() {
            let is_sine = self.report.word(node, spec::Basis::WORDS)? == spec::Basis::Sine;
            return Some(if is_sine { Basis::Sine } else { Basis::Tanh });
        }
        let entry = self.report.record(node, spec::Kan::RECORD)?.one_of(&kans)?;
        match entry.key.as_str() {
            "rbf" => self.count(&entry.node, 2..=limits::BASIS_FUNCTIONS).map(Basis::Rbf),
            _ => self.count(&entry.node, 1..=limits::BASIS_FUNCTIONS).map(Basis::Chebyshev),
        }
    }
}
