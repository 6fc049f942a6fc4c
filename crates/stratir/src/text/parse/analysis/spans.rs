//! Where the ops, regions, blocks, values and aliases of a text are.

use std::ops::Range;

use super::Analysis;
use crate::builtin::StringAttr;
use crate::text::parse::aliases::Alias;
use crate::{Op, OpKind, Type, Value};

/// What a [`Span`] covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpanKind {
    /// An op, from the names of its results to its location. It holds its regions, and then those names.
    Op,
    /// A region, with its braces. It holds its blocks' labels, their arguments, and their ops. The arguments of its
    /// entry block may be written before it. One that lacks its `}` ends where the next thing starts.
    Region,
    /// The label of a block, with the list of its arguments.
    Block,
    /// The name that an argument, a result or a group of results is given.
    Value,
    /// The definition of an alias.
    Alias,
    /// The resources, from `{-#` to `#-}`.
    Resources,
}

/// Each record is followed by those of all that it holds.
#[derive(Clone)]
pub(super) struct Record {
    pub(super) range: Range<usize>,
    pub(super) name: Range<usize>,
    /// How many records it holds, at any depth.
    pub(super) held: usize,
    pub(super) subject: Subject,
}

#[derive(Clone, Copy)]
pub(super) enum Subject {
    /// If its text is wrong, `op` is a placeholder and `kind` is what its name says.
    Op {
        op: Op,
        kind: Option<OpKind>,
    },
    Region,
    Block,
    Values {
        first: Value,
        count: u32,
    },
    /// A value whose definition is wrong.
    UntypedValue,
    Alias(Option<Alias>),
    Resources,
}

impl Record {
    pub(super) fn op(&self) -> Option<Op> {
        if let Subject::Op { op, .. } = self.subject { Some(op) } else { None }
    }
}

/// The indices of the records in `indices` that no other there holds.
pub(super) fn siblings(records: &[Record], indices: Range<usize>) -> impl Iterator<Item = usize> + Clone {
    let within = move |index: usize| (index < indices.end).then_some(index);
    std::iter::successors(within(indices.start), move |&index| within(index + 1 + records[index].held))
}

/// The indices of all that a record holds.
pub(super) fn inside(records: &[Record], index: usize) -> Range<usize> {
    index + 1..index + 1 + records[index].held
}

/// Something in an [analysed](super::analyze) text. Its ranges count bytes.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    analysis: &'a Analysis,
    index: usize,
}

impl Analysis {
    /// The ops, aliases and resources at the top of the text, in order. All else is [inside](Span::children) them.
    pub fn spans(&self) -> impl Iterator<Item = Span<'_>> + Clone {
        self.spans_among(0..self.records.len())
    }

    fn spans_among(&self, indices: Range<usize>) -> impl Iterator<Item = Span<'_>> + Clone {
        siblings(&self.records, indices).map(|index| Span { analysis: self, index })
    }
}

impl<'a> Span<'a> {
    fn record(self) -> &'a Record {
        &self.analysis.records[self.index]
    }

    /// What it covers.
    pub fn kind(self) -> SpanKind {
        match self.record().subject {
            Subject::Op { .. } => SpanKind::Op,
            Subject::Region => SpanKind::Region,
            Subject::Block => SpanKind::Block,
            Subject::Values { .. } | Subject::UntypedValue => SpanKind::Value,
            Subject::Alias(_) => SpanKind::Alias,
            Subject::Resources => SpanKind::Resources,
        }
    }

    /// All of its text.
    pub fn range(self) -> Range<usize> {
        self.record().range.clone()
    }

    /// Its name, with the sigil or the quotes. It is empty if there is none.
    pub fn name(self) -> Range<usize> {
        self.record().name.clone()
    }

    /// What it holds directly.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.analysis.spans_among(inside(&self.analysis.records, self.index))
    }

    /// The kind of an op, even of one whose text is wrong after its name.
    pub fn op_kind(self) -> Option<OpKind> {
        if let Subject::Op { kind, .. } = self.record().subject { kind } else { None }
    }

    /// The name that an op has as a symbol.
    pub fn symbol_name(self) -> Option<StringAttr> {
        let ir = &self.analysis.ir;
        self.record().op()?.symbol_name(ir).filter(|name| !name.bytes(ir).is_empty())
    }

    /// The types of the values that a name stands for, or of an op's results. There are none where the text is wrong.
    pub fn types(self) -> Vec<Type> {
        let ir = &self.analysis.ir;
        match self.record().subject {
            Subject::Op { op, .. } => op.results(ir).types().collect(),
            Subject::Values { first, count } => {
                let values = &ir.value_record(first).0.values[first.0.index() as usize..];
                values[..count as usize].iter().map(|value| value.ty).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl PartialEq for Span<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.record(), other.record())
    }
}

impl Eq for Span<'_> {}

impl std::hash::Hash for Span<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl std::fmt::Debug for Span<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} at {:?}", self.kind(), self.range())
    }
}
