//! What a format needs to know of an op.

use crate::{Anchor, Arity, Group, Inference};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Operand,
    Result,
    Property,
    Region,
    Successor,
}

impl Sort {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Operand => "operand",
            Self::Result => "result",
            Self::Property => "property",
            Self::Region => "region",
            Self::Successor => "successor",
        }
    }
}

pub struct Field {
    /// What follows the `$` in a format.
    pub name: String,
    pub sort: Sort,
    pub arity: Arity,
    /// Its place among the fields of its sort.
    pub index: u8,
    pub has_default: bool,
    /// Whether it is a property that is only there or not.
    pub is_flag: bool,
    /// Whether it is a property whose text may go on with `: type`.
    pub takes_type: bool,
    pub ties: Vec<Tie>,
}

/// A field from whose type that of another follows.
pub struct Tie {
    /// Its position in [`Fields::all`].
    pub source: usize,
    /// Whether the two types are equal, so that each follows from the other.
    pub is_plain: bool,
}

/// What the op's traits say.
#[derive(Clone, Copy)]
pub struct SameTypes {
    pub all: bool,
    pub operands: bool,
    pub results: bool,
}

pub struct Fields {
    pub all: Vec<Field>,
    pub same_types: SameTypes,
    /// Whether a hook of the op works out its result types.
    pub infers_results: bool,
}

impl Field {
    pub fn has_type(&self) -> bool {
        matches!(self.sort, Sort::Operand | Sort::Result)
    }

    /// Whether the text may leave it out.
    pub(crate) fn may_be_absent(&self) -> bool {
        self.arity != Arity::One || self.sort == Sort::Region || self.sort == Sort::Property && self.has_default
    }

    /// The operands or results, as a step names them.
    pub fn group(&self) -> Group {
        if self.sort == Sort::Operand { Group::Operand(self.index) } else { Group::Result(self.index) }
    }

    /// The field, as the source of another's type.
    pub fn as_source(&self) -> Inference {
        match self.sort {
            Sort::Operand => Inference::Operand(self.index),
            Sort::Result => Inference::Result(self.index),
            _ => Inference::Property(self.index),
        }
    }

    pub(crate) fn as_anchor(&self) -> Anchor {
        match self.sort {
            Sort::Property => Anchor::Property(self.index),
            Sort::Region => Anchor::Region(self.index),
            Sort::Successor => Anchor::Successor(self.index),
            Sort::Operand | Sort::Result => Anchor::Values(self.group()),
        }
    }

    pub(crate) fn is_among(&self, fields: &[&Field]) -> bool {
        fields.iter().any(|&other| std::ptr::eq(other, self))
    }
}

impl Fields {
    pub(crate) fn find(&self, name: &str) -> Option<&Field> {
        self.all.iter().find(|field| field.name == name)
    }

    /// The fields of one sort, in the order in which they are declared.
    pub fn of(&self, sort: Sort) -> impl Iterator<Item = &Field> {
        self.all.iter().filter(move |field| field.sort == sort)
    }

    pub fn list_count(&self, sort: Sort) -> usize {
        self.of(sort).filter(|field| field.arity != Arity::One).count()
    }
}
