//! The sizes and alignments of the dialect's types.

use stratir::analysis::{Alignments, DataLayout, HasLayout, LayoutRules, TypeLayout};
use stratir::{Attribute, Context};

use super::{ArrayType, PointerType, PpcFp128Type, StructType, X86AmxType};
use crate::dlti::{check_alignments, read_alignments, read_numbers};

/// What a target states about one address space, in bits.
#[derive(Clone, Copy)]
struct PointerEntry {
    width: u64,
    required: u64,
    preferred: u64,
    index_width: u64,
}

impl PointerEntry {
    fn read(value: Attribute, context: &Context) -> Option<Self> {
        match *read_numbers(value, context)? {
            [width, required, preferred] => Some(Self { width, required, preferred, index_width: width }),
            [width, required, preferred, index_width] => Some(Self { width, required, preferred, index_width }),
            _ => None,
        }
    }

    fn layout(self) -> TypeLayout {
        TypeLayout::new(self.width, Alignments::from_bits(self.required, self.preferred))
    }
}

/// An address space with no entry is like the space 0.
fn stated_entry(pointer: PointerType, context: &Context, layout: &DataLayout) -> Option<Attribute> {
    layout.rules().entry(pointer).or_else(|| layout.rules().entry(PointerType::new(context, 0)))
}

/// Data that is aligned for an outer module must be aligned for an inner one too.
fn check_no_stricter(inner: u64, outer: u64) -> Result<(), String> {
    if outer.checked_rem(inner).is_none_or(|rest| rest == 0) {
        Ok(())
    } else {
        Err("it requires a stricter alignment than a module around it".into())
    }
}

impl HasLayout for PointerType {
    fn layout(self, context: &Context, layout: &DataLayout) -> Option<TypeLayout> {
        match stated_entry(self, context, layout) {
            Some(value) => Some(PointerEntry::read(value, context)?.layout()),
            None => Some(layout.rules().pointer()),
        }
    }

    fn index_width(self, context: &Context, layout: &DataLayout) -> Option<u32> {
        let width = match stated_entry(self, context, layout) {
            Some(value) => PointerEntry::read(value, context)?.index_width,
            None => layout.rules().pointer().bits(),
        };
        width.try_into().ok()
    }

    fn read_layout_entry(self, context: &Context, value: Attribute, rules: &mut LayoutRules) {
        rules.set_entry(self, value);
        if self.address_space(context) == 0
            && let Some(entry) = PointerEntry::read(value, context)
            && let Ok(offset_width) = entry.index_width.try_into()
        {
            rules.set_pointer(entry.layout(), offset_width);
        }
    }

    fn check_layout_entry(self, context: &Context, value: Attribute, outer: Option<Attribute>) -> Result<(), String> {
        let entry = PointerEntry::read(value, context)
            .ok_or("it must be a width, two alignments and optionally an index width, as dense `i64` elements")?;
        if entry.preferred < entry.required {
            return Err("the preferred alignment is less than the required one".into());
        }
        match outer.and_then(|outer| PointerEntry::read(outer, context)) {
            Some(outer) if outer.width != entry.width => Err("a module around it gives another width".into()),
            Some(outer) => check_no_stricter(entry.required, outer.required),
            None => Ok(()),
        }
    }
}

impl HasLayout for ArrayType {
    fn layout(self, context: &Context, layout: &DataLayout) -> Option<TypeLayout> {
        layout.type_layout(context, self.element_type(context))?.repeated(self.length(context))
    }
}

impl HasLayout for PpcFp128Type {
    fn layout(self, _: &Context, layout: &DataLayout) -> Option<TypeLayout> {
        Some(TypeLayout::new(128, layout.rules().float(128)))
    }

    fn check_layout_entry(self, context: &Context, value: Attribute, _: Option<Attribute>) -> Result<(), String> {
        check_alignments(value, context)
    }
}

impl HasLayout for X86AmxType {
    fn layout(self, _: &Context, _: &DataLayout) -> Option<TypeLayout> {
        Some(TypeLayout::new(8192, Alignments::from_bytes(64, 64)))
    }
}

impl StructType {
    /// The offset of each field in bytes, unless the struct has no constant size.
    pub fn field_offsets(self, context: &Context, layout: &DataLayout) -> Option<Vec<u64>> {
        layout.type_layout(context, self)?;
        let mut offsets = Vec::with_capacity(self.fields(context).len());
        self.place_fields(context, layout, |offset| offsets.push(offset))?;
        Some(offsets)
    }

    /// Reports each field's offset. Returns where the last one ends, and the strictest alignment among them.
    fn place_fields(self, context: &Context, layout: &DataLayout, mut place: impl FnMut(u64)) -> Option<(u64, u64)> {
        let (is_packed, mut end, mut strictest) = (self.is_packed(context), 0u64, 1);
        for &field in self.fields(context) {
            let field = layout.type_layout(context, field)?;
            let alignment = if is_packed { 1 } else { field.alignments().required() };
            let offset = end.checked_next_multiple_of(alignment)?;
            place(offset);
            end = offset.checked_add(field.allocation_size()?)?;
            strictest = strictest.max(alignment);
        }
        Some((end, strictest))
    }
}

impl HasLayout for StructType {
    fn layout(self, context: &Context, layout: &DataLayout) -> Option<TypeLayout> {
        if self.is_opaque(context) {
            return None;
        }
        let (end, strictest) = self.place_fields(context, layout, |_| {})?;
        // The entry of the empty struct is the least alignment of every struct.
        let least = match layout.rules().entry(Self::literal(context, [], false)) {
            Some(value) => read_alignments(value, context)?,
            None => Alignments::from_bytes(1, 8),
        };
        let required = if self.is_packed(context) { 1 } else { strictest.max(least.required()) };
        let bits = end.checked_next_multiple_of(strictest)?.checked_mul(8)?;
        Some(TypeLayout::new(bits, Alignments::from_bytes(required, least.preferred())))
    }

    fn check_layout_entry(self, context: &Context, value: Attribute, outer: Option<Attribute>) -> Result<(), String> {
        if !self.fields(context).is_empty() {
            return Err("only the empty struct has an entry, which is for all structs".into());
        }
        check_alignments(value, context)?;
        let required = |value| Some(read_alignments(value, context)?.required());
        required(value).zip(outer.and_then(required)).map_or(Ok(()), |(inner, outer)| check_no_stricter(inner, outer))
    }
}
