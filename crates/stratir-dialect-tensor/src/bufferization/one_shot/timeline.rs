//! A function as a list of steps, and the steps at which each tensor is read. A step's index is its *time*.
//!
//! A *scope* is a stretch of steps that may run many times while the tensors from before it stay the same: the region of
//! a loop, or a block that several branches lead to, with the blocks that only it leads to. A read inside a scope of a
//! tensor from before it counts as one at the scope's end, since it may be repeated until then.

use std::ops::Range;

use hashbrown::HashMap;
use stratir::analysis::DominatorTree;
use stratir::builtin::RankedTensorType;
use stratir::prelude::*;
use stratir::with_stack;

use super::OneShotBufferize;
use super::behaviour::{Behaviour, is_tensor, tensors};
use super::contract::Contracts;

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// An op, before its regions.
    Op(Op, Behaviour, Setting),
    /// A block, and whether several branches lead to it.
    Block(Block, bool),
    /// The end of a region, and the time of its start.
    Leave(Region, usize),
    /// The end of an op that has regions, and the time of its start.
    End(Op, usize),
}

/// Where an op is.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    /// The time at which the innermost scope around it starts.
    pub(super) scope_start: usize,
    /// The first of the alternatives to it.
    pub(super) alternative: Option<usize>,
}

/// Later steps that run in place of an op, and never after it: the other regions of a choice, or other successors.
#[derive(Clone, Default)]
pub(super) struct Alternative {
    pub(super) times: Range<usize>,
    /// The next one, which is later.
    pub(super) next: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub(super) op: Op,
    pub(super) operand: usize,
    pub(super) time: usize,
    /// The scope that repeats it.
    pub(super) repeater: Option<usize>,
    /// The one before it of the same tensor.
    previous: Option<usize>,
}

#[derive(Default)]
pub(super) struct Timeline {
    pub(super) steps: Vec<Step>,
    pub(super) alternatives: Vec<Alternative>,
    pub(super) reads: Vec<Read>,
    /// For each tensor, when it is defined, and its last read.
    tensors: HashMap<Value, (usize, Option<usize>)>,
}

struct Builder<'a> {
    ir: &'a Ir,
    contracts: &'a Contracts,
    options: &'a OneShotBufferize,
    timeline: Timeline,
    /// The scopes around the present step, outermost first: when each starts, and the index of its end.
    scopes: Vec<(usize, usize)>,
    scope_ends: Vec<usize>,
}

impl Timeline {
    pub(super) fn new(
        ir: &Ir,
        function: AnyFunction,
        contracts: &Contracts,
        options: &OneShotBufferize,
    ) -> Result<Self> {
        let mut builder =
            Builder { ir, contracts, options, timeline: Self::default(), scopes: Vec::new(), scope_ends: Vec::new() };
        builder.add_region(function.body(ir), None)?;
        for read in &mut builder.timeline.reads {
            read.time = read.repeater.map_or(read.time, |scope| builder.scope_ends[scope]);
        }
        Ok(builder.timeline)
    }

    /// The indices of a tensor's reads.
    pub(super) fn reads_of(&self, tensor: Value) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.tensors[&tensor].1, |&read| self.reads[read].previous)
    }
}

/// The branch that leads to a block, if it is the only one.
pub(super) fn only_branch_to(ir: &Ir, block: Block) -> Option<(AnyBranch, usize)> {
    let edge = block.single_use(ir)?;
    Some((edge.op().interface(ir)?, edge.index()))
}

impl Builder<'_> {
    fn now(&self) -> usize {
        self.timeline.steps.len()
    }

    fn new_alternative(&mut self, next: Option<usize>) -> usize {
        self.timeline.alternatives.push(Alternative { times: 0..0, next });
        self.timeline.alternatives.len() - 1
    }

    /// Gives the index of an end for scopes, which is set later.
    fn new_end(&mut self) -> usize {
        self.scope_ends.push(0);
        self.scope_ends.len() - 1
    }

    fn define(&mut self, values: Values<'_>) -> Result<()> {
        let ir = self.ir;
        for (_, tensor) in tensors(ir, values) {
            if tensor.ty(ir).cast::<RankedTensorType>(ir).is_some_and(|ty| ty.encoding(ir).is_some()) {
                return Err(Diagnostic::error(
                    ir,
                    tensor.location(ir),
                    "a tensor with an encoding cannot be bufferized",
                ));
            }
            self.timeline.tensors.insert(tensor, (self.now() - 1, None));
        }
        Ok(())
    }

    fn add_region(&mut self, region: Region, alternative: Option<usize>) -> Result<()> {
        let (ir, start) = (self.ir, self.now());
        let Some(entry) = region.entry(ir) else { return Ok(()) };
        self.add_tree(entry, false, alternative)?;
        if entry.next(ir).is_some() {
            let end = self.new_end();
            for join in
                DominatorTree::new(ir, region).blocks().skip(1).filter(|&block| only_branch_to(ir, block).is_none())
            {
                let is_passed = |branch: stratir::Use| branch.op().interface::<AnyBranch>(ir).is_some();
                if join.arguments(ir).types().any(|ty| is_tensor(ir, ty)) && !join.uses(ir).all(is_passed) {
                    return Err(region
                        .parent_op(ir)
                        .error(ir, "cannot be bufferized: an unknown op passes tensors to one of its blocks"));
                }
                self.scopes.push((self.now(), end));
                self.add_tree(join, true, alternative)?;
                self.scopes.pop();
            }
            self.scope_ends[end] = self.now();
        }
        self.timeline.steps.push(Step::Leave(region, start));
        Ok(())
    }

    /// Adds a block, and the blocks that only it leads to.
    fn add_tree(&mut self, block: Block, is_join: bool, alternative: Option<usize>) -> Result<()> {
        let ir = self.ir;
        self.timeline.steps.push(Step::Block(block, is_join));
        self.define(block.arguments(ir))?;
        block.ops(ir).try_for_each(|op| self.add_op(op, alternative))?;
        let children: Vec<_> = block.successors(ir).filter(|&next| only_branch_to(ir, next).is_some()).collect();
        self.add_alternatives(&children, alternative, |this, child, alternative| {
            this.add_tree(child, false, alternative)
        })
    }

    /// Adds things of which at most one runs.
    fn add_alternatives<T: Copy>(
        &mut self,
        items: &[T],
        outer: Option<usize>,
        add: fn(&mut Self, T, Option<usize>) -> Result<()>,
    ) -> Result<()> {
        let Some((&last, others)) = items.split_last() else { return Ok(()) };
        let mut own = Vec::new();
        for &item in others {
            let alternative = self.new_alternative(outer);
            with_stack(|| add(self, item, Some(alternative)))?;
            own.push((alternative, self.now()));
        }
        with_stack(|| add(self, last, outer))?;
        let end = self.now();
        own.into_iter().for_each(|(alternative, start)| self.timeline.alternatives[alternative].times = start..end);
        Ok(())
    }

    fn add_op(&mut self, op: Op, alternative: Option<usize>) -> Result<()> {
        let (ir, time) = (self.ir, self.now());
        let behaviour = Behaviour::of(ir, op, self.contracts, self.options)?;
        let scope_start = self.scopes.last().map_or(0, |scope| scope.0);
        self.timeline.steps.push(Step::Op(op, behaviour, Setting { scope_start, alternative }));
        for (operand, tensor) in tensors(ir, op.operands(ir)) {
            let known = self.timeline.tensors.get_mut(&tensor);
            let (defined, last) =
                known.ok_or_else(|| op.error(ir, "cannot be bufferized: it uses a tensor before that is defined"))?;
            if behaviour.usage(ir, op, operand, self.contracts).reads() {
                let repeater =
                    self.scopes.get(self.scopes.partition_point(|scope| scope.0 <= *defined)).map(|scope| scope.1);
                let previous = last.replace(self.timeline.reads.len());
                self.timeline.reads.push(Read { op, operand, time, repeater, previous });
            }
        }
        if op.region_count(ir) == 0 || op.has_trait::<IsolatedFromAbove>(ir) {
            return self.define(op.results(ir));
        }
        let regions: Vec<_> = op.regions(ir).collect();
        if matches!(behaviour, Behaviour::Choice(_)) {
            self.add_alternatives(&regions, alternative, Self::add_region)?;
        } else {
            let end = self.new_end();
            for region in regions {
                self.scopes.push((self.now(), end));
                with_stack(|| self.add_region(region, alternative))?;
                self.scopes.pop();
            }
            self.scope_ends[end] = self.now();
        }
        self.timeline.steps.push(Step::End(op, time));
        self.define(op.results(ir))
    }
}
