//! VTK's XML files: an unstructured grid, and a collection of them in time.

use std::io::{self, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use html_escape::encode_double_quoted_attribute;

use super::SUBDOMAIN;
use super::mesh::Mesh;

/// Writes a mesh with one column of values at its points for each name.
pub(super) fn write_grid(
    out: &mut impl Write,
    mesh: &Mesh,
    names: &[String],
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
    writeln!(out, "</Cells>\n<PointData Scalars=\"{}\">", attribute(&names[0]))?;
    for (name, column) in names.iter().zip(columns) {
        array(out, r#"type="Float64""#, name, column.iter().map(|value| value.to_le_bytes()))?;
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

/// Base64 of the number of bytes, and then of the bytes.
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

/// XML has no escape for control characters.
fn attribute(text: &str) -> String {
    encode_double_quoted_attribute(&text.replace(char::is_control, " ")).into_owned()
}
