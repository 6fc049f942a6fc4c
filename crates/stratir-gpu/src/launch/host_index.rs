//! The host's `index`, which its module's data layout may make narrower than the 8 bytes that a kernel reads.

use stratir::analysis::DataLayout;
use stratir::builtin::IndexType;
use stratir::prelude::*;
use stratir_dialects::gpu::{GpuFuncOp, LaunchFuncOp};
use stratir_dialects::memref;

use crate::layout::{Layouts, is_shared, pointee};

/// How many bits some integers of the host have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Width {
    Narrow,
    Wide,
}

impl Width {
    /// That of `index` at a launch of `kernel`. It is an error if the two would disagree about memory that they share.
    pub(super) fn of_index(ir: &Ir, launch: LaunchFuncOp, kernel: GpuFuncOp) -> Result<Self> {
        let problem = match DataLayout::index_width_at(ir, launch) {
            64 => return Ok(Self::Wide),
            32 => match type_with_indices(ir, launch, kernel) {
                None => return Ok(Self::Narrow),
                Some(ty) => format!("an `index` in {} takes 4 bytes here, but 8 on the device", ty.display(ir)),
            },
            width => format!("`index` needs 32 or 64 bits, not {width}"),
        };
        Err(launch.error(ir, format_args!("cannot be run: {problem}")))
    }

    /// The signed integers that `bytes` holds.
    pub(super) fn decode(self, bytes: &[u8]) -> Vec<i64> {
        match self {
            Self::Narrow => bytes.as_chunks().0.iter().map(|&word| i32::from_ne_bytes(word).into()).collect(),
            Self::Wide => bytes.as_chunks().0.iter().copied().map(i64::from_ne_bytes).collect(),
        }
    }

    pub(super) fn bytes(self) -> usize {
        if self == Self::Narrow { 4 } else { 8 }
    }
}

/// A type through which the kernel may see the host's bytes as indices. An argument that is one `index` is converted.
fn type_with_indices(ir: &Ir, launch: LaunchFuncOp, kernel: GpuFuncOp) -> Option<Type> {
    let arguments = launch.kernel_operands(ir).types().filter(|ty| !ty.is::<IndexType>(ir));
    let views = kernel.parent_op(ir)?.walk_of::<memref::ViewOp>(ir).map(|view| Op::from(view).result_at(ir, 0).ty(ir));
    let mut layouts = Layouts::new(ir);
    let mut types = arguments.chain(views.filter(|&ty| !is_shared(ir, ty)));
    types.find(|&ty| layouts.of(pointee(ir, ty)).is_ok_and(|layout| layout.holds_indices))
}
