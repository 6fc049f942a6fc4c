//! Conversions between types.

use stratir::builtin::VectorType;
use stratir::num::{Cast, Scalar, ScalarType};
use stratir::prelude::*;

use super::constants::{fold_unary, width_of};
use super::memory::check_dereferenceable;
use super::properties::OverflowClause;
use crate::llvm::{DereferenceableAttr, LlvmFloat, LlvmNonAggregate, OverflowFlags, PointerType, ScalarOrVector};

type Integers = ScalarOrVector<SignlessInteger>;
type Floats = ScalarOrVector<LlvmFloat>;
type Pointers = ScalarOrVector<PointerType>;

macro_rules! casts {
    ($format:literal $extra:tt $($(#[$doc:meta])* $op:ident($name:literal $(, $interface:ident)*): $from:ty => $to:ty;)*) => {
        $(casts!(@one $format $extra $(#[$doc])* $op $name ($($interface),*) $from => $to);)*
    };
    (@one $format:literal {$($extra:tt)*} $(#[$doc:meta])* $op:ident $name:literal ($($interface:ident),*) $from:ty => $to:ty) => {
        $(#[$doc])*
        #[op($name, traits(Pure, ContextFree), implements($($interface),*), patterns(super::peephole::shorten_casts), camel_case, format = $format)]
        pub struct $op {
            input: Operand<$from>,
            $($extra)*
            result: OpResult<$to>,
        }
    };
}

casts! {
    "$input attr-dict `:` type($input) `to` type($result)"
    {}
    /// The same bits, as another type of their size.
    BitcastOp("llvm.bitcast", Verify, Fold): LlvmNonAggregate => LlvmNonAggregate;
    /// A pointer to the same place, in another address space.
    AddrSpaceCastOp("llvm.addrspacecast", Fold): Pointers => Pointers;
    /// A pointer's address, truncated or extended with zeros.
    PtrToIntOp("llvm.ptrtoint"): Pointers => Integers;
    /// Widens an integer with copies of its sign.
    SExtOp("llvm.sext", Verify, Fold): Integers => Integers;
    /// The float that is nearest to a signed integer.
    SiToFpOp("llvm.sitofp"): Integers => Floats;
    /// Rounds a float toward zero, to a signed integer. It is poison if that does not fit.
    FpToSiOp("llvm.fptosi"): Floats => Integers;
    /// Rounds a float toward zero, to an unsigned integer. It is poison if that does not fit.
    FpToUiOp("llvm.fptoui"): Floats => Integers;
    /// Widens a float.
    FpExtOp("llvm.fpext"): Floats => Floats;
    /// Rounds a float to a narrower format.
    FpTruncOp("llvm.fptrunc"): Floats => Floats;
}

casts! {
    "(`nneg` $non_neg^)? $input attr-dict `:` type($input) `to` type($result)"
    {
        /// Whether the result is poison if the input's sign bit is set.
        non_neg: Property<Flag>,
    }
    /// Widens an integer with zeros.
    ZExtOp("llvm.zext", Verify, Fold): Integers => Integers;
    /// The float that is nearest to an unsigned integer.
    UiToFpOp("llvm.uitofp"): Integers => Floats;
}

casts! {
    "$input ($overflow_flags^)? attr-dict `:` type($input) `to` type($result)"
    {
        /// The kinds of overflow that make the result poison.
        #[default(OverflowFlags::NONE)]
        overflow_flags: Property<OverflowClause>,
    }
    /// The low bits of an integer.
    TruncOp("llvm.trunc", Fold): Integers => Integers;
}

casts! {
    "$input (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($input) `to` type($result)"
    {
        /// How much is known to be readable at the result.
        dereferenceable: Option<Property<DereferenceableAttr>>,
    }
    /// The pointer that has this address.
    IntToPtrOp("llvm.inttoptr", Verify): Integers => Pointers;
}

impl Verify for IntToPtrOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.dereferenceable(ir).map_or(Ok(()), |_| check_dereferenceable(self.into(), ir))
    }
}

impl Verify for BitcastOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (from, to) = (self.input(ir).ty(ir), self.result(ir).ty(ir));
        let problem = match [from, to].map(|ty| ty.element_or_self(ir).cast::<PointerType>(ir)) {
            [None, None] => return Ok(()),
            [None, _] | [_, None] => "can turn a pointer only into a pointer, and nothing else into one",
            _ if from.is::<VectorType>(ir) != to.is::<VectorType>(ir) => {
                "cannot convert between a pointer and a vector of pointers"
            }
            [from, to] if from != to => "cannot change a pointer's address space; that takes 'llvm.addrspacecast'",
            _ => return Ok(()),
        };
        Err(wrong_cast(self.into(), ir, problem))
    }
}

/// An error that states a rule, and the types of the cast that breaks it.
#[cold]
fn wrong_cast(op: Op, ir: &Ir, rule: &str) -> Diagnostic {
    let (from, to) = (op.operand(ir, 0).ty(ir).display(ir), op.result_at(ir, 0).ty(ir).display(ir));
    op.error(ir, format_args!("{rule}; it casts {from} to {to}"))
}

/// Whether both types are scalars, or vectors of one length.
fn have_same_lanes(ir: &Ir, first: Value, second: Value) -> bool {
    let lanes = |value: Value| {
        let ty = value.ty(ir);
        ty.cast::<VectorType>(ir).map(|vector| (ty.ranked_shape(ir), vector.is_scalable(ir)))
    };
    lanes(first) == lanes(second)
}

fn check_extension(op: Op, ir: &Ir) -> Result<()> {
    let (input, result) = (op.operand(ir, 0), op.result_at(ir, 0));
    if !have_same_lanes(ir, input, result) {
        return Err(wrong_cast(op, ir, "needs two scalars, or two vectors of one length"));
    }
    if width_of(ir, result) <= width_of(ir, input) {
        return Err(wrong_cast(op, ir, "must give a wider integer than it takes"));
    }
    Ok(())
}

impl Verify for SExtOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_extension(self.into(), ir)
    }
}

impl Verify for ZExtOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_extension(self.into(), ir)
    }
}

/// Folds a cast that does nothing, or skips the cast of the same kind that gives its input.
fn fold_chain(op: Op, ir: &Ir) -> Option<Folded> {
    let (input, ty) = (op.operand(ir, 0), op.result_at(ir, 0).ty(ir));
    if input.ty(ir) == ty {
        return Folded::to(input);
    }
    let source = input.defining_op(ir).filter(|inner| inner.kind(ir) == op.kind(ir))?.operand(ir, 0);
    if source.ty(ir) == ty {
        return Folded::to(source);
    }
    (source != input).then(|| Folded::in_place(move |rewriter| rewriter.set_operand(op, 0, source)))?
}

impl Fold for BitcastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_chain(self.into(), ir)
    }
}

impl Fold for AddrSpaceCastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_chain(self.into(), ir)
    }
}

fn fold_resized(op: Op, ir: &FoldContext<'_>, cast: Cast) -> Option<Folded> {
    fold_unary(op, ir, |input| {
        let to = ScalarType::Int(width_of(ir, op.result_at(ir, 0)));
        Some(cast.compute(&Scalar::Int(input.clone()), to).ok()?.bits())
    })
}

impl Fold for SExtOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_resized(self.into(), ir, Cast::Signed).or_else(|| fold_chain(self.into(), ir))
    }
}

impl Fold for ZExtOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_resized(self.into(), ir, Cast::Unsigned).or_else(|| {
            let inner = self.input(ir).defined_by::<Self>(ir)?;
            let (source, non_neg) = (inner.input(ir), inner.non_neg(ir));
            // The outer flag says nothing of the source.
            Folded::in_place(move |rewriter| {
                self.set_input(rewriter, source);
                self.set_non_neg(rewriter, non_neg);
            })
        })
    }
}

impl Fold for TruncOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (input, result) = (self.input(ir), self.result(ir));
        // As in MLIR, the verifier checks neither.
        if width_of(ir, result) >= width_of(ir, input) || !have_same_lanes(ir, input, result) {
            return None;
        }
        fold_resized(self.into(), ir, Cast::Unsigned).or_else(|| {
            let extension = input.defining_op(ir).filter(|inner| inner.is::<ZExtOp>(ir) || inner.is::<SExtOp>(ir))?;
            Some(extension.operand(ir, 0)).filter(|source| source.ty(ir) == result.ty(ir)).and_then(Folded::to)
        })
    }
}
