//! A C program compiled into one module, and the steps from C to MLIR and on to an executable.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::process::{run, run_within};
use crate::tools::{CLANG, LLVM_LINK, MLIR_TRANSLATE};

const RUN_LIMIT: Duration = Duration::from_secs(60);

/// How clang compiled a module.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
#[value(rename_all = "verbatim")]
pub(crate) enum Flavor {
    O0,
    O2,
    O2g,
}

impl Flavor {
    pub(crate) const ALL: &[Self] = &[Self::O0, Self::O2, Self::O2g];

    pub(crate) fn clang_flags(self) -> &'static [&'static str] {
        match self {
            // Without `optnone`, this is what a front end hands to an optimiser.
            Self::O0 => &["-O0", "-Xclang", "-disable-O0-optnone"],
            Self::O2 => &["-O2"],
            Self::O2g => &["-O2", "-g"],
        }
    }

    /// What a tool that prints MLIR needs in order to keep all that this flavour holds.
    pub(crate) fn print_flags(self) -> &'static [&'static str] {
        match self {
            Self::O0 | Self::O2 => &[],
            Self::O2g => &["--mlir-print-debuginfo"],
        }
    }
}

/// Names the files of one program in one flavour.
#[derive(Clone)]
pub(crate) struct Module {
    pub(crate) dir: PathBuf,
    pub(crate) name: String,
    pub(crate) flavor: Flavor,
}

impl Module {
    pub(crate) fn llvm_ir(&self) -> PathBuf {
        self.file("ll")
    }

    pub(crate) fn mlir(&self) -> PathBuf {
        self.file("mlir")
    }

    pub(crate) fn file(&self, extension: &str) -> PathBuf {
        self.dir.join(format!("{self}.{extension}"))
    }

    /// What to feed the program. All flavours share it.
    pub(crate) fn stdin(&self) -> PathBuf {
        self.dir.join(format!("{}.stdin", self.name))
    }

    /// What the program must print. All flavours share it.
    pub(crate) fn expected(&self) -> PathBuf {
        self.dir.join(format!("{}.expected", self.name))
    }

    /// Writes the module's LLVM IR and MLIR. The paths in `sources` and `flags` must be absolute.
    pub(crate) fn compile(&self, sources: &[PathBuf], flags: &[String]) -> Result<()> {
        self.write_llvm_ir(Command::new(CLANG), sources, flags)?;
        self.import()
    }

    pub(crate) fn write_llvm_ir(&self, mut clang: Command, sources: &[PathBuf], flags: &[String]) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        run(clang
            .args(self.flavor.clang_flags())
            .args(flags)
            .args(["-w", "-c", "-emit-llvm"])
            .args(sources)
            .current_dir(&scratch))?;
        let objects = files_with_extension(scratch.path(), "bc")?;
        run(Command::new(LLVM_LINK).arg("-S").args(objects).arg("-o").arg(self.llvm_ir())).map(drop)
    }

    /// Writes the module's MLIR from its LLVM IR.
    pub(crate) fn import(&self) -> Result<()> {
        run(Command::new(MLIR_TRANSLATE)
            .arg("--import-llvm")
            .args(self.flavor.print_flags())
            .arg(self.llvm_ir())
            .arg("-o")
            .arg(self.mlir()))?;
        Ok(())
    }

    /// Writes into `dir` a copy of the MLIR in which any function may be inlined, and returns its path.
    pub(crate) fn without_no_inline(&self, dir: &Path) -> Result<PathBuf> {
        let path = dir.join("inlinable.mlir");
        fs::write(&path, strip_no_inline(&fs::read_to_string(self.mlir())?))?;
        Ok(path)
    }

    /// Runs a build of the module, and compares what it prints, which is left in `dir`.
    pub(crate) fn ensure_works(&self, mut program: Command, dir: &Path) -> Result<()> {
        let (printed, path) = (run_within(program.stdin(File::open(self.stdin())?), RUN_LIMIT)?, dir.join("printed"));
        fs::write(&path, printed.with_context(|| format!("the program ran for over {RUN_LIMIT:?}"))?)?;
        ensure_same(&path, &self.expected())
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:?}", self.name, self.flavor)
    }
}

/// Edits the text, so that the tool under test has no part in making its own input.
fn strip_no_inline(mlir: &str) -> String {
    const SPELLINGS: [(&str, &str); 4] =
        [(" attributes {no_inline}", ""), (" {no_inline}", ""), ("no_inline, ", ""), (", no_inline}", "}")];
    let strip = |line: &str| match line.contains("no_inline") && !line.trim_start().starts_with("llvm.mlir.global") {
        true => SPELLINGS.iter().fold(line.to_owned(), |line, (from, to)| line.replace(from, to)),
        false => line.to_owned(),
    };
    mlir.split_inclusive('\n').map(strip).collect()
}

pub(crate) fn ensure_same(left: &Path, right: &Path) -> Result<()> {
    let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let (left_bytes, right_bytes) = (read(left)?, read(right)?);
    if left_bytes != right_bytes {
        let common = left_bytes.iter().zip(&right_bytes).take_while(|(a, b)| a == b);
        let line = 1 + common.filter(|&(&byte, _)| byte == b'\n').count();
        bail!("{} and {} differ at line {line}", left.display(), right.display());
    }
    Ok(())
}

/// Sorted, because the order of linking decides the order of a module's functions.
pub(crate) fn files_with_extension(dir: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = dir.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    files.sort();
    Ok(files)
}
