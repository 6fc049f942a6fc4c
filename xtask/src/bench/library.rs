//! Races the library against MLIR's C++ API, each in a program that times its own steps.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process;
use crate::tools::{CLANG, cargo, workspace_dir};

/// Each has a number of functions, and of ops in each.
const SIZES: [[&str; 2]; 2] = [["1", "1000000"], ["20000", "35"]];
const LLVM_CONFIG: &str = "llvm-config-22";

/// The name of each step, and the nanoseconds that it takes for an op.
type Times = Vec<(String, f64)>;

pub(super) fn race(runs: NonZero<usize>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let peer = build_peer(scratch.path())?;
    // The first run of each would wait for cargo to build it.
    ensure!(ours().arg("--no-run").status()?.success(), "the library's benchmark does not build");
    println!("\nNanoseconds for an op on one thread, with cargo's default release profile; runs per median: {runs}.\n");
    println!("| Functions | Ops in each | Work | Stratir | MLIR | Speed-up |\n|--:|--:|---|--:|--:|--:|");
    for size in SIZES {
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for _ in 0..runs.get() {
            own.push(times(ours().arg("--").args(size))?);
            others.push(times(Command::new(&peer).args(size))?);
        }
        for (step, (name, _)) in others[0].iter().enumerate() {
            ensure!(own[0].get(step).is_some_and(|own| own.0 == *name), "the two programs differ at `{name}`");
            let (own, other) = (median(&own, step), median(&others, step));
            println!("| {} | {} | {name} | {own:.1} | {other:.1} | {:.1}x |", size[0], size[1], other / own);
        }
    }
    Ok(())
}

/// Times a rewrite with few PDL patterns and with many. The benchmark writes its own table.
pub(super) fn race_patterns() -> Result<()> {
    let mut command = cargo();
    command.args(["bench", "--quiet", "--profile=user", "--package=stratir-pdl", "--bench=many_patterns"]);
    ensure!(command.current_dir(workspace_dir()).status()?.success(), "the benchmark of PDL failed");
    Ok(())
}

fn ours() -> Command {
    let mut command = cargo();
    command.args(["bench", "--quiet", "--profile=user", "--package=stratir-dialects", "--bench=library"]);
    command.args(["--no-default-features", "--features=arith,func"]).current_dir(workspace_dir());
    command
}

fn build_peer(folder: &Path) -> Result<PathBuf> {
    let prefix = String::from_utf8(process::run(Command::new(LLVM_CONFIG).arg("--prefix"))?)?;
    let (prefix, program) = (prefix.trim(), folder.join("mlir_api"));
    let mut command = Command::new(CLANG);
    command.args(["--driver-mode=g++", "-O2", "-DNDEBUG", "-std=c++17", "-o"]).arg(&program);
    command.arg(workspace_dir().join("xtask/programs/mlir_api.cpp")).args(["-lMLIR", "-lLLVM"]);
    command.args([format!("-I{prefix}/include"), format!("-L{prefix}/lib"), format!("-Wl,-rpath,{prefix}/lib")]);
    process::run(&mut command).context("the peer needs the packages libmlir-22-dev and llvm-22-dev")?;
    Ok(program)
}

fn times(command: &mut Command) -> Result<Times> {
    let read = |line: &str| {
        let (name, rest) = line.split_once(": ")?;
        Some((name.to_owned(), rest.strip_suffix(" ns an op")?.parse().ok()?))
    };
    let output = String::from_utf8(process::run(command)?)?;
    output.lines().map(|line| read(line).with_context(|| format!("`{line}` is not a time"))).collect()
}

fn median(runs: &[Times], step: usize) -> f64 {
    let mut times: Vec<_> = runs.iter().map(|run| run[step].1).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
