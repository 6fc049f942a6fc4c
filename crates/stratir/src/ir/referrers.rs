//! The few ops in each function that a search for references to symbols must look at.

use hashbrown::HashMap;

use super::{Descendants, functions_in};
use crate::traits::flag;
use crate::{Ir, Op, parallel};

pub(crate) struct Referrers(HashMap<Op, Vec<Op>>);

impl Referrers {
    /// Goes through the functions in `root` on all threads.
    pub(crate) fn of(ir: &Ir, root: Op) -> Self {
        let search = |(): &mut (), function: Op| {
            let (mut found, mut ops) = (Vec::new(), Descendants::of_op(ir, function));
            while let Some(op) = ops.next() {
                if op.has(ir, flag::SYMBOL_TABLE) || op.has(ir, flag::SYMBOL) || !op.symbol_references(ir).is_empty() {
                    ops.skip_inside();
                    found.push(op);
                }
            }
            (function, found)
        };
        let mut functions = functions_in(ir, root);
        functions.retain(|function| !function.has(ir, flag::SYMBOL_TABLE));
        Self(parallel::map(ir, functions, || (), search).into_iter().collect())
    }

    /// The ops to look at after `op`. In a function, those are the outermost that are symbols or refer to one.
    pub(crate) fn inside(&self, ir: &Ir, op: Op, found: impl FnMut(Op)) {
        match self.0.get(&op) {
            Some(referrers) => referrers.iter().copied().for_each(found),
            None => op.regions(ir).flat_map(|region| region.ops(ir)).for_each(found),
        }
    }
}
