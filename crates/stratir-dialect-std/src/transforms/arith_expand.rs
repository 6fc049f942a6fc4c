//! `arith-expand`

use stratir::num::FloatFormat;
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;

use super::driver::rewrite_each;
use super::emit::{Emit, has_constants, ints_like, width_of};
use super::small_floats::SmallFloats;
use crate::arith::CmpIPredicate::{Ne, Sgt, Slt, Ugt, Ult};
use crate::arith::{self, CmpFPredicate, CmpIPredicate, FastMathFlags, IntegerCode, RoundedDivision};

/// `arith-expand`: rewrites the divisions that round up or down, the minima and maxima, and the scaling conversions, as
/// simpler ops that give the same result for every operand.
///
/// The options `include-bf16`, `include-f8e8m0` and `include-f4e2m1` also turn the conversions from and to those types
/// into integer arithmetic, in every rounding mode.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArithExpand {
    bf16: bool,
    f8e8m0: bool,
    f4e2m1: bool,
}

impl ArithExpand {
    /// The pass with its defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether conversions from and to `bf16` are expanded. At first they are not.
    #[must_use]
    pub fn include_bf16(self, bf16: bool) -> Self {
        Self { bf16, ..self }
    }

    /// Sets whether conversions from and to `f8E8M0FNU` are expanded. At first they are not.
    #[must_use]
    pub fn include_f8e8m0(self, f8e8m0: bool) -> Self {
        Self { f8e8m0, ..self }
    }

    /// Sets whether conversions from and to `f4E2M1FN` are expanded. At first they are not.
    #[must_use]
    pub fn include_f4e2m1(self, f4e2m1: bool) -> Self {
        Self { f4e2m1, ..self }
    }
}

impl Pass for ArithExpand {
    fn name(&self) -> &'static str {
        "arith-expand"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.bf16 = options.get("include-bf16")?.unwrap_or(self.bf16);
        self.f8e8m0 = options.get("include-f8e8m0")?.unwrap_or(self.f8e8m0);
        self.f4e2m1 = options.get("include-f4e2m1")?.unwrap_or(self.f4e2m1);
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let chosen = [
            (FloatFormat::Bf16, self.bf16),
            (FloatFormat::F8E8M0Fnu, self.f8e8m0),
            (FloatFormat::F4E2M1Fn, self.f4e2m1),
        ];
        let small = SmallFloats::new(chosen.into_iter().filter_map(|(format, is_chosen)| is_chosen.then_some(format)));
        rewrite_each(context, &|op, rewriter| {
            let expansion = Expansion::of(op, rewriter);
            if expansion.is_none() && !small.expands(op, rewriter) {
                return Ok(());
            }
            check_types(op, rewriter, expansion)?;
            match expansion {
                Some(expansion) => expansion.apply(op, rewriter),
                None => small.expand(op, rewriter),
            }
            Ok(())
        })
    }
}

/// Refuses an op for whose types its expansion cannot be written.
fn check_types(op: Op, ir: &Ir, expansion: Option<Expansion>) -> Result<()> {
    let result = op.result_at(ir, 0).ty(ir);
    let has_its_shape = |ty: Type| ints_like(ir, ty, 1) == ints_like(ir, result, 1);
    let is_known = match expansion {
        Some(Expansion::IntExtreme(_)) => true,
        Some(Expansion::FloatExtreme { .. }) => {
            result.shaped_element(ir).is_none() || result.ranked_shape(ir).is_some()
        }
        _ => has_constants(ir, result),
    };
    if is_known && op.operands(ir).types().all(has_its_shape) {
        return Ok(());
    }
    Err(op.error(
        ir,
        format_args!("cannot be expanded unless all its types have one static shape, but gives {}", result.display(ir)),
    ))
}

/// What an op of two operands computes.
#[derive(Clone, Copy)]
pub(super) enum Expansion {
    Division(RoundedDivision),
    /// With the predicate under which the first operand is chosen.
    IntExtreme(CmpIPredicate),
    FloatExtreme {
        is_max: bool,
        skips_nan: bool,
        flags: FastMathFlags,
    },
}

impl Expansion {
    pub(super) fn of(op: Op, ir: &Ir) -> Option<Self> {
        let float = |is_max, skips_nan, flags| Self::FloatExtreme { is_max, skips_nan, flags };
        None.or_else(|| op.is::<arith::CeilDivUIOp>(ir).then_some(Self::Division(RoundedDivision::UnsignedUp)))
            .or_else(|| op.is::<arith::CeilDivSIOp>(ir).then_some(Self::Division(RoundedDivision::SignedUp)))
            .or_else(|| op.is::<arith::FloorDivSIOp>(ir).then_some(Self::Division(RoundedDivision::SignedDown)))
            .or_else(|| op.is::<arith::MaxSIOp>(ir).then_some(Self::IntExtreme(Sgt)))
            .or_else(|| op.is::<arith::MaxUIOp>(ir).then_some(Self::IntExtreme(Ugt)))
            .or_else(|| op.is::<arith::MinSIOp>(ir).then_some(Self::IntExtreme(Slt)))
            .or_else(|| op.is::<arith::MinUIOp>(ir).then_some(Self::IntExtreme(Ult)))
            .or_else(|| Some(float(true, false, op.cast::<arith::MaximumFOp>(ir)?.fastmath(ir))))
            .or_else(|| Some(float(false, false, op.cast::<arith::MinimumFOp>(ir)?.fastmath(ir))))
            .or_else(|| Some(float(true, true, op.cast::<arith::MaxNumFOp>(ir)?.fastmath(ir))))
            .or_else(|| Some(float(false, true, op.cast::<arith::MinNumFOp>(ir)?.fastmath(ir))))
    }

    pub(super) fn apply(self, op: Op, rewriter: &mut Rewriter<'_>) {
        let (lhs, rhs) = (op.operand(rewriter, 0), op.operand(rewriter, 1));
        let result = match self {
            Self::Division(division) => division.expand(&mut ArithCode(rewriter), lhs, rhs),
            Self::IntExtreme(predicate) => {
                let is_first = rewriter.compare(predicate, lhs, rhs);
                rewriter.select(is_first, lhs, rhs)
            }
            Self::FloatExtreme { is_max, skips_nan, flags } => {
                float_extreme(rewriter, [lhs, rhs], is_max, skips_nan, flags)
            }
        };
        rewriter.replace(op, [result]);
    }
}

/// Integer arithmetic as ops of `arith`.
struct ArithCode<'r, 'a>(&'r mut Rewriter<'a>);

impl IntegerCode for ArithCode<'_, '_> {
    type Int = Value;
    type Bool = Value;

    fn constant(&mut self, like: Value, value: i64) -> Value {
        self.0.int(like.ty(self.0), value)
    }

    fn sum(&mut self, a: Value, b: Value) -> Value {
        self.0.binary::<arith::AddIOp>(a, b)
    }

    fn product(&mut self, a: Value, b: Value) -> Value {
        self.0.binary::<arith::MulIOp>(a, b)
    }

    fn quotient(&mut self, a: Value, b: Value, is_signed: bool) -> Value {
        if is_signed { self.0.binary::<arith::DivSIOp>(a, b) } else { self.0.binary::<arith::DivUIOp>(a, b) }
    }

    fn remainder(&mut self, a: Value, b: Value) -> Value {
        self.0.binary::<arith::RemUIOp>(a, b)
    }

    fn differ(&mut self, a: Value, b: Value) -> Value {
        self.0.compare(Ne, a, b)
    }

    fn is_negative(&mut self, a: Value) -> Value {
        self.0.compare_with(Slt, a, 0)
    }

    fn just_one(&mut self, a: Value, b: Value) -> Value {
        self.0.binary::<arith::XOrIOp>(a, b)
    }

    fn choose(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.0.select(condition, yes, no)
    }
}

fn float_extreme(
    rewriter: &mut Rewriter<'_>,
    [lhs, rhs]: [Value; 2],
    is_max: bool,
    skips_nan: bool,
    flags: FastMathFlags,
) -> Value {
    // If either is NaN, this gives `lhs`.
    let is_first = rewriter.compare_floats(if is_max { CmpFPredicate::Ugt } else { CmpFPredicate::Ult }, lhs, rhs);
    let mut result = rewriter.select(is_first, lhs, rhs);
    if !flags.contains(FastMathFlags::NSZ) {
        // Equal floats have the same bits, but for the two zeros, of which the one with its sign set is the lesser.
        let ty = lhs.ty(rewriter);
        let ints = ints_like(rewriter, ty, width_of(rewriter, ty));
        let [first, second] = [lhs, rhs].map(|operand| rewriter.emit::<arith::BitcastOp>(&[operand], ints));
        let bits = if is_max {
            rewriter.binary::<arith::AndIOp>(first, second)
        } else {
            rewriter.binary::<arith::OrIOp>(first, second)
        };
        let tie = rewriter.emit::<arith::BitcastOp>(&[bits], ty);
        let is_tie = rewriter.compare_floats(CmpFPredicate::Oeq, lhs, rhs);
        result = rewriter.select(is_tie, tie, result);
    }
    if !flags.contains(FastMathFlags::NNAN) {
        let tested = if skips_nan { lhs } else { rhs };
        let is_nan = rewriter.compare_floats(CmpFPredicate::Uno, tested, tested);
        result = rewriter.select(is_nan, rhs, result);
    }
    result
}
