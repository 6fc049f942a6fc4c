//! The platforms whose code can run on an x86-64 Linux host, and the tools for each.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::run;
use crate::tools::{CLANG, OPTIMIZE, target_dir};

/// Rust's standard library needs this DLL, which Wine 8 lacks.
const RANDOM_BYTES_DLL: &str = "__declspec(dllimport) unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *to, unsigned long long size) { return SystemFunction036(to, size); }";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(super) enum Platform {
    /// x86-64 Linux
    Host,
    /// AArch64 Linux, under qemu
    Arm,
    /// x86-64 Windows, under wine
    Windows,
}

impl Platform {
    pub(super) fn triple(self) -> &'static str {
        match self {
            Self::Host => "x86_64-unknown-linux-gnu",
            Self::Arm => "aarch64-unknown-linux-gnu",
            Self::Windows => "x86_64-pc-windows-gnu",
        }
    }

    /// It also links.
    pub(super) fn gcc(self) -> &'static str {
        match self {
            Self::Host => "gcc",
            Self::Arm => "aarch64-linux-gnu-gcc",
            Self::Windows => "x86_64-w64-mingw32-gcc",
        }
    }

    /// The words before a program's path. `env` runs it as it is.
    pub(super) fn emulator(self) -> &'static [&'static str] {
        match self {
            Self::Host => &["env"],
            Self::Arm => &["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
            Self::Windows => &["wine"],
        }
    }

    /// The flags of `compile` for processors that get different code.
    pub(super) fn processors(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Host => &[&[], &["--cpu=x86-64-v2"], &["--cpu=native", OPTIMIZE]],
            Self::Arm => &[&[], &[OPTIMIZE]],
            Self::Windows => &[&[], &["--cpu=native"]],
        }
    }

    pub(super) fn clang(self) -> Command {
        let mut command = Command::new(CLANG);
        command.args(["-w", "-target", self.triple()]);
        command
    }

    /// Links object files, and gives the command that runs the result.
    pub(super) fn link(self, objects: &[&Path]) -> Result<Command> {
        let executable = objects[0].with_extension("exe");
        // MinGW's start-up code has the stack of a Linux program only if it is told to.
        let stack = (self == Self::Windows).then_some("-Wl,--stack,8388608");
        run(Command::new(self.gcc()).args(objects).args(stack).args(["-lm", "-o"]).arg(&executable))?;
        let mut command = Command::new(self.emulator()[0]);
        command.args(&self.emulator()[1..]).arg(executable).envs(wine_environment()?);
        Ok(command)
    }

    /// Sets the emulator up, which must not happen on two threads at once.
    pub(super) fn prepare(self) -> Result<()> {
        let library = wine_folder()?.join("drive_c/windows/system32/bcryptprimitives.dll");
        if self != Self::Windows || library.exists() {
            return Ok(());
        }
        run(Command::new("wineboot").arg("--init").envs(wine_environment()?))?;
        let source = library.with_extension("c");
        fs::write(&source, RANDOM_BYTES_DLL)?;
        run(Command::new(self.gcc()).arg("-shared").arg(source).args(["-ladvapi32", "-o"]).arg(library)).map(drop)
    }
}

fn wine_folder() -> Result<PathBuf> {
    Ok(path::absolute(target_dir().join("wine"))?)
}

/// Keeps wine out of the user's own prefix, and makes a crash end the program and not start a debugger.
pub(super) fn wine_environment() -> Result<[(&'static str, PathBuf); 3]> {
    let overrides = "winedbg.exe=d;mscoree=d;mshtml=d";
    Ok([("WINEPREFIX", wine_folder()?), ("WINEDEBUG", "-all".into()), ("WINEDLLOVERRIDES", overrides.into())])
}
