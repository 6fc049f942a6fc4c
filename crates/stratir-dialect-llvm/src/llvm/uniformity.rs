//! What the dialect says about threads that run together.

use stratir::prelude::*;

use super::{FreezeOp, FuncOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Definition>().attach::<Freeze>();
}

#[model(op, implements(UniformOpInterface))]
struct Definition(FuncOp);

impl UniformOpInterface for Definition {
    fn uniformity(self, _: &Ir, _: Value) -> Uniformity {
        Uniformity::None
    }

    fn holds_device_code(self, ir: &Ir) -> bool {
        self.0.convergent(ir)
    }
}

#[model(op, implements(UniformOpInterface))]
struct Freeze(FreezeOp);

// Each thread may put another value in place of poison.
impl UniformOpInterface for Freeze {
    fn uniformity(self, _: &Ir, _: Value) -> Uniformity {
        Uniformity::None
    }
}
