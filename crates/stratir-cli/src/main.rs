//! The `stratir` command.

use std::process::ExitCode;

use stratir_cli::Tool;

fn main() -> ExitCode {
    Tool::new("stratir", |context| _ = stratir_dialects::register_all(context))
        .passes(stratir_dialects::register_passes)
        .main()
}
