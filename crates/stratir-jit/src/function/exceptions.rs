//! `invoke`, landing pads and `resume`, for the system's unwinder.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self as cl, BlockArg, InstBuilder, types};
use stratir::builtin::{ArrayAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, ArrayType, InvokeOp, LandingpadOp};

use super::{Num, Parts, Translator, block_arguments};
use crate::Lowered;
use crate::module::data::is_all_zeros;
use crate::tables::Clause;

const NOT_CONSTANT: &str = "a type to catch must be null or the address of a symbol";
const MAX_FILTERED_TYPES: u64 = 1 << 12;

/// Where a call goes on an exception.
pub(super) struct Pad {
    block: cl::Block,
    arguments: Parts,
    action: u32,
}

impl Translator<'_, '_> {
    pub(super) fn invoke(&mut self, op: InvokeOp) -> Lowered<()> {
        let (ir, pad) = (self.ir, op.unwind_dest(self.ir));
        if !self.platform.has_landing_pads() {
            return Err(format!("code for `{}` cannot catch exceptions", self.platform.triple()));
        }
        let (block, arguments) = self.edge(pad, op.unwind_dest_operands(ir))?;
        let action = self.action(pad)?;
        self.call_op(op.into(), Some(Pad { block, arguments, action }))?;
        // The result itself may be among these.
        let (block, arguments) = self.edge(op.normal_dest(ir), op.normal_dest_operands(ir))?;
        if self.cursor.func.dfg.num_block_params(block) != arguments.len() {
            return Err("it returns to a landing pad".into());
        }
        self.cursor.ins().jump(block, &block_arguments(&arguments));
        Ok(())
    }

    /// Also gives the block that the call returns to, whose parameters are its results.
    pub(super) fn exception_table(&mut self, signature: cl::SigRef, pad: Pad) -> (cl::ExceptionTable, cl::Block) {
        let (after, dfg) = (self.new_block(), &mut self.cursor.func.dfg);
        let results: Vec<_> = dfg.signatures[signature].returns.iter().map(|result| result.value_type).collect();
        results.iter().for_each(|&ty| _ = dfg.append_block_param(after, ty));
        let returned = dfg.block_call(after, &(0..results.len() as u32).map(BlockArg::TryCallRet).collect::<Vec<_>>());
        let mut arguments = block_arguments(&pad.arguments);
        arguments.extend([0, 1].map(BlockArg::TryCallExn));
        let handler =
            cl::ExceptionTableItem::Tag(cl::ExceptionTag::from_u32(pad.action), dfg.block_call(pad.block, &arguments));
        (dfg.exception_tables.push(cl::ExceptionTableData::new(signature, returned, [handler])), after)
    }

    fn action(&mut self, pad: Block) -> Lowered<u32> {
        if let Some(&action) = self.actions.get(&pad) {
            return Ok(action);
        }
        let ir = self.ir;
        let landing: LandingpadOp = pad.first_op(ir).and_then(|first| first.cast(ir)).ok_or("it has no landing pad")?;
        let clauses = landing.clauses(ir).map(|clause| match clause.ty(ir).cast::<ArrayType>(ir) {
            Some(list) => self.filter(clause, list.length(ir)).map(Clause::Filter),
            None => self.caught(clause).map(Clause::Catch),
        });
        let clauses = clauses.collect::<Lowered<_>>()?;
        let action = self.handlers.action(clauses, landing.cleanup(ir));
        self.actions.insert(pad, action);
        Ok(action)
    }

    /// The symbol that describes a type, or `None` for null.
    fn caught(&self, mut value: Value) -> Lowered<Option<usize>> {
        let ir = self.ir;
        while let Some(cast) = value.defined_by::<llvm::BitcastOp>(ir) {
            value = cast.operand(ir, 0);
        }
        match value.defined_by::<llvm::AddressOfOp>(ir) {
            Some(address) => self.image.symbol(address.global_name(ir)).map(Some),
            None => value.defined_by::<llvm::ZeroOp>(ir).map(|_| None).ok_or_else(|| NOT_CONSTANT.into()),
        }
    }

    /// The members of an array that is a constant, or made by insertions into one.
    fn filter(&self, mut array: Value, length: u64) -> Lowered<Vec<Option<usize>>> {
        let ir = self.ir;
        if length > MAX_FILTERED_TYPES {
            return Err(format!("a filter can list at most {MAX_FILTERED_TYPES} types"));
        }
        let mut members = vec![None; length as usize];
        while let Some(insert) = array.defined_by::<llvm::InsertValueOp>(ir) {
            let member =
                insert.position(ir).first().and_then(|&index| members.get_mut(index as usize)).ok_or(NOT_CONSTANT)?;
            *member = Some(member.map_or_else(|| self.caught(insert.value(ir)), Ok)?);
            array = insert.container(ir);
        }
        let value = array.defined_by::<llvm::ConstantOp>(ir).map(|constant| constant.value(ir));
        let items = value.and_then(|value| {
            value.cast::<llvm::AggregateAttr>(ir).map(|all| all.items(ir)).or(value.cast::<ArrayAttr>(ir))
        });
        let is_zero =
            array.defined_by::<llvm::ZeroOp>(ir).is_some() || value.is_some_and(|value| is_all_zeros(value, ir));
        let original = |index: usize| match items.and_then(|items| items.items(ir).get(index)) {
            None if is_zero => Ok(None),
            Some(&item) if is_all_zeros(item, ir) => Ok(None),
            item => {
                let name = item.and_then(|item| {
                    item.cast::<llvm::SymbolAddrAttr>(ir).map(|address| address.symbol(ir)).or(item.cast(ir))
                });
                self.image.symbol(SymbolRefAttr::root(name.ok_or(NOT_CONSTANT)?, ir)).map(Some)
            }
        };
        members.into_iter().enumerate().map(|(index, member)| member.map_or_else(|| original(index), Ok)).collect()
    }

    pub(super) fn landing_pad(&mut self, op: Op) -> Lowered<()> {
        let is_first =
            op.block(self.ir).is_some_and(|block| block.first_op(self.ir) == Some(op) && !block.is_entry(self.ir));
        let parameters =
            self.cursor.current_block().filter(|_| is_first).map(|block| self.cursor.func.dfg.block_params(block));
        let Some(&[.., exception, selector]) = parameters else {
            return Err("it must start a block that an invoke unwinds to".into());
        };
        let selector = self.resize(&Num::new(64, selector), 32, false).low();
        self.set_result(op, [exception, selector])
    }

    pub(super) fn resume(&mut self, op: Op) -> Lowered<()> {
        let exception =
            self.parts(op.operand(self.ir, 0))?.first().copied().filter(|&first| self.type_of(first) == types::I64);
        self.call_helper("_Unwind_Resume", &[exception.ok_or("its exception must start with a pointer")?], types::I64);
        self.trap();
        Ok(())
    }

    pub(super) fn type_number(&mut self, op: Op) -> Lowered<()> {
        let caught = self.caught(op.operand(self.ir, 0))?;
        let number = self.handlers.type_number(caught);
        let number = self.bits(types::I32, number.into());
        self.set_result(op, [number])
    }
}
