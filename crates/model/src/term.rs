//! The terms of the loss, by which the history and the verdict name their entries.

use seamline_problem::Problem;

/// A term of the loss. Surgery on a subdomain's parameters combines the terms that involve it (Table 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    /// The equations in a subdomain.
    Equation(usize),
    /// The boundary and point conditions of a subdomain.
    Boundary(usize),
    /// The coupling of two subdomains. It is one term, which both share.
    Interface([usize; 2]),
    /// The state of a subdomain at the first time of a slab.
    Initial(usize),
    /// The observations in a subdomain.
    Data(usize),
}

impl Term {
    /// The subdomains whose networks the term involves.
    pub fn subdomains(&self) -> &[usize] {
        match self {
            Self::Equation(q) | Self::Boundary(q) | Self::Initial(q) | Self::Data(q) => std::slice::from_ref(q),
            Self::Interface(pair) => pair,
        }
    }

    /// The names of its subdomains, such as `left|right`.
    pub fn place(&self, problem: &Problem) -> String {
        Vec::from_iter(self.subdomains().iter().map(|&q| problem.subdomains[q].name.as_str())).join("|")
    }

    /// A name such as `equation left` or `interface left|right`.
    pub fn name(&self, problem: &Problem) -> String {
        let kind = match self {
            Self::Equation(_) => "equation",
            Self::Boundary(_) => "boundary",
            Self::Interface(_) => "interface",
            Self::Initial(_) => "initial",
            Self::Data(_) => "data",
        };
        format!("{kind} {}", self.place(problem))
    }
}
