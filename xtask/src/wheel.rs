//! The Python package as users get it. Each way builds it in release mode, so this takes a quarter of an hour or more.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::show;
use crate::tools::{target_dir, workspace_dir};

pub(crate) fn check() -> Result<()> {
    let (scratch, readme) = (tempfile::tempdir()?, fs::read_to_string(workspace_dir().join("README.md"))?);
    let example = readme.split_once("```python\n").and_then(|(_, rest)| rest.split_once("```"));
    let example = example.context("the README has no example in Python")?.0;

    // This makes an sdist, and the wheel from that.
    let (builder, built) = (Environment::new(scratch.path().join("builder"))?, scratch.path().join("built"));
    builder.install("build")?;
    show(builder.command("python").args(["-m", "build", "--outdir"]).arg(&built).arg(workspace_dir()))?;
    let files = fs::read_dir(&built)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let wheel = files.iter().find(|file| file.extension() == Some("whl".as_ref())).context("no wheel was built")?;

    // Git gives the last commit, without the changes since.
    let requirements =
        [format!("{}[jax]", wheel.display()), format!("stratir[jax] @ git+file://{}", workspace_dir().display())];
    for (index, requirement) in requirements.iter().enumerate() {
        println!("\n{requirement}");
        let environment = Environment::new(scratch.path().join(index.to_string()))?;
        environment.install(requirement)?;
        show(environment.command("python").args(["-c", example]))?;
        show(
            environment
                .command("stratir")
                .args(["run", "-O"])
                .arg(workspace_dir().join("examples/sum_of_squares.mlir")),
        )?;
    }
    Ok(())
}

/// A new virtual environment.
struct Environment(PathBuf);

impl Environment {
    fn new(folder: PathBuf) -> Result<Self> {
        show(Command::new("python3").args(["-m", "venv"]).arg(&folder)).map(|()| Self(folder))
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(self.0.join("bin").join(program));
        // The builds share their dependencies. They have other sources than the checkout, and so keep out of its way.
        command.current_dir(&self.0).env_remove("PYTHONPATH").env("CARGO_TARGET_DIR", target_dir().join("wheel"));
        command
    }

    fn install(&self, requirement: impl AsRef<OsStr>) -> Result<()> {
        show(self.command("pip").args(["install", "--quiet"]).arg(requirement))
    }
}
