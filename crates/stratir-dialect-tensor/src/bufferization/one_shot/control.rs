//! The part of the analysis that follows tensors through regions, branches and returns.
//!
//! The argument of a loop's region, or of a block that several branches lead to, starts a class of its own. So whatever
//! is passed to it must be a buffer that nothing else needs. Once the region ends, that class joins those of all that
//! was passed.

use hashbrown::{HashMap, HashSet};
use stratir::prelude::*;

use super::analysis::{Analysis, Reason};
use super::behaviour::{is_tensor, tensors};
use super::classes::Storage;
use super::timeline::{Setting, only_branch_to};
use crate::bufferization::flow::{Edge, branch_edges, edges, exits, repeats};
use crate::bufferization::{AnyBufferize, NewBuffer, Usage};

impl Analysis<'_> {
    pub(super) fn start_block(&mut self, block: Block, is_join: bool, function: AnyFunction) {
        let (ir, parent) = (self.ir, block.parent_op(self.ir));
        if tensors(ir, block.arguments(ir)).next().is_none() {
            return;
        }
        // The op whose last operands the last arguments simply are, and the end of those operands.
        let holder = parent.interface::<AnyRegionBranch>(ir).filter(|_| block.is_entry(ir));
        let sender = match only_branch_to(ir, block) {
            Some((branch, successor)) => Some((branch.into(), branch.successor_operands(ir)[successor].end)),
            None => holder.filter(|&holder| !repeats(ir, holder)).map(|holder| (parent, holder.entry_operands(ir).end)),
        };
        let shared = parent.interface::<AnyBufferize>(ir).map(|described| -> HashSet<_> {
            tensors(ir, parent.operands(ir)).filter_map(|(operand, _)| described.argument_in(ir, operand)).collect()
        });
        let is_function_entry = parent == function.into() && block.is_entry(ir);
        for (index, argument) in tensors(ir, block.arguments(ir)) {
            let is_shared = shared.as_ref().is_some_and(|shared| shared.contains(&argument));
            let storage = if let Some((sender, end)) = sender {
                self.operand(sender, end + index - block.arguments(ir).len())
            } else if is_join || holder.is_some() || is_shared {
                self.classes.new_buffer(self.time, NewBuffer::Filled)
            } else {
                let may_write = is_function_entry && self.contracts.get(&parent).is_some_and(|own| own.writes[index]);
                self.classes.new_buffer(self.time, if may_write { NewBuffer::Borrowed } else { NewBuffer::ReadOnly })
            };
            self.classes.of(storage).is_shared |= is_shared;
            self.define(argument, storage);
        }
    }

    pub(super) fn pass_to_blocks(&mut self, branch: AnyBranch, setting: Setting) {
        let (ir, op) = (self.ir, Op::from(branch));
        for (_, operands) in branch_edges(ir, branch).filter(|&(block, _)| only_branch_to(ir, block).is_none()) {
            let mut taken = HashSet::new();
            for index in operands.filter(|&index| is_tensor(ir, op.operand(ir, index).ty(ir))) {
                let storage = self.operand(op, index);
                let overlap = (!taken.insert(self.classes.id(storage))).then_some(Reason::Overlap);
                // As a place that lies in no other, it is not taken for a slice that will be put back.
                let whole = self.classes.anywhere_in(storage);
                if let Some(reason) = overlap.or_else(|| self.obstacle(whole, setting)) {
                    self.give_new_buffer(op, index, Usage::Read, reason);
                }
            }
        }
    }

    pub(super) fn leave(&mut self, region: Region, start: usize) {
        let (ir, parent) = (self.ir, region.parent_op(self.ir));
        for branch in region.blocks(ir).filter_map(|block| block.last_op(ir)?.interface::<AnyBranch>(ir)) {
            for (block, operands) in branch_edges(ir, branch) {
                let receivers = block.arguments(ir).rev().zip(operands.rev());
                receivers.for_each(|(receiver, index)| self.join(branch.into(), index, receiver));
            }
        }
        if self.contracts.contains_key(&parent) {
            self.settle_contract(parent, region);
        } else if parent.interface::<AnyRegionBranch>(ir).is_some_and(|holder| repeats(ir, holder)) {
            exits(ir, region).for_each(|(exit, operands)| self.hand_over(exit, operands, start));
        }
    }

    fn join(&mut self, sender: Op, operand: usize, receiver: Value) {
        if let Some(&received) = self.storages.get(&receiver) {
            self.classes.either(received, self.operand(sender, operand));
        }
    }

    /// Makes sure that each of these operands is a buffer that came to be since `start`, apart from the others.
    fn hand_over(&mut self, op: Op, operands: impl Iterator<Item = usize>, start: usize) {
        let (ir, mut taken) = (self.ir, HashSet::new());
        for index in operands.filter(|&index| is_tensor(ir, op.operand(ir, index).ty(ir))) {
            let storage = self.operand(op, index);
            let class = self.classes.of(storage);
            if class.is_read_only || class.is_borrowed || class.origin < start {
                self.give_new_buffer(op, index, Usage::Read, Reason::NotOwned);
            } else if !taken.insert(self.classes.id(storage)) {
                self.give_new_buffer(op, index, Usage::Read, Reason::Overlap);
            }
        }
    }

    fn settle_contract(&mut self, function: Op, body: Region) {
        let ir = self.ir;
        let (arguments, returns): (_, Vec<_>) =
            (body.entry(ir).expect("it has steps").arguments(ir), exits(ir, body).collect());
        let mut contract = self.contracts[&function].clone();
        let mut by_place = HashMap::new();
        for (index, argument) in tensors(ir, arguments) {
            let storage = self.storages[&argument];
            contract.writes[index] &= self.classes.of(storage).is_written;
            by_place.insert(storage.place, index);
        }
        if let ([(only, _)], false) = (&returns[..], contract.is_fixed) {
            for (result, tensor) in tensors(ir, only.operands(ir)) {
                // A caller takes its own buffer for the result, so the types must say the same of the sizes.
                let has_its_type = |&index: &usize| {
                    body.entry(ir).is_some_and(|entry| entry.argument(ir, index).ty(ir) == tensor.ty(ir))
                };
                contract.returned_arguments[result] =
                    by_place.remove(&self.storages[&tensor].place).filter(has_its_type);
            }
        }
        for (exit, operands) in returns {
            self.hand_over(exit, operands.filter(|&result| contract.returned_arguments[result].is_none()), 0);
        }
        self.contracts.insert(function, contract);
    }

    /// Calls `visit` with each tensor that passes along an edge: its position, its storage, and its receiver.
    fn each_passed(&mut self, edges: &[Edge], mut visit: impl FnMut(&mut Self, &Edge, usize, Storage, Value)) {
        let ir = self.ir;
        for edge in edges {
            for (position, (_, receiver)) in edge.pairs(ir).enumerate().filter(|(_, pair)| is_tensor(ir, pair.0.ty(ir)))
            {
                visit(self, edge, position, self.operand(edge.sender, edge.operands.start + position), receiver);
            }
        }
    }

    pub(super) fn gather_choices(&mut self, op: AnyRegionBranch, results: &mut [Option<Storage>]) {
        let ir = self.ir;
        self.each_passed(&edges(ir, op), |this, _, position, storage, receiver| {
            if receiver.defining_op(ir) == Some(op.into()) {
                results[position] =
                    Some(results[position].map_or(storage, |other| this.classes.either(other, storage)));
            }
        });
    }

    pub(super) fn gather_carried(&mut self, op: AnyRegionBranch, results: &mut [Option<Storage>]) {
        let (ir, edges) = (self.ir, edges(self.ir, op));
        // A value stays in its buffer if each sender has it at one position, as the very view that it received there.
        let count = edges.iter().map(|edge| edge.receivers.len()).min().unwrap_or(0).min(op.entry_operands(ir).len());
        let is_everywhere = |position: usize| edges.iter().all(|edge| is_tensor(ir, edge.receivers[position].ty(ir)));
        let mut stays: Vec<_> = (0..count).map(is_everywhere).collect();
        self.each_passed(&edges, |this, edge, position, storage, receiver| {
            let received = op.inputs(ir, edge.source).get(position).and_then(|input| this.storages.get(&input));
            let is_same =
                edge.source == Flow::Parent || received.is_some_and(|received| received.place == storage.place);
            if let Some(stays) = stays.get_mut(position) {
                *stays &= is_same;
            }
            match this.storages.get(&receiver) {
                Some(&argument) => _ = this.classes.either(argument, storage),
                None => {
                    results[position] =
                        Some(results[position].map_or(storage, |other| this.classes.either(other, storage)))
                }
            }
        });
        for (position, result) in results.iter_mut().enumerate() {
            *result = match stays.get(position) {
                Some(true) => Some(self.operand(op.into(), op.entry_operands(ir).start + position).defined()),
                _ => result.map(|any| self.classes.anywhere_in(any).defined()),
            };
        }
        self.plan.entry(op.into()).or_default().stays = stays;
    }
}
