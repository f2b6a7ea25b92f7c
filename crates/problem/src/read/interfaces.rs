//! The `interfaces` key.

use seamline_expr::{Expr, names_in};

use super::layout::Layout;
use super::{File, Reader};
use crate::diagnostics::all;
use crate::interface::Fault;
use crate::problem::Problem;
use crate::settings::{Coupling, InterfaceSettings, Jump};
use crate::yaml::Node;
use crate::{limits, specification as spec};

impl Reader<'_> {
    /// A formula for each field that a map names. A lone field needs no map.
    fn by_field(&self, node: Option<&Node>) -> Option<Vec<Option<Expr>>> {
        let fields = self.file.field_names();
        let scope = self.names.scope.with_normals();
        let formula = |node| self.parse(node, "a formula", |text| scope.formula(text)).map(Some);
        match node {
            None => Some(vec![None; fields.len()]),
            Some(node) if fields.len() == 1 && !node.is_map() => Some(vec![formula(node)?]),
            Some(node) => {
                let map = self.report.map(node, &fields)?;
                all(fields.iter().map(|field| map.get(field).map_or(Some(None), formula)))
            }
        }
    }

    /// A formula whose jump across an interface is to vanish.
    fn matched(&self, node: &Node) -> Option<Expr> {
        let formula = self.parse(node, "a formula", |text| self.names.scope.with_normals().formula(text))?;
        if formula.has_fields() { Some(formula) } else { self.refuse_without_fields(node) }
    }
}

impl File<'_> {
    pub(super) fn interfaces(&self, sections: &[Reader<'_>], layout: Option<&Layout>) -> Option<InterfaceSettings> {
        let Some(node) = self.root.get("interfaces") else { return Some(InterfaceSettings::default()) };
        let map = self.report.record(node, spec::Interfaces::RECORD)?;
        if let Some(jumps) = map.get("match").and(node.entry("jumps")).filter(|jumps| !jumps.node.is_empty()) {
            let help = "jumps are in the value and the flux, which are what is matched without `match`";
            return self.report.refuse(jumps.error("`jumps` cannot go with `match`").with_help(help));
        }
        let couplings = map.get("match").and_then(|list| {
            let coupling = |item| self.coupling(item, sections, layout);
            self.report.list(list, "quantities", 1..=limits::CONDITIONS, coupling)
        });
        let mut jumps = Vec::new();
        if let Some(list) = map.get("jumps") {
            self.report.list(list, "jumps", 0..=limits::RULES, |item| {
                jumps.push(self.jump(item, sections, layout?, &jumps)?);
                Some(())
            })?;
        }
        let written = map.get("match").into_iter().flat_map(Node::items).filter_map(Node::as_text).map(str::to_owned);
        Some(InterfaceSettings { couplings, written: written.collect(), jumps, ..InterfaceSettings::default() })
    }

    fn jump(&self, node: &Node, sections: &[Reader<'_>], layout: &Layout, earlier: &[Jump]) -> Option<Jump> {
        let map = self.report.record(node, spec::Jump::RECORD)?;
        let names = Vec::from_iter(layout.subdomains.iter().zip(0..).map(|((name, _), index)| (name.as_str(), index)));
        let place = map.require("between")?;
        let pair =
            self.report.list(place, "subdomains", 2..=2, |name| self.report.choice(name, "subdomain", &names))?;
        let between: [usize; 2] = [pair[0], pair[1]];
        let is_same = |other: [usize; 2]| other == between || other == [pair[1], pair[0]];
        let interface = layout.geometry.interfaces().iter().find(|interface| is_same(interface.between));
        let fault = match interface {
            None => Some("these subdomains do not touch"),
            Some(interface) if interface.overlap.is_some() => {
                Some("a jump needs a surface, and these subdomains overlap")
            }
            _ => earlier.iter().any(|jump| is_same(jump.between)).then_some("these subdomains have a jump already"),
        };
        if let Some(fault) = fault {
            return self.report.refuse(place.error(fault));
        }
        map.get("value").or(map.get("flux")).or_else(|| map.lacks("`value` or `flux`"))?;
        let [values, fluxes] =
            ["value", "flux"].map(|key| sections[layout.subdomains[pair[0]].1].by_field(map.get(key)));
        Some(Jump { between, values: values?, fluxes: fluxes? })
    }

    /// Refuses a jump that no condition would enforce, or that could go into several.
    pub(super) fn check_jumps(&self, problem: &Problem) {
        let nodes = self.root.get("interfaces").and_then(|interfaces| interfaces.get("jumps"));
        for (jump, node) in problem.interfaces.jumps.iter().zip(nodes.map_or(&[][..], Node::items)) {
            let Some((key, Fault { message, help })) = problem.jump_fault(jump) else { continue };
            node.entry(key).into_iter().for_each(|entry| self.report.add(entry.error(&message).with_help(&help)));
        }
    }

    /// Refuses the first interface at which the equations do not say what is continuous.
    pub(super) fn check_interfaces(&self, problem: &Problem, layout: &Layout) {
        let fault = problem.geometry.interfaces().iter().find_map(|interface| problem.interface_fault(interface));
        let Some((subdomain, equation, Fault { message, help })) = fault else { return };
        let list = self.equations(&self.sections[layout.subdomains[subdomain].1]).unwrap_or(self.root.node);
        self.report.add(list.items().get(equation).unwrap_or(list).error(message).with_help(help));
    }

    fn coupling(&self, node: &Node, sections: &[Reader<'_>], layout: Option<&Layout>) -> Option<Coupling> {
        let text = self.report.text(node, "a coupling or a formula")?;
        let is_word = names_in(text) == [text.trim()] && !text.contains('_');
        let is_formula = || sections.iter().any(|reader| reader.names.scope.formula(text).is_ok());
        if spec::Matched::WORDS.has(text) || (is_word && !is_formula()) {
            match self.report.word(node, spec::Matched::WORDS)? {
                spec::Matched::Value => return Some(Coupling::Value),
                spec::Matched::Flux => return Some(Coupling::Flux),
                spec::Matched::Gradient => return Some(Coupling::Gradient),
                spec::Matched::Hessian => return Some(Coupling::Hessian),
                spec::Matched::Residual => return Some(Coupling::Residual),
                spec::Matched::Formula(_) => {}
            }
        }
        let formulas = all(sections.iter().map(|reader| reader.matched(node)))?;
        let by_subdomain = layout?.subdomains.iter().map(|(_, section)| formulas[*section].clone());
        Some(Coupling::Formula(by_subdomain.collect()))
    }
}
