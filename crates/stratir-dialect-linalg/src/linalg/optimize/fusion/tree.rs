//! Chooses the producers that are computed inside one op.
//!
//! Tensors are settled from the last to the first. So when one has its turn, all its uses in the tree have been seen,
//! and a producer that several ops of the tree share is computed just once.

use std::collections::BinaryHeap;

use hashbrown::HashMap;
use stratir::affine::{AffineExpr, AffineMap};
use stratir::prelude::*;
use stratir_dialect_std::arith;
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};

use super::super::products::is_product;
use super::super::views::{Filling, before_reshape, is_one_to_one};
use super::super::{as_tensor_nest, only_moves, payload_size};
use super::MAX_OPS;
use crate::linalg::structured::{is_tensor, reads_operand, shape_of};
use crate::linalg::{IndexOp, static_loop_sizes};

/// No producer is fused into an op that reads this many tensors already. More would not find registers.
const MAX_INPUTS: usize = 12;
/// The most operators in an index that is handed on to a producer.
const MAX_INDEX_SIZE: u32 = 32;
/// Up to this many simple ops cost less to repeat than their results cost to store and load.
const MAX_REPEATED_OPS: usize = 2;
/// The same for a producer that reads no tensor, such as a mask that is made of indices.
const MAX_COUNTING_OPS: usize = 6;
/// A producer with more users than this is not repeated in each.
const MAX_REPEATS: usize = 4;

/// Where the new op gets an element from.
pub(super) enum Source {
    /// It reads the tensor.
    Input,
    Everywhere(Filling),
    /// The tensor is a reshape, and this node has the same element.
    Reshaped(usize),
    Computed(Computation),
}

/// One iteration of an old op, within one of the new op.
pub(super) struct Computation {
    pub(super) nest: AnyStructured,
    /// Its counters, in terms of the new op's.
    pub(super) counters: Vec<AffineExpr>,
    /// The node of each operand that it reads.
    pub(super) operands: Vec<Option<usize>>,
}

/// What is true of all the ways from the root to a node.
#[derive(Clone, Copy)]
struct Path {
    /// Each op on the way goes once the root is rebuilt.
    is_sole: bool,
    /// No two iterations of the root need the same element.
    is_read_once: bool,
    /// The innermost loop walks along memory.
    is_in_order: bool,
    /// A dimension that one counter alone indexes is as long as that loop.
    has_loop_sizes: bool,
}

/// One element of a tensor, in each iteration of the new op.
pub(super) struct Node {
    pub(super) value: Value,
    pub(super) map: AffineMap,
    pub(super) source: Source,
    path: Path,
    /// How many of the tensor's uses ask for this.
    uses: usize,
}

pub(super) struct Tree<'a> {
    ir: &'a Ir,
    root: AnyStructured,
    loops: u32,
    /// The place of each op in an order that has producers first.
    order: &'a HashMap<Op, usize>,
    is_product: bool,
    pub(super) nodes: Vec<Node>,
    /// The nodes that have had their turn. Each comes before those that it needs.
    pub(super) settled: Vec<usize>,
    known: HashMap<(Value, AffineMap), usize>,
    pending: BinaryHeap<(Option<usize>, usize)>,
    inputs: usize,
    ops_left: usize,
}

pub(super) fn substituted(map: &AffineMap, counters: &[AffineExpr], loops: u32) -> AffineMap {
    map.substitute(counters, &[], loops, 0)
}

/// Whether substituting has left one counter of an index that had more, as it does of `i + k` where `i` is 0.
pub(super) fn gains_plain_index(old: &AffineMap, new: &AffineMap) -> bool {
    old.results().iter().zip(new.results()).any(|(old, new)| old.as_dim().is_none() && new.as_dim().is_some())
}

impl Node {
    pub(super) fn has_loop_sizes(&self) -> bool {
        self.path.has_loop_sizes
    }
}

/// The counters at which an op writes the element with these indices, if it writes each element of its one result once.
fn counters_for(ir: &Ir, nest: AnyStructured, indices: &[AffineExpr]) -> Option<Vec<AffineExpr>> {
    let result = nest.results(ir).next().filter(|_| nest.results(ir).len() == 1)?;
    let map = nest.operand_maps(ir).last()?.value(ir);
    is_one_to_one(map.results(), shape_of(result, ir)).then_some(())?;
    let counter = |(counter, size): (u32, i64)| match size {
        1 => Some(AffineExpr::constant(0)),
        _ => map.results().iter().position(|own| own.as_dim() == Some(counter)).map(|at| indices[at].clone()),
    };
    (0..).zip(static_loop_sizes(ir, nest)).map(counter).collect()
}

/// The index along which neighbours in memory lie.
fn fastest_index<'a>(map: &'a AffineMap, shape: &[i64]) -> Option<&'a AffineExpr> {
    map.results().iter().zip(shape).rfind(|(_, size)| **size != 1).map(|(index, _)| index)
}

fn is_simple(ir: &Ir, op: Op) -> bool {
    use arith::*;
    macro_rules! is_any {
        ($($ty:ty),+) => { $(op.is::<$ty>(ir))||+ };
    }
    is_any!(AddFOp, SubFOp, MulFOp, NegFOp, AddIOp, SubIOp, CmpFOp, CmpIOp, IndexCastOp, IndexOp, ExtFOp, ExtSIOp)
}

impl<'a> Tree<'a> {
    /// Gives the tree of `root`, and the root's own computation from its first `inputs` operands.
    pub(super) fn grow(
        ir: &'a Ir,
        root: AnyStructured,
        order: &'a HashMap<Op, usize>,
        (counters, loops): (Vec<AffineExpr>, u32),
        inputs: usize,
    ) -> (Self, Computation) {
        let (nodes, settled, known, pending) = Default::default();
        let (is_product, ops_left) = (is_product(ir, root), MAX_OPS);
        let mut tree = Self { ir, root, loops, order, is_product, nodes, settled, known, pending, inputs: 0, ops_left };
        let innermost = loops.checked_sub(1).map(AffineExpr::dim);
        let path = Path { is_sole: true, is_read_once: true, is_in_order: true, has_loop_sizes: true };
        let own = tree.computation(root, counters, inputs, path, innermost.as_ref());
        while let Some((_, node)) = tree.pending.pop() {
            tree.nodes[node].source = tree.settle(node);
            tree.inputs += usize::from(matches!(tree.nodes[node].source, Source::Input));
            tree.settled.push(node);
        }
        (tree, own)
    }

    /// `fastest` is the counter, in the new op's terms, along which `nest` is walked.
    fn computation(
        &mut self,
        nest: AnyStructured,
        counters: Vec<AffineExpr>,
        operands: usize,
        path: Path,
        fastest: Option<&AffineExpr>,
    ) -> Computation {
        let (ir, maps, sizes) = (self.ir, nest.operand_maps(self.ir), static_loop_sizes(self.ir, nest));
        let node = |operand: usize| {
            let (value, own) = (nest.operand(ir, operand), maps[operand].value(ir));
            let map = substituted(own, &counters, self.loops);
            let has = |counter: usize| own.results().iter().any(|index| index.as_dim() == Some(counter as u32));
            let path = Path {
                is_read_once: path.is_read_once && (0..sizes.len()).all(|at| sizes[at] == 1 || has(at)),
                is_in_order: path.is_in_order
                    && fastest_index(&map, shape_of(value, ir)).is_none_or(|index| Some(index) == fastest),
                has_loop_sizes: path.has_loop_sizes && !gains_plain_index(own, &map),
                ..path
            };
            reads_operand(nest, ir, operand).then(|| self.ask_for(value, map, path))
        };
        let operands = (0..operands).map(node).collect();
        Computation { nest, counters, operands }
    }

    fn place_of(&self, value: Value) -> Option<usize> {
        self.order.get(&value.defining_op(self.ir)?).copied()
    }

    fn ask_for(&mut self, value: Value, map: AffineMap, path: Path) -> usize {
        let place = self.place_of(value);
        let at = *self.known.entry((value, map.clone())).or_insert_with(|| {
            self.pending.push((place, self.nodes.len()));
            self.nodes.push(Node { value, map, source: Source::Input, path, uses: 0 });
            self.nodes.len() - 1
        });
        let node = &mut self.nodes[at];
        node.uses += 1;
        node.path.is_sole &= path.is_sole;
        node.path.is_read_once &= path.is_read_once;
        node.path.is_in_order &= path.is_in_order;
        node.path.has_loop_sizes &= path.has_loop_sizes;
        at
    }

    fn settle(&mut self, node: usize) -> Source {
        let (ir, Node { value, path, uses, .. }) = (self.ir, &self.nodes[node]);
        let (value, map, was_sole) = (*value, self.nodes[node].map.clone(), path.is_sole);
        if !is_tensor(value, ir) {
            return Source::Everywhere(Filling::Scalar(value));
        } else if let Some(filling) = Filling::of_constant(ir, value) {
            return Source::Everywhere(filling);
        }
        let is_here = value.block(ir) == self.root.block(ir);
        let path = Path { is_sole: was_sole && is_here && value.uses(ir).nth(*uses).is_none(), ..*path };
        let has_room =
            self.ops_left > 0 && self.inputs + self.pending.len() < 2 * MAX_INPUTS && self.inputs < MAX_INPUTS;
        // Blocks may be written in any order. Then an operand may have had its turn already.
        let follows_operands = |op: Op| op.operands(ir).all(|operand| self.place_of(operand) < self.place_of(value));
        let is_known = value.defining_op(ir).is_some_and(follows_operands) && self.place_of(value).is_some();
        if !has_room || !is_known || map.results().iter().any(|index| index.size() > MAX_INDEX_SIZE) {
            return Source::Input;
        }
        if let Some((source, indices)) = before_reshape(ir, value, map.results()) {
            self.ops_left -= 1;
            // Only dimensions of size 1 can come and go without changing the length of another.
            let keeps_sizes = long_dimensions(source, ir) == long_dimensions(value, ir)
                || !indices.iter().any(|index| index.as_dim().is_some());
            let path = Path { has_loop_sizes: path.has_loop_sizes && keeps_sizes, ..path };
            return Source::Reshaped(self.ask_for(source, AffineMap::new(self.loops, 0, indices), path));
        }
        self.producer(value, &map, path, was_sole && is_here).map_or(Source::Input, Source::Computed)
    }

    /// The computation of a tensor's element, if it pays to make that here.
    fn producer(&mut self, tensor: Value, map: &AffineMap, path: Path, may_repeat: bool) -> Option<Computation> {
        let ir = self.ir;
        let op = tensor.defining_op(ir)?;
        let size = Some(payload_size(ir, op.interface(ir)?, MAX_OPS).max(1)).filter(|&size| size <= self.ops_left)?;
        let nest = as_tensor_nest(ir, op).filter(|_| op.is_effect_free(ir))?;
        let (counters, fastest) = (counters_for(ir, nest, map.results())?, fastest_index(map, shape_of(tensor, ir)));
        let keeps_order = || fastest.is_none_or(|fastest| self.keeps_order(nest, &counters, fastest));
        // A reduction reads in one order whatever is fused into it.
        let is_in_order = path.is_in_order || self.root.iterations(ir).contains(&Iteration::Reduction);
        let pays = if only_moves(ir, nest) {
            self.is_product || only_moves(ir, self.root) || keeps_order()
        } else if self.is_product {
            false
        } else if self.is_cheap(nest, size, 0) {
            true
        } else {
            let is_worth_repeating = || may_repeat && self.is_cheap(nest, size, 1) && self.can_all_fuse(tensor);
            path.is_read_once && is_in_order && (path.is_sole || is_worth_repeating())
        };
        pays.then(|| {
            self.ops_left -= size;
            let path = Path { is_in_order, ..path };
            self.computation(nest, counters, op.operands(ir).len(), path, fastest)
        })
    }

    /// Whether an op has only a few simple ops, and reads at most so many tensors that are as large as its result.
    fn is_cheap(&self, nest: AnyStructured, size: usize, most_reads: usize) -> bool {
        let ir = self.ir;
        let least = if most_reads == 0 { 0 } else { long_dimensions(nest.result_at(ir, 0), ir) };
        let read = nest.operands(ir).enumerate().filter(|&(at, _)| reads_operand(nest, ir, at));
        size <= if most_reads == 0 { MAX_COUNTING_OPS } else { MAX_REPEATED_OPS }
            && nest.payload(ir).ops(ir).take(size).all(|op| is_simple(ir, op))
            && read.filter(|&(_, value)| is_tensor(value, ir) && long_dimensions(value, ir) >= least).count()
                <= most_reads
    }

    /// Whether no user is sure to need the tensor in memory.
    fn can_all_fuse(&self, tensor: Value) -> bool {
        let ir = self.ir;
        let can_fuse = |user: Op| as_tensor_nest(ir, user).is_some_and(|nest| !is_product(ir, nest));
        tensor.uses(ir).nth(MAX_REPEATS).is_none() && tensor.users(ir).all(can_fuse)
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

/// How many of a tensor's sizes are not 1.
fn long_dimensions(value: Value, ir: &Ir) -> usize {
    shape_of(value, ir).iter().filter(|&&size| size != 1).count()
}
