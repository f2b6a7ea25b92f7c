#![doc = include_str!("../README.md")]

#[cfg(feature = "mpi")]
mod job;
mod partition;
mod ranks;
mod threads;

#[cfg(feature = "mpi")]
pub use job::Job;
pub use partition::Partition;
pub use ranks::{Ranks, Traffic};

/// One rank's end of a way to reach the others.
trait Communicator: Send + Sync {
    /// Replaces each value by its sum over the ranks, with the same bits on all.
    fn sum(&self, values: &mut [f64]);

    /// Sends each message to its rank, and returns the one that each of those ranks sends here.
    fn exchange(&self, messages: &[(usize, Vec<u8>)]) -> Vec<Vec<u8>>;
}

/// The values in a message, which need not be aligned for them.
fn from_bytes<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}
