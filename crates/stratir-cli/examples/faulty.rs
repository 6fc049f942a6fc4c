//! `stratir` with a fault planted in a fold, for `stratir reduce` to find. The variable `FAULT` chooses it: `crash` or
//! `wrong-result`.

use std::process::ExitCode;

use stratir::prelude::*;
use stratir_cli::Tool;
use stratir_dialects::llvm::{AndOp, ICmpOp, OrOp, ZExtOp};

/// Panics at the `and` of a widened comparison.
#[model(op, implements(Fold))]
struct CrashingAnd(AndOp);

impl Fold for CrashingAnd {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let widened = self.0.operands(ir).find_map(|operand| operand.defined_by::<ZExtOp>(ir))?;
        widened.operand(ir, 0).defined_by::<ICmpOp>(ir)?;
        panic!("the planted fault");
    }
}

/// Takes every constant for zero.
#[model(op, implements(Fold))]
struct ForgetfulOr(OrOp);

impl Fold for ForgetfulOr {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        ir.constant(self.0.operand(ir, 1))?;
        Folded::to(self.0.operand(ir, 0))
    }
}

fn register(context: &mut Context) {
    stratir_dialects::register_all(context);
    match std::env::var("FAULT").as_deref() {
        Ok("crash") => _ = context.attach::<CrashingAnd>(),
        Ok("wrong-result") => _ = context.attach::<ForgetfulOr>(),
        _ => {}
    }
}

fn main() -> ExitCode {
    Tool::new("faulty", register).passes(stratir_dialects::register_passes).main()
}
