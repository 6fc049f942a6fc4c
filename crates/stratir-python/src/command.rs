//! The `stratir` command, inside the interpreter.

use std::ffi::OsString;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use pyo3::prelude::*;
use stratir_cli::Tool;

use crate::registry;

/// That of a Rust program.
const PANICKED: u8 = 101;

/// Runs the command, and gives its exit status. `launcher` is the command line that starts it anew.
#[pyfunction]
pub(crate) fn run_command(py: Python<'_>, launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    // The bindings of the IR have silenced panics, which only a library should.
    drop(std::panic::take_hook());
    py.detach(|| {
        let tool = Tool::new("stratir", registry::add_dialects).passes(registry::add_passes).launcher(launcher);
        let code = catch_unwind(AssertUnwindSafe(|| tool.main_with(arguments))).ok();
        // Only a Rust program does this as it ends.
        _ = std::io::stdout().flush();
        (0..=u8::MAX).find(|&status| Some(ExitCode::from(status)) == code).unwrap_or(PANICKED)
    })
}
