//! The times that `--mlir-timing` reports.

use std::time::{Duration, Instant};

use stratir::pass::Timings;

use crate::report;

pub(crate) struct Stopwatch {
    lap_start: Instant,
    steps: Vec<(String, Duration)>,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self { lap_start: Instant::now(), steps: Vec::new() }
    }

    /// Leaves the time since the last lap out.
    pub(crate) fn restart(&mut self) {
        self.lap_start = Instant::now();
    }

    /// Gives the time since the last lap to `step`.
    pub(crate) fn lap(&mut self, step: &str) {
        self.steps.push((step.into(), self.lap_start.elapsed()));
        self.restart();
    }

    /// Lists these under the last step.
    pub(crate) fn add_passes(&mut self, passes: &Timings) {
        self.steps.extend(passes.entries().map(|(name, time)| (format!("  {name}"), time)));
    }

    pub(crate) fn report(&self) {
        report("Time of each step; that of a pass is summed over its threads");
        for (step, time) in &self.steps {
            report(format_args!("{:10.4} s  {step}", time.as_secs_f64()));
        }
    }
}
