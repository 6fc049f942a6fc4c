//! The loops over a file's ops, regions and blocks that go on after an error.

use std::ops::Range;

use super::layout::Layout;
use super::recovery::{OpenOp, OpenRegion};
use super::spans::Subject;
use super::tokens::{code_end, indent_at};
use crate::ir::unit::NONE;
use crate::limits::MAX_NESTING;
use crate::text::parse::{Reader, RegionArgument};
use crate::{Diagnostic, Op, Region, Result, with_stack};

/// What is known of the arguments of an entry block that are written before its region.
#[derive(Clone, Copy)]
pub(super) enum Entry<'e> {
    Typed(&'e [RegionArgument]),
    /// The names that an op whose text is wrong may have meant for them.
    Guessed(&'e [Range<usize>]),
}

impl Reader<'_> {
    pub(super) fn file_with_recovery(&mut self, region: u32, block: u32) {
        self.in_region_with_recovery(region, true, |reader| {
            while !reader.parser.at_end() {
                match reader.parser.peek() {
                    b'#' | b'!' => reader.alias_with_recovery(),
                    _ if reader.parser.at("{-#") => reader.resources_with_recovery(),
                    _ => reader.op_with_recovery(block),
                }
            }
        });
    }

    fn alias_with_recovery(&mut self) {
        let (text, start) = (self.parser.source, self.parser.at);
        let name = start..self.parser.suffix_end(start);
        let (alias, end) = match self.parser.alias_definition() {
            Ok(()) => (self.parser.aliases.get(&text[name.clone()]), code_end(text, start..self.parser.at)),
            Err(error) => {
                let end = self.skip_header(start, &error).end;
                self.excuse(name.clone());
                (None, end)
            }
        };
        let index = self.recovery().open();
        self.recovery().close(index, start..end, name, Subject::Alias(alias));
    }

    fn resources_with_recovery(&mut self) {
        const CLOSE: &str = "#-}";
        let (text, start) = (self.parser.source, self.parser.at);
        if let Err(error) = self.parser.file_metadata(&mut self.external_resources) {
            self.report(&error);
            self.parser.advance_to(text[start..].find(CLOSE).map_or(text.len(), |at| start + at + CLOSE.len()));
        }
        let (index, end) = (self.recovery().open(), code_end(text, start..self.parser.at));
        self.recovery().close(index, start..end, start..start, Subject::Resources);
    }

    /// Reads one op or skips its text, and adds it or a placeholder to the end of `block`.
    pub(super) fn op_with_recovery(&mut self, block: u32) {
        let (text, start, unit) = (self.parser.source, self.parser.at, self.scope.unit);
        let open = OpenOp { indent: indent_at(text, start), unit, resume: start, ..OpenOp::default() };
        let (outer, index) = (std::mem::replace(&mut self.recovery().op, open), self.recovery().open());
        let (name, known_values) = (self.op_name(start), self.scope.values.entries().len());

        let (op, kind, end) = match self.try_op(block, name.clone()) {
            (Some(op), error) => {
                let resume = self.recovery().op.resume;
                let end = code_end(text, resume..self.parser.at);
                self.record_values(known_values);
                if let Some(error) = error {
                    // It is whole, but its results could not be given their names.
                    let problem = self.problem(&error, start);
                    self.report_problem(start..end, problem);
                    self.define_untyped_in(start..name.start);
                }
                (op, Some(op.kind(&self.ir)), end)
            }
            (None, error) => self.skip_op(block, start, name.clone(), &error.expect("an op was read or refused")),
        };
        for warning in std::mem::take(&mut self.warnings) {
            self.report(&warning);
        }
        self.recovery().close(index, start..end, name, Subject::Op { op, kind });
        if self.region_depth < MAX_NESTING && self.lacks_opening_brace(self.parser.at) {
            self.region_without_op(block);
        }
        self.recovery().op = outer;
    }

    /// Reads a region whose op has lost its first line, and was indented as the one that has just ended.
    fn region_without_op(&mut self, block: u32) {
        let (start, recovery) = (self.parser.at, self.recovery());
        recovery.op = OpenOp { indent: recovery.op.indent, unit: recovery.op.unit, resume: start, ..OpenOp::default() };
        let (index, error) =
            (recovery.open(), self.parser.error("this seems to be in a region, but no `{` starts one"));
        let (op, kind, end) = self.skip_op(block, start, start..start, &error);
        self.recovery().close(index, start..end, start..start, Subject::Op { op, kind });
    }

    /// Gives the op if it was made, and the error if there was one. After an error the reader is as before the op, but
    /// for its position.
    fn try_op(&mut self, block: u32, name: Range<usize>) -> (Option<Op>, Option<Diagnostic>) {
        let (unit, dialect, scopes) = (self.scope.unit, self.default_dialect, self.outer_scopes.len());
        let key = (&self.parser.source[name.clone()], dialect);
        if let Some(message) = self.recovery().unknown_ops.get(&key).cloned() {
            return (None, Some(self.parser.error_at(name.start, message)));
        }
        let last = |reader: &Self| reader.ir.unit(unit).blocks[block as usize].last;
        let before = last(self);
        let error = self.op(block).err();
        self.default_dialect = dialect;
        // The body of a function may have failed at its `{`.
        if let Some(scope) = self.outer_scopes.drain(scopes..).next() {
            self.scope = scope;
        }
        let op = (last(self) != before).then(|| self.ir.unit(unit).op(last(self)));
        match (op, &error) {
            (None, Some(error))
                if !name.is_empty()
                    && error.message().starts_with("unknown op")
                    && self.offset_of(error) == Some(name.start) =>
            {
                self.recovery().unknown_ops.insert(key, error.message().into());
            }
            // A function that lacks its `{` reads as a declaration.
            (Some(op), None) if op.results(&self.ir).is_empty() && self.lacks_body(op) => {
                self.ir.destroy(unit, &[op.0.index()], &[]);
                return (None, Some(self.parser.expected("`{`")));
            }
            _ => {}
        }
        (op, error)
    }

    fn lacks_body(&mut self, op: Op) -> bool {
        op.region_count(&self.ir) > 0
            && self.recovery().op.regions.is_empty()
            && self.lacks_opening_brace(self.parser.at)
    }

    /// Reads `{ ... }`. It fails only before the first op.
    pub(in crate::text::parse) fn region_with_recovery(
        &mut self,
        arguments: &[RegionArgument],
        holds_symbols: bool,
    ) -> Result<Region> {
        let start = self.parser.at;
        self.parser.expect("{")?;
        self.region_after_brace(start, Entry::Typed(arguments), holds_symbols)
    }

    /// Reads the rest of the region that starts at `start`, and gives it to the current op.
    pub(super) fn region_after_brace(&mut self, start: usize, entry: Entry<'_>, holds_symbols: bool) -> Result<Region> {
        self.parser.descend()?;
        self.region_depth += 1;
        let (text, first, unit) = (self.parser.source, self.parser.at, self.scope.unit);
        let region = self.ir.unit_mut(unit).allocate_region();
        let recovery = self.recovery();
        let layout = Layout::new(text, recovery.op.indent, first);
        let open = OpenRegion { layout, holds_symbols, lacks_dialect: recovery.op.is_unknown };
        let (outer, index) = (std::mem::replace(&mut recovery.region, open), recovery.open());
        let (is_outermost, mut end) = (recovery.op.unit != unit, start);
        self.in_region_with_recovery(region, is_outermost, |reader| {
            end = with_stack(|| reader.blocks_with_recovery(region, entry, start));
        });
        self.region_depth -= 1;
        self.parser.ascend();

        let region = self.ir.unit(unit).region(region);
        let recovery = self.recovery();
        recovery.close(index, start..end, start..start, Subject::Region);
        recovery.region = outer;
        recovery.op.regions.push(region);
        recovery.op.resume = end;
        Ok(region)
    }

    /// Whether the current region ends before the next thing, with its `}` or without.
    pub(super) fn at_region_end(&mut self) -> bool {
        self.parser.at_end()
            || self.lacks_closing_brace()
            || self.parser.at("}") && !self.is_stray_brace(self.parser.at)
    }

    /// Reads the blocks of the region that starts at `start`, and its `}`. Returns where it ends.
    fn blocks_with_recovery(&mut self, region: u32, entry: Entry<'_>, start: usize) -> usize {
        self.entry_with_recovery(region, entry);
        while !self.at_region_end() {
            if self.parser.at("^") {
                self.label_with_recovery(region);
            } else {
                let block = self.last_block(region);
                self.op_with_recovery(block);
            }
        }
        let next = self.parser.at;
        if !self.lacks_closing_brace() && self.parser.eat("}") {
            return next + 1;
        }
        let opening = self.parser.location_at(start);
        let error = self.parser.expected("`}`").with_note(self.parser.context, opening, "the region starts here");
        let problem = self.problem(&error, next);
        self.report_problem(start..next, problem);
        self.mend_braces(start, 1);
        let block = self.last_block(region);
        self.add_placeholder(block);
        next
    }

    /// The region's last block, which is made if it has none.
    fn last_block(&mut self, region: u32) -> u32 {
        match self.ir.unit(self.scope.unit).regions[region as usize].last {
            NONE => self.append_block(region),
            last => last,
        }
    }

    fn entry_with_recovery(&mut self, region: u32, entry: Entry<'_>) {
        let arguments = match entry {
            Entry::Typed(arguments) => arguments,
            Entry::Guessed(names) => return names.iter().for_each(|name| self.define_untyped(name.clone())),
        };
        let known_values = self.scope.values.entries().len();
        let error = self.unlabelled_entry(region, arguments).err();
        self.record_values(known_values);
        let Some(error) = error else { return };
        self.report(&error);
        for name in arguments.iter().map(|argument| argument.name) {
            self.define_untyped(name.start..name.start + name.length as usize);
        }
        let block = self.last_block(region);
        self.add_placeholder(block);
    }

    fn label_with_recovery(&mut self, region: u32) {
        let (text, start, known_values) = (self.parser.source, self.parser.at, self.scope.values.entries().len());
        let last = |reader: &Self| reader.ir.unit(reader.scope.unit).regions[region as usize].last;
        let (previous, header) = (last(self), self.block_header(region));
        let range = match &header {
            Ok(_) => start..code_end(text, start..self.parser.at),
            Err(error) => self.skip_header(start, error),
        };
        let (index, name) = (self.recovery().open(), start..self.parser.suffix_end(start));
        self.recovery().close(index, range.clone(), name, Subject::Block);
        self.record_values(known_values);
        if header.is_ok() {
            return;
        }
        self.define_untyped_in(range);
        if last(self) == previous {
            // It may have been no label at all, and then the block before it has not ended.
            if previous != NONE {
                self.add_placeholder(previous);
            }
            self.append_block(region);
        }
        self.add_placeholder(last(self));
    }
}
