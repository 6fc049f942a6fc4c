//! Trying the steps of the plan on several threads, with the result that one thread would give.
//!
//! Trials wait in the plan's order. Each starts from the latest case that an earlier one has found, on the guess that
//! those still running will fail. If one of those succeeds after all, the trials behind it are given up. A case counts
//! only once all trials before it have ended.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::case::Case;
use super::laboratory::Laboratory;
use super::plan::Cursor;
use super::progress::Progress;
use crate::{Failure, signals};

/// How often a signal is looked for, and the progress redrawn.
const TICK: Duration = Duration::from_millis(50);

/// The name of the threads that run trials.
const WORKER: &str = "trial";

/// What a main thread usually has, since a dialect's hooks may count on it.
const WORKER_STACK: usize = 8 << 20;

struct Trial {
    id: usize,
    step_name: &'static str,
    /// Where the plan goes on after it.
    cursor: Cursor,
    stop: Arc<AtomicBool>,
    /// Set once it has ended.
    outcome: Option<Option<Arc<Case>>>,
}

impl Drop for Trial {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

/// Returns the smallest case. `save` gets `first` and each better one.
pub(super) fn run(
    laboratory: &Laboratory,
    first: Case,
    jobs: NonZero<usize>,
    progress: &mut Progress,
    mut save: impl FnMut(&Case) -> Result<(), Failure>,
) -> Result<Arc<Case>, Failure> {
    hide_panics_of_workers();
    save(&first)?;
    progress.note_case(&first, "start");
    let mut best = Arc::new(first);
    thread::scope(|scope| {
        let (sender, outcomes) = mpsc::channel();
        // However this closure ends, dropping the trials stops their threads.
        let mut trials = VecDeque::<Trial>::new();
        let (mut latest, mut cursor) = (Arc::clone(&best), Cursor::start());
        let (mut started, mut running) = (0, 0);
        while !signals::is_interrupted() {
            while running < jobs.get()
                && let Some((step, places)) = cursor.next(&latest)
            {
                let (id, stop) = (started, Arc::<AtomicBool>::default());
                let trial = Trial {
                    id,
                    step_name: step.name(),
                    cursor: cursor.clone(),
                    stop: Arc::clone(&stop),
                    outcome: None,
                };
                trials.push_back(trial);
                let (sender, case) = (sender.clone(), Arc::clone(&latest));
                let work = move || _ = sender.send((id, laboratory.try_step(&case, step, places, &stop)));
                let builder = thread::Builder::new().name(WORKER.into()).stack_size(WORKER_STACK);
                builder
                    .spawn_scoped(scope, work)
                    .map_err(|error| Failure::new(format_args!("cannot start a thread: {error}")))?;
                started += 1;
                running += 1;
            }
            if trials.is_empty() {
                break;
            }
            progress.show(laboratory.test_count());
            let Ok((id, outcome)) = outcomes.recv_timeout(TICK) else { continue };
            running -= 1;
            let Ok(position) = trials.binary_search_by_key(&id, |trial| trial.id) else { continue };
            let found = outcome?.map(Arc::new);
            if let Some(case) = &found {
                trials.truncate(position + 1);
                latest = Arc::clone(case);
                cursor = trials[position].cursor.clone();
                cursor.note_success();
            }
            trials[position].outcome = Some(found);
            while let Some(mut trial) = trials.pop_front_if(|trial| trial.outcome.is_some()) {
                if let Some(case) = trial.outcome.take().flatten() {
                    save(&case)?;
                    progress.note_case(&case, trial.step_name);
                    best = case;
                }
            }
        }
        progress.show(laboratory.test_count());
        Ok(())
    })?;
    Ok(best)
}

/// An edit knows nothing of a dialect's rules, so it may break one in a way that panics. That only fails its trial.
fn hide_panics_of_workers() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if thread::current().name() != Some(WORKER) {
            usual(panic);
        }
    }));
}
