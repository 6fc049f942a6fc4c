//! The order of the inliner's work.
//!
//! Functions are taken in waves, each of which calls only earlier waves, apart from cycles. In a wave, bodies are
//! copied on one thread, so the budget is spent in a fixed order, and then simplified on all threads.

use hashbrown::HashMap;

use super::body::has_cost;
use super::{Inline, InlineBody, InlineCandidate};
use crate::analysis::{CallGraph, DataLayout};
use crate::builtin::{FusedLoc, SymbolRefAttr};
use crate::interfaces::{AnyCall, AnyFunction, AnyInlinableCall, AnyInlinableFunction, Callee, InlinePreference};
use crate::ir::Descendants;
use crate::pass::PassContext;
use crate::{Ir, Location, Op, Result, Rewriter, SymbolTable, parallel};

/// In a cycle some calls must stay. Those to larger functions than this are the first to, as they gain least.
const LARGEST_IN_CYCLE: usize = 120;

#[derive(Default)]
struct State {
    /// How many references to the function there are.
    uses: usize,
    /// Whether some call to it may be inlined.
    is_wanted: bool,
    /// Its calls that may be inlined, with their callees.
    calls: Vec<(AnyCall, usize, InlinePreference)>,
    /// There once the function is finished, if it is wanted and can be inlined.
    body: Option<InlineBody>,
    depth: usize,
    /// How many ops are in it once it is finished, if the pass has a bound on that.
    op_count: usize,
}

struct Driver<'a> {
    pass: &'a Inline,
    graph: &'a CallGraph,
    states: Vec<State>,
    layouts: HashMap<Option<Op>, DataLayout>,
    /// The program's size before the first sweep.
    size: usize,
    growth: usize,
}

pub(super) fn run(pass: &Inline, context: &mut PassContext<'_>) -> Result<()> {
    pass.simplifiers.check(context)?;
    let (mut first_size, mut growth) = (None, 0);
    for _ in 0..pass.most_sweeps {
        let (graph, before) = (CallGraph::new(context, context.op()), context.revision());
        let state = |&function| State { uses: graph.reference_count(function), ..State::default() };
        let states = graph.functions().iter().map(state).collect();
        let mut driver = Driver { pass, graph: &graph, states, layouts: HashMap::new(), size: 0, growth };
        let waves = driver.plan(context);
        driver.size = *first_size.get_or_insert(driver.size);
        waves.into_iter().try_for_each(|wave| driver.run_wave(context, wave))?;
        growth = driver.growth;
        if context.revision() == before {
            break;
        }
    }
    Ok(())
}

fn may_be_optimized(ir: &Ir, function: AnyFunction) -> bool {
    function.interface::<AnyInlinableFunction>(ir).is_none_or(|function| function.may_be_optimized(ir))
}

/// The functions of the graph that `function` refers to, once for each reference, as the graph counts them.
fn references(ir: &Ir, graph: &CallGraph, function: Op) -> Vec<usize> {
    let (mut found, mut ops) = (Vec::new(), Descendants::of_op(ir, function));
    let Some(table) = SymbolTable::around(ir, function) else { return found };
    let mut next = Some(function);
    while let Some(op) = next {
        let targets = op.symbol_references(ir).into_iter().filter_map(|reference| table.resolve(ir, reference));
        found.extend(targets.filter_map(|target| graph.index(target)));
        if SymbolTable::of(ir, op).is_some() {
            ops.skip_inside();
        }
        next = ops.next();
    }
    found
}

fn examine(
    ir: &Ir,
    graph: &CallGraph,
    table: Option<SymbolTable>,
    op: Op,
) -> Option<(AnyCall, usize, InlinePreference)> {
    let (inlinable, call) = (op.interface::<AnyInlinableCall>(ir)?, op.interface::<AnyCall>(ir)?);
    let Callee::Symbol(reference) = call.called(ir) else { return None };
    let callee = table?.resolve(ir, reference)?;
    let index = graph.index(callee)?;
    let preference = match inlinable.call_preference(ir) {
        InlinePreference::Neutral => callee.interface::<AnyInlinableFunction>(ir)?.function_preference(ir),
        // A mere hint does not outweigh what the callee demands.
        InlinePreference::Hint => match callee.interface::<AnyInlinableFunction>(ir)?.function_preference(ir) {
            InlinePreference::Neutral => InlinePreference::Hint,
            demand => demand,
        },
        demand => demand,
    };
    let has_body = !graph.functions()[index].body(ir).is_empty(ir);
    (preference != InlinePreference::Never && has_body).then_some((call, index, preference))
}

impl Driver<'_> {
    /// Finds the calls that may be inlined, and sorts the functions that take part into waves.
    fn plan(&mut self, ir: &Ir) -> Vec<Vec<usize>> {
        let graph = self.graph;
        let survey = |(): &mut (), function: AnyFunction| {
            let (table, is_open) = (SymbolTable::around(ir, function), may_be_optimized(ir, function));
            let (mut size, mut calls) = (0, Vec::new());
            for op in Descendants::in_unit(ir, function.into()) {
                size += usize::from(has_cost(ir, op));
                calls.extend(
                    examine(ir, graph, table, op).filter(|found| is_open || found.2 == InlinePreference::Always),
                );
            }
            (size, calls)
        };
        let (sizes, calls): (Vec<_>, Vec<_>) =
            parallel::map(ir, graph.functions().into(), || (), survey).into_iter().unzip();
        self.states.iter_mut().zip(calls).for_each(|(state, calls)| state.calls = calls);
        let mut heights = vec![0; self.states.len()];
        self.size = sizes.iter().sum();
        let component = |index: usize| graph.component_index(graph.functions()[index]);
        for (caller, state) in self.states.iter_mut().enumerate() {
            let is_small = |callee: usize| self.pass.enters_cycles && sizes[callee] <= LARGEST_IN_CYCLE;
            state.calls.retain(|&(_, callee, _)| component(callee) != component(caller) || is_small(callee));
        }
        for caller in self.callees_first() {
            for callee in self.states[caller].calls.iter().map(|call| call.1).collect::<Vec<_>>() {
                self.states[callee].is_wanted = true;
                heights[caller] = heights[caller].max(heights[callee] + 1);
            }
        }
        let mut waves = vec![Vec::new(); heights.iter().max().map_or(0, |most| most + 1)];
        for (index, state) in self.states.iter().enumerate() {
            if state.is_wanted || !state.calls.is_empty() || self.is_simplified_anyway(ir, index) {
                waves[heights[index]].push(index);
            }
        }
        waves
    }

    /// Orders the functions by a depth-first search, and forgets each call that closes a cycle.
    fn callees_first(&mut self) -> Vec<usize> {
        let count = self.states.len();
        let (mut order, mut is_seen, mut is_done) = (Vec::new(), vec![false; count], vec![false; count]);
        // Each function, and whether its callees have been pushed.
        let mut pending: Vec<_> = (0..count).rev().map(|index| (index, false)).collect();
        while let Some((index, is_entered)) = pending.pop() {
            let calls = &mut self.states[index].calls;
            if is_entered {
                calls.retain(|call| is_done[call.1]);
                is_done[index] = true;
                order.push(index);
            } else if !std::mem::replace(&mut is_seen[index], true) {
                pending.push((index, true));
                pending.extend(calls.iter().map(|call| (call.1, false)));
            }
        }
        order
    }

    /// A further sweep is for the calls that simplifying makes direct, and those may be in any function.
    fn is_simplified_anyway(&self, ir: &Ir, index: usize) -> bool {
        (self.pass.simplifiers.are_for_all() || self.pass.most_sweeps > 1)
            && !self.graph.functions()[index].body(ir).is_empty(ir)
    }

    fn count_ops(&self, ir: &Ir, function: Op) -> usize {
        self.pass.largest_percent.map_or(0, |_| Descendants::in_unit(ir, function).count())
    }

    fn run_wave(&mut self, context: &mut PassContext<'_>, wave: Vec<usize>) -> Result<()> {
        let (graph, pass) = (self.graph, self.pass);
        let (mut touched, mut released) = (Vec::new(), Vec::new());
        for index in wave {
            let function = graph.functions()[index];
            if !function.is_live(context) {
                continue;
            }
            let chosen = self.choose(context, index);
            if chosen.is_empty() && !self.states[index].is_wanted && !self.is_simplified_anyway(context, index) {
                continue;
            }
            released.extend(references(context, graph, function.into()));
            touched.push(Op::from(function));
            for (call, callee) in self.in_fastest_order(context, chosen) {
                let State { body, depth, .. } = &self.states[callee];
                if pass.names_callees {
                    name_callee(context, call, graph.functions()[callee]);
                }
                let Some(body) = body.as_ref().filter(|body| body.replace(context, call)) else { continue };
                context.count("calls-inlined", 1);
                if body.size() > 0 {
                    self.states[index].depth = self.states[index].depth.max(depth + 1);
                }
            }
        }
        let held = context.for_each_of(&touched, |context| {
            if context.op().interface(context).is_some_and(|function| may_be_optimized(context, function)) {
                pass.simplifiers.run(context)?;
            }
            Ok(references(context, graph, context.op()))
        })?;
        held.into_iter().flatten().for_each(|target| self.states[target].uses += 1);
        self.release(context, released);
        for op in touched {
            let Some(index) = graph.index(op).filter(|&index| self.states[index].is_wanted && op.is_live(context))
            else {
                continue;
            };
            let layout = self.layouts.entry(op.parent_op(context)).or_insert_with(|| DataLayout::of(context, op));
            self.states[index].body = InlineBody::of(context, layout, graph.functions()[index]);
            self.states[index].op_count = self.count_ops(context, op);
        }
        Ok(())
    }

    /// The calls to inline into one function, in source order.
    fn choose(&mut self, ir: &Ir, caller: usize) -> Vec<(AnyCall, usize)> {
        let (function, calls) = (self.graph.functions()[caller], std::mem::take(&mut self.states[caller].calls));
        let (mut chosen, mut caller_stack_size) = (Vec::new(), 0);
        if calls.is_empty() {
            return chosen;
        }
        let mut caller_size = Descendants::in_unit(ir, function.into()).filter(|&op| has_cost(ir, op)).count();
        let caller_is_recursive = self.graph.is_recursive(function);
        let caller_op_count = self.count_ops(ir, function.into()).max(1);
        for (call, callee, preference) in calls {
            let State { body: Some(ref body), uses, depth, op_count, .. } = self.states[callee] else { continue };
            let is_too_large = |percent: usize| percent == 0 || op_count * 100 / caller_op_count > percent;
            if preference != InlinePreference::Always && self.pass.largest_percent.is_some_and(is_too_large) {
                continue;
            }
            let is_last_use = uses == 1 && body.function().is_discardable(ir);
            let candidate = InlineCandidate {
                call,
                body,
                preference,
                is_last_use,
                depth,
                caller_size,
                caller_stack_size,
                caller_is_recursive,
            };
            let growth = if is_last_use { 0 } else { body.size().saturating_sub(1) };
            let policy = &self.pass.policy;
            if (growth == 0 || self.growth + growth <= policy.growth_limit(self.size, preference))
                && body.can_replace(ir, call)
                && policy.should_inline(ir, &candidate)
            {
                self.growth += growth;
                caller_size += body.size();
                caller_stack_size = body.stack_size().saturating_add(caller_stack_size);
                chosen.push((call, callee));
            }
        }
        chosen
    }

    /// From last to first, so that no block is split twice. But calls that hand their uses on to an operand come first,
    /// each after those that define its operands, so that no use is moved twice.
    fn in_fastest_order(&self, ir: &Ir, mut calls: Vec<(AnyCall, usize)>) -> Vec<(AnyCall, usize)> {
        let hands_on = |callee: usize| self.states[callee].body.as_ref().is_some_and(|body| body.returns_argument(ir));
        let early: Vec<_> = calls.extract_if(.., |&mut (_, callee)| hands_on(callee)).collect();
        let mut unplaced: HashMap<Op, _> = early.iter().map(|&entry| (entry.0.into(), entry)).collect();
        // Each op, with its entry once the ops that it waits for are above it.
        let mut pending: Vec<_> = early.iter().map(|entry| (Op::from(entry.0), None)).collect();
        let mut order = Vec::new();
        while let Some((op, ready)) = pending.pop() {
            order.extend(ready);
            if let Some(entry) = unplaced.remove(&op) {
                pending.push((op, Some(entry)));
                pending.extend(op.operands(ir).filter_map(|operand| Some((operand.defining_op(ir)?, None))));
            }
        }
        order.extend(calls.into_iter().rev());
        order
    }

    /// Takes one use from each of these functions, and erases those that are left with none.
    fn release(&mut self, context: &mut PassContext<'_>, mut released: Vec<usize>) {
        while let Some(index) = released.pop() {
            let (function, state) = (self.graph.functions()[index], &mut self.states[index]);
            state.uses -= 1;
            if state.uses == 0 && function.is_discardable(context) && !function.body(context).is_empty(context) {
                *state = State::default();
                released.extend(references(context, self.graph, function.into()));
                context.erase(function);
                context.count("functions-erased", 1);
            }
        }
    }
}

/// A callee whose location has metadata is named by that, as it is by LLVM's debug information.
fn name_callee(rewriter: &mut Rewriter<'_>, call: AnyCall, callee: AnyFunction) {
    let is_described =
        callee.location(rewriter).cast::<FusedLoc>(rewriter).is_some_and(|own| own.metadata(rewriter).is_some());
    let (place, name) = (call.location(rewriter), Op::from(callee).symbol_name(rewriter));
    if let Some(name) = name.filter(|_| place != Location::UNKNOWN && !is_described) {
        let named = FusedLoc::new(rewriter, Some(SymbolRefAttr::new(rewriter, name, []).into()), [place]);
        rewriter.set_op_location(call, named.into());
    }
}
