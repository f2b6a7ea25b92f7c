//! Objectives in which some networks are [modules](seamline_nets::Module).
//!
//! A module gives its own derivatives. They join a patch's points as further coordinates, and what is left of the patch
//! is one that the native engine can take.

use seamline_expr::{Expr, Field, MAX_AXES, Var};
use seamline_nets::{Frame, Network, Opaque, Query};
use seamline_sampling::Cloud;

use crate::{Backend, Engine, Error, Evaluation, Gradients, GridFree, Objective, Patch, Points, Probe, Real};

/// The parameters of the network that takes a module's place.
pub(crate) const STAND_IN: [f64; 2] = [0.0; 2];

/// The modules of some formulas.
#[derive(Default)]
pub(crate) struct Modules {
    sides: Vec<Side>,
    /// The coordinate at which their columns begin.
    first_column: usize,
}

struct Side {
    side: usize,
    module: Opaque,
    frames: Vec<Frame>,
    fields: Vec<Field>,
}

impl Side {
    fn ask<T>(&self, parameters: &[f64], points: &Cloud, ask: impl FnOnce(Query) -> T) -> T {
        let framed =
            |(frame, column): (&Frame, &Vec<f64>)| column.iter().map(|x| (x - frame.center) * frame.scale).collect();
        let inputs = Vec::from_iter(self.frames.iter().zip(&points.coordinates).map(framed));
        let wanted = Vec::from_iter(self.fields.iter().map(|field| (field.index, field.partial)));
        ask(Query { parameters, inputs: &inputs, wanted: &wanted })
    }

    /// A derivative by the coordinates, over the same one by the inputs.
    fn gain(&self, field: Field) -> f64 {
        self.frames.iter().zip(field.partial.0).map(|(frame, order)| frame.scale.powi(order.into())).product()
    }
}

impl Modules {
    pub(crate) fn new(networks: &[&Network], formulas: &[Expr]) -> Self {
        if networks.iter().all(|network| network.module.is_none()) {
            return Self::default();
        }
        let vars = std::collections::BTreeSet::from_iter(formulas.iter().flat_map(Expr::vars));
        let side = |(side, network): (usize, &&Network)| {
            let own =
                |var: &Var| if let Var::Field(field) = *var { (field.side == side).then_some(field) } else { None };
            let (frames, fields) = (network.frames.clone(), vars.iter().filter_map(own).collect());
            Some(Side { side, module: network.module.clone()?, frames, fields })
        };
        let after = |var: &Var| if let Var::Coordinate(axis) = var { axis + 1 } else { 0 };
        let first_column = vars.iter().map(after).fold(MAX_AXES, usize::max);
        Self { sides: networks.iter().enumerate().filter_map(side).collect(), first_column }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.sides.is_empty()
    }

    pub(crate) fn holds(&self, side: usize) -> bool {
        self.sides.iter().any(|own| own.side == side)
    }

    /// A formula that reads the modules' columns in place of their fields.
    pub(crate) fn frozen(&self, formula: &Expr) -> Expr {
        let columns =
            self.sides.iter().flat_map(|side| side.fields.iter().map(move |&field| (field, side.gain(field))));
        formula.substitute(|var| {
            let ((_, gain), column) =
                columns.clone().zip(self.first_column..).find(|((field, _), _)| var == Var::Field(*field))?;
            Some(Expr::var(Var::Coordinate(column)) * gain)
        })
    }

    /// The points with those columns, given the parameters of every side.
    pub(crate) fn extend(&self, parameters: &[&[f64]], points: &Cloud) -> Result<Cloud, Error> {
        let mut extended = points.clone();
        extended.coordinates.resize(self.first_column, vec![0.0; points.len()]);
        for side in &self.sides {
            let columns = side.ask(parameters[side.side], points, |query| side.module.values(query));
            extended.coordinates.extend(columns.map_err(Error::Module)?);
        }
        Ok(extended)
    }
}

/// The same networks, with one that has no effect for each module.
pub(crate) fn with_stand_ins<'a>(networks: impl IntoIterator<Item = &'a Network>) -> Vec<Network> {
    networks
        .into_iter()
        .map(|network| if network.module.is_some() { Network::constants(1) } else { network.clone() })
        .collect()
}

/// A patch that involves a module.
struct Mixed {
    patch: Patch,
    cloud: Cloud,
    modules: Modules,
    /// The sum of the squared residuals, then its slope by each of the modules' columns.
    probe: Probe,
    is_active: bool,
}

/// The engine for an objective with modules. It works in `f64`, whatever precision it is given.
pub(crate) struct WithModules<T> {
    objective: Objective,
    gradients: Gradients,
    /// By patch; `None` for one that `plain` takes.
    mixed: Vec<Option<Mixed>>,
    plain: Part,
    evaluation: Evaluation<T>,
}

/// An ordinary engine for some patches, and the terms of each network in it.
struct Part(Box<dyn Engine<f64>>, Vec<Vec<usize>>);

impl Part {
    fn new(whole: &Objective, patches: Vec<Patch>) -> Result<Self, Error> {
        let objective = Objective { networks: with_stand_ins(&whole.networks), terms: whole.terms, patches };
        Ok(Self(
            Backend::Native(GridFree::default()).engine(&objective, Gradients::PerTerm)?,
            objective.terms_by_network(),
        ))
    }
}

impl<T: Real> WithModules<T> {
    pub(crate) fn new(objective: &Objective, gradients: Gradients) -> Result<Self, Error> {
        let mixed = |patch: &Patch| {
            let (sides, cloud) = (objective.sides(patch), || patch.points.cloud().into_owned());
            let modules = Some(Modules::new(&sides, &patch.residuals)).filter(|modules| !modules.is_empty())?;
            let squares: Expr = patch.residuals.iter().map(|residual| modules.frozen(&(residual * residual))).sum();
            let columns = modules.first_column
                ..modules.first_column + modules.sides.iter().map(|s| s.fields.len()).sum::<usize>();
            let slopes = columns.map(|column| squares.derivative(Var::Coordinate(column)));
            let formulas = Vec::from_iter([squares.clone()].into_iter().chain(slopes));
            let probe = Probe::new(&Vec::from_iter(&with_stand_ins(sides)), &formulas);
            Some(Mixed { patch: patch.clone(), cloud: cloud(), modules, probe, is_active: true })
        };
        let mixed = Vec::from_iter(objective.patches.iter().map(mixed));
        let plain =
            objective.patches.iter().zip(&mixed).filter(|(_, mixed)| mixed.is_none()).map(|(patch, _)| patch.clone());
        let (plain, evaluation) = (Part::new(objective, plain.collect())?, Evaluation::zeros(objective, gradients));
        Ok(Self { objective: objective.clone(), gradients, mixed, plain, evaluation })
    }
}

impl<T: Real> Engine<T> for WithModules<T> {
    fn evaluate(&mut self, parameters: &[T]) -> Result<&Evaluation<T>, Error> {
        let Self { objective, gradients, mixed, plain, evaluation } = self;
        let (wide, terms) = (Vec::from_iter(parameters.iter().map(|value| value.wide())), objective.terms_by_network());
        let own = Vec::from_iter(objective.layout().into_iter().map(|range| &wide[range]));
        let is_module = |network: usize| objective.networks[network].module.is_some();
        let ordinary =
            Vec::from_iter((0..own.len()).map(|network| if is_module(network) { &STAND_IN } else { own[network] }));
        *evaluation = Evaluation::zeros(objective, *gradients);
        let Evaluation { losses, gradients: rows } = evaluation;
        let mut add = |network: usize, term: usize, gradient: &[f64]| {
            let row = &mut rows[network][gradients.row(&terms[network], term)];
            row.iter_mut().zip(gradient).for_each(|(sum, value)| *sum = T::of(sum.wide() + value));
        };

        // The ordinary networks beside a module see its columns anew at each step, and so need an engine made for it.
        let mut shared = Vec::new();
        for Mixed { patch, cloud, modules, probe, .. } in mixed.iter().flatten().filter(|mixed| mixed.is_active) {
            let [true_sides, sides] =
                [&own, &ordinary].map(|all| Vec::from_iter(patch.networks.iter().map(|&n| all[n])));
            let (extended, weights) = (modules.extend(&true_sides, cloud)?, patch.point_weights());
            let weighted =
                |column: Vec<f64>| Vec::from_iter(column.iter().zip(&weights).map(|(value, weight)| value * weight));
            let mut columns = probe.evaluate(&sides, &extended).into_iter().map(weighted);
            losses[patch.term] += columns.next().into_iter().flatten().sum::<f64>();
            for side in &modules.sides {
                let factors = Vec::from_iter(columns.by_ref().take(side.fields.len()));
                let gradient = side.ask(true_sides[side.side], cloud, |query| side.module.gradient(query, &factors));
                add(patch.networks[side.side], patch.term, &gradient.map_err(Error::Module)?);
            }
            if modules.sides.len() < patch.networks.len() {
                let residuals = patch.residuals.iter().map(|residual| modules.frozen(residual)).collect();
                let (weight, points) = (weights.len() as f64, Points::Weighted(extended, weights.clone()));
                shared.push(Patch { points, residuals, weight, term: patch.term, networks: patch.networks.clone() });
            }
        }
        let mut shared = Part::new(objective, shared)?;
        for (Part(engine, terms), has_own_losses) in [(plain, true), (&mut shared, false)] {
            let found = engine.evaluate(&ordinary.concat())?;
            losses.iter_mut().zip(&found.losses).filter(|_| has_own_losses).for_each(|(sum, loss)| *sum += loss);
            for (network, rows) in found.gradients.iter().enumerate().filter(|&(network, _)| !is_module(network)) {
                rows.iter().zip(&terms[network]).for_each(|(row, &term)| add(network, term, row));
            }
        }
        Ok(evaluation)
    }

    fn set_active(&mut self, patch: usize, active: bool) {
        let among_plain = self.mixed[..patch].iter().filter(|mixed| mixed.is_none()).count();
        match &mut self.mixed[patch] {
            Some(mixed) => mixed.is_active = active,
            None => self.plain.0.set_active(among_plain, active),
        }
    }
}
