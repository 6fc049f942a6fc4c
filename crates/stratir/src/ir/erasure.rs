//! Finding out, before anything changes, whether ops and blocks can be erased.
//!
//! What is to go is marked by making its generation even, as that of an erased record is. So the check needs no table,
//! and takes time only in the size of what goes and in the number of its uses.

use super::unit::{NONE, Unit};
use super::{Ir, Value};

type Verdict = Result<(), &'static str>;

impl Ir {
    /// Panics unless live ops and blocks of the unit `home` can be erased with all that is inside them. With `needed`,
    /// the results of the listed ops are about to lose their uses, and those values must remain.
    #[track_caller]
    pub(crate) fn check_erasure(&mut self, home: u32, ops: &[u32], blocks: &[u32], needed: Option<&[Value]>) {
        let unit = self.unit_mut(home);
        let (mut all_ops, mut all_blocks) = (ops.to_vec(), blocks.to_vec());
        unit.gather_nested(&mut all_ops, &mut all_blocks);
        let must_be_unused = if needed.is_some() { &all_ops[ops.len()..] } else { &all_ops };
        let verdict = unit
            .mark(&all_ops, &all_blocks)
            .and_then(|()| unit.check_users(must_be_unused, &all_blocks))
            .and_then(|()| unit.check_needed(needed.unwrap_or_default(), ops));
        all_ops.iter().for_each(|&op| unit.ops[op as usize].generation |= 1);
        all_blocks.iter().for_each(|&block| unit.blocks[block as usize].generation |= 1);
        if let Err(problem) = verdict {
            panic!("{problem}");
        }
    }
}

/// Returns whether the record had no mark.
fn set_mark(generation: &mut u16) -> bool {
    let was_unmarked = !is_marked(*generation);
    *generation &= !1;
    was_unmarked
}

fn is_marked(generation: u16) -> bool {
    generation & 1 == 0
}

impl Unit {
    fn mark(&mut self, ops: &[u32], blocks: &[u32]) -> Verdict {
        if !blocks.iter().all(|&block| set_mark(&mut self.blocks[block as usize].generation)) {
            return Err("among those to erase, something is listed twice or is inside another");
        }
        if !ops.iter().all(|&op| set_mark(&mut self.ops[op as usize].generation)) {
            return Err("among those to erase, an op is listed twice or is inside another");
        }
        Ok(())
    }

    fn has_unmarked_user(&self, first_use: u32) -> bool {
        let mut at = first_use;
        while at != NONE {
            let used = &self.uses[at as usize];
            if !is_marked(self.ops[used.owner as usize].generation) {
                return true;
            }
            at = used.next;
        }
        false
    }

    fn check_users(&self, ops: &[u32], blocks: &[u32]) -> Verdict {
        let blocks = || blocks.iter().map(|&block| &self.blocks[block as usize]);
        if blocks().any(|block| self.has_unmarked_user(block.first_use)) {
            return Err("a block was erased while a branch still led to it");
        }
        let results = ops.iter().flat_map(|&op| &self.values[self.ops[op as usize].result_values()]);
        let arguments = blocks().flat_map(|block| &block.arguments).map(|&(value, _)| &self.values[value as usize]);
        if results.chain(arguments).any(|value| self.has_unmarked_user(value.first_use)) {
            return Err("a value was erased while it still had uses");
        }
        Ok(())
    }

    fn check_needed(&self, needed: &[Value], replaced: &[u32]) -> Verdict {
        let is_lost = |value: &Value| {
            let record = &self.values[value.0.index() as usize];
            if record.is_argument {
                is_marked(self.blocks[record.owner as usize].generation)
            } else {
                is_marked(self.ops[record.owner as usize].generation) && !replaced.contains(&record.owner)
            }
        };
        if needed.iter().any(is_lost) {
            return Err("a value that still had uses was replaced by one that is erased with it");
        }
        Ok(())
    }
}
