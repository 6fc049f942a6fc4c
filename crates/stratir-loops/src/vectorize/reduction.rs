//! Carried values of which each lane can take a part.

use stratir::builtin::VectorType;
use stratir::elementwise::splat;
use stratir::num::Float;
use stratir::prelude::*;
use stratir_dialect_std::arith::{self, ConstantOp, FastMathFlags};
use stratir_dialect_std::math::FmaOp;
use stratir_dialect_std::scf::ForOp;
use stratir_dialect_std::vector::{BroadcastOp, CombiningKind, ReductionOp};

use crate::Refusal;
use crate::counted::exit;
use crate::emit::Emit;

const NO_REDUCTION: Refusal = "it carries a value that is not a reduction";
const IN_ORDER: Refusal = "a reduction of floats must keep its order";
/// Which operand of a `math.fma` is added.
const ADDEND: usize = 2;

/// A carried value that only a chain of ops of one kind uses, each of which combines it with something else.
pub(super) struct Reduction {
    kind: CombiningKind,
    pub(super) chain: Vec<Op>,
}

impl Reduction {
    /// That of the carried value at this position.
    pub(super) fn of(ir: &Ir, op: ForOp, position: usize) -> Result<Self, Refusal> {
        let (body, mut kind, mut chain) = (op.body(ir), None, Vec::new());
        let mut total = body.argument(ir, 1 + position);
        loop {
            let only = total.uses(ir).next().filter(|only| total.has_one_use(ir) && only.op().block(ir) == Some(body));
            let only = only.ok_or(NO_REDUCTION)?;
            if only.op() == exit(ir, body) {
                return Ok(Self { kind: kind.filter(|_| only.index() == position).ok_or(NO_REDUCTION)?, chain });
            }
            let own = kind_of(ir, only.op(), only.index())?;
            if *kind.get_or_insert(own) != own {
                return Err(NO_REDUCTION);
            }
            chain.push(only.op());
            total = only.op().result_at(ir, 0);
        }
    }

    /// What the lanes start from, such that the initial value can be combined with them at the end.
    pub(super) fn start(&self, rewriter: &mut Rewriter<'_>, init: Value, vector: VectorType) -> Value {
        let ty = init.ty(rewriter);
        let neutral = match (self.kind, ty.float_format(rewriter)) {
            (CombiningKind::Add | CombiningKind::Mul, Some(format)) => {
                let number = Float::from_f64(format, if self.kind == CombiningKind::Add { -0.0 } else { 1.0 });
                rewriter.value(ConstantOp::build(splat(rewriter, ty, number).expect("a float type has constants")))
            }
            (CombiningKind::Add | CombiningKind::Xor, _) => rewriter.int(ty, 0),
            (CombiningKind::Mul, _) => rewriter.int(ty, 1),
            // For the others, a value may count any number of times.
            _ => init,
        };
        rewriter.value(BroadcastOp::build(neutral, vector))
    }

    pub(super) fn finish(&self, rewriter: &mut Rewriter<'_>, init: Value, lanes: Value) -> Value {
        let ty = init.ty(rewriter);
        let flags = if ty.float_format(rewriter).is_some() { FastMathFlags::REASSOC } else { FastMathFlags::NONE };
        rewriter.value(ReductionOp::build(self.kind, lanes, ty).acc(init).fastmath(flags))
    }
}

/// How an op combines the total, which is its operand at this position, with its other operand.
fn kind_of(ir: &Ir, op: Op, position: usize) -> Result<CombiningKind, Refusal> {
    macro_rules! exact {
        ($($ty:ident => $kind:ident),*) => {$(
            if op.is::<arith::$ty>(ir) {
                return Ok(CombiningKind::$kind);
            }
        )*};
    }
    macro_rules! inexact {
        ($($ty:ident => $kind:ident),*) => {$(
            if let Some(op) = op.cast::<arith::$ty>(ir) {
                let may_reorder = op.fastmath(ir).contains(FastMathFlags::REASSOC);
                return may_reorder.then_some(CombiningKind::$kind).ok_or(IN_ORDER);
            }
        )*};
    }
    if position != 0 && is_any!(op, ir, arith::SubIOp, arith::SubFOp) {
        return Err(NO_REDUCTION);
    }
    if let Some(fused) = op.cast::<FmaOp>(ir).filter(|_| position == ADDEND) {
        return fused.fastmath(ir).contains(FastMathFlags::REASSOC).then_some(CombiningKind::Add).ok_or(IN_ORDER);
    }
    exact!(AddIOp => Add, SubIOp => Add, MulIOp => Mul, AndIOp => And, OrIOp => Or, XOrIOp => Xor);
    exact!(MinSIOp => Minsi, MinUIOp => Minui, MaxSIOp => Maxsi, MaxUIOp => Maxui);
    exact!(MinimumFOp => Minimumf, MaximumFOp => Maximumf);
    // Of two zeros, `minnumf` and `maxnumf` may give either, so the order could show.
    inexact!(AddFOp => Add, SubFOp => Add, MulFOp => Mul, MinNumFOp => Minnumf, MaxNumFOp => Maxnumf);
    Err(NO_REDUCTION)
}
