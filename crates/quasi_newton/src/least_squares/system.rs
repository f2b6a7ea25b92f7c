//! The damped normal equations, in the smaller of the parameter and residual spaces.

use faer::ColRef;
use rayon::prelude::*;

use super::jacobian::Jacobian;
use super::problem::Structure;
use super::tiled::Tiled;
use super::tiling::{Pattern, Strip};

/// Where JJᵀ is singular, a refinement gains only about two digits.
const MAX_REFINEMENTS: usize = 10;

/// The two sides of (JᵀJ + λI)⁻¹Jᵀ = Jᵀ(JJᵀ + λI)⁻¹.
#[derive(Clone, Copy)]
enum Space {
    Parameters,
    Residuals,
}

/// The shape of a [`System`], known before anything large is allocated.
pub(super) struct Plan {
    space: Space,
    pattern: Pattern,
}

impl Plan {
    pub(super) fn new(structure: &Structure) -> Self {
        // Ordering is cubic in the nodes, so blocks serve as nodes only up to the limit on groups.
        if structure.residuals() < structure.parameters() && structure.blocks.len() <= Structure::MAX_GROUPS {
            let mut cliques = vec![Vec::new(); structure.groups.len()];
            for (index, block) in structure.blocks.iter().enumerate() {
                let groups = block.groups.iter().filter(|&&group| structure.groups[group] > 0);
                groups.for_each(|&group| cliques[group].push(index));
            }
            Self { space: Space::Residuals, pattern: Pattern::new(&structure.block_sizes(), &cliques) }
        } else {
            let blocks = structure.blocks.iter().filter(|block| block.rows > 0);
            let cliques: Vec<_> = blocks.map(|block| block.groups.clone()).collect();
            Self { space: Space::Parameters, pattern: Pattern::new(&structure.groups, &cliques) }
        }
    }

    /// The numbers that the system will hold.
    pub(super) fn entries(&self) -> u128 {
        self.pattern.entries()
    }

    pub(super) fn allocate(self) -> System {
        let strips = self.pattern.strips();
        System {
            space: self.space,
            gram: Tiled::new(&strips, &self.pattern.coupled),
            factor: Tiled::new(&strips, &self.pattern.filled),
            unknowns: vec![0.0; strips.iter().map(|strip| strip.range.len()).sum()],
            strips,
        }
    }
}

/// JᵀJ or JJᵀ, and the Cholesky factor of its latest damping. Every method adds its work to `operations`.
pub(super) struct System {
    space: Space,
    strips: Vec<Strip>,
    gram: Tiled,
    factor: Tiled,
    unknowns: Vec<f64>,
}

impl System {
    /// Forms the matrix and returns the trace, which is the same in both spaces.
    pub(super) fn assemble(&mut self, jacobian: &Jacobian, operations: &mut u64) -> f64 {
        let operator = match self.space {
            Space::Parameters => jacobian.transposed(),
            Space::Residuals => jacobian.direct(),
        };
        *operations += self.gram.tiles_mut().map(|tile| operator.gram(&self.strips, tile)).sum::<u64>();
        self.gram.diagonal().sum()
    }

    /// Returns false if `lambda` is too small for the damped matrix to be numerically positive definite.
    pub(super) fn factorise(&mut self, lambda: f64, operations: &mut u64) -> bool {
        self.factor.factorise(&self.gram, lambda, operations)
    }

    /// Writes the `out` that minimises |J out - target|² + λ|out|².
    pub(super) fn solve(&mut self, jacobian: &Jacobian, target: &[f64], out: &mut [f64], operations: &mut u64) {
        match self.space {
            Space::Parameters => {
                *operations += jacobian.transposed().apply(target, out);
                *operations += self.factor.solve(&self.strips, out);
            }
            Space::Residuals => {
                self.unknowns.copy_from_slice(target);
                *operations += self.factor.solve(&self.strips, &mut self.unknowns);
                *operations += jacobian.transposed().apply(&self.unknowns, out);
            }
        }
    }

    /// Replaces `b` by (JᵀJ + λI)⁻¹b, where `lambda` is that of the factor.
    pub(super) fn solve_normal(&mut self, jacobian: &Jacobian, lambda: f64, b: &mut [f64]) {
        if let Space::Parameters = self.space {
            self.factor.solve(&self.strips, b);
            return;
        }
        // Woodbury's identity gives (b - Jᵀu) / λ, where (JJᵀ + λI) u = Jb. With a small λ that difference cancels
        // almost wholly, so `b` keeps it while `u` is refined on what is left.
        let (mut u, mut explained) = (vec![0.0; self.unknowns.len()], vec![0.0; b.len()]);
        let mut previous = f64::INFINITY;
        for _ in 0..=MAX_REFINEMENTS {
            jacobian.direct().apply(b, &mut self.unknowns);
            self.unknowns.iter_mut().zip(&u).for_each(|(defect, u)| *defect -= lambda * u);
            let defect = ColRef::from_slice(&self.unknowns).norm_l2();
            if defect >= previous {
                break;
            }
            previous = defect;
            self.factor.solve(&self.strips, &mut self.unknowns);
            u.iter_mut().zip(&self.unknowns).for_each(|(u, change)| *u += change);
            jacobian.transposed().apply(&self.unknowns, &mut explained);
            b.iter_mut().zip(&explained).for_each(|(b, explained)| *b -= explained);
        }
        b.iter_mut().for_each(|entry| *entry /= lambda);
    }
}
