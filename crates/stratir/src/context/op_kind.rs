//! The type-erased descriptor of a kind of op.

use std::any::TypeId;
use std::sync::OnceLock;

use super::{Context, DialectId, ORIGIN_BITS};
use crate::builtin::StringAttr;
use crate::define::expansion::Syntax;
use crate::define::{Held, Interface, InterfaceTable, OpDefinition, PropertyField, Step};
use crate::rewrite::Patterns;
use crate::traits::{OpTrait, flag};
use crate::{AttrHandle, Attribute, Op, OpHandle};

/// A kind with this bit holds its name. One with neither bit is the slot of a static definition.
const UNREGISTERED: u32 = 1 << 31;
/// A kind with only this bit holds its place among the context's loaded ops, counted from the context's origin.
const LOADED: u32 = 1 << ORIGIN_BITS;

/// A kind of op, such as `arith.addi`: its name, traits and interfaces, with no Rust type at hand.
#[doc(alias = "AbstractOperation", alias = "OperationName", alias = "OpId")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpKind(u32);

/// A definition, with what one context has worked out about it.
pub(crate) struct OpInfo {
    pub(crate) definition: Held<OpDefinition>,
    pub(crate) dialect: Option<DialectId>,
    pub(crate) flags: u32,
    pub(crate) interfaces: InterfaceTable,
    /// Where `sym_name` is among the properties.
    pub(crate) symbol_name: Option<usize>,
    /// Whether a new op must be given some property's default.
    pub(crate) has_defaults: bool,
    /// Whether the custom form and the op's fingerprint follow from each other.
    pub(crate) has_plain_syntax: bool,
    /// Whether its fields and traits hold for all ops of a fingerprint if they hold for one.
    pub(crate) has_plain_rules: bool,
    properties: OnceLock<Box<[PropertyInfo]>>,
}

pub(crate) struct PropertyInfo {
    pub(crate) name: StringAttr,
    pub(crate) default: Option<Attribute>,
}

impl OpInfo {
    pub(super) fn new(definition: Held<OpDefinition>, dialect: DialectId) -> Self {
        assert!(definition.word_count() <= u8::MAX.into(), "`{}` has more than 255 properties", definition.name);
        let mut interfaces = InterfaceTable::default();
        (definition.add_interfaces)(&mut interfaces);
        let flags = definition.traits.iter().fold(0, |flags, entry| flags | entry.flags);
        let is_context_free = flags & flag::CONTEXT_FREE != 0;
        Self {
            has_plain_syntax: match &definition.syntax {
                Syntax::Generic => true,
                Syntax::Format { steps, .. } => is_context_free || !steps.iter().any(Step::has_hook),
                Syntax::Custom(_) => is_context_free,
            },
            has_plain_rules: flags & flag::SYMBOL == 0 && definition.traits.iter().all(|entry| entry.is_context_free),
            dialect: Some(dialect),
            flags,
            interfaces,
            symbol_name: definition.properties.iter().position(|property| &*property.name == "sym_name"),
            has_defaults: definition.properties.iter().any(|property| property.required && property.default.is_some()),
            properties: OnceLock::new(),
            definition,
        }
    }

    pub(super) fn unregistered() -> Self {
        Self {
            definition: Held::Static(OpDefinition::unregistered()),
            dialect: None,
            flags: flag::UNREGISTERED,
            interfaces: InterfaceTable::default(),
            symbol_name: None,
            has_defaults: false,
            has_plain_syntax: false,
            has_plain_rules: false,
            properties: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether the op's regions are stored in a unit of their own, and so can be lent to another thread.
    #[inline]
    pub(crate) fn owns_unit(&self) -> bool {
        self.flags & (flag::ISOLATED | flag::SYMBOL_TABLE) == flag::ISOLATED
    }

    /// Whether an op's words lack a required property that has a default.
    #[inline]
    pub(crate) fn lacks_defaults(&self, words: &[u32]) -> bool {
        let is_lacking =
            |(&word, field): (&u32, &PropertyField)| word == 0 && field.required && field.default.is_some();
        self.has_defaults && words.iter().zip(&*self.definition.properties).any(is_lacking)
    }

    /// Gives its default to each required property that an op's words lack.
    #[inline]
    pub(crate) fn fill_defaults(&self, context: &Context, words: &mut [u32]) {
        if !self.has_defaults {
            return;
        }
        for ((word, field), property) in
            words.iter_mut().zip(&*self.definition.properties).zip(self.properties(context))
        {
            if *word == 0 && field.required {
                *word = Attribute::word(property.default);
            }
        }
    }

    /// Interned on first use, so that start-up does not pay for ops that the input lacks.
    #[inline]
    pub(crate) fn properties(&self, context: &Context) -> &[PropertyInfo] {
        self.properties.get_or_init(|| {
            let describe = |property: &PropertyField| PropertyInfo {
                name: StringAttr::new(context, &*property.name),
                default: property.default.map(|default| default(context)),
            };
            self.definition.properties.iter().map(describe).collect()
        })
    }
}

impl OpKind {
    /// No definition has this slot.
    pub(crate) const NONE: Self = Self(0);

    #[inline]
    pub(super) fn from_slot(slot: usize) -> Self {
        Self(slot as u32)
    }

    pub(super) fn loaded_at(context: &Context, index: u32) -> Self {
        Self(LOADED | (index.wrapping_add(context.interner.origin) % LOADED))
    }

    #[inline]
    fn loaded_info(self, context: &Context) -> Option<&OpInfo> {
        let index = self.0.wrapping_sub(context.interner.origin) % LOADED;
        context.loaded.get().filter(|_| self.0 & (UNREGISTERED | LOADED) == LOADED)?.ops.get(index)
    }

    #[inline]
    pub(crate) fn word(self) -> u32 {
        self.0
    }

    /// The attribute that holds the name of an unregistered kind.
    #[inline]
    pub(crate) fn interned_name(self) -> Option<Attribute> {
        Attribute::from_word(self.0 & !UNREGISTERED).filter(|_| self.0 & UNREGISTERED != 0)
    }

    /// The kind of the Rust op type `T`.
    #[doc(alias = "get_opid_static")]
    #[inline]
    pub fn of<T: OpHandle>() -> Self {
        Self::from_slot(T::definition().slot.index())
    }

    /// The registered kind of this name.
    pub fn lookup(context: &Context, name: &str) -> Option<Self> {
        context.op_names.get(name.as_bytes()).copied().or_else(|| context.loaded.get()?.op(name))
    }

    /// The kind of this name, registered or not.
    pub fn named(context: &Context, name: &str) -> Self {
        Self::lookup(context, name)
            .unwrap_or_else(|| Self(UNREGISTERED | Attribute::word(Some(StringAttr::new(context, name).into()))))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn info(self, context: &Context) -> &OpInfo {
        match context.ops.get(self.0 as usize) {
            Some(Some(info)) => info,
            _ => self.other_info(context),
        }
    }

    /// Kept out of line, so that the code for static ops stays small.
    #[inline(never)]
    #[track_caller]
    fn other_info(self, context: &Context) -> &OpInfo {
        if let Some(info) = self.loaded_info(context) {
            return info;
        }
        assert!(self.0 & UNREGISTERED != 0, "the dialect of this op is not registered in the context");
        &context.unregistered_op
    }

    #[track_caller]
    pub(crate) fn interfaces_mut(self, context: &mut Context) -> &mut InterfaceTable {
        let info = context.ops.get_mut(self.0 as usize).and_then(Option::as_mut);
        &mut info.expect("register an op's dialect before attaching a model to it").interfaces
    }

    /// Whether a dialect in the context defines this kind.
    #[inline]
    pub fn is_registered(self, context: &Context) -> bool {
        matches!(context.ops.get(self.0 as usize), Some(Some(_))) || self.loaded_info(context).is_some()
    }

    /// Why the context refuses ops of this unregistered kind, if it does.
    pub fn check_allowed(self, context: &Context) -> Result<(), String> {
        let (name, dialect) = (self.name(context), self.dialect(context));
        let (allows_unknown, is_partial) = dialect
            .map(|dialect| dialect.info(context))
            .map_or((false, false), |dialect| (dialect.allows_unknown_ops, dialect.is_partial));
        let was_read_before_loading = || Self::lookup(context, name).is_some();
        if allows_unknown
            || context.allows_unregistered_dialects() && (is_partial || dialect.is_none() || was_read_before_loading())
        {
            return Ok(());
        }
        if is_partial {
            return Err(Self::not_supported(context, name));
        }
        let advice = if dialect.is_none() {
            ": its dialect is not registered, which --allow-unregistered-dialect permits"
        } else {
            ""
        };
        Err(format!("unknown op `{name}`{advice}{}", Self::suggest(context, name)))
    }

    /// The error for an op that its partial dialect lacks.
    pub(crate) fn not_supported(context: &Context, name: &str) -> String {
        let advice = "--allow-unregistered-dialect keeps it as unregistered if it is in the generic form";
        format!("the op `{name}` is not supported: {advice}{}", Self::suggest(context, name))
    }

    pub(crate) fn suggest(context: &Context, name: &str) -> String {
        crate::did_you_mean(name, context.op_kinds().into_iter().map(|kind| kind.name(context)))
    }

    /// The full name, with its dialect's prefix.
    #[track_caller]
    pub fn name(self, context: &Context) -> &str {
        match self.interned_name() {
            Some(name) => {
                context.interner.check(name.0);
                StringAttr::from_unchecked(name).as_str(context)
            }
            None => &self.info(context).definition.name,
        }
    }

    /// The dialect whose prefix the name has, if that is registered.
    pub fn dialect(self, context: &Context) -> Option<DialectId> {
        self.info(context).dialect.or_else(|| DialectId::of_name(context, self.name(context)))
    }

    /// Whether the definition lists the trait `T`, or one that implies it.
    #[doc(alias = "hasTrait", alias = "hasProperty")]
    #[inline]
    pub fn has_trait<T: OpTrait>(self, context: &Context) -> bool {
        let info = self.info(context);
        if T::FLAGS != 0 && T::VERIFY.is_none() {
            return info.flags & T::FLAGS == T::FLAGS;
        }
        info.definition.traits.iter().any(|entry| entry.id == TypeId::of::<T>())
    }

    /// Whether ops of this kind have the interface `I`.
    #[doc(alias = "hasInterface")]
    pub fn implements<I: Interface<Subject = Op>>(self, context: &Context) -> bool {
        self.info(context).interfaces.contains::<I>()
    }

    /// Whether ops of this kind have a property of this name, which cannot hold `value`.
    ///
    /// Ask before you copy an attribute from an op of another kind, where the name may have meant something else.
    pub fn refuses_attribute(self, context: &Context, name: &str, value: impl Into<Attribute>) -> bool {
        let definition = &self.info(context).definition;
        let field = definition.property_index(name).map(|index| &definition.properties[index]);
        field.is_some_and(|field| !(field.codec.accepts)(value.into(), context))
    }

    /// Adds the patterns with which `canonicalize` simplifies ops of this kind.
    #[doc(alias = "getCanonicalizationPatterns")]
    pub fn canonicalization_patterns(self, context: &Context, patterns: &mut Patterns) {
        let definition = &self.info(context).definition;
        (definition.add_patterns)(patterns);
        if let Some(closures) = &definition.closures {
            closures.add_patterns(self, patterns);
        }
    }
}

impl std::fmt::Debug for OpKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("OpKind(..)")
    }
}
