//! From a `pdl.pattern` to the steps that match and rewrite it.

mod matching;
mod rewriting;

use hashbrown::HashMap;
use stratir::OpKind;
use stratir::builtin::TypeAttr;
use stratir::prelude::*;

use self::matching::MatchCompiler;
use crate::dialect::{AttributeOp, OperationOp, PatternOp, RangeType, ResultOp, ResultsOp, TypeOp, TypesOp};
use crate::dialect::{ValueType, element_or_self, is_in, is_result};
use crate::matcher::{Access, Listing, Matcher, Part, Side, Slot};
use crate::rewrite::Program;
use crate::{Entity, Natives};

/// How many ops are tried as the root of a pattern that names none. Each costs a compilation.
const MOST_ROOTS_TRIED: usize = 32;

pub(crate) struct Compiled {
    /// Absent if the root may be of any kind.
    pub(crate) root: Option<OpKind>,
    pub(crate) matcher: Matcher,
    pub(crate) program: Program,
}

/// The slot of each handle that is known so far.
struct Bindings {
    slots: HashMap<Value, Slot>,
    slot_count: usize,
}

impl Bindings {
    /// The slot of a handle that `user` reads.
    fn slot(&self, ir: &Ir, handle: Value, user: Op) -> Result<Slot> {
        self.slots.get(&handle).copied().ok_or_else(|| {
            let error = user.error(ir, "uses a handle that is neither a constant nor a part of a matched op");
            error.with_note(ir, handle.location(ir), "the handle is declared here")
        })
    }

    fn all_slots(&self, ir: &Ir, handles: Values<'_>, user: Op) -> Result<Vec<Slot>> {
        handles.map(|handle| self.slot(ir, handle, user)).collect()
    }

    /// Returns the first of `count` new slots.
    fn allocate(&mut self, count: usize) -> Slot {
        self.slot_count += count;
        self.slot_count - count
    }
}

/// The pattern must be verified.
pub(crate) fn compile(ir: &Ir, pattern: PatternOp, natives: &Natives) -> Result<Compiled> {
    let rewrite = pattern.rewrite(ir)?;
    let roots: Vec<_> = match rewrite.root(ir) {
        Some(root) => root.defined_by(ir).into_iter().collect(),
        None => matched_ops(ir, pattern).filter(|&op| !feeds_another(ir, op)).take(MOST_ROOTS_TRIED).collect(),
    };
    // As in MLIR, the root is the first of those from which the fewest ops must be looked for among users.
    let attempts = roots.into_iter().map(|root| (root, MatchCompiler::compile(ir, pattern, root, natives)));
    let best = attempts.min_by_key(|(_, attempt)| match attempt {
        Ok((matcher, _)) => matcher.search_count,
        Err(_) => usize::MAX,
    });
    let (root, attempt) = best.ok_or_else(|| rewrite.error(ir, "needs a 'pdl.operation' as its root"))?;
    let (matcher, bindings) = attempt?;
    let program = rewriting::compile(ir, rewrite, bindings, natives)?;
    Ok(Compiled { root: kind_of(ir, root)?, matcher, program })
}

pub(crate) fn matched_ops(ir: &Ir, pattern: PatternOp) -> impl Iterator<Item = OperationOp> {
    pattern.body(ir).ops(ir).filter_map(|op| op.cast(ir))
}

/// The matched ops that have `handle` as an operand or, if that is an op, some of its results. Each comes with that
/// operand, and its index.
fn matched_users(ir: &Ir, handle: Value) -> impl Iterator<Item = (OperationOp, Value, usize)> {
    let results = handle.users(ir).filter(|&user| is_result(ir, user)).map(|user| user.result_at(ir, 0));
    let operands = results.chain([handle]).filter(|operand| element_or_self(ir, operand.ty(ir)).is::<ValueType>(ir));
    let uses = operands.flat_map(|operand| operand.uses(ir).map(move |used| (used, operand)));
    let matched = uses.filter(|(used, _)| is_in::<PatternOp>(ir, used.op()));
    matched.filter_map(|(used, operand)| Some((used.op().cast(ir)?, operand, used.index())))
}

fn feeds_another(ir: &Ir, op: OperationOp) -> bool {
    matched_users(ir, op.handle(ir)).next().is_some()
}

fn is_range(ir: &Ir, handle: Value) -> bool {
    handle.ty(ir).is::<RangeType>(ir)
}

/// Absent if it has no name. An op that its registered dialect lacks is an error.
pub(crate) fn kind_of(ir: &Ir, op: OperationOp) -> Result<Option<OpKind>> {
    let Some(name) = op.op_name(ir) else { return Ok(None) };
    if name.bytes(ir).is_empty() {
        return Err(op.error(ir, "needs a name that is not empty"));
    }
    let kind = OpKind::named(ir, name.as_str(ir));
    if kind.dialect(ir).is_some() {
        check_can_exist(ir, op, kind)?;
    }
    Ok(Some(kind))
}

/// Checks that the context accepts ops of the kind that `op` names.
pub(crate) fn check_can_exist(ir: &Ir, op: OperationOp, kind: OpKind) -> Result<()> {
    if kind.is_registered(ir) {
        return Ok(());
    }
    kind.check_allowed(ir).map_err(|problem| Diagnostic::error(ir, op.location(ir), problem))
}

/// What a handle stands for, if the pattern says.
fn constant_of(ir: &Ir, handle: Value) -> Option<Entity> {
    let op = handle.defining_op(ir)?;
    if let Some(attribute) = op.cast::<AttributeOp>(ir) {
        return attribute.value(ir).map(Entity::Attribute);
    }
    if let Some(ty) = op.cast::<TypeOp>(ir) {
        return ty.constant_type(ir).map(Entity::Type);
    }
    let items = op.cast::<TypesOp>(ir)?.constant_types(ir)?.items(ir);
    Some(Entity::Types(items.iter().filter_map(|item| Some(item.cast::<TypeAttr>(ir)?.value(ir))).collect()))
}

/// How some handles list the operands or results of an op.
fn listing_of(ir: &Ir, handles: Values<'_>) -> Option<Listing> {
    let count = handles.len();
    let ranges: Vec<_> = handles.enumerate().filter(|&(_, handle)| is_range(ir, handle)).collect();
    let &(last, _) = ranges.last().filter(|_| count > 1)?;
    // Where PDLL does not know an op, it makes a range of the results even if there is one. Such a range is compared
    // with them later, so it is safe to guess its size.
    let mut open = ranges.iter().filter(|(_, handle)| handle.defined_by::<ResultsOp>(ir).is_none());
    let rest = open.next().map_or(last, |&(first, _)| first);
    Some(Listing { count, has_several_ranges: ranges.len() > 1, rest: open.next().is_none().then_some(rest) })
}

/// If `op` names results: the handle of their op, and the way from that to them.
fn result_access(ir: &Ir, op: Op) -> Option<(Value, Access)> {
    // No op has as many results as a negative index says when it is read as unsigned.
    let unsigned = |index: i32| index.cast_unsigned() as usize;
    if let Some(result) = op.cast::<ResultOp>(ir) {
        return Some((result.parent(ir), Access::Values(Side::Results, Part::At(unsigned(result.index(ir))))));
    }
    let results = op.cast::<ResultsOp>(ir)?;
    let part = results.index(ir).map(unsigned).map_or(Part::All, |index| {
        let listed = results.parent(ir).defined_by::<OperationOp>(ir).map(|parent| parent.type_values(ir));
        let listing = listed.and_then(|listed| listing_of(ir, listed)).filter(|listing| index < listing.count);
        Part::Group { index, is_range: is_range(ir, results.val(ir)), listing }
    });
    Some((results.parent(ir), Access::Values(Side::Results, part)))
}
