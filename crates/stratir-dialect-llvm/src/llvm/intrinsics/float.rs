//! Floating-point functions. On vectors, each op works lane by lane. None of them sets `errno`.

use stratir::prelude::*;

use super::Floats;
use crate::llvm::{FastMathFlags, FpExceptionBehavior, LlvmFloat, LlvmType, RoundingMode, StructType};

families! {
    fn register_families;

    (call_syntax, traits(Pure, SameOperandsAndResultType)) {
        input: Operand<Floats>,
        #[default(FastMathFlags::NONE)]
        fastmath_flags: Property<FastMathFlags>,
        res: OpResult<LlvmType>,
    } => {
        /// Clears the sign bit.
        FAbsOp = "llvm.intr.fabs";
        /// The square root, which is NaN below zero.
        SqrtOp = "llvm.intr.sqrt";
        /// e to the power of the input.
        ExpOp = "llvm.intr.exp";
        /// 2 to the power of the input.
        Exp2Op = "llvm.intr.exp2";
        /// 10 to the power of the input.
        Exp10Op = "llvm.intr.exp10";
        /// The natural logarithm.
        LogOp = "llvm.intr.log";
        /// The logarithm to base 2.
        Log2Op = "llvm.intr.log2";
        /// The logarithm to base 10.
        Log10Op = "llvm.intr.log10";
        /// Rounds up to a whole number.
        FCeilOp = "llvm.intr.ceil";
        /// Rounds down to a whole number.
        FFloorOp = "llvm.intr.floor";
        /// Rounds toward zero to a whole number.
        FTruncOp = "llvm.intr.trunc";
        /// Rounds to the nearest whole number, with ties away from zero.
        RoundOp = "llvm.intr.round";
        /// Rounds to the nearest whole number, with ties to even.
        RoundEvenOp = "llvm.intr.roundeven";
        /// C's `rint`, in the default rounding mode: the nearest whole number, with ties to even.
        RintOp = "llvm.intr.rint";
        /// C's `nearbyint`, in the default rounding mode: the nearest whole number, with ties to even.
        NearbyintOp = "llvm.intr.nearbyint";
        /// The sine of an angle in radians.
        SinOp = "llvm.intr.sin";
        /// The cosine of an angle in radians.
        CosOp = "llvm.intr.cos";
        /// The tangent of an angle in radians.
        TanOp = "llvm.intr.tan";
        /// The inverse sine, in radians.
        ASinOp = "llvm.intr.asin";
        /// The inverse cosine, in radians.
        ACosOp = "llvm.intr.acos";
        /// The inverse tangent, in radians.
        ATanOp = "llvm.intr.atan";
        /// The hyperbolic sine.
        SinhOp = "llvm.intr.sinh";
        /// The hyperbolic cosine.
        CoshOp = "llvm.intr.cosh";
        /// The hyperbolic tangent.
        TanhOp = "llvm.intr.tanh";
    }

    (call_syntax, traits(Pure, SameOperandsAndResultType)) {
        a: Operand<Floats>,
        b: Operand<Floats>,
        #[default(FastMathFlags::NONE)]
        fastmath_flags: Property<FastMathFlags>,
        res: OpResult<LlvmType>,
    } => {
        /// `a` with the sign bit of `b`.
        CopySignOp = "llvm.intr.copysign";
        /// `a` to the power `b`.
        PowOp = "llvm.intr.pow";
        /// The angle in radians of the point whose y is `a` and whose x is `b`.
        ATan2Op = "llvm.intr.atan2";
        /// The greater operand. If one is a quiet NaN, it gives the other.
        MaxNumOp = "llvm.intr.maxnum";
        /// The lesser operand. If one is a quiet NaN, it gives the other.
        MinNumOp = "llvm.intr.minnum";
        /// The greater operand, where -0 is less than +0. It is NaN if either is.
        MaximumOp = "llvm.intr.maximum";
        /// The lesser operand, where -0 is less than +0. It is NaN if either is.
        MinimumOp = "llvm.intr.minimum";
    }

    (call_syntax, traits(Pure, SameOperandsAndResultType)) {
        a: Operand<Floats>,
        b: Operand<Floats>,
        c: Operand<Floats>,
        #[default(FastMathFlags::NONE)]
        fastmath_flags: Property<FastMathFlags>,
        res: OpResult<LlvmType>,
    } => {
        /// `a * b + c`, rounded once.
        FmaOp = "llvm.intr.fma";
        /// `a * b + c`, rounded once or twice as the target prefers.
        FMulAddOp = "llvm.intr.fmuladd";
    }

    (call_syntax, traits(Pure)) {
        val: Operand<Floats>,
        power: Operand<SignlessInteger>,
        #[default(FastMathFlags::NONE)]
        fastmath_flags: Property<FastMathFlags>,
        res: OpResult<LlvmType>,
    } => {
        /// `val` to a signed integer power, by multiplications in any order.
        PowIOp = "llvm.intr.powi";
        /// `val` times 2 to a signed integer power.
        LdexpOp = "llvm.intr.ldexp";
    }

    (call_syntax, traits(Pure)) {
        val: Operand<Floats>,
        #[default(FastMathFlags::NONE)]
        fastmath_flags: Property<FastMathFlags>,
        res: OpResult<LlvmType>,
    } => {
        /// A struct of the fraction of `val`, whose magnitude is from a half up to 1, and its exponent of 2.
        FrexpOp = "llvm.intr.frexp";
    }

    (call_syntax, traits(Pure), implements(Verify)) {
        val: Operand<Floats>,
        #[default(FastMathFlags::NONE)]
        fastmath_flags: Property<FastMathFlags>,
        res: OpResult<LlvmType>,
    } => {
        /// A struct of the sine and the cosine of an angle in radians.
        SincosOp = "llvm.intr.sincos";
    }

    (call_syntax, traits(Pure)) { val: Operand<Floats>, res: OpResult<LlvmType> } => {
        /// The nearest integer, with ties away from zero. If that does not fit, it is an arbitrary one.
        LroundOp = "llvm.intr.lround";
        /// The nearest integer, with ties to even. If that does not fit, it is an arbitrary one.
        LrintOp = "llvm.intr.lrint";
        /// [`LrintOp`] for C's `long long`.
        LlrintOp = "llvm.intr.llrint";
    }

    (call_syntax, traits(Pure)) { val: Operand<LlvmFloat>, res: OpResult<LlvmType> } => {
        /// [`LroundOp`] for C's `long long`, on scalars only.
        LlroundOp = "llvm.intr.llround";
    }

    (
        implements(MemoryEffects),
        format = "$input $rounding_mode $fp_exception_behavior attr-dict `:` type($input) `to` type($res)"
    ) {
        input: Operand<LlvmType>,
        /// The mode that is known to be in force.
        #[name = "roundingmode"]
        rounding_mode: Property<RoundingMode>,
        fp_exception_behavior: Property<FpExceptionBehavior>,
        res: OpResult<LlvmType>,
    } => {
        /// Converts an unsigned integer to a float, in the floating-point environment.
        ConstrainedUiToFpOp = "llvm.intr.experimental.constrained.uitofp";
        /// Converts a signed integer to a float, in the floating-point environment.
        ConstrainedSiToFpOp = "llvm.intr.experimental.constrained.sitofp";
        /// Converts a float to a narrower one, in the floating-point environment.
        ConstrainedFpTruncOp = "llvm.intr.experimental.constrained.fptrunc";
    }
}

impl Verify for SincosOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let ty = self.val(ir).ty(ir);
        if self.res(ir).ty(ir).cast::<StructType>(ir).is_some_and(|pair| pair.fields(ir) == [ty, ty]) {
            return Ok(());
        }
        Err(self.error(ir, format_args!("must give a struct of two {}", ty.display(ir))))
    }
}

/// Converts a float to a wider one, in the floating-point environment.
#[op(
    "llvm.intr.experimental.constrained.fpext",
    camel_case,
    implements(MemoryEffects),
    format = "$input $fp_exception_behavior attr-dict `:` type($input) `to` type($res)"
)]
pub struct ConstrainedFpExtOp {
    input: Operand<LlvmType>,
    fp_exception_behavior: Property<FpExceptionBehavior>,
    res: OpResult<LlvmType>,
}

/// The environment counts as memory, so that an op stays on its side of a call that changes or tests it.
fn list_environment_effects(rounding: Option<RoundingMode>, exceptions: FpExceptionBehavior, effects: &mut Effects) {
    if exceptions == FpExceptionBehavior::Strict {
        effects.add_barrier();
    } else if exceptions == FpExceptionBehavior::MayTrap || rounding == Some(RoundingMode::Dynamic) {
        effects.add(EffectKind::Read, None);
    }
}

macro_rules! rounding_effects {
    ($($op:ident),*) => {$(
        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                list_environment_effects(Some(self.rounding_mode(ir)), self.fp_exception_behavior(ir), effects);
            }
        }
    )*};
}

rounding_effects!(ConstrainedUiToFpOp, ConstrainedSiToFpOp, ConstrainedFpTruncOp);

impl MemoryEffects for ConstrainedFpExtOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        list_environment_effects(None, self.fp_exception_behavior(ir), effects);
    }
}

/// Whether a float is in one of several classes.
#[op("llvm.intr.is.fpclass", traits(Pure))]
pub struct IsFpClassOp {
    input: Operand<Floats>,
    /// One bit for each class. From the lowest: signalling NaN, quiet NaN, -infinity, -normal, -subnormal, -0, +0,
    /// +subnormal, +normal and +infinity.
    bit: Property<u32>,
    res: OpResult<LlvmType>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register_families(registry);
    register!(registry, [ConstrainedFpExtOp, IsFpClassOp]);
}
