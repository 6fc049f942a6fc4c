//! The table of a block's symbols: built at the first lookup, and kept current from then on.

use hashbrown::{HashMap, HashSet};

use super::unit::Unit;
use crate::builtin::StringAttr;
use crate::{Attribute, Context, OpKind};

#[derive(Clone, Default)]
pub(crate) struct SymbolIndex {
    ops: HashMap<StringAttr, u32>,
    /// The ops that have no name.
    unnamed: HashMap<OpKind, HashSet<u32>>,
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

    fn symbol_index(&self, context: &Context, block: u32) -> &SymbolIndex {
        self.blocks[block as usize].symbols.get_or_init(|| {
            let mut index = SymbolIndex::default();
            for op in self.ops_of(block) {
                match self.symbol_name(context, op) {
                    Some(name) => index.has_duplicates |= index.ops.try_insert(name, op).is_err(),
                    None => _ = index.unnamed.entry(self.ops[op as usize].kind).or_default().insert(op),
                }
            }
            Box::new(index)
        })
    }

    pub(crate) fn find_symbol(&self, context: &Context, block: u32, name: StringAttr) -> Option<u32> {
        self.symbol_index(context, block).ops.get(&name).copied()
    }

    /// The ops of this kind in the block that have no name, in no particular order.
    pub(crate) fn find_unnamed(&self, context: &Context, block: u32, kind: OpKind) -> impl Iterator<Item = u32> {
        self.symbol_index(context, block).unnamed.get(&kind).into_iter().flatten().copied()
    }

    /// Whether the op's block has an index. Few do, and every edit asks.
    #[inline]
    fn is_indexed(&self, op: u32) -> bool {
        self.blocks.get(self.ops[op as usize].block as usize).is_some_and(|block| block.symbols.get().is_some())
    }

    #[inline]
    pub(crate) fn index_symbol(&mut self, context: &Context, op: u32) {
        if self.is_indexed(op) {
            self.add_to_index(context, op);
        }
    }

    #[inline]
    pub(crate) fn unindex_symbol(&mut self, context: &Context, op: u32) {
        if self.is_indexed(op) {
            self.remove_from_index(context, op);
        }
    }

    /// The index of the op's block, if there is one, and the op's name.
    fn index_and_name(&mut self, context: &Context, op: u32) -> Option<(&mut SymbolIndex, Option<StringAttr>)> {
        let (block, name) = (self.ops[op as usize].block as usize, self.symbol_name(context, op));
        Some((self.blocks[block].symbols.get_mut()?, name))
    }

    #[inline(never)]
    fn add_to_index(&mut self, context: &Context, op: u32) {
        let kind = self.ops[op as usize].kind;
        let Some((index, name)) = self.index_and_name(context, op) else { return };
        match name {
            Some(name) if index.ops.insert(name, op).is_some() => self.forget_index(op),
            Some(_) => {}
            None => _ = index.unnamed.entry(kind).or_default().insert(op),
        }
    }

    #[inline(never)]
    fn remove_from_index(&mut self, context: &Context, op: u32) {
        let kind = self.ops[op as usize].kind;
        let Some((index, name)) = self.index_and_name(context, op) else { return };
        match name {
            Some(_) if index.has_duplicates => self.forget_index(op),
            Some(name) => _ = index.ops.remove(&name),
            None => _ = index.unnamed.entry(kind).or_default().remove(&op),
        }
    }

    fn forget_index(&mut self, op: u32) {
        self.blocks[self.ops[op as usize].block as usize].symbols.take();
    }
}
