//! Putting off the signals that ask the process to end. Only Unix has them.

#[cfg(unix)]
pub(crate) use self::unix::{is_interrupted, without_interruption};

#[cfg(unix)]
mod unix {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
    use std::sync::{Arc, LazyLock};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::{flag, low_level};

    struct Signals {
        end_at_once: Arc<AtomicBool>,
        caught: Arc<AtomicUsize>,
    }

    // Handlers stay for good, so all calls share one set.
    static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
        let signals = Signals { end_at_once: Arc::new(true.into()), caught: Arc::default() };
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            _ = flag::register_usize(signal, Arc::clone(&signals.caught), signal as usize);
            _ = flag::register_conditional_default(signal, Arc::clone(&signals.end_at_once));
        }
        signals
    });

    /// Runs `work`. A signal that asks the process to end meanwhile takes effect after the outermost such call.
    pub(crate) fn without_interruption<T>(work: impl FnOnce() -> T) -> T {
        let is_outermost = SIGNALS.end_at_once.swap(false, Ordering::SeqCst);
        let result = work();
        if is_outermost {
            SIGNALS.end_at_once.store(true, Ordering::SeqCst);
            if let signal @ 1.. = SIGNALS.caught.swap(0, Ordering::SeqCst) {
                _ = low_level::emulate_default_handler(signal as i32);
            }
        }
        result
    }

    /// Whether such a signal is waiting, so that long work should wind up.
    pub(crate) fn is_interrupted() -> bool {
        SIGNALS.caught.load(Ordering::SeqCst) != 0
    }
}

#[cfg(not(unix))]
pub(crate) fn without_interruption<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(not(unix))]
pub(crate) fn is_interrupted() -> bool {
    false
}
