//! The ops that give constants.

use stratir::builtin::{FloatAttr, IntegerAttr, SymbolRefAttr};
use stratir::prelude::*;

use super::ConstantKind;
use super::check::{check_constant, check_symbol_addresses};
use super::kind::{own_type, resolved_vector, retyped};
use crate::llvm::{AddressOfOp, BlockAddressAttr, BlockAddressOp, DsoLocalEquivalentAttr, DsoLocalEquivalentOp};
use crate::llvm::{LlvmType, PointerType, PoisonAttr, TargetExtensionType, TokenType, UndefAttr, ZeroAttr};

/// A constant, of one of the kinds in [`ConstantKind`].
///
/// An integer may be written with another type than the result's. It is then truncated or extended: with zeros if it
/// is unsigned or has one bit, and otherwise with its sign. The op folds to that value.
#[op(
    "llvm.mlir.constant",
    traits(Pure, ConstantLike, ContextFree),
    implements(Fold, Verify, SymbolUser),
    format = "`(` $value `)` attr-dict `:` type($res)"
)]
pub struct ConstantOp {
    /// The value, as it was written.
    #[doc(alias = "get_value")]
    value: Property<Attribute>,
    /// The constant.
    res: OpResult<LlvmType>,
}

impl ConstantOp {
    /// The LLVM type that `value` knows itself to have. Bytes and tensors have arrays. An `index` or a plain array has
    /// none.
    #[doc(alias = "TypedAttrInterface")]
    pub fn type_of(context: &Context, value: impl Into<Attribute>) -> Option<Type> {
        own_type(value.into(), context)
    }

    /// Starts to describe a constant whose type is [that of its value](Self::type_of), if the value has one.
    pub fn of(context: &Context, value: impl Into<Attribute>) -> Option<ConstantOpBuilder> {
        let value = value.into();
        Some(Self::build(value, Self::type_of(context, value)?))
    }

    /// Which kind of value it holds.
    ///
    /// # Panics
    /// If the op is invalid.
    #[track_caller]
    pub fn value_kind(self, ir: &Ir) -> ConstantKind {
        ConstantKind::of(ir, self.value(ir)).expect("the constant is invalid: it cannot hold this value")
    }
}

impl Verify for ConstantOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_constant(self.value(ir), self.res(ir).ty(ir), ir).map_err(|problem| self.error(ir, problem))
    }
}

impl SymbolUser for ConstantOp {
    fn verify_symbol_uses(self, ir: &Ir) -> Result<()> {
        check_symbol_addresses(self.into(), ir, self.value(ir))
    }
}

impl Fold for ConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (value, ty) = (self.value(ir), self.res(ir).ty(ir));
        let value = resolved_vector(value, ty, ir).unwrap_or(value);
        Folded::to(if value.ty(ir) == Some(ty) { value } else { retyped(value, ty, ir).unwrap_or(value) })
    }
}

/// A value of which each use may see any bits. It folds to `#llvm.undef`.
#[op("llvm.mlir.undef", traits(Pure, ConstantLike), implements(Fold), format = "attr-dict `:` type($res)")]
pub struct UndefOp {
    /// The value.
    res: OpResult<LlvmType>,
}

impl Fold for UndefOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(UndefAttr::new(ir))
    }
}

/// Poison: the result of an operation that went wrong, which most ops pass on. It folds to `#llvm.poison`.
#[op("llvm.mlir.poison", traits(Pure, ConstantLike), implements(Fold), format = "attr-dict `:` type($res)")]
pub struct PoisonOp {
    /// The value.
    res: OpResult<LlvmType>,
}

impl Fold for PoisonOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(PoisonAttr::new(ir))
    }
}

/// Zero, the null pointer, or an aggregate of those. It folds to `#llvm.zero`.
#[op("llvm.mlir.zero", traits(Pure, ConstantLike), implements(Fold, Verify), format = "attr-dict `:` type($res)")]
pub struct ZeroOp {
    /// The value.
    res: OpResult<LlvmType>,
}

pub(super) fn has_zero(ty: Type, context: &Context) -> bool {
    ty.cast::<TargetExtensionType>(context).is_none_or(|target| target.has_zero(context))
}

impl Verify for ZeroOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let ty = self.res(ir).ty(ir);
        if has_zero(ty, ir) {
            Ok(())
        } else {
            Err(self.error(ir, format_args!("cannot make a zero of {}", ty.display(ir))))
        }
    }
}

impl Fold for ZeroOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(ZeroAttr::new(ir))
    }
}

/// The empty token.
#[op("llvm.mlir.none", traits(Pure), format = "attr-dict `:` qualified(type($res))")]
pub struct NoneTokenOp {
    /// The token.
    res: OpResult<TokenType>,
}

/// Describes the op that gives `value` as a `ty`, if there is a valid one.
pub(crate) fn materialize(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
    fn state<T: OpHandle>(context: &Context, ty: Type) -> OpState {
        OpState::new(context, stratir::OpKind::of::<T>()).result_types([ty])
    }
    let constant = || state::<ConstantOp>(context, ty).attribute(context, "value", value);
    let is_pointer = ty.is::<PointerType>(context);
    if !LlvmType::accepts(ty, context) {
        None
    } else if value.is::<IntegerAttr>(context) || value.is::<FloatAttr>(context) {
        (value.ty(context) == Some(ty)).then(constant)
    } else if value.is::<UndefAttr>(context) {
        Some(state::<UndefOp>(context, ty))
    } else if value.is::<PoisonAttr>(context) {
        Some(state::<PoisonOp>(context, ty))
    } else if value.is::<ZeroAttr>(context) {
        has_zero(ty, context).then(|| state::<ZeroOp>(context, ty))
    } else if let Some(symbol) = value.cast::<SymbolRefAttr>(context) {
        (is_pointer && symbol.nested(context).is_empty())
            .then(|| state::<AddressOfOp>(context, ty).attribute(context, "global_name", symbol))
    } else if let Some(equivalent) = value.cast::<DsoLocalEquivalentAttr>(context) {
        let function = equivalent.sym(context);
        is_pointer.then(|| state::<DsoLocalEquivalentOp>(context, ty).attribute(context, "function_name", function))
    } else if value.is::<BlockAddressAttr>(context) {
        is_pointer.then(|| state::<BlockAddressOp>(context, ty).attribute(context, "block_addr", value))
    } else {
        check_constant(value, ty, context).is_ok().then(constant)
    }
}
