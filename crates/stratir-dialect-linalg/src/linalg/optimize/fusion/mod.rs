//! Computing the elements of a tensor where they are used, so that the tensor never exists.
//!
//! Ops are taken from the last to the first. Each gathers a tree of its producers, and is rebuilt just once.

mod lookups;
mod tree;

use hashbrown::{HashMap, HashSet};
use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, DYNAMIC};
use stratir::prelude::*;
use stratir_dialect_affine::affine::expand_map;
use stratir_dialect_std::ub::PoisonOp;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::{CollapseShapeOp, ExpandShapeOp};

use self::lookups::shorten_lookups;
use self::tree::{Computation, Node, Source, Tree, gains_plain_index, substituted};
use super::views::Filling;
use super::{as_tensor_nest, copy_payload, payload_size, stand_in};
use crate::linalg::checks::check_maps;
use crate::linalg::structured::{input_count, map_of, plain_indices, shape_of};
use crate::linalg::{GenericOp, IndexOp, loop_sizes, static_loop_sizes};

/// The most ops that fusion adds to one payload. Each producer counts as at least one.
const MAX_OPS: usize = 320;

/// Fuses fills, broadcasts, transpositions, reshapes, splat constants and elementwise ops on tensors into the structured
/// ops that read them, and drops unused results and loops of one iteration. Only a few ops of simple arithmetic are
/// ever computed more often than before, and each element rounds as it did.
pub fn fuse_elementwise_ops(rewriter: &mut Rewriter<'_>, root: Op) {
    let ir: &Ir = rewriter;
    let takes_part = |op: &Op| {
        op.interface::<AnyStructured>(ir).is_some() || op.is::<ExpandShapeOp>(ir) || op.is::<CollapseShapeOp>(ir)
    };
    let ops: Vec<_> = root.post_order(ir).into_iter().filter(takes_part).collect();
    for &op in &ops {
        op.interface(rewriter).into_iter().for_each(|nest| shorten_lookups(rewriter, nest));
    }
    let mut order: HashMap<_, _> = ops.iter().copied().zip(0..).collect();
    for op in ops.into_iter().rev() {
        order.remove(&op);
        // Those inside an op that has been rebuilt are gone.
        if !op.is_live(rewriter) {
            continue;
        } else if op.is_trivially_dead(rewriter) {
            rewriter.erase(op);
        } else if let Some(nest) =
            as_tensor_nest(rewriter, op).filter(|&nest| payload_size(rewriter, nest, MAX_OPS) <= MAX_OPS)
        {
            fuse_into(rewriter.before(op), nest, &order);
        }
    }
}

/// For each destination, whether its result is used, or its elements go into one that is.
fn needed_destinations(ir: &Ir, nest: AnyStructured) -> Vec<bool> {
    let (payload, first) = (nest.payload(ir), input_count(*nest, ir));
    let mut is_needed: Vec<_> = nest.results(ir).map(|result| !result.is_unused(ir)).collect();
    let is_plain = |op: Op| op.region_count(ir) == 0 && op.is_effect_free(ir) && op.is_speculatable(ir);
    if !is_needed.contains(&false) || !payload.ops(ir).rev().skip(1).all(is_plain) {
        return vec![true; is_needed.len()];
    }
    let end = payload.last_op(ir).expect("it was verified");
    let destination_of: HashMap<_, _> =
        (0..is_needed.len()).filter_map(|at| Some((nest.payload_argument(ir, first + at)?, at))).collect();
    let mut pending: Vec<_> = end.operands(ir).zip(&is_needed).filter(|pair| *pair.1).map(|pair| pair.0).collect();
    let mut seen = HashSet::new();
    while let Some(value) = pending.pop() {
        if value.block(ir) != Some(payload) || !seen.insert(value) {
            continue;
        } else if let Some(&at) = destination_of.get(&value) {
            is_needed[at] = true;
            pending.push(end.operand(ir, at));
        }
        pending.extend(value.defining_op(ir).into_iter().flat_map(|op| op.operands(ir)));
    }
    is_needed
}

/// Gives the nodes that the new op needs, each after those that it is made from.
fn nodes_to_emit(nodes: &mut [Node], settled: &[usize], own: &Computation) -> Vec<usize> {
    // A reshape is free, so it is read as it is unless something behind it was fused.
    for &node in settled.iter().rev() {
        if matches!(nodes[node].source, Source::Reshaped(inner) if matches!(nodes[inner].source, Source::Input)) {
            nodes[node].source = Source::Input;
        }
    }
    let mut is_needed = vec![false; nodes.len()];
    own.operands.iter().flatten().for_each(|&node| is_needed[node] = true);
    for &node in settled {
        match &nodes[node].source {
            _ if !is_needed[node] => {}
            Source::Reshaped(inner) => is_needed[*inner] = true,
            Source::Computed(computation) => computation.operands.iter().flatten().for_each(|&at| is_needed[at] = true),
            _ => {}
        }
    }
    settled.iter().rev().copied().filter(|&node| is_needed[node]).collect()
}

fn fuse_into(rewriter: &mut Rewriter<'_>, root: AnyStructured, order: &HashMap<Op, usize>) {
    let ir: &Ir = rewriter;
    let (sizes, first_destination, maps) = (static_loop_sizes(ir, root), input_count(*root, ir), root.operand_maps(ir));
    let kept: Vec<_> = (0..sizes.len()).filter(|&old| sizes[old] != 1).collect();
    let counter = |old| kept.binary_search(&old).map_or(AffineExpr::constant(0), |new| AffineExpr::dim(new as u32));
    let (counters, loops): (Vec<_>, _) = ((0..sizes.len()).map(counter).collect(), kept.len() as u32);
    let (Tree { mut nodes, settled, .. }, own) = Tree::grow(ir, root, order, (counters, loops), first_destination);
    let (emitted, is_needed) = (nodes_to_emit(&mut nodes, &settled, &own), needed_destinations(ir, root));
    let is_as_before = |node: &Node| matches!(node.source, Source::Input | Source::Everywhere(Filling::Scalar(_)));
    if kept.len() == sizes.len() && !is_needed.contains(&false) && emitted.iter().all(|&at| is_as_before(&nodes[at])) {
        return;
    }
    let read: Vec<_> =
        (0..nodes.len()).filter(|at| matches!(nodes[*at].source, Source::Input) && emitted.contains(at)).collect();
    let mut inputs: Vec<_> =
        read.iter().map(|&at| (nodes[at].value, AffineMapAttr::new(ir, nodes[at].map.clone()))).collect();
    let renumbered = |map: &AffineMapAttr| AffineMapAttr::new(ir, substituted(map.value(ir), &own.counters, loops));
    let destinations = root.operands(ir).zip(maps.iter().map(renumbered)).skip(first_destination);
    let destinations = only_needed(destinations, &is_needed);

    // An index that is one counter says that the loop is as long as the dimension, so that must be known to be true.
    let has_true_sizes = |node: &Node| {
        let mut dimensions = node.map.results().iter().zip(shape_of(node.value, ir));
        let is_true = |(index, &size): (&AffineExpr, &i64)| {
            index.as_dim().is_none_or(|new| size != DYNAMIC && size == sizes[kept[new as usize]])
        };
        node.has_loop_sizes() || dimensions.all(is_true)
    };
    let gains_index = |map: &AffineMapAttr| gains_plain_index(map.value(ir), renumbered(map).value(ir));
    if !read.iter().all(|&at| has_true_sizes(&nodes[at])) || maps[first_destination..].iter().any(gains_index) {
        return;
    }
    let (mut all_maps, mut shapes): (Vec<_>, Vec<_>) =
        inputs.iter().chain(&destinations).map(|&(value, map)| (map, shape_of(value, ir))).unzip();
    let sized: Vec<_> = plain_indices(ir, &all_maps).map(|index| index.0).collect();
    let unsized_loops: Vec<_> = (0..kept.len()).filter(|new| !sized.contains(new)).collect();
    all_maps.extend(unsized_loops.iter().map(|&new| map_of(ir, kept.len(), [new])));
    shapes.extend(unsized_loops.iter().map(|&new| &sizes[kept[new]..=kept[new]]));
    // Types that were open may have hidden that static sizes disagree, in code that never runs.
    if destinations.is_empty() || check_maps(ir, kept.len(), &all_maps, &shapes).is_err() {
        return;
    }
    let old_sizes = if unsized_loops.is_empty() { Vec::new() } else { loop_sizes(rewriter, root) };
    for new in unsized_loops {
        inputs.push(stand_in(rewriter, old_sizes[kept[new]], new, kept.len()));
    }
    let iterations = root.iterations(rewriter);
    let iterations: Vec<_> = kept.iter().map(|&old| iterations[old]).collect();
    let fused = GenericOp::create(rewriter, &inputs, &destinations, &iterations, |rewriter, arguments| {
        let mut values = vec![None; nodes.len()];
        read.iter().zip(arguments).for_each(|(&node, &argument)| values[node] = Some(argument));
        for &node in &emitted {
            values[node] = match &nodes[node].source {
                Source::Input => values[node],
                Source::Everywhere(filling) => Some(filling.value(rewriter)),
                Source::Reshaped(inner) => values[*inner],
                Source::Computed(computation) => Some(computation.emit(rewriter, loops, &values, &[])[0]),
            };
        }
        // Only ops that are now dead use the elements of a destination that is dropped.
        let (mut olds, mut arguments) = (Vec::new(), arguments[inputs.len()..].iter().copied());
        for (result, &is_needed) in root.results(rewriter).to_vec().into_iter().zip(&is_needed) {
            let ty = result.ty(rewriter).element_or_self(rewriter);
            let old = if is_needed { arguments.next() } else { None };
            olds.push(old.unwrap_or_else(|| rewriter.create(PoisonOp::build(ty)).result_at(rewriter, 0)));
        }
        only_needed(own.emit(rewriter, loops, &values, &olds), &is_needed)
    });
    let old_results = only_needed(root.results(rewriter), &is_needed);
    for (old, new) in old_results.into_iter().zip(fused.results(rewriter).to_vec()) {
        rewriter.replace_all_uses(old, new);
    }
    rewriter.erase(*root);
}

fn only_needed<T>(items: impl IntoIterator<Item = T>, is_needed: &[bool]) -> Vec<T> {
    items.into_iter().zip(is_needed).filter(|pair| *pair.1).map(|pair| pair.0).collect()
}

impl Computation {
    /// `values` are those of the nodes so far. `rest` are the elements of its last operands, if those have no node.
    fn emit(&self, rewriter: &mut Rewriter<'_>, loops: u32, values: &[Option<Value>], rest: &[Value]) -> Vec<Value> {
        let own = self.operands.iter().map(|node| node.map(|node| values[node].expect("its turn came first")));
        let elements: Vec<_> = own.chain(rest.iter().copied().map(Some)).collect();
        copy_payload(rewriter, self.nest, &elements, |rewriter, counter| {
            let new: Vec<_> =
                (0..loops).map(|new| rewriter.create(IndexOp::build(new.into())).result(rewriter)).collect();
            expand_map(rewriter, &AffineMap::new(loops, 0, [self.counters[counter].clone()]), &new)[0]
        })
    }
}
