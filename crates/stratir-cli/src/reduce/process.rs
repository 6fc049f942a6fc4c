//! Running a command so that nothing of it is left: no process, and no temporary file.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::signals;

const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A folder for one trial's files, which goes when this is dropped, and the bounds on its commands.
pub(super) struct Sandbox<'a> {
    folder: TempDir,
    time_limit: Duration,
    stop: &'a AtomicBool,
}

impl<'a> Sandbox<'a> {
    pub(super) fn new(parent: &Path, time_limit: Duration, stop: &'a AtomicBool) -> io::Result<Self> {
        Ok(Self { folder: TempDir::with_prefix_in("test-", parent)?, time_limit, stop })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn time_limit(&self) -> Duration {
        self.time_limit
    }

    /// Whether the trial is no longer wanted.
    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || signals::is_interrupted()
    }

    /// Gives no status if the command had to be stopped. Output that has no file is dropped.
    pub(super) fn run(
        &self,
        command: &mut Command,
        stdout: Option<File>,
        stderr: Option<File>,
    ) -> io::Result<Option<ExitStatus>> {
        let [stdout, stderr] = [stdout, stderr].map(|file| file.map_or_else(Stdio::null, Stdio::from));
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        command.env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, self.folder());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let (mut child, start) = (command.spawn()?, Instant::now());
        let status = loop {
            match child.try_wait() {
                Ok(None) if start.elapsed() < self.time_limit && !self.is_stopped() => {
                    std::thread::sleep(POLL_INTERVAL)
                }
                ended => break ended,
            }
        };
        kill_all(&mut child, matches!(status, Ok(Some(_))));
        child.wait()?;
        status
    }
}

/// The command that runs `script` with the file as `$1` and the pipeline as `$2`.
#[cfg(not(windows))]
pub(super) fn shell(script: &str, file: &Path, pipeline: Option<&str>) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script, "test"]).arg(file).args(pipeline);
    command
}

#[cfg(windows)]
pub(super) fn shell(script: &str, file: &Path, pipeline: Option<&str>) -> Command {
    let script = script.replace("$2", pipeline.unwrap_or_default()).replace("$1", &file.to_string_lossy());
    let mut command = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/S /C \"{script}\""));
    command
}

/// Kills the child's process group, which may outlive it, and the groups that its descendants have made.
#[cfg(unix)]
fn kill_all(child: &mut Child, has_ended: bool) {
    use rustix::process::{Pid, Signal, kill_process_group};

    let leader = Pid::from_child(child);
    let mut family = vec![leader];
    let mut next = 0;
    // `timeout`, for one, starts a group of its own. Each is halted first, so that none is born unseen.
    while !has_ended && let Some(&parent) = family.get(next) {
        _ = kill_process_group(parent, Signal::STOP);
        family.extend(children(parent.as_raw_pid()).into_iter().filter_map(Pid::from_raw));
        next += 1;
    }
    for member in family {
        _ = kill_process_group(member, Signal::KILL);
    }
}

/// Only Linux lists them.
#[cfg(unix)]
fn children(parent: i32) -> Vec<i32> {
    let threads = std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|id| id.parse().ok()).collect()
}

#[cfg(not(unix))]
fn kill_all(child: &mut Child, has_ended: bool) {
    if !has_ended {
        _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
        _ = child.kill();
    }
}
