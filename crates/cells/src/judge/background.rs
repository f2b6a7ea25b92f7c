//! A model as the background of a space, to which the space's functions are added.

use rayon::prelude::*;

use super::Subject;
use crate::budget::{Budget, Failure};
use crate::sites::{Kind, Site};
use crate::space::Space;

impl Space<'_> {
    /// The same space, in which every misfit is that of the model plus the function.
    pub(super) fn with_background(mut self, subject: Subject, budget: &Budget) -> Result<Self, Failure> {
        let values: usize = self.sites.iter().map(|site| site.len() * site.misfits.inputs.len()).sum();
        budget.spend(subject.work_per_value * values as f64)?;
        let at_site = |site: &Site| budget.check().map(|()| self.background(site, subject));
        let backgrounds: Vec<_> = self.sites.par_iter().map(at_site).collect::<Result<_, _>>()?;
        self.sites.iter_mut().zip(backgrounds).for_each(|(site, background)| site.background = background);
        Ok(self)
    }

    /// A column for each input of a site's misfits, from the model in that input's own subdomain.
    fn background(&self, site: &Site, subject: Subject) -> Vec<Vec<f64>> {
        let formulation = self.formulation;
        // The point that fixes the level of a floating field is to keep the model's level.
        if site.kind == Kind::Point && formulation.values.iter().any(|value| std::ptr::eq(value, site.misfits)) {
            return Vec::new();
        }
        let mut columns = Vec::new();
        for (number, side) in site.sides.iter().enumerate() {
            let inputs = site.misfits.inputs.iter().filter(|input| input.side == number);
            let wanted = Vec::from_iter(inputs.map(|input| (input.index, input.partial)));
            let mut points = site.points();
            let cell = &self.mesh[side.index].cell;
            // Across a period, the site's side is a moved copy of the mesh's cell.
            for ((column, own), moved) in points.coordinates.iter_mut().zip(cell.bounds()).zip(side.cell.bounds()) {
                column.iter_mut().for_each(|x| *x += own[0] - moved[0]);
            }
            if let Some([start, _]) = cell.time.filter(|[start, _]| subject.cuts.contains(start)) {
                points.coordinates[formulation.dimension].iter_mut().for_each(|t| *t = t.max(start.next_up()));
            }
            if !wanted.is_empty() {
                columns.extend((subject.derivatives)(cell.subdomain, &wanted, &points));
            }
        }
        columns
    }
}
