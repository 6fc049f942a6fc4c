//! `docs/no-rust.md` shows what the files of `examples/calc` hold, and what its commands print.
#![cfg(all(feature = "dialects", feature = "jit"))]

use std::fs;
use std::path::Path;
use std::process::Command;

const GUIDE: &str = include_str!("../../../docs/no-rust.md");
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/calc");

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = GUIDE.split("```").skip(1).step_by(2);
    let blocks: Vec<_> = fenced.filter_map(|block| block.strip_prefix(language)).map(str::trim).collect();
    assert!(!blocks.is_empty(), "the guide has no `{language}`");
    blocks
}

/// Splits at spaces, except between single quotes.
fn words(line: &str) -> Vec<String> {
    let marked = line.split('\'').enumerate().map(|(at, part)| part.replace(' ', if at % 2 == 0 { "\n" } else { " " }));
    marked.collect::<String>().lines().map(String::from).collect()
}

#[test]
fn the_excerpts_are_from_the_files() {
    let files =
        ["calc.irdl", "calc.pdl", "program.mlir"].map(|name| fs::read_to_string(Path::new(FOLDER).join(name)).unwrap());
    for excerpt in blocks("mlir") {
        assert!(files.iter().any(|file| file.contains(excerpt)), "{excerpt}");
    }
}

#[test]
fn the_commands_print_what_is_shown() {
    for block in blocks("console") {
        let (line, shown) = block.strip_prefix("$ stratir ").and_then(|block| block.split_once('\n')).unwrap();
        let output =
            Command::new(env!("CARGO_BIN_EXE_stratir")).args(words(line)).current_dir(FOLDER).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), shown, "{line}");
    }
}
