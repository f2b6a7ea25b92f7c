//! Holes, around which a solution varies on the hole's own scale.

use seamline_geometry::Point;
use seamline_nets::Corner;
use seamline_pde_zoo::Problem;

/// A hole is a network input like a corner, with its apex at the centre. Its disturbance falls as this power of the distance.
const HOLE_EXPONENT: f64 = -1.0;

/// The centres of the circles that a plane subdomain's sides bend around: holes, notches and inclusions.
pub(super) fn holes(problem: &Problem, subdomain: usize) -> impl Iterator<Item = Corner> {
    let region = &problem.geometry.regions()[subdomain];
    let interfaces =
        problem.geometry.interfaces().iter().filter(move |interface| interface.between.contains(&subdomain));
    let seams = interfaces.flat_map(move |seam| seam.surfaces.iter().map(move |s| (s, seam.between[0] == subdomain)));
    let sides = problem.geometry.boundary(subdomain).iter().map(|surface| (surface, true)).chain(seams);
    sides.filter(|(surface, _)| surface.dimension() == 2).filter_map(move |(surface, faces_out)| {
        let [(a, normal), (b, _), (c, _)] =
            [surface.at([0.5, 0.0])?, surface.at([1.0 / 6.0, 0.0])?, surface.at([5.0 / 6.0, 0.0])?];
        // The centre of the circle through three points of the side.
        let b = b - a;
        let c = c - a;
        let to_centre =
            (b * c.norm_squared() - c * b.norm_squared()).cross(&c.cross(&b)) / (2.0 * b.cross(&c).norm_squared());
        let centre = a + to_centre;
        let radius = to_centre.norm();
        let near = |turn: i32| centre + Point::new(f64::from(turn).cos(), f64::from(turn).sin(), 0.0) * 0.3 * radius;
        let is_clear = !region.contains(&centre) && !(0..7).any(|turn| region.contains(&near(turn)));
        (radius < 0.5 * region.bounds().diagonal() && (to_centre.dot(&normal) > 0.0) == faces_out && is_clear)
            .then_some(Corner {
                axes: [0, 1],
                apex: [centre[0], centre[1]],
                inward: [radius, 0.0],
                shortness: 0.0,
                exponent: HOLE_EXPONENT,
                ends: [None; 2],
            })
    })
}
