//! Writing an op whose shape was written before. Only the names of its values and blocks differ.

use std::ops::Range;

use smallvec::SmallVec;

use super::OpPrinter;
use crate::ir::{Shape, ShapeTable};
use crate::text::pool::{Pool, Span};
use crate::{Block, Op, Value};

/// The text that one printer keeps. Past this, it starts afresh.
const MOST_BYTES: usize = 1 << 20;

/// A name in an op's text.
#[derive(Clone, Copy)]
pub(super) enum Mention {
    Value(Value),
    Block(Block),
}

struct Template {
    default_dialect: &'static str,
    /// Where it starts and ends in the text of all templates.
    text: Range<u32>,
    holes: Span,
}

#[derive(Default)]
pub(super) struct Templates {
    known: ShapeTable<Template>,
    /// The text of each, without the names.
    text: String,
    /// Where each name goes in that text, with its index among the operands and then the successors.
    holes: Pool<(u32, u32)>,
    shape: Shape,
}

impl OpPrinter<'_> {
    /// Writes an op that has no regions and a context-free syntax, from its name to its location.
    #[inline]
    pub(super) fn op_by_shape(&mut self, op: Op) {
        let ((unit, record), mut templates) =
            (self.ir.op_record(op), self.printer.templates.take().unwrap_or_default());
        let has_shape = templates.shape.read(unit, record);
        match has_shape.then(|| templates.known.get(&templates.shape)).flatten() {
            Some(template) if std::ptr::eq(template.default_dialect, self.default_dialect) => {
                let mut written = template.text.start as usize;
                for &(at, index) in &templates.holes[template.holes] {
                    self.write(&templates.text[std::mem::replace(&mut written, at as usize)..at as usize]);
                    let target = unit.uses[(record.uses + index) as usize].target;
                    if index < record.operand_count {
                        self.value(unit.value(target))
                    } else {
                        self.successor(unit.block(target))
                    }
                }
                self.write(&templates.text[written..template.text.end as usize]);
            }
            _ if !has_shape => self.spelled_op(op),
            _ => {
                let start = self.printer.text.len();
                self.mentions = Some(Vec::with_capacity(8));
                self.spelled_op(op);
                let mentions = self.mentions.take().unwrap_or_default();
                if templates.text.len() > MOST_BYTES {
                    (templates.known, templates.text, templates.holes) = Default::default();
                }
                if let Some(template) = self.template(op, start, &mentions, &mut templates) {
                    templates.known.insert(&templates.shape, template);
                }
            }
        }
        self.printer.templates = Some(templates);
    }

    /// What was written for `op` from `start` on, if that holds for every op of its shape.
    fn template(
        &self,
        op: Op,
        start: usize,
        mentions: &[(Range<usize>, Mention)],
        all: &mut Templates,
    ) -> Option<Template> {
        let (ir, written) = (self.ir, &self.printer.text);
        // A second line is indented for its place.
        if written.len() - start > MOST_BYTES / 16 || written[start..].contains('\n') {
            return None;
        }
        let index = |(_, mention): &(_, Mention)| match *mention {
            Mention::Value(value) => only_position(op.operands(ir), value),
            Mention::Block(block) => Some(op.operands(ir).len() + only_position(op.successors(ir), block)?),
        };
        let indices: SmallVec<[_; 8]> = mentions.iter().map(index).collect::<Option<_>>()?;
        let (first, mut holes, mut from) = (all.text.len() as u32, SmallVec::<[_; 8]>::new(), start);
        for ((range, _), index) in mentions.iter().zip(indices) {
            all.text.push_str(&written[std::mem::replace(&mut from, range.end)..range.start]);
            holes.push((all.text.len() as u32, index as u32));
        }
        all.text.push_str(&written[from..]);
        let (text, holes) = (first..all.text.len() as u32, all.holes.add(&holes));
        Some(Template { default_dialect: self.default_dialect, text, holes })
    }
}

fn only_position<T: PartialEq>(mut items: impl Iterator<Item = T>, wanted: T) -> Option<usize> {
    items.position(|item| item == wanted).filter(|_| items.all(|item| item != wanted))
}
