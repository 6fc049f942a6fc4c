//! An op's properties and discardable attributes.

use super::Decoder;
use super::file::OpName;
use crate::builtin::{DictionaryAttr, NamedAttribute, StringAttr};
use crate::bytecode::format::{Slot, slots};
use crate::context::OpInfo;
use crate::define::expansion::signless;
use crate::define::{NativeFlag, PropertyKind};
use crate::ir::store_inherent;
use crate::traits::flag;
use crate::{Attribute, Result};

/// The most bits that the index of a segment can take in the sparse form.
const MOST_INDEX_BITS: usize = 8;

impl Decoder<'_> {
    /// Fills `words` from an entry of the properties and from the op's dictionary, where older files have them.
    /// Gives the attributes that are left, which are discardable.
    pub(super) fn properties(
        &mut self,
        name: &OpName,
        entry: Option<usize>,
        dictionary: Option<DictionaryAttr>,
        words: &mut [u32],
    ) -> Result<Option<DictionaryAttr>> {
        let (context, mut discardable) = (self.context(), Vec::new());
        let info = name.kind.info(context);
        if let Some(entry) = entry {
            let contents = self.file.cursor(self.file.properties[entry].clone());
            let read = self.within(contents, "the properties", |decoder| match info.has(flag::UNREGISTERED) {
                true if name.is_positional => Err(decoder.error("only the op's dialect knows how these are stored")),
                true => decoder.attribute().map(|opaque| words[0] = Attribute::word(Some(opaque))),
                false if name.is_positional => decoder.positional(info, words),
                false => decoder.by_name(info, words, &mut discardable),
            });
            read.map_err(|error| {
                let message = format_args!("{}, in the properties of `{}`", error.message(), name.kind.name(context));
                crate::Diagnostic::error(context, error.location(), message)
            })?;
        }
        for &entry in dictionary.iter().flat_map(|dictionary| dictionary.entries(context)) {
            let index = info.definition.property_index(entry.name().as_str(context));
            let is_number = index.is_some_and(|index| info.definition.properties[index].codec.normalize.is_some());
            if is_number || !self.store(info, words, entry)? {
                discardable.push(entry);
            }
        }
        Ok((!discardable.is_empty()).then(|| DictionaryAttr::new(context, discardable)))
    }

    fn store(&self, info: &OpInfo, words: &mut [u32], entry: NamedAttribute) -> Result<bool> {
        store_inherent(self.context(), info, words, entry).map_err(|problem| self.error(problem))
    }

    /// A property that the op no longer has is kept in `unknown`, where an upgrade can find it.
    fn by_name(&mut self, info: &OpInfo, words: &mut [u32], unknown: &mut Vec<NamedAttribute>) -> Result<()> {
        for &entry in self.attribute_as::<DictionaryAttr>()?.entries(self.context()) {
            if !self.store(info, words, entry)? {
                unknown.push(entry);
            }
        }
        Ok(())
    }

    fn positional(&mut self, info: &OpInfo, words: &mut [u32]) -> Result<()> {
        let (context, definition) = (self.context(), &info.definition);
        for slot in slots(definition, self.file.version) {
            match slot {
                Slot::Required(index) => words[index] = Attribute::word(Some(self.attribute()?)),
                Slot::Optional(index) => words[index] = Attribute::word(self.optional_attribute()?),
                Slot::Number(index) => {
                    let (number, normalize) = (self.number()?, definition.properties[index].codec.normalize);
                    let normalized = normalize.map(|normalize| normalize(signless(context, 64, number), context));
                    words[index] = Attribute::word(normalized);
                }
                Slot::Flag(index) => {
                    words[index] = Attribute::word(Some(NativeFlag::encode(self.boolean()?, context)));
                }
                Slot::SegmentAttribute(range) => {
                    let is_operands = range == definition.operand_segment_words();
                    let name = if is_operands { "operandSegmentSizes" } else { "resultSegmentSizes" };
                    let sizes = NamedAttribute::new(StringAttr::new(context, name), self.attribute()?);
                    self.store(info, words, sizes)?;
                }
                Slot::Segments(range) => self.segments(&mut words[range])?,
            }
        }
        Ok(())
    }

    /// The sparse form lists the sizes that are not zero, each with its index in its low bits.
    fn segments(&mut self, sizes: &mut [u32]) -> Result<()> {
        let (count, is_sparse) = self.cursor.flagged()?;
        let has_indices = is_sparse && count > 0;
        let index_bits = if has_indices { self.cursor.index(MOST_INDEX_BITS + 1, "width of an index")? } else { 0 };
        for position in 0..count {
            let number = self.number()?;
            let index = if is_sparse { number & ((1 << index_bits) - 1) } else { position };
            let size = (number >> index_bits).try_into().map_err(|_| self.error("this segment is too long"))?;
            sizes[self.cursor.checked_index(index, sizes.len(), "segment")?] = size;
        }
        Ok(())
    }
}
