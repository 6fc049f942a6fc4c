//! The project's IR files, and random edits to them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use stratir::test_files::SPLIT_MARKER;

/// Each piece of each file under `tests`, with its file.
pub fn pieces() -> Vec<(PathBuf, String)> {
    let (mut pending, mut pieces) = (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests")], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "mlir")
            && let Ok(text) = std::fs::read_to_string(&path)
        {
            pieces.extend(text.split(SPLIT_MARKER).map(|piece| (path.clone(), piece.to_owned())));
        }
    }
    assert!(pieces.len() > 500, "the IR files were not found");
    pieces.sort();
    pieces
}

/// A piece without its lines of comments, in which most edits would change nothing.
pub fn code_of(piece: &str) -> String {
    piece.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

/// How many rounds a seeded test has. `STRATIR_ROUNDS` makes it longer.
pub fn rounds(usual: u64) -> u64 {
    std::env::var("STRATIR_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// What to replace, and by what.
pub fn random_edit(random: &mut Rng, text: &str) -> (Range<usize>, String) {
    const SNIPPETS: [&str; 32] = [
        "{",
        "}",
        "(",
        ")",
        "<",
        ">",
        "\"",
        "%",
        "%0",
        "^bb1",
        "^",
        "@",
        "@\"",
        "#",
        "!",
        ":",
        ",",
        "=",
        "\n",
        "\r\n",
        "\r",
        " ",
        "//",
        "é",
        "😀",
        "\u{feff}",
        "{-#",
        " loc(#later)",
        "i64",
        "\n// -----\n",
        "module {\n",
        "\\",
    ];
    let line_around = |at: usize| {
        text[..at].rfind('\n').map_or(0, |end| end + 1)..text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
    };
    let [at, other] = [(); 2].map(|()| text.floor_char_boundary(random.usize(..=text.len())));
    let (line, near) = (line_around(at), text.floor_char_boundary(at + random.usize(1..12)));
    match random.u8(..8) {
        0 => (line, String::new()),
        1 => (line.start..line.start, text[line_around(other)].into()),
        2 => (at..text.floor_char_boundary(line.end.saturating_sub(1)).max(at), String::new()),
        3 => (at..near, String::new()),
        4 => (at..near, text[other..text.floor_char_boundary(other + 8)].into()),
        5 => (at..text.ceil_char_boundary(at + 1), random.alphanumeric().into()),
        _ => (at..at, random.choice(SNIPPETS).unwrap().into()),
    }
}
