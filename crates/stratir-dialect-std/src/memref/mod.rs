//! The `memref` dialect: buffers of any rank, views of them, and their elements.
//!
//! It is undefined behaviour to reach an element with an index that is out of bounds or poison, or after its buffer has
//! ended. An element that was never written is poison. Casts and views only describe memory, so it is the access
//! through a wrong one that is undefined.

// Some of what this offers the rest of the crate serves only `vector` and the passes.
#![cfg_attr(not(feature = "transforms"), allow(dead_code, unused_imports))]

mod access;
mod aliasing;
mod allocation;
mod atomic;
pub(crate) mod cast;
pub(crate) mod checks;
mod composition;
mod global;
pub(crate) mod hints;
mod inlining;
pub(crate) mod mixed;
mod query;
mod ranges;
pub(crate) mod regrouping;
mod reshape;
pub(crate) mod skipping;
mod slice;
mod slots;
pub(crate) mod strides;
mod transfer;
mod uniformity;
pub(crate) mod window;

use stratir::builtin::{IndexType, MemRefType};
use stratir::prelude::*;

pub use self::access::*;
pub use self::allocation::*;
pub use self::atomic::*;
pub use self::cast::{AssumeAlignmentOp, AssumeAlignmentOpBuilder, CastOp, CastOpBuilder, DistinctObjectsOp};
pub use self::cast::{DistinctObjectsOpBuilder, MemorySpaceCastOp, MemorySpaceCastOpBuilder};
pub(crate) use self::checks::{
    Checked, check_alignment, check_count, check_indices, check_type, require, shown, shown_numbers,
};
pub(crate) use self::composition::{compose_subviews, inner_view, refuse_long_chain};
pub use self::global::*;
pub use self::mixed::Mixed;
use self::mixed::{absorb_constants, constant_index, dynamic_count, index_attribute};
pub(crate) use self::mixed::{parse_mixed, print_mixed};
pub use self::query::*;
pub use self::reshape::*;
use self::skipping::{skip_cast, skip_cast_if, uncast};
pub use self::slice::*;
pub use self::strides::{StridedMemRef, Strides};
pub(crate) use self::strides::{has_identity_layout, numbers_of, space_of};
pub use self::transfer::*;
use crate::arith::Arith;

/// The dialect, to pass to [`Context::register`]. It brings `arith` and `ub` with it.
#[derive(Debug)]
pub struct MemRef;

impl Dialect for MemRef {
    const NAME: &str = "memref";
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Arith>();
        register!(registry, [AllocOp, AllocaOp, ReallocOp, DeallocOp, AllocaScopeOp, AllocaScopeReturnOp]);
        register!(registry, [GlobalOp, GetGlobalOp, LoadOp, StoreOp, PrefetchOp, CopyOp, DmaStartOp, DmaWaitOp]);
        register!(registry, [AtomicRmwOp, GenericAtomicRmwOp, AtomicYieldOp]);
        register!(registry, [CastOp, MemorySpaceCastOp, AssumeAlignmentOp, DistinctObjectsOp]);
        register!(registry, [DimOp, RankOp, ExtractAlignedPointerAsIndexOp, ExtractStridedMetadataOp]);
        register!(registry, [SubViewOp, ReinterpretCastOp, ViewOp]);
        register!(registry, [ReshapeOp, ExpandShapeOp, CollapseShapeOp, TransposeOp]);
        registry.context().attach::<inlining::Allocation>();
        uniformity::attach(registry.context());
        aliasing::attach(registry.context());
        ranges::attach(registry.context());
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        Arith::materialize_constant(context, value, ty)
    }
}

/// Suggests one name for the first result of each op.
#[doc(hidden)]
#[macro_export]
macro_rules! result_names {
    ($($op:ident: $name:literal),*) => {$(
        impl ValueNames for $op {
            fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
                hints.name(self.result_at(ir, 0), $name);
            }
        }
    )*};
}

/// The first result of each op is a view of its first operand.
macro_rules! views {
    ($($op:ident),*) => {$(
        impl View for $op {
            fn view_source(self, ir: &Ir, result: Value) -> Option<Value> {
                (result == self.result_at(ir, 0)).then(|| self.operand(ir, 0))
            }
        }
    )*};
}

use views;

use crate::result_names;

/// The type of a value that is known to be a ranked memref.
pub(crate) fn ranked(value: Value, ir: &Ir) -> MemRefType {
    value.ty_as(ir)
}

fn element_of(ty: Type, context: &Context) -> Option<Type> {
    ty.shaped_element(context).filter(|_| AnyMemRef::accepts(ty, context))
}

/// The same memref with other sizes, of the same rank.
fn with_shape(ty: MemRefType, context: &Context, shape: &[i64]) -> Option<MemRefType> {
    MemRefType::try_new(context, shape, ty.element_type(context), ty.layout(context), ty.memory_space(context)).ok()
}

/// Replaces an op of one result by a new one, whose result is cast if its type differs.
fn replace_and_cast(rewriter: &mut Rewriter<'_>, op: impl Into<Op>, builder: impl Build<Op: Into<Op>>) {
    let (op, new): (Op, Op) = (op.into(), rewriter.create(builder).into());
    let attributes = op.discardable_attributes(rewriter).to_vec();
    rewriter.set_discardable_attributes(new, attributes);
    replace_by_cast(rewriter, op, new.result_at(rewriter, 0));
}

/// Replaces an op of one result by `value`, which is cast if its type differs.
fn replace_by_cast(rewriter: &mut Rewriter<'_>, op: Op, mut value: Value) {
    let wanted = op.result_at(rewriter, 0).ty(rewriter);
    if value.ty(rewriter) != wanted {
        value = rewriter.create(CastOp::build(value, wanted)).result(rewriter);
    }
    rewriter.replace(op, [value]);
}

/// Reads `%memref[%i, %j]`.
fn parse_element(parser: &mut OpParser<'_, '_>) -> Result<(OperandName, Vec<OperandName>)> {
    Ok((parser.operand()?, parser.list("[", "]", OpParser::operand)?))
}

fn resolve_indices(parser: &mut OpParser<'_, '_>, names: &[OperandName]) -> Result<Vec<Value>> {
    let index = IndexType::new(parser.context());
    names.iter().map(|&name| parser.resolve(name, index)).collect()
}

fn print_element(printer: &mut OpPrinter<'_>, memref: Value, indices: Values<'_>) {
    printer.write(" ");
    printer.value(memref);
    printer.list("[", "]", indices, OpPrinter::value);
}
