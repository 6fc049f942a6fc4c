//! What a pass is given.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use hashbrown::HashMap;

use super::Pass;
use super::instrumentation::Watchers;
use super::symbols::{SymbolRequest, create_symbols};
use crate::builtin::StringAttr;
use crate::ir::unit::NONE;
use crate::ir::{Descendants, functions_in};
use crate::{Ir, Op, Result, Rewriter, with_stack};

/// The edits that make an analysis stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DependsOn {
    /// Any edit.
    Everything,
    /// Only edits to blocks, regions and successors.
    ControlFlow,
    /// Only edits to the ops around a function, which no pass on it can make.
    Surroundings,
}

/// Facts about an op that passes share. They are kept until the IR changes, so no pass need say what it preserves.
pub trait Analysis: 'static {
    /// What makes it stale.
    const DEPENDS_ON: DependsOn = DependsOn::Everything;

    /// Works out the facts.
    fn compute(ir: &Ir, op: Op) -> Self;
}

/// Each analysis of one op, with the count of edits at which it was computed.
pub(super) type Analyses = HashMap<TypeId, (u64, Rc<dyn Any>)>;

/// The op that a pass runs on, and its analyses. It dereferences to a [`Rewriter`].
pub struct PassContext<'a> {
    rewriter: Rewriter<'a>,
    op: Op,
    analyses: &'a mut Analyses,
    /// Set inside [`Self::for_each_unit`], so that a pass which runs others does not reach a function twice.
    is_in_one_unit: bool,
    watchers: &'a Watchers,
    /// The name under which things are counted.
    pass: &'a str,
    /// The symbols that were asked for, and are yet to be made.
    pub(crate) requests: Vec<SymbolRequest>,
}

impl<'a> PassContext<'a> {
    pub(super) fn new(
        ir: &'a mut Ir,
        op: Op,
        analyses: &'a mut Analyses,
        watchers: &'a Watchers,
        pass: &'a str,
    ) -> Self {
        Self { rewriter: Rewriter::new(ir), op, analyses, is_in_one_unit: false, watchers, pass, requests: Vec::new() }
    }

    /// The op that the pass runs on.
    #[doc(alias = "getOperation")]
    pub fn op(&self) -> Op {
        self.op
    }

    /// The analysis `A` of that op, computed now unless it is still good.
    #[doc(alias = "getAnalysis")]
    pub fn analysis<A: Analysis>(&mut self) -> Rc<A> {
        let revision = self.rewriter.revision();
        let edits = match A::DEPENDS_ON {
            DependsOn::ControlFlow => revision.control_flow,
            DependsOn::Surroundings if self.rewriter.op_record(self.op).1.body != NONE => 0,
            _ => revision.any,
        };
        let cached = self.analyses.get(&TypeId::of::<A>()).filter(|cached| cached.0 == edits);
        cached.and_then(|cached| Rc::clone(&cached.1).downcast().ok()).unwrap_or_else(|| {
            let fresh = Rc::new(A::compute(&self.rewriter, self.op));
            self.analyses.insert(TypeId::of::<A>(), (edits, fresh.clone()));
            fresh
        })
    }

    /// Runs another pass on the same op, so that the pipeline's instrumentation and statistics see it.
    pub fn run_pass(&mut self, pass: &dyn Pass) -> Result<()> {
        let mut inner = PassContext::new(self.rewriter.ir, self.op, self.analyses, self.watchers, pass.name());
        inner.is_in_one_unit = self.is_in_one_unit;
        let result = self.watchers.around(pass, &mut inner, |inner| {
            pass.run(inner)?;
            inner.create_own_symbols();
            Ok(())
        });
        self.requests.append(&mut inner.requests);
        result
    }

    /// Asks for a symbol in the table around `user`, which a pass on a function cannot change itself.
    ///
    /// After this pass, and before the next stage of the pipeline, `create` is called to make the symbol, unless the
    /// table has one of this name by then. New symbols go to the start of the table, in the order of the functions that
    /// asked. The pipeline on those functions does not run on them. It is an error if the table is outside the op that the
    /// outermost pipeline runs on.
    #[doc(alias = "lookupOrCreateFn")]
    #[track_caller]
    pub fn require_symbol(
        &mut self,
        user: impl Into<Op>,
        name: StringAttr,
        create: impl FnOnce(&mut Rewriter<'_>) + Send + 'static,
    ) {
        let request = SymbolRequest::new(&self.rewriter, user.into(), name, Box::new(create));
        self.requests.push(request);
    }

    /// Makes the symbols that were asked for in the tables that this pass may change.
    pub(super) fn create_own_symbols(&mut self) {
        if !self.requests.is_empty() {
            self.requests = create_symbols(self.rewriter.ir, self.op, std::mem::take(&mut self.requests));
        }
    }

    /// Adds to this pass's count of `what`, if the pipeline keeps [`Statistics`](super::Statistics).
    #[doc(alias = "Statistic")]
    #[inline]
    pub fn count(&self, what: &'static str, amount: usize) {
        if let Some(statistics) = &self.watchers.statistics {
            statistics.add(self.pass, what, amount);
        }
    }

    /// Does `work`, and counts how many fewer ops and blocks there are after it, outside nested functions.
    pub(crate) fn counting_removals<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let size = |context: &Self| {
            let ops = || Descendants::in_unit(context, context.op);
            let holders = ops().filter(|&op| context.op_record(op).1.body == NONE).chain([context.op]);
            (
                ops().count(),
                holders.flat_map(|op| op.regions(context)).flat_map(|region| region.blocks(context)).count(),
            )
        };
        let before = self.watchers.statistics.as_ref().map(|_| size(self));
        let result = work(self);
        if let Some((before, after)) = before.map(|before| (before, size(self))) {
            self.count("ops-removed", before.0.saturating_sub(after.0));
            self.count("blocks-removed", before.1.saturating_sub(after.1));
        }
        result
    }

    /// Runs `work` in parallel on each function-like op inside this one: each isolated op that holds no symbols, and is
    /// not inside another such. The first error, in source order, is returned.
    pub fn for_each_function(&mut self, work: impl Fn(&mut PassContext<'_>) -> Result<()> + Sync) -> Result<()> {
        let functions = functions_in(&self.rewriter, self.op);
        self.for_each_of(&functions, work).map(drop)
    }

    /// As [`Self::for_each_function`], for work that takes long to fail: it stops soon after the first error.
    pub fn try_each_function(&mut self, work: impl Fn(&mut PassContext<'_>) -> Result<()> + Sync) -> Result<()> {
        // Which functions are reached does not depend on the threads.
        const BATCH: usize = 256;
        let functions = functions_in(&self.rewriter, self.op);
        functions.chunks(BATCH).try_for_each(|batch| self.for_each_of(batch, &work).map(drop))
    }

    /// Runs `work` in parallel on some function-like ops, and returns what it gave for each.
    pub(crate) fn for_each_of<R: Send>(
        &mut self,
        functions: &[Op],
        work: impl Fn(&mut PassContext<'_>) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (watchers, pass) = (self.watchers, self.pass);
        let run = |ir: &mut Ir, function| {
            let mut analyses = Analyses::new();
            let mut context = PassContext::new(ir, function, &mut analyses, watchers, pass);
            let result = with_stack(|| work(&mut context));
            (result, context.requests)
        };
        let mut results = Vec::with_capacity(functions.len());
        for (result, mut requests) in self.rewriter.ir.lend(functions, &run) {
            results.push(result?);
            self.requests.append(&mut requests);
        }
        Ok(results)
    }

    /// Runs `work` on every function-like op at any depth, and then on this op. `work` must stay out of the
    /// function-like ops inside the one that it is given.
    pub(crate) fn for_each_unit(&mut self, work: &(impl Fn(&mut PassContext<'_>) -> Result<()> + Sync)) -> Result<()> {
        if self.is_in_one_unit {
            return work(self);
        }
        self.for_each_function(|inner| inner.for_each_unit(work))?;
        self.is_in_one_unit = true;
        let result = work(self);
        self.is_in_one_unit = false;
        result
    }
}

impl<'a> Deref for PassContext<'a> {
    type Target = Rewriter<'a>;

    #[inline]
    fn deref(&self) -> &Rewriter<'a> {
        &self.rewriter
    }
}

impl<'a> DerefMut for PassContext<'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Rewriter<'a> {
        &mut self.rewriter
    }
}

impl std::fmt::Debug for PassContext<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PassContext").field("op", &self.op).finish_non_exhaustive()
    }
}
