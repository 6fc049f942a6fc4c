//! A function's blocks: the numbers of values, and block arguments as phis.

use std::ops::Range;

use hashbrown::HashMap;
use stratir::builtin::ArrayAttr;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, FuncOp, MmraTagAttr, VoidType};

use super::constants::ConstantId;
use super::instructions::{Kind, Rule};
use super::writer::{Emit, Hole, Writer, when};

/// What stands for a value.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Local(u32),
    /// The weight grows with the length of its text.
    Constant {
        id: ConstantId,
        weight: u64,
    },
    /// An argument of a block that nothing leads to.
    Poison,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Number(u32),
    /// A block whose address is taken. Other functions refer to it, so it has a name.
    Tag(u32),
    /// A block that only jumps on.
    Detour(u32),
}

/// One way into a block with arguments.
struct Edge {
    from: Label,
    terminator: Op,
    operands: Range<usize>,
}

#[derive(Default)]
pub(super) struct Body {
    values: HashMap<Value, (Type, Slot)>,
    labels: HashMap<Block, Label>,
    edges: HashMap<Block, Vec<Edge>>,
    /// A phi has one value for each block that it is reached from, so a second edge with other arguments needs a block
    /// of its own. The key is a terminator and the index of a successor.
    detours: HashMap<(Op, usize), Label>,
    pub(super) has_debug_info: bool,
    pub(super) is_variadic: bool,
    pub(super) is_in_record: bool,
    /// MLIR has no `strictfp` on calls, nor `convergent` on assembly, so they take these from the function.
    pub(super) is_strict: bool,
    pub(super) is_convergent: bool,
    /// Whether the instruction that is being written is invalid without a location.
    pub(super) needs_location: bool,
}

impl Body {
    pub(super) fn clear(&mut self) {
        // Clearing takes time in proportion to capacity, which one huge function would make all later ones pay.
        fn empty<K: Eq + std::hash::Hash, V>(map: &mut HashMap<K, V>) {
            let used = map.len();
            map.clear();
            map.shrink_to(4 * used.max(256));
        }
        empty(&mut self.values);
        empty(&mut self.labels);
        empty(&mut self.edges);
        empty(&mut self.detours);
    }

    pub(super) fn bind(&mut self, value: Value, ty: Type, slot: Slot) {
        self.values.insert(value, (ty, slot));
    }

    pub(super) fn slot(&self, value: Value) -> Option<Slot> {
        self.values.get(&value).map(|known| known.1)
    }

    pub(super) fn constant(&self, value: Value) -> Option<ConstantId> {
        if let Slot::Constant { id, .. } = self.values.get(&value)?.1 { Some(id) } else { None }
    }

    /// The sum of the weights of values, if all are constants.
    pub(super) fn weight(&self, values: Values<'_>) -> Option<u64> {
        let weight =
            |value| if let Slot::Constant { weight, .. } = self.values.get(&value)?.1 { Some(weight) } else { None };
        values.map(weight).sum()
    }
}

pub(super) fn block_label(block: Block, ir: &Ir) -> Option<Label> {
    block.ops_of::<llvm::BlockTagOp>(ir).next().map(|op| Label::Tag(op.tag(ir).id(ir)))
}

impl Emit for Label {
    fn emit(self, writer: &mut Writer<'_>) {
        match self {
            Self::Number(number) => emit!(writer, number),
            Self::Tag(number) => emit!(writer, "tag.", number),
            Self::Detour(number) => emit!(writer, "edge.", number),
        }
    }
}

impl Emit for Slot {
    #[inline]
    fn emit(self, writer: &mut Writer<'_>) {
        match self {
            Self::Local(number) => emit!(writer, "%", number),
            Self::Constant { id, .. } => writer.constant(&writer.constants[id].clone()),
            Self::Poison => emit!(writer, "poison"),
        }
    }
}

impl Emit for Value {
    fn emit(self, writer: &mut Writer<'_>) {
        emit!(writer, writer.slot(self).1);
    }
}

/// A value after its type.
pub(super) struct Typed(pub(super) Value);

impl Emit for Typed {
    fn emit(self, writer: &mut Writer<'_>) {
        let (ty, slot) = writer.slot(self.0);
        emit!(writer, ty, " ", slot);
    }
}

/// A terminator's successor of this index.
pub(super) struct Target(pub(super) Op, pub(super) usize);

impl Emit for Target {
    fn emit(self, writer: &mut Writer<'_>) {
        let detour = writer.body.detours.get(&(self.0, self.1)).copied();
        let label = detour.unwrap_or_else(|| writer.body.labels[&self.0.successor(writer.ir, self.1)]);
        emit!(writer, "label %", label);
    }
}

/// An op that is written, and the number of its result.
pub(super) type Step<'a> = (Op, &'a Rule, Option<u32>);

impl<'a> Writer<'a> {
    fn slot(&mut self, value: Value) -> (Type, Slot) {
        self.body.values.get(&value).copied().unwrap_or_else(|| {
            self.refuse("LLVM has no value for one of its operands");
            (value.ty(self.ir), Slot::Poison)
        })
    }

    /// Numbers all values and blocks, since a use may come before its definition. Returns the ops that are not constants.
    pub(super) fn number_values(&mut self, function: FuncOp) -> Result<Vec<Step<'a>>> {
        let (ir, mut steps, mut numbers) = (self.ir, Vec::new(), 0..);
        let mut next = || numbers.next().unwrap_or_default();
        for block in function.body(ir).blocks(ir) {
            let is_entry = block.is_entry(ir);
            let number = if is_entry { block.arguments(ir).len() as u32 } else { next() };
            let (mut label, is_reached) = (Label::Number(number), is_entry || block.uses(ir).next().is_some());
            for argument in block.arguments(ir) {
                self.body.bind(argument, argument.ty(ir), if is_reached { Slot::Local(next()) } else { Slot::Poison });
            }
            if is_entry {
                next();
            }
            for op in block.ops(ir) {
                let Some(rule) = self.shared.rules.get(&op.kind(ir)) else {
                    self.refuse_op(op);
                    return self.check(op).map(|()| steps);
                };
                let mut number = None;
                if let Some(result) = op.results(ir).next() {
                    let ty = result.ty(ir);
                    if let Some(slot) = self.fold_in_function(op, rule.folding) {
                        self.body.bind(result, ty, slot);
                        self.check(op)?;
                        continue;
                    } else if !ty.is::<VoidType>(ir) && !op.is::<llvm::CoroEndOp>(ir) {
                        self.body.bind(result, ty, Slot::Local(*number.insert(next())));
                    }
                }
                if rule.kind != Kind::Tag {
                    steps.push((op, rule, number));
                } else if !is_entry && matches!(label, Label::Number(_)) {
                    label = block_label(block, ir).unwrap_or(label);
                }
            }
            self.body.labels.insert(block, label);
            if let Some(terminator) = block.last_op(ir) {
                self.list_edges(terminator, label);
                self.check(terminator)?;
            }
        }
        Ok(steps)
    }

    pub(super) fn refuse_op(&mut self, op: Op) {
        match op
            .kind(self.ir)
            .dialect(self.ir)
            .is_some_and(|dialect| dialect.name(self.ir) == stratir_dialect_llvm::llvm::Llvm::NAME)
        {
            true => self.refuse("LLVM has nothing like it in this place"),
            false => self.refuse("it must first be lowered to the `llvm` dialect"),
        }
    }

    fn list_edges(&mut self, terminator: Op, label: Label) {
        let ir = self.ir;
        if terminator.successors(ir).all(|successor| successor.arguments(ir).is_empty()) {
            return;
        }
        let Some(branch) = terminator.interface::<AnyBranch>(ir) else { return self.refuse_op(terminator) };
        let (all, mut first_operands) = (terminator.operands(ir), HashMap::new());
        let edges = terminator.successors(ir).zip(branch.successor_operands(ir)).enumerate();
        for (index, (successor, operands)) in edges.filter(|(_, (_, operands))| !operands.is_empty()) {
            let mut from = label;
            if terminator.successors(ir).len() > 1 {
                let first = first_operands.entry(successor).or_insert_with(|| operands.clone());
                if !all.slice(first.clone()).eq(all.slice(operands.clone())) {
                    if !terminator.is::<llvm::CondBrOp>(ir) && !terminator.is::<llvm::SwitchOp>(ir) {
                        self.refuse("it leads to one block twice, with different arguments");
                    }
                    from = Label::Detour(self.body.detours.len() as u32);
                    self.body.detours.insert((terminator, index), from);
                }
            }
            self.body.edges.entry(successor).or_default().push(Edge { from, terminator, operands });
        }
    }

    pub(super) fn blocks(&mut self, function: FuncOp, steps: Vec<Step<'a>>) -> Result<()> {
        let (ir, mut steps) = (self.ir, steps.into_iter());
        for block in function.body(ir).blocks(ir) {
            if !block.is_entry(ir) {
                emit!(self, "\n", self.body.labels[&block], ":\n");
                self.phis(block);
            }
            let last = block.last_op(ir);
            for step in steps.by_ref() {
                self.instruction(step);
                self.check(step.0)?;
                if Some(step.0) == last {
                    break;
                }
            }
            let Some(last) = last.filter(|_| !self.body.detours.is_empty()) else { continue };
            for (index, successor) in last.successors(ir).enumerate() {
                if let Some(&detour) = self.body.detours.get(&(last, index)) {
                    emit!(self, "\n", detour, ":\n  br label %", self.body.labels[&successor], "\n");
                }
            }
        }
        Ok(())
    }

    fn phis(&mut self, block: Block) {
        let (ir, Some(edges)) = (self.ir, self.body.edges.remove(&block)) else { return };
        for (index, argument) in block.arguments(ir).enumerate() {
            emit!(self, "  ", argument, " = phi ", argument.ty(ir), " ");
            self.list(edges.iter().rev(), |this, edge| {
                emit!(this, "[ ", edge.terminator.operand(ir, edge.operands.start + index), ", %", edge.from, " ]");
            });
            emit!(self, when(self.body.has_debug_info, Hole::Location(argument.location(ir))), "\n");
        }
    }

    fn instruction(&mut self, (op, rule, number): Step<'a>) {
        let ir = self.ir;
        if rule.kind == Kind::Record {
            if self.body.has_debug_info {
                self.body.is_in_record = true;
                (rule.write)(self, op);
                self.body.is_in_record = false;
            }
            return;
        }
        emit!(self, "  ", number.map(|number| ("%", number, " = ")));
        (rule.write)(self, op);
        if !op.discardable_attributes(ir).is_empty()
            && let Some(tags) = op.attribute(ir, "llvm.mmra")
        {
            let all = tags.cast::<ArrayAttr>(ir).map_or(std::slice::from_ref(&tags), |list| list.items(ir));
            if !all.iter().all(|tag| tag.is::<MmraTagAttr>(ir)) {
                self.refuse("its `llvm.mmra` must hold only `#llvm.mmra_tag`");
            }
            let node = if let &[only] = all { only } else { tags };
            emit!(self, when(!all.is_empty(), (", !mmra ", Hole::Node(node))));
        }
        self.attachments(op, ", ");
        let hole = if std::mem::take(&mut self.body.needs_location) { Hole::CallLocation } else { Hole::Location };
        if self.body.has_debug_info {
            emit!(self, hole(op.location(ir)));
        }
        emit!(self, "\n");
    }
}
