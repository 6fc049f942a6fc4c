//! Removing the results and carried values that are unused, or that never change.

use hashbrown::{HashMap, HashSet};
use stratir::prelude::*;

use super::regions::{block_of, exit_of};
use super::{ForOp, IfOp, WhileOp, YieldOp};

/// How many uses or values one search may follow, so that the time stays linear.
const SEARCH_LIMIT: usize = 64;

/// A list of values that some ops send, and that results or arguments receive.
pub(super) struct Channel {
    /// Each op that sends the list as its last operands, with the index of the first.
    pub(super) senders: Vec<(Op, usize)>,
    /// The block that receives it as its last arguments, with the index of the first.
    pub(super) block: Option<(Block, usize)>,
    /// Whether the results receive it.
    pub(super) ends_op: bool,
}

/// The index of a channel, and of a value in it.
type Lane = (usize, usize);

pub(super) struct Channels {
    op: Op,
    pub(super) all: Vec<Channel>,
}

/// Simplifies an op whose regions only yield its results.
pub(super) fn simplify_results(op: impl OpHandle, rewriter: &mut Rewriter<'_>) -> Rewrite {
    simplify_yielded::<YieldOp>(op.into(), rewriter)
}

/// Simplifies the results of an op whose regions only yield them, each with a `Y`.
pub fn simplify_yielded<Y: OpHandle>(op: Op, rewriter: &mut Rewriter<'_>) -> Rewrite {
    NoMatch::unless(!op.results(rewriter).is_empty(), "it has no results")?;
    let channels = Channels::of_yields(op, rewriter);
    NoMatch::unless(
        channels.all[0].senders.iter().all(|(exit, _)| exit.is::<Y>(rewriter)),
        "it has another kind of exit",
    )?;
    channels.simplify(rewriter)
}

/// Simplifies the values that a loop with one counter carries. Its last field of operands holds their initial values.
pub fn simplify_for_values(op: impl OpHandle, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let op: Op = op.into();
    NoMatch::unless(!op.results(rewriter).is_empty(), "it carries nothing")?;
    Channels::of_counted_loop(op, rewriter).simplify(rewriter)
}

pub(super) fn simplify_while_values(op: WhileOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    Channels::of_while(op, rewriter).simplify(rewriter)
}

/// Whether `value`, which an op directly inside `op` uses, is also there before `op`.
pub(super) fn is_outer(value: Value, op: Op, ir: &Ir) -> bool {
    value.defining_op(ir) != Some(op) && value.region(ir).is_some_and(|region| region.parent_op(ir) != op)
}

impl Channels {
    /// Those of an `scf.for`, an `scf.while` or an `scf.if`.
    pub(super) fn of(op: Op, ir: &Ir) -> Option<Self> {
        match op.cast(ir) {
            Some(repeated) => Some(Self::of_while(repeated, ir)),
            None if op.is::<ForOp>(ir) => Some(Self::of_counted_loop(op, ir)),
            None => op.is::<IfOp>(ir).then(|| Self::of_yields(op, ir)),
        }
    }

    fn of_yields(op: Op, ir: &Ir) -> Self {
        let lasts = op.regions(ir).flat_map(|region| region.blocks(ir)).map(|block| exit_of(block, ir));
        let senders = lasts.filter(|last| last.successors(ir).len() == 0).map(|exit| (exit, 0)).collect();
        Self { op, all: vec![Channel { senders, block: None, ends_op: true }] }
    }

    fn of_counted_loop(op: Op, ir: &Ir) -> Self {
        let body = block_of(op.region_at(ir, 0), ir);
        let first_init = op.operands(ir).len() - op.results(ir).len();
        let senders = vec![(op, first_init), (exit_of(body, ir), 0)];
        Self { op, all: vec![Channel { senders, block: Some((body, 1)), ends_op: true }] }
    }

    fn of_while(op: WhileOp, ir: &Ir) -> Self {
        let (before, after, op) = (op.before_block(ir), op.after_block(ir), Op::from(op));
        let all = vec![
            Channel { senders: vec![(op, 0), (exit_of(after, ir), 0)], block: Some((before, 0)), ends_op: false },
            Channel { senders: vec![(exit_of(before, ir), 1)], block: Some((after, 0)), ends_op: true },
        ];
        Self { op, all }
    }

    pub(super) fn lanes(&self, ir: &Ir) -> Vec<Lane> {
        let width = |channel: &Channel| match channel.block {
            Some((block, first)) => block.arguments(ir).len() - first,
            None => self.op.results(ir).len(),
        };
        let channels = self.all.iter().enumerate();
        channels.flat_map(|(index, channel)| (0..width(channel)).map(move |position| (index, position))).collect()
    }

    fn receivers(&self, ir: &Ir, (channel, position): Lane) -> impl Iterator<Item = Value> + use<> {
        let channel = &self.all[channel];
        let argument = channel.block.map(|(block, first)| block.argument(ir, first + position));
        argument.into_iter().chain(channel.ends_op.then(|| self.op.result_at(ir, position)))
    }

    /// The lane that `value` is the argument of.
    fn lane_of(&self, ir: &Ir, value: Value) -> Option<Lane> {
        let owner = value.argument_of(ir)?;
        self.all.iter().enumerate().find_map(|(index, channel)| {
            let (_, first) = channel.block.filter(|&(block, _)| block == owner)?;
            Some((index, value.index(ir).checked_sub(first)?))
        })
    }

    /// The value from outside that is all a lane ever holds, even by way of other lanes.
    fn only_value(&self, ir: &Ir, lane: Lane) -> Option<Value> {
        let (mut seen, mut next, mut only) = (vec![lane], 0, None);
        while let Some(&(channel, position)) = seen.get(next) {
            for &(sender, first) in &self.all[channel].senders {
                let sent = sender.operand(ir, first + position);
                match self.lane_of(ir, sent) {
                    Some(source) if seen.contains(&source) => {}
                    Some(source) if seen.len() < SEARCH_LIMIT => seen.push(source),
                    None if *only.get_or_insert(sent) == sent && is_outer(sent, self.op, ir) => {}
                    _ => return None,
                }
            }
            next += 1;
        }
        only
    }

    /// The lanes and ops that a lane feeds, itself included, if nothing else needs any of them.
    fn dead_web(&self, ir: &Ir, senders: &HashMap<Op, (usize, usize)>, lane: Lane) -> Option<(Vec<Lane>, Vec<Op>)> {
        let (mut lanes, mut ops, mut budget) = (vec![lane], Vec::new(), SEARCH_LIMIT);
        let mut pending: Vec<_> = self.receivers(ir, lane).collect();
        while let Some(value) = pending.pop() {
            for used in value.uses(ir) {
                budget = budget.checked_sub(1)?;
                let user = used.op();
                if let Some(&(channel, first)) = senders.get(&user) {
                    let fed = (channel, used.index().checked_sub(first)?);
                    if !lanes.contains(&fed) {
                        lanes.push(fed);
                        pending.extend(self.receivers(ir, fed));
                    }
                } else if user.region_count(ir) > 0 || !user.is_removable(ir) {
                    return None;
                } else if !ops.contains(&user) {
                    ops.push(user);
                    pending.extend(user.results(ir));
                }
            }
        }
        Some((lanes, ops))
    }

    fn simplify(&self, rewriter: &mut Rewriter<'_>) -> Rewrite {
        let (lanes, mut senders) = (self.lanes(rewriter), HashMap::new());
        for (index, channel) in self.all.iter().enumerate() {
            senders.extend(channel.senders.iter().map(|&(sender, first)| (sender, (index, first))));
        }
        // Each lane that this changes is then unused, so the pattern goes on to succeed.
        for &lane in &lanes {
            if let Some(value) = self.only_value(rewriter, lane) {
                self.receivers(rewriter, lane).for_each(|receiver| rewriter.replace_all_uses(receiver, value));
            }
        }
        let (mut dead, mut ops, mut seen) = (HashSet::new(), Vec::new(), HashSet::new());
        for (lanes, users) in lanes.into_iter().filter_map(|lane| self.dead_web(rewriter, &senders, lane)) {
            dead.extend(lanes);
            ops.extend(users.into_iter().filter(|&user| seen.insert(user)));
        }
        NoMatch::unless(!dead.is_empty(), "each value is needed")?;
        self.remove(rewriter, &dead, &ops);
        Ok(())
    }

    /// Erases lanes, and the ops that use them. Gives the op that is left.
    pub(super) fn remove(&self, rewriter: &mut Rewriter<'_>, dead: &HashSet<Lane>, users: &[Op]) -> Op {
        let is_dead =
            |channel, index: usize, first| index.checked_sub(first).is_some_and(|at| dead.contains(&(channel, at)));
        for (index, channel) in self.all.iter().enumerate() {
            for &(sender, first) in &channel.senders {
                let kept = sender.operands(rewriter).enumerate().filter(|&(at, _)| !is_dead(index, at, first));
                let kept: Vec<_> = kept.skip(first).map(|(_, operand)| operand).collect();
                rewriter.set_last_operands(sender, kept);
            }
        }
        rewriter.erase_all(users);
        for (index, channel) in self.all.iter().enumerate() {
            if let Some((block, first)) = channel.block {
                rewriter.erase_arguments(block, |at| is_dead(index, at, first));
            }
        }
        let last = self.all.iter().position(|channel| channel.ends_op).expect("one channel gives the results");
        let results = self.op.results(rewriter).enumerate().filter(|&(at, _)| !is_dead(last, at, 0));
        let results: Vec<_> = results.map(|(_, result)| result).collect();
        let state = OpState::of(rewriter, self.op).result_types(results.iter().map(|result| result.ty(rewriter)));
        let new = rewriter.before(self.op).create(state);
        rewriter.swap_regions(self.op, new);
        for (index, result) in results.into_iter().enumerate() {
            rewriter.replace_all_uses(result, new.result_at(rewriter, index));
        }
        rewriter.erase(self.op);
        new
    }
}
