//! Which memrefs of a function may lie in one buffer, and which of them start out as owners.

use hashbrown::{HashMap, HashSet};
use stratir::Visibility;
use stratir::prelude::*;
use stratir_dialect_std::memref;

use super::Program;
use crate::bufferization::flow::{Partition, branch_edges, edges, exits};
use crate::bufferization::lifetime::{base_of, frees, is_buffer, only_borrows};
use crate::bufferization::{CloneOp, MANUAL_DEALLOCATION};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Family {
    pub(super) has_owners: bool,
    /// Whether an op may have kept an address in it, so that its last use cannot be seen.
    pub(super) is_held: bool,
    /// Whether the program stores or frees a member that is no owner, so that any owner may be meant.
    is_lost: bool,
}

#[derive(Debug, Default)]
pub(super) struct Families {
    partition: Partition,
    numbers: HashMap<Value, usize>,
    families: Vec<Family>,
    /// The results that own a new buffer.
    pub(super) new_owners: HashSet<Value>,
}

pub(super) fn buffers<'a>(ir: &'a Ir, values: Values<'a>) -> impl Iterator<Item = Value> + 'a {
    values.filter(move |&value| is_buffer(value, ir))
}

impl Program<'_> {
    /// Whether a result of an op is a new buffer that is to be freed.
    fn is_new(&self, ir: &Ir, op: Op, result: Value) -> bool {
        let call = op.interface::<AnyCall>(ir);
        let borrowed = call.and_then(|call| self.borrowed_results.get(&call.resolve(ir)?));
        let is_allocation =
            (op.is::<memref::AllocOp>(ir) || op.is::<CloneOp>(ir)) && op.attribute(ir, MANUAL_DEALLOCATION).is_none();
        (is_allocation || call.is_some())
            && self.only.is_none_or(|only| only.values.contains(&result))
            && borrowed.is_none_or(|borrowed| !borrowed[result.index(ir)])
    }
}

impl Families {
    pub(super) fn new(ir: &Ir, function: AnyFunction, program: &Program<'_>) -> Self {
        let (mut this, mut given_up) = (Self::default(), Vec::new());
        for op in function.walk(ir).filter(|&op| op != function.into()) {
            this.add_op(ir, op, program);
            let stored = op.cast::<memref::StoreOp>(ir).map(|store| store.value(ir));
            // Nothing says where the operands of an unknown op's terminator go.
            let is_obscure = op.has_trait::<Terminator>(ir)
                && op.interface::<AnyBranch>(ir).is_none()
                && op.parent_op(ir).is_some_and(|parent| {
                    parent != function.into() && parent.interface::<AnyRegionBranch>(ir).is_none()
                });
            given_up.extend(
                buffers(ir, op.operands(ir))
                    .filter(|&buffer| frees(ir, op) || is_obscure || stored == Some(buffer))
                    .map(|buffer| (op, buffer)),
            );
        }
        let new_owners = this.new_owners.clone();
        for &(_, buffer) in &given_up {
            let base = base_of(buffer, ir);
            this.new_owners.remove(&base);
            let is_own_buffer = new_owners.contains(&base) || base.defined_by::<memref::AllocOp>(ir).is_some();
            this.of(buffer).is_lost |= !is_own_buffer;
        }
        for owner in this.new_owners.clone() {
            if this.of(owner).is_lost {
                this.new_owners.remove(&owner);
            } else {
                this.of(owner).has_owners = true;
            }
        }
        this
    }

    fn add_op(&mut self, ir: &Ir, op: Op, program: &Program<'_>) {
        let mut passed = Vec::new();
        if let Some(holder) = op.interface::<AnyRegionBranch>(ir) {
            edges(ir, holder).iter().for_each(|edge| passed.extend(edge.pairs(ir)));
        } else if let Some(branch) = op.interface::<AnyBranch>(ir) {
            for (block, operands) in branch_edges(ir, branch) {
                passed.extend(op.operands(ir).slice(operands).rev().zip(block.arguments(ir).rev()));
            }
        } else {
            let arguments =
                op.regions(ir).filter_map(|region| region.entry(ir)).flat_map(|entry| buffers(ir, entry.arguments(ir)));
            let (new, derived): (Vec<_>, Vec<_>) =
                buffers(ir, op.results(ir)).partition(|&result| program.is_new(ir, op, result));
            self.new_owners.extend(new);
            // Whatever else it defines may be a view of any operand.
            let mut derived = derived.into_iter().chain(arguments);
            if let Some(first) = derived.next() {
                passed.extend(derived.chain(buffers(ir, op.operands(ir))).map(|other| (first, other)));
            }
            for buffer in buffers(ir, op.operands(ir))
                .filter(|&buffer| !op.has_trait::<Terminator>(ir) && !only_borrows(ir, op, buffer))
            {
                self.of(buffer).is_held = true;
            }
        }
        passed
            .into_iter()
            .filter(|&(value, _)| is_buffer(value, ir))
            .for_each(|(first, second)| self.join(first, second));
    }

    pub(super) fn has_owners(&self) -> bool {
        !self.new_owners.is_empty()
    }

    /// A number that is the same for the members of one family.
    pub(super) fn id(&mut self, buffer: Value) -> usize {
        let number = *self.numbers.entry(buffer).or_insert_with(|| {
            self.families.push(Family::default());
            self.partition.add()
        });
        self.partition.find(number)
    }

    pub(super) fn of(&mut self, buffer: Value) -> &mut Family {
        let id = self.id(buffer);
        &mut self.families[id]
    }

    /// Whether a value is a memref whose family has owners.
    pub(super) fn is_managed(&mut self, ir: &Ir, value: Value) -> bool {
        is_buffer(value, ir) && self.of(value).has_owners
    }

    pub(super) fn join(&mut self, first: Value, second: Value) {
        let (kept, other) = (self.id(first), self.id(second));
        self.families[kept].has_owners |= self.families[other].has_owners;
        self.families[kept].is_held |= self.families[other].is_held;
        self.partition.join(kept, other);
    }

    /// Says for each result of the function whether its caller is to own it.
    pub(super) fn settle_results(&mut self, ir: &Ir, function: AnyFunction, program: &mut Program<'_>) -> Vec<bool> {
        let (op, types, graph) = (Op::from(function), function.result_types(ir), &program.graph);
        let is_ours = graph.index(op).is_some()
            && op.symbol_visibility(ir) == Visibility::Private
            && !function.body(ir).is_empty(ir)
            && !graph.is_address_taken(op)
            && !graph.is_recursive(op);
        let mut is_borrowed = vec![is_ours; types.len()];
        for (exit, operands) in exits(ir, function.body(ir)) {
            for (is_borrowed, value) in is_borrowed.iter_mut().zip(exit.operands(ir).slice(operands)) {
                *is_borrowed &= !self.is_managed(ir, value);
            }
        }
        let is_chosen =
            |index: usize| program.only.is_none_or(|only| only.results.get(&op).is_some_and(|own| own[index]));
        let is_owned = |index: usize| AnyMemRef::accepts(types[index], ir) && is_chosen(index) && !is_borrowed[index];
        let returned = (0..types.len()).map(is_owned).collect();
        program.borrowed_results.insert(op, is_borrowed);
        returned
    }
}
