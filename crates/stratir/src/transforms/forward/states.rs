//! The states that memory goes through in a function, as a graph.

use smallvec::{SmallVec, smallvec};

use crate::analysis::alias::{Nesting, Touches, ordered_regions};
use crate::analysis::{AliasAnalysis, Dominance, Place};
use crate::{Block, Ir, Op, Region, with_stack};

/// How many states one search may look at.
const LONGEST_SEARCH: usize = 256;

/// The state that nothing is known about, and that no search gets past.
const UNKNOWN: usize = 0;

struct State {
    /// The op that makes it. A state without one joins those before it.
    writer: Option<Op>,
    before: SmallVec<[usize; 2]>,
    /// What the writer does, once that was asked.
    touches: Option<Box<Touches>>,
    last_search: usize,
}

/// A step of a walk of the dominator tree.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The steps up to the matching [`Self::Leave`] dominate nothing after it.
    Enter,
    Leave,
    /// A plain load or store, and the states before and after it.
    Access(Op, usize, usize),
}

pub(super) struct States<'a> {
    aliases: &'a AliasAnalysis,
    dominance: &'a Dominance,
    states: Vec<State>,
    steps: Vec<Step>,
    writer_count: usize,
    search_count: usize,
    pending: Vec<usize>,
}

impl<'a> States<'a> {
    pub(super) fn build(ir: &Ir, aliases: &'a AliasAnalysis, dominance: &'a Dominance, unit: Op) -> (Self, Vec<Step>) {
        let (states, steps, pending) = Default::default();
        let mut graph = Self { aliases, dominance, states, steps, writer_count: 0, search_count: 0, pending };
        graph.add(None, SmallVec::new());
        for region in unit.regions(ir).filter(|region| region.has_ssa_dominance(ir)) {
            let entry = graph.add(None, smallvec![UNKNOWN]);
            graph.region(ir, region, entry, &mut SmallVec::new());
        }
        let steps = std::mem::take(&mut graph.steps);
        (graph, steps)
    }

    fn add(&mut self, writer: Option<Op>, before: SmallVec<[usize; 2]>) -> usize {
        self.writer_count += usize::from(writer.is_some());
        self.states.push(State { writer, before, touches: None, last_search: 0 });
        self.states.len() - 1
    }

    /// Adds to `exits` the states in which the region may be left.
    fn region(&mut self, ir: &Ir, region: Region, entry: usize, exits: &mut SmallVec<[usize; 2]>) {
        if let Some(block) = region.single_block(ir) {
            self.steps.push(Step::Enter);
            exits.push(self.block(ir, block, entry));
            return self.steps.push(Step::Leave);
        }
        let tree = self.dominance.tree(ir, region);
        let sources = |block: Block| block.predecessors(ir).filter_map(|source| tree.position(source));
        let (mut ends, mut joins, mut open) = (Vec::new(), Vec::new(), Vec::new());
        for (position, block) in tree.blocks().enumerate() {
            while open.pop_if(|end| *end <= position).is_some() {
                self.steps.push(Step::Leave);
            }
            open.push(tree.subtree(position).end);
            self.steps.push(Step::Enter);
            let mut state = tree.parent(position).map_or(entry, |parent| ends[parent]);
            if sources(block).any(|source| ends.get(source) != Some(&state)) {
                state = self.add(None, SmallVec::new());
                joins.push((state, block));
            }
            ends.push(self.block(ir, block, state));
            if block.successors(ir).len() == 0 {
                exits.push(ends[position]);
            }
        }
        self.steps.extend(open.iter().map(|_| Step::Leave));
        for (join, block) in joins {
            self.states[join].before = sources(block).map(|source| ends[source]).collect();
        }
    }

    fn block(&mut self, ir: &Ir, block: Block, mut state: usize) -> usize {
        for op in block.ops(ir) {
            if op.region_count(ir) > 0 {
                state = with_stack(|| self.regions_of(ir, op, state));
            }
            let (before, access) = (state, op.as_access(ir));
            let writes = match &access {
                Some(access) => access.is_store(),
                None => self.aliases.touches(ir, op).iter().any(|touch| touch.writes),
            };
            if writes {
                state = self.add(Some(op), smallvec![state]);
            }
            self.steps.extend(access.map(|_| Step::Access(op, before, state)));
        }
        state
    }

    fn regions_of(&mut self, ir: &Ir, op: Op, before: usize) -> usize {
        let (nesting, writer_count, mut exits) = (Nesting::of(ir, op), self.writer_count, smallvec![before]);
        let entry = match nesting {
            Nesting::Once => before,
            _ => self.add(None, smallvec![UNKNOWN]),
        };
        for (_, region) in ordered_regions(ir, op) {
            self.region(ir, region, entry, &mut exits);
        }
        let after = match nesting {
            Nesting::Opaque => return before,
            Nesting::Once => self.add(None, exits),
            Nesting::Repeated | Nesting::Concurrent => {
                self.states[entry].before = exits;
                entry
            }
        };
        if self.writer_count == writer_count { before } else { after }
    }

    /// Drops what is known of the store that makes `state`, whose operands may have been replaced since.
    pub(super) fn refresh(&mut self, state: usize) {
        self.states[state].touches = None;
    }

    /// Notes that the store that made `state` is gone.
    pub(super) fn forget_writer(&mut self, state: usize) {
        self.states[state].writer = None;
    }

    /// Whether `place` is sure to hold in the state `later` what it held in `earlier`, which dominates that.
    pub(super) fn is_unchanged(&mut self, ir: &Ir, place: &Place, earlier: usize, later: usize) -> bool {
        self.search_count += 1;
        self.states[earlier].last_search = self.search_count;
        self.pending.clear();
        self.pending.push(later);
        let mut cost = 0;
        while let Some(index) = self.pending.pop() {
            let state = &mut self.states[index];
            if std::mem::replace(&mut state.last_search, self.search_count) == self.search_count {
                continue;
            }
            cost += state.before.len();
            if index == UNKNOWN || cost > LONGEST_SEARCH {
                return false;
            }
            if let Some(writer) = state.writer {
                let touches = state.touches.get_or_insert_with(|| Box::new(self.aliases.touches(ir, writer)));
                if touches.iter().any(|touch| touch.may_change(place)) {
                    return false;
                }
            }
            self.pending.extend_from_slice(&state.before);
        }
        true
    }
}
