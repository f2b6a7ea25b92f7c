//! What is read and checked differently with more than three coordinates, where the domain is a [`Convex`].

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Equation, Field};
use seamline_geometry::{Convex, Decomposition};
use seamline_sampling::{Cloud, Stratum};

use super::checks::{BOUNDARY_PROBES, FORMULA_PROBES};
use super::conditions::written_conditions;
use super::layout::Layout;
use super::{File, Reader};
use crate::diagnostics::Diagnostic;
use crate::problem::Problem;
use crate::selector::Selector;
use crate::specification as spec;
use crate::subdomain::Subdomain;
use crate::yaml::{Node, Place};

/// The keys of a file that need at most three coordinates.
const UNSUPPORTED: [&str; 14] = [
    "ranges",
    "subdomains",
    "split",
    "periodic",
    "functions",
    "unknowns",
    "eigenvalue",
    "guess",
    "points",
    "constraints",
    "data",
    "interfaces",
    "net",
    "sampling",
];

/// The points on each face at which the rules are probed, at any time in `span`.
fn probes(convex: &Convex, span: Option<[f64; 2]>) -> Vec<Cloud> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    Stratum::faces(convex, span).map(|face| face.even(BOUNDARY_PROBES / convex.faces(), &mut rng)).collect()
}

impl File<'_> {
    pub(super) fn has_many_coordinates(&self) -> bool {
        self.coordinates.len() > 3
    }

    /// Refuses something that needs at most three coordinates.
    pub(super) fn refuse_with_many<T>(&self, place: &Place, what: &str) -> Option<T> {
        let message =
            format!("{what} cannot go with more than 3 coordinates, and there are {}", self.coordinates.len());
        let help = "so many take one real field on a box or a ball, of second order in space and first in time";
        self.report.refuse(Diagnostic::new(message).at(place.clone()).with_help(help))
    }

    /// Refuses the keys that the file's number of coordinates rules out.
    pub(super) fn check_keys_for_coordinates(&self) -> Option<()> {
        if !self.has_many_coordinates() {
            return Some(());
        }
        let phases = self.root.get("training").and_then(|training| training.entry("phases"));
        let entries = UNSUPPORTED.iter().filter_map(|key| self.root.node.entry(key)).chain(phases);
        let mut faults = Vec::from_iter(
            entries.filter(|entry| !entry.node.is_empty()).map(|entry| (&entry.place, format!("`{}`", entry.key))),
        );
        let fields = self.root.get("fields").filter(|_| self.fields.len() > 1);
        faults.extend(fields.map(|node| (&node.place, "more than one real field".to_owned())));
        let fem = self
            .root
            .get("reference")
            .filter(|node| node.as_text().is_some_and(|text| spec::Reference::WORDS.has(text)));
        faults.extend(fem.map(|node| (&node.place, "`reference: fem`".to_owned())));
        for (place, what) in &faults {
            self.refuse_with_many::<()>(place, what);
        }
        faults.is_empty().then_some(())
    }

    /// The layout of the `domain`, without its time.
    pub(super) fn convex_layout(&self, top: &Reader<'_>) -> Option<Layout> {
        let convex = top.convex(self.root.require("domain")?)?;
        let whole = Layout::whole(Decomposition::point(), Vec::from_iter(convex.name.clone()));
        Some(Layout { convex: Some(convex), ..whole })
    }

    /// Checks the formulas and the rules at points, and notes which rules apply to each face.
    pub(super) fn probe_convex(&self, layout: &Layout, convex: &Convex, subdomain: &mut Subdomain) {
        let inside = Stratum::volume(convex, layout.span()).even(FORMULA_PROBES, &mut ChaCha8Rng::seed_from_u64(0));
        self.check_interior(&self.sections[0], subdomain, &inside);
        self.check_first_time(layout, subdomain, inside);

        let nodes = self.root.get("boundary").map_or(&[][..], Node::items);
        let mut faces = probes(convex, layout.span());
        let each = faces[0].len() as f64;
        let mut shares = vec![BTreeMap::new(); faces.len()];
        let mut has_rest = false;
        for (index, (rule, node)) in subdomain.boundary.iter().zip(nodes).enumerate() {
            let mut taken = Cloud::default();
            for (open, shares) in faces.iter_mut().zip(&mut shares) {
                let is_selected = rule.selector.select_on_convex(open);
                let (own, rest): (Vec<_>, Vec<_>) = (0..open.len()).partition(|&point| is_selected[point]);
                if !own.is_empty() {
                    shares.insert(index, own.len() as f64 / each);
                    taken.append(open.select(&own[..own.len().min(FORMULA_PROBES)]));
                    *open = open.select(&rest);
                }
            }
            // The first rule for all the rest does no harm if there is no rest.
            let is_harmless = matches!(rule.selector, Selector::All) && !std::mem::replace(&mut has_rest, true);
            if let Some(list) = node.get("condition").filter(|_| !taken.is_empty()) {
                self.check_equations(list, &rule.conditions, &taken);
            } else if !is_harmless {
                self.report.add(self.idle_rule(node, rule, selects_any(&rule.selector, convex, layout.span())));
            }
        }
        if let Some(open) = faces.iter().find(|open| !open.is_empty()) {
            self.refuse_uncovered(&open.row(open.len() / 2));
        }
        subdomain.parts.shares = shares;
    }

    /// Refuses an equation or a condition for which the error cannot be measured on a [`Convex`].
    pub(super) fn check_orders(&self, problem: &Problem) {
        if problem.convex.is_none() {
            return;
        }
        let time = self.coordinates.len();
        let subdomain = &problem.subdomains[0];
        let check = |list: Option<&Node>, equations: &[Equation], what: &str, fits: &dyn Fn(usize, u8) -> bool| {
            let written = list.map(written_conditions).unwrap_or_default();
            for (index, equation) in equations.iter().enumerate() {
                let residual = equation.residual();
                let is_unfit = |field: Field| !fits(field.partial.order_in(time), field.partial.0[time]);
                let fault = match () {
                    () if index > 0 => "a second condition in one place",
                    () if residual.has_integrals() => "an `integral` in an equation or a condition",
                    () if residual.fields().any(is_unfit) => what,
                    () => continue,
                };
                self.refuse_with_many::<()>(&written[equation.item].node.place, fault);
            }
        };
        let what = "a derivative of third order, or of second order and along time,";
        let fits = |in_space, in_time| matches!((in_space, in_time), (0..=2, 0) | (0, 1));
        check(self.root.get("equations"), &subdomain.equations, what, &fits);
        let what = "a derivative in an initial condition";
        check(self.root.get("initial"), &subdomain.initial, what, &|in_space, in_time| (in_space, in_time) == (0, 0));
        let what = "a boundary condition with a second derivative, or with one in time,";
        for (rule, node) in subdomain.boundary.iter().zip(self.root.get("boundary").map_or(&[][..], Node::items)) {
            check(node.get("condition"), &rule.conditions, what, &|in_space, in_time| in_space <= 1 && in_time == 0);
        }
    }
}

/// Whether a selector takes any of the [`probes`].
pub(super) fn selects_any(selector: &Selector, convex: &Convex, span: Option<[f64; 2]>) -> bool {
    probes(convex, span).iter().any(|points| selector.select_on_convex(points).contains(&true))
}

impl Reader<'_> {
    fn convex(&self, node: &Node) -> Option<Convex> {
        let (entry, name) = self.kind_and_name(node)?;
        let built = match entry.key.as_str() {
            "box" => Convex::cuboid(&self.intervals(&entry.node)?),
            "ball" => self.ball(&entry.node, Convex::ball)?,
            other => return self.file.refuse_with_many(&entry.place, &format!("the shape `{other}`")),
        };
        let mut convex = self.built(entry, built)?;
        convex.name = name.map(str::to_owned);
        Some(convex)
    }
}
