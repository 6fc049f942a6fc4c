//! Arithmetic on integers and masks, with what AVX2 lacks made of what it has.

use stratir::num::{IntComparison, IntOp, ScalarOp};

use super::super::opcodes::{self, Opcode};
use super::super::program::{Node, Program};
use super::Vector;
use super::floats::sign_bit;

impl Program {
    /// An instruction whose second source is a constant.
    pub(super) fn with_bits(&mut self, opcode: Opcode, width: u32, a: Node, bits: u64) -> Node {
        let b = self.splat(width, bits);
        self.apply(opcode, &[a, b])
    }

    /// For an operation that is one instruction at this width.
    pub(super) fn integer(&mut self, operation: IntOp, width: u32, a: Node, b: Node) -> Node {
        self.apply(opcodes::on_integers(operation, width).expect("it is one instruction"), &[a, b])
    }

    /// Likewise.
    pub(super) fn shift(&mut self, operation: IntOp, width: u32, a: Node, amount: u32) -> Node {
        self.apply_with(opcodes::shift(operation, width).expect("it is one instruction"), &[a], amount as u8)
    }

    pub(super) fn on_masks(&mut self, operation: ScalarOp, a: &Vector, b: &Vector) -> Option<Vector> {
        let opcode = match operation {
            ScalarOp::Int(IntOp::And) => opcodes::AND,
            ScalarOp::Int(IntOp::Or) => opcodes::OR,
            ScalarOp::Int(IntOp::Xor) | ScalarOp::CompareInts(IntComparison::Ne) => opcodes::XOR,
            ScalarOp::CompareInts(IntComparison::Eq) => opcodes::equal(8),
            _ => return None,
        };
        let width = if a.is_splat { b.width } else { a.width };
        let [a, b] = [a, b].map(|each| self.resize_mask(each, width));
        Some(self.map([&a, &b], |this, sources| this.apply(opcode, &sources)))
    }

    pub(super) fn on_integers(&mut self, operation: IntOp, a: &Vector, b: &Vector) -> Option<Vector> {
        use IntOp::*;
        let (width, is_signed) = (a.width, matches!(operation, AShr | SDiv | SRem));
        let constant = self.splat_bits(b.parts[0], width).filter(|_| b.is_splat);
        let (shift, amount) = match operation {
            Mul => (Shl, constant.filter(|factor| factor.is_power_of_two()).map(|factor| factor.ilog2().into())),
            _ => (operation, constant.filter(|&amount| amount < width.into())),
        };
        if let Some((opcode, amount)) = opcodes::shift(shift, width).zip(amount) {
            return Some(self.map([a], |this, a| this.apply_with(opcode, &a, amount as u8)));
        } else if let Some(opcode) = opcodes::on_integers(operation, width) {
            return Some(self.map([a, b], |this, sources| this.apply(opcode, &sources)));
        }
        Some(match (operation, width) {
            (Mul, 64) => self.map([a, b], |this, [a, b]| this.multiply_long(a, b)),
            (AShr, 64) => self.map([a, b], |this, [a, amount]| {
                // The sign is where the highest bit has moved to, and the subtraction extends it.
                let highest = this.splat(64, sign_bit(64));
                let [shifted, sign] = [a, highest].map(|each| this.integer(LShr, 64, each, amount));
                let flipped = this.integer(Xor, 64, shifted, sign);
                this.integer(Sub, 64, flipped, sign)
            }),
            (SMin | SMax | UMin | UMax, _) => {
                let first_wins = match operation {
                    SMin => IntComparison::Slt,
                    SMax => IntComparison::Sgt,
                    UMin => IntComparison::Ult,
                    _ => IntComparison::Ugt,
                };
                self.map([a, b], |this, [a, b]| {
                    let is_first = this.compare_integers(first_wins, width, a, b);
                    this.choose(width, is_first, a, b)
                })
            }
            (Mul | Shl | LShr | AShr, _) => {
                let [a, b] = [a, b].map(|each| self.resize(each, 2 * width, is_signed));
                let wide = self.on_integers(operation, &a, &b)?;
                self.resize(&wide, width, false)
            }
            (SDiv | UDiv, _) => self.divide(a, b, constant, is_signed)?,
            (SRem | URem, _) => {
                let quotient = self.divide(a, b, constant, is_signed)?;
                let product = self.on_integers(Mul, &quotient, b)?;
                self.on_integers(Sub, a, &product)?
            }
            _ => return None,
        })
    }

    fn multiply_long(&mut self, a: Node, b: Node) -> Node {
        let low = self.apply(opcodes::MULTIPLY_HALVES, &[a, b]);
        let [first, second] = [(a, b), (b, a)].map(|(one, other)| {
            let high = self.shift(IntOp::LShr, 64, one, 32);
            self.apply(opcodes::MULTIPLY_HALVES, &[high, other])
        });
        let is_short = self.splat_bits(b, 64).is_some_and(|factor| factor >> 32 == 0);
        let crossed = if is_short { first } else { self.integer(IntOp::Add, 64, first, second) };
        let raised = self.shift(IntOp::Shl, 64, crossed, 32);
        self.integer(IntOp::Add, 64, low, raised)
    }

    pub(super) fn compare_integers(&mut self, comparison: IntComparison, width: u32, a: Node, b: Node) -> Node {
        use IntComparison::*;
        let [a, b] = match comparison {
            // Moving the range down by half keeps the order.
            Ult | Ule | Ugt | Uge => [a, b].map(|each| self.with_bits(opcodes::XOR, width, each, sign_bit(width))),
            _ => [a, b],
        };
        let holds = match comparison {
            Eq | Ne => self.apply(opcodes::equal(width), &[a, b]),
            Sgt | Ugt | Sle | Ule => self.apply(opcodes::greater(width), &[a, b]),
            _ => self.apply(opcodes::greater(width), &[b, a]),
        };
        let is_negated = matches!(comparison, Ne | Sle | Ule | Sge | Uge);
        if is_negated { self.with_bits(opcodes::XOR, 64, holds, u64::MAX) } else { holds }
    }

    pub(super) fn magnitude(&mut self, width: u32, a: Node) -> Node {
        if let Some(opcode) = opcodes::magnitude(width) {
            return self.apply(opcode, &[a]);
        }
        let signs = self.signs(a);
        self.negate_where(64, a, signs)
    }

    /// The mask of the negative lanes of 64 bits.
    pub(super) fn signs(&mut self, a: Node) -> Node {
        let zero = self.splat(64, 0);
        self.apply(opcodes::greater(64), &[zero, a])
    }

    pub(super) fn negate_where(&mut self, width: u32, a: Node, mask: Node) -> Node {
        let flipped = self.integer(IntOp::Xor, 64, a, mask);
        self.integer(IntOp::Sub, width, flipped, mask)
    }

    pub(super) fn funnel_shift(
        &mut self,
        is_left: bool,
        high: &Vector,
        low: &Vector,
        amount: &Vector,
    ) -> Option<Vector> {
        let width = Some(high.width).filter(|&width| width >= 32)?;
        Some(self.map([high, low, amount], |this, [high, low, amount]| {
            // These shifts give zero for the whole width.
            let (near, whole) =
                (this.with_bits(opcodes::AND, width, amount, u64::from(width) - 1), this.splat(width, width.into()));
            let far = this.integer(IntOp::Sub, width, whole, near);
            let (up, down) = if is_left { (near, far) } else { (far, near) };
            let (raised, lowered) =
                (this.integer(IntOp::Shl, width, high, up), this.integer(IntOp::LShr, width, low, down));
            this.integer(IntOp::Or, width, raised, lowered)
        }))
    }
}
