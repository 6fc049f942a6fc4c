//! Where the tool under test and its peers are found.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process;

pub(crate) const CLANG: &str = "clang-22";
pub(crate) const DWARFDUMP: &str = "llvm-dwarfdump-22";
pub(crate) const LLI: &str = "lli-22";
pub(crate) const LLVM_LINK: &str = "llvm-link-22";
pub(crate) const LLVM_OPT: &str = "opt-22";
pub(crate) const MLIR_OPT: &str = "mlir-opt-22";
pub(crate) const MLIR_TRANSLATE: &str = "mlir-translate-22";

/// The clean-up that a C front end's output needs. The project's speed and quality goals are stated for it.
pub(crate) const CLEANUP: &str = "--pass-pipeline=builtin.module(llvm.func(sroa,mem2reg,canonicalize,cse))";
pub(crate) const OPTIMIZE: &str = "-O";
pub(crate) const MERGE_BLOCKS: &str = "--canonicalize=region-simplify=aggressive";
pub(crate) const EMIT_BYTECODE: &str = "--emit-bytecode";
pub(crate) const ONE_THREAD: &str = "--mlir-disable-threading";

/// The choice of `stratir` binary.
#[derive(clap::Args)]
pub(crate) struct ToolOption {
    /// Run `PATH` instead of building the release binary [default: $STRATIR_TOOL]
    #[arg(long, value_name = "PATH")]
    tool: Option<PathBuf>,
}

impl ToolOption {
    /// Returns the binary's path, after bringing the release build up to date if no other was named.
    pub(crate) fn resolve(&self) -> Result<PathBuf> {
        if let Some(path) = self.tool.clone().or_else(|| env::var_os("STRATIR_TOOL").map(PathBuf::from)) {
            return Ok(path);
        }
        let status = cargo().args(["build", "--release"]).current_dir(workspace_dir()).status()?;
        ensure!(status.success(), "the release build failed");
        Ok(target_dir().join("release/stratir"))
    }
}

/// The flag of each pass that the tool's help lists. A pass's options are indented further.
pub(crate) fn pass_flags(tool: &Path) -> Result<Vec<String>> {
    let help = String::from_utf8(process::run(Command::new(tool).args(["opt", "--help"]))?)?;
    let (_, rows) = help.split_once("\nPasses").context("the tool's help lists no passes")?;
    let flags = rows.lines().filter(|row| row.starts_with("  --")).filter_map(|row| row.split_whitespace().next());
    // That one is an error without patterns.
    let flags: Vec<_> = flags.filter(|&flag| flag != "--apply-pdl").map(String::from).collect();
    ensure!(flags.iter().any(|flag| flag == "--cse"), "the tool's help lists its passes in an unknown way");
    Ok(flags)
}

/// The flags for each pass that a program can go through and still be run.
pub(crate) fn transforming_flags(tool: &Path) -> Result<Vec<String>> {
    let flags = pass_flags(tool)?.into_iter().filter(|flag| !flag.starts_with("--view-"));
    let keep_main = |flag: String| if flag == "--symbol-privatize" { flag + "=exclude=main" } else { flag };
    Ok(flags.map(keep_main).chain([MERGE_BLOCKS.into()]).collect())
}

pub(crate) fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

pub(crate) fn target_dir() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| workspace_dir().join("target"), |dir| workspace_dir().join(dir))
}

pub(crate) fn workspace_dir() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}
