//! Branches.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{AndOp, BlockTagOp, CondBrOp, OrOp, SelectOp, SwitchOp};

use super::{Num, Parts, Translator, block_arguments, unsupported};
use crate::Lowered;
use crate::module::data::block_number;

/// A block, and the values passed to it.
type Edge = (cl::Block, Parts);

/// Up to this many cases are tested one by one.
const MAX_CHAIN: usize = 3;

/// A jump table has at most this many entries for each case.
const MAX_SPARSENESS: u64 = 8;

/// A successor that is this many times less likely than the other is moved out of the way.
const RARENESS: u64 = 1000;

/// A condition is taken apart through this many levels of `and` and `or`.
const DEEPEST_CONDITION: u32 = 4;

impl Translator<'_, '_> {
    pub(super) fn edge(&mut self, block: Block, values: impl IntoIterator<Item = Value>) -> Lowered<Edge> {
        let mut parts = Parts::new();
        for value in values {
            parts.extend(self.parts(value)?);
        }
        Ok((self.block(block)?, parts))
    }

    fn edges(&mut self, op: Op) -> Lowered<Vec<Edge>> {
        let ir = self.ir;
        let passed = op.interface::<AnyBranch>(ir).ok_or_else(|| unsupported(ir, op))?.successor_values(ir);
        let edge = |(block, values): (Block, Vec<Value>)| match self.edge(block, values)? {
            (block, parts) if self.cursor.func.dfg.num_block_params(block) == parts.len() => Ok((block, parts)),
            _ => Err("it branches to a landing pad".into()),
        };
        op.successors(ir).zip(passed).map(edge).collect()
    }

    /// For each successor, a block without parameters that leads to it.
    fn plain_successors(&mut self, op: Op) -> Lowered<Vec<cl::Block>> {
        // Cranelift fills one block at a time, so this one is ended before the blocks in between are made.
        let (edges, rest) = (self.edges(op)?, self.new_block());
        self.cursor.ins().jump(rest, &[]);
        let blocks = edges.into_iter().map(|(block, parts)| {
            if parts.is_empty() {
                return block;
            }
            let between = self.new_block();
            self.switch_to(between);
            self.cursor.ins().jump(block, &block_arguments(&parts));
            between
        });
        let blocks = blocks.collect();
        self.switch_to(rest);
        Ok(blocks)
    }

    pub(super) fn branch(&mut self, op: Op) -> Lowered<()> {
        match &self.edges(op)?[..] {
            [(block, parts)] => _ = self.cursor.ins().jump(*block, &block_arguments(parts)),
            [yes, no] => {
                self.mark_rare_successor(op, [yes.0, no.0]);
                self.branch_on(op.operand(self.ir, 0), yes, no, DEEPEST_CONDITION)?;
            }
            _ => return Err(unsupported(self.ir, op)),
        }
        Ok(())
    }

    /// Two comparisons that each branch are quicker than their results joined in a register.
    fn branch_on(&mut self, condition: Value, yes: &Edge, no: &Edge, depth: u32) -> Lowered<()> {
        let Some((first, second, needs_both)) = self.junction(condition).filter(|_| depth > 0) else {
            let condition = self.word(condition)?;
            self.cursor.ins().brif(condition, yes.0, &block_arguments(&yes.1), no.0, &block_arguments(&no.1));
            return Ok(());
        };
        let rest = (self.new_block(), Parts::new());
        let (if_first, otherwise) = if needs_both { (&rest, no) } else { (yes, &rest) };
        self.branch_on(first, if_first, otherwise, depth - 1)?;
        self.switch_to(rest.0);
        self.branch_on(second, yes, no, depth - 1)
    }

    /// The two conditions that one is made of, if nothing else uses it, and whether both must hold or either.
    fn junction(&self, condition: Value) -> Option<(Value, Value, bool)> {
        let ir = self.ir;
        let op = condition.defining_op(ir).filter(|_| condition.has_one_use(ir) && self.second_returns.is_empty())?;
        // A routine hands back only what later ops use.
        op.operands(ir).all(|operand| self.values.contains_key(&operand)).then_some(())?;
        op.block(ir).filter(|&block| condition.users(ir).all(|user| user.block(ir) == Some(block)))?;
        if op.is::<AndOp>(ir) || op.is::<OrOp>(ir) {
            return Some((op.operand(ir, 0), op.operand(ir, 1), op.is::<AndOp>(ir)));
        }
        let [first, if_true, if_false] =
            op.cast::<SelectOp>(ir).map(|_| [0, 1, 2].map(|index| op.operand(ir, index)))?;
        match (self.known(if_true), self.known(if_false)) {
            (_, Some(0)) => Some((first, if_true, true)),
            (Some(1), _) => Some((first, if_false, false)),
            _ => None,
        }
    }

    fn mark_rare_successor(&mut self, op: Op, blocks: [cl::Block; 2]) {
        let weights = op.cast::<CondBrOp>(self.ir).and_then(|branch| branch.branch_weights(self.ir));
        let Some(&[yes, no]) = weights.as_deref() else { return };
        for (index, (own, other)) in [(yes, no), (no, yes)].into_iter().enumerate() {
            let is_rare = u64::from(own.cast_unsigned()) * RARENESS < u64::from(other.cast_unsigned());
            if is_rare && op.successor(self.ir, index).single_use(self.ir).is_some() {
                self.cursor.func.layout.set_cold(blocks[index]);
            }
        }
    }

    pub(super) fn trap(&mut self) {
        self.cursor.ins().trap(cl::TrapCode::unwrap_user(1));
    }

    pub(super) fn switch_op(&mut self, op: SwitchOp) -> Lowered<()> {
        let (blocks, value) = (self.plain_successors(op.into())?, self.num(op.value(self.ir))?);
        let cases = op.cases(self.ir).map(|case| case.sext_or_trunc(value.width)).zip(blocks[1..].iter().copied());
        if value.width <= 64 {
            let cases = cases.filter_map(|(case, block)| Some((case.to_u64()?, block))).collect();
            let value = self.resize(&value, if value.width <= 32 { 32 } else { 64 }, false);
            self.switch(&value, cases, blocks[0]);
            return Ok(());
        }
        for (case, block) in cases {
            let case = self.constant(&case);
            let is_equal = self.compare(IntCC::Equal, &value, &case);
            self.leave_if(is_equal, block);
        }
        self.cursor.ins().jump(blocks[0], &[]);
        Ok(())
    }

    pub(super) fn indirect_branch(&mut self, op: Op) -> Lowered<()> {
        let ir = self.ir;
        let (blocks, address) = (self.plain_successors(op)?, self.word(op.operand(ir, 0))?);
        let cases = op.successors(ir).zip(blocks).flat_map(|(successor, block)| {
            successor.ops_of::<BlockTagOp>(ir).map(move |tag| (block_number(tag.tag(ir), ir), block))
        });
        let nowhere = self.new_block();
        // Any other address is undefined behaviour, so its low bits are enough.
        let number = self.resize(&Num::new(64, address), 32, false);
        self.switch(&number, cases.collect(), nowhere);
        self.switch_to(nowhere);
        self.trap();
        Ok(())
    }

    fn leave_if(&mut self, condition: cl::Value, block: cl::Block) {
        let rest = self.new_block();
        self.cursor.ins().brif(condition, block, &[], rest, &[]);
        self.switch_to(rest);
    }

    fn switch(&mut self, value: &Num, mut cases: Vec<(u64, cl::Block)>, default: cl::Block) {
        cases.sort_by_key(|case| case.0);
        cases.dedup_by_key(|case| case.0);
        self.search(value, &cases, default);
    }

    /// Halves the sorted cases until they are few, or dense enough for a table.
    fn search(&mut self, value: &Num, cases: &[(u64, cl::Block)], default: cl::Block) {
        if cases.len() <= MAX_CHAIN {
            for &(case, block) in cases {
                let is_equal = self.compare_with(IntCC::Equal, value, case);
                self.leave_if(is_equal, block);
            }
            self.cursor.ins().jump(default, &[]);
            return;
        }
        // A few more entries cost less than a subtraction.
        let first = if cases[0].0 <= MAX_CHAIN as u64 { 0 } else { cases[0].0 };
        let span = cases[cases.len() - 1].0 - first;
        if span >= MAX_SPARSENESS * cases.len() as u64 {
            let ((low, high), upper) = (cases.split_at(cases.len() / 2), self.new_block());
            let is_high = self.compare_with(IntCC::UnsignedGreaterThanOrEqual, value, high[0].0);
            self.leave_if(is_high, upper);
            self.search(value, low, default);
            self.switch_to(upper);
            return self.search(value, high, default);
        }
        // Below `first` the difference wraps, so one comparison checks both ends. A table makes its own, of 32 bits.
        let mut index = Num::new(value.width, self.with_immediate(Opcode::Isub, value.low(), first));
        if value.width > 32 {
            let is_outside = self.compare_with(IntCC::UnsignedGreaterThan, &index, span);
            self.leave_if(is_outside, default);
            index = self.resize(&index, 32, false);
        }
        let mut blocks = vec![default; span as usize + 1];
        cases.iter().for_each(|&(case, block)| blocks[(case - first) as usize] = block);
        let dfg = &mut self.cursor.func.dfg;
        let entries: Vec<_> = blocks.into_iter().map(|block| dfg.block_call(block, &[])).collect();
        let table = cl::JumpTableData::new(dfg.block_call(default, &[]), &entries);
        let table = self.cursor.func.create_jump_table(table);
        self.cursor.ins().br_table(index.low(), table);
    }
}
