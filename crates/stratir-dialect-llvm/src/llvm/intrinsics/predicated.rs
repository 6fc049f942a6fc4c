//! Vector ops that work on the active lanes only: those below `evl` that `mask` sets. A result's other lanes are
//! poison.

use stratir::prelude::*;

use super::{FloatVector, IntVector, Mask};
use crate::llvm::{LlvmPointer, LlvmType, LlvmVector, LlvmVectorOf};

families! {
    pub(super) fn register;

    (traits(Pure)) {
        lhs: Operand<IntVector>,
        rhs: Operand<IntVector>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// The wrapped sum in each active lane.
        VpAddOp = "llvm.intr.vp.add";
        /// The wrapped difference in each active lane.
        VpSubOp = "llvm.intr.vp.sub";
        /// The wrapped product in each active lane.
        VpMulOp = "llvm.intr.vp.mul";
        /// Shifts each active lane left. A shift by the width or more is poison.
        VpShlOp = "llvm.intr.vp.shl";
        /// Shifts each active lane right, filling with zeros. A shift by the width or more is poison.
        VpLShrOp = "llvm.intr.vp.lshr";
        /// Shifts each active lane right, filling with its sign. A shift by the width or more is poison.
        VpAShrOp = "llvm.intr.vp.ashr";
        /// The bitwise and in each active lane.
        VpAndOp = "llvm.intr.vp.and";
        /// The bitwise or in each active lane.
        VpOrOp = "llvm.intr.vp.or";
        /// The bitwise exclusive or in each active lane.
        VpXorOp = "llvm.intr.vp.xor";
        /// The signed maximum in each active lane.
        VpSMaxOp = "llvm.intr.vp.smax";
        /// The signed minimum in each active lane.
        VpSMinOp = "llvm.intr.vp.smin";
        /// The unsigned maximum in each active lane.
        VpUMaxOp = "llvm.intr.vp.umax";
        /// The unsigned minimum in each active lane.
        VpUMinOp = "llvm.intr.vp.umin";
    }

    (traits(NoMemoryEffect)) {
        lhs: Operand<IntVector>,
        rhs: Operand<IntVector>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// The signed quotient in each active lane. Overflow or a zero divisor is undefined behaviour.
        VpSDivOp = "llvm.intr.vp.sdiv";
        /// The unsigned quotient in each active lane. A zero divisor is undefined behaviour.
        VpUDivOp = "llvm.intr.vp.udiv";
        /// The signed remainder in each active lane. Overflow or a zero divisor is undefined behaviour.
        VpSRemOp = "llvm.intr.vp.srem";
        /// The unsigned remainder in each active lane. A zero divisor is undefined behaviour.
        VpURemOp = "llvm.intr.vp.urem";
    }

    (traits(Pure)) {
        lhs: Operand<FloatVector>,
        rhs: Operand<FloatVector>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// The float sum in each active lane.
        VpFAddOp = "llvm.intr.vp.fadd";
        /// The float difference in each active lane.
        VpFSubOp = "llvm.intr.vp.fsub";
        /// The float product in each active lane.
        VpFMulOp = "llvm.intr.vp.fmul";
        /// The float quotient in each active lane.
        VpFDivOp = "llvm.intr.vp.fdiv";
        /// The float remainder in each active lane, with the sign of `lhs`.
        VpFRemOp = "llvm.intr.vp.frem";
    }

    (traits(Pure)) {
        a: Operand<FloatVector>,
        b: Operand<FloatVector>,
        c: Operand<FloatVector>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// `a * b + c` in each active lane, rounded once.
        VpFmaOp = "llvm.intr.vp.fma";
        /// `a * b + c` in each active lane, rounded once or twice.
        VpFMulAddOp = "llvm.intr.vp.fmuladd";
    }

    (traits(Pure)) { input: Operand<FloatVector>, mask: Operand<Mask>, evl: Operand<I32>, res: OpResult<LlvmType> } => {
        /// Flips the sign of each active lane.
        VpFNegOp = "llvm.intr.vp.fneg";
        /// Converts each active lane to a narrower float.
        VpFpTruncOp = "llvm.intr.vp.fptrunc";
        /// Converts each active lane to a wider float.
        VpFpExtOp = "llvm.intr.vp.fpext";
        /// Rounds each active lane toward zero, to an unsigned integer. One that does not fit is poison.
        VpFpToUiOp = "llvm.intr.vp.fptoui";
        /// Rounds each active lane toward zero, to a signed integer. One that does not fit is poison.
        VpFpToSiOp = "llvm.intr.vp.fptosi";
    }

    (traits(Pure)) { input: Operand<IntVector>, mask: Operand<Mask>, evl: Operand<I32>, res: OpResult<LlvmType> } => {
        /// Keeps the low bits of each active lane.
        VpTruncOp = "llvm.intr.vp.trunc";
        /// Widens each active lane with zeros.
        VpZExtOp = "llvm.intr.vp.zext";
        /// Widens each active lane with its sign.
        VpSExtOp = "llvm.intr.vp.sext";
        /// Converts each active lane, without sign, to a float.
        VpUiToFpOp = "llvm.intr.vp.uitofp";
        /// Converts each active lane, with sign, to a float.
        VpSiToFpOp = "llvm.intr.vp.sitofp";
        /// Converts each active lane to a pointer.
        VpIntToPtrOp = "llvm.intr.vp.inttoptr";
    }

    (traits(Pure)) {
        input: Operand<LlvmVectorOf<LlvmPointer>>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// Converts each active lane to its address.
        VpPtrToIntOp = "llvm.intr.vp.ptrtoint";
    }

    (traits(Pure)) {
        start_value: Operand<SignlessInteger>,
        input: Operand<IntVector>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// The wrapped sum of `start_value` and the active lanes.
        VpReduceAddOp = "llvm.intr.vp.reduce.add";
        /// The wrapped product of `start_value` and the active lanes.
        VpReduceMulOp = "llvm.intr.vp.reduce.mul";
        /// The bitwise and of `start_value` and the active lanes.
        VpReduceAndOp = "llvm.intr.vp.reduce.and";
        /// The bitwise or of `start_value` and the active lanes.
        VpReduceOrOp = "llvm.intr.vp.reduce.or";
        /// The bitwise exclusive or of `start_value` and the active lanes.
        VpReduceXorOp = "llvm.intr.vp.reduce.xor";
        /// The signed maximum of `start_value` and the active lanes.
        VpReduceSMaxOp = "llvm.intr.vp.reduce.smax";
        /// The signed minimum of `start_value` and the active lanes.
        VpReduceSMinOp = "llvm.intr.vp.reduce.smin";
        /// The unsigned maximum of `start_value` and the active lanes.
        VpReduceUMaxOp = "llvm.intr.vp.reduce.umax";
        /// The unsigned minimum of `start_value` and the active lanes.
        VpReduceUMinOp = "llvm.intr.vp.reduce.umin";
    }

    (traits(Pure)) {
        start_value: Operand<AnyFloat>,
        input: Operand<FloatVector>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// Adds each active lane to `start_value`, in order.
        VpReduceFAddOp = "llvm.intr.vp.reduce.fadd";
        /// Multiplies `start_value` by each active lane, in order.
        VpReduceFMulOp = "llvm.intr.vp.reduce.fmul";
        /// The greatest of `start_value` and the active lanes, leaving out quiet NaNs.
        VpReduceFMaxOp = "llvm.intr.vp.reduce.fmax";
        /// The least of `start_value` and the active lanes, leaving out quiet NaNs.
        VpReduceFMinOp = "llvm.intr.vp.reduce.fmin";
    }

    (traits(Pure)) {
        cond: Operand<Mask>,
        true_val: Operand<LlvmVector>,
        false_val: Operand<LlvmVector>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// Picks each lane below `evl` as `cond` says. The rest are poison.
        VpSelectOp = "llvm.intr.vp.select";
        /// Picks each lane below `evl` as `cond` says. The rest come from `false_val`.
        VpMergeOp = "llvm.intr.vp.merge";
    }

    () { ptr: Operand<LlvmPointer>, mask: Operand<Mask>, evl: Operand<I32>, res: OpResult<LlvmType> } => {
        /// Loads the active lanes from the vector at `ptr`.
        VpLoadOp = "llvm.intr.vp.load";
    }

    () { val: Operand<LlvmVector>, ptr: Operand<LlvmPointer>, mask: Operand<Mask>, evl: Operand<I32> } => {
        /// Stores the active lanes to the vector at `ptr`.
        VpStoreOp = "llvm.intr.vp.store";
    }

    () {
        ptr: Operand<LlvmPointer>,
        stride: Operand<SignlessInteger>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
        res: OpResult<LlvmType>,
    } => {
        /// Loads the active lanes from places that are `stride` bytes apart.
        VpStridedLoadOp = "llvm.intr.experimental.vp.strided.load";
    }

    () {
        val: Operand<LlvmVector>,
        ptr: Operand<LlvmPointer>,
        stride: Operand<SignlessInteger>,
        mask: Operand<Mask>,
        evl: Operand<I32>,
    } => {
        /// Stores the active lanes to places that are `stride` bytes apart.
        VpStridedStoreOp = "llvm.intr.experimental.vp.strided.store";
    }
}
