//! Random programs must compute the same before and after they are optimised, and in every back end.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::back_ends::{BackEnd, BackEnds, Job, MlirFault};
use crate::module::{Flavor, Module};
use crate::process::{self, parallel_map};
use crate::tools::{OPTIMIZE, ToolOption, cargo, target_dir, transforming_flags, workspace_dir};
use crate::{csmith, kernels};

const GENERATOR: &str = "stratir-difftest";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run this many of Csmith's C programs through the back ends. Those that take over a second are replaced
    #[arg(long, value_name = "N", default_value_t = 20)]
    csmith: usize,
    /// Run this many programs in scf, memref, vector and memory in the interpreter. They use the library, not --tool
    #[arg(long, value_name = "N", default_value_t = 200)]
    random: usize,
    /// Run this many such programs through the back ends, with and without -O. MLIR's gets ones without memory
    #[arg(long, value_name = "N", default_value_t = 20)]
    native: u64,
    /// Run this many random kernels on a GPU and on the JIT, and check the uniformity analysis. It needs an adapter
    #[arg(long, value_name = "N", default_value_t = 0)]
    kernels: u64,
    /// The first seed of all kinds
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Also run Csmith's and the native programs after each pass, through the first back end
    #[arg(long)]
    each_pass: bool,
    #[command(flatten)]
    back_ends: BackEnds,
    #[command(flatten)]
    tool: ToolOption,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let saved = std::path::absolute(target_dir().join("difftest"))?;
    fs::create_dir_all(&saved)?;
    let random_passed = options.random == 0 || run_random(options, &saved)?;
    let native_passed = options.native == 0 || run_native(options, &saved)?;
    let csmith_passed = options.csmith == 0 || run_csmith(options, &saved)?;
    let kernels_passed =
        options.kernels == 0 || kernels::run(&options.tool.resolve()?, options.seed, options.kernels, &saved)?;
    let all_passed = random_passed && native_passed && csmith_passed && kernels_passed;
    ensure!(all_passed, "the failing programs are in {}", saved.display());
    Ok(())
}

pub(crate) fn generator(seed: u64, count: u64, folder: &Path) -> Result<Command> {
    // With the features of the whole workspace, it shares its dependencies with the tests.
    let build = ["build", "--quiet", "--workspace", "--bin", GENERATOR];
    ensure!(cargo().args(build).current_dir(workspace_dir()).status()?.success(), "the generator does not build");
    let mut command = Command::new(target_dir().join("debug").join(GENERATOR));
    command.arg(seed.to_string()).arg(count.to_string()).arg(folder).current_dir(workspace_dir());
    Ok(command)
}

fn run_random(options: &Options, saved: &Path) -> Result<bool> {
    Ok(generator(options.seed, options.random as u64, saved)?.status()?.success())
}

/// How one way to run a program went. The program counts as the last of these that any way gives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Passed,
    Skipped,
    Failed,
}

/// Each of these programs compares what it computes with what the interpreter did, and returns 0 if they agree.
fn run_native(options: &Options, saved: &Path) -> Result<bool> {
    let (tool, programs) = (options.tool.resolve()?, tempfile::tempdir()?);
    let written = generator(options.seed, options.native, programs.path())?.arg("--write").status()?;
    ensure!(written.success(), "the random programs could not be written");
    let check = |seed: u64, back_end, flags: &[&str]| {
        let name = format!("{seed}.{}", if back_end == BackEnd::Mlir { "portable.mlir" } else { "mlir" });
        let (input, scratch) = (programs.path().join(&name), tempfile::tempdir()?);
        let job = Job { tool: &tool, input: &input, flags, needs_lowering: true, dir: scratch.path() };
        let Err(error) = job.program(back_end).and_then(|mut program| process::run(&mut program)) else {
            return Ok(Verdict::Passed);
        };
        if error.is::<MlirFault>() {
            println!("SKIP  native-{name} through {back_end:?} with {flags:?}: {error}");
            return Ok(Verdict::Skipped);
        }
        println!("FAIL  native-{name} through {back_end:?} with {flags:?}: {error:#}");
        fs::copy(&input, saved.join(format!("native-{name}"))).map(|_| Verdict::Failed)
    };
    let seeds: Vec<_> = (options.seed..).take(options.native as usize).collect();
    let (back_ends, passes) = (&options.back_ends.back_end, transforming_flags(&tool)?);
    let mut ways: Vec<_> =
        back_ends.iter().flat_map(|&back_end| [(back_end, vec![]), (back_end, vec![OPTIMIZE])]).collect();
    if options.each_pass {
        ways.extend(passes.iter().map(|pass| (back_ends[0], vec![pass.as_str()])));
    }
    let verdicts = parallel_map(&seeds, |&seed| {
        ways.iter().map(|(back_end, flags)| check(seed, *back_end, flags)).collect::<std::io::Result<Vec<_>>>()
    });
    let verdicts = verdicts.into_iter().collect::<std::io::Result<Vec<_>>>()?;
    let [passed, skipped, failed] = [Verdict::Passed, Verdict::Skipped, Verdict::Failed]
        .map(|verdict| verdicts.iter().filter(|ways| ways.iter().max() == Some(&verdict)).count());
    let (count, first) = (seeds.len(), options.seed);
    println!(
        "Native, {count} seeds from {first}: {passed} passed, {failed} failed, {skipped} skipped in some way by MLIR"
    );
    Ok(failed == 0)
}

/// One way to optimise a program.
struct Variant<'a> {
    flags: Vec<String>,
    keeps_no_inline: bool,
    back_ends: &'a [BackEnd],
}

fn run_csmith(options: &Options, saved: &Path) -> Result<bool> {
    let tool = options.tool.resolve()?;
    let back_ends = &options.back_ends.back_end[..];
    let mut variants = Vec::from([true, false].map(|keeps_no_inline| Variant {
        flags: vec![OPTIMIZE.into()],
        keeps_no_inline,
        back_ends,
    }));
    if options.each_pass {
        for pass in transforming_flags(&tool)? {
            // Most passes find little to do while each variable is in memory.
            let lists = [vec![pass.clone()], vec!["--mem2reg".into(), pass]];
            variants.extend(lists.map(|flags| Variant { flags, keeps_no_inline: false, back_ends: &back_ends[..1] }));
        }
    }
    let (mut next, mut passed, mut failed, mut skipped) = (options.seed, 0, 0, 0);
    while passed + failed < options.csmith {
        let seeds: Vec<u64> = (next..).take(options.csmith - passed - failed).collect();
        next += seeds.len() as u64;
        let verdicts = parallel_map(&seeds, |&seed| {
            csmith::generate(seed, Flavor::O0)?.map(|module| check(&tool, &module, &variants, saved)).transpose()
        });
        for verdict in verdicts {
            match verdict? {
                Some(true) => passed += 1,
                Some(false) => failed += 1,
                None => skipped += 1,
            }
        }
    }
    println!(
        "Csmith, seeds {}..{next}: {passed} passed, {failed} failed, {skipped} skipped as slow or crashing under clang",
        options.seed
    );
    Ok(failed == 0)
}

/// Whether every variant prints what it should. The first that does not leaves its files in a folder under `saved`.
fn check(tool: &Path, module: &Module, variants: &[Variant<'_>], saved: &Path) -> Result<bool> {
    let dir = saved.join(&module.name);
    fs::create_dir_all(&dir)?;
    let inlinable = module.without_no_inline(&dir)?;
    for variant in variants {
        let input: PathBuf = if variant.keeps_no_inline { module.mlir() } else { inlinable.clone() };
        let flags: Vec<_> = variant.flags.iter().map(String::as_str).collect();
        let job = Job { tool, input: &input, flags: &flags, needs_lowering: false, dir: &dir };
        let works = |&back_end: &BackEnd| {
            let result = job.program(back_end).and_then(|program| module.ensure_works(program, &dir));
            result.with_context(|| format!("{} through {back_end:?} with {flags:?}", input.display()))
        };
        if let Err(error) = variant.back_ends.iter().try_for_each(works) {
            let report = format!("{error:#}\n");
            print!("FAIL  {}: {report}", module.name);
            fs::write(dir.join("failure.txt"), report)?;
            fs::copy(csmith::source(module), dir.join("program.c"))?;
            return Ok(false);
        }
    }
    fs::remove_dir_all(dir)?;
    Ok(true)
}
