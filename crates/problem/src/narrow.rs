//! The values of a range at which its formulas do something that sampled values could miss.

use seamline_expr::{Equation, Expr, Feature, Scope, Var, find_features};
use serde_yaml::Value;

use crate::problem::Problem;
use crate::range::Range;
use crate::specification::Part;

/// The most such values of one range.
const MOST_VALUES: usize = 128;

/// The values across the box of a narrow peak. Six would see it, and this many come near its top.
const IN_SPOT: u32 = 15;

impl Problem {
    /// Values of the ranges that see each narrow peak of the formulas along a range, and each piece between two jumps
    /// or kinks. The other ranges have their [ordinary](Range::ordinary) values. `None` if there are too many to find.
    pub fn narrow_values(&self) -> Option<Vec<Vec<f64>>> {
        let mut keys = self.specification.write();
        keys.as_mapping_mut()?.remove("reference");
        let mut formulas = Vec::new();
        // The cells of a `split` share their formulas.
        for subdomain in self.subdomains.iter().take(self.specification.subdomains.len().max(1)) {
            collect(&keys, &subdomain.scope.with_normals(), &mut formulas);
        }
        let ordinary = Vec::from_iter(self.ranges.iter().map(Range::ordinary));
        let mut all = Vec::new();
        for (index, range) in self.ranges.iter().enumerate() {
            // The range becomes the one coordinate. What depends on the place too is seen at any value.
            let along_range = |var| match var {
                Var::Column(own) if own == index => Some(Var::Coordinate(0).into()),
                Var::Column(other) => Some(ordinary[other].into()),
                Var::Coordinate(axis) => Some(Var::Unknown(axis).into()),
                _ => None,
            };
            let own = formulas.iter().filter(|formula| formula.vars().contains(&Var::Column(index)));
            let own = Vec::from_iter(own.map(|formula| formula.substitute(along_range)));
            for value in witnesses(&own, range.span)? {
                all.push([&ordinary[..index], &[value], &ordinary[index + 1..]].concat());
            }
        }
        Some(all)
    }
}

/// Adds every text in a tree that can be read as a formula or as an equation.
fn collect(tree: &Value, scope: &Scope, formulas: &mut Vec<Expr>) {
    match tree {
        Value::Mapping(map) => map.values().for_each(|value| collect(value, scope, formulas)),
        Value::Sequence(items) => items.iter().for_each(|item| collect(item, scope, formulas)),
        Value::String(text) => {
            formulas.extend(scope.side(text).iter().flat_map(|value| value.parts().cloned()));
            formulas.extend(scope.equations(text).iter().flatten().map(Equation::residual));
        }
        _ => {}
    }
}

/// Values in each narrow feature of some formulas of one coordinate.
fn witnesses(formulas: &[Expr], [least, greatest]: [f64; 2]) -> Option<Vec<f64>> {
    let features = find_features(formulas, &[[least, greatest]]);
    let mut values = Vec::new();
    let mut breaks = Vec::new();
    for feature in features.found {
        match feature {
            Feature::Break { at, .. } => breaks.push(at),
            Feature::Spot { bounds } => {
                let [from, to] = bounds[0];
                values
                    .extend((0..IN_SPOT).map(|step| from + (to - from) * (f64::from(step) + 0.5) / f64::from(IN_SPOT)));
            }
        }
    }
    // An interpolant errs most at a kink, and beside a jump.
    values.extend(&breaks);
    if !breaks.is_empty() {
        breaks.extend([least, greatest]);
        breaks.sort_by(f64::total_cmp);
        values.extend(breaks.windows(2).map(|piece| piece[0].midpoint(piece[1])));
    }
    (features.is_complete && values.len() <= MOST_VALUES).then_some(values)
}
