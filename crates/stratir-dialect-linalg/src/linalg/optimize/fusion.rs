//! Computing the elements of a tensor where they are used, so that the tensor never exists.
//!
//! Ops are taken from the last to the first. Each gathers a tree of its producers, and is rebuilt just once.

use hashbrown::HashMap;
use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, DenseElementsAttr, IndexType};
use stratir::prelude::*;
use stratir_dialect_affine::affine::expand_map;
use stratir_dialect_std::arith::ConstantOp;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::EmptyOp;

use super::products::is_product;
use super::{as_tensor_nest, copy_payload, payload_size};
use crate::linalg::checks::check_maps;
use crate::linalg::structured::{input_count, is_tensor, map_of, plain_indices, reads_operand, shape_of};
use crate::linalg::{GenericOp, IndexOp, loop_sizes, static_loop_sizes};

/// The most ops that fusion adds to one payload. Each producer counts as at least one.
const MAX_OPS: usize = 128;
/// No producer is fused into an op that reads this many tensors already. More would not find registers.
const MAX_INPUTS: usize = 12;
/// The most operators in an index that is handed on to a producer.
const MAX_INDEX_SIZE: u32 = 32;

/// Where the new op gets an element from.
enum Source {
    /// Its input of this index.
    Input(usize),
    Scalar(Value),
    Constant(Attribute),
    Computed(Computation),
}

/// One iteration of an old op, within one of the new op.
struct Computation {
    nest: AnyStructured,
    /// Its counters, in terms of the new op's.
    counters: Vec<AffineExpr>,
    /// The index of the source of each operand that it reads.
    operands: Vec<Option<usize>>,
}

struct Tree<'a> {
    ir: &'a Ir,
    root: AnyStructured,
    loops: u32,
    /// Whether the root reads its inputs in any order at no extra cost.
    takes_any_order: bool,
    inputs: Vec<(Value, AffineMapAttr)>,
    /// Each comes after those that it needs.
    sources: Vec<Source>,
    known: HashMap<(Value, AffineMap), usize>,
    ops_left: usize,
}

/// Fuses fills, broadcasts, transpositions, splat constants and elementwise ops on tensors into the structured ops that
/// read them, and drops loops of one iteration. No element is computed more often than before, and each rounds as it did.
pub fn fuse_elementwise_ops(rewriter: &mut Rewriter<'_>, root: Op) {
    let ops: Vec<_> =
        root.post_order(rewriter).into_iter().filter(|op| op.interface::<AnyStructured>(rewriter).is_some()).collect();
    for op in ops.into_iter().rev() {
        // Those inside an op that has been rebuilt are gone.
        if !op.is_live(rewriter) {
            continue;
        } else if op.is_trivially_dead(rewriter) {
            rewriter.erase(op);
        } else if let Some(nest) =
            as_tensor_nest(rewriter, op).filter(|&nest| payload_size(rewriter, nest, MAX_OPS) <= MAX_OPS)
        {
            fuse_into(rewriter.before(op), nest);
        }
    }
}

/// Whether an op only hands elements on.
fn only_moves(ir: &Ir, nest: AnyStructured) -> bool {
    nest.payload(ir).ops(ir).rev().skip(1).all(|op| op.has_trait::<ConstantLike>(ir))
}

fn substituted(map: &AffineMap, counters: &[AffineExpr], loops: u32) -> AffineMap {
    map.substitute(counters, &[], loops, 0)
}

/// The counters at which an op writes the element with these indices, if it writes each element of its one result once.
fn counters_for(ir: &Ir, nest: AnyStructured, indices: &[AffineExpr]) -> Option<Vec<AffineExpr>> {
    let (map, result) =
        (*nest.operand_maps(ir).last()?, nest.results(ir).next().filter(|_| nest.results(ir).len() == 1)?);
    let mut counters = vec![None; map.value(ir).dim_count() as usize];
    for ((own, &size), index) in map.value(ir).results().iter().zip(shape_of(result, ir)).zip(indices) {
        match own.as_dim() {
            Some(counter) => counters[counter as usize].replace(index.clone()).is_none().then_some(())?,
            None => (own.as_constant() == Some(0) && size == 1).then_some(())?,
        }
    }
    let sizes = static_loop_sizes(ir, nest);
    counters
        .into_iter()
        .zip(sizes)
        .map(|(counter, size)| if size == 1 { Some(AffineExpr::constant(0)) } else { counter })
        .collect()
}

/// The index along which neighbours in memory lie.
fn fastest_index<'a>(map: &'a AffineMap, shape: &[i64]) -> Option<&'a AffineExpr> {
    map.results().iter().zip(shape).rfind(|(_, size)| **size != 1).map(|(index, _)| index)
}

impl Tree<'_> {
    /// `is_sole` says that the root is all that needs this iteration of `nest`.
    fn computation(
        &mut self,
        nest: AnyStructured,
        counters: Vec<AffineExpr>,
        operands: usize,
        is_sole: bool,
    ) -> Computation {
        let (ir, maps) = (self.ir, nest.operand_maps(self.ir));
        let source = |operand: usize| {
            let map = substituted(maps[operand].value(ir), &counters, self.loops);
            reads_operand(nest, ir, operand).then(|| self.source(nest, nest.operand(ir, operand), map, is_sole))
        };
        let operands = (0..operands).map(source).collect();
        Computation { nest, counters, operands }
    }

    fn source(&mut self, user: AnyStructured, value: Value, map: AffineMap, is_sole: bool) -> usize {
        let (ir, key) = (self.ir, (value, map.clone()));
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let splat = value.constant(ir).and_then(|all| all.cast::<DenseElementsAttr>(ir)).filter(|all| all.is_splat(ir));
        let is_plain = |ty: Type| Either::<AnyFloat, Either<SignlessInteger, Index>>::accepts(ty, ir);
        let source = if !is_tensor(value, ir) {
            Source::Scalar(value)
        } else if let Some(number) =
            splat.filter(|all| is_plain(all.element_type(ir))).and_then(|all| all.element(ir, 0))
        {
            Source::Constant(number)
        } else if let Some(computation) = self.producer(user, value, &map, is_sole) {
            Source::Computed(computation)
        } else {
            self.inputs.push((value, AffineMapAttr::new(ir, map)));
            Source::Input(self.inputs.len() - 1)
        };
        self.sources.push(source);
        self.known.insert(key, self.sources.len() - 1);
        self.sources.len() - 1
    }

    /// The computation of a tensor's element, if it pays to make that here.
    fn producer(&mut self, user: AnyStructured, tensor: Value, map: &AffineMap, is_sole: bool) -> Option<Computation> {
        let ir = self.ir;
        let op = tensor.defining_op(ir).filter(|&op| op != *self.root && self.inputs.len() < MAX_INPUTS)?;
        let size = payload_size(ir, op.interface(ir)?, MAX_OPS).max(1);
        (size <= self.ops_left && map.results().iter().all(|index| index.size() <= MAX_INDEX_SIZE)).then_some(())?;
        let nest = as_tensor_nest(ir, op).filter(|_| op.is_effect_free(ir))?;
        let (counters, fastest) = (counters_for(ir, nest, map.results())?, fastest_index(map, shape_of(tensor, ir)));
        let is_sole = is_sole && op.block(ir) == self.root.block(ir) && tensor.users(ir).all(|other| other == *user);
        let pays = if only_moves(ir, nest) {
            self.takes_any_order || fastest.is_none_or(|fastest| self.keeps_order(nest, &counters, fastest))
        } else {
            let is_read_once = (0..self.loops).all(|own| map.results().iter().any(|index| index.as_dim() == Some(own)));
            let is_read_in_order = fastest.is_none_or(|index| index.as_dim().is_some_and(|own| own + 1 == self.loops));
            is_sole && is_read_once && is_read_in_order && !is_product(ir, self.root)
        };
        pays.then(|| {
            self.ops_left -= size;
            self.computation(nest, counters, op.operands(ir).len(), is_sole)
        })
    }

    /// Whether each tensor that an op reads has its neighbours along this index too, or does not depend on it.
    fn keeps_order(&self, nest: AnyStructured, counters: &[AffineExpr], fastest: &AffineExpr) -> bool {
        let ir = self.ir;
        let mut read =
            nest.operands(ir).zip(nest.operand_maps(ir)).enumerate().filter(|&(at, _)| reads_operand(nest, ir, at));
        read.all(|(_, (operand, map))| {
            let map = substituted(map.value(ir), counters, self.loops);
            !map.results().contains(fastest) || fastest_index(&map, shape_of(operand, ir)) == Some(fastest)
        })
    }
}

fn fuse_into(rewriter: &mut Rewriter<'_>, root: AnyStructured) {
    let ir: &Ir = rewriter;
    let (sizes, first_destination, maps) = (static_loop_sizes(ir, root), input_count(*root, ir), root.operand_maps(ir));
    let kept: Vec<_> = (0..sizes.len()).filter(|&old| sizes[old] != 1).collect();
    let counter = |old| kept.binary_search(&old).map_or(AffineExpr::constant(0), |new| AffineExpr::dim(new as u32));
    let (counters, loops): (Vec<_>, _) = ((0..sizes.len()).map(counter).collect(), kept.len() as u32);
    let takes_any_order = is_product(ir, root) || only_moves(ir, root);
    let (inputs, sources, known) = Default::default();
    let mut tree = Tree { ir, root, loops, takes_any_order, inputs, sources, known, ops_left: MAX_OPS };
    let own = tree.computation(root, counters, first_destination, true);
    let Tree { mut inputs, sources, .. } = tree;
    if kept.len() == sizes.len() && sources.iter().all(|source| matches!(source, Source::Input(_) | Source::Scalar(_)))
    {
        return;
    }
    let renumbered = |map: &AffineMapAttr| AffineMapAttr::new(ir, substituted(map.value(ir), &own.counters, loops));
    let destinations: Vec<_> = root.operands(ir).zip(maps.iter().map(renumbered)).skip(first_destination).collect();

    // A loop gets its size from an operand that it indexes. Where none is left, an empty tensor stands in.
    let (mut all_maps, mut shapes): (Vec<_>, Vec<_>) =
        inputs.iter().chain(&destinations).map(|&(value, map)| (map, shape_of(value, ir))).unzip();
    let sized: Vec<_> = plain_indices(ir, &all_maps).map(|index| index.0).collect();
    let unsized_loops: Vec<_> = (0..kept.len()).filter(|new| !sized.contains(new)).collect();
    all_maps.extend(unsized_loops.iter().map(|&new| map_of(ir, kept.len(), [new])));
    shapes.extend(unsized_loops.iter().map(|&new| &sizes[kept[new]..=kept[new]]));
    // Types that were open may have hidden that static sizes disagree, in code that never runs.
    if check_maps(ir, kept.len(), &all_maps, &shapes).is_err() {
        return;
    }
    let old_sizes = if unsized_loops.is_empty() { Vec::new() } else { loop_sizes(rewriter, root) };
    for new in unsized_loops {
        let stand_in = EmptyOp::create(rewriter, &old_sizes[kept[new]..=kept[new]], IndexType::new(rewriter).into());
        inputs.push((stand_in.result(rewriter), map_of(rewriter, kept.len(), [new])));
    }
    let iterations = root.iterations(rewriter);
    let iterations: Vec<_> = kept.iter().map(|&old| iterations[old]).collect();
    let fused = GenericOp::create(rewriter, &inputs, &destinations, &iterations, |rewriter, arguments| {
        let mut values = Vec::new();
        for source in &sources {
            values.push(match source {
                Source::Input(index) => arguments[*index],
                Source::Scalar(value) => *value,
                Source::Constant(number) => rewriter.create(ConstantOp::build(*number)).result(rewriter),
                Source::Computed(computation) => computation.emit(rewriter, loops, &values, &[])[0],
            });
        }
        own.emit(rewriter, loops, &values, &arguments[inputs.len()..])
    });
    rewriter.replace(*root, fused.results(rewriter).to_vec());
}

impl Computation {
    /// `values` are those of the sources so far. `rest` are the elements of its last operands, if those have no source.
    fn emit(&self, rewriter: &mut Rewriter<'_>, loops: u32, values: &[Value], rest: &[Value]) -> Vec<Value> {
        let own = self.operands.iter().map(|source| source.map(|source| values[source]));
        let elements: Vec<_> = own.chain(rest.iter().copied().map(Some)).collect();
        copy_payload(rewriter, self.nest, &elements, |rewriter, counter| {
            let new: Vec<_> =
                (0..loops).map(|new| rewriter.create(IndexOp::build(new.into())).result(rewriter)).collect();
            expand_map(rewriter, &AffineMap::new(loops, 0, [self.counters[counter].clone()]), &new)[0]
        })
    }
}
