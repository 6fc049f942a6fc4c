//! Structured control flow, and calls.

use naga::{Statement, SwitchCase, SwitchValue};
use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_dialects::{func, gpu, memref, scf};

use super::survey::Node;
use super::{Lowered, Rules, Translator, Val, one, ops};
use crate::code::{Expr, PAIR, Variable};
use crate::layout::is_reference;
use crate::number::Int;

/// WGSL allows 127 levels of braces, and one op may need a few of its own.
pub(super) const MAX_DEPTH: usize = 120;

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add(ops![scf::IfOp], Translator::choice);
    rules.add(ops![scf::IndexSwitchOp], Translator::switch);
    rules.add(ops![scf::ForOp], Translator::counted_loop);
    rules.add(ops![scf::WhileOp], Translator::general_loop);
    rules.add(ops![scf::ExecuteRegionOp, memref::AllocaScopeOp], |this, op| {
        this.region(op.region_at(this.ir, 0), Vec::new())
    });
    rules.add(ops![func::CallOp], Translator::call);
    rules.add(ops![arith::SelectOp], Translator::select);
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

/// How a loop counts.
struct Counting<'t> {
    /// The lower bound, the upper bound and the step, in the type of the counter.
    bounds: [Int<'t>; 3],
    is_signed: bool,
    may_wrap: bool,
    /// Makes the counter what the body takes.
    to_value: fn(Int<'t>) -> Expr<'t>,
}

impl<'t> Counting<'t> {
    fn new(bounds @ [_, upper, step]: [Expr<'t>; 3], width: u32, is_signed: bool) -> Self {
        let is_low = |number: Expr<'t>| number.known().is_some_and(|bits| bits < (1 << (width - 1)) / 2);
        let may_wrap = step.known() != Some(1) && !(is_low(upper) && is_low(step));
        Self { bounds: bounds.map(|bound| Int::new(bound, width)), is_signed, may_wrap, to_value: Int::value }
    }

    /// The counter is one word if both bounds fit that.
    fn of_indices(bounds @ [lower, upper, step]: [Expr<'t>; 3], is_signed: bool, is_narrow: bool) -> Self {
        // A step is positive, and one that does not fit a word ends the loop at once.
        let is_word = is_narrow || is_signed && step.fits_signed();
        let short_step = if is_word { step.low() } else { step.words()[1].eq(0).select(step.low(), u64::MAX) };
        let words = [lower.low(), upper.low(), short_step];
        if lower.fits_unsigned() && upper.fits_unsigned() {
            let counting = Self::new(words, 32, false);
            return match upper.fits_signed() {
                true if step.fits_signed() && step.fits_unsigned() => {
                    Self { may_wrap: false, to_value: |counter| counter.bits.small(), ..counting }
                }
                true => Self { to_value: |counter| counter.bits.small(), ..counting },
                false => Self { to_value: |counter| counter.bits.convert(PAIR), ..counting },
            };
        }
        if is_narrow || is_signed && lower.fits_signed() && upper.fits_signed() {
            return Self { to_value: |counter| counter.bits.sign_extended(), ..Self::new(words, 32, is_signed) };
        }
        Self::new(bounds, 64, is_signed)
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
            let leaves = self.layouts.leaves(ty)?;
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

    /// A word to switch on, and its value for each case.
    fn switch_labels(&self, op: scf::IndexSwitchOp) -> (Expr<'t>, Vec<u32>) {
        let (flag, numbers) = (self.scalar(op.operand(self.ir, 0)), op.cases(self.ir));
        if flag.fits_signed() && numbers.iter().all(|&number| i32::try_from(number).is_ok()) {
            return (flag.low(), numbers.iter().map(|&number| number as u32).collect());
        }
        let labels: Vec<u32> = (1..).take(numbers.len()).collect();
        let selector = labels.iter().zip(numbers).rfold(self.code.word(0), |other, (&label, number)| {
            let number = if self.indices.is_narrow { (number as i32).into() } else { number };
            flag.eq(self.index(number)).select(self.code.word(label.into()), other)
        });
        (selector, labels)
    }

    fn switch(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, code, merge) = (self.ir, self.code, self.merge(op.results(self.ir))?);
        let (mut cases, (selector, labels)) =
            (Vec::new(), self.switch_labels(op.expect_cast::<scf::IndexSwitchOp>(self.ir)));
        for (index, region) in op.regions(ir).enumerate() {
            let value = index.checked_sub(1).map_or(SwitchValue::Default, |index| SwitchValue::U32(labels[index]));
            // In text, the switch and the case each have their braces.
            let (_, body) = code.block(|| self.arm(region, &merge));
            cases.push(SwitchCase { value, body: body?, fall_through: false });
        }
        cases.rotate_left(1);
        code.push(Statement::Switch { selector: selector.handle(), cases });
        Ok(merge.read())
    }

    fn counted_loop(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, code, operands) = (self.ir, self.code, self.operands(op));
        let (width, is_signed) =
            (self.kind(op.operand(ir, 0))?.width(), !op.expect_cast::<scf::ForOp>(self.ir).is_unsigned(ir));
        let bounds = [0, 1, 2].map(|index| operands[index].lanes[0]);
        let Counting { bounds: [lower, upper, step], is_signed, may_wrap, to_value } = match bounds[0].scalar() {
            PAIR => Counting::of_indices(bounds, is_signed, self.indices.is_narrow),
            _ => Counting::new(bounds, width, is_signed),
        };
        let (counter, merge) = (code.variable_with(lower.bits), self.merge(op.results(ir))?);
        self.assign(&merge, &operands[3..]);
        let (body, current) = code.block(|| {
            let current = lower.with(counter.get());
            code.break_unless(current.is_less(upper, is_signed));
            let arguments = [to_value(current).into()].into_iter().chain(merge.read()).collect();
            let next = self.nested(true, |this| this.region(op.region_at(ir, 0), arguments))?;
            self.assign(&merge, &next);
            Lowered::Ok(current)
        });
        let current = current?;
        let (continuing, ()) = code.block(|| {
            // A step that would pass the end stops there, so the counter never wraps.
            let (next, left) = (current.plus(step).bits, current.with(upper.bits - current.bits));
            counter.set(if may_wrap { step.is_less(left, false).select(next, upper.bits) } else { next });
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
        self.layouts.of(self.result_type(op))?;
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
