//! The Galerkin system. For `div(F) + s = 0` and each test function `v`, it says
//! `∫ (F·∇v - s v) - ∮ (F·n) v = 0`.

use nalgebra::{DMatrix, DVector};
use rustc_hash::FxHashMap;
use seamline_geometry::Point;
use seamline_pde_zoo::elliptic::{Condition, Elliptic};
use seamline_pde_zoo::{Problem, describe};

use crate::Error;
use crate::integrand::{Integrand, KNOWN, Rule, Sample};
use crate::linear::{self, Rows};
use crate::locator::Locator;
use crate::mesh::Mesh;

pub(crate) struct System<'a> {
    problem: &'a Problem,
    mesh: &'a Mesh,
    nodes: Vec<Node>,
    matrix: Rows,
    load: Vec<f64>,
}

#[derive(Clone, Copy)]
enum Node {
    Fixed(f64),
    /// The number of its unknown.
    Free(usize),
}

impl<'a> System<'a> {
    pub(crate) fn assemble(
        problem: &'a Problem,
        elliptic: &Elliptic,
        mesh: &'a Mesh,
        locator: &Locator,
    ) -> Result<Self, Error> {
        let element = mesh.element;
        let nodes = number_nodes(problem, elliptic, mesh)?;
        let last_cells = last_cells(mesh, &nodes);
        let mut system = Self { problem, mesh, nodes, matrix: Rows::new(), load: vec![0.0; last_cells.len()] };

        let rule = |side| Rule::new(element, side, element.quadrature(side));
        let (inside, sides) = (rule(None), Vec::from_iter((0..element.side_count()).map(Some).map(rule)));
        let rows = elliptic.equations.iter().map(|equation| [&[-&equation.source], &equation.flux[..]].concat());
        let equations = Vec::from_iter(rows.map(|rows| Integrand::new(&rows)));
        let tethers = elliptic.values.iter().map(|(point, value)| match locator.find(mesh, point) {
            Some((cell, local)) => Ok((cell, local, *value)),
            None => Err(Error::Mesh { place: describe(&problem.coordinates, point) }),
        });
        let tethers = tethers.collect::<Result<Vec<_>, _>>()?;

        let (mut facets, mut outflows) = (mesh.facets.iter().peekable(), FxHashMap::default());
        for (cell, &owner) in mesh.owners.iter().enumerate() {
            system.integrate(cell, &inside.samples(mesh, cell), &equations[owner])?;
            while let Some(facet) = facets.next_if(|facet| facet.cell == cell) {
                if let Condition::Flux(outflow) = &elliptic.conditions[facet.subdomain][facet.rule] {
                    let outflow = outflows.entry(outflow).or_insert_with(|| Integrand::new(&[-outflow]));
                    system.integrate(cell, &sides[facet.side].samples(mesh, cell), outflow)?;
                }
            }
            for (_, local, value) in tethers.iter().filter(|tether| tether.0 == cell) {
                system.tether(cell, local, *value);
            }
            system.matrix.close_while(|row| last_cells.get(row).is_some_and(|&last| last <= cell));
        }
        Ok(system)
    }

    /// The value at each node, and the number of unknowns.
    pub(crate) fn solve(self) -> Result<(Vec<f64>, usize), Error> {
        let (matrix, unknowns) = (self.matrix.finish(), self.load.len());
        if let Some(floating) = matrix.floating_unknown() {
            let free = self.nodes.iter().zip(&self.mesh.points).filter(|(node, _)| matches!(node, Node::Free(_)));
            let points = Vec::from_iter(free.map(|(_, point)| point));
            return Err(Error::Floating { place: describe(&self.problem.coordinates, points[floating]) });
        }
        let solved = linear::solve(&matrix, &self.load, self.mesh.element.dimension());
        let solved = solved.ok_or(Error::Unsolved { unknowns })?;
        let value = |node: &Node| match *node {
            Node::Fixed(value) => value,
            Node::Free(unknown) => solved[unknown],
        };
        Ok((self.nodes.iter().map(value).collect(), unknowns))
    }

    fn integrate(&mut self, cell: usize, samples: &[Sample], integrand: &Integrand) -> Result<(), Error> {
        let size = self.mesh.element.node_count();
        // A column for each test function, so that what is added to one row of the system lies together.
        let (mut matrix, mut load) = (DMatrix::zeros(size, size), DVector::zeros(size));
        for (sample, coefficients) in samples.iter().zip(integrand.at(self.problem, samples)?) {
            for (test, jet) in &sample.jets {
                let tested = coefficients.tr_mul(jet) * sample.weight;
                load[*test] -= tested[KNOWN];
                for (trial, jet) in &sample.jets {
                    matrix[(*trial, *test)] += tested.fixed_rows::<KNOWN>(0).dot(jet);
                }
            }
        }
        self.add(cell, &matrix, &load);
        Ok(())
    }

    /// Ties the solution at a point to a value, by a spring about as stiff as the cell. The spring
    /// is slack if the condition agrees with the rest of the problem, so it needs no node there.
    fn tether(&mut self, cell: usize, local: &Point, value: f64) {
        let diagonal = |&node: &usize| match self.nodes[node] {
            Node::Free(unknown) => self.matrix.entry(unknown, unknown).abs(),
            Node::Fixed(_) => 0.0,
        };
        let stiffness = self.mesh.nodes_of(cell).iter().map(diagonal).fold(0.0, f64::max);
        let shapes = DVector::from_vec(self.mesh.element.shapes(local).iter().map(|shape| shape.value).collect());
        self.add(cell, &(stiffness * &shapes * shapes.transpose()), &(stiffness * value * &shapes));
    }

    /// Adds a cell's share, with the unknowns of fixed nodes moved into the load. `matrix` has a column for each test function.
    fn add(&mut self, cell: usize, matrix: &DMatrix<f64>, load: &DVector<f64>) {
        let nodes = self.mesh.nodes_of(cell);
        for (test, &node) in nodes.iter().enumerate() {
            let Node::Free(row) = self.nodes[node] else { continue };
            self.load[row] += load[test];
            for (&entry, &node) in
                matrix.as_slice()[test * nodes.len()..].iter().zip(nodes).filter(|(entry, _)| **entry != 0.0)
            {
                match self.nodes[node] {
                    Node::Free(column) => *self.matrix.entry(row, column) += entry,
                    Node::Fixed(value) => self.load[row] -= entry * value,
                }
            }
        }
    }
}

/// Fixes each node on a Dirichlet facet at the mean of what its facets say, and numbers the others.
fn number_nodes(problem: &Problem, elliptic: &Elliptic, mesh: &Mesh) -> Result<Vec<Node>, Error> {
    let element = mesh.element;
    let at_nodes = |side| {
        let nodes = element.side_nodes(side);
        (Rule::new(element, Some(side), nodes.iter().map(|&node| (element.node(node), 1.0)).collect()), nodes)
    };
    let sides = Vec::from_iter((0..element.side_count()).map(at_nodes));
    let (mut formulas, mut totals) = (FxHashMap::default(), vec![(0.0, 0_u32); mesh.points.len()]);
    for facet in &mesh.facets {
        let Condition::Value(value) = &elliptic.conditions[facet.subdomain][facet.rule] else { continue };
        let formula = formulas.entry(value).or_insert_with(|| Integrand::new(std::slice::from_ref(value)));
        let (rule, nodes) = &sides[facet.side];
        for (&node, coefficients) in nodes.iter().zip(formula.at(problem, &rule.samples(mesh, facet.cell))?) {
            let (sum, count) = &mut totals[mesh.nodes_of(facet.cell)[node]];
            (*sum, *count) = (*sum + coefficients[(0, KNOWN)], *count + 1);
        }
    }
    let mut unknowns = 0;
    let node = |(sum, count): (f64, u32)| {
        unknowns += usize::from(count == 0);
        if count == 0 { Node::Free(unknowns - 1) } else { Node::Fixed(sum / f64::from(count)) }
    };
    Ok(totals.into_iter().map(node).collect())
}

/// For each unknown, the last cell that has it.
fn last_cells(mesh: &Mesh, nodes: &[Node]) -> Vec<usize> {
    let mut last = vec![0; nodes.len()];
    for cell in 0..mesh.owners.len() {
        mesh.nodes_of(cell).iter().for_each(|&node| last[node] = cell);
    }
    last.into_iter().zip(nodes).filter(|(_, node)| matches!(node, Node::Free(_))).map(|(cell, _)| cell).collect()
}
