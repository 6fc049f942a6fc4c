//! Values to use in the place of those that are removed.

use std::collections::{HashSet, VecDeque};

use stratir::OpKind;
use stratir::builtin::{DenseElementsAttr, FloatAttr, IntegerAttr, UnrealizedConversionCastOp};
use stratir::num::Float;
use stratir::prelude::*;

use super::Survey;

/// How many values a search looks at. It keeps an edit of many places linear.
const SEARCH_LIMIT: usize = 64;

/// `number` as a scalar of type `ty`, or as each of its elements.
pub(super) fn number_of_type(ir: &Ir, ty: Type, number: u8) -> Option<Attribute> {
    let element = ty.element_or_self(ir);
    let scalar: Attribute = match element.float_format(ir) {
        Some(format) => FloatAttr::new(ir, Float::from_f64(format, number.into())).into(),
        None => element.int_width(ir).map(|_| IntegerAttr::from_i64(ir, element, number.into()))?.into(),
    };
    if element == ty { Some(scalar) } else { DenseElementsAttr::splat(ir, ty, scalar).ok().map(Into::into) }
}

/// A constant before `user`, if some dialect can make one of this type.
pub(super) fn constant(rewriter: &mut Rewriter<'_>, survey: &Survey, user: Op, ty: Type, number: u8) -> Option<Value> {
    let value = number_of_type(rewriter, ty, number)?;
    let mut dialects = user.dialect(rewriter).into_iter().chain(survey.dialects());
    dialects.find_map(|dialect| rewriter.before(user).materialize_constant(dialect, value, ty))
}

/// Some value of this type that `user` can see: zero, an earlier value, or else one from nowhere.
pub(super) fn any_value(rewriter: &mut Rewriter<'_>, survey: &Survey, user: Op, ty: Type) -> Value {
    let known = constant(rewriter, survey, user, ty, 0).or_else(|| earlier_value(rewriter, user, ty));
    known.unwrap_or_else(|| placeholder(rewriter, user, ty))
}

/// A cast of nothing, which is valid for every type.
pub(super) fn placeholder(rewriter: &mut Rewriter<'_>, user: Op, ty: Type) -> Value {
    let state = OpState::new(rewriter, OpKind::of::<UnrealizedConversionCastOp>()).result_types([ty]);
    rewriter.before(user).create(state).result_at(rewriter, 0)
}

/// The nearest value of this type before `user`: in its block, among the arguments of its region, and so on outwards.
pub(super) fn earlier_value(ir: &Ir, user: Op, ty: Type) -> Option<Value> {
    let outer = user.ancestors(ir).filter(|&op| op != user).take_while(|op| !op.has_trait::<IsolatedFromAbove>(ir));
    let visible_at = |op: Op| {
        let before = std::iter::successors(op.previous(ir), |op| op.previous(ir)).take(SEARCH_LIMIT);
        let blocks = op.block(ir).into_iter().chain(op.parent_region(ir).and_then(|region| region.entry(ir)));
        before.flat_map(|op| op.results(ir)).chain(blocks.flat_map(|block| block.arguments(ir)))
    };
    [user].into_iter().chain(outer.take(SEARCH_LIMIT)).flat_map(visible_at).find(|value| value.ty(ir) == ty)
}

/// `start`, or the nearest value that it is computed from, that has this type.
pub(super) fn input_of_type(ir: &Ir, start: Value, ty: Type) -> Option<Value> {
    let (mut pending, mut seen) = (VecDeque::from([start]), HashSet::new());
    while seen.len() < SEARCH_LIMIT {
        let value = pending.pop_front()?;
        if value.ty(ir) == ty {
            return Some(value);
        }
        if seen.insert(value) {
            pending.extend(value.defining_op(ir).into_iter().flat_map(|op| op.operands(ir).take(SEARCH_LIMIT)));
        }
    }
    None
}

/// Gives the uses of `value` a zero that is made before `place`. `None` if it has uses, and its type has no zero.
pub(super) fn free_of_uses(rewriter: &mut Rewriter<'_>, survey: &Survey, value: Value, place: Op) -> Option<()> {
    if !value.is_unused(rewriter) {
        let zero = constant(rewriter, survey, place, value.ty(rewriter), 0)?;
        rewriter.replace_all_uses(value, zero);
    }
    Some(())
}
