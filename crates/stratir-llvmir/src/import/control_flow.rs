//! Branches, and the landing pads where exceptions arrive.

use hashbrown::HashSet;
use stratir::builtin::{DenseElementsAttr, VectorType};
use stratir::num::Int;
use stratir::rewrite::InsertPoint;
use stratir::{Op, OpState, Type, Value};
use stratir_dialect_llvm::llvm::*;

use super::body::Body;
use super::constants::Constant;
use super::scanner::{Parsed, fault};

impl Body<'_, '_, '_> {
    pub(super) fn branch(&mut self) -> Parsed<OpState> {
        if self.at_word("label") {
            return self.successor().map(|target| self.state(BrOp::build(target, [])));
        }
        let (_, condition) = self.typed_value()?;
        let yes = self.expect(b',').and_then(|()| self.successor())?;
        let no = self.expect(b',').and_then(|()| self.successor())?;
        Ok(self.state(CondBrOp::build(condition, yes, [], no, [])))
    }

    pub(super) fn switch(&mut self) -> Parsed<OpState> {
        let (start, context, (mut ty, mut value)) = (self.offset(), self.context, self.typed_value()?);
        let width = ty.int_width(context).ok_or_else(|| fault(start, "`switch` needs an integer"))?;
        let default = self.expect(b',').and_then(|()| self.successor())?;
        let (mut cases, mut targets, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        self.expect(b'[')?;
        while !self.eat(b']') {
            self.expect_type(ty)?;
            let (offset, case) = (self.offset(), self.integer(width)?);
            if !seen.insert(case.clone()) {
                return Err(fault(offset, "this case is listed twice"));
            }
            cases.push(case);
            targets.push(self.expect(b',').and_then(|()| self.successor())?);
        }
        // MLIR cannot read a case of more than 64 bits.
        if width > 64 && cases.iter().any(|case| case.active_bits() >= 64) {
            (value, ty) = (self.number_cases(ty, value, &mut cases), self.common.i32);
        }
        let dense = |cases: Vec<Int>| {
            DenseElementsAttr::from_ints(context, VectorType::fixed(context, &[cases.len() as i64], ty), cases)
        };
        let cases = (!cases.is_empty()).then(|| dense(cases)).transpose().map_err(|why| fault(start, why))?;
        let arguments = vec![Vec::new(); targets.len()];
        Ok(self.state(SwitchOp::build(value, default, [], targets, arguments).case_values(cases)))
    }

    /// Replaces the cases by 1, 2 and so on, and gives the number of the one that equals `value`, or 0.
    fn number_cases(&mut self, ty: Type, value: Value, cases: &mut [Int]) -> Value {
        let mut chosen = self.materialize(self.common.i32, Constant::Number(Int::zero(32)));
        for (number, case) in (1..).zip(cases) {
            let wide = self.materialize(ty, Constant::Number(std::mem::replace(case, Int::from_u64(32, number))));
            let number = self.materialize(self.common.i32, Constant::Number(case.clone()));
            let is_equal = self.rewriter.create(ICmpOp::build(IntPredicate::Eq, value, wide)).result(self.rewriter);
            chosen = self.rewriter.create(SelectOp::build(is_equal, number, chosen)).result(self.rewriter);
        }
        chosen
    }

    pub(super) fn indirect_branch(&mut self) -> Parsed<OpState> {
        let ((_, address), mut targets) = (self.typed_value()?, Vec::new());
        self.expect(b',')?;
        self.expect(b'[')?;
        while self.next_item(targets.is_empty(), b']')? {
            targets.push(self.successor()?);
        }
        let arguments = vec![Vec::new(); targets.len()];
        Ok(self.state(IndirectBrOp::build(address, targets, arguments)))
    }

    pub(super) fn landing_pad(&mut self) -> Parsed<Op> {
        let (ty, cleanup, mut clauses) = (self.value_type()?, self.eat_word("cleanup"), Vec::new());
        while !self.at_label() && (self.at_word("catch") || self.at_word("filter")) {
            let (start, is_filter, clause_type) = (self.offset(), self.word() == b"filter", self.value_type()?);
            if is_filter != clause_type.is::<ArrayType>(self.context) {
                return Err(fault(start, "`filter` takes an array, and `catch` does not"));
            }
            clauses.push(self.constant_value(clause_type)?);
        }
        let pad = self.rewriter.create(LandingpadOp::build(clauses, ty).cleanup(cleanup)).into();
        // Debug records and tags may stand before it in the text.
        let block = self.current_block();
        if !block.is_entry(self.rewriter) {
            self.rewriter.move_op(pad, InsertPoint::Start(block));
        }
        Ok(pad)
    }
}
