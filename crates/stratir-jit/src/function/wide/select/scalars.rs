//! Indices and addresses, as sums where they can be and otherwise in general registers.

use stratir::num::{Cast, IntOp, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{ExtractValueOp, GepOp};

use super::super::super::rules::{Rule, rule_of};
use super::super::opcodes;
use super::super::program::{Address, Node};
use super::{Input, Selector, Sum};
use crate::spread::{Class, Field};

/// A constant up to this is a displacement, with room to spare for the parts of a vector.
const MOST_DISPLACEMENT: u64 = 1 << 30;

/// How many ops an address is taken apart through.
const MOST_DEPTH: usize = 6;

/// A sum, to which a value times a number may be added.
type SumAndWord = (Sum, Option<(Value, u64)>);

/// Whether it may be held in a general register.
pub(super) fn is_word(field: Field) -> bool {
    field.class == Class::Integer && !field.is_vector && field.width > 1
}

fn displacement(number: u64) -> Option<i32> {
    (number.cast_signed().unsigned_abs() <= MOST_DISPLACEMENT).then_some(number as i32)
}

impl Selector<'_, '_, '_> {
    pub(super) fn is_long_word(&mut self, value: Value) -> bool {
        self.field(value) == Some(Field::integer(64))
    }

    pub(super) fn sum_of_caller(&mut self, value: Value) -> Sum {
        self.known(value).map(Sum::constant).unwrap_or_else(|| {
            self.atoms.push(value);
            Sum::atom(self.atoms.len() - 1)
        })
    }

    pub(super) fn sum(&mut self, value: Value) -> Option<Sum> {
        if let Some(sum) = self.sums.get(&value) {
            return Some(sum.clone());
        } else if self.inside.contains(&value) || !self.is_long_word(value) {
            return None;
        }
        let sum = self.sum_of_caller(value);
        self.sums.insert(value, sum.clone());
        Some(sum)
    }

    /// Gives whether an op's result is a sum.
    pub(super) fn note_sum(&mut self, op: Op, rule: Rule) -> bool {
        let sum = self.sum_of(op, rule).filter(Sum::is_short);
        sum.map(|sum| self.sums.insert(op.result_at(self.ir, 0), sum)).is_some()
    }

    fn sum_of(&mut self, op: Op, rule: Rule) -> Option<Sum> {
        let ir = self.ir;
        let is_candidate = matches!(rule, Rule::Scalar(_)) || op.is::<GepOp>(ir) || op.is::<ExtractValueOp>(ir);
        let result = op.results(ir).next().filter(|&result| is_candidate && self.is_long_word(result))?;
        if let Some(extract) = op.cast::<ExtractValueOp>(ir) {
            // Each access of a memref reads its descriptor anew.
            let container = Some(extract.container(ir)).filter(|container| !self.inside.contains(container))?;
            let first = *self.members.entry((container, extract.position(ir).to_vec())).or_insert(result);
            return self.sum(first);
        }
        let first = self.sum(op.operand(ir, 0))?;
        let Rule::Scalar(operation) = rule else {
            let (offset, scaled) = self.caller.element_offsets(op.cast(ir)?).ok()?;
            let add = |sum: Sum, (index, size)| Some(sum.plus(&self.sum(index)?.scaled(size)));
            return scaled.into_iter().try_fold(first.plus(&Sum::constant(offset)), add);
        };
        let ScalarOp::Int(operation) = operation else {
            return matches!(operation, ScalarOp::Cast(_)).then_some(first);
        };
        let second = self.sum(op.operand(ir, 1))?;
        match operation {
            IntOp::Add => Some(first.plus(&second)),
            IntOp::Sub => Some(first.minus(&second)),
            IntOp::Mul => first.times(&second),
            IntOp::Shl => Some(first.scaled(1 << second.as_constant().filter(|&amount| amount < 64)?)),
            _ => None,
        }
    }

    pub(super) fn word_of_sum(&mut self, sum: &Sum) -> Node {
        if let Some(number) = sum.as_constant() {
            return self.program.word(number);
        }
        let offset = displacement(sum.constant_term()).unwrap_or(0);
        let base = self.register_for(&sum.minus(&Sum::constant(i64::from(offset) as u64)));
        if offset == 0 { base } else { self.program.read(opcodes::ADDRESS, Address { offset, ..Address::of(base) }) }
    }

    /// A node of its own for a sum: an input, or a carried value that each trip raises before it first reads it.
    pub(super) fn register_for(&mut self, sum: &Sum) -> Node {
        if let Some(&node) = self.summed.get(sum) {
            return node;
        }
        let (start, step) = sum.start_and_step();
        let node = if let Some(number) = sum.as_constant() {
            self.program.word(number)
        } else if step.as_constant() == Some(0) {
            let offset = self.add_input(Input::Sum(start), 8);
            self.program.input(offset)
        } else {
            let earlier = self.register_for(&start.minus(&step));
            let carried = self.program.carry(earlier);
            let raised = self.add_sum(carried, &step);
            self.program.hand_on(carried, raised, false);
            raised
        };
        self.summed.insert(sum.clone(), node);
        node
    }

    fn add_sum(&mut self, word: Node, sum: &Sum) -> Node {
        match sum.as_constant().and_then(displacement) {
            Some(0) => word,
            Some(offset) => self.program.read(opcodes::ADDRESS, Address { offset, ..Address::of(word) }),
            None => {
                let other = self.register_for(sum);
                self.program.read(opcodes::ADDRESS, Address { index: Some(other), ..Address::of(word) })
            }
        }
    }

    /// All addresses with the same step share one index, so that only this has to be raised.
    pub(super) fn address(&mut self, pointer: Value) -> Option<Address> {
        let Some(sum) = self.sum(pointer) else { return self.address_with_word(pointer) };
        let (start, _) = sum.start_and_step();
        let (offset, growth) = (displacement(start.constant_term()).unwrap_or(0), sum.minus(&start));
        let base = self.register_for(&start.minus(&Sum::constant(i64::from(offset) as u64)));
        let index = growth.as_constant().is_none().then(|| self.register_for(&growth));
        Some(Address { base: Some(base), index, offset })
    }

    /// An address that depends on a computed word, such as a clamped counter. Those that share the word share its multiple.
    fn address_with_word(&mut self, pointer: Value) -> Option<Address> {
        let parts =
            self.sum_and_word(pointer, MOST_DEPTH).filter(|parts| parts.0.start_and_step().1.as_constant() == Some(0));
        let Some((sum, Some((word, scale)))) = parts.filter(|parts| parts.0.as_constant().is_none()) else {
            return self.word(pointer).map(Address::of);
        };
        let offset = displacement(sum.constant_term()).unwrap_or(0);
        let base = self.register_for(&sum.minus(&Sum::constant(i64::from(offset) as u64)));
        let index = match self.multiples.get(&(word, scale)) {
            Some(&index) => index,
            None => self.word(word).and_then(|word| self.scaled(word, scale))?,
        };
        self.multiples.insert((word, scale), index);
        Some(Address { base: Some(base), index: Some(index), offset })
    }

    /// A value of 64 bits as a sum and at most one multiple of another value.
    fn sum_and_word(&mut self, value: Value, depth: usize) -> Option<SumAndWord> {
        if let Some(sum) = self.sum(value) {
            return Some((sum, None));
        }
        let taken_apart = depth.checked_sub(1).and_then(|depth| self.terms_of(value.defining_op(self.ir)?, depth));
        taken_apart.or_else(|| self.is_long_word(value).then(|| (Sum::constant(0), Some((value, 1)))))
    }

    fn terms_of(&mut self, op: Op, depth: usize) -> Option<SumAndWord> {
        let ir = self.ir;
        let operand = |at: usize| op.operand(ir, at);
        // An op from before the routine has operands that the caller may no longer have.
        (self.taken.contains(&op) && self.is_long_word(op.results(ir).next()?)).then_some(())?;
        let (offset, terms) = match rule_of(ir, op)? {
            Rule::Scalar(ScalarOp::Int(IntOp::Add)) => (0, vec![(operand(0), 1), (operand(1), 1)]),
            Rule::Scalar(ScalarOp::Int(IntOp::Mul)) => (0, vec![(operand(0), self.known(operand(1))?)]),
            _ => {
                let (offset, scaled) = self.caller.element_offsets(op.cast(ir)?).ok()?;
                (offset, scaled.into_iter().chain([(operand(0), 1)]).collect())
            }
        };
        let (mut total, mut only) = (Sum::constant(offset), None);
        for (term, factor) in terms {
            let (sum, word) = self.sum_and_word(term, depth)?;
            total = total.plus(&sum.scaled(factor));
            if let Some((word, scale)) = word {
                only.replace((word, scale.wrapping_mul(factor))).is_none().then_some(())?;
            }
        }
        total.is_short().then_some((total, only))
    }

    /// The result of an op that is best done in general registers.
    pub(super) fn on_words(&mut self, op: Op, rule: Rule, to: Field) -> Option<Node> {
        let ir = self.ir;
        let first = op.operands(ir).next().filter(|_| is_word(to))?;
        let from = self.field(first).filter(|&from| is_word(from))?;
        match rule {
            Rule::Scalar(ScalarOp::Cast(_)) if to.width <= from.width => self.word(first),
            Rule::Scalar(ScalarOp::Cast(cast)) => self.extended(first, cast == Cast::Signed),
            Rule::Scalar(ScalarOp::Int(IntOp::Shl)) => {
                let amount = self.known(op.operand(ir, 1)).filter(|&amount| amount < 64)?;
                let word = self.word(first)?;
                self.scaled(word, 1 << amount)
            }
            Rule::Scalar(ScalarOp::Int(operation)) => {
                let (opcode, sources) =
                    (opcodes::on_words(operation)?, [self.word(first)?, self.word(op.operand(ir, 1))?]);
                Some(self.program.apply(opcode, &sources))
            }
            _ => {
                let (offset, scaled) = self.caller.element_offsets(op.cast(ir)?).ok()?;
                let mut address = self.word(first)?;
                for (index, size) in scaled {
                    let index = self.extended(index, true)?;
                    let index = Some(self.scaled(index, size)?);
                    address = self.program.read(opcodes::ADDRESS, Address { index, ..Address::of(address) });
                }
                Some(self.add_sum(address, &Sum::constant(offset)))
            }
        }
    }

    fn extended(&mut self, value: Value, is_signed: bool) -> Option<Node> {
        let (field, word) = (self.field(value).filter(|&field| is_word(field))?, self.word(value)?);
        Some(match field.width {
            64 => word,
            width => self.program.apply(opcodes::extend_word(width, is_signed), &[word]),
        })
    }

    fn scaled(&mut self, word: Node, scale: u64) -> Option<Node> {
        let factor = self.program.word(scale);
        Some(if scale == 1 { word } else { self.program.apply(opcodes::on_words(IntOp::Mul)?, &[word, factor]) })
    }
}
