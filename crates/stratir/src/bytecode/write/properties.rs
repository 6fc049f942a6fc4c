//! An op's properties.

use super::Encoder;
use crate::builtin::{DenseArrayAttr, DictionaryAttr, IntegerAttr};
use crate::bytecode::format::{Slot, slots};
use crate::define::{NativeFlag, PropertyKind};
use crate::{Attribute, Context, Ir, Op, OpKind};

/// Whether the properties of this kind of op are stored as MLIR stores those of an op that it knows. The others are
/// stored as one attribute, as it does those of an unregistered op.
pub(super) fn is_positional(context: &Context, kind: OpKind) -> bool {
    kind.info(context).dialect.is_some_and(|dialect| dialect.info(context).bytecode.has_positional_properties)
}

fn number(context: &Context, word: u32) -> u64 {
    let integer = Attribute::from_word(word).and_then(|attribute| attribute.cast::<IntegerAttr>(context));
    integer.and_then(|integer| integer.value(context).to_u64()).unwrap_or(0)
}

/// The properties and discardable attributes together, as early versions store them. There is no place there for a
/// plain number.
pub(super) fn merged_dictionary(ir: &Ir, op: Op) -> Option<DictionaryAttr> {
    if let Some(opaque) = op.opaque_properties(ir) {
        return merged_for_unsupported(ir, op, opaque.cast(ir)?);
    }
    let fields = op.info(ir).definition.properties.iter().zip(op.words(ir));
    let numbers: Vec<_> = fields.filter(|(field, _)| field.codec.normalize.is_some()).collect();
    if numbers.iter().any(|&(_, &word)| number(ir, word) != 0) {
        return None;
    }
    let attributes =
        op.properties(ir).filter(|entry| numbers.iter().all(|(field, _)| *field.name != *entry.name().as_str(ir)));
    Some(DictionaryAttr::new(ir, op.discardable_attributes(ir).iter().copied().chain(attributes)))
}

/// MLIR knows the ops that a partial dialect lacks, and would take one attribute for their positional properties. It
/// does find properties in the dictionary.
fn merged_for_unsupported(ir: &Ir, op: Op, properties: DictionaryAttr) -> Option<DictionaryAttr> {
    let dialect = op.kind(ir).dialect(ir)?.info(ir);
    let entries = op.discardable_attributes(ir).iter().chain(properties.entries(ir)).copied();
    (dialect.is_partial && dialect.bytecode.has_positional_properties).then(|| DictionaryAttr::new(ir, entries))
}

impl Encoder<'_> {
    pub(super) fn properties(&mut self, ir: &Ir, op: Op, version: u64) {
        if !is_positional(ir, op.kind(ir)) {
            return self.attribute(
                op.opaque_properties(ir).unwrap_or_else(|| DictionaryAttr::new(ir, op.properties(ir)).into()),
            );
        }
        let words = op.words(ir);
        for slot in slots(&op.info(ir).definition, version) {
            match slot {
                Slot::Required(index) => {
                    Attribute::from_word(words[index]).into_iter().for_each(|value| self.attribute(value))
                }
                Slot::Optional(index) => self.optional_attribute(Attribute::from_word(words[index])),
                Slot::Number(index) => self.number(number(ir, words[index])),
                Slot::Flag(index) => {
                    self.boolean(Attribute::from_word(words[index]).is_some_and(|flag| NativeFlag::decode(flag, ir)))
                }
                Slot::SegmentAttribute(range) => {
                    self.attribute(DenseArrayAttr::from_integers(ir, 32, words[range].iter().map(|&size| size.into())));
                }
                // Equal properties share an entry, so the sparse form would save next to nothing.
                Slot::Segments(range) => {
                    self.entry.flagged(range.len() as u64, false);
                    words[range].iter().for_each(|&size| self.number(size.into()));
                }
            }
        }
    }
}
