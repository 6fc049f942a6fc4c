//! Which ops, and which positions of each channel, some effect needs.

use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};

use super::channels::{Channels, Kind, Receiver};
use crate::traits::flag;
use crate::{Ir, Op, Value};

pub(super) struct Liveness {
    pub(super) ops: HashSet<Op>,
    /// For each position of each channel.
    pub(super) positions: Vec<Vec<bool>>,
}

struct Solver<'a> {
    ir: &'a Ir,
    root: Op,
    channels: &'a Channels,
    live: Liveness,
    pending_ops: Vec<Op>,
    /// Each is the index of a channel, and a position in it.
    pending_positions: Vec<(usize, usize)>,
}

impl Liveness {
    pub(super) fn of(ir: &Ir, root: Op, channels: &Channels) -> Self {
        let positions = channels.all.iter().map(|channel| vec![false; channel.width]).collect();
        let live = Self { ops: HashSet::new(), positions };
        let mut solver = Solver { ir, root, channels, live, pending_ops: Vec::new(), pending_positions: Vec::new() };
        for op in root.walk(ir) {
            // An op whose effects are those inside it is needed as soon as one of those is.
            let is_needed = match op.has(ir, flag::TERMINATOR) {
                true => !op.is_effect_free(ir),
                false => op == root || !op.is_removable_but_for_contents(ir),
            };
            if is_needed {
                solver.need_op(op);
            }
        }
        for (index, channel) in channels.all.iter().enumerate() {
            // An argument that the call copies may be tied to the caller's frame.
            if let Kind::Arguments(function) = channel.kind {
                let copied = (0..channel.width).filter(|&position| function.copies_argument(ir, position));
                copied.for_each(|position| solver.need_position(index, position));
            }
        }
        solver.propagate();
        solver.live
    }
}

impl Solver<'_> {
    fn need_op(&mut self, op: Op) {
        if self.live.ops.insert(op) {
            self.pending_ops.push(op);
        }
    }

    fn need_position(&mut self, channel: usize, position: usize) {
        if !std::mem::replace(&mut self.live.positions[channel][position], true) {
            self.pending_positions.push((channel, position));
        }
    }

    fn need_value(&mut self, value: Value) {
        let ir = self.ir;
        let definer = value.defining_op(ir);
        if let Some(op) = definer {
            self.need_op(op);
        }
        let receiver = definer.map(Receiver::Results).or(value.argument_of(ir).map(Receiver::Arguments));
        if let Some(&(channel, first)) = receiver.and_then(|receiver| self.channels.received.get(&receiver))
            && let Some(position) = value.index(ir).checked_sub(first)
            && position < self.channels.all[channel].width
        {
            self.need_position(channel, position);
        }
    }

    fn propagate(&mut self) {
        let (ir, channels) = (self.ir, self.channels);
        loop {
            if let Some(op) = self.pending_ops.pop() {
                self.visit(op);
            } else if let Some((channel, position)) = self.pending_positions.pop() {
                for sender in &channels.all[channel].senders {
                    self.need_value(sender.op.operand(ir, sender.operands.start + position));
                }
            } else {
                return;
            }
        }
    }

    fn visit(&mut self, op: Op) {
        let ir = self.ir;
        for block in op.regions(ir).flat_map(|region| region.blocks(ir)) {
            block.terminator(ir).into_iter().for_each(|terminator| self.need_op(terminator));
        }
        if op == self.root {
            return;
        }
        op.parent_op(ir).into_iter().for_each(|parent| self.need_op(parent));
        let mut is_own: SmallVec<[bool; 32]> = smallvec![true; op.operands(ir).len()];
        for passed in self.channels.sent.get(&op).into_iter().flatten() {
            is_own[passed.clone()].fill(false);
        }
        for (operand, _) in op.operands(ir).zip(is_own).filter(|&(_, is_own)| is_own) {
            self.need_value(operand);
        }
    }
}
