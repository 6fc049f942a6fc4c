//! Random C programs from Csmith, each of which prints a checksum of its own state.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;

use crate::module::{Flavor, Module};
use crate::process::{run, run_within};
use crate::tools::CLANG;

const FLAVORS: [Flavor; 2] = [Flavor::O0, Flavor::O2];
const INCLUDE: &str = "-I/usr/include/csmith";

/// Csmith does not promise that its programs end. Those that do take milliseconds.
const REFERENCE_LIMIT: Duration = Duration::from_secs(3);

/// Builds the program for `seed` under the absolute path `root`, or returns `None` if its reference build does not end.
pub(crate) fn generate(seed: u32, root: &Path) -> Result<Option<[Module; 2]>> {
    let name = format!("csmith-{seed}");
    // Csmith reads and writes `platform.info` where it runs, so parallel runs need a folder each.
    let dir = root.join(&name);
    fs::create_dir_all(&dir)?;
    let (source, reference) = (dir.join(format!("{name}.c")), dir.join("reference"));
    fs::write(&source, run(Command::new("csmith").args(["--seed", &seed.to_string()]).current_dir(&dir))?)?;
    run(Command::new(CLANG).args(["-w", "-O0", INCLUDE]).arg(&source).arg("-o").arg(&reference))?;
    let Some(expected) = run_within(Command::new(reference).stdin(Stdio::null()), REFERENCE_LIMIT)? else {
        return Ok(None);
    };

    let modules = FLAVORS.map(|flavor| Module { dir: dir.clone(), name: name.clone(), flavor });
    fs::write(modules[0].stdin(), "")?;
    fs::write(modules[0].expected(), expected)?;
    for module in &modules {
        module.compile(std::slice::from_ref(&source), &[INCLUDE.into()])?;
    }
    Ok(Some(modules))
}
