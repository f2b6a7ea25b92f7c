//! The jumps across an interface that are to vanish.

use seamline_problem::{ConditionKind, Contact, Coupling, InterfaceCondition, Problem};

use crate::misfit::{Misfit, Role};

/// Which conditions tie subdomains together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Couplings {
    /// The subdomains are looked at one by one.
    None,
    /// Those that define the solution, by which it is judged.
    Defining,
    /// Those that the file lists for training, or else those that suit it.
    Training,
}

/// The misfits between two subdomains.
pub(super) fn jumps(problem: &Problem, between: [usize; 2], couplings: Couplings, contact: Contact) -> Vec<Misfit> {
    let listed = |coupling: &Coupling| {
        let role = match coupling {
            Coupling::Value => Role::ValueJump,
            Coupling::Residual => Role::ResidualJump,
            _ => Role::DerivativeJump,
        };
        let conditions = problem.coupling_conditions(between, contact, coupling).into_iter();
        conditions.map(move |condition| Misfit { role, formula: condition.formula })
    };
    match (couplings, &problem.interfaces.couplings) {
        (Couplings::None, _) => Vec::new(),
        (Couplings::Defining, _) => problem.interface_conditions(between, contact).into_iter().map(misfit).collect(),
        (Couplings::Training, None) => problem.training_conditions(between, contact).into_iter().map(misfit).collect(),
        (Couplings::Training, Some(list)) => list.iter().flat_map(listed).collect(),
    }
}

fn misfit(condition: InterfaceCondition) -> Misfit {
    let role = match condition.kind {
        ConditionKind::Value => Role::ValueJump,
        ConditionKind::Derivative => Role::DerivativeJump,
    };
    Misfit { role, formula: condition.formula }
}
