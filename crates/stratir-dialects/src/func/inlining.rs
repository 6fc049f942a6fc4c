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

    // Once lowered, a call copies an argument that is marked so, and there is no op here to do that with.
    fn accepts_body(self, ir: &Ir, _: AnyFunction, callee: AnyFunction) -> bool {
        let mut attributes = (0..self.0.arguments(ir).len()).filter_map(|index| callee.argument_attributes(ir, index));
        attributes.all(|attributes| attributes.get(ir, "llvm.byval").is_none())
    }
}
