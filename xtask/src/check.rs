//! Whole programs through `stratir`: they must still work, and come out as well as from mlir-opt.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::PossibleValuesParser;

use crate::back_ends::{BackEnd, BackEnds, Job, compare_source_lines, link};
use crate::csmith;
use crate::module::{Flavor, Module, ensure_same};
use crate::process::{self, parallel_map};
use crate::programs::Selection;
use crate::tools::{
    CLANG, CLEANUP, EMIT_BYTECODE, LLVM_OPT, MLIR_OPT, MLIR_TRANSLATE, ONE_THREAD, OPTIMIZE, ToolOption, target_dir,
};

/// Every module goes through every row.
const PIPELINES: &[Pipeline] = &[
    Pipeline {
        name: "round-trip",
        flags: &[],
        keeps_no_inline: true,
        checks: &[Check::SameAsPeer, Check::Bytecode, Check::Runs(BackEnd::Export)],
    },
    Pipeline {
        name: "cleanup",
        flags: &[CLEANUP],
        keeps_no_inline: true,
        checks: &[Check::Runs(BackEnd::Mlir), Check::Deterministic, Check::NoLarger],
    },
    Pipeline {
        name: "optimize",
        flags: &[OPTIMIZE],
        keeps_no_inline: true,
        checks: &[
            Check::Runs(BackEnd::Run),
            Check::Runs(BackEnd::Export),
            Check::Runs(BackEnd::Compile),
            Check::Runs(BackEnd::Mlir),
            Check::Deterministic,
            Check::NoLargerThanLlvm,
        ],
    },
    Pipeline {
        name: "optimize-inlining",
        flags: &[OPTIMIZE],
        keeps_no_inline: false,
        checks: &[
            Check::Runs(BackEnd::Run),
            Check::Runs(BackEnd::Export),
            Check::Runs(BackEnd::Mlir),
            Check::Deterministic,
        ],
    },
];

/// The passes of LLVM that do what `-O` does when it may not inline.
const LLVM_PASSES: &str = "-passes=sroa,early-cse<memssa>,instsimplify,sccp,simplifycfg,adce";

struct Pipeline {
    name: &'static str,
    flags: &'static [&'static str],
    keeps_no_inline: bool,
    checks: &'static [Check],
}

/// What is asked of a pipeline's output.
#[derive(Clone, Copy, PartialEq)]
enum Check {
    /// It equals mlir-opt's, byte for byte.
    SameAsPeer,
    /// As bytecode, each tool reads what the other writes as mlir-opt reads its own.
    Bytecode,
    /// Through this back end, it prints what the program should. Exported O2g code also has the right source lines.
    Runs(BackEnd),
    /// It is the same on one thread as on many.
    Deterministic,
    /// It has no more ops or allocas than mlir-opt's. Asked only of the real programs in flavour O0.
    NoLarger,
    /// It has no more ops than the import of what [`LLVM_PASSES`] leave. Asked of the same programs.
    NoLargerThanLlvm,
}

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    selection: Selection,
    /// Also check Csmith's programs for the seeds 1 to N, in flavours O0 and O2
    #[arg(long, value_name = "N", default_value_t = 0)]
    csmith: u64,
    /// Only these pipelines
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(PIPELINES.iter().map(|p| p.name)))]
    pipeline: Vec<String>,
    #[command(flatten)]
    back_ends: BackEnds,
    #[command(flatten)]
    tool: ToolOption,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let tool = options.tool.resolve()?;
    let programs = options.selection.build(Flavor::ALL)?;
    let work = path::absolute(target_dir().join("check-programs"))?;
    if work.exists() {
        fs::remove_dir_all(&work)?;
    }

    let seeds: Vec<_> = (1..=options.csmith).flat_map(|seed| [(seed, Flavor::O0), (seed, Flavor::O2)]).collect();
    let generated = parallel_map(&seeds, |&(seed, flavor)| csmith::generate(seed, flavor));
    let generated = generated.into_iter().collect::<Result<Vec<_>>>()?;

    let real = programs.iter().map(|module| (module, module.flavor == Flavor::O0));
    let random = generated.iter().flatten().map(|module| (module, false));
    let mut cases = Vec::new();
    for (module, compare_size) in real.chain(random) {
        for pipeline in
            PIPELINES.iter().filter(|p| options.pipeline.is_empty() || options.pipeline.contains(&p.name.into()))
        {
            let dir = work.join(format!("{module}.{}", pipeline.name));
            cases.push(Case {
                tool: &tool,
                module,
                pipeline,
                compare_size,
                back_ends: &options.back_ends.back_end,
                dir,
            });
        }
    }
    let verdicts = parallel_map(&cases, Case::run).into_iter().collect::<Result<Vec<_>>>()?.concat();

    if options.csmith > 0 {
        let skipped = generated.iter().filter(|module| module.is_none()).count();
        println!("skipped {skipped} of {} Csmith modules, whose reference build timed out", seeds.len());
    }
    let failed = verdicts.iter().filter(|&&passed| !passed).count();
    println!("{} passed, {failed} failed", verdicts.len() - failed);
    if failed > 0 {
        // Returning an error would print a line after the tally.
        std::process::exit(1);
    }
    Ok(())
}

/// One module through one pipeline.
struct Case<'a> {
    tool: &'a Path,
    module: &'a Module,
    pipeline: &'a Pipeline,
    compare_size: bool,
    back_ends: &'a [BackEnd],
    /// Holds the outputs, and is kept if a check fails.
    dir: PathBuf,
}

impl Case<'_> {
    /// Prints a line for each check, and returns which of them passed.
    fn run(&self) -> Result<Vec<bool>> {
        fs::create_dir_all(&self.dir)?;
        let label = format!("{} {}", self.module, self.pipeline.name);
        let results = match self.run_stratir(&[], "stratir.mlir") {
            Ok(output) => {
                let is_asked = |check: &&Check| match check {
                    Check::NoLarger | Check::NoLargerThanLlvm => self.compare_size,
                    Check::Runs(back_end) => self.back_ends.contains(back_end),
                    Check::SameAsPeer | Check::Bytecode | Check::Deterministic => true,
                };
                let checks = self.pipeline.checks.iter().filter(is_asked);
                checks.map(|&check| self.check(check, &output)).collect()
            }
            Err(error) => vec![Err(error)],
        };
        for result in &results {
            match result {
                Ok(finding) => println!("ok    {label}: {finding}"),
                Err(error) => println!("FAIL  {label}: {error:#}\n      files kept in {}", self.dir.display()),
            }
        }
        if results.iter().all(Result::is_ok) {
            fs::remove_dir_all(&self.dir)?;
        }
        Ok(results.iter().map(Result::is_ok).collect())
    }

    fn check(&self, check: Check, output: &Path) -> Result<String> {
        match check {
            Check::SameAsPeer => {
                ensure_same(output, &self.run_peer()?)?;
                Ok("equals mlir-opt's output".into())
            }
            Check::Bytecode => {
                let ours = self.run_stratir(&[EMIT_BYTECODE], "stratir.mlirbc")?;
                let theirs = self.optimise(Command::new(MLIR_OPT).arg(EMIT_BYTECODE), "mlir-opt.mlirbc")?;
                let as_text = |command: &mut Command, input: &Path, name: &str| {
                    let text = self.dir.join(name);
                    process::run(command.arg("--mlir-print-debuginfo").arg(input).arg("-o").arg(&text)).map(|_| text)
                };
                let wanted = as_text(&mut Command::new(MLIR_OPT), &theirs, "wanted.mlir")?;
                ensure_same(&as_text(&mut Command::new(MLIR_OPT), &ours, "written.mlir")?, &wanted)?;
                ensure_same(&as_text(Command::new(self.tool).arg("opt"), &theirs, "read.mlir")?, &wanted)?;
                Ok("passes both ways as bytecode".into())
            }
            Check::Runs(back_end) => self.run_through(back_end).with_context(|| format!("through {back_end:?}")),
            Check::Deterministic => {
                ensure_same(output, &self.run_stratir(&[ONE_THREAD], "one-thread.mlir")?)?;
                Ok("is the same on one thread".into())
            }
            Check::NoLarger => {
                let (ours, peer) = (Size::of_file(output)?, Size::of_file(&self.run_peer()?)?);
                let finding = format!(
                    "{} ops and {} allocas, against mlir-opt's {} and {}",
                    ours.ops, ours.allocas, peer.ops, peer.allocas
                );
                if ours.ops <= peer.ops && ours.allocas <= peer.allocas { Ok(finding) } else { Err(anyhow!(finding)) }
            }
            Check::NoLargerThanLlvm => {
                let (ours, peer) = (Size::of_file(output)?.ops, Size::of_file(&self.run_llvm()?)?.ops);
                let finding = format!("{ours} ops, against LLVM's {peer}");
                if ours <= peer { Ok(finding) } else { Err(anyhow!(finding)) }
            }
        }
    }

    fn run_through(&self, back_end: BackEnd) -> Result<String> {
        let (input, dir) = (&self.input()?, &self.dir);
        let job = Job { tool: self.tool, input, flags: self.pipeline.flags, needs_lowering: false, dir };
        let program = job.program(back_end)?;
        let executable = PathBuf::from(program.get_program());
        self.module.ensure_works(program, dir)?;
        let mut finding = format!("prints the expected output through {back_end:?}");
        if back_end == BackEnd::Export && self.module.flavor == Flavor::O2g {
            let original = dir.join("original.ll");
            fs::copy(self.module.llvm_ir(), &original)?;
            finding += &format!(", and {}", compare_source_lines(&executable, &link(CLANG, "-O0", &original)?)?);
        }
        Ok(finding)
    }

    fn input(&self) -> Result<PathBuf> {
        if self.pipeline.keeps_no_inline { Ok(self.module.mlir()) } else { self.module.without_no_inline(&self.dir) }
    }

    fn run_stratir(&self, flags: &[&str], output_name: &str) -> Result<PathBuf> {
        self.optimise(Command::new(self.tool).arg("opt").args(flags), output_name)
    }

    fn run_peer(&self) -> Result<PathBuf> {
        self.optimise(&mut Command::new(MLIR_OPT), "mlir-opt.mlir")
    }

    fn run_llvm(&self) -> Result<PathBuf> {
        let (llvm_ir, mlir) = (self.dir.join("opt.ll"), self.dir.join("opt.mlir"));
        process::run(
            Command::new(LLVM_OPT).args(["-S", LLVM_PASSES]).arg(self.module.llvm_ir()).arg("-o").arg(&llvm_ir),
        )?;
        process::run(Command::new(MLIR_TRANSLATE).arg("--import-llvm").arg(llvm_ir).arg("-o").arg(&mlir))?;
        Ok(mlir)
    }

    fn optimise(&self, command: &mut Command, output_name: &str) -> Result<PathBuf> {
        let output = self.dir.join(output_name);
        command.args(self.pipeline.flags).args(self.module.flavor.print_flags());
        process::run(command.arg(self.input()?).arg("-o").arg(&output))?;
        Ok(output)
    }
}

#[derive(Debug, PartialEq)]
struct Size {
    ops: usize,
    allocas: usize,
}

impl Size {
    /// Counts in mlir-opt's printing, so that the tool under test has no say in its own score.
    fn of_file(mlir: &Path) -> Result<Self> {
        let generic = process::run(Command::new(MLIR_OPT).arg("--mlir-print-op-generic").arg(mlir))?;
        let size = Self::of_generic_form(&String::from_utf8_lossy(&generic));
        ensure!(size.ops > 0, "found no op in {}", mlir.display());
        Ok(size)
    }

    /// In the generic form each op starts a line, with its quoted name after any results.
    fn of_generic_form(text: &str) -> Self {
        let ops = text.lines().map(str::trim_start).filter_map(|line| {
            let op = if line.starts_with('%') { line.split_once(" = ")?.1 } else { line };
            Some(op.strip_prefix('"')?.split_once("\"(")?.0)
        });
        Self { ops: ops.clone().count(), allocas: ops.filter(|&name| name == "llvm.alloca").count() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_ops_but_not_aliases_labels_or_strings() {
        let text = r#"
#tag = "llvm.alloca"
"builtin.module"() ({
^bb0(%n: i32):
  %0 = "llvm.alloca"(%n) : (i32) -> !llvm.ptr
  %1:2 = "x.pair"() {note = "llvm.alloca"} : () -> (i1, i1)
}) : () -> ()"#;
        assert_eq!(Size::of_generic_form(text), Size { ops: 3, allocas: 1 });
    }
}
