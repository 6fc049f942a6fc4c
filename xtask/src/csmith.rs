//! Random C programs from Csmith, each of which prints a checksum of its own state.

use std::fs;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;

use crate::module::{Flavor, Module};
use crate::process::{run, run_within};
use crate::tools::{CLANG, target_dir};

pub(crate) const INCLUDE: &str = "-I/usr/include/csmith";

/// Csmith does not promise that its programs end. Most of those that do take milliseconds.
const REFERENCE_LIMIT: Duration = Duration::from_secs(1);

/// Returns the program for `seed`, or `None` if clang's build of it runs too long or crashes. It is built once, under
/// `target/csmith`.
pub(crate) fn generate(seed: u64, flavor: Flavor) -> Result<Option<Module>> {
    // Csmith reads and writes `platform.info` where it runs, so parallel runs need a folder each.
    let dir = path::absolute(target_dir().join(format!("csmith/{seed}.{flavor:?}")))?;
    let (unusable, reference) = (dir.join("unusable"), dir.join("reference"));
    let module = Module { dir, name: format!("csmith-{seed}"), flavor };
    if unusable.exists() {
        return Ok(None);
    }
    if module.expected().exists() {
        return Ok(Some(module));
    }
    fs::create_dir_all(&module.dir)?;
    let text = run(Command::new("csmith").args(["--seed", &seed.to_string()]).current_dir(&module.dir))?;
    fs::write(source(&module), text)?;
    run(Command::new(CLANG)
        .args(flavor.clang_flags())
        .args(["-w", INCLUDE, "-S", "-emit-llvm"])
        .arg(source(&module))
        .arg("-o")
        .arg(module.llvm_ir()))?;
    run(Command::new(CLANG).args(["-w", "-O0"]).arg(module.llvm_ir()).arg("-o").arg(&reference))?;
    let expected = match run_within(Command::new(&reference).stdin(Stdio::null()), REFERENCE_LIMIT) {
        Err(error) if error.is::<std::io::Error>() => return Err(error),
        outcome => outcome.unwrap_or_default(),
    };
    fs::remove_file(reference)?;
    let Some(expected) = expected else {
        fs::write(unusable, "")?;
        return Ok(None);
    };
    module.import()?;
    fs::write(module.stdin(), "")?;
    // Last, because it marks the folder as complete.
    fs::write(module.expected(), expected)?;
    Ok(Some(module))
}

/// The C text of a module that [`generate`] returned.
pub(crate) fn source(module: &Module) -> PathBuf {
    module.dir.join(format!("{}.c", module.name))
}
