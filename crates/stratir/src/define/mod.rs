//! What dialects are declared with: field markers, constraints, and the traits behind the macros.
//!
//! The guide to the macros is `docs/dialects.md`.

mod bodies;
mod bound;
mod casts;
pub(crate) mod description;
#[allow(missing_docs, missing_debug_implementations)]
mod element;
#[allow(missing_docs, missing_debug_implementations)]
mod enumeration;
#[allow(missing_docs, missing_debug_implementations)]
mod interface;
#[allow(missing_docs, missing_debug_implementations)]
mod op;
mod outline;
mod parameter;
#[allow(missing_docs, missing_debug_implementations)]
mod property;
#[allow(missing_docs, missing_debug_implementations)]
mod slot;

pub(crate) use stratir_format::{Anchor, Arity, Group, Held, Inference};

pub use self::bound::Bound;
pub(crate) use self::element::ElementDefinition;
pub use self::element::{ElementSyntax, SetOnce};
pub use self::enumeration::Enumeration;
pub(crate) use self::interface::InterfaceTable;
pub use self::interface::{Interface, Model};
pub(crate) use self::op::{OpDefinition, OptionalSteps, PropertyField, SEGMENT_NAMES, Step, ValueField};
pub use self::op::{OpHandle, OpResult, OpSyntax, Operand, Property, Successor};
pub use self::outline::{ElementOutline, FieldCount, FieldOutline, FieldSort};
pub use self::parameter::{OptionalParameter, Parameter};
pub use self::property::{ArrayOf, Flag, NativeFlag, PropertyKind, TypeOf};

/// What the macros expand to. Nothing here is a promise.
#[doc(hidden)]
pub mod expansion {
    pub use stratir_format::{Anchor, Arity, Group, Held, Inference};

    pub use super::element::*;
    pub use super::enumeration::*;
    pub use super::interface::*;
    pub use super::op::*;
    pub use super::property::*;
    pub use super::slot::*;
    pub use crate::context::ElementId;
    pub use crate::ir::builder::*;
    pub use crate::ir::field::*;
    pub use crate::traits::TraitEntry;
}
