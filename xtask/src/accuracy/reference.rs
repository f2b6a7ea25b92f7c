//! A problem's reference as a table, on whose points every solver can be scored alike.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use xshell::cmd;

use super::case::Case;
use super::{Curve, Tools};
use crate::workspace::read_json;

/// What `tabulate` prints. Each column holds the points of one subdomain after another.
#[derive(Default, Deserialize)]
pub(super) struct Reference {
    /// The table as CSV.
    #[serde(skip)]
    pub(super) path: PathBuf,
    pub(super) source: String,
    header: Vec<String>,
    points_per_subdomain: usize,
    coordinates: Vec<Vec<f64>>,
    values: Vec<Vec<f64>>,
    meshes: Vec<Mesh>,
}

#[derive(Deserialize)]
struct Mesh {
    /// To mesh, assemble and solve, on one thread.
    seconds: f64,
    /// `None` at a point that the mesh does not cover.
    values: Vec<Option<f64>>,
}

impl Reference {
    pub(super) fn tabulate(Tools { shell, tabulate, folder, .. }: &Tools, case: &Case) -> Result<Self> {
        let (problem, meshes) = (case.arguments(), case.meshes.iter().map(|factor| format!("--mesh={factor}")));
        let mut reference: Self = read_json(cmd!(shell, "{tabulate} {problem...} {meshes...}"))?;
        reference.path = folder.join(format!("{}.csv", case.name));

        let mut writer = csv::Writer::from_path(&reference.path)?;
        writer.write_record(&reference.header)?;
        let columns = || reference.coordinates.iter().chain(&reference.values);
        for point in 0..reference.values[0].len() {
            writer.serialize(Vec::from_iter(columns().map(|column| column[point])))?;
        }
        writer.flush()?;
        Ok(reference)
    }

    /// A mesh too coarse to cover every point has no error to report, and is left out.
    pub(super) fn finite_elements(&self) -> Curve {
        let score = |mesh: &Mesh| {
            let values: Vec<f64> = mesh.values.iter().copied().collect::<Option<_>>()?;
            Some([mesh.seconds, self.error(|_, point| values[point], 0.0)])
        };
        self.meshes.iter().filter_map(score).collect()
    }

    /// The error of what `seamline eval` printed for this table, relative to the reference less `offset`.
    pub(super) fn error_of_csv(&self, text: &str, offset: f64) -> Result<f64> {
        let rows: Vec<Vec<f64>> = csv::Reader::from_reader(text.as_bytes()).deserialize().collect::<Result<_, _>>()?;
        Ok(self.error(|field, point| rows[point][self.coordinates.len() + field], offset))
    }

    /// The largest relative L2 error of a subdomain, given the value of each field at each point.
    fn error(&self, found: impl Fn(usize, usize) -> f64, offset: f64) -> f64 {
        let in_subdomain = |first: usize| {
            let (mut error, mut norm) = (0.0, 0.0);
            for (field, values) in self.values.iter().enumerate() {
                for (point, exact) in values.iter().enumerate().skip(first).take(self.points_per_subdomain) {
                    error += (found(field, point) - exact).powi(2);
                    norm += (exact - offset).powi(2);
                }
            }
            f64::sqrt(error / norm)
        };
        super::run::largest((0..self.values[0].len()).step_by(self.points_per_subdomain).map(in_subdomain))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_subdomains() -> Reference {
        let (coordinates, values) = (vec![vec![0.0, 1.0, 2.0, 3.0]], vec![vec![103.0, 104.0, 130.0, 140.0]]);
        Reference { points_per_subdomain: 2, coordinates, values, ..Reference::default() }
    }

    #[test]
    fn the_error_is_the_worst_subdomains_and_leaves_out_the_offset() {
        let found = "x,T\n0,104\n1,104\n2,130\n3,145\n";
        assert!((two_subdomains().error_of_csv(found, 100.0).unwrap() - 1.0 / 5.0).abs() < 1e-15);
    }

    #[test]
    fn a_mesh_that_misses_a_point_is_left_out() {
        let mesh = |seconds, last| Mesh { seconds, values: vec![Some(103.0), Some(104.0), Some(130.0), last] };
        let reference = Reference { meshes: vec![mesh(1.0, None), mesh(2.0, Some(140.0))], ..two_subdomains() };
        assert_eq!(reference.finite_elements(), [[2.0, 0.0]]);
    }
}
