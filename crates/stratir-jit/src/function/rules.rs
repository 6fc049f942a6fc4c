//! Which code each type of op gets.

use std::sync::LazyLock;

use cranelift_codegen::ir::{InstBuilder, types};
use hashbrown::HashMap;
use stratir::OpKind;
use stratir::num::{Cast, FloatOp, IntOp, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::*;

use super::float::FloatIntrinsic;
use super::intrinsics::{Checked, IntIntrinsic};
use super::memory::BlockOp;
use super::{Held, Translator};
use crate::Lowered;
use crate::data::block_number;

#[derive(Clone, Copy)]
enum Rule {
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
}

/// The ops that are not here get the operation that [`scalar_op`] gives them.
static RULES: LazyLock<HashMap<OpKind, Rule>> = LazyLock::new(|| {
    [instructions(), hints(), integer_intrinsics(), float_intrinsics()].into_iter().flatten().collect()
});

macro_rules! rules {
    ($($($op:ident)|+ => $rule:expr;)*) => {{
        let mut rules = Vec::new();
        $(let rule: Rule = $rule;
        rules.extend([$(OpKind::of::<$op>()),+].map(|kind| (kind, rule)));)*
        rules
    }};
}

/// Why the back end has no code for an op.
pub(crate) fn unsupported(ir: &Ir, op: Op) -> String {
    let reason = if op.is::<InvokeOp>(ir) || op.is::<LandingpadOp>(ir) || op.is::<ResumeOp>(ir) {
        "unwinding is not supported"
    } else if op.is::<InlineAsmOp>(ir) {
        "inline assembly is not supported"
    } else if op.kind(ir).dialect(ir).is_some_and(|dialect| dialect.name(ir) == Llvm::NAME) {
        "the back end does not support this op"
    } else {
        "it must be lowered to the `llvm` dialect first"
    };
    reason.into()
}

impl Translator<'_, '_> {
    pub(super) fn op(&mut self, op: Op) -> Lowered<()> {
        let ir = self.ir;
        let rule = RULES.get(&op.kind(ir)).copied().or_else(|| scalar_op(ir, op).map(Rule::Scalar));
        match rule.ok_or_else(|| unsupported(ir, op))? {
            Rule::Whole(translate) => translate(self, op),
            Rule::Scalar(operation) => {
                self.lanewise(op, |this, operands, result| this.arithmetic(op, operation, operands, result))
            }
            Rule::Int(intrinsic) => self.lanewise(op, |this, operands, result| {
                this.integer_intrinsic(intrinsic, operands, result.width).ok_or_else(|| unsupported(ir, op))
            }),
            Rule::Float(intrinsic) => self.lanewise(op, |this, operands, result| {
                this.float_intrinsic(intrinsic, operands, result.width)?.ok_or_else(|| unsupported(ir, op))
            }),
            Rule::WithOverflow(operation) => self.with_overflow_op(op, operation),
            Rule::Reduce(operation) => self.reduce(op, operation),
        }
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
        FenceOp => Whole(|this, _| {
            this.cursor.ins().fence();
            Ok(())
        });
        MemcpyOp | MemcpyInlineOp => Whole(|this, op| this.block_op(op, BlockOp::Copy));
        MemmoveOp => Whole(|this, op| this.block_op(op, BlockOp::Move));
        MemsetOp | MemsetInlineOp => Whole(|this, op| this.block_op(op, BlockOp::Fill));
        StackSaveOp => Whole(|this, op| {
            let mark = this.save_stack();
            this.set_result(op, [mark])
        });
        StackRestoreOp => Whole(|this, op| {
            let mark = this.word(op.operand(this.ir, 0))?;
            this.restore_stack(mark);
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
        CallOp => Whole(|this, op| this.call_op(op.expect_cast(this.ir)));
        CallIntrinsicOp => Whole(|this, op| this.named_intrinsic(op.expect_cast(this.ir)));
        ReturnOp => Whole(|this, op| this.return_op(op));
        VaStartOp => Whole(|this, op| this.start_variadic_arguments(op));
        VaArgOp => Whole(|this, op| this.next_variadic_argument(op));
        VaCopyOp => Whole(|this, op| this.copy_variadic_arguments(op));
        UnreachableOp => Whole(|this, _| {
            this.trap();
            Ok(())
        });
        TrapOp | UbsanTrapOp => Whole(|this, _| {
            // Cranelift's trap ends its block, and LLVM's does not.
            let rest = this.new_block();
            this.trap();
            this.switch_to(rest);
            Ok(())
        });
        DebugTrapOp => Whole(|this, _| {
            this.cursor.ins().debugtrap();
            Ok(())
        });

        PtrToIntOp | IntToPtrOp => Rule::Scalar(ScalarOp::Cast(Cast::Unsigned));
        FreezeOp | AddrSpaceCastOp => Whole(|this, op| this.forward(op));
        SelectOp => Whole(|this, op| this.select_op(op));
        BitcastOp => Whole(|this, op| this.bitcast(op));
        ExtractValueOp => Whole(|this, op| this.extract_value(op.expect_cast(this.ir)));
        InsertValueOp => Whole(|this, op| this.insert_value(op.expect_cast(this.ir)));
        ExtractElementOp => Whole(|this, op| this.extract_element(op.expect_cast(this.ir)));
        InsertElementOp => Whole(|this, op| this.insert_element(op.expect_cast(this.ir)));
        ShuffleVectorOp => Whole(|this, op| this.shuffle(op.expect_cast(this.ir)));
        StepVectorOp => Whole(|this, op| this.step_vector(op));
    }
}

/// The ops that only tell optimizers and debuggers something.
fn hints() -> Vec<(OpKind, Rule)> {
    rules! {
        BlockTagOp | LifetimeStartOp | LifetimeEndOp | InvariantEndOp | AssumeOp | PrefetchOp | VaEndOp
        | VarAnnotationOp | DbgDeclareOp | DbgValueOp | DbgLabelOp | NoAliasScopeDeclOp => Rule::Whole(|_, _| Ok(()));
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
        LroundOp => Float(LibmToInteger("lround"));
        LlroundOp => Float(LibmToInteger("llround"));
        LrintOp => Float(LibmToInteger("lrint"));
        LlrintOp => Float(LibmToInteger("llrint"));
        ExpOp => libm("exp");
        Exp2Op => libm("exp2");
        Exp10Op => libm("exp10");
        LogOp => libm("log");
        Log2Op => libm("log2");
        Log10Op => libm("log10");
        PowOp => libm("pow");
        FmaOp => libm("fma");
        FCeilOp => libm("ceil");
        FFloorOp => libm("floor");
        FTruncOp => libm("trunc");
        RoundOp => libm("round");
        RoundEvenOp => libm("roundeven");
        RintOp => libm("rint");
        NearbyintOp => libm("nearbyint");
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
