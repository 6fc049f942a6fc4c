//! Reading and writing one element.

use stratir::builtin::MemRefType;
use stratir::prelude::*;

use super::hints::{parse_prefetch_hints, print_prefetch_hints};
use super::{check_alignment, check_indices, element_of, parse_element, print_element, require};
use super::{resolve_indices, skip_cast};

/// Reads an element.
#[op(
    "memref.load",
    implements(Verify, MemoryEffects, Fold, PromotableAccess, DestructurableAccess),
    format = "$memref `[` $indices `]` attr-dict `:` type($memref)"
)]
pub struct LoadOp {
    /// The buffer.
    memref: Operand<MemRefType>,
    /// One for each dimension.
    indices: Vec<Operand<Index>>,
    /// A hint that the element will not be needed again soon.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// The alignment in bytes that the element is promised to have.
    alignment: Option<Property<u64>>,
    /// The element.
    #[type_from(memref, element_of)]
    result: OpResult,
}

/// Writes an element.
#[op(
    "memref.store",
    implements(Verify, MemoryEffects, Fold, PromotableAccess, DestructurableAccess),
    format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)"
)]
pub struct StoreOp {
    /// The new element.
    #[type_from(memref, element_of)]
    value: Operand,
    /// The buffer.
    memref: Operand<MemRefType>,
    /// One for each dimension.
    indices: Vec<Operand<Index>>,
    /// A hint that the element will not be needed again soon.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// The alignment in bytes that the element is promised to have.
    alignment: Option<Property<u64>>,
}

macro_rules! access {
    ($op:ident, $effect:ident, $memref_operand:literal) => {
        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                check_indices(ir, self.memref(ir), self.indices(ir))
                    .and(check_alignment(self.alignment(ir)))
                    .map_err(|problem| self.error(ir, problem))
            }
        }

        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                effects.add(EffectKind::$effect, self.memref(ir));
            }
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                skip_cast(self, ir, $memref_operand)
            }
        }
    };
}

access!(LoadOp, Read, 0);
access!(StoreOp, Write, 1);

/// A hint that an element will be used soon. It may be out of bounds. It changes nothing, but counts as an update of
/// the buffer so that it stays where it is.
#[op("memref.prefetch", implements(Verify, MemoryEffects, Fold), camel_case, format = custom)]
pub struct PrefetchOp {
    /// The buffer.
    memref: Operand<MemRefType>,
    /// One for each dimension.
    indices: Vec<Operand<Index>>,
    /// Whether the use is a write.
    is_write: Property<bool>,
    /// How long to keep it in the cache, from 0 to 3.
    locality_hint: Property<u32>,
    /// Whether it is data rather than code.
    is_data_cache: Property<bool>,
}

impl Verify for PrefetchOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_indices(ir, self.memref(ir), self.indices(ir))
            .and(require!(self.locality_hint(ir) <= 3, "needs a locality from 0 to 3, not {}", self.locality_hint(ir)))
            .map_err(|problem| self.error(ir, problem))
    }
}

impl MemoryEffects for PrefetchOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.memref(ir));
        effects.add(EffectKind::Write, self.memref(ir));
    }
}

impl Fold for PrefetchOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        skip_cast(self, ir, 0)
    }
}

impl OpSyntax for PrefetchOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (memref, indices) = parse_element(parser)?;
        let (is_write, locality, is_data) = parse_prefetch_hints(parser)?;
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        let (memref, indices) = (parser.resolve(memref, ty)?, resolve_indices(parser, &indices)?);
        parser.build(Self::build(memref, indices, is_write, locality, is_data))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        print_element(printer, self.memref(ir), self.indices(ir));
        print_prefetch_hints(printer, (self.is_write(ir), self.locality_hint(ir), self.is_data_cache(ir)));
        printer.attribute_dictionary(self, &["isWrite", "localityHint", "isDataCache"]);
        printer.write(" : ");
        printer.ty(self.memref(ir).ty(ir));
    }
}
