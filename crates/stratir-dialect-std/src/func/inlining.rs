//! How `inline` sees `func.func` and `func.call`.

use stratir::prelude::*;

use super::{CallOp, FuncOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<InlinedFunction>().attach::<InlinedCall>();
}

fn preference(no_inline: bool) -> InlinePreference {
    if no_inline { InlinePreference::Never } else { InlinePreference::Neutral }
}

#[model(op, implements(InlinableFunction))]
struct InlinedFunction(FuncOp);

impl InlinableFunction for InlinedFunction {
    fn function_preference(self, ir: &Ir) -> InlinePreference {
        preference(self.0.no_inline(ir))
    }
}

#[model(op, implements(InlinableCall))]
struct InlinedCall(CallOp);

impl InlinableCall for InlinedCall {
    fn call_preference(self, ir: &Ir) -> InlinePreference {
        preference(self.0.no_inline(ir))
    }

    #[cfg_attr(not(feature = "llvm"), expect(unused_variables))]
    fn accepts_body(self, ir: &Ir, caller: AnyFunction, callee: AnyFunction) -> bool {
        #[cfg(feature = "llvm")]
        if !super::for_llvm::may_inline(ir, caller.into(), callee.into()) {
            return false;
        }
        // There is no op here to make the copy with.
        !(0..self.0.arguments(ir).len()).any(|index| callee.copies_argument(ir, index))
    }
}
