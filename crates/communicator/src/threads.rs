//! Ranks as threads of one process.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{panic, thread};

use crate::{Communicator, Ranks, from_bytes};

impl Ranks {
    /// Runs `work` on `size` threads, each a rank, and returns what each gives.
    ///
    /// # Panics
    ///
    /// If a rank panics, or returns while another waits for it.
    pub fn on_threads<R: Send>(size: usize, work: impl Fn(Self) -> R + Sync) -> Vec<R> {
        let mut ends = Vec::from_iter((0..size).map(|_| Channels::default()));
        for (from, to) in (0..size).flat_map(|from| (0..size).map(move |to| (from, to))) {
            let (sender, receiver) = channel();
            ends[from].to.push(sender);
            ends[to].from.push(Mutex::new(receiver));
        }
        thread::scope(|scope| {
            let work = &work;
            let start = |(rank, end)| scope.spawn(move || work(Self::new(rank, size, end)));
            let threads = Vec::from_iter(ends.into_iter().enumerate().map(start));
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .collect()
        })
    }
}

/// By rank.
#[derive(Default)]
struct Channels {
    to: Vec<Sender<Vec<u8>>>,
    from: Vec<Mutex<Receiver<Vec<u8>>>>,
}

impl Communicator for Channels {
    fn sum(&self, values: &mut [f64]) {
        let to_all = Vec::from_iter((0..self.to.len()).map(|rank| (rank, bytemuck::cast_slice(values).to_vec())));
        values.fill(0.0);
        for bytes in self.exchange(&to_all) {
            let part: Vec<f64> = from_bytes(&bytes);
            assert_eq!(part.len(), values.len(), "the ranks are out of step");
            values.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        }
    }

    fn exchange(&self, messages: &[(usize, Vec<u8>)]) -> Vec<Vec<u8>> {
        for (rank, bytes) in messages {
            self.to[*rank].send(bytes.clone()).expect("a rank has ended early");
        }
        let receive = |rank: usize| self.from[rank].lock().ok()?.recv().ok();
        messages.iter().map(|&(rank, _)| receive(rank).expect("a rank has ended early")).collect()
    }
}
