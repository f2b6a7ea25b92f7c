//! A model as two files: its structure in `run.json`, beside the summary, and its numbers in `weights.safetensors`.

use std::io;
use std::sync::Arc;

use safetensors::SafeTensors;
use seamline_nets::Cells;
use seamline_problem::Problem;
use seamline_ranges::Family;
use seamline_series::Series;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::Cause;
use crate::format::{self, VERSION};
use crate::model::Model;
use crate::networks::Networks;
use crate::summary::Summary;

/// What `run.json` holds.
pub(crate) struct Manifest {
    /// The model, without its parameters.
    pub(crate) model: Model,
    pub(crate) summary: Summary,
}

impl Manifest {
    /// The bytes with which every release has begun the file.
    pub(crate) const OPENING: &str = "{\n  \"format\":";

    pub(crate) fn write(model: &Model, summary: &Summary) -> io::Result<Vec<u8>> {
        let text = match model {
            Model::Networks(Networks { networks, scales, cuts, unknowns, .. }) => {
                serde_json::to_string_pretty(&json!({
                    "format": VERSION,
                    "networks": networks,
                    "scales": scales,
                    "cuts": cuts,
                    "unknowns": unknowns,
                    "summary": summary,
                }))?
            }
            Model::Cells { cells, .. } => {
                on_last_line(summary, "cells", &Cells::new(cells.fields(), cells.cells().to_vec(), Vec::new()))?
            }
            Model::Family { values: Some(_), .. } => {
                return Err(io::Error::other("a run at fixed values cannot be saved; save the run with its ranges"));
            }
            Model::Family { family, values: None } => {
                let mut structure = Family::clone(family);
                structure.coefficients_mut().for_each(Vec::clear);
                on_last_line(summary, "family", &structure)?
            }
            Model::Series(series) => {
                on_last_line(summary, "series", &Series { coefficients: Vec::new(), ..series.clone() })?
            }
        };
        Ok(text.into_bytes())
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Cause> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        #[derive(Deserialize)]
        struct Contents {
            summary: Summary,
            cells: Option<Cells>,
            family: Option<Family>,
            series: Option<Series>,
        }
        format::check_version(serde_json::from_slice::<Version>(bytes)?.format)?;
        let Contents { summary, cells, family, series } = serde_json::from_slice(bytes)?;
        let model = match (cells, family, series) {
            (Some(cells), ..) => Model::Cells { cells, unknowns: Vec::new() },
            (_, Some(family), _) => Model::Family { family: family.into(), values: None },
            (.., Some(series)) => Model::Series(series),
            _ => Model::Networks(serde_json::from_slice(bytes)?),
        };
        Ok(Self { model, summary })
    }
}

/// The text of a manifest with a model that may have 100,000 cells, and so comes last and on one line.
fn on_last_line(summary: &Summary, key: &str, structure: &impl Serialize) -> io::Result<String> {
    let head = serde_json::to_string_pretty(&json!({"format": VERSION, "summary": summary}))?;
    let head = head.strip_suffix("\n}").expect("an object ends with a brace");
    Ok(format!("{head},\n  \"{key}\": {}\n}}", serde_json::to_string(structure)?))
}

/// The names of the tensors of a model of cells. A series has the first.
const COEFFICIENTS: &str = "coefficients";
const UNKNOWNS: &str = "unknowns";

fn network_tensor(index: usize) -> String {
    format!("network.{index}")
}

fn member_tensor(index: usize) -> String {
    format!("member.{index}")
}

/// Modes count from 1.
fn mode_tensor(index: usize) -> String {
    format!("mode.{}", index + 1)
}

pub(crate) fn write_weights(model: &Model, modes: &[Vec<f64>]) -> io::Result<Vec<u8>> {
    let mut arrays: Vec<(String, &[f64])> = match model {
        Model::Networks(model) => {
            let ranges = model.ranges().into_iter().take(model.trained_networks().len());
            ranges.enumerate().map(|(index, range)| (network_tensor(index), &model.parameters[range])).collect()
        }
        Model::Cells { cells, unknowns } => {
            vec![(COEFFICIENTS.to_owned(), &cells.coefficients), (UNKNOWNS.to_owned(), unknowns)]
        }
        Model::Family { family, .. } => {
            let members = family.members().iter().enumerate();
            members.map(|(index, member)| (member_tensor(index), &member.cells.coefficients[..])).collect()
        }
        Model::Series(series) => vec![(COEFFICIENTS.to_owned(), &series.coefficients)],
    };
    arrays.extend(modes.iter().enumerate().map(|(index, mode)| (mode_tensor(index), &mode[..])));
    let tensors = arrays.into_iter().map(|(name, array)| (name, format::to_tensor(array)));
    safetensors::serialize(tensors, None).map_err(io::Error::other)
}

/// Gives a model that has only its structure the parameters that [`write_weights`] wrote.
pub(crate) fn read_weights(model: &mut Model, problem: &Problem, bytes: &[u8]) -> Result<(), Cause> {
    let tensors = SafeTensors::deserialize(bytes)?;
    let array = |name: &str, count: usize| array(&tensors, name, count);
    match model {
        Model::Networks(model) => {
            model.parameters.clear();
            for (index, network) in model.trained_networks().iter().enumerate() {
                model.parameters.extend(array(&network_tensor(index), network.parameters())?);
            }
        }
        Model::Cells { cells, unknowns } => {
            cells.coefficients = array(COEFFICIENTS, cells.parameters())?;
            *unknowns = array(UNKNOWNS, problem.unknowns.len())?;
        }
        Model::Family { family, .. } => {
            let counts = Vec::from_iter(family.members().iter().map(|member| member.cells.parameters()));
            for (index, coefficients) in Arc::make_mut(family).coefficients_mut().enumerate() {
                *coefficients = array(&member_tensor(index), counts[index])?;
            }
        }
        Model::Series(series) => series.coefficients = array(COEFFICIENTS, series.terms.len())?,
    }
    Ok(())
}

/// The coefficients of so many modes, of `len` each.
pub(crate) fn read_modes(count: usize, len: usize, bytes: &[u8]) -> Result<Vec<Vec<f64>>, Cause> {
    let tensors = SafeTensors::deserialize(bytes)?;
    (0..count).map(|index| array(&tensors, &mode_tensor(index), len)).collect()
}

fn array(tensors: &SafeTensors, name: &str, count: usize) -> Result<Vec<f64>, Cause> {
    let values = format::from_tensor(&tensors.tensor(name)?).filter(|values| values.len() == count);
    Ok(values.ok_or_else(|| format!("expected {count} values of F64 in `{name}`"))?)
}
