//! The trainer's state, into a checkpoint and back.

use std::borrow::Cow;

use super::Trainer;
use crate::checkpoint::{Checkpoint, Place};
use crate::{Error, History};

impl Trainer<'_> {
    /// Goes on from a checkpoint.
    pub(crate) fn resume(&mut self, checkpoint: Checkpoint<'static>) -> Result<(), Error> {
        let damaged = |cause: crate::run::Cause| Error::Checkpoint(cause.to_string());
        self.history = History::from_csv(self.problem, checkpoint.history.as_bytes()).map_err(damaged)?;
        (self.steps, self.pace, self.clock.1) = (checkpoint.steps, checkpoint.pace, checkpoint.seconds);
        (self.start, self.march) = (checkpoint.start.into_owned(), checkpoint.march.into_owned());
        self.resumed = checkpoint.place;
        Ok(())
    }

    /// Where the present slab's training stood at the checkpoint, the first time that this is asked after resuming.
    pub(crate) fn resumed_place(&mut self) -> Option<Place<'static>> {
        self.resumed.take()
    }

    pub(crate) fn checkpoint_if_due<'p>(&mut self, place: impl FnOnce() -> Place<'p>) -> Result<(), Error> {
        let Some(keeper) = self.keeper.as_mut().filter(|keeper| !self.has_halted && keeper.is_due()) else {
            return Ok(());
        };
        // The first marks the folder as this run's, and needs nothing that a new start would not give.
        let place = keeper.has_written().then(place);
        match place.as_ref().is_none_or(|place| keeper.can_afford(place)) {
            true => self.checkpoint(place),
            false => Ok(()),
        }
    }

    /// Keeps the place at which training halts, as the run's last checkpoint.
    pub(crate) fn checkpoint_to_halt(&mut self, place: Place) -> Result<(), Error> {
        self.checkpoint(Some(place))?;
        self.has_halted = true;
        Ok(())
    }

    fn checkpoint(&mut self, place: Option<Place>) -> Result<(), Error> {
        let seconds = self.seconds();
        let Some(keeper) = self.keeper.as_mut().filter(|_| !self.has_halted) else { return Ok(()) };
        keeper.write(self.problem, || Checkpoint {
            problem: self.problem.text.clone(),
            seed: self.options.seed,
            time_limit: self.options.time_limit.map(|limit| limit.as_secs_f64()),
            starts: self.problem.unknowns.iter().map(|unknown| unknown.start).collect(),
            start: Cow::Borrowed(&self.start),
            seconds,
            steps: self.steps,
            pace: self.pace.clone(),
            history: self.history.to_csv(self.problem),
            march: Cow::Borrowed(&self.march),
            place,
        })
    }
}
