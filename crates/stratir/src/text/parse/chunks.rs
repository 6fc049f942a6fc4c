//! Reading the ops of a module in parallel.
//!
//! Where an op ends cannot be known without parsing it, so the boundaries of chunks are guessed from indentation. A
//! chunk counts only if the one before it ended exactly at its start. At the first that does not, or that has an
//! error, the sequential parser takes over, so the result and the errors never depend on the guess.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::late_aliases::LateAliases;
use super::{Parser, Reader};
use crate::ir::ROOT;
use crate::ir::unit::NONE;
use crate::{Diagnostic, Ir, Op, parallel};

/// Less text than this is not worth a task.
const SMALLEST_CHUNK: usize = 64 << 10;
/// Functions differ in size, so many small chunks keep the threads busy to the end.
const CHUNKS_PER_THREAD: usize = 24;
/// A search scans the rest of the file, so one for each of many nested modules would take quadratic time.
const MOST_SEARCHES: u32 = 3;

/// What a reader has tried to read ahead of its place.
pub(super) struct ReadAhead<'a> {
    /// How often the rest of the file was searched for chunks.
    searches: u32,
    late_aliases: Option<LateAliases<'a>>,
}

impl<'a> ReadAhead<'a> {
    pub(super) fn new() -> Self {
        Self { searches: 0, late_aliases: None }
    }

    /// For the reader of a chunk, which looks no further.
    fn used_up() -> Self {
        Self { searches: MOST_SEARCHES, late_aliases: None }
    }

    pub(super) fn was_tried(&self) -> bool {
        self.searches > 0
    }

    /// Moves `parser` past the definitions that are next and returns true, if they were read ahead.
    pub(super) fn skip_late_aliases(&mut self, parser: &mut Parser<'a>) -> bool {
        self.late_aliases.take_if(|late| late.start() == parser.at).is_some_and(|late| late.hand_to(parser))
    }
}

/// Some ops that follow each other, in an `Ir` of their own.
struct Chunk {
    ir: Ir,
    ops: Vec<Op>,
    end: usize,
    warnings: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    /// Reads as many of the block's next ops as can be read in parallel. Returns whether that was any.
    pub(super) fn read_ahead(&mut self, block: u32) -> bool {
        let context = self.parser.context;
        let is_worthwhile = self.parser.rest().len() > 2 * SMALLEST_CHUNK && parallel::thread_count(context) > 1;
        // A chunk's reader knows no values, so there must be none that its ops could use.
        let is_possible = self.scope.unit == ROOT && self.scope.has_no_values();
        if !is_worthwhile || !is_possible || self.ahead.searches == MOST_SEARCHES {
            return false;
        }
        self.ahead.searches += 1;
        let starts = self.guess_starts();
        if starts.len() < 2 {
            return false;
        }
        for (chunk, &start) in self.read_chunks(&starts).into_iter().zip(&starts) {
            // The guess was right if all that was read so far ends just where this chunk began.
            let Some(chunk) = chunk.filter(|chunk| start == self.parser.at && self.has_room_for(chunk)) else { break };
            for op in self.ir.adopt(chunk.ir, &chunk.ops, ROOT) {
                let (context, root) = self.ir.split_mut(ROOT);
                root.link_op(context, op.0.index(), block, NONE);
            }
            self.warnings.extend(chunk.warnings);
            self.parser.at = chunk.end;
        }
        self.parser.at != starts[0]
    }

    /// Reads a chunk from each start up to the next, and meanwhile the late aliases.
    fn read_chunks(&mut self, starts: &[usize]) -> Vec<Option<Chunk>> {
        let guess = if self.ahead.late_aliases.is_none() { LateAliases::guess(&self.parser) } else { None };
        let limits = starts[1..].iter().copied().chain([self.parser.source.len()]);
        let jobs: Vec<_> = self.parser.forks(starts).into_iter().zip(limits).collect();
        let (context, default_dialect, region_depth) = (self.ir.context(), self.default_dialect, self.region_depth);
        // Nothing after a wrong guess counts, and in a deep nest each such chunk would read to the nest's end.
        let first_failure = AtomicUsize::new(usize::MAX);
        let read = |previous: &mut Option<Reader<'a>>, (parser, limit): (Parser<'a>, usize)| {
            if first_failure.load(Ordering::Relaxed) < limit {
                return None;
            }
            let mut reader = Reader::new(parser, Ir::new(Arc::clone(context)));
            if let Some(previous) = previous.take() {
                reader.inherit(previous);
            }
            let reader =
                previous.insert(Reader { default_dialect, region_depth, ahead: ReadAhead::used_up(), ..reader });
            let chunk = reader.chunk(limit);
            if chunk.as_ref().is_none_or(|chunk| chunk.end != limit) {
                first_failure.fetch_min(limit, Ordering::Relaxed);
            }
            chunk
        };
        let late_aliases = &mut self.ahead.late_aliases;
        let read_late_aliases = || {
            if let Some(guess) = guess {
                *late_aliases = guess.read();
            }
        };
        parallel::map_after(context, read_late_aliases, jobs, || None, read)
    }

    /// Takes over what the reader of an earlier chunk has learnt, and the room in its tables.
    fn inherit(&mut self, earlier: Self) {
        self.templates = earlier.templates;
        self.parser.memo = earlier.parser.memo;
        self.spare_scope = earlier.spare_scope;
        self.spare_unit = earlier.spare_unit;
    }

    fn has_room_for(&self, chunk: &Chunk) -> bool {
        let root = chunk.ir.unit(ROOT);
        self.ir.unit_count() + chunk.ir.unit_count() < crate::limits::MAX_FUNCTIONS
            && self.check_room(root.ops.len().max(root.values.len()).max(root.blocks.len())).is_ok()
    }

    /// Evenly spread lines that are indented like the next op, and start like an op with no results.
    fn guess_starts(&self) -> Vec<usize> {
        let (parser, bytes) = (&self.parser, self.parser.source.as_bytes());
        let Some(newline) = memchr::memrchr(b'\n', &bytes[..parser.at]).or((parser.at == 0).then_some(0)) else {
            return Vec::new();
        };
        // A newline, and the indentation of the next op.
        let line_break = if parser.at == 0 { b"\n" } else { &bytes[newline..parser.at] };
        let finder = memchr::memmem::Finder::new(line_break);
        let size =
            (parser.rest().len() / (CHUNKS_PER_THREAD * parallel::thread_count(parser.context))).max(SMALLEST_CHUNK);
        let next = |&previous: &usize| {
            let from = previous + size;
            let mut starts = finder.find_iter(bytes.get(from..)?).map(|found| from + found + line_break.len());
            starts.find(|&start| parser.byte_at(start).is_ascii_alphabetic() || parser.byte_at(start) == b'"')
        };
        std::iter::successors(Some(parser.at), next).collect()
    }

    /// Reads ops up to `limit`. Ops that share values or blocks with others outside the chunk are left to the
    /// sequential parser.
    fn chunk(&mut self, limit: usize) -> Option<Chunk> {
        let (_, block) = self.top_block();
        let read = self.in_region(|reader| {
            // These start the block's end, another block, an alias, the file's metadata, or an op with results.
            let ends_chunk = |next: u8| matches!(next, b'}' | b'^' | b'#' | b'!' | b'{' | b'%');
            while reader.parser.at < limit && !ends_chunk(reader.parser.peek()) {
                reader.op(block)?;
            }
            Ok(())
        });
        read.ok().filter(|()| self.scope.has_no_values())?;
        let ops = self.ir.unit(ROOT).block(block).ops(&self.ir).collect();
        let empty = Ir::new(Arc::clone(self.ir.context()));
        let (ir, warnings) = (std::mem::replace(&mut self.ir, empty), std::mem::take(&mut self.warnings));
        Some(Chunk { ir, ops, end: self.parser.at, warnings })
    }
}
