//! Runs the programs that launch kernels, which need an adapter.

use std::process::{Command, ExitCode};

const TOOL: &str = env!("CARGO_BIN_EXE_stratir");
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/gpu");
const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../stratir-gpu/tests/kernels");

fn main() -> ExitCode {
    let example = || {
        let mut command = Command::new(TOOL);
        command.arg("run").arg(format!("{EXAMPLES}/vector_add.mlir"));
        command
    };
    let quiet = example().env("NODEVICE_SELECT", "1").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&[quiet.stdout, quiet.stderr].concat()), "", "`run` prints nothing of its own");
    let missing = example().env("WGPU_BACKEND", "gl").output().unwrap();
    assert_eq!(missing.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&missing.stderr).contains("no GPU adapter was found"));

    let outcomes =
        [EXAMPLES, KERNELS].map(|folder| stratir_filetest::Suite::new(folder).program("stratir", TOOL).run());
    if outcomes == [ExitCode::SUCCESS; 2] { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
