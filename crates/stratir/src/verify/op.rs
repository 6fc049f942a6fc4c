//! Which rules one op is checked against, in which order, and which of them the [cache](super::cache) saves.

use super::cache::{Cache, Passes, Precedent};
use super::rules::{check_branch, check_declared, check_inferred_results, check_terminator};
use crate::context::OpInfo;
use crate::interfaces::{AnyBranch, AnyVerify};
use crate::ir::unit::{OpRecord, Unit};
use crate::traits::flag;
use crate::{DialectId, Ir, Op, Result, Severity};

#[inline]
pub(super) fn check_op(op: Op, ir: &Ir, info: &OpInfo, cache: &mut Cache) -> Result<()> {
    let (unit, record) = ir.op_record(op);
    // These may depend on where the op is, so they are checked for every op.
    for &entry in record.attributes.map_or(&[][..], |attributes| attributes.entries(ir)) {
        if let Some(dialect) = DialectId::of_name(ir, entry.name().as_str(ir)) {
            (dialect.info(ir).verify_op_attribute)(ir, op, entry)?;
        }
    }
    if record.successor_count > 0 || info.has(flag::TERMINATOR) {
        check_terminator(op, ir)?;
    }
    if info.has(flag::UNREGISTERED) {
        return op.kind(ir).check_allowed(ir).map_err(|message| op.diagnostic(ir, Severity::Error, message));
    }
    match cache.look_up(ir, info, unit, record) {
        Precedent::NotCacheable => check_in_full(op, ir, info),
        Precedent::Unseen => {
            check_in_full(op, ir, info)?;
            // The branch was just found to pass what its successors take.
            let passes_nothing = info.interfaces.contains::<AnyBranch>() && successors_take_nothing(unit, record);
            cache.note_passed(if passes_nothing { Passes::Nothing } else { Passes::Unknown });
            Ok(())
        }
        // Its fields, traits and inferred results are right. What is left may look beyond the fingerprint.
        Precedent::Passed(passes) => {
            if !info.has(flag::CONTEXT_FREE) {
                check_own_hook(op, ir, info)?;
            }
            if record.successor_count == 0 || passes == Passes::Nothing && successors_take_nothing(unit, record) {
                return Ok(());
            }
            check_successors(op, ir, info)
        }
    }
}

/// The hooks come after the fields, so that they can use the op's getters.
fn check_in_full(op: Op, ir: &Ir, info: &OpInfo) -> Result<()> {
    check_declared(op, ir, info)?;
    check_own_hook(op, ir, info)?;
    check_successors(op, ir, info)?;
    check_inferred_results(op, ir, info)
}

#[inline]
fn check_own_hook(op: Op, ir: &Ir, info: &OpInfo) -> Result<()> {
    info.interfaces.get::<AnyVerify>(op).map_or(Ok(()), |own| own.verify_op(ir))
}

#[inline]
fn check_successors(op: Op, ir: &Ir, info: &OpInfo) -> Result<()> {
    info.interfaces.get::<AnyBranch>(op).map_or(Ok(()), |branch| check_branch(branch, ir))
}

#[inline]
fn successors_take_nothing(unit: &Unit, op: &OpRecord) -> bool {
    unit.uses[op.successor_uses()].iter().all(|edge| unit.blocks[edge.target as usize].arguments.is_empty())
}
