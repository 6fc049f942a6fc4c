//! Carrying out the plans of many slots.
//!
//! Each branch and each op with regions is rebuilt once for all the slots. Its new operands first hold stand-ins, which
//! are replaced slot by slot, so that no value is remembered while another slot's promotion may erase it.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::plan::{DefinitionId, INITIAL, Plan};
use crate::analysis::DataLayout;
use crate::interfaces::{AnyBranch, AnyCarriesValues, SlotUse};
use crate::rewrite::InsertPoint;
use crate::{Op, Rewriter, Value};

/// What is known of one slot while the IR changes.
struct Progress {
    values: SmallVec<[Option<Value>; 4]>,
    /// The operands that hold a stand-in, with what each must become.
    operands: Vec<(Op, usize, DefinitionId)>,
    /// The new arguments and results, with where each is first available.
    merges: Vec<(Value, InsertPoint)>,
}

/// Lists by op, in the order of each op's first mention.
struct ByOp<T> {
    positions: HashMap<Op, usize>,
    lists: Vec<(Op, SmallVec<[T; 2]>)>,
}

impl<T> ByOp<T> {
    fn new() -> Self {
        Self { positions: HashMap::new(), lists: Vec::new() }
    }

    fn push(&mut self, op: Op, item: T) {
        let position = *self.positions.entry(op).or_insert(self.lists.len());
        match self.lists.get_mut(position) {
            Some((_, list)) => list.push(item),
            None => self.lists.push((op, smallvec![item])),
        }
    }
}

/// Returns the ops that hold the allocations' other slots.
pub(super) fn apply(rewriter: &mut Rewriter<'_>, layout: &DataLayout, plans: &[Plan]) -> Vec<Op> {
    let start = |plan: &Plan| Progress {
        values: smallvec![None; plan.definition_count],
        operands: Vec::new(),
        merges: Vec::new(),
    };
    let mut progress: Vec<_> = plans.iter().map(start).collect();
    add_block_arguments(rewriter, plans, &mut progress);
    add_carried_values(rewriter, plans, &mut progress);
    plans.iter().zip(progress).filter_map(|(plan, progress)| promote(rewriter, layout, plan, progress)).collect()
}

fn add_block_arguments(rewriter: &mut Rewriter<'_>, plans: &[Plan], progress: &mut [Progress]) {
    let mut branches = ByOp::new();
    for (index, plan) in plans.iter().enumerate() {
        for join in &plan.joins {
            let argument = rewriter.add_argument(join.block, plan.slot.ty(), plan.allocation.location(rewriter));
            progress[index].values[join.definition] = Some(argument);
            progress[index].merges.push((argument, InsertPoint::Start(join.block)));
            join.incoming
                .iter()
                .for_each(|&(edge, passed)| branches.push(edge.op(), (edge.index(), argument, index, passed)));
        }
    }
    for (op, additions) in branches.lists {
        let branch = op.interface::<AnyBranch>(rewriter).expect("the plan checked each branch");
        let mut lists = branch.successor_values(rewriter);
        let add = |&(successor, stand_in, ..): &(usize, Value, usize, DefinitionId)| {
            lists[successor].push(stand_in);
            lists[successor].len() - 1
        };
        let offsets: SmallVec<[_; 8]> = additions.iter().map(add).collect();
        branch.set_successor_operands(rewriter, lists);
        let ranges = branch.successor_operands(rewriter);
        for ((successor, _, index, passed), offset) in additions.into_iter().zip(offsets) {
            progress[index].operands.push((op, ranges[successor].start + offset, passed));
        }
    }
}

fn add_carried_values(rewriter: &mut Rewriter<'_>, plans: &[Plan], progress: &mut [Progress]) {
    let mut holders = ByOp::new();
    for (index, plan) in plans.iter().enumerate() {
        plan.carries.iter().for_each(|(holder, carry)| holders.push((*holder).into(), (index, carry)));
    }
    for (old, carries) in holders.lists {
        old.interface::<AnyCarriesValues>(rewriter)
            .expect("the plan checked each holder")
            .fill_empty_regions(rewriter.before(old));
        let first_result = old.results(rewriter).len();
        let holder = rewriter.add_results(old, carries.iter().map(|&(index, _)| plans[index].slot.ty()));
        let stand_ins: Vec<_> = holder.results(rewriter).skip(first_result).collect();
        let mut receivers: Vec<(Op, Option<usize>)> = Vec::new();
        for (region_index, region) in holder.regions(rewriter).enumerate() {
            let exits = region
                .blocks(rewriter)
                .filter_map(|block| block.last_op(rewriter))
                .filter(|last| last.exit_range(rewriter).is_some());
            receivers.extend(exits.map(|exit| (exit, Some(region_index))));
        }
        receivers.extend(carries[0].1.arguments.iter().any(Option::is_some).then_some((holder, None)));
        for (receiver, region) in receivers {
            let first_operand = receiver.operands(rewriter).len();
            rewriter.append_operands(receiver, stand_ins.iter().copied());
            for (operand, &(index, carry)) in (first_operand..).zip(&carries) {
                let received = region.and_then(|region| carry.arguments[region]).unwrap_or(carry.before);
                progress[index].operands.push((
                    receiver,
                    operand,
                    carry.exits.get(&receiver).copied().unwrap_or(received),
                ));
            }
        }
        for (&(index, carry), result) in carries.iter().zip(stand_ins) {
            let (plan, progress) = (&plans[index], &mut progress[index]);
            progress.values[carry.result] = Some(result);
            for (region, definition) in carry.arguments.iter().enumerate() {
                if let (Some(definition), Some(entry)) =
                    (*definition, holder.region_at(rewriter, region).entry(rewriter))
                {
                    let argument = rewriter.add_argument(entry, plan.slot.ty(), plan.allocation.location(rewriter));
                    progress.values[definition] = Some(argument);
                    progress.merges.push((argument, InsertPoint::Start(entry)));
                }
            }
        }
    }
}

fn promote(rewriter: &mut Rewriter<'_>, layout: &DataLayout, plan: &Plan, progress: Progress) -> Option<Op> {
    let Progress { mut values, operands, merges } = progress;
    if plan
        .steps
        .iter()
        .filter_map(|step| step.reads)
        .chain(operands.iter().map(|operand| operand.2))
        .any(|read| read == INITIAL)
    {
        values[INITIAL] = Some(plan.allocation.initial_value(rewriter.before(plan.allocation), plan.slot));
    }
    let observers: Vec<_> = plan.accesses.iter().filter(|access| access.kind == SlotUse::Observer).collect();
    let announce = |rewriter: &mut Rewriter<'_>, value, point| {
        for observer in &observers {
            observer.op.observe(rewriter.before(observer.op).set_insertion_point(point), value);
        }
    };
    for step in &plan.steps {
        let (op, next) = (step.access.op, step.access.op.next(rewriter));
        let written =
            op.promote(rewriter.before(op), layout, step.access.slot, step.reads.and_then(|read| values[read]));
        if let Some(definition) = step.writes {
            let written = written.expect("an op that writes a slot must return the new value from `promote`");
            values[definition] = Some(written);
            next.into_iter().for_each(|next| announce(rewriter, written, InsertPoint::Before(next)));
        }
    }
    for (op, operand, definition) in operands {
        rewriter.set_operand(op, operand, values[definition].expect("each definition that is passed on was made"));
    }
    merges.into_iter().for_each(|(value, point)| announce(rewriter, value, point));
    for access in plan.accesses.iter().rev().filter(|access| !access.reads() && !access.writes()) {
        access.op.promote(rewriter.before(access.op), layout, access.slot, None);
    }
    plan.allocation.release_promoted(rewriter, plan.slot)
}
