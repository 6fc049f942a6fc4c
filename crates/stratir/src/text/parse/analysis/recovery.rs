//! What a reader that goes on after errors has noted so far.

use std::cell::Cell;
use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::layout::{Braces, Layout};
use super::problem::{Problem, token_range};
use super::spans::{Record, Subject};
use super::tokens::{BYTE_ORDER_MARK, line_end};
use crate::text::parse::name_table::{Name, NameTable};
use crate::text::parse::{ParseOptions, Parser, Reader};
use crate::{Context, Diagnostic, Ir, Region};

thread_local! {
    static CONFLICTS: Cell<u64> = const { Cell::new(0) };
}

/// Notes that something, such as a named struct, was declared in two ways. The earlier way outlives its text, so after
/// an edit only a new context can tell whether the two still clash.
#[cold]
pub(crate) fn note_conflict() {
    CONFLICTS.set(CONFLICTS.get() + 1);
}

pub(in crate::text::parse) struct Recovery<'a> {
    pub(super) records: Vec<Record>,
    pub(super) problems: Vec<SyntaxProblem>,
    pub(super) unmatched_braces: Vec<usize>,
    /// The values and aliases in scope whose definitions are wrong. Nothing more is said about them.
    pub(super) excused: NameTable<'a, ()>,
    /// Whether a value, a block or an excuse is shared by the ops of a module.
    pub(super) shares_names: bool,
    pub(super) op: OpenOp,
    pub(super) region: OpenRegion,
    pub(super) braces: Braces,
    /// The error for each unknown name of an op, with its default dialect. Finding a name that is like it takes long.
    pub(super) unknown_ops: HashMap<(&'a str, &'a str), String>,
    /// As many as errors have needed.
    line_starts: Vec<usize>,
    earlier_conflicts: u64,
}

pub(super) struct SyntaxProblem {
    pub(super) problem: Problem,
    /// From the start of what is wrong to as far as the parser looked.
    pub(super) evidence: Range<usize>,
}

/// The innermost op that is being read.
#[derive(Default)]
pub(super) struct OpenOp {
    /// Absent if it is not the first thing on its line.
    pub(super) indent: Option<usize>,
    pub(super) unit: u32,
    pub(super) regions: SmallVec<[Region; 2]>,
    /// Where the last of those ends or, with none, where the op starts.
    pub(super) resume: usize,
    /// Whether its name is unknown, and so is the default dialect inside it.
    pub(super) is_unknown: bool,
    /// Whether its text ends before the `{` of its region, and so may lack the names of arguments.
    pub(super) is_cut_off: bool,
}

/// The innermost region that is being read.
#[derive(Clone, Copy)]
pub(super) struct OpenRegion {
    pub(super) layout: Layout,
    pub(super) holds_symbols: bool,
    /// Whether it is in an op whose name is unknown.
    pub(super) lacks_dialect: bool,
}

impl Recovery<'_> {
    pub(super) fn is_entangled(&self) -> bool {
        self.shares_names || CONFLICTS.get() != self.earlier_conflicts
    }

    /// Starts a record, which holds those that are added until it is [closed](Self::close).
    pub(super) fn open(&mut self) -> usize {
        self.add(0..0, Subject::Region);
        self.records.len() - 1
    }

    pub(super) fn close(&mut self, index: usize, range: Range<usize>, name: Range<usize>, subject: Subject) {
        self.records[index] = Record { range, name, held: self.records.len() - index - 1, subject };
    }

    /// Adds the record of something that is only a name.
    pub(super) fn add(&mut self, name: Range<usize>, subject: Subject) {
        self.records.push(Record { range: name.clone(), name, held: 0, subject });
    }
}

impl<'a> Reader<'a> {
    /// A reader at the start of `window`, in which the braces should match. Readers that share an `Ir` differ in
    /// `serial`, so that no two of their ops get one location.
    pub(super) fn with_recovery(
        context: &'a Context,
        ir: Ir,
        text: &'a str,
        window: Range<usize>,
        serial: usize,
    ) -> Self {
        let mut parser = Parser::new(context, text, &ParseOptions::new(format!("<text {serial}>")));
        // Offsets count the byte order mark.
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        parser.source = text;
        parser.advance_to(window.start.max(mark));
        let recovery = Recovery {
            records: Vec::new(),
            problems: Vec::new(),
            unmatched_braces: Vec::new(),
            excused: NameTable::default(),
            shares_names: false,
            op: OpenOp::default(),
            region: OpenRegion { layout: Layout::default(), holds_symbols: true, lacks_dialect: false },
            braces: Braces::new(window),
            unknown_ops: HashMap::new(),
            line_starts: vec![0],
            earlier_conflicts: CONFLICTS.get(),
        };
        Self { recovery: Some(Box::new(recovery)), ..Self::new(parser, ir) }
    }

    pub(super) fn recovery(&mut self) -> &mut Recovery<'a> {
        self.recovery.as_mut().expect("the reader recovers")
    }

    /// The byte that an error of this reader points at. A hook may have given it any location.
    pub(super) fn offset_of(&mut self, error: &Diagnostic) -> Option<usize> {
        let (context, text) = (self.parser.context, self.parser.source);
        let (file, line, column) = error.location().own_place(context)?;
        if self.parser.file_location().own_place(context)?.0 != file {
            return None;
        }
        let starts = &mut self.recovery().line_starts;
        while starts.len() < line as usize {
            starts.push((line_end(text, starts[starts.len() - 1]) + 1).min(text.len()));
        }
        Some(text.floor_char_boundary(starts[line.checked_sub(1)? as usize] + column.checked_sub(1)? as usize))
    }

    /// An error of this reader, with a range for it and for each note.
    pub(super) fn problem(&mut self, error: &Diagnostic, fallback: usize) -> Problem {
        let offset = self.offset_of(error).unwrap_or(fallback);
        let notes = error.notes().iter().map(|note| self.problem(note, offset)).collect();
        let range = token_range(self.parser.source, offset);
        Problem { origin: offset, notes, ..Problem::new(error.severity(), error.message(), range) }
    }

    /// Notes an error that depends on nothing after its place.
    pub(super) fn report(&mut self, error: &Diagnostic) {
        let problem = self.problem(error, self.parser.at);
        self.report_problem(problem.range(), problem);
    }

    /// Notes a problem, unless it is about an excused name or at the place of the last.
    pub(super) fn report_problem(&mut self, evidence: Range<usize>, problem: Problem) {
        let name = Name::new(self.parser.source, token_range(self.parser.source, problem.origin));
        let recovery = self.recovery();
        let repeats =
            |last: &SyntaxProblem| last.problem.range == problem.range && last.problem.severity == problem.severity;
        // A name that is merely found in the wrong place ends its message.
        let is_excused = recovery.excused.get(name).is_some() && problem.message.contains(&format!("`{}` ", name.text));
        if !is_excused && !recovery.problems.last().is_some_and(repeats) {
            recovery.problems.push(SyntaxProblem { problem, evidence });
        }
    }
}
