//! The ops that mention a slot without reading or writing it.

use std::collections::BTreeMap;

use stratir::analysis::DataLayout;
use stratir::prelude::*;

use crate::llvm::{
    AddrSpaceCastOp, BitcastOp, DbgDeclareOp, DbgValueOp, DiExpressionAttr, InvariantEndOp, InvariantStartOp,
};
use crate::llvm::{LaunderInvariantGroupOp, LifetimeEndOp, LifetimeStartOp, StripInvariantGroupOp, UndefOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Marker<LifetimeStartOp>>().attach::<Marker<LifetimeEndOp>>();
    context.attach::<Marker<InvariantStartOp>>().attach::<Marker<InvariantEndOp>>();
    context.attach::<Marker<DbgDeclareOp>>().attach::<Marker<DbgValueOp>>();
    context.attach::<SameAddress<BitcastOp>>().attach::<SameAddress<AddrSpaceCastOp>>();
    context.attach::<SameAddress<LaunderInvariantGroupOp>>().attach::<SameAddress<StripInvariantGroupOp>>();
}

#[model(op, implements(PromotableAccess, DestructurableAccess))]
struct Marker<T: OpHandle>(T);

impl<T: OpHandle> Marker<T> {
    fn let_go(self, rewriter: &mut Rewriter<'_>) {
        let op = Op::from(self);
        let undefined = |rewriter: &mut Rewriter<'_>, like: Value| {
            rewriter.create(UndefOp::build(like.ty(rewriter))).result_at(rewriter, 0)
        };
        // The variable that held the address must not seem to keep its earlier value.
        if op.is::<DbgValueOp>(rewriter) {
            let unknown = undefined(rewriter, op.operand(rewriter, 0));
            return rewriter.set_operand(op, 0, unknown);
        }
        if let Some(result) = op.results(rewriter).get(0).filter(|result| !result.is_unused(rewriter)) {
            let unknown = undefined(rewriter, result);
            rewriter.replace_all_uses(result, unknown);
        }
        rewriter.erase(op);
    }
}

impl<T: OpHandle> PromotableAccess for Marker<T> {
    fn slot_use(self, ir: &Ir, _: &DataLayout, _: Slot) -> Option<SlotUse> {
        // An expression that computes an address says nothing about a value.
        let declared = Op::from(self)
            .cast::<DbgDeclareOp>(ir)
            .filter(|declare| declare.location_expr(ir) == DiExpressionAttr::new(ir, []));
        Some(if declared.is_some() { SlotUse::Observer } else { SlotUse::Marker })
    }

    fn promote(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, _: Option<Value>) -> Option<Value> {
        self.let_go(rewriter);
        None
    }

    fn observe(self, rewriter: &mut Rewriter<'_>, value: Value) {
        let Some(declare) = Op::from(self).cast::<DbgDeclareOp>(rewriter) else { return };
        // A landing pad must stay first in its block.
        if let Some(InsertPoint::Before(pad)) = rewriter.insertion_point()
            && pad.is::<crate::llvm::LandingpadOp>(rewriter)
        {
            rewriter.set_insertion_point(InsertPoint::After(pad));
        }
        rewriter.create(DbgValueOp::build(value, declare.var_info(rewriter)));
    }
}

impl<T: OpHandle> DestructurableAccess for Marker<T> {
    fn parts_used(self, _: &Ir, _: &DataLayout, _: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
        Some(Vec::new())
    }

    fn stays_within(self, _: &Ir, _: &DataLayout, _: Confined, _: &mut Vec<Confined>) -> bool {
        true
    }

    fn rewire(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, _: &BTreeMap<u64, Slot>) {
        self.let_go(rewriter);
    }
}

#[model(op, implements(PromotableAccess))]
struct SameAddress<T: OpHandle>(T);

impl<T: OpHandle> PromotableAccess for SameAddress<T> {
    fn slot_use(self, ir: &Ir, _: &DataLayout, _: Slot) -> Option<SlotUse> {
        Op::from(self).result_at(ir, 0).ty(ir).is::<crate::llvm::PointerType>(ir).then_some(SlotUse::Alias)
    }
}
