//! Random kernels must compute the same on a device as on the host, and be as uniform as the analysis says.

use std::path::Path;

use anyhow::Result;

use crate::difftest::generator;

/// Whether all pass. Those that fail are left in `saved`.
pub(crate) fn run(tool: &Path, seed: u64, count: u64, saved: &Path) -> Result<bool> {
    // The generator runs in another folder. A bare name is left for the search path to find.
    let tool = if tool.exists() { std::path::absolute(tool)? } else { tool.into() };
    Ok(generator(seed, count, saved)?.arg("--kernels").arg(tool).status()?.success())
}
