//! Atomic updates and fences. Each may read or write any memory, so nothing moves past it.

use stratir::builtin::{IntegerType, StringAttr, VectorType};
use stratir::prelude::*;

use super::memory::memory_access;
use crate::llvm::{AccessGroupAttr, AliasScopeAttr, AtomicBinOp, AtomicOrdering, TbaaTagAttr};
use crate::llvm::{LlvmFloat, LlvmType, PointerType, ScalarOrVector, StructType};

memory_access! {
    /// Atomically combines a value with the one in memory, and gives what the memory held before.
    #[op(
        "llvm.atomicrmw",
        implements(Verify),
        format = "(`volatile` $is_volatile^)? $operation $address `,` $value (`syncscope` `(` $syncscope^ `)`)? $ordering
                  attr-dict `:` qualified(type($address)) `,` type($value)"
    )]
    pub struct AtomicRmwOp {
        /// How the two values are combined.
        #[name = "bin_op"]
        operation: Property<AtomicBinOp>,
        address: Operand<PointerType>,
        value: Operand<LlvmType>,
        /// What it orders.
        ordering: Property<AtomicOrdering>,
        #[same_type(value)]
        result: OpResult<LlvmType>,
    }
}

impl Verify for AtomicRmwOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        use AtomicBinOp::{Fadd, Fmax, Fmaximum, Fmin, Fminimum, Fsub, Xchg};
        let ty = self.value(ir).ty(ir);
        let refuse =
            |wanted| Err(self.error(ir, format_args!("needs {wanted} for this operation, but has {}", ty.display(ir))));
        match self.operation(ir) {
            Xchg => check_atomic_type(self.into(), ir, ty)?,
            Fadd | Fsub | Fmax | Fmin | Fmaximum | Fminimum => {
                let is_scalable = ty.cast::<VectorType>(ir).is_some_and(|vector| vector.is_scalable(ir));
                if is_scalable || !ScalarOrVector::<LlvmFloat>::accepts(ty, ir) {
                    return refuse("a float or a fixed vector of floats");
                }
            }
            _ if matches!(ty.int_width(ir), Some(8 | 16 | 32 | 64)) => {}
            _ => return refuse("i8, i16, i32 or i64"),
        }
        check_at_least_monotonic(self.into(), ir, self.ordering(ir))
    }
}

memory_access! {
    /// Atomically replaces the value in memory if it is the expected one. It gives what the memory held before, and
    /// whether that was replaced.
    #[op(
        "llvm.cmpxchg",
        implements(Verify),
        format = "(`weak` $weak^)? (`volatile` $is_volatile^)? $address `,` $expected `,` $value
                  (`syncscope` `(` $syncscope^ `)`)? $success_ordering $failure_ordering
                  attr-dict `:` qualified(type($address)) `,` type($value)"
    )]
    pub struct CmpXchgOp {
        address: Operand<PointerType>,
        /// What the memory must hold.
        #[same_type(value)]
        expected: Operand<Either<SignlessInteger, PointerType>>,
        /// What replaces it.
        value: Operand<Either<SignlessInteger, PointerType>>,
        /// What it orders if it replaces the value.
        success_ordering: Property<AtomicOrdering>,
        /// What it orders if it does not.
        failure_ordering: Property<AtomicOrdering>,
        /// Whether it may fail even though the values are equal.
        weak: Property<Flag>,
        #[type_from(value, with_success_flag)]
        result: OpResult<StructType>,
    }
}

fn with_success_flag(ty: Type, context: &Context) -> Option<Type> {
    Either::<SignlessInteger, PointerType>::accepts(ty, context)
        .then(|| StructType::literal(context, [ty, IntegerType::signless(context, 1).into()], false).into())
}

impl Verify for CmpXchgOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_atomic_type(self.into(), ir, self.value(ir).ty(ir))?;
        check_at_least_monotonic(self.into(), ir, self.success_ordering(ir))?;
        match self.failure_ordering(ir) {
            AtomicOrdering::Release | AtomicOrdering::AcqRel => {
                Err(self.error(ir, "cannot release when it fails, since it then writes nothing"))
            }
            ordering => check_at_least_monotonic(self.into(), ir, ordering),
        }
    }
}

/// Orders the accesses to memory before it against those after it.
#[op("llvm.fence", implements(Verify), format = "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict")]
pub struct FenceOp {
    /// What it orders.
    ordering: Property<AtomicOrdering>,
    /// For which threads it does, if not for all.
    syncscope: Option<Property<StringAttr>>,
}

impl Verify for FenceOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        match self.ordering(ir) {
            AtomicOrdering::NotAtomic | AtomicOrdering::Unordered | AtomicOrdering::Monotonic => {
                Err(self.error(ir, "needs an ordering that is stronger than `monotonic`"))
            }
            _ => Ok(()),
        }
    }
}

fn check_at_least_monotonic(op: Op, ir: &Ir, ordering: AtomicOrdering) -> Result<()> {
    match ordering {
        AtomicOrdering::NotAtomic | AtomicOrdering::Unordered => {
            Err(op.error(ir, "needs an ordering that is `monotonic` or stronger"))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_atomic_type(op: Op, ir: &Ir, ty: Type) -> Result<()> {
    // The one float that is not builtin, `ppc_fp128`, has no width here but is of a good size.
    let is_scalar = Either::<SignlessInteger, Either<PointerType, LlvmFloat>>::accepts(ty, ir);
    if is_scalar && ty.scalar_width(ir).is_none_or(|width| width >= 8 && width.is_power_of_two()) {
        return Ok(());
    }
    let wanted = "a pointer, or a number whose size in bytes is a power of two";
    Err(op.error(ir, format_args!("cannot access {} atomically; it needs {wanted}", ty.display(ir))))
}
