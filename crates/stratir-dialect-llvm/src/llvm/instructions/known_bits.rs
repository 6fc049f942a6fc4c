//! What the few ops that lead to a scalar integer say about its bits. Poison may be taken for any value, so flags
//! play no part.

use stratir::num::Int;
use stratir::prelude::*;

use super::constants::int_constant;
use super::{AndOp, LShrOp, OrOp, SExtOp, SelectOp, ShlOp, TruncOp, XorOp, ZExtOp};

const DEEPEST: u32 = 4;
const WIDEST: u32 = 64;

/// Each bit of `ones` is set, and each bit that `possible` lacks is clear.
#[derive(Clone, Copy)]
pub(super) struct KnownBits {
    pub(super) ones: u64,
    pub(super) possible: u64,
    pub(super) width: u32,
}

fn low_bits(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

impl KnownBits {
    /// `None` unless `value` is an integer of 1 to 64 bits.
    pub(super) fn of(ir: &Ir, value: Value) -> Option<Self> {
        Self::within(ir, value, DEEPEST)
    }

    fn within(ir: &Ir, value: Value, depth: u32) -> Option<Self> {
        let width = value.ty(ir).int_width(ir).filter(|width| (1..=WIDEST).contains(width))?;
        let derived = value.defining_op(ir).and_then(|op| Self::derive(ir, op, width, depth));
        let (ones, possible) = derived.unwrap_or((0, u64::MAX));
        Some(Self { ones: ones & low_bits(width), possible: possible & low_bits(width), width })
    }

    fn derive(ir: &Ir, op: Op, width: u32, depth: u32) -> Option<(u64, u64)> {
        if op.operands(ir).is_empty() {
            return int_constant(&FoldContext::new(ir), op.result_at(ir, 0))?.to_u64().map(|bits| (bits, bits));
        }
        let operand = |index| Self::within(ir, op.operand(ir, index), depth.checked_sub(1)?);
        let distance = || operand(1)?.constant().filter(|&distance| distance < width.into());
        Some(if op.is::<ZExtOp>(ir) || op.is::<TruncOp>(ir) {
            operand(0).map(|input| (input.ones, input.possible))?
        } else if op.is::<SExtOp>(ir) {
            operand(0).map(|input| {
                (sign_extend(input.ones, input.width) as u64, sign_extend(input.possible, input.width) as u64)
            })?
        } else if op.is::<AndOp>(ir) {
            operand(0).zip(operand(1)).map(|(a, b)| (a.ones & b.ones, a.possible & b.possible))?
        } else if op.is::<OrOp>(ir) {
            operand(0).zip(operand(1)).map(|(a, b)| (a.ones | b.ones, a.possible | b.possible))?
        } else if op.is::<XorOp>(ir) {
            let (a, b) = operand(0).zip(operand(1))?;
            (a.ones & !b.possible | b.ones & !a.possible, (a.possible | b.possible) & !(a.ones & b.ones))
        } else if op.is::<ShlOp>(ir) {
            distance().zip(operand(0)).map(|(distance, input)| (input.ones << distance, input.possible << distance))?
        } else if op.is::<LShrOp>(ir) {
            distance().zip(operand(0)).map(|(distance, input)| (input.ones >> distance, input.possible >> distance))?
        } else if op.is::<SelectOp>(ir) {
            operand(1).zip(operand(2)).map(|(a, b)| (a.ones & b.ones, a.possible | b.possible))?
        } else {
            return None;
        })
    }

    pub(super) fn constant(self) -> Option<u64> {
        (self.ones == self.possible).then_some(self.ones)
    }

    /// Whether the two differ in some bit that is known in both.
    pub(super) fn differs_from(self, other: Self) -> bool {
        self.ones & !other.possible != 0 || other.ones & !self.possible != 0
    }

    /// The least and the greatest value that it can have.
    pub(super) fn bounds(self, is_signed: bool) -> [Int; 2] {
        let open_sign = if is_signed { (self.possible ^ self.ones) & 1 << (self.width - 1) } else { 0 };
        [self.ones | open_sign, self.possible & !open_sign].map(|bits| Int::from_u64(self.width, bits))
    }
}
