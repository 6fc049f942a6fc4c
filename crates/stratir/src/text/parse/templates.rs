//! Reading an op whose line was seen before, with other names of values and blocks.
//!
//! A template is a line with holes where those names are, and the op that the line gave. It is made only for an op
//! whose syntax is [context-free](crate::traits::ContextFree), and only if the parser read exactly that line and took
//! exactly those holes as its operands and successors. So following a template gives what parsing would.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{OperandName, Reader};
use crate::builtin::DictionaryAttr;
use crate::ir::NewOp;
use crate::text::pool::{Pool, Span};
use crate::text::{IN_KEYWORD, IN_SUFFIX, starts_keyword};
use crate::{Location, Op, OpKind, Result, Type};

const MOST_HOLES: usize = 24;
/// Input in which nothing repeats would otherwise fill memory with templates.
const MOST_TEMPLATES: usize = 1 << 13;

/// The line that is being read, from the op's name on and without a trailing `loc(#alias)`.
#[derive(Default)]
struct Line<'a> {
    /// The text around the holes, each with the sigil of the hole after it, and then the sort of thing that follows the
    /// line. That counts because an op's syntax may go on in the next line.
    pieces: Vec<&'a [u8]>,
    holes: Vec<Range<usize>>,
    /// Where the next thing starts.
    next: usize,
    /// Where the line ends in the text.
    end: usize,
    hash: u64,
}

/// One use of a hole. They are kept in the parser's order, so that the same error is found first.
#[derive(Clone, Copy)]
enum Fill {
    Operand { hole: u8, index: u8, number: u32, ty: Type },
    Successor { hole: u8, index: u8 },
}

struct Template {
    hash: u64,
    default_dialect: &'static str,
    pieces: Span,
    fills: Span,
    kind: OpKind,
    operand_count: u32,
    words: Span,
    result_types: SmallVec<[Type; 2]>,
    attributes: Option<DictionaryAttr>,
}

/// A name that the parser looked up, with the index of the value or block that it found.
#[derive(Clone, Copy)]
pub(super) enum Mention {
    Value(OperandName, Type, u32),
    Block(usize, u32),
}

#[derive(Default)]
pub(super) struct Templates<'a> {
    known: HashTable<Template>,
    pools: Pools<'a>,
    line: Line<'a>,
}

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
                return false;
            }
            line.holes.push(stop..from);
        };
        let last = &bytes[from..line.end];
        let (last, follower): (_, &[u8]) = match without_location(last) {
            Some(last) => {
                line.next = from + last.len() + 1;
                (last, b" loc")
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
        if let Some(template) = is_usable.then(|| known.find(line.hash, is_it)).flatten() {
            self.parser.stay_on_line_until(line.end);
            let op = self.follow(template, pools, line, location);
            self.templates = Some(templates);
            return op;
        }
        self.templates = Some(templates);
        self.mentions.clear();
        let (warnings, read) = (self.warnings.len(), self.spelled_op(location)?);
        if is_usable && read.is_context_free && self.warnings.len() == warnings {
            self.remember(read.op, read.end);
        }
        Ok(read.op)
    }

    #[inline]
    fn follow(&mut self, template: &Template, pools: &Pools<'a>, line: &Line<'a>, location: Location) -> Result<Op> {
        let (mut targets, fills, words) = ([0; MOST_HOLES], &pools.fills[template.fills], &pools.words[template.words]);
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

    /// Keeps the line that was just read as `op`, if its text ended at `end`.
    fn remember(&mut self, op: Op, end: usize) -> Option<()> {
        let (Templates { known, pools, line }, (unit, record)) =
            (&mut **self.templates.as_mut()?, self.ir.op_record(op));
        let (operands, successors) = (&unit.uses[record.operand_uses()], &unit.uses[record.successor_uses()]);
        let count = operands.len() + successors.len();
        if record.region_count > 0 || end != line.next || count != line.holes.len() || count != self.mentions.len() {
            return None;
        }
        // Each hole must lead to a place of its own. That cannot be told where one value is used twice.
        let (mut holes_seen, mut places_seen) = (0u32, 0u32);
        let mut claim = |start: usize, place: Option<usize>| {
            let (hole, place) = (line.holes.iter().position(|hole| hole.start == start)?, place?);
            let is_new = holes_seen >> hole & 1 == 0 && places_seen >> place & 1 == 0;
            (holes_seen, places_seen) = (holes_seen | 1 << hole, places_seen | 1 << place);
            is_new.then_some((hole as u8, place as u8))
        };
        let fills = self.mentions.iter().map(|&mention| match mention {
            Mention::Value(name, ty, value) => {
                let (hole, index) = claim(name.start, operands.iter().position(|operand| operand.target == value))?;
                Some(Fill::Operand { hole, index, number: name.number, ty })
            }
            Mention::Block(start, block) => {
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
    inside[..=inside.iter().rposition(|&byte| !IN_SUFFIX[usize::from(byte)])?].strip_suffix(b" loc(#")
}

/// As much of `text` as a parser may look at to learn that its op has ended. The names of ops are all alike.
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
        _ => &text[..text.len().min(3)],
    }
}
