//! Putting an image into this process, and telling the system of it.
#![allow(unsafe_code)]

mod buffers;
mod debugger;
#[cfg(feature = "kernels")]
mod kernels;
mod libraries;
mod memory;
mod passed;
mod reuse;
mod runtime;
mod thread_locals;
mod unwinder;

pub(crate) use self::buffers::{Free, free_if_owned, freeing_on_failure};
pub(crate) use self::debugger::{Announcement, write_perf_map};
#[cfg(feature = "kernels")]
pub(crate) use self::kernels::find_kernel;
pub(crate) use self::libraries::{Library, find_in, find_in_system, open_all};
pub(crate) use self::memory::{HUGE_PAGE, Memory, prefer_huge_pages};
pub(crate) use self::passed::{CUSTOM_CALL_PREFIX, PassedArray};
pub(crate) use self::reuse::find_allocator;
pub(crate) use self::runtime::{Failure, Runtime, catch_failure, is_catching};
pub(crate) use self::thread_locals::ThreadLocals;
pub(crate) use self::unwinder::Registration;
