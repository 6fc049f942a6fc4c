//! What dialects are declared with: field markers, constraints, and the traits behind the macros.
//!
//! The guide to the macros is `docs/dialects.md`.

mod bodies;
mod casts;
#[allow(missing_docs, missing_debug_implementations)]
mod element;
#[allow(missing_docs, missing_debug_implementations)]
mod enumeration;
#[allow(missing_docs, missing_debug_implementations)]
mod format;
#[allow(missing_docs, missing_debug_implementations)]
mod interface;
#[allow(missing_docs, missing_debug_implementations)]
mod op;
mod parameter;
#[allow(missing_docs, missing_debug_implementations)]
mod property;
#[allow(missing_docs, missing_debug_implementations)]
mod slot;

pub(crate) use self::element::ElementDefinition;
pub use self::element::{ElementSyntax, SetOnce};
pub use self::enumeration::Enumeration;
pub(crate) use self::format::{Anchor, Group, Step};
pub(crate) use self::interface::InterfaceTable;
pub use self::interface::{Interface, Model};
pub(crate) use self::op::{Arity, Inference, OpDefinition, PropertyField, ValueField};
pub use self::op::{OpHandle, OpResult, OpSyntax, Operand, Property, Successor};
pub use self::parameter::{OptionalParameter, Parameter};
pub use self::property::{ArrayOf, Flag, NativeFlag, PropertyKind, TypeOf};

/// What the macros expand to. Nothing here is a promise.
#[doc(hidden)]
pub mod expansion {
    pub use super::element::*;
    pub use super::enumeration::*;
    pub use super::format::*;
    pub use super::interface::*;
    pub use super::op::*;
    pub use super::property::*;
    pub use super::slot::*;
    pub use crate::context::ElementId;
    pub use crate::ir::builder::*;
    pub use crate::ir::field::*;
    pub use crate::traits::TraitEntry;
}
