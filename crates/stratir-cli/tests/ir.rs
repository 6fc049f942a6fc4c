//! Runs the IR files under `tests/` at the root of the workspace.

fn main() -> std::process::ExitCode {
    stratir_filetest::Suite::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests"))
        .program("stratir", env!("CARGO_BIN_EXE_stratir"))
        .run()
}
