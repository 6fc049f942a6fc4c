//! Analyses with one fact for each value.

use std::cell::RefCell;
use std::sync::Arc;

use super::engine::{Rules, solve};
use super::graph::{Graph, Numbering, Role};
use super::{Lattice, Patience, Solver};
use crate::{Ir, Op, Value};

/// An analysis whose facts move from operands to results.
#[doc(alias = "SparseForwardDataFlowAnalysis")]
pub trait SparseForward {
    /// What is known of a value.
    type Fact: Lattice;

    /// Raises the facts of the results of a plain op: one that is not a call or a terminator, and runs no regions.
    fn transfer(&self, ir: &Ir, op: Op, facts: &mut Facts<'_, Self::Fact>);

    /// Sees each op that is not plain, to add to what the solver passes on. Here a fact can depend on a condition.
    fn control(&self, ir: &Ir, op: Op, facts: &mut Facts<'_, Self::Fact>) {
        let _ = (ir, op, facts);
    }

    /// The fact of a value whose source the solver cannot see, such as a public function's argument or a loop's
    /// counter.
    fn unseen(&self, ir: &Ir, value: Value) -> Self::Fact {
        let _ = (ir, value);
        Self::Fact::unknown()
    }
}

/// An analysis whose facts move from results to operands. An operand that a call, a terminator or an op with regions
/// uses itself, or passes to where the solver cannot see, is unknown.
#[doc(alias = "SparseBackwardDataFlowAnalysis")]
pub trait SparseBackward {
    /// What is known of a value's uses.
    type Fact: Lattice;

    /// Raises the facts of the operands of a plain op: one that is not a call or a terminator, and runs no regions.
    fn transfer(&self, ir: &Ir, op: Op, facts: &mut Facts<'_, Self::Fact>);

    /// Sees each op that is not plain, to add to what the solver passes on.
    fn control(&self, ir: &Ir, op: Op, facts: &mut Facts<'_, Self::Fact>) {
        let _ = (ir, op, facts);
    }
}

/// The facts so far. An op may read and raise those of any values, and is visited again when one that it read rises.
pub struct Facts<'a, F> {
    numbering: &'a Numbering,
    cells: Vec<F>,
    /// By cell: how often it has risen.
    rises: Vec<u8>,
    unknown: F,
    read: RefCell<Vec<u32>>,
    raised: Vec<u32>,
}

impl<'a, F: Lattice> Facts<'a, F> {
    /// The fact of `value`.
    #[inline]
    pub fn get(&self, value: Value) -> &F {
        self.read(self.numbering.cell(value))
    }

    /// Raises the fact of `value` to cover `fact`.
    #[inline]
    pub fn join(&mut self, value: Value, fact: &F) {
        self.raise(self.numbering.cell(value), fact, Patience::Long);
    }

    /// The fact of `value`, without another visit when it rises.
    #[inline]
    pub(crate) fn peek(&self, value: Value) -> &F {
        self.cells.get(self.numbering.cell(value) as usize).unwrap_or(&self.unknown)
    }

    pub(super) fn new(numbering: &'a Numbering) -> Self {
        let cells = vec![F::bottom(); numbering.total.cells as usize];
        let rises = vec![0; cells.len()];
        Self { numbering, cells, rises, unknown: F::unknown(), read: RefCell::default(), raised: Vec::new() }
    }

    #[inline]
    pub(super) fn read(&self, cell: u32) -> &F {
        let fact = self.cells.get(cell as usize).unwrap_or(&self.unknown);
        if *fact != self.unknown {
            self.read.borrow_mut().push(cell);
        }
        fact
    }

    #[inline]
    pub(super) fn raise(&mut self, cell: u32, fact: &F, patience: Patience) {
        if let Some(held) = self.cells.get_mut(cell as usize)
            && patience.raise(held, fact, &mut self.rises[cell as usize])
        {
            self.raised.push(cell);
        }
    }

    #[inline]
    pub(super) fn take_read(&mut self) -> Option<u32> {
        self.read.get_mut().pop()
    }

    #[inline]
    pub(super) fn take_raised(&mut self) -> Option<u32> {
        self.raised.pop()
    }

    pub(super) fn finish(self, graph: Arc<Graph>) -> ValueFacts<F> {
        ValueFacts { graph, cells: self.cells, unknown: self.unknown }
    }
}

impl<F> std::fmt::Debug for Facts<'_, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Facts").finish_non_exhaustive()
    }
}

/// What a sparse analysis found.
pub struct ValueFacts<F> {
    graph: Arc<Graph>,
    cells: Vec<F>,
    unknown: F,
}

impl<F> ValueFacts<F> {
    /// The fact of a value. It is unknown unless the value was inside the root when that was analysed.
    #[inline]
    pub fn get(&self, value: Value) -> &F {
        self.cells.get(self.graph.numbering.cell(value) as usize).unwrap_or(&self.unknown)
    }
}

impl<F> std::fmt::Debug for ValueFacts<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ValueFacts").finish_non_exhaustive()
    }
}

impl Solver {
    /// Finds a fact for each value, from where it comes.
    pub fn sparse_forward<A: SparseForward>(&self, ir: &Ir, analysis: &A) -> ValueFacts<A::Fact> {
        solve(ir, self.reachability.graph(), &Forward(analysis), Some(self.reachability.open_edges())).0
    }

    /// Finds a fact for each value, from where it goes.
    pub fn sparse_backward<A: SparseBackward>(&self, ir: &Ir, analysis: &A) -> ValueFacts<A::Fact> {
        solve(ir, self.reachability.graph(), &Backward(analysis), Some(self.reachability.open_edges())).0
    }
}

struct Forward<'a, A>(&'a A);

impl<A: SparseForward> Rules for Forward<'_, A> {
    type Fact = A::Fact;

    fn visit(&self, ir: &Ir, op: Op, role: Role, facts: &mut Facts<'_, A::Fact>) {
        if role == Role::Plain { self.0.transfer(ir, op, facts) } else { self.0.control(ir, op, facts) }
    }

    fn unseen(&self, ir: &Ir, value: Value, _: &Facts<'_, A::Fact>) -> A::Fact {
        self.0.unseen(ir, value)
    }
}

struct Backward<'a, A>(&'a A);

impl<A: SparseBackward> Rules for Backward<'_, A> {
    type Fact = A::Fact;

    const IS_BACKWARD: bool = true;

    fn visit(&self, ir: &Ir, op: Op, role: Role, facts: &mut Facts<'_, A::Fact>) {
        if role == Role::Plain { self.0.transfer(ir, op, facts) } else { self.0.control(ir, op, facts) }
    }
}
