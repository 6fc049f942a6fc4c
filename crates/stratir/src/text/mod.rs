//! MLIR's custom and generic text forms, in and out.
//!
//! [`Ir::parse`](crate::Ir::parse) and [`Op::display`](crate::Op::display) are the short way. The parsers and
//! printers here are what the hooks of a custom syntax are given. [`analyze`] is for editors: it finds all the errors in
//! a text, and where each thing is.

mod function;
mod kept_names;
mod parse;
mod pool;
mod print;

pub use self::function::Signature;
#[cfg(feature = "bytecode")]
pub(crate) use self::parse::FragmentParser;
pub(crate) use self::parse::note_conflict;
pub use self::parse::{AffineOperands, OpParser, OperandName, ParseOptions, Parser, RegionArgument};
pub use self::parse::{Analysis, Problem, Span, SpanKind, Token, TokenKind, Tokens, analyze};
#[cfg(feature = "bytecode")]
pub(crate) use self::print::FragmentPrinter;
pub(crate) use self::print::GraphStyle;
pub use self::print::{OpPrinter, PrintOptions, Printer, RegionStyle};

/// The syntax of a builtin type or attribute, which has no dialect's prefix. The parser knows these by heart.
pub(crate) trait BuiltinSyntax {
    /// Writes all of it but the type that follows an attribute.
    fn print(self, printer: &mut Printer<'_>);
}

const fn byte_class(extra: &[u8]) -> [bool; 256] {
    let (mut class, mut byte) = ([false; 256], 0);
    while byte < 128 {
        class[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    let mut at = 0;
    while at < extra.len() {
        class[extra[at] as usize] = true;
        at += 1;
    }
    class
}

static IN_KEYWORD: [bool; 256] = byte_class(b"_$.");
/// What may follow `%`, `^`, `#` or `!`.
static IN_SUFFIX: [bool; 256] = byte_class(b"_$.-");

#[inline]
fn starts_keyword(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

pub(crate) fn is_keyword(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|&first| starts_keyword(first)) && bytes.iter().all(|&byte| IN_KEYWORD[usize::from(byte)])
}
