//! The steps of a match.
//!
//! They go from the root through operands, breadth first. An op that is not reached so is looked for among the users of
//! a value that is. Constraints come last, unless an op can be reached only through what one gives.

use std::collections::{BinaryHeap, VecDeque};

use hashbrown::HashMap;
use stratir::prelude::*;

use super::{Bindings, constant_of, is_range, kind_of, listing_of, matched_ops, matched_users, result_access};
use crate::Natives;
use crate::dialect::{ApplyNativeConstraintOp, OperationOp, PatternOp, is_result};
use crate::matcher::{Access, Constraint, Fact, Matcher, Part, ROOT, Side, Slot, Step};

pub(super) struct MatchCompiler<'a> {
    ir: &'a Ir,
    matcher: Matcher,
    bindings: Bindings,
    /// What each access has given, so that none is made twice.
    parts: HashMap<(Slot, Access), Slot>,
    /// Handles that were found to stand for a slot, and whose own tests are yet to be made.
    found: VecDeque<(Value, Slot, Op)>,
    /// The matched ops in source order, and the position of each.
    ops: Vec<OperationOp>,
    positions: HashMap<OperationOp, usize>,
    /// The ops that use a known value. The best is the last, since operands lead from it to the most others.
    leads: BinaryHeap<Lead>,
}

/// The position of an op, whether its known operand is a single value, and that operand's place in the op. A range is
/// worse, since an empty one has no users to look among.
type Lead = (usize, bool, usize);

impl<'a> MatchCompiler<'a> {
    pub(super) fn compile(
        ir: &'a Ir,
        pattern: PatternOp,
        root: OperationOp,
        natives: &Natives,
    ) -> Result<(Matcher, Bindings)> {
        let ops: Vec<_> = matched_ops(ir, pattern).collect();
        let mut compiler = Self {
            ir,
            matcher: Matcher::default(),
            bindings: Bindings { slots: HashMap::new(), slot_count: ROOT + 1 },
            parts: HashMap::new(),
            found: VecDeque::from([(root.handle(ir), ROOT, *root)]),
            positions: ops.iter().copied().zip(0..).collect(),
            ops,
            leads: BinaryHeap::new(),
        };
        compiler.follow_all()?;
        for constraint in pattern.body(ir).ops(ir).filter_map(|op| op.cast(ir)) {
            compiler.constraint(constraint, natives)?;
            compiler.follow_all()?;
        }
        compiler.check_reached(matched_ops(ir, pattern))?;
        for op in pattern.body(ir).ops(ir) {
            if op.is::<PatternOp>(ir) {
                return Err(op.error(ir, "cannot be run inside another pattern"));
            }
            // The rewrite may read any constant, and a result that is named must exist.
            for handle in op.results(ir).filter(|handle| !handle.is_unused(ir) || is_result(ir, op)) {
                compiler.derive(handle);
            }
        }
        Ok((compiler.matcher, compiler.bindings))
    }

    fn is_bound(&self, handle: Value) -> bool {
        self.bindings.slots.contains_key(&handle)
    }

    fn check_reached(&self, mut ops: impl Iterator<Item = OperationOp>) -> Result<()> {
        ops.find(|op| !self.is_bound(op.handle(self.ir))).map_or(Ok(()), |apart| {
            Err(apart.error(self.ir, "cannot be matched, since no operands or users lead to it from the root"))
        })
    }

    /// Adds a step that comes from `source`, and returns the first slot that it fills.
    fn add(&mut self, step: Step, source: Op) -> Slot {
        let slot = self.bindings.allocate(step.output_count());
        self.matcher.steps.push(step);
        self.matcher.locations.push(source.location(self.ir));
        slot
    }

    fn get(&mut self, from: Slot, access: Access, source: Op) -> Slot {
        self.parts.get(&(from, access)).copied().unwrap_or_else(|| {
            let slot = self.add(Step::Get(from, access), source);
            self.parts.insert((from, access), slot);
            slot
        })
    }

    /// Gives a slot to a handle that has none, if it is a constant or results of a known op.
    fn derive(&mut self, handle: Value) {
        let Some(op) = handle.defining_op(self.ir).filter(|_| !self.is_bound(handle)) else { return };
        let slot = match (constant_of(self.ir, handle), result_access(self.ir, op)) {
            (Some(constant), _) => self.add(Step::Constant(constant), op),
            (_, Some((parent, access))) if self.is_bound(parent) => self.get(self.bindings.slots[&parent], access, op),
            _ => return,
        };
        self.bindings.slots.insert(handle, slot);
    }

    /// Matches all that the known handles lead to.
    fn follow_all(&mut self) -> Result<()> {
        loop {
            while let Some((handle, slot, source)) = self.found.pop_front() {
                self.bind(handle, slot, source)?;
            }
            let Some((position, _, operand)) = self.leads.pop() else { return Ok(()) };
            let (op, ir) = (self.ops[position], self.ir);
            if !self.is_bound(op.handle(ir)) {
                let used = op.operand(ir, operand);
                self.derive(used);
                let user = self.add(Step::EachUser(self.bindings.slots[&used]), *op);
                self.matcher.search_count += 1;
                self.found.push_back((op.handle(ir), user, *op));
            }
        }
    }

    /// Makes the tests by which `handle` can stand for what is in `slot`, where `source` uses it.
    fn bind(&mut self, handle: Value, slot: Slot, source: Op) -> Result<()> {
        let (ir, known) = (self.ir, self.bindings.slots.get(&handle).copied());
        let first = *self.bindings.slots.entry(handle).or_insert(slot);
        let Some(op) = handle.defining_op(ir) else {
            return Err(source.error(ir, "uses an argument of the pattern's block, which nothing gives a value"));
        };
        if let Some(constant) = constant_of(ir, handle) {
            self.add(Step::Expect(slot, Fact::Is(constant)), op);
            return Ok(());
        }
        if known.is_some() {
            self.require_same(first, slot, source);
            return Ok(());
        }
        self.note_leads(handle);
        if let Some(operation) = op.cast(ir) {
            return self.operation(operation, slot);
        }
        if let Some((parent, access)) = result_access(ir, op) {
            if !self.is_bound(parent) {
                // The op's own tests come first, since they tell best why a match fails.
                let owner = self.get(slot, Access::DefiningOp, source);
                self.bind(parent, owner, source)?;
            }
            let results = self.get(self.bindings.slots[&parent], access, op);
            self.require_same(results, slot, op);
        } else if let Some(ty) = op.operands(ir).get(0).filter(|_| !op.is::<ApplyNativeConstraintOp>(ir)) {
            // It is an operand or an attribute that has a type.
            let own = self.get(slot, Access::Type, op);
            self.found.push_back((ty, own, op));
        }
        Ok(())
    }

    fn require_same(&mut self, a: Slot, b: Slot, source: Op) {
        if a != b {
            self.add(Step::Same(a, b), source);
        }
    }

    fn note_leads(&mut self, handle: Value) {
        let ir = self.ir;
        for (user, operand, index) in matched_users(ir, handle) {
            self.leads.push((self.positions[&user], !is_range(ir, operand), index));
        }
    }

    fn operation(&mut self, op: OperationOp, slot: Slot) -> Result<()> {
        let ir = self.ir;
        self.matcher.ops.push(slot);
        if let Some(kind) = kind_of(ir, op)? {
            self.add(Step::Expect(slot, Fact::Kind(kind)), *op);
        }
        self.values(op, slot, Side::Operands, op.operand_values(ir));
        self.values(op, slot, Side::Results, op.type_values(ir));
        for (name, handle) in op.named_attributes(ir) {
            let attribute = self.get(slot, Access::Attribute(name), *op);
            self.found.push_back((handle, attribute, *op));
        }
        Ok(())
    }

    /// Matches the operands of an op, or the types of its results.
    fn values(&mut self, op: OperationOp, slot: Slot, side: Side, handles: Values<'_>) {
        let (ir, listing) = (self.ir, listing_of(self.ir, handles.clone()));
        if !handles.clone().any(|handle| is_range(ir, handle)) {
            self.add(Step::Expect(slot, Fact::Count(side, handles.len())), *op);
        }
        for (index, handle) in handles.enumerate() {
            let part = match (listing, is_range(ir, handle)) {
                (Some(_), is_range) => Part::Group { index, is_range, listing },
                // These are sure to exist. PDLL declares such handles for all that a pattern leaves out.
                (None, _) if is_ignored(ir, handle) => continue,
                (None, true) => Part::All,
                (None, false) => Part::At(index),
            };
            let values = self.get(slot, Access::Values(side, part), *op);
            let matched = if side == Side::Results { self.get(values, Access::Type, *op) } else { values };
            self.found.push_back((handle, matched, *op));
        }
    }

    fn constraint(&mut self, op: ApplyNativeConstraintOp, natives: &Natives) -> Result<()> {
        let (ir, is_negated) = (self.ir, op.is_negated(self.ir));
        let mut function = natives.find(ir, *op, op.function(ir).as_str(ir), false)?;
        if is_negated && !op.is_unused(ir) {
            return Err(op.error(ir, "is negated, and so has no results that could be used"));
        }
        if is_negated {
            function.outputs.clear();
        }
        self.check_reached(op.args(ir).filter_map(|handle| handle.defined_by(ir)))?;
        op.args(ir).for_each(|handle| self.derive(handle));
        let (arguments, output_count) = (self.bindings.all_slots(ir, op.args(ir), *op)?, function.outputs.len());
        let first = self.add(Step::Constraint(Box::new(Constraint { function, arguments, is_negated })), *op);
        self.found.extend(op.outputs(ir).zip(first..first + output_count).map(|(handle, slot)| (handle, slot, *op)));
        Ok(())
    }
}

/// Whether a handle stands for anything at all, and nothing else looks at it.
fn is_ignored(ir: &Ir, handle: Value) -> bool {
    let is_free = |op: Op| op.operands(ir).is_empty() && op.properties(ir).next().is_none();
    handle.has_one_use(ir) && handle.defining_op(ir).is_some_and(is_free)
}
