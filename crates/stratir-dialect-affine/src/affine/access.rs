//! Reading and writing memory at indices that a map gives.

use stratir::builtin::{AffineMapAttr, MemRefType, VectorType};
use stratir::prelude::*;
use stratir_dialect_std::support::skip_cast;
use stratir_dialect_std::support::{
    Checked, check_count, check_type, parse_prefetch_hints, print_prefetch_hints, require,
};

use super::simplify::simplify_maps;
use super::syntax::{check_operand_count, parse_attributes, parse_element, print_element};
use super::{BoundMap, UsesMaps};

stratir::type_constraint! {
    /// A vector with at least one dimension.
    pub RankedVector = "a vector with at least one dimension", |ty, context| {
        ty.cast::<VectorType>(context).is_some_and(|vector| !vector.shape(context).is_empty())
    };
}

/// Reads an element.
#[op(
    "affine.load",
    traits(ContextFree, RestrictsOperands),
    implements(Verify, MemoryEffects, Fold, UsesMaps, PlainAccess, BorrowsPointers, PromotableAccess),
    patterns(simplify_maps),
    format = custom
)]
pub struct LoadOp {
    /// The buffer.
    memref: Operand<MemRefType>,
    /// The map's dimensions and symbols.
    indices: Vec<Operand<Index>>,
    /// It has one result for each dimension of the buffer.
    map: Property<AffineMapAttr>,
    /// The element.
    #[type_from(memref, element_of)]
    result: OpResult,
}

/// Writes an element.
#[op(
    "affine.store",
    traits(ContextFree, RestrictsOperands),
    implements(Verify, MemoryEffects, Fold, UsesMaps, PlainAccess, PromotableAccess),
    patterns(simplify_maps),
    format = custom
)]
pub struct StoreOp {
    /// The new element.
    #[type_from(memref, element_of)]
    value: Operand,
    /// The buffer.
    memref: Operand<MemRefType>,
    /// The map's dimensions and symbols.
    indices: Vec<Operand<Index>>,
    /// It has one result for each dimension of the buffer.
    map: Property<AffineMapAttr>,
}

/// Reads the slice of a buffer that starts at an element and has the shape of a vector.
#[op(
    "affine.vector_load",
    traits(ContextFree, RestrictsOperands),
    implements(Verify, MemoryEffects, UsesMaps, BorrowsPointers),
    patterns(simplify_maps),
    format = custom
)]
pub struct VectorLoadOp {
    /// The buffer.
    memref: Operand<MemRefType>,
    /// The map's dimensions and symbols.
    indices: Vec<Operand<Index>>,
    /// It has one result for each dimension of the buffer.
    map: Property<AffineMapAttr>,
    /// The elements.
    result: OpResult<RankedVector>,
}

/// Writes the slice of a buffer that starts at an element and has the shape of a vector.
#[op(
    "affine.vector_store",
    traits(ContextFree, RestrictsOperands),
    implements(Verify, MemoryEffects, UsesMaps),
    patterns(simplify_maps),
    format = custom
)]
pub struct VectorStoreOp {
    /// The new elements.
    value: Operand<RankedVector>,
    /// The buffer.
    memref: Operand<MemRefType>,
    /// The map's dimensions and symbols.
    indices: Vec<Operand<Index>>,
    /// It has one result for each dimension of the buffer.
    map: Property<AffineMapAttr>,
}

/// A hint that an element will be used soon. It may be out of bounds. It changes nothing, but counts as an update of
/// the buffer so that it stays where it is.
#[op(
    "affine.prefetch",
    traits(ContextFree, RestrictsOperands),
    implements(Verify, MemoryEffects, Fold, UsesMaps),
    patterns(simplify_maps),
    camel_case,
    format = custom
)]
pub struct PrefetchOp {
    /// The buffer.
    memref: Operand<MemRefType>,
    /// The map's dimensions and symbols.
    indices: Vec<Operand<Index>>,
    /// Whether the use is a write.
    is_write: Property<bool>,
    /// How long to keep it in the cache, from 0 to 3.
    locality_hint: Property<u32>,
    /// Whether it is data rather than code.
    is_data_cache: Property<bool>,
    /// It has one result for each dimension of the buffer.
    map: Property<AffineMapAttr>,
}

fn element_of(ty: Type, context: &Context) -> Option<Type> {
    Some(ty.cast::<MemRefType>(context)?.element_type(context))
}

fn check_vector(ir: &Ir, memref: Value, vector: Value) -> Checked {
    let [wanted, given] = [memref, vector].map(|value| value.ty(ir).element_or_self(ir));
    check_type(ir, "a vector of the buffer's elements", wanted, given)
}

macro_rules! accesses {
    ($($op:ident: [$($effect:ident),*], $check:expr;)*) => {$(
        impl $op {
            /// The index in each dimension of the buffer.
            pub fn subscripts(self, ir: &Ir) -> BoundMap {
                BoundMap::of_property(ir, self.map(ir), self.indices(ir))
            }

            fn print_element(self, printer: &mut OpPrinter<'_>) {
                let ir = printer.ir();
                print_element(printer, self.memref(ir), self.map(ir).value(ir), self.indices(ir));
            }
        }

        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                let check_more: fn(Self, &Ir) -> Checked = $check;
                let (map, rank) = (self.map(ir).value(ir), self.memref(ir).ty_as::<MemRefType>(ir).shape(ir).len());
                check_count("one index for each dimension", rank, map.results().len())
                    .and(check_operand_count(map, self.indices(ir).len()))
                    .and(check_more(self, ir))
                    .map_err(|problem| self.error(ir, problem))
            }
        }

        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                $(effects.add(EffectKind::$effect, self.memref(ir));)*
            }
        }

        impl UsesMaps for $op {
            fn bound_maps(self, ir: &Ir) -> Vec<BoundMap> {
                vec![self.subscripts(ir)]
            }

            fn set_bound_maps(self, rewriter: &mut Rewriter<'_>, maps: &[BoundMap]) {
                self.set_map(rewriter, maps[0].attribute(rewriter));
                self.set_indices(rewriter, maps[0].values());
            }
        }
    )*};
}

accesses! {
    LoadOp: [Read], |_, _| Ok(());
    StoreOp: [Write], |_, _| Ok(());
    VectorLoadOp: [Read], |op, ir| check_vector(ir, op.memref(ir), op.result(ir));
    VectorStoreOp: [Write], |op, ir| check_vector(ir, op.memref(ir), op.value(ir));
    PrefetchOp: [Read, Write], |op, ir| {
        require!(op.locality_hint(ir) <= 3, "needs a locality from 0 to 3, not {}", op.locality_hint(ir))
    };
}

impl Fold for PrefetchOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        skip_cast(self, ir, 0)
    }
}

/// Reads the attributes and the buffer's type. Gives the buffer, and the type of its elements.
fn parse_ending(parser: &mut OpParser<'_, '_>, memref: OperandName, spelled: &[&str]) -> Result<(Value, Type)> {
    parse_attributes(parser, spelled)?;
    parser.expect(":")?;
    let ty = parser.type_as::<MemRefType>()?;
    Ok((parser.resolve(memref, ty)?, ty.element_type(parser.context())))
}

fn print_ending(printer: &mut OpPrinter<'_>, op: impl Into<Op>, spelled: &[&str], typed: &[Value]) {
    let ir = printer.ir();
    printer.attribute_dictionary(op, spelled);
    printer.write(" : ");
    printer.types(typed.iter().map(|value| value.ty(ir)));
}

fn parse_stored(parser: &mut OpParser<'_, '_>) -> Result<OperandName> {
    let name = parser.operand()?;
    parser.expect(",").map(|()| name)
}

fn print_stored(printer: &mut OpPrinter<'_>, value: Value) {
    printer.write(" ");
    printer.value(value);
    printer.write(",");
}

impl OpSyntax for LoadOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (memref, subscripts) = parse_element(parser)?;
        let (memref, _) = parse_ending(parser, memref, &["map"])?;
        parser.build(Self::build(memref, subscripts.values(), subscripts.attribute(parser.context())))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        self.print_element(printer);
        print_ending(printer, self, &["map"], &[self.memref(printer.ir())]);
    }
}

impl OpSyntax for StoreOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (value, (memref, subscripts)) = (parse_stored(parser)?, parse_element(parser)?);
        let (memref, element) = parse_ending(parser, memref, &["map"])?;
        let value = parser.resolve(value, element)?;
        parser.build(Self::build(value, memref, subscripts.values(), subscripts.attribute(parser.context())))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        print_stored(printer, self.value(printer.ir()));
        self.print_element(printer);
        print_ending(printer, self, &["map"], &[self.memref(printer.ir())]);
    }
}

impl OpSyntax for VectorLoadOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (memref, subscripts) = parse_element(parser)?;
        let (memref, _) = parse_ending(parser, memref, &["map"])?;
        parser.expect(",")?;
        let ty = parser.type_as::<VectorType>()?;
        parser.build(Self::build(memref, subscripts.values(), subscripts.attribute(parser.context()), ty))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        self.print_element(printer);
        print_ending(printer, self, &["map"], &[self.memref(printer.ir()), self.result(printer.ir())]);
    }
}

impl OpSyntax for VectorStoreOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (value, (memref, subscripts)) = (parse_stored(parser)?, parse_element(parser)?);
        let (memref, _) = parse_ending(parser, memref, &["map"])?;
        parser.expect(",")?;
        let ty = parser.type_as::<VectorType>()?;
        let value = parser.resolve(value, ty)?;
        parser.build(Self::build(value, memref, subscripts.values(), subscripts.attribute(parser.context())))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        print_stored(printer, self.value(printer.ir()));
        self.print_element(printer);
        print_ending(printer, self, &["map"], &[self.memref(printer.ir()), self.value(printer.ir())]);
    }
}

const PREFETCH_PROPERTIES: &[&str] = &["isWrite", "localityHint", "isDataCache", "map"];

impl OpSyntax for PrefetchOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (memref, subscripts) = parse_element(parser)?;
        let (is_write, locality, is_data) = parse_prefetch_hints(parser)?;
        let (memref, _) = parse_ending(parser, memref, PREFETCH_PROPERTIES)?;
        let map = subscripts.attribute(parser.context());
        parser.build(Self::build(memref, subscripts.values(), is_write, locality, is_data, map))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        self.print_element(printer);
        let hints = (self.is_write(ir), self.locality_hint(ir), self.is_data_cache(ir));
        print_prefetch_hints(printer, hints);
        print_ending(printer, self, PREFETCH_PROPERTIES, &[self.memref(ir)]);
    }
}
