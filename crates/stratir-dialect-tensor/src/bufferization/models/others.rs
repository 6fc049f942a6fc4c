//! The ops on tensors that `arith`, `scf` and `ub` have.

use stratir::prelude::*;
use stratir_dialect_std::{arith, scf, ub};

use super::bufferizes;
use crate::bufferization::{AnyBufferize, Bufferize, Bufferizer, NewBuffer, Usage};
use crate::tensor::{self, Slice};

/// How many of a shared tensor's insertions one of its slices is compared with.
const MAX_INSERTIONS: usize = 16;

pub(super) fn attach(context: &mut Context) {
    context.attach::<Constant>().attach::<Select>().attach::<Poison>().attach::<Forall>();
}

bufferizes!(Constant(arith::ConstantOp) {
    fn new_buffer(self, _: &Ir, _: usize) -> NewBuffer {
        NewBuffer::ReadOnly
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let buffer = rw.constant(self.0.into(), self.0.value(rw), self.0.result(rw).ty(rw))?;
        rw.replace(self.0, [buffer]);
        Ok(())
    }
});

bufferizes!(Poison(ub::PoisonOp) {
    fn new_buffer(self, _: &Ir, _: usize) -> NewBuffer {
        NewBuffer::Undefined
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let buffer = rw.allocate_result(self.0.result_at(rw, 0))?;
        rw.replace(self.0, [buffer]);
        Ok(())
    }
});

bufferizes!(Select(arith::SelectOp) {
    fn usage(self, _: &Ir, operand: usize) -> Usage {
        if operand == 0 { Usage::Read } else { Usage::View }
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (condition, choices) = (self.0.condition(rw), [self.0.true_value(rw), self.0.false_value(rw)]);
        if !condition.ty(rw).is_signless(rw, 1) {
            return Err(rw.refusal("it chooses element by element, so `convert-elementwise-to-linalg` must come first"));
        }
        let ty = rw.common_type(self.0.result(rw).ty(rw), &choices)?;
        let (yes, no) = (rw.convert(choices[0], ty)?, rw.convert(choices[1], ty)?);
        rw.replace_with(self.0, arith::SelectOp::build(condition, yes, no));
        Ok(())
    }
});

impl Forall {
    /// The body's arguments that are the shared tensors.
    fn shared(self, ir: &Ir) -> Values<'_> {
        let arguments = self.0.body(ir).arguments(ir);
        arguments.slice(arguments.len() - self.0.results(ir).len()..usize::MAX)
    }

    fn first_init(self, ir: &Ir) -> usize {
        self.0.operands(ir).len() - self.0.results(ir).len()
    }
}

bufferizes!(Forall(scf::ForallOp) {
    /// Each trip sees a shared tensor as it was before the loop. Only the slices that it goes on to replace may be
    /// taken from the buffer that the trips write.
    fn prepare(self, rewriter: &mut Rewriter<'_>) {
        for (shared, init) in self.shared(rewriter).zip(self.0.inits(rewriter)).collect::<Vec<_>>() {
            let insertions = shared.users(rewriter).filter_map(|user| user.cast::<tensor::ParallelInsertSliceOp>(rewriter));
            let replaced: Vec<Slice> = insertions.map(|op| op.slice(rewriter)).filter(|slice| slice.whole == shared).take(MAX_INSERTIONS).collect();
            rewriter.replace_uses_if(shared, init, |ir, used| match used.op().cast::<tensor::ExtractSliceOp>(ir) {
                Some(taken) => !replaced.iter().any(|slice| slice.has_window_of(ir, &taken.slice(ir))),
                None => !(used.op().is::<tensor::ParallelInsertSliceOp>(ir) && used.index() == 1),
            });
        }
    }

    fn usage(self, _: &Ir, _: usize) -> Usage {
        Usage::Update
    }

    fn result_in(self, ir: &Ir, operand: usize) -> Option<usize> {
        operand.checked_sub(self.first_init(ir))
    }

    fn argument_in(self, ir: &Ir, operand: usize) -> Option<Value> {
        self.shared(ir).get(self.result_in(ir, operand)?)
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (body, first_init) = (self.0.body(rw), self.first_init(rw));
        let end = body.last_op(rw).expect("it was verified");
        for insertion in end.walk(rw).filter_map(|inner| inner.interface::<AnyBufferize>(rw)).collect::<Vec<_>>() {
            insertion.bufferize(rw)?;
        }
        let counters = body.arguments(rw).len() - self.0.results(rw).len();
        for (result, init) in self.0.results(rw).zip(self.0.inits(rw)).collect::<Vec<_>>() {
            rw.replace_all_uses(result, init);
        }
        rw.erase_arguments(body, |index| index >= counters);
        rw.erase_operands(self.0, |index| index >= first_init);
        rw.erase_results(self.0, |_| true);
        Ok(())
    }
});
