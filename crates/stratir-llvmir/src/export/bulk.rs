//! Long lists of numbers and long strings. They are written straight to the output, and never held as text.

use std::ops::Range;

use stratir::builtin::{Blob, DenseElementsAttr, StringAttr};
use stratir::num::{Float, Int};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{ArrayType, StructType};

use super::constants::{Source, converted};
use super::types::{lanes, member_count, member_type};
use super::writer::{Hole, Writer, push_escaped, push_float, push_int};

/// A constant with fewer numbers than this is written with the rest of its symbol.
pub(super) const LEAST_STREAMED: u64 = 1 << 12;

/// How many bytes of a string are escaped at once. Each size of number divides it.
const PIECE: usize = 1 << 16;

/// What takes the text so far, if there is enough of it.
pub(super) type Drain<'d> = &'d mut dyn FnMut(&mut String) -> Result<()>;

/// What holds the little-endian bytes of some numbers.
#[derive(Clone)]
pub(super) enum Store {
    Dense(DenseElementsAttr),
    String(StringAttr),
    Blob(Blob),
}

impl Store {
    pub(super) fn bytes<'s>(&'s self, context: &'s Context) -> &'s [u8] {
        match self {
            Self::Dense(dense) => dense.bytes(context),
            Self::String(string) => string.bytes(context),
            Self::Blob(blob) => blob.bytes(),
        }
    }
}

pub(super) enum Bulk {
    /// A string. The bytes of each `unit` are reversed, which makes numbers of that size big-endian.
    Bytes {
        store: Store,
        range: Range<usize>,
        unit: usize,
    },
    Numbers(Numbers),
}

/// Nested lists of the numbers from `first` on, which repeat if there are too few.
pub(super) struct Numbers {
    store: Store,
    first: u64,
    /// The type of the numbers in the store, and that which they are written as.
    stored: Type,
    scalar: Type,
    /// From the outermost.
    levels: Vec<Level>,
}

struct Level {
    count: u64,
    brackets: [&'static str; 2],
    /// The type of a member, and a space.
    member: String,
}

/// The types of an aggregate at each depth, from itself down to its one type of number. Only the innermost may be a
/// struct, which then stands for a complex number.
pub(super) fn nesting(mut ty: Type, context: &Context) -> Option<Vec<Type>> {
    let mut types = vec![ty];
    while let Some(count) = member_count(ty, context) {
        let member = member_type(ty, count.checked_sub(1)?, context);
        let is_regular = match ty.cast::<StructType>(context) {
            Some(pair) => member.scalar_width(context).is_some() && pair.fields(context) == [member; 2],
            None => !lanes(ty, context).is_some_and(|(_, is_scalable)| is_scalable),
        };
        ty = is_regular.then_some(member)?;
        types.push(ty);
    }
    ty.scalar_width(context).map(|_| types)
}

/// What the members of a value of this type stand between.
pub(super) fn brackets(ty: Type, context: &Context) -> [&'static str; 2] {
    match ty.cast::<StructType>(context) {
        Some(structure) if structure.is_packed(context) => ["<{ ", " }>"],
        Some(_) => ["{ ", " }"],
        None if ty.is::<ArrayType>(context) => ["[", "]"],
        None => ["<", ">"],
    }
}

impl Writer<'_> {
    /// Leaves a hole for the `count` numbers of `source` from `first` on, as a `ty`. Gives nothing if they do not suit.
    pub(super) fn stream_numbers(&mut self, source: &Source, first: u64, count: u64, ty: Type) -> Option<()> {
        let (ir, store, stored) = (self.ir, source.store()?.clone(), source.scalar());
        let types = nesting(ty, ir)?;
        let scalar = *types.last()?;
        let sample = converted(&source.get(first, ir), stored, scalar, ir)?;
        if source.repeats() {
            // A vector has a short form of its own.
            types.iter().all(|&ty| lanes(ty, ir).is_none()).then_some(())?;
            let mut text = self.capture(|this| emit!(this, ", ", scalar, " "));
            push_scalar(&mut text, &sample, scalar, ir);
            self.expect_text(count.saturating_mul(text.len() as u64));
        }
        let level = |pair: &[Type]| Level {
            count: member_count(pair[0], ir).unwrap_or(0),
            brackets: brackets(pair[0], ir),
            member: self.capture(|this| emit!(this, pair[1], " ")),
        };
        let levels = types.windows(2).map(level).collect();
        emit!(self, Hole::Bulk(Box::new(Bulk::Numbers(Numbers { store, first, stored, scalar, levels }))));
        Some(())
    }
}

impl Bulk {
    pub(super) fn write(&self, context: &Context, text: &mut String, drain: Drain<'_>) -> Result<()> {
        match self {
            Self::Bytes { store, range, unit } => {
                write_string(&store.bytes(context)[range.clone()], *unit, text, drain)
            }
            Self::Numbers(numbers) => numbers.write(context, text, drain),
        }
    }
}

fn write_string(bytes: &[u8], unit: usize, text: &mut String, drain: Drain<'_>) -> Result<()> {
    text.push_str("c\"");
    for piece in bytes.chunks(PIECE) {
        if unit == 1 {
            push_escaped(text, piece);
        } else {
            let mut swapped = piece.to_vec();
            swapped.chunks_mut(unit).for_each(<[u8]>::reverse);
            push_escaped(text, &swapped);
        }
        drain(text)?;
    }
    text.push('"');
    Ok(())
}

impl Numbers {
    fn write(&self, context: &Context, text: &mut String, drain: Drain<'_>) -> Result<()> {
        let (bytes, width) = (self.store.bytes(context), self.stored.scalar_width(context).unwrap_or(8));
        let size = width.div_ceil(8) as usize;
        let Some((row, outer)) = self.levels.split_last() else { return Ok(()) };
        let is_string = row.brackets[0] == "["
            && [self.stored, self.scalar].iter().all(|ty| ty.int_width(context) == Some(8))
            && bytes.len() > 1;
        // Where the next number is in `bytes`, and which member of each outer level it is in.
        let mut at = (self.first % (bytes.len() / size) as u64) as usize * size;
        let mut position = vec![0; outer.len()];
        let mut opened = 0;
        loop {
            outer[opened..].iter().for_each(|level| text.extend([level.brackets[0], &level.member]));
            if is_string {
                write_string(&bytes[at..][..row.count as usize], 1, text, drain)?;
                at = (at + row.count as usize) % bytes.len();
            } else {
                for index in 0..row.count {
                    text.push_str(if index == 0 { row.brackets[0] } else { ", " });
                    text.push_str(&row.member);
                    let bits = Int::from_le_bytes(width, &bytes[at..at + size]);
                    let bits = converted(&bits, self.stored, self.scalar, context).unwrap_or(bits);
                    push_scalar(text, &bits, self.scalar, context);
                    at = if at + size == bytes.len() { 0 } else { at + size };
                    drain(text)?;
                }
                text.push_str(row.brackets[1]);
            }
            // Closes the levels that are full, and steps the first that is not.
            opened = outer.len();
            while opened > 0 && position[opened - 1] + 1 == outer[opened - 1].count {
                opened -= 1;
                position[opened] = 0;
                text.push_str(outer[opened].brackets[1]);
            }
            let Some(depth) = opened.checked_sub(1) else { return Ok(()) };
            position[depth] += 1;
            text.extend([", ", &outer[depth].member]);
        }
    }
}

fn push_scalar(text: &mut String, bits: &Int, ty: Type, context: &Context) {
    match ty.float_format(context) {
        Some(format) => push_float(text, Float::from_bits(format, bits.to_u128().unwrap_or(0))),
        None => push_int(text, bits),
    }
}
