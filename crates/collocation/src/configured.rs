//! The networks and points that a problem's own `net` and `sampling` settings describe.

use seamline_geometry::Region;
use seamline_model::Term;
use seamline_nets::{Architecture, Basis, Kind};
use seamline_problem::{NetKind, NetSettings, Problem, Subdomain};
use seamline_sampling::{Cloud, Error};

use crate::coupling::Couplings;
use crate::draw::draw;
use crate::misfit::Site;
use crate::random::Stream;
use crate::sites::Counts;
use crate::slab::Slab;

/// The network that the settings ask for. Where they are silent, it is a dense tanh network with three layers of 32.
pub fn architecture(settings: &NetSettings) -> Architecture {
    let hidden = settings.hidden.clone().unwrap_or_else(|| vec![32; 3]);
    let kind = match (settings.kind, settings.rank) {
        (Some(NetKind::Dense), _) | (None, None) => Kind::Dense,
        (_, rank) => Kind::Separable { rank: rank.unwrap_or(hidden[hidden.len() - 1]) },
    };
    let plain = Architecture::new(kind, hidden, settings.basis.unwrap_or(Basis::Tanh));
    Architecture { frequency: settings.frequency, features: settings.features.clone().unwrap_or_default(), ..plain }
}

/// The sites that the settings ask for. Where they are silent, a separable network on a box gets grids, and any other
/// gets scattered points.
pub fn configured_sites(slab: &Slab, seed: u64) -> Result<Vec<Site>, Error> {
    let problem = slab.problem;
    let axes = slab.axes();
    let counts = |(subdomain, region): (&Subdomain, &Region)| {
        let on_grid = architecture(&subdomain.net).kind != Kind::Dense && region.as_box().is_some();
        let counts = if on_grid {
            Counts::grids(axes, if axes > 3 { 24 } else { 64 })
        } else {
            // 512 points on a line, and four times as many for each further axis up to three.
            Counts::scattered(axes, 128 << (2 * axes.min(3)))
        };
        counts.overridden_by(&subdomain.sampling)
    };
    let counts = Vec::from_iter(problem.subdomains.iter().zip(problem.geometry.regions()).map(counts));
    draw(slab, &counts, Couplings::Training, &mut Stream::Points.rng(seed))
}

/// The collocation points of each loss term over all time, as the problem's own `sampling` settings give them.
pub fn points(problem: &Problem, seed: u64) -> Result<Vec<(Term, Cloud)>, Error> {
    let mut clouds: Vec<(Term, Cloud)> = Vec::new();
    for site in configured_sites(&Slab::whole(problem), seed)? {
        let cloud = Cloud::new(site.points.cloud().coordinates[..problem.variables().len()].to_vec());
        match clouds.last_mut() {
            Some((term, points)) if *term == site.term => points.append(cloud),
            _ => clouds.push((site.term, cloud)),
        }
    }
    Ok(clouds)
}
