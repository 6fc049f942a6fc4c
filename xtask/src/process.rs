//! Running other programs, with a time limit and with errors that can be acted on.

use std::fs::File;
use std::io::{Read, Seek};
use std::num::NonZero;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// Far above the slowest honest step, so that only a hang reaches it.
const HANG: Duration = Duration::from_secs(300);
const STDERR_LINES_SHOWN: usize = 20;

/// Runs a command that reads no input, and returns what it printed. Any status but 0 is an error.
pub(crate) fn run(command: &mut Command) -> Result<Vec<u8>> {
    run_within(command.stdin(Stdio::null()), HANG)?.with_context(|| format!("{command:?} ran for over {HANG:?}"))
}

/// Shows the command's output, and sets it no time limit.
pub(crate) fn show(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// Returns what a command printed, or `None` if it had to be stopped at `limit`. Any status but 0 is an error.
pub(crate) fn run_within(command: &mut Command, limit: Duration) -> Result<Option<Vec<u8>>> {
    // Files never fill up as pipes do, so nothing has to drain them while we wait.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > limit {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        }
        thread::sleep(Duration::from_millis(2));
    };
    ensure!(status.success(), "{command:?} ended with {status}\n{}", first_lines(&contents(stderr)?));
    contents(stdout).map(Some)
}

/// The start of a failed command's standard error, which can run to megabytes.
pub(crate) fn first_lines(stderr: &[u8]) -> String {
    String::from_utf8_lossy(stderr).lines().take(STDERR_LINES_SHOWN).collect::<Vec<_>>().join("\n")
}

fn contents(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Applies `job` to each item, one thread to a core, and returns the results in the items' order.
pub(crate) fn parallel_map<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, job(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a job panicked")).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
