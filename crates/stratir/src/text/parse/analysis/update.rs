//! Following an edit by reading again only the ops that it touches.
//!
//! The ops directly in a module share nothing but aliases and symbols. So the reader starts at one that lies before the
//! edit, and stops at the first after it that starts where one did before. Where that does not work out, or the ops
//! share more, all is read again.

use std::ops::Range;
use std::sync::Arc;

use super::layout::Layout;
use super::spans::{Record, Subject, inside, siblings};
use super::tokens::{Tokens, indent_at, line_end};
use super::{Analysis, Recovery, analyze};
use crate::ir::ROOT;
use crate::ir::unit::NONE;
use crate::text::parse::{Parser, Reader};
use crate::traits::flag;
use crate::{Context, Ir, Op};

/// A context frees nothing, so it is replaced once this many times the text's length was read into it.
const MOST_REREADINGS: usize = 16;

/// The bytes in which two texts differ.
struct Edit {
    start: usize,
    old_end: usize,
    new_end: usize,
}

impl Edit {
    fn between(old: &str, new: &str) -> Self {
        /// Slices are compared much faster than single bytes.
        const STRIDE: usize = 1 << 10;
        fn equal_length<'a>(pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum()
        }
        let (old_bytes, new_bytes) = (old.as_bytes(), new.as_bytes());
        let mut start = 0;
        for stride in [STRIDE, 1] {
            start += equal_length(old_bytes[start..].chunks(stride).zip(new_bytes[start..].chunks(stride)));
        }
        let start = old.floor_char_boundary(start);
        let mut tail = 0;
        for stride in [STRIDE, 1] {
            let (old, new) = (&old_bytes[start..old.len() - tail], &new_bytes[start..new.len() - tail]);
            tail += equal_length(old.rchunks(stride).zip(new.rchunks(stride)));
        }
        let old_end = old.ceil_char_boundary(old.len() - tail);
        Self { start, old_end, new_end: new.len() - (old.len() - old_end) }
    }

    /// Where an offset is after the edit. One inside the edit means nothing.
    fn moved(&self, offset: usize) -> usize {
        if offset >= self.old_end { offset - self.old_end + self.new_end } else { offset }
    }

    fn move_records(&self, records: &mut [Record]) {
        for record in records {
            record.range = self.moved(record.range.start)..self.moved(record.range.end);
            record.name = self.moved(record.name.start)..self.moved(record.name.end);
        }
    }
}

/// The innermost module around an edit.
struct Table {
    op: Op,
    /// The records of its op and region, and of those around them.
    around: Vec<usize>,
    /// The records directly in it.
    members: Vec<usize>,
    /// The end of all records in it.
    records_end: usize,
    /// Its text, without the braces.
    text: Range<usize>,
}

impl Analysis {
    /// Makes this the analysis of `text`. If that differs from the last only in a few functions, only they are read.
    ///
    /// `new_context` is called when all is read again. That also happens now and then to free what the context has kept
    /// of earlier texts.
    pub fn update<C: Into<Arc<Context>>>(&mut self, text: &str, new_context: impl FnOnce() -> C) {
        if text == self.text {
            return;
        }
        let edit = Edit::between(&self.text, text);
        if self.move_past_comments(text, &edit).is_some() {
            return;
        }
        let may_reuse = !self.is_entangled && self.bytes_reread < MOST_REREADINGS * text.len();
        if !may_reuse || self.reread(text, edit).is_none() {
            // Freeing the old IR first halves the peak of memory.
            (self.ir, self.records) = (Ir::new(Arc::clone(self.ir.context())), Vec::new());
            *self = analyze(new_context(), text);
        }
    }

    /// Follows an edit that leaves only spaces and comments between two things at the top of the text, if it is one.
    fn move_past_comments(&mut self, text: &str, edit: &Edit) -> Option<()> {
        let tops = || siblings(&self.records, 0..self.records.len());
        let next = tops().find(|&top| self.records[top].range.end > edit.start).unwrap_or(self.records.len());
        let start = tops().take_while(|&top| top < next).last().map_or(0, |top| self.records[top].range.end);
        let end = self.records.get(next).map_or(self.text.len(), |record| record.range.start);
        // Recovery goes by the layout, and so may not come to the same guess.
        if edit.old_end > end || !self.syntax_problems.is_empty() {
            return None;
        }
        let next_code = Tokens::new(text, start).code().next().map_or(text.len(), |token| token.range().start);
        let joins_two = start > 0 && next_code == start && next_code < text.len();
        if next_code != edit.moved(end) || joins_two {
            return None;
        }
        edit.move_records(&mut self.records[next..]);
        self.follow(text, edit);
        Some(())
    }

    /// The last step of an update.
    fn follow(&mut self, text: &str, edit: &Edit) {
        self.text.replace_range(edit.start..edit.old_end, &text[edit.start..edit.new_end]);
        self.verify();
    }

    /// After it has given nothing, the analysis is of no more use.
    fn reread(&mut self, text: &str, edit: Edit) -> Option<()> {
        // An error before the edit may be due to text that the edit has changed.
        let evidence = self.syntax_problems.iter().map(|syntax| &syntax.evidence);
        let from = evidence.filter(|seen| seen.end >= edit.start).map(|seen| seen.start).fold(edit.start, usize::min);
        let table = self.table_around(from..edit.old_end)?;
        let starts: Vec<_> = table.members.iter().map(|&member| self.records[member].range.start).collect();
        // Where an op ends depends on the line after it.
        let first = starts.partition_point(|&start| line_end(&self.text, start) < from).saturating_sub(1);
        let start = starts.get(first).copied().filter(|&start| start <= from).unwrap_or(table.text.start);
        let after_edit = line_end(&self.text, edit.old_end);
        let mut last = starts.partition_point(|&start| start <= after_edit);
        let stop = |member: usize| starts.get(member).copied().unwrap_or(table.text.end);

        let context = Arc::clone(self.ir.context());
        let ir = std::mem::replace(&mut self.ir, Ir::new(Arc::clone(&context)));
        let mut reader =
            Reader::with_recovery(&context, ir, text, start..edit.moved(stop(last)), self.bytes_reread + 1);
        self.prepare(&mut reader, &table, &edit, start);
        let (region, block) = reader.top_block();
        let mut arrived = false;
        reader.in_region_with_recovery(region, true, |reader| {
            loop {
                while last < starts.len() && edit.moved(stop(last)) < reader.parser.at {
                    last += 1;
                }
                arrived = edit.moved(stop(last)) == reader.parser.at;
                let is_no_op = matches!(reader.parser.peek(), b'^' | b'#' | b'!') || reader.parser.at("{-#");
                if arrived || is_no_op || reader.parser.at > edit.moved(table.text.end) || reader.at_region_end() {
                    break;
                }
                reader.op_with_recovery(block);
            }
        });
        let window = start..stop(last);
        let has_local_braces = self.unmatched_braces.iter().all(|offset| window.contains(offset));
        if !arrived || !has_local_braces || reader.recovery().is_entangled() {
            return None;
        }
        if reader.parser.file.has_pending_locations.load(std::sync::atomic::Ordering::Relaxed) {
            self.define_aliases(&mut reader.parser, &edit, window.end..self.text.len());
        }
        reader.complete(block);
        self.ir = reader.ir;
        self.replace_ops(&table, first..last, block)?;
        self.replace_notes(&table, first..last, window.clone(), &edit, *reader.recovery?);
        self.bytes_reread += edit.moved(window.end) - window.start + 1;
        self.follow(text, &edit);
        Some(())
    }

    fn table_around(&self, range: Range<usize>) -> Option<Table> {
        let (records, ir) = (&self.records, &self.ir);
        let (mut op, mut around, mut held, mut text) = (self.root, Vec::new(), 0..records.len(), 0..self.text.len());
        let inner_table = |member: usize| {
            let op = records[member].op().filter(|op| op.has(ir, flag::SYMBOL_TABLE) && op.region_count(ir) == 1)?;
            let region = records.get(member + 1).filter(|next| matches!(next.subject, Subject::Region))?;
            if self.unmatched_braces.contains(&region.range.start) {
                return None;
            }
            let is_inside = line_end(&self.text, region.range.start) < range.start && range.end < region.range.end;
            // A region that was empty has no block.
            (is_inside && region.held > 0).then(|| (member, op, region.range.start + 1..region.range.end - 1))
        };
        let covers = |&member: &usize| records[member].range.contains(&range.start);
        while let Some(inner) = siblings(records, held.clone()).find(covers).and_then(inner_table) {
            around.extend([inner.0, inner.0 + 1]);
            (op, held, text) = (inner.1, inside(records, inner.0 + 1), inner.2);
        }
        let members: Vec<_> = siblings(records, held.clone()).collect();
        (!members.is_empty()).then_some(Table { op, around, members, records_end: held.end, text })
    }

    /// Makes `reader` as one that has come to `start` in `table` from the start of the text.
    fn prepare(&self, reader: &mut Reader<'_>, table: &Table, edit: &Edit, start: usize) {
        reader.parser.file = Arc::clone(&self.file);
        self.define_aliases(&mut reader.parser, edit, 0..start);
        reader.default_dialect = table.op.info(&reader.ir).definition.default_dialect;
        reader.region_depth = table.around.len() / 2;
        if let [.., owner, _] = table.around[..] {
            let (text, owner_start) = (reader.parser.source, self.records[owner].range.start);
            let first = reader.parser.after_spaces(table.text.start);
            reader.recovery().region.layout = Layout::new(text, indent_at(text, owner_start), first);
        }
    }

    /// Gives `parser` the aliases that were defined in `range`, which is outside the edit.
    fn define_aliases(&self, parser: &mut Parser<'_>, edit: &Edit, range: Range<usize>) {
        let (text, aliases) = (parser.source, Arc::make_mut(&mut parser.aliases));
        for record in siblings(&self.records, 0..self.records.len()).map(|index| &self.records[index]) {
            if let Subject::Alias(Some(alias)) = record.subject
                && range.contains(&record.range.start)
            {
                let start = edit.moved(record.name.start);
                aliases.insert(&text[start..start + record.name.len()], alias);
            }
        }
    }

    /// Puts the ops of `block` in place of these members of `table`, if those are all ops.
    fn replace_ops(&mut self, table: &Table, members: Range<usize>, block: u32) -> Option<()> {
        let op_of = |&member: &usize| self.records[member].op().map(|op| op.0.index());
        let old: Vec<_> = table.members[members.clone()].iter().map(op_of).collect::<Option<_>>()?;
        let next = table.members[members.end..].iter().find_map(op_of).unwrap_or(NONE);
        let body = table.op.region_at(&self.ir, 0).entry(&self.ir)?.0.index();
        self.ir.destroy(ROOT, &old, &[]);
        let (context, root) = self.ir.split_mut(ROOT);
        for op in root.ops_of(block).collect::<Vec<_>>() {
            root.unlink_op(context, op);
            root.link_op(context, op, body, next);
        }
        self.ir.note_control_flow_edit();
        Some(())
    }

    /// Puts what `new` has noted in place of what was noted of these members of `table`, whose text was `window`.
    fn replace_notes(
        &mut self,
        table: &Table,
        members: Range<usize>,
        window: Range<usize>,
        edit: &Edit,
        new: Recovery<'_>,
    ) {
        let record_of = |member: usize| table.members.get(member).copied().unwrap_or(table.records_end);
        let old = record_of(members.start)..record_of(members.end);
        for &index in &table.around {
            let record = &mut self.records[index];
            record.range.end = edit.moved(record.range.end);
            record.held = record.held - old.len() + new.records.len();
        }
        edit.move_records(&mut self.records[old.end..]);
        self.records.splice(old, new.records);

        self.syntax_problems.retain(|syntax| !window.contains(&syntax.evidence.start));
        for syntax in &mut self.syntax_problems {
            syntax.problem.map_offsets(&|offset| edit.moved(offset));
            syntax.evidence = edit.moved(syntax.evidence.start)..edit.moved(syntax.evidence.end);
        }
        self.syntax_problems.extend(new.problems);
        self.unmatched_braces = new.unmatched_braces;
    }
}
