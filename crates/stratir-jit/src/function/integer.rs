//! Arithmetic on integers of any width.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir::num::Int;

use super::{Lanes, Num, Parts, Translator};
use crate::spread::container;
use crate::tuning::immediate;

impl Translator<'_, '_> {
    pub(super) fn constant(&mut self, value: &Int) -> Num {
        let (width, mut bytes) = (value.width(), Vec::new());
        value.write_le_bytes(&mut bytes);
        let limb = |bytes: &[u8]| bytes.iter().rev().fold(0, |limb, &byte| limb << 8 | u64::from(byte));
        Num { width, limbs: bytes.chunks(8).map(|bytes| self.bits(container(width), limb(bytes))).collect() }
    }

    pub(super) fn small(&mut self, width: u32, value: u64) -> Num {
        self.constant(&Int::from_u64(64, value).zext_or_trunc(width))
    }

    /// Any Cranelift instruction of two operands.
    pub(super) fn binary(&mut self, opcode: Opcode, a: cl::Value, b: cl::Value) -> cl::Value {
        let ty = self.type_of(a);
        let (instruction, dfg) = self.cursor.ins().Binary(opcode, ty, a, b);
        dfg.first_result(instruction)
    }

    /// Any Cranelift instruction of one operand, with this controlling type.
    pub(super) fn unary(&mut self, opcode: Opcode, ty: cl::Type, a: cl::Value) -> cl::Value {
        let (instruction, dfg) = self.cursor.ins().Unary(opcode, ty, a);
        dfg.first_result(instruction)
    }

    pub(super) fn with_immediate(&mut self, opcode: Opcode, a: cl::Value, b: impl Into<u64>) -> cl::Value {
        let b = self.bits(self.type_of(a), b.into());
        self.binary(opcode, a, b)
    }

    /// Clears the bits beyond `width`.
    pub(super) fn masked(&mut self, width: u32, mut limbs: Parts) -> Num {
        let (used, last) = (width % 64, limbs.len() - 1);
        if used != 0 && used != container(width).bits() {
            limbs[last] = self.with_immediate(Opcode::Band, limbs[last], (1u64 << used) - 1);
        }
        Num { width, limbs }
    }

    /// The limbs, with copies of the sign in the bits beyond the width.
    fn sign_filled(&mut self, a: &Num) -> Parts {
        let (mut limbs, last) = (a.limbs.clone(), a.limbs.len() - 1);
        let spare = container(a.width).bits() * limbs.len() as u32 - a.width;
        if spare != 0 {
            let raised = self.with_immediate(Opcode::Ishl, limbs[last], spare);
            limbs[last] = self.with_immediate(Opcode::Sshr, raised, spare);
        }
        limbs
    }

    pub(super) fn resize(&mut self, a: &Num, width: u32, is_signed: bool) -> Num {
        if width == a.width {
            return a.clone();
        }
        let (is_signed, from, to) = (is_signed && width > a.width, container(a.width), container(width));
        let mut limbs = if is_signed { self.sign_filled(a) } else { a.limbs.clone() };
        if to.bits() < from.bits() {
            limbs[0] = self.cursor.ins().ireduce(to, limbs[0]);
        } else if to != from {
            let builder = self.cursor.ins();
            limbs[0] = if is_signed { builder.sextend(to, limbs[0]) } else { builder.uextend(to, limbs[0]) };
        }
        let (count, last) = (width.div_ceil(64) as usize, limbs[limbs.len() - 1]);
        if count > limbs.len() {
            let fill = if is_signed { self.with_immediate(Opcode::Sshr, last, 63u32) } else { self.bits(to, 0) };
            limbs.resize(count, fill);
        }
        limbs.truncate(count);
        if is_signed || width < a.width { self.masked(width, limbs) } else { Num { width, limbs } }
    }

    /// The low 64 bits, with zeros if there are fewer.
    pub(super) fn widened(&mut self, a: &Num) -> cl::Value {
        self.resize(a, 64, false).low()
    }

    /// `and`, `or` or `xor`.
    pub(super) fn bitwise(&mut self, opcode: Opcode, a: &Num, b: &Num) -> Num {
        Num { width: a.width, limbs: a.limbs.iter().zip(&b.limbs).map(|(&a, &b)| self.binary(opcode, a, b)).collect() }
    }

    pub(super) fn not(&mut self, a: &Num) -> Num {
        let limbs = a.limbs.iter().map(|&limb| self.cursor.ins().bnot(limb)).collect();
        self.masked(a.width, limbs)
    }

    pub(super) fn select(&mut self, condition: cl::Value, a: &Num, b: &Num) -> Num {
        let limbs = a.limbs.iter().zip(&b.limbs).map(|(&a, &b)| self.cursor.ins().select(condition, a, b)).collect();
        Num { width: a.width, limbs }
    }

    pub(super) fn add(&mut self, a: &Num, b: &Num) -> Num {
        self.with_carries(Opcode::Iadd, IntCC::UnsignedLessThan, a, b)
    }

    pub(super) fn sub(&mut self, a: &Num, b: &Num) -> Num {
        self.with_carries(Opcode::Isub, IntCC::UnsignedGreaterThan, a, b)
    }

    /// `wrapped` compares a step's result with its first operand, and holds if the step carried.
    fn with_carries(&mut self, opcode: Opcode, wrapped: IntCC, a: &Num, b: &Num) -> Num {
        let (mut limbs, mut carry) = (Parts::new(), None);
        for (&x, &y) in a.limbs.iter().zip(&b.limbs) {
            let first = self.binary(opcode, x, y);
            let second = carry.map_or(first, |carry| self.binary(opcode, first, carry));
            limbs.push(second);
            if limbs.len() < a.limbs.len() {
                let flags = (self.cursor.ins().icmp(wrapped, first, x), self.cursor.ins().icmp(wrapped, second, first));
                let either = self.cursor.ins().bor(flags.0, flags.1);
                carry = Some(self.cursor.ins().uextend(types::I64, either));
            }
        }
        self.masked(a.width, limbs)
    }

    pub(super) fn mul(&mut self, a: &Num, b: &Num) -> Num {
        let count = a.limbs.len();
        let mut product: Option<Num> = None;
        // Long multiplication. Each limb of `b` adds two rows: the low halves of its products, and one limb further up
        // the high halves. What would lie beyond the width is left out.
        for (index, &factor) in b.limbs.iter().enumerate() {
            for (opcode, start) in [(Opcode::Imul, index), (Opcode::Umulhi, index + 1)] {
                if start < count {
                    let mut limbs: Parts = (0..start).map(|_| self.bits(types::I64, 0)).collect();
                    limbs.extend(a.limbs[..count - start].iter().map(|&limb| self.binary(opcode, limb, factor)));
                    let row = self.masked(a.width, limbs);
                    product = Some(product.map_or(row.clone(), |product| self.add(&product, &row)));
                }
            }
        }
        product.unwrap_or_else(|| a.clone())
    }

    pub(super) fn compare(&mut self, condition: IntCC, a: &Num, b: &Num) -> cl::Value {
        let is_signed = condition != condition.unsigned();
        let (a, b) =
            if is_signed { (self.sign_filled(a), self.sign_filled(b)) } else { (a.limbs.clone(), b.limbs.clone()) };
        let at = |index: usize| if index + 1 == a.len() { condition } else { condition.unsigned() };
        // The highest limb that differs decides.
        (1..a.len()).fold(self.cursor.ins().icmp(at(0), a[0], b[0]), |lower, index| {
            let here = self.cursor.ins().icmp(at(index), a[index], b[index]);
            let is_same = self.cursor.ins().icmp(IntCC::Equal, a[index], b[index]);
            self.cursor.ins().select(is_same, lower, here)
        })
    }

    pub(super) fn compare_with(&mut self, condition: IntCC, a: &Num, b: u64) -> cl::Value {
        let b = self.small(a.width, b);
        self.compare(condition, a, &b)
    }

    pub(super) fn is_negative(&mut self, a: &Num) -> cl::Value {
        self.compare_with(IntCC::SignedLessThan, a, 0)
    }

    pub(super) fn negate_if(&mut self, condition: cl::Value, a: &Num) -> Num {
        let zero = self.small(a.width, 0);
        let negated = self.sub(&zero, a);
        self.select(condition, &negated, a)
    }

    /// Shifts left, or right with zeros, by a constant that is less than the width.
    pub(super) fn shift_by(&mut self, opcode: Opcode, a: &Num, amount: u32) -> Num {
        let (whole, rest) = ((amount / 64) as isize, amount % 64);
        let (direction, opposite) = if opcode == Opcode::Ishl { (-1, Opcode::Ushr) } else { (1, Opcode::Ishl) };
        // Each limb takes its bits from two neighbours, `whole` limbs away.
        let limb = |index: isize| a.limbs.get(usize::try_from(index).ok()?).copied();
        let limbs = (0..a.limbs.len() as isize).map(|index| {
            match (limb(index + direction * whole), limb(index + direction * (whole + 1))) {
                (None, _) => self.bits(container(a.width), 0),
                (Some(near), _) if rest == 0 => near,
                (Some(near), None) => self.with_immediate(opcode, near, rest),
                (Some(near), Some(far)) => {
                    let (near, far) =
                        (self.with_immediate(opcode, near, rest), self.with_immediate(opposite, far, 64 - rest));
                    self.cursor.ins().bor(near, far)
                }
            }
        });
        let limbs = limbs.collect();
        self.masked(a.width, limbs)
    }

    pub(super) fn shift(&mut self, opcode: Opcode, a: &Num, amount: cl::Value) -> Num {
        if a.width <= 64 {
            let limb = if opcode == Opcode::Sshr { self.sign_filled(a)[0] } else { a.low() };
            let shifted = self.binary(opcode, limb, amount);
            self.masked(a.width, Parts::from_slice(&[shifted]))
        } else if opcode == Opcode::Sshr {
            // With all bits flipped before and after, the zeros that come in are copies of a negative sign.
            let is_negative = self.is_negative(a);
            let signs = self.resize(&Num::new(1, is_negative), a.width, true);
            let flipped = self.bitwise(Opcode::Bxor, a, &signs);
            let shifted = self.shift(Opcode::Ushr, &flipped, amount);
            self.bitwise(Opcode::Bxor, &shifted, &signs)
        } else {
            // One shift by a constant for each bit of the amount.
            (0..=(a.width - 1).ilog2()).fold(a.clone(), |value, bit| {
                let (is_set, shifted) =
                    (self.with_immediate(Opcode::Band, amount, 1u32 << bit), self.shift_by(opcode, &value, 1 << bit));
                self.select(is_set, &shifted, &value)
            })
        }
    }

    /// `udiv`, `urem`, `sdiv` or `srem`.
    pub(super) fn divide(&mut self, opcode: Opcode, a: &Num, b: &Num) -> Num {
        let is_signed = matches!(opcode, Opcode::Sdiv | Opcode::Srem);
        if a.width <= 64 {
            let width = if a.width <= 32 { 32 } else { 64 };
            let (x, y) = (self.resize(a, width, is_signed), self.resize(b, width, is_signed));
            let result =
                self.by_reciprocal(opcode, x.low(), y.low()).unwrap_or_else(|| self.binary(opcode, x.low(), y.low()));
            return self.resize(&Num::new(width, result), a.width, false);
        } else if !is_signed {
            let (quotient, remainder) = self.long_division(a, b);
            return if opcode == Opcode::Udiv { quotient } else { remainder };
        }
        let signs = (self.is_negative(a), self.is_negative(b));
        let (a, b) = (self.negate_if(signs.0, a), self.negate_if(signs.1, b));
        let (quotient, remainder) = self.long_division(&a, &b);
        let signs_differ = self.cursor.ins().bxor(signs.0, signs.1);
        if opcode == Opcode::Sdiv {
            self.negate_if(signs_differ, &quotient)
        } else {
            self.negate_if(signs.0, &remainder)
        }
    }

    /// Divides 32 bits by a constant with one 64-bit product, which is quicker than Cranelift's high half of a narrow one.
    fn by_reciprocal(&mut self, opcode: Opcode, a: cl::Value, b: cl::Value) -> Option<cl::Value> {
        let is_signed = matches!(opcode, Opcode::Sdiv | Opcode::Srem);
        let is_suitable = |&divisor: &u64| (3..1 << 31).contains(&divisor) && !divisor.is_power_of_two();
        let divisor = immediate(self.cursor.func, b).filter(is_suitable).filter(|_| self.type_of(a) == types::I32)?;
        // A reciprocal that is rounded up is exact enough if its error, times any dividend, is below its last place.
        let dividend_bits = if is_signed { 31 } else { 32 };
        let exact = (32..64).map(|places| (places, (1u64 << places).div_ceil(divisor))).find(
            |&(places, factor): &(u32, u64)| {
                factor >> 32 == 0 && factor * divisor - (1 << places) <= 1 << (places - dividend_bits)
            },
        );
        let wide = self.resize(&Num::new(32, a), 64, is_signed).low();
        let quotient = match exact {
            Some((places, factor)) => {
                let product = self.with_immediate(Opcode::Imul, wide, factor);
                self.with_immediate(if is_signed { Opcode::Sshr } else { Opcode::Ushr }, product, places)
            }
            None if is_signed => return None,
            None => self.with_immediate(Opcode::Umulhi, wide, u64::MAX / divisor + 1),
        };
        let mut quotient = self.cursor.ins().ireduce(types::I32, quotient);
        if is_signed {
            // The shift has rounded a negative quotient down.
            let sign = self.with_immediate(Opcode::Ushr, a, 31u32);
            quotient = self.cursor.ins().iadd(quotient, sign);
        }
        if matches!(opcode, Opcode::Udiv | Opcode::Sdiv) {
            return Some(quotient);
        }
        let product = self.cursor.ins().imul(quotient, b);
        Some(self.cursor.ins().isub(a, product))
    }

    /// A loop that moves one bit at a time from the dividend to the remainder, and a bit of the quotient into its place.
    fn long_division(&mut self, a: &Num, b: &Num) -> (Num, Num) {
        // The remainder is doubled before it is compared, so it needs one more bit.
        let (width, divisor) = (a.width, self.resize(b, a.width + 1, false));
        let (steps, zero) = (self.bits(types::I32, width.into()), self.small(width + 1, 0));
        let (head, state) = self.start_loop(&[&[steps][..], &a.limbs, &zero.limbs].concat());
        let (bits, remainder) = state[1..].split_at(a.limbs.len());
        let (bits, remainder) = (Num { width, limbs: bits.into() }, Num { width: width + 1, limbs: remainder.into() });
        let top = self.is_negative(&bits);
        let remainder = self.shift_in(&remainder, top);
        let fits = self.compare(IntCC::UnsignedGreaterThanOrEqual, &remainder, &divisor);
        let reduced = self.sub(&remainder, &divisor);
        let (bits, remainder) = (self.shift_in(&bits, fits), self.select(fits, &reduced, &remainder));
        let steps = self.with_immediate(Opcode::Isub, state[0], 1u32);
        self.end_loop(steps, head, &[&[steps][..], &bits.limbs, &remainder.limbs].concat());
        (bits, self.resize(&remainder, width, false))
    }

    fn shift_in(&mut self, a: &Num, bit: cl::Value) -> Num {
        let (mut shifted, bit) = (self.shift_by(Opcode::Ishl, a, 1), self.cursor.ins().uextend(types::I64, bit));
        shifted.limbs[0] = self.cursor.ins().bor(shifted.limbs[0], bit);
        shifted
    }

    /// The number of leading or trailing zeros, as an `i64`.
    pub(super) fn count_zeros(&mut self, a: &Num, is_leading: bool) -> cl::Value {
        if matches!(a.width, 32 | 64) {
            let zeros = self.unary(if is_leading { Opcode::Clz } else { Opcode::Ctz }, container(a.width), a.low());
            return self.widened(&Num::new(a.width, zeros));
        }
        let whole = a.width.next_multiple_of(64);
        let (mut limbs, spare) = (self.resize(a, whole, false).limbs, if is_leading { whole - a.width } else { 0 });
        if is_leading {
            limbs.reverse();
        }
        // The first limb that is not zero decides, so it is selected last.
        let all = self.bits(types::I64, a.width.into());
        limbs.into_iter().enumerate().rfold(all, |further, (index, limb)| {
            let zeros = if is_leading { self.cursor.ins().clz(limb) } else { self.cursor.ins().ctz(limb) };
            let zeros = self.with_immediate(Opcode::Iadd, zeros, (64 * index as u64).wrapping_sub(spare.into()));
            self.cursor.ins().select(limb, zeros, further)
        })
    }

    /// All the lanes as one integer, the first lowest.
    pub(super) fn join(&mut self, lanes: &[Num]) -> Num {
        let [first, second @ ..] = lanes else { return self.small(1, 0) };
        if second.is_empty() {
            return self.float_bits(first);
        }
        // By halves, so that most shifts are of narrow integers.
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let (low, high) = (self.join(low), self.join(high));
        let (amount, width) = (low.width, low.width + high.width);
        let (low, high) = (self.resize(&low, width, false), self.resize(&high, width, false));
        let high = self.shift_by(Opcode::Ishl, &high, amount);
        self.bitwise(Opcode::Bor, &low, &high)
    }

    /// Undoes [`join`](Self::join), to integer lanes.
    pub(super) fn split(&mut self, a: &Num, width: u32) -> Lanes {
        if a.width <= width {
            return Lanes::from_buf([a.clone()]);
        }
        let amount = a.width / width / 2 * width;
        let (low, high) = (self.resize(a, amount, false), self.shift_by(Opcode::Ushr, a, amount));
        let (mut lanes, high) = (self.split(&low, width), self.resize(&high, a.width - amount, false));
        lanes.extend(self.split(&high, width));
        lanes
    }
}
