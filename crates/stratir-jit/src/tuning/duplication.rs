//! Copies a short block that ends in a test onto some of the edges that lead to it.
//!
//! - On the way into a loop, this leaves the original test at the bottom, so that a trip takes one branch and not two.
//! - On the way back of a short loop over vectors, this makes each trip do the work of several.
//! - On an edge that passes a constant or a comparison to the test, the optimiser then decides it or fuses the two.
//!
//! The original and the copy both define what later blocks use. So each such value is first made a parameter of the
//! blocks that the original immediately dominates: those are the only places where the two definitions can meet.

use cranelift_codegen::Context;
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, BlockArg, Function, Inst, InstructionData, Opcode, Value, ValueDef};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{copy_place, definition, immediate, terminator};

/// How many instructions are copied into a loop's entry, and onto any other edge. Constants count too.
const LONGEST_HEADER: usize = 24;
const LONGEST_TEST: usize = 8;

/// An unrolled loop has at most this many instructions, and this many copies of its body.
const LONGEST_UNROLLED: usize = 80;
const MOST_UNROLLED: usize = 4;

/// These bounds keep the work linear, whatever the shape of the function.
const MOST_NEIGHBOURS: usize = 16;
const MOST_PARAMETERS: usize = 64;
const STEPS_PER_INSTRUCTION: usize = 8;

/// A branch, and the index of one of its destinations.
type Edge = (Inst, usize);

/// The context's graph, dominators and loops must be up to date, and are not afterwards.
pub(super) fn duplicate_tests(context: &mut Context) {
    let mut chosen: Vec<_> =
        context.domtree.cfg_rpo().filter_map(|&block| Some((block, copies(context, block)?))).collect();
    if chosen.is_empty() {
        return;
    }
    let Context { func: function, cfg, domtree, .. } = context;
    let mut closer = Closer::new(function, cfg, domtree, chosen.iter().map(|each| each.0).collect());
    chosen.retain(|&(block, _)| closer.close(block));
    // From the last, so that a copy of an earlier block also leads to the copies of later ones.
    for (block, groups) in chosen.into_iter().rev() {
        for edges in groups {
            let copy = copy_block(function, block);
            for (branch, index) in edges {
                redirect(function, (branch, index), copy);
            }
        }
    }
}

/// Gives whether it changed the function. The context's analyses must be up to date, and then no longer are.
pub(super) fn unroll_vector_loops(context: &mut Context) -> bool {
    let Context { func: function, cfg, domtree, .. } = context;
    let describe = |&block: &Block| {
        let is_test = function.dfg.insts[terminator(function, block)].opcode() == Opcode::Brif;
        let back = function.block_successors(block).position(|next| is_test && next == block)?;
        let has_vector = defined_in(function, block).any(|value| function.dfg.value_type(value).is_vector());
        let count = (LONGEST_UNROLLED / function.layout.block_insts(block).count()).min(MOST_UNROLLED);
        (has_vector && count > 1).then_some((block, back, count))
    };
    let mut chosen: Vec<_> = domtree.cfg_rpo().filter_map(describe).collect();
    if chosen.is_empty() {
        return false;
    }
    let mut closer = Closer::new(function, cfg, domtree, chosen.iter().map(|each| each.0).collect());
    chosen.retain(|each| closer.close(each.0));
    for (block, back, count) in chosen {
        // Each copy goes on to what the original did, and the original then to the copy.
        for _ in 1..count {
            let copy = copy_block(function, block);
            redirect(function, (terminator(function, block), back), copy);
        }
    }
    true
}

fn redirect(function: &mut Function, (branch, index): Edge, to: Block) {
    let dfg = &mut function.dfg;
    let calls = dfg.insts[branch].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
    calls[index].set_block(to, &mut dfg.value_lists);
}

/// For each copy that a block should get, the edges that should lead to it.
fn copies(context: &Context, block: Block) -> Option<Vec<Vec<Edge>>> {
    let (function, loops) = (&context.func, &context.loop_analysis);
    let InstructionData::Brif { arg: condition, .. } = function.dfg.insts[terminator(function, block)] else {
        return None;
    };
    let header_of = loops.is_loop_header(block);
    let longest = if header_of.is_some() { LONGEST_HEADER } else { LONGEST_TEST };
    if function.layout.block_insts(block).nth(longest).is_some()
        || context.domtree.children(block).nth(MOST_NEIGHBOURS).is_some()
        || context.cfg.pred_iter(block).nth(1).is_none()
    {
        return None;
    }
    let mut edges = Vec::new();
    for branch in context.cfg.pred_iter(block).map(|predecessor| predecessor.inst) {
        let data = &function.dfg.insts[branch];
        let destinations = data.branch_destination(&function.dfg.jump_tables, &function.dfg.exception_tables);
        matches!(data.opcode(), Opcode::Jump | Opcode::Brif).then_some(())?;
        let own = destinations.iter().enumerate().filter(|(_, call)| call.block(&function.dfg.value_lists) == block);
        edges.extend(own.map(|(index, &call)| ((branch, index), call)));
    }
    let Some(own_loop) = header_of else {
        let index = tested_parameter(function, block, condition)?;
        edges.retain(|(_, call)| {
            matches!(call.args(&function.dfg.value_lists).nth(index), Some(BlockArg::Value(value)) if decides(function, value))
        });
        return Some(edges.into_iter().map(|(edge, _)| vec![edge]).collect()).filter(|all: &Vec<_>| !all.is_empty());
    };
    let is_inside = |other: Block| {
        let innermost = loops.innermost_loop(other);
        innermost == Some(own_loop)
            || loops.is_loop_header(other).is_some_and(|inner| loops.loop_parent(inner) == Some(own_loop))
    };
    let is_latch = |branch: Inst| context.domtree.block_dominates(block, function.layout.pp_block(branch.into()));
    let (latches, entries): (Vec<_>, Vec<_>) =
        edges.into_iter().map(|(edge, _)| edge).partition(|edge| is_latch(edge.0));
    // A loop whose every way back can also leave it is tested at the bottom already.
    let can_leave = |latch: &Edge| !function.block_successors(function.layout.pp_block(latch.0.into())).all(is_inside);
    (!function.block_successors(block).all(is_inside) && !latches.iter().all(can_leave)).then(|| vec![entries])
}

/// The index of the parameter that a condition is computed from, with nothing else but constants.
fn tested_parameter(function: &Function, block: Block, mut value: Value) -> Option<usize> {
    loop {
        match function.dfg.value_def(value) {
            ValueDef::Param(owner, index) => return (owner == block).then_some(index),
            ValueDef::Result(step, _) if function.layout.inst_block(step) == Some(block) => {
                value = variable_operand(function, function.dfg.insts[step])?;
            }
            _ => return None,
        }
    }
}

/// The one operand that is no constant, of a step that is cheap or that folds.
fn variable_operand(function: &Function, step: InstructionData) -> Option<Value> {
    match step {
        InstructionData::Unary { opcode: Opcode::Uextend | Opcode::Sextend | Opcode::Ireduce, arg } => Some(arg),
        InstructionData::IntCompare { args: [value, other], .. }
        | InstructionData::Binary { opcode: Opcode::Band | Opcode::Bxor, args: [value, other] } => {
            immediate(function, other).map(|_| value)
        }
        _ => None,
    }
}

/// Whether a test of this value needs no comparison of its own.
fn decides(function: &Function, value: Value) -> bool {
    let steps = std::iter::successors(definition(function, value), |&step| {
        definition(function, variable_operand(function, step)?)
    });
    steps.take(3).any(|step| matches!(step.opcode(), Opcode::Iconst | Opcode::Icmp | Opcode::Fcmp))
}

fn copy_block(function: &mut Function, block: Block) -> Block {
    let (copy, mut copied) = (function.dfg.make_block(), HashMap::new());
    function.layout.insert_block_after(copy, block);
    if function.layout.is_cold(block) {
        function.layout.set_cold(copy);
    }
    for parameter in function.dfg.block_params(block).to_vec() {
        let dfg = &mut function.dfg;
        copied.insert(parameter, dfg.append_block_param(copy, dfg.value_type(parameter)));
    }
    for original in function.layout.block_insts(block).collect::<Vec<_>>() {
        let new = function.dfg.clone_inst(original);
        function.dfg.map_inst_values(new, |value| copied.get(&value).copied().unwrap_or(value));
        function.layout.append_inst(new, copy);
        copy_place(function, original, new);
        let results = [original, new].map(|each| function.dfg.inst_results(each).iter().copied());
        let [old_results, new_results] = results;
        copied.extend(old_results.zip(new_results));
    }
    copy
}

/// Makes the values of chosen blocks reach other blocks only as arguments. It leaves the graph as it is.
struct Closer<'a> {
    function: &'a mut Function,
    cfg: &'a ControlFlowGraph,
    domtree: &'a DominatorTree,
    chosen: HashSet<Block>,
    /// The users in other blocks of each value that a chosen block defines.
    users: HashMap<Value, Vec<Inst>>,
    steps_left: usize,
}

impl<'a> Closer<'a> {
    fn new(
        function: &'a mut Function,
        cfg: &'a ControlFlowGraph,
        domtree: &'a DominatorTree,
        chosen: HashSet<Block>,
    ) -> Self {
        let mut users = HashMap::<_, Vec<_>>::new();
        for &block in &chosen {
            users.extend(defined_in(function, block).map(|value| (value, Vec::new())));
        }
        for block in function.layout.blocks() {
            for user in function.layout.block_insts(block) {
                for value in function.dfg.inst_values(user) {
                    let list = users.get_mut(&value).filter(|_| block_of(function, value) != block);
                    list.into_iter().for_each(|list| list.push(user));
                }
            }
        }
        let steps_left = STEPS_PER_INSTRUCTION * function.dfg.num_insts();
        Self { function, cfg, domtree, chosen, users, steps_left }
    }

    /// Gives whether it did. A block's dominators must come before it.
    fn close(&mut self, block: Block) -> bool {
        let children: SmallVec<[_; 4]> = self.domtree.children(block).collect();
        let is_crowded = |&each: &Block| self.function.dfg.num_block_params(each) > MOST_PARAMETERS;
        if self.steps_left == 0 || is_crowded(&block) || children.iter().any(is_crowded) {
            return false;
        }
        for value in defined_in(self.function, block).collect::<Vec<_>>() {
            self.pass_on(value, block, &children);
        }
        true
    }

    fn pass_on(&mut self, value: Value, block: Block, children: &[Block]) {
        // The children that have a parameter for the value. Those from `filled` on have yet to be passed it.
        let (mut parameters, mut filled) = (SmallVec::<[(Block, Value); 4]>::new(), 0);
        for user in self.users.remove(&value).unwrap_or_default() {
            let parameter = self.reaching(value, user, children, &mut parameters);
            self.function.dfg.map_inst_values(user, |each| if each == value { parameter } else { each });
        }
        while let Some(&(child, _)) = parameters.get(filled) {
            filled += 1;
            for predecessor in self.cfg.pred_iter(child) {
                let passed = match predecessor.block == block {
                    true => value,
                    false => self.reaching(value, predecessor.inst, children, &mut parameters),
                };
                let dfg = &mut self.function.dfg;
                let calls =
                    dfg.insts[predecessor.inst].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
                self.steps_left = self.steps_left.saturating_sub(calls.len());
                for call in calls {
                    if call.block(&dfg.value_lists) == child {
                        call.append_argument(passed, &mut dfg.value_lists);
                    }
                }
            }
        }
    }

    /// The parameter that stands for a value at one of its users.
    fn reaching(
        &mut self,
        value: Value,
        user: Inst,
        children: &[Block],
        parameters: &mut SmallVec<[(Block, Value); 4]>,
    ) -> Value {
        let place = self.function.layout.pp_block(user.into());
        let child = children.iter().copied().find(|&child| self.domtree.block_dominates(child, place));
        let child = child.expect("a value's block dominates its users");
        let parameter = parameters.iter().find(|each| each.0 == child).map(|each| each.1).unwrap_or_else(|| {
            let dfg = &mut self.function.dfg;
            let new = dfg.append_block_param(child, dfg.value_type(value));
            parameters.push((child, new));
            new
        });
        if place != child && self.chosen.contains(&child) {
            self.users.entry(parameter).or_default().push(user);
        }
        self.steps_left = self.steps_left.saturating_sub(1);
        parameter
    }
}

fn defined_in(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let results = function.layout.block_insts(block).flat_map(|each| function.dfg.inst_results(each));
    function.dfg.block_params(block).iter().chain(results).copied()
}

fn block_of(function: &Function, value: Value) -> Block {
    match function.dfg.value_def(value) {
        ValueDef::Param(block, _) => block,
        other => function.layout.pp_block(other.unwrap_inst().into()),
    }
}
