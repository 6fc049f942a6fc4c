//! Changing an op in place: its operands, successors, types, attributes and location.

use smallvec::SmallVec;

use super::Rewriter;
use super::rewriter::released_definer;
use crate::builtin::{DictionaryAttr, NamedAttribute, StringAttr};
use crate::ir::field::{operand_field, set_operand_field};
use crate::ir::store_inherent;
use crate::ir::unit::NONE;
use crate::{Attribute, Block, Ir, Location, Op, OpState, Type, Use, Value};

impl Rewriter<'_> {
    #[inline]
    pub(super) fn modified(&mut self, op: Op) {
        self.ir.note_edit();
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
        if let Some(listener) = &mut self.listener {
            listener.op_modified(self.ir, op);
        }
    }

    #[inline]
    fn release(&mut self, value: Value) {
        if let Some(journal) = &mut self.journal {
            journal.extend(released_definer(self.ir, value));
        }
    }

    /// Makes the operand at `index` use `value`.
    #[track_caller]
    pub fn set_operand(&mut self, op: impl Into<Op>, index: usize, value: Value) {
        let op = op.into();
        self.release(op.operand(self.ir, index));
        let (at, target) = (self.ir.op_record(op).1.uses as usize + index, self.ir.value_in(op.0.unit(), value));
        self.ir.unit_mut(op.0.unit()).retarget_use::<false>(at, target);
        self.modified(op);
    }

    /// Replaces all the operands. If the op stores segment sizes, its typed setters keep them right; this does not.
    #[track_caller]
    pub fn set_operands(&mut self, op: impl Into<Op>, values: impl IntoIterator<Item = Value>) {
        let op = op.into();
        let mut targets = SmallVec::<[u32; 8]>::new();
        for value in values {
            targets.push(self.ir.value_in(op.0.unit(), value));
        }
        if let Some(journal) = &mut self.journal {
            journal.extend(op.operands(self.ir).filter_map(|operand| released_definer(self.ir, operand)));
        }
        self.ir.op_record(op);
        self.ir.unit_mut(op.0.unit()).set_operands(op.0.index(), &targets);
        self.modified(op);
    }

    /// Replaces the op's last field of operands.
    #[track_caller]
    pub fn set_last_operands(&mut self, op: impl Into<Op>, values: impl IntoIterator<Item = Value>) {
        let op = op.into();
        match op.info(self.ir).definition.operands.len().checked_sub(1) {
            Some(last) => set_operand_field(op, self, last, values),
            None => self.set_operands(op, values),
        }
    }

    /// Adds operands to the op's last field of operands.
    #[track_caller]
    pub fn append_operands(&mut self, op: impl Into<Op>, values: impl IntoIterator<Item = Value>) {
        let op = op.into();
        match op.info(self.ir).definition.operands.len().checked_sub(1) {
            Some(last) => {
                set_operand_field(op, self, last, operand_field(op, self.ir, last).chain(values).collect::<Vec<_>>())
            }
            None => self.set_operands(op, op.operands(self.ir).chain(values).collect::<Vec<_>>()),
        }
    }

    /// Replaces an op by one that has the same regions, and more results after its others. Returns the new op.
    #[track_caller]
    pub fn add_results(&mut self, op: impl Into<Op>, types: impl IntoIterator<Item = Type>) -> Op {
        let op = op.into();
        let (mut state, count) = (OpState::of(self.ir, op), op.results(self.ir).len());
        state.result_types.extend(types);
        if let Some(last) = op.info(self.ir).definition.result_segment_words().last() {
            state.words[last] += (state.result_types.len() - count) as u32;
        }
        let new = self.before(op).create(state);
        self.swap_regions(op, new);
        self.replace(op, new.results(self.ir).take(count).collect::<Vec<_>>());
        new
    }

    /// Removes the operands whose index `erase` accepts, and keeps the segment sizes right.
    #[track_caller]
    pub fn erase_operands(&mut self, op: impl Into<Op>, mut erase: impl FnMut(usize) -> bool) {
        let op = op.into();
        let (segments, operands) = (op.info(self.ir).definition.operand_segment_words(), op.operands(self.ir));
        let is_kept: Vec<_> = (0..operands.len()).map(|index| !erase(index)).collect();
        let kept: Vec<_> = operands.zip(&is_kept).filter(|(_, is_kept)| **is_kept).map(|(value, _)| value).collect();
        let mut words = op.words(self.ir).to_vec();
        shrink_segments(&mut words[segments.clone()], &is_kept);
        self.set_operands(op, kept);
        segments.for_each(|word| self.set_word(op, word, words[word]));
    }

    /// Replaces an op by one that has the same regions, and lacks the results whose index `erase` accepts. Returns the
    /// new op.
    ///
    /// # Panics
    /// If one of those results has a use.
    #[track_caller]
    pub fn erase_results(&mut self, op: impl Into<Op>, mut erase: impl FnMut(usize) -> bool) -> Op {
        let op = op.into();
        let is_kept: Vec<_> = (0..op.results(self.ir).len()).map(|index| !erase(index)).collect();
        let (kept, erased): (Vec<_>, Vec<_>) = op.results(self.ir).partition(|result| is_kept[result.index(self.ir)]);
        assert!(erased.iter().all(|result| result.is_unused(self.ir)), "a result that still has uses cannot be erased");
        let mut state = OpState::of(self.ir, op).result_types(kept.iter().map(|result| result.ty(self.ir)));
        shrink_segments(&mut state.words[op.info(self.ir).definition.result_segment_words()], &is_kept);
        let new = self.before(op).create(state);
        self.swap_regions(op, new);
        for (index, old) in kept.into_iter().enumerate() {
            self.replace_all_uses(old, new.result_at(self.ir, index));
        }
        self.erase(op);
        new
    }

    /// Makes the successor at `index` lead to `block`.
    #[track_caller]
    pub fn set_successor(&mut self, op: impl Into<Op>, index: usize, block: Block) {
        let op = op.into();
        let at = self.ir.op_record(op).1.successor_uses().nth(index).expect("the op has no successor at this index");
        let target = self.ir.block_in(op.0.unit(), block);
        self.ir.unit_mut(op.0.unit()).retarget_use::<true>(at, target);
        self.ir.note_control_flow_edit();
        self.modified(op);
    }

    /// Makes every use of `old` use `new`.
    #[doc(alias = "replaceAllUsesWith")]
    #[track_caller]
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        let (home, target) = (old.0.unit(), self.ir.value_in(old.0.unit(), new));
        if old == new || old.is_unused(self.ir) {
            return;
        }
        if let Some(journal) = &mut self.journal {
            journal.extend(old.defining_op(self.ir));
        }
        loop {
            let unit = self.ir.unit_mut(home);
            let at = unit.values[old.0.index() as usize].first_use;
            if at == NONE {
                return;
            }
            unit.retarget_use::<false>(at as usize, target);
            let user = unit.op(unit.uses[at as usize].owner);
            self.modified(user);
        }
    }

    /// Makes those uses of `old` for which `filter` holds use `new`.
    #[doc(alias = "replaceUsesWithIf")]
    #[track_caller]
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut filter: impl FnMut(&Ir, Use) -> bool) {
        let uses: Vec<_> = old.uses(self.ir).filter(|&used| filter(self.ir, used)).collect();
        for used in uses {
            self.set_operand(used.op(), used.index(), new);
        }
    }

    /// Changes the type of a result or block argument.
    #[track_caller]
    pub fn set_type(&mut self, value: Value, ty: Type) {
        let owner = value.defining_op(self.ir);
        self.ir.interner.check(ty.0);
        self.ir.unit_mut(value.0.unit()).values[value.0.index() as usize].ty = ty;
        self.ir.note_edit();
        owner.into_iter().for_each(|op| self.modified(op));
    }

    /// Changes where an op came from.
    #[doc(alias = "setLoc")]
    #[track_caller]
    pub fn set_op_location(&mut self, op: impl Into<Op>, location: Location) {
        let op = op.into();
        location.check(self.ir);
        self.ir.header_mut(op).1.ops[op.0.index() as usize].location = location;
        self.modified(op);
    }

    /// Edits the op's words and discardable attributes, and keeps its symbol table current.
    #[track_caller]
    fn edit_header(&mut self, op: Op, edit: impl FnOnce(&mut [u32], &mut Option<DictionaryAttr>)) {
        let (context, unit) = self.ir.header_mut(op);
        unit.unindex_symbol(context, op.0.index());
        let mut attributes = unit.ops[op.0.index() as usize].attributes;
        edit(unit.own_words(op.0.index()), &mut attributes);
        unit.ops[op.0.index() as usize].attributes = attributes;
        unit.index_symbol(context, op.0.index());
        self.modified(op);
    }

    #[track_caller]
    pub(crate) fn set_word(&mut self, op: Op, index: usize, word: u32) {
        self.edit_header(op, |words, _| words[index] = word);
    }

    /// Sets the property of this name or, if the op's definition has none, a discardable attribute.
    #[doc(alias = "setAttr")]
    #[track_caller]
    pub fn set_attribute(&mut self, op: impl Into<Op>, name: &str, value: impl Into<Attribute>) {
        let (op, ir) = (op.into(), &*self.ir);
        let entry = NamedAttribute::new(StringAttr::new(ir, name), value.into());
        ir.interner.check(entry.value().0);
        let (mut words, mut attributes) =
            (SmallVec::<[_; 16]>::from_slice(op.words(ir)), ir.op_record(op).1.attributes);
        match store_inherent(ir, op.info(ir), &mut words, entry) {
            Ok(true) => {}
            Ok(false) => attributes = DictionaryAttr::edited(ir, attributes, name, Some(entry.value())),
            Err(error) => panic!("{error}"),
        }
        self.edit_header(op, |old_words, old_attributes| {
            old_words.copy_from_slice(&words);
            *old_attributes = attributes;
        });
    }

    /// Removes the property or discardable attribute of this name, and returns it.
    #[doc(alias = "removeAttr")]
    #[track_caller]
    pub fn remove_attribute(&mut self, op: impl Into<Op>, name: &str) -> Option<Attribute> {
        let (op, ir) = (op.into(), &*self.ir);
        let (removed, property) = (op.attribute(ir, name)?, op.info(ir).definition.property_index(name));
        let rest = DictionaryAttr::edited(ir, ir.op_record(op).1.attributes, name, None);
        self.edit_header(op, |words, attributes| match property {
            Some(index) => words[index] = 0,
            None => *attributes = rest,
        });
        Some(removed)
    }

    /// Replaces all the discardable attributes.
    #[doc(alias = "setAttrs", alias = "setDiscardableAttrs")]
    #[track_caller]
    pub fn set_discardable_attributes(&mut self, op: impl Into<Op>, entries: impl IntoIterator<Item = NamedAttribute>) {
        let new = Some(DictionaryAttr::new(self.ir, entries)).filter(|new| !new.entries(self.ir).is_empty());
        self.edit_header(op.into(), |_, attributes| *attributes = new);
    }

    /// Replaces the discardable attributes whose names have a dialect's prefix, and keeps the others.
    #[doc(alias = "setDialectAttrs")]
    #[track_caller]
    pub fn set_dialect_attributes(&mut self, op: impl Into<Op>, entries: impl IntoIterator<Item = NamedAttribute>) {
        let op = op.into();
        let kept =
            op.discardable_attributes(self.ir).iter().copied().filter(|entry| !entry.has_dialect_prefix(self.ir));
        self.set_discardable_attributes(op, kept.chain(entries).collect::<Vec<_>>());
    }
}

/// Makes the size of each segment the number of its members that are kept.
fn shrink_segments(sizes: &mut [u32], is_kept: &[bool]) {
    let mut members = is_kept.iter();
    for size in sizes {
        *size = members.by_ref().take(*size as usize).filter(|&&is_kept| is_kept).count() as u32;
    }
}
