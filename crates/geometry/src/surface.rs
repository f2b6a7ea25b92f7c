//! Oriented, named pieces of faces.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::patch::{Patch, merge_rectangles};
use crate::{Bounds, Point};

/// A piece of one face or of a mesh, with a normal: a point in 1D, a curve in 2D and a surface in 3D.
#[derive(Clone)]
pub struct Surface {
    pub(crate) patch: Patch,
    /// 1 if the surface faces the same way as its patch, and otherwise -1.
    pub(crate) sign: f64,
    pub(crate) names: BTreeSet<String>,
    pub(crate) tolerance: f64,
}

impl Surface {
    /// The number of axes of the space that the surface lies in.
    pub fn dimension(&self) -> usize {
        self.patch.dimension()
    }

    /// The length or area, or 1 for a point.
    pub fn measure(&self) -> f64 {
        self.patch.measure()
    }

    /// A box that holds the surface. It is tight except for a trimmed face in 3D.
    pub fn bounds(&self) -> Bounds {
        self.patch.bounds()
    }

    /// Whether the surface lies on the boundary of a shape with this name.
    pub fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The names of all shapes on whose boundary the surface lies, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The flat bounds and the normal, if this is a whole axis-aligned point, segment or rectangle.
    pub fn as_box(&self) -> Option<(Bounds, Point)> {
        match self.patch {
            Patch::Aligned { bounds, axis } => Some((bounds, Point::ith(axis, self.sign))),
            _ => None,
        }
    }

    /// Whether the surface is made of a mesh's facets or of a large polygon's edges, so that its normal may jump.
    pub fn is_faceted(&self) -> bool {
        matches!(self.patch, Patch::Sheets(_))
    }

    /// The facets of a [faceted](Self::is_faceted) surface, on each of which [`Self::at`] is smooth. Others have none.
    pub fn facets(&self) -> impl Iterator<Item = Self> {
        let sheets = if let Patch::Sheets(sheets) = &self.patch { &sheets[..] } else { &[] };
        let facet = |patch: &Patch| Self { patch: patch.clone(), names: self.names.clone(), ..*self };
        sheets.iter().flat_map(|sheet| &sheet.patches).map(facet)
    }

    /// Maps the unit square to a point and its unit normal, evenly by measure.
    ///
    /// A curve uses only the first fraction, and a point neither. The result is `None` only in 3D,
    /// for the rare fractions that miss a trimmed face at one of its tips.
    pub fn at(&self, fractions: [f64; 2]) -> Option<(Point, Point)> {
        let (point, normal) = self.patch.at(fractions)?;
        Some((point, self.sign * normal))
    }

    /// Joins neighbouring pieces that face the same way and have the same names.
    pub(crate) fn merge(surfaces: Vec<Self>) -> Vec<Self> {
        let (mut aligned, mut others) = (Vec::new(), Vec::<Self>::new());
        for mut surface in surfaces {
            while let Some((i, joined)) =
                others.iter().enumerate().find_map(|(i, other)| Some((i, other.join(&surface)?)))
            {
                others.remove(i);
                surface = joined;
            }
            if surface.as_box().is_some() { &mut aligned } else { &mut others }.push(surface);
        }
        let mut merged = Self::merge_aligned(aligned);
        merged.append(&mut others);
        merged
    }

    fn join(&self, other: &Self) -> Option<Self> {
        let patch = self.patch.join(&other.patch).or_else(|| other.patch.join(&self.patch))?;
        (self.sign == other.sign && self.names == other.names).then(|| Self { patch, ..self.clone() })
    }

    fn merge_aligned(surfaces: Vec<Self>) -> Vec<Self> {
        let Some(tolerance) = surfaces.first().map(|surface| surface.tolerance) else { return surfaces };
        let mut planes = BTreeMap::<_, Vec<_>>::new();
        for Self { patch, sign, names, .. } in surfaces {
            if let Patch::Aligned { bounds, axis } = patch {
                let plane = (axis, sign as i8, bounds.lower[axis].to_bits(), names);
                planes.entry(plane).or_default().push(bounds);
            }
        }
        let mut merged = Vec::new();
        for ((axis, sign, _, names), rectangles) in planes {
            merged.extend(merge_rectangles(&rectangles, axis).into_iter().map(|bounds| Self {
                patch: Patch::Aligned { bounds, axis },
                sign: sign.into(),
                names: names.clone(),
                tolerance,
            }));
        }
        merged
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Surface")
            .field("bounds", &self.bounds())
            .field("measure", &self.measure())
            .field("names", &self.names)
            .finish_non_exhaustive()
    }
}
