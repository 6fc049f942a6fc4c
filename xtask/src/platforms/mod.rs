//! Checks the back end for each platform: under an emulator where there is one, and otherwise with LLVM's tools.

mod mach_o;
mod operations;
mod platform;
mod rust;
mod signatures;

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::platform::Platform;
use crate::csmith;
use crate::module::{Flavor, Module, files_with_extension};
use crate::process::{parallel_map, run, run_within};
use crate::programs::Selection;
use crate::tools::{OPTIMIZE, ToolOption, target_dir, workspace_dir};

const RUN_LIMIT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The command compiles for all five platforms
    Builds,
    /// The tests of stratir-jit pass
    Jit,
    /// Random signatures agree with clang, in both directions
    Signatures,
    /// Each operation on each type gives what clang's code gives
    Operations,
    /// The traps, the real programs and Csmith's are right as object files
    Objects,
    /// LLVM's tools verify and link the object files for macOS
    MachO,
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// What to check
    #[arg(default_values = ["builds", "jit", "signatures", "operations", "objects", "mach-o"])]
    parts: Vec<Part>,
    /// Only these platforms
    #[arg(long, value_delimiter = ',', default_value = "host,arm,windows")]
    platform: Vec<Platform>,
    /// The targets that `builds` checks
    #[arg(long, value_delimiter = ',', default_values = rust::OTHER_TRIPLES)]
    triple: Vec<String>,
    /// Check the Csmith programs with this many seeds, which take the flavours in turn. About a tenth run too long to use
    #[arg(long, value_name = "N", default_value = "240")]
    csmith: u64,
    /// Check this many files of random signatures
    #[arg(long, value_name = "N", default_value = "20")]
    signatures: u64,
    /// The first seed for both
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    tool: ToolOption,
}

enum Case<'a> {
    Signatures(u64),
    Operations(operations::Lane),
    Trap(&'a Path),
    Program(&'a Module),
    Csmith(Module),
}

pub(crate) fn check(options: &Options) -> Result<()> {
    let has = |part| options.parts.contains(&part);
    if has(Part::Builds) {
        rust::check_builds(&options.triple)?;
    }
    let has_objects = has(Part::Signatures) || has(Part::Operations) || has(Part::Objects);
    for &platform in options.platform.iter().filter(|_| has(Part::Jit) || has_objects) {
        platform.prepare()?;
        if has(Part::Jit) && platform != Platform::Host {
            rust::test_jit(platform)?;
        }
    }
    if has(Part::MachO) {
        mach_o::check(&options.tool.resolve()?)?;
    }
    if has_objects { check_objects(options) } else { Ok(()) }
}

fn check_objects(options: &Options) -> Result<()> {
    let (tool, work) = (options.tool.resolve()?, path::absolute(target_dir().join("platforms"))?);
    let (traps, programs);
    let mut cases = Vec::new();
    if options.parts.contains(&Part::Objects) {
        programs = options.selection.build(&[Flavor::O0, Flavor::O2])?;
        traps = files_with_extension(&workspace_dir().join("tests/traps"), "mlir")?;
        cases.extend(programs.iter().map(Case::Program).chain(traps.iter().map(|trap| Case::Trap(trap))));
        let seeds: Vec<_> = (options.seed..options.seed + options.csmith).collect();
        let flavor = |seed: u64| Flavor::ALL[seed as usize % Flavor::ALL.len()];
        for module in parallel_map(&seeds, |&seed| csmith::generate(seed, flavor(seed))) {
            cases.extend(module?.map(Case::Csmith));
        }
    }
    if options.parts.contains(&Part::Signatures) {
        cases.extend((options.seed..options.seed + options.signatures).map(Case::Signatures));
    }
    let mut failed = 0;
    for &platform in &options.platform {
        let lanes = operations::LANES.into_iter().filter(|lane| lane.is_on(platform));
        let own: Vec<_> = lanes.filter(|_| options.parts.contains(&Part::Operations)).map(Case::Operations).collect();
        let cases: Vec<_> = cases.iter().chain(&own).collect();
        let verdicts = parallel_map(&cases, |case| {
            let dir = work.join(format!("{platform:?}-{}", case.name()));
            let builder = Builder { tool: &tool, platform, dir: &dir };
            let verdict = fs::create_dir_all(&dir).map_err(Into::into).and_then(|()| builder.check(case));
            let verdict = verdict.and_then(|()| Ok(fs::remove_dir_all(&dir)?));
            verdict.inspect_err(|error| println!("FAIL  {}: {error:#}", dir.display())).is_ok()
        });
        let passed = verdicts.iter().filter(|&&passed| passed).count();
        println!("{}: {passed} passed, {} failed", platform.triple(), cases.len() - passed);
        failed += cases.len() - passed;
    }
    ensure!(failed == 0, "some object files are wrong");
    Ok(())
}

impl Case<'_> {
    fn name(&self) -> String {
        match self {
            Self::Signatures(seed) => format!("signatures-{seed}"),
            Self::Operations(lane) => format!("operations-{}", lane.0),
            Self::Trap(path) => path.file_stem().unwrap_or_default().display().to_string(),
            Self::Program(module) => module.to_string(),
            Self::Csmith(module) => module.to_string(),
        }
    }
}

/// Makes the files of one case in `dir`.
struct Builder<'a> {
    tool: &'a Path,
    platform: Platform,
    dir: &'a Path,
}

impl Builder<'_> {
    fn check(&self, case: &Case<'_>) -> Result<()> {
        match case {
            Case::Signatures(seed) => signatures::check(self, *seed),
            Case::Operations(lane) => operations::check(self, *lane),
            Case::Trap(trap) => [&[][..], &[OPTIMIZE]]
                .into_iter()
                .try_for_each(|passes| run(&mut self.platform.link(&[&self.object(trap, passes)?])?).map(drop)),
            Case::Program(module) => {
                let (sources, flags) = crate::programs::sources(module)?;
                let ported = Module { dir: self.dir.into(), name: module.name.clone(), flavor: module.flavor };
                ported.write_llvm_ir(self.platform.clang(), &sources, &flags)?;
                self.compare(&ported.llvm_ir(), &module.stdin(), false)
            }
            Case::Csmith(module) => {
                let flags = [module.flavor.clang_flags(), &[csmith::INCLUDE]].concat();
                self.compare(&self.llvm_ir(&csmith::source(module), &flags)?, &module.stdin(), true)
            }
        }
    }

    /// A C program may print something else on another platform, so clang's build for that one says what is right.
    fn compare(&self, llvm_ir: &Path, stdin: &Path, is_random: bool) -> Result<()> {
        let theirs = self.dir.join("clang.o");
        run(self
            .platform
            .clang()
            .args(["-O0", "-mllvm", "-trap-unreachable", "-c"])
            .arg(llvm_ir)
            .arg("-o")
            .arg(&theirs))?;
        let printed = |object: &Path| -> Result<_> {
            let printed = run_within(self.platform.link(&[object])?.stdin(File::open(stdin)?), RUN_LIMIT)?;
            printed.with_context(|| format!("{} ran for over {RUN_LIMIT:?}", object.display()))
        };
        let expected = match printed(&theirs) {
            Err(error) if is_random => {
                println!("skipped {}, which has undefined behaviour here: {error}", llvm_ir.display());
                return Ok(());
            }
            other => other?,
        };
        ensure!(!expected.is_empty(), "clang's build prints nothing");
        ensure!(
            printed(&self.object(llvm_ir, &[OPTIMIZE])?)? == expected,
            "it prints something else than clang's build"
        );
        Ok(())
    }

    fn llvm_ir(&self, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        let output = self.beside(source, "ll");
        run(self.platform.clang().args(flags).args(["-S", "-emit-llvm"]).arg(source).arg("-o").arg(&output))?;
        Ok(output)
    }

    fn object(&self, input: &Path, passes: &[&str]) -> Result<PathBuf> {
        let (output, target) = (self.beside(input, "o"), format!("--target={}", self.platform.triple()));
        run(Command::new(self.tool).args(["compile", &target]).args(passes).arg(input).arg("-o").arg(&output))?;
        Ok(output)
    }

    fn beside(&self, input: &Path, extension: &str) -> PathBuf {
        self.dir.join(input.file_name().unwrap_or_default()).with_extension(extension)
    }
}
