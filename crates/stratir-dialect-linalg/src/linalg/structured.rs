//! What all structured ops share: their operands' shapes, the sizes of their loops, and their effects.

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, ArrayAttr, DYNAMIC, MemRefType, RankedTensorType};
use stratir::prelude::*;
use stratir::type_constraint;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_tensor::interfaces::{AnyDestinationStyle, AnyStructured, Iteration};
use stratir_dialect_tensor::tensor;

type_constraint! {
    /// What a structured op can take elements of.
    pub TensorOrMemRef = "a ranked tensor or memref", |ty, context| {
        ty.is::<RankedTensorType>(context) || ty.is::<MemRefType>(context)
    };
}

/// Defines a structured op, with all that does not depend on which it is. The op implements `Structured`, `Verify` and
/// `OpSyntax` itself.
macro_rules! structured_op {
    (
        $(#[$doc:meta])*
        $op:ident $name:tt, implements($($interface:ident),*), patterns($($pattern:path),*), options($($options:tt)*),
        destinations = $destinations:expr, { $($fields:tt)* }
    ) => {
        $(#[$doc])*
        #[op(
            $name,
            traits(
                SingleBlockImplicitTerminator<$crate::linalg::YieldOp>,
                RecursiveMemoryEffects,
                RecursivelySpeculatable
            ),
            implements(
                DestinationStyle, Structured, Verify, VerifyRegions, MemoryEffects, Speculation $(, $interface)*
            ),
            patterns($crate::linalg::simplify::simplify $(, $pattern)*),
            format = custom,
            $($options)*
        )]
        pub struct $op { $($fields)* }

        impl DestinationStyle for $op {
            fn destinations(self, ir: &Ir) -> std::ops::Range<usize> {
                let destinations: fn(Self, &Ir) -> std::ops::Range<usize> = $destinations;
                destinations(self, ir)
            }
        }

        impl VerifyRegions for $op {
            fn verify_regions(self, ir: &Ir) -> Result<()> {
                $crate::linalg::verify_structured(ir, *self)
            }
        }

        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                $crate::linalg::structured::list_effects(*self, ir, effects);
            }
        }

        impl Speculation for $op {
            fn can_speculate(self, ir: &Ir) -> bool {
                $crate::linalg::structured::has_static_shapes(*self, ir)
            }
        }
    };
}

pub(super) use structured_op;

/// The sizes of a tensor or memref. Anything else, a vector too, is a scalar to a structured op.
pub(super) fn shape_of(value: Value, ir: &Ir) -> &[i64] {
    let ty = value.ty(ir);
    match ty.cast::<RankedTensorType>(ir) {
        Some(tensor) => tensor.shape(ir),
        None => ty.cast::<MemRefType>(ir).map_or(&[], |memref| memref.shape(ir)),
    }
}

/// What the body sees of an operand of this type.
pub(super) fn element_of(ty: Type, context: &Context) -> Type {
    if TensorOrMemRef::accepts(ty, context) { ty.element_or_self(context) } else { ty }
}

pub(super) fn is_tensor(value: Value, ir: &Ir) -> bool {
    value.ty(ir).is::<RankedTensorType>(ir)
}

pub(super) fn is_memref(value: Value, ir: &Ir) -> bool {
    value.ty(ir).is::<MemRefType>(ir)
}

/// The types of the results that an op with these destinations has.
pub(super) fn result_types(ir: &Ir, destinations: &[Value]) -> Vec<Type> {
    destinations.iter().filter(|&&value| is_tensor(value, ir)).map(|value| value.ty(ir)).collect()
}

/// The position of the op's first destination, which is also the number of its inputs.
pub(super) fn input_count(op: Op, ir: &Ir) -> usize {
    op.interface::<AnyDestinationStyle>(ir).map_or(0, |op| op.destinations(ir).start)
}

pub(super) fn inputs_of(op: Op, ir: &Ir) -> Values<'_> {
    op.operands(ir).slice(0..input_count(op, ir))
}

pub(super) fn destinations_of(op: Op, ir: &Ir) -> Values<'_> {
    let operands = op.operands(ir);
    operands.slice(input_count(op, ir)..operands.len())
}

/// The map from the counters of `loops` loops to those at `positions`.
pub(super) fn map_of(context: &Context, loops: usize, positions: impl IntoIterator<Item = usize>) -> AffineMapAttr {
    let results = positions.into_iter().map(|position| AffineExpr::dim(position as u32));
    AffineMapAttr::new(context, AffineMap::new(loops as u32, 0, results))
}

pub(super) fn identity_map(context: &Context, rank: usize) -> AffineMapAttr {
    map_of(context, rank, 0..rank)
}

pub(super) fn maps_in(context: &Context, array: ArrayAttr) -> Vec<AffineMapAttr> {
    array.items(context).iter().filter_map(|item| item.cast(context)).collect()
}

pub(super) fn array_of(context: &Context, items: impl IntoIterator<Item = impl Into<Attribute>>) -> ArrayAttr {
    ArrayAttr::new(context, items.into_iter().map(Into::into).collect::<Vec<Attribute>>())
}

/// A parallel loop for each dimension of the op's last operand.
pub(super) fn parallel_over_destination(op: Op, ir: &Ir) -> Vec<Iteration> {
    let rank = op.operands(ir).next_back().map_or(0, |last| shape_of(last, ir).len());
    vec![Iteration::Parallel; rank]
}

/// Each dimension of an operand that is indexed by one counter alone, and so has the size of that loop: the loop, the
/// operand and the dimension.
pub(super) fn plain_indices<'a>(
    context: &'a Context,
    maps: &'a [AffineMapAttr],
) -> impl Iterator<Item = (usize, usize, usize)> + 'a {
    maps.iter().enumerate().flat_map(move |(operand, map)| {
        let indices = map.value(context).results().iter().enumerate();
        indices.filter_map(move |(dimension, index)| Some((index.as_dim()? as usize, operand, dimension)))
    })
}

/// How many iterations each loop of a valid op has, or [`DYNAMIC`] where no operand's type says.
pub fn static_loop_sizes(ir: &Ir, op: AnyStructured) -> Vec<i64> {
    let mut sizes = vec![DYNAMIC; op.iterations(ir).len()];
    for (counter, operand, dimension) in plain_indices(ir, &op.operand_maps(ir)) {
        if sizes[counter] == DYNAMIC {
            sizes[counter] = shape_of(op.operand(ir, operand), ir)[dimension];
        }
    }
    sizes
}

/// How many iterations each loop of a valid op has. What no type says is asked of an operand, by new ops.
pub fn loop_sizes(rewriter: &mut Rewriter<'_>, op: AnyStructured) -> Vec<Mixed> {
    let mut sizes: Vec<_> = static_loop_sizes(rewriter, op).into_iter().map(Mixed::Static).collect();
    let sources: Vec<_> = plain_indices(rewriter, &op.operand_maps(rewriter)).collect();
    for (counter, operand, dimension) in sources {
        if sizes[counter] == Mixed::Static(DYNAMIC) {
            sizes[counter] = tensor::size(rewriter, op.operand(rewriter, operand), dimension);
        }
    }
    sizes
}

/// Whether the payload uses the elements of this operand.
pub(super) fn reads_operand(op: AnyStructured, ir: &Ir, operand: usize) -> bool {
    op.payload_argument(ir, operand).is_some_and(|element| !element.is_unused(ir))
}

pub(super) fn list_effects(op: Op, ir: &Ir, effects: &mut Effects) {
    let Some(structured) = op.interface::<AnyStructured>(ir) else { return };
    for (index, buffer) in op.operands(ir).enumerate().filter(|&(_, operand)| is_memref(operand, ir)) {
        if reads_operand(structured, ir, index) {
            effects.add(EffectKind::Read, buffer);
        }
        if index >= input_count(op, ir) {
            effects.add(EffectKind::Write, buffer);
        }
    }
}

/// Sizes that only the running program knows may disagree where the op would not have run.
pub(super) fn has_static_shapes(op: Op, ir: &Ir) -> bool {
    op.operands(ir).all(|operand| !shape_of(operand, ir).contains(&DYNAMIC))
}
