//! The one way by which every subcommand's input becomes a module.

use std::path::Path;

use stratir::builtin::ModuleOp;
use stratir::bytecode::{ReadOptions, is_bytecode};
use stratir::text::ParseOptions;
use stratir::{Diagnostic, Ir};
use stratir_llvmir::ImportOptions;

use crate::{Failure, files, report};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How LLVM IR usually starts, and MLIR cannot.
const LLVM_STARTS: [&[u8]; 7] = [b";", b"@", b"source_filename", b"target ", b"define ", b"declare ", b"BC\xC0\xDE"];

/// What an input holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Mlir,
    Bytecode,
    LlvmIr,
    /// LLVM IR that is not UTF-8. LLVM allows that in comments and strings, and the importer knows bitcode.
    LlvmBytes,
}

impl Kind {
    /// Tells from a file's name and first bytes.
    fn detect(name: &str, bytes: &[u8]) -> Self {
        if is_bytecode(bytes) {
            return Self::Bytecode;
        }
        let starts_as_llvm = LLVM_STARTS.iter().any(|start| bytes.trim_ascii_start().starts_with(start));
        if starts_as_llvm || name.ends_with(".ll") || name.ends_with(".bc") { Self::LlvmIr } else { Self::Mlir }
    }

    fn is_text(self) -> bool {
        match self {
            Self::Mlir | Self::LlvmIr => true,
            Self::Bytecode | Self::LlvmBytes => false,
        }
    }

    /// The line at which `--split-input-file` cuts.
    pub(crate) fn marker(self) -> &'static str {
        match self {
            Self::Mlir | Self::Bytecode => "// -----",
            Self::LlvmIr | Self::LlvmBytes => "; -----",
        }
    }

    /// Whether [`Piece::parse`] verifies what it reads.
    pub(crate) fn comes_verified(self) -> bool {
        matches!(self, Self::LlvmIr | Self::LlvmBytes)
    }
}

/// The contents of a file, or of standard input.
pub(crate) struct Input {
    name: String,
    kind: Kind,
    /// Empty unless the kind is text.
    text: String,
    /// Empty if the kind is text.
    binary: Vec<u8>,
}

impl Input {
    /// With no path, it reads standard input. With no kind, it finds the kind out.
    pub(crate) fn read(path: Option<&Path>, kind: Option<Kind>) -> Result<Self, Failure> {
        let (name, mut bytes) = files::read(path)?;
        check_encoding(&name, &mut bytes)?;
        let kind = kind.unwrap_or_else(|| Kind::detect(&name, &bytes));
        let kind = if kind == Kind::LlvmIr && str::from_utf8(&bytes).is_err() { Kind::LlvmBytes } else { kind };
        let (text, binary) = if kind.is_text() { (decode(&name, bytes)?, Vec::new()) } else { (String::new(), bytes) };
        Ok(Self { name, kind, text, binary })
    }

    pub(crate) fn whole(&self) -> Piece<'_> {
        let bytes = if self.kind.is_text() { self.text.as_bytes() } else { &self.binary };
        Piece { file: &self.name, kind: self.kind, text: &self.text, bytes, first_line: 1, keeps_names: false }
    }
}

/// Both text formats start with an ASCII character, so a wider encoding shows even without its byte order mark.
fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] | [1..0x80, 0, 0, 0, ..] | [0, 0, 0, 1..0x80, ..] => {
            Some("UTF-32")
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16"),
        [1..0x80, 0, ..] => Some("UTF-16LE"),
        [0, 1..0x80, ..] => Some("UTF-16BE"),
        _ => None,
    }
}

/// Refuses text in a wide encoding, and drops the byte order mark of UTF-8.
fn check_encoding(name: &str, bytes: &mut Vec<u8>) -> Result<(), Failure> {
    if let Some(encoding) = wide_encoding(bytes) {
        let advice = format!("save it as UTF-8, or convert it with `iconv -f {encoding} -t UTF-8`");
        report(format_args!("{name}:1:1: error: the text is {encoding}; {advice}"));
        return Err(Failure::Reported);
    }
    if bytes.starts_with(BYTE_ORDER_MARK) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    Ok(())
}

fn decode(name: &str, bytes: Vec<u8>) -> Result<String, Failure> {
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let mut lines = valid.split(|&byte| byte == b'\n');
        let (column, line) = (lines.next_back().map_or(0, <[u8]>::len) + 1, lines.count() + 1);
        report(format_args!("{name}:{line}:{column}: error: the text is not UTF-8"));
        Failure::Reported
    })?;
    // The body of an unknown attribute is kept as it is written, line ends and all.
    let has_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    Ok(if has_crlf { text.replace("\r\n", "\n") } else { text })
}

/// An input, or some of its lines.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub(crate) file: &'a str,
    pub(crate) kind: Kind,
    /// Empty unless the kind is text.
    pub(crate) text: &'a str,
    bytes: &'a [u8],
    pub(crate) first_line: u32,
    keeps_names: bool,
}

impl<'a> Piece<'a> {
    /// Reads the module, and leaves its verification to the caller unless its kind comes verified.
    pub(crate) fn parse(self, ir: &mut Ir) -> Result<ModuleOp, Diagnostic> {
        match self.kind {
            Kind::Mlir => ir.parse_with(
                self.text,
                &ParseOptions::new(self.file).first_line(self.first_line).keep_names(self.keeps_names).verify(false),
            ),
            Kind::Bytecode => ir.read_bytecode(self.bytes, &ReadOptions::new(self.file).verify(false)),
            Kind::LlvmIr | Kind::LlvmBytes => {
                stratir_llvmir::import(ir, self.bytes, &ImportOptions::new(self.file).first_line(self.first_line))
            }
        }
    }

    /// Sets whether the names of values in MLIR text go into their locations.
    pub(crate) fn keeping_names(self, keeps_names: bool) -> Self {
        Self { keeps_names, ..self }
    }

    /// Writes a diagnostic to standard error, with the line of this piece that it is about.
    pub(crate) fn report(self, diagnostic: Diagnostic) {
        match self.kind.is_text() {
            true => report(diagnostic.with_source_from(self.file, self.text, self.first_line)),
            false => report(diagnostic),
        }
    }

    /// The text between the markers. A marker that runs on into more dashes is only a comment.
    pub(crate) fn split(self, marker: &str) -> Vec<Piece<'a>> {
        if !self.kind.is_text() {
            return vec![self];
        }
        let cuts = self
            .text
            .match_indices(marker)
            .map(|(at, _)| at)
            .filter(|at| !self.text[at + marker.len()..].starts_with('-'));
        let (mut pieces, mut start, mut first_line) = (Vec::new(), 0, self.first_line);
        for end in cuts.chain([self.text.len()]) {
            let text = &self.text[start..end];
            pieces.push(Piece { text, bytes: &self.bytes[start..end], first_line, ..self });
            first_line += text.matches('\n').count() as u32;
            start = end + marker.len();
        }
        pieces
    }
}
