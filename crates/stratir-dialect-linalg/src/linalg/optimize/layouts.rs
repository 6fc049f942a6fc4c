//! Transpositions that need not run: those of constants, and those of what a product could write in the new order.

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, DenseElementsAttr, DenseResourceElementsAttr};
use stratir::prelude::*;
use stratir_dialect_std::arith::ConstantOp;
use stratir_dialect_tensor::interfaces::AnyStructured;

use super::products::is_product;
use super::views::{Filling, before_reshape, is_one_to_one};
use super::{as_tensor_nest, rebuild};
use crate::linalg::FillOp;
use crate::linalg::simplify::moved_operands;
use crate::linalg::structured::{input_count, is_tensor, shape_of};

/// How many bytes of constants are rearranged in one function. Each is then in memory twice.
const CONSTANT_BUDGET: usize = 1 << 28;
/// How many reshapes are looked through.
const MAX_RESHAPES: usize = 4;

/// Transposes constants inside `root` at compile time, and makes a product that is then transposed write its elements
/// where they belong.
pub fn fold_transpositions(rewriter: &mut Rewriter<'_>, root: Op) {
    let mut budget = CONSTANT_BUDGET;
    let nests: Vec<_> = root.walk(rewriter).filter_map(|op| op.interface::<AnyStructured>(rewriter)).collect();
    for nest in nests {
        let Some(transposition) = Transposition::of(rewriter, nest) else { continue };
        let folded = transposition.of_constant(rewriter.before(nest), &mut budget);
        if let Some(result) = folded.or_else(|| transposition.of_product(rewriter)) {
            rewriter.replace(nest, [result]);
        }
    }
}

/// An op that gives each element of one tensor another place.
struct Transposition {
    source: Value,
    /// The op's counters, as they index the source and the destination.
    from: Vec<AffineExpr>,
    to: AffineMap,
    destination: Value,
    /// Whether nothing else uses the source.
    is_sole: bool,
}

impl Transposition {
    fn of(ir: &Ir, nest: AnyStructured) -> Option<Self> {
        let [input] = *moved_operands(nest, ir)?.as_array()?;
        let (maps, last) = (as_tensor_nest(ir, *nest)?.operand_maps(ir), input_count(*nest, ir));
        let (mut source, destination) = (nest.operand(ir, input), nest.operand(ir, last));
        let (mut from, mut is_sole) = (maps[input].value(ir).results().to_vec(), source.has_one_use(ir));
        for _ in 0..MAX_RESHAPES {
            let Some(earlier) = before_reshape(ir, source, &from) else { break };
            (source, from) = earlier;
            is_sole &= source.has_one_use(ir);
        }
        let to = maps[last].value(ir).clone();
        let is_whole = |indices: &[AffineExpr], tensor: Value| {
            is_one_to_one(indices, shape_of(tensor, ir))
                && indices.iter().filter(|index| index.as_dim().is_some()).count() == to.dim_count() as usize
        };
        let is_transposition = is_tensor(source, ir) && is_whole(&from, source) && is_whole(to.results(), destination);
        (input != last && is_transposition).then_some(Self { source, from, to, destination, is_sole })
    }

    /// The dimension of the source that each of the destination is, unless its size is 1.
    fn origins(&self) -> impl Iterator<Item = Option<usize>> {
        self.to.results().iter().map(|index| index.as_dim().and(self.from.iter().position(|own| own == index)))
    }

    fn of_constant(&self, rewriter: &mut Rewriter<'_>, budget: &mut usize) -> Option<Value> {
        let (ir, ty): (&Ir, _) = (rewriter, self.destination.ty(rewriter));
        let (constant, count) = (self.source.constant(ir)?, usize::try_from(ty.element_count(ir)?).ok()?);
        let size = ty.element_or_self(ir).scalar_width(ir).filter(|bits| [8, 16, 32, 64].contains(bits))? as usize / 8;
        let blob = constant.cast::<DenseResourceElementsAttr>(ir).and_then(|held| held.checked_blob(ir).ok());
        let bytes = match &blob {
            Some(blob) => blob.bytes(),
            None => constant.cast::<DenseElementsAttr>(ir)?.bytes(ir),
        };
        (count > 0 && Some(bytes.len()) == count.checked_mul(size)).then_some(())?;
        *budget = budget.checked_sub(bytes.len())?;
        let shape = shape_of(self.source, ir);
        let axis = |at: usize| (shape[at] as usize, shape[at + 1..].iter().product::<i64>() as usize);
        let axes: Vec<_> = self.origins().flatten().map(axis).filter(|axis| axis.0 > 1).collect();
        let moved = match size {
            1 => gather::<1>(bytes, &axes),
            2 => gather::<2>(bytes, &axes),
            4 => gather::<4>(bytes, &axes),
            _ => gather::<8>(bytes, &axes),
        };
        let elements = DenseElementsAttr::from_bytes(ir, ty, moved).ok()?;
        Some(rewriter.create(ConstantOp::build(Attribute::from(elements))).result(rewriter))
    }

    fn of_product(&self, rewriter: &mut Rewriter<'_>) -> Option<Value> {
        let ir: &Ir = rewriter;
        let is_here = rewriter.insertion_point().is_some_and(|point| match point {
            InsertPoint::Before(op) => op.block(ir) == self.source.block(ir),
            _ => false,
        });
        let product = as_tensor_nest(ir, self.source.defining_op(ir).filter(|_| self.is_sole && is_here)?)?;
        let (maps, last) = (product.operand_maps(ir), input_count(*product, ir));
        let written = maps[last].value(ir);
        let is_plain = is_product(ir, product) && is_one_to_one(written.results(), shape_of(self.source, ir));
        let filling = Filling::of(ir, product.operand(ir, last)).filter(|_| is_plain)?;
        let index = |origin: Option<usize>| origin.map_or(AffineExpr::constant(0), |at| written.results()[at].clone());
        let map = AffineMap::new(written.dim_count(), 0, self.origins().map(index));
        (map.used_inputs() == written.used_inputs()).then_some(())?;
        let map = AffineMapAttr::new(ir, map);
        let mut operands: Vec<_> = product.operands(ir).zip(maps).take(last).collect();

        let start = filling.value(rewriter);
        let filled = FillOp::create(rewriter, start, self.destination).result_at(rewriter, 0);
        operands.push((filled, map));
        Some(rebuild(rewriter, product, &operands).result_at(rewriter, 0))
    }
}

/// The elements of `SIZE` bytes in the order of these axes, each of which is a size and a stride.
fn gather<const SIZE: usize>(bytes: &[u8], axes: &[(usize, usize)]) -> Vec<u8> {
    fn walk<T: Copy>(from: &[T], axes: &[(usize, usize)], to: &mut Vec<T>) {
        match *axes {
            [] => to.push(from[0]),
            [(size, stride)] => to.extend((0..size).map(|index| from[index * stride])),
            [(size, stride), ..] => (0..size).for_each(|index| walk(&from[index * stride..], &axes[1..], to)),
        }
    }
    let mut elements = Vec::with_capacity(bytes.len() / SIZE);
    walk(bytes.as_chunks::<SIZE>().0, axes, &mut elements);
    elements.into_flattened()
}
