//! The speed of the generated code, against clang's for the same IR.

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::measure::{Entrant, Streams, median_costs};
use crate::back_ends::{Job, link};
use crate::module::{Flavor, Module, files_with_extension};
use crate::process::run;
use crate::tools::{CLANG, OPTIMIZE, workspace_dir};

/// Its vectors have 128 bits, and it has the instructions that those of any recent processor have.
const NARROW_PROCESSOR: &str = "x86-64-v2";

/// Calls a file's `@kernel` many times. `!m` is the type of its arrays, and `!v` that of its result.
const LOOP_DRIVER: &str = "
memref.global @first : !m = uninitialized {alignment = 64}
memref.global @second : !m = uninitialized {alignment = 64}
memref.global @result : memref<!v> = uninitialized
func.func @main() -> i32 {
  %a = memref.get_global @first : !m
  %b = memref.get_global @second : !m
  %result = memref.get_global @result : memref<!v>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %calls = arith.constant 400000 : i32
  scf.for %call = %zero to %calls step %one : i32 {
    %old = memref.load %result[] : memref<!v>
    %new = func.call @kernel(%a, %b, %old) : (!m, !m, !v) -> !v
    memref.store %new, %result[] : memref<!v>
  }
  return %zero : i32
}";

pub(super) fn race(tool: &Path, modules: &[Module], runs: NonZero<usize>, scratch: &Path) -> Result<()> {
    println!(
        "\nSeconds that each build takes to run, with `noinline` removed. `compile` makes the same code as `run`.\n"
    );
    println!("| Program | `compile -O` | clang -O2 | Ratio | `translate -O`, then clang -O2 | clang -O0 |");
    println!("|---|--:|--:|--:|--:|--:|");
    let mut ratios = Vec::new();
    // Only the O0 flavour leaves the optimising to Stratir.
    for module in modules.iter().filter(|module| module.flavor == Flavor::O0) {
        let [ours, peer, exported, plain] =
            median_costs(&builds(tool, module, scratch)?, runs)?.map(|cost| cost.seconds);
        println!("| {module} | {ours:.3} | {peer:.3} | {:.2} | {exported:.3} | {plain:.3} |", ours / peer);
        ratios.push(ours / peer);
    }
    println!(
        "\nThe geometric mean of the ratios is {:.2}.",
        ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64)
    );

    println!("\n| Loop, for {NARROW_PROCESSOR} | `compile -O` | clang -O2 | Ratio |\n|---|--:|--:|--:|");
    for kernel in files_with_extension(&workspace_dir().join("xtask/programs/loops"), "mlir")? {
        let [ours, peer] = median_costs(&loop_builds(tool, &kernel, scratch)?, runs)?.map(|cost| cost.seconds);
        println!(
            "| {} | {ours:.3} | {peer:.3} | {:.2} |",
            kernel.file_stem().unwrap_or_default().display(),
            ours / peer
        );
    }
    Ok(())
}

fn entrants<const N: usize>(programs: [PathBuf; N], stdin: &Path) -> [Entrant; N] {
    programs.map(|program| Entrant { program, arguments: Vec::new(), streams: Streams::Stdin(stdin.into()) })
}

/// The program's executables, in the order of the table's columns.
fn builds(tool: &Path, module: &Module, dir: &Path) -> Result<[Entrant; 4]> {
    let (original, text) = (dir.join("original.ll"), fs::read_to_string(module.llvm_ir())?);
    let inlinable =
        |line: &str| if line.starts_with("attributes") { line.replace(" noinline", "") } else { line.into() };
    fs::write(&original, text.split_inclusive('\n').map(inlinable).collect::<String>())?;
    let job = Job { tool, input: &original, flags: &[OPTIMIZE], needs_lowering: false, dir };
    let executables = [
        link("cc", "-O0", &job.object()?)?,
        link(CLANG, "-O2", &original)?,
        link(CLANG, "-O2", &job.export()?)?,
        link(CLANG, "-O0", &original)?,
    ];
    Ok(entrants(executables, &module.stdin()))
}

fn loop_builds(tool: &Path, kernel: &Path, dir: &Path) -> Result<[Entrant; 2]> {
    let (input, peer) = (&dir.join("loop.mlir"), dir.join("peer"));
    fs::write(input, fs::read_to_string(kernel)? + LOOP_DRIVER)?;
    let job = Job { tool, input, flags: &[], needs_lowering: true, dir };
    let ours = Job { flags: &[OPTIMIZE, &format!("--cpu={NARROW_PROCESSOR}")], ..job }.object()?;
    run(Command::new(CLANG)
        .args(["-w", "-O2", &format!("-march={NARROW_PROCESSOR}"), "-o"])
        .args([&peer, &job.export()?]))?;
    Ok(entrants([link("cc", "-O0", &ours)?, peer], input))
}
