//! Reads a file's RUN lines into pipelines.

use std::iter::Peekable;
use std::str::Chars;

use crate::Result;

const COMMENT_MARKS: [char; 3] = ['/', ';', '#'];

/// One RUN line, with its continuations.
#[derive(Debug)]
pub(crate) struct Pipeline {
    pub(crate) line: usize,
    pub(crate) text: String,
    pub(crate) stages: Vec<Stage>,
}

/// One command of a pipeline.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Stage {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) must_fail: bool,
    pub(crate) merge_stderr: bool,
    /// The files after `<` and `>`.
    pub(crate) input: Option<String>,
    pub(crate) output: Option<String>,
}

/// What `%s`, `%S` and `%t` stand for.
pub(crate) struct Paths {
    pub(crate) file: String,
    pub(crate) dir: String,
    pub(crate) scratch: String,
}

pub(crate) fn parse(source: &str, paths: &Paths) -> Result<Vec<Pipeline>> {
    let mut pipelines = Vec::new();
    let mut lines = (1..).zip(source.lines());
    while let Some((line, first)) = lines.next() {
        let Some(first) = run_text(first) else { continue };
        let locate = |message: &str| format!("{}:{line}: {message}", paths.file);
        let mut text = first.to_owned();
        while text.ends_with('\\') {
            text.pop();
            let next = lines.next().and_then(|(_, next)| run_text(next));
            text += next.ok_or_else(|| locate("expected a RUN line after the one that ends in `\\`"))?;
        }
        let stages = parse_stages(&text, paths).map_err(|message| locate(&message))?;
        pipelines.push(Pipeline { line, text, stages });
    }
    if pipelines.is_empty() {
        return Err(format!("{}: there is no RUN line", paths.file));
    }
    Ok(pipelines)
}

/// The command on `line`, if it is a RUN line.
pub(crate) fn run_text(line: &str) -> Option<&str> {
    let comment = line.trim_start();
    let body = comment.starts_with(COMMENT_MARKS).then(|| comment.trim_start_matches(COMMENT_MARKS))?;
    Some(body.trim_start().strip_prefix("RUN:")?.trim())
}

#[derive(PartialEq)]
enum Token {
    Word(String),
    Pipe,
    MergeStderr,
    Input,
    Output,
}

fn parse_stages(text: &str, paths: &Paths) -> Result<Vec<Stage>> {
    let tokens = tokenize(text)?;
    let stages = tokens.split(|token| *token == Token::Pipe).map(|tokens| parse_stage(tokens, paths));
    let stages = stages.collect::<Result<Vec<_>>>()?;
    if stages.windows(2).any(|pair| pair[0].output.is_some() || pair[1].input.is_some()) {
        return Err("a `<` or `>` leaves the `|` beside it unused".into());
    }
    Ok(stages)
}

/// Substituting after the split keeps a path with spaces in one word.
fn parse_stage(tokens: &[Token], paths: &Paths) -> Result<Stage> {
    let (mut stage, mut words) = (Stage::default(), Vec::new());
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        let mut file = || match tokens.next() {
            Some(Token::Word(word)) => Ok(Some(paths.substitute(word))),
            _ => Err("expected a file after `<` or `>`"),
        };
        match token {
            Token::Word(word) => words.push(paths.substitute(word)),
            Token::Input => stage.input = file()?,
            Token::Output => stage.output = file()?,
            Token::MergeStderr => stage.merge_stderr = true,
            Token::Pipe => unreachable!("stages are split at the pipes"),
        }
    }
    let mut words = words.into_iter().peekable();
    stage.must_fail = words.next_if(|word| word == "not").is_some();
    stage.program = words.next().ok_or("expected a command")?;
    stage.arguments = words.collect();
    Ok(stage)
}

fn tokenize(text: &str) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut chars = text.chars().peekable();
    while let Some(&next) = chars.peek() {
        if next.is_whitespace() {
            chars.next();
        } else if let Some(operator) = operator(next) {
            chars.next();
            tokens.push(operator);
        } else if chars.clone().take_while(|&c| !ends_word(c)).eq("2>&1".chars()) {
            while chars.next_if(|&c| !ends_word(c)).is_some() {}
            tokens.push(Token::MergeStderr);
        } else {
            tokens.push(Token::Word(read_word(&mut chars)?));
        }
    }
    Ok(tokens)
}

fn operator(c: char) -> Option<Token> {
    match c {
        '|' => Some(Token::Pipe),
        '<' => Some(Token::Input),
        '>' => Some(Token::Output),
        _ => None,
    }
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || c == '|'
}

fn read_word(chars: &mut Peekable<Chars<'_>>) -> Result<String> {
    let mut word = String::new();
    while let Some(c) = chars.next_if(|&c| !ends_word(c)) {
        match c {
            '\'' | '"' => loop {
                match chars.next().ok_or_else(|| format!("a {c} is never closed"))? {
                    closing if closing == c => break,
                    '\\' if c == '"' => word.push(chars.next_if(|&c| c == '"' || c == '\\').unwrap_or('\\')),
                    quoted => word.push(quoted),
                }
            },
            '<' | '>' | '&' | ';' => return Err(format!("`{c}` would need a shell; quote it if it is plain text")),
            _ => word.push(c),
        }
    }
    Ok(word)
}

impl Paths {
    fn substitute(&self, word: &str) -> String {
        let mut result = String::new();
        let mut rest = word;
        while let Some((before, after)) = rest.split_once('%') {
            let (value, length) = match after.chars().next() {
                Some('s') => (self.file.as_str(), 1),
                Some('S') => (self.dir.as_str(), 1),
                Some('t') => (self.scratch.as_str(), 1),
                Some('%') => ("%", 1),
                _ => ("%", 0),
            };
            result.extend([before, value]);
            rest = &after[length..];
        }
        result + rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_text(source: &str) -> Result<Vec<Pipeline>> {
        parse(source, &Paths { file: "a b/%t.mlir".into(), dir: "a b".into(), scratch: "tmp".into() })
    }

    #[test]
    fn quotes_and_substitutions() {
        let pipelines = parse_text(r#"; RUN: x --p='a | b' "c \"d\" \w" '' %s %S/e %t.1 %%s %0 '2>&1'"#).unwrap();
        let expected = ["--p=a | b", r#"c "d" \w"#, "", "a b/%t.mlir", "a b/e", "tmp.1", "%s", "%0", "2>&1"];
        assert_eq!(pipelines[0].stages[0].arguments, expected);
    }

    #[test]
    fn pipes_and_continuations() {
        let pipelines = parse_text("\n// RUN: not a \\\n// RUN:   b 2>&1|c\n// RUN: d").unwrap();
        let first = Stage {
            program: "a".into(),
            arguments: vec!["b".into()],
            must_fail: true,
            merge_stderr: true,
            ..Stage::default()
        };
        let second = Stage { program: "c".into(), ..Stage::default() };
        assert_eq!(pipelines[0].stages, [first, second]);
        assert_eq!((pipelines[0].line, pipelines[1].line), (2, 4));
    }

    #[test]
    fn malformed_scripts() {
        for (source, message) in [
            ("// no RUN: here", "there is no RUN line"),
            ("// RUN:", ":1: expected a command"),
            ("// RUN: not", "expected a command"),
            ("// RUN: a || b", "expected a command"),
            ("// RUN: a \\\n\n// RUN: b", "expected a RUN line"),
            ("// RUN: a 'b", "never closed"),
            ("// RUN: a 2> b", "would need a shell"),
            ("// RUN: a >> b", "expected a file"),
            ("// RUN: a > b | c", "unused"),
            ("// RUN: a && b", "would need a shell"),
        ] {
            let error = parse_text(source).unwrap_err();
            assert!(error.contains(message), "{source}: {error}");
        }
    }
}
