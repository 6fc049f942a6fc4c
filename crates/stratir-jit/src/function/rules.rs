//! Which code each type of op gets.

use std::sync::LazyLock;

use cranelift_codegen::ir::{InstBuilder, Opcode, types};
use hashbrown::HashMap;
use stratir::OpKind;
use stratir::num::{Cast, FloatOp, IntOp, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::*;

use super::float::FloatIntrinsic;
use super::intrinsics::{Checked, IntIntrinsic};
use super::masked::Spacing;
use super::memory::BlockOp;
use super::{Held, Translator};
use crate::Lowered;
use crate::module::data::block_number;
use crate::module::listed_attribute;

#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// A function translates the whole op.
    Whole(fn(&mut Translator<'_, '_>, Op) -> Lowered<()>),
    /// The same operation, in each lane.
    Scalar(ScalarOp),
    Int(IntIntrinsic),
    Float(FloatIntrinsic),
    /// A pair of the wrapped result, and whether that is not the exact one.
    WithOverflow(Checked),
    /// An operation joins all lanes, from the first to the last.
    Reduce(ScalarOp),
    /// It needs no code.
    Hint,
}

/// The ops that are not here get the operation that [`scalar_op`] gives them.
static RULES: LazyLock<HashMap<OpKind, Rule>> = LazyLock::new(|| {
    [instructions(), vectors(), hints(), integer_intrinsics(), float_intrinsics()].into_iter().flatten().collect()
});

macro_rules! rules {
    ($($($op:ident)|+ => $rule:expr;)*) => {{
        let mut rules = Vec::new();
        $(let rule: Rule = $rule;
        rules.extend([$(OpKind::of::<$op>()),+].map(|kind| (kind, rule)));)*
        rules
    }};
}

pub(super) fn rule_of(ir: &Ir, op: Op) -> Option<Rule> {
    RULES.get(&op.kind(ir)).copied().or_else(|| scalar_op(ir, op).map(Rule::Scalar))
}

/// Why the back end has no code for an op.
pub(crate) fn unsupported(ir: &Ir, op: Op) -> String {
    let reason = if op.kind(ir).dialect(ir).is_some_and(|dialect| dialect.name(ir) == Llvm::NAME) {
        "the back end does not support this op"
    } else {
        "it must be lowered to the `llvm` dialect first"
    };
    reason.into()
}

impl Translator<'_, '_> {
    pub(super) fn op(&mut self, op: Op) -> Lowered<()> {
        let ir = self.ir;
        match rule_of(ir, op).ok_or_else(|| unsupported(ir, op))? {
            Rule::Whole(translate) => translate(self, op),
            rule @ (Rule::Scalar(_) | Rule::Int(_) | Rule::Float(_)) if self.simd(op, rule)? => Ok(()),
            Rule::Scalar(ScalarOp::Int(IntOp::SDiv)) if self.divide_exactly(op)? => Ok(()),
            Rule::Scalar(operation) => {
                let from = self.field(op.operand(ir, 0))?.lane();
                self.lanewise(op, |this, operands, to| this.arithmetic(op, operation, operands, from, to))
            }
            Rule::Int(intrinsic) => self.lanewise(op, |this, operands, result| {
                this.integer_intrinsic(intrinsic, operands, result.width).ok_or_else(|| unsupported(ir, op))
            }),
            #[cfg(feature = "kernels")]
            Rule::Float(FloatIntrinsic::Libm(name)) if self.approximate(op, name)? => Ok(()),
            Rule::Float(intrinsic) => {
                let format = self.operand_format(op)?;
                self.lanewise(op, |this, operands, to| this.float_intrinsic(intrinsic, operands, format, to))
            }
            Rule::WithOverflow(operation) => self.with_overflow_op(op, operation),
            Rule::Reduce(operation) => self.reduce(op, operation),
            Rule::Hint => Ok(()),
        }
    }

    /// Gives whether the trap names a function to call in its place.
    fn call_trap_function(&mut self, op: Op) -> bool {
        let Some(name) = listed_attribute(self.ir, op, "llvm.call_attrs", "trap-func-name") else { return false };
        let kind = op.cast::<UbsanTrapOp>(self.ir).map(|trap| self.bits(types::I32, trap.failure_kind(self.ir).into()));
        self.call_helper(name, kind.as_slice(), types::I64);
        true
    }
}

fn instructions() -> Vec<(OpKind, Rule)> {
    use Rule::Whole;
    rules! {
        LoadOp => Whole(|this, op| this.load_op(op.expect_cast(this.ir)));
        StoreOp => Whole(|this, op| this.store_op(op.expect_cast(this.ir)));
        GepOp => Whole(|this, op| this.element_address(op.expect_cast(this.ir)));
        AllocaOp => Whole(|this, op| this.alloca(op.expect_cast(this.ir)));
        AtomicRmwOp => Whole(|this, op| this.read_modify_write(op.expect_cast(this.ir)));
        CmpXchgOp => Whole(|this, op| this.compare_exchange(op.expect_cast(this.ir)));
        FenceOp => Whole(|this, op| this.fence(op.expect_cast(this.ir)));
        MemcpyOp | MemcpyInlineOp => Whole(|this, op| this.block_op(op, BlockOp::Copy));
        MemmoveOp => Whole(|this, op| this.block_op(op, BlockOp::Move));
        MemsetOp | MemsetInlineOp => Whole(|this, op| this.block_op(op, BlockOp::Fill));
        StackSaveOp => Whole(|this, op| {
            let mark = this.save_stack();
            this.set_result(op, [mark])
        });
        StackRestoreOp => Whole(|this, op| {
            let mark = this.word(op.operand(this.ir, 0))?;
            this.set_top(mark);
            Ok(())
        });

        ConstantOp => Whole(|this, op| this.constant_op(op.expect_cast(this.ir)));
        ZeroOp | UndefOp | PoisonOp => Whole(|this, op| this.zeros(op));
        AddressOfOp => Whole(|this, op| this.address_of(op, op.expect_cast::<AddressOfOp>(this.ir).global_name(this.ir)));
        DsoLocalEquivalentOp => Whole(|this, op| {
            this.address_of(op, op.expect_cast::<DsoLocalEquivalentOp>(this.ir).function_name(this.ir))
        });
        BlockAddressOp => Whole(|this, op| {
            let tag = op.expect_cast::<BlockAddressOp>(this.ir).block_addr(this.ir).tag(this.ir);
            this.hold(op, Held::Bits(types::I64, block_number(tag, this.ir)))
        });

        BrOp | CondBrOp => Whole(|this, op| this.branch(op));
        SwitchOp => Whole(|this, op| this.switch_op(op.expect_cast(this.ir)));
        IndirectBrOp => Whole(|this, op| this.indirect_branch(op));
        CallOp => Whole(|this, op| this.call_op(op, None));
        InvokeOp => Whole(|this, op| this.invoke(op.expect_cast(this.ir)));
        LandingpadOp => Whole(|this, op| this.landing_pad(op));
        ResumeOp => Whole(|this, op| this.resume(op));
        EhTypeidForOp => Whole(|this, op| this.type_number(op));
        InlineAsmOp => Whole(|this, op| this.empty_assembly(op.expect_cast(this.ir)));
        CallIntrinsicOp => Whole(|this, op| this.named_intrinsic(op.expect_cast(this.ir)));
        ReturnOp => Whole(|this, op| this.return_op(op));
        VaStartOp => Whole(|this, op| this.start_variadic_arguments(op));
        VaArgOp => Whole(|this, op| this.next_variadic_argument(op));
        VaCopyOp => Whole(|this, op| this.copy_variadic_arguments(op));
        UnreachableOp => Whole(|this, _| {
            this.trap();
            Ok(())
        });
        TrapOp | UbsanTrapOp => Whole(|this, op| {
            if this.call_trap_function(op) {
                return Ok(());
            }
            this.report_trap();
            // Cranelift's trap ends its block, and LLVM's does not.
            let rest = this.new_block();
            this.trap();
            this.switch_to(rest);
            Ok(())
        });
        DebugTrapOp => Whole(|this, op| {
            if !this.call_trap_function(op) {
                this.cursor.ins().debugtrap();
            }
            Ok(())
        });

        PtrToIntOp | IntToPtrOp => Rule::Scalar(ScalarOp::Cast(Cast::Unsigned));
        FreezeOp | AddrSpaceCastOp => Whole(|this, op| this.forward(op));
        SelectOp => Whole(|this, op| this.select_op(op));
        BitcastOp => Whole(|this, op| this.bitcast(op));
        ExtractValueOp => Whole(|this, op| this.extract_value(op.expect_cast(this.ir)));
        InsertValueOp => Whole(|this, op| this.insert_value(op.expect_cast(this.ir)));
    }
}

fn vectors() -> Vec<(OpKind, Rule)> {
    use Rule::Whole;
    rules! {
        ExtractElementOp => Whole(|this, op| this.extract_element(op.expect_cast(this.ir)));
        InsertElementOp => Whole(|this, op| this.insert_element(op.expect_cast(this.ir)));
        ShuffleVectorOp => Whole(|this, op| this.shuffle(op.expect_cast(this.ir)));
        StepVectorOp => Whole(|this, op| this.step_vector(op));
        VectorInsertOp => Whole(|this, op| this.insert_vector(op.expect_cast(this.ir)));
        VectorExtractOp => Whole(|this, op| this.extract_vector(op.expect_cast(this.ir)));
        VectorInterleave2Op => Whole(|this, op| this.interleave(op));
        VectorDeinterleave2Op => Whole(|this, op| this.deinterleave(op));
        GetActiveLaneMaskOp => Whole(|this, op| this.active_lanes(op));
        MaskedLoadOp => Whole(|this, op| this.masked_load(op, Spacing::InOrder));
        MaskedExpandLoadOp => Whole(|this, op| this.masked_load(op, Spacing::Compressed));
        MaskedGatherOp => Whole(|this, op| this.masked_load(op, Spacing::Scattered));
        MaskedStoreOp => Whole(|this, op| this.masked_store(op, Spacing::InOrder));
        MaskedCompressStoreOp => Whole(|this, op| this.masked_store(op, Spacing::Compressed));
        MaskedScatterOp => Whole(|this, op| this.masked_store(op, Spacing::Scattered));
        MatrixColumnMajorLoadOp | MatrixColumnMajorStoreOp => Whole(|this, op| this.move_matrix(op));
        MatrixMultiplyOp => Whole(|this, op| this.multiply_matrices(op.expect_cast(this.ir)));
        MatrixTransposeOp => Whole(|this, op| this.transpose(op.expect_cast(this.ir)));
    }
}

/// The ops that only tell optimizers and debuggers something.
fn hints() -> Vec<(OpKind, Rule)> {
    rules! {
        BlockTagOp | LifetimeStartOp | LifetimeEndOp | InvariantEndOp | AssumeOp | PrefetchOp | VaEndOp
        | VarAnnotationOp | DbgDeclareOp | DbgValueOp | DbgLabelOp | NoAliasScopeDeclOp => Rule::Hint;
        ExpectOp | ExpectWithProbabilityOp | SsaCopyOp | AnnotationOp | PtrAnnotationOp | InvariantStartOp
        | LaunderInvariantGroupOp | StripInvariantGroupOp | ThreadLocalAddressOp => Rule::Whole(|this, op| this.forward(op));
        IsConstantOp => Rule::Whole(|this, op| {
            let no = this.bits(types::I8, 0);
            this.set_result(op, [no])
        });
    }
}

fn integer_intrinsics() -> Vec<(OpKind, Rule)> {
    use IntIntrinsic::*;
    use Rule::{Int, WithOverflow};
    let reduce = |operation| Rule::Reduce(ScalarOp::Int(operation));
    rules! {
        SCmpOp => Int(Order { is_signed: true });
        UCmpOp => Int(Order { is_signed: false });
        AbsOp => Int(Magnitude);
        CountLeadingZerosOp => Int(CountZeros { is_leading: true });
        CountTrailingZerosOp => Int(CountZeros { is_leading: false });
        CtPopOp => Int(CountOnes);
        ByteSwapOp => Int(ReverseBytes);
        BitReverseOp => Int(ReverseBits);
        FshlOp => Int(FunnelShift { is_left: true });
        FshrOp => Int(FunnelShift { is_left: false });
        SAddSatOp => Int(Saturating(Checked::signed(IntOp::Add)));
        UAddSatOp => Int(Saturating(Checked::unsigned(IntOp::Add)));
        SSubSatOp => Int(Saturating(Checked::signed(IntOp::Sub)));
        USubSatOp => Int(Saturating(Checked::unsigned(IntOp::Sub)));
        SShlSatOp => Int(SaturatingShift { is_signed: true });
        UShlSatOp => Int(SaturatingShift { is_signed: false });
        PtrMaskOp => Int(MaskPointer);
        SAddWithOverflowOp => WithOverflow(Checked::signed(IntOp::Add));
        UAddWithOverflowOp => WithOverflow(Checked::unsigned(IntOp::Add));
        SSubWithOverflowOp => WithOverflow(Checked::signed(IntOp::Sub));
        USubWithOverflowOp => WithOverflow(Checked::unsigned(IntOp::Sub));
        SMulWithOverflowOp => WithOverflow(Checked::signed(IntOp::Mul));
        UMulWithOverflowOp => WithOverflow(Checked::unsigned(IntOp::Mul));
        VectorReduceAddOp => reduce(IntOp::Add);
        VectorReduceMulOp => reduce(IntOp::Mul);
        VectorReduceAndOp => reduce(IntOp::And);
        VectorReduceOrOp => reduce(IntOp::Or);
        VectorReduceXorOp => reduce(IntOp::Xor);
        VectorReduceSMaxOp => reduce(IntOp::SMax);
        VectorReduceSMinOp => reduce(IntOp::SMin);
        VectorReduceUMaxOp => reduce(IntOp::UMax);
        VectorReduceUMinOp => reduce(IntOp::UMin);
    }
}

fn float_intrinsics() -> Vec<(OpKind, Rule)> {
    use FloatIntrinsic::*;
    use Rule::{Float, Whole};
    let libm = |name| Float(Libm(name));
    let reduce = |operation| Rule::Reduce(ScalarOp::Float(operation));
    rules! {
        FAbsOp => Float(Magnitude);
        SqrtOp => Float(SquareRoot);
        CopySignOp => Float(CopySign);
        FMulAddOp => Float(MultiplyAdd);
        PowIOp => Float(IntegerPower);
        LdexpOp => Float(Scale);
        LroundOp => Float(LibmToInteger("llround"));
        LlroundOp => Float(LibmToInteger("llround"));
        LrintOp => Float(LibmToInteger("llrint"));
        LlrintOp => Float(LibmToInteger("llrint"));
        ExpOp => libm("exp");
        Exp2Op => libm("exp2");
        Exp10Op => libm("exp10");
        LogOp => libm("log");
        Log2Op => libm("log2");
        Log10Op => libm("log10");
        PowOp => libm("pow");
        FmaOp => Float(FusedMultiplyAdd);
        FCeilOp => Float(Round(Opcode::Ceil, "ceil"));
        FFloorOp => Float(Round(Opcode::Floor, "floor"));
        FTruncOp => Float(Round(Opcode::Trunc, "trunc"));
        // Not every libm has `roundeven`. In the default rounding mode, which LLVM assumes, this is the same.
        RoundEvenOp => Float(Round(Opcode::Nearest, "nearbyint"));
        RoundOp => Float(RoundAway);
        RintOp | NearbyintOp => Float(RoundByMode);
        SinOp => libm("sin");
        CosOp => libm("cos");
        TanOp => libm("tan");
        ASinOp => libm("asin");
        ACosOp => libm("acos");
        ATanOp => libm("atan");
        ATan2Op => libm("atan2");
        SinhOp => libm("sinh");
        CoshOp => libm("cosh");
        TanhOp => libm("tanh");
        SincosOp => Whole(|this, op| this.sine_and_cosine(op));
        FrexpOp => Whole(|this, op| this.fraction_and_exponent(op));
        IsFpClassOp => Whole(|this, op| this.class_test(op.expect_cast(this.ir)));
        VectorReduceFAddOp => reduce(FloatOp::Add);
        VectorReduceFMulOp => reduce(FloatOp::Mul);
        VectorReduceFMaxOp => reduce(FloatOp::MaxNum);
        VectorReduceFMinOp => reduce(FloatOp::MinNum);
        VectorReduceFMaximumOp => reduce(FloatOp::Maximum);
        VectorReduceFMinimumOp => reduce(FloatOp::Minimum);
    }
}
