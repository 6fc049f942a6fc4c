//! The one way by which every subcommand's input becomes a module.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use stratir::builtin::ModuleOp;
use stratir::bytecode::{ReadOptions, is_bytecode};
use stratir::test_files::{SPLIT_MARKER, split_markers};
use stratir::text::ParseOptions;
use stratir::{Context, Diagnostic, Ir};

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
            Self::Mlir | Self::Bytecode => SPLIT_MARKER,
            Self::LlvmIr | Self::LlvmBytes => "; -----",
        }
    }

    /// Whether [`Input::parse`] verifies what it reads.
    pub(crate) fn comes_verified(self) -> bool {
        matches!(self, Self::LlvmIr | Self::LlvmBytes)
    }
}

/// The contents of a file, or of standard input.
pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// Set if it is a regular file, which can be read again.
    path: Option<PathBuf>,
    length: usize,
    /// Empty unless the kind is text, and unset once it is released.
    text: OnceCell<String>,
    /// Empty if the kind is text.
    binary: Vec<u8>,
    line_starts: OnceCell<Vec<usize>>,
}

/// An input, or some of its lines.
#[derive(Clone)]
pub(crate) struct Piece {
    bytes: Range<usize>,
    pub(crate) first_line: u32,
}

impl Input {
    /// With no path, it reads standard input. With no kind, it finds the kind out.
    pub(crate) fn read(path: Option<&Path>, kind: Option<Kind>, context: &Context) -> Result<Self, Failure> {
        let (name, mut bytes) = files::read(path, context)?;
        check_encoding(&name, &mut bytes)?;
        let kind = kind.unwrap_or_else(|| Kind::detect(&name, &bytes));
        let kind = if kind == Kind::LlvmIr && str::from_utf8(&bytes).is_err() { Kind::LlvmBytes } else { kind };
        let (text, binary) = if kind.is_text() { (decode(&name, bytes)?, Vec::new()) } else { (String::new(), bytes) };
        let (path, length) = (path.filter(|path| path.is_file()).map(Path::to_owned), text.len() + binary.len());
        Ok(Self { name, kind, path, length, text: text.into(), binary, line_starts: OnceCell::new() })
    }

    pub(crate) fn whole(&self) -> Piece {
        Piece { bytes: 0..self.length, first_line: 1 }
    }

    /// The text between the markers.
    pub(crate) fn split(&self, marker: &str) -> Vec<Piece> {
        let text = self.all_text();
        let (mut pieces, mut start, mut first_line) = (Vec::new(), 0, 1);
        for end in split_markers(text, marker) {
            pieces.push(Piece { bytes: start..end, first_line });
            first_line += text[start..end].matches('\n').count() as u32;
            start = end + marker.len();
        }
        pieces.push(Piece { bytes: start..self.length, first_line });
        pieces
    }

    /// Empty unless the kind is text.
    pub(crate) fn text(&self, piece: &Piece) -> &str {
        self.all_text().get(piece.bytes.clone()).unwrap_or_default()
    }

    /// Reads the module, and leaves its verification to the caller unless its kind comes verified. With `keeps_names`,
    /// the names of values in MLIR text go into their locations.
    pub(crate) fn parse(&self, piece: &Piece, keeps_names: bool, ir: &mut Ir) -> Result<ModuleOp, Diagnostic> {
        match self.kind {
            Kind::Mlir => ir.parse_with(
                self.text(piece),
                &ParseOptions::new(&self.name).first_line(piece.first_line).keep_names(keeps_names).verify(false),
            ),
            Kind::Bytecode => ir.read_bytecode(&self.binary, &ReadOptions::new(&self.name).verify(false)),
            Kind::LlvmIr => self.import(self.text(piece).as_bytes(), piece, ir),
            Kind::LlvmBytes => self.import(&self.binary, piece, ir),
        }
    }

    #[cfg(feature = "llvm")]
    fn import(&self, text: &[u8], piece: &Piece, ir: &mut Ir) -> Result<ModuleOp, Diagnostic> {
        stratir_llvmir::import(ir, text, &stratir_llvmir::ImportOptions::new(&self.name).first_line(piece.first_line))
    }

    #[cfg(not(feature = "llvm"))]
    fn import(&self, _: &[u8], piece: &Piece, ir: &mut Ir) -> Result<ModuleOp, Diagnostic> {
        let place =
            stratir::Location::place(ir, stratir::builtin::StringAttr::new(ir, &self.name), piece.first_line, 1);
        Err(Diagnostic::error(ir, place, "this is LLVM IR, which `stratir translate --import-llvm` turns into MLIR"))
    }

    /// Frees what is needed no more once all is parsed. Text takes half as much memory as its IR.
    pub(crate) fn release(&mut self, context: &Context) {
        let text = (self.path.is_some() && self.kind.is_text()).then(|| self.text.take());
        let freed = (text, std::mem::take(&mut self.binary));
        // The system takes milliseconds over it. If there is no thread to be had, it is freed here.
        if context.is_threaded() && self.length > files::LARGE.start {
            _ = std::thread::Builder::new().spawn(|| drop(freed));
        }
    }

    /// Writes a diagnostic to standard error, with the lines that it is about.
    pub(crate) fn report(&self, diagnostic: Diagnostic) {
        let places = std::iter::once(&diagnostic).chain(diagnostic.notes()).filter_map(Diagnostic::place);
        let lines: Vec<_> = places.filter(|place| place.0 == self.name).map(|place| place.1).collect();
        report(lines.into_iter().fold(diagnostic, |diagnostic, line| {
            diagnostic.with_source_from(&self.name, self.line(line).unwrap_or_default(), line)
        }));
    }

    fn line(&self, number: u32) -> Option<&str> {
        let text = self.all_text();
        let find_starts = || [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let (starts, index) = (self.line_starts.get_or_init(find_starts), number.checked_sub(1)? as usize);
        text.get(*starts.get(index)?..starts.get(index + 1).copied().unwrap_or(text.len()))
    }

    /// Released text is read again for an excerpt, and is empty if the file has changed.
    fn all_text(&self) -> &str {
        let read_again = || {
            let text = std::fs::read_to_string(self.path.as_ref()?).ok()?;
            let text = with_plain_line_ends(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned());
            (text.len() == self.length).then_some(text)
        };
        self.text.get_or_init(|| read_again().unwrap_or_default())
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
    Ok(with_plain_line_ends(text))
}

/// The body of an unknown attribute is kept as it is written, line ends and all.
fn with_plain_line_ends(text: String) -> String {
    let has_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    if has_crlf { text.replace("\r\n", "\n") } else { text }
}
