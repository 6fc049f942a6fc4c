//! Structured control flow, and calls.

use naga::{Statement, SwitchCase, SwitchValue};
use stratir::builtin::IndexType;
use stratir::prelude::*;
use stratir_dialects::{func, gpu, memref, scf};

use super::survey::Node;
use super::{Lowered, Rules, Translator, Val, one};
use crate::code::Variable;
use crate::layout::is_reference;
use crate::number::Int;

/// WGSL allows 127 levels of braces, and one op may need a few of its own.
const MAX_DEPTH: usize = 120;

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add("scf.if", Translator::choice);
    rules.add("scf.index_switch", Translator::switch);
    rules.add("scf.for", Translator::counted_loop);
    rules.add("scf.while", Translator::general_loop);
    rules.add("scf.execute_region memref.alloca_scope", |this, op| this.region(op.region_at(this.ir, 0), Vec::new()));
    rules.add("func.call", Translator::call);
    rules.add("arith.select", Translator::select);
}

pub(super) fn check_terminator(ir: &Ir, op: Op) -> Lowered {
    let ends_region = op.is::<scf::YieldOp>(ir)
        || op.is::<scf::ConditionOp>(ir)
        || op.is::<func::ReturnOp>(ir)
        || op.is::<gpu::ReturnOp>(ir)
        || op.is::<memref::AtomicYieldOp>(ir)
        || op.is::<memref::AllocaScopeReturnOp>(ir);
    match op.successors(ir).len() {
        0 if ends_region => Ok(()),
        0 => Err("shaders have no such op".into()),
        _ => Err("it is part of a block graph, and shaders need structured control flow, such as `scf`".into()),
    }
}

/// Variables for values that come from more than one place.
struct Merge<'t>(Vec<(Vec<Variable<'t>>, Option<Node>)>);

impl<'t> Merge<'t> {
    fn read(&self) -> Vec<Val<'t>> {
        let read = |(lanes, node): &(Vec<Variable<'t>>, _)| Val {
            lanes: lanes.iter().map(|lane| lane.get()).collect(),
            node: *node,
        };
        self.0.iter().map(read).collect()
    }
}

impl<'t> Translator<'t> {
    fn merge(&mut self, values: Values<'_>) -> Lowered<Merge<'t>> {
        let slots = values.types().map(|ty| {
            let leaves = self.layouts.leaves((ty, false))?;
            let lanes = leaves.iter().map(|(_, kind)| self.code.variable(kind.scalar())).collect();
            Ok((lanes, is_reference(self.ir, ty).then(|| self.survey.add(None))))
        });
        slots.collect::<Lowered<_>>().map(Merge)
    }

    /// The values are already read, so the order of the stores does not matter.
    fn assign(&mut self, merge: &Merge<'t>, values: &[Val<'t>]) {
        for ((variables, node), value) in merge.0.iter().zip(values) {
            variables.iter().zip(&value.lanes).for_each(|(variable, &lane)| variable.set(lane));
            if let Some((merged, source)) = node.zip(value.node) {
                self.survey.join(merged, source);
            }
        }
    }

    /// Translates what may be skipped, or if it `repeats`, run again.
    pub(super) fn nested<T>(&mut self, repeats: bool, fill: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        if self.code.depth() > MAX_DEPTH {
            return Err(format!("control flow in a shader can be at most {MAX_DEPTH} levels deep").into());
        }
        let opening = self.survey.enter(repeats);
        let result = fill(self)?;
        self.survey.leave(opening);
        Ok(result)
    }

    fn arm(&mut self, region: Region, merge: &Merge<'t>) -> Lowered<naga::Block> {
        let (block, results) = self.code.block(|| {
            let results = self.nested(false, |this| this.region(region, Vec::new()));
            results.map(|results| self.assign(merge, &results))
        });
        results.map(|()| block)
    }

    fn choice(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, merge) = (self.ir, self.merge(op.results(self.ir))?);
        let (accept, reject) = (self.arm(op.region_at(ir, 0), &merge)?, self.arm(op.region_at(ir, 1), &merge)?);
        self.code.branch(self.scalar(op.operand(ir, 0)), accept, reject);
        Ok(merge.read())
    }

    fn switch(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, code, merge) = (self.ir, self.code, self.merge(op.results(self.ir))?);
        let (mut cases, numbers) = (Vec::new(), scf::IndexSwitchOp::from_unchecked(op).cases(ir));
        for (index, region) in op.regions(ir).enumerate() {
            let number = index.checked_sub(1).map(|index| self.index(numbers[index])).transpose()?;
            let value =
                number.and_then(|number| number.known()).map_or(SwitchValue::Default, |n| SwitchValue::U32(n as u32));
            // In text, the switch and the case each have their braces.
            cases.push(SwitchCase { value, body: code.block(|| self.arm(region, &merge)).1?, fall_through: false });
        }
        cases.rotate_left(1);
        code.push(Statement::Switch { selector: self.scalar(op.operand(ir, 0)).handle(), cases });
        Ok(merge.read())
    }

    fn counted_loop(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, code, operands) = (self.ir, self.code, self.operands(op));
        let (width, is_signed) =
            (self.kind(op.operand(ir, 0))?.width(), !scf::ForOp::from_unchecked(op).is_unsigned(ir));
        let [lower, upper, step] = [0, 1, 2].map(|index| Int::new(operands[index].lanes[0], width));
        let (counter, merge) = (code.variable_with(lower.bits), self.merge(op.results(ir))?);
        self.assign(&merge, &operands[3..]);
        let (body, current) = code.block(|| {
            let current = lower.with(counter.get());
            code.break_unless(current.is_less(upper, is_signed));
            let arguments = [current.value().into()].into_iter().chain(merge.read()).collect();
            let next = self.nested(true, |this| this.region(op.region_at(ir, 0), arguments))?;
            self.assign(&merge, &next);
            Lowered::Ok(current)
        });
        let current = current?;
        // A step past the end does not overflow the host's `index`, so it must not wrap here.
        let is_safe = |bound: Int<'t>| bound.bits.known().is_some_and(|bound| bound < 1 << 30);
        let may_wrap = op.operand(ir, 0).ty(ir).is::<IndexType>(ir)
            && step.bits.known() != Some(1)
            && !(is_safe(upper) && is_safe(step));
        let (continuing, ()) = code.block(|| {
            let next = current.plus(step).bits;
            counter.set(if may_wrap { step.bits.lt(upper.bits - current.bits).select(next, upper.bits) } else { next });
        });
        code.push(Statement::Loop { body, continuing, break_if: None });
        Ok(merge.read())
    }

    fn general_loop(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, code, inits) = (self.ir, self.code, self.operands(op));
        let (carried, results) = (self.merge(op.operands(ir))?, self.merge(op.results(ir))?);
        self.assign(&carried, &inits);
        let earlier_allocas = self.survey.allocas.len();
        code.repeat(|| {
            self.nested(true, |this| {
                let mut passed = this.region(op.region_at(ir, 0), carried.read())?;
                let condition = passed.remove(0).lanes[0];
                this.assign(&results, &passed);
                code.break_unless(condition);
                let next = this.nested(false, |this| this.region(op.region_at(ir, 1), passed))?;
                this.assign(&carried, &next);
                Ok(())
            })
        })?;
        if carried.0.iter().filter_map(|slot| slot.1).any(|node| self.survey.may_reach_alloca(node, earlier_allocas)) {
            return Err("it carries memory that it allocates into its next trip, and shaders have no stack".into());
        }
        Ok(results.read())
    }

    fn call(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let ir = self.ir;
        let callee = op.interface::<AnyCall>(ir).and_then(|call| call.resolve(ir)).ok_or("its callee is not found")?;
        let body = callee.regions(ir).next().filter(|body| !body.is_empty(ir)).ok_or("its callee has no body")?;
        if !self.calls_in_progress.insert(callee) {
            return Err("the call is recursive, and shaders have no stack".into());
        }
        let results = self.region(body, self.operands(op))?;
        self.calls_in_progress.remove(&callee);
        Ok(results)
    }

    fn select(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        self.layouts.of((self.result_type(op), false))?;
        let [conditions, accept, reject] = [0, 1, 2].map(|index| self.operand(op, index));
        let node = accept.node.zip(reject.node).map(|(first, second)| {
            let merged = self.survey.add(None);
            [first, second].into_iter().for_each(|source| self.survey.join(merged, source));
            merged
        });
        let choices = accept.lanes.into_iter().zip(reject.lanes).zip(conditions.lanes.into_iter().cycle());
        one(Val {
            lanes: choices.map(|((accept, reject), condition)| condition.select(accept, reject)).collect(),
            node,
        })
    }
}
