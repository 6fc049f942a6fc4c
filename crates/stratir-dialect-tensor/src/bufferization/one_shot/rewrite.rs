//! Carrying out the plan. Ops are replaced in the order of the timeline, so each finds buffers as its operands.

use stratir::builtin::FunctionType;
use stratir::prelude::*;
use stratir_dialect_std::func::FuncOp;

use super::analysis::{Decision, Plan};
use super::behaviour::{Behaviour, holds_tensors, is_tensor, tensors};
use super::contract::{Contracts, boundary_type};
use super::timeline::{Step, Timeline, only_branch_to};
use super::{BoundaryLayout, OneShotBufferize};
use crate::bufferization::flow::{branch_edges, edges, exits};
use crate::bufferization::interface::drop_results;
use crate::bufferization::lifetime::is_buffer;
use crate::bufferization::{Bufferizer, ToBufferOp, ToTensorOp};
use crate::tensor::ParallelInsertSliceOp;

struct Rewriting<'x, 'r, 'a> {
    rw: &'x mut Bufferizer<'r, 'a>,
    contracts: &'x mut Contracts,
    options: &'x OneShotBufferize,
    /// For each op that stays on tensors, the types of its operands.
    unknown: hashbrown::HashMap<Op, Vec<Type>>,
}

pub(super) fn rewrite(
    rw: &mut Bufferizer<'_, '_>,
    function: AnyFunction,
    timeline: &Timeline,
    plan: &Plan,
    contracts: &mut Contracts,
    options: &OneShotBufferize,
) -> Result<()> {
    let unknown = timeline.steps.iter().filter_map(|step| match *step {
        Step::Op(op, Behaviour::Unknown, _) => Some((op, op.operands(rw).types().collect())),
        _ => None,
    });
    let (unknown, nothing) = (unknown.collect(), Decision::default());
    let mut this = Rewriting { rw, contracts, options, unknown };
    this.start_function(function);
    for &step in &timeline.steps {
        match step {
            Step::Block(block, _) => this.start_block(block)?,
            Step::Op(op, Behaviour::Unconcerned, _) => this.retype_functions(op.results(this.rw).to_vec())?,
            Step::Op(op, behaviour, _) => {
                let decision = plan.get(&op).unwrap_or(&nothing);
                this.start_op(op, behaviour, decision)?;
                if op.region_count(this.rw) == 0 || op.has_trait::<IsolatedFromAbove>(this.rw) {
                    this.finish_op(op, behaviour, decision)?;
                }
            }
            Step::End(op, start) => {
                let Step::Op(_, behaviour, _) = timeline.steps[start] else {
                    unreachable!("an op starts with its own step")
                };
                this.finish_op(op, behaviour, plan.get(&op).unwrap_or(&nothing))?;
            }
            Step::Leave(region, _) => this.pass_to_joins(region)?,
        }
    }
    this.finish_function(function)
}

impl Rewriting<'_, '_, '_> {
    fn start_function(&mut self, function: AnyFunction) {
        let Some(contract) = self.contracts.get(&Op::from(function)) else { return };
        let were_tensors = function.result_types(self.rw).into_iter().map(|ty| is_tensor(self.rw, ty)).collect();
        self.rw.new_buffers.results.insert(function.into(), were_tensors);
        let arguments = function.body(self.rw).entry(self.rw).map(|entry| entry.arguments(self.rw).to_vec());
        arguments
            .into_iter()
            .flatten()
            .zip(&contract.inputs)
            .for_each(|(argument, &ty)| self.rw.set_type(argument, ty));
    }

    fn finish_function(&mut self, function: AnyFunction) -> Result<()> {
        let Some(contract) = self.contracts.get_mut(&Op::from(function)) else { return Ok(()) };
        let returns: Vec<_> = exits(self.rw, function.body(self.rw)).map(|(exit, _)| exit).collect();
        let infers =
            self.options.boundary == Some(BoundaryLayout::Inferred) && !contract.is_fixed && returns.len() == 1;
        for exit in returns {
            for (index, ty) in contract.outputs.iter_mut().enumerate() {
                let returned = exit.operand(self.rw, index);
                if infers {
                    *ty = returned.ty(self.rw);
                }
                convert_operand(self.rw, exit, index, *ty)?;
            }
        }
        let signature = FunctionType::new(self.rw, contract.inputs.clone(), contract.outputs.clone());
        function.expect_cast::<FuncOp>(self.rw).set_function_type(self.rw, signature.into());
        Ok(())
    }

    /// Gives the values that are functions on tensors the types of their counterparts.
    fn retype_functions(&mut self, values: Vec<Value>) -> Result<()> {
        for (value, layout) in values.into_iter().zip(self.options.boundary.into_iter().cycle()) {
            let ty = value.ty(self.rw);
            if ty.is::<FunctionType>(self.rw) && holds_tensors(self.rw, ty) {
                let ty = boundary_type(self.rw, ty, layout, false).map_err(|problem| self.rw.refusal(problem))?;
                self.rw.set_type(value, ty);
            }
        }
        Ok(())
    }

    /// Makes the users of a tensor that stays one use a buffer of it.
    fn open(&mut self, tensor: Value) -> Result<()> {
        if !tensor.is_unused(self.rw) {
            let ty = self.rw.buffer_type(
                tensor.ty(self.rw),
                self.options.unknown_layout == BoundaryLayout::Identity,
                None,
            )?;
            let opened = self.rw.create(ToBufferOp::build(tensor, ty).read_only(true));
            let buffer = opened.buffer(self.rw);
            self.rw.replace_uses_if(tensor, buffer, |_, used| used.op() != opened.into());
        }
        Ok(())
    }

    fn start_block(&mut self, block: Block) -> Result<()> {
        let arguments = block.arguments(self.rw).to_vec();
        let location = block.parent_op(self.rw).location(self.rw);
        self.rw.set_location(location);
        self.retype_functions(arguments.clone())?;
        let passed = only_branch_to(self.rw, block).map(|(branch, at)| {
            branch.operands(self.rw).slice(branch.successor_operands(self.rw)[at].clone()).to_vec()
        });
        for (from_end, argument) in arguments.into_iter().rev().enumerate() {
            let ty = argument.ty(self.rw);
            match passed.as_ref().and_then(|passed| passed.iter().nth_back(from_end)) {
                _ if !is_tensor(self.rw, ty) => {}
                Some(buffer) => self.rw.set_type_of(argument, *buffer),
                None if block.is_entry(self.rw) => {
                    self.rw.set_insertion_point(InsertPoint::Start(block));
                    self.open(argument)?;
                }
                None => self.make_dense(argument)?,
            }
        }
        Ok(())
    }

    fn make_dense(&mut self, tensor: Value) -> Result<()> {
        let ty = self.rw.buffer_type(tensor.ty(self.rw), true, None)?;
        self.rw.set_type(tensor, ty);
        Ok(())
    }

    /// Converts what the branches of a region pass, now that all its blocks have their types.
    fn pass_to_joins(&mut self, region: Region) -> Result<()> {
        let ir: &Ir = self.rw;
        let branches = region.blocks(ir).filter_map(|block| block.last_op(ir)?.interface::<AnyBranch>(ir));
        let mut passed = Vec::new();
        for branch in branches {
            for (block, operands) in branch_edges(ir, branch) {
                passed.extend(
                    operands.rev().zip(block.arguments(ir).types().rev()).map(|(index, ty)| (branch, index, ty)),
                );
            }
        }
        passed.into_iter().try_for_each(|(branch, index, ty)| convert_operand(self.rw, branch.into(), index, ty))
    }

    fn start_op(&mut self, op: Op, behaviour: Behaviour, decision: &Decision) -> Result<()> {
        for &(index, needs_elements) in &decision.copies {
            // Nothing but insertions may stand in the op that ends a trip.
            let end = op.parent_op(self.rw).filter(|_| op.is::<ParallelInsertSliceOp>(self.rw));
            let old = op.operand(self.rw, index);
            self.rw.before(end.unwrap_or(op));
            let new = self.rw.duplicate(old, needs_elements)?;
            self.rw.set_operand(op, index, new);
        }
        match behaviour {
            Behaviour::Described(described) => {
                for &(operand, _) in &decision.shared {
                    if let Some(argument) = described.argument_in(self.rw, operand) {
                        let buffer = op.operand(self.rw, operand);
                        self.rw.replace_all_uses(argument, buffer);
                    }
                }
            }
            Behaviour::Choice(holder) | Behaviour::Loop(holder) => {
                self.enter_regions(holder, behaviour, &decision.stays)?
            }
            _ => {}
        }
        Ok(())
    }

    fn enter_regions(&mut self, op: AnyRegionBranch, behaviour: Behaviour, stays: &[bool]) -> Result<()> {
        let passed = op.operands(self.rw).slice(op.entry_operands(self.rw)).to_vec();
        for region in 0..op.region_count(self.rw) {
            for (position, argument) in tensors(self.rw, op.inputs(self.rw, Flow::Region(region))).collect::<Vec<_>>() {
                if stays.get(position) == Some(&true) {
                    self.rw.replace_all_uses(argument, passed[position]);
                } else if matches!(behaviour, Behaviour::Choice(_)) {
                    self.rw.set_type_of(argument, passed[position]);
                } else {
                    self.make_dense(argument)?;
                }
            }
        }
        Ok(())
    }

    fn finish_op(&mut self, op: Op, behaviour: Behaviour, decision: &Decision) -> Result<()> {
        self.rw.before(op);
        self.retype_functions(op.results(self.rw).to_vec())?;
        self.rw.shared.clear();
        self.rw.shared.extend_from_slice(&decision.shared);
        self.rw.is_settled = decision.is_settled;
        match behaviour {
            // The loop makes these, once all that they insert has been copied.
            Behaviour::Described(_) if op.is::<ParallelInsertSliceOp>(self.rw) && !decision.is_settled => {}
            Behaviour::Described(described) => described.bufferize(self.rw)?,
            Behaviour::Destinations => drop_results(op, self.rw),
            Behaviour::Call(call, callee) => self.finish_call(call, callee, decision)?,
            Behaviour::Choice(holder) => self.finish_choice(holder)?,
            Behaviour::Loop(holder) => self.finish_loop(holder, &decision.stays)?,
            Behaviour::Unknown => self.keep_on_tensors(op)?,
            Behaviour::Unconcerned | Behaviour::Branch(_) | Behaviour::Exit | Behaviour::Return => {}
        }
        Ok(())
    }

    fn keep_on_tensors(&mut self, op: Op) -> Result<()> {
        for (index, ty) in self.unknown[&op].clone().into_iter().enumerate() {
            let buffer = op.operand(self.rw, index);
            if is_tensor(self.rw, ty) {
                let opened = buffer.defined_by::<ToBufferOp>(self.rw).map(|opened| opened.tensor(self.rw));
                let tensor = opened.unwrap_or_else(|| self.rw.create(ToTensorOp::build(buffer, ty)).result(self.rw));
                self.rw.set_operand(op, index, tensor);
            }
        }
        self.rw.set_insertion_point(InsertPoint::After(op));
        tensors(self.rw, op.results(self.rw))
            .collect::<Vec<_>>()
            .into_iter()
            .try_for_each(|(_, tensor)| self.open(tensor))
    }

    fn finish_call(&mut self, call: AnyCall, callee: Option<Op>, decision: &Decision) -> Result<()> {
        let (op, rw) = (Op::from(call), &mut *self.rw);
        let (inputs, outputs) = match callee.map(|callee| &self.contracts[&callee]) {
            Some(contract) => (contract.inputs.clone(), contract.outputs.clone()),
            None => {
                let signature = op.operand(rw, 0).ty_as::<FunctionType>(rw);
                (signature.inputs(rw).to_vec(), signature.results(rw).to_vec())
            }
        };
        let originals = op.operands(rw).to_vec();
        call.argument_operands(rw).zip(inputs).try_for_each(|(index, ty)| convert_operand(rw, op, index, ty))?;
        for (result, ty) in op.results(rw).to_vec().into_iter().zip(outputs) {
            if is_tensor(rw, result.ty(rw)) {
                rw.set_type(result, ty);
                rw.new_buffers.values.insert(result);
            }
        }
        rw.set_insertion_point(InsertPoint::After(op));
        for &(operand, result) in &decision.shared {
            let (original, given, result) = (originals[operand], op.operand(rw, operand), op.result_at(rw, result));
            let is_cast = given
                .defined_by::<stratir_dialect_std::memref::CastOp>(rw)
                .is_some_and(|cast| cast.source(rw) == original);
            if !is_cast && Behaviour::Call(call, callee).usage(rw, op, operand, self.contracts).writes() {
                // The callee has updated a copy that has its layout.
                rw.copy(given, original);
            }
            rw.replace_all_uses(result, original);
        }
        Ok(())
    }

    fn finish_choice(&mut self, op: AnyRegionBranch) -> Result<()> {
        let rw = &mut *self.rw;
        let is_last = |edge: &crate::bufferization::flow::Edge| {
            edge.receivers.first().is_some_and(|first| first.defining_op(rw).is_some())
        };
        let edges: Vec<_> = edges(rw, op).into_iter().filter(is_last).collect();
        let mut is_dropped = vec![false; op.results(rw).len()];
        for (position, result) in tensors(rw, op.results(rw)).collect::<Vec<_>>() {
            let buffers: Vec<_> =
                edges.iter().map(|edge| edge.sender.operand(rw, edge.operands.start + position)).collect();
            let is_outside =
                |buffer: &&Value| !buffer.block(rw).is_some_and(|block| op.contains(rw, block.parent_op(rw)));
            let only = buffers.first().filter(|&first| buffers.iter().all(|buffer| buffer == first)).filter(is_outside);
            if let Some(&only) = only.filter(|_| op.entry_operands(rw).is_empty()) {
                rw.replace_all_uses(result, only);
                is_dropped[position] = true;
                continue;
            }
            let ty = rw.common_type(result.ty(rw), &buffers)?;
            rw.set_type(result, ty);
            edges.iter().try_for_each(|edge| convert_operand(rw, edge.sender, edge.operands.start + position, ty))?;
        }
        drop_carried(rw, op, &is_dropped);
        Ok(())
    }

    fn finish_loop(&mut self, op: AnyRegionBranch, stays: &[bool]) -> Result<()> {
        let passed = op.operands(self.rw).slice(op.entry_operands(self.rw)).to_vec();
        for (position, result) in tensors(self.rw, op.results(self.rw)).collect::<Vec<_>>() {
            if stays.get(position) == Some(&true) {
                self.rw.replace_all_uses(result, passed[position]);
            } else {
                self.make_dense(result)?;
            }
        }
        for edge in edges(self.rw, op) {
            for (index, &receiver) in edge.operands.clone().zip(&edge.receivers) {
                let ty = receiver.ty(self.rw);
                convert_operand(self.rw, edge.sender, index, ty)?;
            }
        }
        drop_carried(self.rw, op, stays);
        Ok(())
    }
}

/// Makes an operand a memref of this type, if that is one.
fn convert_operand(rw: &mut Bufferizer<'_, '_>, op: Op, index: usize, ty: Type) -> Result<()> {
    let old = op.operand(rw, index);
    if old.ty(rw) != ty && is_buffer(old, rw) && AnyMemRef::accepts(ty, rw) {
        rw.before(op);
        let new = rw.convert(old, ty)?;
        rw.set_operand(op, index, new);
    }
    Ok(())
}

/// Removes the values at some positions from all that an op and its regions pass and receive.
fn drop_carried(rw: &mut Rewriter<'_>, op: AnyRegionBranch, is_dropped: &[bool]) {
    if !is_dropped.contains(&true) {
        return;
    }
    let from = |first: usize| move |index: usize| index >= first && is_dropped.get(index - first) == Some(&true);
    let entry = op.entry_operands(rw);
    for (index, region) in op.regions(rw).enumerate().collect::<Vec<_>>() {
        exits(rw, region)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(exit, operands)| rw.erase_operands(exit, from(operands.start)));
        if let Some(block) = region.entry(rw).filter(|_| !entry.is_empty()) {
            rw.erase_arguments(block, from(op.own_arguments(rw, index)));
        }
    }
    rw.erase_operands(op, |index| entry.contains(&index) && from(entry.start)(index));
    rw.erase_results(op, from(0));
}
