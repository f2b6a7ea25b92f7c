//! Covering a union of coplanar rectangles with few large ones.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Bounds;

/// Merges boxes that are all flat along `axis`, lie in one plane and do not overlap.
///
/// The plane is cut into cells along every edge. From each cell that is still free, a rectangle
/// grows as far as it can along one axis and then along the other.
pub(crate) fn merge_rectangles(rectangles: &[Bounds], axis: usize) -> Vec<Bounds> {
    let [rows, columns] = [1, 2].map(|shift| Ruler::new(rectangles, (axis + shift) % 3));
    let mut free = BTreeSet::new();
    for rectangle in rectangles {
        for row in rows.cells(rectangle) {
            free.extend(columns.cells(rectangle).map(|column| (row, column)));
        }
    }
    let mut merged = Vec::new();
    while let Some(&(row, column)) = free.first() {
        let width = (column..).take_while(|&next| free.contains(&(row, next))).count();
        let span = column..column + width;
        let mut end = row;
        while span.clone().all(|column| free.contains(&(end, column))) {
            for column in span.clone() {
                free.remove(&(end, column));
            }
            end += 1;
        }
        merged.push(columns.stretch(rows.stretch(rectangles[0], row..end), span));
    }
    merged
}

/// The distinct edge coordinates along one axis. An axis that is not in use has one flat cell.
struct Ruler {
    axis: usize,
    marks: Vec<f64>,
}

impl Ruler {
    fn new(rectangles: &[Bounds], axis: usize) -> Self {
        let mut marks: Vec<_> = rectangles.iter().flat_map(|bounds| bounds.interval(axis)).collect();
        marks.sort_by(f64::total_cmp);
        marks.dedup();
        if let [only] = marks[..] {
            marks.push(only);
        }
        Self { axis, marks }
    }

    fn cells(&self, rectangle: &Bounds) -> Range<usize> {
        let position = |value| self.marks.partition_point(|&mark| mark < value);
        let [start, end] = rectangle.interval(self.axis).map(position);
        start..end.max(start + 1)
    }

    fn stretch(&self, rectangle: Bounds, cells: Range<usize>) -> Bounds {
        rectangle.with_interval(self.axis, [self.marks[cells.start], self.marks[cells.end]])
    }
}
