//! `dead-stores`

use hashbrown::HashSet;

use super::forward::{Redundant, erase_redundant};
use crate::analysis::alias::{Nesting, Touches};
use crate::analysis::{AliasAnalysis, Dominance, Place};
use crate::interfaces::{AnyView, EffectKind, PointerRole};
use crate::ir::Descendants;
use crate::ir::unit::NONE;
use crate::pass::{Pass, PassContext};
use crate::{Block, Ir, Op, Result, Rewriter, Value};

/// How many ops and edges after a store are looked at.
const LONGEST_SEARCH: usize = 200;

/// `dead-stores`: erases a plain store that is overwritten, or whose variable ends, before anything can read it, and
/// one of the value that is already there. It also erases each variable that is only written.
#[doc(alias = "dse")]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DeadStores;

impl DeadStores {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for DeadStores {
    fn name(&self) -> &'static str {
        "dead-stores"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            let (aliases, dominance) = (context.analysis::<AliasAnalysis>(), context.analysis::<Dominance>());
            erase_redundant(context, &aliases, Redundant::Stores);
            for pointers in aliases.private_variables() {
                let erased = erase_if_unread(context, &aliases, pointers);
                context.count("unread-writes-erased", erased);
            }
            let is_store = |op: &Op| op.as_access(context).is_some_and(|access| access.is_store());
            let stores: Vec<Op> = Descendants::in_unit(context, context.op()).filter(is_store).collect();
            let recent = vec![None; (8 * stores.len()).min(4 * LONGEST_SEARCH).next_power_of_two()];
            let mut search =
                Search { aliases: &aliases, dominance: &dominance, recent, seen: HashSet::new(), budget: 0 };
            for store in stores {
                if search.is_unobserved(context, store) == Some(true) {
                    context.erase(store);
                    context.count("dead-stores-erased", 1);
                }
            }
            Ok(())
        })
    }
}

/// Erases the writes to a private variable that nothing reads, and then the variable unless it has other users.
/// Returns how many writes there were.
fn erase_if_unread(rewriter: &mut Rewriter<'_>, aliases: &AliasAnalysis, pointers: &[Value]) -> usize {
    let ir: &Ir = rewriter;
    let variable = aliases.variable_of(ir, pointers[0]);
    let (mut writers, mut bounds, mut must_stay) = (Vec::new(), Vec::new(), false);
    for user in pointers.iter().flat_map(|pointer| pointer.users(ir)) {
        let touches = aliases.touches(ir, user);
        if touches.iter().any(|touch| touch.may_observe(&variable)) {
            return 0;
        }
        let is_inside = |place: &Place| place.allocation() == variable.allocation();
        let only_writes_here = touches.iter().any(|touch| touch.writes)
            && user.results(ir).is_empty()
            && touches.iter().all(|touch| touch.place.as_ref().is_some_and(|place| !touch.writes || is_inside(place)));
        let frees = || user.own_effects(ir).is_none_or(|all| all.iter().any(|one| one.kind() == EffectKind::Free));
        match only_writes_here {
            true if frees() => bounds.push(user),
            true => writers.push(user),
            false => must_stay |= !is_view_within(ir, aliases, user, &variable),
        }
    }
    let writes = writers.len();
    if !must_stay {
        writers.append(&mut bounds);
    }
    let definers: Vec<Op> = pointers.iter().rev().filter_map(|pointer| pointer.defining_op(ir)).collect();
    for writer in writers {
        if writer.is_live(rewriter) {
            rewriter.erase(writer);
        }
    }
    for definer in definers {
        // The allocation may write an initial value, which is not read either.
        let is_needless =
            |ir: &Ir| definer.is_unused(ir) && (Some(definer) == variable.allocation() || definer.is_removable(ir));
        if definer.is_live(rewriter) && is_needless(rewriter) {
            rewriter.erase(definer);
        }
    }
    writes
}

/// Whether `op` does nothing but give one more pointer into `variable`.
fn is_view_within(ir: &Ir, aliases: &AliasAnalysis, op: Op, variable: &Place) -> bool {
    op.interface::<AnyView>(ir).is_some()
        && op.is_removable(ir)
        && op.results(ir).all(|result| aliases.variable_of(ir, result) == *variable)
}

struct Search<'a> {
    aliases: &'a AliasAnalysis,
    dominance: &'a Dominance,
    /// What some ops touch, by their index. The searches from neighbouring stores meet the same ops.
    recent: Vec<Option<(Op, Touches)>>,
    seen: HashSet<Block>,
    budget: usize,
}

impl Search<'_> {
    fn spend(&mut self) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        Some(())
    }

    fn touches(&mut self, ir: &Ir, op: Op) -> &Touches {
        let slot = op.0.index() as usize & (self.recent.len() - 1);
        self.recent[slot].take_if(|(known, _)| *known != op);
        &self.recent[slot].get_or_insert_with(|| (op, self.aliases.touches(ir, op))).1
    }

    /// Whether no path from `store` reads what it wrote, or `None` if the search gave up.
    fn is_unobserved(&mut self, ir: &Ir, store: Op) -> Option<bool> {
        let (place, mut start) = (self.aliases.accessed_by(ir, store)?, store);
        self.budget = LONGEST_SEARCH;
        self.seen.clear();
        loop {
            let home = start.block(ir)?;
            let region = Some(home.region(ir)).filter(|region| region.has_ssa_dominance(ir))?;
            let (mut pending, mut leaves) = (vec![(home, start.next(ir))], false);
            while let Some((block, first)) = pending.pop() {
                match self.first_event(ir, first, &place)? {
                    Event::Read => return Some(false),
                    Event::Overwritten => continue,
                    Event::None => leaves |= block.successors(ir).len() == 0,
                }
                for next in block.successors(ir) {
                    self.spend()?;
                    // Such a block may give new meanings to the values that make up the address.
                    if self.dominance.tree(ir, region).dominates(next, home) {
                        return None;
                    }
                    if self.seen.insert(next) {
                        pending.push((next, next.first_op(ir)));
                    }
                }
            }
            if !leaves || place.is_private() && place.allocation()?.parent_region(ir) == Some(region) {
                return Some(true);
            }
            self.spend()?;
            start = Some(region.parent_op(ir)).filter(|&parent| Nesting::of(ir, parent) == Nesting::Once)?;
        }
    }

    /// What first happens to `place` from `first` to the end of its block.
    fn first_event(&mut self, ir: &Ir, first: Option<Op>, place: &Place) -> Option<Event> {
        for op in std::iter::successors(first, |op| op.next(ir)) {
            self.spend()?;
            if op.role_for_pointers(ir) == Some(PointerRole::EndsLifetime)
                && place.allocation().is_some_and(|allocation| op.operand(ir, 0).defining_op(ir) == Some(allocation))
            {
                return Some(Event::Overwritten);
            }
            for touch in self.touches(ir, op) {
                if touch.may_observe(place) {
                    return Some(Event::Read);
                }
                if touch.writes && touch.place.as_ref().is_some_and(|written| written.covers(place)) {
                    return Some(Event::Overwritten);
                }
            }
            if op.region_count(ir) > 0 && ir.op_record(op).1.body == NONE {
                for inner in Descendants::in_unit(ir, op) {
                    self.spend()?;
                    if self.touches(ir, inner).iter().any(|touch| touch.may_observe(place)) {
                        return Some(Event::Read);
                    }
                }
            }
        }
        Some(Event::None)
    }
}

enum Event {
    None,
    Read,
    Overwritten,
}
