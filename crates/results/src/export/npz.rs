//! NumPy's archive of arrays: a zip file of `.npy` files.

use std::io::{self, Seek, Write};

use zip::write::FileOptions;
use zip::{CompressionMethod, ZipWriter};

/// The magic string and the version, 1.0. The length of the header follows, in two bytes.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
const ALIGNMENT: usize = 64;

/// Adds an array in C order, whose items have a NumPy type such as `<f8`.
pub(super) fn add<const N: usize>(
    archive: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    (item_type, shape): (&str, &[usize]),
    items: impl Iterator<Item = [u8; N]>,
) -> io::Result<()> {
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let header = format!("{{'descr': '{item_type}', 'fortran_order': False, 'shape': ({shape})}}");
    let before = MAGIC.len() + 2;
    let length = (before + header.len() + 1).next_multiple_of(ALIGNMENT) - before;
    archive.start_file(format!("{name}.npy"), FileOptions::default().compression_method(CompressionMethod::Stored))?;
    archive.write_all(MAGIC)?;
    archive.write_all(&(length as u16).to_le_bytes())?;
    writeln!(archive, "{header:width$}", width = length - 1)?;
    archive.write_all(Vec::from_iter(items).as_flattened())
}
