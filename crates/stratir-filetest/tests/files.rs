//! The runner, called as its users call it, with `sed` as the program under test.

use std::process::ExitCode;

fn main() -> ExitCode {
    stratir_filetest::Suite::new("tests/files").program("sed", "sed").run()
}
