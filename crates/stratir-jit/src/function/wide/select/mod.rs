//! From ops to a [`Program`]. Each step gives `None` for what a routine cannot do.
//!
//! A vector is as many nodes as it fills registers, and the last may have spare lanes that hold anything. A lane of `i1`
//! is all ones or all zeros, at whatever width was handy. A scalar is a word, or a vector whose lanes are all alike, so
//! that one set of rules serves both.

mod boundary;
mod conversions;
mod division;
mod floats;
mod integers;
mod lanes;
mod memory;
mod reductions;
mod scalars;
mod sums;
mod values;

use hashbrown::{HashMap, HashSet};
use stratir::num::{Cast, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::*;

use self::boundary::Argument;
pub(super) use self::boundary::{Input, Plan};
pub(super) use self::sums::Sum;
use self::values::Vector;
use super::super::Translator;
use super::super::intrinsics::IntIntrinsic;
use super::super::rules::{Rule, rule_of};
use super::program::{Node, Program};
use crate::spread::{Class, Field};

pub(super) struct Selector<'s, 't, 'a> {
    ir: &'a Ir,
    /// It is only asked about types, constants and the values that it has.
    caller: &'s mut Translator<'t, 'a>,
    program: Program,
    /// The ops that the routine does, those that the caller does first, and all of both as a set.
    inner: Vec<Op>,
    before: Vec<Op>,
    taken: HashSet<Op>,
    /// The values that only the routine has.
    inside: HashSet<Value>,
    arguments: Vec<(Value, Argument)>,
    /// The forms that a value has been given so far.
    vectors: HashMap<Value, Vector>,
    words: HashMap<Value, Node>,
    sums: HashMap<Value, Sum>,
    /// The nodes that hold sums.
    summed: HashMap<Sum, Node>,
    /// The nodes that hold a word times a number.
    multiples: HashMap<(Value, u64), Node>,
    atoms: Vec<Value>,
    /// The first value that was extracted from each position of an aggregate.
    members: HashMap<(Value, Vec<i64>), Value>,
    inputs: Vec<(i32, Input)>,
}

impl<'s, 't, 'a> Selector<'s, 't, 'a> {
    pub(super) fn new(caller: &'s mut Translator<'t, 'a>, is_loop: bool) -> Self {
        let (inner, before, taken, inside, arguments, inputs) = Default::default();
        let (vectors, words, sums, summed, multiples, atoms, members) = Default::default();
        let (ir, program) = (caller.ir, Program::new(is_loop));
        Self {
            ir,
            caller,
            program,
            inner,
            before,
            taken,
            inside,
            arguments,
            vectors,
            words,
            sums,
            summed,
            multiples,
            atoms,
            members,
            inputs,
        }
    }

    /// Takes the next op. If it fails, it has added no effect.
    pub(super) fn op(&mut self, op: Op) -> Option<()> {
        let (ir, rule) = (self.ir, rule_of(self.ir, op)?);
        (self.program.location, self.program.share) = (op.location(ir), None);
        if self.is_for_caller(op, rule) {
            self.note_sum(op, rule);
            self.before.push(op);
        } else {
            self.select(op, rule)?;
            self.inside.extend(op.results(ir));
            self.inner.push(op);
        }
        self.taken.insert(op);
        Some(())
    }

    /// Whether an op has no effect, needs nothing of the routine's, and computes no vector.
    fn is_for_caller(&self, op: Op, rule: Rule) -> bool {
        let ir = self.ir;
        if op.operands(ir).any(|operand| self.inside.contains(&operand)) {
            return false;
        } else if values::is_constant(ir, op) || op.is::<ExtractValueOp>(ir) {
            return true;
        }
        let is_pure = matches!(rule, Rule::Scalar(_) | Rule::Int(_) | Rule::Float(_))
            || op.is::<GepOp>(ir)
            || op.is::<AddressOfOp>(ir)
            || op.is::<InsertValueOp>(ir)
            || op.is::<ExtractElementOp>(ir)
            || op.is::<SelectOp>(ir)
            || op.is::<BitcastOp>(ir);
        is_pure && op.results(ir).all(|result| !result.ty(ir).is::<stratir::builtin::VectorType>(ir))
    }

    fn select(&mut self, op: Op, rule: Rule) -> Option<()> {
        let ir = self.ir;
        let Some(result) = op.results(ir).next() else {
            return if matches!(rule, Rule::Hint) { Some(()) } else { self.store(op) };
        };
        let field = self.field(result)?;
        if self.note_sum(op, rule) {
            return Some(());
        } else if let Some(word) = self.on_words(op, rule, field) {
            self.words.insert(result, word);
            return Some(());
        }
        let vector = match rule {
            Rule::Scalar(_) | Rule::Int(_) | Rule::Float(_) => self.lanewise(op, rule, field)?,
            Rule::Reduce(_) if field.is_soft() => return None,
            Rule::Reduce(operation) => self.reduce(op, operation, field)?,
            _ if op.is::<LoadOp>(ir) => self.load(op.expect_cast(ir), field)?,
            _ if op.is::<SelectOp>(ir) => self.choice(op)?,
            _ if op.is::<BitcastOp>(ir) || op.is::<FreezeOp>(ir) => self.bitcast(op.operand(ir, 0), field)?,
            _ if op.is::<InsertElementOp>(ir) => self.insert_element(op.expect_cast(ir))?,
            _ if op.is::<ExtractElementOp>(ir) => self.extract_element(op.expect_cast(ir))?,
            _ if op.is::<ShuffleVectorOp>(ir) => self.shuffle(op.expect_cast(ir), field)?,
            _ if op.is::<StepVectorOp>(ir) && field.width > 1 => self.constant_vector(field, |lane| lane as u64),
            _ if op.is::<GepOp>(ir) => self.pointers(op.expect_cast(ir), field)?,
            _ if op.is::<MaskedLoadOp>(ir) => self.masked_load(op, field)?,
            _ if op.is::<MaskedGatherOp>(ir) => self.gather(op, field)?,
            _ => return None,
        };
        self.vectors.insert(result, vector);
        Some(())
    }

    fn lanewise(&mut self, op: Op, rule: Rule, to: Field) -> Option<Vector> {
        let ir = self.ir;
        let first = op.operands(ir).next()?;
        let from = self.field(first)?;
        // An intrinsic may declare any types.
        let may_differ =
            matches!(rule, Rule::Scalar(ScalarOp::Cast(_) | ScalarOp::CompareInts(_) | ScalarOp::CompareFloats(_)));
        if op.operands(ir).types().any(|ty| ty != first.ty(ir)) || from.lanes != to.lanes || from != to && !may_differ {
            return None;
        }
        let operands = op.operands(ir).map(|operand| self.vector(operand)).collect::<Option<Vec<_>>>()?;
        let (program, width, is_float) = (&mut self.program, from.width, from.class == Class::Float);
        match (rule, &operands[..]) {
            (Rule::Scalar(ScalarOp::Cast(cast)), [a]) if from.is_soft() || to.is_soft() => {
                program.convert_halves(a, from.format()?, to.format().filter(|_| cast != Cast::Bits)?)
            }
            _ if from.is_soft() => None,
            (Rule::Scalar(ScalarOp::Cast(cast)), [a]) if cast != Cast::Bits => {
                Some(program.convert(a, from, to, cast == Cast::Signed))
            }
            (Rule::Scalar(operation), [a, b]) if width == 1 => program.on_masks(operation, a, b),
            _ if width == 1 => None,
            (Rule::Scalar(ScalarOp::Int(operation)), [a, b]) if !is_float => program.on_integers(operation, a, b),
            (Rule::Scalar(ScalarOp::CompareInts(comparison)), [a, b]) if !is_float => {
                Some(program.map([a, b], |program, [a, b]| program.compare_integers(comparison, width, a, b)))
            }
            (Rule::Int(IntIntrinsic::Magnitude), [a]) if !is_float => {
                Some(program.map([a], |program, [a]| program.magnitude(width, a)))
            }
            (Rule::Int(IntIntrinsic::FunnelShift { is_left }), [high, low, amount]) if !is_float => {
                program.funnel_shift(is_left, high, low, amount)
            }
            (Rule::Scalar(operation), _) if is_float => program.on_floats(operation, &operands),
            (Rule::Float(intrinsic), _) if is_float => {
                program.float_intrinsic(intrinsic, &operands, self.caller.may_fuse())
            }
            _ => None,
        }
    }

    fn choice(&mut self, op: Op) -> Option<Vector> {
        let [condition, yes, no] = [0, 1, 2].map(|index| self.vector(op.operand(self.ir, index)));
        let (condition, yes, no, program) = (condition?, yes?, no?, &mut self.program);
        // Two masks may differ in their widths.
        let width = if yes.is_splat { no.width } else { yes.width };
        let condition = if condition.lanes == 1 { condition.spread_over(width, yes.lanes) } else { condition };
        let [condition, yes, no] = [condition, yes, no].map(|each| program.resize_mask(&each, width));
        Some(program.map([&condition, &yes, &no], |program, [mask, yes, no]| program.choose(width, mask, yes, no)))
    }

    fn bitcast(&mut self, operand: Value, to: Field) -> Option<Vector> {
        let (from, vector) = (self.field(operand)?, self.vector(operand)?);
        if from.lanes == to.lanes && from.width == to.width {
            return Some(vector);
        }
        let are_plain = from.is_plain_simd() && to.is_plain_simd() && from.lanes * from.width == to.lanes * to.width;
        are_plain.then_some(Vector { width: to.width, lanes: to.lanes, is_splat: false, ..vector })
    }
}
