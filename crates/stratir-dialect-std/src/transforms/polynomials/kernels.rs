//! The functions that the JIT has kernels for, which it calls for an op that is marked `afn`.

use stratir::OpKind;
use stratir::define::PropertyKind;
use stratir::prelude::*;

use crate::arith::FastMathFlags;
use crate::math::{AcosOp, AsinOp, Atan2Op, AtanOp, CosOp, CoshOp, PowFOp, SinOp, SinhOp, TanOp};

const FLAGS: &str = "fastmath";

/// The flags of an op, if it is one of those functions.
fn flags_of(ir: &Ir, op: Op) -> Option<FastMathFlags> {
    macro_rules! kinds {
        ($($op:ty),*) => { [$(OpKind::of::<$op>()),*] };
    }
    let kinds = kinds![SinOp, CosOp, TanOp, AsinOp, AcosOp, AtanOp, Atan2Op, SinhOp, CoshOp, PowFOp];
    let has_kernel =
        kinds.contains(&op.kind(ir)) && Either::<F32, F64>::accepts(op.result_at(ir, 0).ty(ir).element_or_self(ir), ir);
    let decode = |flags| <FastMathFlags as PropertyKind>::decode(flags, ir);
    has_kernel.then(|| op.attribute(ir, FLAGS).map_or(FastMathFlags::NONE, decode))
}

/// Marks `afn` each function of `math` inside `root` that has no flags, and that the JIT has a kernel for.
#[doc(hidden)]
pub fn allow_function_kernels(rewriter: &mut Rewriter<'_>, root: Op) {
    let ir: &Ir = rewriter;
    for op in root.walk(ir).filter(|&op| flags_of(ir, op) == Some(FastMathFlags::NONE)).collect::<Vec<_>>() {
        rewriter.set_attribute(op, FLAGS, <FastMathFlags as PropertyKind>::encode(FastMathFlags::AFN, rewriter));
    }
}

/// Whether [`allow_function_kernels`] has marked an op. The kernel takes a whole vector at once.
#[doc(hidden)]
pub fn is_function_kernel(ir: &Ir, op: Op) -> bool {
    flags_of(ir, op) == Some(FastMathFlags::AFN)
}
