//! The order of a function's blocks in its machine code, and which of them are out of the way.
//!
//! The register allocator takes all that lies between a loop's first and last block to be in the loop. Cranelift's own
//! order puts what follows a loop there too, and so makes it spill where that costs most.

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, InstBuilder, InstructionData, Opcode};
use cranelift_codegen::loop_analysis::Loop;

pub(super) struct Order {
    chain: Function,
    cfg: ControlFlowGraph,
    tree: DominatorTree,
}

impl Default for Order {
    fn default() -> Self {
        Self { chain: Function::new(), cfg: ControlFlowGraph::new(), tree: DominatorTree::new() }
    }
}

impl Order {
    /// Cranelift takes the order, and nothing else, from the dominator tree that it is given. So this gives the tree of
    /// a chain of jumps through blocks of the same numbers. Each block still follows those that dominate it.
    pub(super) fn choose(&mut self, context: &mut Context) -> &DominatorTree {
        let blocks = arrange(context);
        mark_rare(context, &blocks);
        let blocks = split_exits(context, blocks);
        self.chain.clear();
        (0..context.func.dfg.num_blocks()).for_each(|_| _ = self.chain.dfg.make_block());
        blocks.iter().for_each(|&block| self.chain.layout.append_block(block));
        for pair in blocks.windows(2) {
            FuncCursor::new(&mut self.chain).at_bottom(pair[0]).ins().jump(pair[1], &[]);
        }
        self.cfg.compute(&self.chain);
        self.tree.compute(&self.chain, &self.cfg);
        &self.tree
    }
}

/// Each block comes after all that lead to it, but for the ways back. A loop is finished before anything outside it.
fn arrange(context: &Context) -> Vec<Block> {
    let (function, loops) = (&context.func, &context.loop_analysis);
    let (mut rank, mut waiting) = (SecondaryMap::<Block, u32>::new(), SecondaryMap::<Block, u32>::new());
    context.domtree.cfg_rpo().zip(0..).for_each(|(&block, index)| rank[block] = index);
    let onward = |block: Block| {
        let rank = &rank;
        function.block_successors(block).filter(move |&next| rank[next] > rank[block])
    };
    context.domtree.cfg_rpo().flat_map(|&block| onward(block)).for_each(|next| waiting[next] += 1);

    // The blocks that may come next, for what is in no loop and then for each loop.
    let index = |within: Option<Loop>| within.map_or(0, |within| within.index() + 1);
    let mut ready = vec![Vec::new(); loops.loops().count() + 1];
    ready[0].extend(function.layout.entry_block());
    let (mut order, mut current) = (Vec::new(), None);
    loop {
        let Some(block) = ready[index(current)].pop() else {
            let Some(finished) = current else { return order };
            current = loops.loop_parent(finished);
            continue;
        };
        order.push(block);
        current = loops.innermost_loop(block);
        // The first successor is pushed last, and so follows directly, as in the source.
        for next in onward(block).rev() {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                let within =
                    loops.is_loop_header(next).map_or(loops.innermost_loop(next), |own| loops.loop_parent(own));
                ready[index(within)].push(next);
            }
        }
    }
}

/// The allocator saves registers around a rare block's calls within that block, and not all along the way.
fn mark_rare(context: &mut Context, order: &[Block]) {
    let Context { func: function, cfg, domtree, loop_analysis: loops, .. } = context;
    // What leads only to rare blocks of its own is rare.
    for &block in order[1..].iter().rev() {
        let is_rare = |next: Block| function.is_effectively_cold(next) && cfg.pred_iter(next).nth(1).is_none();
        if function.block_successors(block).next().is_some() && function.block_successors(block).all(is_rare) {
            function.layout.set_cold(block);
        }
    }
    // The last block of each loop that every trip goes through.
    let mut necks = SecondaryMap::<Loop, Option<Block>>::new();
    for (each, header) in loops.loops().map(|each| (each, loops.loop_header(each))) {
        let latches =
            cfg.pred_iter(header).map(|from| from.block).filter(|&from| domtree.block_dominates(header, from));
        necks[each] = latches.reduce(|neck, latch| {
            let mut dominators = std::iter::successors(Some(neck), |&block| domtree.idom(block));
            dominators.find(|&block| domtree.block_dominates(block, latch)).unwrap_or(header)
        });
    }
    for &block in &order[1..] {
        // A call that some trips do without is most often a slow path, and is slow enough to bear two jumps.
        let neck = loops.innermost_loop(block).and_then(|within| necks[within]);
        let is_optional = neck.is_some_and(|neck| !domtree.block_dominates(block, neck));
        let has_call = || function.layout.block_insts(block).any(|each| function.dfg.insts[each].opcode().is_call());
        if is_optional && has_call() || cfg.pred_iter(block).all(|from| function.layout.is_cold(from.block)) {
            function.layout.set_cold(block);
        }
    }
}

/// The allocator puts the moves for an edge right after its branch, where each trip of a loop would jump over those of
/// an exit. So an exit to a block that others reach too gets a block of its own, outside the loop.
fn split_exits(context: &mut Context, order: Vec<Block>) -> Vec<Block> {
    let Context { func: function, cfg, loop_analysis: loops, .. } = context;
    let (mut result, mut is_placed) = (Vec::with_capacity(order.len()), SecondaryMap::<Block, bool>::new());
    for block in order {
        let level = loops.loop_level(block).level() - usize::from(loops.is_loop_header(block).is_some());
        for from in cfg.pred_iter(block).filter(|_| cfg.pred_iter(block).nth(1).is_some()) {
            let InstructionData::Brif { opcode, arg, mut blocks } = function.dfg.insts[from.inst] else { continue };
            if !is_placed[from.block] || loops.loop_level(from.block).level() <= level {
                continue;
            }
            let (between, index) =
                (function.dfg.make_block(), usize::from(blocks[1].block(&function.dfg.value_lists) == block));
            let destination = std::mem::replace(&mut blocks[index], function.dfg.block_call(between, &[]));
            function.dfg.insts[from.inst] = InstructionData::Brif { opcode, arg, blocks };
            let jump = function.dfg.make_inst(InstructionData::Jump { opcode: Opcode::Jump, destination });
            function.layout.append_block(between);
            function.layout.append_inst(jump, between);
            if function.is_effectively_cold(block) || function.layout.is_cold(from.block) {
                function.layout.set_cold(between);
            }
            result.push(between);
        }
        is_placed[block] = true;
        result.push(block);
    }
    result
}
