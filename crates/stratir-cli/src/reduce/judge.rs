//! The test that says whether a file is interesting.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use stratir::pass::PassManager;

use super::process::{Sandbox, shell};
use crate::flags::CommandLine;
use crate::{Failure, irdl};

/// How much of the end of a test's output is shown when it refuses the input.
const LINES_SHOWN: usize = 20;

/// The `opt` of this executable. Passes run there and not in this process, since they may crash or hang.
pub(super) struct OwnTool {
    path: PathBuf,
    /// Those that come before the file.
    arguments: Vec<OsString>,
}

impl OwnTool {
    pub(super) fn new(launcher: &[OsString], line: &CommandLine, has_subcommands: bool) -> Result<Self, Failure> {
        let path = launcher.first().map_or_else(std::env::current_exe, |program| Ok(program.into()));
        let path = path.map_err(|error| Failure::new(format_args!("cannot find this executable: {error}")))?;
        let mut arguments =
            Vec::from_iter(launcher.iter().skip(1).cloned().chain(has_subcommands.then(|| "opt".into())));
        for file in line.paths(irdl::FLAG.name) {
            arguments.extend([irdl::FLAG.spelling().into(), file.into()]);
        }
        Ok(Self { path, arguments })
    }

    fn opt(&self, file: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).arg(file);
        command
    }

    /// The exact text after the passes that `flag` names, unless they fail.
    pub(super) fn transform(&self, sandbox: &Sandbox<'_>, text: &str, flag: &str) -> io::Result<Option<String>> {
        let path = sandbox.folder().join("transformed.mlir");
        fs::write(&path, text)?;
        let mut command = self.opt(&path);
        command.args([flag, "--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-debuginfo"]);
        // The other trials keep the other processors busy.
        command.arg("--mlir-disable-threading");
        let status = sandbox.run(command.arg("-o").arg(&path), None, None)?;
        status.filter(ExitStatus::success).map(|_| fs::read_to_string(&path)).transpose()
    }
}

pub(super) enum Judge {
    /// A shell command must succeed.
    Script(String),
    /// The file's pipeline must fail as it did at first.
    SameFailure { allows_unregistered: bool, first: Option<Symptom> },
}

/// What tells one failure from another.
#[derive(PartialEq)]
pub(super) struct Symptom {
    status: ExitStatus,
    /// The place of the first panic, or the words of the first error.
    message: Option<String>,
}

/// The outcome of the first test, with what to tell the user.
pub(super) enum Verdict {
    Interesting,
    Refused(String),
    TimedOut(String),
}

impl Judge {
    pub(super) fn new(line: &CommandLine, has_pipeline: bool) -> Result<Self, Failure> {
        let Some(script) = line.text("test").filter(|script| !script.trim().is_empty()) else {
            if !has_pipeline {
                return Err(Failure::new(
                    "`--test=COMMAND` must say which inputs are interesting, or passes must fail",
                ));
            }
            return Ok(Self::SameFailure {
                allows_unregistered: line.switch("allow-unregistered-dialect")?,
                first: None,
            });
        };
        let names_file = ["$1", "${1", "$@", "$*"].iter().any(|parameter| script.contains(parameter));
        let parameters = match (names_file, has_pipeline) {
            (true, _) => "",
            (false, false) => r#" "$1""#,
            (false, true) => r#" "$1" "$2""#,
        };
        Ok(Self::Script(format!("{}{parameters}", script.trim_end())))
    }

    fn command(&self, own_tool: &OwnTool, file: &Path, pipeline: Option<&PassManager>) -> Command {
        match self {
            Self::Script(script) => shell(script, file, pipeline.map(PassManager::to_string).as_deref()),
            Self::SameFailure { allows_unregistered, .. } => {
                let mut command = own_tool.opt(file);
                command.arg("--run-reproducer").args(allows_unregistered.then_some("--allow-unregistered-dialect"));
                command
            }
        }
    }

    /// Tests the input itself, and learns how it fails.
    pub(super) fn first_test(
        &mut self,
        sandbox: &Sandbox<'_>,
        own_tool: &OwnTool,
        file: &Path,
        pipeline: Option<&PassManager>,
    ) -> io::Result<Verdict> {
        let shows_output = matches!(self, Self::Script(_));
        let (status, log) = run_logged(sandbox, &mut self.command(own_tool, file, pipeline), shows_output)?;
        let Some(status) = status else {
            let limit = sandbox.time_limit();
            return Ok(Verdict::TimedOut(format!(
                "the test of the input itself ran for over {limit:?}; see `--timeout`"
            )));
        };
        Ok(match self {
            Self::Script(_) if status.success() => Verdict::Interesting,
            Self::Script(script) => {
                let lines: Vec<_> = log.lines().collect();
                let shown = &lines[lines.len().saturating_sub(LINES_SHOWN)..];
                let shown: String = shown.iter().map(|line| format!("\n  {line}")).collect();
                Verdict::Refused(format!(
                    "the input is not interesting to begin with: `{script}` must succeed, but ended with {status}{shown}"
                ))
            }
            Self::SameFailure { .. } if status.success() => {
                Verdict::Refused("the input is not interesting to begin with: its passes do not fail".into())
            }
            Self::SameFailure { first, .. } => {
                *first = Some(Symptom::new(status, &log));
                Verdict::Interesting
            }
        })
    }

    pub(super) fn accepts(
        &self,
        sandbox: &Sandbox<'_>,
        own_tool: &OwnTool,
        file: &Path,
        pipeline: Option<&PassManager>,
    ) -> io::Result<bool> {
        let command = &mut self.command(own_tool, file, pipeline);
        match self {
            Self::Script(_) => Ok(sandbox.run(command, None, None)?.is_some_and(|status| status.success())),
            Self::SameFailure { first, .. } => {
                let (status, log) = run_logged(sandbox, command, false)?;
                Ok(status.map(|status| Symptom::new(status, &log)) == *first)
            }
        }
    }
}

impl Symptom {
    fn new(status: ExitStatus, log: &str) -> Self {
        // What comes before these is the name of a thread or a place in the file, which change.
        let after_mark = |line: &str| {
            let (_, message) = line.split_once("panicked at ").or(line.split_once("error: "))?;
            Some(message.to_owned())
        };
        Self { status, message: log.lines().find_map(after_mark) }
    }
}

/// Also gives what the command wrote to standard error and, if asked, to standard output.
fn run_logged(
    sandbox: &Sandbox<'_>,
    command: &mut Command,
    logs_output: bool,
) -> io::Result<(Option<ExitStatus>, String)> {
    let path = sandbox.folder().join(".log");
    let log = File::create(&path)?;
    let status = sandbox.run(command, logs_output.then(|| log.try_clone()).transpose()?, Some(log))?;
    // One that had to be stopped may have written without end.
    let text = if status.is_some() { fs::read(path).unwrap_or_default() } else { Vec::new() };
    Ok((status, String::from_utf8_lossy(&text).into_owned()))
}
