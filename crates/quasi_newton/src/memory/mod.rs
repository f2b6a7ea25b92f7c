//! Refusing what would not fit. An operating system that overcommits grants the allocation, and kills the process later.

mod linux;

use std::path::Path;

use sysinfo::{MemoryRefreshKind, System};

use crate::Error;

/// Checks that `what`, of `needed` bytes, fits in `limit`, or without one in the memory now [`available`].
///
/// # Errors
///
/// [`Error::Memory`], which ends with `advice`, if it does not.
pub fn check(what: &'static str, needed: u64, limit: Option<u64>, advice: &'static str) -> Result<(), Error> {
    let available = limit.or_else(available).unwrap_or(u64::MAX).min(isize::MAX as u64);
    if needed > available { Err(Error::Memory { what, needed, available, advice }) } else { Ok(()) }
}

/// The bytes that this process can still allocate, or `None` where the operating system does not say.
///
/// It is the least of the available physical memory and, on Linux, of what is left under `ulimit -v`, under `ulimit -d`,
/// and in the process's cgroup and each cgroup above it.
pub fn available() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let physical = (system.total_memory() > 0).then(|| system.available_memory());
    physical.into_iter().chain(linux::headroom(Path::new("/proc/self"))).min()
}

/// A size for people to read, in decimal units.
pub fn format_bytes(bytes: u64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|&(size, _)| bytes as f64 >= size) {
        Some((size, unit)) => format!("{:.1} {unit}", bytes as f64 / size),
        None => format!("{bytes} B"),
    }
}
