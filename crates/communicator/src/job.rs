//! Ranks as the processes of an MPI job.

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, Destination, Root, Source};

use crate::{Communicator, Ranks};

/// This process's part in an MPI job. Dropping it waits for the other ranks to do the same, so a rank that cannot go
/// on must [`abort`](Self::abort). A panic does so.
pub struct Job {
    universe: Universe,
}

impl Job {
    /// Starts MPI; `None` if this process has done so before. One thread at a time may then communicate.
    pub fn join() -> Option<Self> {
        let (universe, _) = mpi::initialize_with_threading(Threading::Serialized)?;
        Some(Self { universe })
    }

    /// All the job's processes. They must not be used once the job is dropped.
    pub fn ranks(&self) -> Ranks {
        let world = self.universe.world();
        Ranks::new(world.rank() as usize, world.size() as usize, World)
    }

    /// Ends every rank, with this exit status.
    pub fn abort(&self, status: u8) -> ! {
        self.universe.world().abort(status.into())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.abort(1);
        }
    }
}

struct World;

impl Communicator for World {
    /// MPI does not promise that an all-reduce gives every rank the same bits.
    fn sum(&self, values: &mut [f64]) {
        let world = SimpleCommunicator::world();
        let (leader, own) = (world.process_at_rank(0), values.to_vec());
        match world.rank() {
            0 => leader.reduce_into_root(&own[..], values, SystemOperation::sum()),
            _ => leader.reduce_into(&own[..], SystemOperation::sum()),
        }
        leader.broadcast_into(values);
    }

    fn exchange(&self, messages: &[(usize, Vec<u8>)]) -> Vec<Vec<u8>> {
        let world = SimpleCommunicator::world();
        let peer = |rank: usize| world.process_at_rank(rank as i32);
        mpi::request::scope(|scope| {
            let sends =
                Vec::from_iter(messages.iter().map(|(rank, bytes)| peer(*rank).immediate_send(scope, &bytes[..])));
            let replies = messages.iter().map(|&(rank, _)| peer(rank).receive_vec().0).collect();
            sends.into_iter().for_each(|send| send.wait_without_status());
            replies
        })
    }
}
