//! Points on the faces of a geometry that move with them as a range changes the shapes.

use seamline_geometry::{Decomposition, Point, Surface};

/// About how many landmarks a geometry of one, two or three dimensions gets.
const LANDMARKS: [usize; 4] = [0, 0, 192, 480];

/// The positions of the landmarks, one after the other, each with a number for each coordinate.
pub type Outline = Vec<f64>;

/// Places that can be found again in any geometry with the same faces.
#[derive(Clone, Debug)]
pub struct Landmarks {
    faces: usize,
    places: Vec<Place>,
}

#[derive(Clone, Copy, Debug)]
enum Place {
    /// The number of a face, and the fractions along it.
    OnFace(usize, [f64; 2]),
    /// The fractions along the box around the whole domain.
    OnBounds([f64; 3]),
}

impl Landmarks {
    /// Spreads landmarks over a geometry: half of them evenly by face, and half by length or area.
    pub fn new(geometry: &Decomposition) -> Self {
        let dimension = geometry.dimension();
        let faces = faces(geometry);
        let measure: f64 = faces.iter().map(Surface::measure).sum();
        let mut places = Vec::new();
        for (number, face) in faces.iter().enumerate().filter(|(_, face)| !is_trimmed_plane(face)) {
            let share = (face.measure() / measure).midpoint(1.0 / faces.len() as f64);
            let count = share * LANDMARKS[dimension] as f64;
            // A mesh has more faces than there are landmarks, so only some get any.
            if dimension == 1 || count >= 1.0 || number % (1.0 / count) as usize == 0 {
                places.extend(fractions(dimension, count).into_iter().map(|at| Place::OnFace(number, at)));
            }
        }
        if faces.iter().any(is_trimmed_plane) {
            places.extend((0..8).map(|bits| Place::OnBounds([0, 1, 2].map(|axis| f64::from(bits >> axis & 1)))));
        }
        // Faces share their ends, and an interpolant cannot have two nodes in one place.
        let mut taken: Vec<Point> = Vec::new();
        let apart = 100.0 * geometry.tolerance();
        places.retain(|place| {
            let point = place.find(geometry, &faces);
            let new = point.filter(|point| taken.iter().all(|other| (other - point).norm() > apart));
            taken.extend(new);
            new.is_some()
        });
        Self { faces: faces.len(), places }
    }

    /// Where the landmarks lie in a geometry; `None` if it has other faces.
    pub fn outline(&self, geometry: &Decomposition) -> Option<Outline> {
        let faces = Some(faces(geometry)).filter(|faces| faces.len() == self.faces)?;
        let points: Option<Vec<Point>> = self.places.iter().map(|place| place.find(geometry, &faces)).collect();
        Some(points?.iter().flat_map(|point| point.iter().take(geometry.dimension()).copied()).collect())
    }
}

impl Place {
    fn find(self, geometry: &Decomposition, faces: &[Surface]) -> Option<Point> {
        match self {
            Self::OnBounds(fractions) => Some(geometry.bounds().at(&fractions)),
            // Fractions at the very tip of a trimmed face may miss it.
            Self::OnFace(face, fractions) => [0.0, 1e-6, 1e-3].into_iter().find_map(|inset| {
                Some(faces[face].at(fractions.map(|fraction| fraction + inset * (1.0 - 2.0 * fraction)))?.0)
            }),
        }
    }
}

/// The smooth pieces of the boundary and the interfaces.
fn faces(geometry: &Decomposition) -> Vec<Surface> {
    let pieces = |face: &Surface| if face.is_faceted() { face.facets().collect() } else { vec![face.clone()] };
    geometry.faces().flat_map(|(_, face)| pieces(face)).collect()
}

/// Whether a face is a plane in space with a hole or a curved edge. Its fractions jump across a hole, so its landmarks
/// would not move smoothly. It follows those of its neighbours.
fn is_trimmed_plane(face: &Surface) -> bool {
    let bounds = face.bounds();
    face.dimension() == 3 && face.as_box().is_none() && (0..3).any(|axis| bounds.is_flat(axis))
}

/// About so many fractions along a face, with its ends.
fn fractions(dimension: usize, count: f64) -> Vec<[f64; 2]> {
    let steps = (if dimension == 3 { count.sqrt() - 1.0 } else { count }).round().max(1.0) as u32;
    let along =
        |is_used: bool| (0..=if is_used { steps } else { 0 }).map(move |step| f64::from(step) / f64::from(steps));
    along(dimension > 1).flat_map(|first| along(dimension > 2).map(move |second| [first, second])).collect()
}
