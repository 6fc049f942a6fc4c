//! Merges structured ops that have the same loops into one with several results. A tensor that several of them read is then
//! read once, and one that only they read never exists.
//!
//! The merged op stands where the last of them stood.

use hashbrown::{HashMap, HashSet};
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_tensor::interfaces::{AnyDestinationStyle, AnyStructured, Iteration};
use stratir_dialect_tensor::tensor::EmptyOp;

use super::products::is_product;
use super::views::{Filling, is_one_to_one};
use super::{Operands, as_tensor_nest, copy_payload, iteration_count, loop_counter, payload_size};
use crate::linalg::static_loop_sizes;
use crate::linalg::structured::{destinations_of, input_count, is_tensor, reads_operand, shape_of};

/// The most ops in the payloads of a group.
const MAX_OPS: usize = 240;
/// The most tensors that a group reads and writes. The addresses of more would not find registers.
const MAX_TENSORS: usize = 16;
/// How many groups an op is compared with.
const MAX_OPEN: usize = 8;
const MAX_USES: usize = 16;
/// With more iterations than this, an op is worth threads.
const LARGE: u64 = 1 << 13;
/// A row of at least this length loses little by being a loop of its own.
const LONG_ROW: i64 = 16;

/// Merges the structured ops on tensors inside `root` that have the same static loops, where one reads what another has
/// just computed or read. Each element is computed as before.
pub fn merge_structured_ops(rewriter: &mut Rewriter<'_>, root: Op) {
    let ir: &Ir = rewriter;
    let regions = root.post_order(ir).into_iter().filter(|op| op.interface::<AnyStructured>(ir).is_none());
    let blocks: Vec<_> = regions.flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir)).collect();
    for block in blocks {
        for group in groups_in(rewriter, block).into_iter().filter(|group| group.members.len() > 1) {
            group.merge(rewriter);
        }
    }
}

fn groups_in(ir: &Ir, block: Block) -> Vec<Group> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for op in block.ops(ir) {
        if may_update_in_place(ir, op) {
            // To read a tensor after this op that was read before it could cost a copy of that tensor.
            closed.append(&mut open);
        } else if let Some(mut group) = Group::of(ir, op) {
            for at in (0..open.len()).rev() {
                if open[at].may_join(ir, &group) {
                    group = open.remove(at).followed_by(group);
                }
            }
            open.push(group);
            closed.extend(open.drain(..open.len().saturating_sub(MAX_OPEN)));
        }
    }
    closed.into_iter().chain(open).collect()
}

fn may_update_in_place(ir: &Ir, op: Op) -> bool {
    let is_new = |old: Value| old.defined_by::<EmptyOp>(ir).is_some() || Filling::of(ir, old).is_some();
    match op.interface::<AnyDestinationStyle>(ir) {
        Some(_) => !destinations_of(op, ir).all(is_new),
        None => op.region_count(ir) > 0 && op.interface::<AnyRegionBranch>(ir).is_some() || !op.is_effect_free(ir),
    }
}

/// Ops that become one.
struct Group {
    /// Each comes after those whose results it reads, and the last is the last in the block.
    members: Vec<AnyStructured>,
    sizes: Vec<i64>,
    iterations: Vec<Iteration>,
    ops: usize,
    /// The elements that the members read and write in one iteration.
    elements: HashSet<(Value, AffineMapAttr)>,
}

fn is_large(ir: &Ir, nest: AnyStructured) -> bool {
    iteration_count(ir, nest).is_none_or(|count| count > LARGE)
}

fn reduces(ir: &Ir, nest: AnyStructured) -> bool {
    nest.iterations(ir).contains(&Iteration::Reduction)
}

/// Whether an op does no more with each total than combine it with a new element, which vectors can do in parts.
fn has_plain_totals(ir: &Ir, nest: AnyStructured) -> bool {
    let end = nest.payload(ir).last_op(ir).expect("it was verified");
    (input_count(*nest, ir)..).zip(end.operands(ir)).all(|(at, new)| {
        let mut users = nest.payload_argument(ir, at).into_iter().flat_map(|old| old.users(ir));
        users.all(|user| Some(user) == new.defining_op(ir))
    })
}

impl Group {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let nest = op.interface::<AnyStructured>(ir).filter(|&nest| Filling::written_by(ir, nest).is_none())?;
        let nest = as_tensor_nest(ir, *nest).filter(|&nest| !is_product(ir, nest))?;
        let (sizes, maps, first) = (static_loop_sizes(ir, nest), nest.operand_maps(ir), input_count(op, ir));
        let (ops, is_reduction) = (payload_size(ir, nest, MAX_OPS).max(1), reduces(ir, nest));
        let is_plain = |at: usize| {
            let map = maps[at].value(ir);
            let is_once = !reads_operand(nest, ir, at) && !map.used_inputs().contains(&false);
            is_one_to_one(map.results(), shape_of(op.operand(ir, at), ir)) && (is_reduction || is_once)
        };
        // A large transposition has an order of loops of its own.
        let walks_along = |map: &AffineMapAttr| {
            let moving = map.value(ir).results().iter().rev().filter(|index| index.as_constant().is_none());
            !moving.skip(1).any(|index| index.uses_dim(sizes.len() as u32 - 1))
        };
        // In a block that nothing reaches, an op may come before its producer.
        let is_early = |operand: Value| {
            operand.defining_op(ir).is_none_or(|own| own.block(ir) != op.block(ir) || own.is_before_in_block(ir, op))
        };
        let is_fit = ops < MAX_OPS
            && op.operands(ir).all(is_early)
            && !sizes.is_empty()
            && sizes.iter().all(|&size| size > 0)
            && (first..maps.len()).all(is_plain)
            && (!is_large(ir, nest) || maps.iter().all(walks_along))
            && nest.payload(ir).ops(ir).all(|inner| inner.region_count(ir) == 0 && inner.is_effect_free(ir));
        let elements = op.operands(ir).take(first).chain(op.results(ir)).zip(maps.iter().copied());
        let elements = elements.filter(|element| is_tensor(element.0, ir)).collect();
        is_fit.then(|| Self { members: vec![nest], sizes, iterations: nest.iterations(ir), ops, elements })
    }

    fn has(&self, op: Op) -> bool {
        self.members.iter().any(|member| **member == op)
    }

    fn reduces(&self) -> bool {
        self.iterations.contains(&Iteration::Reduction)
    }

    /// Whether it may move down to the last of a later group, and gains by that.
    fn may_join(&self, ir: &Ir, later: &Self) -> bool {
        let is_alike = self.sizes == later.sizes
            && (self.iterations == later.iterations || !self.reduces() || !later.reduces())
            && self.ops + later.ops <= MAX_OPS
            && !self.elements.is_disjoint(&later.elements);
        if !is_alike || !self.members.iter().all(|&member| self.may_move(ir, member, later)) {
            return false;
        }
        let is_outside = |user: Op| !self.has(user) && !later.has(user);
        let members = || self.members.iter().chain(&later.members).copied();
        let is_in_memory = |tensor: Value| {
            tensor.defining_op(ir).is_none_or(is_outside) || tensor.users(ir).take(MAX_USES).any(is_outside)
        };
        let tensors = self.elements.union(&later.elements).filter(|element| is_in_memory(element.0)).count();
        let stores = members().any(|member| !reduces(ir, member) && member.results(ir).any(is_in_memory));
        let iterations = if self.reduces() { &self.iterations } else { &later.iterations };
        let (first, last) = (iterations[0], iterations[iterations.len() - 1]);

        // Each op must stay as fit for vectors and threads as it was.
        let reductions = || members().filter(|&member| reduces(ir, member));
        let keeps_vectors = last == Iteration::Parallel
            || reductions().all(|member| has_plain_totals(ir, member))
            || !stores && reductions().count() == 1;
        let keeps_threads = !stores || first == Iteration::Parallel || !is_large(ir, self.members[0]);
        let goes_through_all = |map: &AffineMapAttr| map.value(ir).is_identity();
        let keeps_runs = !stores
            || matches!(self.sizes[..], [_] | [.., LONG_ROW..=i64::MAX])
            || self.elements.iter().chain(&later.elements).all(|element| goes_through_all(&element.1));
        tensors <= MAX_TENSORS && keeps_vectors && keeps_threads && keeps_runs
    }

    /// Whether each result of a member is used only after the later group, or by that in the iteration that computes it.
    fn may_move(&self, ir: &Ir, member: AnyStructured, later: &Self) -> bool {
        let (last, maps) = (*later.members[later.members.len() - 1], member.operand_maps(ir));
        member.results(ir).zip(&maps[input_count(*member, ir)..]).all(|(result, written)| {
            let is_allowed = |used: stratir::Use| match used.op() {
                user if self.has(user) => true,
                user if later.has(user) => {
                    let reader = user.interface::<AnyStructured>(ir).expect("it is a member");
                    let is_input = used.index() < input_count(user, ir);
                    is_input && !reduces(ir, member) && reader.operand_maps(ir)[used.index()] == *written
                }
                user => {
                    let mut around = std::iter::once(user).chain(user.ancestors(ir));
                    around.find(|op| op.block(ir) == last.block(ir)).is_some_and(|op| last.is_before_in_block(ir, op))
                }
            };
            result.uses(ir).nth(MAX_USES).is_none() && result.uses(ir).all(is_allowed)
        })
    }

    fn followed_by(mut self, later: Self) -> Self {
        if later.reduces() {
            self.iterations = later.iterations;
        }
        self.members.extend(later.members);
        self.elements.extend(later.elements);
        self.ops += later.ops;
        self
    }

    fn merge(self, rewriter: &mut Rewriter<'_>) {
        let (ir, mut operands): (&Ir, _) = (rewriter, Operands::default());
        let is_made_here = |tensor: Value| tensor.defining_op(ir).is_some_and(|op| self.has(op));
        // For each member, which of the new op's inputs and destinations its operands are.
        let (mut places, mut kept) = (Vec::new(), Vec::new());
        for &member in &self.members {
            let first = input_count(*member, ir);
            let place = |(at, (operand, map)): (usize, (Value, AffineMapAttr))| {
                let Some(result) = at.checked_sub(first).map(|at| member.result_at(ir, at)) else {
                    return (reads_operand(member, ir, at) && !is_made_here(operand))
                        .then(|| operands.input(operand, map));
                };
                (reduces(ir, member) || result.users(ir).any(|user| !self.has(user))).then(|| {
                    kept.push(result);
                    operands.destination(operand, map)
                })
            };
            places.push(member.operands(ir).zip(member.operand_maps(ir)).enumerate().map(place).collect::<Vec<_>>());
        }
        if kept.is_empty() {
            return;
        }
        rewriter.before(self.members[self.members.len() - 1]);
        let merged = operands.create(rewriter, &self.iterations, &self.sizes, |rewriter, inputs, olds| {
            let mut computed = HashMap::new();
            for (&member, places) in self.members.iter().zip(places) {
                let first = input_count(*member, rewriter);
                let element = |(at, place): (usize, Option<usize>)| match place {
                    Some(place) => Some(if at < first { inputs[place] } else { olds[place] }),
                    None => computed.get(&member.operand(rewriter, at)).copied(),
                };
                let elements: Vec<_> = places.into_iter().enumerate().map(element).collect();
                let new = copy_payload(rewriter, member, &elements, loop_counter);
                computed.extend(member.results(rewriter).zip(new));
            }
            kept.iter().map(|result| computed[result]).collect()
        });
        for (old, new) in kept.into_iter().zip(merged.results(rewriter).to_vec()) {
            rewriter.replace_all_uses(old, new);
        }
        rewriter.erase_all(&self.members.into_iter().map(Op::from).collect::<Vec<_>>());
    }
}
