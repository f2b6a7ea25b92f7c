//! An objective's patches, sorted into batches that differ only in their numbers.

use seamline_expr::Expr;
use tch::kind::Element;
use tch::{TchError, Tensor};

use super::Place;
use super::body::Trace;
use super::code::Code;
use super::copies::{Copies, Layout, Requests};
use super::grid::{self, Axes, Grids, Tables};
use super::pointwise::Programs;
use super::scattered::{self, Side};
use super::stack::{self, Selection, all_alike, padded};
use crate::plan::{self, Formulas, Piece};
use crate::{Error, Gradients, Objective};

/// What a patch gives at each of its points.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// The weighted sum of its squared residuals.
    Squares,
    /// Each residual times the root of the weight. Grids go point by point, so that the Jacobian can be traced.
    Residuals,
}

/// One patch, before it joins a batch.
struct Member<'a> {
    patch: usize,
    /// On a grid, or else with a plan for each side.
    grid: Option<grid::Plan>,
    sides: Vec<scattered::Plan<'a>>,
    /// The data columns, and then the weights.
    columns: Vec<Vec<f64>>,
    code: Code,
}

impl<'a> Member<'a> {
    fn new(layout: &Layout<'a>, index: usize, form: Form, axes: &mut Axes) -> Result<Self, Error> {
        let patch = &layout.objective.patches[index];
        let formulas = Formulas::new(&patch.residuals);
        let Piece { cloud, mut columns } = Piece::whole(patch, &formulas).map_err(|error| error.in_patch(index))?;
        let (outputs, weight) = (formulas.outputs.iter(), formulas.weight());
        let code = match form {
            Form::Squares => Code::new(&[outputs.map(|output| output * output).sum::<Expr>() * weight]),
            Form::Residuals => {
                plan::take_roots_of_weights(&mut columns);
                Code::new(&Vec::from_iter(outputs.map(|output| output * &weight)))
            }
        };
        let grid = plan::separable_grid(layout.objective, patch).filter(|_| form == Form::Squares);
        let grid = grid.map(|grid| grid::Plan::new(layout, patch, &grid.axes, &formulas, axes));
        let sides = 0..if grid.is_some() { 0 } else { patch.networks.len() };
        let sides = sides.map(|side| scattered::Plan::new(layout, patch, side, &cloud, &formulas)).collect();
        Ok(Self { patch: index, grid, sides, columns, code })
    }

    fn points(&self) -> usize {
        self.columns[0].len()
    }

    fn is_like(&self, other: &Self, tables: &Tables) -> bool {
        self.columns.len() == other.columns.len()
            && self.code.is_like(&other.code)
            && all_alike(self.grid.as_slice(), other.grid.as_slice(), |this, that| this.is_like(that, tables))
            && all_alike(&self.sides, &other.sides, scattered::Plan::is_like)
    }
}

enum Inputs {
    Grids(Grids),
    Scattered(Vec<Side>),
}

/// A stack of like patches.
pub(super) struct Batch {
    /// Their indices in the objective.
    pub(super) patches: Vec<usize>,
    /// The points of the largest. The others are padded with points of no weight.
    pub(super) points: usize,
    inputs: Inputs,
    columns: Vec<Tensor>,
    programs: Programs,
}

impl Batch {
    fn new(members: &[Member], tables: &Tables, requests: &mut Requests, place: Place) -> Result<Self, TchError> {
        let (first, points) = (&members[0], members[0].points());
        let side = |side| Side::new(&Vec::from_iter(members.iter().map(|m| &m.sides[side])), requests, place);
        let inputs = match first.grid {
            Some(_) => Inputs::Grids(Grids::new(&Vec::from_iter(members.iter().flat_map(|m| &m.grid)), tables, place)?),
            None => Inputs::Scattered((0..first.sides.len()).map(side).collect::<Result<_, _>>()?),
        };
        let column = |index: usize| {
            let (mut values, is_weight) = (Vec::new(), index + 1 == first.columns.len());
            for own in members.iter().map(|member| &member.columns[index]) {
                values.extend((0..points).map(|at| if is_weight && at >= own.len() { 0.0 } else { padded(own, at) }));
            }
            place.upload(&values)?.f_view([members.len() as i64, points as i64])
        };
        Ok(Self {
            patches: members.iter().map(|member| member.patch).collect(),
            points,
            inputs,
            columns: (0..first.columns.len()).map(column).collect::<Result<_, _>>()?,
            programs: Programs::new(&Vec::from_iter(members.iter().map(|member| &member.code)), 2, place)?,
        })
    }

    /// What its [`Form`] gives, each as `[patch][point]`.
    pub(super) fn outputs(
        &self,
        pass: &Pass,
        selection: &Selection,
        trace: Option<&mut Trace>,
    ) -> Result<Vec<Tensor>, TchError> {
        let inputs = match &self.inputs {
            Inputs::Grids(grids) => grids.inputs(&pass.tables, selection)?,
            Inputs::Scattered(sides) => scattered::inputs(sides, &pass.leaves, selection, trace)?,
        };
        self.programs.run(&inputs, &selection.of_each(&self.columns)?, selection)
    }
}

pub(super) struct Batches {
    pub(super) place: Place,
    pub(super) copies: Copies,
    pub(super) list: Vec<Batch>,
    tables: Tables,
}

/// What all batches share at one value of the parameters.
pub(super) struct Pass {
    pub(super) leaves: Vec<Tensor>,
    tables: Vec<Vec<Tensor>>,
}

impl Batches {
    pub(super) fn new(objective: &Objective, gradients: Gradients, form: Form, place: Place) -> Result<Self, Error> {
        let (layout, mut axes, mut requests) = (Layout::new(objective, gradients), Axes::new(), Requests::default());
        let members = (0..objective.patches.len()).map(|patch| Member::new(&layout, patch, form, &mut axes));
        let members = members.collect::<Result<_, _>>()?;
        let tables = Tables::new(&layout, axes, &mut requests, place)?;
        let stacks = stack::sort(members, Member::points, |this, that| this.is_like(that, &tables));
        let list = stacks.iter().map(|members| Batch::new(members, &tables, &mut requests, place));
        let list = list.collect::<Result<_, _>>()?;
        Ok(Self { place, copies: requests.upload(&layout, place)?, list, tables })
    }

    pub(super) fn begin<T: Element>(&self, parameters: &[T]) -> Result<Pass, TchError> {
        let leaves = self.copies.leaves(&self.place.upload(parameters)?)?;
        Ok(Pass { tables: self.tables.forward(&leaves)?, leaves })
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use seamline_nets::{Architecture, Basis, Frame, Kind};
    use seamline_sampling::Grid;

    use super::*;
    use crate::{Device, Patch, Points};

    /// The batches and the leaves for a row of subdomains, each with its own points and its own coefficient.
    fn counts(kind: Kind, subdomains: usize) -> (usize, usize) {
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let (network, own) = Architecture::new(kind, vec![3], Basis::Tanh).build(vec![Frame::IDENTITY; 2], 1, rng);
        let scope = seamline_expr::Scope::new(&["x".into(), "y".into()], &["u".into()]);
        let patch = |term: usize| Patch {
            term,
            networks: vec![term / 2],
            points: Points::Grid(Grid { axes: vec![vec![0.5, 1.0 + term as f64]; 2] }),
            residuals: vec![scope.formula(&format!("{}*{} - x", term + 2, ["lap(u)", "u"][term % 2])).unwrap()],
            weight: 1.0,
        };
        let (networks, terms) = (vec![network; subdomains], 2 * subdomains);
        let objective = Objective { networks, terms, patches: (0..terms).map(patch).collect() };
        let place = Place::new(tch::Kind::Double, Device::Cpu).unwrap();
        let batches = Batches::new(&objective, Gradients::PerTerm, Form::Squares, place).unwrap();
        (batches.list.len(), batches.begin(&own.repeat(subdomains)).unwrap().leaves.len())
    }

    #[test]
    fn like_subdomains_share_their_batches_and_leaves() {
        for kind in [Kind::Dense, Kind::Separable { rank: 2 }] {
            assert_eq!([counts(kind, 4), counts(kind, 64)], [(2, 8); 2], "{kind:?}");
        }
    }
}
