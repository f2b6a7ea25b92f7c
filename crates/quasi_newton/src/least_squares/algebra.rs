//! The linear algebra that a step needs, apart from where the matrices are kept and how they are solved.

use faer::ColRef;

use super::iterative::Effort;
use super::problem::Problem;

/// Where JJᵀ is singular, a refinement gains only about two digits.
const MAX_REFINEMENTS: usize = 10;

/// The two sides of (JᵀJ + λI)⁻¹Jᵀ = Jᵀ(JJᵀ + λI)⁻¹.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// The normal matrix is JᵀJ.
    Parameters,
    /// The normal matrix is JJᵀ.
    Residuals,
}

/// Holds the Jacobian J of a problem `P`, and solves with its damped normal matrix. Only vectors pass in and out.
///
/// A step calls [`evaluate`](Self::evaluate) and [`assemble`](Self::assemble) once, and then
/// [`factorise`](Self::factorise) for each damping that it tries. Methods add their floating-point work to
/// `operations`.
pub trait Algebra<P: Problem + ?Sized> {
    /// Which normal matrix it solves with.
    fn space(&self) -> Space;

    /// The work of its iterations so far, if it iterates.
    fn effort(&self) -> Option<Effort> {
        None
    }

    /// Makes J the Jacobian at `x`.
    fn evaluate(&mut self, x: &[f64], problem: &mut P) -> Result<(), P::Error>;

    /// Writes the squared norm of each column of J.
    fn column_squares(&mut self, out: &mut [f64]) -> Result<(), P::Error>;

    /// Multiplies each column of J by its scale.
    fn scale_columns(&mut self, scales: &[f64]) -> Result<(), P::Error>;

    /// Does the work that all dampings share. Returns the trace of the normal matrix, which is the same in both spaces.
    fn assemble(&mut self, operations: &mut u64) -> Result<f64, P::Error>;

    /// Returns false if `lambda` is too small for the damped matrix to be numerically positive definite.
    fn factorise(&mut self, lambda: f64, operations: &mut u64) -> Result<bool, P::Error>;

    /// Multiplies `b` by the inverse of the damped normal matrix that was last factorised.
    fn divide(&mut self, b: &mut [f64], operations: &mut u64) -> Result<(), P::Error>;

    /// Writes `out = J v`.
    fn apply(&mut self, v: &[f64], out: &mut [f64], operations: &mut u64) -> Result<(), P::Error>;

    /// Writes `out = Jᵀ r`.
    fn apply_transposed(&mut self, r: &[f64], out: &mut [f64], operations: &mut u64) -> Result<(), P::Error>;
}

/// Writes the `out` that minimises |J out - target|² + λ|out|².
pub(super) fn solve<P: Problem + ?Sized>(
    algebra: &mut (impl Algebra<P> + ?Sized),
    target: &[f64],
    out: &mut [f64],
    operations: &mut u64,
) -> Result<(), P::Error> {
    match algebra.space() {
        Space::Parameters => {
            algebra.apply_transposed(target, out, operations)?;
            algebra.divide(out, operations)
        }
        Space::Residuals => {
            let mut unknowns = target.to_vec();
            algebra.divide(&mut unknowns, operations)?;
            algebra.apply_transposed(&unknowns, out, operations)
        }
    }
}

/// Replaces `b` by (JᵀJ + λI)⁻¹b, where `lambda` is that of the factor and J has `rows` rows.
pub(super) fn solve_normal<P: Problem + ?Sized>(
    algebra: &mut (impl Algebra<P> + ?Sized),
    rows: usize,
    lambda: f64,
    b: &mut [f64],
) -> Result<(), P::Error> {
    let uncounted = &mut 0;
    if algebra.space() == Space::Parameters {
        return algebra.divide(b, uncounted);
    }
    // Woodbury's identity gives (b - Jᵀu) / λ, where (JJᵀ + λI) u = Jb. With a small λ that difference cancels
    // almost wholly, so `b` keeps it while `u` is refined on what is left.
    let (mut u, mut change, mut explained) = (vec![0.0; rows], vec![0.0; rows], vec![0.0; b.len()]);
    let mut previous = f64::INFINITY;
    for _ in 0..=MAX_REFINEMENTS {
        algebra.apply(b, &mut change, uncounted)?;
        change.iter_mut().zip(&u).for_each(|(defect, u)| *defect -= lambda * u);
        let defect = ColRef::from_slice(&change).norm_l2();
        if defect >= previous {
            break;
        }
        previous = defect;
        algebra.divide(&mut change, uncounted)?;
        u.iter_mut().zip(&change).for_each(|(u, change)| *u += change);
        algebra.apply_transposed(&change, &mut explained, uncounted)?;
        b.iter_mut().zip(&explained).for_each(|(b, explained)| *b -= explained);
    }
    b.iter_mut().for_each(|entry| *entry /= lambda);
    Ok(())
}
