//! Source text as words and signs.

use stratir::builtin::StringAttr;
use stratir::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    pub(crate) place: Location,
}

pub(crate) fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The last token is empty, and stands for the end of the file.
pub(crate) fn tokens<'a>(context: &Context, file: &str, text: &'a str) -> Vec<Token<'a>> {
    let (file, mut tokens) = (StringAttr::new(context, file), Vec::new());
    let mut end = Location::place(context, file, 1, 1);
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let code = line.split_once("//").map_or(line, |(code, _)| code).trim_end();
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = match rest.find(|character| !is_word_character(character)) {
                Some(0) if rest.starts_with("==") || rest.starts_with("->") => 2,
                Some(0) => first.len_utf8(),
                length => length.unwrap_or(rest.len()),
            };
            let place = Location::place(context, file, number, (code.len() - rest.len() + 1) as u32);
            tokens.push(Token { text: &rest[..length], place });
            rest = rest[length..].trim_start();
            end = Location::place(context, file, number, code.len() as u32 + 1);
        }
    }
    tokens.push(Token { text: "", place: end });
    tokens
}
