//! Runs one test file's pipelines.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use crate::filecheck::FileCheck;
use crate::script::{self, Paths, Pipeline, Stage};
use crate::{Result, Suite, Verdict, diff, read, read_text};

pub(crate) fn run_file(file: &Path, suite: &Suite) -> Result<()> {
    let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a scratch folder: {error}"))?;
    let paths = Paths {
        file: file.display().to_string(),
        dir: file.parent().unwrap_or(file).display().to_string(),
        scratch: scratch.path().join("scratch").display().to_string(),
    };
    let pipelines = script::parse(&read_text(file)?, &paths)?;
    let runner = Runner { suite, prefixes: declared_prefixes(&pipelines) };
    for pipeline in &pipelines {
        let result = pipeline.stages.iter().try_fold(Vec::new(), |stdin, stage| runner.run_stage(stage, &stdin));
        result.map_err(|error| format!("{}:{}: RUN: {}\n{error}", paths.file, pipeline.line, pipeline.text))?;
    }
    Ok(())
}

/// The prefixes of all the file's `FileCheck` commands. A malformed command is reported when its turn comes.
fn declared_prefixes(pipelines: &[Pipeline]) -> Vec<String> {
    let stages = pipelines.iter().flat_map(|pipeline| &pipeline.stages).filter(|stage| stage.program == "FileCheck");
    stages.filter_map(|stage| FileCheck::parse(&stage.arguments).ok()).flat_map(|command| command.prefixes).collect()
}

struct Runner<'a> {
    suite: &'a Suite,
    prefixes: Vec<String>,
}

impl Runner<'_> {
    /// Returns what the stage printed, for the next one to read.
    fn run_stage(&self, stage: &Stage, stdin: &[u8]) -> Result<Vec<u8>> {
        let redirected = stage.input.as_ref().map(read).transpose()?;
        let stdin = redirected.as_deref().unwrap_or(stdin);
        let (verdict, stdout) = match stage.program.as_str() {
            "FileCheck" => (FileCheck::parse(&stage.arguments)?.run(stdin, &self.prefixes)?, Vec::new()),
            "diff" => (diff::run(&stage.arguments, stdin)?, Vec::new()),
            _ => self.run_program(stage, stdin)?,
        };
        if let Some(path) = &stage.output {
            std::fs::write(path, &stdout).map_err(|error| format!("cannot write {path}: {error}"))?;
        }
        match (verdict, stage.must_fail) {
            (Verdict::Pass, false) | (Verdict::Fail(_), true) => Ok(stdout),
            (Verdict::Pass, true) => Err(format!("`{}` succeeded, but should have failed", stage.program)),
            (Verdict::Fail(reason), false) => Err(reason),
        }
    }

    fn run_program(&self, stage: &Stage, stdin: &[u8]) -> Result<(Verdict, Vec<u8>)> {
        let name = &stage.program;
        let path = self.suite.programs.get(name).ok_or_else(|| {
            let known: Vec<_> = self.suite.programs.keys().map(String::as_str).chain(["FileCheck", "diff"]).collect();
            format!("unknown program `{name}`; the known ones are {}", known.join(", "))
        })?;
        let (status, stdout, stderr) = capture(path, stage, stdin, self.suite.time_limit)
            .map_err(|error| format!("cannot run {}: {error}", path.display()))?;
        let describe = || {
            let messages = if stage.merge_stderr { &stdout } else { &stderr };
            format!("`{name}` ended with {status}\n{}", String::from_utf8_lossy(messages))
        };
        match status.code() {
            Some(0) => Ok((Verdict::Pass, stdout)),
            Some(1) => Ok((Verdict::Fail(describe()), stdout)),
            _ => Err(describe()),
        }
    }
}

/// Returns the status, standard output and standard error. Files stand in for pipes because they cannot fill up.
fn capture(path: &Path, stage: &Stage, input: &[u8], limit: Duration) -> io::Result<(ExitStatus, Vec<u8>, Vec<u8>)> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut child = Command::new(path)
        .args(&stage.arguments)
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(if stage.merge_stderr { &stdout } else { &stderr }.try_clone()?)
        .spawn()?;
    let start = Instant::now();
    while start.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok((status, contents(stdout)?, contents(stderr)?));
        }
        thread::sleep(Duration::from_millis(1));
    }
    child.kill()?;
    child.wait()?;
    Err(io::Error::new(io::ErrorKind::TimedOut, format!("still running after {limit:?}")))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run_source(source: &str) -> Result<()> {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("a test.mlir");
        std::fs::write(&file, source).unwrap();
        let suite = Suite::new(&dir).program("sh", "sh").program("cat", "cat").program("missing", "/no/such/program");
        run_file(&file, &suite)
    }

    #[test]
    fn passing_files() {
        for source in [
            "// RUN: cat %s | cat | diff - %s",
            "# RUN: cat <%s > %t\n# RUN: diff - %s < %t",
            "\u{feff}// RUN: sh -c 'echo a; echo b' | FileCheck %s\r\n// CHECK: a\r\n// CHECK-NEXT: b\r\n",
            "// RUN: cat %s | sh -c 'cat > $0' %t\n// RUN: diff %t '%S/a test.mlir'",
            "// RUN: not sh -c 'echo a; echo b >&2; exit 1' 2>&1 | FileCheck %s\n// CHECK: a\n// CHECK-NEXT: b",
            "// RUN: sh -c 'echo a; echo b >&2' | not FileCheck %s\n// CHECK: b",
            "// RUN: sh -c 'echo a' | FileCheck %s\n// RUN: sh -c 'echo b' | FileCheck %s --check-prefix CHECK-B\n\
             // CHECK: a\n// CHECK-B: b\n// CHECK-B-NOT: a",
        ] {
            assert_eq!(run_source(source), Ok(()), "{source}");
        }
    }

    #[test]
    fn a_hang_fails() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "// RUN: not sleep 600").unwrap();
        let suite = Suite::new(".").program("sleep", "sleep").time_limit(Duration::from_millis(10));
        assert!(run_file(file.path(), &suite).unwrap_err().contains("still running after 10ms"));
    }

    #[test]
    fn failing_files() {
        for (source, message) in [
            ("// RUN: ls", "unknown program `ls`"),
            ("// RUN: not ls", "unknown program `ls`"),
            ("// RUN: not missing", "cannot run /no/such/program"),
            ("// RUN: sh -c 'echo oops >&2; exit 1' | cat", "status: 1\noops"),
            ("// RUN: not cat %s", "should have failed"),
            ("// RUN: not sh -c 'exit 101'", "status: 101"),
            ("// RUN: not sh -c 'kill -9 $$'", "signal"),
            ("// RUN: cat %s\n// RUN: sh -c 'echo a' | diff %s -", ":2: RUN: sh"),
            ("// RUN: sh -c 'echo a' | diff %s -", "differ at line 1"),
            ("// RUN: diff - -", "checks nothing"),
            ("// RUN: not diff %s %t", "cannot read"),
            ("// RUN: cat %s | not FileCheck %s", "no checks with the prefix `CHECK`"),
            ("// RUN: cat %s | FileCheck %s --strict", "unknown flag"),
            ("// RUN: cat %s | FileCheck", "takes one file"),
            ("// RUN: cat | FileCheck %s\n// CHECK-NOT: a", "input is empty"),
        ] {
            let error = run_source(source).unwrap_err();
            assert!(error.contains(message), "{source}: {error}");
        }
    }
}
