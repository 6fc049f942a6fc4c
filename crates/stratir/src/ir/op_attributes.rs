//! Reading an op's properties and discardable attributes by name.

use super::{Ir, Op};
use crate::builtin::{DenseArrayAttr, DictionaryAttr, NamedAttribute, StringAttr};
use crate::define::SEGMENT_NAMES;
use crate::traits::flag;
use crate::{AttrHandle, Attribute, Context};

fn segment_sizes(context: &Context, words: &[u32]) -> Attribute {
    DenseArrayAttr::from_integers(context, 32, words.iter().map(|&size| i64::from(size as i32))).into()
}

impl Op {
    /// The properties and segment sizes, as they are stored.
    #[inline]
    #[track_caller]
    pub(crate) fn words(self, ir: &Ir) -> &[u32] {
        let (unit, record) = ir.op_record(self);
        &unit.words[record.property_words()]
    }

    /// The property or discardable attribute of this name.
    #[doc(alias = "getAttr")]
    #[track_caller]
    pub fn attribute(self, ir: &Ir, name: &str) -> Option<Attribute> {
        let definition = &self.info(ir).definition;
        if let Some(index) = definition.property_index(name) {
            Attribute::from_word(self.words(ir)[index])
        } else if let Some(words) = definition.segment_words(name) {
            Some(segment_sizes(ir, &self.words(ir)[words]))
        } else {
            ir.op_record(self).1.attributes?.get(ir, name)
        }
    }

    /// The property or discardable attribute of this name, if it is a `T`.
    #[doc(alias = "getAttrOfType")]
    #[track_caller]
    pub fn attribute_as<T: AttrHandle>(self, ir: &Ir, name: &str) -> Option<T> {
        self.attribute(ir, name)?.cast(ir)
    }

    /// The attributes that the op's definition declares and that are set, in the definition's order.
    #[doc(alias = "getInherentAttr")]
    #[track_caller]
    pub fn properties(self, ir: &Ir) -> impl Iterator<Item = NamedAttribute> {
        let (info, words) = (self.info(ir), self.words(ir));
        let names = if info.has(flag::UNREGISTERED) { &[] } else { info.properties(ir) };
        let stored = names.iter().zip(words);
        let stored = stored
            .filter_map(|(property, &word)| Some(NamedAttribute::new(property.name, Attribute::from_word(word)?)));
        let segments = SEGMENT_NAMES.into_iter().filter_map(move |name| {
            let sizes = segment_sizes(ir, &words[info.definition.segment_words(name)?]);
            Some(NamedAttribute::new(StringAttr::new(ir, name), sizes))
        });
        stored.chain(segments)
    }

    /// What stood between `<` and `>` after the operands of an unregistered op.
    #[track_caller]
    pub fn opaque_properties(self, ir: &Ir) -> Option<Attribute> {
        self.has(ir, flag::UNREGISTERED).then(|| Attribute::from_word(self.words(ir)[0])).flatten()
    }

    /// The attributes that the op's definition does not declare, sorted by name.
    #[inline]
    #[track_caller]
    pub fn discardable_attributes(self, ir: &Ir) -> &[NamedAttribute] {
        ir.op_record(self).1.attributes.map_or(&[], |attributes| attributes.entries(ir))
    }

    /// The discardable attributes whose names have a dialect's prefix.
    #[doc(alias = "getDialectAttrs")]
    #[track_caller]
    pub fn dialect_attributes(self, ir: &Ir) -> impl Iterator<Item = NamedAttribute> {
        self.discardable_attributes(ir).iter().copied().filter(|entry| entry.has_dialect_prefix(ir))
    }

    /// Its properties and discardable attributes together.
    #[doc(alias = "getAttrs", alias = "getAttrDictionary")]
    #[track_caller]
    pub fn attributes(self, ir: &Ir) -> DictionaryAttr {
        DictionaryAttr::new(ir, self.discardable_attributes(ir).iter().copied().chain(self.properties(ir)))
    }

    /// Every attribute that the op holds, without their names.
    pub(crate) fn held_attributes(self, ir: &Ir) -> impl Iterator<Item = Attribute> {
        let properties = &self.words(ir)[..self.info(ir).definition.properties.len()];
        let discardable = ir.op_record(self).1.attributes.map(Attribute::from);
        properties.iter().filter_map(|&word| Attribute::from_word(word)).chain(discardable)
    }
}
