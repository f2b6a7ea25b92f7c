//! B-splines along one axis, after de Boor's "A Practical Guide to Splines".

/// The degree of a smooth spline.
pub(super) const CUBIC: usize = 3;

/// The B-splines that interpolate at some sites. A cubic one has the ends that are called not-a-knot.
pub(super) struct Splines {
    /// Ascending, with each end repeated `degree + 1` times.
    knots: Vec<f64>,
    pub(super) degree: usize,
}

impl Splines {
    /// There is one spline for each site. With few sites the degree is lower than asked.
    pub(super) fn new(sites: &[f64], degree: usize) -> Self {
        let count = sites.len();
        let degree = degree.min(count - 1);
        let inner = &sites[degree.div_ceil(2)..][..count - degree - 1];
        Self { knots: [&vec![sites[0]; degree + 1], inner, &vec![sites[count - 1]; degree + 1]].concat(), degree }
    }

    /// The first spline that is not zero at `x`, and a derivative of it and of the `degree` splines after it.
    pub(super) fn at(&self, x: f64, order: usize) -> (usize, [f64; CUBIC + 1]) {
        let Self { knots, degree } = self;
        let first = knots[degree + 1..knots.len() - degree - 1].partition_point(|&knot| knot <= x);
        let mut values = [0.0; CUBIC + 1];
        values[0] = f64::from(order <= *degree);
        for raised in 1..=*degree {
            let lower = std::mem::take(&mut values);
            for index in 0..raised {
                let start = first + degree + 1 - raised + index;
                let [left, right] = [knots[start], knots[start + raised]];
                let is_derivative = raised + order > *degree;
                let [falling, rising] =
                    if is_derivative { [-(raised as f64), raised as f64] } else { [right - x, x - left] };
                values[index] += falling * lower[index] / (right - left);
                values[index + 1] += rising * lower[index] / (right - left);
            }
        }
        (first, values)
    }

    /// Turns values at the sites into coefficients. `values` has blocks of a row for each site, with `width` numbers a row.
    ///
    /// The matrix of splines at sites is banded and totally positive, so elimination needs no pivots.
    pub(super) fn solve(&self, sites: &[f64], values: &mut [f64], width: usize) {
        let count = sites.len();
        let mut band = vec![[0.0; 2 * CUBIC + 1]; count];
        let offset = |row: usize, column: usize| CUBIC + column - row;
        for (row, &site) in sites.iter().enumerate() {
            let (first, splines) = self.at(site, 0);
            (0..=self.degree).for_each(|index| band[row][offset(row, first + index)] = splines[index]);
        }
        let after = |pivot: usize| pivot + 1..count.min(pivot + CUBIC + 1);
        for pivot in 0..count {
            for row in after(pivot) {
                let multiple = band[row][offset(row, pivot)] / band[pivot][CUBIC];
                band[row][offset(row, pivot)] = multiple;
                after(pivot)
                    .for_each(|column| band[row][offset(row, column)] -= multiple * band[pivot][offset(pivot, column)]);
            }
        }
        for block in values.chunks_mut(count * width) {
            let subtract = |block: &mut [f64], row: usize, other: usize| {
                let multiple = band[row][offset(row, other)];
                if multiple != 0.0 {
                    (0..width).for_each(|index| block[row * width + index] -= multiple * block[other * width + index]);
                }
            };
            for pivot in 0..count {
                after(pivot).for_each(|row| subtract(block, row, pivot));
            }
            for row in (0..count).rev() {
                after(row).for_each(|column| subtract(block, row, column));
                block[row * width..][..width].iter_mut().for_each(|value| *value /= band[row][CUBIC]);
            }
        }
    }
}
