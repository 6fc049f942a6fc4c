//! The `pebble` command.

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use pebble::{kernel, native};
use stratir::transforms::optimize;

const USAGE: &str = "usage: pebble FILE (read | optimize | lower | run | object | llvm | wgsl NAME | map NAME COUNT)";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    compile(&arguments.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn compile(arguments: &[&str]) -> Result<ExitCode, Box<dyn Error>> {
    let (file, command) = arguments.split_first().ok_or(USAGE)?;
    let (ir, text) =
        (&mut pebble::new_ir(), std::fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?);
    let module = pebble::read(ir, file, &text)?;
    if command != ["read"] {
        optimize(ir, module)?;
    }
    if !matches!(command, ["read" | "optimize"]) {
        pebble::lower(ir, module)?;
    }
    if let ["wgsl" | "map", name, ..] = command {
        kernel::add_kernel(ir, module, name)?;
    }
    let output = match command {
        ["read" | "optimize" | "lower"] => format!("{}\n", module.display(ir)).into(),
        ["run"] => return Ok(ExitCode::from(native::run(ir, module)? as u8)),
        ["object"] => native::object_file(ir, module)?,
        ["llvm"] => native::llvm_ir(ir, module)?,
        ["wgsl", _] => stratir_gpu::Shader::new(ir, module)?.to_wgsl()?.into(),
        ["map", _, count] => format!("{:?}\n", kernel::launch(ir, module, count.parse()?)?).into(),
        _ => return Err(USAGE.into()),
    };
    std::io::stdout().write_all(&output)?;
    Ok(ExitCode::SUCCESS)
}
