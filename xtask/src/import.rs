//! Takes LLVM IR from clang, rustc and llvm-stress through the importer, and out again through the exporter
//! and the back end.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::back_ends::TO_LLVM_IR;
use crate::csmith;
use crate::module::{Flavor, Module, ensure_same, files_with_extension};
use crate::process::{parallel_map, run, run_within};
use crate::programs::{self, Selection};
use crate::tools::{CLANG, LLVM_OPT, MLIR_OPT, OPTIMIZE, ToolOption, target_dir, workspace_dir};

const CLANG_CXX: &str = "clang++-22";
const LLVM_STRESS: &str = "llvm-stress-22";
const RUN_LIMIT: Duration = Duration::from_secs(60);

/// The ways to compile a sample: the optimisation level, and whether there is debug information.
const BUILDS: [(u8, bool); 4] = [(0, false), (2, true), (2, false), (0, true)];

/// The files in `tests/import` that hold old forms and kept attributes, which only outside tools can judge.
const FIXTURES: [&str; 6] = ["constructors", "kept", "kernels", "old-masked", "trap-function", "typed-pointers"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Check the Csmith programs with this many seeds, which take the flavours in turn
    #[arg(long, value_name = "N", default_value = "500")]
    csmith: u64,
    /// Check this many modules from llvm-stress
    #[arg(long, value_name = "N", default_value = "200")]
    stress: u64,
    /// The first seed for both
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Compile each sample in this many of the ways -O0, -O2 -g, -O2 and -O0 -g
    #[arg(long, value_name = "N", default_value = "4")]
    builds: usize,
    /// Use these C, C++ or Rust programs as the samples [default: those in xtask/programs/import]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    samples: Vec<PathBuf>,
    /// Leave out Lua, SQLite and bzip2
    #[arg(long)]
    no_programs: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    tool: ToolOption,
}

enum Case {
    Program(Module),
    /// A program, as clang optimises it most for this processor.
    Tuned(Module),
    Sample {
        source: PathBuf,
        level: u8,
        has_debug_info: bool,
    },
    Fixture(&'static str),
    Csmith(u64),
    Stress(u64),
}

pub(crate) fn check(options: &Options) -> Result<()> {
    let (tool, dir) = (options.tool.resolve()?, path::absolute(target_dir().join("import"))?);
    fs::create_dir_all(&dir)?;
    let programs = if options.no_programs { Vec::new() } else { options.selection.build(Flavor::ALL)? };
    let tuned = programs.iter().filter(|module| module.flavor == Flavor::O2).cloned().map(Case::Tuned);
    let mut cases: Vec<_> = tuned.chain(programs.iter().cloned().map(Case::Program)).collect();
    let (own, mut samples) = (workspace_dir().join("xtask/programs/import"), options.samples.clone());
    if samples.is_empty() {
        samples = [files_with_extension(&own, "cpp")?, files_with_extension(&own, "rs")?].concat();
    }
    for source in &samples {
        let builds = BUILDS.into_iter().take(options.builds);
        cases.extend(builds.map(|(level, has_debug_info)| Case::Sample {
            source: source.clone(),
            level,
            has_debug_info,
        }));
    }
    cases.extend(FIXTURES.map(Case::Fixture));
    cases.extend((options.seed..options.seed + options.csmith).map(Case::Csmith));
    cases.extend((options.seed..options.seed + options.stress).map(Case::Stress));

    let checker =
        Checker { tool: &tool, rust_runtime: rust_runtime(&dir)?, shared_rust_runtime: shared_rust_runtime()? };
    let results = parallel_map(&cases, |case| -> Result<Option<bool>> {
        let scratch = dir.join(case.name());
        fs::create_dir_all(&scratch)?;
        match checker.check(case, &scratch) {
            Ok(has_run) => fs::remove_dir_all(&scratch).map(|()| has_run.then_some(true)).map_err(Into::into),
            Err(error) => {
                eprintln!("{} failed; its files are in {}\n{error:#}\n", case.name(), scratch.display());
                Ok(Some(false))
            }
        }
    });
    let results = results.into_iter().collect::<Result<Vec<_>>>()?;
    let count = |outcome| results.iter().filter(|&&result| result == outcome).count();
    println!(
        "{} passed, {} failed, {} Csmith programs skipped as slow or crashing under clang",
        count(Some(true)),
        count(Some(false)),
        count(None)
    );
    ensure!(count(Some(false)) == 0, "some imports failed");
    Ok(())
}

/// Builds an empty crate as a static library, which holds all of `std`.
fn rust_runtime(dir: &Path) -> Result<PathBuf> {
    let (source, library) = (dir.join("empty.rs"), dir.join("libempty.a"));
    fs::write(&source, "")?;
    run(Command::new("rustc").arg("--crate-type=staticlib").arg(source).arg("-o").arg(&library))?;
    Ok(library)
}

/// The toolchain's own `std`, as a shared library.
fn shared_rust_runtime() -> Result<PathBuf> {
    let folder = String::from_utf8(run(Command::new("rustc").arg("--print=target-libdir"))?)?;
    files_with_extension(Path::new(folder.trim_end()), "so")?.pop().context("the toolchain has no shared `std`")
}

impl Case {
    fn name(&self) -> String {
        match self {
            Self::Program(module) => module.to_string(),
            Self::Tuned(module) => format!("{}.native", module.name),
            Self::Sample { source, level, has_debug_info } => {
                let file = source.file_name().unwrap_or_default().display();
                format!("{file}.O{level}{}", if *has_debug_info { "g" } else { "" })
            }
            Self::Fixture(name) => format!("fixture-{name}"),
            Self::Csmith(seed) => format!("csmith-{seed}"),
            Self::Stress(seed) => format!("stress-{seed}"),
        }
    }
}

struct Checker<'a> {
    tool: &'a Path,
    rust_runtime: PathBuf,
    shared_rust_runtime: PathBuf,
}

impl Checker<'_> {
    /// Returns whether there was anything to check.
    fn check(&self, case: &Case, dir: &Path) -> Result<bool> {
        match case {
            Case::Program(module) => self.check_module(module, dir)?,
            Case::Tuned(module) => {
                let (sources, mut flags) = programs::sources(module)?;
                flags.extend(["-O3", "-march=native"].map(String::from));
                let tuned = Module { dir: dir.into(), ..module.clone() };
                tuned.write_llvm_ir(Command::new(CLANG), &sources, &flags)?;
                self.check_natively(&tuned.llvm_ir(), &[], Some(&module.stdin()), &module.expected())?;
            }
            Case::Csmith(seed) => match csmith::generate(*seed, Flavor::ALL[*seed as usize % Flavor::ALL.len()])? {
                Some(module) => self.check_module(&module, dir)?,
                None => return Ok(false),
            },
            Case::Sample { source, level, has_debug_info } => {
                let original = dir.join("original.ll");
                let libraries = self.compile(source, *level, *has_debug_info, &original)?;
                let expected = build_and_run(&original, &libraries, None)?;
                ensure_same(
                    &build_and_run(&self.round_trip(&original, &[OPTIMIZE], dir)?, &libraries, None)?,
                    &expected,
                )?;
                self.check_natively(&original, &libraries, None, &expected)?;
            }
            Case::Fixture(name) => {
                self.round_trip(&workspace_dir().join(format!("tests/import/{name}.ll")), &[OPTIMIZE], dir)?;
            }
            Case::Stress(seed) => {
                let (original, size) = (dir.join("original.ll"), 50 + seed % 10 * 100);
                run(Command::new(LLVM_STRESS)
                    .args([format!("-seed={seed}"), format!("-size={size}")])
                    .arg("-o")
                    .arg(&original))?;
                self.round_trip(&original, &[], dir)?;
            }
        }
        Ok(true)
    }

    fn check_module(&self, module: &Module, dir: &Path) -> Result<()> {
        let exported = self.round_trip(&module.llvm_ir(), &[OPTIMIZE], dir)?;
        ensure_same(&build_and_run(&exported, &[], Some(&module.stdin()))?, &module.expected())
    }

    /// Compares what a program prints through `run` and `compile`, with and without `-O`.
    fn check_natively(&self, input: &Path, libraries: &[&OsStr], stdin: Option<&Path>, expected: &Path) -> Result<()> {
        let (object, printed) = (input.with_extension("o"), input.with_extension("jit.printed"));
        let shared = libraries.contains(&self.rust_runtime.as_os_str()).then_some(&self.shared_rust_runtime);
        for passes in [&[][..], &[OPTIMIZE]] {
            run(Command::new(self.tool).arg("compile").args(passes).arg(input).arg("-o").arg(&object))?;
            ensure_same(&build_and_run(&object, libraries, stdin)?, expected)?;
            let mut jit = Command::new(self.tool);
            jit.arg("run").args(passes).args(shared.map(|path| format!("--shared-libs={}", path.display()))).arg(input);
            save_output(jit, stdin, &printed)?;
            ensure_same(&printed, expected)?;
        }
        Ok(())
    }

    /// Writes a source file's LLVM IR, and returns the libraries that it needs.
    fn compile(&self, source: &Path, level: u8, has_debug_info: bool, output: &Path) -> Result<Vec<&OsStr>> {
        let clang_flags = ["-w", "-S", "-emit-llvm", "-Xclang", "-disable-O0-optnone", &format!("-O{level}")];
        let rustc_flags = ["--edition=2024", "--emit=llvm-ir", "-Ccodegen-units=1", &format!("-Copt-level={level}")];
        let (compiler, flags, libraries) = match source.extension().and_then(OsStr::to_str) {
            Some("c") => (CLANG, clang_flags.to_vec(), vec![]),
            Some("cpp") => (CLANG_CXX, [&clang_flags[..], &["-std=c++20"]].concat(), vec!["-lstdc++".as_ref()]),
            Some("rs") => ("rustc", rustc_flags.to_vec(), vec![self.rust_runtime.as_os_str()]),
            _ => bail!("{} is not a .c, .cpp or .rs file", source.display()),
        };
        run(Command::new(compiler).args(flags).args(has_debug_info.then_some("-g")).arg(source).arg("-o").arg(output))?;
        Ok(libraries)
    }

    /// Imports, runs passes and exports, and has both results verified from outside. Returns the exported file.
    fn round_trip(&self, original: &Path, passes: &[&str], dir: &Path) -> Result<PathBuf> {
        let (imported, exported) = (dir.join("imported.mlir"), dir.join("exported.ll"));
        let translate = |flags: &[&str], input: &Path, output: &Path| {
            run(Command::new(self.tool).arg("translate").args(flags).arg(input).arg("-o").arg(output))
        };
        translate(&["--import-llvm", "--mlir-print-debuginfo"], original, &imported)?;
        run(Command::new(MLIR_OPT).arg(&imported).args(["--emit-bytecode", "-o"]).arg(dir.join("verified.mlirbc")))?;
        translate(&[&[TO_LLVM_IR], passes].concat(), &imported, &exported)?;
        // Without this flag, LLVM would drop invalid debug information and succeed.
        run(Command::new(LLVM_OPT)
            .args(["-passes=verify", "-disable-output", "-disable-upgrade-debug-info"])
            .arg(&exported))?;
        Ok(exported)
    }
}

/// Links LLVM IR or an object file, and returns the file that holds what the program printed.
fn build_and_run(input: &Path, libraries: &[&OsStr], stdin: Option<&Path>) -> Result<PathBuf> {
    let (executable, printed) = (input.with_added_extension("exe"), input.with_added_extension("printed"));
    run(Command::new(CLANG).args(["-w", "-O0"]).arg(input).args(libraries).args(["-lm", "-o"]).arg(&executable))?;
    save_output(Command::new(executable), stdin, &printed).map(|()| printed)
}

fn save_output(mut program: Command, stdin: Option<&Path>, printed: &Path) -> Result<()> {
    let stdin = stdin.map(File::open).transpose()?.map_or_else(Stdio::null, Stdio::from);
    let output = run_within(program.stdin(stdin), RUN_LIMIT)?;
    Ok(fs::write(printed, output.with_context(|| format!("the program ran for over {RUN_LIMIT:?}"))?)?)
}
