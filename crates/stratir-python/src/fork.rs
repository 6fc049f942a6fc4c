//! Work without the GIL, during which another thread may fork.
//!
//! A child gets each lock as it was, so one that was held stays held for good. The compiler takes some, in the system's
//! unwinder and for tables that are filled at their first use. So `fork` waits until the work is done. Python forks with
//! the GIL, and work is counted before it lets go of that, so none starts meanwhile.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use pyo3::Python;

static COMPILING: AtomicUsize = AtomicUsize::new(0);
static CALLING: AtomicUsize = AtomicUsize::new(0);

/// Runs the compiler without the GIL, which it must not ask for.
pub(crate) fn compiling<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    counted(py, &COMPILING, work)
}

/// Runs compiled code without the GIL.
pub(crate) fn calling<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    counted(py, &CALLING, work)
}

fn counted<T: Send>(py: Python<'_>, count: &'static AtomicUsize, work: impl FnOnce() -> T + Send) -> T {
    /// It ends the count before the GIL is taken again, also if a panic passes.
    struct Counted(&'static AtomicUsize);

    impl Drop for Counted {
        fn drop(&mut self) {
            // A child starts from zero, even if it was forked from inside a call.
            _ = self.0.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
        }
    }

    count.fetch_add(1, SeqCst);
    let counted = Counted(count);
    py.detach(move || {
        let _counted = counted;
        work()
    })
}

#[cfg(unix)]
pub(crate) fn install_handlers() {
    use std::time::{Duration, Instant};

    /// A call may never end, or be waiting for the GIL. It holds locks only for moments, as it starts or fails.
    const PATIENCE: Duration = Duration::from_millis(20);
    const PAUSE: Duration = Duration::from_micros(100);

    extern "C" fn before() {
        let start = Instant::now();
        while COMPILING.load(SeqCst) > 0 || CALLING.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
            std::thread::sleep(PAUSE);
        }
    }

    extern "C" fn in_child() {
        CALLING.store(0, SeqCst);
    }

    // SAFETY: Python never unloads a module, so the handlers stay where they are.
    #[allow(unsafe_code)]
    let _ = unsafe { libc::pthread_atfork(Some(before), None, Some(in_child)) };
}

#[cfg(not(unix))]
pub(crate) fn install_handlers() {}
