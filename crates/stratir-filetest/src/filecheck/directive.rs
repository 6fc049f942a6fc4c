//! Finds the checks in a file.

use super::pattern::Pattern;
use super::squeeze_blanks;
use crate::Result;
use crate::script::run_text;

/// One check.
pub(super) struct Directive {
    pub(super) kind: Kind,
    pub(super) pattern: Pattern,
    /// Where and how it was written, for messages.
    pub(super) origin: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A plain check is a count of one.
    Count(usize),
    Next,
    Same,
    Empty,
    Dag,
    Not,
    Label,
}

impl Directive {
    pub(super) fn implicit_not(text: &str) -> Result<Self> {
        let origin = format!("--implicit-check-not={text}");
        let pattern = Pattern::parse(&squeeze_blanks(text), 0).map_err(|message| format!("{origin}\n{message}"))?;
        Ok(Self { kind: Kind::Not, pattern, origin })
    }
}

/// Returns the checks that have one of the `active` prefixes, in order.
pub(super) fn parse_all(file: &str, source: &str, active: &[String], declared: &[String]) -> Result<Vec<Directive>> {
    let mut directives: Vec<Directive> = Vec::new();
    let mut unused: Vec<_> = active.iter().collect();
    for (number, line) in (1..).zip(source.lines()).filter(|(_, line)| run_text(line).is_none()) {
        let Some(head) = Head::find(line, active.iter().chain(declared)) else { continue };
        if !active.contains(head.prefix) {
            continue;
        }
        unused.retain(|&prefix| prefix != head.prefix);
        let origin = format!("{file}:{number}: {}", line.trim());
        let (kind, pattern) = head.parse(number).map_err(|message| format!("{origin}\n{message}"))?;
        if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && directives.iter().all(|d| d.kind == Kind::Not) {
            return Err(format!("{origin}\nthere is no earlier match for this check to follow"));
        }
        directives.push(Directive { kind, pattern, origin });
    }
    match unused.first() {
        Some(prefix) => Err(format!("{file}: there are no checks with the prefix `{prefix}`")),
        None => Ok(directives),
    }
}

/// A line split at its directive: `CHECK`, `-NEXT` and `: text`.
struct Head<'a> {
    prefix: &'a String,
    suffix: &'a str,
    rest: &'a str,
}

impl<'a> Head<'a> {
    /// Finds the first word that is meant as a directive, even a malformed one.
    fn find(line: &'a str, prefixes: impl Iterator<Item = &'a String> + Clone) -> Option<Self> {
        let in_word = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
        let mut rest = line;
        loop {
            let from_word = &rest[rest.find(in_word)?..];
            let opens_line = rest.len() == line.len();
            let word;
            (word, rest) = from_word.split_at(from_word.find(|c| !in_word(c)).unwrap_or(from_word.len()));
            let splits = prefixes.clone().filter_map(|prefix| Some((prefix, word.strip_prefix(prefix.as_str())?)));
            let splits = splits.filter(|(_, suffix)| suffix.is_empty() || suffix.starts_with(['-', '_']));
            let Some((prefix, suffix)) = splits.max_by_key(|(prefix, _)| prefix.len()) else { continue };
            // Without a colon the word may be prose, unless it opens the line.
            if opens_line || rest.starts_with([':', '{']) {
                return Some(Self { prefix, suffix, rest });
            }
        }
    }

    fn parse(&self, line: usize) -> Result<(Kind, Pattern)> {
        let kind = match self.suffix {
            "" => Kind::Count(1),
            "-NEXT" => Kind::Next,
            "-SAME" => Kind::Same,
            "-EMPTY" => Kind::Empty,
            "-DAG" => Kind::Dag,
            "-NOT" => Kind::Not,
            "-LABEL" => Kind::Label,
            other => match other.strip_prefix("-COUNT-").and_then(|count| count.parse().ok()) {
                Some(count @ 1..) => Kind::Count(count),
                _ => return Err(format!("unknown directive `{}{other}`", self.prefix)),
            },
        };
        let literal = self.rest.strip_prefix("{LITERAL}");
        let text = literal.unwrap_or(self.rest).strip_prefix(':').ok_or("expected `:` after the directive")?;
        let text = squeeze_blanks(text.trim());
        match (kind == Kind::Empty, text.is_empty()) {
            (true, false) => return Err("this directive takes no pattern".into()),
            (false, true) => return Err("expected a pattern".into()),
            _ => {}
        }
        let pattern = if literal.is_some() { Pattern::literal(&text) } else { Pattern::parse(&text, line)? };
        if kind == Kind::Label && pattern.has_variables() {
            return Err("a label cannot define or use a variable, since labels are matched first".into());
        }
        Ok((kind, pattern))
    }
}
