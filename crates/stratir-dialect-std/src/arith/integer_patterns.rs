//! The canonicalization patterns of the integer ops.
//!
//! When two ops become one, it keeps an overflow flag only if both had it and the new constant was computed without
//! that kind of overflow. The new op then computes the same mathematical value, which is known to be in range.

use stratir::matchers::{Matcher, OpMatchers, all_ones, any, exactly};
use stratir::num::Int;
use stratir::prelude::*;

use super::index_width::width_on_target;
use super::integer::{AddIOp, MulIOp, SubIOp, XOrIOp};
use super::matching::{create_splat, element_width, inputs_of, int_of, plain_operands};
use super::{CmpIOp, ExtSIOp, ExtUIOp, OverflowFlags};

/// A constant, and the kinds of overflow that did not happen while it was computed.
type Computed = (Int, OverflowFlags);

fn computed(wrapped: Int, signed: Option<Int>, unsigned: Option<Int>) -> Computed {
    let flag = |exact: Option<Int>, flag| exact.map_or(OverflowFlags::NONE, |_| flag);
    (wrapped, flag(signed, OverflowFlags::NSW) | flag(unsigned, OverflowFlags::NUW))
}

fn sum(a: &Int, b: &Int) -> Computed {
    computed(a.wrapping_add(b), a.checked_sadd(b), a.checked_uadd(b))
}

fn difference(a: &Int, b: &Int) -> Computed {
    computed(a.wrapping_sub(b), a.checked_ssub(b), a.checked_usub(b))
}

/// Which of `flags` the op that replaces `op` can keep. Overflow was checked at the width of the constants, which says
/// nothing of a narrower `index`.
fn flags_on_target(flags: OverflowFlags, constant: &Int, op: Op, ir: &Ir) -> OverflowFlags {
    let is_checked = || width_on_target(op, op.result_at(ir, 0).ty(ir), ir) == Some(constant.width());
    if flags == OverflowFlags::NONE || is_checked() { flags } else { OverflowFlags::NONE }
}

/// How an addition or subtraction combines its variable `x` with its constant `c`.
#[derive(Clone, Copy)]
enum Form {
    /// `x + c`
    Plus,
    /// `x - c`
    Minus,
    /// `c - x`
    From,
}

struct Term {
    form: Form,
    variable: Value,
    constant: Int,
    flags: OverflowFlags,
}

impl Term {
    fn of(op: Op, ir: &Ir) -> Option<Self> {
        let (form, flags) = match op.cast::<AddIOp>(ir) {
            Some(add) => (Form::Plus, add.overflow_flags(ir)),
            None => (Form::Minus, op.cast::<SubIOp>(ir)?.overflow_flags(ir)),
        };
        let (lhs, rhs) = plain_operands(op, ir)?;
        match (form, int_of(rhs, ir)) {
            (_, Some(constant)) => Some(Self { form, variable: lhs, constant, flags }),
            (Form::Minus, None) => Some(Self { form: Form::From, variable: rhs, constant: int_of(lhs, ir)?, flags }),
            _ => None,
        }
    }
}

/// Two additions or subtractions of constants become one.
pub(super) fn merge_terms(op: impl OpHandle, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (op, ir): (Op, &Ir) = (op.into(), rewriter);
    let outer = Term::of(op, ir).ok_or("no operand is constant")?;
    let inner = outer.variable.defining_op(ir).and_then(|inner| Term::of(inner, ir)).ok_or("no constant to merge")?;
    let (first, second) = (&inner.constant, &outer.constant);
    let (form, (constant, exact)) = match (inner.form, outer.form) {
        (Form::Plus, Form::Plus) => (Form::Plus, sum(first, second)),
        (Form::Plus, Form::Minus) => (Form::Plus, difference(first, second)),
        (Form::Plus, Form::From) => (Form::From, difference(second, first)),
        (Form::Minus, Form::Plus) | (Form::From, Form::From) => (Form::Plus, difference(second, first)),
        (Form::Minus, Form::Minus) => (Form::Minus, sum(first, second)),
        (Form::Minus, Form::From) | (Form::From, Form::Plus) => (Form::From, sum(first, second)),
        (Form::From, Form::Minus) => (Form::From, difference(first, second)),
    };
    let (variable, flags) = (inner.variable, flags_on_target(inner.flags & outer.flags & exact, &constant, op, ir));
    let constant = create_splat(rewriter, variable.ty(rewriter), constant)?;
    match form {
        Form::Plus => _ = rewriter.replace_with(op, AddIOp::build(variable, constant).overflow_flags(flags)),
        Form::Minus => _ = rewriter.replace_with(op, SubIOp::build(variable, constant).overflow_flags(flags)),
        Form::From => _ = rewriter.replace_with(op, SubIOp::build(constant, variable).overflow_flags(flags)),
    }
    Ok(())
}

/// The variable, the constant and the flags of a multiplication by a constant.
fn scaled(value: Value, ir: &Ir) -> Option<(Value, Int, OverflowFlags)> {
    let product = value.defined_by::<MulIOp>(ir)?;
    let (variable, factor) = plain_operands(product, ir)?;
    Some((variable, int_of(factor, ir)?, product.overflow_flags(ir)))
}

/// `(x * a) * b` becomes `x * (a * b)`.
pub(super) fn merge_factors(op: MulIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (inner, b, outer_flags) = scaled(op.result(rewriter), rewriter).ok_or("no factor is constant")?;
    let (variable, a, inner_flags) = scaled(inner, rewriter).ok_or("no constant to merge")?;
    let (factor, exact) = computed(a.wrapping_mul(&b), a.checked_smul(&b), a.checked_umul(&b));
    let flags = flags_on_target(inner_flags & outer_flags & exact, &factor, op.into(), rewriter);
    let factor = create_splat(rewriter, variable.ty(rewriter), factor)?;
    rewriter.replace_with(op, MulIOp::build(variable, factor).overflow_flags(flags));
    Ok(())
}

/// `x + y * -1` becomes `x - y`.
pub(super) fn add_negation(op: AddIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let sum = AddIOp::binary(any(), MulIOp::binary(any(), all_ones()));
    let (_, term, (product, negated, _)) = sum.find(rewriter, op.result(rewriter)).ok_or("nothing is negated")?;
    plain_operands(op, rewriter).and(plain_operands(product, rewriter)).ok_or("the types differ")?;
    rewriter.replace_with(op, SubIOp::build(term, negated));
    Ok(())
}

/// `(a - b) - a` becomes `0 - b`.
pub(super) fn cancel_minuend(op: SubIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (lhs, rhs) = plain_operands(op, rewriter).ok_or("the types differ")?;
    let (inner, _, subtrahend) = SubIOp::binary(exactly(rhs), any()).find(rewriter, lhs).ok_or("nothing cancels")?;
    plain_operands(inner, rewriter).ok_or("the types differ")?;
    let (ty, flags) = (lhs.ty(rewriter), op.overflow_flags(rewriter) & inner.overflow_flags(rewriter));
    let zero = create_splat(rewriter, ty, Int::zero(element_width(ty, rewriter).ok_or("not an integer")?))?;
    rewriter.replace_with(op, SubIOp::build(zero, subtrahend).overflow_flags(flags));
    Ok(())
}

/// The negation of a comparison becomes the opposite comparison.
pub(super) fn invert_comparison(op: XOrIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (_, compare, _) =
        XOrIOp::binary(CmpIOp::any(), all_ones()).find(ir, op.result(ir)).ok_or("no comparison is negated")?;
    plain_operands(op, ir).ok_or("the types differ")?;
    rewriter.replace_with(op, CmpIOp::build(compare.predicate(ir).inverse(), compare.lhs(ir), compare.rhs(ir)));
    Ok(())
}

/// A bitwise op on two like extensions becomes the extension of that op.
pub(super) fn narrow_bitwise(op: impl OpHandle, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (op, ir): (Op, &Ir) = (op.into(), rewriter);
    let (lhs, rhs) = plain_operands(op, ir).ok_or("the types differ")?;
    let signed = inputs_of::<ExtSIOp>(lhs, rhs, ir);
    let (a, b) = signed.or_else(|| inputs_of::<ExtUIOp>(lhs, rhs, ir)).ok_or("not two like extensions")?;
    let (wide, narrow) = (lhs.ty(ir), OpState::new(ir, op.kind(ir)).operands([a, b]).result_types([a.ty(ir)]));
    let narrow = rewriter.create(narrow).result_at(rewriter, 0);
    match signed {
        Some(_) => _ = rewriter.replace_with(op, ExtSIOp::build(narrow, wide)),
        None => _ = rewriter.replace_with(op, ExtUIOp::build(narrow, wide)),
    }
    Ok(())
}
