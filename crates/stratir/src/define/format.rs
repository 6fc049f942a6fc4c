//! An op's declarative format, as the macro compiles it.

use crate::text::{OpParser, OpPrinter};
use crate::{Op, Result};

/// Operands or results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Operand(u8),
    Result(u8),
    Operands,
    Results,
}

/// What decides whether an optional part is printed.
#[derive(Clone, Copy)]
pub enum Anchor {
    Values(Group),
    Property(u8),
    Region(u8),
    Successor(u8),
}

pub enum Step {
    /// Printed, and ignored by the parser.
    Space,
    Newline,
    Literal(&'static str),
    /// The names of an operand field, or of all operands.
    Names(Group),
    Types {
        group: Group,
        qualified: bool,
    },
    FunctionalType(Group, Group),
    Property {
        index: u8,
        qualified: bool,
    },
    /// A unit property that the surrounding optional part stands for.
    SetFlag(u8),
    Region(u8),
    Successor(u8),
    Dictionary {
        keyword: bool,
    },
    Optional {
        anchors: &'static [Anchor],
        present: &'static [Step],
        absent: &'static [Step],
    },
    /// Optional parts that start with a keyword and may come in any order.
    Clauses(&'static [Step]),
    Custom {
        parse: fn(&mut OpParser<'_, '_>) -> Result<()>,
        print: fn(Op, &mut OpPrinter<'_>),
    },
}

impl Step {
    /// Whether it runs a dialect's own code, which may look at more than the op's fields.
    pub(crate) fn has_hook(&self) -> bool {
        match self {
            Self::Custom { .. } => true,
            Self::Optional { present, absent, .. } => present.iter().chain(*absent).any(Self::has_hook),
            Self::Clauses(clauses) => clauses.iter().any(Self::has_hook),
            _ => false,
        }
    }
}
