//! The encodings that MLIR gives to debug information and loop annotations. Other attributes are held as text.

use stratir::builtin::{DistinctAttr, FusedLoc, StringAttr};
use stratir::bytecode::{Decoder, Encoder};
use stratir::define::PropertyKind;
use stratir::prelude::*;

use super::*;

/// A parameter of an attribute, as the file holds it.
trait Field: Sized {
    fn encode(self, encoder: &mut Encoder<'_>);
    fn decode(decoder: &mut Decoder<'_>) -> Result<Self>;
}

/// A parameter that is a reference to another attribute.
trait Reference: Copy + Into<Attribute> {
    fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self>;

    fn check(decoder: &Decoder<'_>, attribute: Attribute) -> Result<Self> {
        let kind = attribute.kind_name(decoder.context());
        Self::from_attribute(decoder.context(), attribute)
            .ok_or_else(|| decoder.error(format_args!("a `{kind}` cannot be this parameter")))
    }
}

macro_rules! references {
    ($($name:ty),* => $check:expr) => {$(
        impl Reference for $name {
            fn from_attribute(context: &Context, attribute: Attribute) -> Option<Self> {
                let check: fn(&Context, Attribute) -> Option<Self> = $check;
                check(context, attribute)
            }
        }
    )*};
}

references!(Attribute => |_, attribute| Some(attribute));
references!(DiNodeAttr, DiScopeAttr, DiTypeAttr => Self::from_attribute);
references!(
    StringAttr, DistinctAttr, FusedLoc, AccessGroupAttr, DiCompileUnitAttr, DiExpressionAttr, DiExpressionElemAttr,
    DiFileAttr, DiGlobalVariableAttr, DiSubroutineTypeAttr, LoopDistributeAttr, LoopInterleaveAttr, LoopLicmAttr,
    LoopPeeledAttr, LoopPipelineAttr, LoopUnrollAndJamAttr, LoopUnrollAttr, LoopUnswitchAttr, LoopVectorizeAttr
    => |context, attribute| attribute.cast(context)
);

impl<T: Reference> Field for T {
    fn encode(self, encoder: &mut Encoder<'_>) {
        encoder.attribute(self);
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self> {
        decoder.attribute().and_then(|attribute| T::check(decoder, attribute))
    }
}

impl<T: Reference> Field for Option<T> {
    fn encode(self, encoder: &mut Encoder<'_>) {
        encoder.optional_attribute(self.map(T::into));
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self> {
        decoder.optional_attribute()?.map(|attribute| T::check(decoder, attribute)).transpose()
    }
}

impl Field for bool {
    fn encode(self, encoder: &mut Encoder<'_>) {
        encoder.boolean(self);
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self> {
        decoder.boolean()
    }
}

/// To MLIR this is an attribute.
impl Field for Option<bool> {
    fn encode(self, encoder: &mut Encoder<'_>) {
        encoder.optional_attribute(self.map(|value| <bool as PropertyKind>::encode(value, encoder.context())));
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self> {
        match (decoder.context(), decoder.optional_attribute()?) {
            (context, Some(other)) if !bool::accepts(other, context) => {
                Err(decoder.error("expected `true` or `false`"))
            }
            (context, value) => Ok(value.map(|value| <bool as PropertyKind>::decode(value, context))),
        }
    }
}

impl Field for Option<u32> {
    fn encode(self, encoder: &mut Encoder<'_>) {
        encoder.number(self.map_or(0, |value| u64::from(value) << 1 | 1));
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self> {
        let number = decoder.number()?;
        (number & 1 == 1).then(|| known(decoder, number >> 1, |value| value.try_into().ok())).transpose()
    }
}

fn known<T>(decoder: &Decoder<'_>, number: u64, convert: fn(u64) -> Option<T>) -> Result<T> {
    convert(number).ok_or_else(|| decoder.error(format_args!("{number} is not a value of this parameter")))
}

macro_rules! numbers {
    ($($name:ty),* => $to_number:expr, $from_number:expr) => {$(
        impl Field for $name {
            fn encode(self, encoder: &mut Encoder<'_>) {
                let to_number: fn(Self) -> u64 = $to_number;
                encoder.number(to_number(self));
            }

            fn decode(decoder: &mut Decoder<'_>) -> Result<Self> {
                decoder.number().and_then(|number| known(decoder, number, $from_number))
            }
        }
    )*};
}

numbers!(u64 => |number| number, Some);
numbers!(u32 => u64::from, |number| number.try_into().ok());
numbers!(DiFlags, DiSubprogramFlags, DiEmissionKind, DiNameTableKind => Enumeration::bits, Enumeration::from_bits);
numbers!(DwarfTag, DwarfOperation => |constant| constant.code().into(), |code| Self::from_code(code.try_into().ok()?));
numbers!(Option<DwarfEncoding> => |constant| constant.map_or(0, DwarfEncoding::code).into(), |code| {
    optional_constant(code, DwarfEncoding::from_code)
});
numbers!(Option<DwarfCallingConvention> => |constant| constant.map_or(0, DwarfCallingConvention::code).into(), |code| {
    optional_constant(code, DwarfCallingConvention::from_code)
});

fn optional_constant<T>(code: u64, from_code: fn(u16) -> Option<T>) -> Option<Option<T>> {
    if code == 0 { Some(None) } else { from_code(code.try_into().ok()?).map(Some) }
}

/// An item of a list.
trait Item: Copy {
    fn encode(encoder: &mut Encoder<'_>, item: Self);
    fn decode(decoder: &mut Decoder<'_>) -> Result<Self>;
}

impl Item for u64 {
    fn encode(encoder: &mut Encoder<'_>, item: Self) {
        encoder.number(item);
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self> {
        decoder.number()
    }
}

impl<T: Reference> Item for T {
    fn encode(encoder: &mut Encoder<'_>, item: Self) {
        Some(item).encode(encoder);
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self> {
        Option::decode(decoder)?.ok_or_else(|| decoder.error("an item of this list is missing"))
    }
}

fn encode_list<T: Item>(encoder: &mut Encoder<'_>, items: &[T]) {
    encoder.boolean(!items.is_empty());
    if !items.is_empty() {
        encoder.list(items, T::encode);
    }
}

fn decode_list<T: Item>(decoder: &mut Decoder<'_>) -> Result<Vec<T>> {
    if decoder.boolean()? { decoder.list(T::decode) } else { Ok(Vec::new()) }
}

/// Each row is a code, an attribute, and its parameters in the order of its constructor. A list is in brackets, and a
/// string that is not an attribute in the file is in parentheses.
macro_rules! encodings {
    (@encode $encoder:ident $this:ident [$field:ident]) => { encode_list($encoder, $this.$field($encoder.context())) };
    (@encode $encoder:ident $this:ident ($field:ident)) => { $encoder.string($this.$field($encoder.context())) };
    (@encode $encoder:ident $this:ident $field:ident) => { Field::encode($this.$field($encoder.context()), $encoder) };
    (@decode $decoder:ident [$field:ident]) => { decode_list($decoder)? };
    (@decode $decoder:ident ($field:ident)) => { $decoder.string()? };
    (@decode $decoder:ident $field:ident) => { Field::decode($decoder)? };
    ($($code:literal $name:ident { $($field:tt)* })*) => {
        pub(super) fn encode(encoder: &mut Encoder<'_>, attribute: Attribute) -> bool {
            $(if let Some(this) = attribute.cast::<$name>(encoder.context()) {
                encoder.number($code);
                $(encodings!(@encode encoder this $field);)*
                return true;
            })*
            attribute.cast(encoder.context()).map(|unit| encode_compile_unit(encoder, unit)).is_some()
        }

        pub(super) fn decode(decoder: &mut Decoder<'_>) -> Result<Attribute> {
            Ok(match decoder.number()? {
                $($code => $name::new(decoder.context(), $(encodings!(@decode decoder $field)),*).into(),)*
                COMPILE_UNIT => decode_compile_unit(decoder)?.into(),
                code => return Err(decoder.error(format_args!("no attribute of the dialect `llvm` has the code {code}"))),
            })
        }
    };
}

encodings! {
    0 DiBasicTypeAttr { tag (name) size_in_bits encoding }
    2 DiCompositeTypeAttr {
        rec_id is_rec_self tag name file line scope base_type flags size_in_bits align_in_bits data_location rank
        allocated associated [elements]
    }
    3 DiDerivedTypeAttr { tag name base_type size_in_bits align_in_bits offset_in_bits dwarf_address_space extra_data }
    4 DiExpressionElemAttr { opcode [arguments] }
    5 DiExpressionAttr { [operations] }
    6 DiFileAttr { (name) (directory) }
    7 DiGlobalVariableAttr { scope name linkage_name file line ty is_local_to_unit is_defined align_in_bits }
    8 DiGlobalVariableExpressionAttr { var expr }
    9 DiImportedEntityAttr { tag scope entity file line name [elements] }
    10 DiLabelAttr { scope name file line }
    11 DiLexicalBlockAttr { scope file line column }
    12 DiLexicalBlockFileAttr { scope file discriminator }
    13 DiLocalVariableAttr { scope name file line arg align_in_bits ty flags }
    14 DiNamespaceAttr { name scope export_symbols }
    15 DiSubprogramAttr {
        rec_id is_rec_self id compile_unit scope name linkage_name file line scope_line subprogram_flags ty
        [retained_nodes] [annotations]
    }
    16 DiSubrangeAttr { count lower_bound upper_bound stride }
    17 DiSubroutineTypeAttr { calling_convention [types] }
    18 LoopAnnotationAttr {
        disable_nonforced vectorize interleave unroll unroll_and_jam licm distribute pipeline peeled unswitch
        must_progress is_vectorized start_loc end_loc [parallel_accesses]
    }
}

const COMPILE_UNIT: u64 = 1;

/// MLIR's encoding has no place for the name of the split file. One more than its index is kept in the high half of
/// the language, which MLIR ignores.
fn encode_compile_unit(encoder: &mut Encoder<'_>, unit: DiCompileUnitAttr) {
    let context = encoder.context();
    let split_name = unit.split_debug_filename(context).map_or(0, |name| u64::from(encoder.index_of(name.into())) + 1);
    encoder.number(COMPILE_UNIT);
    encoder.attribute(unit.id(context));
    encoder.number(split_name << 32 | u64::from(unit.source_language(context).code()));
    encoder.attribute(unit.file(context));
    unit.producer(context).encode(encoder);
    encoder.boolean(unit.is_optimized(context));
    Field::encode(unit.emission_kind(context), encoder);
    Field::encode(unit.name_table_kind(context), encoder);
}

fn decode_compile_unit(decoder: &mut Decoder<'_>) -> Result<DiCompileUnitAttr> {
    let (id, number) = (Field::decode(decoder)?, decoder.number()?);
    let language = known(decoder, number & 0xFFFF_FFFF, |code| DwarfLanguage::from_code(code.try_into().ok()?))?;
    let split_name = (number >> 32).checked_sub(1).map(|index| decoder.attribute_at(index)).transpose()?;
    Ok(DiCompileUnitAttr::new(
        decoder.context(),
        id,
        language,
        Field::decode(decoder)?,
        Field::decode(decoder)?,
        decoder.boolean()?,
        Field::decode(decoder)?,
        Field::decode(decoder)?,
        split_name.map(|name| StringAttr::check(decoder, name)).transpose()?,
    ))
}
