//! What goes into a routine, what goes round its loop, and what comes out.

use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};
use stratir::num::{IntComparison, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{AddOp, BrOp, CondBrOp, scalar_op};

use super::super::assemble::Pruned;
use super::super::opcodes;
use super::super::program::Node;
use super::scalars::is_word;
use super::values::{Vector, is_constant, resting_width};
use super::{Selector, Sum};

/// For a value, the offset in the record of each register that it takes.
type Output = (Value, SmallVec<[i32; 4]>);

pub(in super::super) struct Plan {
    pub(in super::super) code: Pruned,
    /// The ops that the caller does first.
    pub(in super::super) before: Vec<Op>,
    pub(in super::super) atoms: Vec<Value>,
    /// Each with its offset in the record.
    pub(in super::super) inputs: Vec<(i32, Input)>,
    pub(in super::super) outputs: Vec<Output>,
}

pub(in super::super) enum Input {
    Sum(Sum),
    Scalar(Value),
    /// The chunk of a vector that has this index.
    Chunk(Value, usize),
}

/// The carried nodes of an argument of a loop's block. A counter is a sum, and has none.
pub(super) type Argument = SmallVec<[Node; 4]>;

/// What a loop's block is passed from outside, if only one plain branch does that.
fn only_entry(ir: &Ir, block: Block) -> Option<Vec<Value>> {
    let mut entries = block.predecessors(ir).filter(|&other| other != block);
    let branch = entries.next().filter(|_| entries.next().is_none())?.last_op(ir)?;
    let passed = branch
        .interface::<AnyBranch>(ir)
        .filter(|_| branch.is::<BrOp>(ir) || branch.is::<CondBrOp>(ir))?
        .successor_values(ir);
    branch.successors(ir).zip(passed).find(|edge| edge.0 == block).map(|edge| edge.1)
}

impl Selector<'_, '_, '_> {
    /// Starts a loop, whose block passes `nexts` to itself. The caller has its arguments for the first trip.
    pub(in super::super) fn enter(&mut self, block: Block, arguments: &[Value], nexts: &[Value]) -> Option<()> {
        self.inside.extend(arguments);
        // It is better to see through them to constants.
        let starts = only_entry(self.ir, block).unwrap_or_else(|| arguments.into());
        for ((&argument, &next), start) in arguments.iter().zip(nexts).zip(starts) {
            let (field, mut nodes) = (self.field(argument)?, Argument::new());
            if let Some(growth) = self.growth(block, argument, next) {
                let sum = self.sum_of_caller(start).plus(&growth);
                self.sums.insert(argument, sum);
            } else if is_word(field) {
                let start = self.word_of_caller(start);
                nodes.push(self.program.carry(start));
                self.words.insert(argument, nodes[0]);
            } else {
                let start = self.vector_of_caller(start, field)?;
                nodes.extend(start.parts.iter().map(|&part| self.program.carry(part)));
                self.vectors.insert(argument, Vector { parts: nodes.clone(), is_splat: !field.is_vector, ..start });
            }
            self.arguments.push((argument, nodes));
        }
        Some(())
    }

    /// What the trips so far have added to an argument, if each adds the same.
    fn growth(&mut self, block: Block, argument: Value, next: Value) -> Option<Sum> {
        let ir = self.ir;
        let add = next.defined_by::<AddOp>(ir).filter(|_| self.is_long_word(argument))?;
        let step =
            [(add.lhs(ir), add.rhs(ir)), (add.rhs(ir), add.lhs(ir))].into_iter().find(|pair| pair.0 == argument)?.1;
        let is_invariant = step.block(ir) != Some(block) || self.known(step).is_some();
        is_invariant.then(|| self.sum(step)?.times(&Sum::trip()))?
    }

    /// The nodes of a value, in the form in which it rests between trips or for the caller.
    fn resting(&mut self, value: Value) -> Option<SmallVec<[Node; 4]>> {
        let field = self.field(value)?;
        if is_word(field) {
            return Some(smallvec![self.word(value)?]);
        }
        let vector = self.vector(value)?;
        Some(self.program.resize_mask(&vector, resting_width(field)).parts)
    }

    /// The values of the routine's that an op outside it uses.
    fn escaping(&self) -> Vec<Value> {
        let ir = self.ir;
        let results = self.inner.iter().flat_map(|op| op.results(ir));
        let values = self.arguments.iter().map(|argument| argument.0).chain(results);
        values.filter(|value| value.users(ir).any(|user| !self.taken.contains(&user))).collect()
    }

    fn output(&mut self, value: Value) -> Option<Output> {
        let offsets = self.resting(value)?.into_iter().map(|node| {
            let offset = self.program.reserve_for(self.program[node].bank);
            self.program.put(offset, node);
            offset
        });
        Some((value, offsets.collect()))
    }

    pub(in super::super) fn finish_run(mut self) -> Option<Plan> {
        let outputs = self.escaping().into_iter().map(|value| self.output(value)).collect::<Option<_>>()?;
        Some(self.into_plan(outputs, &[]))
    }

    /// The loop goes on while the branch's condition is `repeats_if`, and then passes `exits` to the next block.
    pub(in super::super) fn finish_loop(
        mut self,
        branch: CondBrOp,
        repeats_if: bool,
        nexts: &[Value],
        exits: &[Value],
    ) -> Option<Plan> {
        self.program.location = branch.location(self.ir);
        self.taken.insert(branch.into());
        let mut escaping = self.escaping();
        escaping.extend(exits.iter().filter(|value| self.inside.contains(*value)));
        let mut wanted: HashSet<_> = escaping.iter().copied().collect();
        let mut outputs = Vec::new();
        for ((_, nodes), &next) in std::mem::take(&mut self.arguments).into_iter().zip(nexts) {
            if nodes.is_empty() {
                continue;
            }
            let is_wanted = wanted.remove(&next);
            for (&node, part) in nodes.iter().zip(self.resting(next)?) {
                self.program.hand_on(node, part, is_wanted);
            }
            let slots = nodes.iter().filter_map(|&node| Some(self.program.carried(node)?.slot));
            outputs.extend(is_wanted.then(|| (next, slots.collect())));
        }
        // The others are stored on every trip.
        for value in escaping.into_iter().filter(|value| wanted.remove(value)) {
            outputs.push(self.output(value)?);
        }
        let holds = opcodes::condition(self.test(branch.condition(self.ir))?);
        self.program.repeats_if = holds ^ u8::from(!repeats_if);
        Some(self.into_plan(outputs, exits))
    }

    /// Sets the flags, and gives the comparison by which they then say that a condition holds.
    fn test(&mut self, condition: Value) -> Option<IntComparison> {
        let (comparison, width, words) = match self.comparison_of_words(condition) {
            Some(found) => found,
            None => {
                let mask = self.vector(condition)?.parts[0];
                (IntComparison::Ne, 32, [self.program.apply(opcodes::VECTOR_TO_WORD, &[mask]), self.program.word(0)])
            }
        };
        let words = words.map(|word| self.program.lasting(word));
        self.program.apply(opcodes::compare_words(width), &words);
        Some(comparison)
    }

    fn comparison_of_words(&mut self, condition: Value) -> Option<(IntComparison, u32, [Node; 2])> {
        let ir = self.ir;
        let op = condition.defining_op(ir).filter(|_| self.inside.contains(&condition))?;
        let ScalarOp::CompareInts(comparison) = scalar_op(ir, op)? else { return None };
        let width = self.field(op.operand(ir, 0)).filter(|field| field.width >= 32)?.width;
        let [a, b] = [0, 1].map(|index| {
            let operand = op.operand(ir, index);
            self.sum(operand).map(|sum| self.register_for(&sum)).or_else(|| self.word(operand))
        });
        Some((comparison, width, [a?, b?]))
    }

    /// `exits` are also used by the caller.
    fn into_plan(mut self, outputs: Vec<Output>, exits: &[Value]) -> Plan {
        let ir = self.ir;
        // The routine has its own copy of each constant.
        let before: HashSet<_> = self.before.iter().copied().collect();
        let exits: HashSet<_> = exits.iter().collect();
        let is_needed = |result: Value| {
            !result.ty(ir).is::<stratir::builtin::VectorType>(ir)
                || result.users(ir).any(|user| before.contains(&user) || !self.taken.contains(&user))
                || exits.contains(&result)
        };
        self.before.retain(|&op| !is_constant(ir, op) || op.results(ir).any(is_needed));
        let code = Pruned::new(self.program);
        let reads = code.reads();
        self.inputs.retain(|input| reads.contains(&input.0));
        Plan { code, before: self.before, atoms: self.atoms, inputs: self.inputs, outputs }
    }
}
