//! Runs the programs in `tests/traps` after `-O`. Each returns 0 if it was compiled rightly.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::module::files_with_extension;
use crate::process::{self, parallel_map};
use crate::tools::{LLI, LLVM_OPT, MLIR_OPT, MLIR_TRANSLATE, OPTIMIZE, ToolOption, workspace_dir};

const LOWERING: [&str; 3] = ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"];

/// mlir-opt's own lowering miscompiles it, so it runs in the interpreter of `stratir-difftest` instead.
const LEFT_OUT: &str = "lower_index_switch_wide";

pub(crate) fn run(tool: &ToolOption) -> Result<()> {
    let tool = tool.resolve()?;
    let mut traps = files_with_extension(&workspace_dir().join("tests/traps"), "mlir")?;
    traps.retain(|trap| trap.file_stem().is_some_and(|name| name != LEFT_OUT));
    let verdicts = parallel_map(&traps, |trap| {
        check(&tool, trap).inspect_err(|error| println!("FAIL  {}: {error:#}", trap.display())).is_ok()
    });
    let failed = verdicts.iter().filter(|&&passed| !passed).count();
    println!("left out {LEFT_OUT}, which mlir-opt lowers wrongly; `cargo test -p stratir-difftest` interprets it");
    println!("{} passed, {failed} failed", traps.len() - failed);
    ensure!(failed == 0, "an exit status of N from {LLI} means that `%wantN` was not met");
    Ok(())
}

fn check(tool: &Path, trap: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let step = |command: &mut Command, input: &Path, name: &str| {
        let output = scratch.path().join(name);
        process::run(command.arg(input).arg("-o").arg(&output)).map(|_| output)
    };
    let optimised = step(Command::new(tool).args(["opt", OPTIMIZE]), trap, "optimised.mlir")?;
    let lowered = step(Command::new(MLIR_OPT).args(LOWERING), &optimised, "lowered.mlir")?;
    let plain = step(Command::new(MLIR_TRANSLATE).arg("--mlir-to-llvmir"), &lowered, "plain.ll")?;
    process::run(Command::new(LLI).arg(&plain))?;
    // LLVM's optimiser exploits poison, and so shows flags that should have been dropped.
    let exploited = step(Command::new(LLVM_OPT).arg("-O2"), &plain, "O2.bc")?;
    process::run(Command::new(LLI).arg(exploited)).context("after LLVM's -O2")?;
    Ok(())
}
