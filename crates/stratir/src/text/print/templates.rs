//! Writing an op like one that was written before.
//!
//! Ops with one [fingerprint](Fingerprint) differ only in the names of their values and blocks. So the first is written by
//! its syntax, while the printer notes where it puts each name. Its text without those names is the *template* for the
//! others: for `arith.addi %0, %1 : i32` it is `arith.addi ,  : i32`, with a hole for each operand.

use std::ops::Range;

use smallvec::SmallVec;

use super::OpPrinter;
use crate::ir::{Fingerprint, FingerprintTable};
use crate::text::pool::{Pool, Span};
use crate::{Block, Op, Value};

/// The text that one printer keeps. Past this, it starts afresh.
const MOST_BYTES: usize = 1 << 20;
const LONGEST_TEMPLATE: usize = MOST_BYTES / 16;

/// A name in an op's text.
#[derive(Clone, Copy)]
pub(super) enum Mention {
    Value(Value),
    Block(Block),
}

struct Template {
    /// That of the region around the op, whose prefix its name may lack.
    default_dialect: &'static str,
    /// Where it starts and ends in the text of all templates.
    text: Range<u32>,
    holes: Span,
}

#[derive(Default)]
pub(super) struct Templates {
    known: FingerprintTable<Template>,
    /// The text of each, without the names.
    text: String,
    holes: Pool<Hole>,
    fingerprint: Fingerprint,
}

#[derive(Clone, Copy)]
struct Hole {
    /// Where the name goes in the text of all templates.
    at: u32,
    /// Whose name it is: an index among the op's operands and then its successors.
    index: u32,
}

impl OpPrinter<'_> {
    /// Writes an op that [can share its text](Self::can_share_text), from its name to its location.
    #[inline]
    pub(super) fn op_by_template(&mut self, op: Op) {
        let (unit, record) = self.ir.op_record(op);
        // They are taken out, so that the printer can write while they are borrowed.
        let mut templates = self.printer.templates.take().unwrap_or_default();
        if !templates.fingerprint.read(unit, record) {
            self.spelled_op(op);
        } else if let Some(template) = templates.known.get(&templates.fingerprint)
            && std::ptr::eq(template.default_dialect, self.default_dialect)
        {
            let mut from = template.text.start as usize;
            for &Hole { at, index } in &templates.holes[template.holes] {
                self.write(&templates.text[from..at as usize]);
                from = at as usize;
                let target = unit.uses[(record.uses + index) as usize].target;
                if index < record.operand_count {
                    self.value(unit.value(target))
                } else {
                    self.successor(unit.block(target))
                }
            }
            self.write(&templates.text[from..template.text.end as usize]);
        } else {
            self.spell_and_remember(op, &mut templates);
        }
        self.printer.templates = Some(templates);
    }

    fn spell_and_remember(&mut self, op: Op, templates: &mut Templates) {
        let start = self.printer.text.len();
        self.mentions = Some(Vec::with_capacity(8));
        self.spelled_op(op);
        let mentions = self.mentions.take().unwrap_or_default();
        if templates.text.len() > MOST_BYTES {
            (templates.known, templates.text, templates.holes) = Default::default();
        }
        if let Some(template) = self.template(op, start, &mentions, templates) {
            templates.known.insert(&templates.fingerprint, template);
        }
    }

    /// What was written for `op` from `start` on, if that holds for every op with its fingerprint.
    fn template(
        &self,
        op: Op,
        start: usize,
        mentions: &[(Range<usize>, Mention)],
        all: &mut Templates,
    ) -> Option<Template> {
        let (ir, written) = (self.ir, &self.printer.text);
        // A second line is indented for its place.
        if written.len() - start > LONGEST_TEMPLATE || written[start..].contains('\n') {
            return None;
        }
        // Where one value is two operands, there is no telling which of them a name stands for.
        let index = |(_, mention): &(_, Mention)| match *mention {
            Mention::Value(value) => only_position(op.operands(ir), value),
            Mention::Block(block) => Some(op.operands(ir).len() + only_position(op.successors(ir), block)?),
        };
        let indices: SmallVec<[_; 8]> = mentions.iter().map(index).collect::<Option<_>>()?;
        let (first, mut holes, mut from) = (all.text.len() as u32, SmallVec::<[_; 8]>::new(), start);
        for ((range, _), index) in mentions.iter().zip(indices) {
            all.text.push_str(&written[from..range.start]);
            from = range.end;
            holes.push(Hole { at: all.text.len() as u32, index: index as u32 });
        }
        all.text.push_str(&written[from..]);
        let (text, holes) = (first..all.text.len() as u32, all.holes.add(&holes));
        Some(Template { default_dialect: self.default_dialect, text, holes })
    }
}

fn only_position<T: PartialEq>(mut items: impl Iterator<Item = T>, wanted: T) -> Option<usize> {
    items.position(|item| item == wanted).filter(|_| items.all(|item| item != wanted))
}
