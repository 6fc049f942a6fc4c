//! Dominance between ops, values and blocks, across nested regions.

use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;

use super::DominatorTree;
use crate::pass::{Analysis, DependsOn};
use crate::{Block, Ir, Op, Region, Value};

#[derive(Debug, Default)]
struct Trees(RefCell<HashMap<Region, Rc<DominatorTree>>>);

impl Trees {
    #[track_caller]
    fn get(&self, ir: &Ir, region: Region, build: fn(&Ir, Region) -> DominatorTree) -> Rc<DominatorTree> {
        ir.region_record(region);
        Rc::clone(self.0.borrow_mut().entry(region).or_insert_with(|| Rc::new(build(ir, region))))
    }
}

/// `op`, or the op around it, that is directly in `region`, with its block.
#[track_caller]
fn lift(ir: &Ir, op: Op, region: Region) -> Option<(Op, Block)> {
    ir.op_record(op);
    let mut places = std::iter::successors(Some(op), |op| op.parent_op(ir)).map_while(|op| Some((op, op.block(ir)?)));
    places.find(|(_, block)| block.region(ir) == region)
}

#[track_caller]
fn lift_block(ir: &Ir, block: Block, region: Region) -> Option<Block> {
    if block.region(ir) == region { Some(block) } else { Some(lift(ir, block.parent_op(ir), region)?.1) }
}

/// Answers what always runs before what. Each region's tree is built when it is first needed, and is good until its
/// blocks or branches change.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let module = ir.parse(r#""toy.f"() ({
///     "toy.if"()[^then, ^end] : () -> ()
///     ^then: "toy.go"()[^end] : () -> ()
///     ^end: "toy.stop"() : () -> ()
/// }) : () -> ()"#)?;
/// let find = |name| module.walk(ir).find(|op| op.name(ir) == name).unwrap();
/// let dominance = stratir::analysis::Dominance::new();
/// assert!(dominance.op_dominates(ir, find("toy.if"), find("toy.stop")));
/// assert!(!dominance.op_dominates(ir, find("toy.go"), find("toy.stop")));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "DominanceInfo")]
#[derive(Debug, Default)]
pub struct Dominance(Trees);

impl Dominance {
    /// Nothing is computed yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The tree of one region.
    #[track_caller]
    pub fn tree(&self, ir: &Ir, region: Region) -> Rc<DominatorTree> {
        self.0.get(ir, region, DominatorTree::new)
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself and those nested in it.
    #[track_caller]
    pub fn block_dominates(&self, ir: &Ir, dominator: Block, block: Block) -> bool {
        let region = dominator.region(ir);
        lift_block(ir, block, region)
            .is_some_and(|block| block == dominator || self.tree(ir, region).dominates(dominator, block))
    }

    /// Whether every path to `op` passes `dominator`. An op dominates itself and those inside it.
    #[track_caller]
    pub fn op_dominates(&self, ir: &Ir, dominator: Op, op: Op) -> bool {
        dominator.contains(ir, op) || self.precedes(ir, dominator, op)
    }

    /// Whether `op` may use `value`.
    #[doc(alias = "properlyDominates")]
    #[track_caller]
    pub fn value_dominates(&self, ir: &Ir, value: Value, op: Op) -> bool {
        match (value.defining_op(ir), value.block(ir), op.block(ir)) {
            (Some(definer), ..) => self.precedes(ir, definer, op),
            (None, Some(owner), Some(block)) => self.block_dominates(ir, owner, block),
            _ => false,
        }
    }

    #[track_caller]
    fn precedes(&self, ir: &Ir, first: Op, second: Op) -> bool {
        let Some(first_block) = first.block(ir) else { return false };
        let region = first_block.region(ir);
        match lift(ir, second, region) {
            Some((second, block)) if block == first_block => {
                !region.has_ssa_dominance(ir) || first.is_before_in_block(ir, second)
            }
            Some((_, block)) => self.tree(ir, region).dominates(first_block, block),
            None => false,
        }
    }
}

/// Answers what always runs after what.
#[doc(alias = "PostDominanceInfo")]
#[derive(Debug, Default)]
pub struct PostDominance(Trees);

impl PostDominance {
    /// Nothing is computed yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The tree of one region.
    #[track_caller]
    pub fn tree(&self, ir: &Ir, region: Region) -> Rc<DominatorTree> {
        self.0.get(ir, region, DominatorTree::reversed)
    }

    /// Whether every path from `block` out of the region of `later` passes `later`.
    #[track_caller]
    pub fn block_post_dominates(&self, ir: &Ir, later: Block, block: Block) -> bool {
        let region = later.region(ir);
        lift_block(ir, block, region)
            .is_some_and(|block| block == later || self.tree(ir, region).dominates(later, block))
    }

    /// Whether every path from `op` out of the region of `later` passes `later`.
    #[track_caller]
    pub fn op_post_dominates(&self, ir: &Ir, later: Op, op: Op) -> bool {
        let Some(later_block) = later.block(ir) else { return later == op };
        match lift(ir, op, later_block.region(ir)) {
            Some((op, block)) if block == later_block => !later.is_before_in_block(ir, op),
            Some((_, block)) => self.block_post_dominates(ir, later_block, block),
            None => false,
        }
    }
}

impl Analysis for Dominance {
    const DEPENDS_ON: DependsOn = DependsOn::ControlFlow;

    fn compute(_: &Ir, _: Op) -> Self {
        Self::new()
    }
}

impl Analysis for PostDominance {
    const DEPENDS_ON: DependsOn = DependsOn::ControlFlow;

    fn compute(_: &Ir, _: Op) -> Self {
        Self::new()
    }
}
