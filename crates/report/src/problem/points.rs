//! The collocation points.

use seamline_model::Term;
use seamline_pde_zoo::{InteriorSampling, Problem, Subdomain, SurfaceSampling};
use seamline_plot::Points;
use seamline_sampling::Cloud;

use super::projection::Projection;

/// The most collocation points that are generated for a picture.
const MOST_POINTS: f64 = 3e6;

/// Labelled clouds as marks, where those that coincide count once. `mark` may leave a point out.
pub fn points_panel(
    panel: Points,
    clouds: impl IntoIterator<Item = (String, Cloud)>,
    mark: impl Fn(&[f64]) -> Option<[f64; 2]>,
) -> Points {
    clouds.into_iter().fold(panel, |panel, (label, cloud)| {
        let mut marks = Vec::from_iter((0..cloud.len()).filter_map(|point| mark(&cloud.row(point))));
        marks.sort_unstable_by_key(|mark| mark.map(f64::to_bits));
        marks.dedup();
        panel.set(label, marks)
    })
}

/// The points by kind of term, or why they are not shown.
pub(super) fn panel(problem: &Problem, seed: u64) -> Result<Points, String> {
    if problem.subdomains.iter().map(|subdomain| rough_count(problem, subdomain)).sum::<f64>() > MOST_POINTS {
        return Err("there are millions".to_owned());
    }
    let mut kinds =
        ["equation", "boundary", "interface", "initial", "data"].map(|kind| (kind.to_owned(), Cloud::default()));
    for (term, cloud) in seamline_collocation::points(problem, seed).map_err(|error| error.to_string())? {
        let kind = match term {
            Term::Equation(_) => 0,
            Term::Boundary(_) => 1,
            Term::Interface(_) => 2,
            Term::Initial(_) => 3,
            Term::Data(_) => 4,
        };
        kinds[kind].1.append(cloud);
    }
    // Without time on the paper, the initial points would only hide the others.
    let is_shown =
        |(kind, cloud): &(String, Cloud)| !cloud.is_empty() && (kind != "initial" || problem.coordinates.len() == 1);
    let projection = Projection::new(problem);
    let [x, y] = projection.labels();
    let panel = Points::new("Collocation points").labels(x, y).aspect(projection.aspect());
    Ok(points_panel(panel, kinds.into_iter().filter(is_shown), |point| Some(projection.mark(point))))
}

/// Roughly how many points a subdomain gets, without drawing them: a grid may have more than memory holds.
fn rough_count(problem: &Problem, subdomain: &Subdomain) -> f64 {
    let sampling = &subdomain.sampling;
    let net = &subdomain.net;
    let axes = problem.variables().len() as i32;
    let interior = match &sampling.interior {
        Some(InteriorSampling::Scattered(count)) => *count as f64,
        Some(InteriorSampling::Grid(grid)) => {
            grid.points.iter().chain(&grid.blocks).chain(&grid.pool).map(|&count| count as f64).product()
        }
        None if net.kind.is_some() || net.rank.is_some() => 64f64.powi(axes.min(3)),
        None => 128.0 * 4f64.powi(axes.min(3)),
    };
    let on_surfaces = |sampling| match sampling {
        SurfaceSampling::Scattered(count) => count as f64,
        SurfaceSampling::Grid(count) => f64::from(2 * axes) * (count as f64).powi(axes - 1),
    };
    interior + sampling.boundary.into_iter().chain(sampling.interface).map(on_surfaces).sum::<f64>()
}
