//! The values that are kept in memory so that compiling stays linear.
//!
//! The register allocator does some work for each value in each block that it is alive in. Where thousands are alive
//! across thousands of blocks, nearly all would be spilled anyway.

use hashbrown::{HashMap, HashSet};
use stratir::analysis::DominatorTree;
use stratir::prelude::*;

/// A value is long-lived if it has a use more than this many blocks after its own.
const LONG_LIFE: usize = 256;

/// The allocator does better, so it is left to itself unless more than this many are alive in the average block.
const MOST_ALIVE: usize = 400;

pub(super) fn find(ir: &Ir, tree: &DominatorTree) -> HashSet<Value> {
    if tree.blocks().nth(LONG_LIFE).is_none() {
        return HashSet::new();
    }
    let positions: HashMap<_, _> = tree.blocks().zip(0usize..).collect();
    let (mut found, mut total) = (Vec::new(), 0);
    for (position, block) in tree.blocks().enumerate() {
        // A constant is made again at each use.
        let results = block.ops(ir).flat_map(|op| op.results(ir)).filter(|result| result.constant(ir).is_none());
        for value in block.arguments(ir).chain(results) {
            let last = value.users(ir).filter_map(|user| positions.get(&user.block(ir)?)).max();
            if let Some(life) = last.map(|last| last.saturating_sub(position)).filter(|&life| life > LONG_LIFE) {
                found.push(value);
                total += life;
            }
        }
    }
    found.into_iter().filter(|_| total > MOST_ALIVE * positions.len()).collect()
}
