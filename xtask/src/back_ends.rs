//! The ways from MLIR to a running program.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process::run;
use crate::tools::{CLANG, DWARFDUMP, MLIR_OPT, MLIR_TRANSLATE};

pub(crate) const TO_LLVM_IR: &str = "--mlir-to-llvmir";
const MLIR_BUFFERIZATION: [&str; 6] = [
    "--convert-elementwise-to-linalg",
    "--convert-tensor-to-linalg",
    "--empty-tensor-to-alloc-tensor",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
];
/// MLIR copies a memref with strides by a call of its runner library.
const MLIR_RUNTIME: [&str; 3] =
    ["-L/usr/lib/llvm-22/lib", "-Wl,-rpath,/usr/lib/llvm-22/lib", "-l:libmlir_c_runner_utils.so.22.1"];
/// Between the first two steps, a `memref.alloca_scope` may have more blocks than MLIR's verifier allows.
pub(crate) const MLIR_LOWERING: [&str; 9] = [
    "--expand-realloc",
    "--memref-expand",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
    "--verify-each=false",
];

/// The context of an error in which mlir-opt fails on a program that it has itself found valid.
#[derive(Debug)]
pub(crate) struct MlirFault;

impl std::fmt::Display for MlirFault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("mlir-opt cannot bufferize it")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum BackEnd {
    /// `stratir run`
    Run,
    /// `stratir translate`, then clang -O0
    Export,
    /// `stratir compile`, then cc
    Compile,
    /// `stratir opt`, then MLIR's own lowering and export, then clang -O0
    Mlir,
}

/// Which back ends a task uses.
#[derive(clap::Args)]
pub(crate) struct BackEnds {
    /// Only these back ends
    #[arg(long, value_delimiter = ',', default_value = "run,export,compile,mlir")]
    pub(crate) back_end: Vec<BackEnd>,
}

/// A module, and the passes that it goes through before a back end.
pub(crate) struct Job<'a> {
    pub(crate) tool: &'a Path,
    pub(crate) input: &'a Path,
    pub(crate) flags: &'a [&'a str],
    /// Whether it has dialects other than `llvm`.
    pub(crate) needs_lowering: bool,
    /// Where the files in between go.
    pub(crate) dir: &'a Path,
}

impl Job<'_> {
    /// Builds what `back_end` needs, and returns the command that runs the program.
    pub(crate) fn program(&self, back_end: BackEnd) -> Result<Command> {
        let executable = match back_end {
            BackEnd::Run => {
                let mut command = self.stratir(&["run"]);
                command.arg(self.input);
                return Ok(command);
            }
            BackEnd::Export => link(CLANG, "-O0", &self.export()?)?,
            BackEnd::Compile => link("cc", "-O0", &self.object()?)?,
            BackEnd::Mlir => {
                let mlir = match self.needs_lowering {
                    true => self.lowered_by_mlir()?,
                    false => {
                        self.step(&mut self.stratir(&["opt", "--mlir-print-debuginfo"]), self.input, "opt.mlir")?
                    }
                };
                let exported = self.step(Command::new(MLIR_TRANSLATE).arg(TO_LLVM_IR), &mlir, "mlir.ll")?;
                link_with(CLANG, "-O0", &exported, if self.needs_lowering { &MLIR_RUNTIME } else { &[] })?
            }
        };
        Ok(Command::new(executable))
    }

    fn lowered_by_mlir(&self) -> Result<PathBuf> {
        // MLIR cannot read its own custom form of a `cf.switch` that passes on `%result#0`.
        const GENERIC: &str = "--mlir-print-op-generic";
        // It has no pass that lowers `linalg.pack` or `linalg.softmax`.
        let ours = self.step(self.stratir(&["opt", GENERIC]).arg("--linalg-decompose"), self.input, "opt.mlir")?;
        let mut mlir = self.step(Command::new(MLIR_OPT).arg(GENERIC), &ours, "read.mlir")?;
        if std::fs::read_to_string(&mlir)?.contains("tensor<") {
            let buffers =
                self.step(Command::new(MLIR_OPT).arg(GENERIC).args(MLIR_BUFFERIZATION), &mlir, "buffers.mlir");
            mlir = buffers.context(MlirFault)?;
        }
        self.step(Command::new(MLIR_OPT).args(MLIR_LOWERING), &mlir, "lowered.mlir")
    }

    pub(crate) fn export(&self) -> Result<PathBuf> {
        self.step(&mut self.stratir(&["translate", TO_LLVM_IR]), self.input, "export.ll")
    }

    pub(crate) fn object(&self) -> Result<PathBuf> {
        self.step(&mut self.stratir(&["compile"]), self.input, "compile.o")
    }

    fn stratir(&self, words: &[&str]) -> Command {
        let mut command = Command::new(self.tool);
        command.args(words).args(self.flags);
        command
    }

    /// Runs a command that turns `input` into a file of this name.
    pub(crate) fn step(&self, command: &mut Command, input: &Path, name: &str) -> Result<PathBuf> {
        let output = self.dir.join(name);
        run(command.arg(input).arg("-o").arg(&output)).map(|_| output)
    }
}

/// Makes an executable beside `input`.
pub(crate) fn link(compiler: &str, level: &str, input: &Path) -> Result<PathBuf> {
    link_with(compiler, level, input, &[])
}

fn link_with(compiler: &str, level: &str, input: &Path, libraries: &[&str]) -> Result<PathBuf> {
    let executable = input.with_extension(format!("{}.exe", level.trim_start_matches('-')));
    run(Command::new(compiler).args(["-w", level]).arg(input).args(libraries).args(["-lm", "-o"]).arg(&executable))?;
    Ok(executable)
}

/// Checks that an executable's code is attributed to the same source lines as the original's.
pub(crate) fn compare_source_lines(ours: &Path, original: &Path) -> Result<String> {
    let read = |path| {
        let dump = run(Command::new(DWARFDUMP).arg("--debug-line").arg(path))?;
        Ok::<_, anyhow::Error>(source_lines(&String::from_utf8_lossy(&dump)))
    };
    let (ours, original) = (read(ours)?, read(original)?);
    let common = ours.intersection(&original).count();
    let finding = format!("{common} of its {} source lines are among the original's {}", ours.len(), original.len());
    // A line comes or goes with an instruction that needs no code, and passes remove some lines altogether.
    ensure!(100 * common >= 97 * ours.len() && 100 * common > 90 * original.len(), finding);
    Ok(finding)
}

/// Each file and line in the output of `llvm-dwarfdump --debug-line`.
fn source_lines(dump: &str) -> HashSet<(String, u32)> {
    let (mut files, mut index, mut lines) = (HashMap::new(), "", HashSet::new());
    for row in dump.lines().map(str::trim) {
        if let Some(rest) = row.strip_prefix("file_names[") {
            index = rest.trim_end_matches("]:").trim();
        } else if let Some(name) = row.strip_prefix("name: ") {
            files.insert(index, name.trim_matches('"').rsplit('/').next().unwrap_or_default());
        } else if let [address, line, _, file, ..] = row.split_whitespace().collect::<Vec<_>>()[..]
            && address.starts_with("0x")
            && let (Some(&file), Ok(line @ 1..)) = (files.get(file), line.parse::<u32>())
        {
            lines.insert((file.to_owned(), line));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_lines_but_not_line_zero() {
        let dump = "file_names[  1]:\n name: \"src/a.c\"\n0x10 7 3 1 0 is_stmt\n0x14 0 3 1 0\n0x18 7 9 1 0";
        assert_eq!(source_lines(dump), HashSet::from([("a.c".into(), 7)]));
    }
}
