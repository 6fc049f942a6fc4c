//! The text of a pipeline: `builtin.module(func.func(cse,canonicalize{max-iterations=2}))`.

use super::{PassManager, PassRegistry, PipelineError};
use crate::limits::MAX_PIPELINE_NESTING;

type Parsed<T> = Result<T, PipelineError>;

impl PassManager {
    /// Reads a pipeline in MLIR's syntax, which starts with the name of the op that it is for.
    #[doc(alias = "parsePassPipeline")]
    pub fn parse(text: &str, registry: &PassRegistry) -> Parsed<Self> {
        let mut reader = Reader { text, rest: text, registry };
        let mut pipeline = Self::new(reader.name());
        if pipeline.anchor.is_empty() || !reader.eat('(') {
            return Err(PipelineError::new(
                "a pipeline starts with the op that it runs on, as in `builtin.module(cse)`",
            ));
        }
        reader.stages(&mut pipeline, 0)?;
        if reader.rest.trim().is_empty() { Ok(pipeline) } else { Err(reader.expected("the end")) }
    }

    /// Adds the registered pass of this name, with options as they stand between `{` and `}`.
    pub fn add_named(&mut self, registry: &PassRegistry, name: &str, options: &str) -> Parsed<&mut Self> {
        Ok(self.push(registry.make(name, options)?, options.trim().into()))
    }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    registry: &'a PassRegistry,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let name;
        (name, self.rest) =
            rest.split_at(rest.find(|c: char| "(){},".contains(c) || c.is_whitespace()).unwrap_or(rest.len()));
        name
    }

    fn expected(&self, what: &str) -> PipelineError {
        let column = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        PipelineError::new(format_args!("expected {what} at column {column} of the pipeline"))
    }

    /// Reads what follows a `(`, up to its `)`.
    fn stages(&mut self, pipeline: &mut PassManager, depth: usize) -> Parsed<()> {
        if depth > MAX_PIPELINE_NESTING {
            return Err(PipelineError::new(format_args!(
                "the pipeline is nested deeper than the limit of {MAX_PIPELINE_NESTING}"
            )));
        }
        if self.eat(')') {
            return Ok(());
        }
        loop {
            match self.name() {
                "" => return Err(self.expected("the name of a pass or op")),
                anchor if self.eat('(') => self.stages(pipeline.nest(anchor), depth + 1)?,
                name => {
                    let options = if self.eat('{') { self.options()? } else { "" };
                    pipeline.add_named(self.registry, name, options)?;
                }
            }
            if !self.eat(',') {
                return if self.eat(')') { Ok(()) } else { Err(self.expected("`,` or `)`")) };
            }
        }
    }

    fn options(&mut self) -> Parsed<&'a str> {
        let end = find_unnested(self.rest, |c| c == '}').ok_or_else(|| self.expected("options that end in `}`"))?;
        let options = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        Ok(options)
    }
}

/// The first place outside braces and quotes where `stop` holds.
fn find_unnested(text: &str, stop: impl Fn(char) -> bool) -> Option<usize> {
    let (mut depth, mut quote) = (0usize, None);
    text.char_indices().find_map(|(at, c)| {
        match (quote, c) {
            (Some(open), _) => quote = (c != open).then_some(open),
            _ if depth == 0 && stop(c) => return Some(at),
            (None, '"' | '\'') => quote = Some(c),
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        None
    })
}

/// Splits `a=1 b c="x y"` into keys and values.
pub(super) fn split_options(text: &str) -> Parsed<Vec<(&str, &str)>> {
    let (mut rest, mut options) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let (option, after) = rest.split_at(find_unnested(rest, char::is_whitespace).unwrap_or(rest.len()));
        let (key, value) = option.split_once('=').unwrap_or((option, "true"));
        if key.is_empty() {
            return Err(PipelineError::new(format_args!("the option `{option}` has no name")));
        }
        options.push((key, value));
        rest = after.trim_start();
    }
    Ok(options)
}

/// A value without the quotes or braces that enclose all of it.
pub(super) fn unwrapped(value: &str) -> &str {
    let inside = |(open, close): (char, char)| {
        let rest = value.strip_prefix(open)?;
        let end = if open == close { rest.find(close) } else { find_unnested(rest, |c| c == close) }?;
        (end + close.len_utf8() == rest.len()).then_some(&rest[..end])
    };
    [('"', '"'), ('\'', '\''), ('{', '}')].into_iter().find_map(inside).unwrap_or(value)
}

/// Splits `a,b` or `{a,b}` into its items. Quotes or braces around an item keep its commas.
pub(super) fn split_list(value: &str) -> Vec<&str> {
    let mut rest = if value.starts_with('{') { unwrapped(value) } else { value }.trim();
    let mut items = Vec::new();
    while !rest.is_empty() {
        let (item, after) = rest.split_at(find_unnested(rest, |c| c == ',').unwrap_or(rest.len()));
        items.push(unwrapped(item.trim()));
        rest = after.strip_prefix(',').unwrap_or(after);
    }
    items
}
