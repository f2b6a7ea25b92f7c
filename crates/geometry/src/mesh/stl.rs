//! STL files. Their normals are not read, since writers often leave them zero or stale.

use super::element::{Element, Kind};
use super::text::Text;
use super::{Mesh, MeshError};
use crate::primitive::Names;
use crate::{MAX_TRIANGLES, Point};

const HEADER_BYTES: usize = 80;
/// A normal, three corners and two spare bytes.
const TRIANGLE_BYTES: usize = 50;
/// Half the last of the seven digits that ASCII files commonly have, which also covers an `f32`.
const PRECISION: f64 = 5e-7;

/// A binary file may start with `solid` too, but its count of triangles ends in a zero byte, which no text has.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    let is_gmsh = bytes.starts_with(b"$MeshFormat");
    !is_gmsh && declared(bytes).is_some_and(|(count, body)| count >> 24 == 0 || body.len() / TRIANGLE_BYTES == count)
}

pub(super) fn read_binary(bytes: &[u8]) -> Result<Mesh, MeshError> {
    let (triangles, body) = declared(bytes).ok_or(MeshError::UnknownFormat)?;
    check_count(triangles)?;
    let Some(records) = body.as_chunks::<TRIANGLE_BYTES>().0.get(..triangles) else {
        let expected = bytes.len() - body.len() + triangles * TRIANGLE_BYTES;
        return Err(MeshError::Truncated { triangles, expected, found: bytes.len() });
    };
    let (mut mesh, nameless) = (Mesh::empty(PRECISION), Names::default());
    for record in records {
        let numbers = record.as_chunks().0;
        let vector = |i: usize| Point::from_fn(|axis, _| f32::from_le_bytes(numbers[3 * i + axis]).into());
        add(&mut mesh, [1, 2, 3].map(vector), &nameless);
    }
    Ok(mesh)
}

pub(super) fn read_ascii(text: &str) -> Result<Mesh, MeshError> {
    let (mut text, mut mesh) = (Text::new(text), Mesh::empty(PRECISION));
    while let Some(word) = text.word() {
        if !word.eq_ignore_ascii_case("solid") {
            return Err(text.unexpected("`solid`", Some(word)));
        }
        let names = Names::from_iter(Some(text.rest_of_line().to_owned()).filter(|name| !name.is_empty()));
        while text.take("`facet` or `endsolid`", starts_facet)? {
            check_count(mesh.elements.len() + 1)?;
            add(&mut mesh, facet(&mut text)?, &names);
        }
        text.rest_of_line();
    }
    Ok(mesh)
}

fn starts_facet(word: &str) -> Option<bool> {
    let is_facet = word.eq_ignore_ascii_case("facet");
    (is_facet || word.eq_ignore_ascii_case("endsolid")).then_some(is_facet)
}

fn facet(text: &mut Text<'_>) -> Result<[Point; 3], MeshError> {
    text.rest_of_line();
    ["`outer`", "`loop`"].into_iter().try_for_each(|word| text.keyword(word))?;
    let mut corner = || text.keyword("`vertex`").and_then(|()| text.point());
    let corners = [corner()?, corner()?, corner()?];
    ["`endloop`", "`endfacet`"].into_iter().try_for_each(|word| text.keyword(word))?;
    Ok(corners)
}

/// The count of triangles in a binary file, and what follows it.
fn declared(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (count, body) = bytes.get(HEADER_BYTES..)?.split_first_chunk()?;
    Some((u32::from_le_bytes(*count) as usize, body))
}

fn check_count(found: usize) -> Result<(), MeshError> {
    if found > MAX_TRIANGLES { Err(MeshError::TooManyTriangles { found }) } else { Ok(()) }
}

fn add(mesh: &mut Mesh, corners: [Point; 3], names: &Names) {
    let first = mesh.nodes.len() as u32;
    mesh.nodes.extend(corners);
    mesh.elements.push(Element::new(Kind::Triangle, &[first, first + 1, first + 2], names.clone()));
}
