//! The steps of a rewrite: one for each op in its body.

use hashbrown::HashSet;
use stratir::builtin::StringAttr;
use stratir::prelude::*;

use super::{Bindings, constant_of, kind_of, result_access};
use crate::dialect::TypesOp;
use crate::dialect::{ApplyNativeRewriteOp, EraseOp, OperationOp, RangeOp, ReplaceOp, RewriteOp, TypeOp, TypeRange};
use crate::rewrite::{NewOp, Program, ResultTypes, Step};
use crate::{Entity, Natives};

pub(super) fn compile(ir: &Ir, rewrite: RewriteOp, mut bindings: Bindings, natives: &Natives) -> Result<Program> {
    if let Some(name) = rewrite.function(ir) {
        return Ok(vec![(call(ir, *rewrite, name, &bindings, natives)?, rewrite.location(ir))]);
    }
    let mut program = Vec::new();
    for op in rewrite.body(ir).ops(ir) {
        if let Some(step) = step_of(ir, op, &bindings, natives)? {
            let first = bindings.allocate(op.results(ir).len());
            bindings.slots.extend(op.results(ir).zip(first..));
            program.push((step, op.location(ir)));
        }
    }
    Ok(program)
}

/// Absent for a type that is left to be inferred.
fn step_of(ir: &Ir, op: Op, bindings: &Bindings, natives: &Natives) -> Result<Option<Step>> {
    let (slot, slots) = (|handle| bindings.slot(ir, handle, op), |handles| bindings.all_slots(ir, handles, op));
    let step = if let Some(constant) = op.results(ir).get(0).and_then(|handle| constant_of(ir, handle)) {
        Step::Constant(constant)
    } else if op.is::<TypeOp>(ir) || op.is::<TypesOp>(ir) {
        return Ok(None);
    } else if let Some((parent, access)) = result_access(ir, op) {
        Step::Get(slot(parent)?, access)
    } else if let Some(range) = op.cast::<RangeOp>(ir) {
        let parts = slots(range.arguments(ir))?;
        if TypeRange::accepts(range.result(ir).ty(ir), ir) { Step::JoinTypes(parts) } else { Step::JoinValues(parts) }
    } else if let Some(operation) = op.cast(ir) {
        Step::Create(Box::new(new_op(ir, operation, bindings)?))
    } else if let Some(replace) = op.cast::<ReplaceOp>(ir) {
        match replace.replacement(ir) {
            Some(replacement) => Step::ReplaceByOp(slot(replace.replaced(ir))?, slot(replacement)?),
            None if replace.values(ir).is_empty() => Step::Erase(slot(replace.replaced(ir))?),
            None => Step::ReplaceByValues(slot(replace.replaced(ir))?, slots(replace.values(ir))?),
        }
    } else if let Some(erase) = op.cast::<EraseOp>(ir) {
        Step::Erase(slot(erase.erased(ir))?)
    } else if let Some(native) = op.cast::<ApplyNativeRewriteOp>(ir) {
        call(ir, op, native.function(ir), bindings, natives)?
    } else {
        return Err(op.error(ir, "cannot be run inside a rewrite"));
    };
    Ok(Some(step))
}

fn call(ir: &Ir, op: Op, name: StringAttr, bindings: &Bindings, natives: &Natives) -> Result<Step> {
    Ok(Step::Call(natives.find(ir, op, name.as_str(ir), true)?, bindings.all_slots(ir, op.operands(ir), op)?))
}

fn new_op(ir: &Ir, op: OperationOp, bindings: &Bindings) -> Result<NewOp> {
    let kind = kind_of(ir, op)?.expect("the verifier wants a new op to have a name");
    let (mut attributes, mut names) = (Vec::new(), HashSet::new());
    for (name, handle) in op.named_attributes(ir) {
        let text = name.as_str(ir);
        if text.is_empty() || !names.insert(name) {
            return Err(op.error(ir, "needs the names of its attributes to be distinct, and not empty"));
        }
        if let Some(Entity::Attribute(value)) = constant_of(ir, handle)
            && kind.refuses_attribute(ir, text, value)
        {
            let (kind, value) = (kind.name(ir), value.display(ir));
            return Err(op.error(ir, format_args!("gives '{kind}' {value} as `{text}`, which that cannot hold")));
        }
        attributes.push((name, bindings.slot(ir, handle, *op)?));
    }

    // The order of these is MLIR's.
    let given = bindings.all_slots(ir, op.type_values(ir), *op).ok().filter(|given| !given.is_empty());
    let replaced = op.replaced_op(ir).map(|handle| bindings.slot(ir, handle, *op)).transpose()?;
    let result_types = match (given, replaced) {
        (Some(given), _) => ResultTypes::Given(given),
        _ if kind.infers_result_types(ir) => ResultTypes::Inferred,
        (None, Some(replaced)) => ResultTypes::AsThoseOf(replaced),
        _ if op.may_have_no_results(ir, kind) => ResultTypes::Given(Vec::new()),
        _ => return Err(op.lacks_result_types(ir)),
    };
    Ok(NewOp { kind, operands: bindings.all_slots(ir, op.operand_values(ir), *op)?, attributes, result_types })
}
