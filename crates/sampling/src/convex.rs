//! Points in a box or a ball with any number of axes, and on its faces.

use rand::{Rng, RngExt};
use seamline_geometry::Convex;

use crate::Cloud;

/// Their square roots are the steps of Richtmyer's sequence. There is one for each fraction of a ball of 16 axes in time.
const PRIMES: [u8; 18] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61];

/// The volume of a [`Convex`] or one of its faces, over any interval of time.
#[derive(Clone, Copy, Debug)]
pub struct Stratum<'a> {
    /// The shape.
    pub convex: &'a Convex,
    /// `None` for the volume.
    pub face: Option<usize>,
    /// The first and the last time, which may be the same.
    pub span: Option<[f64; 2]>,
}

impl<'a> Stratum<'a> {
    /// The whole volume.
    pub fn volume(convex: &'a Convex, span: Option<[f64; 2]>) -> Self {
        Self { convex, face: None, span }
    }

    /// Each face.
    pub fn faces(convex: &'a Convex, span: Option<[f64; 2]>) -> impl Iterator<Item = Self> {
        (0..convex.faces()).map(move |face| Self { convex, face: Some(face), span })
    }

    /// The least and the greatest value of each coordinate of the shape, and then of any time.
    pub fn intervals(&self) -> Vec<[f64; 2]> {
        self.convex.intervals().iter().copied().chain(self.span).collect()
    }

    /// Independent and uniform points. On a face they have normals.
    pub fn random(&self, count: usize, rng: &mut impl Rng) -> Cloud {
        self.mapped(count, |_, _| rng.random())
    }

    /// Points for quadrature with equal weights: Richtmyer's sequence, shifted at random and then folded, so that a
    /// smooth integrand becomes periodic. Each point is uniform, so separate draws give independent estimates.
    ///
    /// # Panics
    /// With more than 16 axes of space.
    pub fn even(&self, count: usize, rng: &mut impl Rng) -> Cloud {
        let shifts = PRIMES.map(|_| rng.random::<f64>());
        let steps = PRIMES.map(|prime| f64::from(prime).sqrt().fract());
        self.mapped(count, |point, index| (2.0 * (shifts[index] + point as f64 * steps[index]).fract() - 1.0).abs())
    }

    /// The nearest point of the stratum to each of some points. On a face they have normals.
    pub fn nearest(&self, points: impl IntoIterator<Item = Vec<f64>>) -> Cloud {
        let dimension = self.convex.dimension();
        let mut cloud = Cloud::new(vec![Vec::new(); dimension + self.span.iter().len()]);
        cloud.normals.resize(self.face.map_or(0, |_| dimension), Vec::new());
        let mut normal = vec![0.0; dimension];
        for mut point in points {
            self.convex.project(self.face, &mut point);
            if let Some([first, last]) = self.span {
                point[dimension] = point[dimension].clamp(first, last);
            }
            cloud.coordinates.iter_mut().zip(&point).for_each(|(column, &x)| column.push(x));
            if let Some(face) = self.face {
                self.convex.normal(face, &point, &mut normal);
                cloud.normals.iter_mut().zip(&normal).for_each(|(column, &x)| column.push(x));
            }
        }
        cloud
    }

    /// `fraction` gives each point's coordinates in the unit cube, one by one.
    fn mapped(&self, count: usize, mut fraction: impl FnMut(usize, usize) -> f64) -> Cloud {
        let mut fractions = vec![0.0; self.convex.fractions()];
        self.nearest((0..count).map(|number| {
            fractions.iter_mut().enumerate().for_each(|(index, own)| *own = fraction(number, index));
            let mut point = vec![0.0; self.convex.dimension()];
            self.convex.at(self.face, &fractions, &mut point);
            point.extend(self.span.map(|[first, last]| first + (last - first) * fraction(number, fractions.len())));
            point
        }))
    }
}
