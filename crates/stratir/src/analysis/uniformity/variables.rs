//! Following what a private variable holds from point to point, as if it had been promoted to values.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::control::Control;
use super::dependences::{Cell, Dependences, Kind};
use super::memory::Touch;
use super::report::Reason;
use super::values::Body;
use crate::analysis::DataLayout;
use crate::interfaces::{AnyPointerOrigin, AnyView, FoldContext, Origin};
use crate::ir::unit::NONE;
use crate::{Ir, Op, Type, Value, with_stack};

/// How many views are followed from a pointer toward its variable.
const LONGEST_PATH: usize = 16;

/// An access, with the fields and elements that lead to it from the outside in. One that is not constant is `None`.
struct Access<'a> {
    touch: &'a Touch,
    path: SmallVec<[Option<i64>; 2]>,
    /// What it reads or writes, if it is plain.
    ty: Option<Type>,
}

impl<'a> Access<'a> {
    fn new(ir: &Ir, touch: &'a Touch, layout: &DataLayout) -> Self {
        let constant = |value: Value| FoldContext::new(ir).int(value)?.to_i64();
        let (plain, mut pointer, mut path) = (touch.op.as_access(ir), touch.pointer, SmallVec::new());
        if let Some(plain) = &plain {
            let indices = touch.op.operands(ir).slice(plain.indices()).rev();
            path.extend(indices.map(|index| constant(index).filter(|_| !plain.elements_overlap())));
        }
        for views in 0..=LONGEST_PATH {
            let view = pointer.defining_op(ir).and_then(|op| op.interface::<AnyView>(ir));
            let Some((view, source)) = view.and_then(|view| Some((view, view.view_source(ir, pointer)?))) else {
                break;
            };
            let origin = view.interface::<AnyPointerOrigin>(ir).filter(|_| views < LONGEST_PATH);
            path.push(match origin.and_then(|view| view.origin(ir, layout)) {
                Some(Origin::Field(number)) => number.try_into().ok(),
                Some(Origin::Element(position)) => constant(view.operand(ir, position)),
                _ => None,
            });
            pointer = source;
        }
        path.reverse();
        Self { touch, path, ty: plain.map(|plain| plain.value().ty(ir)) }
    }
}

/// Makes each read of a variable that is declared at the node `home` depend on the writes that reach it. Parts that
/// every access tells apart are followed apart. It gives up when the budget is spent.
pub(super) fn follow_variable(
    ir: &Ir,
    touches: &[Touch],
    home: u32,
    Body { control, layout, .. }: &Body,
    budget: &mut usize,
    cells: &mut Dependences,
) -> Option<()> {
    let mut accesses: Vec<_> = touches.iter().map(|touch| Access::new(ir, touch, layout)).collect();
    let known = accesses.iter().map(|access| access.path.iter().take_while(|step| step.is_some()).count()).min()?;
    accesses.sort_by(|a, b| a.path[..known].cmp(&b.path[..known]));
    for accesses in accesses.chunk_by(|a, b| a.path[..known] == b.path[..known]) {
        let is_whole =
            |access: &Access<'_>| access.path.len() == known && access.ty.is_some() && access.ty == accesses[0].ty;
        let writes_replace = accesses.iter().all(is_whole);
        let mut writes = vec![(State { cell: NONE, node: home }, None)];
        for touch in accesses.iter().map(|access| access.touch).filter(|touch| touch.writes) {
            let state = State { cell: cells.add_cells(1), node: touch.node };
            cells.add_with(touch.inputs, state.cell, Kind::Within, Some(Reason::Store(touch.op)));
            writes.push((state, Some(touch.op)));
        }
        // In a graph region, a use can come before its declaration.
        writes.is_sorted_by_key(|(state, _)| state.node).then_some(())?;
        let (mut part, mut done) = (Part { control, cells, budget, writes, starts: HashMap::new() }, 0);
        for touch in accesses.iter().map(|access| access.touch) {
            let latest = part.writes[done].0;
            done += usize::from(touch.writes);
            if touch.writes && writes_replace {
                continue;
            }
            let held = if latest.node == touch.node { latest } else { part.at_start(touch.node)? };
            match touch.writes {
                true => part.pass(held, touch.node, part.writes[done].0.cell, None),
                false => part.pass(held, touch.node, touch.inputs, Some(Reason::Load(touch.op))),
            }
        }
    }
    Some(())
}

/// What a part holds, and the node since which it has.
#[derive(Clone, Copy, PartialEq)]
struct State {
    cell: Cell,
    node: u32,
}

struct Part<'a> {
    control: &'a Control,
    cells: &'a mut Dependences,
    budget: &'a mut usize,
    /// The declaration and then each write, in the order of their nodes.
    writes: Vec<(State, Option<Op>)>,
    starts: HashMap<u32, State>,
}

impl Part<'_> {
    fn pass(&mut self, state: State, node: u32, to: Cell, reason: Option<Reason>) {
        if state.cell != NONE {
            self.cells.add_with(state.cell, to, Kind::Within, reason);
            self.cells.add_with(self.control.between(state.node, node), to, Kind::Within, reason);
        }
    }

    fn writes_before(&self, node: u32) -> usize {
        self.writes.partition_point(|(state, _)| state.node < node)
    }

    fn at_end(&mut self, node: u32) -> Option<State> {
        match self.writes[..self.writes_before(node + 1)].last() {
            Some(&(state, _)) if state.node == node => Some(state),
            _ => with_stack(|| self.at_start(node)),
        }
    }

    fn at_start(&mut self, node: u32) -> Option<State> {
        let (control, graph, count) = (self.control, &self.control.graph, self.writes_before(node));
        *self.budget = self.budget.checked_sub(1)?;
        let Some(&(previous, last_write)) = self.writes[..count].last() else { return Some(self.writes[0].0) };
        let next = self.writes.get(count).map_or(NONE, |(state, _)| state.node);
        // Nothing changes from a dominator to here if no write lies between, or later in a loop that starts between.
        let lacks_next = |number: u32| !graph.loops[number as usize].contains(next);
        let inner = graph.loop_number(node);
        let shared = if lacks_next(inner) { graph.nest.parent(graph.nest.climb(inner, lacks_next)) } else { inner };
        let first = graph.loops[shared as usize].header.max(previous.node + 1);
        let node = graph.dominators.climb(node, |dominator| dominator >= first);
        if let Some(&state) = self.starts.get(&node) {
            return Some(state);
        }
        let around = graph.loop_around(node);
        if around.header == node && around.contains(next) {
            let state = State { cell: self.cells.add_cells(1), node };
            self.starts.insert(node, state);
            for source in [around.entrance, around.latch] {
                let incoming = self.at_end(source)?;
                self.pass(incoming, node, state.cell, None);
            }
            return Some(state);
        }
        *self.budget = self.budget.checked_sub(control.arrivals(node).len())?;
        let incoming =
            control.arrivals(node).iter().map(|edge| self.at_end(edge.source)).collect::<Option<Vec<_>>>()?;
        // A way round a loop may have led here again.
        let mut state = self.starts.get(&node).or(incoming.first()).copied().unwrap_or(self.writes[0].0);
        if !self.starts.contains_key(&node) && incoming.iter().any(|&other| other != state) {
            state = State { cell: self.cells.add_cells(1), node };
            incoming.iter().for_each(|&other| self.pass(other, node, state.cell, None));
            let values: Vec<_> = incoming.iter().map(|other| Some(other.cell)).collect();
            let choice = control.choice_among(node, &values, self.cells);
            self.cells.add_with(choice, state.cell, Kind::Within, last_write.map(Reason::PartialStore));
        }
        self.starts.insert(node, state);
        Some(state)
    }
}
