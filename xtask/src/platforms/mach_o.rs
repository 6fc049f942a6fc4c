//! Object files for macOS. Nothing here can run them, so LLVM's tools read, verify and link them.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::module::files_with_extension;
use crate::process::{parallel_map, run};
use crate::tools::{CLANG, DWARFDUMP, OPTIMIZE, workspace_dir};

const ARCHITECTURES: [&str; 2] = ["arm64", "x86_64"];

pub(super) fn check(tool: &Path) -> Result<()> {
    let mut inputs = files_with_extension(&workspace_dir().join("tests/traps"), "mlir")?;
    inputs.push(workspace_dir().join("xtask/programs/freestanding.cpp"));
    for architecture in ARCHITECTURES {
        let one = |input: &Path| check_one(tool, architecture, input).with_context(|| input.display().to_string());
        parallel_map(&inputs, |input| one(input)).into_iter().collect::<Result<()>>()?;
        println!("{architecture}-apple-darwin: {} object files verified and linked", inputs.len());
    }
    Ok(())
}

fn check_one(tool: &Path, architecture: &str, input: &Path) -> Result<()> {
    let (scratch, triple) = (tempfile::tempdir()?, format!("{architecture}-apple-macos11"));
    let [llvm_ir, object, library] = ["input.ll", "input.o", "linked.dylib"].map(|name| scratch.path().join(name));
    let is_source = input.extension().is_some_and(|extension| extension == "cpp");
    if is_source {
        run(Command::new(CLANG).args(["-target", &triple, "-g", "-S", "-emit-llvm", "-o"]).args([&llvm_ir, input]))?;
    }
    let input = if is_source { &llvm_ir } else { input };
    run(Command::new(tool).args(["compile", OPTIMIZE, &format!("--target={triple}"), "-o"]).args([&object, input]))?;
    run(Command::new("llvm-objdump-22").args(["--macho", "--all-headers", "--reloc", "--disassemble"]).arg(&object))?;
    run(Command::new(DWARFDUMP).arg("--verify").arg(&object))?;
    run(Command::new("ld64.lld-22")
        .args(["-dylib", "-arch", architecture, "-platform_version", "macos", "11.0", "11.0"])
        .args(["-undefined", "dynamic_lookup", "-fatal_warnings", "-o"])
        .args([&library, &object]))?;
    // The linker indexes only the frames that it has understood.
    let unwinding = run(Command::new("llvm-objdump-22").args(["--macho", "--unwind-info"]).arg(&library))?;
    let unwinding = String::from_utf8(unwinding)?;
    ensure!(unwinding.contains("function offset="), "the linker found no unwind tables");
    ensure!(!is_source || unwinding.contains("LSDA offset="), "the linker found no exception tables");
    Ok(())
}
