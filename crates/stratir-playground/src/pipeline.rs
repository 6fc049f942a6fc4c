//! The pipeline box, which takes a whole pipeline or just the list of its passes.

use std::ops::Range;

use stratir::Severity;
use stratir::pass::{PassManager, PassRegistry};

use crate::protocol::{File, Problem, Request};

const OPENING: &str = "builtin.module(";

/// The page holds the text after each.
const MOST_PASSES: usize = 100;

/// A pipeline for each pass, nested as that is, and the name to show for it.
pub(crate) fn steps(request: &Request, registry: &PassRegistry) -> Result<Vec<(String, PassManager)>, Problem> {
    let text = request.text(File::Pipeline);
    let is_whole = text.trim_start().starts_with(OPENING);
    let (before, after) = if is_whole { ("", "") } else { (OPENING, ")") };
    let pipeline = PassManager::parse(&format!("{before}{text}{after}"), registry).map_err(|error| {
        let error = error.to_string();
        let (message, range) = locate(&error, text, before.len());
        Problem::new(request, File::Pipeline, range, Severity::Error, message.into())
    })?;
    if pipeline.pass_count() > MOST_PASSES {
        let message = format!("the playground runs at most {MOST_PASSES} passes");
        return Err(Problem::new(request, File::Pipeline, 0..text.len(), Severity::Error, message));
    }
    let step = |index| {
        let mut single = pipeline.clone();
        single.retain_passes(|each| each == index);
        let spelling = single.to_string();
        let nested_name = spelling.split(['{', ')']).next().unwrap_or_default();
        (nested_name.rsplit('(').next().unwrap_or_default().to_owned(), single)
    };
    Ok((0..pipeline.pass_count()).map(step).collect())
}

/// The message without its column, and the bytes of `text` that it is about. The parser saw `added` columns before those.
fn locate<'a>(error: &'a str, text: &str, added: usize) -> (&'a str, Range<usize>) {
    if let Some((message, rest)) = error.split_once(" at column ")
        && let Some(Ok(column)) = rest.split(' ').next().map(str::parse::<usize>)
    {
        let found = text.char_indices().nth(column.saturating_sub(added + 1));
        return (message, found.map_or(text.len()..text.len(), |(at, c)| at..at + c.len_utf8()));
    }
    let in_name = |c: char| c.is_alphanumeric() || c == '-';
    let quoted = error.split('`').nth(1).and_then(|word| {
        let mut ranges = text.match_indices(word).map(|(at, _)| at..at + word.len());
        ranges.find(|range| !text[..range.start].ends_with(in_name) && !text[range.end..].starts_with(in_name))
    });
    (error, quoted.unwrap_or(0..text.len()))
}
