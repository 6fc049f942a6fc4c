//! The dependences of values: on operands, on what edges pass, and on calls.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::UniformityAnalysis;
use super::acyclic::Acyclic;
use super::control::Control;
use super::dependences::{Cell, Dependences, Kind};
use super::flow::{Chooser, ENTRY, FlowGraph, has_inner_flow};
use super::memory::{Memory, Touch, pointer};
use super::report::Reason;
use crate::analysis::dataflow::Solver;
use crate::analysis::dataflow::graph::{Edge, Graph, Link, Point, Role};
use crate::analysis::{CallGraph, DataLayout};
use crate::interfaces::{AnyBranch, AnyCall, AnyCollective, AnyFunction, AnyPointerOrigin, AnyRegionBranch};
use crate::interfaces::{AnyUniformOpInterface, AnyView, Callee, EffectKind, Origin, Uniformity};
use crate::ir::unit::NONE;
use crate::traits::flag;
use crate::{Block, Ir, Op, Value};

struct Builder<'a> {
    ir: &'a Ir,
    solver: &'a Solver,
    graph: &'a Graph,
    cells: Dependences,
    memory: Memory,
    /// By op: its node while its function is being read, and then the cell of its control.
    controls: Vec<Cell>,
    /// By value: the node that makes it, or an earlier one that could.
    homes: Vec<u32>,
    /// For each op with a body: the control under which it is entered.
    entries: HashMap<Op, Cell>,
    /// The control of all calls through values.
    indirect_calls: Cell,
}

/// What is known of one function.
pub(super) struct Body {
    number: u32,
    pub(super) control: Control,
    pub(super) layout: DataLayout,
}

pub(super) fn analyse(ir: &Ir, root: Op, solver: &Solver) -> UniformityAnalysis {
    let (graph, mut cells) = (solver.reachability().graph(), Dependences::default());
    let total = graph.numbering.total;
    // A value's cell has the number that the solver gives it.
    cells.add_cells(total.cells as usize);
    let mut builder = Builder {
        ir,
        solver,
        graph,
        memory: Memory::new(total.cells as usize),
        controls: vec![NONE; total.ops as usize],
        homes: vec![NONE; total.cells as usize],
        entries: graph.owners.iter().map(|&(owner, _)| (owner, cells.add_cells(1))).collect(),
        indirect_calls: cells.add_cells(1),
        cells,
    };
    builder.enter_from_outside(root);
    let bodies: Vec<_> =
        graph.owners.iter().zip(0..).map(|(&(owner, _), number)| builder.body(owner, number)).collect();
    let Builder { mut cells, mut memory, controls, homes, .. } = builder;
    memory.finish(ir, solver, &bodies, &homes, &mut cells);
    let has_level = homes.iter().zip(0..).map(|(&home, cell)| home != NONE && !memory.is_private(cell)).collect();
    let collectives = root.walk(ir).filter_map(|op| op.interface(ir)).collect();
    UniformityAnalysis { graph: Arc::clone(graph), levels: cells.solve(), has_level, controls, collectives }
}

impl Builder<'_> {
    fn cell(&self, value: Value) -> Cell {
        self.graph.numbering.cell(value)
    }

    /// Gives the arguments of each function what callers that cannot be seen may pass.
    fn enter_from_outside(&mut self, root: Op) {
        let (ir, graph, calls) = (self.ir, self.graph, CallGraph::new(self.ir, root));
        let is_kernel = |op: Op| op.interface::<AnyUniformOpInterface>(ir).is_some_and(|op| op.starts_threads(ir));
        let kernels = graph.owners.iter().filter(|(owner, _)| is_kernel(*owner));
        let kernel_tables: HashSet<_> = kernels.filter_map(|(kernel, _)| kernel.parent_op(ir)).collect();
        let mut followed = HashMap::<Op, usize>::new();
        for callee in graph.edges.iter().filter_map(|edge| Some(call_along(ir, edge)?.1.parent_op(ir))) {
            *followed.entry(callee).or_default() += 1;
        }
        for &(owner, gate) in &graph.owners {
            let is_listed = calls.index(owner).is_some();
            if is_listed && !is_kernel(owner) && calls.is_address_taken(owner) {
                self.cells.add(self.indirect_calls, self.entries[&owner]);
            }
            let has_no_other_callers = is_listed
                && !is_kernel(owner)
                && owner.parent_op(ir).is_some_and(|table| kernel_tables.contains(&table))
                && calls.reference_count(owner) == followed.get(&owner).copied().unwrap_or(0);
            if has_no_other_callers {
                continue;
            }
            let edges = self.solver.reachability().open_edges_of(gate);
            for link in edges.flat_map(|(_, edge)| graph.links_of(edge)) {
                let Some(value) = link.unseen else {
                    self.memory.mark(link.from, pointer::ESCAPES);
                    continue;
                };
                let described = self.describer(value).filter(|&op| Op::from(op) == owner);
                let level = described.map_or(Uniformity::None, |op| op.uniformity(ir, value));
                if described.is_some_and(|op| op.is_thread_private(ir, value)) {
                    self.memory.add_private(link.to, value);
                } else {
                    self.cells.limit_argument(link.to, level, Reason::Source(value, level));
                    self.memory.add_shared(link.to, level);
                }
            }
        }
    }

    fn body(&mut self, owner: Op, number: u32) -> Body {
        let (ir, graph) = (self.ir, self.graph);
        let mut flow = FlowGraph::new(ir, self.solver.reachability(), owner, &mut self.controls);
        let acyclic = Acyclic::new(&mut flow);
        let function = owner.interface::<AnyFunction>(ir);
        let returns_values = function.is_some_and(|function| !function.result_types(ir).is_empty());
        let condition = |chooser, cells: &mut Dependences| condition_of(ir, graph, chooser, cells);
        let control = Control::new(acyclic, self.entries[&owner], returns_values, &mut self.cells, condition);
        for (index, argument) in
            function.and_then(|op| op.body(ir).entry(ir)).iter().flat_map(|entry| entry.arguments(ir)).enumerate()
        {
            self.cells.mark_parameter(self.cell(argument), index);
        }
        let node_of = |node: u32| control.graph.numbers[node as usize];
        flow.blocks.sort_by_key(|&(_, start, _)| node_of(start));
        for &(block, start, _) in &flow.blocks {
            self.place(block.arguments(ir), node_of(start), &control);
            for op in block.ops(ir) {
                let node = &mut self.controls[graph.numbering.op(op) as usize];
                let after = *node + u32::from(has_inner_flow(ir, op));
                *node = node_of(*node);
                self.place(op.results(ir), node_of(after), &control);
            }
        }
        let body = Body { number, control, layout: DataLayout::of(ir, owner) };
        let control = &body.control;
        for &(block, ..) in &flow.blocks {
            for op in block.ops(ir) {
                let node = self.controls[graph.numbering.op(op) as usize];
                if node != NONE {
                    self.controls[graph.numbering.op(op) as usize] = control.at(node);
                    self.op(op, node, &body);
                }
            }
            self.edges_in(block, control);
        }
        (0..control.graph.node_count()).for_each(|node| self.merge_at(node, control));
        body
    }

    fn place(&mut self, values: impl Iterator<Item = Value>, node: u32, control: &Control) {
        for cell in values.filter(|_| node != NONE).map(|value| self.graph.numbering.cell(value)) {
            self.homes[cell as usize] = node;
            self.cells.add(control.tangle_at(node), cell);
        }
    }

    /// Makes `to` differ among the threads that come to `node` with `from` as different trips of a loop left it.
    fn carry_out_of_loops(&mut self, from: Cell, node: u32, to: Cell, control: &Control) {
        let home = Some(self.homes[from as usize]).filter(|&home| home != NONE).unwrap_or(ENTRY);
        self.cells.add(control.between(home, node), to);
    }

    fn op(&mut self, op: Op, node: u32, body: &Body) {
        let (ir, role) = (self.ir, self.graph.role(op));
        for operand in own_operands(ir, self.graph, op) {
            self.carry_out_of_loops(self.cell(operand), node, self.cell(operand), &body.control);
        }
        if let Some(call) = op.interface::<AnyCall>(ir).filter(|_| role == Role::Opaque) {
            return self.unfollowed_call(call, body.control.at(node));
        }
        let effects = op.own_effects(ir);
        let is_own = |value: Value| value.defining_op(ir) == Some(op);
        let reached = effects.iter().flat_map(|effects| effects.iter()).filter_map(|effect| {
            let is_access = matches!(effect.kind(), EffectKind::Read | EffectKind::Write);
            Some((effect.target().filter(|&target| is_access && !is_own(target))?, effect.kind() == EffectKind::Write))
        });
        let only_reads =
            effects.as_ref().is_some_and(|all| reached.clone().filter(|(_, writes)| !writes).count() == all.len());
        let inputs = match (reached.clone().next(), op.results(ir).len()) {
            (None, 0) => NONE,
            (None, 1) => self.cell(op.result_at(ir, 0)),
            _ => self.cells.add_cells(1),
        };
        let described = op.interface::<AnyUniformOpInterface>(ir);
        if inputs != NONE && role == Role::Plain && (described.is_none() || reached.clone().next().is_some()) {
            op.operands(ir).for_each(|operand| self.cells.add(self.cell(operand), inputs));
        }
        let is_update =
            !op.results(ir).is_empty() || effects.iter().flat_map(|all| all.iter()).any(|one| one.target().is_none());
        for (target, writes) in reached {
            let cell = self.cell(target);
            self.memory.touches.push(Touch { op, pointer: target, cell, inputs, writes, body: body.number, node });
            if writes && is_update {
                self.memory.mark(cell, pointer::UPDATED);
                self.cells.limit(inputs, Uniformity::None, Reason::Update(op));
            }
        }
        if role == Role::Plain {
            self.find_escapes(op);
            let is_function_of_inputs = only_reads
                && (!op.operands(ir).is_empty() || op.has(ir, flag::CONSTANT))
                && !op.has(ir, flag::CONVERGENT)
                && op.interface::<AnyCollective>(ir).is_none();
            op.results(ir).for_each(|result| self.result(op, result, inputs, is_function_of_inputs, &body.layout));
            // Such a result is the same on each trip of a loop that makes none of the operands.
            if is_function_of_inputs
                && op.has(ir, flag::NO_EFFECTS)
                && op.interface::<AnyUniformOpInterface>(ir).is_none()
            {
                let latest = op.operands(ir).map(|operand| self.homes[self.cell(operand) as usize]).max();
                for cell in op.results(ir).map(|result| self.graph.numbering.cell(result)) {
                    self.homes[cell as usize] = latest.unwrap_or(ENTRY).min(node);
                }
            }
        }
    }

    fn result(&mut self, op: Op, result: Value, inputs: Cell, is_function_of_inputs: bool, layout: &DataLayout) {
        let (ir, cell) = (self.ir, self.cell(result));
        if inputs != cell {
            self.cells.add(inputs, cell);
        }
        let source = op.interface::<AnyView>(ir).and_then(|view| view.view_source(ir, result));
        let origin =
            op.interface::<AnyPointerOrigin>(ir).filter(|_| source.is_none()).and_then(|op| op.origin(ir, layout));
        match (source, origin) {
            (Some(source), _) => self.memory.add_view(cell, self.cell(source)),
            (_, Some(Origin::Global(variable))) => self.memory.add_address_of(cell, variable),
            _ => {}
        }
        if op.interface::<AnyUniformOpInterface>(ir).is_some() {
            self.provide(result);
        } else if origin == Some(Origin::Local) {
            self.memory.add_private(cell, result);
        } else if !is_function_of_inputs {
            self.provide(result);
        } else if source.is_none() {
            self.memory.mark(cell, pointer::UNKNOWN);
        }
    }

    /// The op that makes `value` and says how uniform it is.
    fn describer(&self, value: Value) -> Option<AnyUniformOpInterface> {
        let ir = self.ir;
        let parent = || Some(value.argument_of(ir).filter(|block| block.is_entry(ir))?.parent_op(ir));
        value.defining_op(ir).or_else(parent)?.interface(ir)
    }

    /// Sets the level of a value that is neither passed in nor computed from operands alone.
    fn provide(&mut self, value: Value) {
        let (ir, cell, described) = (self.ir, self.cell(value), self.describer(value));
        if let Some(op) = described {
            let operands = op.operands(ir).enumerate().filter(|&(index, _)| op.depends_on(ir, value, index));
            operands.for_each(|(_, operand)| self.cells.add(self.cell(operand), cell));
            if op.is_thread_private(ir, value) {
                return self.memory.add_private(cell, value);
            }
        }
        let level = described.map_or(Uniformity::None, |op| op.uniformity(ir, value));
        self.cells.limit(cell, level, Reason::Source(value, level));
        self.memory.add_shared(cell, level);
    }

    fn find_escapes(&mut self, op: Op) {
        let (ir, access, view) = (self.ir, op.as_access(self.ir), op.interface::<AnyView>(self.ir));
        if let Some(access) = access {
            return self.memory.mark(self.cell(access.value()), if access.is_store() { pointer::ESCAPES } else { 0 });
        }
        if op.role_for_pointers(ir).is_none() {
            let viewed: HashSet<_> = op.results(ir).filter_map(|result| view?.view_source(ir, result)).collect();
            let kept = op.operands(ir).filter(|operand| !viewed.contains(operand));
            kept.for_each(|operand| self.memory.mark(self.cell(operand), pointer::ESCAPES));
        }
    }

    fn unfollowed_call(&mut self, call: AnyCall, control: Cell) {
        let reason = Some(Reason::Call(call.into()));
        let entry = match call.called(self.ir) {
            Callee::Symbol(_) => call.resolve(self.ir).and_then(|callee| self.entries.get(&callee).copied()),
            Callee::Value(callee) => {
                self.cells.add_with(self.cell(callee), self.indirect_calls, Kind::Across, reason);
                Some(self.indirect_calls)
            }
        };
        entry.into_iter().for_each(|entry| self.cells.add_with(control, entry, Kind::Across, reason));
    }

    fn edges_in(&mut self, block: Block, control: &Control) {
        let (ir, graph, mut last_call) = (self.ir, self.graph, None::<AnyCall>);
        for (_, edge) in self.solver.reachability().open_edges_in(block) {
            let (links, call) = (graph.links_of(edge), call_along(ir, edge));
            for link in links {
                self.link(link, edge, call.map(|(call, _)| call.into()), control);
            }
            if let Some((call, entry)) = call {
                let site = self.controls[graph.numbering.op(call.into()) as usize];
                let reason = Some(Reason::Call(call.into()));
                self.cells.add_with(site, self.entries[&entry.parent_op(ir)], Kind::Across, reason);
            } else if let (Some(call), Some((Point::Return(_), _))) = (last_call, edge.ends) {
                let arguments = call.operands(ir).slice(call.argument_operands(ir));
                let arguments = arguments.map(|argument| graph.numbering.cell(argument));
                let results = links.iter().map(|link| (link.from, link.to));
                self.cells.add_call(arguments, results, Reason::Result(call.into()));
            }
            last_call = call.map(|(call, _)| call);
        }
    }

    fn link(&mut self, link: &Link, edge: &Edge, call: Option<Op>, control: &Control) {
        let (ir, Link { from, to, unseen }) = (self.ir, *link);
        match (unseen, edge.ends) {
            (Some(value), _) => self.provide(value),
            _ if to == NONE => self.memory.mark(from, pointer::ESCAPES),
            (_, Some((Point::End(block), _))) if from == NONE => {
                let exit = block.last_op(ir).unwrap_or_else(|| block.parent_op(ir));
                self.cells.limit(to, Uniformity::None, Reason::Unknown(exit));
                self.memory.mark(to, pointer::UNKNOWN);
            }
            (_, Some((Point::Return(_), _))) => self.memory.add_link(from, to),
            _ if call.is_some() => {
                self.cells.add_with(from, to, Kind::Argument, call.map(Reason::Argument));
                self.memory.add_link(from, to);
            }
            _ => {
                // What a function returns has no home.
                let node = self.homes[to as usize].min(control.graph.node_count() - 1);
                self.carry_out_of_loops(from, node, to, control);
                self.cells.add(from, to);
                self.memory.add_link(from, to);
            }
        }
    }

    /// Makes each value that edges pass into a node depend on the choice among those edges.
    fn merge_at(&mut self, node: u32, control: &Control) {
        let (graph, arrivals) = (self.graph, control.arrivals(node));
        if arrivals.len() < 2 {
            return;
        }
        let lists = arrivals.iter().map(|arrival| graph.edges.get(arrival.passes as usize));
        let lists: Vec<_> = lists.map(|edge| edge.map_or(&[][..], |edge| graph.links_of(edge))).collect();
        for (position, link) in lists.iter().max_by_key(|links| links.len()).into_iter().copied().flatten().enumerate()
        {
            let passed =
                |links: &&[Link]| links.get(position).filter(|other| other.to == link.to).map(|link| link.from);
            if link.to != NONE {
                let choice = control.choice_among(node, &lists.iter().map(passed).collect::<Vec<_>>(), &mut self.cells);
                self.cells.add(choice, link.to);
            }
        }
    }
}

/// The call, and its callee's entry, if that is what `edge` joins.
fn call_along(ir: &Ir, edge: &Edge) -> Option<(AnyCall, Block)> {
    let (Point::Inside(op), _) = edge.ends? else { return None };
    op.interface(ir).filter(|_| !has_inner_flow(ir, op)).zip(edge.enters)
}

/// The operands that `op` does more with than pass them on to a block, or out of a region.
fn own_operands<'a>(ir: &'a Ir, graph: &Graph, op: Op) -> impl Iterator<Item = Value> + use<'a> {
    let mut passed = Vec::new();
    if graph.role(op) == Role::Terminator {
        passed = op.interface::<AnyBranch>(ir).map(|branch| branch.successor_operands(ir)).unwrap_or_default();
        passed.extend(op.exit_range(ir));
    } else if graph.role(op) == Role::Followed {
        passed.extend(op.interface::<AnyRegionBranch>(ir).map(|parent| parent.entry_operands(ir)));
    }
    let mut is_passed = vec![false; if passed.is_empty() { 0 } else { op.operands(ir).len() }];
    passed.into_iter().for_each(|range| is_passed[range].fill(true));
    op.operands(ir).enumerate().filter(move |&(index, _)| is_passed.get(index) != Some(&true)).map(|(_, value)| value)
}

/// What a chooser goes by, and the op to name for it.
fn condition_of(ir: &Ir, graph: &Graph, chooser: Chooser, cells: &mut Dependences) -> Option<(Cell, Op)> {
    let (mut op, mut operands) = match chooser {
        Chooser::Nothing => return None,
        Chooser::Unknown(op) => (op, Vec::new()),
        Chooser::Operands(op) => (op, own_operands(ir, graph, op).collect()),
    };
    // The exit of a counted loop goes by the loop's operands.
    if matches!(chooser, Chooser::Operands(_))
        && op.exit_range(ir).is_some()
        && let Some(parent) = op.parent_op(ir).filter(|&parent| has_inner_flow(ir, parent))
    {
        op = if operands.is_empty() { parent } else { op };
        operands.extend(own_operands(ir, graph, parent));
    }
    if operands.is_empty() || op.own_effects(ir).is_some_and(|effects| !effects.is_empty()) {
        let unknown = cells.add_cells(1);
        cells.limit(unknown, Uniformity::None, Reason::Unknown(op));
        return Some((unknown, op));
    }
    Some((cells.least(operands.into_iter().map(|operand| graph.numbering.cell(operand))), op))
}
