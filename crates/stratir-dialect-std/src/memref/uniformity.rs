//! Which threads share a buffer.

use stratir::prelude::*;

use super::{AllocOp, AllocaOp, GetGlobalOp, ranked};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Allocation<AllocOp>>().attach::<Allocation<AllocaOp>>().attach::<GetGlobal>();
}

/// The threads that share what is in the memory space of `buffer`, if that space is known.
#[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
fn group_of(buffer: Value, ir: &Ir) -> Option<Uniformity> {
    #[cfg(feature = "gpu")]
    if let Some(space) = crate::gpu::AddressSpace::of(buffer.ty(ir), ir) {
        return Some(match space {
            crate::gpu::AddressSpace::Global => Uniformity::Device,
            crate::gpu::AddressSpace::Workgroup => Uniformity::Workgroup,
            crate::gpu::AddressSpace::Private => Uniformity::None,
        });
    }
    None
}

fn has_default_space(buffer: Value, ir: &Ir) -> bool {
    ranked(buffer, ir).memory_space(ir).is_none()
}

#[model(op, implements(UniformOpInterface))]
struct Allocation<T: OpHandle>(T);

impl<T: OpHandle> UniformOpInterface for Allocation<T> {
    fn uniformity(self, ir: &Ir, buffer: Value) -> Uniformity {
        group_of(buffer, ir).filter(|&group| group == Uniformity::Workgroup).unwrap_or(Uniformity::None)
    }

    fn is_thread_private(self, ir: &Ir, buffer: Value) -> bool {
        has_default_space(buffer, ir) || group_of(buffer, ir) == Some(Uniformity::None)
    }
}

#[model(op, implements(UniformOpInterface))]
struct GetGlobal(GetGlobalOp);

impl UniformOpInterface for GetGlobal {
    fn uniformity(self, ir: &Ir, buffer: Value) -> Uniformity {
        if has_default_space(buffer, ir) {
            Uniformity::Device
        } else {
            group_of(buffer, ir).unwrap_or(Uniformity::None)
        }
    }
}
