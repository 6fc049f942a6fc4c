//! Dialects, and how they enter a context.

use std::sync::OnceLock;

use super::{Context, OpInfo, OpKind, foreign};
use crate::builtin::{ModuleOp, NamedAttribute};
#[cfg(feature = "bytecode")]
use crate::bytecode::{Decoder, Encoder};
use crate::define::{ElementDefinition, Held, Interface, InterfaceTable, OpDefinition};
use crate::{Attribute, Block, Ir, Op, OpState, Result, Rewriter, Type, Value};

/// A family of ops, types and attributes whose names share a prefix.
pub trait Dialect: 'static {
    /// The prefix, without its dot.
    const NAME: &'static str;

    /// Whether an op with this prefix that was never registered is accepted in generic form.
    const ALLOWS_UNKNOWN_OPS: bool = false;

    /// Whether this is only a part of a larger dialect. Its other ops, types and attributes are then kept as
    /// unregistered if the context [allows that](Context::allow_unregistered_dialects), and else are "not supported".
    const IS_PARTIAL: bool = false;

    /// The version that bytecode records for the dialect. Raise it when files need an [`upgrade`](Self::upgrade).
    /// A file with a higher one is refused.
    const VERSION: u64 = 0;

    /// Whether bytecode holds the properties of its ops by position, as MLIR does those of ops that it knows. This is
    /// for a dialect that mirrors one of MLIR's: its ops can then never gain or lose a property. Otherwise they are
    /// held by name.
    const POSITIONAL_PROPERTIES: bool = false;

    /// Adds the dialect's definitions, usually with [`register!`](crate::register).
    fn register(registry: &mut Registry<'_>);

    /// Describes a constant op that gives `value` as a result of type `ty`, after one of this dialect's ops folded.
    #[doc(alias = "materializeConstant")]
    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        let _ = (context, value, ty);
        None
    }

    /// Describes an unconditional branch that can stand in for one of this dialect's terminators, if it has one
    /// that passes values of these types.
    fn build_jump(ir: &Ir, target: Block, operands: &[Value]) -> Option<OpState> {
        let _ = (ir, target, operands);
        None
    }

    /// Describes an op that gives `yes` if the `i1` `condition` is true and else `no`, where that is cheap.
    fn build_select(ir: &Ir, condition: Value, yes: Value, no: Value) -> Option<OpState> {
        let _ = (ir, condition, yes, no);
        None
    }

    /// Checks an attribute whose name has this dialect's prefix, on any op.
    #[doc(alias = "verifyOperationAttribute")]
    fn verify_op_attribute(ir: &Ir, op: Op, attribute: NamedAttribute) -> Result<()> {
        let _ = (ir, op, attribute);
        Ok(())
    }

    /// Checks an attribute whose name has this dialect's prefix, on a function's argument of type `ty`.
    #[doc(alias = "verifyRegionArgAttribute")]
    fn verify_argument_attribute(
        ir: &Ir,
        function: Op,
        index: usize,
        ty: Type,
        attribute: NamedAttribute,
    ) -> Result<()> {
        let _ = (ir, function, index, ty, attribute);
        Ok(())
    }

    /// Checks an attribute whose name has this dialect's prefix, on a function's result of type `ty`.
    #[doc(alias = "verifyRegionResultAttribute")]
    fn verify_result_attribute(ir: &Ir, function: Op, index: usize, ty: Type, attribute: NamedAttribute) -> Result<()> {
        let _ = (ir, function, index, ty, attribute);
        Ok(())
    }

    /// Removes the debug information, other than locations, that one of this dialect's ops holds. It erases an op that
    /// is nothing else. The pass `strip-debuginfo` calls it.
    fn strip_debug_info(rewriter: &mut Rewriter<'_>, op: Op) {
        let _ = (rewriter, op);
    }

    /// Brings a module that was read from bytecode, with the dialect at the earlier version `from`, up to
    /// [`VERSION`](Self::VERSION).
    ///
    /// The module is not verified yet, so read its ops by name, with [`Op::attribute`] and the like. An op that the
    /// dialect no longer has is unregistered, and a property that an op no longer has is a discardable attribute.
    #[doc(alias = "upgradeFromVersion")]
    fn upgrade(rewriter: &mut Rewriter<'_>, module: ModuleOp, from: u64) -> Result<()> {
        let _ = (rewriter, module, from);
        Ok(())
    }

    /// Writes one of the dialect's attributes in an encoding of its own. If it returns false, bytecode holds the
    /// attribute's text.
    #[cfg(feature = "bytecode")]
    #[doc(alias = "writeAttribute")]
    fn encode_attribute(encoder: &mut Encoder<'_>, attribute: Attribute) -> bool {
        let _ = (encoder, attribute);
        false
    }

    /// Reads what [`encode_attribute`](Self::encode_attribute) wrote.
    #[cfg(feature = "bytecode")]
    #[doc(alias = "readAttribute")]
    fn decode_attribute(decoder: &mut Decoder<'_>) -> Result<Attribute> {
        Err(decoder.error(format_args!("this is in an unknown encoding of the dialect `{}`", Self::NAME)))
    }
}

pub(crate) struct BytecodeHooks {
    pub(crate) version: u64,
    pub(crate) has_positional_properties: bool,
    pub(crate) upgrade: fn(&mut Rewriter<'_>, ModuleOp, u64) -> Result<()>,
    #[cfg(feature = "bytecode")]
    pub(crate) encode_attribute: fn(&mut Encoder<'_>, Attribute) -> bool,
    #[cfg(feature = "bytecode")]
    pub(crate) decode_attribute: fn(&mut Decoder<'_>) -> Result<Attribute>,
}

pub(crate) type MaterializeConstant = dyn Fn(&Context, Attribute, Type) -> Option<OpState> + Send + Sync;

pub(crate) struct DialectInfo {
    pub(crate) name: Held<str>,
    pub(crate) allows_unknown_ops: bool,
    pub(crate) is_partial: bool,
    /// A dialect that is loaded in several parts gets it from any one of them.
    pub(super) materialize_constant: OnceLock<Box<MaterializeConstant>>,
    build_jump: fn(&Ir, Block, &[Value]) -> Option<OpState>,
    build_select: fn(&Ir, Value, Value, Value) -> Option<OpState>,
    pub(crate) verify_op_attribute: fn(&Ir, Op, NamedAttribute) -> Result<()>,
    pub(crate) verify_argument_attribute: fn(&Ir, Op, usize, Type, NamedAttribute) -> Result<()>,
    pub(crate) verify_result_attribute: fn(&Ir, Op, usize, Type, NamedAttribute) -> Result<()>,
    pub(crate) strip_debug_info: fn(&mut Rewriter<'_>, Op),
    pub(crate) bytecode: BytecodeHooks,
    interfaces: InterfaceTable,
}

impl DialectInfo {
    pub(super) fn of<D: Dialect>() -> Self {
        Self {
            name: Held::Static(D::NAME),
            allows_unknown_ops: D::ALLOWS_UNKNOWN_OPS,
            is_partial: D::IS_PARTIAL,
            materialize_constant: OnceLock::from(Box::new(D::materialize_constant) as Box<MaterializeConstant>),
            build_jump: D::build_jump,
            build_select: D::build_select,
            verify_op_attribute: D::verify_op_attribute,
            verify_argument_attribute: D::verify_argument_attribute,
            verify_result_attribute: D::verify_result_attribute,
            strip_debug_info: D::strip_debug_info,
            bytecode: BytecodeHooks {
                version: D::VERSION,
                has_positional_properties: D::POSITIONAL_PROPERTIES,
                upgrade: D::upgrade,
                #[cfg(feature = "bytecode")]
                encode_attribute: D::encode_attribute,
                #[cfg(feature = "bytecode")]
                decode_attribute: D::decode_attribute,
            },
            interfaces: InterfaceTable::default(),
        }
    }
}

/// Marks the index of a dialect that was loaded at run time.
const LOADED: u32 = 1 << 31;

/// A dialect that is registered in a context.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DialectId {
    index: u32,
    /// That of the context's interner, which tells it from other contexts.
    origin: u32,
}

impl DialectId {
    pub(super) fn new(context: &Context, index: usize) -> Self {
        Self { index: index as u32, origin: context.interner.origin }
    }

    pub(super) fn loaded_at(context: &Context, index: u32) -> Self {
        Self { index: LOADED | index, origin: context.interner.origin }
    }

    /// Whether it was [loaded](Context::load) at run time.
    pub fn is_dynamic(self) -> bool {
        self.index & LOADED != 0
    }

    #[inline]
    #[track_caller]
    pub(crate) fn info(self, context: &Context) -> &DialectInfo {
        if self.origin != context.interner.origin {
            foreign("dialect");
        }
        let loaded = || context.loaded.get()?.dialects.get(self.index & !LOADED);
        context.dialects.get(self.index as usize).or_else(loaded).expect("no dialect is ever removed")
    }

    pub(crate) fn interfaces_mut(self, context: &mut Context) -> &mut InterfaceTable {
        &mut context.dialects[self.index as usize].interfaces
    }

    /// The dialect whose prefix `name` has, as `llvm` for `llvm.noalias`.
    pub fn of_name(context: &Context, name: &str) -> Option<Self> {
        context.dialect(name.split_once('.')?.0)
    }

    /// The dialect's prefix.
    #[track_caller]
    pub fn name(self, context: &Context) -> &str {
        &self.info(context).name
    }

    /// The dialect as an interface, if a model of it was attached.
    #[track_caller]
    pub fn interface<I: Interface<Subject = Self>>(self, context: &Context) -> Option<I> {
        self.info(context).interfaces.get(self)
    }

    /// Describes this dialect's unconditional branch, if it has one.
    #[track_caller]
    pub fn build_jump(self, ir: &Ir, target: Block, operands: &[Value]) -> Option<OpState> {
        (self.info(ir).build_jump)(ir, target, operands)
    }

    /// Describes this dialect's choice between two values, if it has one for their type.
    #[track_caller]
    pub fn build_select(self, ir: &Ir, condition: Value, yes: Value, no: Value) -> Option<OpState> {
        (self.info(ir).build_select)(ir, condition, yes, no)
    }

    /// Describes this dialect's op for the constant `value` of type `ty`, if it has one.
    #[track_caller]
    pub fn materialize_constant(self, context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        self.info(context).materialize_constant.get()?(context, value, ty)
    }
}

impl std::fmt::Debug for DialectId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("DialectId").field(&self.index).finish()
    }
}

/// An op, type or attribute that a dialect can register. The macros implement it.
pub trait Definition {
    #[doc(hidden)]
    fn add_to(registry: &mut Registry<'_>);
}

/// Receives the definitions of one dialect.
#[derive(Debug)]
pub struct Registry<'a> {
    context: &'a mut Context,
    dialect: DialectId,
}

impl<'a> Registry<'a> {
    pub(super) fn new(context: &'a mut Context, dialect: DialectId) -> Self {
        Self { context, dialect }
    }

    /// Registers an op, type or attribute.
    ///
    /// # Panics
    /// If its name lacks the dialect's prefix, or is taken.
    pub fn add<D: Definition>(&mut self) {
        D::add_to(self);
    }

    /// The context, to register the dialects that this one needs and to attach models.
    pub fn context(&mut self) -> &mut Context {
        self.context
    }

    fn check_prefix(&self, name: &str) {
        let prefix = self.dialect.name(self.context);
        let belongs = name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with('.'));
        assert!(belongs, "`{name}` cannot be registered in the dialect `{prefix}`");
    }

    #[doc(hidden)]
    pub fn add_op(&mut self, definition: &'static OpDefinition) {
        self.check_prefix(&definition.name);
        let slot = definition.slot.index();
        let info = OpInfo::new(Held::Static(definition), self.dialect);
        let taken = self.context.op_names.insert(definition.name.as_bytes(), OpKind::from_slot(slot));
        assert!(taken.is_none(), "the op `{}` is registered twice", definition.name);
        if self.context.ops.len() <= slot {
            self.context.ops.resize_with(slot + 1, || None);
        }
        self.context.ops[slot] = Some(Box::new(info));
    }

    #[doc(hidden)]
    pub fn add_element(&mut self, definition: &'static ElementDefinition) {
        self.check_prefix(definition.name);
        let context = &mut *self.context;
        let names = if definition.is_type { &mut context.type_names } else { &mut context.attribute_names };
        assert!(names.insert(definition.name, definition).is_none(), "`{}` is registered twice", definition.name);
        (definition.add_interfaces)(context.interfaces_of_mut(definition));
    }
}

/// Adds several ops, types and attributes to a [`Registry`]: `register!(registry, [AddOp, PairType])`.
#[macro_export]
macro_rules! register {
    ($registry:expr, [$($definition:ty),* $(,)?]) => {{
        $($registry.add::<$definition>();)*
    }};
}
