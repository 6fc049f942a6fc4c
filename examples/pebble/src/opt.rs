//! `stratir opt` for Pebble's dialect.

use pebble::dialect::Pebble;
use stratir_cli::Tool;

fn main() -> std::process::ExitCode {
    Tool::new("pebble-opt", |context| _ = stratir_dialects::register_all(context).register::<Pebble>()).opt_main()
}
