//! The `interfaces` key.

use seamline_expr::{Expr, Shape, Value, names_in};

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
        let scope = self.names.scope.with_normals();
        match (node, scope.fields()) {
            (None, _) => Some(vec![None; self.file.fields.len()]),
            (Some(node), [field]) if !node.is_map() => {
                Some(self.components(node, field.shape, &scope)?.into_iter().map(Some).collect())
            }
            (Some(node), _) => self.by_component(node, &scope),
        }
    }

    /// A formula whose jump across an interface is to vanish.
    fn matched(&self, node: &Node) -> Option<Value> {
        let value = self.parse(node, "a formula", |text| self.names.scope.with_normals().value(text))?;
        if value.parts().any(Expr::has_fields) { Some(value) } else { self.refuse_without_fields(node) }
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
        let by_item = map.get("match").and_then(|list| {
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
        let texts = map.get("match").into_iter().flat_map(Node::items).filter_map(Node::as_text);
        let written = texts.zip(by_item.iter().flatten()).flat_map(|(text, own)| vec![text.to_owned(); own.len()]);
        let couplings = by_item.as_deref().map(<[_]>::concat);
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
        let jump = Jump { between, values: values?, fluxes: fluxes? };
        let steps = jump.values.iter().zip(0..).chain(jump.fluxes.iter().zip(0..));
        let given = steps.filter_map(|(step, field)| Some((step.as_ref()?, field)));
        for (step, field) in given {
            let [first, second] = between.map(|index| &sections[layout.subdomains[index].1]);
            let lacking = [first, second].into_iter().find(|side| !side.lives[field]).map(|side| (side, field));
            if let Some((side, field)) = lacking.or(first.absent_field_in(step).map(|field| (first, field))) {
                return self.report.refuse(self.absent_field(node, field, &side.section_name));
            }
        }
        Some(jump)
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
        let list = self.root.get("interfaces").and_then(|interfaces| interfaces.entry("match"));
        if let Some(list) = list.filter(|_| problem.trains_networks() && self.has_confined_fields()) {
            let error =
                list.error("with trained networks, `match` cannot go with fields that live in some subdomains only");
            self.report.add(error.with_help("remove it, or remove `net` and `phases` to solve on cells"));
        }
        let fault = problem.geometry.interfaces().iter().find_map(|interface| problem.interface_fault(interface));
        let Some((subdomain, equation, Fault { message, help })) = fault else { return };
        let list = self.equations(&self.sections[layout.subdomains[subdomain].1]).unwrap_or(self.root.node);
        let item = problem.subdomains[subdomain].equations.get(equation).and_then(|own| list.items().get(own.item));
        self.report.add(item.unwrap_or(list).error(message).with_help(help));
    }

    /// One entry of `match`. A formula gives a coupling for each of its real components.
    fn coupling(&self, node: &Node, sections: &[Reader<'_>], layout: Option<&Layout>) -> Option<Vec<Coupling>> {
        let text = self.report.text(node, "a coupling or a formula")?;
        let is_word = names_in(text) == [text.trim()] && !text.contains('_');
        let is_formula = || sections.iter().any(|reader| reader.names.scope.value(text).is_ok());
        if spec::Matched::WORDS.has(text) || (is_word && !is_formula()) {
            match self.report.word(node, spec::Matched::WORDS)? {
                spec::Matched::Value => return Some(vec![Coupling::Value]),
                spec::Matched::Flux => return Some(vec![Coupling::Flux]),
                spec::Matched::Gradient => return Some(vec![Coupling::Gradient]),
                spec::Matched::Hessian => return Some(vec![Coupling::Hessian]),
                spec::Matched::Residual => return Some(vec![Coupling::Residual]),
                spec::Matched::Formula(_) => {}
            }
        }
        let values = all(sections.iter().map(|reader| reader.matched(node)))?;
        let shape = values.iter().map(Value::shape).fold(Shape::default(), Shape::join);
        let by_section = values.iter().map(|value| self.declared.components(value, shape)).collect::<Option<Vec<_>>>();
        let by_section = by_section
            .or_else(|| self.report.refuse(node.error("this has different shapes in different subdomains")))?;
        let layout = layout?;
        let component = |index: usize| {
            Coupling::Formula(
                layout.subdomains.iter().map(|(_, section)| by_section[*section][index].clone()).collect(),
            )
        };
        Some((0..by_section[0].len()).map(component).collect())
    }
}
