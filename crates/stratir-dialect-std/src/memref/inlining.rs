//! How `inline` sees `memref.alloca`.

use stratir::analysis::DataLayout;
use stratir::prelude::*;

use super::{AllocaOp, AllocaScopeOp, AllocaScopeReturnOp};

#[model(op, implements(StackAllocation))]
pub(super) struct Allocation(AllocaOp);

impl StackAllocation for Allocation {
    fn fixed_size(self, ir: &Ir, layout: &DataLayout) -> Option<u64> {
        let ty = self.0.memref(ir).ty(ir);
        layout.allocation_size(ir, ty.shaped_element(ir)?)?.checked_mul(ty.element_count(ir)?)
    }

    fn free_after(self, rewriter: &mut Rewriter<'_>, call: Op) {
        let results = call.results(rewriter).to_vec();
        let types: Vec<_> = call.results(rewriter).types().collect();
        let scope = rewriter.before(call).create(AllocaScopeOp::build(types));
        for (index, &result) in results.iter().enumerate() {
            rewriter.replace_all_uses(result, scope.result_at(rewriter, index));
        }
        let block = rewriter.create_block(scope.body(rewriter), []);
        rewriter.create(AllocaScopeReturnOp::build(results));
        rewriter.move_op(call, InsertPoint::Start(block));
    }

    fn frees_by_region(self) -> bool {
        true
    }
}
