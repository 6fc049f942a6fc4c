//! The operands, results and properties of an op that is loaded.

use std::any::TypeId;

use crate::builtin::{FloatAttr, IntegerAttr};
use crate::constraints::{AnyType, TypeConstraint};
use crate::define::expansion::{Codec, Constraint};
use crate::define::{Arity, Flag, PropertyKind};
use crate::{Attribute, Context, Type};

pub(super) type MakeType = dyn Fn(&Context) -> Option<Type> + Send + Sync;
pub(super) type Transform = dyn Fn(Type, &Context) -> Option<Type> + Send + Sync;

/// An operand or a result of a [`DynamicOp`](super::DynamicOp).
#[must_use]
pub struct DynamicValue {
    pub(super) name: String,
    pub(super) declared_as: String,
    pub(super) arity: Arity,
    pub(super) constraint: &'static Constraint,
    pub(super) only: Option<Box<MakeType>>,
    /// The fields that its type follows from, each with how it does unless the two are equal.
    pub(super) ties: Vec<(String, Option<Box<Transform>>)>,
}

impl DynamicValue {
    /// One value of any type.
    pub fn new(name: impl Into<String>) -> Self {
        Self::of::<AnyType>(name)
    }

    /// One value whose type meets the constraint `C`.
    pub fn of<C: TypeConstraint>(name: impl Into<String>) -> Self {
        let (declared_as, constraint) = (C::describe(), Constraint::of::<C>());
        Self { name: name.into(), declared_as, arity: Arity::One, constraint, only: None, ties: Vec::new() }
    }

    /// Lets the value be absent.
    pub fn optional(self) -> Self {
        Self { arity: Arity::Optional, ..self }
    }

    /// Lets there be any number of values.
    pub fn list(self) -> Self {
        Self { arity: Arity::Many, ..self }
    }

    /// Sets what the reference page says that its type must be.
    pub fn declared_as(self, declared_as: impl Into<String>) -> Self {
        Self { declared_as: declared_as.into(), ..self }
    }

    /// Allows just the type that `make` gives, which a format can then leave out. It is called once the dialect is
    /// loaded, so the type may be one of its own.
    pub fn only(self, make: impl Fn(&Context) -> Option<Type> + Send + Sync + 'static) -> Self {
        Self { only: Some(Box::new(make)), ..self }
    }

    /// Requires the type of the operand, result or property `source`. A format need show only one of the two.
    pub fn same_type(mut self, source: impl Into<String>) -> Self {
        self.ties.push((source.into(), None));
        self
    }

    /// Requires the type that `transform` makes of that of `source`. With several sources, a format may show any.
    pub fn type_from(
        mut self,
        source: impl Into<String>,
        transform: impl Fn(Type, &Context) -> Option<Type> + Send + Sync + 'static,
    ) -> Self {
        self.ties.push((source.into(), Some(Box::new(transform))));
        self
    }
}

/// A property of a [`DynamicOp`](super::DynamicOp).
#[must_use]
pub struct DynamicProperty {
    pub(super) name: String,
    pub(super) declared_as: String,
    pub(super) is_required: bool,
    pub(super) is_flag: bool,
    /// Whether its text may go on with `: type`.
    pub(super) takes_type: bool,
    pub(super) codec: &'static Codec,
}

impl DynamicProperty {
    /// A required property that holds any attribute.
    pub fn new(name: impl Into<String>) -> Self {
        Self::of::<Attribute>(name)
    }

    /// A property of the kind `K`, which is required unless that is [`Flag`].
    pub fn of<K: PropertyKind>(name: impl Into<String>) -> Self {
        let typed_kinds = [TypeId::of::<Attribute>(), TypeId::of::<IntegerAttr>(), TypeId::of::<FloatAttr>()];
        let (is_flag, takes_type) =
            (TypeId::of::<K>() == TypeId::of::<Flag>(), typed_kinds.contains(&TypeId::of::<K>()));
        let (declared_as, codec) = (K::describe(), Codec::of::<K>());
        Self { name: name.into(), declared_as, is_required: !is_flag, is_flag, takes_type, codec }
    }

    /// Lets it be absent.
    pub fn optional(self) -> Self {
        Self { is_required: false, ..self }
    }

    /// Sets what the reference page says that it must be.
    pub fn declared_as(self, declared_as: impl Into<String>) -> Self {
        Self { declared_as: declared_as.into(), ..self }
    }
}
