//! The stock dialects and this example use no hidden item of `stratir`, so a user's dialect can do all that they do.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const USERS: [&str; 2] = ["crates/stratir-dialects/src", "examples/pebble/src"];

/// Hidden members whose names are also everyday words. They can be reached only through these public traits.
const COMMON_NAMES: [(&str, &str); 5] =
    [("Table", "Interface"), ("slot", "Interface"), ("new", "Interface"), ("table", "Model"), ("search", "Matcher")];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The name that a line declares.
fn declared_name(line: &str) -> Option<&str> {
    let words: Vec<&str> =
        line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let keyword =
        words.iter().rposition(|word| ["fn", "const", "mod", "struct", "enum", "trait", "type"].contains(word))?;
    words.get(keyword + 1).copied()
}

/// The names that `#[doc(hidden)]` marks in a file. On an `impl`, it marks each public method.
fn hidden_names(source: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for marked in source.split("#[doc(hidden)]").skip(1) {
        let mut lines = marked.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with(['#', '/']));
        let first = lines.next().unwrap();
        if first.starts_with("impl") {
            let methods = lines.take_while(|line| *line != "}").filter(|line| line.starts_with("    pub fn"));
            names.extend(methods.filter_map(|line| declared_name(line.split('(').next()?)));
        } else {
            names.extend(first.split(['(', ':', '=']).next().and_then(declared_name));
        }
    }
    names
}

/// Whether a line of code reaches `name` through a path or calls it as a method.
fn uses(line: &str, name: &str) -> bool {
    let code = line.split("//").next().unwrap();
    code.match_indices(name).any(|(start, _)| {
        let (before, after) = (&code[..start], &code[start + name.len()..]);
        let is_whole = !after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        is_whole && (before.ends_with("::") || before.ends_with('.') && after.starts_with(['(', ':']))
    })
}

#[test]
fn no_hidden_item_is_used() {
    let read = |path: &PathBuf| fs::read_to_string(path).unwrap();
    let core: Vec<String> = rust_files(&Path::new(ROOT).join("crates/stratir/src")).iter().map(read).collect();
    let hidden: Vec<&str> = core.iter().flat_map(|source| hidden_names(source)).collect();
    for known in ["from_unchecked", "expansion", "give_names", "IMPLICIT_TERMINATOR"] {
        assert!(hidden.contains(&known), "`{known}` was not found among the hidden names");
    }
    assert!(uses("let op = AddOp::from_unchecked(op);", "from_unchecked"));

    let mut found = Vec::new();
    for path in USERS.iter().flat_map(|folder| rust_files(&Path::new(ROOT).join(folder))) {
        for (index, line) in read(&path).lines().enumerate() {
            let is_used = |name: &&&str| match COMMON_NAMES.iter().find(|common| common.0 == **name) {
                Some((member, owner)) => {
                    line.contains(&format!("{owner}>::{member}")) || line.contains(&format!(" {owner}::{member}"))
                }
                None => uses(line, name),
            };
            found.extend(hidden.iter().find(is_used).map(|name| format!("{}:{}: {name}", path.display(), index + 1)));
        }
    }
    assert!(found.is_empty(), "hidden items are used:\n{}", found.join("\n"));
}
