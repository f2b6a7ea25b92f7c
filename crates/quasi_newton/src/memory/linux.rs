//! The limits that Linux puts on one process's memory. Elsewhere their files are missing, and there are none.
//!
//! `sysinfo` reads no resource limit and only the topmost cgroup, while Slurm and systemd limit one further down.

use std::fs;
use std::path::{Path, PathBuf};

/// Each resource limit's line in `limits`, and the line in `status` of what counts against it.
const RESOURCE_LIMITS: [(&str, &str); 2] = [("Max address space", "VmSize:"), ("Max data size", "VmData:")];

/// How one version of cgroups names things.
struct Version {
    file_system: &'static str,
    /// Version 2 has one hierarchy for all controllers, and names none.
    controller: Option<&'static str>,
    limit_file: &'static str,
    /// The lines of `memory.stat` for memory that cannot be reclaimed, as the page cache can.
    held: [&'static str; 2],
}

const VERSIONS: [Version; 2] = [
    Version {
        file_system: "cgroup",
        controller: Some("memory"),
        limit_file: "memory.limit_in_bytes",
        held: ["total_rss ", "total_shmem "],
    },
    Version { file_system: "cgroup2", controller: None, limit_file: "memory.max", held: ["anon ", "shmem "] },
];

/// The bytes left under the tightest limit on the process whose folder in `/proc` is `process`.
pub(super) fn headroom(process: &Path) -> Option<u64> {
    let limits = read(process, "limits");
    let status = read(process, "status");
    let under_resource_limits = RESOURCE_LIMITS.iter().filter_map(|(limit, usage)| {
        let kibibytes_used = number_after(usage, &status).unwrap_or(0);
        Some(number_after(limit, &limits)?.saturating_sub(kibibytes_used * 1024))
    });
    let memberships = read(process, "cgroup");
    let mounts = read(process, "mountinfo");
    let in_cgroups = VERSIONS.iter().filter_map(|version| version.headroom(&memberships, &mounts));
    under_resource_limits.chain(in_cgroups).min()
}

impl Version {
    /// The least that is left in the process's cgroup and in those above it.
    fn headroom(&self, memberships: &str, mounts: &str) -> Option<u64> {
        let cgroup = memberships.lines().find_map(|line| self.cgroup_in(line))?;
        let folders = mounts.lines().filter_map(|mount| self.folders_of(cgroup, mount)).flatten();
        folders.filter_map(|folder| self.left_in(&folder)).min()
    }

    /// The path in a line `ID:CONTROLLERS:PATH`, if that line is about memory.
    fn cgroup_in<'a>(&self, line: &'a str) -> Option<&'a Path> {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        controllers.split(',').any(|name| name == self.controller.unwrap_or("")).then_some(Path::new(path))
    }

    /// The folders of `cgroup` and its ancestors under a mount. A container mounts only a part of the hierarchy.
    ///
    /// The line is `ID PARENT DEVICE ROOT MOUNT_POINT ... - FILE_SYSTEM SOURCE OPTIONS`.
    fn folders_of(&self, cgroup: &Path, mount: &str) -> Option<Vec<PathBuf>> {
        let (place, kind) = mount.split_once(" - ")?;
        let [_, _, _, root, mount_point, ..] = place.split(' ').collect::<Vec<_>>()[..] else { return None };
        let [file_system, _, options, ..] = kind.split(' ').collect::<Vec<_>>()[..] else { return None };
        let has_memory = self.controller.is_none_or(|name| options.split(',').any(|option| option == name));
        let below_mount = cgroup.strip_prefix(root).ok().filter(|_| file_system == self.file_system && has_memory)?;
        Some(below_mount.ancestors().map(|path| Path::new(mount_point).join(path)).collect())
    }

    fn left_in(&self, folder: &Path) -> Option<u64> {
        let limit: u64 = read(folder, self.limit_file).trim().parse().ok()?;
        let statistics = read(folder, "memory.stat");
        Some(limit.saturating_sub(self.held.iter().filter_map(|name| number_after(name, &statistics)).sum()))
    }
}

/// A file that cannot be read is empty, and so sets no limit.
fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap_or_default()
}

/// The first word after `label` on the line that starts with it, if that is a number and not, say, `unlimited`.
fn number_after(label: &str, text: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The headroom of a made-up process. In the files' text, `@` stands for the folder that holds them.
    fn headroom_with(files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace('@', folder.path().to_str().unwrap())).unwrap();
        }
        headroom(folder.path())
    }

    #[test]
    fn the_soft_resource_limits_count_what_is_in_use() {
        let under = |data: &str, address_space: &str| {
            let limits =
                format!("Max data size  {data}  unlimited  bytes\nMax address space  {address_space}  90000  bytes");
            headroom_with(&[("limits", &limits), ("status", "VmPeak:\t 9 kB\nVmSize:\t 4 kB\nVmData:\t 1 kB")])
        };
        assert_eq!(under("unlimited", "unlimited"), None);
        assert_eq!(under("unlimited", "10000"), Some(10_000 - 4096));
        assert_eq!(under("3000", "10000"), Some(3000 - 1024));
        assert_eq!(headroom_with(&[]), None);
    }

    #[test]
    fn a_limit_on_a_job_binds_its_steps() {
        let files = [
            ("cgroup", "0::/slurm/job/step"),
            ("mountinfo", "1 0 8:1 / / rw - ext4 /dev/sda rw\n2 1 0:9 / @/v2 rw shared:4 - cgroup2 cgroup2 rw"),
            ("v2/slurm/memory.max", "9000\n"),
            ("v2/slurm/job/memory.max", "5000\n"),
            ("v2/slurm/job/memory.stat", "anon_thp 7\nanon 1000\nfile 3000\nshmem 200"),
            ("v2/slurm/job/step/memory.max", "max\n"),
            ("v2/slurm/other/memory.max", "10\n"),
        ];
        assert_eq!(headroom_with(&files), Some(3800));
    }

    #[test]
    fn a_cgroup_of_version_1_is_found_under_a_container_s_mount() {
        let files = [
            ("cgroup", "5:cpu,cpuacct:/docker/a/other\n4:memory:/docker/a/inner\n0::/"),
            (
                "mountinfo",
                "1 0 0:8 /docker/a @/cpu rw - cgroup cgroup rw,cpu\n2 0 0:9 /docker/a @/v1 rw - cgroup cgroup rw,memory",
            ),
            ("v1/memory.limit_in_bytes", "9223372036854771712\n"),
            ("v1/inner/memory.limit_in_bytes", "5000\n"),
            ("v1/inner/memory.stat", "rss 1\ntotal_cache 900\ntotal_rss_huge 7\ntotal_rss 1000"),
            ("v1/other/memory.limit_in_bytes", "10\n"),
        ];
        assert_eq!(headroom_with(&files), Some(4000));
    }
}
