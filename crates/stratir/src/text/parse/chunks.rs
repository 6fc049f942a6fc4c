//! Reading the ops of a module in parallel.
//!
//! Where an op ends cannot be known without parsing it, so the boundaries of chunks are guessed from indentation. A
//! chunk counts only if the one before it ended exactly at its start. At the first that does not, or that has an
//! error, the sequential parser takes over, so the result and the errors never depend on the guess.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Parser, Reader};
use crate::ir::ROOT;
use crate::ir::unit::NONE;
use crate::{Diagnostic, Ir, Op, parallel};

/// Less text than this is not worth a task.
const SMALLEST_CHUNK: usize = 64 << 10;
const CHUNKS_PER_THREAD: usize = 24;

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
        if !is_worthwhile || self.searches_left == 0 || self.scope.unit != ROOT || !self.scope.has_no_values() {
            return false;
        }
        self.searches_left -= 1;
        let starts = self.guess_starts();
        if starts.len() < 2 {
            return false;
        }
        let limits = starts[1..].iter().copied().chain([self.parser.source.len()]);
        let jobs: Vec<_> = self.parser.forks(&starts).into_iter().zip(limits).collect();
        let (shared, default_dialect, depth) = (self.ir.context(), self.default_dialect, self.region_depth);
        // Nothing after a wrong guess counts, and in a deep nest each such chunk would read to the nest's end.
        let first_failure = AtomicUsize::new(usize::MAX);
        let chunks = parallel::map(
            context,
            jobs,
            || None,
            |previous: &mut Option<Reader<'a>>, (parser, limit): (Parser<'a>, usize)| {
                if first_failure.load(Ordering::Relaxed) < limit {
                    return None;
                }
                let mut reader = Reader::new(parser, Ir::new(Arc::clone(shared)));
                if let Some(previous) = previous.take() {
                    reader.inherit(previous);
                }
                let reader =
                    previous.insert(Reader { default_dialect, region_depth: depth, searches_left: 0, ..reader });
                let chunk = reader.chunk(limit);
                if chunk.as_ref().is_none_or(|chunk| chunk.end != limit) {
                    first_failure.fetch_min(limit, Ordering::Relaxed);
                }
                chunk
            },
        );
        for (chunk, &start) in chunks.into_iter().zip(&starts) {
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

    /// Takes over what the reader of an earlier chunk has learnt, and the room in its tables.
    fn inherit(&mut self, earlier: Self) {
        (self.templates, self.parser.memo) = (earlier.templates, earlier.parser.memo);
        (self.spare_scope, self.spare_unit) = (earlier.spare_scope, earlier.spare_unit);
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
            while reader.parser.at < limit && !matches!(reader.parser.peek(), b'}' | b'^' | b'#' | b'!' | b'{' | b'%') {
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
