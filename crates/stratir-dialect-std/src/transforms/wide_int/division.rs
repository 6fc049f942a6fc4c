//! Long division, one bit in each trip of a loop.

use stratir::builtin::IndexType;
use stratir::prelude::*;

use super::pair::Pair;
use crate::arith::{CmpIPredicate, OrIOp, ShLIOp, ShRUIOp, XOrIOp};
use crate::scf;
use crate::transforms::emit::Emit;

/// The quotient, rounded toward zero, and the remainder.
pub(super) fn divide(rewriter: &mut Rewriter<'_>, dividend: Pair, divisor: Pair, is_signed: bool) -> [Pair; 2] {
    if !is_signed {
        return divide_unsigned(rewriter, dividend, divisor);
    }
    let [(dividend, dividend_sign), (divisor, divisor_sign)] = [dividend, divisor].map(|each| each.magnitude(rewriter));
    let [quotient, remainder] = divide_unsigned(rewriter, dividend, divisor);
    let signs_differ = rewriter.binary::<XOrIOp>(dividend_sign, divisor_sign);
    [quotient.negate_if(rewriter, signs_differ), remainder.negate_if(rewriter, dividend_sign)]
}

/// `part` moved up by a bit, with the top bit of `below` coming in.
fn shift_in(rewriter: &mut Rewriter<'_>, part: Value, below: Value, half: u32) -> Value {
    let moved = rewriter.binary_with::<ShLIOp>(part, 1);
    let incoming = rewriter.binary_with::<ShRUIOp>(below, (half - 1).into());
    rewriter.binary::<OrIOp>(moved, incoming)
}

/// The bits of the dividend move up into the remainder, and those of the quotient take their place.
fn divide_unsigned(rewriter: &mut Rewriter<'_>, dividend: Pair, divisor: Pair) -> [Pair; 2] {
    let (half, ty, index) = (dividend.half(rewriter), dividend.low.ty(rewriter), IndexType::new(rewriter).into());
    let [first, count, step] = [0, 2 * half, 1].map(|number| rewriter.int(index, number.into()));
    let inits = [dividend.to_vec(), dividend.zero_like(rewriter).to_vec()].concat();
    let trips = rewriter.create(scf::ForOp::build(first, count, step, inits, [ty; 4]));
    rewriter.create_block(trips.region(rewriter), [index, ty, ty, ty, ty]);

    let parts = trips.carried(rewriter).to_vec();
    // The remainder has no more bits than there have been trips, so it loses none.
    let [high, rest_low, rest_high] = [1, 2, 3].map(|at| shift_in(rewriter, parts[at], parts[at - 1], half));
    let rest = Pair::new(rest_low, rest_high);
    let (fits, reduced) = (rest.compare(rewriter, CmpIPredicate::Uge, divisor), rest.subtract(rewriter, divisor));
    let rest = Pair::select(rewriter, fits, reduced, rest);
    let (moved, digit) = (rewriter.binary_with::<ShLIOp>(parts[0], 1), rewriter.resize(fits, half, false));
    let low = rewriter.binary::<OrIOp>(moved, digit);
    rewriter.create(scf::YieldOp::build([low, high, rest.low, rest.high]));

    rewriter.set_insertion_point(InsertPoint::After(trips.into()));
    [0, 2].map(|at| Pair::new(trips.result_at(rewriter, at), trips.result_at(rewriter, at + 1)))
}
