//! What a `func.func` says to LLVM. The lowering hands its attributes to the `llvm.func`, so they must be respected
//! before then too.

use stratir::interfaces::Linkable;
use stratir::prelude::*;
use stratir::{DialectId, Visibility};

use super::{CallOp, Func, FuncOp};
use crate::llvm::{Replacement, needs_frame, passes_through};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Linked>().attach::<Caller>().attach::<Rules>();
}

#[model(op, implements(Linkable))]
struct Linked(FuncOp);

impl Linkable for Linked {
    fn visible_outside(self, ir: &Ir) -> bool {
        self.0.symbol_visibility(ir) != Visibility::Private
    }

    fn discardable(self, ir: &Ir) -> bool {
        !self.visible_outside(ir)
    }

    fn exact(self, ir: &Ir) -> bool {
        Replacement::once_lowered(ir, self.0.into()) == Replacement::Never
    }

    fn interchangeable(self, ir: &Ir) -> bool {
        Replacement::once_lowered(ir, self.0.into()) != Replacement::ByAnything
    }
}

#[model(op, implements(Reentry))]
struct Caller(CallOp);

impl Reentry for Caller {
    fn returns_twice(self, ir: &Ir) -> bool {
        let callee = self.0.lookup_symbol(ir, self.0.callee(ir));
        callee.is_some_and(|callee| passes_through(ir, callee, &["returns_twice"]))
    }
}

#[model(dialect = Func, implements(InliningRules))]
struct Rules(DialectId);

impl InliningRules for Rules {
    fn can_inline_op(self, ir: &Ir, op: Op) -> bool {
        !op.cast::<CallOp>(ir).is_some_and(|call| needs_frame(ir, op, call.callee(ir)))
    }

    fn is_free(self, _: &Ir, _: Op) -> bool {
        false
    }

    fn adapt_inlined(self, _: &mut Rewriter<'_>, _: Op, _: Op, _: AnyFunction) {}
}

/// Whether LLVM would compile the body of `callee` in the same way inside `caller`, and may put it there.
pub(super) fn may_inline(ir: &Ir, caller: Op, callee: Op) -> bool {
    const MUST_AGREE: [&str; 7] = [
        "passthrough",
        "target_features",
        "target_cpu",
        "denormal_fp_math",
        "denormal_fp_math_f32",
        "garbageCollector",
        "personality",
    ];
    MUST_AGREE.iter().all(|name| callee.attribute(ir, name).is_none_or(|own| caller.attribute(ir, name) == Some(own)))
        && callee.attribute(ir, "optimize_none").is_none()
        && !passes_through(ir, callee, &["noinline", "optnone", "naked", "returns_twice"])
}
