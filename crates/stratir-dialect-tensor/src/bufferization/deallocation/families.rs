//! Which memrefs of a function may lie in one buffer, and which of them start out as owners.

use hashbrown::{HashMap, HashSet};
use stratir::Visibility;
use stratir::prelude::*;
use stratir_dialect_std::memref;

use super::{Program, Returned, Summary, Taken};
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
    /// Whether a member is stored, freed, held, or shown to code that is not known just to borrow it.
    is_exposed: bool,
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

/// Why a result is a new buffer that may be freed.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    /// The conventions say so.
    Given,
    /// The program allocates it, and may have plans for it. It is freed only if nothing could tell.
    Found,
}

impl Program<'_> {
    fn summary(&self, ir: &Ir, op: Op) -> Option<&Summary> {
        self.summaries.get(&op.interface::<AnyCall>(ir)?.resolve(ir)?)
    }

    fn claim(&self, ir: &Ir, op: Op, result: Value) -> Option<Claim> {
        let is_allocation = op.is::<memref::AllocOp>(ir) || op.is::<CloneOp>(ir);
        let returned = self.summary(ir, op).map(|summary| summary.results[result.index(ir)]);
        if returned == Some(Returned::Borrowed) || op.attribute(ir, MANUAL_DEALLOCATION).is_some() {
            None
        } else if self
            .only
            .map_or(is_allocation || op.interface::<AnyCall>(ir).is_some(), |only| only.values.contains(&result))
        {
            Some(Claim::Given)
        } else {
            (is_allocation || returned == Some(Returned::New)).then_some(Claim::Found)
        }
    }

    /// Whether an op is known to free or to store an operand, or to pass it to where it cannot be followed.
    fn gives_up(&self, ir: &Ir, op: Op, operand: usize) -> bool {
        let is_followed = |parent: Op| {
            parent.interface::<AnyFunction>(ir).is_some() || parent.interface::<AnyRegionBranch>(ir).is_some()
        };
        let is_obscure = op.has_trait::<Terminator>(ir)
            && op.interface::<AnyBranch>(ir).is_none()
            && (op.successors(ir).len() > 0 || !op.parent_op(ir).is_some_and(is_followed));
        let is_stored = op.is::<memref::StoreOp>(ir) && operand == 0;
        is_obscure || is_stored || frees(ir, op) || self.argument(ir, op, operand) == Some(Taken::GivenUp)
    }

    /// What a call does with an operand, if its callee has been seen.
    fn argument(&self, ir: &Ir, op: Op, operand: usize) -> Option<Taken> {
        let first = op.interface::<AnyCall>(ir)?.argument_operands(ir).start;
        self.summary(ir, op)?.arguments.get(operand.checked_sub(first)?).copied()
    }

    fn may_keep(&self, ir: &Ir, op: Op, operand: usize) -> bool {
        let cannot_carry =
            op.interface::<AnyRegionBranch>(ir).is_some() && op.interface::<AnyCarriesValues>(ir).is_none();
        cannot_carry || op.interface::<AnyCall>(ir).is_some() && self.argument(ir, op, operand) != Some(Taken::Borrowed)
    }
}

impl Families {
    pub(super) fn new(ir: &Ir, function: AnyFunction, program: &Program<'_>) -> Self {
        let (mut this, mut claims) = (Self::default(), HashMap::new());
        let ops = || function.walk(ir).filter(|&op| op != function.into());
        ops().for_each(|op| this.add_op(ir, op, program, &mut claims));
        let mut given_up = HashSet::new();
        for op in ops() {
            // What leaves the region of such an op counts as one of its operands.
            let holder = op.parent_op(ir).filter(|&parent| op.has_trait::<Terminator>(ir) && parent != function.into());
            for (operand, buffer) in op.operands(ir).enumerate().filter(|&(_, value)| is_buffer(value, ir)) {
                let gives_up = program.gives_up(ir, op, operand);
                if gives_up {
                    let base = base_of(buffer, ir);
                    given_up.insert(base);
                    this.of(buffer).is_lost |=
                        !claims.contains_key(&base) && base.defined_by::<memref::AllocOp>(ir).is_none();
                }
                let family = this.of(buffer);
                family.is_exposed |= gives_up || family.is_held || program.may_keep(ir, holder.unwrap_or(op), operand);
            }
        }
        for (owner, claim) in claims {
            let family = this.of(owner);
            if !family.is_lost && !given_up.contains(&owner) && (claim == Claim::Given || !family.is_exposed) {
                family.has_owners = true;
                this.new_owners.insert(owner);
            }
        }
        this
    }

    fn add_op(&mut self, ir: &Ir, op: Op, program: &Program<'_>, claims: &mut HashMap<Value, Claim>) {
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
            let mut derived = Vec::new();
            for result in buffers(ir, op.results(ir)) {
                match program.claim(ir, op, result) {
                    Some(claim) => _ = claims.insert(result, claim),
                    None => derived.push(result),
                }
            }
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

    /// Notes what the function's callers need to know, and says for each result whether they are to own it.
    pub(super) fn settle_results(&mut self, ir: &Ir, function: AnyFunction, program: &mut Program<'_>) -> Vec<bool> {
        let (op, types, graph) = (Op::from(function), function.result_types(ir), &program.graph);
        let is_ours = graph.index(op).is_some()
            && op.symbol_visibility(ir) == Visibility::Private
            && !function.body(ir).is_empty(ir)
            && !graph.is_address_taken(op)
            && !graph.is_recursive(op);
        let returns: Vec<_> =
            exits(ir, function.body(ir)).map(|(exit, operands)| exit.operands(ir).slice(operands).to_vec()).collect();
        // How many of the values that each return gives are of each family.
        let mut counts: HashMap<(usize, usize), usize> = HashMap::new();
        for (at, values) in returns.iter().enumerate() {
            values
                .iter()
                .filter(|&&value| is_buffer(value, ir))
                .for_each(|&value| *counts.entry((at, self.id(value))).or_default() += 1);
        }
        let mut results = Vec::new();
        for index in 0..types.len() {
            let mut values = returns.iter().enumerate().map(|(at, values)| (at, values[index]));
            let is_new = |(at, value)| {
                self.new_owners.contains(&base_of(value, ir))
                    && !self.of(value).is_exposed
                    && counts[&(at, self.id(value))] == 1
            };
            results.push(if !returns.is_empty() && values.clone().all(is_new) {
                Returned::New
            } else if is_ours && values.all(|(_, value)| !self.is_managed(ir, value)) {
                Returned::Borrowed
            } else {
                Returned::Either
            });
        }
        let is_chosen =
            |index: usize| program.only.is_none_or(|only| only.results.get(&op).is_some_and(|own| own[index]));
        let is_owned = |index: usize| {
            AnyMemRef::accepts(types[index], ir) && is_chosen(index) && results[index] != Returned::Borrowed
        };
        let returned = (0..types.len()).map(is_owned).collect();
        let taken = |argument| match *self.of(argument) {
            Family { is_lost: true, .. } => Taken::GivenUp,
            Family { is_exposed: true, .. } => Taken::Exposed,
            _ => Taken::Borrowed,
        };
        let arguments = function.body(ir).entry(ir).map(|entry| entry.arguments(ir).map(taken).collect());
        program.summaries.insert(op, Summary { arguments: arguments.unwrap_or_default(), results });
        returned
    }
}
