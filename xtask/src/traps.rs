//! Runs the programs in `tests/traps`. Each returns 0 if it was compiled rightly.

use std::num::NonZero;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::back_ends::{BackEnd, Job, MLIR_LOWERING, TO_LLVM_IR, link};
use crate::module::files_with_extension;
use crate::process::{self, parallel_map};
use crate::tools::{LLI, LLVM_OPT, MLIR_OPT, MLIR_TRANSLATE, OPTIMIZE, ToolOption, transforming_flags, workspace_dir};

/// mlir-opt's own lowering miscompiles it.
const NOT_FOR_MLIR: &str = "lower_index_switch_wide.mlir";

const TENSOR_TRAPS: &str = "tests/traps/tensor";
const MEMCHECK: [&str; 4] = ["--quiet", "--leak-check=full", "--errors-for-leak-kinds=all", "--error-exitcode=99"];

/// Other ways down from tensors than that of `run`.
const TENSOR_ROUTES: [&[&str]; 3] = [
    &[OPTIMIZE, "--lower-to-loops"],
    &[
        "--linalg-generalize-named-ops",
        "--convert-tensor-to-linalg",
        "--affine-expand-index-ops",
        "--canonicalize",
        "--cse",
    ],
    &[
        "--convert-elementwise-to-linalg",
        "--linalg-decompose",
        "--eliminate-empty-tensors",
        "--empty-tensor-to-alloc-tensor",
        "--one-shot-bufferize=bufferize-function-boundaries",
        "--buffer-hoisting",
        "--buffer-loop-hoisting",
        "--promote-buffers-to-stack",
        "--buffer-deallocation-pipeline",
        "--convert-linalg-to-parallel-loops",
    ],
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run each trap after one pass in this many. Which ones differs from trap to trap
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZero<usize>,
    #[command(flatten)]
    tool: ToolOption,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (tool, every) = (options.tool.resolve()?, options.every.get());
    let traps = files_with_extension(&workspace_dir().join("tests/traps"), "mlir")?;
    let traps = [traps, files_with_extension(&workspace_dir().join(TENSOR_TRAPS), "mlir")?].concat();
    let passes = transforming_flags(&tool)?;
    let verdicts = parallel_map(&Vec::from_iter(traps.iter().enumerate()), |&(index, trap)| {
        let passes: Vec<_> = passes.iter().skip(index % every).step_by(every).cloned().collect();
        let verdict = match trap.parent().is_some_and(|folder| folder.ends_with(TENSOR_TRAPS)) {
            true => check_tensors(&tool, trap),
            false => check(&tool, trap).and_then(|()| check_each_pass(&tool, trap, &passes)),
        };
        verdict.inspect_err(|error| println!("FAIL  {}: {error:#}", trap.display())).is_ok()
    });
    let failed = verdicts.iter().filter(|&&passed| !passed).count();
    println!("{} passed, {failed} failed", traps.len() - failed);
    ensure!(failed == 0, "an exit status of N from a program means that `%wantN` was not met");
    Ok(())
}

fn check(tool: &Path, trap: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let job = Job { tool, input: trap, flags: &[OPTIMIZE], needs_lowering: true, dir: scratch.path() };
    process::run(&mut Job { flags: &[], ..job }.program(BackEnd::Run)?)?;
    process::run(&mut job.program(BackEnd::Run)?)?;
    run_in_llvm(&job, &job.export()?).context("after our export")?;
    if !trap.ends_with(NOT_FOR_MLIR) {
        let optimised = job.step(Command::new(tool).args(["opt", OPTIMIZE]), trap, "optimised.mlir")?;
        let lowered = job.step(Command::new(MLIR_OPT).args(MLIR_LOWERING), &optimised, "lowered.mlir")?;
        let plain = job.step(Command::new(MLIR_TRANSLATE).arg(TO_LLVM_IR), &lowered, "plain.ll")?;
        run_in_llvm(&job, &plain).context("after MLIR's lowering")?;
    }
    Ok(())
}

/// Runs the trap by several routes, in LLVM, and under Valgrind.
fn check_tensors(tool: &Path, trap: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let job = Job { tool, input: trap, flags: &[OPTIMIZE], needs_lowering: true, dir: scratch.path() };
    for flags in TENSOR_ROUTES {
        process::run(&mut Job { flags, ..job }.program(BackEnd::Run)?)?;
    }
    run_in_llvm(&job, &job.export()?).context("after our export")?;
    for flags in [&[][..], &[OPTIMIZE]] {
        let program = link("cc", "-O0", &Job { flags, ..job }.object()?)?;
        process::run(Command::new("valgrind").args(MEMCHECK).arg(program))?;
    }
    Ok(())
}

/// Runs the trap after each pass: alone, between `mem2reg` and `-O`, and after the lowering.
fn check_each_pass(tool: &Path, trap: &Path, passes: &[String]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    for pass in passes.iter().map(String::as_str) {
        for flags in [&[pass][..], &["--sroa", "--mem2reg", pass, OPTIMIZE], &["--convert-to-llvm", pass]] {
            let job = Job { tool, input: trap, flags, needs_lowering: true, dir: scratch.path() };
            process::run(&mut job.program(BackEnd::Run)?)?;
        }
    }
    Ok(())
}

fn run_in_llvm(job: &Job<'_>, llvm_ir: &Path) -> Result<()> {
    process::run(Command::new(LLI).arg(llvm_ir))?;
    // LLVM's optimiser exploits poison, and so shows flags that should have been dropped.
    let exploited = job.step(Command::new(LLVM_OPT).arg("-O2"), llvm_ir, "O2.bc")?;
    process::run(Command::new(LLI).arg(exploited)).context("after LLVM's -O2")?;
    Ok(())
}
