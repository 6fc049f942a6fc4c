//! How `mem2reg` and `sroa` see `llvm.alloca` and the ops that use it.

mod bits;
mod block_ops;
mod geometry;
mod markers;
mod paths;
mod scalars;
mod spanning;

use stratir::Context;

pub(super) use self::geometry::constant_offset;

pub(super) fn attach(context: &mut Context) {
    geometry::attach(context);
    scalars::attach(context);
    block_ops::attach(context);
    markers::attach(context);
}
