//! Asking the ops of one unit where control and values go.

use std::ops::Range;

use hashbrown::HashSet;

use super::graph::{Decision, Edge, Gate, Link, Numbering, Point, Role, choice_of};
use crate::builtin::{StringAttr, SymbolRefAttr};
use crate::interfaces::{AnyBranch, AnyCall, AnyFunction, AnyRegionBranch, Callee, Flow};
use crate::ir::Descendants;
use crate::ir::unit::NONE;
use crate::traits::flag;
use crate::{Block, Ir, Op, SymbolTable, Type, Value};

/// A function with a body.
pub(super) struct Callable {
    entry: Block,
    result_types: Vec<Type>,
    first_result_cell: u32,
    /// The arguments that are not what the caller passed.
    is_copy: Vec<bool>,
    is_exact: bool,
    /// Its name, if nothing outside the root can refer to it.
    pub(super) hidden_name: Option<StringAttr>,
}

impl Callable {
    /// Takes cells for the results from `next_cell`.
    pub(super) fn of(ir: &Ir, op: Op, root: Op, next_cell: &mut u32) -> Option<Self> {
        let function = op.interface::<AnyFunction>(ir).filter(|_| op.region_count(ir) == 1)?;
        let (entry, result_types) = (function.body(ir).entry(ir)?, function.result_types(ir));
        let first_result_cell = *next_cell;
        *next_cell += result_types.len() as u32;
        let is_copy = (0..entry.arguments(ir).len()).map(|index| function.copies_argument(ir, index)).collect();
        let is_exact = op.has_exact_definition(ir);
        let hidden_name = op.symbol_name(ir).filter(|_| op != root && is_exact && !op.is_visible_outside(ir));
        Some(Self { entry, result_types, first_result_cell, is_copy, is_exact, hidden_name })
    }

    fn result_cells(&self) -> Range<u32> {
        self.first_result_cell..self.first_result_cell + self.result_types.len() as u32
    }
}

/// One unit's share of the graph. Its first gate is the way in from outside.
#[derive(Default)]
pub(super) struct Part {
    pub(super) roles: Vec<Role>,
    pub(super) block_gates: Vec<Range<u32>>,
    pub(super) gates: Vec<Gate>,
    pub(super) edges: Vec<Edge>,
    pub(super) links: Vec<Link>,
    /// The symbols that are used other than by a followed call. Going by name alone also covers the references that
    /// cannot be resolved.
    pub(super) taken_names: Vec<StringAttr>,
}

/// Where control goes on leaving a region.
#[derive(Clone, Copy)]
enum Exit<'a> {
    Outside,
    Function(u32, &'a Callable),
    Region(AnyRegionBranch, usize),
}

struct Builder<'a> {
    ir: &'a Ir,
    numbering: &'a Numbering,
    callables: &'a [Option<Callable>],
    finds_names: bool,
    part: Part,
    pending: Vec<(Block, Exit<'a>, Option<SymbolTable>)>,
    /// Which operands of the current op are passed on.
    is_passed: Vec<bool>,
}

pub(super) fn build_part(
    ir: &Ir,
    owner: Op,
    numbering: &Numbering,
    callables: &[Option<Callable>],
    finds_names: bool,
) -> Part {
    let unit = ir.region_record(owner.region_at(ir, 0)).0;
    let (roles, block_gates) = (vec![Role::Plain; unit.ops.len()], vec![0..0; unit.blocks.len()]);
    let part = Part { roles, block_gates, ..Part::default() };
    let mut builder =
        Builder { ir, numbering, callables, finds_names, part, pending: Vec::new(), is_passed: Vec::new() };
    builder.owner(owner, numbering.part(unit.id).expect("the unit has a block"));
    while let Some((block, exit, table)) = builder.pending.pop() {
        let first = builder.part.gates.len() as u32;
        builder.block(block, exit, table);
        builder.part.block_gates[block.0.index() as usize] = first..builder.part.gates.len() as u32;
    }
    builder.part
}

impl<'a> Builder<'a> {
    fn owner(&mut self, owner: Op, number: u32) {
        let (ir, callable) = (self.ir, self.callables[number as usize].as_ref());
        self.note_names(owner, None);
        self.enter_from_outside(owner);
        if let Some(callable) = callable {
            callable.result_cells().for_each(|cell| self.link(cell, NONE));
            self.edge(Some((Point::Return(number), Point::Outside)), None, 0);
        }
        if !owner.has(ir, flag::ISOLATED) {
            let inside = || Descendants::in_unit(ir, owner);
            let blocks: HashSet<_> = inside().filter_map(|op| op.block(ir)).collect();
            let is_captured = |value: &Value| value.block(ir).is_none_or(|block| !blocks.contains(&block));
            inside().flat_map(|op| op.operands(ir)).filter(is_captured).for_each(|value| self.unseen(value));
            self.edge(None, None, 0);
        }
        self.gate(Decision::All);
        let exit = callable.map_or(Exit::Outside, |callable| Exit::Function(number, callable));
        self.queue_regions(owner, SymbolTable::around(ir, owner), |_| exit);
    }

    fn queue_regions(&mut self, op: Op, around: Option<SymbolTable>, exit: impl Fn(usize) -> Exit<'a>) {
        let ir = self.ir;
        let table = SymbolTable::of(ir, op).or(around.filter(|_| !op.has(ir, flag::UNREGISTERED)));
        for (index, region) in op.regions(ir).enumerate() {
            self.pending.extend(region.blocks(ir).map(|block| (block, exit(index), table)));
        }
    }

    fn block(&mut self, block: Block, exit: Exit<'a>, table: Option<SymbolTable>) {
        let (ir, terminator) = (self.ir, block.terminator(self.ir));
        for op in block.ops(ir) {
            let (record, call) = (ir.op_record(op).1, op.interface::<AnyCall>(ir));
            let is_last = Some(op) == terminator;
            let is_definition = record.body != NONE && op.interface::<AnyFunction>(ir).is_some();
            let has_regions = record.region_count > 0 && !is_definition;
            if call.is_none() && !has_regions && !is_last {
                self.note_names(op, None);
                continue;
            }
            self.is_passed.clear();
            self.is_passed.resize(record.operand_count as usize, false);
            let callee = call.filter(|_| !has_regions).and_then(|call| self.follow_call(call, table?));
            self.note_names(op, callee);
            let role = if has_regions {
                self.regions(op, table)
            } else if callee.is_some() {
                Role::Followed
            } else if call.is_some() || record.successor_count > 0 && op.interface::<AnyBranch>(ir).is_none() {
                Role::Opaque
            } else {
                Role::Terminator
            };
            self.part.roles[op.0.index() as usize] = role;
            let branch = op.interface::<AnyBranch>(ir);
            let ranges = branch.map(|branch| branch.successor_operands(ir)).unwrap_or_default();
            ranges.iter().for_each(|range| self.is_passed[range.clone()].fill(true));
            let leaves = record.successor_count == 0 || branch.is_none() && op.has(ir, flag::UNREGISTERED);
            if is_last && (leaves || op.exit_range(ir).is_some()) {
                self.leave(block, Some(op), exit);
            }
            self.link_the_rest(op, role);
            // The successors come last, where `Graph::successor_edge` looks for them.
            for (index, successor) in op.successors(ir).enumerate() {
                let operands = ranges.get(index).map(|range| (op, range.clone()));
                self.pass(operands, successor.arguments(ir));
                self.edge(Some((Point::End(block), Point::start_of(ir, successor))), Some(successor), index as u32);
            }
            self.gate(branch.map_or(Decision::All, Decision::Branch));
        }
        if terminator.is_none() {
            self.leave(block, None, exit);
        }
    }

    /// Links the operands that `op` uses itself, and the results that it makes itself, to what cannot be seen.
    fn link_the_rest(&mut self, op: Op, role: Role) {
        let (ir, before) = (self.ir, self.part.links.len());
        for (index, operand) in op.operands(ir).enumerate() {
            if !self.is_passed[index] {
                self.link(self.numbering.cell(operand), NONE);
            }
        }
        if role != Role::Followed {
            op.results(ir).for_each(|result| self.unseen(result));
        }
        if self.part.links.len() > before {
            self.edge(None, None, 0);
            self.gate(Decision::All);
        }
    }

    fn note_names(&mut self, op: Op, mut followed: Option<SymbolRefAttr>) {
        let ir = self.ir;
        if self.finds_names {
            for reference in op.symbol_references(ir) {
                if followed.take_if(|followed| *followed == reference).is_none() {
                    self.part.taken_names.push(reference.root(ir));
                    self.part.taken_names.extend(reference.nested(ir));
                }
            }
        }
    }

    /// Returns the callee's name if the call can be followed. It must stay within one symbol table, because a fact
    /// may name a symbol.
    fn follow_call(&mut self, call: AnyCall, table: SymbolTable) -> Option<SymbolRefAttr> {
        let (ir, op) = (self.ir, Op::from(call));
        let Callee::Symbol(reference) = call.called(ir) else { return None };
        let function = table.lookup(ir, reference.root(ir)).filter(|_| reference.nested(ir).is_empty())?;
        let number = self.numbering.part(ir.op_record(function).1.body)?;
        let callee = self.callables[number as usize].as_ref().filter(|callee| callee.is_exact)?;
        let (range, arguments) = (call.argument_operands(ir), callee.entry.arguments(ir));
        if !op.operands(ir).slice(range.clone()).types().eq(arguments.types())
            || !op.results(ir).types().eq(callee.result_types.iter().copied())
        {
            return None;
        }
        for ((index, argument), &is_copy) in range.zip(arguments).zip(&callee.is_copy) {
            self.is_passed[index] = !is_copy;
            match is_copy {
                true => self.unseen(argument),
                false => self.link(self.numbering.cell(op.operand(ir, index)), self.numbering.cell(argument)),
            }
        }
        self.edge(Some((Point::Inside(op), Point::start_of(ir, callee.entry))), Some(callee.entry), 0);
        callee
            .result_cells()
            .zip(op.results(ir))
            .for_each(|(cell, result)| self.link(cell, self.numbering.cell(result)));
        self.edge(Some((Point::Return(number), Point::after(ir, op))), None, 0);
        if op.successors(ir).len() > 0 {
            // An exception can come from anywhere in the callee.
            self.edge(Some((Point::Outside, Point::after(ir, op))), None, 0);
        }
        self.gate(Decision::All);
        Some(reference)
    }

    fn regions(&mut self, op: Op, table: Option<SymbolTable>) -> Role {
        let ir = self.ir;
        if ir.op_record(op).1.body != NONE {
            return Role::Opaque;
        }
        let Some(parent) = op.interface::<AnyRegionBranch>(ir) else {
            self.enter_from_outside(op);
            self.gate(Decision::All);
            self.queue_regions(op, table, |_| Exit::Outside);
            return Role::Opaque;
        };
        self.region_edges(parent, Flow::Parent, Point::Inside(op), Some((op, parent.entry_operands(ir))), true);
        self.queue_regions(op, table, |index| Exit::Region(parent, index));
        Role::Followed
    }

    fn enter_from_outside(&mut self, op: Op) {
        let ir = self.ir;
        for entry in op.regions(ir).filter_map(|region| region.entry(ir)) {
            entry.arguments(ir).for_each(|argument| self.unseen(argument));
            self.edge(Some((Point::Outside, Point::start_of(ir, entry))), Some(entry), 0);
        }
    }

    /// The edges by which `block` leaves its region.
    fn leave(&mut self, block: Block, terminator: Option<Op>, exit: Exit<'_>) {
        let (ir, from) = (self.ir, Point::End(block));
        let operands = terminator.and_then(|op| Some((op, op.exit_range(ir)?)));
        // A terminator such as `unreachable` has nothing that it could pass on.
        let is_bare = |op: Op| op.operands(ir).is_empty() && self.part.roles[op.0.index() as usize] == Role::Terminator;
        let gives_values =
            operands.is_some() || !terminator.is_some_and(|op| is_bare(op) && !op.has(ir, flag::UNREGISTERED));
        match exit {
            Exit::Region(parent, index) => {
                return self.region_edges(parent, Flow::Region(index), from, operands, gives_values);
            }
            Exit::Outside => self.edge(Some((from, Point::Outside)), None, 0),
            Exit::Function(number, function) => {
                let fits = |(op, range): &(Op, Range<usize>)| {
                    op.operands(ir).slice(range.clone()).types().eq(function.result_types.iter().copied())
                };
                if let Some((op, range)) = operands.filter(fits) {
                    for (index, cell) in range.zip(function.result_cells()) {
                        self.is_passed[index] = true;
                        self.link(self.numbering.cell(op.operand(ir, index)), cell);
                    }
                } else if gives_values {
                    function.result_cells().for_each(|cell| self.link(NONE, cell));
                }
                self.edge(Some((from, Point::Return(number))), None, 0);
            }
        }
        self.gate(Decision::All);
    }

    fn region_edges(
        &mut self,
        parent: AnyRegionBranch,
        source: Flow,
        from: Point,
        operands: Option<(Op, Range<usize>)>,
        gives_values: bool,
    ) {
        let (ir, op) = (self.ir, Op::from(parent));
        for first in parent.all_targets(ir, source) {
            // A region with no blocks is left at once, for its own targets.
            let (mut next, mut later, mut skipped) = (Some(first), Vec::new(), HashSet::new());
            while let Some(target) = next.take().or_else(|| later.pop()) {
                let entry = match target {
                    Flow::Parent => None,
                    Flow::Region(index) => op.region_at(ir, index).entry(ir),
                };
                if entry.is_none() && target != Flow::Parent {
                    if skipped.insert(target) {
                        later.extend(parent.all_targets(ir, target));
                    }
                    continue;
                }
                let inputs = parent.inputs(ir, target);
                if let Some(arguments) = entry.map(|entry| entry.arguments(ir)) {
                    arguments.slice(0..arguments.len() - inputs.len()).for_each(|own| self.unseen(own));
                }
                if gives_values {
                    self.pass(operands.clone(), inputs);
                }
                let to = entry.map_or_else(|| Point::after(ir, op), |entry| Point::start_of(ir, entry));
                self.edge(Some((from, to)), entry, choice_of(first));
            }
        }
        if let Some((_, range)) = operands {
            self.is_passed[range].fill(true);
        }
        let exit = if let Point::End(block) = from { block.terminator(ir) } else { None };
        self.gate(Decision::Regions(parent, source, exit.unwrap_or(op)));
    }

    /// Links some operands of an op to the values that receive them, if they match.
    fn pass(&mut self, operands: Option<(Op, Range<usize>)>, inputs: crate::Values<'_>) {
        let (ir, numbering) = (self.ir, self.numbering);
        match operands.map(|(op, range)| op.operands(ir).slice(range)) {
            Some(operands) if operands.types().eq(inputs.types()) => {
                operands.zip(inputs).for_each(|(from, to)| self.link(numbering.cell(from), numbering.cell(to)));
            }
            operands => {
                operands.into_iter().flatten().for_each(|operand| self.link(numbering.cell(operand), NONE));
                inputs.for_each(|input| self.unseen(input));
            }
        }
    }

    fn link(&mut self, from: u32, to: u32) {
        self.part.links.push(Link { from, to, unseen: None });
    }

    fn unseen(&mut self, value: Value) {
        self.part.links.push(Link { from: NONE, to: self.numbering.cell(value), unseen: Some(value) });
    }

    /// Makes an edge of the links that have none yet.
    fn edge(&mut self, ends: Option<(Point, Point)>, enters: Option<Block>, choice: u32) {
        let links = self.part.edges.last().map_or(0, |edge| edge.links.end)..self.part.links.len() as u32;
        self.part.edges.push(Edge { ends, enters, choice, links });
    }

    /// Makes a gate of the edges that have none yet, if there are any.
    fn gate(&mut self, decision: Decision) {
        let edges = self.part.gates.last().map_or(0, |gate| gate.edges.end)..self.part.edges.len() as u32;
        if !edges.is_empty() {
            self.part.gates.push(Gate { decision, edges });
        }
    }
}
