//! The table of a block's symbols: built at the first lookup, and kept current from then on.

use hashbrown::HashMap;

use super::unit::Unit;
use crate::builtin::StringAttr;
use crate::{Attribute, Context};

#[derive(Clone, Default)]
pub(crate) struct SymbolIndex {
    ops: HashMap<StringAttr, u32>,
    /// Invalid IR may hold a name twice. The first op wins.
    has_duplicates: bool,
}

impl Unit {
    pub(crate) fn symbol_name(&self, context: &Context, op: u32) -> Option<StringAttr> {
        let record = &self.ops[op as usize];
        let name = match record.kind.info(context).symbol_name {
            Some(property) => Attribute::from_word(self.words[record.words as usize + property]),
            None => record.attributes?.get_by_key(context, context.symbol_name_key()),
        };
        name?.cast(context)
    }

    pub(crate) fn find_symbol(&self, context: &Context, block: u32, name: StringAttr) -> Option<u32> {
        let index = self.blocks[block as usize].symbols.get_or_init(|| {
            let mut index = SymbolIndex::default();
            for op in self.ops_of(block) {
                if let Some(name) = self.symbol_name(context, op) {
                    index.has_duplicates |= index.ops.try_insert(name, op).is_err();
                }
            }
            Box::new(index)
        });
        index.ops.get(&name).copied()
    }

    /// The index of the op's block, if there is one, and the op's name, if it has one.
    #[inline]
    fn indexed_name(&mut self, context: &Context, op: u32) -> Option<(&mut SymbolIndex, StringAttr)> {
        let block = self.ops[op as usize].block as usize;
        self.blocks.get(block)?.symbols.get()?;
        let name = self.symbol_name(context, op)?;
        Some((self.blocks[block].symbols.get_mut()?, name))
    }

    #[inline]
    pub(crate) fn index_symbol(&mut self, context: &Context, op: u32) {
        if self.indexed_name(context, op).is_some_and(|(index, name)| index.ops.insert(name, op).is_some()) {
            self.forget_index(op);
        }
    }

    #[inline]
    pub(crate) fn unindex_symbol(&mut self, context: &Context, op: u32) {
        if let Some((index, name)) = self.indexed_name(context, op) {
            index.ops.remove(&name);
            if index.has_duplicates {
                self.forget_index(op);
            }
        }
    }

    fn forget_index(&mut self, op: u32) {
        self.blocks[self.ops[op as usize].block as usize].symbols.take();
    }
}
