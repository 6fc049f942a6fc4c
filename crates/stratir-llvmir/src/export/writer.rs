//! One thread's state, and the spelling of names, strings and numbers.

use std::fmt::{self, Write};

use hashbrown::{HashMap, HashSet};
use stratir::OpKind;
use stratir::analysis::DataLayout;
use stratir::builtin::{ModuleOp, StringAttr};
use stratir::num::{Float, FloatFormat, Int};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{
    DiExpressionAttr, DiGlobalVariableExpressionAttr, DiSubprogramAttr, FuncOp, LoopAnnotationAttr,
};

use super::body::Body;
use super::bulk::Bulk;
use super::constants::Constant;
use super::instructions::{self, Rule};
use super::types::Spelling;
use super::{layout, locations, refusal};

/// The most text for one symbol, apart from the numbers that the input itself lists. A short input can describe a
/// constant or a type of any size.
pub(super) const MAX_TEXT: usize = 1 << 30;

/// What only the whole module can give a number, or what is too long to hold as text.
pub(super) enum Hole {
    /// The attributes of a function or global.
    Group(String),
    /// A node of alias analysis, or an array of them.
    Node(Attribute),
    /// A tuple of metadata that is kept as it is.
    Plain(Attribute),
    Bulk(Box<Bulk>),
    Global(DiGlobalVariableExpressionAttr),
    /// It is also the scope of the locations that follow.
    Subprogram {
        subprogram: DiSubprogramAttr,
        has_body: bool,
    },
    Loop(LoopAnnotationAttr),
    Location(Location),
    /// That of a call which LLVM may inline, and so must have one.
    CallLocation(Location),
    /// The rest of the line of a debug record. If it would be invalid, the whole line goes.
    Record {
        subject: Attribute,
        expression: Option<DiExpressionAttr>,
        location: Location,
    },
}

/// The text of one symbol.
#[derive(Default)]
pub(super) struct Fragment {
    pub(super) text: String,
    /// By offset in the text.
    pub(super) holes: Vec<(usize, Hole)>,
    /// The types in the text that hold a named struct.
    pub(super) types: Vec<Type>,
    /// The name and the declaration of each intrinsic that is called.
    pub(super) declarations: Vec<(String, String)>,
}

/// What all threads read.
pub(super) struct Shared {
    pub(super) module: ModuleOp,
    pub(super) rules: HashMap<OpKind, Rule>,
    /// The functions with both a body and debug information.
    pub(super) described: HashSet<StringAttr>,
    /// The address space of functions.
    pub(super) program_space: u32,
    /// It is not known if the module names no target.
    pub(super) is_big_endian: Option<bool>,
}

impl Shared {
    pub(super) fn new(ir: &Ir, module: ModuleOp) -> Self {
        let functions = module.body(ir).ops_of::<FuncOp>(ir);
        let described = functions.filter(|&op| locations::subprogram(ir, op).is_some() && !op.body(ir).is_empty(ir));
        let data_layout = DataLayout::of(ir, module);
        Self {
            module,
            is_big_endian: data_layout.is_byte_order_settled().then(|| data_layout.is_big_endian()),
            rules: instructions::rules(ir),
            described: described.map(|op| op.sym_name(ir)).collect(),
            program_space: layout::program_space(ir, module),
        }
    }
}

pub(super) struct Writer<'a> {
    pub(super) ir: &'a Ir,
    pub(super) shared: &'a Shared,
    pub(super) text: String,
    pub(super) holes: Vec<(usize, Hole)>,
    pub(super) used_types: Vec<Type>,
    /// The name and the declaration of each intrinsic that is called, and what tells which are already there.
    pub(super) declarations: Vec<(String, String)>,
    pub(super) declared: HashSet<String>,
    /// How much text this fragment will have that it does not hold.
    expected_text: u64,
    /// How many numbers splats have stood for in this fragment.
    pub(super) repeated_numbers: u64,
    pub(super) number_counts: HashMap<Type, u64>,
    /// Counts fragments.
    pub(super) epoch: u32,
    pub(super) spellings: HashMap<Type, Spelling>,
    pub(super) constants: Vec<Constant<'a>>,
    pub(super) body: Body,
    /// Why the current op cannot be written. Writing goes on regardless, so that only [`Self::check`] returns errors.
    problem: Option<String>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(ir: &'a Ir, shared: &'a Shared) -> Self {
        Self {
            ir,
            shared,
            text: String::new(),
            holes: Vec::new(),
            used_types: Vec::new(),
            declarations: Vec::new(),
            declared: HashSet::new(),
            expected_text: 0,
            repeated_numbers: 0,
            number_counts: HashMap::new(),
            epoch: 0,
            spellings: HashMap::new(),
            constants: Vec::new(),
            body: Body::default(),
            problem: None,
        }
    }

    #[cold]
    pub(super) fn refuse(&mut self, reason: impl fmt::Display) {
        self.problem.get_or_insert_with(|| reason.to_string());
    }

    /// Whether there is no point in writing more.
    pub(super) fn is_stuck(&mut self) -> bool {
        if self.text.len() > MAX_TEXT {
            self.refuse_size();
        }
        self.problem.is_some()
    }

    /// Counts text that is written later, so that too much of it is refused now.
    pub(super) fn expect_text(&mut self, length: u64) {
        self.expected_text = self.expected_text.saturating_add(length);
        if self.expected_text > MAX_TEXT as u64 {
            self.refuse_size();
        }
    }

    pub(super) fn refuse_size(&mut self) {
        self.refuse(format_args!("its text would take more than {MAX_TEXT} bytes"));
    }

    /// Blames `op` for any problem since the last check.
    pub(super) fn check(&mut self, op: impl Into<Op>) -> Result<()> {
        self.problem.take().map_or(Ok(()), |reason| Err(refusal(self.ir, op, reason)))
    }

    /// Takes all that was written, and starts afresh.
    pub(super) fn finish(&mut self, op: impl Into<Op>) -> Result<Fragment> {
        let fragment = Fragment {
            text: self.text.clone(),
            holes: self.holes.drain(..).collect(),
            types: std::mem::take(&mut self.used_types),
            declarations: std::mem::take(&mut self.declarations),
        };
        self.text.clear();
        self.declared.clear();
        (self.expected_text, self.repeated_numbers) = (0, 0);
        self.constants.clear();
        self.body.clear();
        self.epoch += 1;
        self.check(op).map(|()| fragment)
    }

    /// What `write` writes, which is left out of the text.
    pub(super) fn capture(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.text.len();
        write(self);
        self.text.split_off(start)
    }

    /// Writes each item, with commas between them.
    pub(super) fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            emit!(self, when(index > 0, ", "));
            write(self, item);
        }
    }
}

/// What `emit!` accepts.
pub(super) trait Emit {
    fn emit(self, writer: &mut Writer<'_>);
}

impl Emit for &str {
    #[inline]
    fn emit(self, writer: &mut Writer<'_>) {
        writer.text.push_str(self);
    }
}

impl Emit for String {
    fn emit(self, writer: &mut Writer<'_>) {
        writer.text.push_str(&self);
    }
}

impl Emit for fmt::Arguments<'_> {
    fn emit(self, writer: &mut Writer<'_>) {
        _ = writer.text.write_fmt(self);
    }
}

impl Emit for Hole {
    fn emit(self, writer: &mut Writer<'_>) {
        writer.holes.push((writer.text.len(), self));
    }
}

impl<T: Emit> Emit for Option<T> {
    #[inline]
    fn emit(self, writer: &mut Writer<'_>) {
        if let Some(part) = self {
            part.emit(writer);
        }
    }
}

impl<A: Emit, B: Emit> Emit for (A, B) {
    fn emit(self, writer: &mut Writer<'_>) {
        emit!(writer, self.0, self.1);
    }
}

impl<A: Emit, B: Emit, C: Emit> Emit for (A, B, C) {
    fn emit(self, writer: &mut Writer<'_>) {
        emit!(writer, self.0, self.1, self.2);
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Emit for $number {
            fn emit(self, writer: &mut Writer<'_>) {
                push_number(&mut writer.text, self);
            }
        }
    )*};
}

numbers!(u32, u64, usize, i32, i64);

impl Emit for &Int {
    fn emit(self, writer: &mut Writer<'_>) {
        push_int(&mut writer.text, self);
    }
}

/// A string, in quotes.
impl Emit for StringAttr {
    fn emit(self, writer: &mut Writer<'_>) {
        push_quoted(&mut writer.text, self.bytes(writer.ir));
    }
}

/// A name that follows `@`, `%` or `$`.
#[derive(Clone, Copy)]
pub(super) struct Name(pub(super) &'static str, pub(super) StringAttr);

pub(super) fn global(name: StringAttr) -> Name {
    Name("@", name)
}

impl Emit for Name {
    fn emit(self, writer: &mut Writer<'_>) {
        let name = self.1.bytes(writer.ir);
        if name.contains(&0) {
            writer.refuse(format_args!("the name {} holds a NUL", self.1.display(writer.ir)));
        }
        push_name(&mut writer.text, self.0, name);
    }
}

pub(super) fn push_name(text: &mut String, sigil: &str, name: &[u8]) {
    text.push_str(sigil);
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-');
    match std::str::from_utf8(name) {
        // LLVM has no empty name, but it has numbers, which are otherwise unused outside functions.
        Ok("") if sigil != "$" => text.push('0'),
        Ok(bare) if name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(is_bare) => {
            text.push_str(bare);
        }
        _ => push_quoted(text, name),
    }
}

pub(super) fn push_quoted(text: &mut String, bytes: &[u8]) {
    text.push('"');
    push_escaped(text, bytes);
    text.push('"');
}

const HEX_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

/// How each byte is written in a string: up to three characters, and then how many.
static ESCAPES: [[u8; 4]; 256] = {
    let (mut table, mut byte) = ([[0; 4]; 256], 0);
    while byte < 256 {
        table[byte] = match byte as u8 {
            plain @ b' '..=b'~' if plain != b'"' && plain != b'\\' => [plain, 0, 0, 1],
            _ => [b'\\', HEX_DIGITS[byte >> 4], HEX_DIGITS[byte & 15], 3],
        };
        byte += 1;
    }
    table
};

pub(super) fn push_escaped(text: &mut String, bytes: &[u8]) {
    // Each entry is copied whole and then partly overwritten, since a branch on random bytes is often mispredicted.
    let (mut escaped, mut length) = (vec![0; 3 * bytes.len() + 1], 0);
    for &byte in bytes {
        let entry = ESCAPES[usize::from(byte)];
        escaped[length..length + 4].copy_from_slice(&entry);
        length += usize::from(entry[3]);
    }
    text.push_str(str::from_utf8(&escaped[..length]).expect("the table is ASCII"));
}

pub(super) fn push_int(text: &mut String, bits: &Int) {
    match bits.to_i64() {
        Some(number) if bits.width() == 1 => text.push_str(if number == 0 { "false" } else { "true" }),
        Some(number) => push_number(text, number),
        None => _ = write!(text, "{}", bits.display_signed()),
    }
}

/// A float of 32 or 64 bits as the double that LLVM spells it with.
pub(super) fn as_double(value: Float) -> Option<f64> {
    let bits = value.bits();
    match value.format() {
        FloatFormat::F64 => Some(f64::from_bits(bits as u64)),
        // A conversion would make a signalling NaN quiet.
        FloatFormat::F32 if f32::from_bits(bits as u32).is_nan() => {
            Some(f64::from_bits((bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29) as u64))
        }
        FloatFormat::F32 => Some(f32::from_bits(bits as u32).into()),
        _ => None,
    }
}

/// Writes a float in hexadecimal.
pub(super) fn push_float(text: &mut String, value: Float) {
    let (prefix, bits, digits) = match value.format() {
        FloatFormat::F16 => ("0xH", value.bits(), 4),
        FloatFormat::Bf16 => ("0xR", value.bits(), 4),
        FloatFormat::F80 => ("0xK", value.bits(), 20),
        // The low half is written first.
        FloatFormat::F128 => ("0xL", value.bits().rotate_left(64), 32),
        _ => ("0x", as_double(value).unwrap_or_else(|| value.to_f64()).to_bits().into(), 16),
    };
    let mut spelled = [0; 32];
    for (digit, byte) in spelled.as_chunks_mut::<2>().0.iter_mut().zip(bits.to_be_bytes()) {
        *digit = [byte >> 4, byte & 15].map(|nibble| HEX_DIGITS[usize::from(nibble)]);
    }
    text.push_str(prefix);
    text.push_str(str::from_utf8(&spelled[32 - digits..]).expect("the digits are ASCII"));
}

#[inline]
pub(super) fn push_number(text: &mut String, number: impl itoa::Integer) {
    text.push_str(itoa::Buffer::new().format(number));
}

#[inline]
pub(super) fn when<T>(condition: bool, part: T) -> Option<T> {
    condition.then_some(part)
}
