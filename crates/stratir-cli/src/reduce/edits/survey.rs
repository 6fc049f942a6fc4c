//! What a module was like before an edit, and the removal of what the edit has left without a purpose.

use std::collections::{HashMap, HashSet};

use stratir::DialectId;
use stratir::builtin::{ModuleOp, StringAttr};
use stratir::prelude::*;

use super::{is_optional, is_registered};

/// Each round of a sweep walks the module, and removes one more level of callees.
const MOST_SWEEP_ROUNDS: usize = 8;

pub(super) struct Survey {
    module: ModuleOp,
    /// Those to ask for a constant, in order.
    dialects: Vec<DialectId>,
    users: SymbolUsers,
    /// What was needless already. It may be what the test looks for, so a sweep leaves it.
    needless_ops: HashSet<Op>,
    unreachable_blocks: HashSet<Block>,
    had_endless_loop: bool,
}

/// The ops that refer to each name. Tables are not told apart, since an unregistered op may or may not be one.
type SymbolUsers = HashMap<StringAttr, Vec<Op>>;

impl Survey {
    pub(super) fn of(ir: &Ir, module: ModuleOp) -> Self {
        let mut dialects = Vec::new();
        // `func` and `scf` have no constants of their own, so `arith` is asked even if the module lacks it.
        for dialect in module.walk(ir).filter_map(|op| op.dialect(ir)).chain(ir.dialect("arith")) {
            if !dialects.contains(&dialect) {
                dialects.push(dialect);
            }
        }
        let users = symbol_users(ir, module);
        Self {
            module,
            dialects,
            needless_ops: module.walk(ir).filter(|&op| is_needless(ir, op, &users)).collect(),
            users,
            unreachable_blocks: regions(ir, module).flat_map(|region| unreachable_blocks(ir, region)).collect(),
            had_endless_loop: has_endless_loop(ir, module),
        }
    }

    pub(super) fn dialects(&self) -> impl Iterator<Item = DialectId> {
        self.dialects.iter().copied()
    }

    /// The ops that referred to this symbol, and are still there.
    pub(super) fn users_of(&self, ir: &Ir, symbol: Op) -> Vec<Op> {
        let users = name_of(ir, symbol).and_then(|name| self.users.get(&name));
        users.into_iter().flatten().copied().filter(|user| user.is_live(ir)).collect()
    }

    /// A test that runs such a program would only time out.
    pub(super) fn has_new_endless_loop(&self, ir: &Ir) -> bool {
        !self.had_endless_loop && has_endless_loop(ir, self.module)
    }

    pub(super) fn sweep(&self, rewriter: &mut Rewriter<'_>) {
        for region in regions(rewriter, self.module).collect::<Vec<_>>() {
            let blocks = if region.is_live(rewriter) { unreachable_blocks(rewriter, region) } else { Vec::new() };
            // The blocks that were unreachable before may branch to the others, so all go or none.
            if blocks.iter().any(|block| !self.unreachable_blocks.contains(block)) {
                rewriter.erase_blocks(&blocks);
            }
        }
        for _ in 0..MOST_SWEEP_ROUNDS {
            let (users, mut has_erased) = (symbol_users(rewriter, self.module), false);
            for op in self.module.walk(rewriter).collect::<Vec<_>>().into_iter().rev() {
                if is_needless(rewriter, op, &users) && !self.needless_ops.contains(&op) {
                    rewriter.erase(op);
                    has_erased = true;
                }
            }
            if !has_erased {
                break;
            }
        }
    }
}

/// Its name if it is a symbol, or looks like one.
pub(super) fn name_of(ir: &Ir, op: Op) -> Option<StringAttr> {
    op.attribute_as(ir, "sym_name")
}

fn symbol_users(ir: &Ir, module: ModuleOp) -> SymbolUsers {
    let mut users = SymbolUsers::new();
    for op in module.walk(ir) {
        for reference in op.symbol_references(ir) {
            for &name in [reference.root(ir)].iter().chain(reference.nested(ir)) {
                users.entry(name).or_default().push(op);
            }
        }
    }
    users
}

fn is_needless(ir: &Ir, op: Op, users: &SymbolUsers) -> bool {
    if !op.is_unused(ir) || !is_optional(ir, op) {
        return false;
    }
    match name_of(ir, op) {
        Some(name) => !users.contains_key(&name),
        // An op of unknown effects is taken to be there for its results.
        None if !is_registered(ir, op) => !op.results(ir).is_empty() && op.region_count(ir) == 0,
        None => !op.results(ir).is_empty() && op.is_trivially_dead(ir),
    }
}

fn regions(ir: &Ir, module: ModuleOp) -> impl Iterator<Item = Region> {
    module.walk(ir).flat_map(|op| op.regions(ir)).filter(|region| region.single_block(ir).is_none())
}

/// The blocks that `neighbours` leads to from `starts`, and those themselves.
fn closure<I: Iterator<Item = Block>>(
    starts: impl IntoIterator<Item = Block>,
    neighbours: impl Fn(Block) -> I,
) -> HashSet<Block> {
    let (mut pending, mut found) = (Vec::from_iter(starts), HashSet::new());
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(neighbours(block));
        }
    }
    found
}

pub(super) fn unreachable_blocks(ir: &Ir, region: Region) -> Vec<Block> {
    let reachable = closure(region.entry(ir), |block| block.successors(ir));
    region.blocks(ir).filter(|block| !reachable.contains(block)).collect()
}

fn has_endless_loop(ir: &Ir, module: ModuleOp) -> bool {
    regions(ir, module).any(|region| {
        let exits = region.blocks(ir).filter(|block| block.successors(ir).len() == 0);
        let ending = closure(exits, |block| block.predecessors(ir));
        !closure(region.entry(ir), |block| block.successors(ir)).is_subset(&ending)
    })
}
