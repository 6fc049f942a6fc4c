//! Working out, without changing anything, which definition each read of a slot sees.
//!
//! A region is resolved by one sweep over the blocks that matter to the slot, in dominance order. An op with writes
//! inside it counts as one write. Block arguments and carried values are made only where a read needs them.

use std::rc::Rc;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::joins::{BlockUses, JoinFinder};
use super::uses::{Access, Event, Events};
use crate::analysis::{Dominance, DominatorTree};
use crate::interfaces::{AnyBranch, AnyCarriesValues, AnyPromotableAllocation, AnyRegionBranch, Flow, Slot};
use crate::{Block, Ir, Op, Region, Type, Use};

/// An index into [`Plan::definitions`].
pub(super) type DefinitionId = usize;

/// What the slot holds before its first write. It is also what unreachable code sees.
pub(super) const INITIAL: DefinitionId = 0;

#[derive(Clone, Copy)]
enum Definition {
    /// The initial value, or what one op writes.
    Direct,
    /// An argument of a block, with its region's index in `scopes`.
    Join(Block, usize),
    /// An argument or result of the holder at this index.
    Carried(usize),
}

pub(super) struct Step {
    pub(super) access: Access,
    pub(super) reads: Option<DefinitionId>,
    pub(super) writes: Option<DefinitionId>,
}

pub(super) struct Join {
    pub(super) block: Block,
    pub(super) definition: DefinitionId,
    pub(super) incoming: Vec<(Use, DefinitionId)>,
}

/// How the slot's value passes through an op whose regions write it.
#[derive(Clone, Default)]
pub(super) struct Carry {
    pub(super) before: DefinitionId,
    pub(super) result: DefinitionId,
    /// For each region, its argument if it takes one.
    pub(super) arguments: Vec<Option<DefinitionId>>,
    /// What each exit passes on. That of a region which has no blocks yet is what the region received.
    pub(super) exits: HashMap<Op, DefinitionId>,
    scopes: Vec<usize>,
    is_needed: bool,
}

pub(super) struct Plan {
    pub(super) allocation: AnyPromotableAllocation,
    pub(super) slot: Slot,
    pub(super) accesses: Vec<Access>,
    pub(super) definition_count: usize,
    /// The reads and writes, each after those that it depends on.
    pub(super) steps: Vec<Step>,
    pub(super) joins: Vec<Join>,
    pub(super) carries: Vec<(AnyRegionBranch, Carry)>,
}

/// What the slot holds at the end of each block of a region.
struct Scope {
    region: Region,
    /// Runs of positions in the dominator tree, by their starts.
    runs: SmallVec<[(usize, DefinitionId); 16]>,
}

/// The analyses that all slots of a function share.
pub(super) struct Graphs<'a> {
    pub(super) dominance: &'a Dominance,
    pub(super) finders: HashMap<Region, JoinFinder>,
}

impl Graphs<'_> {
    /// Nothing for a region of one block.
    fn tree(&self, ir: &Ir, region: Region) -> Option<Rc<DominatorTree>> {
        region.entry(ir)?.next(ir).map(|_| self.dominance.tree(ir, region))
    }
}

struct Planner<'a, 'g> {
    ir: &'a Ir,
    graphs: &'a mut Graphs<'g>,
    accesses: &'a [Access],
    events: Events,
    definitions: SmallVec<[Definition; 16]>,
    steps: Vec<Step>,
    scopes: SmallVec<[Scope; 1]>,
    carries: Vec<Carry>,
}

/// Fails with the op that stands in the way.
pub(super) fn plan(
    ir: &Ir,
    graphs: &mut Graphs<'_>,
    allocation: AnyPromotableAllocation,
    slot: Slot,
    accesses: Vec<Access>,
) -> Result<Plan, Op> {
    let op = Op::from(allocation);
    let (region, mut events) = (
        op.parent_region(ir).filter(|region| region.has_ssa_dominance(ir)).ok_or(op)?,
        Events::gather(ir, op, &accesses)?,
    );
    let (outermost, carries) = (std::mem::take(&mut events.outermost), vec![Carry::default(); events.holders.len()]);
    let (definitions, scopes) =
        (smallvec![Definition::Direct], smallvec![Scope { region, runs: smallvec![(0, INITIAL)] }]);
    let mut planner = Planner {
        ir,
        graphs,
        accesses: &accesses,
        events,
        definitions,
        steps: Vec::with_capacity(accesses.len()),
        scopes,
        carries,
    };
    planner.resolve(0, &outermost)?;
    let mut next = 1;
    while let Some(scope) = planner.scopes.get(next) {
        let events = planner.events.nested.remove(&scope.region).unwrap_or_default();
        planner.resolve(next, &events)?;
        next += 1;
    }
    let joins = planner.find_needed(slot.ty())?;
    let Planner { events, definitions, steps, carries, .. } = planner;
    let carries =
        events.holders.iter().map(|holder| holder.op).zip(carries).filter(|(_, carry)| carry.is_needed).collect();
    Ok(Plan { allocation, slot, accesses, definition_count: definitions.len(), steps, joins, carries })
}

/// For each region, whether it can run after a region, and so takes carried values as arguments.
pub(super) fn takes_arguments(ir: &Ir, holder: AnyRegionBranch) -> Vec<bool> {
    let mut takes = vec![false; holder.region_count(ir)];
    for target in (0..takes.len()).flat_map(|source| holder.all_targets(ir, Flow::Region(source))) {
        if let Flow::Region(index) = target {
            takes[index] = true;
        }
    }
    takes
}

/// Blocks that dominate each other, each with the end of its subtree and what the slot holds after it.
type Path = SmallVec<[(usize, DefinitionId); 16]>;

/// A block's position in the dominator tree, an op's order in that block, and what the op does. A block that needs a
/// join has an entry with no event, before its others.
type Entry = (usize, u64, Option<Event>);

/// The position of a block that nothing reaches.
const UNREACHABLE: usize = usize::MAX;

impl Planner<'_, '_> {
    fn define(&mut self, definition: Definition) -> DefinitionId {
        self.definitions.push(definition);
        self.definitions.len() - 1
    }

    fn is_write(&self, event: Event) -> bool {
        match event {
            Event::Allocation => true,
            Event::Access(index) => self.accesses[index].writes(),
            Event::Holder(index) => self.events.holders[index].writes,
        }
    }

    fn resolve(&mut self, scope: usize, events: &[(Op, Event)]) -> Result<(), Op> {
        let (ir, region) = (self.ir, self.scopes[scope].region);
        let tree = self.graphs.tree(ir, region);
        let position = |op: Op| {
            tree.as_ref().zip(op.block(ir)).map_or(0, |(tree, block)| tree.position(block).unwrap_or(UNREACHABLE))
        };
        let mut sorted: SmallVec<[Entry; 24]> =
            events.iter().map(|&(op, event)| (position(op), ir.op_record(op).1.order, Some(event))).collect();
        let origin = if scope == 0 { sorted[0].0 } else { 0 };
        if origin == UNREACHABLE {
            return Err(events[0].0);
        }
        sorted.sort_unstable_by_key(|&(position, order, _)| (position, order));
        if let Some(tree) = &tree {
            let joins = self.joins(scope, tree, origin, &sorted);
            if !joins.is_empty() {
                sorted.extend(joins.into_iter().map(|position| (position, 0, None)));
                sorted.sort_by_key(|&(position, order, _)| (position, order));
            }
        }
        let mut path: Path = smallvec![(UNREACHABLE, self.scopes[scope].runs[0].1)];
        for block in sorted.chunk_by(|a, b| a.0 == b.0) {
            let position = block[0].0;
            self.leave_subtrees(scope, &mut path, position);
            let mut current = path[path.len() - 1].1;
            for &(_, _, event) in block {
                let seen = if position == UNREACHABLE { INITIAL } else { current };
                current = match (event, &tree) {
                    (Some(event), _) => self.pass(event, seen),
                    (None, Some(tree)) => self.define(Definition::Join(tree.block_at(position), scope)),
                    (None, None) => seen,
                };
            }
            if position != UNREACHABLE {
                self.scopes[scope].runs.push((position, current));
                path.push((tree.as_ref().map_or(1, |tree| tree.subtree(position).end), current));
            }
        }
        self.leave_subtrees(scope, &mut path, UNREACHABLE);
        Ok(())
    }

    /// The positions of the blocks that may need an argument. The slot starts in the block at `origin`.
    fn joins(&mut self, scope: usize, tree: &Rc<DominatorTree>, origin: usize, sorted: &[Entry]) -> Vec<usize> {
        let mut writing: SmallVec<[usize; 16]> = smallvec![origin];
        let mut reading = SmallVec::<[usize; 16]>::new();
        for block in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (position, _, first) = block[0];
            if position == origin || position == UNREACHABLE {
                continue;
            }
            if !matches!(first, Some(Event::Access(index)) if !self.accesses[index].reads()) {
                reading.push(position);
            }
            if block.iter().any(|entry| entry.2.is_some_and(|event| self.is_write(event))) {
                writing.push(position);
            }
        }
        let uses = BlockUses { writing: &writing, reading: &reading, is_read_at_exits: scope > 0 };
        if uses.needs_no_join(tree) {
            return Vec::new();
        }
        let finder = self.graphs.finders.entry(self.scopes[scope].region);
        finder.or_insert_with(|| JoinFinder::new(self.ir, tree.clone())).joins(self.ir, &uses)
    }

    /// Pops the blocks of `path` that do not dominate `position`. The first entry is the region's own.
    fn leave_subtrees(&mut self, scope: usize, path: &mut Path, position: usize) {
        while let [.., (_, outer), (end, _)] = path[..]
            && end <= position
        {
            path.pop();
            self.scopes[scope].runs.push((end, outer));
        }
    }

    /// Returns what the slot holds after the event.
    fn pass(&mut self, event: Event, current: DefinitionId) -> DefinitionId {
        let (ir, is_write) = (self.ir, self.is_write(event));
        match event {
            Event::Allocation => INITIAL,
            Event::Access(index) => {
                let (access, writes) = (self.accesses[index], is_write.then(|| self.define(Definition::Direct)));
                self.steps.push(Step { access, reads: access.reads().then_some(current), writes });
                writes.unwrap_or(current)
            }
            Event::Holder(index) => {
                let (holder, mut carry) =
                    (self.events.holders[index].op, Carry { before: current, ..Carry::default() });
                for (region, takes_argument) in holder.regions(ir).zip(takes_arguments(ir, holder)) {
                    let argument = (is_write && takes_argument).then(|| self.define(Definition::Carried(index)));
                    carry.arguments.push(argument);
                    if is_write || self.events.nested.contains_key(&region) {
                        carry.scopes.push(self.scopes.len());
                        self.scopes.push(Scope { region, runs: smallvec![(0, argument.unwrap_or(current))] });
                    }
                }
                carry.result = if is_write { self.define(Definition::Carried(index)) } else { current };
                self.carries[index] = carry;
                self.carries[index].result
            }
        }
    }

    fn at_end(&mut self, scope: usize, block: Block) -> DefinitionId {
        let Scope { region, runs } = &self.scopes[scope];
        let position = self.graphs.tree(self.ir, *region).map_or(Some(0), |tree| tree.position(block));
        position.map_or(INITIAL, |position| runs[runs.partition_point(|run| run.0 <= position) - 1].1)
    }

    /// Follows the reads back to all the joins and carries that they depend on.
    fn find_needed(&mut self, ty: Type) -> Result<Vec<Join>, Op> {
        let (ir, mut joins) = (self.ir, Vec::new());
        let is_merged = |&read: &DefinitionId| !matches!(self.definitions[read], Definition::Direct);
        let mut pending: Vec<_> = self.steps.iter().filter_map(|step| step.reads).filter(is_merged).collect();
        let mut is_needed = vec![false; if pending.is_empty() { 0 } else { self.definitions.len() }];
        while let Some(definition) = pending.pop() {
            match self.definitions[definition] {
                _ if std::mem::replace(&mut is_needed[definition], true) => {}
                Definition::Join(block, scope) => {
                    let mut incoming = Vec::new();
                    for edge in block.uses(ir) {
                        let branch = edge.op().interface::<AnyBranch>(ir).filter(|branch| branch.can_pass(ir, ty));
                        let source = branch.and(edge.op().block(ir)).ok_or(edge.op())?;
                        incoming.push((edge, self.at_end(scope, source)));
                    }
                    pending.extend(incoming.iter().map(|edge| edge.1));
                    joins.push(Join { block, definition, incoming });
                }
                Definition::Carried(index) if !std::mem::replace(&mut self.carries[index].is_needed, true) => {
                    let holder = Op::from(self.events.holders[index].op);
                    holder.interface::<AnyCarriesValues>(ir).filter(|holder| holder.can_carry(ir)).ok_or(holder)?;
                    pending.push(self.carries[index].before);
                    for scope in self.carries[index].scopes.clone() {
                        for block in self.scopes[scope].region.blocks(ir) {
                            let Some(last) = block.last_op(ir).filter(|last| last.exit_range(ir).is_some()) else {
                                continue;
                            };
                            let passed = self.at_end(scope, block);
                            self.carries[index].exits.insert(last, passed);
                            pending.push(passed);
                        }
                    }
                }
                Definition::Direct | Definition::Carried(_) => {}
            }
        }
        Ok(joins)
    }
}
