//! Checks of one op or one block, for code that must know at once whether its edit was valid.

use super::body::check_block_end;
use super::cache::Cache;
use super::op::check_op;
use super::rules::check_after_regions;
use crate::interfaces::AnySymbolUser;
use crate::{Block, Ir, Op, Result, SymbolTable};

impl Op {
    /// Checks the op's own rules, and its uses of symbols. It takes the ops inside to be valid, and does not look at
    /// where the operands are defined.
    #[track_caller]
    pub fn verify_alone(self, ir: &Ir) -> Result<()> {
        let mut cache = Cache::borrow(ir);
        let checked = check_op(self, ir, self.info(ir), &mut cache);
        cache.give_back();
        checked?;
        if self.region_count(ir) > 0 {
            check_after_regions(self, ir)?;
        }
        match self.interface::<AnySymbolUser>(ir) {
            Some(user) if SymbolTable::around(ir, self).is_some() => user.verify_symbol_uses(ir),
            _ => Ok(()),
        }
    }
}

impl Block {
    /// Checks that it ends in a terminator, if it needs one.
    #[track_caller]
    pub fn verify_end(self, ir: &Ir) -> Result<()> {
        check_block_end(ir, self, self.parent_op(ir))
    }
}
