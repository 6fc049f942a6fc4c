//! The loops of a function, what each writes, and where in them each op is.

use hashbrown::HashMap;

use crate::analysis::alias::{Nesting, Touch, ordered_regions};
use crate::analysis::{AliasAnalysis, Dominance, NaturalLoop, NaturalLoops, Place};
use crate::interfaces::{AnyLoop, FoldContext};
use crate::traits::flag;
use crate::{Block, Ir, Op, Region, with_stack};

/// A loop that writes more places than this is taken to write all.
const MOST_WRITES: usize = 48;

/// A level that no loop has.
const NO_LEVEL: usize = usize::MAX;

/// A loop that ops can be moved out of.
pub(super) struct Frame {
    /// They are put before this op.
    pub(super) landing: Op,
    /// The number of the first step inside.
    pub(super) start: usize,
    parent: Option<usize>,
    /// With those of the loops inside. With none, there are too many.
    writes: Option<Vec<Touch>>,
}

impl Frame {
    pub(super) fn may_change(&self, place: &Place) -> bool {
        self.writes.as_ref().is_none_or(|writes| writes.iter().any(|write| write.may_change(place)))
    }

    fn add_write(&mut self, write: &Touch) {
        match &mut self.writes {
            Some(writes) if writes.contains(write) => {}
            Some(writes) if writes.len() < MOST_WRITES => writes.push(write.clone()),
            _ => self.writes = None,
        }
    }
}

/// Where an op is. The frames around it have the levels `0..depth`, from the outside in.
#[derive(Clone, Copy)]
pub(super) struct Site {
    /// The one that takes its writes.
    frame: Option<usize>,
    pub(super) depth: usize,
    /// The lowest level that the op may leave.
    pub(super) floor: usize,
    /// The lowest level from whose landing control is sure to come here.
    pub(super) certain: usize,
}

/// A step of a walk of the dominator tree.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// `frame` takes a level, up to the matching [`Self::Leave`].
    Enter {
        level: usize,
        frame: usize,
    },
    Leave,
    Block(Block),
    /// It follows the steps inside the op, which begin at `start`.
    Op {
        op: Op,
        site: Site,
        start: usize,
    },
}

pub(super) struct Survey<'a> {
    aliases: &'a AliasAnalysis,
    dominance: &'a Dominance,
    pub(super) frames: Vec<Frame>,
    pub(super) steps: Vec<Step>,
}

impl<'a> Survey<'a> {
    pub(super) fn of(ir: &Ir, aliases: &'a AliasAnalysis, dominance: &'a Dominance, unit: Op) -> Self {
        let mut survey = Self { aliases, dominance, frames: Vec::new(), steps: Vec::new() };
        for region in unit.regions(ir).filter(|region| region.has_ssa_dominance(ir)) {
            survey.region(ir, region, Site { frame: None, depth: 0, floor: 0, certain: NO_LEVEL });
        }
        for index in (0..survey.frames.len()).rev() {
            let (earlier, rest) = survey.frames.split_at_mut(index);
            match (rest[0].parent, &rest[0].writes) {
                (Some(parent), Some(writes)) => writes.iter().for_each(|write| earlier[parent].add_write(write)),
                (Some(parent), None) => earlier[parent].writes = None,
                (None, _) => {}
            }
        }
        survey
    }

    fn add_frame(&mut self, outer: Site, landing: Op) -> usize {
        self.frames.push(Frame { landing, start: self.steps.len(), parent: outer.frame, writes: Some(Vec::new()) });
        self.frames.len() - 1
    }

    fn enter(&mut self, outer: Site, frame: usize, is_sure_to_run: bool) -> Site {
        let level = outer.depth;
        self.steps.push(Step::Enter { level, frame });
        let certain = if is_sure_to_run { outer.certain.min(level) } else { NO_LEVEL };
        Site { frame: Some(frame), depth: level + 1, certain, ..outer }
    }

    /// Returns whether control is sure to get through.
    fn region(&mut self, ir: &Ir, region: Region, outer: Site) -> bool {
        if region.blocks(ir).nth(1).is_none() {
            return region.entry(ir).is_none_or(|block| self.block(ir, block, outer));
        }
        let tree = self.dominance.tree(ir, region);
        let loops = NaturalLoops::new(ir, tree.clone());
        let mut sites = HashMap::<NaturalLoop, Site>::new();
        // For each block, the level that is certain for its successor, if it always goes on to that.
        let (mut handed_on, mut open) = (Vec::<Option<usize>>::new(), Vec::new());
        for (position, block) in tree.blocks().enumerate() {
            while open.pop_if(|end| *end <= position).is_some() {
                self.steps.push(Step::Leave);
            }
            let inherited = tree.parent(position).map_or(Some(outer.certain), |parent| handed_on[parent]);
            let innermost = loops.innermost(block);
            let headed = innermost.filter(|&innermost| loops.header(innermost) == block);
            let around = headed.map_or(innermost, |headed| loops.parent(headed));
            let certain = inherited.unwrap_or(NO_LEVEL);
            let mut site = Site { certain, ..around.map_or(outer, |around| sites[&around]) };
            if let Some(headed) = headed {
                // An op must not be moved into another loop, nor before the definition of an operand.
                let source = loops.entering_block(ir, headed).filter(|&source| loops.innermost(source) == around);
                if let Some(landing) = source.and_then(|source| source.last_op(ir))
                    && landing.results(ir).is_empty()
                {
                    let frame = self.add_frame(site, landing);
                    site = self.enter(site, frame, is_jump(ir, landing));
                    open.push(tree.subtree(position).end);
                }
                sites.insert(headed, site);
            }
            let goes_on = self.block(ir, block, site) && block.last_op(ir).is_some_and(|last| is_jump(ir, last));
            handed_on.push(goes_on.then_some(site.certain));
        }
        self.steps.extend(open.iter().map(|_| Step::Leave));
        false
    }

    /// Returns whether control is sure to get through.
    fn block(&mut self, ir: &Ir, block: Block, mut site: Site) -> bool {
        self.steps.push(Step::Block(block));
        let mut gets_through = true;
        for op in block.ops(ir) {
            let start = self.steps.len();
            let mut returns = op.region_count(ir) == 0 || with_stack(|| self.regions_of(ir, op, site));
            let Some(frame) = site.frame else { continue };
            self.steps.push(Step::Op { op, site, start });
            if op.as_access(ir).is_none_or(|access| access.is_store()) {
                for write in self.aliases.touches(ir, op).iter().filter(|touch| touch.writes) {
                    returns &= write.place.is_some();
                    self.frames[frame].add_write(write);
                }
            }
            if !returns {
                (site.certain, gets_through) = (NO_LEVEL, false);
            }
        }
        gets_through
    }

    /// Returns whether control is sure to get through.
    fn regions_of(&mut self, ir: &Ir, op: Op, outer: Site) -> bool {
        let nesting = Nesting::of(ir, op);
        let repeater = op.interface::<AnyLoop>(ir).filter(|_| !op.has(ir, flag::ISOLATED));
        // What leaves one region passes the writes of all, so they share a frame.
        let repeater = repeater.map(|repeater| (repeater, self.add_frame(outer, op)));
        let outer = Site { frame: repeater.map(|(_, frame)| frame).or(outer.frame), ..outer };
        let mut gets_through = nesting == Nesting::Once;
        for (index, region) in ordered_regions(ir, op) {
            let is_open = matches!(nesting, Nesting::Once | Nesting::Repeated);
            if let Some((repeater, frame)) = repeater.filter(|(repeater, _)| repeater.repeats(ir, index)) {
                // Another region, which may never end, could come before any but the first.
                let is_sure_to_run = index == 0
                    && nesting != Nesting::Opaque
                    && repeater.runs_at_least_once(&FoldContext::new(ir), index);
                let site = self.enter(outer, frame, is_sure_to_run);
                gets_through &= self.region(ir, region, site);
                self.steps.push(Step::Leave);
            } else {
                let floor = if is_open { outer.floor } else { outer.depth };
                gets_through &= self.region(ir, region, Site { floor, certain: NO_LEVEL, ..outer });
            }
        }
        gets_through
    }
}

fn is_jump(ir: &Ir, terminator: Op) -> bool {
    terminator.successors(ir).len() == 1 && terminator.is_effect_free(ir)
}
