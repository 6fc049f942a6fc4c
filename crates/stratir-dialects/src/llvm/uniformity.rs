//! The op whose result its operands do not decide.

use stratir::prelude::*;

use super::FreezeOp;

#[model(op, implements(UniformOpInterface))]
pub(super) struct Freeze(FreezeOp);

// Each thread may put another value in place of poison.
impl UniformOpInterface for Freeze {
    fn uniformity(self, _: &Ir, _: Value) -> Uniformity {
        Uniformity::None
    }
}
