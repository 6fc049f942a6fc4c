//! Transforms that make structured ops fast. Each works through the interfaces, on an op of any dialect.

mod arguments;
mod choices;
mod cold;
mod collapse;
mod destinations;
mod fusion;
mod layouts;
mod merging;
mod orders;
mod payloads;
mod products;
mod scalars;
mod tables;
mod views;

use stratir::Mapping;
use stratir::builtin::{AffineMapAttr, IndexType};
use stratir::pass::PassContext;
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::plain_pass;
use stratir_dialect_std::scf::{ConditionOp, ForOp, IfOp, WhileOp};
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};
use stratir_dialect_tensor::tensor::EmptyOp;

pub use self::cold::mark_cold_ops;
pub use self::collapse::collapse_loops;
pub use self::destinations::choose_destinations;
pub use self::fusion::fuse_elementwise_ops;
pub use self::layouts::fold_transpositions;
pub use self::merging::merge_structured_ops;
pub use self::orders::reorder_dimensions;
pub use self::payloads::{fuse_multiply_adds, relax_payloads};
pub use self::products::{call_product_kernels, mark_products};
pub use self::scalars::scalarize_small_tensors;
pub use self::tables::split_short_dimensions;
use super::structured::{is_tensor, map_of, plain_indices};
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

plain_pass! {
    /// `linalg-split-short-dimensions`: see [`split_short_dimensions`].
    SplitShortDimensions = "linalg-split-short-dimensions", |context| run(context, split_short_dimensions)
}

plain_pass! {
    /// `linalg-merge-structured-ops`: see [`merge_structured_ops`].
    MergeStructuredOps = "linalg-merge-structured-ops", |context| run(context, merge_structured_ops)
}

plain_pass! {
    /// `linalg-mark-cold-ops`: see [`mark_cold_ops`].
    MarkColdOps = "linalg-mark-cold-ops", |context| run(context, mark_cold_ops)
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
    (is_on_tensors && is_ordered(ir, op) && super::verify_structured(ir, op).is_ok()).then_some(nest)
}

/// In a graph region, an op may be its own producer.
fn is_ordered(ir: &Ir, op: Op) -> bool {
    op.parent_region(ir).is_some_and(|region| region.has_ssa_dominance(ir))
}

/// Whether it is one of the ops whose values can be passed as their parts.
fn passes_values_on(ir: &Ir, op: Op) -> bool {
    op.is::<ForOp>(ir) || op.is::<WhileOp>(ir) || op.is::<IfOp>(ir)
}

/// Whether a terminator passes on a tensor that an inner op, or the first region of its `scf.while`, has passed whole.
fn is_passed_whole(ir: &Ir, sender: Op, tensor: Value) -> bool {
    tensor.defining_op(ir).map_or(sender.is::<ConditionOp>(ir), |op| passes_values_on(ir, op))
}

fn erase_dead_tensors(rewriter: &mut Rewriter<'_>, root: Op) {
    for op in root.post_order(rewriter).into_iter().rev() {
        let makes_tensors =
            op != root && op.is_live(rewriter) && op.results(rewriter).any(|result| is_tensor(result, rewriter));
        if makes_tensors && !passes_values_on(rewriter, op) && op.is_trivially_dead(rewriter) {
            rewriter.erase(op);
        }
    }
}

/// Whether an op only hands elements on.
fn only_moves(ir: &Ir, nest: AnyStructured) -> bool {
    nest.payload(ir).ops(ir).rev().skip(1).all(|op| op.has_trait::<ConstantLike>(ir))
}

/// How often a valid op runs its payload, if that is known.
fn iteration_count(ir: &Ir, nest: AnyStructured) -> Option<u64> {
    super::static_loop_sizes(ir, nest)
        .into_iter()
        .try_fold(1, |count: u64, size| count.checked_mul(size.try_into().ok()?))
}

/// The counter of one of the loops of the op whose payload is being written.
fn loop_counter(rewriter: &mut Rewriter<'_>, position: usize) -> Value {
    rewriter.create(IndexOp::build(position as u64)).result(rewriter)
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
        copy_payload(rewriter, nest, &elements, loop_counter)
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

/// The operands of a new structured op.
#[derive(Default)]
struct Operands {
    inputs: Vec<(Value, AffineMapAttr)>,
    destinations: Vec<(Value, AffineMapAttr)>,
}

impl Operands {
    /// Gives the position of an input, which is added unless it is there.
    fn input(&mut self, value: Value, map: AffineMapAttr) -> usize {
        self.inputs.iter().position(|&input| input == (value, map)).unwrap_or_else(|| {
            self.inputs.push((value, map));
            self.inputs.len() - 1
        })
    }

    fn destination(&mut self, value: Value, map: AffineMapAttr) -> usize {
        self.destinations.push((value, map));
        self.destinations.len() - 1
    }

    /// `body` takes an element of each input, and one of each destination.
    fn create(
        mut self,
        rewriter: &mut Rewriter<'_>,
        iterations: &[Iteration],
        sizes: &[i64],
        body: impl FnOnce(&mut Rewriter<'_>, &[Value], &[Value]) -> Vec<Value>,
    ) -> GenericOp {
        let maps: Vec<_> = self.inputs.iter().chain(&self.destinations).map(|operand| operand.1).collect();
        let sized: Vec<_> = plain_indices(rewriter, &maps).map(|index| index.0).collect();
        for counter in (0..sizes.len()).filter(|counter| !sized.contains(counter)) {
            self.inputs.push(stand_in(rewriter, Mixed::Static(sizes[counter]), counter, sizes.len()));
        }
        GenericOp::create(rewriter, &self.inputs, &self.destinations, iterations, |rewriter, elements| {
            let (inputs, olds) = elements.split_at(self.inputs.len());
            body(rewriter, inputs, olds)
        })
    }
}

/// A loop gets its size from an operand that it indexes. Where none is left, this empty tensor stands in.
fn stand_in(rewriter: &mut Rewriter<'_>, size: Mixed, counter: usize, loops: usize) -> (Value, AffineMapAttr) {
    let empty = EmptyOp::create(rewriter, &[size], IndexType::new(rewriter).into());
    (empty.result(rewriter), map_of(rewriter, loops, [counter]))
}
