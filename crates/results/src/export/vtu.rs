//! VTK's XML files: an unstructured grid, and a collection of them in time.

use std::io::{self, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use html_escape::encode_double_quoted_attribute;
use seamline_expr::Rank;

use super::SUBDOMAIN;
use super::mesh::Mesh;
use crate::quantities::{Group, Quantities};

/// Values at the points: a scalar, a vector of 3 components or a tensor of 9.
pub(super) struct Array {
    name: String,
    /// The column of each component; `None` for one that is 0, as it lies outside the problem's dimensions.
    columns: Vec<Option<usize>>,
}

impl Array {
    /// An array for each field and formula, or two for a complex one.
    pub(super) fn all(quantities: &Quantities, dimension: usize) -> Vec<Self> {
        let mut arrays = Vec::new();
        for Group { name, shape, columns } in &quantities.groups {
            let parts: &[&str] = if shape.is_complex { &["real", "imag"] } else { &[""] };
            for (offset, part) in parts.iter().enumerate() {
                let entries = Vec::from_iter(columns.clone().skip(offset).step_by(parts.len()));
                let of_matrix = |index: usize| match (index / 3, index % 3) {
                    (row, column) if row.max(column) < dimension => Some(entries[row * dimension + column]),
                    // Any hoop entry comes after the others, and its direction is at right angles to the section.
                    (2, 2) => entries.get(dimension * dimension).copied(),
                    _ => None,
                };
                let whole = if shape.is_complex { format!("{part}({name})") } else { name.clone() };
                let (name, columns) = match shape.rank {
                    Rank::Scalar => (quantities.names()[entries[0]].clone(), vec![Some(entries[0])]),
                    Rank::Vector => (whole, (0..3).map(|axis| entries.get(axis).copied()).collect()),
                    Rank::Matrix => (whole, (0..9).map(of_matrix).collect()),
                };
                if arrays.iter().all(|earlier: &Self| earlier.name != name) {
                    arrays.push(Self { name, columns });
                }
            }
        }
        arrays
    }
}

/// Writes a mesh with arrays of values at its points.
pub(super) fn write_grid(
    out: &mut impl Write,
    mesh: &Mesh,
    arrays: &[Array],
    columns: &[Vec<f64>],
    time: Option<f64>,
) -> io::Result<()> {
    let integer = |number: usize| (number as i32).to_le_bytes();
    writeln!(out, r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#)?;
    writeln!(out, "<UnstructuredGrid>")?;
    if let Some(time) = time {
        writeln!(out, "<FieldData>")?;
        array(out, r#"type="Float64" NumberOfTuples="1""#, "TimeValue", [time.to_le_bytes()])?;
        writeln!(out, "</FieldData>")?;
    }
    writeln!(out, r#"<Piece NumberOfPoints="{}" NumberOfCells="{}">"#, mesh.points.len(), mesh.types.len())?;
    writeln!(out, "<Points>")?;
    array(
        out,
        r#"type="Float64" NumberOfComponents="3""#,
        "points",
        mesh.points.iter().flatten().map(|x| x.to_le_bytes()),
    )?;
    writeln!(out, "</Points>\n<Cells>")?;
    array(out, r#"type="Int32""#, "connectivity", mesh.connectivity.iter().copied().map(integer))?;
    array(out, r#"type="Int32""#, "offsets", mesh.offsets.iter().copied().map(integer))?;
    array(out, r#"type="UInt8""#, "types", mesh.types.iter().map(|&cell_type| [cell_type]))?;
    write!(out, "</Cells>\n<PointData")?;
    for (role, width) in [("Scalars", 1), ("Vectors", 3)] {
        if let Some(first) = arrays.iter().find(|own| own.columns.len() == width) {
            write!(out, r#" {role}="{}""#, attribute(&first.name))?;
        }
    }
    writeln!(out, ">")?;
    for own in arrays {
        let kind = match own.columns.len() {
            1 => r#"type="Float64""#.to_owned(),
            width => format!(r#"type="Float64" NumberOfComponents="{width}""#),
        };
        let at = |point: usize| own.columns.iter().map(move |column| column.map_or(0.0, |index| columns[index][point]));
        array(out, &kind, &own.name, (0..mesh.points.len()).flat_map(at).map(f64::to_le_bytes))?;
    }
    writeln!(out, "</PointData>\n<CellData>")?;
    let subdomains = mesh.offsets.iter().map(|end| integer(mesh.subdomains[mesh.connectivity[end - 1]]));
    array(out, r#"type="Int32""#, SUBDOMAIN, subdomains)?;
    writeln!(out, "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")
}

/// Writes a `.pvd` file, given each time with the name of its file.
pub(super) fn write_series(out: &mut impl Write, steps: impl Iterator<Item = (f64, String)>) -> io::Result<()> {
    writeln!(out, "<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>")?;
    for (time, file) in steps {
        writeln!(out, r#"<DataSet timestep="{time:?}" file="{}"/>"#, attribute(&file))?;
    }
    writeln!(out, "</Collection>\n</VTKFile>")
}

/// Writes a `DataArray` element. It holds the number of bytes and then the bytes, in Base64.
fn array<const N: usize>(
    out: &mut impl Write,
    kind: &str,
    name: &str,
    items: impl IntoIterator<Item = [u8; N]>,
) -> io::Result<()> {
    let items = Vec::from_iter(items);
    write!(out, r#"<DataArray {kind} Name="{}" format="binary">"#, attribute(name))?;
    let mut encoder = EncoderWriter::new(out, &BASE64_STANDARD);
    encoder.write_all(&((N * items.len()) as u64).to_le_bytes())?;
    encoder.write_all(items.as_flattened())?;
    writeln!(encoder.finish()?, "</DataArray>")
}

/// Escapes the value of an attribute. Control characters become spaces, since XML has no escape for them.
fn attribute(text: &str) -> String {
    encode_double_quoted_attribute(&text.replace(char::is_control, " ")).into_owned()
}
