//! Scales for the fields of a system, found from its equations.
//!
//! Each equation is paired with the field that it determines. That field's scale must be large enough for its terms to
//! balance those of every other field. This is the weighting of Douglis and Nirenberg: in Stokes flow, for one, it
//! makes the pressure's scale the velocity's times the viscosity over the size of the cell.

/// The least scales, none below its entry of `least`, that balance the equations.
///
/// `sizes[equation][field]` is the size of the equation's terms for a field of unit size.
/// A field that has no scale and gets none from the others is given a scale of one.
pub(super) fn balance(sizes: &[Vec<f64>], least: &[f64]) -> Vec<f64> {
    let mut scales = least.to_vec();
    let leaders = if least.len() > 1 { assignment(sizes, least.len()) } else { Vec::new() };
    loop {
        for _ in 0..scales.len() {
            for (row, &leader) in sizes.iter().zip(&leaders).filter(|&(row, &leader)| row[leader] > 0.0) {
                let largest = row.iter().zip(&scales).map(|(size, scale)| size * scale).fold(0.0, f64::max);
                scales[leader] = scales[leader].max(largest / row[leader]);
            }
        }
        match scales.iter_mut().find(|scale| **scale == 0.0) {
            Some(scale) => *scale = 1.0,
            None => return scales,
        }
    }
}

/// A different column for each row, such that the product of their entries is largest (the Hungarian method).
fn assignment(sizes: &[Vec<f64>], columns: usize) -> Vec<usize> {
    let cost = |row: usize, column: usize| -sizes[row][column].clamp(f64::MIN_POSITIVE, f64::MAX).ln();
    let mut row_potentials = vec![0.0; sizes.len()];
    let mut column_potentials = vec![0.0; columns + 1];
    // The row of each column. One more column is the root from which each new row searches.
    let mut owners: Vec<Option<usize>> = vec![None; columns + 1];
    for new_row in 0..sizes.len().min(columns) {
        owners[columns] = Some(new_row);
        let mut distances = vec![f64::INFINITY; columns];
        let mut came_from = vec![columns; columns];
        let mut is_reached = vec![false; columns + 1];
        let mut column = columns;
        while let Some(row) = owners[column] {
            is_reached[column] = true;
            for next in (0..columns).filter(|&next| !is_reached[next]) {
                let reduced = cost(row, next) - row_potentials[row] - column_potentials[next];
                if reduced < distances[next] {
                    distances[next] = reduced;
                    came_from[next] = column;
                }
            }
            let open = (0..columns).filter(|&next| !is_reached[next]);
            column = open.min_by(|&a, &b| distances[a].total_cmp(&distances[b])).expect("a column is still free");
            let step = distances[column];
            for other in 0..=columns {
                match owners[other].filter(|_| is_reached[other]) {
                    Some(owner) => {
                        row_potentials[owner] += step;
                        column_potentials[other] -= step;
                    }
                    None => distances[other] -= step,
                }
            }
        }
        while column != columns {
            owners[column] = owners[came_from[column]];
            column = came_from[column];
        }
    }
    (0..sizes.len()).filter_map(|row| owners[..columns].iter().position(|&owner| owner == Some(row))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pressure_of_stokes_flow_scales_as_the_viscous_stress() {
        let [viscosity, wavenumber] = [3.0, 50.0];
        let viscous = viscosity * wavenumber * wavenumber;
        let sizes = [vec![viscous, 0.0, wavenumber], vec![0.0, viscous, wavenumber], vec![wavenumber, wavenumber, 0.0]];
        assert_eq!(balance(&sizes, &[2.0, 0.0, 0.0]), [2.0, 2.0, 2.0 * viscosity * wavenumber]);
    }
}
