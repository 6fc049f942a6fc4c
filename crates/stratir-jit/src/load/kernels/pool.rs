//! The threads that help with a call's loops and products.
//!
//! A model has hundreds of steps that each take some microseconds, which is less than it takes to wake a thread. So
//! helpers stay awake for a while after each job, and the caller works too and never waits for one that has not begun.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use smallvec::SmallVec;

/// How long a helper looks for another job before it sleeps.
const WAKEFULNESS: Duration = Duration::from_micros(500);
/// How often a waiting thread looks before it offers its processor to others.
const SPINS: usize = 64;
const MOST_THREADS: usize = 256;

/// The process in which a thread holds the pool, or 0. A plain lock could stay taken for good in a child of `fork`.
static HOLDER: AtomicU32 = AtomicU32::new(0);
/// Only its holder touches it, or posts a job.
static mut POOL: Pool = Pool { process: 0, helpers: Vec::new() };
/// The job that helpers may join, or null.
static JOB: AtomicPtr<Job<'static>> = AtomicPtr::new(std::ptr::null_mut());
/// How many jobs there have been.
static POSTED: AtomicUsize = AtomicUsize::new(0);
/// How many helpers may be looking at the job.
static JOINED: AtomicUsize = AtomicUsize::new(0);

struct Pool {
    /// The process that the helpers are in.
    process: u32,
    helpers: Vec<Thread>,
}

/// The tasks that one thread starts with. It has a line of the cache to itself.
#[repr(align(64))]
struct Share {
    next: AtomicUsize,
    end: usize,
}

struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    shares: SmallVec<[Share; 4]>,
}

impl Job<'_> {
    /// A thread starts with the same part of each job, whose data is then likely to be in its cache.
    fn work(&self, thread: usize) {
        let (before, own) = self.shares.split_at(thread);
        for share in own.iter().chain(before) {
            let claims = std::iter::repeat_with(|| share.next.fetch_add(1, Relaxed));
            claims.take_while(|&task| task < share.end).for_each(self.task);
        }
    }
}

/// How many threads a limit comes to. That of 0 means one for each processor.
pub(super) fn thread_count(limit: usize) -> usize {
    static PROCESSORS: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    if limit == 0 { *PROCESSORS } else { limit }.min(MOST_THREADS)
}

/// Calls `task` with each number below `tasks`, on at most so many threads. It must not unwind.
pub(super) fn share(tasks: usize, limit: usize, task: &(dyn Fn(usize) + Sync)) {
    let threads = thread_count(limit).min(tasks);
    // The pool is taken if this is a task itself, or another thread is calling. Then the processors are busy anyway.
    let Some(own) = (threads > 1).then(std::process::id).filter(|&own| HOLDER.swap(own, SeqCst) != own) else {
        return (0..tasks).for_each(task);
    };
    let pool = &raw mut POOL;
    // SAFETY: this thread holds the pool.
    let Pool { process, helpers } = unsafe { &mut *pool };
    // A child of `fork` has none of its parent's threads, one of which may have been changing the list.
    if std::mem::replace(process, own) != own {
        std::mem::forget(std::mem::take(helpers));
        JOINED.store(0, SeqCst);
    }
    let start_of = |thread: usize| tasks * thread / threads;
    let shares = (0..threads).map(|thread| Share { next: start_of(thread).into(), end: start_of(thread + 1) });
    let job = Job { task, shares: shares.collect() };
    JOB.store((&raw const job).cast_mut().cast(), SeqCst);
    POSTED.fetch_add(1, SeqCst);
    helpers.iter().take(threads - 1).for_each(Thread::unpark);
    for number in helpers.len() + 1..threads {
        // The share of a thread that the system refuses is done by the others.
        let Ok(helper) = thread::Builder::new().name("stratir".into()).spawn(move || help(number)) else { break };
        helpers.push(helper.thread().clone());
    }
    job.work(0);
    // All tasks are claimed. A helper that joins from now on finds no job, so only those that have joined are awaited.
    JOB.store(std::ptr::null_mut(), SeqCst);
    while !spin_until(|| JOINED.load(SeqCst) == 0) {}
    HOLDER.store(0, SeqCst);
}

/// Waits a little, and gives whether the condition has come true.
fn spin_until(condition: impl Fn() -> bool) -> bool {
    for _ in 0..SPINS {
        if condition() {
            return true;
        }
        std::hint::spin_loop();
    }
    thread::yield_now();
    false
}

fn help(number: usize) {
    let mut last_work = Instant::now();
    loop {
        let seen = POSTED.load(SeqCst);
        JOINED.fetch_add(1, SeqCst);
        // SAFETY: whoever has posted a job keeps it alive until it is withdrawn and no helper has joined.
        if let Some(job) = unsafe { JOB.load(SeqCst).as_ref() }.filter(|job| number < job.shares.len()) {
            job.work(number);
            last_work = Instant::now();
        }
        JOINED.fetch_sub(1, SeqCst);
        while !spin_until(|| POSTED.load(SeqCst) != seen) {
            if last_work.elapsed() > WAKEFULNESS {
                thread::park();
                last_work = Instant::now();
            }
        }
    }
}
