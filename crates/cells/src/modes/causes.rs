//! Where the errors of the modes come from.
//!
//! A sum of modes solves `(A - σ B) u = B f`, with `f` the sum of each mode times its `λ - σ`. That is an ordinary problem
//! with a source, so its error is traced as any other's.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::level::Comparison;
use super::pencil::ShiftInvert;
use crate::answer::Source;
use crate::budget::{Budget, Failure};
use crate::dense::{add_scaled, largest};
use crate::measure::{FirstStep, Leftover};
use crate::mesh::Shape;
use crate::newton::Root;
use crate::space::Loads;

/// The causes of the errors are sought for this many random sums of the modes, since each search is a solve.
const SUMS: usize = 3;

/// What the sums of the modes have shown.
pub(super) struct Causes<'s> {
    /// By cell, the error that refining it would remove.
    pub(super) sources: Vec<f64>,
    /// Those of the sum with the largest error.
    pub(super) shapes: Vec<Shape>,
    pub(super) source: Source,
    /// The relative errors that the richer space's misfits and its violations of the constraints stand for.
    pub(super) floor: f64,
    pub(super) violation: f64,
    /// The last sum in the richer space.
    pub(super) root: Root<'s>,
}

impl<'s> Causes<'s> {
    /// `errors` has the relative error of each field in each mode.
    pub(super) fn new(
        operator: ShiftInvert<'s>,
        compared: &[Comparison],
        errors: &[Vec<f64>],
        budget: &Budget,
    ) -> Result<Self, Failure> {
        let ShiftInvert { mass, shift, mut linearised, .. } = operator;
        let rich = mass.space;
        let mut rng = ChaCha8Rng::seed_from_u64(rich.len() as u64);
        let mut sources = vec![0.0; rich.mesh.len()];
        let mut worst: Option<(f64, Vec<Shape>)> = None;
        let [mut floor, mut violation] = [0.0f64; 2];
        let sums = SUMS.min(compared.len());
        for number in 0.. {
            let [mut sum, mut source] = [(); 2].map(|()| vec![0.0; rich.len()]);
            for (mode, errors) in compared.iter().zip(errors).skip(number).step_by(sums) {
                // A mode counts for as much as its residual is magnified in its errors.
                let magnification = (largest(errors.iter().copied()) / mode.defect.max(f64::EPSILON)).clamp(1.0, 100.0);
                let weight = if rng.random() { magnification } else { -magnification };
                add_scaled(&mut sum, weight, &mode.own.function);
                add_scaled(&mut source, weight * (mode.own.value.re - shift), &mode.own.function);
            }
            let size = linearised.norm(&sum);
            sum.iter_mut().chain(&mut source).for_each(|coefficient| *coefficient /= size);
            let mut loads = Loads { unknowns: vec![shift], offsets: mass.times(&source) };
            // Both spaces' eigenvalues lack what their points miss of an infinite coefficient.
            if let Some(missed) = rich.missed(&sum, &loads.unknowns, budget)? {
                floor = floor.max(linearised.norm(&linearised.solve(&missed, 1e-2, budget)?.function));
                loads.add(&missed);
            }
            let step = FirstStep::with(linearised, sum, &loads, 1e-6, budget)?;
            let function = step.end();
            let mut own = step.sources(&step.linearised.mean_scales(), budget)?;
            let shapes = Shape::all(rich, &function, |cell| &step.linearised.scales[cell], &step.foci);
            let root = Root { function, linearised: step.linearised, last: step.correction };
            let leftover = Leftover::new(&root, &loads, budget)?;
            leftover.add_to(&mut own);
            leftover.add_violations_to(&mut own);
            add_scaled(&mut sources, size, &own);
            floor = floor.max(leftover.floor());
            violation = violation.max(leftover.violation());
            let total = size * own.iter().sum::<f64>();
            let (total, shapes) = worst.take().filter(|(most, _)| *most > total).unwrap_or((total, shapes));
            if number + 1 == sums {
                return Ok(Self { source: leftover.source(rich, &sources), sources, shapes, floor, violation, root });
            }
            worst = Some((total, shapes));
            linearised = root.linearised;
        }
        unreachable!("the last sum returns")
    }
}
