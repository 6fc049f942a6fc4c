//! Which functions call which.

use std::ops::Range;

use hashbrown::HashMap;

use crate::interfaces::{AnyCall, AnyFunction, Callee};
use crate::ir::{Descendants, Referrers};
use crate::pass::Analysis;
use crate::{Ir, Op, SymbolTable};

#[derive(Debug, Default)]
struct Node {
    callees: Vec<usize>,
    references: usize,
    is_address_taken: bool,
    component: usize,
}

/// The direct calls among the functions inside an op: those that are in a symbol table, and not in another function.
///
/// A method that takes a function panics if it is not one of [`Self::functions`].
#[derive(Debug, Default)]
pub struct CallGraph {
    functions: Vec<AnyFunction>,
    indices: HashMap<Op, usize>,
    nodes: Vec<Node>,
    /// The functions again, with the members of each component together.
    bottom_up: Vec<AnyFunction>,
    components: Vec<Range<usize>>,
}

impl CallGraph {
    /// The graph of what is inside `root`. It takes linear time.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        let (root, mut graph) = (root.into(), Self::default());
        let mut ops = Descendants::of_op(ir, root);
        while let Some(op) = ops.next() {
            let Some(function) = op.interface::<AnyFunction>(ir) else { continue };
            ops.skip_inside();
            if op.parent_op(ir).is_some_and(|parent| SymbolTable::of(ir, parent).is_some()) {
                graph.indices.insert(op, graph.functions.len());
                graph.functions.push(function);
                graph.nodes.push(Node::default());
            }
        }
        graph.connect(ir, root);
        graph.find_components();
        graph
    }

    fn connect(&mut self, ir: &Ir, root: Op) {
        let (referrers, mut pending) = (Referrers::of(ir, root), vec![(root, SymbolTable::around(ir, root), None)]);
        while let Some((op, table, owner)) = pending.pop() {
            let owner: Option<usize> = owner.or_else(|| self.index(op));
            let own_table = SymbolTable::of(ir, op);
            let mut called = op.interface::<AnyCall>(ir).map(|call| call.called(ir));
            for reference in op.symbol_references(ir) {
                let is_call = called.take_if(|called| *called == Callee::Symbol(reference)).is_some();
                // A table's own attributes may mean a symbol inside it or beside it.
                for table in table.into_iter().chain(own_table) {
                    let Some(target) = table.resolve(ir, reference).and_then(|op| self.indices.get(&op)) else {
                        continue;
                    };
                    self.nodes[*target].references += 1;
                    match owner.filter(|_| is_call) {
                        Some(caller) => self.nodes[caller].callees.push(*target),
                        None => self.nodes[*target].is_address_taken |= !is_call,
                    }
                }
            }
            referrers.inside(ir, op, |op| pending.push((op, own_table.or(table), owner)));
        }
        for node in &mut self.nodes {
            node.callees.sort_unstable();
            node.callees.dedup();
        }
    }

    /// Tarjan's algorithm, which finishes a component after all those that it calls.
    fn find_components(&mut self) {
        const UNSEEN: usize = 0;
        const FINISHED: usize = usize::MAX;
        // A function's number is its height on `open`. Each step of the path holds the lowest number that it reaches.
        let mut numbers = vec![UNSEEN; self.nodes.len()];
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for start in 0..self.nodes.len() {
            path.extend((numbers[start] == UNSEEN).then_some((start, 0, FINISHED)));
            while let Some((node, edge, lowest)) = path.pop() {
                if edge == 0 {
                    open.push(node);
                    numbers[node] = open.len();
                }
                if let Some(&callee) = self.nodes[node].callees.get(edge) {
                    match numbers[callee] {
                        UNSEEN => path.extend([(node, edge + 1, lowest), (callee, 0, FINISHED)]),
                        number => path.push((node, edge + 1, lowest.min(number))),
                    }
                } else if lowest >= numbers[node] {
                    let first = self.bottom_up.len();
                    for member in open.drain(numbers[node] - 1..) {
                        numbers[member] = FINISHED;
                        self.nodes[member].component = self.components.len();
                        self.bottom_up.push(self.functions[member]);
                    }
                    self.components.push(first..self.bottom_up.len());
                } else if let Some(caller) = path.last_mut() {
                    caller.2 = caller.2.min(lowest);
                }
            }
        }
    }

    /// The functions and declarations, in source order.
    pub fn functions(&self) -> &[AnyFunction] {
        &self.functions
    }

    /// Where an op is in [`Self::functions`], if it is there.
    pub fn index(&self, op: impl Into<Op>) -> Option<usize> {
        self.indices.get(&op.into()).copied()
    }

    #[track_caller]
    fn node(&self, function: impl Into<Op>) -> &Node {
        &self.nodes[self.index(function).expect("the op is not a function of this call graph")]
    }

    /// The functions that `function` calls by name, each once, in source order.
    #[track_caller]
    pub fn callees(&self, function: impl Into<Op>) -> impl Iterator<Item = AnyFunction> {
        self.node(function).callees.iter().map(|&callee| self.functions[callee])
    }

    /// Whether something refers to `function` other than to call it. See also [`Op::is_visible_outside`].
    #[track_caller]
    pub fn is_address_taken(&self, function: impl Into<Op>) -> bool {
        self.node(function).is_address_taken
    }

    /// How many references to `function` there are, calls included.
    #[track_caller]
    pub fn reference_count(&self, function: impl Into<Op>) -> usize {
        self.node(function).references
    }

    /// Whether direct calls lead from `function` back to it.
    #[track_caller]
    pub fn is_recursive(&self, function: impl Into<Op>) -> bool {
        let node = self.node(function);
        node.callees.iter().any(|&callee| self.nodes[callee].component == node.component)
    }

    /// The largest groups of functions in which each leads to every other, callees before their callers.
    #[doc(alias = "scc")]
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[AnyFunction]> + ExactSizeIterator {
        self.components.iter().map(|range| &self.bottom_up[range.clone()])
    }

    /// Where the group that holds `function` is in [`Self::components`].
    #[track_caller]
    pub fn component_index(&self, function: impl Into<Op>) -> usize {
        self.node(function).component
    }
}

impl Analysis for CallGraph {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}
