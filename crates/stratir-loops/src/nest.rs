//! What a transform works on, and what it is asked to do.

use hashbrown::HashSet;
use stratir::Severity;
use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;

use crate::counted::hoist_invariants;

/// A change to the loops of a nest.
pub(crate) type Transform = fn(&mut Rewriter<'_>, &mut Nest);

/// What a pass does.
#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    pub(crate) transforms: &'static [Transform],
    /// Whether they may change the order of accesses. If not, a nest may hold any ops, and its memrefs need no test.
    pub(crate) reorders: bool,
    /// Whether copies become nests first.
    pub(crate) expands_copies: bool,
    /// Which of the transforms fuses loops. Neighbours are then one nest.
    pub(crate) fusion_step: Option<usize>,
    /// Whether machine code is next. Each counted loop then becomes an `scf.for`, and nothing is done unless it pays.
    pub(crate) is_for_machine: bool,
}

impl Recipe {
    pub(crate) const fn of(transforms: &'static [Transform]) -> Self {
        Self { transforms, reorders: true, expands_copies: false, fusion_step: None, is_for_machine: false }
    }
}

/// The options of all the passes. Each that was not given is `None`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) remarks: Option<bool>,
    pub(crate) tile_size: Option<u32>,
    pub(crate) tile_sizes: Option<Vec<u32>>,
    pub(crate) cache_size: Option<u32>,
    pub(crate) maximal: Option<bool>,
    pub(crate) unroll_factor: Option<i16>,
    pub(crate) unroll_full_threshold: Option<u32>,
    pub(crate) unroll_jam_factor: Option<u8>,
    pub(crate) virtual_vector_size: Option<u8>,
    pub(crate) vectorize_reductions: Option<bool>,
    pub(crate) peel_front: Option<bool>,
    pub(crate) max_nested: Option<u32>,
}

/// Loops that hold only arithmetic, `scf.if`, and loads and stores for which the
/// [`Assumptions`](crate::analysis::Assumptions) hold, if the [`Recipe`] reorders.
#[derive(Debug)]
pub(crate) struct Nest {
    /// It holds the loops, and nothing else but what came out of them.
    pub(crate) block: Block,
    pub(crate) settings: Settings,
    /// Whether the user has asked for this very transform, which is then done even where it may not pay.
    pub(crate) is_eager: bool,
    pub(crate) has_fused_outermost: bool,
    /// The loops that a transform has left with very few trips.
    short: HashSet<Op>,
    /// The loops that are not to be jammed, since they are in what a jam has left over or was asked to make.
    pub(crate) jammed: HashSet<Op>,
    /// The loops over tiles and groups of trips, which the user has not written and gets no remarks on.
    auxiliary: HashSet<Op>,
    changes: usize,
    said: HashSet<(Location, String)>,
    /// `None` unless they are wanted.
    remarks: Option<Vec<Diagnostic>>,
}

impl Nest {
    pub(crate) fn new(block: Block, settings: Settings, is_eager: bool, remarks: Option<Vec<Diagnostic>>) -> Self {
        let (short, jammed, auxiliary, said) = Default::default();
        Self {
            block,
            settings,
            is_eager,
            has_fused_outermost: false,
            short,
            jammed,
            auxiliary,
            changes: 0,
            said,
            remarks,
        }
    }

    /// Whether it was changed, and its remarks.
    pub(crate) fn finish(self) -> (bool, Option<Vec<Diagnostic>>) {
        (self.is_changed(), self.remarks)
    }

    /// Its loops that are worth work, each after those inside it.
    pub(crate) fn loops(&self, ir: &Ir) -> Vec<ForOp> {
        let ops = self.block.parent_op(ir).post_order(ir).into_iter();
        ops.filter_map(|op| op.cast(ir)).filter(|&op| !self.is_short(op)).collect()
    }

    pub(crate) fn is_short(&self, op: ForOp) -> bool {
        self.short.contains(&Op::from(op))
    }

    pub(crate) fn mark_short(&mut self, op: Op) {
        self.short.insert(op);
    }

    pub(crate) fn mark_auxiliary(&mut self, op: ForOp) {
        self.auxiliary.insert(op.into());
    }

    pub(crate) fn is_changed(&self) -> bool {
        self.changes > 0
    }

    /// How many changes were recorded.
    pub(crate) fn changes(&self) -> usize {
        self.changes
    }

    /// Records a change to a loop.
    pub(crate) fn changed(&mut self, ir: &Ir, op: ForOp, what: std::fmt::Arguments<'_>) {
        self.changes += 1;
        self.remark(ir, op, what);
    }

    pub(crate) fn remark(&mut self, ir: &Ir, op: ForOp, what: std::fmt::Arguments<'_>) {
        if self.remarks.is_some() && !self.auxiliary.contains(&Op::from(op)) {
            // The copies of a loop mostly fare alike.
            let said = (op.location(ir), what.to_string());
            if self.said.insert(said) {
                remark(&mut self.remarks, ir, op.into(), what);
            }
        }
    }

    pub(crate) fn hoist_invariants(&self, rewriter: &mut Rewriter<'_>) {
        for op in self.loops(rewriter) {
            hoist_invariants(rewriter, op);
        }
    }
}

pub(crate) fn remark(remarks: &mut Option<Vec<Diagnostic>>, ir: &Ir, op: Op, what: std::fmt::Arguments<'_>) {
    if let Some(remarks) = remarks {
        remarks.push(Diagnostic::new(ir, Severity::Remark, op.location(ir), what));
    }
}
