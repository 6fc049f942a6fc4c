//! llvmpipe leaves a thread's loops once they have made 65535 trips in all, and says nothing. From then on each loop
//! makes one trip, so a last loop that should make two shows whether the results are sound.

use naga::{AddressSpace, ArraySize, Expression, Scalar, StorageAccess, TypeInner};

use crate::code::Code;

/// Where in group 1 the shader finds two words: one that stays 0, and one that it sets if its loops were cut short.
pub(super) const BINDING: u32 = 999;

pub(super) const PROBLEM: &str = "left a thread's loops early, since it allows only 65535 trips in all";

pub(super) fn is_needed(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.name.starts_with("llvmpipe")
}

/// Ends the only entry point with the check.
pub(super) fn append(mut module: naga::Module) -> naga::Module {
    let function = std::mem::take(&mut module.entry_points[0].function);
    let code = Code::new(module);
    code.function.replace(function);
    let ty = code.ty(TypeInner::Array { base: code.scalar_type(Scalar::U32), size: ArraySize::Dynamic, stride: 4 });
    let variable =
        code.global("sentinel", AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE }, ty);
    code.bind(variable, 1, BINDING);
    let words = code.append(Expression::GlobalVariable(variable));
    let (wanted, trips) = (code.load(Scalar::U32, code.member(words, 0)) + 2, code.variable_with(code.word(0)));
    code.count_to(wanted, |trip| trips.set(trip + 1));
    code.when(trips.get().ne(wanted), || code.store(code.member(words, 1), code.word(1)));
    let mut module = code.module.take();
    module.entry_points[0].function = code.function.take();
    module
}
