//! Whether a module's buffers can outlive a call in any way but as its results. If they cannot, all that a failed call
//! has allocated is garbage, and the JIT frees it.

use stratir::SymbolTable;
use stratir::builtin::{MemRefType, StringAttr, UnitAttr, UnrankedMemRefType};
use stratir::prelude::*;

use crate::{func, llvm, memref};

/// All that `lower_to_llvm` calls for a buffer.
const ALLOCATORS: [&str; 2] = ["malloc", "free"];

/// The ops of these dialects use a memref or pass it on, but for those that [`may_keep`] names.
const KNOWN_DIALECTS: [&str; 6] = ["arith", "cf", "func", "memref", "scf", "vector"];

/// It is asked before the lowering.
pub(super) fn confines_buffers(ir: &Ir, module: Op) -> bool {
    let Some(table) = SymbolTable::of(ir, module) else { return false };
    let mut members = module.regions(ir).flat_map(|region| region.ops(ir));
    members.any(|op| op.is::<func::FuncOp>(ir))
        && ALLOCATORS.iter().all(|name| table.lookup(ir, StringAttr::new(ir, name)).is_none())
        && !module.walk(ir).any(|op| op.operands(ir).types().any(|ty| is_memref(ir, ty)) && may_keep(ir, op))
}

/// Says so on the declarations that the lowering has added.
pub(super) fn mark(rewriter: &mut Rewriter<'_>, module: Op) {
    for name in ALLOCATORS {
        let name = StringAttr::new(rewriter, name);
        if let Some(declaration) = SymbolTable::of(rewriter, module).and_then(|table| table.lookup(rewriter, name)) {
            rewriter.set_attribute(declaration, llvm::CONFINED_BUFFERS, UnitAttr::new(rewriter));
        }
    }
}

fn is_memref(ir: &Ir, ty: Type) -> bool {
    ty.is::<MemRefType>(ir) || ty.is::<UnrankedMemRefType>(ir)
}

fn may_keep(ir: &Ir, op: Op) -> bool {
    let has_body = |callee: Op| callee.is::<func::FuncOp>(ir) && !callee.region_at(ir, 0).is_empty(ir);
    !op.kind(ir).dialect(ir).is_some_and(|dialect| KNOWN_DIALECTS.contains(&dialect.name(ir)))
        || op.is::<memref::ExtractAlignedPointerAsIndexOp>(ir)
        || op.interface::<AnyCall>(ir).is_some_and(|call| !call.resolve(ir).is_some_and(has_body))
        || op.operands(ir).types().any(|ty| ty.shaped_element(ir).is_some_and(|element| is_memref(ir, element)))
}
