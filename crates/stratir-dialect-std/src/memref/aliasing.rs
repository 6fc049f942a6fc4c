//! How alias analysis sees buffers and the ops that use them.

use stratir::analysis::DataLayout;
use stratir::prelude::*;

use super::{AllocOp, AllocaOp, CopyOp, DeallocOp, DimOp, GetGlobalOp, GlobalOp, LoadOp, RankOp, StoreOp, ranked};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Load>().attach::<Store>().attach::<GetGlobal>();
    context.attach::<Allocation<AllocOp>>().attach::<Allocation<AllocaOp>>();
    context.attach::<Borrower<CopyOp>>().attach::<Borrower<DeallocOp>>();
    context.attach::<Borrower<DimOp>>().attach::<Borrower<RankOp>>();
}

/// The operands of `op` from `first` on are indices. A layout may send several of them to one address.
fn indexed(access: Access, ir: &Ir, op: Op, first: usize) -> Option<Access> {
    let has_layout = ranked(access.pointer(), ir).layout(ir).is_some();
    Some(access.with_indices(first..op.operands(ir).len()).with_overlapping_elements(has_layout))
}

#[model(op, implements(PlainAccess))]
struct Load(LoadOp);

impl PlainAccess for Load {
    fn plain_access(self, ir: &Ir) -> Option<Access> {
        indexed(Access::load(self.0.memref(ir), self.0.result_at(ir, 0)), ir, self.into(), 1)
    }
}

#[model(op, implements(PlainAccess))]
struct Store(StoreOp);

impl PlainAccess for Store {
    fn plain_access(self, ir: &Ir) -> Option<Access> {
        indexed(Access::store(self.0.memref(ir), self.0.value(ir)), ir, self.into(), 2)
    }
}

#[model(op, implements(PointerOrigin))]
struct Allocation<T: OpHandle>(T);

impl<T: OpHandle> PointerOrigin for Allocation<T> {
    fn origin(self, ir: &Ir, _: &DataLayout) -> Option<Origin> {
        // In another memory space, the threads of a group may all be given one buffer.
        ranked(Op::from(self).result_at(ir, 0), ir).memory_space(ir).is_none().then_some(Origin::Local)
    }
}

#[model(op, implements(PointerOrigin))]
struct GetGlobal(GetGlobalOp);

impl PointerOrigin for GetGlobal {
    fn origin(self, ir: &Ir, _: &DataLayout) -> Option<Origin> {
        let symbol = self.0.lookup_symbol(ir, self.0.global(ir))?;
        Some(if symbol.cast::<GlobalOp>(ir)?.constant(ir) { Origin::Constant(symbol) } else { Origin::Global(symbol) })
    }
}

#[model(op, implements(BorrowsPointers))]
struct Borrower<T: OpHandle>(T);

impl<T: OpHandle> BorrowsPointers for Borrower<T> {
    fn pointer_role(self, _: &Ir) -> PointerRole {
        PointerRole::Accesses
    }
}
