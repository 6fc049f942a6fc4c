//! The playground: `crates/stratir-playground` as WebAssembly, inside the page that `playground/` builds.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{self, show};
use crate::tools::{cargo, target_dir, workspace_dir};

const TARGET: &str = "wasm32-unknown-unknown";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Do not optimise. The build is much quicker, and the page larger and slower
    #[arg(long)]
    quick: bool,
    /// Then lint the web code, check its types, and drive the page in the `chromium` on PATH, or in $CHROMIUM
    #[arg(long)]
    test: bool,
}

pub(crate) fn build(options: &Options) -> Result<()> {
    let (folder, web) = (target_dir().join("playground"), workspace_dir().join("playground"));
    let page = folder.join("index.html");
    let npm = |arguments: &[&str]| {
        let mut command = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        command.args(arguments).current_dir(&web).env("PLAYGROUND_PAGE", &page);
        command
    };
    show(&mut npm(&["ci", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline"]))?;
    let engine = build_engine(&folder, if options.quick { "playground-quick" } else { "playground" })?;
    show(npm(&["run", "--silent", "build"]).env("PLAYGROUND_ENGINE", engine))?;
    if options.test {
        show(&mut npm(&["run", "--silent", "check"]))?;
        show(&mut npm(&["run", "--silent", "test"]))?;
    }
    println!("Open {} in a browser, or put it on any web server.", page.display());
    Ok(())
}

fn build_engine(folder: &Path, profile: &str) -> Result<PathBuf> {
    // With a folder of its own, `RUSTC_BOOTSTRAP` cannot make the workspace's other builds stale.
    let build_folder = folder.join("build");
    let mut command = cargo();
    command.args(["rustc", "--package", "stratir-playground", "--crate-type", "cdylib", "--target", TARGET]);
    command.args(["--profile", profile, "--target-dir"]).arg(&build_folder).current_dir(workspace_dir());
    if !rustc_path(&["--print", "target-libdir", "--target", TARGET])?.exists() {
        let has_source = rustc_path(&["--print", "sysroot"])?.join("lib/rustlib/src/rust").exists();
        ensure!(has_source, "Rust has no standard library for WebAssembly: run `rustup target add {TARGET}`");
        command.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std,panic_abort");
    }
    show(&mut command)?;
    Ok(build_folder.join(TARGET).join(profile).join("stratir_playground.wasm"))
}

fn rustc_path(arguments: &[&str]) -> Result<PathBuf> {
    Ok(String::from_utf8(process::run(Command::new("rustc").args(arguments))?)?.trim().into())
}
