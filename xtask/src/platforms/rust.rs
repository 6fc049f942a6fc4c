//! Stratir's own code, built for other platforms. The standard library is built with it, from `rust-src`.

use std::process::Command;

use anyhow::{Result, ensure};

use super::Platform;
use super::platform::wine_environment;
use crate::tools::{CLANG, cargo, workspace_dir};

/// The host is built by every other check.
pub(super) const OTHER_TRIPLES: [&str; 4] =
    ["aarch64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-pc-windows-msvc"];

fn cross_cargo(words: &[&str]) -> Command {
    let mut command = cargo();
    command.args(words).arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1").current_dir(workspace_dir());
    command
}

/// Checks that the command compiles, with its default features and with no warning.
pub(super) fn check_builds(triples: &[String]) -> Result<()> {
    let mut command = cross_cargo(&["clippy", "-p", "stratir-cli"]);
    command.args(triples.iter().map(|triple| format!("--target={triple}"))).args(["--", "-Dwarnings"]);
    // The crate that grows stacks builds a few lines of C and assembly. Nothing is linked, so any compiler will do.
    command.env("TARGET_CC", CLANG).env("TARGET_AR", "llvm-ar-22");
    command.env("CC_x86_64_pc_windows_msvc", Platform::Windows.gcc()).env("AR_x86_64_pc_windows_msvc", "llvm-lib-22");
    ensure!(command.status()?.success(), "the command does not compile for every platform");
    Ok(())
}

/// Runs the tests of `stratir-jit` in a platform's emulator.
pub(super) fn test_jit(platform: Platform) -> Result<()> {
    let variable = |name| format!("CARGO_TARGET_{}_{name}", platform.triple().to_uppercase().replace('-', "_"));
    let mut command = cross_cargo(&["test", "-p", "stratir-jit", "--tests", "--target", platform.triple()]);
    command.env(variable("LINKER"), platform.gcc()).env(variable("RUNNER"), platform.emulator().join(" "));
    ensure!(command.envs(wine_environment()?).status()?.success(), "the JIT's tests fail for {}", platform.triple());
    Ok(())
}
