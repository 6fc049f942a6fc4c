//! Reading and writing the first bytes of a value as another type.

use stratir::analysis::DataLayout;
use stratir::builtin::{IntegerAttr, IntegerType, VectorType};
use stratir::num::Int;
use stratir::prelude::*;

use crate::llvm::{
    AndOp, BitcastOp, ConstantOp, FreezeOp, IntToPtrOp, LShrOp, MulOp, OrOp, PointerType, PtrToIntOp, ShlOp, TruncOp,
    UndefOp, ZExtOp, ZeroOp,
};

/// Wider values stay in memory, where they are cheaper than as integers.
const WIDEST: u64 = 1024;

/// The width of a type whose values are just their bytes, and so can become an integer and back.
pub(super) fn plain_width(ir: &Ir, layout: &DataLayout, ty: Type) -> Option<u32> {
    let is_plain = match ty.cast::<PointerType>(ir) {
        Some(pointer) => pointer.address_space(ir) == 0,
        None => {
            ty.cast::<VectorType>(ir).is_none_or(|vector| vector.shape(ir).len() == 1)
                && ty.element_or_self(ir).scalar_width(ir).is_some_and(|width| width % 8 == 0)
        }
    };
    let bits = layout.settled_size(ir, ty).filter(|_| is_plain)? * 8;
    (1..=WIDEST).contains(&bits).then_some(bits as u32)
}

/// Whether a value of the type `part` can be taken from, or put into, the first bytes of one of the type `whole`.
pub(super) fn fits(ir: &Ir, layout: &DataLayout, part: Type, whole: Type) -> bool {
    let is_known = |(part, whole): (u32, u32)| part == whole || part < whole && layout.is_byte_order_settled();
    part == whole || widths(ir, layout, part, whole).is_some_and(is_known)
}

fn create(rewriter: &mut Rewriter<'_>, builder: impl Build) -> Value {
    rewriter.create(builder).into().result_at(rewriter, 0)
}

fn constant(rewriter: &mut Rewriter<'_>, value: Int) -> Value {
    let ty = IntegerType::signless(rewriter, value.width());
    create(rewriter, ConstantOp::build(IntegerAttr::new(rewriter, ty, value), ty))
}

/// The same value with no poison in it. In memory each byte is poison or not on its own, but an integer is so as a
/// whole. So whatever is merged with other bytes into one integer goes through here first.
fn frozen(rewriter: &mut Rewriter<'_>, value: Value) -> Value {
    let ir: &Ir = rewriter;
    let is_free_of_poison = |op: Op| {
        op.is::<FreezeOp>(ir)
            || op.is::<UndefOp>(ir)
            || op.is::<ZeroOp>(ir)
            || op.is::<ConstantOp>(ir) && !value.ty(ir).is::<VectorType>(ir)
    };
    if value.defining_op(ir).is_some_and(is_free_of_poison) { value } else { create(rewriter, FreezeOp::build(value)) }
}

fn to_integer(rewriter: &mut Rewriter<'_>, value: Value, width: u32) -> Value {
    let (ty, integer) = (value.ty(rewriter), IntegerType::signless(rewriter, width));
    if ty == integer.into() {
        value
    } else if ty.is::<PointerType>(rewriter) {
        create(rewriter, PtrToIntOp::build(value, integer))
    } else {
        let value = if ty.is::<VectorType>(rewriter) { frozen(rewriter, value) } else { value };
        create(rewriter, BitcastOp::build(value, integer))
    }
}

fn from_integer(rewriter: &mut Rewriter<'_>, integer: Value, ty: Type) -> Value {
    if ty == integer.ty(rewriter) {
        integer
    } else if ty.is::<PointerType>(rewriter) {
        create(rewriter, IntToPtrOp::build(integer, ty))
    } else {
        create(rewriter, BitcastOp::build(integer, ty))
    }
}

/// The widths of two types for which [`fits`] holds, unless they are one type.
fn widths(ir: &Ir, layout: &DataLayout, part: Type, whole: Type) -> Option<(u32, u32)> {
    (part != whole).then(|| plain_width(ir, layout, part).zip(plain_width(ir, layout, whole)))?
}

/// The first bytes of `whole`, as a `ty`.
pub(super) fn extract(rewriter: &mut Rewriter<'_>, layout: &DataLayout, whole: Value, ty: Type) -> Value {
    let Some((width, whole_width)) = widths(rewriter, layout, ty, whole.ty(rewriter)) else { return whole };
    let mut bits = to_integer(rewriter, whole, whole_width);
    if width < whole_width {
        if layout.is_big_endian() {
            let distance = constant(rewriter, Int::from_u64(whole_width, (whole_width - width).into()));
            bits = create(rewriter, LShrOp::build(bits, distance));
        }
        bits = create(rewriter, TruncOp::build(bits, IntegerType::signless(rewriter, width)));
    }
    from_integer(rewriter, bits, ty)
}

/// A `ty` whose first bytes are `part`. The others, if there are any, are those of `old`.
pub(super) fn insert(
    rewriter: &mut Rewriter<'_>,
    layout: &DataLayout,
    part: Value,
    old: Option<Value>,
    ty: Type,
) -> Value {
    let Some((width, whole_width)) = widths(rewriter, layout, part.ty(rewriter), ty) else { return part };
    let old = old.filter(|_| width < whole_width);
    let part = if old.is_some() { frozen(rewriter, part) } else { part };
    let mut bits = to_integer(rewriter, part, width);
    if let Some(old) = old {
        let distance = if layout.is_big_endian() { whole_width - width } else { 0 };
        bits = create(rewriter, ZExtOp::build(bits, IntegerType::signless(rewriter, whole_width)));
        if distance > 0 {
            let distance = constant(rewriter, Int::from_u64(whole_width, distance.into()));
            bits = create(rewriter, ShlOp::build(bits, distance));
        }
        let old = frozen(rewriter, old);
        let old = to_integer(rewriter, old, whole_width);
        let mask = constant(rewriter, !&Int::all_ones(width).zext(whole_width).shl(distance));
        let kept = create(rewriter, AndOp::build(old, mask));
        bits = create(rewriter, OrOp::build(kept, bits));
    }
    from_integer(rewriter, bits, ty)
}

/// The bytes of `whole` from `offset` on, as an integer. The order is little-endian.
pub(super) fn slice(rewriter: &mut Rewriter<'_>, layout: &DataLayout, whole: Value, offset: u64, ty: Type) -> Value {
    let width = plain_width(rewriter, layout, whole.ty(rewriter)).expect("only a plain value is sliced");
    let (bits, distance) = (to_integer(rewriter, whole, width), constant(rewriter, Int::from_u64(width, 8 * offset)));
    let shifted = create(rewriter, LShrOp::build(bits, distance));
    create(rewriter, TruncOp::build(shifted, ty))
}

/// Undoes [`slice`], for two or more integers that make up a `ty`.
pub(super) fn concatenate(rewriter: &mut Rewriter<'_>, pieces: &[Value], ty: Type) -> Value {
    let width_of = |ir: &Ir, piece: Value| piece.ty(ir).int_width(ir).expect("each piece is an integer");
    let width = pieces.iter().map(|&piece| width_of(rewriter, piece)).sum();
    let (mut bits, mut filled) = (constant(rewriter, Int::zero(width)), 0);
    for &piece in pieces {
        let (safe, distance) = (frozen(rewriter, piece), constant(rewriter, Int::from_u64(width, filled)));
        let wide = create(rewriter, ZExtOp::build(safe, IntegerType::signless(rewriter, width)));
        let placed = create(rewriter, ShlOp::build(wide, distance));
        (bits, filled) = (create(rewriter, OrOp::build(bits, placed)), filled + u64::from(width_of(rewriter, piece)));
    }
    from_integer(rewriter, bits, ty)
}

/// The integer of `width` bits in which each byte is `byte`.
pub(super) fn repeat_byte(rewriter: &mut Rewriter<'_>, byte: Value, known: Option<u8>, width: u32) -> Value {
    let pattern = |byte: u8| Int::from_le_bytes(width, &vec![byte; width as usize / 8]);
    match known {
        _ if width == 8 => byte,
        Some(known) => constant(rewriter, pattern(known)),
        None => {
            let (wide, ones) = (
                create(rewriter, ZExtOp::build(byte, IntegerType::signless(rewriter, width))),
                constant(rewriter, pattern(1)),
            );
            create(rewriter, MulOp::build(wide, ones))
        }
    }
}
