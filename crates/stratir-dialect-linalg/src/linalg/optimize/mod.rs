//! Transforms that make structured ops fast. Each works through the interfaces, on an op of any dialect.

mod collapse;
mod destinations;
mod fusion;
mod layouts;
mod orders;
mod payloads;
mod products;
mod scalars;
mod views;

use stratir::Mapping;
use stratir::builtin::AffineMapAttr;
use stratir::pass::PassContext;
use stratir::prelude::*;
use stratir_dialect_std::plain_pass;
use stratir_dialect_tensor::interfaces::AnyStructured;

pub use self::collapse::collapse_loops;
pub use self::destinations::choose_destinations;
pub use self::fusion::fuse_elementwise_ops;
pub use self::layouts::fold_transpositions;
pub use self::orders::reorder_dimensions;
pub use self::payloads::{fuse_multiply_adds, relax_payloads};
pub use self::products::{call_product_kernels, mark_products};
pub use self::scalars::scalarize_small_tensors;
use super::{GenericOp, IndexOp};

plain_pass! {
    /// `linalg-fuse-elementwise-ops`: see [`fuse_elementwise_ops`].
    FuseElementwiseOps = "linalg-fuse-elementwise-ops", |context| run(context, fuse_elementwise_ops)
}

plain_pass! {
    /// `linalg-scalarize-small-tensors`: see [`scalarize_small_tensors`].
    ScalarizeSmallTensors = "linalg-scalarize-small-tensors", |context| run(context, scalarize_small_tensors)
}

plain_pass! {
    /// `linalg-relax-payloads`: see [`relax_payloads`].
    RelaxPayloads = "linalg-relax-payloads", |context| run(context, relax_payloads)
}

plain_pass! {
    /// `linalg-fold-transpositions`: see [`fold_transpositions`].
    FoldTranspositions = "linalg-fold-transpositions", |context| run(context, fold_transpositions)
}

plain_pass! {
    /// `linalg-choose-destinations`: see [`choose_destinations`].
    ChooseDestinations = "linalg-choose-destinations", |context| run(context, choose_destinations)
}

plain_pass! {
    /// `linalg-fuse-multiply-adds`: see [`fuse_multiply_adds`].
    FuseMultiplyAdds = "linalg-fuse-multiply-adds", |context| run(context, fuse_multiply_adds)
}

plain_pass! {
    /// `linalg-reorder-dimensions`: see [`reorder_dimensions`].
    ReorderDimensions = "linalg-reorder-dimensions", |context| run(context, reorder_dimensions)
}

plain_pass! {
    /// `linalg-collapse-loops`: see [`collapse_loops`].
    CollapseLoops = "linalg-collapse-loops", |context| run(context, collapse_loops)
}

fn run(context: &mut PassContext<'_>, transform: fn(&mut Rewriter<'_>, Op)) -> Result<()> {
    let root = context.op();
    if root.has_trait::<HoldsSymbols>(context) {
        return context.for_each_function(|function| run(function, transform));
    }
    transform(context, root);
    Ok(())
}

/// An op as a structured one, if it is on tensors and well formed.
fn as_tensor_nest(ir: &Ir, op: Op) -> Option<AnyStructured> {
    let nest = op.interface::<AnyStructured>(ir)?;
    let is_on_tensors = !op.results(ir).is_empty() && !op.operands(ir).types().any(|ty| AnyMemRef::accepts(ty, ir));
    // In a graph region or a block that nothing reaches, an op may be its own producer.
    let is_ordered = op.parent_region(ir).is_some_and(|region| region.has_ssa_dominance(ir));
    (is_on_tensors && is_ordered && super::verify_structured(ir, op).is_ok()).then_some(nest)
}

/// Whether an op only hands elements on.
fn only_moves(ir: &Ir, nest: AnyStructured) -> bool {
    nest.payload(ir).ops(ir).rev().skip(1).all(|op| op.has_trait::<ConstantLike>(ir))
}

/// How many ops a payload has, at any depth, beside its terminator. Past `limit` it stops counting.
fn payload_size(ir: &Ir, nest: AnyStructured, limit: usize) -> usize {
    nest.payload(ir).region(ir).walk(ir).take(limit + 2).count().saturating_sub(1)
}

/// Copies a payload to the insertion point, and gives the new element of each destination. `elements` has that of each
/// operand which it uses, and `counter` gives the value of a loop's counter.
pub(super) fn copy_payload(
    rewriter: &mut Rewriter<'_>,
    nest: AnyStructured,
    elements: &[Option<Value>],
    mut counter: impl FnMut(&mut Rewriter<'_>, usize) -> Value,
) -> Vec<Value> {
    let mut mapping = Mapping::new();
    for (operand, &element) in elements.iter().enumerate() {
        if let (Some(argument), Some(element)) = (nest.payload_argument(rewriter, operand), element) {
            mapping.map_value(argument, element);
        }
    }
    let mut ops: Vec<_> = nest.payload(rewriter).ops(rewriter).collect();
    let end = ops.pop().expect("it was verified");
    for op in ops {
        match op.cast::<IndexOp>(rewriter) {
            Some(index) => {
                let value = counter(rewriter, index.dim(rewriter) as usize);
                mapping.map_value(index.result(rewriter), value);
            }
            None => _ = rewriter.clone_op(op, &mut mapping),
        }
    }
    end.operands(rewriter).map(|value| mapping.value(value)).collect()
}

/// Creates an op that has the loops and the payload of `nest`, on other operands.
fn rebuild(rewriter: &mut Rewriter<'_>, nest: AnyStructured, operands: &[(Value, AffineMapAttr)]) -> GenericOp {
    let (inputs, destinations) = operands.split_at(super::structured::input_count(*nest, rewriter));
    let iterations = nest.iterations(rewriter);
    GenericOp::create(rewriter, inputs, destinations, &iterations, |rewriter, arguments| {
        let elements: Vec<_> = arguments.iter().copied().map(Some).collect();
        copy_payload(rewriter, nest, &elements, |rewriter, counter| {
            rewriter.create(IndexOp::build(counter as u64)).result(rewriter)
        })
    })
}

fn operands_with_maps(ir: &Ir, nest: AnyStructured) -> Vec<(Value, AffineMapAttr)> {
    nest.operands(ir).zip(nest.operand_maps(ir)).collect()
}

/// Replaces an op by what [`rebuild`] makes of it.
fn replace(rewriter: &mut Rewriter<'_>, nest: AnyStructured, operands: &[(Value, AffineMapAttr)]) -> GenericOp {
    let new = rebuild(rewriter.before(nest), nest, operands);
    rewriter.replace(*nest, new.results(rewriter).to_vec());
    new
}
