//! Kernels against spirv-val, and against the same algorithm in WGSL.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::process;
use crate::tools::{OPTIMIZE, ToolOption, cargo, workspace_dir};

const FOLDERS: [&str; 2] = ["examples/gpu", "crates/stratir-gpu/tests/kernels"];

pub(crate) fn validate(tool: &ToolOption) -> Result<()> {
    let (tool, scratch, mut count) = (tool.resolve()?, tempfile::tempdir()?, 0);
    for folder in FOLDERS {
        for entry in workspace_dir().join(folder).read_dir()? {
            let source = entry?.path();
            for flags in [&[][..], &[OPTIMIZE]] {
                let shader = scratch.path().join(source.file_name().unwrap_or_default()).with_extension("spv");
                process::run(
                    Command::new(&tool)
                        .args(["translate", "--to-spirv"])
                        .args(flags)
                        .arg(&source)
                        .arg("-o")
                        .arg(&shader),
                )?;
                process::run(Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(&shader))?;
                count += 1;
            }
        }
    }
    println!("spirv-val accepts all {count} shaders.");
    Ok(())
}

/// The time is the driver's, so the build of the tests serves.
pub(crate) fn race() -> Result<()> {
    println!();
    let arguments = ["test", "--quiet", "--workspace", "--features", "stratir-gpu/launch", "--bench", "matrix_product"];
    ensure!(cargo().args(arguments).current_dir(workspace_dir()).status()?.success(), "the race of the kernels failed");
    Ok(())
}
