//! How long each pass took.

use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use hashbrown::HashMap;

use super::PassManager;
use super::manager::Stage;

/// The time of each pass of a pipeline, summed over the threads that ran it. It displays as a table.
#[derive(Clone, Debug, Default)]
pub struct Timings(Vec<(String, Duration)>);

impl Timings {
    /// Each pass, as `anchor/name`, and then the verifier.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.0.iter().map(|(name, time)| (name.as_str(), *time))
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries().try_for_each(|(name, time)| writeln!(f, "{:10.4} s  {name}", time.as_secs_f64()))
    }
}

/// The totals by the address of the stage, or 0 for the verifier.
pub(super) struct Stopwatch(Option<Mutex<HashMap<usize, Duration>>>);

fn key(stage: Option<&Stage>) -> usize {
    stage.map_or(0, |stage| std::ptr::from_ref(stage) as usize)
}

impl Stopwatch {
    pub(super) fn on() -> Self {
        // Bare WebAssembly has no clock, and asking for the time there panics.
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        Self(has_clock.then(Mutex::default))
    }

    pub(super) fn off() -> Self {
        Self(None)
    }

    pub(super) fn time<R>(&self, stage: Option<&Stage>, work: impl FnOnce() -> R) -> R {
        let Some(totals) = &self.0 else { return work() };
        let (start, result) = (Instant::now(), work());
        *totals.lock().unwrap_or_else(PoisonError::into_inner).entry(key(stage)).or_default() += start.elapsed();
        result
    }

    pub(super) fn report(self, pipeline: &PassManager) -> Timings {
        let totals = self.0.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner);
        let total = |stage| totals.get(&key(stage)).copied().unwrap_or_default();
        let mut pending: Vec<_> = pipeline.stages.iter().rev().map(|stage| (&pipeline.anchor, stage)).collect();
        let mut entries = Vec::new();
        while let Some((anchor, stage)) = pending.pop() {
            match stage {
                Stage::Pass(pass, _) => entries.push((format!("{anchor}/{}", pass.name()), total(Some(stage)))),
                Stage::Nested(nested) => {
                    pending.extend(nested.stages.iter().rev().map(|stage| (&nested.anchor, stage)))
                }
            }
        }
        entries.push(("verifier".into(), total(None)));
        Timings(entries)
    }
}
