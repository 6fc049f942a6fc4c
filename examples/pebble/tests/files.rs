//! Runs the files in `tests/files`.

fn main() -> std::process::ExitCode {
    stratir_filetest::Suite::new("tests/files")
        .program("pebble-opt", env!("CARGO_BIN_EXE_pebble-opt"))
        .program("pebble", env!("CARGO_BIN_EXE_pebble"))
        .extension("pebble")
        .run()
}
