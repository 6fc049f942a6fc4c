//! What reading the input and [staging the output](crate::staged) need of the operating system.

use std::fs::File;
use std::io;
use std::path::Path;

/// Asks that a fresh buffer get huge pages, which makes filling it several times faster.
#[cfg(target_os = "linux")]
pub(crate) fn prefer_huge_pages(buffer: &mut [u8]) {
    use rustix::mm::{Advice, madvise};
    const HUGE_PAGE: usize = 2 << 20;
    let Some(pages) = buffer.get_mut(buffer.as_ptr().align_offset(HUGE_PAGE)..) else { return };
    // SAFETY: This advice changes no contents and no mapping. A kernel without huge pages refuses it, which is no harm.
    #[allow(unsafe_code)]
    let _ = unsafe { madvise(pages.as_mut_ptr().cast(), pages.len(), Advice::LinuxHugepage) };
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge_pages(_: &mut [u8]) {}

/// A file in `folder` that has no name, until [`link`] gives it one.
#[cfg(target_os = "linux")]
pub(crate) fn linkable_file(folder: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options().read(true).write(true).custom_flags(rustix::fs::OFlags::TMPFILE.bits().cast_signed()).open(folder)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn linkable_file(_: &Path) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Gives a [`linkable_file`] a name that is not taken.
#[cfg(target_os = "linux")]
pub(crate) fn link(file: &File, name: &Path) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};
    Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Whether the file has other names, or extended attributes such as an access list, which a new one would lack.
#[cfg(unix)]
pub(crate) fn has_more_than_contents(file: &File) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    // With no room for the list, this gives its length.
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    if rustix::fs::flistxattr(file, &mut [0u8; 0][..]).is_ok_and(|length| length > 0) {
        return Ok(true);
    }
    Ok(file.metadata()?.nlink() > 1)
}

/// The standard library cannot tell here, and an open file cannot be replaced everywhere.
#[cfg(not(unix))]
pub(crate) fn has_more_than_contents(_: &File) -> io::Result<bool> {
    Ok(true)
}

/// Asks the C library to keep what is freed. Otherwise each call of a program pays anew for the pages of its results.
#[cfg(feature = "jit")]
pub(crate) fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (limit, bytes) in [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 1 << 30)] {
        // SAFETY: these only tune the allocator, which takes its own lock.
        #[allow(unsafe_code)]
        let _ = unsafe { libc::mallopt(limit, bytes) };
    }
}
