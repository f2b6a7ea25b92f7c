//! Pictures of a problem, which need no run.

mod maps;
mod points;
pub(crate) mod projection;

pub use points::points_panel;
use seamline_pde_zoo::Problem;
use seamline_plot::{Figure, Panel};

use crate::Document;

/// A page of the problem's subdomains, named faces, interfaces, boundary rules and, for networks, collocation points.
///
/// All of it is the one figure `geometry`. A problem in time alone has none, nor one with more than three coordinates.
pub fn draw_problem(problem: &Problem, seed: u64) -> Document {
    let mut document = Document::new(&problem.name);
    describe(&mut document, problem, problem.trains_networks().then_some(seed));
    document
}

/// `seed` is that of the collocation points, or `None` where there are none.
pub(crate) fn describe(document: &mut Document, problem: &Problem, seed: Option<u64>) {
    describe_with_text(document, problem, seed, &problem.text);
}

/// The same for a problem that comes from a file with ranges, whose `text` is listed.
pub(crate) fn describe_with_text(document: &mut Document, problem: &Problem, seed: Option<u64>, text: &str) {
    if problem.coordinates.is_empty() {
        document.page.paragraph("The problem is in time alone, so it has no geometry.");
    } else if problem.convex.is_none() {
        let (caption, figure) = geometry(problem, seed);
        document.figure("geometry", &caption, figure);
    }
    document.page.listing("The problem file", text);
}

/// The edges of the subdomains of a plane problem, as one curve with gaps.
pub(crate) fn edges(problem: &Problem) -> Vec<[f64; 2]> {
    projection::Projection::new(problem).edges()
}

fn geometry(problem: &Problem, seed: Option<u64>) -> (String, Figure) {
    let mut caption = "The faces by name, and by the boundary rule that applies. ".to_owned();
    let mut panels: Vec<Panel> = vec![maps::faces(problem).into(), maps::rules(problem).into()];
    match seed.map(|seed| points::panel(problem, seed)) {
        None => {}
        Some(Ok(points)) => {
            panels.push(points.into());
            if problem.training.phases.is_none() {
                caption += "The points are only typical: training draws new ones in each round. ";
            } else if problem.time.is_some() {
                caption += "The points are only typical if time is cut into slabs, each of which draws its own. ";
            }
        }
        Some(Err(reason)) => caption += &format!("The collocation points are not shown: {reason}. "),
    }
    if problem.coordinates.len() == 3 {
        panels.extend(maps::slices(problem).map(Panel::from));
        caption += "The slices show the subdomains.";
    }
    (caption.trim_end().to_owned(), Figure::new(panels.len().min(3)).panels(panels))
}
