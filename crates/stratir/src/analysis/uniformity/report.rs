//! Saying why only some threads may reach an op.

use super::dependences::{Cell, Levels};
use crate::interfaces::{AnyCollective, Uniformity};
use crate::{Diagnostic, Ir, Location, Op, Value};

/// A longer chain of reasons is shown without its middle.
const MOST_NOTES: usize = 12;

/// One step from where threads first differ to where that matters.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    /// The value is only this uniform.
    Source(Value, Uniformity),
    Unknown(Op),
    Branch(Op),
    LoopExit(Op),
    Call(Op),
    Argument(Op),
    Result(Op),
    Load(Op),
    Store(Op),
    PartialStore(Op),
    Update(Op),
    Race(Op),
    UnknownMemory(Op),
    Escape(Value),
}

impl Reason {
    fn note(self, ir: &Ir) -> (Location, String) {
        let (op, text) = match self {
            Self::Source(value, level) => return (value.location(ir), source_text(ir, value, level)),
            Self::Escape(variable) => {
                let text = "the address of this variable escapes, so what it holds may differ between threads";
                return (variable.location(ir), text.into());
            }
            Self::Unknown(op) => return (op.location(ir), format!("nothing says what '{}' goes by", op.name(ir))),
            Self::Branch(op) => (op, "threads may go different ways here"),
            Self::LoopExit(op) => (op, "threads may leave the loop here on different trips"),
            Self::Call(op) => (op, "only some threads may make this call"),
            Self::Argument(op) => (op, "this call passes a value that may differ between threads"),
            Self::Result(op) => (op, "this call returns a value that may differ between threads"),
            Self::Load(op) => (op, "what is read here may differ between threads"),
            Self::Store(op) => (op, "what is written here, or where, may differ between threads"),
            Self::PartialStore(op) => (op, "only some threads may write here"),
            Self::Update(op) => (op, "what this update finds depends on the order of the threads"),
            Self::Race(op) => (op, "another thread may write to this memory while it is read here"),
            Self::UnknownMemory(op) => (op, "it is not known which threads share the memory that is read here"),
        };
        (op.location(ir), text.into())
    }
}

fn source_text(ir: &Ir, value: Value, level: Uniformity) -> String {
    let groups = match level {
        Uniformity::None => "threads",
        Uniformity::Subgroup => "subgroups",
        Uniformity::Workgroup | Uniformity::Device => "workgroups",
    };
    match value.defining_op(ir) {
        Some(op) => format!("the result of '{}' may differ between {groups}", op.name(ir)),
        None => format!("this argument may differ between {groups}"),
    }
}

/// The error for an op whose control, which is `cell`, is too weak.
pub(super) fn error(ir: &Ir, op: AnyCollective, levels: &Levels, cell: Cell) -> Diagnostic {
    let noun = if op.is_barrier(ir) { "barrier" } else { "collective op" };
    let error = op.error(ir, format_args!("is a {noun} that only some threads of a {} may reach", op.scope(ir)));
    let mut reasons: Vec<_> = levels.explain(cell, MOST_NOTES - 1).collect();
    // What an op that nothing describes goes by is all that there is to say of it.
    reasons.dedup_by(|cause, effect| match (*cause, *effect) {
        (Reason::Unknown(first), Reason::Branch(second) | Reason::LoopExit(second)) if first == second => {
            *effect = *cause;
            true
        }
        _ => cause == effect,
    });
    reasons.into_iter().map(|reason| reason.note(ir)).fold(error, |error, (at, text)| error.with_note(ir, at, text))
}
