//! Copies that run beside the program. As in MLIR, their maps are attributes and not properties.

use std::ops::Range;

use stratir::builtin::{AffineMapAttr, MemRefType};
use stratir::prelude::*;
use stratir_dialect_std::support::skip_cast;
use stratir_dialect_std::support::{Checked, check_type, require, shown};

use super::syntax::{index_type, parse_element, parse_index, print_element};
use super::{BoundMap, UsesMaps};

/// Starts to copy elements from one buffer to another, and to signal their arrival through a tag.
#[op("affine.dma_start", traits(RestrictsOperands), implements(Verify, Fold, UsesMaps), format = custom)]
pub struct DmaStartOp {
    /// The source, the target and the tag, each followed by the operands of `src_map`, `dst_map` or `tag_map`. Then the
    /// number of elements, and perhaps a stride and the number of elements for each stride.
    arguments: Vec<Operand>,
}

/// Waits for the copy that has a tag.
#[op("affine.dma_wait", traits(RestrictsOperands), implements(Verify, Fold, UsesMaps), format = custom)]
pub struct DmaWaitOp {
    /// The tag, the operands of `tag_map`, and the number of elements.
    arguments: Vec<Operand>,
}

/// One of the buffers of such an op.
pub(super) struct Place {
    /// The position of the buffer among the operands.
    pub(super) memref: usize,
    pub(super) map: AffineMapAttr,
    /// The positions of the map's operands.
    pub(super) indices: Range<usize>,
}

/// The buffers whose maps have these names, and the position of the operand after them.
fn places(op: Op, ir: &Ir, names: &[&str]) -> Result<(Vec<Place>, usize), String> {
    let (mut places, mut next) = (Vec::new(), 0);
    for name in names {
        let map =
            op.attribute_as::<AffineMapAttr>(ir, name).ok_or_else(|| format!("needs an affine map as `{name}`"))?;
        let indices = next + 1..next + 1 + map.value(ir).input_count();
        require!(indices.end <= op.operands(ir).len(), "needs a buffer, and the operands of `{name}`")?;
        places.push(Place { memref: next, map, indices: indices.clone() });
        next = indices.end;
    }
    Ok((places, next))
}

fn check(op: Op, ir: &Ir, names: &[&str], allowed_counts: &[usize]) -> Checked {
    let (places, end) = places(op, ir, names)?;
    for (at, ty) in op.operands(ir).types().enumerate() {
        if places.iter().any(|place| place.memref == at) {
            require!(ty.is::<MemRefType>(ir), "needs a ranked memref as operand #{at}, not {}", shown(ir, ty))?;
        } else {
            check_type(ir, "one type for its indices, counts and strides", index_type(ir), ty)?;
        }
    }
    let given = op.operands(ir).len() - end;
    require!(allowed_counts.contains(&given), "cannot have {given} operands after those of its tag")
}

fn parse(parser: &mut OpParser<'_, '_>, names: &[&str]) -> Result<Vec<Value>> {
    let mut elements = Vec::new();
    for name in names {
        let (memref, subscripts) = parse_element(parser)?;
        parser.expect(",")?;
        parser.set_dictionary_entry(name, subscripts.attribute(parser.context()));
        elements.push((memref, subscripts));
    }
    let counts = parser.separated(parse_index)?;
    let mut operands = Vec::new();
    for (memref, subscripts) in elements {
        parser.expect(if operands.is_empty() { ":" } else { "," })?;
        let ty = parser.ty()?;
        operands.push(parser.resolve(memref, ty)?);
        operands.extend(subscripts.values());
    }
    operands.extend(counts);
    Ok(operands)
}

macro_rules! transfers {
    ($($op:ident: $names:expr, $counts:expr;)*) => {$(
        impl $op {
            const MAP_NAMES: &[&str] = &$names;

            /// Its buffers, and the operands that follow them.
            pub(super) fn places(self, ir: &Ir) -> (Vec<Place>, Values<'_>) {
                let (places, end) = places(self.into(), ir, Self::MAP_NAMES).expect("a valid op has its maps");
                (places, self.arguments(ir).slice(end..usize::MAX))
            }
        }

        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                check(self.into(), ir, Self::MAP_NAMES, &$counts).map_err(|problem| self.error(ir, problem))
            }
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                self.places(ir).0.iter().find_map(|place| skip_cast(self, ir, place.memref))
            }
        }

        impl UsesMaps for $op {
            fn bound_maps(self, ir: &Ir) -> Vec<BoundMap> {
                let bind = |place: Place| BoundMap::of_property(ir, place.map, self.arguments(ir).slice(place.indices));
                self.places(ir).0.into_iter().map(bind).collect()
            }

            fn set_bound_maps(self, rewriter: &mut Rewriter<'_>, maps: &[BoundMap]) {
                let ((places, counts), mut operands) = (self.places(rewriter), Vec::new());
                for (place, map) in places.iter().zip(maps) {
                    operands.push(self.operand(rewriter, place.memref));
                    operands.extend(map.values());
                }
                operands.extend(counts);
                rewriter.set_operands(self, operands);
                for (name, map) in Self::MAP_NAMES.iter().zip(maps) {
                    rewriter.set_attribute(self, name, map.attribute(rewriter));
                }
            }
        }

        impl OpSyntax for $op {
            fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
                let operands = parse(parser, Self::MAP_NAMES)?;
                parser.build(Self::build(operands))
            }

            fn print(self, printer: &mut OpPrinter<'_>) {
                let ir = printer.ir();
                let (places, counts) = self.places(ir);
                for place in &places {
                    let indices = self.arguments(ir).slice(place.indices.clone());
                    print_element(printer, self.operand(ir, place.memref), place.map.value(ir), indices);
                    printer.write(",");
                }
                printer.list(" ", " : ", counts, OpPrinter::value);
                printer.types(places.iter().map(|place| self.operand(ir, place.memref).ty(ir)));
            }
        }
    )*};
}

transfers! {
    DmaStartOp: ["src_map", "dst_map", "tag_map"], [1, 3];
    DmaWaitOp: ["tag_map"], [1];
}
