//! Makes a corpus for `check.py --corpus` out of the conformance tier `gpu`, whose dialect `gpu` Stratir has only in part.
//!
//! The chunks that use no more of it than `docs/gpu.md` lists stay in tier `gpu`, where their text must match. The other
//! valid ones go to tier `other` in the generic form, where they must keep their meaning.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::module::files_with_extension;
use crate::process;
use crate::tools::{MLIR_OPT, workspace_dir};

const MARKER: &str = "// -----\n";
const TO_GENERIC: [&str; 3] = ["--allow-unregistered-dialect", "--split-input-file", "--mlir-print-op-generic"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The folder of the conformance corpus
    corpus: PathBuf,
    /// The folder to write the new corpus to
    output: PathBuf,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let page = fs::read_to_string(workspace_dir().join("docs/gpu.md"))?;
    let section = page.split("\n## ").find(|section| section.starts_with("Supported ops"));
    let rows = section.context("docs/gpu.md lists no supported ops")?.lines().filter(|line| line.starts_with('|'));
    let supported: HashSet<_> = rows.flat_map(names).collect();
    for kind in ["valid", "invalid", "rejected"] {
        let (mut kept, mut total) = (0, 0);
        for file in files_with_extension(&options.corpus.join(kind).join("gpu"), "mlir")? {
            let (text, name) = (fs::read_to_string(&file)?, file.file_name().context("a file has a name")?);
            let (known, others): (Vec<_>, Vec<_>) = text.split(MARKER).partition(|chunk| {
                let code = chunk.lines().filter_map(|line| line.split("//").next());
                code.flat_map(names).all(|name| supported.contains(name))
            });
            (kept, total) = (kept + known.len(), total + known.len() + others.len());
            write_chunks(&options.output.join(kind).join("gpu").join(name), &known)?;
            if kind == "valid" && !others.is_empty() {
                let path = options.output.join("valid/other").join(name);
                write_chunks(&path, &others)?;
                let generic = process::run(Command::new(MLIR_OPT).args(TO_GENERIC).arg(&path))?;
                fs::write(path, generic)?;
            }
        }
        ensure!(kept > 0, "no {kind} chunk uses only supported ops");
        println!("{kept} of {total} {kind} chunks use only supported ops");
    }
    Ok(())
}

/// The words of a line that belong to `gpu`.
fn names(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.".contains(letter));
    words.filter(|word| word.starts_with("gpu."))
}

fn write_chunks(path: &Path, chunks: &[&str]) -> Result<()> {
    if !chunks.is_empty() {
        fs::create_dir_all(path.parent().context("a file is in a folder")?)?;
        fs::write(path, chunks.join(MARKER))?;
    }
    Ok(())
}
