//! Reading an op whose line was seen before, with other names of values and blocks.
//!
//! Before an op is parsed, the rest of its line is cut into *holes*, which are the names after `%` and `^`, and the
//! *pieces* around them:
//!
//! ```text
//! %5 = arith.addi %3, %4 : i32 loc(#loc9)      pieces: `arith.addi %`, `, %`, ` : i32`, and what follows, ` loc`
//!                 ^^  ^^                       holes:  `%3`, `%4`
//! ```
//!
//! The first line with these pieces is parsed by the op's syntax, while the reader notes each name that it looks up. The
//! *template* keeps the op that came of it, and which operand or successor each hole became. A later line with the same
//! pieces is not parsed: its own names are looked up, and the op is copied around them. The names of results and the
//! location are no part of a template, and are read as usual.
//!
//! That gives what parsing would, errors too, because a template is made only if:
//!
//! - the op's syntax is [context-free](crate::traits::ContextFree), so the same text gives the same op;
//! - the parser took exactly that line, made no regions, and gave no warning;
//! - it looked up each hole once and nothing else. So a `%` in a string or a comment, which is cut out like any other,
//!   rules a template out.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{OperandName, Reader};
use crate::builtin::DictionaryAttr;
use crate::ir::NewOp;
use crate::text::pool::{Pool, Span};
use crate::text::{IN_KEYWORD, IN_SUFFIX, starts_keyword};
use crate::traits::flag;
use crate::{Location, Op, OpKind, Result, Type};

/// A line with more is parsed as usual. The holes of a line must fit the bits of a `u32`.
const MOST_HOLES: usize = 24;
/// Input in which nothing repeats would otherwise fill memory with templates.
const MOST_TEMPLATES: usize = 1 << 13;

/// What stands in a line's pieces for its ` loc(#alias)`.
const LOCATION_FOLLOWS: &[u8] = b" loc";
/// The longest punctuation has this many bytes, as `...` and `{-#` do.
const LONGEST_PUNCTUATION: usize = 3;

/// The line that is being read, from the op's name on and without a trailing `loc(#alias)`.
#[derive(Default)]
struct Line<'a> {
    /// The text around the holes, each with the sigil of the hole after it, and then the sort of thing that follows the
    /// line. That counts because an op's syntax may go on in the next line.
    pieces: Vec<&'a [u8]>,
    holes: Vec<Range<usize>>,
    /// Where the location starts or, with none, the first thing after the line.
    next: usize,
    /// Where the line ends in the text.
    end: usize,
    /// That of the pieces.
    hash: u64,
}

impl Line<'_> {
    fn repeats_name(&self, source: &str) -> bool {
        let name = |index: usize| &source.as_bytes()[self.holes[index].clone()];
        (1..self.holes.len()).any(|index| (0..index).any(|earlier| name(earlier) == name(index)))
    }
}

/// One use of a hole. They are kept in the parser's order, so that the same error is found first.
#[derive(Clone, Copy)]
enum Fill {
    /// The hole names the operand `index`, which must have the type `ty`. `number` is the 1 of `%pair#1`.
    Operand { hole: u8, index: u8, number: u32, ty: Type },
    /// The hole names a successor, whose `index` counts on from the operands.
    Successor { hole: u8, index: u8 },
}

/// The pieces of a line, and all of its op that does not depend on the holes.
struct Template {
    hash: u64,
    /// That of the region around the op, on which the meaning of a name with no prefix depends.
    default_dialect: &'static str,
    pieces: Span,
    fills: Span,
    kind: OpKind,
    /// Whether a name that comes twice may be one operand, as in the subscript `[%i, %i]`.
    merges_names: bool,
    operand_count: u32,
    /// The properties.
    words: Span,
    result_types: SmallVec<[Type; 2]>,
    attributes: Option<DictionaryAttr>,
}

/// A name that the parser looked up, with the index of the value or block that it found.
#[derive(Clone, Copy)]
pub(super) enum Mention {
    Value { name: OperandName, ty: Type, value: u32 },
    Block { start: usize, block: u32 },
}

#[derive(Default)]
pub(super) struct Templates<'a> {
    known: HashTable<Template>,
    pools: Pools<'a>,
    line: Line<'a>,
}

/// The lists that the spans of templates point into.
#[derive(Default)]
struct Pools<'a> {
    pieces: Pool<&'a [u8]>,
    fills: Pool<Fill>,
    words: Pool<u32>,
}

impl<'a> Reader<'a> {
    /// Splits the rest of the line. Returns false if it is of no use as a template.
    #[inline]
    fn scan(&self, line: &mut Line<'a>) -> bool {
        let (parser, bytes) = (&self.parser, self.parser.source.as_bytes());
        // Scanning a line once for each of its ops would take quadratic time.
        if parser.at < line.end {
            return false;
        }
        line.pieces.clear();
        line.holes.clear();
        let mut from = parser.at;
        line.end = loop {
            let Some(stop) = memchr::memchr3(b'%', b'^', b'\n', &bytes[from..]).map(|length| from + length) else {
                break bytes.len();
            };
            if bytes[stop] == b'\n' {
                break stop;
            } else if line.holes.len() == MOST_HOLES {
                line.end = memchr::memchr(b'\n', &bytes[stop..]).map_or(bytes.len(), |length| stop + length);
                return false;
            }
            line.pieces.push(&bytes[from..=stop]);
            from = parser.suffix_end(stop);
            if from == stop + 1 {
                // A sigil with no name after it.
                return false;
            }
            line.holes.push(stop..from);
        };
        let last = &bytes[from..line.end];
        let (last, follower): (_, &[u8]) = match without_location(last) {
            Some(last) => {
                line.next = from + last.len() + 1;
                (last, LOCATION_FOLLOWS)
            }
            None => {
                line.next = parser.after_spaces(line.end);
                (last, sort_of_next(&bytes[line.next..]))
            }
        };
        line.pieces.extend([last, follower]);
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        line.pieces.iter().for_each(|piece| hasher.write(piece));
        line.hash = hasher.finish();
        true
    }

    /// Reads the op whose name is next, and leaves it detached.
    #[inline]
    pub(super) fn op_after_names(&mut self) -> Result<Op> {
        let location = self.parser.location_at(self.parser.at);
        // They are taken out, so that the reader can look names up while they are borrowed.
        let Some(mut templates) = self.templates.take() else {
            self.mentions.clear();
            return self.spelled_op(location).map(|read| read.op);
        };
        let Templates { known, pools, line } = &mut *templates;
        let is_usable = self.scan(line);
        let is_it = |template: &Template| {
            pools.pieces[template.pieces] == line.pieces[..]
                && std::ptr::eq(template.default_dialect, self.default_dialect)
        };
        let template = is_usable.then(|| known.find(line.hash, is_it)).flatten();
        if let Some(template) = template.filter(|found| !found.merges_names || !line.repeats_name(self.parser.source)) {
            self.parser.stay_on_line_until(line.end);
            let op = self.follow(template, pools, line, location);
            self.templates = Some(templates);
            return op;
        }
        // They go back first, since the ops in this one's regions use them too.
        self.templates = Some(templates);
        self.mentions.clear();
        let warnings = self.warnings.len();
        let read = self.spelled_op(location)?;
        if is_usable && read.is_context_free && self.warnings.len() == warnings {
            self.remember(read.op, read.end);
        }
        Ok(read.op)
    }

    /// Makes the template's op with the names in the holes of `line`, and moves past that line.
    #[inline]
    fn follow(&mut self, template: &Template, pools: &Pools<'a>, line: &Line<'a>, location: Location) -> Result<Op> {
        let (fills, words) = (&pools.fills[template.fills], &pools.words[template.words]);
        // The values that are its operands, and then the blocks that are its successors.
        let mut targets = [0; MOST_HOLES];
        for &fill in fills {
            match fill {
                Fill::Operand { hole, index, number, ty } => {
                    let hole = &line.holes[usize::from(hole)];
                    let name = OperandName { start: hole.start, length: hole.len() as u32, number };
                    targets[usize::from(index)] = self.value_named(name, ty)?;
                }
                Fill::Successor { hole, index } => {
                    targets[usize::from(index)] = self.label_at(line.holes[usize::from(hole)].clone()).block;
                }
            }
        }
        self.parser.at = line.next;
        let location = self.parser.optional_location()?.unwrap_or(location);
        self.check_room(template.result_types.len())?;
        let (operands, successors) = targets[..fills.len()].split_at(template.operand_count as usize);
        let Template { kind, attributes, ref result_types, .. } = *template;
        let unit = self.ir.unit_mut(self.scope.unit);
        let new = NewOp { kind, location, attributes, words, result_types, operands, successors, region_count: 0 };
        let index = unit.add_op(&new);
        Ok(unit.op(index))
    }

    /// Keeps the line that was just read as `op`, unless that breaks a rule for templates. Its text ended at `end`.
    fn remember(&mut self, op: Op, end: usize) -> Option<()> {
        let Templates { known, pools, line } = &mut **self.templates.as_mut()?;
        let (unit, record) = self.ir.op_record(op);
        let (operands, successors) = (&unit.uses[record.operand_uses()], &unit.uses[record.successor_uses()]);
        let count = operands.len() + successors.len();
        if record.region_count > 0 || end != line.next || count != line.holes.len() || count != self.mentions.len() {
            return None;
        }
        let merges_names = op.has(&self.ir, flag::RESTRICTS_OPERANDS);
        if merges_names && line.repeats_name(self.parser.source) {
            return None;
        }
        // The syntax may put its operands in any order, so each mention's place is found by what it names. Each hole must
        // lead to a place of its own, which cannot be told where one value is used twice. These are sets of bits.
        let (mut holes_seen, mut places_seen) = (0u32, 0u32);
        let mut claim = |start: usize, place: Option<usize>| {
            let (hole, place) = (line.holes.iter().position(|hole| hole.start == start)?, place?);
            let is_new = holes_seen >> hole & 1 == 0 && places_seen >> place & 1 == 0;
            holes_seen |= 1 << hole;
            places_seen |= 1 << place;
            is_new.then_some((hole as u8, place as u8))
        };
        let fills = self.mentions.iter().map(|&mention| match mention {
            Mention::Value { name, ty, value } => {
                let (hole, index) = claim(name.start, operands.iter().position(|operand| operand.target == value))?;
                Some(Fill::Operand { hole, index, number: name.number, ty })
            }
            Mention::Block { start, block } => {
                let place = successors.iter().position(|edge| edge.target == block).map(|at| operands.len() + at);
                claim(start, place).map(|(hole, index)| Fill::Successor { hole, index })
            }
        });
        let fills: SmallVec<[_; 8]> = fills.collect::<Option<_>>()?;
        if known.len() >= MOST_TEMPLATES {
            known.clear();
            pools.pieces.clear();
            pools.fills.clear();
            pools.words.clear();
        }
        let template = Template {
            fills: pools.fills.add(&fills),
            hash: line.hash,
            default_dialect: self.default_dialect,
            pieces: pools.pieces.add(&line.pieces),
            kind: record.kind,
            merges_names,
            operand_count: record.operand_count,
            words: pools.words.add(&unit.words[record.property_words()]),
            result_types: unit.values[record.result_values()].iter().map(|result| result.ty).collect(),
            attributes: record.attributes,
        };
        known.insert_unique(line.hash, template, |template| template.hash);
        Some(())
    }
}

/// The text before a final ` loc(#alias)`, if there is one.
#[inline]
fn without_location(text: &[u8]) -> Option<&[u8]> {
    let inside = text.trim_ascii_end().strip_suffix(b")")?;
    let sigil = inside.iter().rposition(|&byte| !IN_SUFFIX[usize::from(byte)])?;
    inside[..=sigil].strip_suffix(b" loc(#")
}

/// As much of `text` as a parser may look at to learn that its op has ended. Words with a dot are the names of ops, and
/// are all alike. Any other word may be a keyword of the op's syntax.
#[inline]
fn sort_of_next(text: &[u8]) -> &[u8] {
    match text.first() {
        Some(&first) if starts_keyword(first) => {
            match text.iter().position(|&byte| byte == b'.' || !IN_KEYWORD[usize::from(byte)]) {
                Some(end) if text[end] == b'.' => b".",
                end => &text[..end.unwrap_or(text.len())],
            }
        }
        Some(b'%' | b'^' | b'}' | b'"') => &text[..1],
        _ => &text[..text.len().min(LONGEST_PUNCTUATION)],
    }
}
