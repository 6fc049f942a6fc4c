//! Comparisons, and the ops that choose a value.

use stratir::define::Parameter;
use stratir::num::{Int, IntComparison};
use stratir::prelude::*;

use super::constants::{fold_binary, fold_to_int, int_constant, width_of};
use super::{AllocaOp, SExtOp, ZExtOp};
use crate::llvm::{
    FastMathFlags, FloatPredicate, IntPredicate, LlvmFloat, LlvmType, PointerType, ScalarOrVector, ZeroAttr, i1_like,
};
use stratir::comparisons;

/// Compares integers or pointers.
#[op(
    "llvm.icmp",
    traits(Pure, SameTypeOperands, ContextFree),
    implements(Fold),
    patterns(super::peephole::compare_ranges, super::peephole::compare_narrow),
    format = "custom<Predicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct ICmpOp {
    predicate: Property<IntPredicate>,
    lhs: Operand<ScalarOrVector<Either<SignlessInteger, PointerType>>>,
    rhs: Operand<ScalarOrVector<Either<SignlessInteger, PointerType>>>,
    #[type_from(lhs, i1_like)]
    result: OpResult<ScalarOrVector<I1>>,
}

/// Compares floats.
#[op(
    "llvm.fcmp",
    traits(Pure, SameTypeOperands, ContextFree),
    camel_case,
    format = "custom<FloatPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct FCmpOp {
    predicate: Property<FloatPredicate>,
    lhs: Operand<ScalarOrVector<LlvmFloat>>,
    rhs: Operand<ScalarOrVector<LlvmFloat>>,
    /// What may be assumed of the operands.
    #[default(FastMathFlags::NONE)]
    fastmath_flags: Property<FastMathFlags>,
    #[type_from(lhs, i1_like)]
    result: OpResult<ScalarOrVector<I1>>,
}

fn parse_quoted<P: Parameter>(parser: &mut OpParser<'_, '_>) -> Result<P> {
    if parser.at("\"") { P::parse(parser) } else { Err(parser.expected("a predicate in quotes")) }
}

fn parse_predicate(parser: &mut OpParser<'_, '_>) -> Result<IntPredicate> {
    parse_quoted(parser)
}

fn parse_float_predicate(parser: &mut OpParser<'_, '_>) -> Result<FloatPredicate> {
    parse_quoted(parser)
}

fn print_predicate(printer: &mut OpPrinter<'_>, predicate: impl Parameter) {
    printer.write("\"");
    predicate.print(printer);
    printer.write("\"");
}

fn print_float_predicate(printer: &mut OpPrinter<'_>, predicate: FloatPredicate) {
    print_predicate(printer, predicate);
}

comparisons!(integers: IntPredicate);
comparisons!(floats: FloatPredicate);

pub(super) fn holds(predicate: IntPredicate, lhs: &Int, rhs: &Int) -> bool {
    IntComparison::from(predicate).holds(lhs, rhs)
}

/// The `i1` that `value` is or extends, and what `value` is when that is true.
fn as_boolean(ir: &Ir, value: Value) -> Option<(Value, Int)> {
    let width = width_of(ir, value);
    let (boolean, when_true) = match (value.defined_by::<ZExtOp>(ir), value.defined_by::<SExtOp>(ir)) {
        (Some(zext), _) => (zext.input(ir), Int::one(width)),
        (_, Some(sext)) => (sext.input(ir), Int::all_ones(width)),
        _ => (value, Int::one(1)),
    };
    (width_of(ir, boolean) == 1).then_some((boolean, when_true))
}

/// Outside address space 0, a stack slot may be at the null address.
fn is_slot_and_null(ir: &FoldContext<'_>, slot: Value, null: Value) -> bool {
    slot.defined_by::<AllocaOp>(ir).is_some()
        && slot.ty(ir).cast::<PointerType>(ir).is_some_and(|pointer| pointer.address_space(ir) == 0)
        && ir.constant(null).is_some_and(|constant| constant.is::<ZeroAttr>(ir))
}

impl Fold for ICmpOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (predicate, lhs, rhs) = (self.predicate(ir), self.lhs(ir), self.rhs(ir));
        let answer = |answer| fold_to_int(ir, self.result(ir), Int::from_bool(answer));
        if lhs == rhs {
            return answer(holds(predicate, &Int::zero(1), &Int::zero(1)));
        }
        if matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
            && (is_slot_and_null(ir, lhs, rhs) || is_slot_and_null(ir, rhs, lhs))
        {
            return answer(predicate == IntPredicate::Ne);
        }
        if let Some(folded) = fold_binary(self.into(), ir, |a, b| Some(Int::from_bool(holds(predicate, a, b)))) {
            return Some(folded);
        }
        let right = int_constant(ir, rhs)?;
        let (boolean, when_true) = as_boolean(ir, lhs)?;
        match (holds(predicate, &Int::zero(right.width()), &right), holds(predicate, &when_true, &right)) {
            (false, true) => Folded::to(boolean),
            (true, false) => None,
            (always, _) => answer(always),
        }
    }
}

/// One of two values, by a condition. A vector of conditions chooses each element. Poison in the value that is not
/// chosen has no effect.
#[op(
    "llvm.select",
    traits(Pure),
    implements(Fold),
    camel_case,
    format = "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($result)"
)]
pub struct SelectOp {
    condition: Operand<ScalarOrVector<I1>>,
    true_value: Operand<LlvmType>,
    #[same_type(true_value)]
    false_value: Operand<LlvmType>,
    /// What may be assumed of the result, if it is a float.
    #[default(FastMathFlags::NONE)]
    fastmath_flags: Property<FastMathFlags>,
    #[same_type(true_value)]
    result: OpResult<LlvmType>,
}

impl Fold for SelectOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (condition, true_value, false_value) = (self.condition(ir), self.true_value(ir), self.false_value(ir));
        if true_value == false_value {
            return Folded::to(true_value);
        }
        if let Some(known) = int_constant(ir, condition) {
            return Folded::to(if known.is_zero() { false_value } else { true_value });
        }
        let is_condition = condition.ty(ir) == true_value.ty(ir)
            && int_constant(ir, true_value)?.is_one()
            && int_constant(ir, false_value)?.is_zero();
        is_condition.then(|| Folded::to(condition))?
    }
}

/// Its operand, with one arbitrary but fixed value in place of whatever is undefined or poison.
#[op(
    "llvm.freeze",
    traits(Pure, SameOperandsAndResultType),
    implements(Fold),
    format = "$input attr-dict `:` type($input)"
)]
pub struct FreezeOp {
    input: Operand<LlvmType>,
    result: OpResult<LlvmType>,
}

impl Fold for FreezeOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        // A constant that an analysis only assumes may stand for poison, so it does not count.
        let input = self.input(ir);
        let is_defined = input.defined_by::<Self>(ir).is_some() || int_constant(&FoldContext::new(ir), input).is_some();
        is_defined.then(|| Folded::to(input))?
    }
}
