//! The time and memory of whole processes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::process::first_lines;

/// GNU time, which reports a child's peak memory. The standard library has no safe way to ask.
const TIME: &str = "/usr/bin/time";

/// A command line.
pub(super) struct Entrant {
    pub(super) program: PathBuf,
    pub(super) arguments: Vec<OsString>,
    pub(super) streams: Streams,
}

pub(super) enum Streams {
    /// It is a program that reads this file.
    Stdin(PathBuf),
    /// It is a tool that is given a file to write, after this flag.
    Output(Option<&'static str>),
}

/// Wall time and peak resident memory.
pub(super) struct Cost {
    pub(super) seconds: f64,
    pub(super) mebibytes: f64,
}

/// Lets them take turns, so that a change in the machine's load falls on all.
pub(super) fn median_costs<const N: usize>(entrants: &[Entrant; N], runs: NonZero<usize>) -> Result<[Cost; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..runs.get() {
        for (entrant, costs) in entrants.iter().zip(&mut samples) {
            costs.push(entrant.measure()?);
        }
    }
    Ok(samples.map(|costs| Cost {
        seconds: median(costs.iter().map(|cost| cost.seconds).collect()),
        mebibytes: median(costs.iter().map(|cost| cost.mebibytes).collect()),
    }))
}

pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

impl Entrant {
    fn measure(&self) -> Result<Cost> {
        // A new folder each time, or the run would pay for freeing the last one's output.
        let scratch = tempfile::tempdir()?;
        let report = scratch.path().join("peak");
        let mut command = Command::new(TIME);
        command.args(["--format=%M", "--output"]).arg(&report);
        command.arg(&self.program).args(&self.arguments);
        match &self.streams {
            Streams::Stdin(path) => command.stdin(File::open(path)?),
            Streams::Output(flag) => command.args(flag).arg(scratch.path().join("output")),
        };

        // Not `process::run`, whose polling would blur short times.
        let start = Instant::now();
        let output = command.output().with_context(|| format!("cannot start {TIME}"))?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(output.status.success(), "{command:?} ended with {}\n{}", output.status, first_lines(&output.stderr));
        let kibibytes: f64 = fs::read_to_string(report)?.trim().parse()?;
        Ok(Cost { seconds, mebibytes: kibibytes / 1024.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn median_of_odd_and_even_counts() {
        assert_eq!(median(vec![9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(vec![9.0, 1.0, 4.0, 2.0]), 3.0);
    }
}
