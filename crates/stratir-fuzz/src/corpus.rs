//! The inputs to start from.

use std::path::PathBuf;
use std::{fs, io};

/// Larger inputs would slow the search.
pub(crate) const LARGEST: usize = 24 << 10;

/// Each piece of each file, in a fixed order and without its lines of comments.
pub(crate) fn read(paths: &[PathBuf], extension: &str) -> io::Result<Vec<String>> {
    let (mut pending, mut pieces) = (paths.to_vec(), Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            let mut inside = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
            inside.sort();
            pending.extend(inside);
        } else if path.extension().is_some_and(|own| own == extension) {
            let (bytes, comment) = (fs::read(path)?, if extension == "ll" { ";" } else { "//" });
            for piece in String::from_utf8_lossy(&bytes).split(&format!("{comment} -----")) {
                let code = piece.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(comment));
                pieces.push(code.collect::<String>());
            }
        }
    }
    pieces.retain(|piece| !piece.trim().is_empty() && piece.len() <= LARGEST);
    Ok(pieces)
}
