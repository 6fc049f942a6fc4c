//! The numbers that the format fixes, and the order of an op's properties.

use std::ops::Range;

use crate::define::{OpDefinition, SEGMENT_NAMES};
use crate::num::FloatFormat;

pub(super) const MAGIC: &[u8] = b"ML\xefR";
/// What the header calls this library, before its version.
pub(super) const PRODUCER: &str = "Stratir ";
pub(super) const PADDING: u8 = 0xCB;

/// MLIR reads each text by itself, so a distinct attribute in one loses its identity. A comment that starts like
/// this, which MLIR skips, lists the entries that `distinct[0]`, `distinct[1]` and so on stand for.
pub(super) const DISTINCT_COMMENT: &str = " // distinct";

/// The version that brought each feature.
pub(super) mod since {
    pub(crate) const DIALECT_VERSIONS: u64 = 1;
    pub(crate) const BODY_SECTIONS: u64 = 2;
    pub(crate) const USE_ORDERS: u64 = 3;
    pub(crate) const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub(crate) const OP_NAME_COUNT: u64 = 4;
    pub(crate) const PROPERTIES: u64 = 5;
    pub(crate) const PLAIN_SEGMENTS: u64 = 6;
}

pub(super) mod section {
    pub(crate) const STRINGS: u8 = 0;
    pub(crate) const DIALECTS: u8 = 1;
    pub(crate) const ELEMENTS: u8 = 2;
    pub(crate) const ELEMENT_SIZES: u8 = 3;
    pub(crate) const OPS: u8 = 4;
    pub(crate) const RESOURCES: u8 = 5;
    pub(crate) const RESOURCE_SIZES: u8 = 6;
    pub(crate) const DIALECT_VERSION: u8 = 7;
    pub(crate) const PROPERTIES: u8 = 8;
    /// Set in the number of a section that has an alignment.
    pub(crate) const ALIGNED: u8 = 0x80;
}

/// The bits that say which parts an op has.
pub(super) mod has {
    pub(crate) const ATTRIBUTES: u8 = 1;
    pub(crate) const RESULTS: u8 = 2;
    pub(crate) const OPERANDS: u8 = 4;
    pub(crate) const SUCCESSORS: u8 = 8;
    pub(crate) const REGIONS: u8 = 16;
    pub(crate) const USE_ORDERS: u8 = 32;
    pub(crate) const PROPERTIES: u8 = 64;
    pub(crate) const UNDEFINED: u8 = 128;
}

pub(super) mod resource_kind {
    pub(crate) const BLOB: u8 = 0;
    pub(crate) const BOOL: u8 = 1;
    pub(crate) const STRING: u8 = 2;
}

pub(super) mod attribute_code {
    pub(crate) const ARRAY: u64 = 0;
    pub(crate) const DICTIONARY: u64 = 1;
    pub(crate) const STRING: u64 = 2;
    pub(crate) const TYPED_STRING: u64 = 3;
    pub(crate) const FLAT_SYMBOL: u64 = 4;
    pub(crate) const SYMBOL: u64 = 5;
    pub(crate) const TYPE: u64 = 6;
    pub(crate) const UNIT: u64 = 7;
    pub(crate) const INTEGER: u64 = 8;
    pub(crate) const FLOAT: u64 = 9;
    pub(crate) const CALL_SITE: u64 = 10;
    pub(crate) const PLACE: u64 = 11;
    pub(crate) const FUSED: u64 = 12;
    pub(crate) const FUSED_WITH_METADATA: u64 = 13;
    pub(crate) const NAME: u64 = 14;
    pub(crate) const UNKNOWN: u64 = 15;
    pub(crate) const RESOURCE: u64 = 16;
    pub(crate) const DENSE_ARRAY: u64 = 17;
    pub(crate) const DENSE_NUMBERS: u64 = 18;
    pub(crate) const DENSE_STRINGS: u64 = 19;
    pub(crate) const SPARSE: u64 = 20;
    pub(crate) const DISTINCT: u64 = 21;
    pub(crate) const RANGE: u64 = 22;
}

pub(super) mod type_code {
    pub(crate) const INTEGER: u64 = 0;
    pub(crate) const INDEX: u64 = 1;
    pub(crate) const FUNCTION: u64 = 2;
    /// The first of [`FLOATS`](super::FLOATS).
    pub(crate) const FLOAT: u64 = 3;
    pub(crate) const COMPLEX: u64 = 9;
    pub(crate) const MEMREF: u64 = 10;
    pub(crate) const MEMREF_IN_SPACE: u64 = 11;
    pub(crate) const NONE: u64 = 12;
    pub(crate) const TENSOR: u64 = 13;
    pub(crate) const ENCODED_TENSOR: u64 = 14;
    pub(crate) const TUPLE: u64 = 15;
    pub(crate) const UNRANKED_MEMREF: u64 = 16;
    pub(crate) const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
    pub(crate) const UNRANKED_TENSOR: u64 = 18;
    pub(crate) const VECTOR: u64 = 19;
    pub(crate) const SCALABLE_VECTOR: u64 = 20;
}

/// The float types that have a code. The others are written as text.
pub(super) const FLOATS: [FloatFormat; 6] =
    [FloatFormat::Bf16, FloatFormat::F16, FloatFormat::F32, FloatFormat::F64, FloatFormat::F80, FloatFormat::F128];

/// One item of an op's positional properties, with the index of its word or words.
pub(super) enum Slot {
    Required(usize),
    Optional(usize),
    /// An integer attribute, stored as its number.
    Number(usize),
    /// A `NativeFlag`, stored as a byte.
    Flag(usize),
    /// Segment sizes, stored as an `array<i32>` attribute.
    SegmentAttribute(Range<usize>),
    /// Segment sizes, stored as numbers.
    Segments(Range<usize>),
}

/// The order in which MLIR stores an op's properties: attributes by name, and then plain numbers.
pub(super) fn slots(definition: &OpDefinition, version: u64) -> Vec<Slot> {
    let properties = definition.properties.iter().enumerate().map(|(index, field)| match field {
        _ if field.codec.is_flag => (None, Slot::Flag(index)),
        _ if field.codec.normalize.is_some() => (None, Slot::Number(index)),
        _ if field.required && field.default.is_none() => (Some(&*field.name), Slot::Required(index)),
        _ => (Some(&*field.name), Slot::Optional(index)),
    });
    let segments = SEGMENT_NAMES.into_iter().filter_map(|name| {
        let words = definition.segment_words(name)?;
        let is_plain = version >= since::PLAIN_SEGMENTS;
        Some(if is_plain { (None, Slot::Segments(words)) } else { (Some(name), Slot::SegmentAttribute(words)) })
    });
    let mut named: Vec<_> = properties.chain(segments).collect();
    named.sort_by_key(|&(name, _)| (name.is_none(), name));
    named.into_iter().map(|(_, slot)| slot).collect()
}
