//! Refusing what would not fit. An operating system that overcommits grants the allocation, and kills the process later.

use sysinfo::{MemoryRefreshKind, System};

use crate::Error;

/// Checks that `what`, of `needed` bytes, fits in `limit`, or without one in the memory now available.
pub(crate) fn check(what: &'static str, needed: u64, limit: Option<u64>, advice: &'static str) -> Result<(), Error> {
    let available = limit.or_else(available).unwrap_or(u64::MAX).min(isize::MAX as u64);
    if needed > available { Err(Error::Memory { what, needed, available, advice }) } else { Ok(()) }
}

/// `None` where the operating system does not say.
fn available() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    if system.total_memory() == 0 {
        return None;
    }
    // A cgroup's own figure for free memory counts its page cache as used, though that would be reclaimed.
    let in_cgroup = system.cgroup_limits().map_or(u64::MAX, |cgroup| cgroup.total_memory.saturating_sub(cgroup.rss));
    Some(system.available_memory().min(in_cgroup))
}

/// A size for people to read, in decimal units.
pub(crate) fn format_bytes(bytes: u64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|&(size, _)| bytes as f64 >= size) {
        Some((size, unit)) => format!("{:.1} {unit}", bytes as f64 / size),
        None => format!("{bytes} B"),
    }
}
