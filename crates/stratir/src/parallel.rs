//! Running independent pieces of work on several threads.

use crate::Context;

/// The number of threads that [`map`] uses.
pub(crate) fn thread_count(context: &Context) -> usize {
    #[cfg(feature = "parallel")]
    if context.is_threaded() && (rayon_core::current_thread_index().is_some() || pool::is_running()) {
        return rayon_core::current_num_threads();
    }
    let _ = context;
    1
}

#[cfg(feature = "parallel")]
mod pool {
    use std::error::Error;
    use std::num::NonZero;
    use std::sync::LazyLock;

    /// The C library reserves up to 128 MB of addresses for each thread's heap. Threads get a quarter of a limit.
    const ADDRESSES_PER_THREAD: usize = 512 << 20;

    /// Whether rayon's global pool has threads here. A child of `fork` has none of its parent's, and would wait for ever.
    pub(super) fn is_running() -> bool {
        static STARTED_IN: LazyLock<Option<u32>> = LazyLock::new(|| start().then(std::process::id));
        STARTED_IN.is_some_and(|process| process == std::process::id())
    }

    /// Starts that pool, unless the program has. If the system refuses threads, the work is done without.
    fn start() -> bool {
        let threads = address_limit().map_or(0, |bytes| (bytes / ADDRESSES_PER_THREAD).clamp(1, wanted_threads()));
        // Only the system's refusal has a source.
        rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_global()
            .err()
            .is_none_or(|e| e.source().is_none())
    }

    /// Runs `work` on that many threads, and on this one after `first`. Not generic, to keep builds quick.
    pub(super) fn share(threads: usize, first: Box<dyn FnOnce() + '_>, work: &(dyn Fn() + Sync)) {
        rayon_core::in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| work()));
            first();
            work();
        });
    }

    /// What `ulimit -v` has set, on Linux.
    fn address_limit() -> Option<usize> {
        let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
        limits.split_once("Max address space")?.1.split_whitespace().next()?.parse().ok()
    }

    fn wanted_threads() -> usize {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
        asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}

/// Applies `work` to each item and keeps their order. Each thread makes its own scratch state with `scratch`.
pub(crate) fn map<T: Send, S, R: Send>(
    context: &Context,
    items: Vec<T>,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    map_after(context, || (), items, scratch, work)
}

/// As [`map`], but this thread runs `first` before it joins the others.
pub(crate) fn map_after<T: Send, S, R: Send>(
    context: &Context,
    first: impl FnOnce(),
    items: Vec<T>,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    #[cfg(feature = "parallel")]
    if items.len() > 1 && thread_count(context) > 1 {
        let threads = thread_count(context).min(items.len());
        let mut results: Vec<Option<R>> = Vec::new();
        results.resize_with(items.len(), || None);
        // Functions differ in size by orders of magnitude, so threads take one item at a time.
        let queue = std::sync::Mutex::new((items.into_iter(), results.iter_mut()));
        let next = || {
            let (items, results) = &mut *queue.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            items.next().zip(results.next())
        };
        let drain = || {
            let mut state = None;
            while let Some((item, result)) = next() {
                *result = Some(work(state.get_or_insert_with(&scratch), item));
            }
        };
        pool::share(threads, Box::new(first), &drain);
        drop(queue);
        return results.into_iter().map(|result| result.expect("every item was taken")).collect();
    }
    let _ = context;
    first();
    let mut state = scratch();
    items.into_iter().map(|item| work(&mut state, item)).collect()
}

impl Context {
    /// Applies `work` to each item, on several threads unless threading is off, and keeps their order. Each thread
    /// makes its own scratch state with `scratch`.
    #[doc(alias = "parallelForEach")]
    pub fn parallel_map<T: Send, S, R: Send>(
        &self,
        items: Vec<T>,
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, T) -> R + Sync,
    ) -> Vec<R> {
        map(self, items, scratch, work)
    }
}

/// Runs one level of a recursion over nested IR, on a fresh piece of stack if little is left.
#[inline]
pub fn with_stack<R>(work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(192 << 10, 4 << 20, work)
}
