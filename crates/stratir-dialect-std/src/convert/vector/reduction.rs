//! `vector.reduction`, as an intrinsic.

use stratir::OpKind;
use stratir::builtin::FloatAttr;
use stratir::convert::Converter;
use stratir::num::Float;
use stratir::prelude::*;

use crate::arith::FastMathFlags;
use crate::convert::arith::{with_fast_math, with_flags};
use crate::convert::emit::{Emit, Lowered, kinds};
use crate::convert::options::Settings;
use crate::llvm;
use crate::vector::{self, CombiningKind};

pub(super) fn reduce(
    rw: &mut Converter<'_>,
    op: vector::ReductionOp,
    operands: &[Value],
    ty: Type,
    settings: Settings,
) -> Lowered {
    super::check_unmasked(rw, op)?;
    let (vector, acc) = (operands[0], operands.get(1).copied());
    let emit = |rw: &mut Converter<'_>, kind: OpKind, operands: &[Value]| {
        let state =
            if ty.float_format(rw).is_some() { with_flags(rw, op.into(), kind) } else { OpState::new(rw, kind) };
        rw.finish(state.operands(operands.iter().copied()), ty)
    };
    let [across, between] = match (op.kind(rw), ty.float_format(rw)) {
        (kind @ (CombiningKind::Add | CombiningKind::Mul), Some(format)) => {
            // Only a negative zero changes no sum: 0 + -0 is 0.
            let (across, unit) = if kind == CombiningKind::Add {
                (OpKind::of::<llvm::VectorReduceFAddOp>(), Float::zero(format).neg())
            } else {
                (OpKind::of::<llvm::VectorReduceFMulOp>(), Float::one(format))
            };
            let start = acc.unwrap_or_else(|| rw.splat(ty, FloatAttr::new(rw, unit).into()));
            let mut flags = op.fastmath(rw);
            if settings.reassociates_reductions {
                flags = flags | FastMathFlags::REASSOC;
            }
            let state = OpState::new(rw, across);
            return Ok(vec![rw.finish(with_fast_math(rw, state, flags).operands([start, vector]), ty)]);
        }
        (CombiningKind::Add, _) => kinds![llvm::VectorReduceAddOp, llvm::AddOp],
        (CombiningKind::Mul, _) => kinds![llvm::VectorReduceMulOp, llvm::MulOp],
        (CombiningKind::And, _) => kinds![llvm::VectorReduceAndOp, llvm::AndOp],
        (CombiningKind::Or, _) => kinds![llvm::VectorReduceOrOp, llvm::OrOp],
        (CombiningKind::Xor, _) => kinds![llvm::VectorReduceXorOp, llvm::XorOp],
        (CombiningKind::Minui, _) => kinds![llvm::VectorReduceUMinOp, llvm::UMinOp],
        (CombiningKind::Minsi, _) => kinds![llvm::VectorReduceSMinOp, llvm::SMinOp],
        (CombiningKind::Maxui, _) => kinds![llvm::VectorReduceUMaxOp, llvm::UMaxOp],
        (CombiningKind::Maxsi, _) => kinds![llvm::VectorReduceSMaxOp, llvm::SMaxOp],
        (CombiningKind::Minnumf, _) => kinds![llvm::VectorReduceFMinOp, llvm::MinNumOp],
        (CombiningKind::Maxnumf, _) => kinds![llvm::VectorReduceFMaxOp, llvm::MaxNumOp],
        (CombiningKind::Minimumf, _) => kinds![llvm::VectorReduceFMinimumOp, llvm::MinimumOp],
        (CombiningKind::Maximumf, _) => kinds![llvm::VectorReduceFMaximumOp, llvm::MaximumOp],
    };
    let reduced = emit(rw, across, &[vector]);
    Ok(vec![acc.map_or(reduced, |acc| emit(rw, between, &[acc, reduced]))])
}
