//! Where each value of the IR is held, and its parts and lanes.

use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use smallvec::{SmallVec, smallvec};
use stratir::prelude::*;

use super::Translator;
use super::frame::Slot;
use crate::Lowered;
use crate::spread::{Field, Spread};

const WRONG_RESULT: &str = "its result has the wrong type";

/// The Cranelift values that make up one value.
pub(super) type Parts = SmallVec<[cl::Value; 4]>;

/// A scalar, or one lane of a vector. Bits of the last limb beyond `width` are zero.
#[derive(Clone, PartialEq)]
pub(super) struct Num {
    pub(super) width: u32,
    pub(super) limbs: Parts,
}

pub(super) type Lanes = SmallVec<[Num; 1]>;

impl Num {
    pub(super) fn new(width: u32, limb: cl::Value) -> Self {
        Self { width, limbs: smallvec![limb] }
    }

    pub(super) fn low(&self) -> cl::Value {
        self.limbs[0]
    }
}

/// Where a value is. Constants and addresses are made again at each use, where they fold into the instruction and
/// tie up no register.
#[derive(Clone)]
pub(super) enum Held {
    Parts(Parts),
    Bits(cl::Type, u64),
    SlotAddress(Slot),
    SymbolAddress(usize),
    /// A vector of `i1` in chunks with lanes of `width` bits, as a comparison left it and a selection will want it.
    Mask {
        width: u32,
        chunks: Parts,
    },
    /// In a slot of its own, with 16 bytes for each part.
    Spilled(Slot),
}

impl Translator<'_, '_> {
    pub(super) fn spread(&mut self, value: Value) -> Lowered<Rc<Spread>> {
        self.spreads.spread(value.ty(self.ir))
    }

    /// Describes a value that must be a scalar or a vector.
    pub(super) fn field(&mut self, value: Value) -> Lowered<Field> {
        match self.spread(value)?.fields[..] {
            [field] => Ok(field),
            _ => Err("it needs a scalar or a vector".into()),
        }
    }

    pub(super) fn result_field(&mut self, op: Op) -> Lowered<Field> {
        self.field(op.results(self.ir).next().ok_or(WRONG_RESULT)?)
    }

    pub(super) fn type_of(&self, value: cl::Value) -> cl::Type {
        self.cursor.func.dfg.value_type(value)
    }

    pub(super) fn parts(&mut self, value: Value) -> Lowered<Parts> {
        Ok(match self.values.get(&value).cloned().ok_or("it uses a value before its definition")? {
            Held::Parts(parts) => parts,
            Held::Bits(ty, bits) => smallvec![self.bits(ty, bits)],
            Held::SlotAddress(slot) => smallvec![self.slot_address(slot)],
            Held::SymbolAddress(symbol) => smallvec![self.symbol_address(symbol)],
            Held::Mask { .. } => {
                let width = self.field(value)?.part_type().lane_bits();
                self.mask(value, width)?
            }
            Held::Spilled(slot) => {
                let (spread, from) = (self.spread(value)?, self.slot_access(slot));
                (0..).zip(&spread.parts).map(|(at, &ty)| self.load_part(ty, from.at(16 * at))).collect()
            }
        })
    }

    /// Some parts of a value, in a time that does not depend on how many others it has.
    pub(super) fn some_parts(&mut self, value: Value, range: Range<usize>) -> Lowered<Parts> {
        match self.values.get(&value) {
            Some(Held::Parts(parts)) => Ok(parts[range].into()),
            _ => Ok(self.parts(value)?[range].into()),
        }
    }

    /// The parts of an operand that `op` will change a few of. A large value is built by as many insertions as it has
    /// members, so a copy for each would take quadratic time.
    pub(super) fn take_parts(&mut self, value: Value, op: Op) -> Lowered<Parts> {
        let ir = self.ir;
        let is_done = |user: Op| user.block(ir) == op.block(ir) && user.is_before_in_block(ir, op);
        match self.values.get_mut(&value) {
            Some(Held::Parts(parts))
                if parts.spilled() && value.users(ir).filter(|&user| !is_done(user)).nth(1).is_none() =>
            {
                Ok(std::mem::take(parts))
            }
            _ => self.parts(value),
        }
    }

    /// The only part of a pointer or a narrow integer.
    pub(super) fn word(&mut self, value: Value) -> Lowered<cl::Value> {
        match self.parts(value)?[..] {
            [word] if self.type_of(word).is_int() => Ok(word),
            _ => Err("it needs a pointer, or an integer of at most 64 bits".into()),
        }
    }

    pub(super) fn lanes(&mut self, value: Value) -> Lowered<Lanes> {
        let field = self.field(value)?;
        let parts = match self.values.get(&value) {
            Some(Held::Mask { chunks, .. }) => chunks.clone(),
            _ => self.parts(value)?,
        };
        Ok(self.scatter(&parts, field))
    }

    pub(super) fn num(&mut self, value: Value) -> Lowered<Num> {
        Ok(self.lanes(value)?.swap_remove(0))
    }

    /// The bits of a value that is a narrow constant.
    pub(super) fn known(&self, value: Value) -> Option<u64> {
        match self.values.get(&value)? {
            &Held::Bits(_, bits) => Some(bits),
            _ => None,
        }
    }

    pub(super) fn define(&mut self, value: Value, parts: Parts) -> Lowered<()> {
        let held = if self.spilled.contains(&value) {
            let slot = self.slot(16 * parts.len() as u64)?;
            let to = self.slot_access(slot);
            (0..).zip(parts).for_each(|(at, part)| self.store_part(part, to.at(16 * at)));
            Held::Spilled(slot)
        } else {
            Held::Parts(parts)
        };
        self.values.insert(value, held);
        Ok(())
    }

    /// Defines an op's result. The IR lets an intrinsic declare any result type, so this checks it.
    pub(super) fn set_result(&mut self, op: Op, parts: impl IntoIterator<Item = cl::Value>) -> Lowered<()> {
        let (result, parts) = (op.results(self.ir).next().ok_or(WRONG_RESULT)?, Parts::from_iter(parts));
        if !self.spread(result)?.parts.iter().copied().eq(parts.iter().map(|&part| self.type_of(part))) {
            return Err(WRONG_RESULT.into());
        }
        self.define(result, parts)
    }

    /// Defines an op's result by the lanes of all its fields.
    pub(super) fn set_lanes(&mut self, op: Op, mut lanes: &[Num]) -> Lowered<()> {
        let result = op.results(self.ir).next().ok_or(WRONG_RESULT)?;
        let (spread, mut parts) = (self.spread(result)?, Parts::new());
        for &field in &spread.fields {
            let own;
            (own, lanes) = lanes.split_at_checked(field.lanes as usize).ok_or(WRONG_RESULT)?;
            if own.iter().any(|lane| lane.width != field.width || self.type_of(lane.low()) != field.lane_type()) {
                return Err(WRONG_RESULT.into());
            }
            parts.extend(self.gather(own, field));
        }
        if lanes.is_empty() { self.define(result, parts) } else { Err(WRONG_RESULT.into()) }
    }

    pub(super) fn hold(&mut self, op: Op, held: Held) -> Lowered<()> {
        let (result, is_constant) = (op.result_at(self.ir, 0), !matches!(held, Held::Mask { .. }));
        self.values.insert(result, held);
        if is_constant || !self.spilled.contains(&result) {
            return Ok(());
        }
        let parts = self.parts(result)?;
        self.define(result, parts)
    }

    /// A constant. In a chunk, every lane has these bits.
    pub(super) fn bits(&mut self, ty: cl::Type, bits: u64) -> cl::Value {
        match ty {
            types::F32 => self.cursor.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.cursor.ins().f64const(Ieee64::with_bits(bits)),
            _ if ty.is_vector() => {
                let lane = self.bits(ty.lane_type(), bits);
                self.cursor.ins().splat(ty, lane)
            }
            _ => self.cursor.ins().iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64),
        }
    }
}
