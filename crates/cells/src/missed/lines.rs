//! What a site's points miss where a formula of the fields jumps, kinks or has a narrow peak.
//!
//! That happens on a surface, which the site's rows of points cross. Along a row, the fields are the polynomials through
//! their values. So the misfits can be found anywhere on it, and integrated with a graded rule.

use std::f64::consts::PI;

use faer::Mat;
use seamline_geometry::gauss_legendre;
use seamline_sampling::Cloud;

use super::crossings::{End, equal_angles, graded};
use crate::budget::{Budget, Failure};
use crate::dense::{flat_product, largest, view};
use crate::misfits::Values;
use crate::sites::{Amendment, Rule, Side, Site, Tangent, points_for};
use crate::space::Space;

/// The Gauss points in each panel of a line, and the fewest panels.
const POINTS_IN_A_PANEL: usize = 4;
const LEAST_PANELS: usize = 8;

/// An axis along which a site's points lie in rows.
#[derive(Clone, Copy)]
struct Direction {
    axis: usize,
    interval: [f64; 2],
    /// The points in a row, and how far apart they are in the site's lists.
    count: usize,
    stride: usize,
}

/// All rows of a site in one direction.
struct Lines<'a> {
    site: &'a Site<'a>,
    values: &'a Values<'a>,
    points: Cloud,
    direction: Direction,
    /// The barycentric weights of a row's points.
    barycentric: Vec<f64>,
}

/// The misfits on the graded rule of one line.
struct Line {
    /// The first of its points in the site's lists.
    first: usize,
    angles: Vec<f64>,
    /// They sum to one.
    weights: Vec<f64>,
    /// By point, whether its panel has been halved.
    is_graded: Vec<bool>,
    /// A column for each misfit, and one for each term.
    residuals: Vec<Vec<f64>>,
    slopes: Vec<Vec<f64>>,
}

/// What the points of a site miss.
pub(super) fn of_site(site: &Site, values: &Values, budget: &Budget) -> Result<Amendment, Failure> {
    let Some(lines) = Lines::new(site, values) else { return Ok(Amendment::default()) };
    let graded = lines.graded(budget)?;
    if graded.is_empty() {
        return Ok(Amendment::default());
    }
    let Direction { count, stride, .. } = lines.direction;
    let gauss_weights = gauss_legendre(count).1;
    let seen = site.misfits.residuals(values);
    let slopes = site.misfits.slopes(values);
    let mut amendment = Amendment {
        at_peaks: Vec::new(),
        shifts: vec![vec![0.0; site.len()]; seen.len()],
        squares: vec![0.0; seen.len()],
        tangents: Vec::new(),
    };
    for line in graded {
        let interpolation = lines.interpolation(&line.angles);
        // The values at the row's points of the polynomial that is nearest to a column.
        let nearest = |column: &Vec<f64>| {
            let weighted = Vec::from_iter(column.iter().zip(&line.weights).map(|(value, weight)| value * weight));
            let moments = flat_product(interpolation.transpose(), view(&weighted, weighted.len()));
            Vec::from_iter(moments.iter().zip(gauss_weights.iter()).map(|(moment, weight)| 2.0 * moment / weight))
        };
        let point = |node: usize| line.first + node * stride;
        for (misfit, residuals) in line.residuals.iter().enumerate() {
            let mut square: f64 =
                residuals.iter().zip(&line.weights).map(|(value, weight)| weight * value * value).sum();
            for (node, value) in nearest(residuals).into_iter().enumerate() {
                amendment.shifts[misfit][point(node)] = value - seen[misfit][point(node)];
                square -= gauss_weights[node] / 2.0 * value * value;
            }
            amendment.squares[misfit] += lines.share(line.first) * square.max(0.0);
        }
        let ranges = Vec::from_iter(line.slopes.iter().map(|slopes| line.plain_range(slopes)));
        amendment.tangents.extend((0..count).map(|node| {
            Tangent {
                point: point(node),
                inputs: values.inputs.iter().map(|column| column[point(node)]).collect(),
                slopes: slopes
                    .iter()
                    .zip(&ranges)
                    .map(|(column, &[least, most])| column[point(node)].clamp(least, most))
                    .collect(),
            }
        }));
    }
    Ok(amendment)
}

/// The points of a cut cell lie in no rows. This is a site on its whole box, if they may miss something.
pub(super) fn over_box<'f>(space: &Space, site: &Site<'f>, values: &Values) -> Option<Site<'f>> {
    let is_cut = site.is_in_cut_cell() && site.background.is_empty();
    let operands = is_cut.then(|| site.misfits.operands(values))?;
    site.misfits.watches.iter().zip(&operands).find(|(watch, values)| watch.may_reach(values))?;
    let Side { index, cell } = &site.sides[0];
    let rule = Rule::on_box(cell.space.clone(), None, 0, points_for(cell.degree, space.formulation.dimension));
    let sides = vec![Side { index: *index, cell: cell.clone() }];
    Some(Site::new(site.kind, site.misfits, sides, rule, site.times.clone()))
}

/// What the points of a cut cell miss, given the site [on its whole box](over_box).
///
/// The cell's own rule finds means of zero. So it is taken to miss all that the graded panels hold inside the subdomain.
pub(super) fn of_cut_cell(
    space: &Space,
    site: &Site,
    whole: &Site,
    values: &Values,
    budget: &Budget,
) -> Result<Amendment, Failure> {
    let Some(lines) = Lines::new(whole, values) else { return Ok(Amendment::default()) };
    let formulation = space.formulation;
    let region = &formulation.parts[&site.sides[0].cell.subdomain].region;
    let graded = lines.graded(budget)?;
    if graded.is_empty() {
        return Ok(Amendment::default());
    }
    let mut means = vec![0.0; site.misfits.list.len()];
    let mut amendment = Amendment { squares: means.clone(), ..Amendment::default() };
    for line in graded {
        let points = lines.points_at(line.first, &line.angles);
        let counts =
            |&point: &usize| line.is_graded[point] && region.contains(&points.position(point, formulation.dimension));
        for point in (0..points.len()).filter(counts) {
            let weight = line.weights[point] * lines.share(line.first) * whole.rule.measure / site.rule.measure;
            for (misfit, residuals) in line.residuals.iter().enumerate() {
                means[misfit] += weight * residuals[point];
                amendment.squares[misfit] += weight * residuals[point].powi(2);
            }
        }
    }
    amendment.shift_by(&means, site.len());
    Ok(amendment)
}

impl Line {
    /// The least and the greatest entry of a column on the panels that were not halved.
    fn plain_range(&self, column: &[f64]) -> [f64; 2] {
        let plain = column.iter().zip(&self.is_graded).filter(|(_, is_graded)| !**is_graded).map(|(&value, _)| value);
        [plain.clone().reduce(f64::min).unwrap_or(f64::MIN), plain.reduce(f64::max).unwrap_or(f64::MAX)]
    }
}

impl Direction {
    /// Those of a grid, and that of the time.
    fn all(site: &Site) -> Vec<Self> {
        let cell = &site.sides[0].cell;
        let mut directions = Vec::new();
        if let Some(grid) = &site.rule.grid {
            for (axis, &interval) in grid.bounds.iter().enumerate().filter(|(_, [lower, upper])| lower < upper) {
                let stride = grid.count.pow(directions.len() as u32);
                directions.push(Self { axis, interval, count: grid.count, stride });
            }
        }
        let (count, stride) = (site.times.len(), site.rule.len);
        let interval = cell.time.filter(|_| count == cell.time_degree + 1);
        directions.extend(interval.map(|interval| Self { axis: cell.space.len(), interval, count, stride }));
        directions
    }

    /// The first point of each row, among so many points.
    fn firsts(self, points: usize) -> impl Iterator<Item = usize> {
        (0..points).filter(move |point| (point / self.stride).is_multiple_of(self.count))
    }

    /// The entries of a column in one row.
    fn row(self, first: usize, column: &[f64]) -> impl Iterator<Item = f64> {
        column[first..].iter().step_by(self.stride).take(self.count).copied()
    }

    /// The mean over the rows of how far a column's entries rise and fall.
    fn variation(self, column: &[f64]) -> f64 {
        let steps = |first| self.row(first, column).zip(self.row(first, column).skip(1)).map(|(a, b)| (b - a).abs());
        let total: f64 = self.firsts(column.len()).flat_map(steps).filter(|step| step.is_finite()).sum();
        total * self.count as f64 / column.len() as f64
    }
}

impl<'a> Lines<'a> {
    /// The rows along which the operands that may reach a level change most. `None` if none may.
    fn new(site: &'a Site, values: &'a Values) -> Option<Self> {
        let directions = Direction::all(site);
        let mut votes = vec![0.0; directions.len()];
        for (watch, operand) in site.misfits.watches.iter().zip(site.misfits.operands(values)) {
            if watch.may_reach(&operand) {
                let variations = Vec::from_iter(directions.iter().map(|direction| direction.variation(&operand)));
                let most = largest(variations.iter().copied()).max(f64::MIN_POSITIVE);
                votes.iter_mut().zip(variations).for_each(|(vote, variation)| *vote += variation / most);
            }
        }
        let (direction, _) =
            directions.into_iter().zip(votes).filter(|(_, vote)| *vote > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (nodes, weights) = gauss_legendre(direction.count);
        let of_node = |node: usize| (-1f64).powi(node as i32) * ((1.0 - nodes[node].powi(2)) * weights[node]).sqrt();
        let barycentric = (0..direction.count).map(of_node).collect();
        Some(Self { site, values, points: site.points(), direction, barycentric })
    }

    /// The lines on which some panel had to be halved.
    fn graded(&self, budget: &Budget) -> Result<Vec<Line>, Failure> {
        let misfits = self.site.misfits;
        let equal = equal_angles(self.direction.count.max(LEAST_PANELS));
        let mut lines = Vec::new();
        for first in self.direction.firsts(self.site.len()) {
            let ends_at = |angles: &[f64]| {
                let operands = self.with_values(first, angles, |values| misfits.operands(values));
                let end = |(point, &angle)| End {
                    angle,
                    operands: operands.iter().map(|own: &Vec<f64>| own[point]).collect(),
                };
                angles.iter().enumerate().map(end).collect()
            };
            let ends = graded(&misfits.watches, ends_at(&equal), ends_at);
            budget.spend(misfits.work_at((1 + POINTS_IN_A_PANEL) * ends.len()))?;
            if ends.len() > equal.len() {
                lines.push(self.line(first, &ends, equal[1]));
            }
        }
        Ok(lines)
    }

    fn line(&self, first: usize, ends: &[End], first_width: f64) -> Line {
        let (nodes, gauss_weights) = gauss_legendre(POINTS_IN_A_PANEL);
        let (mut angles, mut weights, mut is_graded) = (Vec::new(), Vec::new(), Vec::new());
        for pair in ends.windows(2) {
            let width = pair[1].angle - pair[0].angle;
            for (node, weight) in nodes.iter().zip(gauss_weights.iter()) {
                let angle = pair[0].angle + width * (1.0 + node) / 2.0;
                angles.push(angle);
                weights.push(weight * width * angle.min(PI - angle).sin() / 4.0);
                is_graded.push(width < 0.75 * first_width);
            }
        }
        let misfits = self.site.misfits;
        let (mut residuals, slopes) =
            self.with_values(first, &angles, |values| (misfits.residuals(values), misfits.slopes(values)));
        // A point may fall on a singularity that cancels, as that of `u/(1 - exp(-u))` does.
        residuals.iter_mut().flatten().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        Line { first, angles, weights, is_graded, residuals, slopes }
    }

    /// The share of the site that a line stands for.
    fn share(&self, first: usize) -> f64 {
        let Site { rule, times, .. } = self.site;
        let of_point = rule.moments.weights[first % rule.len] * gauss_legendre(times.len()).1[first / rule.len];
        of_point / gauss_legendre(self.direction.count).1[0]
    }

    /// Calls `read` with what the misfits read at some angles of a line.
    fn with_values<T>(&self, first: usize, angles: &[f64], read: impl FnOnce(&Values) -> T) -> T {
        let interpolation = self.interpolation(angles);
        let interpolated = |column: &Vec<f64>| {
            let row = Vec::from_iter(self.direction.row(first, column));
            flat_product(interpolation.as_ref(), view(&row, row.len()))
        };
        read(&Values {
            points: angles.len(),
            inputs: self.values.inputs.iter().map(interpolated).collect(),
            integrals: self.values.integrals.iter().map(interpolated).collect(),
            data: &self.site.misfits.data(&self.points_at(first, angles)),
            unknowns: self.values.unknowns,
        })
    }

    fn points_at(&self, first: usize, angles: &[f64]) -> Cloud {
        let Direction { axis, interval: [lower, upper], .. } = self.direction;
        let mut points = self.points.select(&vec![first; angles.len()]);
        points.coordinates[axis] =
            angles.iter().map(|angle| lower + (upper - lower) * (angle / 2.0).sin().powi(2)).collect();
        points
    }

    /// The matrix that takes the values at a row's points to those at some angles.
    fn interpolation(&self, angles: &[f64]) -> Mat<f64> {
        let nodes = gauss_legendre(self.direction.count).0;
        let mut matrix = Mat::zeros(angles.len(), nodes.len());
        for (row, angle) in angles.iter().enumerate() {
            let position = -angle.cos();
            let gap = |node: usize| if position == nodes[node] { 1e-100 } else { position - nodes[node] };
            let terms = (0..nodes.len()).map(|node| self.barycentric[node] / gap(node));
            let sum: f64 = terms.clone().sum();
            terms.enumerate().for_each(|(node, term)| matrix[(row, node)] = term / sum);
        }
        matrix
    }
}
