//! Keeps the memory of one step for the next.
//!
//! On the CPU, libtorch allocates each tensor of a step anew and frees it afterwards. glibc then hands the free top of its
//! heap back to the system, and the next step pays for it again in page faults.

/// Tells glibc to keep freed memory. The setting holds for the whole process.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn keep_freed_memory() {
    /// The most that glibc accepts. A larger block always goes straight back to the system.
    const LARGEST_BLOCK: libc::c_int = 32 << 20;
    const MOST_KEPT: libc::c_int = 1 << 30;
    static SET: std::sync::Once = std::sync::Once::new();

    #[allow(unsafe_code)]
    // SAFETY: `mallopt` takes no pointer, and any value of these two thresholds leaves the heap valid.
    SET.call_once(|| unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        libc::mallopt(libc::M_TRIM_THRESHOLD, MOST_KEPT);
    });
}

/// Other allocators are left as they are.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn keep_freed_memory() {}
