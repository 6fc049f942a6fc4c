//! The tables through which ops, types, attributes and dialects answer to interfaces.

use std::any::Any;

use super::slot::Slot;
use crate::interfaces::{AnyBranch, AnyVerify};
use crate::{AttrHandle, Context, Dialect, OpHandle, OpKind, TypeHandle};

/// An op, type, attribute or dialect seen through an interface, such as [`AnyFold`](crate::interfaces::AnyFold).
/// The [`interface`](crate::interface) macro implements it.
pub trait Interface: Copy + 'static {
    /// [`Op`](crate::Op), [`Type`](crate::Type), [`Attribute`](crate::Attribute) or [`DialectId`](crate::DialectId).
    type Subject;
    #[doc(hidden)]
    type Table: Any + Send + Sync;
    #[doc(hidden)]
    fn slot() -> &'static Slot;
    #[doc(hidden)]
    fn new(subject: Self::Subject, table: &'static Self::Table) -> Self;
}

/// A stand-in that implements interfaces for somebody else's definition. The [`model`](crate::model) macro
/// implements it.
pub trait Model {
    #[doc(hidden)]
    fn table(context: &mut Context) -> &mut InterfaceTable;
    #[doc(hidden)]
    fn add_interfaces(table: &mut InterfaceTable);
}

/// Marks that a definition lists the interface whose name has this hash.
#[diagnostic::on_unimplemented(
    message = "`{Self}` implements an interface that its definition does not list",
    note = "add the interface to `implements(...)`, so that it is registered"
)]
pub trait Declares<const NAME_HASH: u64> {}

/// A typed handle or a model, made from the untyped handle that a table was found under.
pub trait Implementor<Subject>: Copy + 'static {
    fn from_subject(subject: Subject) -> Self;
}

#[derive(Default)]
pub struct InterfaceTable {
    entries: Vec<Option<&'static (dyn Any + Send + Sync)>>,
    /// Whether a model gave the op rules for the verifier. What its definition promises does not bind those.
    pub(crate) has_attached_rules: bool,
}

/// The interfaces of the built-in dialects have about this many slots.
const USUAL_SLOTS: usize = 40;

impl InterfaceTable {
    pub(crate) fn attach(&mut self, add_interfaces: fn(&mut Self)) {
        let slots = [AnyVerify::slot(), AnyBranch::slot()].map(Slot::index);
        let own = slots.map(|slot| self.entries.get_mut(slot).and_then(Option::take));
        add_interfaces(self);
        for (slot, own) in slots.into_iter().zip(own) {
            let Some(entry) = self.entries.get_mut(slot) else { continue };
            self.has_attached_rules |= entry.is_some();
            *entry = entry.or(own);
        }
    }

    pub fn insert<I: Interface>(&mut self, table: &'static I::Table) {
        self.insert_at(I::slot(), table);
    }

    fn insert_at(&mut self, slot: &Slot, table: &'static (dyn Any + Send + Sync)) {
        let slot = slot.index();
        if self.entries.len() <= slot {
            // Growing in steps would take much of the time in which a context is made.
            self.entries.reserve(slot.max(USUAL_SLOTS) + 1 - self.entries.len());
            self.entries.resize(slot + 1, None);
        }
        self.entries[slot] = Some(table);
    }

    #[inline]
    pub(crate) fn contains<I: Interface>(&self) -> bool {
        matches!(self.entries.get(I::slot().index()), Some(Some(_)))
    }

    #[inline]
    pub(crate) fn get<I: Interface>(&self, subject: I::Subject) -> Option<I> {
        Some(I::new(subject, (*self.entries.get(I::slot().index())?)?.downcast_ref()?))
    }
}

#[track_caller]
pub fn op_table<T: OpHandle>(context: &mut Context) -> &mut InterfaceTable {
    OpKind::of::<T>().interfaces_mut(context)
}

pub fn type_table<T: TypeHandle>(context: &mut Context) -> &mut InterfaceTable {
    context.interfaces_of_mut(T::definition())
}

pub fn attribute_table<T: AttrHandle>(context: &mut Context) -> &mut InterfaceTable {
    context.interfaces_of_mut(T::definition())
}

#[track_caller]
pub fn dialect_table<D: Dialect>(context: &mut Context) -> &mut InterfaceTable {
    context.dialect(D::NAME).expect("register a dialect before attaching a model to it").interfaces_mut(context)
}
