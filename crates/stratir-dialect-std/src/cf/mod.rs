//! The `cf` dialect: branches between the blocks of a region.

mod ops;
mod simplify;
mod switch;

use stratir::prelude::*;

pub use self::ops::*;
pub use self::switch::*;

/// The dialect, to pass to [`Context::register`]. It brings `arith` with it.
#[derive(Debug)]
pub struct Cf;

impl Dialect for Cf {
    const NAME: &str = "cf";
    const POSITIONAL_PROPERTIES: bool = true;

    fn build_jump(ir: &Ir, target: Block, operands: &[Value]) -> Option<OpState> {
        Some(BranchOp::build(target, operands.iter().copied()).into_state(ir))
    }

    fn build_select(ir: &Ir, condition: Value, yes: Value, no: Value) -> Option<OpState> {
        yes.ty(ir).scalar_width(ir).map(|_| crate::arith::SelectOp::build(condition, yes, no).into_state(ir))
    }

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<crate::arith::Arith>();
        register!(registry, [AssertOp, BranchOp, CondBranchOp, SwitchOp]);
    }
}
