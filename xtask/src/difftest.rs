//! Random programs must compute the same before and after they are optimised.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::csmith;
use crate::module::{Flavor, Module};
use crate::process::{self, parallel_map};
use crate::tools::{OPTIMIZE, ToolOption, cargo, target_dir, workspace_dir};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run this many of Csmith's C programs through clang. Those that take over a second are replaced
    #[arg(long, value_name = "N", default_value_t = 20)]
    csmith: usize,
    /// Run this many programs in scf, memref and memory in the interpreter. They use the library, not --tool
    #[arg(long, value_name = "N", default_value_t = 200)]
    random: usize,
    /// The first seed of both kinds
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Also run Csmith's programs after each pass, alone and after mem2reg
    #[arg(long)]
    each_pass: bool,
    #[command(flatten)]
    tool: ToolOption,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let saved = std::path::absolute(target_dir().join("difftest"))?;
    fs::create_dir_all(&saved)?;
    let random_passed = options.random == 0 || run_random(options, &saved)?;
    let csmith_passed = options.csmith == 0 || run_csmith(options, &saved)?;
    ensure!(random_passed && csmith_passed, "the failing programs are in {}", saved.display());
    Ok(())
}

fn run_random(options: &Options, saved: &Path) -> Result<bool> {
    let mut command = cargo();
    command.args(["run", "--quiet", "--package", "stratir-difftest", "--"]).current_dir(workspace_dir());
    Ok(command.arg(options.seed.to_string()).arg(options.random.to_string()).arg(saved).status()?.success())
}

/// One way to optimise a program.
struct Variant {
    flags: Vec<String>,
    keeps_no_inline: bool,
}

fn run_csmith(options: &Options, saved: &Path) -> Result<bool> {
    let tool = options.tool.resolve()?;
    let mut variants =
        Vec::from([true, false].map(|keeps_no_inline| Variant { flags: vec![OPTIMIZE.into()], keeps_no_inline }));
    if options.each_pass {
        for pass in pass_flags(&tool)? {
            // Most passes find little to do while each variable is in memory.
            let lists = [vec![pass.clone()], vec!["--mem2reg".into(), pass]];
            variants.extend(lists.map(|flags| Variant { flags, keeps_no_inline: false }));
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
    println!("Csmith, seeds {}..{next}: {passed} passed, {failed} failed, {skipped} skipped as slow", options.seed);
    Ok(failed == 0)
}

/// The flag of each pass that the tool's help lists.
fn pass_flags(tool: &Path) -> Result<Vec<String>> {
    let help = String::from_utf8(process::run(Command::new(tool).args(["opt", "--help"]))?)?;
    let (_, rows) = help.split_once("\nPasses").context("the tool's help lists no passes")?;
    let words = rows.lines().filter_map(|row| row.split_whitespace().next());
    Ok(words.filter(|word| word.starts_with("--")).map(String::from).collect())
}

/// Whether every variant prints what it should. The first that does not leaves its files in a folder under `saved`.
fn check(tool: &Path, module: &Module, variants: &[Variant], saved: &Path) -> Result<bool> {
    let dir = saved.join(&module.name);
    fs::create_dir_all(&dir)?;
    let inlinable = module.without_no_inline(&dir)?;
    for variant in variants {
        let input: PathBuf = if variant.keeps_no_inline { module.mlir() } else { inlinable.clone() };
        let (mut command, output) = (Command::new(tool), dir.join("output.mlir"));
        command.arg("opt").args(&variant.flags).arg(input).arg("-o").arg(&output);
        if let Err(error) = process::run(&mut command).and_then(|_| module.ensure_works(&output)) {
            let report = format!("{command:?}\n{error:#}\n");
            print!("FAIL  {}: {report}", module.name);
            fs::write(dir.join("failure.txt"), report)?;
            fs::copy(csmith::source(module), dir.join("program.c"))?;
            return Ok(false);
        }
    }
    fs::remove_dir_all(dir)?;
    Ok(true)
}
