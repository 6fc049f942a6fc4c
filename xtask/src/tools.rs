//! Where the tool under test and its peers are found.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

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
pub(crate) const EMIT_BYTECODE: &str = "--emit-bytecode";
pub(crate) const ONE_THREAD: &str = "--mlir-disable-threading";

/// The choice of `stratir` binary.
#[derive(clap::Args)]
pub(crate) struct ToolOption {
    /// Run `PATH` instead of building the release binary
    #[arg(long, value_name = "PATH")]
    tool: Option<PathBuf>,
}

impl ToolOption {
    /// Returns the binary's path, after bringing the release build up to date if no other was named.
    pub(crate) fn resolve(&self) -> Result<PathBuf> {
        if let Some(path) = &self.tool {
            return Ok(path.clone());
        }
        let status = cargo().args(["build", "--release"]).current_dir(workspace_dir()).status()?;
        ensure!(status.success(), "the release build failed");
        Ok(target_dir().join("release/stratir"))
    }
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
