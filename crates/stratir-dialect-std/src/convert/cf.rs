//! `cf` and `ub` to `llvm`.

use stratir::OpKind;
use stratir::builtin::{StringAttr, UnrankedMemRefType, VectorType};
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::arith::convert_number;
use super::emit::{Emit, call_library, check_attributes, define_global, int_type, may_branch, pointer_type, rule};
use super::memref::convert_arguments;
use super::options::Settings;
use crate::{cf, llvm, ub};

pub(super) fn add(_: &Context, conversion: &mut Conversion, settings: Settings) {
    conversion.add(move |op: cf::BranchOp, rw| lower_branch::<llvm::BrOp>(rw, op.into(), settings));
    conversion.add(move |op: cf::CondBranchOp, rw| lower_branch::<llvm::CondBrOp>(rw, op.into(), settings));
    conversion.add(move |op: cf::SwitchOp, rw| lower_branch::<llvm::SwitchOp>(rw, op.into(), settings));
    conversion.add(lower_assert);
}

pub(super) fn add_ub(_: &Context, conversion: &mut Conversion, _: Settings) {
    rule(conversion, |rw, op: ub::PoisonOp, _, types| {
        // Passing an unranked memref on copies its descriptor, so it must be plain that this one has none.
        if op.result(rw).ty(rw).is::<UnrankedMemRefType>(rw) {
            return Ok(vec![rw.emit::<llvm::ZeroOp>(&[], types[0])]);
        }
        Ok(vec![rw.emit::<llvm::PoisonOp>(&[], types[0])])
    });
    rule(conversion, |rw, op: ub::UnreachableOp, _, _| {
        convert_if_unreached(rw, op.into())?;
        rw.effect::<llvm::UnreachableOp>(&[]);
        Ok(Vec::new())
    });
}

/// A block's arguments are converted along with the branches to it, so one with none is left to its terminator.
pub(super) fn convert_if_unreached(rw: &mut Converter<'_>, terminator: Op) -> Rewrite {
    match terminator.block(rw).filter(|block| !block.is_entry(rw) && block.uses(rw).next().is_none()) {
        Some(block) => rw.convert_arguments(block),
        None => Ok(()),
    }
}

/// The branches of the two dialects have the same fields, under the same names.
fn lower_branch<T: OpHandle>(rw: &mut Converter<'_>, op: Op, settings: Settings) -> Rewrite {
    op.operands(rw).types().try_for_each(|ty| rw.convert_type(ty).map(drop))?;
    check_attributes::<T>(rw, op)?;
    let mut state = OpState::new(rw, OpKind::of::<T>()).successors(op.successors(rw));
    for entry in op.attributes(rw).entries(rw) {
        let (name, mut value) = (entry.name().as_str(rw), entry.value());
        if let Some(count) = value.ty(rw).and_then(|ty| ty.element_count(rw)).filter(|_| name == "case_values") {
            let flag = rw.convert_type(op.operand(rw, 0).ty(rw))?;
            value = convert_number(rw, value, VectorType::fixed(rw, &[count.max(1) as i64], flag).into())?;
        }
        state = state.attribute(rw, name, value);
    }
    convert_if_unreached(rw, op)?;
    for block in op.successors(rw).collect::<Vec<_>>() {
        convert_arguments(rw, op, block, settings)?;
    }
    let operands = rw.operands(op)?;
    rw.create(state.operands(operands));
    rw.erase(op);
    Ok(())
}

fn lower_assert(op: cf::AssertOp, rw: &mut Converter<'_>) -> Rewrite {
    may_branch(rw, op.into())?;
    let is_free = |name: &str| {
        op.lookup_symbol(rw, StringAttr::new(rw, name))
            .is_none_or(|old| old.is::<llvm::FuncOp>(rw) || old.is::<crate::func::FuncOp>(rw))
    };
    NoMatch::unless(
        ["puts", "fflush", "abort"].into_iter().all(is_free),
        "the name `puts`, `fflush` or `abort` is taken",
    )?;
    let (name, text) = (rw.fresh_symbol(op, "stratir.assert"), [op.message(rw).bytes(rw), b"\0"].concat());
    rw.require_symbol(op, name, move |rewriter| {
        let ty = llvm::ArrayType::new(rewriter, int_type(rewriter, 8), text.len() as u64).into();
        let text = StringAttr::new(rewriter, text).into();
        define_global(rewriter, (name, ty, llvm::Linkage::Private), Some(text), None).set_constant(rewriter, true);
    });
    let (head, tail) = rw.split_before(op.into());
    let failure = rw.block_before(tail, &[]);
    let (text, status) = (rw.address_of(name, pointer_type(rw)), int_type(rw, 32));
    call_library(rw, op, "puts", &[text], Some(status))?;
    // `abort` flushes no stream, and a pipe or a file is buffered.
    let every_stream = rw.emit::<llvm::ZeroOp>(&[], pointer_type(rw));
    call_library(rw, op, "fflush", &[every_stream], Some(status))?;
    call_library(rw, op, "abort", &[], None)?;
    rw.effect::<llvm::UnreachableOp>(&[]);
    rw.at_end(head);
    rw.branch(op.condition(rw), (tail, &[]), (failure, &[]));
    rw.erase(op);
    Ok(())
}
