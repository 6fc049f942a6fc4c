//! `stratir reduce` on Csmith's programs, against the faults that `crates/stratir-cli/examples/faulty.rs` plants.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::csmith;
use crate::module::Flavor;
use crate::process::run;
use crate::tools::{ToolOption, cargo, target_dir, workspace_dir};

const MOST_OPS: usize = 29;
const MOST_TIME: Duration = Duration::from_secs(60);
/// Smaller programs would prove little.
const LEAST_LINES: usize = 1000;
const MOST_SEEDS: u64 = 200;

struct Fault {
    name: &'static str,
    /// Succeeds if the file `$1` shows the fault.
    test: &'static str,
    /// The op whose fold is faulty, which must be in the result.
    culprit: &'static str,
}

const FAULTS: [Fault; 2] = [
    Fault {
        name: "crash",
        test: r#""$FAULTY" opt --canonicalize "$1" 2>&1 >/dev/null | grep -q 'the planted fault'"#,
        culprit: "llvm.and",
    },
    Fault {
        name: "wrong-result",
        // The right program runs twice, or the reducer would find one that prints an address.
        test: r#"set -e; cd "$TMPDIR"
            "$FAULTY" opt --canonicalize "$1" -o bad.mlir
            FAULT= "$FAULTY" opt --canonicalize "$1" -o good.mlir
            if cmp -s good.mlir bad.mlir; then exit 1; fi
            good=$("$STRATIR" run --quick good.mlir)
            bad=$("$STRATIR" run --quick bad.mlir)
            [ "$good" != "$bad" ] && [ "$good" = "$("$STRATIR" run --quick good.mlir)" ]"#,
        culprit: "llvm.or",
    },
];

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    tool: ToolOption,
    /// Run `PATH` instead of building the example `faulty`
    #[arg(long, value_name = "PATH")]
    faulty: Option<PathBuf>,
    /// How many programs to reduce for each fault
    #[arg(long, default_value_t = 3)]
    programs: usize,
    /// The first of Csmith's seeds to try
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub(crate) fn check(options: &Options) -> Result<()> {
    let stratir = fs::canonicalize(options.tool.resolve()?)?;
    let faulty = fs::canonicalize(options.faulty.clone().map_or_else(build_faulty, Ok)?)?;
    let folder = target_dir().join("reduce");
    fs::create_dir_all(&folder)?;
    let mut misses = 0;
    println!("| Fault | Seed | Ops before | Ops after | Tests | Seconds |\n|---|--:|--:|--:|--:|--:|");
    for fault in &FAULTS {
        let command = |program: &Path| {
            let mut command = Command::new(program);
            command.env("FAULT", fault.name).env("FAULTY", &faulty).env("STRATIR", &stratir).env("TMPDIR", &folder);
            command
        };
        let shows_fault = |file: &Path| run(command("sh".as_ref()).args(["-c", fault.test, "test"]).arg(file)).is_ok();
        let mut seeds = options.seed..options.seed + MOST_SEEDS;
        for _ in 0..options.programs {
            let (seed, input) = next_program(&mut seeds, shows_fault)?;
            let (output, start) = (folder.join(format!("{}-{seed}.mlir", fault.name)), Instant::now());
            let ran =
                command(&faulty).arg("reduce").arg(input).args(["--test", fault.test, "-o"]).arg(&output).output()?;
            let (time, log) = (start.elapsed(), String::from_utf8_lossy(&ran.stderr));
            let [before, after, tests] = figures(&log).with_context(|| format!("the reducer failed:\n{log}"))?;
            println!("| {} | {seed} | {before} | {after} | {tests} | {:.1} |", fault.name, time.as_secs_f64());
            let has_culprit = fs::read_to_string(&output)?.contains(fault.culprit);
            ensure!(has_culprit && shows_fault(&output), "{} does not show the fault", output.display());
            misses += usize::from(after > MOST_OPS || time > MOST_TIME);
        }
    }
    ensure!(misses == 0, "{misses} of the results have over {MOST_OPS} ops, or took over {MOST_TIME:?}");
    Ok(())
}

fn build_faulty() -> Result<PathBuf> {
    let status = cargo().args(["build", "--release", "--example", "faulty"]).current_dir(workspace_dir()).status()?;
    ensure!(status.success(), "the example did not build");
    Ok(target_dir().join("release/examples/faulty"))
}

/// The next program that is large and shows the fault.
fn next_program(seeds: impl Iterator<Item = u64>, shows_fault: impl Fn(&Path) -> bool) -> Result<(u64, PathBuf)> {
    for seed in seeds {
        let Some(file) = csmith::generate(seed, Flavor::O0)?.map(|module| module.mlir()) else { continue };
        if fs::read_to_string(&file)?.lines().count() >= LEAST_LINES && shows_fault(&file) {
            return Ok((seed, file));
        }
    }
    anyhow::bail!("too few of {MOST_SEEDS} programs show the fault")
}

/// The first three numbers of `Reduced 4000 ops to 9 ops with 500 tests in ...`.
fn figures(log: &str) -> Option<[usize; 3]> {
    let summary = log.lines().find(|line| line.starts_with("Reduced "))?;
    let numbers: Vec<_> = summary.split(' ').filter_map(|word| word.parse().ok()).collect();
    numbers.first_chunk().copied()
}
