//! How uniform a loop's counter is.

use stratir::prelude::*;

use super::ForOp;

#[model(op, implements(UniformOpInterface))]
pub(super) struct Counter(ForOp);

// The upper bound decides which threads are still in the loop, but not what they count.
impl UniformOpInterface for Counter {
    fn uniformity(self, _: &Ir, _: Value) -> Uniformity {
        Uniformity::Device
    }

    fn depends_on(self, _: &Ir, _: Value, operand: usize) -> bool {
        const LOWER_BOUND: usize = 0;
        const STEP: usize = 2;
        matches!(operand, LOWER_BOUND | STEP)
    }
}
