//! An op's format, compiled.

use crate::Held;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Many,
    /// Several lists, whose lengths are in the property at this index.
    Groups(u8),
}

/// Where a type comes from when neither the text nor the builder gives it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inference {
    None,
    /// The one type that the constraint allows.
    Constraint,
    Operand(u8),
    Result(u8),
    Property(u8),
}

/// Operands or results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Operand(u8),
    Result(u8),
    Operands,
    Results,
}

/// What decides whether an optional part is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Values(Group),
    Property(u8),
    Region(u8),
    Successor(u8),
}

/// `H` is what stands for a `custom<...>` hook.
pub enum Step<H: 'static> {
    /// Printed, and ignored by the parser.
    Space,
    Newline,
    Literal(Held<str>),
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
    Optional(Held<OptionalSteps<H>>),
    /// Optional parts that start with a keyword and may come in any order.
    Clauses(Held<[OptionalSteps<H>]>),
    Custom(H),
}

pub struct OptionalSteps<H: 'static> {
    pub anchors: Held<[Anchor]>,
    pub present: Held<[Step<H>]>,
    pub absent: Held<[Step<H>]>,
}

impl<H> Step<H> {
    /// Whether it runs a dialect's own code, which may look at more than the op's fields.
    pub fn has_hook(&self) -> bool {
        match self {
            Self::Custom(_) => true,
            Self::Optional(group) => group.has_hook(),
            Self::Clauses(clauses) => clauses.iter().any(OptionalSteps::has_hook),
            _ => false,
        }
    }
}

impl<H> OptionalSteps<H> {
    fn has_hook(&self) -> bool {
        self.present.iter().chain(&*self.absent).any(Step::has_hook)
    }
}
