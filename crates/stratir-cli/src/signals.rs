//! Putting off the signals that ask the process to end. On Windows, Ctrl-C is one.

#[cfg(any(unix, windows))]
pub(crate) use self::handlers::{is_interrupted, without_interruption};

#[cfg(any(unix, windows))]
mod handlers {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
    use std::sync::{Arc, LazyLock};

    use signal_hook::consts::TERM_SIGNALS;
    use signal_hook::{flag, low_level};

    struct Signals {
        end_at_once: Arc<AtomicBool>,
        caught: Arc<AtomicUsize>,
    }

    // Handlers stay for good, so all calls share one set.
    static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
        let signals = Signals { end_at_once: Arc::new(true.into()), caught: Arc::default() };
        let ignored = ignored_signals().unwrap_or_default();
        let all = TERM_SIGNALS.iter().copied();
        #[cfg(unix)]
        let all = all.chain([signal_hook::consts::SIGHUP]);
        for signal in all.filter(|signal| ignored >> (signal - 1) & 1 == 0) {
            _ = flag::register_usize(signal, Arc::clone(&signals.caught), signal as usize);
            _ = flag::register_conditional_default(signal, Arc::clone(&signals.end_at_once));
        }
        signals
    });

    /// A bit for each, on Linux. A handler would undo what `nohup` has done.
    fn ignored_signals() -> Option<u128> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
        u128::from_str_radix(mask.trim(), 16).ok()
    }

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

#[cfg(not(any(unix, windows)))]
pub(crate) fn without_interruption<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(not(any(unix, windows)))]
pub(crate) fn is_interrupted() -> bool {
    false
}
