//! Arithmetic on floats. Each result is the one that Cranelift is made to give, but for which NaN it is.

use cranelift_codegen::ir as cl;
use stratir::num::{FloatComparison, FloatOp, ScalarOp};

use super::super::super::float::FloatIntrinsic;
use super::super::opcodes::{self, OnFloats, Rounding};
use super::super::program::{Node, Program, Source};
use super::Vector;

/// Computes with two registers, whose lanes have a width.
type Compute = fn(&mut Program, OnFloats, u32, Node, Node) -> Node;

pub(super) fn float_bits(width: u32, number: f64) -> u64 {
    if width == 32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

pub(super) fn sign_bit(width: u32) -> u64 {
    1 << (width - 1)
}

impl Program {
    pub(super) fn float(&mut self, operation: OnFloats, width: u32, a: Node, b: Node) -> Node {
        self.apply(opcodes::on_floats(operation, width), &[a, b])
    }

    /// The same, with a constant as the second source.
    pub(super) fn float_with(&mut self, operation: OnFloats, width: u32, a: Node, bits: u64) -> Node {
        let b = self.splat(width, bits);
        self.float(operation, width, a, b)
    }

    pub(super) fn round(&mut self, width: u32, a: Node, rounding: Rounding) -> Node {
        self.apply_with(opcodes::round(width), &[a], rounding as u8)
    }

    pub(super) fn compare_floats(&mut self, comparison: FloatComparison, width: u32, a: Node, b: Node) -> Node {
        self.apply_with(opcodes::on_floats(OnFloats::Compare, width), &[a, b], opcodes::predicate(comparison))
    }

    /// The bits of a constant that is not NaN.
    fn number(&self, node: Node, width: u32) -> Option<u64> {
        self.splat_bits(node, width).filter(|bits| bits & !sign_bit(width) <= float_bits(width, f64::INFINITY))
    }

    /// `yes` in the lanes that the mask sets, and `no` in the others.
    pub(super) fn choose(&mut self, width: u32, mask: Node, yes: Node, no: Node) -> Node {
        match (self.as_less_than(mask, width), [mask, yes, no].map(|node| self.splat_bits(node, 64))) {
            (Some(pair), _) if pair == [yes, no] => self.float(OnFloats::Lesser, width, yes, no),
            (Some(pair), _) if pair == [no, yes] => self.float(OnFloats::Greater, width, yes, no),
            (_, [Some(u64::MAX), _, _]) => yes,
            (_, [_, _, Some(0)]) => self.float(OnFloats::And, 32, mask, yes),
            (_, [_, Some(0), _]) => self.float(OnFloats::AndNot, 32, mask, no),
            _ => self.apply(opcodes::blend(width), &[no, yes, mask]),
        }
    }

    /// The two floats of this width of which a mask says that the first is less.
    fn as_less_than(&self, mask: Node, width: u32) -> Option<[Node; 2]> {
        let instruction = &self.step(mask).filter(|_| width >= 32)?.instruction;
        let &[Source::Node(a), Source::Node(b)] = &instruction.sources[..] else { return None };
        let predicate =
            instruction.immediate.filter(|_| instruction.opcode == opcodes::on_floats(OnFloats::Compare, width))?;
        let choices = [(FloatComparison::Olt, [a, b]), (FloatComparison::Ogt, [b, a])];
        choices.into_iter().find(|choice| opcodes::predicate(choice.0) == predicate).map(|choice| choice.1)
    }

    pub(super) fn on_floats(&mut self, operation: ScalarOp, operands: &[Vector]) -> Option<Vector> {
        let width = operands[0].width;
        Some(match (operation, operands) {
            (ScalarOp::Negate, [a]) => {
                self.map([a], |this, [a]| this.float_with(OnFloats::Xor, width, a, sign_bit(width)))
            }
            (ScalarOp::CompareFloats(comparison), [a, b]) => {
                self.map([a, b], |this, [a, b]| this.compare_floats(comparison, width, a, b))
            }
            (ScalarOp::Float(operation), [a, b]) => {
                let (compute, kind): (Compute, _) = match operation {
                    FloatOp::Add => (Self::float, OnFloats::Add),
                    FloatOp::Sub => (Self::float, OnFloats::Subtract),
                    FloatOp::Mul => (Self::float, OnFloats::Multiply),
                    FloatOp::Div => (Self::float, OnFloats::Divide),
                    FloatOp::Minimum => (Self::extreme, OnFloats::Lesser),
                    FloatOp::Maximum => (Self::extreme, OnFloats::Greater),
                    FloatOp::MinNum => (Self::extreme_number, OnFloats::Lesser),
                    FloatOp::MaxNum => (Self::extreme_number, OnFloats::Greater),
                    _ => return None,
                };
                self.map([a, b], |this, [a, b]| compute(this, kind, width, a, b))
            }
            _ => return None,
        })
    }

    /// A NaN wins, and the negative zero is less than the other. The instruction gives its second source for both.
    fn extreme(&mut self, kind: OnFloats, width: u32, a: Node, b: Node) -> Node {
        let (a, b) = if self.number(b, width).is_some() { (b, a) } else { (a, b) };
        let (first, sign) = (self.float(kind, width, a, b), sign_bit(width));
        match (self.number(a, width), kind) {
            // Every result has the sign of such a bound.
            (Some(0), OnFloats::Greater) => self.float_with(OnFloats::And, width, first, sign - 1),
            (Some(bound), OnFloats::Lesser) if bound == sign => self.float_with(OnFloats::Or, width, first, sign),
            (Some(_), _) => first,
            // The two orders differ only for zeros and NaN, and more bits leave a NaN one.
            (None, OnFloats::Lesser) => {
                let second = self.float(kind, width, b, a);
                self.float(OnFloats::Or, width, first, second)
            }
            (None, _) => {
                let second = self.float(kind, width, b, a);
                let (both, is_nan) = (
                    self.float(OnFloats::And, width, first, second),
                    self.compare_floats(FloatComparison::Uno, width, a, b),
                );
                self.float(OnFloats::Or, width, both, is_nan)
            }
        }
    }

    /// A NaN loses.
    fn extreme_number(&mut self, kind: OnFloats, width: u32, a: Node, b: Node) -> Node {
        let (a, b) = if self.number(b, width).is_some() { (b, a) } else { (a, b) };
        let chosen = self.float(kind, width, b, a);
        if self.number(a, width).is_some() {
            return chosen;
        }
        let is_nan = self.compare_floats(FloatComparison::Uno, width, a, a);
        self.choose(width, is_nan, b, chosen)
    }

    fn copy_sign(&mut self, width: u32, a: Node, b: Node) -> Node {
        let magnitude = self.float_with(OnFloats::And, width, a, sign_bit(width) - 1);
        let sign = self.float_with(OnFloats::And, width, b, sign_bit(width));
        self.float(OnFloats::Or, width, magnitude, sign)
    }

    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: FloatIntrinsic,
        operands: &[Vector],
        may_fuse: bool,
    ) -> Option<Vector> {
        use FloatIntrinsic::*;
        let width = operands[0].width;
        Some(match (intrinsic, operands) {
            (Magnitude, [a]) => {
                self.map([a], |this, [a]| this.float_with(OnFloats::And, width, a, sign_bit(width) - 1))
            }
            (SquareRoot, [a]) => {
                self.map([a], |this, a| this.apply(opcodes::on_floats(OnFloats::SquareRoot, width), &a))
            }
            (CopySign, [a, b]) => self.map([a, b], |this, [a, b]| this.copy_sign(width, a, b)),
            (MultiplyAdd, [a, b, c]) if !may_fuse => self.map([a, b, c], |this, [a, b, c]| {
                let product = this.float(OnFloats::Multiply, width, a, b);
                this.float(OnFloats::Add, width, product, c)
            }),
            (MultiplyAdd | FusedMultiplyAdd, [a, b, c]) => {
                self.map([a, b, c], |this, sources| this.apply(opcodes::multiply_add(width), &sources))
            }
            (Round(opcode, _), [a]) => {
                let rounding = match opcode {
                    cl::Opcode::Ceil => Rounding::Up,
                    cl::Opcode::Floor => Rounding::Down,
                    cl::Opcode::Trunc => Rounding::ToZero,
                    _ => Rounding::Nearest,
                };
                self.map([a], |this, [a]| this.round(width, a, rounding))
            }
            (RoundByMode, [a]) => self.map([a], |this, [a]| this.round(width, a, Rounding::ByMode)),
            (RoundAway, [a]) => self.map([a], |this, [a]| {
                // A whole half would carry the float just below it up to one.
                let nearly_half = this.splat(width, float_bits(width, 0.5) - 1);
                let nearly_half = this.copy_sign(width, nearly_half, a);
                let sum = this.float(OnFloats::Add, width, a, nearly_half);
                this.round(width, sum, Rounding::ToZero)
            }),
            _ => return None,
        })
    }
}
