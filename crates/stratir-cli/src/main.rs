//! The `stratir` command.

use std::io::{Read, Write};

use stratir::text::{ParseOptions, PrintOptions};
use stratir::{Context, Ir};

fn main() -> std::process::ExitCode {
    let arguments: Vec<String> = std::env::args().skip(2).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument.trim_start_matches('-') == flag);
    let (path, mut text) = (arguments.iter().find(|argument| !argument.starts_with('-')), String::new());
    match path {
        Some(path) => text = std::fs::read_to_string(path).unwrap(),
        None => _ = std::io::stdin().read_to_string(&mut text).unwrap(),
    }
    let pieces: Vec<_> = if has("split-input-file") { text.split("// -----").collect() } else { vec![&text[..]] };
    let (mut output, mut failed, mut line) = (std::io::stdout().lock(), false, 1);
    for (index, piece) in pieces.into_iter().enumerate() {
        if index > 0 {
            writeln!(output, "// -----").unwrap();
        }
        let mut context = Context::new();
        stratir_dialects::register_all(&mut context).allow_unregistered_dialects(has("allow-unregistered-dialect"));
        let mut ir = Ir::new(context);
        match ir.parse_with(piece, &ParseOptions::new(path.map_or("<stdin>", |path| path)).first_line(line)) {
            Ok(module) => {
                let options =
                    PrintOptions::new().generic(has("mlir-print-op-generic")).debug_info(has("mlir-print-debuginfo"));
                module
                    .write(&ir, options.local_scope(has("mlir-print-local-scope")).assume_verified(true), &mut output)
                    .unwrap();
                writeln!(output).unwrap();
            }
            Err(error) => (eprintln!("{error}"), failed = true).1,
        }
        line += piece.matches('\n').count() as u32;
    }
    u8::from(failed).into()
}
