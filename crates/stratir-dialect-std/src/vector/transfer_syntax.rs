//! The text of transfers, which leaves out a permutation map that runs along the last dimensions, `in_bounds` flags that
//! promise nothing, and the type of the mask.

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, ArrayAttr, RankedTensorType, VectorType};
use stratir::prelude::*;

use super::transfer::{Transfer, element_rank, flags_attribute, inferred_mask};
use super::{Indexable, TransferReadOp, TransferWriteOp};

const MAP: &str = "permutation_map";
const IN_BOUNDS: &str = "in_bounds";

/// The base and its indices, before their types are known.
struct Place {
    base: OperandName,
    indices: Vec<OperandName>,
}

/// What the two ops are built from.
struct Parsed {
    base: Value,
    indices: Vec<Value>,
    map: AffineMapAttr,
    mask: Option<Value>,
    in_bounds: ArrayAttr,
}

impl Place {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<Self> {
        let base = parser.operand()?;
        parser.expect("[")?;
        let indices = if parser.at("%") { parser.operands()? } else { Vec::new() };
        parser.expect("]")?;
        Ok(Self { base, indices })
    }

    fn resolve(
        self,
        parser: &mut OpParser<'_, '_>,
        mask: Option<OperandName>,
        [ty, vector]: [Type; 2],
    ) -> Result<Parsed> {
        let context = parser.context();
        if !Indexable::accepts(ty, context) {
            return Err(
                parser.op_error(format_args!("needs a memref or tensor with a rank, not {}", ty.display(context)))
            );
        }
        let Some(vector) = vector.cast::<VectorType>(context) else {
            return Err(parser.op_error(format_args!("needs a vector, not {}", vector.display(context))));
        };
        let map = parsed_map(parser, ty, vector)?;
        // Flags that the text gives stay in its dictionary, and take the place of these.
        let in_bounds = flags_attribute(context, map.value(context).results().iter().map(|_| false));
        let base = parser.resolve(self.base, ty)?;
        let index = stratir::builtin::IndexType::new(context).into();
        let indices = parser.resolve_all(&self.indices, &vec![index; self.indices.len()])?;
        let mask = match mask.map(|name| (name, inferred_mask(context, map.value(context), vector))) {
            Some((name, Some(ty))) => Some(parser.resolve(name, ty)?),
            Some(_) => {
                let problem =
                    "has a mask, so it needs a permutation map with one result for each dimension of its vector";
                return Err(parser.op_error(problem));
            }
            None => None,
        };
        Ok(Parsed { base, indices, map, mask, in_bounds })
    }
}

fn parsed_map(parser: &OpParser<'_, '_>, base: Type, vector: VectorType) -> Result<AffineMapAttr> {
    let context = parser.context();
    if let Some(given) = parser.dictionary_entry(MAP) {
        return given.cast(context).ok_or_else(|| parser.op_error("needs `permutation_map` to be an affine map"));
    }
    let rank = base.ranked_shape(context).map_or(0, <[i64]>::len);
    let moved = vector.shape(context).len().saturating_sub(element_rank(context, base));
    let Some(first) = rank.checked_sub(moved) else {
        return Err(parser.op_error("needs a `permutation_map`, since its vector has more dimensions than its base"));
    };
    let results = (first as u32..rank as u32).map(AffineExpr::dim);
    Ok(AffineMapAttr::new(context, AffineMap::new(rank as u32, 0, results)))
}

/// Reads the mask, if there is one, the attributes and the two types.
fn parse_tail(parser: &mut OpParser<'_, '_>) -> Result<(Option<OperandName>, [Type; 2])> {
    let mask = if parser.eat(",") { Some(parser.operand()?) } else { None };
    parser.attribute_dictionary()?;
    parser.expect(":")?;
    let first = parser.ty()?;
    parser.expect(",")?;
    Ok((mask, [first, parser.ty()?]))
}

fn print_place(printer: &mut OpPrinter<'_>, transfer: &Transfer) {
    printer.value(transfer.base);
    printer.list("[", "]", transfer.indices.iter().copied(), OpPrinter::value);
}

fn print_tail(printer: &mut OpPrinter<'_>, transfer: &Transfer, typed: [Value; 2]) {
    let ir = printer.ir();
    if let Some(mask) = transfer.mask {
        printer.write(", ");
        printer.value(mask);
    }
    let map = transfer.map.value(ir);
    let mut last_first = map.results().iter().rev().zip((0..map.dim_count()).rev());
    let is_usual =
        map.results().len() <= map.dim_count() as usize && last_first.all(|(result, dim)| result.as_dim() == Some(dim));
    let elided: &[_] = match (is_usual, transfer.in_bounds.contains(&true)) {
        (true, true) => &[MAP],
        (true, false) => &[MAP, IN_BOUNDS],
        (false, true) => &[],
        (false, false) => &[IN_BOUNDS],
    };
    printer.attribute_dictionary(transfer.op, elided);
    printer.write(" : ");
    printer.types(typed.map(|value| value.ty(ir)));
}

impl OpSyntax for TransferReadOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let place = Place::parse(parser)?;
        parser.expect(",")?;
        let padding = parser.operand()?;
        let (mask, [ty, vector]) = parse_tail(parser)?;
        let Parsed { base, indices, map, mask, in_bounds } = place.resolve(parser, mask, [ty, vector])?;
        let padding = parser.resolve(padding, ty.element_or_self(parser.context()))?;
        parser.build(Self::build(base, indices, map, padding, in_bounds, vector).mask(mask))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let transfer = self.parts(printer.ir());
        printer.write(" ");
        print_place(printer, &transfer);
        printer.write(", ");
        printer.value(self.padding(printer.ir()));
        print_tail(printer, &transfer, [transfer.base, transfer.vector]);
    }
}

impl OpSyntax for TransferWriteOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let vector = parser.operand()?;
        parser.expect(",")?;
        let place = Place::parse(parser)?;
        let (mask, [vector_type, ty]) = parse_tail(parser)?;
        let Parsed { base, indices, map, mask, in_bounds } = place.resolve(parser, mask, [ty, vector_type])?;
        let vector = parser.resolve(vector, vector_type)?;
        let result = ty.is::<RankedTensorType>(parser.context()).then_some(ty);
        parser.build(Self::build(vector, base, indices, map, in_bounds).mask(mask).result_type(result))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let transfer = self.parts(printer.ir());
        printer.write(" ");
        printer.value(transfer.vector);
        printer.write(", ");
        print_place(printer, &transfer);
        print_tail(printer, &transfer, [transfer.vector, transfer.base]);
    }
}
