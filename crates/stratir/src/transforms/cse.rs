//! `cse`

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use smallvec::SmallVec;

use crate::analysis::{Dominance, DominatorTree};
use crate::interfaces::EffectKind;
use crate::ir::unit::NONE;
use crate::pass::{Pass, PassContext};
use crate::traits::flag;
use crate::{Block, Ir, Location, Locations, Op, Region, Result, Rewriter, Value, with_stack};

/// An op with more than this inside it is not compared with others, which keeps deep nests linear.
const LARGEST_COMPARED: usize = 32;

/// `cse`: replaces an op by an equal one that dominates it, and erases dead ops. Ops that read memory are merged if
/// nothing can have written to any memory between them.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cse;

impl Cse {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for Cse {
    fn name(&self) -> &'static str {
        "cse"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            let (op, dominance) = (context.op(), context.analysis::<Dominance>());
            let body = op.regions(context).next().map(|region| context.region_record(region).0);
            let size =
                body.filter(|body| body.id != op.0.unit()).map_or(0, |body| body.ops.len() - body.free.ops.len());
            let (known, positions) = (Vec::with_capacity(size), HashTable::with_capacity(size));
            let mut merger = Merger {
                dominance,
                known,
                positions,
                open_scopes: Vec::with_capacity(size / 2),
                last_state: 0,
                merged: 0,
                dead: 0,
            };
            merger.regions_of(context, op, State { memory: 0, space: 0 });
            context.count("ops-merged", merger.merged);
            context.count("dead-ops-erased", merger.dead);
            Ok(())
        })
    }
}

/// What must be equal, beside the ops themselves, for one to stand for another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    /// Changes whenever memory may have.
    memory: u32,
    /// Changes on entering a region into which no value may be moved.
    space: u32,
}

struct Known {
    op: Op,
    hash: u64,
    state: State,
    scope: usize,
}

struct Merger {
    dominance: Rc<Dominance>,
    known: Vec<Known>,
    /// Only positions in `known`, so that the table of a huge function still fits a cache.
    positions: HashTable<u32>,
    /// For each block visited, whether it dominates the current one. Entries of closed scopes are overwritten, not
    /// removed.
    open_scopes: Vec<bool>,
    last_state: u32,
    merged: usize,
    dead: usize,
}

impl Merger {
    fn fresh(&mut self) -> u32 {
        self.last_state += 1;
        self.last_state
    }

    /// Returns whether anything inside `op` may write to memory.
    fn regions_of(&mut self, rewriter: &mut Rewriter<'_>, op: Op, outer: State) -> bool {
        let mut writes = false;
        for index in 0..op.region_count(rewriter) {
            let space = if op.has(rewriter, flag::ISOLATED | flag::UNREGISTERED) { self.fresh() } else { outer.space };
            // The region may run again, after its own writes.
            let state = State { memory: self.fresh(), space };
            writes |= with_stack(|| self.region(rewriter, op.region_at(rewriter, index), state));
        }
        writes
    }

    fn region(&mut self, rewriter: &mut Rewriter<'_>, region: Region, entry_state: State) -> bool {
        let Some(entry) = region.entry(rewriter) else { return false };
        if entry.next(rewriter).is_none() {
            let (scope, exit_state) = self.block(rewriter, entry, entry_state);
            self.open_scopes[scope] = false;
            return exit_state != entry_state;
        }
        let tree: Rc<DominatorTree> = self.dominance.tree(rewriter, region);
        let (mut path, mut writes) = (Vec::<(usize, usize, State)>::new(), false);
        for (position, block) in tree.blocks().enumerate() {
            while let Some((_, scope, _)) = path.pop_if(|(end, ..)| *end <= position) {
                self.open_scopes[scope] = false;
            }
            let state = match path.last() {
                None => entry_state,
                Some(&(_, _, state)) if block.single_use(rewriter).is_some() => state,
                Some(_) => State { memory: self.fresh(), ..entry_state },
            };
            let (scope, exit_state) = self.block(rewriter, block, state);
            writes |= exit_state != state;
            path.push((tree.subtree(position).end, scope, exit_state));
        }
        path.into_iter().for_each(|(_, scope, _)| self.open_scopes[scope] = false);
        writes
    }

    /// Opens a scope for the block, and returns it with the state at the block's end.
    fn block(&mut self, rewriter: &mut Rewriter<'_>, block: Block, mut state: State) -> (usize, State) {
        let (scope, mut next) = (self.open_scopes.len(), block.first_op(rewriter));
        self.open_scopes.push(true);
        while let Some(op) = next {
            next = op.next(rewriter);
            let record = rewriter.op_record(op).1;
            let (has_regions, has_body) = (record.region_count > 0, record.body != NONE);
            let writes_inside = has_regions && (has_body || self.regions_of(rewriter, op, state));
            let is_small = !has_regions || op.walk(rewriter).nth(LARGEST_COMPARED).is_none();
            if is_small && op.is_trivially_dead(rewriter) {
                rewriter.erase(op);
                self.dead += 1;
                continue;
            }
            let info = op.info(rewriter);
            let is_pure = info.has(flag::NO_EFFECTS);
            let is_candidate = is_small
                && !info.has(flag::TERMINATOR | flag::SYMBOL | flag::CONVERGENT)
                && !(has_regions && op.walk(rewriter).any(|inner| inner.has(rewriter, flag::CONVERGENT)));
            let effects = match is_pure {
                true => Some(Default::default()),
                false if is_small => op.effects(rewriter),
                false => op.own_effects(rewriter).filter(|_| !writes_inside),
            };
            let changes_memory = |kind| !matches!(kind, EffectKind::Read | EffectKind::Allocate);
            match effects {
                Some(effects) if is_candidate && effects.are_all(EffectKind::Read) => {
                    let memory = if effects.is_empty() { 0 } else { state.memory };
                    // Fresh spaces count up from 0, so one that counts down from the top is this block's alone.
                    let space = if info.has(flag::TIED_TO_PARENT) { u32::MAX - scope as u32 } else { state.space };
                    self.merge(rewriter, op, scope, State { memory, space });
                }
                Some(effects) if !effects.iter().any(|effect| changes_memory(effect.kind())) => {}
                _ => state.memory = self.fresh(),
            }
        }
        (scope, state)
    }

    #[inline]
    fn merge(&mut self, rewriter: &mut Rewriter<'_>, op: Op, scope: usize, state: State) {
        let (ir, hash): (&Ir, _) = (rewriter, hash_of(rewriter, op, state));
        let known = |position: &u32| &self.known[*position as usize];
        let is_match = |known: &Known| {
            known.hash == hash && known.state == state && known.op.is_live(ir) && are_equal(ir, known.op, op)
        };
        let earlier = match self.positions.entry(hash, |at| is_match(known(at)), |at| known(at).hash) {
            Entry::Occupied(at) if self.open_scopes[known(at.get()).scope] => known(at.get()).op,
            entry => {
                entry.insert(self.known.len() as u32);
                self.known.push(Known { op, hash, state, scope });
                return;
            }
        };
        if earlier.location(ir) == Location::UNKNOWN
            && op.location(ir) != Location::UNKNOWN
            && !op.has(ir, flag::CONSTANT)
        {
            rewriter.set_op_location(earlier, op.location(rewriter));
        }
        let results: SmallVec<[Value; 2]> = earlier.results(rewriter).collect();
        rewriter.replace(op, results);
        self.merged += 1;
    }
}

#[inline]
fn is_commuting_pair(ir: &Ir, op: Op) -> bool {
    op.operands(ir).len() == 2 && op.has(ir, flag::COMMUTATIVE)
}

#[inline]
fn hash_of(ir: &Ir, op: Op, state: State) -> u64 {
    let ((unit, record), mut hasher) = (ir.op_record(op), foldhash::fast::FixedState::default().build_hasher());
    (record.kind, record.attributes, state).hash(&mut hasher);
    unit.words[record.property_words()].iter().for_each(|&word| hasher.write_u32(word));
    unit.values[record.result_values()].iter().for_each(|result| result.ty.hash(&mut hasher));
    match &unit.uses[record.operand_uses()] {
        [first, second] if is_commuting_pair(ir, op) => {
            (first.target.min(second.target), first.target.max(second.target)).hash(&mut hasher)
        }
        operands => operands.iter().for_each(|operand| hasher.write_u32(operand.target)),
    }
    if record.region_count > 0 {
        for inner in op.walk(ir).skip(1) {
            (inner.kind(ir), inner.words(ir)).hash(&mut hasher);
            let is_from_outside = |value: &Value| value.block(ir).is_some_and(|block| !is_inside(ir, block, op));
            inner.operands(ir).filter(is_from_outside).for_each(|value| value.0.index().hash(&mut hasher));
        }
    }
    hasher.finish()
}

/// Whether `block` is inside a small op.
fn is_inside(ir: &Ir, block: Block, op: Op) -> bool {
    std::iter::successors(Some(block.parent_op(ir)), |parent| parent.parent_op(ir))
        .take(LARGEST_COMPARED)
        .any(|parent| parent == op)
}

#[inline]
fn are_equal(ir: &Ir, first: Op, second: Op) -> bool {
    if first.region_count(ir) > 0 {
        return first.is_equivalent(ir, second, Locations::Ignore);
    }
    first.has_same_header(ir, second)
        && (first.operands(ir).eq(second.operands(ir))
            || is_commuting_pair(ir, first) && first.operands(ir).rev().eq(second.operands(ir)))
}
