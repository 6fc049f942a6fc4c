//! Races `stratir` against its peers as whole processes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::back_ends::{Job, TO_LLVM_IR, link};
use crate::module::{Flavor, Module};
use crate::process::first_lines;
use crate::programs::Selection;
use crate::tools::{
    CLANG, CLEANUP, EMIT_BYTECODE, LLI, LLVM_OPT, MLIR_OPT, MLIR_TRANSLATE, ONE_THREAD, OPTIMIZE, ToolOption,
};

/// Every module runs every row.
const RACES: &[Race] = &[
    Race { name: "round trip", flags: &[], peer: Peer::MlirOpt },
    Race { name: "cleanup", flags: &[CLEANUP], peer: Peer::MlirOpt },
    Race { name: "cleanup, one thread", flags: &[CLEANUP, ONE_THREAD], peer: Peer::MlirOpt },
    Race { name: "cleanup", flags: &[CLEANUP], peer: Peer::LlvmOpt(&["-S", "-passes=sroa,early-cse,simplifycfg"]) },
    Race { name: "bytecode to bytecode", flags: &[EMIT_BYTECODE], peer: Peer::FromBytecode },
    Race { name: "bytecode to text", flags: &[], peer: Peer::FromBytecode },
    Race { name: "-O without no_inline, against cleanup", flags: &[OPTIMIZE], peer: Peer::Cleanup },
    Race { name: "export", flags: &[TO_LLVM_IR], peer: Peer::MlirTranslate },
    Race { name: "import", flags: &["--import-llvm"], peer: Peer::Importer },
    Race { name: "run -O, against -O0", flags: &[OPTIMIZE], peer: Peer::Lli },
];

/// GNU time, which reports a child's peak memory. The standard library has no safe way to ask.
const TIME: &str = "/usr/bin/time";

struct Race {
    name: &'static str,
    /// The flags for `stratir`, whose subcommand follows from the peer.
    flags: &'static [&'static str],
    peer: Peer,
}

enum Peer {
    /// mlir-opt, with the same flags and input.
    MlirOpt,
    /// mlir-opt with the same flags, while both are given the bytecode that it writes for the input.
    FromBytecode,
    /// mlir-opt with [`CLEANUP`], while `stratir opt` is given a copy of the input without `no_inline`.
    Cleanup,
    /// LLVM's opt with these flags, on the program's LLVM IR.
    LlvmOpt(&'static [&'static str]),
    /// mlir-translate, with the same flags and input, against `stratir translate`.
    MlirTranslate,
    /// The same, on the program's LLVM IR.
    Importer,
    /// `lli -O0` on the program's LLVM IR, against `stratir run`. Both run the program on its input.
    Lli,
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Take the median of this many runs of each command
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZero<usize>,
    /// Only the races whose names hold this text. The speed of the generated code is named `code`
    #[arg(long, value_name = "TEXT", default_value = "")]
    race: String,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    tool: ToolOption,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let tool = options.tool.resolve()?;
    let modules = options.selection.build(&[Flavor::O0])?;
    let cores = std::thread::available_parallelism()?;
    println!("Whole processes on {cores} cores; runs per median: {}. Cleanup is `{CLEANUP}`.\n", options.runs);
    println!("| Program | Race | Peer | Stratir s | Peer s | Speed-up | Stratir MiB | Peer MiB | Memory |");
    println!("|---|---|---|--:|--:|--:|--:|--:|--:|");
    let scratch = tempfile::tempdir()?;
    for module in &modules {
        for race in RACES.iter().filter(|race| race.name.contains(&options.race)) {
            let entrants = race.entrants(&tool, module, scratch.path())?;
            let [ours, peer] = median_costs(&entrants, options.runs)?;
            println!(
                "| {module} | {} | {} | {:.3} | {:.3} | {:.2}x | {:.0} | {:.0} | {:.0}% |",
                race.name,
                entrants[1].program.display(),
                ours.seconds,
                peer.seconds,
                peer.seconds / ours.seconds,
                ours.mebibytes,
                peer.mebibytes,
                100.0 * ours.mebibytes / peer.mebibytes,
            );
        }
    }
    if "code".contains(&options.race) {
        println!("\nSeconds that each build takes to run. `compile` makes the same code as `run`.\n");
        println!("| Program | `compile -O` | `translate -O`, clang -O2 | clang -O0 | clang -O2 |");
        println!("|---|--:|--:|--:|--:|");
        for module in &modules {
            let costs = median_costs(&builds(&tool, module, scratch.path())?, options.runs)?;
            println!("| {module} | {} |", costs.map(|cost| format!("{:.3}", cost.seconds)).join(" | "));
        }
    }
    Ok(())
}

/// The program's executables, in the order of the table's columns. All start from the same LLVM IR.
fn builds(tool: &Path, module: &Module, dir: &Path) -> Result<[Entrant; 4]> {
    let job = Job { tool, input: &module.mlir(), flags: &[OPTIMIZE], needs_lowering: false, dir };
    let original = dir.join("original.ll");
    fs::copy(module.llvm_ir(), &original)?;
    let executables = [
        link("cc", "-O0", &job.object()?)?,
        link(CLANG, "-O2", &job.export()?)?,
        link(CLANG, "-O0", &original)?,
        link(CLANG, "-O2", &original)?,
    ];
    Ok(executables.map(|program| Entrant { program, arguments: Vec::new(), stdin: Some(module.stdin()) }))
}

impl Race {
    /// Stratir's command, then the peer's.
    fn entrants(&self, tool: &Path, module: &Module, scratch: &Path) -> Result<[Entrant; 2]> {
        let flags = [self.flags, module.flavor.print_flags()].concat();
        let input = match self.peer {
            Peer::Cleanup => module.without_no_inline(scratch)?,
            Peer::FromBytecode => bytecode_of(module, scratch)?,
            Peer::Importer => module.llvm_ir(),
            _ => module.mlir(),
        };
        let words = match self.peer {
            Peer::MlirTranslate => [&["translate"], self.flags],
            Peer::Importer => [&["translate"], &flags[..]],
            Peer::Lli => [&["run"], self.flags],
            _ => [&["opt"], &flags[..]],
        };
        let ours = Entrant::new(tool, &words.concat(), input.clone());
        let peer = match self.peer {
            Peer::MlirOpt | Peer::FromBytecode => Entrant::new(MLIR_OPT, &flags, input),
            Peer::Cleanup => Entrant::new(MLIR_OPT, &[&[CLEANUP], module.flavor.print_flags()].concat(), module.mlir()),
            Peer::LlvmOpt(flags) => Entrant::new(LLVM_OPT, flags, module.llvm_ir()),
            Peer::MlirTranslate => Entrant::new(MLIR_TRANSLATE, self.flags, module.mlir()),
            Peer::Importer => Entrant::new(MLIR_TRANSLATE, &flags, module.llvm_ir()),
            Peer::Lli => Entrant::new(LLI, &["-O0"], module.llvm_ir()),
        };
        let stdin = matches!(self.peer, Peer::Lli).then(|| module.stdin());
        Ok([ours, peer].map(|entrant| Entrant { stdin: stdin.clone(), ..entrant }))
    }
}

fn bytecode_of(module: &Module, scratch: &Path) -> Result<PathBuf> {
    let path = scratch.join("input.mlirbc");
    crate::process::run(Command::new(MLIR_OPT).arg(EMIT_BYTECODE).arg(module.mlir()).arg("-o").arg(&path))?;
    Ok(path)
}

/// Lets them take turns, so that a change in the machine's load falls on all.
fn median_costs<const N: usize>(entrants: &[Entrant; N], runs: NonZero<usize>) -> Result<[Cost; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..runs.get() {
        for (entrant, costs) in entrants.iter().zip(&mut samples) {
            costs.push(entrant.measure()?);
        }
    }
    Ok(samples.map(|costs| Cost {
        seconds: median(costs.iter().map(|cost| cost.seconds).collect()),
        mebibytes: median(costs.iter().map(|cost| cost.mebibytes).collect()),
    }))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// A command line.
struct Entrant {
    program: PathBuf,
    arguments: Vec<OsString>,
    /// The input of a program that is run. Without it, the command is a tool that is given `-o`.
    stdin: Option<PathBuf>,
}

/// Wall time and peak resident memory.
struct Cost {
    seconds: f64,
    mebibytes: f64,
}

impl Entrant {
    fn new(program: impl Into<PathBuf>, flags: &[&str], input: PathBuf) -> Self {
        Self {
            program: program.into(),
            arguments: flags.iter().map(OsString::from).chain([input.into()]).collect(),
            stdin: None,
        }
    }

    fn measure(&self) -> Result<Cost> {
        // A new folder each time, or the run would pay for freeing the last one's output.
        let scratch = tempfile::tempdir()?;
        let report = scratch.path().join("peak");
        let mut command = Command::new(TIME);
        command.args(["--format=%M", "--output"]).arg(&report);
        command.arg(&self.program).args(&self.arguments);
        match &self.stdin {
            Some(path) => command.stdin(File::open(path)?),
            None => command.arg("-o").arg(scratch.path().join("output")),
        };

        // Not `process::run`, whose polling would blur short times.
        let start = Instant::now();
        let output = command.output().with_context(|| format!("cannot start {TIME}"))?;
        let seconds = start.elapsed().as_secs_f64();
        ensure!(output.status.success(), "{command:?} ended with {}\n{}", output.status, first_lines(&output.stderr));
        let kibibytes: f64 = fs::read_to_string(report)?.trim().parse()?;
        Ok(Cost { seconds, mebibytes: kibibytes / 1024.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn median_of_odd_and_even_counts() {
        assert_eq!(median(vec![9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(vec![9.0, 1.0, 4.0, 2.0]), 3.0);
    }
}
