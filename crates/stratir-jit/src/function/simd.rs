//! Operations on whole chunks. Each gives `None` where the lanes must be done one by one.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use smallvec::SmallVec;
use stratir::num::{Cast, IntOp, ScalarOp};
use stratir::prelude::*;

use super::chunks::Extension;
use super::intrinsics::IntIntrinsic;
use super::ops::{condition, extreme};
use super::rules::Rule;
use super::{Held, Parts, Translator};
use crate::Lowered;
use crate::spread::{Class, Field};
use crate::tuning::immediate;

impl Translator<'_, '_> {
    /// Gives whether it has translated the op.
    pub(super) fn simd(&mut self, op: Op, rule: Rule) -> Lowered<bool> {
        let ir = self.ir;
        let (Some(first), Some(result)) = (op.operands(ir).next(), op.results(ir).next()) else { return Ok(false) };
        if !result.ty(ir).is::<stratir::builtin::VectorType>(ir) || op.operands(ir).types().any(|ty| ty != first.ty(ir))
        {
            return Ok(false);
        }
        let (from, to) = (self.field(first)?, self.field(result)?);
        let is_soft = from.is_soft() || to.is_soft();
        if from.chunk_lane_width().and(to.chunk_lane_width()).is_none() || from.lanes != to.lanes || is_soft {
            return Ok(false);
        }
        let chunks = match rule {
            Rule::Scalar(ScalarOp::Cast(cast)) => self.convert_chunks(first, from, to, cast == Cast::Signed)?,
            _ if from.is_mask()
                && !matches!(rule, Rule::Scalar(ScalarOp::Int(IntOp::And | IntOp::Or | IntOp::Xor))) =>
            {
                None
            }
            _ => {
                let (width, mut operands) = (self.mask_width(first)?, SmallVec::<[Parts; 3]>::new());
                for operand in op.operands(ir) {
                    operands.push(if from.is_mask() { self.mask(operand, width)? } else { self.parts(operand)? });
                }
                let each = |at| self.on_chunks(rule, &operands.iter().map(|all| all[at]).collect::<Parts>());
                (0..operands[0].len()).map(each).collect()
            }
        };
        let Some(chunks) = chunks else { return Ok(false) };
        self.set_chunks(op, to, chunks).map(|()| true)
    }

    /// Defines a result. That of a vector of `i1` may have lanes of any width.
    pub(super) fn set_chunks(&mut self, op: Op, field: Field, chunks: Parts) -> Lowered<()> {
        match field.is_mask() {
            true => self.hold(op, Held::Mask { width: self.type_of(chunks[0]).lane_bits(), chunks }),
            false => self.set_result(op, chunks),
        }
    }

    pub(super) fn on_chunks(&mut self, rule: Rule, operands: &[cl::Value]) -> Option<cl::Value> {
        let ty = self.type_of(operands[0]);
        let is_float = ty.lane_type().is_float();
        Some(match (rule, operands) {
            (Rule::Scalar(ScalarOp::Int(operation)), &[a, b]) if !is_float => self.integer_chunks(operation, a, b)?,
            (Rule::Scalar(ScalarOp::Float(operation)), &[a, b]) if is_float => {
                self.native_arithmetic(operation, a, b)?
            }
            (Rule::Scalar(ScalarOp::Negate), &[a]) if is_float => self.cursor.ins().fneg(a),
            (Rule::Scalar(ScalarOp::CompareInts(comparison)), &[a, b]) => {
                self.cursor.ins().icmp(condition(comparison), a, b)
            }
            (Rule::Scalar(ScalarOp::CompareFloats(comparison)), &[a, b]) => self.compare_natively(comparison, a, b),
            (Rule::Float(intrinsic), _) if is_float => self.native_intrinsic(intrinsic, operands)?,
            (Rule::Int(IntIntrinsic::Magnitude), &[a]) if !is_float => self.cursor.ins().iabs(a),
            (Rule::Int(IntIntrinsic::Saturating(checked)), &[a, b]) if ty.lane_bits() <= 16 => {
                self.binary(checked.saturating_opcode(), a, b)
            }
            (Rule::Int(IntIntrinsic::FunnelShift { is_left }), &[high, low, amount]) if !is_float => {
                // The second shift is split in two, so that it can move by the whole width.
                let amount = self.splat_of(amount)?;
                let (one, rest) = (self.bits(types::I32, 1), self.cursor.ins().bnot(amount));
                let (near, far, forth, back) = if is_left {
                    (high, low, Opcode::Ishl, Opcode::Ushr)
                } else {
                    (low, high, Opcode::Ushr, Opcode::Ishl)
                };
                let (near, far) = (self.binary(forth, near, amount), self.binary(back, far, one));
                let far = self.binary(back, far, rest);
                self.cursor.ins().bor(near, far)
            }
            _ => return None,
        })
    }

    fn integer_chunks(&mut self, operation: IntOp, a: cl::Value, b: cl::Value) -> Option<cl::Value> {
        let (opcode, b) = match operation {
            IntOp::Add => (Opcode::Iadd, b),
            IntOp::Sub => (Opcode::Isub, b),
            IntOp::Mul => return Some(self.multiply_chunks(a, b)),
            IntOp::And => (Opcode::Band, b),
            IntOp::Or => (Opcode::Bor, b),
            IntOp::Xor => (Opcode::Bxor, b),
            // Cranelift shifts all lanes by one amount.
            IntOp::Shl => (Opcode::Ishl, self.splat_of(b)?),
            IntOp::LShr => (Opcode::Ushr, self.splat_of(b)?),
            IntOp::AShr => (Opcode::Sshr, self.splat_of(b)?),
            IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem => return self.divide_chunk(operation, a, b),
            _ => match extreme(operation)? {
                (_, first_wins) if self.type_of(a) == types::I64X2 => {
                    let is_first = self.cursor.ins().icmp(first_wins, a, b);
                    return Some(self.choose(is_first, a, b));
                }
                (opcode, _) => (opcode, b),
            },
        };
        Some(self.binary(opcode, a, b))
    }

    fn multiply_chunks(&mut self, a: cl::Value, b: cl::Value) -> cl::Value {
        if self.type_of(a) != types::I8X16 || self.features.multiplies_bytes {
            return self.cursor.ins().imul(a, b);
        }
        // The low byte of a product depends only on the low bytes of its factors.
        let [a, b] = [a, b].map(|chunk| self.reinterpret(chunk, types::I16X8));
        let (low_bytes, high_a) = (self.bits(types::I16X8, 0xff), self.shift_lanes(a, 8));
        let high_b = self.cursor.ins().band_not(b, low_bytes);
        let (even, odd) = (self.cursor.ins().imul(a, b), self.cursor.ins().imul(high_a, high_b));
        let even = self.cursor.ins().band(even, low_bytes);
        let both = self.cursor.ins().bor(even, odd);
        self.reinterpret(both, types::I8X16)
    }

    /// Divides lanes of at most 32 bits by a positive constant, as a multiplication by its reciprocal.
    fn divide_chunk(&mut self, operation: IntOp, a: cl::Value, b: cl::Value) -> Option<cl::Value> {
        let (ty, is_signed) = (self.type_of(a), matches!(operation, IntOp::SDiv | IntOp::SRem));
        let width = ty.lane_bits();
        let divisor = immediate(self.cursor.func, self.splat_of(b)?)
            .filter(|&divisor| width <= 32 && divisor > 1 && divisor >> (width - 1) == 0)?;
        // A magnitude is at most 2^(width - 1), which fits without a sign.
        let magnitude = if is_signed { self.cursor.ins().iabs(a) } else { a };
        let places = (divisor - 1).ilog2() + 1;
        let mut quotient = if divisor.is_power_of_two() {
            self.shift_lanes(magnitude, places)
        } else if is_signed {
            let high = self.multiply_high(magnitude, (1u64 << (width + places - 1)).div_ceil(divisor));
            self.shift_lanes(high, places - 1)
        } else {
            // The reciprocal has one bit too many. Adding half the difference stands in for it, without overflow.
            let high = self.multiply_high(magnitude, (((1 << places) - divisor) << width) / divisor + 1);
            let difference = self.cursor.ins().isub(magnitude, high);
            let half = self.shift_lanes(difference, 1);
            let sum = self.cursor.ins().iadd(half, high);
            self.shift_lanes(sum, places - 1)
        };
        if is_signed {
            let zero = self.bits(ty, 0);
            let signs = self.cursor.ins().icmp(IntCC::SignedLessThan, a, zero);
            let flipped = self.cursor.ins().bxor(quotient, signs);
            quotient = self.cursor.ins().isub(flipped, signs);
        }
        if matches!(operation, IntOp::UDiv | IntOp::SDiv) {
            return Some(quotient);
        }
        let product = self.multiply_chunks(quotient, b);
        Some(self.cursor.ins().isub(a, product))
    }

    fn shift_lanes(&mut self, chunk: cl::Value, places: u32) -> cl::Value {
        let amount = self.bits(types::I32, places.into());
        self.cursor.ins().ushr(chunk, amount)
    }

    /// The high half of each lane's product with a constant, without sign.
    fn multiply_high(&mut self, chunk: cl::Value, factor: u64) -> cl::Value {
        let (ty, width) = (self.type_of(chunk), self.type_of(chunk).lane_bits());
        // Cranelift has one instruction for a product of two widened halves, unless it has folded one to a constant.
        let factor = self
            .cursor
            .func
            .dfg
            .constants
            .insert(factor.to_le_bytes()[..width as usize / 8].repeat(ty.lane_count() as usize).into());
        let factor = self.cursor.ins().vconst(ty, factor);
        let [lanes, factors] = [chunk, factor]
            .map(|each| self.resize_lanes(Parts::from_slice(&[each]), ty.lane_count(), 2 * width, Extension::Zeros));
        let products = [0, 1].map(|half| self.cursor.ins().imul(lanes[half], factors[half]));
        if width == 32 {
            return self.shuffle_words(products[0], products[1], [1, 3, 5, 7], ty);
        }
        let highs = products.map(|product| self.shift_lanes(product, width));
        self.resize_lanes(Parts::from_slice(&highs), ty.lane_count(), width, Extension::Zeros)[0]
    }

    fn convert_chunks(&mut self, value: Value, from: Field, to: Field, is_signed: bool) -> Lowered<Option<Parts>> {
        let (ty, extension) = (to.part_type(), if is_signed { Extension::Sign } else { Extension::Zeros });
        if from.is_mask() {
            let chunks =
                (to.class == Class::Integer && !to.is_mask()).then(|| self.mask(value, to.width)).transpose()?;
            let each = |chunk| if is_signed { chunk } else { self.shift_lanes(chunk, to.width - 1) };
            return Ok(chunks.map(|chunks| chunks.into_iter().map(each).collect()));
        }
        let chunks = self.parts(value)?;
        Ok(Some(match (from.class, to.class) {
            (Class::Integer, _) if to.is_mask() => {
                chunks.into_iter().map(|chunk| self.extend_within(chunk, 1)).collect()
            }
            (Class::Integer, Class::Integer) => self.resize_lanes(chunks, from.lanes, to.width, extension),
            (Class::Integer, _) if from.width <= to.width => {
                let opcode =
                    if is_signed || from.width < to.width { Opcode::FcvtFromSint } else { Opcode::FcvtFromUint };
                self.resize_lanes(chunks, from.lanes, to.width, extension)
                    .into_iter()
                    .map(|chunk| self.unary(opcode, ty, chunk))
                    .collect()
            }
            (Class::Float, Class::Integer) if from.width == 32 && matches!(to.width, 8 | 16 | 32) => {
                let opcode = match is_signed || to.width < 32 {
                    true if self.features.truncates_plainly => Opcode::X86Cvtt2dq,
                    true => Opcode::FcvtToSintSat,
                    false => Opcode::FcvtToUintSat,
                };
                let integers = chunks.into_iter().map(|chunk| self.unary(opcode, types::I32X4, chunk)).collect();
                self.resize_lanes(integers, from.lanes, to.width, extension)
            }
            (Class::Float, Class::Float) if from.width < to.width => {
                let halves = (0..to.part_count()).map(|at| {
                    let chunk = chunks[at / 2];
                    let half =
                        if at % 2 == 0 { chunk } else { self.shuffle_words(chunk, chunk, [2, 3, 2, 3], types::F32X4) };
                    self.cursor.ins().fvpromote_low(half)
                });
                halves.collect()
            }
            (Class::Float, Class::Float) if from.width > to.width => {
                let pairs = chunks.chunks(2).map(|pair| {
                    let [low, high] = [pair[0], pair[pair.len() - 1]].map(|chunk| self.cursor.ins().fvdemote(chunk));
                    self.shuffle_words(low, high, [0, 1, 4, 5], ty)
                });
                pairs.collect()
            }
            _ => return Ok(None),
        }))
    }
}
