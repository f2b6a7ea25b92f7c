//! What the coefficients say of the eigenvalues before any is computed.
//!
//! With the coefficients frozen at a point, a wave `exp(i k x)` in one field has the eigenvalue `A(k) / B(k)`. That shows
//! which way the eigenvalues run, where the search for the lowest must start, and which cells are too wide to hold a mode.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use faer::c64;
use seamline_expr::Partial;

use super::pencil::{Mass, stiffness};
use crate::mesh::ENRICHMENT;
use crate::misfits::Term;
use crate::sites::{Kind, Site};
use crate::space::Space;

/// A mode that clings to a wall lies this much lower in a corner of 30 degrees than on a flat wall: `1 / sin²(15°)`.
const IN_A_CORNER: f64 = 15.0;

/// Each wavenumber that is tried is this many times the one before.
const WAVE_RATIO: f64 = 1.3;

/// A coupling is raised by this factor, which covers a lower eigenvalue between two of those waves.
const BETWEEN_WAVES: f64 = 1.02;

/// Waves are tried at so many points of a cell, and a constant at all of them.
const POINTS_FOR_WAVES: usize = 8;

/// The frozen equations of one space.
pub(super) struct Symbol<'s> {
    space: &'s Space<'s>,
    /// By cell, one for each equation that has the eigenvalue.
    cells: Vec<Vec<Diagonal>>,
    /// 1 if the eigenvalues run to plus infinity, and -1 if to minus infinity. `None` if they run both ways, or it is not clear.
    pub(super) direction: Option<f64>,
}

/// Derivatives of one field, each with its coefficient at the points of a cell.
struct Terms(Vec<(Partial, Vec<f64>)>);

/// The terms of one equation in the field that the eigenvalue multiplies there.
struct Diagonal {
    field: usize,
    stiffness: Terms,
    mass: Terms,
    /// The other fields that the eigenvalue multiplies anywhere, each with its terms in this equation.
    couplings: Vec<(usize, Terms)>,
}

impl Terms {
    /// The terms that a wave along an axis feels, each with its order.
    fn along(&self, axis: usize) -> impl Iterator<Item = (usize, &[f64])> {
        let felt = self.0.iter().filter(move |(partial, _)| partial.order() == usize::from(partial.0[axis]));
        felt.map(|(partial, values)| (partial.order(), &values[..])).filter(|(_, own)| own.iter().any(|&x| x != 0.0))
    }

    /// The factor by which they multiply a wave. `frozen` gives one value for a coefficient.
    fn on_wave(&self, axis: usize, wavenumber: f64, frozen: impl Fn(&[f64]) -> f64) -> c64 {
        self.along(axis).map(|(order, values)| c64::new(0.0, wavenumber).powi(order as i32) * frozen(values)).sum()
    }
}

impl Diagonal {
    fn all(site: &Site, mass: &[(Term, Vec<f64>)]) -> Vec<Self> {
        let stiffness = Vec::from_iter(site.misfits.terms.iter().copied().zip(stiffness(site)));
        let of_equation = |equation: usize| {
            let field = mass.iter().find(|(term, _)| term.misfit == equation)?.0.input.index;
            let of_field = |terms: &[(Term, Vec<f64>)], field: usize| {
                let own = terms.iter().filter(|(term, _)| term.misfit == equation && term.input.index == field);
                Terms(own.map(|(term, values)| (term.input.partial, values.clone())).collect())
            };
            let others =
                BTreeSet::from_iter(mass.iter().map(|(term, _)| term.input.index).filter(|&other| other != field));
            let couplings = others.into_iter().map(|other| (other, of_field(&stiffness, other))).collect();
            Some(Self { field, stiffness: of_field(&stiffness, field), mass: of_field(mass, field), couplings })
        };
        (0..site.misfits.list.len()).filter_map(of_equation).collect()
    }

    /// The real part of the eigenvalue of a wave.
    fn eigenvalue(&self, axis: usize, wavenumber: f64, frozen: impl Fn(&[f64]) -> f64) -> f64 {
        (self.stiffness.on_wave(axis, wavenumber, &frozen) / self.mass.on_wave(axis, wavenumber, &frozen)).re
    }

    /// If short waves along an axis have ever larger eigenvalues, then the power of the wavenumber and at each point the factor.
    fn growth(&self, axis: usize) -> Option<(usize, Vec<f64>)> {
        let (order, stiffness) = self.stiffness.along(axis).max_by_key(|(order, _)| *order)?;
        let (mass_order, mass) = self.mass.along(axis).max_by_key(|(order, _)| *order)?;
        let power = order.checked_sub(mass_order).filter(|&power| power > 0)?;
        let sign = [1.0, f64::NAN, -1.0, f64::NAN][power % 4];
        Some((power, stiffness.iter().zip(mass).filter(|(_, b)| **b != 0.0).map(|(a, b)| sign * a / b).collect()))
    }

    /// How far the other fields can move the eigenvalue of a wave, by Gershgorin's theorem.
    fn coupling(&self, all: &[Self], axis: usize, wavenumber: f64, frozen: impl Fn(&[f64]) -> f64) -> f64 {
        let towards = |from: &Self, to: &Self| {
            let on_wave = |terms: &Terms| terms.on_wave(axis, wavenumber, &frozen).norm();
            let coupling = from.couplings.iter().find(|(field, _)| *field == to.field);
            coupling.map_or(0.0, |(_, terms)| on_wave(terms) / on_wave(&from.mass))
        };
        let radii = all.iter().map(|other| (towards(self, other) * towards(other, self)).sqrt());
        radii.filter(|radius| radius.is_finite()).sum()
    }

    /// Whether a wave along an axis can have a lower eigenvalue than a constant has.
    fn has_dip(&self, axis: usize) -> bool {
        let even_orders = self.stiffness.along(axis).filter(|(order, _)| order % 2 == 0 && *order > 0).count();
        let is_coupled = self.couplings.iter().any(|(_, terms)| terms.along(axis).any(|(order, _)| order > 0));
        even_orders > 1 || is_coupled || self.mass.along(axis).all(|(order, _)| order > 0)
    }
}

impl<'s> Symbol<'s> {
    pub(super) fn new(mass: &Mass<'s>) -> Self {
        let space = mass.space;
        let cells = (0..space.mesh.len()).map(|cell| Diagonal::all(&space.sites[cell], &mass.at(cell).terms));
        let mut symbol = Self { space, cells: cells.collect(), direction: None };
        let diagonals = symbol.cells.iter().flatten();
        let growths = diagonals.flat_map(|diagonal| symbol.axes().filter_map(|axis| diagonal.growth(axis)));
        let factors = Vec::from_iter(growths.flat_map(|(_, factors)| factors).filter(|&factor| factor != 0.0));
        let agrees = |sign: &f64| !factors.is_empty() && factors.iter().all(|factor| sign * factor > 0.0);
        symbol.direction = [1.0, -1.0].into_iter().find(agrees);
        symbol
    }

    fn axes(&self) -> std::ops::Range<usize> {
        0..self.space.formulation.dimension
    }

    /// The wavenumber of half a wave across the domain.
    fn longest_wave(&self) -> f64 {
        PI / self.space.formulation.geometry.bounds().diagonal()
    }

    /// The least eigenvalue that the highest derivatives give the longest wave anywhere, if they give any.
    pub(super) fn spacing(&self) -> Option<f64> {
        let diagonals = self.cells.iter().flatten();
        let growths = diagonals.flat_map(|diagonal| self.axes().filter_map(|axis| diagonal.growth(axis)));
        let typical = |(power, factors): (usize, Vec<f64>)| {
            let mean = factors.iter().map(|factor| factor.abs()).sum::<f64>() / factors.len() as f64;
            mean * self.longest_wave().powi(power as i32)
        };
        growths.map(typical).filter(|spacing| spacing.is_normal()).reduce(f64::min)
    }

    /// A bound below all eigenvalues times `direction`: the least of any wave at any point, or of one that clings to a face.
    pub(super) fn floor(&self, direction: f64) -> f64 {
        let wavenumbers = Vec::from_iter((-17..43).map(|step| WAVE_RATIO.powi(step) * self.longest_wave()));
        let mut floor = f64::INFINITY;
        for (diagonals, site) in self.cells.iter().zip(&self.space.sites) {
            for (diagonal, axis) in diagonals.iter().flat_map(|own| self.axes().map(move |axis| (own, axis))) {
                let constants = (0..site.len()).map(|point| (point, 0.0));
                let some_points = (0..site.len()).step_by(site.len().div_ceil(POINTS_FOR_WAVES));
                let waves =
                    some_points.flat_map(|point| wavenumbers.iter().map(move |&wavenumber| (point, wavenumber)));
                for (point, wavenumber) in
                    constants.chain(diagonal.has_dip(axis).then_some(waves).into_iter().flatten())
                {
                    let frozen = |values: &[f64]| values[point];
                    let coupling = BETWEEN_WAVES * diagonal.coupling(diagonals, axis, wavenumber, frozen);
                    let least = direction * diagonal.eigenvalue(axis, wavenumber, frozen) - coupling;
                    floor = if least.is_finite() { floor.min(least) } else { floor };
                }
            }
        }
        let clinging = self.clinging().map(|(cell, wavenumber)| {
            let growths = self.cells[cell].iter().flat_map(|own| self.axes().filter_map(|axis| own.growth(axis)));
            let each = growths.flat_map(|(power, factors)| {
                factors.into_iter().map(move |factor| factor.abs() * wavenumber.powi(power as i32))
            });
            IN_A_CORNER * each.fold(0.0, f64::max)
        });
        (if floor.is_finite() { floor } else { 0.0 }) - clinging.fold(0.0, f64::max)
    }

    /// The cells beside a condition such as `dn(u) = κ u` with `κ > 0`, each with that `κ`. A mode can cling to such a
    /// face, and fall off as `exp(-κ distance)`.
    fn clinging(&self) -> impl Iterator<Item = (usize, f64)> {
        let faces = self.space.sites.iter().filter(|site| matches!(site.kind, Kind::Wall | Kind::Face));
        faces.flat_map(|site| {
            let terms = Vec::from_iter(site.misfits.terms.iter().zip(stiffness(site)));
            let mut fastest: f64 = 0.0;
            for (flux, _) in terms.iter().filter(|(term, _)| term.input.side == 0 && term.input.partial.order() == 1) {
                let own =
                    terms.iter().filter(|(term, _)| term.misfit == flux.misfit && term.input.index == flux.input.index);
                for point in 0..site.len() {
                    let [mut of_value, mut of_slope] = [0.0; 2];
                    for (Term { input, .. }, values) in own.clone() {
                        let normals = site.rule.points.normals.iter().enumerate();
                        let mut along =
                            normals.filter(|(axis, _)| input.side == 0 && input.partial == Partial::along(*axis));
                        of_slope += along.next().map_or(0.0, |(_, normal)| normal[point] * values[point]);
                        of_value += if input.partial == Partial::VALUE { values[point] } else { 0.0 };
                    }
                    fastest = fastest.max(Some(-of_value / of_slope).filter(|rate| rate.is_finite()).unwrap_or(0.0));
                }
            }
            site.sides.iter().map(move |side| (side.index, fastest)).filter(|(_, rate)| *rate > 0.0)
        })
    }

    /// By cell, the axes along which even the richer space could not hold a mode with an eigenvalue up to `highest`.
    ///
    /// A mode that neither space holds would be missed by both, and their difference would not show it.
    pub(super) fn too_wide(&self, highest: f64) -> Vec<Vec<usize>> {
        let mut rates = vec![0.0f64; self.cells.len()];
        self.clinging().for_each(|(cell, rate)| rates[cell] = rates[cell].max(rate));
        let in_cell = |cell: usize| {
            let element = &self.space.mesh[cell];
            let degree = (element.cell.degree + ENRICHMENT) as f64;
            let mean = |values: &[f64]| self.space.sites[cell].mean(values, |x| x);
            let is_too_wide = |&axis: &usize| {
                // A wave takes about 4.5 degrees, and a layer at the end of a cell the root of its thinness.
                let finest = 1.4 * degree / element.width(axis);
                let misses_wave = |diagonal: &Diagonal| {
                    let sign = diagonal.growth(axis).map_or(0.0, |(_, factors)| factors.iter().sum::<f64>().signum());
                    sign * (diagonal.eigenvalue(axis, finest, mean) - highest) < 0.0
                };
                self.cells[cell].iter().any(misses_wave) || rates[cell] * element.width(axis) > degree * degree / 2.0
            };
            self.axes().filter(is_too_wide).collect()
        };
        (0..self.cells.len()).map(in_cell).collect()
    }
}
